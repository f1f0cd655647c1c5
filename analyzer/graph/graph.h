/*
 * The steps of one run, and which write each of them sees.
 *
 * A step that allocates owns a storage, and views share it. A write is a step too, and makes a new
 * version of its storage. A tensor that was made before the write is out of date, so the next step
 * to use it gets an implicit step in between, which has the same layout and sees the new version:
 *
 *     y = x.clone()     1  clone of 0
 *     y[:, 0] = 0       2  index of 1
 *                       3  fill_ of 2, a write to the storage of 1
 *     return y * 2      4  changed of 1, which sees 3
 *                       5  mul of 4
 *
 * So a step's elements follow from its operands alone, whatever runs later.
 */
#ifndef MULLION_GRAPH_GRAPH_H
#define MULLION_GRAPH_GRAPH_H

#include "analyzer/graph/step.h"

/* What came of listing the values of a tensor whose sizes are all fixed. */
typedef struct {
    const Step *step;
    const Constant *constant; /* NULL if they are not known, or too many */
} ListedStep;

typedef struct {
    Arena *arena;
    VEC(Step *) steps;    /* by id */
    Steps writes;         /* in the order in which they ran */
    Steps layout_reads;   /* each tensor whose strides, offset or identity the code asked for */
    const TurnCase *turn; /* for the steps that are added now, as is `loop_start` */
    int loop_start;
    bool has_counted_loop; /* a loop over numbers has begun, perhaps to have no turn */
    bool has_summary;      /* some step has a `turn` */
    bool has_layers;       /* one has run on data, so the code is a model */
    bool has_halves;       /* a summary has rounded them all one way */
    Span split_loop;       /* an unrolled one whose many lengths have split the sizes; or none */
    VEC(ListedStep) listed;
    int64_t listing_work; /* the cells that listing values has gone through */
} Graph;

Graph *graph_new(Arena *arena);

/* Keeps a copy of the step. It fills in the id, the owner, the write that it sees and `has_data`.
 */
Step *graph_add(Graph *graph, const Step *step);

/* The tensor as it is now: the step itself, unless its storage has been written to since. */
const Step *graph_current(Graph *graph, const Step *step);

/* An input besides the first on which the step's values depend, or NULL. */
const Step *graph_further_input(const Graph *graph, const Step *step);

/* The steps that reports number. */
typedef struct {
    Steps chain;  /* the input, and the steps that lead to the last one by way of `previous` */
    Steps others; /* the first to run at each other place in the code */
} Numbering;

/*
 * Ends the run: numbers the steps, and tells each its readers. The chain comes first, then
 * `skipped` numbers that no step has, then the others. `last` is NULL if there is no step.
 */
Numbering graph_finish(Graph *graph, const Step *last, int skipped);

#endif
