/* Proves inequalities from others by algebra, in work that does not depend on the ranges. */
#ifndef MULLION_SYM_ALGEBRA_INEQUALITIES_H
#define MULLION_SYM_ALGEBRA_INEQUALITIES_H

#include "analyzer/sym/algebra/samples.h"

typedef struct Facts Facts;

/*
 * What the comparisons among `conditions` say, and the definitions of `atoms`, which are in order
 * of age. Proofs are given up once the pool's work passes `stop_at`.
 */
Facts *facts_new(Samples *samples, Syms conditions, Syms atoms, int64_t stop_at);

/* Whether the quotient is among them, as it is once its divisor has been proved positive. */
bool facts_define(const Facts *facts, Sym quotient);

/* Whether `sign * e >= 1` is proved to follow. */
bool facts_prove_sign(Facts *facts, int sign, Sym e);

#endif
