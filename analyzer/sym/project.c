/*
 * Takes variables out of a condition by examples. Each point that the prover finds gives values to
 * try them at; once it finds no point that those examples miss, the examples say all there is.
 */
#include "analyzer/sym/node.h"
#include "analyzer/sym/reduce.h"

enum {
    MAX_INDEX_EXAMPLES = 8,
    MAX_SIZE_EXAMPLES = 32
};

static void gather_variables(Sym e, bool indices_only, Syms *found) {
    if (indices_only ? !e->has_index : sym_is_constant(e)) {
        return;
    }
    if (e->kind == SYM_SIZE || e->kind == SYM_INDEX) {
        for (size_t i = 0; i < found->count; i++) {
            if (found->items[i] == e) {
                return;
            }
        }
        VEC_PUSH(sym_arena(e), *found, e);
    }
    for (size_t i = 0; i < e->operand_count; i++) {
        gather_variables(e->operands[i], indices_only, found);
    }
    for (size_t i = 0; e->kind == SYM_SUM && i < e->term_count; i++) {
        for (size_t j = 0; j < e->terms[i].factor_count; j++) {
            gather_variables(e->terms[i].factors[j], indices_only, found);
        }
    }
}

/* With `from_end`, an index in the upper half is counted from its extent, and so follows it. */
static Sym at_example(Sym condition, Syms variables, Point point, bool from_end) {
    Sym *values = ARENA_ARRAY(sym_arena(condition), Sym, variables.count);
    for (size_t i = 0; i < variables.count; i++) {
        Sym variable = variables.items[i];
        Wide value = sym_evaluate(variable, point);
        values[i] = sym_int(condition->pool, value);
        if (variable->kind == SYM_INDEX) {
            Sym extent = variable->operands[0];
            Wide from_extent = value - sym_evaluate(extent, point);
            if (from_end && -from_extent <= value + 1) {
                values[i] = sym_add_int(extent, from_extent);
            }
            condition = sym_and(condition, sym_in_range(values[i], extent));
        }
    }
    return sym_substitute(condition, variables.items, values, variables.count);
}

static Projection project_by_examples(Prover *prover, Sym within, Sym condition) {
    SymPool *pool = condition->pool;
    Syms indices = {0};
    gather_variables(condition, true, &indices);
    Sym covered = sym_bool(pool, false);
    for (int examples = 0;; examples++) {
        Point point;
        Sym missed = sym_and(sym_and(within, condition), sym_not(covered));
        Answer answer =
            prover_find_smallest(prover, missed, pool->sizes.items, pool->sizes.count, &point);
        if (answer != ANSWER_YES || examples == MAX_INDEX_EXAMPLES) {
            return (Projection){covered, answer == ANSWER_NO};
        }
        covered = sym_or(covered, sym_or(at_example(condition, indices, point, false),
                                         at_example(condition, indices, point, true)));
    }
}

Projection reduce_to_sizes(Prover *prover, Sym within, Sym condition) {
    if (!condition->has_index) {
        return (Projection){condition, true};
    }
    SymPool *pool = condition->pool;
    if (!condition->has_size) {
        Answer answer = prover_find(prover, condition, NULL);
        return (Projection){sym_bool(pool, answer == ANSWER_YES), answer != ANSWER_UNKNOWN};
    }
    /* One example is enough for a verdict. More only make it exact, and must not cost another. */
    Answer answer = prover_find(prover, sym_and(within, condition), NULL);
    if (answer != ANSWER_YES) {
        return (Projection){sym_bool(pool, false), answer == ANSWER_NO};
    }
    Prover *extra = prover_for_extras(prover);
    Projection projection = project_by_examples(extra, within, condition);
    prover_spend(prover, prover_work_done(extra));
    return projection;
}

Projection reduce_to_size(Prover *prover, Sym condition, Sym size) {
    if (sym_is_constant(size)) {
        Answer answer = prover_find(prover, condition, NULL);
        return (Projection){sym_bool(size->pool, answer == ANSWER_YES), answer != ANSWER_UNKNOWN};
    }
    Sym whole = sym_and(prover_allowed(prover), condition);
    Syms others = {0};
    VEC_PUSH(sym_arena(size), others, size->terms[0].factors[0]);
    gather_variables(whole, false, &others);
    others.items++;
    others.count--;
    Sym covered = sym_bool(size->pool, false);
    for (int examples = 0;; examples++) {
        /* The smallest size that is missed needs the others at their worst, which covers most. */
        Point point;
        Answer answer =
            prover_find_smallest(prover, sym_and(condition, sym_not(covered)), &size, 1, &point);
        if (answer != ANSWER_YES || examples == MAX_SIZE_EXAMPLES) {
            return (Projection){covered, answer == ANSWER_NO};
        }
        covered = sym_or(covered, at_example(whole, others, point, false));
    }
}
