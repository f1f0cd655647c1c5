/*
 * Sorts the sizes into those at which two chains differ and those at which they do not. A corner of
 * the index space shows most differences, and equal forms show most sameness, perhaps only under a
 * coincidence such as H == W. Only the sizes that are left need a proof over all indices.
 */
#include "analyzer/index/compare.h"

#include "analyzer/index/comparison.h"
#include "analyzer/index/probe.h"
#include "analyzer/index/windows.h"

enum {
    MAX_COINCIDENCES = 12
};

/* Splits the path so that each fold either overlaps or does not. */
static void settle_folds(Path *path, Route route) {
    for (size_t i = 0; i < route.count; i++) {
        if (route.links[i].move->kind == MOVE_FOLD) {
            Windows windows = windows_settled(path, route.links[i].move);
            WindowOverlap overlap;
            if (windows_overlap(&windows, &overlap) && path_decide(path, overlap.long_enough)) {
                path_decide(path, overlap.enough_windows);
            }
        }
    }
}

static Sym decide_by_prover(const Comparison *comparison) {
    Sym differ = probe_for_some_index(comparison->nest, comparison->sure);
    Sym doubt = comparison->doubtful;
    if (!sym_has_index(differ)) {
        doubt = sym_and(doubt, sym_not(differ));
    }
    return path_proves(comparison->nest->path, sym_not(doubt)) ? differ : NULL;
}

static Path *narrowed(Path *path, Sym condition) {
    return path_within(path_prover(path), sym_and(path_condition(path), condition));
}

/* Some of the sizes at which the forms are equal: those under one equality that did not hold. */
static Sym equal_by_coincidence(const Comparison *general, const Step *result, const Step *wanted) {
    Nest *nest = general->nest;
    Sym equal = sym_bool(nest->pool, false);
    for (size_t i = 0; i < nest->unproved.count && i < MAX_COINCIDENCES; i++) {
        Sym coincidence = nest->unproved.items[i];
        if (path_find(nest->path, sym_and(coincidence, sym_not(equal)), NULL) != ANSWER_YES) {
            continue;
        }
        const Comparison *special =
            comparison_of(nest->arena, narrowed(nest->path, coincidence), result, wanted);
        if (special && sym_is_false(special->sure) && sym_is_false(special->doubtful)) {
            equal = sym_or(equal, coincidence);
        }
    }
    return equal;
}

static Sym differ_at_some_sizes(const Comparison *general, const Step *result, const Step *wanted) {
    Nest *nest = general->nest;
    Sym open = sym_not(equal_by_coincidence(general, result, wanted));
    Sym shown = probe_corners(nest, general->sure, open);
    Sym left = sym_and(open, sym_not(shown));
    if (path_proves(nest->path, sym_not(left))) {
        return open;
    }
    const Comparison *special =
        comparison_of(nest->arena, narrowed(nest->path, left), result, wanted);
    Sym otherwise = special ? decide_by_prover(special) : NULL;
    return otherwise ? sym_or(shown, sym_and(left, otherwise)) : NULL;
}

Sym results_differ(Arena *arena, Path *path, const Step *result, const Step *wanted) {
    Sym is_empty = shape_is_empty(path_pool(path), &result->tensor.shape);
    if (result == wanted || sym_is_true(is_empty)) {
        return sym_bool(path_pool(path), false);
    }
    settle_folds(path, route_to(arena, result));
    settle_folds(path, route_to(arena, wanted));
    const Comparison *comparison = comparison_of(arena, path, result, wanted);
    if (!comparison) {
        return NULL;
    }
    Sym differ = sym_has_size(comparison->sure) && sym_has_index(comparison->sure)
                     ? differ_at_some_sizes(comparison, result, wanted)
                     : decide_by_prover(comparison);
    return nest_is_too_intricate(comparison->nest, true) ? NULL : differ;
}
