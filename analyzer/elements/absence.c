/*
 * The prover finds values that satisfy a condition. "Row q is in no tile" says that none do:
 *
 *     no i in [0, n) has   start(i) <= q   and   q < end(i)
 *
 * Call the two halves A(i) and B(i). Let m be the number of turns before A first fails. Turn m - 1
 * has A, so it must lack B, and the claim implies
 *
 *     (m == 0 or end(m - 1) <= q)   and   (m == n or q < start(m))
 *
 * for some m in [0, n]: q lies in the gap between two tiles, before the first, or after the last.
 * That is a search again. It is implied whatever A and B are, so if it finds nothing, every row is
 * covered. It says just the same if A holds up to some turn and B from some turn on.
 *
 * Before that, equations are solved for their indices, and indices that share no condition are
 * taken one at a time.
 */
#include "analyzer/elements/absence.h"

typedef VEC(Sym) Conjuncts;

enum {
    MAX_GUESSES = 12,
    MAX_VALUES_LISTED = 16
};

typedef struct {
    Reasoner *reasoner;
    Sym within;
    Bounds bounds;
    Conjuncts conjuncts;
    bool is_exact;
} Absence;

Region region_both(Region a, Region b) {
    return (Region){sym_and(a.where, b.where), a.is_exact && b.is_exact};
}

static Conjuncts conjuncts_of(Sym condition) {
    Conjuncts conjuncts = {0};
    bool is_and = sym_kind(condition) == SYM_AND;
    for (size_t i = 0; i < (is_and ? sym_operand_count(condition) : 1); i++) {
        VEC_PUSH(sym_arena(condition), conjuncts, is_and ? sym_operand(condition, i) : condition);
    }
    return conjuncts;
}

static Sym all_of(SymPool *pool, Conjuncts conjuncts) {
    Sym all = sym_bool(pool, true);
    for (size_t i = 0; i < conjuncts.count; i++) {
        all = sym_and(all, conjuncts.items[i]);
    }
    return all;
}

static Sym at_value(Sym e, Sym index, Sym value) {
    return sym_substitute(e, &index, &value, 1);
}

static Sym ranges_of(const Absence *problem) {
    Sym ranges = problem->within;
    for (size_t i = 0; i < problem->bounds.count; i++) {
        ranges =
            sym_and(ranges, sym_lt(problem->bounds.items[i].index, problem->bounds.items[i].count));
    }
    return ranges;
}

static bool never(const Absence *problem, Sym condition) {
    return reasoner_rules_out(problem->reasoner, sym_and(ranges_of(problem), condition));
}

static size_t indices_in(const Absence *problem, Sym conjunct) {
    size_t count = 0;
    for (size_t i = 0; i < problem->bounds.count; i++) {
        count += sym_mentions(conjunct, problem->bounds.items[i].index);
    }
    return count;
}

/* Puts a value in place of an index. Unless it is the only solution, that may lose some. */
static void settle(Absence *problem, size_t which, Sym value, bool is_only_solution) {
    Bound bound = problem->bounds.items[which];
    Sym before = all_of(problem->reasoner->pool, problem->conjuncts);
    Sym after = sym_and(at_value(before, bound.index, value), sym_in_range(value, bound.count));
    problem->is_exact =
        problem->is_exact && (is_only_solution || never(problem, sym_and(before, sym_not(after))));
    problem->conjuncts = conjuncts_of(after);
    Bounds left = {0};
    for (size_t i = 0; i < problem->bounds.count; i++) {
        if (i != which) {
            Bound other = problem->bounds.items[i];
            other.count = at_value(other.count, bound.index, value);
            VEC_PUSH(problem->reasoner->arena, left, other);
        }
    }
    problem->bounds = left;
}

/* The least value at which `slope * index + rest` is at least 0, or for a falling one the greatest.
 */
static Sym root_of(Sym slope, Sym rest) {
    return sym_bounds(slope).low > 0 ? sym_ceil_div(sym_neg(rest), slope)
                                     : sym_floor_div(rest, sym_neg(slope));
}

static bool has_signed_slope(Sym e, Sym index, Sym *slope, Sym *rest) {
    return sym_linear_in(e, index, slope, rest) &&
           (sym_bounds(*slope).low > 0 || sym_bounds(*slope).high < 0);
}

/* Solves an equation for the innermost index that it can, and for a slope of 1 or -1 if
 * `only_units`. */
static bool solve_linear(Absence *problem, bool only_units) {
    for (size_t which = problem->bounds.count; which-- > 0;) {
        for (size_t i = 0; i < problem->conjuncts.count; i++) {
            Sym conjunct = problem->conjuncts.items[i];
            Sym slope = NULL;
            Sym rest = NULL;
            if (sym_kind(conjunct) == SYM_ZERO &&
                has_signed_slope(sym_operand(conjunct, 0), problem->bounds.items[which].index,
                                 &slope, &rest) &&
                (!only_units || sym_is_int(slope, 1) || sym_is_int(slope, -1))) {
                settle(problem, which, root_of(slope, rest), true);
                return true;
            }
        }
    }
    return false;
}

/* Values that may solve `zero == 0`: one for each way through its minima, maxima and quotients. */
static void add_guesses(Conjuncts *guesses, Sym zero, Bound bound) {
    Sym slope = NULL;
    Sym rest = NULL;
    if (guesses->count >= MAX_GUESSES || !sym_mentions(zero, bound.index)) {
        return;
    }
    if (has_signed_slope(zero, bound.index, &slope, &rest)) {
        VEC_PUSH(sym_arena(zero), *guesses, root_of(slope, rest));
        return;
    }
    Sym atom = sym_atom_around(zero, bound.index);
    size_t count = atom ? sym_operand_count(atom) : 0;
    if (atom && sym_kind(atom) == SYM_QUOTIENT && has_signed_slope(zero, atom, &slope, &rest)) {
        if (!sym_mentions(rest, bound.index)) {
            add_guesses(
                guesses,
                sym_sub(sym_operand(atom, 0), sym_mul(root_of(slope, rest), sym_operand(atom, 1))),
                bound);
            return;
        }
    }
    if (atom && sym_kind(atom) == SYM_QUOTIENT) {
        /* A remainder: solve without it, and wrap around. */
        Conjuncts unwrapped = {0};
        add_guesses(&unwrapped, at_value(zero, atom, sym_int(sym_pool(zero), 0)), bound);
        for (size_t i = 0; i < unwrapped.count; i++) {
            VEC_PUSH(sym_arena(zero), *guesses, sym_mod(unwrapped.items[i], sym_operand(atom, 1)));
        }
        return;
    }
    for (size_t i = count >= 2 ? count - 2 : count; i < count; i++) {
        add_guesses(guesses, at_value(zero, atom, sym_operand(atom, i)), bound);
    }
}

/* Tiles that are put back side by side leave each element where it was, or scale its place. */
static void add_scaled_guesses(const Absence *problem, Conjuncts *guesses, Sym zero, Bound bound) {
    static const int SCALES[] = {1, 2, 3, 4, 8};
    for (size_t i = 0; i < sym_term_count(zero) && sym_atom_around(zero, bound.index); i++) {
        SymTerm term = sym_term(zero, i);
        bool is_place = term.factor_count == 1 && sym_kind(term.factors[0]) == SYM_INDEX &&
                        indices_in(problem, term.factors[0]) == 0;
        for (size_t k = 0; is_place && k < COUNT_OF(SCALES); k++) {
            VEC_PUSH(problem->reasoner->arena, *guesses, sym_mul_int(term.factors[0], SCALES[k]));
        }
    }
}

/* As with padding that reflects, an equation may have several solutions. It takes one that always
 * is one. */
static bool solve_by_guess(Absence *problem) {
    for (size_t i = 0; i < problem->conjuncts.count; i++) {
        Sym equation = problem->conjuncts.items[i];
        for (size_t which = problem->bounds.count; sym_kind(equation) == SYM_ZERO && which-- > 0;) {
            Bound bound = problem->bounds.items[which];
            Conjuncts guesses = {0};
            add_guesses(&guesses, sym_operand(equation, 0), bound);
            add_scaled_guesses(problem, &guesses, sym_operand(equation, 0), bound);
            for (size_t k = 0; k < guesses.count; k++) {
                if (never(problem, sym_not(at_value(equation, bound.index, guesses.items[k])))) {
                    settle(problem, which, guesses.items[k], false);
                    return true;
                }
            }
        }
    }
    return false;
}

typedef enum {
    HOLDS_FIRST, /* up to some turn */
    HOLDS_LAST,  /* from some turn on */
    HOLDS_ANYWHERE
} TurnTrend;

static TurnTrend trend_of(Absence *problem, Sym conjunct, Bound bound) {
    Sym slope = NULL;
    Sym rest = NULL;
    if (sym_kind(conjunct) == SYM_NONNEGATIVE &&
        has_signed_slope(sym_operand(conjunct, 0), bound.index, &slope, &rest)) {
        return sym_bounds(slope).low > 0 ? HOLDS_LAST : HOLDS_FIRST;
    }
    Sym next = sym_add_int(bound.index, 1);
    Sym later = at_value(conjunct, bound.index, next);
    Sym has_next = sym_and(problem->within, sym_lt(next, bound.count));
    Path *path = problem->reasoner->path;
    Answer begins = path_find(path, sym_and(has_next, sym_and(sym_not(conjunct), later)), NULL);
    if (begins == ANSWER_NO) {
        return HOLDS_FIRST;
    }
    Answer ends = path_find(path, sym_and(has_next, sym_and(conjunct, sym_not(later))), NULL);
    if (ends == ANSWER_NO) {
        return HOLDS_LAST;
    }
    if (begins == ends) {
        return HOLDS_ANYWHERE;
    }
    problem->is_exact = false;
    return begins == ANSWER_YES ? HOLDS_LAST : HOLDS_FIRST;
}

/* That no value of one index satisfies `first` and `last`, as at the top of this file. */
static Sym gap_between(Absence *problem, Bound bound, Sym first, Sym last) {
    SymPool *pool = problem->reasoner->pool;
    Sym is_empty = sym_le_int(bound.count, 0);
    if (sym_is_true(first) || sym_is_true(last)) {
        Sym best = sym_is_true(last) ? sym_int(pool, 0) : sym_add_int(bound.count, -1);
        return sym_or(is_empty, sym_not(at_value(sym_and(first, last), bound.index, best)));
    }
    Sym turns = reasoner_index(problem->reasoner, sym_add_int(bound.count, 1));
    Sym before = at_value(sym_not(last), bound.index, sym_add_int(turns, -1));
    Sym after = at_value(sym_not(first), bound.index, turns);
    return sym_and(
        sym_le(turns, sym_max(bound.count, sym_int(pool, 0))),
        sym_and(sym_or(sym_eq_int(turns, 0), before), sym_or(sym_ge(turns, bound.count), after)));
}

/* Where no choice is left without the awkward conjuncts, or else some choice fails one of them. */
static Sym absence_by_index(Absence *problem) {
    SymPool *pool = problem->reasoner->pool;
    Sym absent = sym_bool(pool, false);
    Sym plain = sym_bool(pool, true);
    Sym awkward = plain;
    for (size_t i = 0; i < problem->conjuncts.count; i++) {
        Sym conjunct = problem->conjuncts.items[i];
        size_t count = indices_in(problem, conjunct);
        absent = count == 0 ? sym_or(absent, sym_not(conjunct)) : absent;
        awkward = count > 1 ? sym_and(awkward, conjunct) : awkward;
    }
    for (size_t which = 0; which < problem->bounds.count; which++) {
        Bound bound = problem->bounds.items[which];
        Sym by_trend[] = {sym_bool(pool, true), sym_bool(pool, true), awkward};
        for (size_t i = 0; i < problem->conjuncts.count; i++) {
            Sym conjunct = problem->conjuncts.items[i];
            if (sym_mentions(conjunct, bound.index) && indices_in(problem, conjunct) == 1) {
                TurnTrend trend = trend_of(problem, conjunct, bound);
                by_trend[trend] = sym_and(by_trend[trend], conjunct);
            }
        }
        awkward = by_trend[HOLDS_ANYWHERE];
        plain = sym_and(plain, sym_and(by_trend[HOLDS_FIRST], by_trend[HOLDS_LAST]));
        absent = sym_or(absent,
                        gap_between(problem, bound, by_trend[HOLDS_FIRST], by_trend[HOLDS_LAST]));
        if (bounds_mentioned(problem->bounds, bound.count)) {
            problem->is_exact = false;
            return sym_bool(pool, true);
        }
    }
    if (never(problem, sym_not(awkward)) || never(problem, sym_and(plain, sym_not(awkward)))) {
        return absent;
    }
    problem->is_exact = false;
    Branch failing = {problem->bounds, sym_and(plain, sym_not(awkward)), NULL};
    failing = branch_renamed(problem->reasoner, failing);
    return sym_or(absent, sym_and(bounds_hold(pool, failing.bounds), failing.guard));
}

/* `2i + 3j == q` has no one solution. If `j` has few values, each is tried. */
static size_t index_worth_listing(const Absence *problem) {
    for (size_t i = 0; i < problem->conjuncts.count; i++) {
        Sym equation = problem->conjuncts.items[i];
        for (size_t which = 0; sym_kind(equation) == SYM_ZERO &&
                               indices_in(problem, equation) == 2 && which < problem->bounds.count;
             which++) {
            Bound bound = problem->bounds.items[which];
            if (sym_mentions(equation, bound.index) &&
                !sym_atom_around(sym_operand(equation, 0), bound.index) &&
                sym_is_constant(bound.count) && sym_value(bound.count) <= MAX_VALUES_LISTED) {
                return which;
            }
        }
    }
    return problem->bounds.count;
}

static Region absence_of_plain(Reasoner *reasoner, Sym within, Bounds bounds, Conjuncts conjuncts) {
    Absence problem = {reasoner, within, bounds, conjuncts, true};
    while (solve_linear(&problem, true)) {
    }
    size_t few = index_worth_listing(&problem);
    if (few < problem.bounds.count) {
        Region none = {sym_bool(reasoner->pool, true), true};
        for (Wide value = 0; value < sym_value(problem.bounds.items[few].count); value++) {
            Absence one = problem;
            settle(&one, few, sym_int(reasoner->pool, value), true);
            none = region_both(none, absence_of_plain(reasoner, within, one.bounds, one.conjuncts));
        }
        return none;
    }
    while (solve_linear(&problem, true) || solve_linear(&problem, false) ||
           solve_by_guess(&problem)) {
    }
    Sym absent = absence_by_index(&problem);
    return (Region){absent, problem.is_exact};
}

/*
 * Batches only renumber the tiles. If every number is in some batch, the batches do not matter. If
 * one is not, its tile may be missed.
 */
static Region absence_in_batches(Reasoner *reasoner, Sym within, Bounds bounds, Conjuncts conjuncts,
                                 Bound number) {
    Bounds batch = {0};
    Bounds others = {0};
    Conjuncts about_batch = {0};
    Conjuncts about_others = {0};
    for (size_t i = 0; i < conjuncts.count; i++) {
        Conjuncts *list =
            sym_mentions(conjuncts.items[i], number.index) ? &about_batch : &about_others;
        VEC_PUSH(reasoner->arena, *list, conjuncts.items[i]);
    }
    Sym in_batch = all_of(reasoner->pool, about_batch);
    Sym rest = all_of(reasoner->pool, about_others);
    for (size_t i = 0; i < bounds.count; i++) {
        Bound bound = bounds.items[i];
        bool counts_batches = sym_mentions(in_batch, bound.index) &&
                              !sym_mentions(rest, bound.index) &&
                              !sym_mentions(number.equals, bound.index);
        if (bound.index != number.index) {
            Bounds *list = counts_batches ? &batch : &others;
            VEC_PUSH(reasoner->arena, *list, bound);
        }
    }
    Sym is_number = sym_and(within, sym_lt(number.index, number.count));
    Region left_out = absence_of(reasoner, is_number, batch, in_batch);
    Region absent = absence_of(reasoner, within, others, rest);
    if (reasoner_rules_out(reasoner, sym_and(is_number, left_out.where))) {
        return absent;
    }
    Branch missed = {bounds_joined(reasoner->arena, others, (Bounds){&number, 1, 1}),
                     sym_and(rest, left_out.where), NULL};
    missed = branch_renamed(reasoner, missed);
    return (Region){
        sym_or(absent.where, sym_and(bounds_hold(reasoner->pool, missed.bounds), missed.guard)),
        false};
}

Region absence_of(Reasoner *reasoner, Sym within, Bounds bounds, Sym condition) {
    if (bounds.count == 0 || sym_is_false(condition)) {
        return (Region){sym_not(condition), true};
    }
    for (size_t i = 0; i < bounds.count; i++) {
        if (bounds.items[i].equals) {
            return absence_in_batches(reasoner, within, bounds, conjuncts_of(condition),
                                      bounds.items[i]);
        }
    }
    return absence_of_plain(reasoner, within, bounds, conjuncts_of(condition));
}
