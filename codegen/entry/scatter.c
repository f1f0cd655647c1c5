#include "codegen/entry/scatter.h"

#include "codegen/entry/api.h"
#include "codegen/entry/buffers.h"
#include "codegen/entry/geometry.h"
#include "codegen/entry/scatter.c.inc"
#include "codegen/entry/scatter_plan.h"
#include "codegen/resizing.h"

const char SCATTER_INCLUDES[] = "#ifdef _OPENMP\n#include <omp.h>\n#endif\n";

static const Definition HELPERS[] = {
    {"add_run", ADD_RUN},
    {"read_ahead", READ_AHEAD},
    {"band_count", BAND_COUNT},
    {"band_start", BAND_START},
};

typedef struct {
    const IndexMap *map;
    ScatterPlan plan;
    Scope *scope;
    Definitions *definitions;
    Writer body;
} Printer;

bool scatter_is_offered(const Target *target) {
    DType dtype = target->src_dtype;
    return !target_pairs_up(target) && !target_adds_terms(target) &&
           (dtype == DTYPE_FLOAT32 || dtype == DTYPE_FLOAT64 || dtype == DTYPE_INT32 ||
            dtype == DTYPE_INT64);
}

static void define_helpers(const Target *target, Definitions *definitions) {
    const char *sum = "*to + value";
    if (dtype_kind(target->src_dtype) != NUMBER_FLOAT) {
        /* Unsigned sums wrap, as PyTorch's do, where signed ones would be undefined. */
        const char *type = c_type(target->src_dtype);
        sum = str_format(target->arena, "(%s)((u%s)*to + (u%s)value)", type, type, type);
    }
    definitions_add(definitions, "accumulate",
                    str_format(target->arena,
                               "static inline void @($src_t *to, $src_t value) {\n"
                               "    *to = %s;\n"
                               "}\n",
                               sum));
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++) {
        definitions_add(definitions, HELPERS[i].name, HELPERS[i].code);
    }
}

static const char *text(Printer *printer, Sym e) {
    return scope_text(printer->scope, e);
}

static void write_skip(Printer *printer, const char *position, const char *length, size_t depth) {
    writer_open(&printer->body, "if ($outside(%s, %s))", position, length);
    writer_add(&printer->body, depth > 0 ? "continue;" : "return;");
    writer_close(&printer->body);
}

static bool is_needed(const Printer *printer, size_t number) {
    const IndexMap *map = printer->map;
    Sym index = map->bends.items[number].index;
    bool needed = map->bends.items[number].kind == BEND_FILL ||
                  sym_mentions(printer->plan.to, index) ||
                  (printer->plan.band && sym_mentions(printer->plan.band, index));
    for (size_t i = number + 1; i < map->bends.count && !needed; i++) {
        needed = sym_mentions(map->bends.items[i].position, index) && is_needed(printer, i);
    }
    return needed;
}

/* Declares the bends that are known at this depth, and passes over padding and others' bands. */
static void write_level(Printer *printer, size_t depth) {
    for (size_t i = 0; i < printer->map->bends.count; i++) {
        const IndexBend *bend = &printer->map->bends.items[i];
        if (printer->plan.bend_depths[i] != depth || !is_needed(printer, i)) {
            continue;
        }
        const char *name = text(printer, bend->index);
        writer_line(&printer->body, "const int64_t %s = %s;", name,
                    scope_bend_text(printer->scope, printer->definitions, bend));
        if (bend->kind == BEND_FILL) {
            write_skip(printer, name, text(printer, bend->length), depth);
        }
    }
    if (printer->plan.band && printer->plan.band_depth == depth) {
        const char *row = scope_operand(printer->scope, printer->plan.band);
        write_skip(printer, str_format(printer->body.text.arena, "%s - low", row), "high - low",
                   depth);
    }
}

static void write_add(Printer *printer, Sym to) {
    writer_line(&printer->body, "$accumulate(&image[%s], windows[%s]);", text(printer, to),
                text(printer, printer->plan.from));
}

static void open_loop(Printer *printer, const IndexLoop *loop, const char *begin, const char *end) {
    const char *name = text(printer, loop->index);
    writer_open(&printer->body, "for (int64_t %s = %s; %s < %s; %s++)", name, begin, name, end,
                name);
}

static void write_bending_loop(Printer *printer, const char *begin, const char *end) {
    size_t depth = printer->plan.loops.count;
    open_loop(printer, &printer->plan.loops.items[depth - 1], begin, end);
    write_level(printer, depth);
    write_add(printer, printer->plan.to);
    writer_close(&printer->body);
}

static void write_straight_loop(Printer *printer, const char *begin, const char *end) {
    const ScatterPlan *plan = &printer->plan;
    const IndexLoop *loop = &plan->loops.items[plan->loops.count - 1];
    Sym steps[2];
    Sym starts[2];
    bool is_run = sym_linear_in(plan->interior_to, loop->index, &steps[0], &starts[0]) &&
                  sym_linear_in(plan->from, loop->index, &steps[1], &starts[1]) &&
                  sym_is_int(steps[0], 1) && sym_is_int(steps[1], 1) &&
                  sym_bounds(loop->extent).high >= 8;
    if (!is_run) {
        writer_add(&printer->body,
                   "#if defined(__GNUC__) && __GNUC__ >= 8\n#pragma GCC unroll 8\n#endif");
        open_loop(printer, loop, begin, end);
        write_add(printer, plan->interior_to);
        writer_close(&printer->body);
    } else if (str_equal(begin, "0")) {
        writer_line(&printer->body, "$add_run(&image[%s], &windows[%s], %s);",
                    text(printer, starts[0]), text(printer, starts[1]), end);
    } else {
        writer_open(&printer->body, "if (begin < end)");
        writer_line(
            &printer->body, "$add_run(&image[begin + %s], &windows[begin + %s], end - begin);",
            scope_operand(printer->scope, starts[0]), scope_operand(printer->scope, starts[1]));
        writer_close(&printer->body);
    }
}

static void write_last_loop(Printer *printer) {
    const ScatterPlan *plan = &printer->plan;
    Sym extent = plan->loops.items[plan->loops.count - 1].extent;
    const char *rounds = text(printer, extent);
    if (plan->ahead) {
        writer_line(&printer->body, "$read_ahead(windows, %s, %s);", text(printer, plan->ahead),
                    rounds);
    }
    if (!plan->interior_to) {
        write_bending_loop(printer, "0", rounds);
        return;
    }
    if (sym_is_int(plan->interior_begin, 0) && plan->interior_end == extent) {
        write_straight_loop(printer, "0", rounds);
        return;
    }
    if (plan->all_interior) {
        writer_open(&printer->body, "if (%s)", text(printer, plan->all_interior));
        write_straight_loop(printer, "0", rounds);
        writer_reopen(&printer->body, "else");
        write_bending_loop(printer, "0", rounds);
        writer_close(&printer->body);
        return;
    }
    writer_line(&printer->body, "const int64_t begin = %s;\nconst int64_t end = $max(begin, %s);",
                text(printer, sym_min(plan->interior_begin, extent)),
                text(printer, plan->interior_end));
    if (plan->has_border) {
        write_bending_loop(printer, "0", "begin");
    }
    write_straight_loop(printer, "begin", "end");
    if (plan->has_border) {
        write_bending_loop(printer, "end", rounds);
    }
}

static void write_nest(Printer *printer, int window_axes) {
    const ScatterPlan *plan = &printer->plan;
    for (size_t i = 0; i < plan->loops.count; i++) {
        const IndexLoop *loop = &plan->loops.items[i];
        scope_name_index(printer->scope, printer->map, loop->index,
                         loop->axis < window_axes ? "window" : "");
    }
    for (size_t i = 0; i < printer->map->bends.count; i++) {
        scope_name_index(printer->scope, printer->map, printer->map->bends.items[i].index, "at");
    }
    write_level(printer, 0);
    if (plan->loops.count == 0) {
        write_add(printer, plan->to);
        return;
    }
    for (size_t i = 0; i + 1 < plan->loops.count; i++) {
        open_loop(printer, &plan->loops.items[i], "0", text(printer, plan->loops.items[i].extent));
        write_level(printer, i + 1);
    }
    write_last_loop(printer);
    while (printer->body.depth > 0) {
        writer_close(&printer->body);
    }
}

/* Writes the variant's function, and gives the statements that call it. */
static const char *write_variant(const Target *target, const Variant *variant,
                                 Definitions *definitions, Writer *writer) {
    static const char *const LOCALS[] = {"windows", "image", "low", "high", "begin", "end", NULL};
    Printer printer = {.map = variant->map,
                       .plan = scatter_plan(target, variant),
                       .scope = scope_new(target, LOCALS),
                       .definitions = definitions,
                       .body = writer_new(target->arena, target->prefix)};
    write_nest(&printer, variant->window_axes);
    Writer call = writer_new(target->arena, target->prefix);
    if (printer.plan.band) {
        writer_comment(writer,
                       "Adds what falls in rows `low` up to `high` of one axis of the image.");
        const char *rows = text(&printer, printer.plan.band_extent);
        writer_line(&call,
                    "const int64_t bands = $band_count(wanted);\n"
                    "#ifdef _OPENMP\n#pragma omp parallel for if (bands > 1)\n#endif\n"
                    "for (int64_t band = 0; band < bands; band++) {\n"
                    "    $add_windows%s(%swindows, image, $band_start(band, bands, %s),\n"
                    "        $band_start(band + 1, bands, %s));\n"
                    "}",
                    variant->suffix, target->sizes_argument, rows, rows);
    } else {
        writer_line(&call, "$add_windows%s(%swindows, image);", variant->suffix,
                    target->sizes_argument);
    }
    const char *head = str_format(
        target->arena,
        "void $add_windows%s(\n    %sconst $src_t *restrict windows, $src_t *restrict image%s)",
        variant->suffix, target->sizes_parameter,
        printer.plan.band ? ", int64_t low, int64_t high" : "");
    write_static_function(writer, head, (const char *[]){"sizes", NULL}, &printer.body);
    return writer_string(&call);
}

void scatter_write(const Target *target, Definitions *definitions, Writer *writer) {
    define_helpers(target, definitions);
    const char **calls = ARENA_ARRAY(target->arena, const char *, target->variants.count);
    for (size_t i = 0; i < target->variants.count; i++) {
        const Variant *variant = &target->variants.items[i];
        calls[i] = variant->map ? write_variant(target, variant, definitions, writer) : NULL;
    }
    api_define(target, API_SCATTER_ADD, writer);
    geometry_write_lookup(target, NULL, writer);
    buffers_check_scatter(writer);
    geometry_write_dispatch(target, calls, writer);
    api_return("$STATUS_OK", writer);
}
