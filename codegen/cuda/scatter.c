#include "codegen/cuda/functions.h"

#include "codegen/cuda/map.h"
#include "codegen/cuda/schedule.h"
#include "codegen/plain/inverse.h"

enum {
    OFFSET_SLOT = 12288 /* above those of any map or nest */
};

static void write_piece_at(PlainNest *nest, Writer *writer) {
    Arena *arena = nest->formulas->arena;
    Definitions variables = {.arena = arena};
    formulas_must_hold(nest->formulas, plain_steps(nest, 0, nest->loops.count));
    plain_declare_loops(nest, 0, nest->loops.count, "position", NULL, &variables);
    plain_declare_remaps(nest, 0, nest->loops.count, &variables);
    const char *statement = str_format(arena, "return %s;", plain_source(nest, true));
    writer_open(writer, "__device__ int piece_at(Index position) const");
    writer_add(writer, "(void)position;");
    definitions_write(&variables, statement, writer);
    writer_add(writer, statement);
    writer_close(writer);
    writer_blank(writer);
}

static void write_addends(PlainNest *nest, const IndexMaps *parts, size_t number, Sym offset,
                          Point typical, Writer *writer) {
    bool is_piece = number > 0;
    if (is_piece) {
        writer_open(writer, "%s", "");
    }
    plain_open_inverse(nest, parts->items[number], offset, typical, writer);
    Sym from = sym_int(sym_pool(offset), 0);
    for (size_t i = 0; i < nest->loops.count; i++) {
        from = sym_add(sym_mul(from, nest->loops.items[i].extent), nest->loops.items[i].index);
    }
    const char *position = formula_text(nest->formulas, from, "from");
    if (is_piece) {
        writer_open(writer, "if (piece_at(%s) == %zu)", position, number);
    }
    writer_line(writer, "sum += (Sum)windows[%s];\nadded = true;", position);
    while (writer->depth > 1) {
        writer_close(writer);
    }
}

static bool is_all_fill(const IndexMap *piece) {
    return piece->remaps.count > 0 &&
           sym_is_int(piece->remaps.items[piece->remaps.count - 1].length, 0);
}

static void write_sum(PlainNest *nest, Sym offset, Point typical, Writer *writer) {
    if (nest->map->sum) {
        write_piece_at(nest, writer);
    }
    writer_open(writer, "__device__ bool add(const $src_t *windows, Index at, Sum &sum) const");
    writer_add(writer, "(void)windows, (void)at, (void)sum;\nbool added = false;");
    IndexMaps parts = index_map_parts(nest->formulas->arena, nest->map);
    for (size_t i = 0; i < parts.count; i++) {
        if (!parts.items[i]->sum && !is_all_fill(parts.items[i])) {
            write_addends(nest, &parts, i, offset, typical, writer);
        }
    }
    writer_add(writer, "return added;");
    writer_close(writer);
}

const char *cuda_write_scatter(const Target *target, const Variant *variant,
                               Definitions *definitions, Writer *writer) {
    Arena *arena = target->arena;
    Sym length = variant_src_len(variant);
    Formulas *formulas = cuda_formulas(target, variant);
    Sym has_elements = sym_and(path_condition(formulas->path), sym_gt_int(length, 0));
    if (path_find(formulas->path, has_elements, NULL) == ANSWER_NO) {
        return NULL;
    }
    formulas->path = path_within(path_prover(formulas->path), has_elements);
    PlainNest *nest = plain_nest(formulas, definitions, variant->map, 0);
    Sym offset = sym_index(OFFSET_SLOT, length);
    formulas_bind(formulas, (FormulaVariable){offset, "at", length, false});
    formulas_must_hold(formulas, sym_add_int(length, CUDA_THREADS));
    Writer function = writer_new(arena, target->prefix);
    write_sum(nest, offset, variant->typical, &function);

    /* Unsigned sums wrap, as PyTorch's do, where signed ones would be undefined. */
    const char *sum = str_format(arena, "typedef %s%s Sum;",
                                 dtype_kind(target->src_dtype) == NUMBER_FLOAT ? "" : "u",
                                 c_type(target->src_dtype));
    const char *name = str_format(arena, "Scatter%s", variant->suffix);
    writer_comment(writer, "The gather run backwards: which elements hold the image's at `at`.");
    cuda_write_map(formulas, name, sum, writer_string(&function), writer);
    return cuda_start_text(formulas, "start_scatter", name, "windows, image, g.src_len, stream");
}
