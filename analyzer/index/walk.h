/* Follows an element backwards through a route, from its index in the result to its source. */
#ifndef MULLION_INDEX_WALK_H
#define MULLION_INDEX_WALK_H

#include "analyzer/index/remap.h"
#include "analyzer/index/route.h"

/* Where its REMAP_FILL is outside, the element is `fill`. */
typedef struct {
    Variable *remap;
    Scalar fill;
    DType dtype;
    size_t changes_after; /* how many of the walk's changes the fill undergoes */
    bool selects;         /* there is no fill: the element is that of a later branch of the tree */
} Guard;

typedef struct {
    const ValueChange *value;
    Form constant_offset; /* 0 for a number */
} WalkChange;

typedef struct {
    bool opaque_is_identity; /* where it keeps the shape, as `expect` takes it */
    bool all_padding_fills;  /* so that an element is data just where all guards are inside */
    bool sums; /* an overlapping fold gets a loop over its terms, and is not refused */
    bool counts_halves;
    bool needs_no_formulas;
} WalkOptions;

typedef struct Walk {
    Nest *nest;
    WalkOptions options;
    Form at[MAX_RANK]; /* the index in the tensor that has been reached */
    Form half;         /* which half, while that tensor is complex and halves are counted */
    bool only_offset;  /* as_strided has led into an input with holes: `at` says nothing */
    Form offset;       /* into the input's storage, if only_offset */
    bool reads_nothing;
    VEC(Guard) guards;       /* from the result back */
    VEC(WalkChange) changes; /* from the result back */
    VEC(Variable *) summed;  /* loops over the terms of overlapping folds, from the result back */
    const struct Walk *shares_sums_with;
    const struct TurnValue *turn; /* the indices of the loops that it has gone into */
    NotAGather failure;
} Walk;

#define TOO_INTRICATE "too many pads and uneven reshapes follow it"

/* Whether view_as_real or view_as_complex is on the route. */
bool route_has_halves(Route route);

/* Starts with a new loop for each axis. A copy of the result can start a second walk. */
Walk walk_start(Nest *nest, const Shape *shape, DType dtype, WalkOptions options);

/* Gives false and sets `failure` if some link is no gather. */
bool walk_back(Walk *walk, Route route);

/* Nothing is left to follow, as when an empty tensor is padded. */
void walk_stop_reading(Walk *walk);

/* After walking to the input: the place in its storage, in halves if they are counted. */
Form walk_offset(const Walk *walk, const Tensor *input);

/* That all guards are inside, with `values` from nest_close. */
Sym walk_reads(const Walk *walk, const Sym *values);
Sym guard_is_inside(const Guard *guard, const Sym *values);

/* Lists the axes of a tensor without holes or overlap from the innermost out. */
bool dense_axis_order(const Nest *nest, const Tensor *tensor, int *order);

#endif
