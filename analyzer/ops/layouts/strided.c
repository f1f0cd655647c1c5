/* Steps that set strides outright: expand and as_strided. */
#include "analyzer/ops/layouts/layouts.h"

#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"

static bool expand_axis(Call *call, int axis, Sym target, bool is_new) {
    Sym size = call_size(call, axis);
    if (call_decide(call, sym_lt_int(target, 0))) {
        return (!is_new && !call->numpy && call_decide(call, sym_eq_int(target, -1))) ||
               call_invalid(call, "%s cannot have size %s", is_new ? "a new axis" : "an axis",
                            sym_text(target));
    }
    if (call_decide(call, sym_eq(size, target))) {
        return true;
    }
    if (!call_decide(call, sym_eq_int(size, 1))) {
        call_raise(call, RAISE_SHAPE_MISMATCH, "an axis of size %s cannot be expanded to %s",
                   sym_text(size), sym_text(target));
        call_label(call, "the shape is %s", shape_text(call->arena, &call->source->tensor.shape));
        return call_help(call, "only axes of size 1 expand; `repeat` copies longer ones");
    }
    call_slice(call, axis, call_int(call, 0), call_int(call, 0), target);
    return true;
}

bool call_expand_to(Call *call, const Shape *shape) {
    int rank = call_rank(call);
    if (shape->rank < rank) {
        return call_raise(call, RAISE_SHAPE_MISMATCH, "%s has fewer axes than the tensor, %s",
                          shape_text(call->arena, shape),
                          shape_text(call->arena, &call->tensor.shape));
    }
    int added = shape->rank - rank;
    for (int axis = rank - 1; axis >= 0; axis--) {
        if (!expand_axis(call, axis, shape->sizes[added + axis], false)) {
            return false;
        }
    }
    while (added-- > 0) {
        if (!call_insert_axis(call, 0) || !expand_axis(call, 0, shape->sizes[added], true)) {
            return false;
        }
        if (rank == 0) {
            call->tensor.strides[0] = call_int(call, 0);
        }
    }
    return true;
}

bool step_expand(Call *call) {
    Shape shape;
    call->read_only |= call->numpy;
    return arg_shape(call, &call->args[0], &shape) && call_expand_to(call, &shape);
}

bool step_expand_as(Call *call) {
    const Step *other = NULL;
    return arg_tensor(call, &call->args[0], &other) && call_expand_to(call, &other->tensor.shape);
}

static bool check_in_storage(Call *call) {
    const Tensor *tensor = &call->tensor;
    Sym item = call_int(call, dtype_size(tensor->dtype));
    Sym storage = path_floor_div(call->path, call->source->owner->bytes, item);
    Sym lowest = tensor->offset;
    Sym highest = tensor->offset;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        Sym stride = tensor->strides[axis];
        Sym *end = call_decide(call, sym_lt_int(stride, 0)) ? &lowest : &highest;
        *end = sym_add(*end, sym_mul(sym_add_int(tensor->shape.sizes[axis], -1), stride));
    }
    Sym inside = sym_and(sym_ge_int(lowest, 0), sym_lt(highest, storage));
    if (call_decide(call, sym_or(shape_is_empty(call->pool, &tensor->shape), inside))) {
        return true;
    }
    if (!call_check_fits(call, sym_mul(sym_add_int(highest, 1), item), "the last byte's place")) {
        return false;
    }
    call_raise(call, RAISE_OUT_OF_BOUNDS, "the view reaches element %s of a storage of %s elements",
               sym_text(sym_is_true(sym_lt_int(lowest, 0)) ? lowest : highest), sym_text(storage));
    call_label(call, "shape %s, strides %s, offset %s", shape_text(call->arena, &tensor->shape),
               sym_list_text(call->arena, tensor->strides, tensor->shape.rank),
               sym_text(tensor->offset));
    return call_help(call, "an axis of length L holds (L - size) // step + 1 windows");
}

static bool set_strides(Call *call, const Shape *shape, const Shape *strides) {
    if (shape->rank != strides->rank) {
        return call_invalid(call, "the view has %d size%s but %d stride%s", shape->rank,
                            str_plural((size_t)shape->rank), strides->rank,
                            str_plural((size_t)strides->rank));
    }
    call_move(call, MOVE_STRIDED, 0, shape);
    for (int axis = 0; axis < shape->rank; axis++) {
        call->tensor.strides[axis] = strides->sizes[axis];
    }
    return check_in_storage(call);
}

bool step_as_strided(Call *call) {
    const Arg *offset = &call->args[2];
    Shape shape;
    Shape strides;
    return arg_sizes(call, &call->args[0], &shape) && arg_sizes(call, &call->args[1], &strides) &&
           (arg_is_none(offset) || arg_at_least(call, offset, 0, &call->tensor.offset)) &&
           set_strides(call, &shape, &strides);
}

static bool read_byte_strides(Call *call, const Arg *arg, Shape *strides) {
    Sym item = call_int(call, dtype_size(call->tensor.dtype));
    if (!arg_shape(call, arg, strides)) {
        return false;
    }
    for (int axis = 0; axis < strides->rank; axis++) {
        Sym bytes = strides->sizes[axis];
        if (!call_decide(call, sym_eq_int(path_mod(call->path, bytes, item), 0))) {
            call_refuse(call, arg, "a stride of %s bytes is not a whole number of %s elements",
                        sym_text(bytes), dtype_name(call->tensor.dtype));
            return call_help(call, "NumPy counts strides in bytes: multiply by `x.itemsize`");
        }
        strides->sizes[axis] = path_floor_div(call->path, bytes, item);
    }
    return true;
}

/* NumPy checks no bounds, and reads whatever lies past the end. That is reported all the same. */
bool step_numpy_as_strided(Call *call) {
    Shape shape = call->tensor.shape;
    if (!arg_is_none(&call->args[0]) && !arg_sizes(call, &call->args[0], &shape)) {
        return false;
    }
    Shape strides = {.rank = call_rank(call)};
    for (int axis = 0; axis < strides.rank; axis++) {
        strides.sizes[axis] = call->tensor.strides[axis];
    }
    if (arg_is_none(&call->args[1]) && !arg_is_none(&call->args[0])) {
        return call_refuse(call, NULL, "`as_strided` with a shape needs `strides` too");
    }
    return arg_writeable(call, &call->args[3]) &&
           (arg_is_none(&call->args[1]) || read_byte_strides(call, &call->args[1], &strides)) &&
           set_strides(call, &shape, &strides);
}
