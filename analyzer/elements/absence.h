/* Turns "no choice of these indices satisfies this" into a condition that the prover can search. */
#ifndef MULLION_ELEMENTS_ABSENCE_H
#define MULLION_ELEMENTS_ABSENCE_H

#include "analyzer/elements/element.h"

/* A condition that holds where some choice of the indices in it makes it true. */
typedef struct {
    Sym where;
    bool is_exact; /* if not, it holds in more places than it should, and never in fewer */
} Region;

Region region_both(Region a, Region b);

/* Where no choice of `bounds` satisfies the condition. Only the places `within` matter. */
Region absence_of(Reasoner *reasoner, Sym within, Bounds bounds, Sym condition);

#endif
