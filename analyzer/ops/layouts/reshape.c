/* Steps that keep the elements in row-major order and change the shape. */
#include "analyzer/numbers/promote.h"
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/layouts/layouts.h"
#include "analyzer/ops/strides.h"

static bool regroup_to(Call *call, Shape shape) {
    Shape from = call->tensor.shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        call->inferred |= (uint32_t)sym_is_int(shape.sizes[axis], -1) << axis;
    }
    if (!call_infer_shape(call, &from, &shape)) {
        return false;
    }
    return call->op->variant == RESHAPE_VIEW_ONLY ? call_view_to(call, &shape)
                                                  : call_reshape_to(call, &shape);
}

bool step_reshape(Call *call) {
    if (call->args[0].kind == ARG_DTYPE) {
        call_refuse(call, &call->args[0], "viewing the bytes as another dtype is not supported");
        return call_help(call, "give the input that dtype, or convert with `to(dtype)`");
    }
    Shape shape;
    return arg_shape(call, &call->args[0], &shape) && regroup_to(call, shape);
}

bool step_reshape_as(Call *call) {
    const Step *other = NULL;
    return arg_tensor(call, &call->args[0], &other) && regroup_to(call, other->tensor.shape);
}

static bool merge_axes(Call *call, int first, int last) {
    Shape merged = {1,
                    {sym_product(call->pool, call->tensor.shape.sizes + first, last - first + 1)}};
    Shape shape;
    return call_splice_shape(call, first, last, &merged, &shape) && call_reshape_to(call, &shape);
}

bool step_flatten(Call *call) {
    int first = 0;
    int last = 0;
    if (!arg_axis_or_scalar(call, &call->args[0], &first) ||
        !arg_axis_or_scalar(call, &call->args[1], &last)) {
        return false;
    }
    if (first > last) {
        return call_invalid(call, "`start_dim` is axis %d, which comes after `end_dim`, axis %d",
                            first, last);
    }
    if (call_rank(call) == 0) {
        return call_insert_axis(call, 0);
    }
    if (first == last) {
        return step_same(call);
    }
    return merge_axes(call, first, last);
}

bool step_unflatten(Call *call) {
    int axis = 0;
    Shape sizes;
    if (!arg_axis(call, &call->args[0], &axis) || !arg_shape(call, &call->args[1], &sizes)) {
        return false;
    }
    if (sizes.rank == 0) {
        return call_invalid(call, "`sizes` of `unflatten` is empty");
    }
    Shape whole = {1, {call_size(call, axis)}};
    Shape shape;
    return call_infer_shape(call, &whole, &sizes) &&
           call_splice_shape(call, axis, axis, &sizes, &shape) && call_view_to(call, &shape);
}

/* NumPy's order 'F' counts the first axis fastest, so it is order 'C' with the axes reversed. */
static bool read_is_fortran(Call *call, const Arg *arg, bool *is_fortran) {
    if (arg->kind != ARG_STRING || !(str_equal(arg->string, "C") || str_equal(arg->string, "F"))) {
        return call_refuse(call, arg, "`%s` is supported with order 'C' or 'F'", call->op->label);
    }
    *is_fortran = arg->string[0] == 'F';
    return true;
}

bool step_numpy_reshape(Call *call) {
    Shape shape;
    bool is_fortran = false;
    if (!arg_shape(call, &call->args[0], &shape) ||
        !read_is_fortran(call, &call->args[1], &is_fortran)) {
        return false;
    }
    if (!is_fortran) {
        return regroup_to(call, shape);
    }
    Shape reversed = shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        reversed.sizes[axis] = shape.sizes[shape.rank - 1 - axis];
    }
    return step_reverse_axes(call) && regroup_to(call, reversed) && step_reverse_axes(call);
}

/* Unlike a reshape to one axis, it copies whatever is not contiguous. */
bool step_ravel(Call *call) {
    bool is_fortran = false;
    if (call->numpy && !read_is_fortran(call, &call->args[0], &is_fortran)) {
        return false;
    }
    if (is_fortran) {
        step_reverse_axes(call);
    }
    if (!call_decide(call, tensor_is_contiguous(&call->tensor))) {
        allocate_contiguous(call);
    }
    return merge_axes(call, 0, call_rank(call) - 1);
}

bool step_numpy_flatten(Call *call) {
    return step_ravel(call) && allocate_contiguous(call);
}

bool step_view_as_real(Call *call) {
    Tensor *tensor = &call->tensor;
    Shape to = tensor->shape;
    if (dtype_kind(tensor->dtype) != NUMBER_COMPLEX) {
        return call_invalid(call, "`view_as_real` needs a complex tensor, not %s",
                            dtype_name(tensor->dtype));
    }
    if (!call_allow_rank(call, to.rank + 1)) {
        return false;
    }
    for (int axis = 0; axis < to.rank; axis++) {
        tensor->strides[axis] = sym_mul_int(tensor->strides[axis], 2);
    }
    tensor->offset = sym_mul_int(tensor->offset, 2);
    tensor->dtype = dtype_half_of(tensor->dtype);
    tensor->strides[to.rank] = call_int(call, 1);
    to.sizes[to.rank++] = call_int(call, 2);
    call_move(call, MOVE_TO_REAL, to.rank - 1, &to);
    return true;
}

bool step_complex_part(Call *call) {
    int part = call->op->variant;
    if (dtype_kind(call->tensor.dtype) != NUMBER_COMPLEX) {
        return part == 0 || call_invalid(call, "a %s tensor has no imaginary parts",
                                         dtype_name(call->tensor.dtype));
    }
    if (!step_view_as_real(call)) {
        return false;
    }
    call_select(call, call_rank(call) - 1, call_int(call, part));
    return true;
}

/* Makes the stride or the offset count pairs, which it must be made of unless `exempt` holds. */
static bool halve(Call *call, Sym *value, Sym exempt, const char *what) {
    Sym two = call_int(call, 2);
    if (!call_decide(call, sym_or(exempt, sym_eq_int(path_mod(call->path, *value, two), 0)))) {
        call_invalid(call, "`view_as_complex` needs an even %s, not %s", what, sym_text(*value));
        return call_help(call, "call `clone(memory_format=torch.contiguous_format)` first");
    }
    *value = path_floor_div(call->path, *value, two);
    return true;
}

bool step_view_as_complex(Call *call) {
    Tensor *tensor = &call->tensor;
    if (tensor->dtype == DTYPE_FLOAT16) {
        return call_refuse(call, NULL, "complex32, the complex form of float16, is not supported");
    }
    if (tensor->dtype != DTYPE_FLOAT32 && tensor->dtype != DTYPE_FLOAT64) {
        return call_invalid(call, "`view_as_complex` needs float32 or float64, not %s",
                            dtype_name(tensor->dtype));
    }
    if (!call_need_rank(call, 1, MAX_RANK)) {
        return false;
    }
    Shape to = tensor->shape;
    int last = --to.rank;
    if (!call_decide(
            call, sym_and(sym_eq_int(to.sizes[last], 2), sym_eq_int(tensor->strides[last], 1)))) {
        call_invalid(call, "`view_as_complex` needs a last axis of size 2 and stride 1");
        return call_label(call, "its size is %s and its stride %s", sym_text(to.sizes[last]),
                          sym_text(tensor->strides[last]));
    }
    for (int axis = 0; axis < last; axis++) {
        if (!halve(call, &tensor->strides[axis], sym_eq_int(to.sizes[axis], 1), "stride")) {
            return false;
        }
    }
    tensor->dtype = dtype_complex_of(tensor->dtype);
    call_move(call, MOVE_TO_COMPLEX, last, &to);
    return halve(call, &tensor->offset, sym_bool(call->pool, false), "offset");
}
