/* Steps that join tensors along an axis: cat and stack. */
#include "analyzer/ops/joins.h"

#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/promote.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values.h"

typedef struct {
    VEC(JoinPiece) pieces;
    bool stacks;
    int axis; /* of the result */
    Shape shape;
    DType dtype;
} Joining;

bool arg_holds_tensors(const Arg *arg) {
    return arg->kind == ARG_SEQUENCE && arg->count > 0 && arg->items[0].kind == ARG_TENSOR;
}

/* `cat` passes over a tensor of shape [0], whatever the others' shapes. */
static bool is_passed_over(Call *call, const Step *step, int rank) {
    const Shape *shape = &step->tensor.shape;
    return !call->numpy && shape->rank == 1 && rank != 1 &&
           call_decide(call, sym_eq_int(shape->sizes[0], 0));
}

static bool promote_with(Call *call, DType *dtype, DType other) {
    return dtype_promote((Promotee){*dtype, STRENGTH_TENSOR}, (Promotee){other, STRENGTH_TENSOR},
                         call->numpy, dtype) ||
           call_invalid(call, "PyTorch has no common dtype for %s and %s", dtype_name(*dtype),
                        dtype_name(other));
}

static bool read_pieces(Call *call, const Arg *tensors, Joining *joining) {
    if (tensors->kind != ARG_SEQUENCE) {
        return tensors->kind == ARG_TENSOR && !call->numpy
                   ? call_invalid(call, "`%s` takes a list of tensors, not one", call->op->label)
                   : arg_refuse(call, tensors, "a list of tensors");
    }
    int rank = 0;
    for (size_t i = 0; i < tensors->count; i++) {
        Arg item = arg_item(tensors, i);
        if (item.kind != ARG_TENSOR) {
            return arg_refuse(call, &item, "a list of tensors");
        }
        rank = item.tensor->tensor.shape.rank > rank ? item.tensor->tensor.shape.rank : rank;
        joining->dtype = i == 0 ? item.tensor->tensor.dtype : joining->dtype;
        if (!promote_with(call, &joining->dtype, item.tensor->tensor.dtype)) {
            return false;
        }
    }
    for (size_t i = 0; i < tensors->count; i++) {
        const Arg *item = &tensors->items[i];
        if (joining->stacks || !is_passed_over(call, item->tensor, rank)) {
            VEC_PUSH(call->arena, joining->pieces, (JoinPiece){.step = item->tensor});
            VEC_PUSH(call->arena, call->operands, item->tensor);
        }
    }
    if (joining->pieces.count == 0) {
        call_invalid(call, "`%s` is given no tensors", call->op->label);
        return call_help(call, "if a loop makes them, it has no turns at these sizes");
    }
    return true;
}

/* The chain goes on through the first piece that holds data. */
static const Step *main_piece(const Joining *joining) {
    for (size_t i = 0; i < joining->pieces.count; i++) {
        if (joining->pieces.items[i].step->has_data) {
            return joining->pieces.items[i].step;
        }
    }
    return joining->pieces.items[0].step;
}

static bool check_fits(Call *call, const Joining *joining, size_t number) {
    const Shape *first = &joining->pieces.items[0].step->tensor.shape;
    const Shape *shape = &joining->pieces.items[number].step->tensor.shape;
    Sym fits = sym_bool(call->pool, shape->rank == first->rank);
    for (int axis = 0; axis < first->rank && !sym_is_false(fits); axis++) {
        if (joining->stacks || axis != joining->axis) {
            fits = sym_and(fits, sym_eq(shape->sizes[axis], first->sizes[axis]));
        }
    }
    if (call_decide(call, fits)) {
        return true;
    }
    call_raise(call, RAISE_SHAPE_MISMATCH, "piece %zu has shape %s, but the first has %s", number,
               shape_text(call->arena, shape), shape_text(call->arena, first));
    return joining->stacks ? call_label(call, "all must have the same shape")
                           : call_label(call, "they may differ only on axis %d", joining->axis);
}

static bool place_pieces(Call *call, Joining *joining) {
    Sym length = call_int(call, 0);
    for (size_t i = 0; i < joining->pieces.count; i++) {
        JoinPiece *piece = &joining->pieces.items[i];
        if (!check_fits(call, joining, i)) {
            return false;
        }
        piece->start = length;
        length = sym_add(length, joining->stacks ? call_int(call, 1)
                                                 : piece->step->tensor.shape.sizes[joining->axis]);
    }
    const Shape *first = &joining->pieces.items[0].step->tensor.shape;
    joining->shape.rank = first->rank + joining->stacks;
    for (int axis = 0; axis < first->rank; axis++) {
        joining->shape.sizes[axis + (joining->stacks && axis >= joining->axis)] =
            first->sizes[axis];
    }
    joining->shape.sizes[joining->axis] = length;
    return true;
}

/* A piece as `cat` sees it: `stack` gives each a new axis first. */
static Tensor as_joined(const Call *call, const Joining *joining, size_t number) {
    Call scratch = *call;
    call_start_from(&scratch, joining->pieces.items[number].step);
    if (joining->stacks) {
        call_insert_axis(&scratch, joining->axis);
    }
    return scratch.tensor;
}

static bool lay_out(Call *call, const Joining *joining) {
    Tensor *tensors = ARENA_ARRAY(call->arena, Tensor, joining->pieces.count);
    Sym channels_last = sym_bool(call->pool, !call->numpy);
    for (size_t i = 0; i < joining->pieces.count; i++) {
        tensors[i] = as_joined(call, joining, i);
        channels_last = sym_and(channels_last, tensor_looks_channels_last(&tensors[i]));
    }
    return call->numpy ? allocate_concatenated(call, tensors, (int)joining->pieces.count)
                       : allocate_channels_last_if(call, channels_last);
}

static bool join(Call *call, const Arg *tensors, const Arg *dim, Joining *joining) {
    if (!read_pieces(call, tensors, joining)) {
        return false;
    }
    call_start_from(call, main_piece(joining));
    int rank = joining->pieces.items[0].step->tensor.shape.rank + joining->stacks;
    AxisList axes;
    if (rank == 0) {
        return call_invalid(call, "tensors with no axes cannot be joined by `%s`", call->op->label);
    }
    if (dim->kind != ARG_INT) {
        return arg_refuse(call, dim, "an integer");
    }
    if (!call_allow_rank(call, rank) || !arg_axes_of(call, dim, rank, &axes)) {
        return false;
    }
    joining->axis = axes.items[0];
    if (!place_pieces(call, joining)) {
        return false;
    }
    call_move(call, MOVE_JOIN, joining->axis, &joining->shape)->join =
        (Join){joining->pieces.items, joining->pieces.count, joining->stacks};
    call->tensor.dtype = joining->dtype;
    return true;
}

bool step_join(Call *call) {
    Joining joining = {.stacks = call->op->variant == JOIN_STACK};
    return join(call, &call->args[0], &call->args[1], &joining) && lay_out(call, &joining);
}

bool call_stack_arrays(Call *call, const Arg *arrays, const Arg *dtype) {
    Joining joining = {.stacks = true};
    Arg first_axis = {.kind = ARG_INT, .integer = call_int(call, 0)};
    if (!join(call, arrays, &first_axis, &joining) || !arg_dtype(call, dtype, &joining.dtype)) {
        return false;
    }
    call_cast(call, joining.dtype);
    return allocate_contiguous(call);
}
