/* The elements of a result that generated tests spell out for a reviewer. */
#ifndef MULLION_CODEGEN_CORNERS_H
#define MULLION_CODEGEN_CORNERS_H

#include "analyzer/base/vec.h"
#include "analyzer/graph/tensor.h"

typedef struct {
    const char *title; /* set on the first corner of each window */
    int64_t index[MAX_RANK];
} Corner;

typedef VEC(Corner) Corners;

/* For a fixed shape: the corners of the first and last window on each axis, and of one in the
 * middle. None is there twice, and an empty shape has none. */
Corners corners_of(Arena *arena, const Shape *shape, int window_axes);

/* "0, 2, 3967" */
const char *index_text(Arena *arena, const int64_t *index, int rank);

#endif
