/*
 * The loops of scatter_add. Threads each own a band of one axis of the image and skip the rest, so
 * an element gets its addends in the same order however many threads there are.
 */
#ifndef MULLION_CODEGEN_SCATTER_PLAN_H
#define MULLION_CODEGEN_SCATTER_PLAN_H

#include "codegen/entry/scatter_order.h"

typedef struct {
    ScatterOrder order;
    size_t *remap_depths; /* for each of the map's remaps, the loops that must be open to know it */

    Sym band, band_extent; /* a coordinate of the image; NULL if one thread must do it all */
    size_t band_depth;

    bool interleaves; /* the last loop is a pixel's few channels, and the last two test nothing */

    /* The rounds of the last loop that meet no border; NULL if they are not one run. */
    Sym interior_begin, interior_end, interior_to;
    Sym all_interior; /* for a short loop, which is not split: whether the run is all of it */
    bool has_border;  /* elements outside that run are added too */
} ScatterPlan;

ScatterPlan scatter_plan(const Target *target, const Variant *variant);

#endif
