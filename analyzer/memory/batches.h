/* What generated code needs in memory: for the whole result at once, or a batch of windows. */
#ifndef MULLION_MEMORY_BATCHES_H
#define MULLION_MEMORY_BATCHES_H

#include "analyzer/interpreter/trace.h"

typedef struct {
    bool is_gather;  /* if not, or if the chain raises, the rest is zero */
    int window_axes; /* leading axes of the result that count windows */
    Wide window_count, window_bytes;
    Wide gather_peak_bytes; /* the input and the whole result */
    Wide single_peak_bytes; /* the input and one window */
    Wide largest_batch;     /* windows that fit the budget beside the input, up to all; may be 0 */
    Wide batch_peak_bytes;  /* the input and that batch */

    /* With `stitch`, those peaks have the stitcher in them, and a batch the model's outputs too. */
    bool is_stitched;
    Wide output_bytes;                        /* for one window */
    Wide whole_bytes, banded_bytes;           /* the stitcher's, with the image or a band of it */
    Wide whole_peak_bytes, banded_peak_bytes; /* in batches of one */
} Batches;

/* For a trace at fixed sizes. */
Batches batches_of(const Spec *spec, Path *path, const Trace *trace);

#endif
