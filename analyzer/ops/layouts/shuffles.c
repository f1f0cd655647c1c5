/* Steps that copy the elements into another order: roll, flip, rot90 and the shuffles. */
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/layouts/layouts.h"
#include "analyzer/ops/strides.h"

static void record_roll(Call *call, int axis, Sym shift) {
    call_resize(call, MOVE_ROLL, axis, call_size(call, axis))->shift = shift;
}

/* PyTorch joins two slices with `cat`, which keeps channels-last only if both look like it. */
static bool roll_axis(Call *call, const Arg *dim, Sym shift) {
    Tensor old = call->tensor;
    bool is_empty = call_decide(call, shape_is_empty(call->pool, &old.shape));
    int axis = 0;
    if ((call->numpy || !is_empty) && !arg_axis(call, dim, &axis)) {
        return false;
    }
    if (is_empty) {
        return allocate_like(call, &old);
    }
    Sym size = call_size(call, axis);
    record_roll(call, axis, shift);
    if (call->numpy) {
        return allocate_like(call, &old);
    }
    Sym channels_last = sym_bool(call->pool, old.shape.rank == 4 || old.shape.rank == 5);
    for (int half = 0; half < 2 && !sym_is_false(channels_last); half++) {
        Sym head = path_mod(call->path, sym_neg(shift), size);
        old.shape.sizes[axis] = half == 0 ? head : sym_sub(size, head);
        channels_last = sym_and(channels_last, tensor_looks_channels_last(&old));
    }
    return allocate_channels_last_if(call, channels_last);
}

static bool roll_flattened(Call *call, Sym shift) {
    Shape shape = call->tensor.shape;
    call_regroup(call, &(Shape){1, {shape_elements(call->pool, &shape)}});
    if (!call_decide(call, shape_is_empty(call->pool, &shape))) {
        record_roll(call, 0, shift);
    }
    call_regroup(call, &shape);
    return allocate_contiguous(call);
}

bool step_roll(Call *call) {
    const Arg *dims = &call->args[1];
    size_t axis_count = arg_is_none(dims) ? 0 : arg_item_count(dims);
    Integers shifts;
    if (!arg_integers(call, &call->args[0], &shifts)) {
        return false;
    }
    if (axis_count == 0 && (shifts.count == 1 || call->numpy)) {
        Sym total = call_int(call, 0);
        for (int i = 0; i < shifts.count; i++) {
            total = sym_add(total, shifts.items[i]);
        }
        return roll_flattened(call, total);
    }
    size_t shift_count = (size_t)shifts.count;
    bool broadcasts =
        call->numpy && (axis_count == 1 || shift_count == 1) && axis_count <= MAX_RANK;
    if (shift_count == 0 || axis_count == 0 || (shift_count != axis_count && !broadcasts)) {
        return call_invalid(call, "`roll` has %zu shift%s for %zu %s", shift_count,
                            str_plural(shifts.count), axis_count,
                            axis_count == 1 ? "axis" : "axes");
    }
    bool done = true;
    for (size_t i = 0; done && (i < shift_count || i < axis_count); i++) {
        Arg dim = arg_item(dims, i % axis_count);
        done = roll_axis(call, &dim, shifts.items[i % shift_count]);
    }
    return done;
}

/* NumPy flips with negative strides. PyTorch has none, so it copies. */
static bool flip_axes(Call *call, uint32_t axes) {
    Tensor old = call->tensor;
    for (int axis = 0; axis < call_rank(call); axis++) {
        if (axes >> axis & 1) {
            Sym size = call_size(call, axis);
            call_slice(call, axis, sym_add_int(size, -1), call_int(call, -1), size);
        }
    }
    return call->numpy || allocate_like(call, &old);
}

bool step_flip(Call *call) {
    AxisList axes;
    return arg_axes(call, &call->args[0], &axes) && flip_axes(call, axes.mask);
}

bool step_flip_axis(Call *call) {
    int axis = call->op->variant;
    return call_need_rank(call, axis + 1, MAX_RANK) && flip_axes(call, 1U << axis);
}

bool step_rot90(Call *call) {
    Sym count = NULL;
    AxisList plane = {2, {0, 1}, 3};
    int64_t turns = 0;
    if (!arg_integer(call, &call->args[0], &count) || !call_need_rank(call, 2, MAX_RANK) ||
        !(arg_is_none(&call->args[1]) || arg_axes(call, &call->args[1], &plane)) ||
        !call_settle(call, path_mod(call->path, count, call_int(call, 4)), "a number of turns",
                     &turns)) {
        return false;
    }
    if (plane.count != 2) {
        return call_invalid(call, "`rot90` needs 2 axes, not %d", plane.count);
    }
    if (turns == 0) {
        return call->numpy || allocate_contiguous(call);
    }
    if (turns == 2) {
        return flip_axes(call, plane.mask);
    }
    flip_axes(call, 1U << plane.items[turns == 1]);
    call_swap_axes(call, plane.items[0], plane.items[1]);
    return true;
}

/* Opens the axes from `first` on into `parts`, reorders those and closes them into `result`. */
static bool shuffle(Call *call, int first, const Shape *parts, const int *part_order,
                    const Shape *result) {
    Sym channels_last = tensor_looks_channels_last(&call->tensor);
    Shape shape;
    if (!call_splice_shape(call, first, first + result->rank - 1, parts, &shape)) {
        return false;
    }
    call_regroup(call, &shape);
    int order[MAX_RANK] = {0};
    for (int axis = 0; axis < shape.rank; axis++) {
        bool is_part = axis >= first && axis < first + parts->rank;
        order[axis] = is_part ? first + part_order[axis - first] : axis;
    }
    call_permute(call, order);
    call_splice_shape(call, first, first + parts->rank - 1, result, &shape);
    call_regroup(call, &shape);
    return allocate_channels_last_if(call, channels_last);
}

static bool divide_axis(Call *call, int axis, Sym factor, Sym *quotient) {
    Sym size = call_size(call, axis);
    if (!call_decide(call, sym_eq_int(path_mod(call->path, size, factor), 0))) {
        call_invalid(call, "`%s` needs axis %d to be a multiple of %s, but its size is %s",
                     call->op->label, axis, sym_text(factor), sym_text(size));
        return call_label(call, "the shape is %s", shape_text(call->arena, &call->tensor.shape));
    }
    *quotient = path_floor_div(call->path, size, factor);
    return true;
}

/*
 * The pixel shuffles have a channels-last kernel for 4 axes, and raise for 5. They pack the tensor
 * first, and with one element for each of a batch, that makes it look contiguous.
 */
static bool check_has_kernel(Call *call) {
    Sym is_single =
        sym_eq_int(sym_product(call->pool, call->tensor.shape.sizes + 1, call_rank(call) - 1), 1);
    Sym is_repacked = sym_and(is_single, sym_not(tensor_is_channels_last(&call->tensor)));
    if (call_rank(call) != 5 ||
        !call_decide(call,
                     sym_and(tensor_looks_channels_last(&call->tensor), sym_not(is_repacked)))) {
        return true;
    }
    call_invalid(call, "`%s` does not take a channels-last tensor with 5 axes", call->op->label);
    return call_help(call, "call `clone(memory_format=torch.contiguous_format)` first");
}

bool step_pixel_shuffle(Call *call) {
    int first = call_rank(call) - 3;
    Sym factor = NULL;
    Sym channels = NULL;
    if (!call_need_rank(call, 3, MAX_RANK) || !arg_at_least(call, &call->args[0], 1, &factor) ||
        !divide_axis(call, first, sym_mul(factor, factor), &channels) || !check_has_kernel(call)) {
        return false;
    }
    Sym height = call_size(call, first + 1);
    Sym width = call_size(call, first + 2);
    return shuffle(call, first, &(Shape){5, {channels, factor, factor, height, width}},
                   (int[]){0, 3, 1, 4, 2},
                   &(Shape){3, {channels, sym_mul(height, factor), sym_mul(width, factor)}});
}

bool step_pixel_unshuffle(Call *call) {
    int first = call_rank(call) - 3;
    Sym factor = NULL;
    Sym height = NULL;
    Sym width = NULL;
    if (!call_need_rank(call, 3, MAX_RANK) || !arg_at_least(call, &call->args[0], 1, &factor) ||
        !divide_axis(call, first + 1, factor, &height) ||
        !divide_axis(call, first + 2, factor, &width) || !check_has_kernel(call)) {
        return false;
    }
    /* On the CPU, PyTorch hands an empty tensor back with the shape that it had. */
    if (call_decide(call, shape_is_empty(call->pool, &call->tensor.shape))) {
        return allocate_like(call, &call->source->tensor);
    }
    Sym channels = call_size(call, first);
    return shuffle(call, first, &(Shape){5, {channels, height, factor, width, factor}},
                   (int[]){0, 2, 4, 1, 3},
                   &(Shape){3, {sym_mul(channels, sym_mul(factor, factor)), height, width}});
}

bool step_channel_shuffle(Call *call) {
    Sym groups = NULL;
    Sym members = NULL;
    if (!call_need_rank(call, 3, MAX_RANK) || !arg_at_least(call, &call->args[0], 1, &groups) ||
        !divide_axis(call, 1, groups, &members)) {
        return false;
    }
    return call_decide(call, shape_is_empty(call->pool, &call->tensor.shape)) ||
           shuffle(call, 1, &(Shape){2, {groups, members}}, (int[]){1, 0},
                   &(Shape){1, {call_size(call, 1)}});
}
