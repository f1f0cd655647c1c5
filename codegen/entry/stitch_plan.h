/* Where a model's output for each window lands: the grid, with the model's scale and channels. */
#ifndef MULLION_CODEGEN_STITCH_PLAN_H
#define MULLION_CODEGEN_STITCH_PLAN_H

#include "codegen/entry/stitch_grid.h"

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
