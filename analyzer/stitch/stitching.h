/* The windows that a trace ends in, and what a spec's `stitch` adds to it. */
#ifndef MULLION_STITCH_STITCHING_H
#define MULLION_STITCH_STITCHING_H

#include "analyzer/interpreter/trace.h"
#include "analyzer/stitch/canvas.h"

/* The tensor that `gen` gathers: the result, or what a last reduction or save is given. */
const Step *gathered_step(const Trace *trace);

/* How many leading axes of it count windows, by `window_rank` or else by what its axes mean. Gives
 * -1 and sets the error if `window_rank` does not fit the result. */
int window_axes_of(Arena *arena, Path *path, const Spec *spec, const Trace *trace, Error *error);

typedef struct Stitching {
    const Canvas *canvas;
    Path *path;                    /* the sizes that the canvas is for */
    Sym sizes;                     /* those of them that the trace is for */
    Sym whole_bytes, banded_bytes; /* scratch, and the image or one band of it */
    Sym held_bytes;                /* the one of the two that the spec chose */
    Sym tile_bytes;                /* the model's output for one window */
} Stitching;

/* The trace with `stitching` set, if the spec has `stitch` and the windows can be stitched. */
const Trace *stitching_added(Arena *arena, const Spec *spec, Path *path, const Trace *trace);

/* The stitching of a part, at one of its points, at which alone `just_there` holds. */
const Trace *stitching_added_at(Arena *arena, const Trace *trace, const Stitching *of_part,
                                Point point, Sym just_there);

/* The bytes that the stitcher holds from before the first step until after the last; or 0. */
Sym stitcher_bytes(const Trace *trace);

#endif
