/*
 * An index map as the planner sees it: merged loops, and each position as a table of coefficients.
 *
 * The variables of a nest are its loops, in the result's order, and then its remaps.
 */
#ifndef MULLION_CODEGEN_PLAN_NEST_H
#define MULLION_CODEGEN_PLAN_NEST_H

#include "analyzer/index/map.h"

/* constant + the sum of coefficients[v] * variable v. Each Sym depends on sizes alone. */
typedef struct {
    Sym constant;
    Sym *coefficients;
} Linear;

typedef struct {
    Sym index; /* the map's, or NULL in the loop of a result with one element */
    Sym extent;
    Sym result_stride;
    int first_part, last_part; /* the map's loops that were merged into it */
    bool hard;                 /* it feeds a hard remap */
} NestLoop;

/* A soft remap equals its position except at a border, so a kernel may ignore it and fix later. */
typedef struct {
    const IndexRemap *source;
    Linear position;
    bool hard;
    bool *depends; /* on each loop, directly or through other remaps */
} Remap;

typedef struct {
    Arena *arena;
    const IndexMap *map;
    Path *path;
    Point typical;
    NestLoop *loops;
    Remap *remaps;
    int loop_count, remap_count; /* there is at least one loop */
    Linear offset;
    VEC(Linear) operands; /* the offset into each constant tensor, in the order of the changes */
    int ranged_loops;     /* the leading loops that a run of windows cuts */
    Sym steps_per_window; /* of those loops */
} LoopNest;

const LoopNest *nest_of_map(Arena *arena, Path *path, const IndexMap *map, int window_axes,
                            Point typical);

int nest_variables(const LoopNest *nest);
Sym nest_elements(const LoopNest *nest);

/* The value at the typical sizes. It guides choices, and no result depends on it. */
double nest_typical(const LoopNest *nest, Sym e);

/* Steps that a loop has at most sizes: a kernel that needs more would too often find no room. */
double nest_dependable_steps(const LoopNest *nest, int loop);
bool nest_equal(const LoopNest *nest, Sym a, Sym b);

/* Whether the remap depends on any of the loops that are set in `loops`. */
bool remap_depends_on(const LoopNest *nest, const Remap *remap, const bool *loops);
bool linear_has(Linear linear, int variable);

/* With each soft remap that depends on `loops` replaced by its position. NULL: every soft remap. */
Linear nest_straighten(const LoopNest *nest, Linear linear, const bool *loops);

#endif
