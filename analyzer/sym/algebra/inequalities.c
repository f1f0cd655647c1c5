/*
 * To refute `goal >= 0`, an atom is taken out of the goal by dividing the goal by a fact `f >= 0`:
 *
 *     scale * goal = multiple * f + rest
 *
 * If scale > 0 and multiple <= 0, which are smaller questions of the same kind, then rest >= 0, and
 * that is the next goal. This is Fourier-Motzkin elimination with formulas for coefficients. It
 * ends when a goal's bounds are below 0.
 *
 * Can starts a = i*L // c and b = (i + 1)*L // c be more than t apart, where L <= c*t?
 *
 *     b - a - t - 1 >= 0                       the goal
 *     i*L + L - c*a - c*t - c >= 0             times c, with c*b <= i*L + L
 *     L - c*t - 1 >= 0                         with c*a >= i*L - c + 1
 *     -1 >= 0                                  with L <= c*t
 *
 * Most choices of atom and fact give away too much. A goal that holds at one of the samples cannot
 * be refuted, so it is dropped at once, and little of the search is wasted.
 */
#include "analyzer/sym/algebra/inequalities.h"

#include <string.h>

enum {
    MAX_DEPTH = 24,
    MAX_GOAL_TERMS = 96
};

typedef struct {
    Sym value;   /* it is at least 0 */
    Sym defined; /* the atom that it is part of the definition of, or NULL */
    bool is_equation;
} Inequality;

/* The facts that led to a goal. To use one of them again would go in circles. */
typedef struct Used {
    Sym value;
    const struct Used *earlier;
} Used;

struct Inequalities {
    SamplePoints *samples;
    Arena *arena;
    Syms atoms;
    VEC(Inequality) all;
    Syms refuted, tried;
    int64_t stop_at;
    int depth;
};

/* scale * goal = multiple * fact + rest. The scale is a power of `sign * leading`. */
typedef struct {
    Sym multiple, rest;
    Sym leading; /* NULL if the scale is 1 */
    int sign;
} Reducing;

static size_t power_in(SymTerm term, Sym atom) {
    size_t power = 0;
    for (size_t i = 0; i < term.factor_count; i++) {
        power += term.factors[i] == atom;
    }
    return power;
}

/* Atoms inside other atoms do not count. */
static size_t degree_in(Sym e, Sym atom) {
    size_t degree = 0;
    for (size_t i = 0; i < e->term_count; i++) {
        size_t power = power_in(e->terms[i], atom);
        degree = power > degree ? power : degree;
    }
    return degree;
}

/* The terms with the atom's highest power, divided by the atom once. */
static Sym leading_in(Arena *arena, Sym e, Sym atom) {
    size_t degree = degree_in(e, atom);
    ArenaMark mark = arena_mark(arena);
    SymTerm *terms = ARENA_ARRAY(arena, SymTerm, e->term_count);
    size_t count = 0;
    for (const SymTerm *term = e->terms; term < e->terms + e->term_count; term++) {
        if (power_in(*term, atom) == degree) {
            Sym *factors = arena_copy(arena, term->factors, term->factor_count * sizeof(Sym));
            size_t at = 0;
            while (factors[at] != atom) {
                at++;
            }
            memmove(factors + at, factors + at + 1, (term->factor_count - at - 1) * sizeof(Sym));
            terms[count++] = (SymTerm){term->coefficient, factors, term->factor_count - 1};
        }
    }
    Sym leading = sym_from_terms(e->pool, terms, count);
    arena_rewind(arena, mark);
    return leading;
}

static Sym scaled_plus(Wide scale, Sym e, Wide constant) {
    return sym_add_scaled(sym_int(e->pool, constant), scale, e);
}

/* The fact is linear in the atom. False if the samples show that the step would not be valid. */
static bool reduce(const Inequalities *facts, Sym goal, Sym atom, Inequality fact,
                   Reducing *result) {
    Sym leading = leading_in(facts->arena, fact.value, atom);
    *result = (Reducing){.multiple = sym_int(goal->pool, 0), .rest = goal};
    for (size_t degree = degree_in(goal, atom); degree > 0;) {
        Sym top = leading_in(facts->arena, result->rest, atom);
        Sym part = sym_exact_div(top, leading);
        if (!part) {
            result->leading = leading;
            result->sign = samples_reach(facts->samples, -1, leading, 0) ? -1 : 1;
            Sym scale = scaled_plus(result->sign, leading, 0);
            result->rest = sym_times(result->rest, scale);
            result->multiple = sym_times(result->multiple, scale);
            part = scaled_plus(result->sign, top, 0);
        }
        result->multiple = sym_add_scaled(result->multiple, 1, part);
        if (degree == 1 && !fact.is_equation &&
            samples_reach(facts->samples, 1, result->multiple, 1)) {
            return false;
        }
        result->rest = sym_add_scaled(result->rest, -1, sym_times(part, fact.value));
        size_t lower = degree_in(result->rest, atom);
        if (lower >= degree || result->rest->term_count > MAX_GOAL_TERMS) {
            return false;
        }
        degree = lower;
    }
    return true;
}

static bool refute(Inequalities *facts, Sym goal, const Used *used);

static bool is_used(const Used *used, Sym value) {
    while (used && used->value != value) {
        used = used->earlier;
    }
    return used != NULL;
}

/* A quotient that the goal does not have would only have to be taken out again. */
static bool brings_in_more(Sym fact, Sym goal) {
    for (size_t i = 0; i < fact->term_count; i++) {
        for (size_t j = 0; j < fact->terms[i].factor_count; j++) {
            Sym atom = fact->terms[i].factors[j];
            if (atom->kind > SYM_INDEX && !sym_mentions(goal, atom)) {
                return true;
            }
        }
    }
    return false;
}

static bool refute_with(Inequalities *facts, Sym goal, Sym atom, Inequality fact,
                        const Used *used) {
    Reducing step;
    if (goal->pool->work > facts->stop_at || is_used(used, fact.value) ||
        !reduce(facts, goal, atom, fact, &step)) {
        return false;
    }
    return refute(facts, step.rest, &(Used){fact.value, used}) &&
           (!step.leading || inequalities_prove_sign(facts, step.sign, step.leading)) &&
           (fact.is_equation || refute(facts, scaled_plus(1, step.multiple, -1), NULL));
}

/* The order in which facts are tried. An equation gives nothing away, and a definition little. */
typedef enum {
    RANK_EQUATION,
    RANK_DEFINITION,
    RANK_OTHER,
    RANK_NEVER
} Rank;

static Rank rank_of(Inequality fact, Sym goal, Sym atom) {
    if (degree_in(fact.value, atom) != 1 || brings_in_more(fact.value, goal)) {
        return RANK_NEVER;
    }
    if (fact.is_equation) {
        return RANK_EQUATION;
    }
    return fact.defined == atom ? RANK_DEFINITION : RANK_OTHER;
}

static bool refute_with_range(Inequalities *facts, Sym goal, Sym atom, const Used *used) {
    Interval range = atom->bounds;
    if (!wide_is_exact(range.low) || !wide_is_exact(range.high)) {
        return false;
    }
    return refute_with(facts, goal, atom, (Inequality){.value = scaled_plus(1, atom, -range.low)},
                       used) ||
           refute_with(facts, goal, atom, (Inequality){.value = scaled_plus(-1, atom, range.high)},
                       used);
}

static bool refute_without(Inequalities *facts, Sym goal, Sym atom, const Used *used) {
    for (Rank rank = 0; rank < RANK_NEVER; rank++) {
        goal->pool->work += (int64_t)facts->all.count;
        for (size_t i = 0; i < facts->all.count; i++) {
            Inequality fact = facts->all.items[i];
            if (rank_of(fact, goal, atom) == rank && refute_with(facts, goal, atom, fact, used)) {
                return true;
            }
        }
    }
    return refute_with_range(facts, goal, atom, used);
}

static bool is_among(Syms list, Sym e) {
    e->pool->work += (int64_t)list.count / 32;
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i] == e) {
            return true;
        }
    }
    return false;
}

static bool contradicts_a_fact(const Inequalities *facts, Sym goal) {
    for (size_t i = 0; i < facts->all.count; i++) {
        Sym fact = facts->all.items[i].value;
        if (fact->variables == goal->variables && sym_degree(fact) == sym_degree(goal) &&
            sym_add_scaled(goal, 1, fact)->bounds.high < 0) {
            return true;
        }
    }
    return false;
}

/* Younger atoms go first, since they are defined by older ones. */
static bool refute(Inequalities *facts, Sym goal, const Used *used) {
    if (goal->bounds.high < 0 || sym_is_constant(goal)) {
        return goal->bounds.high < 0;
    }
    goal = sym_scale_down(goal, sym_content(goal));
    if (is_among(facts->tried, goal)) {
        return is_among(facts->refuted, goal);
    }
    VEC_PUSH(facts->arena, facts->tried, goal);
    bool is_sampled = samples_speak_for(facts->samples, goal);
    if (facts->depth == MAX_DEPTH || (is_sampled && samples_reach(facts->samples, 1, goal, 0))) {
        return false;
    }
    bool is_refuted = contradicts_a_fact(facts, goal);
    facts->depth++;
    for (size_t i = facts->atoms.count; !is_refuted && i-- > 0;) {
        Sym atom = facts->atoms.items[i];
        if (degree_in(goal, atom) == 0) {
            continue;
        }
        is_refuted = refute_without(facts, goal, atom, used);
        if (is_refuted || !is_sampled || goal->pool->work > facts->stop_at ||
            samples_climb_to(facts->samples, goal)) {
            break;
        }
    }
    facts->depth--;
    if (is_refuted) {
        VEC_PUSH(facts->arena, facts->refuted, goal);
    }
    return is_refuted;
}

bool inequalities_prove_sign(Inequalities *facts, int sign, Sym e) {
    return refute(facts, scaled_plus(-sign, e, 0), NULL);
}

static void add_fact(Inequalities *facts, Sym value, Sym defined) {
    VEC_PUSH(facts->arena, facts->all, (Inequality){value, defined, false});
    facts->tried.count = 0;
}

/* A bound on the quotient alone is one on its dividend too: n // d >= 2 gives n >= 2*d. */
static void define_quotient(Inequalities *facts, Sym quotient) {
    Sym divisor = quotient->operands[1];
    Sym remainder = sym_add_scaled(quotient->operands[0], -1, sym_times(divisor, quotient));
    Sym room = sym_add_scaled(scaled_plus(1, divisor, -1), -1, remainder);
    for (size_t i = facts->all.count; i-- > 0;) {
        Sym bound = facts->all.items[i].value;
        Wide constant = sym_constant_term(bound);
        if (sym_degree(bound) == 1 && degree_in(bound, quotient) &&
            bound->term_count == 1 + (size_t)(constant != 0)) {
            Sym scaled = sym_times(divisor, bound);
            Wide slope = bound->terms[0].coefficient;
            add_fact(facts, sym_add_scaled(scaled, wide_abs(slope), slope > 0 ? remainder : room),
                     NULL);
        }
    }
    add_fact(facts, remainder, quotient);
    add_fact(facts, room, quotient);
}

static void define(Inequalities *facts, Sym atom) {
    if (atom->kind == SYM_QUOTIENT && inequalities_prove_sign(facts, 1, atom->operands[1])) {
        define_quotient(facts, atom);
    } else if (atom->kind == SYM_MIN || atom->kind == SYM_MAX) {
        for (size_t i = 0; i < atom->operand_count; i++) {
            Sym excess = sym_add_scaled(atom, -1, atom->operands[i]);
            add_fact(facts, scaled_plus(atom->kind == SYM_MAX ? 1 : -1, excess, 0), atom);
        }
    }
}

Inequalities *inequalities_new(SamplePoints *samples, Syms conditions, Syms atoms,
                               int64_t stop_at) {
    Inequalities *facts = ARENA_NEW(samples->arena, Inequalities);
    *facts = (Inequalities){samples, samples->arena, atoms, .stop_at = stop_at};
    for (size_t i = 0; i < conditions.count; i++) {
        Sym condition = conditions.items[i];
        if (condition->kind == SYM_NONNEGATIVE || condition->kind == SYM_ZERO) {
            Inequality fact = {condition->operands[0], .is_equation = condition->kind == SYM_ZERO};
            VEC_PUSH(facts->arena, facts->all, fact);
        }
    }
    for (size_t i = 0; i < atoms.count; i++) {
        define(facts, atoms.items[i]);
    }
    return facts;
}

bool inequalities_define(const Inequalities *facts, Sym quotient) {
    for (size_t i = 0; i < facts->all.count; i++) {
        if (facts->all.items[i].defined == quotient) {
            return true;
        }
    }
    return false;
}
