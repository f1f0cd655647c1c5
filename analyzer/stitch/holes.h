/* The stretches of an axis that windows hold only in their margins, which are thrown away. */
#ifndef MULLION_STITCH_HOLES_H
#define MULLION_STITCH_HOLES_H

#include "analyzer/stitch/grid.h"

typedef enum {
    HOLE_BETWEEN, /* two neighbours overlap by less than their two margins */
    HOLE_AT_END   /* the first or last window stops short of the border, so it keeps no margin */
} HoleKind;

typedef struct {
    HoleKind kind;
    int axis;       /* of the input */
    Sym condition;  /* may have an index in it; NULL if it cannot be told */
    Sym begin, end; /* in terms of that index */
    Sym overlap;    /* HOLE_BETWEEN: of the two windows */
    Sym shortcut;   /* the condition without its index, where that is known; else the condition */
} Hole;

typedef VEC(Hole) Holes;

Holes holes_of(Arena *arena, Path *path, const StitchGrid *grid, int64_t margin);

#endif
