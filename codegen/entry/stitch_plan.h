/*
 * Where a model's output for each window lands in the stitched image. Windows must be boxes on a
 * grid: along each axis of the input, a start that depends on the window's number along that axis
 * alone, plus an even step. Then weights, and their sums, are products of one factor per axis.
 */
#ifndef MULLION_CODEGEN_STITCH_PLAN_H
#define MULLION_CODEGEN_STITCH_PLAN_H

#include "codegen/target.h"

/* Lengths and places are the image's, so they include the scale. */
typedef struct {
    int place;   /* among the image's axes */
    bool blends; /* windows were cut along it, so it takes the scale, margin and taper */
    Sym length, stride;
    Sym low, high;    /* what lies outside these is padding */
    Sym window;       /* an index: the window's number along this axis; NULL if there is one */
    Sym count, apart; /* that number is `number of the window // apart % count` */
    Sym start;        /* in terms of `window` */
    Sym size, step, margin, tile_stride;
    Sym weights_at, sums_at; /* in scratch */
    int order;               /* sorts the axes as a tile has them */
} StitchAxis;

typedef struct {
    StitchAxis axes[MAX_RANK + 1]; /* in a tile's order */
    Sym image_len, tile_len, scratch_len;
} StitchVariant;

typedef struct {
    int rank;
    DType dtype;
    const char *fill;        /* as C */
    bool keeps_shape;        /* a tile has a window's shape, and the image the input's */
    StitchVariant *variants; /* one for each of the target's */
} StitchPlan;

/* For a spec with `stitch`. Gives NULL and sets the error if its windows cannot be stitched. */
const StitchPlan *stitch_plan(const Target *target, Error *error);

/* The shapes, the blend and the fill, for comments. */
const char *stitch_description(const Target *target, const StitchPlan *plan);

#endif
