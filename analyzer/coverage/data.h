/* Where a tensor holds data, as opposed to padding of any mode. Each axis is judged by itself:
 * cutting one down to its padding does not make the positions on another padding. */
#ifndef MULLION_COVERAGE_DATA_H
#define MULLION_COVERAGE_DATA_H

#include "analyzer/index/route.h"

typedef enum {
    DATA_ALL,
    DATA_INTERVAL, /* from `low` up to `high`, whatever the other axes' indices */
    DATA_TANGLED   /* only a walk back to the pads can tell */
} DataKind;

typedef struct {
    DataKind kind;
    Sym low, high; /* the whole axis, unless it is DATA_INTERVAL */
} DataAxis;

typedef struct {
    DataAxis axes[MAX_RANK];
    Route padded; /* the moves from the first pad that still counts, without value steps */
} DataRegion;

/* The data in the tensor of this shape at the route's end. What a fold, a reduction or a write
 * leaves is all data. */
DataRegion data_region(Arena *arena, Path *path, Route route, const Shape *shape);

#endif
