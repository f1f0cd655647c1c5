/*
 * Finds the conjunct that cannot hold, and splits it until inequalities.c can refute it.
 *
 * The samples are made to satisfy the conjuncts one by one, from the simplest. One that they cannot
 * be made to satisfy is the goal, and the simpler ones are the facts. If that proof fails, the
 * condition is split into cases, and each is refuted in the same way:
 *
 *   - by the parts of an `or`, or the two sides of a `!=`;
 *   - by the sign of a divisor;
 *   - by the value that a min, a max or a select takes;
 *   - by whether a quotient inside a divisor is exact.
 *
 * The last settles rounding. With c = ceil(L / s), can round(i*L / c) be a tie that puts two starts
 * s + 1 apart? Where L < c*s the inequalities say no. Where L = c*s, the start is i*s and no tie.
 */
#include "analyzer/sym/algebra/cases.h"

#include <stdlib.h>

#include "analyzer/sym/algebra/inequalities.h"

enum {
    PROOFS_PER_LIMIT = 16,
    MAX_SPLITS = 12,     /* inside one another */
    CASE_ALLOWANCE = 150 /* most cases are empty for a plain reason, which the search sees */
};

/* The atoms and divisors that the present case has been split by. */
typedef struct Split {
    Sym by;
    const struct Split *earlier;
} Split;

typedef struct {
    Arena *arena;
    SymPool *pool;
    int64_t stop_at; /* in the pool's work */
    int depth;
    const Split *splits;
    Sym whole;
    SearchOutcome witness; /* of the whole, if a sample turned out to be one */
} Refutation;

/* One case, and the conjunct in it that seems not to hold. */
typedef struct {
    Sym condition, goal;
    Syms atoms;
    Inequalities *facts;
} Attempt;

static bool refute_condition(Refutation *refutation, Sym condition);

/* sign * e >= least */
static Sym reaches(int sign, Sym e, Wide least) {
    return sym_compare_with_zero(SYM_NONNEGATIVE,
                                 sym_add_scaled(sym_int(e->pool, -least), sign, e));
}

/* The values are put in by substitution, which unlike evaluation tells of an overflow. */
static void try_as_witness(Refutation *refutation, Point point) {
    Syms atoms = sym_atoms(refutation->arena, refutation->whole);
    Syms variables = {0};
    Syms values = {0};
    SearchOutcome outcome = {.found = true, .complete = true};
    for (size_t i = 0; i < atoms.count; i++) {
        Sym atom = atoms.items[i];
        if (atom->kind == SYM_SIZE || atom->kind == SYM_INDEX) {
            Wide value = wide_max(sym_evaluate(atom, point), atom->bounds.low);
            VEC_PUSH(refutation->arena, variables, atom);
            VEC_PUSH(refutation->arena, values, sym_int(atom->pool, value));
            value *= atom->kind == SYM_SIZE ? atom->multiple_of : 1;
            VEC_PUSH(sym_arena(atom), outcome.assignments, (Assignment){atom, (int64_t)value});
        }
    }
    Sym whole = sym_with_index_ranges(refutation->whole, atoms);
    if (sym_is_true(sym_substitute(whole, variables.items, values.items, variables.count))) {
        refutation->witness = outcome;
        refutation->stop_at = 0;
    }
}

static Point point_found(const Refutation *refutation, const SearchOutcome *outcome) {
    size_t length = refutation->pool->variable_count;
    int64_t *values = ARENA_ARRAY(refutation->arena, int64_t, length);
    for (size_t i = 0; i < outcome->assignments.count; i++) {
        values[outcome->assignments.items[i].variable->number] =
            outcome->assignments.items[i].value;
    }
    return (Point){values, length};
}

static bool refute_case(Refutation *refutation, Sym condition, Sym assumed) {
    SymPool *pool = refutation->pool;
    condition = sym_and(condition, assumed);
    if (sym_is_constant(condition) || pool->work > refutation->stop_at) {
        return sym_is_false(condition);
    }
    SearchOutcome outcome = search_for(refutation->arena, condition, NULL, CASE_ALLOWANCE);
    pool->work += outcome.work * TERMS_PER_STEP;
    if (outcome.found) {
        try_as_witness(refutation, point_found(refutation, &outcome));
    }
    if (outcome.complete || refutation->depth == MAX_SPLITS) {
        return outcome.complete && !outcome.found;
    }
    ArenaMark mark = arena_mark(refutation->arena);
    refutation->depth++;
    bool is_refuted = refute_condition(refutation, condition);
    refutation->depth--;
    arena_rewind(refutation->arena, mark);
    return is_refuted;
}

static Sym replaced(Sym condition, Sym part, Sym value) {
    return sym_substitute(condition, &part, &value, 1);
}

static bool refute_each_part(Refutation *refutation, Sym condition, Sym goal) {
    Syms others = sym_conjuncts(refutation->arena, condition);
    for (size_t i = 0; i < others.count; i++) {
        others.items[i] = others.items[i] == goal ? sym_bool(goal->pool, true) : others.items[i];
    }
    Sym rest = sym_junction(goal->pool, SYM_AND, others.items, others.count);
    if (goal->kind == SYM_NONZERO) {
        return refute_case(refutation, rest, reaches(1, goal->operands[0], 1)) &&
               refute_case(refutation, rest, reaches(-1, goal->operands[0], 1));
    }
    for (size_t i = 0; i < goal->operand_count; i++) {
        if (!refute_case(refutation, rest, goal->operands[i])) {
            return false;
        }
    }
    return true;
}

static bool refute_each_sign(Refutation *refutation, Sym condition, Sym divisor) {
    return refute_case(refutation, condition, reaches(-1, divisor, 0)) &&
           refute_case(refutation, condition, reaches(1, divisor, 1));
}

static bool refute_each_value(Refutation *refutation, Sym condition, Sym choice) {
    Sym first = choice->operands[choice->operand_count - 2];
    Sym second = choice->operands[choice->operand_count - 1];
    Sym takes_first = choice->operands[0];
    if (choice->kind != SYM_SELECT) {
        takes_first =
            reaches(choice->kind == SYM_MAX ? 1 : -1, sym_add_scaled(first, -1, second), 0);
    }
    return refute_case(refutation, replaced(condition, choice, first), takes_first) &&
           refute_case(refutation, replaced(condition, choice, second), sym_not(takes_first));
}

static size_t count_quotients(Arena *arena, Sym condition) {
    Syms atoms = sym_atoms(arena, condition);
    size_t count = 0;
    for (size_t i = 0; i < atoms.count; i++) {
        count += atoms.items[i]->kind == SYM_QUOTIENT;
    }
    return count;
}

/* A quotient that was rounded up is exact where its remainder is at the top, so both ends are
 * tried. The split is of use only if some division comes out even there. */
static bool refute_by_exactness(Refutation *refutation, Sym condition, Sym quotient) {
    Sym divisor = quotient->operands[1];
    Sym remainder = sym_add_scaled(quotient->operands[0], -1, sym_times(divisor, quotient));
    Sym largest = sym_add_scaled(divisor, -1, sym_int(divisor->pool, 1));
    Sym distances[] = {remainder, sym_add_scaled(largest, -1, remainder)};
    size_t before = count_quotients(refutation->arena, condition);
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        SymRewrite rewrite;
        if (!sym_solve(distances[i], &rewrite)) {
            continue;
        }
        Sym exact = sym_substitute(condition, rewrite.from, rewrite.to, rewrite.count);
        if (count_quotients(refutation->arena, exact) < before) {
            return refute_case(refutation, exact, sym_compare_with_zero(SYM_ZERO, distances[i])) &&
                   refute_case(refutation, condition, reaches(1, distances[i], 1));
        }
    }
    return false;
}

static bool is_split(const Refutation *refutation, Sym by) {
    const Split *split = refutation->splits;
    while (split && split->by != by) {
        split = split->earlier;
    }
    return split != NULL;
}

static bool split(Refutation *refutation, Sym condition, Sym by,
                  bool (*refute_each)(Refutation *, Sym, Sym)) {
    if (is_split(refutation, by)) {
        return false;
    }
    Split latest = {by, refutation->splits};
    refutation->splits = &latest;
    bool is_refuted = refute_each(refutation, condition, by);
    refutation->splits = latest.earlier;
    return is_refuted;
}

/*
 * A divisor that may not be positive, in a quotient that has `part` inside, or in any if that is
 * NULL. A quotient that is rewritten keeps its value only where its divisor is not 0.
 */
static Sym doubtful_divisor(const Attempt *attempt, Sym part) {
    for (size_t i = 0; i < attempt->atoms.count; i++) {
        Sym atom = attempt->atoms.items[i];
        if (atom->kind == SYM_QUOTIENT && (!part || sym_mentions(atom, part)) &&
            !inequalities_define(attempt->facts, atom)) {
            return atom->operands[1];
        }
    }
    return NULL;
}

static bool is_in_a_divisor(Syms atoms, Sym quotient) {
    for (size_t i = 0; i < atoms.count; i++) {
        Sym atom = atoms.items[i];
        if (atom->kind == SYM_QUOTIENT && sym_mentions(atom->operands[1], quotient)) {
            return true;
        }
    }
    return false;
}

/* A min, a max or a select in the goal that can be replaced by each of its values, or NULL. */
static Sym choice_in_goal(const Refutation *refutation, const Attempt *attempt) {
    for (size_t i = 0; i < attempt->atoms.count; i++) {
        Sym atom = attempt->atoms.items[i];
        bool is_choice = atom->kind == SYM_MIN || atom->kind == SYM_MAX || atom->kind == SYM_SELECT;
        if (is_choice && !is_split(refutation, atom) && sym_mentions(attempt->goal, atom) &&
            !doubtful_divisor(attempt, atom)) {
            return atom;
        }
    }
    return NULL;
}

static bool refute_by_splitting(Refutation *refutation, const Attempt *attempt) {
    Sym choice = choice_in_goal(refutation, attempt);
    if (choice) {
        return split(refutation, attempt->condition, choice, refute_each_value);
    }
    if (attempt->goal->kind == SYM_OR || attempt->goal->kind == SYM_NONZERO) {
        return refute_each_part(refutation, attempt->condition, attempt->goal);
    }
    Sym divisor = doubtful_divisor(attempt, NULL);
    if (divisor) {
        return split(refutation, attempt->condition, divisor, refute_each_sign);
    }
    for (size_t i = 0; i < attempt->atoms.count; i++) {
        Sym atom = attempt->atoms.items[i];
        if (atom->kind == SYM_QUOTIENT && is_in_a_divisor(attempt->atoms, atom) &&
            split(refutation, attempt->condition, atom, refute_by_exactness)) {
            return true;
        }
    }
    return false;
}

static bool refute_directly(const Refutation *refutation, const Attempt *attempt) {
    SymKind kind = attempt->goal->kind;
    if ((kind != SYM_NONNEGATIVE && kind != SYM_ZERO) || choice_in_goal(refutation, attempt)) {
        return false;
    }
    Sym e = attempt->goal->operands[0];
    return inequalities_prove_sign(attempt->facts, -1, e) ||
           (kind == SYM_ZERO && inequalities_prove_sign(attempt->facts, 1, e));
}

typedef struct {
    Sym condition;
    size_t atom_count;
} Conjunct;

static int compare_conjuncts(const void *left, const void *right) {
    const Conjunct *a = left;
    const Conjunct *b = right;
    if (a->atom_count != b->atom_count) {
        return a->atom_count < b->atom_count ? -1 : 1;
    }
    if ((a->condition->kind == SYM_ZERO) != (b->condition->kind == SYM_ZERO)) {
        return a->condition->kind == SYM_ZERO ? -1 : 1;
    }
    return (a->condition->id > b->condition->id) - (a->condition->id < b->condition->id);
}

static Syms simplest_first(Arena *arena, Sym condition) {
    Syms conjuncts = sym_conjuncts(arena, condition);
    Conjunct *ranked = ARENA_ARRAY(arena, Conjunct, conjuncts.count);
    for (size_t i = 0; i < conjuncts.count; i++) {
        ranked[i] = (Conjunct){conjuncts.items[i], sym_atoms(arena, conjuncts.items[i]).count};
    }
    qsort(ranked, conjuncts.count, sizeof *ranked, compare_conjuncts);
    for (size_t i = 0; i < conjuncts.count; i++) {
        conjuncts.items[i] = ranked[i].condition;
    }
    return conjuncts;
}

static bool refute_condition(Refutation *refutation, Sym condition) {
    SymPool *pool = refutation->pool;
    Syms atoms = sym_atoms(refutation->arena, condition);
    condition = sym_with_index_ranges(condition, atoms);
    if (sym_is_constant(condition)) {
        return sym_is_false(condition);
    }
    Syms conjuncts = simplest_first(refutation->arena, condition);
    SamplePoints samples = samples_new(refutation->arena, pool, atoms);
    Attempt attempt = {condition, .atoms = atoms};
    for (size_t i = 0; i < conjuncts.count && pool->work <= refutation->stop_at; i++) {
        if (samples_speak_for(&samples, conjuncts.items[i]) &&
            samples_require(&samples, conjuncts.items[i], refutation->depth == 0)) {
            continue;
        }
        attempt.goal = conjuncts.items[i];
        /* A proof that fails must leave work for the cases. */
        int64_t stop_at = pool->work + (refutation->stop_at - pool->work) / PROOFS_PER_LIMIT;
        attempt.facts = inequalities_new(&samples, (Syms){conjuncts.items, i, i}, atoms, stop_at);
        if (refute_directly(refutation, &attempt)) {
            return true;
        }
        samples_give_up(&samples, attempt.goal);
    }
    if (samples.satisfied.count == conjuncts.count) {
        try_as_witness(refutation, (Point){samples.points[0], samples.length});
    }
    if (!attempt.goal) {
        return false;
    }
    return refute_by_splitting(refutation, &attempt);
}

SearchOutcome decide_by_cases(Arena *scratch, Sym condition, int64_t work_limit) {
    SymPool *pool = condition->pool;
    size_t overflows = pool->overflows;
    Wide stop_at = pool->work + (Wide)work_limit * TERMS_PER_STEP;
    Refutation refutation = {scratch, pool, (int64_t)wide_min(stop_at, INT64_MAX),
                             .whole = condition};
    ArenaMark mark = arena_mark(scratch);
    bool is_refuted = refute_condition(&refutation, condition);
    arena_rewind(scratch, mark);
    SearchOutcome outcome = {.complete = is_refuted};
    if (refutation.witness.found) {
        outcome = refutation.witness;
        outcome.work = 0;
    }
    if (pool->overflows != overflows) {
        outcome = (SearchOutcome){.complete = false};
    }
    pool->overflows = overflows;
    return outcome;
}
