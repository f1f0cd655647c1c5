/* Steps that reduce axes: sum, mean, max and their like. */
#include "analyzer/numbers/promote.h"
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values/values.h"

static bool picks_an_element(Reduction reduction) {
    return reduction == REDUCE_MAX || reduction == REDUCE_MIN;
}

static bool choose_reduced_dtype(Call *call, Reduction reduction, const Arg *requested) {
    DType *dtype = &call->tensor.dtype;
    if (requested && !arg_is_none(requested)) {
        if (!arg_dtype(call, requested, dtype)) {
            return false;
        }
    } else if ((reduction == REDUCE_SUM || reduction == REDUCE_PRODUCT) &&
               !dtype_is_inexact(*dtype)) {
        *dtype = call->numpy && dtype_kind(*dtype) == NUMBER_UNSIGNED ? DTYPE_UINT64 : DTYPE_INT64;
    } else if (reduction == REDUCE_MEAN && call->numpy && !dtype_is_inexact(*dtype)) {
        *dtype = DTYPE_FLOAT64;
    }
    /* No kernel is missing here: PyTorch gives such a mean no dtype. */
    if (reduction == REDUCE_MEAN && !call->numpy && !dtype_is_inexact(*dtype)) {
        call_invalid(call, "a mean needs floats, not %s", dtype_name(*dtype));
        return call_help(call, "pass `dtype=torch.float32`, or call `float()` first");
    }
    return true;
}

bool call_reduce_axes(Call *call, uint32_t axes, Reduction reduction, const Arg *dtype) {
    Shape to = call->tensor.shape;
    for (int axis = 0; axis < to.rank; axis++) {
        if (!(axes >> axis & 1)) {
            continue;
        }
        if (picks_an_element(reduction) && call_decide(call, sym_eq_int(to.sizes[axis], 0))) {
            return call_invalid(call, "axis %d is empty, so it has no largest or smallest element",
                                axis);
        }
        to.sizes[axis] = call_int(call, 1);
    }
    Move *move = call_move(call, MOVE_REDUCE, 0, &to);
    move->reduce.axes = axes;
    move->reduce.kind = reduction;
    move->reduce.from = call->tensor.dtype;
    Tensor operand = call->tensor;
    if (!choose_reduced_dtype(call, reduction, dtype)) {
        return false;
    }
    move->reduce.to = call->tensor.dtype;
    return call->numpy ? allocate_elementwise(call, &operand, 1) : allocate_contiguous(call);
}

/* The arguments are dim and keepdim. To PyTorch, an empty list of axes means all of them. */
static bool reduce_as_asked(Call *call, Reduction reduction, const Arg *dtype) {
    const Arg *dim = &call->args[0];
    AxisList axes;
    bool keep = false;
    bool means_all = call->numpy ? reduction != REDUCE_MEAN && arg_names_no_axis(call, dim)
                                 : arg_item_count(dim) == 0;
    if (!arg_axes(call, means_all ? &(Arg){.kind = ARG_NONE} : dim, &axes) ||
        !arg_flag(call, &call->args[1], &keep) ||
        !call_reduce_axes(call, axes.mask, reduction, dtype)) {
        return false;
    }
    call_drop_axes(call, keep ? 0 : axes.mask);
    return true;
}

bool step_reduce(Call *call) {
    Reduction reduction = (Reduction)call->op->variant;
    return reduce_as_asked(call, reduction, picks_an_element(reduction) ? NULL : &call->args[2]);
}

bool step_extreme(Call *call) {
    Reduction reduction = (Reduction)call->op->variant;
    const Arg *dim = &call->args[0];
    if (arg_is_none(dim)) {
        return reduce_as_asked(call, reduction, NULL);
    }
    if (dim->kind == ARG_TENSOR) {
        bool is_max = reduction == REDUCE_MAX;
        call_act_as(call, is_max ? "maximum" : "minimum", 0,
                    is_max ? VALUE_AT_LEAST : VALUE_AT_MOST);
        return step_extremum(call);
    }
    if (dim->kind != ARG_INT) {
        return arg_refuse(call, dim, "an integer");
    }
    call->has_pieces = true;
    if (!reduce_as_asked(call, reduction, NULL) || !call_emit_piece(call)) {
        return false;
    }
    call->tensor.dtype = DTYPE_INT64;
    return reduce_as_asked(call, reduction, NULL) && call_emit_piece(call);
}
