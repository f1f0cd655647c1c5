/* Steps that make a constant tensor: from lists, as a taper, or of ones. */
#include "analyzer/ops/constants.h"

#include <math.h>

#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/promote.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values.h"

enum {
    MAX_CONSTANT_ELEMENTS = 1 << 20
};

int64_t constant_count(const Constant *constant) {
    int64_t count = 1;
    for (int axis = 0; axis < constant->rank; axis++) {
        count *= constant->sizes[axis];
    }
    return count;
}

Constant *constant_new(Call *call, DType dtype, const Shape *shape, double **values) {
    Constant *constant = ARENA_NEW(call->arena, Constant);
    constant->dtype = dtype;
    constant->rank = shape->rank;
    Wide room = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (!call_settle(call, shape->sizes[axis], "the size of a constant",
                         &constant->sizes[axis])) {
            return NULL;
        }
        room = wide_mul(room, wide_max(constant->sizes[axis], 1));
    }
    if (room > MAX_CONSTANT_ELEMENTS) {
        call_refuse(call, NULL, "a constant of shape %s is over the limit of %d elements",
                    shape_text(call->arena, shape), MAX_CONSTANT_ELEMENTS);
        call_help(call, "apply one constant for each axis instead of their product");
        return NULL;
    }
    if (values) {
        constant->values = *values = ARENA_ARRAY(call->arena, double, (size_t)room);
    }
    return constant;
}

/* To a float with that many significant bits, whose smallest step is 2 to the `finest`. */
static double round_to_bits(double value, int bits, int finest, DType dtype) {
    int exponent = 0;
    frexp(value, &exponent);
    int step = exponent - bits > finest ? exponent - bits : finest;
    double rounded = isfinite(value) ? ldexp(nearbyint(ldexp(value, -step)), step) : value;
    return fabs(rounded) > dtype_largest(dtype) ? copysign(INFINITY, value) : rounded;
}

static double wrap_to_integer(double value, DType dtype) {
    double range = ldexp(1, 8 * dtype_size(dtype));
    double lowest = dtype_kind(dtype) == NUMBER_SIGNED ? -range / 2 : 0;
    double wrapped = isfinite(value) ? fmod(trunc(value), range) : 0;
    return wrapped < lowest            ? wrapped + range
           : wrapped >= lowest + range ? wrapped - range
                                       : wrapped + 0.0;
}

double constant_round(double value, DType dtype) {
    double single = (float)value;
    switch (dtype) {
    case DTYPE_BOOL:
        return value != 0;
    case DTYPE_FLOAT16:
        return round_to_bits(single, 11, -24, dtype);
    case DTYPE_BFLOAT16:
        return round_to_bits(single, 8, -133, dtype);
    case DTYPE_FLOAT32:
    case DTYPE_COMPLEX64:
        return single;
    case DTYPE_FLOAT64:
    case DTYPE_COMPLEX128:
        return value;
    default:
        return wrap_to_integer(value, dtype);
    }
}

double constant_round_in(double value, DType dtype, bool numpy) {
    return numpy && dtype == DTYPE_FLOAT16 ? round_to_bits(value, 11, -24, dtype)
                                           : constant_round(value, dtype);
}

/* Makes the call's result a new constant, and gives its values to fill in, or NULL. */
static double *start_constant(Call *call, DType dtype, const Shape *shape) {
    double *values = NULL;
    call->constant = constant_new(call, dtype, shape, &values);
    if (!call->constant) {
        return NULL;
    }
    call->tensor = (Tensor){.dtype = dtype, .shape.rank = shape->rank};
    for (int axis = 0; axis < shape->rank; axis++) {
        call->tensor.shape.sizes[axis] = call_int(call, call->constant->sizes[axis]);
    }
    allocate_contiguous(call);
    return values;
}

typedef struct {
    Shape shape;
    VEC(Scalar) values;
    bool has_integers, has_floats;
} Nested;

static bool read_element(Call *call, const Arg *arg, Nested *nested) {
    Scalar number;
    if (!arg_number(call, arg, &number)) {
        return false;
    }
    if (!number.is_float && fabs(number.real) >= 0x1p53) {
        return call_refuse(call, arg, "integers in a constant must be below 2**53");
    }
    nested->has_integers |= arg->kind == ARG_INT;
    nested->has_floats |= arg->kind == ARG_FLOAT;
    VEC_PUSH(call->arena, nested->values, number);
    return true;
}

/* The depth is at most the shape's rank. */
static bool read_nested(Call *call, const Arg *arg, int depth, Nested *nested) {
    bool is_leaf = depth == nested->shape.rank;
    if (is_leaf != (arg->kind != ARG_SEQUENCE) ||
        (!is_leaf && !sym_is_int(nested->shape.sizes[depth], (Wide)arg->count))) {
        return call_invalid(call, "the lists of a constant must be equally long at each depth");
    }
    bool done = !is_leaf || read_element(call, arg, nested);
    for (size_t i = 0; done && !is_leaf && i < arg->count; i++) {
        Arg item = arg_item(arg, i);
        done = read_nested(call, &item, depth + 1, nested);
    }
    return done;
}

static bool constant_from_lists(Call *call, const Arg *data, const Arg *dtype_arg) {
    Nested nested = {0};
    for (const Arg *level = data; level && level->kind == ARG_SEQUENCE;
         level = level->count ? level->items : NULL) {
        if (!call_allow_rank(call, nested.shape.rank + 1)) {
            return false;
        }
        nested.shape.sizes[nested.shape.rank++] = call_int(call, (Wide)level->count);
    }
    /* Lists that hold one another can stand for far more elements than were written. */
    if (!constant_new(call, DTYPE_BOOL, &nested.shape, NULL) ||
        !read_nested(call, data, 0, &nested)) {
        return false;
    }
    DType dtype = nested.has_floats || nested.values.count == 0 ? dtype_default_float(call->numpy)
                  : nested.has_integers                         ? DTYPE_INT64
                                                                : DTYPE_BOOL;
    double *values =
        arg_dtype(call, dtype_arg, &dtype) ? start_constant(call, dtype, &nested.shape) : NULL;
    for (size_t i = 0; values && i < nested.values.count; i++) {
        Scalar number = nested.values.items[i];
        if (!dtype_is_inexact(dtype) && !call_check_number(call, number, dtype)) {
            return false;
        }
        values[i] = constant_round_in(number.real, dtype, call->numpy);
    }
    return values != NULL;
}

/* Of a tensor or an array, `torch.tensor` makes a copy, and `torch.as_tensor` only if it must. */
bool step_tensor(Call *call) {
    const Arg *data = &call->args[0];
    if (data->kind != ARG_TENSOR) {
        return constant_from_lists(call, data, &call->args[1]);
    }
    call_start_from(call, data->tensor);
    DType dtype = call->tensor.dtype;
    return step_from_numpy(call) && arg_dtype(call, &call->args[1], &dtype) &&
           call_convert(call, dtype, FORMAT_PRESERVE, call->op->variant == ALWAYS_COPY);
}

bool step_array(Call *call) {
    const Arg *data = &call->args[0];
    if (data->kind != ARG_TENSOR) {
        return constant_from_lists(call, data, &call->args[1]);
    }
    call_start_from(call, data->tensor);
    call->numpy = true;
    return call_convert_array(call, call->args + 1);
}

bool step_ones(Call *call) {
    Shape shape;
    DType dtype = dtype_default_float(call->numpy);
    bool is_read =
        arg_sizes(call, &call->args[0], &shape) && arg_dtype(call, &call->args[1], &dtype);
    double *values = is_read ? start_constant(call, dtype, &shape) : NULL;
    for (int64_t i = values ? constant_count(call->constant) : 0; i > 0; i--) {
        values[i - 1] = 1;
    }
    return values != NULL;
}

/* `phase` runs from 0 to 1 over the window. */
static double taper_at(Taper taper, double phase) {
    switch (taper) {
    case TAPER_HANN:
        return 0.5 - 0.5 * cos(2 * M_PI * phase);
    case TAPER_HAMMING:
        return 0.54 - 0.46 * cos(2 * M_PI * phase);
    case TAPER_BLACKMAN:
        return 0.42 - 0.5 * cos(2 * M_PI * phase) + 0.08 * cos(4 * M_PI * phase);
    default:
        return 1 - fabs(2 * phase - 1);
    }
}

static bool make_taper(Call *call, bool periodic, DType dtype) {
    Shape shape = {.rank = 1};
    if (!arg_at_least(call, &call->args[0], 0, &shape.sizes[0])) {
        return false;
    }
    if (dtype_kind(dtype) != NUMBER_FLOAT) {
        return call_invalid(call, "`%s` needs a float dtype, not %s", call->op->label,
                            dtype_name(dtype));
    }
    double *values = start_constant(call, dtype, &shape);
    int64_t length = values ? constant_count(call->constant) : 0;
    for (int64_t i = 0; i < length; i++) {
        double phase = length == 1 ? 0.5 : (double)i / (double)(periodic ? length : length - 1);
        values[i] = constant_round(taper_at((Taper)call->op->variant, phase), dtype);
    }
    return values != NULL;
}

bool step_taper(Call *call) {
    bool periodic = true;
    DType dtype = DTYPE_FLOAT32;
    return arg_flag(call, &call->args[1], &periodic) && arg_dtype(call, &call->args[2], &dtype) &&
           make_taper(call, periodic, dtype);
}

bool step_numpy_taper(Call *call) {
    return make_taper(call, false, DTYPE_FLOAT64);
}
