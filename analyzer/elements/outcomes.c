/*
 * After `out = zeros(8); out[2:6] = x`, element p is LAST(2 <= p < 6: x[p - 2], or else 0), which
 * has two outcomes: x[p - 2] where the guard holds, and 0 where it does not. The second region
 * takes absence.c if the write is in a loop. An operation has an outcome for each pair of its
 * operands'.
 */
#include "analyzer/elements/outcomes.h"

#include "analyzer/elements/signs.h"
#include "analyzer/numbers/promote.h"

enum {
    MAX_OUTCOMES = 256,
    FEW_OUTCOMES = 4 /* past which those that cannot happen are worth looking for */
};

void outcomes_add(Reasoner *reasoner, Outcomes *outcomes, Region region, const Element *value) {
    if (!sym_is_false(region.where)) {
        VEC_PUSH(reasoner->arena, *outcomes, (Outcome){region, value});
    }
}

static Region everywhere(const Reasoner *reasoner, bool is_exact) {
    return (Region){sym_bool(reasoner->pool, true), is_exact};
}

/* The one outcome that says nothing. */
static Outcomes outcomes_unknown(Reasoner *reasoner) {
    Outcomes outcomes = {0};
    outcomes_add(reasoner, &outcomes, everywhere(reasoner, false),
                 element_of_kind(reasoner->arena, ELEMENT_UNKNOWN, NULL));
    return outcomes;
}

static Outcomes possible_ones(Reasoner *reasoner, Sym within, Outcomes all) {
    Outcomes kept = {0};
    for (size_t i = 0; i < all.count && kept.count <= MAX_OUTCOMES; i++) {
        if (all.count <= FEW_OUTCOMES ||
            !reasoner_rules_out(reasoner, sym_and(within, all.items[i].region.where))) {
            VEC_PUSH(reasoner->arena, kept, all.items[i]);
        }
    }
    return kept.count > MAX_OUTCOMES ? outcomes_unknown(reasoner) : kept;
}

/* The writes of one turn lie inside a loop's branch with nothing beneath them. They come out last
 * first. */
static void flatten_writes(Arena *arena, Branches *flat, Branch outer) {
    const Element *inner = outer.value;
    const Element *bottom = inner;
    while (bottom->kind == ELEMENT_LAST && !bottom->is_disjoint) {
        bottom = bottom->base;
    }
    if (bottom == inner || bottom->kind != ELEMENT_NOTHING) {
        VEC_PUSH(arena, *flat, outer);
        return;
    }
    for (; inner != bottom; inner = inner->base) {
        Branch branch = inner->branches.items[0];
        branch.bounds = bounds_joined(arena, outer.bounds, branch.bounds);
        branch.guard = sym_and(outer.guard, branch.guard);
        flatten_writes(arena, flat, branch);
    }
}

Branches writes_of(Arena *arena, const Element *last) {
    Branches flat = {0};
    flatten_writes(arena, &flat, last->branches.items[0]);
    return flat;
}

static void add_branch(Reasoner *reasoner, Sym within, Outcomes *outcomes, Region region,
                       Branch branch) {
    region.where =
        sym_and(region.where, sym_and(bounds_hold(reasoner->pool, branch.bounds), branch.guard));
    if (sym_is_false(region.where)) {
        return;
    }
    Sym inside = sym_and(within, sym_and(bounds_hold(reasoner->pool, branch.bounds), branch.guard));
    Outcomes inner = outcomes_of(reasoner, inside, branch.value);
    for (size_t i = 0; i < inner.count; i++) {
        outcomes_add(reasoner, outcomes, region_both(region, inner.items[i].region),
                     inner.items[i].value);
    }
}

bool order_of_writes_matters(Reasoner *reasoner, Sym within, Branches writes) {
    bool are_alike = true;
    for (size_t i = 0; i < writes.count; i++) {
        are_alike = are_alike && !element_mentions(writes.items[i].value, writes.items[i].bounds) &&
                    (i == 0 ||
                     elements_equal(reasoner->arena, writes.items[i].value, writes.items[0].value));
    }
    if (are_alike || writes.count > 1) {
        return !are_alike;
    }
    return !reasoner_rules_out(
        reasoner, sym_and(within, branches_meet(reasoner, writes.items[0], writes.items[0])));
}

Sym branches_meet(Reasoner *reasoner, Branch a, Branch b) {
    SymPool *pool = reasoner->pool;
    bool is_one = a.guard == b.guard && a.value == b.value && a.bounds.items == b.bounds.items;
    b = branch_renamed(reasoner, b);
    Sym both = sym_and(sym_and(bounds_hold(pool, a.bounds), a.guard),
                       sym_and(bounds_hold(pool, b.bounds), b.guard));
    return is_one ? sym_and(both, bounds_differ(pool, a.bounds, b.bounds)) : both;
}

static Outcomes outcomes_of_writes(Reasoner *reasoner, Sym within, const Element *last) {
    Outcomes outcomes = {0};
    Region untouched = everywhere(reasoner, true);
    for (; last->kind == ELEMENT_LAST && !last->is_disjoint && outcomes.count <= MAX_OUTCOMES;
         last = last->base) {
        Branches writes = writes_of(reasoner->arena, last);
        Region reached = untouched;
        reached.is_exact = reached.is_exact && !order_of_writes_matters(reasoner, within, writes);
        for (size_t i = 0; i < writes.count; i++) {
            add_branch(reasoner, within, &outcomes, reached, writes.items[i]);
            untouched = region_both(untouched, absence_of(reasoner, within, writes.items[i].bounds,
                                                          writes.items[i].guard));
        }
    }
    if (outcomes.count > MAX_OUTCOMES) {
        return outcomes_unknown(reasoner);
    }
    add_branch(reasoner, within, &outcomes, untouched,
               (Branch){.guard = sym_bool(reasoner->pool, true), .value = last});
    return outcomes;
}

/* A mean of elements that is still one of them fits the input's dtype. */
static const Element *applied_to(Arena *arena, const Element *how, const Element *left,
                                 const Element *right) {
    bool only_casts = !how->function && how->operation == VALUE_CAST;
    if (only_casts && left->kind == ELEMENT_READ &&
        dtype_holds_all(how->dtype, left->step->tensor.dtype)) {
        return left;
    }
    bool is_unset = left->kind == ELEMENT_UNSET || (right && right->kind == ELEMENT_UNSET);
    const Element *value = element_apply(arena, how, left, right);
    return is_unset && value->kind != ELEMENT_BY_ZERO ? element_of_kind(arena, ELEMENT_UNSET, NULL)
                                                      : value;
}

/* Parts the divisor's outcomes into those where it is 0, which go to `outcomes`, and the rest. */
static Outcomes nonzero_divisors(Reasoner *reasoner, const Element *division, Outcomes divisors,
                                 Outcomes *outcomes) {
    Outcomes nonzero = {0};
    const Element *by_zero = element_of_kind(reasoner->arena, ELEMENT_BY_ZERO, division->step);
    for (size_t i = 0; i < divisors.count; i++) {
        Outcome divisor = divisors.items[i];
        Sign sign = sign_of(reasoner, divisor.value);
        if (sign.zero) {
            outcomes_add(reasoner, outcomes, region_both(divisor.region, (Region){sign.zero, true}),
                         by_zero);
            divisor.region.where = sym_and(divisor.region.where, sym_not(sign.zero));
        } else if (!division->right->has_data && !division->right->has_weights) {
            outcomes_add(reasoner, outcomes, (Region){divisor.region.where, false}, by_zero);
        }
        outcomes_add(reasoner, &nonzero, divisor.region, divisor.value);
    }
    return nonzero;
}

static Outcomes outcomes_of_apply(Reasoner *reasoner, Sym within, const Element *applied) {
    Outcomes outcomes = {0};
    if (outcomes_over_weights(reasoner, within, applied, &outcomes)) {
        return outcomes;
    }
    Outcomes left = outcomes_of(reasoner, within, applied->left);
    Outcomes right = {&(Outcome){everywhere(reasoner, true), NULL}, 1, 1};
    if (applied->right) {
        right = outcomes_of(reasoner, within, applied->right);
    }
    if (!applied->function && applied->operation == VALUE_DIVIDE) {
        right = nonzero_divisors(reasoner, applied, right, &outcomes);
    }
    if (left.count * right.count > (size_t)4 * MAX_OUTCOMES) {
        return outcomes_unknown(reasoner);
    }
    for (size_t i = 0; i < left.count * right.count; i++) {
        Outcome a = left.items[i / right.count];
        Outcome b = right.items[i % right.count];
        outcomes_add(reasoner, &outcomes, region_both(a.region, b.region),
                     applied_to(reasoner->arena, applied, a.value, b.value));
    }
    return outcomes;
}

static Outcomes outcomes_of_select(Reasoner *reasoner, Sym within, const Element *select) {
    Outcomes outcomes = {0};
    Outcomes masks = outcomes_of(reasoner, within, select->base);
    Outcomes sides[] = {outcomes_of(reasoner, within, select->right),
                        outcomes_of(reasoner, within, select->left)};
    for (size_t i = 0; i < masks.count; i++) {
        Sym holds = weight_is_true(reasoner, masks.items[i].value);
        for (int side = 0; side < 2; side++) {
            Region chosen =
                holds ? (Region){side ? holds : sym_not(holds), true} : everywhere(reasoner, false);
            chosen = region_both(chosen, masks.items[i].region);
            for (size_t k = 0; k < sides[side].count; k++) {
                outcomes_add(reasoner, &outcomes, region_both(chosen, sides[side].items[k].region),
                             sides[side].items[k].value);
            }
        }
    }
    return outcomes;
}

/* Its value is not followed, but a NaN in any term still comes out. */
static Outcomes outcomes_of_extreme(Reasoner *reasoner, Sym within, const Element *extreme) {
    Outcomes terms = {0};
    Outcomes outcomes = outcomes_unknown(reasoner);
    add_branch(reasoner, within, &terms, everywhere(reasoner, true), extreme->branches.items[0]);
    for (size_t i = 0; i < terms.count; i++) {
        if (terms.items[i].value->kind == ELEMENT_BY_ZERO) {
            VEC_PUSH(reasoner->arena, outcomes, terms.items[i]);
        }
    }
    return outcomes;
}

Outcomes outcomes_of(Reasoner *reasoner, Sym within, const Element *element) {
    Outcomes outcomes = {0};
    if (element->kind == ELEMENT_APPLY) {
        outcomes = outcomes_of_apply(reasoner, within, element);
    } else if (element->kind == ELEMENT_SELECT) {
        outcomes = outcomes_of_select(reasoner, within, element);
    } else if (element->kind == ELEMENT_SUM) {
        outcomes = outcomes_of_sum(reasoner, within, element);
    } else if (element->kind == ELEMENT_EXTREME) {
        outcomes = outcomes_of_extreme(reasoner, within, element);
    } else if (element->kind == ELEMENT_LAST && !element->is_disjoint) {
        outcomes = outcomes_of_writes(reasoner, within, element);
    } else if (element->kind == ELEMENT_LAST) {
        for (size_t i = 0; i < element->branches.count; i++) {
            add_branch(reasoner, within, &outcomes, everywhere(reasoner, true),
                       element->branches.items[i]);
        }
    } else if (element->kind != ELEMENT_NOTHING) {
        outcomes_add(reasoner, &outcomes, everywhere(reasoner, true), element);
    }
    return possible_ones(reasoner, within, outcomes);
}
