/*
 * Where a model's output for each window lands: the grid, with the model's scale and channels, and
 * the buffers that stitching needs. The memory rules and the generator both work from it.
 */
#ifndef MULLION_STITCH_CANVAS_H
#define MULLION_STITCH_CANVAS_H

#include "analyzer/stitch/grid.h"

/* What must hold, at every size and index, before code is generated. */
typedef struct {
    Sym condition;
    const char *reason, *help;
} Requirement;

typedef struct {
    int rank;
    StitchAxis axes[MAX_RANK + 1]; /* in a tile's order */
    StitchGrid grid;  /* the same before the model: in the input's order and elements */
    int channel_axis; /* the image's axis that `channels` sets, or -1 */
    DType tile_dtype, image_dtype;
    Sym image_len, tile_len, scratch_len;
    Shape tile_shape; /* a window's shape, with the model's scale and channels */
    Sym tile_origin;  /* where a tile has the element that is lowest on every axis */

    /* Rows run along the image's last axis that blends. Scratch holds one row's weights at
     * `row_at`, each repeated for a pixel's elements if those are few. */
    int row_axis, row_repeats;
    Sym row_at;

    /* A band holds a tile's span of this axis, and one place of each axis that the windows go
     * through more slowly. */
    int band_axis;
    Sym band_len;

    VEC(Requirement) requirements;
} Canvas;

/* Never splits the path. Gives NULL and sets the error if the windows cannot be stitched. */
const Canvas *canvas_of(const StitchRequest *request);

#endif
