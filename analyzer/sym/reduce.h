/* Turning conditions into simpler ones, with the prover's help. */
#ifndef MULLION_SYM_REDUCE_H
#define MULLION_SYM_REDUCE_H

#include "analyzer/base/vec.h"
#include "analyzer/sym/prover.h"

/* Conditions that stand for their union. */
typedef VEC(Sym) Regions;

/* Adds the region unless it is plainly empty. */
void regions_add(Regions *regions, Sym region);

/* A short condition that holds in all of `inside` and in none of `outside`, or NULL. */
Sym reduce_to_readable(Prover *prover, Regions inside, Regions outside);

typedef struct {
    Sym condition;
    bool exact; /* if not, it holds at only some of the sizes where it should */
} Projection;

/* The sizes, among those `within`, at which some index makes the condition true. */
Projection reduce_to_sizes(Prover *prover, Sym within, Sym condition);

/* The values of one size for which the condition is true at some allowed value of the others. */
Projection reduce_to_size(Prover *prover, Sym condition, Sym size);

#endif
