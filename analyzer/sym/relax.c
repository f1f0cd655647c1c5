/*
 * What follows from an inequality when its quotients are not rounded. For q = n // d with d > 0,
 * n - d < d*q <= n. So N*(H*W // 32) >= c gives N*H*W >= 32*c, which the search can hold against a
 * bound on N*H*W. It cannot find that by itself, as it never multiplies constraints.
 */
#include "analyzer/sym/node.h"

enum {
    MOST_QUOTIENTS = 4
};

/* An expression without the quotient that is nonnegative wherever `e` is, or NULL. */
static Sym without_quotient(Sym e, Sym quotient) {
    Sym dividend = quotient->operands[0];
    Sym divisor = quotient->operands[1];
    Sym coefficient;
    Sym rest;
    if (divisor->bounds.low < 1 || !sym_linear_in(e, quotient, &coefficient, &rest) ||
        (coefficient->bounds.low < 0 && coefficient->bounds.high > 0)) {
        return NULL;
    }
    if (coefficient->bounds.low < 0) {
        dividend = sym_add_scaled(sym_add_scaled(dividend, -1, divisor), 1, sym_int(e->pool, 1));
    }
    return sym_add_scaled(sym_times(coefficient, dividend), 1, sym_times(divisor, rest));
}

static Sym without_a_quotient(Sym e) {
    for (size_t i = 0; i < e->term_count; i++) {
        for (size_t j = 0; j < e->terms[i].factor_count; j++) {
            Sym atom = e->terms[i].factors[j];
            if (atom->kind == SYM_QUOTIENT) {
                return without_quotient(e, atom);
            }
        }
    }
    return NULL;
}

static Sym consequence_of(Sym inequality) {
    for (int i = 0; i < MOST_QUOTIENTS && inequality->kind == SYM_NONNEGATIVE; i++) {
        Sym relaxed = without_a_quotient(inequality->operands[0]);
        if (!relaxed) {
            break;
        }
        inequality = sym_compare_with_zero(SYM_NONNEGATIVE, relaxed);
    }
    return inequality;
}

Sym sym_with_relaxations(Arena *scratch, Sym condition) {
    SymPool *pool = condition->pool;
    size_t overflows = pool->overflows;
    Syms conjuncts = sym_conjuncts(scratch, condition);
    for (size_t i = conjuncts.count; i-- > 0;) {
        VEC_PUSH(scratch, conjuncts, consequence_of(conjuncts.items[i]));
    }
    Sym stronger = sym_junction(pool, SYM_AND, conjuncts.items, conjuncts.count);
    stronger = pool->overflows == overflows ? stronger : condition;
    pool->overflows = overflows;
    return stronger;
}
