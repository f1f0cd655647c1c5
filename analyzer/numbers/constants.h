/* The listed values of tensors that hold no data. */
#ifndef MULLION_NUMBERS_CONSTANTS_H
#define MULLION_NUMBERS_CONSTANTS_H

#include "analyzer/graph/graph.h"
#include "analyzer/numbers/compute.h"
#include "analyzer/numbers/simulation.h"

typedef enum {
    LIST_IF_SHORT, /* at fixed sizes, and for little work */
    LIST_IF_FIXED,
    LIST_FOR_EACH_SIZE /* it may split the path, as generated code needs a table for each size */
} Listing;

/* NULL if the tensor holds data, or its values are not known or too many. Once a run has listed
 * much, it lists only short ones. */
const Constant *constant_of(Graph *graph, Path *path, const Step *step, Listing listing);
Constant *constant_new(Arena *arena, DType dtype, const Grid *grid);
int64_t constant_count(const Constant *constant);

#endif
