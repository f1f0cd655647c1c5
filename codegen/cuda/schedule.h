/*
 * How a gather's loops are dealt out to a GPU's threads. The result is seen as a matrix: the loops
 * before `split` count its rows and the rest its columns. The choices rest on the typical sizes and
 * bear only on speed, but for the three flags after `is_tiled`, which are proved.
 */
#ifndef MULLION_CODEGEN_CUDA_SCHEDULE_H
#define MULLION_CODEGEN_CUDA_SCHEDULE_H

#include "codegen/plain/nest.h"

enum {
    CUDA_THREADS = 256, /* in a block, as in kernels.cu.in */
    CUDA_WARP = 32,
    PACK_BYTES = 16
};

typedef struct {
    size_t split;
    bool is_tiled; /* through shared memory; else each thread reads what it writes */

    bool is_even; /* no pack of any range of windows, or no tile, passes the end of a row */

    int packs;     /* direct: packs of 16 bytes for each thread */
    int run;       /* elements of a pack that are neighbours in the source, away from borders */
    bool runs_fit; /* no run passes the end of the innermost loop */

    int rows, columns, pitch; /* tiled: of a tile, in elements */
    int lanes;                /* threads along each row, which take turns over its columns */
    bool never_carries;       /* a turn adds the same to each loop's index, for every thread */
} CudaSchedule;

/* `window_len` counts what the map counts. */
CudaSchedule cuda_schedule(const PlainNest *nest, Sym window_len, Point typical);

/* What a step of the innermost loop adds to a form away from the borders; NULL if that varies. */
Sym cuda_slope(const PlainNest *nest, Sym form);

/* A line for `gen --explain`. */
const char *cuda_schedule_text(Arena *arena, const CudaSchedule *schedule);

#endif
