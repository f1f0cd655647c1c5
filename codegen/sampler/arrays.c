/* The variables of a sampler, and the arrays that hold one of them for each column. */
#include "codegen/element.h"
#include "codegen/resizing.h"
#include "codegen/sampler/printer.h"

static const char *claim(SamplerPrinter *printer, const char *name) {
    return names_claim(&printer->scope->names, name);
}

/* Gives the variable's name. Those with the same value are one. */
static const char *declare(SamplerPrinter *printer, Side side, const char *type, const char *name,
                           const char *value) {
    Definitions *variables = &printer->variables[side];
    const char *ending = str_format(printer->arena, " = %s;", value);
    for (size_t i = 0; !name && i < variables->items.count; i++) {
        if (str_ends_with(variables->items.items[i].code, ending)) {
            return variables->items.items[i].name;
        }
    }
    name = name ? name : claim(printer, "row_weight");
    VEC_PUSH(
        printer->arena, variables->items,
        (HelperDefinition){name, str_format(printer->arena, "const %s %s%s", type, name, ending)});
    return name;
}

static const char *outside_name(const SamplerPrinter *printer, const IndexRemap *fill) {
    return str_format(printer->arena, "%s%s_is_outside", printer->definitions->prefix,
                      sampler_text(printer, fill->index));
}

/* In padding, a position counts as 0, so that every offset is one of the source. */
static void declare_remap(SamplerPrinter *printer, const IndexRemap *remap, Side side) {
    Arena *arena = printer->arena;
    const char *name = scope_name_index(printer->scope, printer->plan->map, remap->index, "at");
    const char *value = scope_remap_text(printer->scope, printer->definitions, remap);
    if (remap->kind == REMAP_FILL) {
        const char *outside =
            declare(printer, side, "bool", outside_name(printer, remap),
                    str_format(arena, "%soutside(%s, %s)", printer->definitions->prefix, value,
                               sampler_text(printer, remap->length)));
        value = str_format(arena, "%s ? 0 : %s", outside, value);
    }
    declare(printer, side, "int64_t", name, value);
}

void sampler_name_variables(SamplerPrinter *printer, const KernelRequest *request) {
    const SamplerPlan *plan = printer->plan;
    for (Side side = SIDE_ROW; side <= SIDE_PLANE; side++) {
        printer->variables[side].arena = printer->arena;
    }
    for (int k = 0; k < plan->loop_count; k++) {
        const IndexLoop *loop = &plan->loops[k].loop;
        bool has_name = request->axis_names && loop->axis < request->axis_count;
        const char *name = claim(printer, has_name ? request->axis_names[loop->axis] : "k");
        scope_bind(printer->scope, loop->index, name);
        if (k < plan->first_column || k >= plan->end_column) {
            continue;
        }
        const char *value = "tile + i";
        Sym apart = sym_exact_div(plan->loops[k].stride, plan->loops[plan->end_column - 1].stride);
        if (k + 1 < plan->end_column) {
            value = str_format(printer->arena, "(%s) / %s", value,
                               scope_operand(printer->scope, apart));
        }
        if (k > plan->first_column) {
            value = str_format(printer->arena, "(%s) %% %s", value,
                               scope_operand(printer->scope, loop->extent));
        }
        declare(printer, SIDE_COLUMN, "int64_t", name, value);
    }
    for (size_t b = 0; b < plan->map->remaps.count; b++) {
        declare_remap(printer, &plan->map->remaps.items[b], plan->remap_sides[b]);
    }
    printer->records = ARENA_ARRAY(printer->arena, const char *, plan->records.count);
    for (size_t r = 0; r < plan->records.count; r++) {
        printer->records[r] =
            sampler_array(printer, "record", plan->map->source_dtype, plan->fields, NULL);
    }
}

const char *sampler_array(SamplerPrinter *printer, const char *name, DType dtype, int per_column,
                          const char *value) {
    for (size_t i = 0; value && i < printer->arrays.count; i++) {
        const ColumnArray *array = &printer->arrays.items[i];
        if (array->value && array->dtype == dtype && str_equal(array->value, value)) {
            return array->name;
        }
    }
    name = claim(printer, name);
    VEC_PUSH(printer->arena, printer->arrays, (ColumnArray){name, dtype, per_column, value});
    return name;
}

DType sampler_offset_dtype(Sym form) {
    Interval bounds = sym_bounds(form);
    return bounds.low > INT32_MIN && bounds.high < INT32_MAX ? DTYPE_INT32 : DTYPE_INT64;
}

const char *sampler_offsets(SamplerPrinter *printer, const char *name, Sym form) {
    DType dtype = sampler_offset_dtype(form);
    return sampler_array(
        printer, name, dtype, 1,
        str_format(printer->arena, "(%s)%s", c_type(dtype), scope_operand(printer->scope, form)));
}

static ColumnValue item_of(const SamplerPrinter *printer, const char *array) {
    return (ColumnValue){str_format(printer->arena, "%s[i]", array), array};
}

ColumnValue sampler_outside(SamplerPrinter *printer, const IndexRemap *fill) {
    const char *name = outside_name(printer, fill);
    if (sampler_side_of(printer->plan, fill) != SIDE_COLUMN) {
        return (ColumnValue){name, NULL};
    }
    const char *mask = str_format(printer->arena, "(int8_t)-%s", name);
    return item_of(printer, sampler_array(printer, "padded", DTYPE_INT8, 1, mask));
}

const char *sampler_any_outside(SamplerPrinter *printer, Side side) {
    const IndexMap *map = printer->plan->map;
    const char *any = NULL;
    for (size_t b = 0; b < map->remaps.count; b++) {
        if (remap_is_own_fill(&map->remaps.items[b]) && printer->plan->remap_sides[b] == side) {
            const char *name = outside_name(printer, &map->remaps.items[b]);
            any = any ? str_format(printer->arena, "%s || %s", any, name) : name;
        }
    }
    return any;
}

ColumnValue sampler_weight(SamplerPrinter *printer, const IndexSum *sum) {
    const char *value =
        weight_text(printer->definitions, sum->resize, sum->dtype,
                    sampler_text(printer, sum->position), scope_sizes(printer->scope));
    if (sym_is_int(sampler_part(printer->plan, sum->position, SIDE_COLUMN), 0)) {
        return (ColumnValue){declare(printer, SIDE_ROW, c_type(sum->dtype), NULL, value), NULL};
    }
    return item_of(printer, sampler_array(printer, "weights", sum->dtype, 1, value));
}

/* One that follows both the columns and the rows is copied for each row. */
ColumnValue sampler_operand(SamplerPrinter *printer, const ValueOperand *operand) {
    Arena *arena = printer->arena;
    Sym columns = sampler_part(printer->plan, operand->offset, SIDE_COLUMN);
    Sym others = sym_sub(operand->offset, columns);
    const char *whole =
        str_format(arena, "%s[%s]", operand->table, sampler_text(printer, operand->offset));
    if (sym_is_int(columns, 0)) {
        return (ColumnValue){whole, NULL};
    }
    if (!sym_has_index(others)) {
        return item_of(printer, sampler_array(printer, "operands", operand->dtype, 1, whole));
    }
    const char *copied =
        str_format(arena, "%s[%s + %s[i]]", operand->table, sampler_text(printer, others),
                   sampler_offsets(printer, "entries", columns));
    for (size_t i = 0; i < printer->staged.count; i++) {
        if (str_equal(printer->staged.items[i].code, copied)) {
            return item_of(printer, printer->staged.items[i].name);
        }
    }
    const char *array = sampler_array(printer, "operands", operand->dtype, 1, NULL);
    VEC_PUSH(arena, printer->staged, (HelperDefinition){array, copied});
    return item_of(printer, array);
}
