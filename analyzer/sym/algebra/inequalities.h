/* Proves inequalities from others by algebra, in work that does not depend on the ranges. */
#ifndef MULLION_SYM_ALGEBRA_INEQUALITIES_H
#define MULLION_SYM_ALGEBRA_INEQUALITIES_H

#include "analyzer/sym/algebra/samples.h"

typedef struct Inequalities Inequalities;

/*
 * What the comparisons among `conditions` say, and the definitions of `atoms`, which are in order
 * of age. Proofs are given up once the pool's work passes `stop_at`.
 */
Inequalities *inequalities_new(SamplePoints *samples, Syms conditions, Syms atoms, int64_t stop_at);

/* Whether the quotient is among them, as it is once its divisor has been proved positive. */
bool inequalities_define(const Inequalities *facts, Sym quotient);

/* Whether `sign * e >= 1` is proved to follow. */
bool inequalities_prove_sign(Inequalities *facts, int sign, Sym e);

#endif
