/*
 * One operation while it runs. Its function reads the arguments, and turns `tensor` from the source
 * into the result with the moves below, each of which is recorded. It starts out as a view.
 */
#ifndef MULLION_OPS_CALL_H
#define MULLION_OPS_CALL_H

#include "analyzer/ops/table.h"
#include "analyzer/sym/print.h"

enum {
    MAX_PARAMETERS = 10
};

struct Call {
    OpRun *run;
    Arena *arena;
    Path *path;
    SymPool *pool;
    const Op *op;
    Site site;
    Arg args[MAX_PARAMETERS]; /* in the signature's order; each has its name as its keyword */
    const Step *source;       /* NULL for an input and for a new tensor */
    Sym spare, workspace;     /* as in Step */
    Steps operands;           /* the other tensors that it reads */
    bool numpy;               /* NumPy's meaning holds, and the result is an ndarray */
    bool read_only;           /* as in Step; a copy never is */
    Tensor tensor;
    Effect effect;
    Moves moves;
    uint32_t inferred; /* for the move of a reshape that is given a -1 */
    VEC(Arg) pieces;   /* the results of a function that has several */
    bool has_pieces;
    Raise *raise;
};

static inline int call_rank(const Call *call) {
    return call->tensor.shape.rank;
}

static inline Sym call_size(const Call *call, int axis) {
    return call->tensor.shape.sizes[axis];
}

static inline Sym call_int(const Call *call, Wide value) {
    return sym_int(call->pool, value);
}

static inline bool call_decide(const Call *call, Sym condition) {
    return path_decide(call->path, condition);
}

/* `a / b` rounded up, for a positive `b`. */
static inline Sym call_divide_up(const Call *call, Sym a, Sym b) {
    return sym_exact_div(a, b) ? path_floor_div(call->path, a, b) : sym_ceil_div(a, b);
}

Call call_start(OpRun *run, const Op *op, Site site);

/* The call goes on as another operation, as `max(other)` does as `maximum`. */
void call_act_as(Call *call, const char *label, unsigned traits, int variant);

/* Makes the step the call's source. */
void call_start_from(Call *call, const Step *source);

/* Failing. Each returns false. */

/* PyTorch would raise. */
bool call_raise(Call *call, RaiseKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
bool call_invalid(Call *call, const char *format, ...) PRINTF_LIKE(2, 3);

/* Mullion cannot follow the call, at the argument if that is not NULL. */
bool call_refuse(Call *call, const Arg *arg, const char *format, ...) PRINTF_LIKE(3, 4);

/* These add to the failure that has just been reported. */
bool call_label(Call *call, const char *format, ...) PRINTF_LIKE(2, 3);
bool call_help(Call *call, const char *format, ...) PRINTF_LIKE(2, 3);

/* Raises size-overflow unless the value fits in 63 bits. */
bool call_check_fits(Call *call, Sym value, const char *what);

/* Refuses a result with more than MAX_RANK axes. */
bool call_allow_rank(Call *call, int rank);

/* Raises unless the tensor's rank is within the bounds. */
bool call_need_rank(Call *call, int lowest, int highest);

/* Moving. */

/* Records a move and takes on its shape. The strides are the caller's to set. */
Move *call_move(Call *call, MoveKind kind, int axis, const Shape *to);

/* The same, for a move that changes one size. */
Move *call_resize(Call *call, MoveKind kind, int axis, Sym size);

void call_permute(Call *call, const int *order);
void call_swap_axes(Call *call, int a, int b);
void call_slice(Call *call, int axis, Sym start, Sym step, Sym length);
void call_select(Call *call, int axis, Sym index);
bool call_window(Call *call, int axis, WindowShape window, Sym count);
void call_pad(Call *call, int axis, Sym before, Sym after, PadMode mode, Scalar fill);
bool call_insert_axis(Call *call, int axis);

/* Drops the axes in the mask, which have size 1. */
void call_drop_axes(Call *call, uint32_t axes);

/* A reshape within a step that copies, where strides do not matter. */
void call_regroup(Call *call, const Shape *shape);

/* Finishing. */

/* The step so far, as a result. NULL after raising size-overflow. */
const Step *call_step(Call *call);

/* Adds the tensor to the results, and starts again from the source. */
bool call_emit_piece(Call *call);

#endif
