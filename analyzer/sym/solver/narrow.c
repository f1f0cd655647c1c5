/*
 * What bounds alone can tell: which constraints are settled, and how far the ranges shrink. With x
 * and y in [0, 100], `x + 3*y + 1 >= 0` always holds and is dropped, and `10 - x - 3*y >= 0` leaves
 * x <= 10 and y <= 3.
 */
#include "analyzer/sym/solver/system.h"

typedef enum {
    NEVER_HOLDS,
    MAY_HOLD,
    ALWAYS_HOLDS
} ConstraintStanding;

static ConstraintStanding assess(System *system, Constraint *constraint);

static ConstraintStanding assess_comparison(System *system, Constraint *constraint) {
    Relation relation = constraint->relation;
    ConstraintStanding if_nonzero = relation == IS_ZERO ? NEVER_HOLDS : ALWAYS_HOLDS;
    if (constraint->poly.count == 0) {
        return constraint_holds_at_origin(constraint) ? ALWAYS_HOLDS : NEVER_HOLDS;
    }
    Wide content = poly_content(constraint->poly);
    if (relation != IS_NONNEGATIVE && content > 1 &&
        wide_floor_mod(constraint->poly.constant, content) != 0) {
        return if_nonzero;
    }
    constraint->poly = poly_scale_down(system->maker, constraint->poly, content);
    Interval bounds = poly_bounds(system->maker, constraint->poly, system->widths);
    if (relation == IS_NONNEGATIVE) {
        if (bounds.low >= 0) {
            return ALWAYS_HOLDS;
        }
        return bounds.high < 0 ? NEVER_HOLDS : MAY_HOLD;
    }
    if (bounds.low > 0 || bounds.high < 0) {
        return if_nonzero;
    }
    if (relation == IS_NONZERO && (bounds.low == 0 || bounds.high == 0)) {
        Poly size =
            bounds.low == 0 ? constraint->poly : poly_negate(system->maker, constraint->poly);
        *constraint = constraint_on(IS_NONNEGATIVE, poly_plus(size, -1));
    }
    return MAY_HOLD;
}

static ConstraintStanding assess_junction(System *system, Constraint *constraint) {
    ConstraintStanding deciding = constraint->relation == ANY_OF ? ALWAYS_HOLDS : NEVER_HOLDS;
    Constraint *open = ARENA_ARRAY(system->maker->arena, Constraint, constraint->part_count);
    size_t count = 0;
    UnknownSet unknowns = {{0}};
    system->maker->terms_handled += (int64_t)constraint->part_count;
    for (size_t i = 0; i < constraint->part_count; i++) {
        open[count] = constraint->parts[i];
        ConstraintStanding standing = assess(system, &open[count]);
        if (standing == deciding) {
            return deciding;
        }
        if (standing == MAY_HOLD) {
            unknowns = set_union(unknowns, open[count++].unknowns);
        }
    }
    if (count == 0) {
        return deciding == ALWAYS_HOLDS ? NEVER_HOLDS : ALWAYS_HOLDS;
    }
    *constraint = count == 1 ? open[0]
                             : (Constraint){.relation = constraint->relation,
                                            .parts = open,
                                            .part_count = count,
                                            .unknowns = unknowns};
    return MAY_HOLD;
}

static ConstraintStanding assess(System *system, Constraint *constraint) {
    return constraint->relation < ALL_OF ? assess_comparison(system, constraint)
                                         : assess_junction(system, constraint);
}

void system_tidy(System *system) {
    size_t kept = 0;
    for (size_t i = 0; i < system->constraints.count && !system->is_empty; i++) {
        Constraint constraint = system->constraints.items[i];
        ConstraintStanding standing =
            constraint.relation == ALL_OF ? MAY_HOLD : assess(system, &constraint);
        system->is_empty = standing == NEVER_HOLDS;
        if (standing == MAY_HOLD && constraint.relation == ALL_OF) {
            for (size_t j = 0; j < constraint.part_count; j++) {
                system_require(system, constraint.parts[j]);
            }
        } else if (standing == MAY_HOLD) {
            system->constraints.items[kept++] = constraint;
        }
    }
    system->constraints.count = kept;
    if (system->has_goal && !system->is_empty) {
        Poly excess = poly_plus(system->objective, -system->goal);
        system->is_empty = poly_bounds(system->maker, excess, system->widths).high < 0;
    }
}

/* Where sign * p >= 0, also slope * x + rest >= 0, with the others at their most helpful. */
static void tighten_by(Poly p, int sign, UnknownId x, const Wide *widths, Interval *range) {
    Wide own = 0;
    Wide slope = 0;
    Wide rest = sign * p.constant;
    for (size_t i = 0; i < p.count; i++) {
        const Term *term = &p.terms[i];
        bool has_x = term_power(term, x) > 0;
        if (has_x && term_is_linear(term)) {
            own = sign * term->coefficient;
        } else if (sign * term->coefficient > 0) {
            Wide *sum = has_x ? &slope : &rest;
            *sum = wide_add(*sum, sign * term_reach(term, widths, x));
        }
    }
    slope = wide_add(slope, own);
    if (!wide_is_exact(slope) || !wide_is_exact(rest)) {
        return;
    }
    if (slope < 0) {
        range->high = wide_min(range->high, wide_floor_div(rest, -slope));
    } else if (slope > 0 && rest < 0) {
        range->low = wide_max(range->low, wide_ceil_div(-rest, slope));
    }
}

static UnknownSet unknowns_in_use(const System *system) {
    UnknownSet used = system->objective.unknowns;
    for (size_t i = 0; i < system->constraints.count; i++) {
        used = set_union(used, system->constraints.items[i].unknowns);
    }
    return used;
}

bool system_tighten_ranges(System *system) {
    bool changed = false;
    UnknownSet left = unknowns_in_use(system);
    for (UnknownId x; !system->is_empty && (x = set_take(&left));) {
        Wide width = system->widths[x];
        Interval range = {0, width};
        for (size_t i = 0; i < system->constraints.count; i++) {
            const Constraint *constraint = &system->constraints.items[i];
            if (constraint->relation > IS_ZERO || !set_has(constraint->unknowns, x)) {
                continue;
            }
            system->maker->terms_handled += (int64_t)constraint->poly.count;
            tighten_by(constraint->poly, 1, x, system->widths, &range);
            if (constraint->relation == IS_ZERO) {
                tighten_by(constraint->poly, -1, x, system->widths, &range);
            }
        }
        if (system->has_goal && set_has(system->objective.unknowns, x)) {
            tighten_by(poly_plus(system->objective, -system->goal), 1, x, system->widths, &range);
        }
        if (range.high - range.low < width) {
            system_restrict(system, x, range.low, range.high);
            changed = true;
        }
    }
    return changed;
}

enum {
    MAY_WANT_MORE = 1,
    MAY_WANT_LESS = 2
};

static unsigned wants_of_poly(Poly p, UnknownId x, const Wide *widths) {
    Interval slope = poly_slope(p, x, widths);
    return (slope.high > 0 ? MAY_WANT_MORE : 0U) | (slope.low < 0 ? MAY_WANT_LESS : 0U);
}

static unsigned wants_of(const Constraint *constraints, size_t count, UnknownId x,
                         const Wide *widths) {
    unsigned wants = 0;
    for (size_t i = 0; i < count && wants != (MAY_WANT_MORE | MAY_WANT_LESS); i++) {
        const Constraint *constraint = &constraints[i];
        if (!set_has(constraint->unknowns, x)) {
            continue;
        }
        if (constraint->relation == IS_NONNEGATIVE) {
            wants |= wants_of_poly(constraint->poly, x, widths);
        } else if (constraint->relation >= ALL_OF) {
            wants |= wants_of(constraint->parts, constraint->part_count, x, widths);
        } else {
            wants = MAY_WANT_MORE | MAY_WANT_LESS;
        }
    }
    return wants;
}

/* An unknown that everything pulls the same way may as well be at that end. */
bool system_fix_monotone(System *system) {
    bool changed = false;
    UnknownSet left = unknowns_in_use(system);
    for (UnknownId x; (x = set_take(&left));) {
        unsigned wants =
            wants_of(system->constraints.items, system->constraints.count, x, system->widths);
        wants |= wants_of_poly(system->objective, x, system->widths);
        if (wants != (MAY_WANT_MORE | MAY_WANT_LESS)) {
            Wide end = wants == MAY_WANT_MORE ? system->widths[x] : 0;
            system_restrict(system, x, end, end);
            changed = true;
        }
    }
    return changed;
}
