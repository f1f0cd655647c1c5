/* Steps that make a tensor out of nothing. It is kept as a formula, so its size may be free. */
#include <math.h>

#include "analyzer/numbers/promote.h"
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/layouts/layouts.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values/values.h"

enum {
    MAX_LISTED_ELEMENTS = 1 << 20
};

/* The strides are the caller's to set. */
static void make(Call *call, DType dtype, const Shape *shape, Making making) {
    call->source = NULL;
    call->tensor = (Tensor){.dtype = dtype, .shape = *shape, .offset = call_int(call, 0)};
    call_move(call, MOVE_MAKE, 0, shape)->making = making;
}

static bool make_contiguous(Call *call, DType dtype, const Shape *shape, Making making) {
    make(call, dtype, shape, making);
    return allocate_contiguous(call);
}

static DType dtype_of_number(const Call *call, const Arg *number) {
    if (number->kind == ARG_FLOAT) {
        return dtype_default_float(call->numpy);
    }
    return number->kind == ARG_BOOL ? DTYPE_BOOL : DTYPE_INT64;
}

static bool check_fits(Call *call, const Arg *arg, Quantity number, DType dtype) {
    Scalar scalar = {.is_float = arg->kind == ARG_FLOAT, .real = number.scale};
    return number.numerator || call_check_number(call, scalar, dtype);
}

/* What `zeros`, `ones`, `empty`, `full` or `rand` puts in. `value` is that of `full`. */
static bool read_filling(Call *call, const Arg *value, DType dtype, Making *making) {
    *making = (Making){.kind = MADE_FILLED};
    switch (call->op->variant) {
    case FILL_ZEROS:
        return true;
    case FILL_ONES:
        making->first.scale = 1;
        return true;
    case FILL_NOTHING:
        making->kind = MADE_UNSET;
        return true;
    case FILL_RANDOM:
        making->kind = MADE_ANY;
        return dtype_is_inexact(dtype) ||
               call_invalid(call, "`%s` makes floats, not %s", call->op->label, dtype_name(dtype));
    default:
        return arg_quantity(call, value, &making->first) &&
               check_fits(call, value, making->first, dtype);
    }
}

/* The arguments are the shape, the value if it is `full`, the dtype, and NumPy's order. */
bool step_filled(Call *call) {
    bool is_full = call->op->variant == FILL_GIVEN;
    const Arg *value = &call->args[1];
    const Arg *options = &call->args[1 + is_full];
    DType dtype = is_full ? dtype_of_number(call, value) : dtype_default_float(call->numpy);
    dtype = call->source ? call->tensor.dtype : dtype;
    MemoryFormat format = FORMAT_CONTIGUOUS;
    Shape shape;
    Making making;
    if (!arg_sizes(call, &call->args[0], &shape) || !arg_dtype(call, &options[0], &dtype) ||
        !read_filling(call, value, dtype, &making)) {
        return false;
    }
    make(call, dtype, &shape, making);
    tensor_set_contiguous_strides(call->path, &call->tensor);
    return (!call->numpy || arg_memory_format(call, &options[1], &format)) &&
           allocate_in_format(call, format);
}

/* The arguments are the value if it is `full_like`, the dtype and the memory format. */
bool step_filled_like(Call *call) {
    const Arg *options = &call->args[call->op->variant == FILL_GIVEN];
    Tensor like = call->tensor;
    MemoryFormat format = FORMAT_PRESERVE;
    Making making;
    if (!arg_dtype(call, &options[0], &like.dtype) ||
        !arg_memory_format(call, &options[1], &format) ||
        !read_filling(call, &call->args[0], like.dtype, &making)) {
        return false;
    }
    make(call, like.dtype, &like.shape, making);
    call->tensor = like;
    return allocate_in_format(call, format);
}

static bool arange_of_integers(Call *call, const Arg *ends, Making *making, Sym *length) {
    Sym start = ends[0].integer;
    Sym step = ends[2].integer;
    Sym distance = sym_sub(ends[1].integer, start);
    if (call_decide(call, sym_eq_int(step, 0))) {
        return call_invalid(call, "the step of `%s` cannot be 0", call->op->label);
    }
    if (call_decide(call, sym_lt_int(step, 0))) {
        distance = sym_neg(distance);
        step = sym_neg(step);
    }
    if (!call->numpy && call_decide(call, sym_lt_int(distance, 0))) {
        return call_invalid(call, "a step of %s does not lead from %s to %s",
                            sym_text(ends[2].integer), sym_text(start), sym_text(ends[1].integer));
    }
    *length = call_divide_up(call, path_max(call->path, distance, call_int(call, 0)), step);
    making->first = quantity_of_integer(start);
    making->step = quantity_of_integer(ends[2].integer);
    return true;
}

static bool arange_of_floats(Call *call, const Arg *ends, Making *making, Sym *length) {
    Scalar start;
    Scalar stop;
    Scalar step;
    if (!arg_number(call, &ends[0], &start) || !arg_number(call, &ends[1], &stop) ||
        !arg_number(call, &ends[2], &step)) {
        return false;
    }
    double count = ceil((stop.real - start.real) / step.real);
    if (!(fabs(count) < 0x1p62) || (!call->numpy && (stop.real - start.real) * step.real < 0)) {
        return call_invalid(call, "a step of %g does not lead from %g to %g", step.real, start.real,
                            stop.real);
    }
    *length = call_int(call, (Wide)fmax(count, 0));
    making->first.scale = start.real;
    making->step.scale = step.real;
    return true;
}

/* The arguments are start, stop, step and dtype. A lone number is the stop. */
bool step_arange(Call *call) {
    Arg ends[] = {call->args[0], call->args[1], call->args[2]};
    if (arg_is_none(&ends[1])) {
        ends[1] = ends[0];
        ends[0].kind = ARG_NONE;
    }
    if (arg_is_none(&ends[0])) {
        ends[0] = (Arg){.kind = ARG_INT, .integer = call_int(call, 0)};
    }
    bool are_integers =
        ends[0].kind == ARG_INT && ends[1].kind == ARG_INT && ends[2].kind == ARG_INT;
    DType dtype = are_integers ? DTYPE_INT64 : dtype_default_float(call->numpy);
    Making making = {.kind = MADE_RAMP};
    Shape shape = {.rank = 1};
    return arg_dtype(call, &call->args[3], &dtype) &&
           (are_integers ? arange_of_integers : arange_of_floats)(call, ends, &making,
                                                                  shape.sizes) &&
           make_contiguous(call, dtype, &shape, making);
}

static bool read_distance(Call *call, const Arg *from, const Arg *to, Quantity *distance) {
    if (from->kind == ARG_INT && to->kind == ARG_INT) {
        *distance = (Quantity){1, sym_sub(to->integer, from->integer), call_int(call, 1)};
        return true;
    }
    Scalar first;
    Scalar last;
    if (!arg_number(call, from, &first) || !arg_number(call, to, &last)) {
        return false;
    }
    *distance = (Quantity){last.real - first.real, call_int(call, 1), call_int(call, 1)};
    return true;
}

/* The arguments are start, stop, the count, and then NumPy's endpoint and the dtype. */
bool step_linspace(Call *call) {
    Making making = {.kind = MADE_RAMP};
    Shape shape = {.rank = 1};
    DType dtype = dtype_default_float(call->numpy);
    bool has_end = true;
    if (!arg_quantity(call, &call->args[0], &making.first) ||
        !read_distance(call, &call->args[0], &call->args[1], &making.step) ||
        !arg_at_least(call, &call->args[2], 0, &shape.sizes[0]) ||
        (call->numpy && !arg_flag(call, &call->args[3], &has_end)) ||
        !arg_dtype(call, &call->args[3 + call->numpy], &dtype)) {
        return false;
    }
    making.step.denominator =
        path_max(call->path, sym_add_int(shape.sizes[0], -has_end), call_int(call, 1));
    making.rounds_down = call->numpy;
    return make_contiguous(call, dtype, &shape, making);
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
    Making making = {.kind = MADE_TAPER, .taper = (Taper)call->op->variant, .periodic = periodic};
    if (periodic) {
        /* PyTorch makes one element more, and gives a view without it. */
        call->spare = sym_select(sym_gt_int(shape.sizes[0], 1), call_int(call, dtype_size(dtype)),
                                 call_int(call, 0));
    }
    return make_contiguous(call, dtype, &shape, making);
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

typedef struct {
    Shape shape;
    VEC(const Arg *) items;
    bool has_integers, has_floats;
} Nested;

/* The depth is at most the shape's rank. */
static bool read_nested(Call *call, const Arg *arg, int depth, Nested *nested) {
    bool is_leaf = depth == nested->shape.rank;
    if (is_leaf != (arg->kind != ARG_SEQUENCE) ||
        (!is_leaf && !sym_is_int(nested->shape.sizes[depth], (Wide)arg->count))) {
        return call_invalid(call, "the lists of a constant must be equally long at each depth");
    }
    if (is_leaf) {
        nested->has_integers |= arg->kind == ARG_INT;
        nested->has_floats |= arg->kind == ARG_FLOAT;
        VEC_PUSH(call->arena, nested->items, arg);
    }
    bool done = true;
    for (size_t i = 0; done && !is_leaf && i < arg->count; i++) {
        done = read_nested(call, &arg->items[i], depth + 1, nested);
    }
    return done;
}

static bool read_nested_shape(Call *call, const Arg *data, Shape *shape) {
    Wide room = 1;
    for (const Arg *level = data; level && level->kind == ARG_SEQUENCE;
         level = level->count ? level->items : NULL) {
        if (!call_allow_rank(call, shape->rank + 1)) {
            return false;
        }
        shape->sizes[shape->rank++] = call_int(call, (Wide)level->count);
        room = wide_mul(room, wide_max((Wide)level->count, 1));
    }
    /* Lists that hold one another can stand for far more elements than were written. */
    return room <= MAX_LISTED_ELEMENTS ||
           call_refuse(call, NULL, "a constant of shape %s is over the limit of %d elements",
                       shape_text(call->arena, shape), MAX_LISTED_ELEMENTS);
}

static bool read_listed(Call *call, Arg item, DType dtype, Quantity *number) {
    item.keyword = call->args[0].keyword;
    if (!arg_quantity(call, &item, number)) {
        return false;
    }
    if (item.kind == ARG_INT && fabs(number->scale) >= 0x1p53) {
        return call_refuse(call, &item, "integers in a constant must be below 2**53");
    }
    return dtype_is_inexact(dtype) || check_fits(call, &item, *number, dtype);
}

static bool make_from_lists(Call *call, const Arg *data, const Arg *dtype_arg, const DType *usual) {
    Nested nested = {0};
    if (!read_nested_shape(call, data, &nested.shape) || !read_nested(call, data, 0, &nested)) {
        return false;
    }
    DType dtype = nested.has_integers ? DTYPE_INT64 : DTYPE_BOOL;
    if (nested.has_floats || nested.items.count == 0) {
        dtype = dtype_default_float(call->numpy);
    }
    dtype = usual ? *usual : dtype;
    Quantity *items = ARENA_ARRAY(call->arena, Quantity, nested.items.count);
    bool is_read = arg_dtype(call, dtype_arg, &dtype);
    for (size_t i = 0; is_read && i < nested.items.count; i++) {
        is_read = read_listed(call, *nested.items.items[i], dtype, &items[i]);
    }
    return is_read && make_contiguous(call, dtype, &nested.shape,
                                      (Making){.kind = MADE_LISTED, .items = items});
}

/* Of a tensor or an array, `torch.tensor` makes a copy, and `torch.as_tensor` only if it must. */
bool step_tensor(Call *call) {
    const Arg *data = &call->args[0];
    if (data->kind != ARG_TENSOR) {
        return make_from_lists(call, data, &call->args[1], NULL);
    }
    call_start_from(call, data->tensor);
    DType dtype = call->tensor.dtype;
    return step_from_numpy(call) && arg_dtype(call, &call->args[1], &dtype) &&
           call_convert(call, dtype, FORMAT_PRESERVE, call->op->variant == ALWAYS_COPY);
}

bool step_new_tensor(Call *call) {
    DType dtype = call->tensor.dtype;
    if (call->args[0].kind != ARG_TENSOR) {
        return make_from_lists(call, &call->args[0], &call->args[1], &dtype);
    }
    call_start_from(call, call->args[0].tensor);
    return step_from_numpy(call) && arg_dtype(call, &call->args[1], &dtype) &&
           call_convert(call, dtype, FORMAT_PRESERVE, true);
}

bool step_array(Call *call) {
    const Arg *data = &call->args[0];
    if (arg_holds_tensors(data)) {
        return call_stack_arrays(call, data, &call->args[1]);
    }
    if (data->kind != ARG_TENSOR) {
        return make_from_lists(call, data, &call->args[1], NULL);
    }
    call_start_from(call, data->tensor);
    call->numpy = true;
    return call_convert_array(call, call->args + 1);
}
