/* How the axes of an as_strided walk along the axes of the tensor that owns the storage. */
#ifndef MULLION_AXES_STRIDES_H
#define MULLION_AXES_STRIDES_H

#include "analyzer/axes/axes.h"

/* An axis of the owner. */
typedef struct {
    int axis;
    Sym size, stride;
    Sym start;          /* the position on it of the view's first element */
    Sym step[MAX_RANK]; /* how far each axis of the view moves along it; NULL if not at all */
} Track;

typedef struct {
    int count;
    Track tracks[MAX_RANK];     /* the slowest first, without those of size 1 */
    int tracks_moved[MAX_RANK]; /* by each axis of the view: 1 for a straight one, more for a
                                   diagonal */
} StridedWalk;

/* NULL if the owner's axes overlap, or if the strides cannot be told apart on this path. */
const StridedWalk *walk_of(const Meanings *meanings, const Step *step);

#endif
