/*
 * Rewrites a system so that wide ranges need not be searched: it merges pairs of constraints,
 * solves equations, and straightens inequalities between wide unknowns.
 *
 * An equation is solved much as Euclid's algorithm would. Can H % 12 == 5 and H % 18 == 4?
 *
 *     H == 12*a + 5,  H == 18*b + 4    as lower.c writes them
 *     12*a - 18*b + 1 == 0             H has a coefficient of 1, so it is substituted away
 *
 * and 6 divides all of that but the 1, so no. Where no coefficient is 1, as in 7*a == 3*b + 1:
 *
 *     21*a + 7*v - 3*b - 1 == 0        a := 3*a + v, with v in [0, 2]    (split_by_residue)
 *     7*v - 3*b - 1 == 0               b := b + 7*a, now at most 4       (absorb_multiples)
 *
 * The wide `a` has left the equation, and the rest is small enough to search: v = 1 and b = 2.
 */
#include "analyzer/sym/solver/system.h"

/* Ranges narrower than this are cheaper to search than to rewrite. */
enum {
    WORTH_REWRITING = 8
};

static void drop(Constraint *constraint) {
    *constraint = (Constraint){.relation = ALL_OF};
}

/* For two comparisons whose terms are the same or opposite; `a` is an inequality. */
static bool merge_parallel(System *system, Constraint *a, Constraint *b, int sign) {
    /* `b` compares sign * (a's polynomial - meets_at) with zero. */
    Wide meets_at = a->poly.constant - sign * b->poly.constant;
    if (b->relation == IS_ZERO) {
        system->is_empty |= meets_at < 0;
        drop(a);
    } else if (b->relation == IS_NONZERO) {
        if (meets_at > 0) {
            return false;
        }
        a->poly.constant -= meets_at == 0;
        drop(b);
    } else if (sign > 0) {
        drop(meets_at >= 0 ? a : b);
    } else {
        if (meets_at > 0) {
            return false;
        }
        system->is_empty |= meets_at < 0;
        a->relation = IS_ZERO;
        drop(b);
    }
    return true;
}

/* Adds multiples of two inequalities so that their widest opposed term cancels. */
static bool contradict(System *system, Poly a, Poly b) {
    Wide widest = WORTH_REWRITING;
    Wide scale_a = 0;
    Wide scale_b = 0;
    int shared = 0;
    for (size_t i = 0; i < a.count; i++) {
        for (size_t j = 0; j < b.count; j++) {
            if (!monomial_equal(&a.terms[i].monomial, &b.terms[j].monomial) ||
                (a.terms[i].coefficient > 0) == (b.terms[j].coefficient > 0)) {
                continue;
            }
            shared++;
            Wide reach = wide_abs(term_reach(&a.terms[i], system->widths, 0));
            if (reach > widest) {
                widest = reach;
                scale_a = wide_abs(b.terms[j].coefficient);
                scale_b = wide_abs(a.terms[i].coefficient);
            }
        }
    }
    system->maker->terms_handled += (int64_t)(a.count * b.count / 8);
    if (shared < 2 || scale_a == 0) {
        return false;
    }
    PolyMaker trial = {.arena = system->maker->arena};
    Poly sum = poly_combine(&trial, scale_a, a, scale_b, b);
    bool is_negative = poly_bounds(&trial, sum, system->widths).high < 0;
    system->maker->terms_handled += trial.terms_handled;
    return is_negative && !trial.overflowed;
}

static bool compare_pair(System *system, Constraint *a, Constraint *b) {
    if (a->relation > b->relation) {
        return compare_pair(system, b, a);
    }
    if (b->relation >= ALL_OF) {
        return false;
    }
    int sign = poly_parallel(a->poly, b->poly);
    if (sign && a->relation == IS_NONNEGATIVE) {
        return merge_parallel(system, a, b, sign);
    }
    if (sign && a->relation == IS_ZERO) {
        bool agree = a->poly.constant == sign * b->poly.constant;
        system->is_empty |= agree != (b->relation == IS_ZERO);
        drop(b);
        return true;
    }
    if (b->relation == IS_NONNEGATIVE && contradict(system, a->poly, b->poly)) {
        system->is_empty = true;
    }
    return system->is_empty;
}

bool system_compare_pairs(System *system) {
    bool changed = false;
    Constraint *all = system->constraints.items;
    size_t count = system->constraints.count;
    Poly excess = poly_plus(system->objective, -system->goal);
    system->maker->terms_handled += (int64_t)(count * count / 8);
    for (size_t i = 0; i < count && !system->is_empty; i++) {
        for (size_t j = i + 1; j < count && !system->is_empty; j++) {
            changed |= compare_pair(system, &all[i], &all[j]);
        }
        if (system->has_goal && all[i].relation == IS_NONNEGATIVE) {
            system->is_empty |= contradict(system, excess, all[i].poly);
        }
    }
    return changed || system->is_empty;
}

/* The term's unknown if the polynomial has it nowhere else and only linearly, or 0. */
static UnknownId lone_unknown(Poly p, size_t at) {
    if (!term_is_linear(&p.terms[at])) {
        return 0;
    }
    UnknownId x = p.terms[at].monomial.factors[0];
    for (size_t i = 0; i < p.count; i++) {
        if (i != at && term_power(&p.terms[i], x)) {
            return 0;
        }
    }
    return x;
}

static Wide widest_in(const System *system, Poly p, UnknownId except) {
    Wide widest = 0;
    for (UnknownId x; (x = set_take(&p.unknowns));) {
        widest = x == except ? widest : wide_max(widest, system->widths[x]);
    }
    return widest;
}

/* The widest lone unknown with a coefficient of 1 or -1, or NULL. */
static const Term *widest_unit(const System *system, Poly p) {
    const Term *best = NULL;
    Wide widest = 0;
    for (size_t i = 0; i < p.count; i++) {
        UnknownId x = wide_abs(p.terms[i].coefficient) == 1 ? lone_unknown(p, i) : 0;
        if (x && system->widths[x] > widest) {
            best = &p.terms[i];
            widest = system->widths[x];
        }
    }
    return best;
}

/* Solves for a unit unknown, unless another is over `slack` times as wide: a narrow remainder is
 * better kept, as it is bounded well. */
static bool solve_for_unit(System *system, Poly p, Wide slack) {
    const Term *unit = widest_unit(system, p);
    UnknownId x = unit ? unit->monomial.factors[0] : 0;
    if (!unit || wide_mul(system->widths[x], slack) < widest_in(system, p, x)) {
        return false;
    }
    PolyMaker *maker = system->maker;
    system_substitute_within_range(
        system, x, poly_combine(maker, 1, poly_unknown(maker, x), -unit->coefficient, p));
    system->widths[x] = 0;
    return true;
}

/* In m*q + m*y + rest = 0, only q + y matters, and `rest` bounds it. It becomes the new q. */
static bool absorb_multiples(System *system, Poly p, size_t at) {
    PolyMaker *maker = system->maker;
    UnknownId q = lone_unknown(p, at);
    Wide modulus = p.terms[at].coefficient;
    if (!q || wide_abs(modulus) == 1) {
        return false;
    }
    Term *multiples = ARENA_ARRAY(maker->arena, Term, p.count);
    size_t count = 0;
    for (size_t i = 0; i < p.count; i++) {
        if (wide_floor_mod(p.terms[i].coefficient, modulus) == 0) {
            multiples[count++] = (Term){p.terms[i].coefficient / modulus, p.terms[i].monomial};
        }
    }
    if (count < 2) {
        return false;
    }
    Poly whole = poly_from_terms(maker, 0, multiples, count);
    Poly rest = poly_combine(maker, modulus > 0 ? -1 : 1, p, wide_abs(modulus), whole);
    Interval reach = poly_bounds(maker, rest, system->widths);
    if (!wide_is_exact(reach.low) || !wide_is_exact(reach.high)) {
        return false;
    }
    Wide low = wide_ceil_div(reach.low, wide_abs(modulus));
    Wide high = wide_floor_div(reach.high, wide_abs(modulus));
    if (high - low >= system->widths[q]) {
        return false;
    }
    Poly old_q = poly_plus(poly_combine(maker, 2, poly_unknown(maker, q), -1, whole), low);
    system_substitute_within_range(system, q, old_q);
    system->widths[q] = wide_max(high - low, 0);
    system_restrict(system, q, 0, high - low);
    return true;
}

/* Writes a wide x as period * x + v, so that all of it but v is a multiple of the modulus. */
static bool split_by_residue(System *system, Poly p, size_t at) {
    UnknownId q = lone_unknown(p, at);
    Wide modulus = wide_abs(p.terms[at].coefficient);
    if (!q || system->widths[q] < WORTH_REWRITING || system->unknown_count + 1 == MAX_UNKNOWNS) {
        return false;
    }
    for (UnknownId x; (x = set_take(&p.unknowns));) {
        Wide common = modulus;
        for (size_t i = 0; i < p.count; i++) {
            common = term_power(&p.terms[i], x) ? wide_gcd(common, p.terms[i].coefficient) : common;
        }
        Wide period = modulus / common;
        if (period > 1 && system->widths[x] / 4 >= period) {
            PolyMaker *maker = system->maker;
            Poly residue = system_add_unknown(system, (Interval){0, period - 1});
            system_substitute_within_range(
                system, x, poly_combine(maker, period, poly_unknown(maker, x), 1, residue));
            system->widths[x] /= period;
            return true;
        }
    }
    return false;
}

/* Tries the lone terms from the largest coefficient down. */
static bool try_each_modulus(System *system, Poly p, bool (*rewrite)(System *, Poly, size_t)) {
    for (Wide ceiling = WIDE_LIMIT; ceiling > 1;) {
        Wide next = 0;
        for (size_t i = 0; i < p.count; i++) {
            Wide size = term_is_linear(&p.terms[i]) ? wide_abs(p.terms[i].coefficient) : 0;
            if (size == ceiling && rewrite(system, p, i)) {
                return true;
            }
            next = size < ceiling ? wide_max(next, size) : next;
        }
        ceiling = next;
    }
    return false;
}

static bool solve_in_pass(System *system, Poly p, int pass) {
    if (pass == 0) {
        return solve_for_unit(system, p, 1);
    }
    if (pass == 1) {
        return try_each_modulus(system, p, absorb_multiples);
    }
    return try_each_modulus(system, p, split_by_residue) || solve_for_unit(system, p, 4);
}

bool system_solve_equation(System *system) {
    for (int pass = 0; pass < 3; pass++) {
        for (size_t i = 0; i < system->constraints.count; i++) {
            if (system->constraints.items[i].relation != IS_ZERO) {
                continue;
            }
            Poly p = system->constraints.items[i].poly;
            system->maker->terms_handled += (int64_t)p.count;
            if (solve_in_pass(system, p, pass)) {
                return true;
            }
        }
    }
    return false;
}

/* Makes the gap in H <= W an unknown of its own, so that the diagonal is a side of the box. */
bool system_straighten_inequality(System *system) {
    PolyMaker *maker = system->maker;
    for (size_t i = 0; i < system->constraints.count; i++) {
        Constraint constraint = system->constraints.items[i];
        bool is_stated = constraint.relation == IS_NONNEGATIVE && !constraint.is_range;
        const Term *unit = is_stated ? widest_unit(system, constraint.poly) : NULL;
        if (!unit) {
            continue;
        }
        UnknownId x = unit->monomial.factors[0];
        Wide others = widest_in(system, constraint.poly, x);
        Wide largest_gap = poly_bounds(maker, constraint.poly, system->widths).high;
        if (others < WORTH_REWRITING || system->widths[x] < others / 4 || largest_gap < 1 ||
            !wide_is_exact(largest_gap)) {
            continue;
        }
        Poly value = poly_combine(maker, 1 + unit->coefficient, poly_unknown(maker, x),
                                  -unit->coefficient, constraint.poly);
        system_substitute_within_range(system, x, value);
        system->widths[x] = largest_gap;
        return true;
    }
    return false;
}
