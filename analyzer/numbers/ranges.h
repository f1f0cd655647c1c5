/* The values that a tensor can hold, given only the dtype of the input. */
#ifndef MULLION_NUMBERS_RANGES_H
#define MULLION_NUMBERS_RANGES_H

#include "analyzer/graph/step.h"

/* An end that is not known is infinite, as both are for an input of floats. */
typedef struct {
    double low, high;
} ValueRange;

/* Some input brings each finite end about, or comes close to it. */
ValueRange value_range_of(Arena *arena, const Step *step);

#endif
