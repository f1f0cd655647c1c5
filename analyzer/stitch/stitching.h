/* What a spec's `stitch` adds to a trace: the stitcher's memory, and the holes that a margin
 * leaves.
 */
#ifndef MULLION_STITCH_STITCHING_H
#define MULLION_STITCH_STITCHING_H

#include "analyzer/stitch/canvas.h"
#include "analyzer/verdicts/analysis.h"

typedef struct Stitching {
    const Canvas *canvas;
    Path *path;                    /* the sizes that the canvas is for */
    Sym sizes;                     /* those of them that the trace is for */
    Sym whole_bytes, banded_bytes; /* scratch, and the image or one band of it */
    Sym held_bytes;                /* the one of the two that the spec chose */
    Sym tile_bytes;                /* the model's output for one window */
} Stitching;

/* The trace with `stitching` set, if the spec has `stitch` and the windows can be stitched. */
const Trace *stitching_added(const Analysis *analysis, Path *path, const Trace *trace);

/* The same for a trace at fixed sizes. It takes the canvas of their part, as generated code does.
 */
const Trace *stitching_added_at(const Analysis *analysis, const int64_t *sizes, const Trace *trace);

/* The bytes that the stitcher holds from before the first step until after the last; or 0. */
Sym stitcher_bytes(const Trace *trace);

/* The remark of `over-budget`, reworded if the stitcher is what takes `live` over the budget. */
Remark stitcher_over_budget(const RuleRun *run, Sym live, Remark remark);

/* The condition under which `margin` leaves holes, which are a `gap`; NULL if it cannot be told. */
Sym margin_leaves_holes(const RuleRun *run);

/* At fixed sizes. False if there is no hole. */
bool margin_describe_holes(const RuleRun *run, Remark *remark);

#endif
