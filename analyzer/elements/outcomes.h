/* Takes the branches out of a formula: the few things that an element can be, and where it is each.
 */
#ifndef MULLION_ELEMENTS_OUTCOMES_H
#define MULLION_ELEMENTS_OUTCOMES_H

#include "analyzer/elements/absence.h"

/* Each element is the value of some outcome whose region holds it. In an exact region, it is that
 * one's. */
typedef struct {
    Region region;
    const Element *value; /* it has no branches, and shares the region's indices */
} Outcome;

typedef VEC(Outcome) Outcomes;

/* Only the places `within` matter. */
Outcomes outcomes_of(Reasoner *reasoner, Sym within, const Element *element);

/* For this folder alone. */

void outcomes_add(Reasoner *reasoner, Outcomes *outcomes, Region region, const Element *value);

/* The writes in a LAST's one branch, each with all of its indices, from the last to the first. */
Branches writes_of(Arena *arena, const Element *last);

/* False if they write the same, or never the same element. */
bool order_of_writes_matters(Reasoner *reasoner, Sym within, Branches writes);

/* Where a turn of each applies. Of one branch, that takes two turns. */
Sym branches_meet(Reasoner *reasoner, Branch a, Branch b);

Outcomes outcomes_of_sum(Reasoner *reasoner, Sym within, const Element *sum);

/* A division by a sum of weights, or a comparison of one with 0. False if it is neither. */
bool outcomes_over_weights(Reasoner *reasoner, Sym within, const Element *applied,
                           Outcomes *outcomes);

#endif
