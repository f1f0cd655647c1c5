/* The order of scatter_add's loops, and the blocks that they are cut into. */
#ifndef MULLION_CODEGEN_SCATTER_ORDER_H
#define MULLION_CODEGEN_SCATTER_ORDER_H

#include "codegen/target.h"

enum {
    SCATTER_SHORT_LOOP = 8, /* fewer rounds do not fill a vector */
    SCATTER_LONG_LOOP = 16
};

/* A loop that is cut comes twice: once over its blocks, and once inside a block. */
typedef struct {
    Sym index, extent;
    int axis;               /* of the result */
    Sym from_step, to_step; /* what a round adds to the two offsets, away from the borders */
    int64_t block;          /* its rounds in a block; 0 for all */
    Sym first;              /* if it is cut, an index for the round at which the block starts */
    bool counts_blocks;
} ScatterLoop;

/*
 * Where the last loop strides through the windows, a block of them is first transposed onto the
 * stack. Its columns are rounds of that loop, and its rows are rounds of the loops that follow it
 * in the windows.
 */
typedef struct {
    size_t depth;  /* the loops outside it */
    int64_t width; /* elements from one row to the next; 0 if there is no stage */
    int64_t most_rows, most_columns;
    int64_t length; /* of its array, which has at least the 4 rows of a tile */
    Sym corner;     /* in the windows, of row 0 and column 0 */
    Sym rows, row;  /* how many this block has, and the one that the loops are at */
} ScatterStage;

typedef struct {
    VEC(ScatterLoop) loops; /* outermost first */
    size_t outer_loops;     /* those outside a block */
    Sym from, to;           /* offsets into the windows and the image */
    Sym straight_to;        /* `to`, as if there were no borders */
    bool prefetches;        /* each block does, for the next */
    ScatterStage stage;
    /* The last loop is a run in the image, the one before it is one in the windows, and neither
     * meets a border. Their tiles are transposed and added at once, with no stage. */
    bool transposes;
} ScatterOrder;

ScatterOrder scatter_order(const Target *target, const Variant *variant);

/* The first round of a loop inside a block, and the one after its last. */
Sym scatter_loop_begin(const ScatterLoop *loop);
Sym scatter_loop_end(const ScatterLoop *loop);

#endif
