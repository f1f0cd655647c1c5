#include "analyzer/sym/solver/listing.h"

#include "analyzer/sym/node.h"

typedef struct {
    Sym variable;
    Interval range;
    Wide value;
} Counter;

typedef VEC(Counter) Counters;

/* Whether sym_evaluate is exact at every point: no partial sum can pass WIDE_LIMIT. */
static bool cannot_overflow(Sym e) {
    Wide reach = 0;
    for (size_t i = 0; e->kind == SYM_SUM && i < e->term_count; i++) {
        Wide product = wide_abs(e->terms[i].coefficient);
        for (size_t j = 0; j < e->terms[i].factor_count; j++) {
            Sym atom = e->terms[i].factors[j];
            if (!cannot_overflow(atom)) {
                return false;
            }
            product =
                wide_mul(product, wide_max(1, wide_max(-atom->bounds.low, atom->bounds.high)));
        }
        reach = wide_add(reach, product);
    }
    for (size_t i = 0; i < e->operand_count; i++) {
        if (!cannot_overflow(e->operands[i])) {
            return false;
        }
    }
    return wide_is_exact(reach);
}

/* The variable's range, less what conjuncts such as `H <= 64` rule out. */
static Interval range_of(Sym variable, Syms conjuncts) {
    Interval range = variable->bounds;
    for (size_t i = 0; i < conjuncts.count; i++) {
        SymKind kind = conjuncts.items[i]->kind;
        Sym e =
            kind == SYM_NONNEGATIVE || kind == SYM_ZERO ? conjuncts.items[i]->operands[0] : NULL;
        if (!e || e->term_count != 1 + (size_t)(sym_constant_term(e) != 0) ||
            e->terms[0].factor_count != 1 || e->terms[0].factors[0] != variable ||
            wide_abs(e->terms[0].coefficient) != 1) {
            continue;
        }
        Wide sign = e->terms[0].coefficient;
        Wide end = -sign * sym_constant_term(e);
        range.low = sign > 0 || kind == SYM_ZERO ? wide_max(range.low, end) : range.low;
        range.high = sign < 0 || kind == SYM_ZERO ? wide_min(range.high, end) : range.high;
    }
    return range;
}

static void write_point(Counters counters, int64_t *values) {
    for (size_t i = 0; i < counters.count; i++) {
        Sym variable = counters.items[i].variable;
        Wide scale = variable->kind == SYM_SIZE ? variable->multiple_of : 1;
        values[variable->number] = (int64_t)(counters.items[i].value * scale);
    }
}

static void advance(Counters counters) {
    for (size_t i = counters.count; i-- > 0;) {
        Counter *counter = &counters.items[i];
        if (++counter->value <= counter->range.high) {
            return;
        }
        counter->value = counter->range.low;
    }
}

static void record(SearchOutcome *outcome, Counters counters, const int64_t *values, Wide value) {
    outcome->found = true;
    outcome->value = value;
    outcome->assignments.count = 0;
    for (size_t i = 0; i < counters.count; i++) {
        Sym variable = counters.items[i].variable;
        VEC_PUSH(sym_arena(variable), outcome->assignments,
                 (Assignment){variable, values[variable->number]});
    }
}

static SearchOutcome try_each(Arena *scratch, Counters counters, Wide count, Sym condition,
                              Sym objective) {
    size_t length = condition->pool->variable_count;
    int64_t *values = ARENA_ARRAY(scratch, int64_t, length);
    SearchOutcome outcome = {.complete = true};
    int64_t nodes = 0;
    for (; count > 0 && (objective || !outcome.found); count--, advance(counters)) {
        write_point(counters, values);
        Point point = {values, length};
        Wide value = objective ? sym_evaluate(objective, point) : 0;
        nodes += objective ? (int64_t)objective->weight : 0;
        if (!outcome.found || value > outcome.value) {
            nodes += (int64_t)condition->weight;
            if (sym_evaluate(condition, point)) {
                record(&outcome, counters, values, value);
            }
        }
    }
    outcome.work = 1 + nodes / NODES_PER_TERM / TERMS_PER_STEP;
    return outcome;
}

SearchOutcome list_points(Arena *scratch, Sym condition, Sym objective, int64_t work_limit) {
    ArenaMark mark = arena_mark(scratch);
    Syms atoms = {0};
    sym_gather_atoms(scratch, condition, &atoms);
    if (objective) {
        sym_gather_atoms(scratch, objective, &atoms);
    }
    condition = sym_with_index_ranges(condition, atoms);
    Syms conjuncts = sym_conjuncts(scratch, condition);
    Counters counters = {0};
    Wide count = 1;
    for (size_t i = 0; i < atoms.count; i++) {
        Sym atom = atoms.items[i];
        if (atom->kind == SYM_SIZE || atom->kind == SYM_INDEX) {
            Interval range = range_of(atom, conjuncts);
            VEC_PUSH(scratch, counters, (Counter){atom, range, range.low});
            count = wide_mul(count, wide_max(wide_add(range.high, 1 - range.low), 0));
        }
    }
    Wide cost = wide_mul(count, (Wide)condition->weight + (objective ? objective->weight : 0));
    SearchOutcome outcome = {.complete = false};
    if (cost / NODES_PER_TERM / TERMS_PER_STEP <= work_limit && cannot_overflow(condition) &&
        (!objective || cannot_overflow(objective))) {
        outcome = try_each(scratch, counters, count, condition, objective);
    }
    arena_rewind(scratch, mark);
    return outcome;
}
