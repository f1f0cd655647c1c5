/* The canvas of each of a target's variants, once it is known that code can be made from them. */
#ifndef MULLION_CODEGEN_STITCH_PLAN_H
#define MULLION_CODEGEN_STITCH_PLAN_H

#include "analyzer/stitch/canvas.h"
#include "codegen/definitions.h"
#include "codegen/target.h"

typedef struct {
    int rank;
    DType dtype, tile_dtype; /* of the image, and of the model's output */
    const char *fill;        /* as C */
    bool keeps_shape;        /* a tile has a window's shape, and the image the input's */
    Canvas *variants;        /* one for each of the target's */
} StitchPlan;

/* For a spec with `stitch`. Gives NULL and sets the error if its windows cannot be stitched. */
const StitchPlan *stitch_plan(const Target *target, Error *error);

/* C for the number that an element of a tile stands for, in the image's type. */
const char *stitch_value(const Target *target, const StitchPlan *plan, Definitions *definitions,
                         const char *element);

/* Whether the image must start as zeros. If not, the first window to reach an element sets it. */
bool stitch_clears(const Canvas *canvas);

/* What an element of a tile is, for a comment. */
const char *stitch_tile_meaning(const Target *target, const StitchPlan *plan);

/* The shapes, the blend and the fill, for comments. */
const char *stitch_description(const Target *target, const StitchPlan *plan);

#endif
