/*
 * The loops of scatter_add. Threads each own a band of one axis of the image and pass over the
 * rest, so an element gets its addends in the same order however many threads there are.
 */
#ifndef MULLION_CODEGEN_SCATTER_PLAN_H
#define MULLION_CODEGEN_SCATTER_PLAN_H

#include "codegen/target.h"

typedef struct {
    VEC(IndexLoop) loops; /* outermost first */
    Sym from, to;         /* offsets into the windows and the image */
    size_t *bend_depths;  /* for each of the map's bends, the loops that must be open to know it */

    Sym band, band_extent; /* a coordinate of the image; NULL if one thread must do it all */
    size_t band_depth;

    Sym ahead; /* where in the windows to prefetch as much as the innermost loop reads; or NULL */

    /* Where no bend of the innermost loop bends; NULL if that is not one run of it. */
    Sym interior_begin, interior_end, interior_to;
    Sym all_interior; /* for a short loop, which is not split: whether the run is all of it */
    bool has_border;  /* elements outside that run are added too */
} ScatterPlan;

ScatterPlan scatter_plan(const Target *target, const Variant *variant);

#endif
