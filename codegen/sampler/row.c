/* The loops of a sampler over the columns of one row and plane: its data, and then its padding. */
#include "codegen/element.h"
#include "codegen/kernel/lanes.h"
#include "codegen/sampler/printer.h"

static const Read *read_of(const SamplerPlan *plan, const IndexMap *term) {
    const Read *read = plan->reads.items;
    while (read->term != term) {
        read++;
    }
    return read;
}

/* One element at a time. */

static const char *read_text(void *context, const IndexMap *term) {
    const SamplerPrinter *printer = context;
    if (term == printer->after_sums) {
        return str_format(printer->arena, "%s[i]", printer->sums);
    }
    const Read *read = read_of(printer->plan, term);
    const char *record = printer->records[read->record];
    if (printer->plan->fields == 1) {
        return str_format(printer->arena, "%s[i]", record);
    }
    return str_format(printer->arena, "%s[%d * i + %s]", record, printer->plan->fields,
                      scope_operand(printer->scope, read->field));
}

static const char *operand_text(void *context, const ValueOperand *operand) {
    return sampler_operand(context, operand).text;
}

static const char *outside_text(void *context, const IndexRemap *fill) {
    return sampler_outside(context, fill).text;
}

static const char *sum_weight_text(void *context, const IndexSum *sum) {
    return sampler_weight(context, sum).text;
}

/* A vector at a time. */

typedef struct {
    SamplerPrinter *sampler;
    LanePrinter lanes;
} VectorRow;

static Lanes lanes_of_value(VectorRow *row, ColumnValue value, DType dtype) {
    if (!value.array) {
        return lanes_repeat(&row->lanes, value.text, dtype);
    }
    return lanes_load(&row->lanes, str_format(row->lanes.arena, "&%s", value.text), dtype);
}

static Lanes lanes_of_read(VectorRow *row, const IndexMap *term) {
    const SamplerPrinter *printer = row->sampler;
    if (term == printer->after_sums) {
        return lanes_load(&row->lanes, str_format(printer->arena, "&%s[i]", printer->sums),
                          printer->plan->map->sum->dtype);
    }
    int fields = printer->plan->fields;
    const Read *read = read_of(printer->plan, term);
    const char *address =
        str_format(printer->arena, "&%s[%d * i]", printer->records[read->record], fields);
    if (fields == 1) {
        return lanes_load(&row->lanes, address, term->source_dtype);
    }
    const char *field =
        str_format(printer->arena, "(int)%s", scope_operand(printer->scope, read->field));
    return lanes_load_field(&row->lanes, address, term->source_dtype, field);
}

static Lanes lanes_after_changes(VectorRow *row, const IndexMap *map, size_t first, Lanes value) {
    for (size_t i = first; i < map->changes.count; i++) {
        const IndexChange *change = &map->changes.items[i];
        Lanes operand = {0};
        if (change->value.constant) {
            ValueOperand table = value_operand(row->sampler->definitions, &change->value);
            table.offset = change->constant_offset;
            operand = lanes_of_value(row, sampler_operand(row->sampler, &table), table.dtype);
        }
        value = lanes_change(&row->lanes, &change->value, value, operand);
    }
    return value;
}

static Lanes lanes_of_data(VectorRow *row, const IndexMap *map);

/* Of several fills that hold, the earliest counts, so it is chosen last. */
static Lanes lanes_of_term(VectorRow *row, const IndexMap *term) {
    Lanes value = lanes_of_data(row, term);
    for (size_t b = term->remaps.count; b-- > 0;) {
        const IndexRemap *remap = &term->remaps.items[b];
        const char *number =
            value_of_scalar(row->sampler->definitions, remap->fill, remap->fill_dtype);
        Lanes fill = lanes_repeat(&row->lanes, number, remap->fill_dtype);
        fill = lanes_after_changes(row, term, remap->changes_before, fill);
        ColumnValue outside = sampler_outside(row->sampler, remap);
        if (!outside.array) {
            outside.text = str_format(row->lanes.arena, "-%s", outside.text);
        }
        value = lanes_select(&row->lanes, lanes_of_value(row, outside, DTYPE_INT8), fill, value);
    }
    return value;
}

static Lanes lanes_of_data(VectorRow *row, const IndexMap *map) {
    const IndexSum *sum = map->sum;
    if (!sum) {
        return lanes_after_changes(row, map, 0, lanes_of_read(row, map));
    }
    Lanes *terms = ARENA_ARRAY(row->lanes.arena, Lanes, sum->terms.count);
    for (size_t i = 0; i < sum->terms.count; i++) {
        terms[i] = lanes_of_term(row, sum->terms.items[i]);
    }
    Lanes weight = {0};
    if (sum->resize) {
        weight = lanes_of_value(row, sampler_weight(row->sampler, sum), sum->dtype);
    }
    return lanes_after_changes(row, map, 0,
                               lanes_sum(&row->lanes, terms, sum->terms.count, weight));
}

/* The loops. */

static const IndexChange *lookup_of(const IndexMap *map) {
    return map->changes.count > 0 && map->changes.items[0].table ? map->changes.items : NULL;
}

/* A lookup takes vectors only if the columns share a row of its table. */
static bool takes_vectors(const SamplerPrinter *printer) {
    const IndexChange *lookup = lookup_of(printer->plan->map);
    Sym row = lookup ? lookup->constant_offset : NULL;
    return lanes_suit(printer->set, printer->plan->map) &&
           (!row || sym_is_int(sampler_part(printer->plan, row, SIDE_COLUMN), 0));
}

static void print_vector(VectorRow *row, const IndexMap *map, const char *target) {
    SamplerPrinter *printer = row->sampler;
    const IndexChange *lookup = lookup_of(map);
    const char *address = str_format(printer->arena, "&%s[i]", target);
    if (!lookup) {
        lanes_store(&row->lanes, address, lanes_of_data(row, map));
        return;
    }
    ValueSteps steps = values_of_map(printer->definitions, map);
    const char *start =
        steps.operands.count ? sampler_operand(printer, steps.operands.items).text : "0";
    lanes_store_looked_up(&row->lanes, address, lookup, start,
                          str_format(printer->arena, "&%s", read_text(printer, map)),
                          printer->plan->fields);
}

static void print_pass(SamplerPrinter *printer, const ElementParts *parts, const IndexMap *map,
                       const char *target, Writer *out) {
    int depth = out->depth;
    if (takes_vectors(printer)) {
        VectorRow row = {printer, lanes_start(printer->kernels, printer->set)};
        print_vector(&row, map, target);
        lanes_print_loop(&row.lanes, "i", "first", "last", out);
    } else {
        writer_open(out, "for (int64_t i = first; i < last; i++)");
    }
    writer_line(out, "%s[i] = %s;", target, element_data_text(parts, map));
    while (out->depth > depth) {
        writer_close(out);
    }
}

/* Many steps after a sum get a loop of their own: a processor overlaps short turns better. */
static void print_data(SamplerPrinter *printer, const ElementParts *parts, Writer *out) {
    enum {
        MANY_STEPS = 4
    };
    const IndexMap *map = printer->plan->map;
    if (!map->sum || map->changes.count < MANY_STEPS) {
        print_pass(printer, parts, map, "to", out);
        return;
    }
    IndexMap sum = *map;
    sum.changes.count = 0;
    IndexMap *steps = arena_copy(printer->arena, map, sizeof *map);
    steps->sum = NULL;
    printer->after_sums = steps;
    printer->sums = sampler_array(printer, "sums", map->sum->dtype, 1, NULL);
    print_pass(printer, parts, &sum, printer->sums, out);
    print_pass(printer, parts, steps, "to", out);
}

/* C for an element that is known to be padding, or NULL if there is none. */
static const char *padding_text(const ElementParts *parts, const IndexMap *map) {
    const char *fill = NULL;
    for (size_t b = 0; b < map->remaps.count; b++) {
        if (!remap_is_own_fill(&map->remaps.items[b])) {
            continue;
        }
        const char *own = element_fill_text(parts, map, &map->remaps.items[b]);
        if (fill && !str_equal(fill, own)) {
            return element_text(parts, map);
        }
        fill = own;
    }
    return fill;
}

static void print_padding(SamplerPrinter *printer, const ElementParts *parts, Writer *out) {
    const IndexMap *map = printer->plan->map;
    const char *padding = padding_text(parts, map);
    const char *any = sampler_any_outside(printer, SIDE_COLUMN);
    if (!padding) {
        return;
    }
    /* Compilers do not move all of its arithmetic out of the loops. */
    if (!code_mentions(padding, "i")) {
        writer_line(out, "const %s padding = %s;", c_type(map->result_dtype), padding);
        padding = "padding";
    }
    writer_line(out, "for (int64_t i = 0; i < first; i++) {\n    to[i] = %s;\n}", padding);
    if (!any) {
        return;
    }
    writer_line(out, "for (int64_t i = last; i < count; i++) {\n    to[i] = %s;\n}", padding);
    writer_open(out, "for (int64_t i = first; has_holes && i < last; i++)");
    writer_line(out, "if (%s[i]) {\n    to[i] = %s;\n}",
                sampler_array(printer, "holes", DTYPE_BOOL, 1, any), padding);
    writer_close(out);
}

void sampler_print_plane(SamplerPrinter *printer, Writer *out) {
    ElementParts parts = {printer->definitions, printer,         read_text, operand_text,
                          outside_text,         sum_weight_text, NULL};
    Writer loops = writer_new(printer->arena, out->prefix);
    print_data(printer, &parts, &loops);
    print_padding(printer, &parts, &loops);
    for (size_t i = 0; i < printer->staged.count; i++) {
        writer_line(out, "for (int64_t i = 0; i < count; i++) {\n    %s[i] = %s;\n}",
                    printer->staged.items[i].name, printer->staged.items[i].code);
    }
    writer_add(out, writer_string(&loops));
}
