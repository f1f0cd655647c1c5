/* The data that a window step leaves out. */
#ifndef MULLION_COVERAGE_LOSS_H
#define MULLION_COVERAGE_LOSS_H

#include "analyzer/coverage/data.h"
#include "analyzer/index/windows.h"

typedef enum {
    LOSS_AT_EDGE, /* past the end of the last window */
    LOSS_IN_GAP   /* before that end, and in no window */
} LossKind;

typedef struct {
    int axis; /* of the tensor that the step took; below 0 if that had none */
    Windows windows;
    DataAxis data; /* along the axis, after the step's own padding */
    Sym condition; /* may have indices in it; NULL if it cannot be told */
} AxisLoss;

typedef VEC(AxisLoss) Losses;

/* One for each axis that the step windows and may lose data on. It may split the path. */
Losses losses_of(Arena *arena, Path *path, const Step *step, LossKind kind);

#endif
