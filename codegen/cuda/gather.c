#include "codegen/cuda/functions.h"

#include "codegen/bytes.h"
#include "codegen/cuda/map.h"
#include "codegen/cuda/schedule.h"

enum {
    RUN_SLOT = 12288,   /* above those of any map or nest */
    BLOCK_REACH = 65536 /* more than a block's threads count past the end of the result */
};

typedef struct {
    PlainNest *nest;
    CudaSchedule schedule;
    Sym source_length;
    Definitions columns; /* the variables that follow from a column's number */
} MapPrinter;

static void mark_in_row(Formulas *formulas, Sym index) {
    FormulaVariable variable = *formulas_variable(formulas, index);
    variable.in_row = true;
    formulas_bind(formulas, variable);
}

static void mark_rows(const MapPrinter *printer) {
    const PlainNest *nest = printer->nest;
    for (size_t i = 0; i < printer->schedule.split; i++) {
        mark_in_row(nest->formulas, nest->loops.items[i].index);
    }
    for (size_t i = 0; i < nest->map->remaps.count; i++) {
        if (nest->remap_depths[i] <= printer->schedule.split) {
            mark_in_row(nest->formulas, nest->map->remaps.items[i].index);
            if (nest->positions[i]) {
                mark_in_row(nest->formulas, nest->positions[i]);
            }
        }
    }
}

/* A parameter that the body does not use loses its name. */
static void write_method(const char *head, const char *const *parameters,
                         const Definitions *variables, const char *statements, Writer *writer) {
    Writer body = writer_new(writer->text.arena, NULL);
    definitions_write(variables, statements, &body);
    writer_add(&body, statements);
    writer_blank(writer);
    writer_open(writer, "__device__ __forceinline__ %s const", head);
    for (; *parameters; parameters++) {
        if (!code_mentions(writer_string(&body), *parameters)) {
            writer_line(writer, "(void)%s;", *parameters);
        }
    }
    writer_add(writer, writer_string(&body));
    writer_close(writer);
}

/* Adds the tests that tell whether a run meets the remap's border, to a chain of `||`. */
static void add_border_tests(const MapPrinter *printer, size_t number, Text *tests) {
    PlainNest *nest = printer->nest;
    Formulas *formulas = nest->formulas;
    const IndexRemap *remap = &nest->map->remaps.items[number];
    if (nest->remap_depths[number] < nest->loops.count) {
        if (remap->kind == REMAP_FILL) {
            plain_add_outside(nest, number, tests);
        }
        return;
    }
    Wide travel = sym_value(cuda_slope(nest, remap->position)) * (printer->schedule.run - 1);
    const char *position = formula_text(formulas, remap->position, "place");
    Sym limit = sym_add_int(remap->length, -wide_max(travel, 0));
    text_add_format(tests, "%s%s < %s || %s >= %s", tests->length ? " || " : "", position,
                    formula_text(formulas, sym_int(sym_pool(limit), wide_max(-travel, 0)), ""),
                    position, formula_text(formulas, limit, "run limit"));
}

static const char *run_statements(MapPrinter *printer) {
    PlainNest *nest = printer->nest;
    Formulas *formulas = nest->formulas;
    const IndexLoop *inner = &nest->loops.items[nest->loops.count - 1];
    Text tests = {.arena = formulas->arena};
    if (!printer->schedule.runs_fit) {
        text_add_format(&tests, "%s + RUN > %s", plain_name(nest, inner->index),
                        formula_text(formulas, inner->extent, "run count"));
    }
    for (size_t i = 0; i < nest->map->remaps.count; i++) {
        add_border_tests(printer, i, &tests);
    }
    Writer writer = writer_new(formulas->arena, NULL);
    if (tests.length > 0) {
        writer_line(&writer, "if (%s) {\n    return false;\n}", text_string(&tests));
    }
    writer_line(&writer, "Src read[RUN];\nload_run<Src, RUN, Index>(src, %s, %s, read);",
                formula_text(formulas, printer->source_length, "src len"),
                formula_text(formulas, nest->map->offset, "offset"));

    SymPool *pool = sym_pool(inner->extent);
    Sym step = sym_index(RUN_SLOT, sym_int(pool, printer->schedule.run));
    formulas_bind(formulas,
                  (FormulaVariable){step, "k", sym_int(pool, printer->schedule.run - 1), false});
    writer_line(
        &writer,
        "#pragma unroll\nfor (int k = 0; k < RUN; k++) {\n    into[k] = %s;\n}\nreturn true;",
        plain_changed(nest, "read[k]", step));
    return writer_string(&writer);
}

static void write_elements(MapPrinter *printer, Writer *writer) {
    static const char *const PARAMETERS[] = {"into", "src", "row", "column", NULL};
    PlainNest *nest = printer->nest;
    const CudaSchedule *schedule = &printer->schedule;
    size_t split = schedule->split;
    nest->formulas->row = "row";
    bool adds_first = schedule->is_tiled && !schedule->never_carries;
    plain_declare_loops(nest, split, nest->loops.count, adds_first ? "column + ahead" : "column",
                        schedule->never_carries ? "ahead" : NULL, &printer->columns);
    plain_declare_remaps(nest, split + 1, nest->loops.count, &printer->columns);
    const char *statement = str_format(writer->text.arena, "return %s;", plain_element(nest));
    if (schedule->is_tiled) {
        write_method("Dst element(const Src *src, Row row, Index column, int ahead)",
                     (const char *[]){"src", "row", "column", "ahead", NULL}, &printer->columns,
                     statement, writer);
        return;
    }
    write_method("Dst element(const Src *src, Row row, Index column)", PARAMETERS + 1,
                 &printer->columns, statement, writer);
    writer_blank(writer);
    if (printer->schedule.run == 1) {
        writer_add(writer, "__device__ bool run(const Src *, Row, Index, Dst *) const {\n"
                           "    return false;\n}");
    } else {
        write_method("bool run(const Src *src, Row row, Index column, Dst *into)", PARAMETERS,
                     &printer->columns, run_statements(printer), writer);
    }
}

/* After the elements, which tell what a row must hold. */
static void write_rows(MapPrinter *printer, Writer *writer) {
    PlainNest *nest = printer->nest;
    Formulas *formulas = nest->formulas;
    Arena *arena = formulas->arena;
    size_t split = printer->schedule.split;
    formulas->row = NULL;
    Text names = {.arena = arena};
    Text values = {.arena = arena};
    for (size_t i = 0; i < formulas->row_members.count; i++) {
        const NamedValue *member = &formulas->row_members.items[i];
        text_add_format(&names, "%s%s", i ? ", " : " Index ", member->name);
        text_add_format(&values, "%s(Index)%s", i ? ",\n    " : "",
                        text_operand(arena, member->text));
    }
    writer_line(writer, "struct Row {%s%s};\n\n", text_string(&names), names.length ? "; " : "");

    Sym columns = plain_steps(nest, split, nest->loops.count);
    writer_line(writer, "__host__ __device__ Index columns() const {\n    return %s;\n}",
                formula_text(formulas, columns, "column count"));
    Definitions variables = {.arena = arena};
    const char *number =
        split > 0 ? formula_quotient(formulas, "position", columns, "column count") : "0";
    write_method("Index row_of(Index position)", (const char *[]){"position", NULL}, &variables,
                 str_format(arena, "return %s;", number), writer);
    plain_declare_loops(nest, 0, split, "number", NULL, &variables);
    plain_declare_remaps(nest, 0, split, &variables);
    write_method("Row row_at(Index number)", (const char *[]){"number", NULL}, &variables,
                 str_format(arena, "return Row{%s};", text_string(&values)), writer);
}

static const char *constants_text(const MapPrinter *printer, Arena *arena) {
    const CudaSchedule *schedule = &printer->schedule;
    const IndexMap *map = printer->nest->map;
    Text text = {.arena = arena};
    text_add_format(&text, "typedef %s Src;\ntypedef %s Dst;\n", c_type(map->source_dtype),
                    c_type(map->result_dtype));
    if (schedule->is_tiled) {
        text_add_format(&text,
                        "static constexpr int ROWS = %d, COLUMNS = %d, PITCH = %d, LANES = %d, "
                        "BLOCK = %d;\n",
                        schedule->rows, schedule->columns, schedule->pitch, schedule->lanes,
                        (schedule->rows * schedule->lanes + CUDA_WARP - 1) / CUDA_WARP * CUDA_WARP);
    } else {
        text_add_format(&text, "static constexpr int PACKS = %d, RUN = %d;\n", schedule->packs,
                        schedule->run);
    }
    text_add_format(&text, "static constexpr bool EVEN = %s;\n",
                    schedule->is_even ? "true" : "false");
    return text_string(&text);
}

const char *cuda_write_gather(const Target *target, const Variant *variant,
                              Definitions *definitions, Writer *writer, Text *explanation) {
    Arena *arena = target->arena;
    const IndexMap *map = map_with_cheaper_changes(arena, variant->map);
    int halves = map->result_dtype != target->dst_dtype ? 2 : 1;
    Formulas *formulas = cuda_formulas(target, variant);
    PlainNest *nest = plain_nest(formulas, definitions, map, 0);
    MapPrinter printer = {
        .nest = nest,
        .schedule =
            cuda_schedule(nest, sym_mul_int(variant_window_len(variant), halves), variant->typical),
        .source_length =
            sym_mul_int(variant_src_len(variant), map->source_dtype != target->src_dtype ? 2 : 1),
        .columns = {.arena = arena}};
    formulas_must_hold(formulas, sym_add_int(plain_steps(nest, 0, nest->loops.count), BLOCK_REACH));
    mark_rows(&printer);
    Writer elements = writer_new(arena, NULL);
    write_elements(&printer, &elements);
    Writer functions = writer_new(arena, NULL);
    write_rows(&printer, &functions);
    writer_blank(&functions);
    writer_add(&functions, writer_string(&elements));

    const char *name = str_format(arena, "Gather%s", variant->suffix);
    const char *how = cuda_schedule_text(arena, &printer.schedule);
    text_add_format(explanation, "on a GPU%s%s: %s, with %s\n", *variant->suffix ? ", where " : "",
                    *variant->suffix ? sym_text(variant->condition) : "", how,
                    cuda_index_text(formulas));
    writer_comment(writer, "The gather, in %s.", how);
    cuda_write_map(formulas, name, constants_text(&printer, arena), writer_string(&functions),
                   writer);
    return cuda_start_text(formulas, printer.schedule.is_tiled ? "start_tiled" : "start_direct",
                           name,
                           halves == 2 ? "src, dst, 2 * first * g.window_len, 2 * wanted, stream"
                                       : "src, dst, first * g.window_len, wanted, stream");
}
