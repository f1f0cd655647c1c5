/* Skip connections whose branch comes back in another place. */
#ifndef MULLION_AXES_RESIDUAL_H
#define MULLION_AXES_RESIDUAL_H

#include "analyzer/axes/meaning.h"

typedef struct {
    const Step *origin; /* the tensor that both sides come from; NULL if they are aligned */
    int axis;           /* of that tensor */
    int64_t skipped;    /* the position on it that the skip brings */
    Interval computed;  /* and those that the branch was computed from */
    Point sizes;        /* at which this was seen */
} Misalignment;

Misalignment misalignment_at(const Meanings *meanings, const Step *step);

#endif
