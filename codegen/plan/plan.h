/*
 * How a gather will run. The planner decides all of it, and the printer only prints.
 *
 * The result is made in *blocks* of a few KiB. A block is one piece of the result, or a few such
 * *rows*. Its *microkernel* takes the source offset to be linear, and the borders, where it is not,
 * are fixed afterwards. In a large result, blocks are streamed out past the cache, most by way
 * of a *stage* on the stack, while the source of the next *slab* of blocks is prefetched.
 *
 * For example, floats of shape [32, 64, 56, 56] go from NCHW to NHWC, with AVX2:
 *
 * 1. nest.c merges h and w, which step together on both sides. That leaves three loops,
 *    n (32 steps, source stride 200704), hw (3136, stride 1) and c (64, stride 3136).
 * 2. microkernels.c tries each kind that fits. The last loop is far apart in the source and hw is
 *    contiguous, so a transpose fits, with tiles of 4 steps of hw by 8 of c. cost.c gives it 0.4
 *    cycles an element against 1.6 for exact loops.
 * 3. block.c takes all of c, and then as much of hw as fills 1 KiB: 4 steps.
 * 4. order.c puts n and then hw around the blocks.
 * 5. slab.c doubles the steps of hw in a slab until their source, 64 rows, would pass 64 KiB, and
 *    spreads the prefetches of the next slab over them.
 */
#ifndef MULLION_CODEGEN_PLAN_PLAN_H
#define MULLION_CODEGEN_PLAN_PLAN_H

#include "codegen/plan/nest.h"
#include "codegen/plan/network.h"
#include "codegen/plan/permutation.h"

enum {
    NO_LOOP = -1,
    CACHE_LINE_BYTES = 64,
    PAGE_BYTES = 4096 /* lines this far apart share a set of the first-level cache */
};

/* Bytes read for each that is written, from which reads hold a gather up as stores do. */
#define HEAVY_READS 0.45

typedef struct {
    int64_t microkernel_elements; /* a result with fewer gets exact loops alone */
    int64_t block_bytes;          /* the size that blocks aim for */
    int64_t slab_bytes;           /* of the source, the most to prefetch at a time */
    int64_t streaming_bytes;      /* of the result, from which stores go past the cache */
    int64_t threading_bytes;      /* of the result, from which OpenMP's threads are used */
} PlanLimits;

extern const PlanLimits USUAL_PLAN_LIMITS;

/* What the planner knows of an instruction set. */
typedef struct {
    int vector_bytes;
    bool picks_in_lanes;     /* it picks bytes by number within each 16-byte lane */
    int least_picked_across; /* bytes in the smallest unit that it picks from any lane; or 0 */
} VectorUnit;

typedef enum {
    MICROKERNEL_EXACT,     /* no microkernel: exact loops, which copy whole runs between borders */
    MICROKERNEL_RUNS,      /* short runs, each in one or a few moves */
    MICROKERNEL_TRANSPOSE, /* register tiles */
    MICROKERNEL_DEINTERLEAVE, /* a small stride in the source */
    MICROKERNEL_INTERLEAVE,   /* a small axis last in the result */
    MICROKERNEL_PERMUTE,      /* any short pattern, on processors that can pick units by number */
    MICROKERNEL_KIND_COUNT
} MicrokernelKind;

typedef struct {
    MicrokernelKind kind;
    int unit;        /* elements that move as one; more than 1 takes up the last loop */
    int source_loop; /* contiguous or dense in the source, if the microkernel makes use of such a
                        loop */
    /* The loops from this one on are contiguous in the result: the run, or the tile's columns. */
    int first_column_loop;
    int rows_apart; /* of a transpose: units from one row to the next in the source */
    bool spreads;   /* its units have 3 or 6 bytes, and are spread out to 4 or 8 for the network */
    bool dense_columns; /* of a transpose: several are on each line of the source */
    bool column_table;  /* the columns' offsets are looked up, not a multiple of one stride */
    int unrolled_steps; /* of the first column loop, whose tiles have constant offsets; or 0 */
    int vector_bytes;   /* the widest vector that the loops have room for */
    int short_steps;    /* of a loop that is too short to fill a lane, and so stores less; or 0 */
    bool paired;        /* of a de-interleave: each of two lanes is a whole pass of the last loop */
    int move_bytes;     /* MICROKERNEL_RUNS: a move that is wider than the run, or 0 */
    int narrow_loop;    /* then, the loop whose last step must not write past its run */
    int overread;       /* elements that it may load past the last that it needs */
    bool checks_columns; /* at the source's ends, it falls back by columns and not by blocks */
    Network network;
    const Permutation *permutation; /* the tile of MICROKERNEL_PERMUTE */
} Microkernel;

typedef struct {
    bool in_block;
    bool whole;    /* the microkernel needs every step of it */
    Sym tile;      /* steps in a block; NULL if a block has them all, or if it is not in blocks */
    int64_t least; /* a last tile with fewer steps joins the one before */
} LoopPlan;

typedef struct {
    Sym count, stride;
} Repeat;

typedef struct {
    int loop;   /* NO_LOOP: nothing is prefetched */
    int parent; /* the loop around it, or NO_LOOP */
    Sym steps;  /* of `loop`, in a slab */
    /* The slab's source is `streams` equal parts, which lie `apart` and are read side by side. */
    int streams;
    Sym apart;
    /* The first part: planes of rows of `span` elements, from `start` past the slab's first read.
     */
    Sym start, span;
    Repeat rows, planes;
    int bytes_per_line; /* of each part, prefetched for each line that is stored */
    /* A staged transpose may prefetch before each vector of its columns, and less as it stores. */
    int lines_per_strip, bytes_per_staged_line;
} Prefetch;

/* Windows that overlap far apart in the source, and are made together. order.c has an example. */
typedef struct {
    int windows, inner; /* the loops over them and inside one; or NO_LOOP */
    int64_t step;       /* of `inner`, from one window to the next */
} Overlap;

/* The value steps after a microkernel. */
typedef struct {
    int first_flat_loop; /* the loops from this one on run as one */
    bool *repeated;      /* for each operand: it is spelt out for a whole row, once a call */
} Changes;

typedef struct {
    const LoopNest *nest;
    PlanLimits limits;
    VectorUnit unit;
    Microkernel microkernel;
    Sym *strides; /* of each loop in the source, away from the borders */
    LoopPlan *loops;
    int row_loop; /* the block's one loop that is not contiguous in the result, or NO_LOOP */
    int64_t row_capacity; /* the most elements in a row */
    int64_t max_rows;
    int64_t joined_rows; /* with free sizes: rows of up to this length adjoin in the result; or 0 */
    VEC(int) order;      /* the loops around the blocks, outermost first */
    size_t group_level;  /* in the order: a thread passes over the loops from it on at once; or 0 */
    Overlap overlap;
    Prefetch prefetch;
    Changes changes;
    bool may_stream, may_thread;
    bool skips_stage;      /* where a block is whole lines, its microkernel streams them itself */
    bool needs_vectoriser; /* its speed rests on plain loops that the compiler must vectorise */
    double costs[MICROKERNEL_KIND_COUNT]; /* estimated cycles per element; 0 where a kind does not
                                             fit */
} Plan;

const Plan *plan_gather(const LoopNest *nest, const PlanLimits *limits, VectorUnit unit);

/* Lines for people. `loop_names` has one for each loop. */
const char *plan_explain(const Plan *plan, const char *const *loop_names);

/* The line of that which names the microkernel. */
const char *plan_explain_microkernel(const Plan *plan, const char *const *loop_names);

/* A flag for each loop: whether it is in the block. */
bool *plan_block_loops(const Plan *plan);

/* Whether the microkernel itself makes the elements that are beyond the remap's border. */
bool microkernel_has_border(const Microkernel *microkernel, int remap);
bool microkernel_has_network(const Microkernel *microkernel);

/* The stages of planning, each in a file of its own. */

/* Gives the plan its cheapest microkernel and its blocks. */
void plan_microkernel(Plan *plan);

/* Sets the tiles and the row loop for the plan's microkernel. False if the microkernel's loops do
 * not fit. */
bool plan_blocks(Plan *plan);
void plan_order(Plan *plan);

/* The place in the order of the loop that goes from slab to slab, which is `first_free` or later.
 */
size_t plan_slab_level(const Plan *plan, size_t first_free);
void plan_prefetch(Plan *plan, size_t level, size_t first_free);
void plan_groups(Plan *plan);

void plan_changes(Plan *plan);

/* queries.c */

int plan_source_bytes(const Plan *plan);
int plan_result_bytes(const Plan *plan);

/* The last loop that is not taken up by the microkernel's unit. */
int plan_last_loop(const Plan *plan);

/* The loop along which a de-interleave or an interleave fills its vectors. */
int plan_vector_loop(const Plan *plan);

/* About how many elements of the source there are for each of the result, up to 1. */
double plan_read_share(const Plan *plan);

/* Steps of the loop in a block, at the typical sizes. */
double plan_typical_steps(const Plan *plan, int loop);
double plan_typical_tiles(const Plan *plan, int loop);

/* In the source, without its sign. */
double plan_typical_stride(const Plan *plan, int loop);

/* Of a loop around the blocks. An overlap's inner loop covers all the windows. */
Sym plan_outer_extent(const Plan *plan, int loop);

/* Whether windows that are `step` apart start or end inside a tile of their inner loop. */
bool plan_overlap_cuts_tiles(const Plan *plan, int inner, int64_t step);

/* How many loops of the order are shared out among threads: those outside an overlap's windows. */
size_t plan_shared_levels(const Plan *plan);

/* Highest key first. Equal ones keep their order. */
void plan_sort_loops(const Plan *plan, int *loops, size_t count, double key(const Plan *, int));

#endif
