/* Steps that reorder, add or drop whole axes. All are views. */
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"

bool step_alias(Call *call) {
    (void)call;
    return true;
}

bool step_reverse_axes(Call *call) {
    int order[MAX_RANK] = {0};
    for (int axis = 0; axis < call_rank(call); axis++) {
        order[axis] = call_rank(call) - 1 - axis;
    }
    call_permute(call, order);
    return true;
}

bool step_permute(Call *call) {
    const Arg *dims = &call->args[0];
    if (call->numpy && arg_is_none(dims)) {
        return step_reverse_axes(call);
    }
    AxisList order;
    if (arg_item_count(dims) != (size_t)call_rank(call)) {
        call_invalid(call, "`%s` lists %zu %s, but the tensor has %d", call->op->label,
                     arg_item_count(dims), arg_item_count(dims) == 1 ? "axis" : "axes",
                     call_rank(call));
        return call_label(call, "the shape is %s", shape_text(call->arena, &call->tensor.shape));
    }
    if (!arg_axes_of(call, dims, call_rank(call), &order)) {
        return false;
    }
    call_permute(call, order.items);
    return true;
}

bool step_transpose(Call *call) {
    int a = 0;
    int b = 0;
    if (!arg_axis_or_scalar(call, &call->args[0], &a) ||
        !arg_axis_or_scalar(call, &call->args[1], &b)) {
        return false;
    }
    call_swap_axes(call, a, b);
    return true;
}

bool step_t(Call *call) {
    return call_need_rank(call, 0, 2) && step_reverse_axes(call);
}

bool step_matrix_transpose(Call *call) {
    if (call_rank(call) == 0 && !call->numpy) {
        return true;
    }
    if (!call_need_rank(call, 2, MAX_RANK)) {
        return false;
    }
    call_swap_axes(call, call_rank(call) - 2, call_rank(call) - 1);
    return true;
}

bool step_movedim(Call *call) {
    AxisList from;
    AxisList to;
    if (!arg_axes(call, &call->args[0], &from) || !arg_axes(call, &call->args[1], &to)) {
        return false;
    }
    if (from.count != to.count) {
        return call_invalid(call, "`source` names %d axes, but `destination` names %d", from.count,
                            to.count);
    }
    int order[MAX_RANK] = {0};
    for (int i = 0; i < from.count; i++) {
        order[to.items[i]] = from.items[i];
    }
    for (int axis = 0, next = 0; axis < call_rank(call); axis++) {
        if (!(to.mask >> axis & 1)) {
            while (from.mask >> next & 1) {
                next++;
            }
            order[axis] = next++;
        }
    }
    call_permute(call, order);
    return true;
}

bool step_squeeze(Call *call) {
    AxisList axes = {0};
    if (!arg_names_no_axis(call, &call->args[0]) && !arg_axes(call, &call->args[0], &axes)) {
        return false;
    }
    uint32_t dropped = 0;
    for (int i = 0; i < axes.count; i++) {
        int axis = axes.items[i];
        if (call_decide(call, sym_eq_int(call_size(call, axis), 1))) {
            dropped |= 1U << axis;
        } else if (call->numpy && !arg_is_none(&call->args[0])) {
            return call_invalid(call, "cannot squeeze axis %d, whose size is %s", axis,
                                sym_text(call_size(call, axis)));
        }
    }
    call_drop_axes(call, dropped);
    return true;
}

bool step_unsqueeze(Call *call) {
    const Arg *dim = &call->args[0];
    if (dim->kind == ARG_SEQUENCE && (!call->numpy || dim->count > MAX_RANK)) {
        return arg_refuse(call, dim, "an integer");
    }
    int rank = call_rank(call) + (int)arg_item_count(dim);
    AxisList axes;
    bool done = call_allow_rank(call, rank) && arg_axes_of(call, dim, rank, &axes);
    for (int axis = 0; done && axis < rank; axis++) {
        done = !(axes.mask >> axis & 1) || call_insert_axis(call, axis);
    }
    return done;
}

bool step_at_least(Call *call) {
    while (call_rank(call) < call->op->variant) {
        call_insert_axis(call, call_rank(call) == 2 ? 2 : 0);
    }
    return true;
}
