#include "codegen/cuda/scatter.h"

#include "codegen/cuda/map.h"
#include "codegen/cuda/schedule.h"
#include "codegen/plain/inverse.h"

enum {
    OFFSET_SLOT = 12288 /* above those of any map or nest */
};

static void write_sum(PlainNest *nest, Sym offset, Point typical, Writer *writer) {
    writer_open(writer, "__device__ bool add(const $src_t *windows, Index at, Sum &sum) const");
    writer_add(writer, "bool added = false;");
    plain_open_inverse(nest, offset, typical, writer);
    Sym from = sym_int(sym_pool(offset), 0);
    for (size_t i = 0; i < nest->loops.count; i++) {
        from = sym_add(sym_mul(from, nest->loops.items[i].extent), nest->loops.items[i].index);
    }
    writer_line(writer, "sum += (Sum)windows[%s];\nadded = true;",
                formula_text(nest->formulas, from, "from"));
    while (writer->depth > 1) {
        writer_close(writer);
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
