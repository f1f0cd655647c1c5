/* Layers that leave every position where it is: activations, dropout, softmax and the norms. */
#include "analyzer/numbers/promote.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/layers/layers.h"
#include "analyzer/ops/layouts/layouts.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values/values.h"

static bool store_pointwise(Call *call) {
    const Arg *in_place = call_arg(call, "inplace");
    bool writes = false;
    if (!arg_is_none(in_place) && !arg_flag(call, in_place, &writes)) {
        return false;
    }
    if (writes) {
        Op *writing = arena_copy(call->arena, call->op, sizeof *writing);
        writing->traits |= TRAIT_WRITES | TRAIT_NEVER_COPIES;
        call->op = writing;
    }
    call_layer_in_place(call);
    return call_store_result(call, (const Tensor *[]){&call->source->tensor}, 1, true);
}

bool step_activation(Call *call) {
    return call_need_floats(call) && store_pointwise(call);
}

bool step_prelu(Call *call) {
    const Tensor *slopes = NULL;
    if (!call_read(call, &call->args[0], false, &slopes) ||
        !call_need_own_dtype(call, "weight", slopes)) {
        return false;
    }
    Sym count = shape_elements(call->pool, &slopes->shape);
    Shape channels = {1, {call_rank(call) > 1 ? call_size(call, 1) : call_int(call, 1)}};
    return (call_decide(call, sym_eq_int(count, 1)) ||
            call_need_shape(call, "weight", slopes, &channels)) &&
           step_activation(call);
}

static DType dtype_given(const Call *call, DType dtype) {
    switch ((Gives)call->op->variant) {
    case GIVES_FLOATS:
        return call_float_dtype(call, dtype);
    case GIVES_COMPLEX:
        return dtype_complex_of(dtype);
    case GIVES_REAL:
        return dtype_kind(dtype) == NUMBER_COMPLEX ? dtype_half_of(dtype)
                                                   : call_float_dtype(call, dtype);
    case GIVES_BOOLS:
        return DTYPE_BOOL;
    case GIVES_INDICES:
        return DTYPE_INT64;
    case GIVES_OWN:
        break;
    }
    return dtype;
}

bool step_pointwise(Call *call) {
    call->tensor.dtype = dtype_given(call, call->tensor.dtype);
    return store_pointwise(call);
}

bool step_pointwise_pair(Call *call) {
    const Tensor *other = NULL;
    DType dtype = call->tensor.dtype;
    Shape shape;
    if (!call_read(call, &call->args[0], false, &other)) {
        return false;
    }
    if (call->op->variant == GIVES_COMPLEX &&
        !(call_need_floats(call) && call_need_own_dtype(call, "second argument", other))) {
        return false;
    }
    if (!call_arithmetic_dtype(call, VALUE_ADD, &call->args[0], &dtype) ||
        !call_broadcast_shape(call, &other->shape, &shape) || !call_expand_to(call, &shape)) {
        return false;
    }
    call_layer_in_place(call);
    call->tensor.dtype = dtype_given(call, dtype);
    return allocate_elementwise(call, (Tensor[]){call->source->tensor, *other}, 2);
}

bool step_dropout(Call *call) {
    const Arg *share = &call->args[0];
    Scalar probability = {.real = 0.5};
    bool is_training = false;
    if (!(arg_is_none(share) || arg_number(call, share, &probability)) ||
        !arg_flag(call, &call->args[1], &is_training)) {
        return false;
    }
    if (probability.real < 0 || probability.real > 1) {
        return call_invalid(call, "a probability of %g is not from 0 to 1", probability.real);
    }
    return is_training && probability.real > 0 ? step_activation(call) : step_same(call);
}

bool step_softmax(Call *call) {
    const Arg *dim = call_arg(call, "dim");
    int axis = 0;
    if (!(arg_is_none(dim) || arg_axis_or_scalar(call, dim, &axis)) ||
        !arg_dtype(call, call_arg(call, "dtype"), &call->tensor.dtype) || !call_need_floats(call)) {
        return false;
    }
    call_layer_in_place(call);
    return allocate_contiguous(call);
}

/* The weights of a norm may stay float32 beside 16-bit floats. */
static bool read_norm_weights(Call *call, const char *name, const Shape *shape) {
    const Tensor *weights = NULL;
    if (!call_read(call, call_arg(call, name), true, &weights)) {
        return false;
    }
    bool is_mixed =
        weights && weights->dtype == DTYPE_FLOAT32 && dtype_size(call->tensor.dtype) == 2;
    return call_need_shape(call, name, weights, shape) &&
           (is_mixed || call->op->variant == NORM_RMS || call_need_own_dtype(call, name, weights));
}

static bool read_channel_weights(Call *call) {
    static const char *const NAMES[] = {"running_mean", "running_var", "weight", "bias"};
    bool fits = call_need_rank(call, 2, MAX_RANK) && call_need_floats(call);
    for (size_t i = 0; fits && i < COUNT_OF(NAMES); i++) {
        fits = read_norm_weights(call, NAMES[i], &(Shape){1, {call_size(call, 1)}});
    }
    return fits;
}

static bool check_several_values(Call *call, Sym count) {
    if (!call_decide(call, sym_eq_int(count, 1))) {
        return true;
    }
    call_invalid(call, "`%s` has only one value for each channel to normalise", call->op->label);
    call_label(call, "the shape is %s", shape_text(call->arena, &call->tensor.shape));
    return call->op->variant == NORM_BATCH && call_help(call, "call `eval()` on the model");
}

static Sym values_of_a_channel(const Call *call) {
    return sym_product(call->pool, call->tensor.shape.sizes + 2, call_rank(call) - 2);
}

bool step_channel_norm(Call *call) {
    bool is_batch = call->op->variant == NORM_BATCH;
    bool uses_own = false;
    if (!read_channel_weights(call) ||
        !arg_flag(call, call_arg(call, is_batch ? "training" : "use_input_stats"), &uses_own)) {
        return false;
    }
    Sym batch = is_batch ? call_size(call, 0) : call_int(call, 1);
    if (uses_own && !check_several_values(call, sym_mul(batch, values_of_a_channel(call)))) {
        return false;
    }
    if (!uses_own && (arg_is_none(&call->args[0]) || arg_is_none(&call->args[1]))) {
        return call_invalid(call, "`%s` needs its running statistics here", call->op->label);
    }
    call_layer_in_place(call);
    const Tensor *source = &call->source->tensor;
    Sym channels_last =
        sym_and(tensor_is_channels_last(source), sym_not(tensor_is_contiguous(source)));
    return allocate_channels_last_if(call, sym_and(channels_last, sym_bool(call->pool, is_batch)));
}

bool step_group_norm(Call *call) {
    Sym groups = NULL;
    if (!arg_at_least(call, &call->args[0], 1, &groups) || !read_channel_weights(call)) {
        return false;
    }
    Sym channels = call_size(call, 1);
    if (call_decide(call, sym_ne_int(sym_mod(channels, groups), 0))) {
        return call_invalid(call, "%s channels do not make %s groups", sym_text(channels),
                            sym_text(groups));
    }
    Sym grouped = sym_mul(call_size(call, 0), path_floor_div(call->path, channels, groups));
    if (!check_several_values(call, sym_mul(grouped, values_of_a_channel(call)))) {
        return false;
    }
    call_layer_in_place(call);
    return allocate_channels_last_if(call, tensor_looks_channels_last(&call->source->tensor));
}

bool step_trailing_norm(Call *call) {
    Shape normalised;
    if (!call_need_floats(call) || !arg_sizes(call, &call->args[0], &normalised)) {
        return false;
    }
    int first = call_rank(call) - normalised.rank;
    Sym fits = sym_bool(call->pool, first >= 0 && normalised.rank > 0);
    for (int i = 0; first >= 0 && i < normalised.rank; i++) {
        fits = sym_and(fits, sym_eq(call_size(call, first + i), normalised.sizes[i]));
    }
    if (!call_decide(call, fits)) {
        return call_invalid(call, "`%s` takes a shape that ends in %s, not %s", call->op->label,
                            shape_text(call->arena, &normalised),
                            shape_text(call->arena, &call->tensor.shape));
    }
    if (!read_norm_weights(call, "weight", &normalised) ||
        !read_norm_weights(call, "bias", &normalised)) {
        return false;
    }
    call_layer_in_place(call);
    Sym keeps_format = sym_bool(call->pool, call->op->variant == NORM_RMS);
    return allocate_channels_last_if(
        call, sym_and(keeps_format, tensor_looks_channels_last(&call->source->tensor)));
}

/* A reduction whose values are not followed. */
bool step_statistic(Call *call) {
    const Arg *dim = call_arg(call, call->numpy ? "axis" : "dim");
    bool gives_indices = call->op->variant == GIVES_INDICES;
    AxisList axes;
    bool keeps_axes = false;
    /* `x.var(False)` gives `unbiased`. */
    bool means_all = dim->kind == ARG_BOOL || arg_item_count(dim) == 0;
    if (!arg_axes(call, means_all ? &(Arg){.kind = ARG_NONE} : dim, &axes) ||
        !arg_flag(call, call_arg(call, call->numpy ? "keepdims" : "keepdim"), &keeps_axes) ||
        !arg_dtype(call, call_arg(call, "dtype"), &call->tensor.dtype) ||
        (call->op->variant == GIVES_REAL && !call->numpy && !call_need_floats(call))) {
        return false;
    }
    LayerShape output = {0};
    Tensor left = call->tensor;
    for (int axis = 0; axis < call_rank(call); axis++) {
        left.strides[output.shape.rank] = call->tensor.strides[axis];
        if (!(axes.mask >> axis & 1)) {
            output_add(&output, call_size(call, axis), axis);
        } else if (gives_indices && call_decide(call, sym_eq_int(call_size(call, axis), 0))) {
            return call_invalid(call, "axis %d is empty, so it has no largest or smallest element",
                                axis);
        } else if (keeps_axes) {
            output_add(&output, call_int(call, 1), NEW_AXIS);
        }
    }
    call_layer(call, &output);
    bool widens = call->numpy && !dtype_is_inexact(call->tensor.dtype);
    call->tensor.dtype = dtype_given(call, widens ? DTYPE_FLOAT64 : call->tensor.dtype);
    left.shape = output.shape;
    return call->numpy && !gives_indices ? allocate_elementwise(call, &left, 1)
                                         : allocate_contiguous(call);
}
