/* Puts into words one element at which two chains differ. */
#include "analyzer/base/text.h"
#include "analyzer/index/arithmetic.h"
#include "analyzer/index/compare.h"
#include "analyzer/index/comparison.h"
#include "analyzer/index/probe.h"
#include "analyzer/sym/print.h"

static const char *index_text(const Comparison *comparison, const Probe *probe, const Form *at,
                              int rank) {
    Sym index[MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        index[axis] = probe_apply(probe, form_sym(comparison->nest, at[axis], comparison->values));
    }
    return sym_list_text(comparison->nest->arena, index, rank);
}

static const char *half_text(const Comparison *comparison, const Probe *probe, const Walk *walk,
                             DType dtype) {
    if (!walk->options.counts_halves || dtype_kind(dtype) != NUMBER_COMPLEX) {
        return "";
    }
    Sym half = probe_apply(probe, form_sym(comparison->nest, walk->half, comparison->values));
    return sym_is_int(half, 0) ? ".real" : ".imag";
}

static const char *source_text(const Comparison *comparison, const Probe *probe, const Walk *walk) {
    Arena *arena = comparison->nest->arena;
    const Tensor *input = comparison->input;
    for (size_t i = 0; i < walk->guards.count; i++) {
        const Guard *guard = &walk->guards.items[i];
        if (sym_is_false(probe_apply(probe, guard_is_inside(guard, comparison->values)))) {
            return str_format(arena, "a fill of %g", scalar_value(guard->fill));
        }
    }
    const char *half = half_text(comparison, probe, walk, input->dtype);
    if (walk->only_offset) {
        return str_format(arena, "storage%s%s", index_text(comparison, probe, &walk->offset, 1),
                          half);
    }
    return str_format(arena, "input%s%s",
                      index_text(comparison, probe, walk->at, input->shape.rank), half);
}

static const char *element_text(const Comparison *comparison, const Probe *probe,
                                const Walk *walk) {
    Arena *arena = comparison->nest->arena;
    const char *source = source_text(comparison, probe, walk);
    if (walk->summed.count > 0) {
        const char *other = source_text(comparison, probe, &comparison->second_term);
        return str_equal(source, other)
                   ? str_format(arena, "a sum that holds %s twice", source)
                   : str_format(arena, "a sum that holds %s and %s", source, other);
    }
    size_t changes = walk->changes.count;
    return changes == 0 ? source
                        : str_format(arena, "%s after %zu value step%s", source, changes,
                                     str_plural(changes));
}

const char *results_difference(Arena *arena, Path *path, const Step *result, const Step *wanted) {
    const Comparison *comparison = comparison_of(arena, path, result, wanted);
    Probe probe;
    if (!comparison || !probe_find(comparison->nest, comparison->sure, &probe)) {
        return NULL;
    }
    const Walk *start = &comparison->start;
    const char *is = element_text(comparison, &probe, &comparison->sides[0]);
    const char *should_be = element_text(comparison, &probe, &comparison->sides[1]);
    return str_format(arena, "result%s%s is %s, but should be %s%s",
                      index_text(comparison, &probe, start->at, result->tensor.shape.rank),
                      half_text(comparison, &probe, start, result->tensor.dtype), is, should_be,
                      str_equal(is, should_be) ? " with other arithmetic" : "");
}
