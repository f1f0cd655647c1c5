/*
 * The loops of scatter_add. Threads each own a band of one axis of the image and pass over the
 * rest, so an element gets its addends in the same order however many threads there are.
 */
#ifndef MULLION_CODEGEN_SCATTER_PLAN_H
#define MULLION_CODEGEN_SCATTER_PLAN_H

#include "codegen/target.h"

/*
 * Where the innermost loop strides through the windows, a block of them is first transposed onto
 * the stack. Its columns are rounds of that loop, and its rows are rounds of all the loops that
 * follow it in the windows. The loop over blocks of columns goes outside those.
 */
typedef struct {
    Sym stride; /* between columns, which is the number of rows in all; NULL if there is no stage */
    Sym corner; /* in the windows, of row 0 and column 0 */
    Sym row;    /* in terms of the loops */
    size_t depth; /* the loops outside the one over blocks */
    int64_t most_rows, most_columns;
    bool warms_next_block; /* else, since a block is too large for that, the next rows */
} ScatterStage;

enum {
    SCATTER_STAGE_BYTES = 8192
};

typedef struct {
    VEC(IndexLoop) loops; /* outermost first */
    Sym from, to;         /* offsets into the windows and the image */
    size_t *remap_depths; /* for each of the map's remaps, the loops that must be open to know it */

    Sym band, band_extent; /* a coordinate of the image; NULL if one thread must do it all */
    size_t band_depth;

    Sym image_ahead; /* from a run to one that comes a little later */
    ScatterStage stage;
    bool interleaves; /* the last loop is a pixel's few channels, and the last two test nothing */

    /* Where no remap of the innermost loop remaps; NULL if that is not one run of it. */
    Sym interior_begin, interior_end, interior_to;
    Sym all_interior; /* for a short loop, which is not split: whether the run is all of it */
    bool has_border;  /* elements outside that run are added too */
} ScatterPlan;

ScatterPlan scatter_plan(const Target *target, const Variant *variant);

#endif
