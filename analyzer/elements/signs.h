/* Where a weight is 0. A weight is a formula that holds no data and has no branches. */
#ifndef MULLION_ELEMENTS_SIGNS_H
#define MULLION_ELEMENTS_SIGNS_H

#include "analyzer/elements/element.h"

typedef struct {
    Sym positive, zero; /* both NULL if that cannot be told; elsewhere it is negative */
} Sign;

Sign sign_of(Reasoner *reasoner, const Element *weight);

/* Where the weight is 1 as a truth value, if it is a comparison or can be compared with 0; or NULL.
 */
Sym weight_is_true(Reasoner *reasoner, const Element *weight);

/* The weight as an integer formula, or NULL. */
Sym weight_as_integer(Reasoner *reasoner, const Element *weight);

#endif
