/* In one nest the loops of both chains are split alike, so equal maps mostly come out as equal
 * forms. What is left is compared case by case: element or fill against element or fill. */
#include "analyzer/index/comparison.h"

#include <math.h>

#include "analyzer/index/arithmetic.h"

enum {
    MAX_PASSES = 3
};

/* What an element is on one side: a fill, or if there is no guard, an element of the input. */
typedef struct {
    Sym where;
    const Guard *guard;
    Arithmetic arithmetic;
} WalkOutcome;

typedef VEC(WalkOutcome) WalkOutcomes;

static WalkOutcomes outcomes_of(const Comparison *comparison, const Walk *walk) {
    Arena *arena = comparison->nest->arena;
    WalkOutcomes outcomes = {0};
    Sym reached = sym_bool(comparison->nest->pool, true);
    for (size_t i = 0; i < walk->guards.count; i++) {
        const Guard *guard = &walk->guards.items[i];
        Sym inside = guard_is_inside(guard, comparison->values);
        Arithmetic after = {guard->dtype, walk->changes.items, guard->changes_after};
        VEC_PUSH(arena, outcomes, (WalkOutcome){sym_and(reached, sym_not(inside)), guard, after});
        reached = sym_and(reached, inside);
    }
    Arithmetic all = {comparison->input->dtype, walk->changes.items, walk->changes.count};
    VEC_PUSH(arena, outcomes, (WalkOutcome){walk_reads(walk, comparison->values), NULL, all});
    return outcomes;
}

static Sym forms_differ(const Comparison *comparison, Form a, Form b) {
    Nest *nest = comparison->nest;
    if (form_equal(nest, a, b)) {
        return sym_bool(nest->pool, false);
    }
    return sym_ne(form_sym(nest, a, comparison->values), form_sym(nest, b, comparison->values));
}

/* Coordinates are easier on the prover than offsets, and say the same for a dense input. */
static Sym sources_differ(const Comparison *comparison) {
    const Walk *a = &comparison->sides[0];
    const Walk *b = &comparison->sides[1];
    const Tensor *input = comparison->input;
    Sym differ = forms_differ(comparison, walk_offset(a, input), walk_offset(b, input));
    int order[MAX_RANK];
    if (!sym_has_size(differ) || a->only_offset || b->only_offset || a->options.counts_halves ||
        !dense_axis_order(comparison->nest, input, order)) {
        return differ;
    }
    differ = sym_bool(comparison->nest->pool, false);
    for (int axis = 0; axis < input->shape.rank; axis++) {
        differ = sym_or(differ, forms_differ(comparison, a->at[axis], b->at[axis]));
    }
    return differ;
}

static void add_difference(Comparison *comparison, Sym where, bool is_sure) {
    Sym *total = is_sure ? &comparison->sure : &comparison->doubtful;
    *total = sym_or(*total, where);
}

static double fill_of(WalkOutcome outcome) {
    return arithmetic_result(outcome.arithmetic, scalar_value(outcome.guard->fill));
}

static Sym arithmetic_may_differ(const Comparison *comparison, WalkOutcome a, WalkOutcome b) {
    Nest *nest = comparison->nest;
    return sym_not(arithmetic_matches(nest, a.arithmetic, b.arithmetic, comparison->values));
}

static void compare_fills(Comparison *comparison, Sym where, WalkOutcome a, WalkOutcome b) {
    if (!isunordered(fill_of(a), fill_of(b))) {
        add_difference(comparison, fill_of(a) == fill_of(b) ? comparison->sure : where, true);
        return;
    }
    double first = scalar_value(a.guard->fill);
    double second = scalar_value(b.guard->fill);
    if ((first == second || (isnan(first) && isnan(second))) && a.guard->dtype == b.guard->dtype) {
        where = sym_and(where, arithmetic_may_differ(comparison, a, b));
    }
    add_difference(comparison, where, false);
}

static void compare_outcomes(Comparison *comparison, WalkOutcome a, WalkOutcome b) {
    Sym where = sym_and(a.where, b.where);
    if (sym_is_false(where)) {
        return;
    }
    if (a.guard && b.guard) {
        compare_fills(comparison, where, a, b);
        return;
    }
    bool follows_input = (!a.guard && arithmetic_keeps_apart(a.arithmetic)) ||
                         (!b.guard && arithmetic_keeps_apart(b.arithmetic));
    if (a.guard || b.guard) {
        add_difference(comparison, where, follows_input);
        return;
    }
    add_difference(comparison, sym_and(where, sources_differ(comparison)), follows_input);
    add_difference(comparison, sym_and(where, arithmetic_may_differ(comparison, a, b)),
                   arithmetic_differs(a.arithmetic, b.arithmetic));
}

/* A side reads only where its guards are inside, which rules out the other side's same fills. */
static bool is_guarded_by(const Walk *walk, const Guard *guard) {
    for (size_t i = 0; guard && i < walk->guards.count; i++) {
        if (walk->guards.items[i].remap == guard->remap) {
            return true;
        }
    }
    return false;
}

static void compare_elements(Comparison *comparison) {
    WalkOutcomes first = outcomes_of(comparison, &comparison->sides[0]);
    WalkOutcomes second = outcomes_of(comparison, &comparison->sides[1]);
    for (size_t i = 0; i < first.count; i++) {
        for (size_t j = 0; j < second.count; j++) {
            WalkOutcome a = first.items[i];
            WalkOutcome b = second.items[j];
            if ((a.guard || !is_guarded_by(&comparison->sides[0], b.guard)) &&
                (b.guard || !is_guarded_by(&comparison->sides[1], a.guard))) {
                compare_outcomes(comparison, a, b);
            }
        }
    }
}

/* A sum of two or more input elements is no single element and no fill. */
static Sym adds_two_elements(const Comparison *comparison, const Walk *walk) {
    Nest *nest = comparison->nest;
    const Walk *again = &comparison->second_term;
    Sym apart = sym_bool(nest->pool, false);
    for (size_t i = 0; i < walk->summed.count && i < again->summed.count; i++) {
        apart = sym_or(apart, forms_differ(comparison, form_of(nest, walk->summed.items[i]),
                                           form_of(nest, again->summed.items[i])));
    }
    return sym_and(apart, sym_and(walk_reads(walk, comparison->values),
                                  walk_reads(again, comparison->values)));
}

static bool sums_pair_up(const Walk *a, const Walk *b) {
    bool paired = a->summed.count == b->summed.count && a->changes.count + b->changes.count == 0;
    for (size_t i = 0; paired && i < a->summed.count; i++) {
        paired = a->summed.items[i] == b->summed.items[i];
    }
    return paired;
}

/* Sums whose terms are all equal are equal, but unequal terms may still add up alike. */
static void compare_sums(Comparison *comparison) {
    const Walk *a = &comparison->sides[0];
    const Walk *b = &comparison->sides[1];
    if (sums_pair_up(a, b)) {
        compare_elements(comparison);
        add_difference(comparison, comparison->sure, false);
        comparison->sure = sym_bool(comparison->nest->pool, false);
        return;
    }
    comparison->doubtful = sym_bool(comparison->nest->pool, true);
    if (comparison->second_term.nest && a->changes.count + b->changes.count == 0 &&
        comparison->input->dtype != DTYPE_BOOL) {
        comparison->sure = adds_two_elements(comparison, a->summed.count ? a : b);
    }
}

static bool walk_sides(Comparison *comparison, const Route *routes) {
    for (int side = 0; side < 2; side++) {
        Walk *walk = &comparison->sides[side];
        *walk = comparison->start;
        walk->shares_sums_with = side ? &comparison->sides[0] : NULL;
        if (!walk_back(walk, routes[side])) {
            return false;
        }
    }
    return true;
}

/* A walk that finds the loops split may divide in another way than the walk that split them, so
 * both are repeated until they have seen the same loops. */
static bool walk_both(Comparison *comparison, const Route *routes) {
    size_t splits = SIZE_MAX;
    for (int pass = 0; pass < MAX_PASSES && splits != comparison->nest->splits; pass++) {
        splits = comparison->nest->splits;
        if (!walk_sides(comparison, routes)) {
            return false;
        }
    }
    bool second_sums = comparison->sides[1].summed.count > 0;
    if ((comparison->sides[0].summed.count > 0) == second_sums) {
        return true;
    }
    comparison->second_term = comparison->start;
    return walk_back(&comparison->second_term, routes[second_sums]);
}

const Comparison *comparison_of(Arena *arena, Path *path, const Step *result, const Step *wanted) {
    Route routes[] = {route_to(arena, result), route_to(arena, wanted)};
    WalkOptions options = {.opaque_is_identity = true, .sums = true};
    options.counts_halves = route_has_halves(routes[0]) || route_has_halves(routes[1]);
    if (routes[0].input != routes[1].input ||
        (options.counts_halves && result->tensor.dtype != wanted->tensor.dtype)) {
        return NULL;
    }
    Comparison *comparison = ARENA_NEW(arena, Comparison);
    Nest *nest = nest_new(arena, path);
    comparison->nest = nest;
    comparison->input = &routes[0].input->tensor;
    comparison->start = walk_start(nest, &result->tensor.shape, result->tensor.dtype, options);
    nest->vacuous = shape_is_empty(nest->pool, &result->tensor.shape);
    if (!walk_both(comparison, routes)) {
        return NULL;
    }
    comparison->values = nest_close(nest);
    comparison->sure = comparison->doubtful = sym_bool(nest->pool, false);
    if (comparison->sides[0].summed.count + comparison->sides[1].summed.count > 0) {
        compare_sums(comparison);
    } else {
        compare_elements(comparison);
    }
    /* With a remap taken for any position, sameness still holds, but a difference need not. */
    if (nest->lacks_formula) {
        add_difference(comparison, comparison->sure, false);
        comparison->sure = sym_bool(nest->pool, false);
        nest->lacks_formula = false;
    }
    comparison->sure = sym_and(comparison->sure, sym_not(nest->vacuous));
    comparison->doubtful = sym_and(comparison->doubtful, sym_not(nest->vacuous));
    return nest_is_too_intricate(nest, true) ? NULL : comparison;
}
