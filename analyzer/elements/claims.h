/* What can go wrong with the elements of a result, as conditions on the sizes. */
#ifndef MULLION_ELEMENTS_CLAIMS_H
#define MULLION_ELEMENTS_CLAIMS_H

#include "analyzer/graph/step.h"

/* It holds where some indices make `sure` true, and is false where none make it or `doubt` true. */
typedef struct {
    Sym sure, doubt;
    const Sym *at; /* the element that it is about, in those indices; NULL if there is no formula */
    Sym opposite;  /* claim_unreached: where that element may be reached */
} Claim;

/* Some input makes two tensors of one shape differ. */
Claim claim_differs(Arena *arena, Path *path, const Step *result, const Step *wanted);

/* An element of the result was divided by a weight of 0. */
Claim claim_by_zero(Arena *arena, Path *path, const Step *result);

/* An element of the input reaches no element of the result. */
Claim claim_unreached(Arena *arena, Path *path, const Step *result, const Step *input);

/* Some element is not 0. The tensor holds no data. */
Claim claim_some_element(Arena *arena, Path *path, const Step *tensor);

/* The element of a vector of integers that holds no data, or NULL if it has no formula. */
Sym integer_at(Arena *arena, Path *path, const Step *vector, Sym index);

/* The last step behind the result that divides by something other than data or a number; or NULL.
 */
const Step *last_division_by_weights(Arena *arena, const Step *result);

#endif
