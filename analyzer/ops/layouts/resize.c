/* F.interpolate: one MOVE_RESIZE for each axis that changes, the last axis first. */
#include "analyzer/graph/resize.h"

#include <math.h>

#include "analyzer/numbers/promote.h"
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/layers/layers.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values/values.h"

enum {
    FIRST_RESIZED_AXIS = 2,
    MOST_RESIZED_AXES = 3,
    SMALL_IMAGE = 128, /* height plus width, up to which PyTorch takes its channels-last kernel */
    MOST_MULTIPLES_TRIED = 1 << 18
};

/* The places of the arguments. */
enum {
    SIZE,
    SCALE_FACTOR,
    MODE,
    ALIGN_CORNERS,
    RECOMPUTE_SCALE_FACTOR,
    ANTIALIAS
};

typedef struct {
    const char *name;
    ResizeMode mode;
    int rank; /* that it needs, or 0 for any */
    bool is_followed;
} Mode;

static const Mode MODES[] = {
    {"nearest", RESIZE_NEAREST, 0, true},  {"nearest-exact", RESIZE_NEAREST_EXACT, 0, true},
    {"linear", RESIZE_LINEAR, 3, true},    {"bilinear", RESIZE_LINEAR, 4, true},
    {"trilinear", RESIZE_LINEAR, 5, true}, {"bicubic", RESIZE_LINEAR, 4, false},
    {"lanczos", RESIZE_LINEAR, 4, false},  {"area", RESIZE_NEAREST, 0, false},
};

typedef struct {
    const Mode *mode;
    bool aligns_corners, antialiases;
    Shape shape;
    double factors[MAX_RANK]; /* 0 where the sizes give the scale */
} ResizeRequest;

typedef struct {
    Wide numerator, denominator;
} Fraction;

/* The first convergent of a positive number that doubles divide to just that number. */
static Fraction fraction_of(double number) {
    int exponent = 0;
    Wide top = (Wide)ldexp(frexp(number, &exponent), 53);
    Wide bottom = (Wide)1 << (53 - exponent);
    Fraction now = {1, 0};
    Fraction before = {0, 1};
    while (now.denominator == 0 || (double)now.numerator / (double)now.denominator != number) {
        Wide whole = top / bottom;
        Wide rest = top % bottom;
        Fraction next = {whole * now.numerator + before.numerator,
                         whole * now.denominator + before.denominator};
        before = now;
        now = next;
        top = bottom;
        bottom = rest;
    }
    return now;
}

static bool is_power_of_two(Wide number) {
    return (number & (number - 1)) == 0;
}

/*
 * floor(size * factor) as doubles give it. That is the floor of the exact fraction, but where the
 * fraction is whole and the product falls just short, as 90 * 0.7 does. Those sizes come in runs.
 */
static bool scale_size(Call *call, Sym size, double factor, Sym *scaled) {
    Fraction fraction = fraction_of(factor);
    Interval bounds = sym_bounds(size);
    Wide first = wide_ceil_div(wide_max(bounds.low, 0), fraction.denominator);
    Wide last = is_power_of_two(fraction.denominator) ? 0 : bounds.high / fraction.denominator;
    if (sym_is_constant(size) || wide_mul(bounds.high, fraction.numerator) >= (Wide)1 << 50 ||
        last - first > MOST_MULTIPLES_TRIED) {
        int64_t settled = 0;
        bool is_settled = call_settle(call, size, "scaled by this factor", &settled);
        *scaled = call_int(call, (Wide)((double)settled * factor));
        return is_settled;
    }
    Sym denominator = call_int(call, fraction.denominator);
    Sym falls_short = sym_bool(call->pool, false);
    for (Wide multiple = first, start = first; multiple <= last + 1; multiple++) {
        double product = (double)(multiple * fraction.denominator) * factor;
        if (multiple <= last && product < (double)(multiple * fraction.numerator)) {
            continue;
        }
        Wide low = start * fraction.denominator;
        Wide high = (multiple - 1) * fraction.denominator;
        if (low == high) {
            falls_short = sym_or(falls_short, sym_eq_int(size, low));
        } else if (low < high) {
            falls_short =
                sym_or(falls_short, sym_and(sym_ge_int(size, low), sym_le_int(size, high)));
        }
        start = multiple + 1;
    }
    falls_short = sym_and(falls_short, sym_eq_int(sym_mod(size, denominator), 0));
    Sym exact = path_floor_div(call->path, sym_mul_int(size, fraction.numerator), denominator);
    *scaled = path_select(call->path, falls_short, sym_add_int(exact, -1), exact);
    return true;
}

static bool read_mode(Call *call, ResizeRequest *request) {
    const char *names[COUNT_OF(MODES) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(MODES); i++) {
        names[i] = MODES[i].name;
    }
    const Arg *corners = &call->args[ALIGN_CORNERS];
    int choice = 0;
    if (!arg_choice(call, &call->args[MODE], names, &choice) ||
        !(arg_is_none(corners) || arg_flag(call, corners, &request->aligns_corners)) ||
        !arg_flag(call, &call->args[ANTIALIAS], &request->antialiases)) {
        return false;
    }
    const Mode *mode = request->mode = &MODES[choice];
    if (mode->mode != RESIZE_LINEAR && !arg_is_none(corners)) {
        call_invalid(call, "the mode '%s' takes no `align_corners`", mode->name);
        return call_help(call, "leave it out");
    }
    if (request->antialiases && mode->rank != 4) {
        return call_invalid(call, "the mode '%s' takes no `antialias`", mode->name);
    }
    int rank = call_rank(call);
    if (mode->rank ? rank == mode->rank
                   : rank > FIRST_RESIZED_AXIS && rank <= FIRST_RESIZED_AXIS + MOST_RESIZED_AXES) {
        return true;
    }
    call_invalid(call, "the mode '%s' needs a tensor with %s axes, but this one has %d", mode->name,
                 mode->rank ? str_from_wide(call->arena, mode->rank) : "3 to 5", rank);
    call_label(call, "the shape is %s", shape_text(call->arena, &call->tensor.shape));
    return call_help(call, "the first two axes are the batch and the channels: `x[None]` adds one");
}

static bool read_factor(Call *call, const Arg *item, int axis, ResizeRequest *request) {
    Scalar factor;
    if (!arg_number(call, item, &factor)) {
        return false;
    }
    if (!(factor.real >= 0x1p-50 && factor.real < 0x1p50)) {
        return call_invalid(call, "a `scale_factor` of %g gives no size", factor.real);
    }
    request->factors[axis] = factor.real;
    return scale_size(call, call_size(call, axis), factor.real, &request->shape.sizes[axis]);
}

static bool read_sizes(Call *call, ResizeRequest *request) {
    bool has_size = !arg_is_none(&call->args[SIZE]);
    const Arg *given = &call->args[has_size ? SIZE : SCALE_FACTOR];
    const Arg *recompute = &call->args[RECOMPUTE_SCALE_FACTOR];
    bool recomputes = false;
    if (has_size != arg_is_none(&call->args[SCALE_FACTOR])) {
        return call_invalid(call, "`%s` needs either `size` or `scale_factor`", call->op->label);
    }
    if (!arg_is_none(recompute) && !arg_flag(call, recompute, &recomputes)) {
        return false;
    }
    if (recomputes && has_size) {
        return call_invalid(call, "`recompute_scale_factor` does not go with `size`");
    }
    int count = call_rank(call) - FIRST_RESIZED_AXIS;
    bool is_list = given->kind == ARG_SEQUENCE;
    if (is_list && given->count != (size_t)count) {
        call_invalid(call, "`%s` has %zu %s, but the tensor has %d %s after its first two",
                     given->keyword, given->count, given->count == 1 ? "item" : "items", count,
                     count == 1 ? "axis" : "axes");
        call_label(call, "the shape is %s", shape_text(call->arena, &call->tensor.shape));
        return call_help(call, "the first two axes are the batch and the channels");
    }
    request->shape = call->tensor.shape;
    for (int axis = FIRST_RESIZED_AXIS; axis < call_rank(call); axis++) {
        Arg item = arg_item(given, is_list ? (size_t)(axis - FIRST_RESIZED_AXIS) : 0);
        if (has_size ? !arg_integer(call, &item, &request->shape.sizes[axis])
                     : !read_factor(call, &item, axis, request)) {
            return false;
        }
        request->factors[axis] = recomputes ? 0 : request->factors[axis];
    }
    return true;
}

/* Only the batch may be empty. */
static bool check_not_empty(Call *call, const Shape *to, int least) {
    for (int axis = 1; axis < to->rank; axis++) {
        if (call_decide(call, sym_or(sym_lt_int(call_size(call, axis), 1),
                                     sym_lt_int(to->sizes[axis], least)))) {
            return call_invalid(
                call, "`%s` needs sizes of at least 1, but axis %d goes from %s to %s",
                call->op->label, axis, sym_text(call_size(call, axis)), sym_text(to->sizes[axis]));
        }
    }
    return true;
}

/* PyTorch has two kernels for the nearest modes, and they do not always read the same element. */
static Sym takes_channels_last_kernel(const Call *call, const ResizeRequest *request) {
    const Tensor *source = &call->source->tensor;
    const Sym *sizes = request->shape.sizes;
    if (request->shape.rank < 4) {
        return sym_bool(call->pool, false);
    }
    Sym suits = sym_and(tensor_is_channels_last(source), sym_gt_int(sizes[1], 3));
    return request->shape.rank == 4
               ? sym_or(suits, sym_le_int(sym_add(sizes[2], sizes[3]), SMALL_IMAGE))
               : suits;
}

static void set_scale(Resizing *resize, Sym numerator, Sym denominator) {
    Sym up = sym_exact_div(denominator, numerator);
    Sym down = sym_exact_div(numerator, denominator);
    Sym one = sym_int(sym_pool(numerator), 1);
    resize->numerator = down ? down : numerator;
    resize->denominator = down ? one : denominator;
    if (up && !down) {
        resize->numerator = one;
        resize->denominator = up;
    }
}

static Resizing resizing_of(Call *call, const ResizeRequest *request, int axis) {
    Sym from = call_size(call, axis);
    Sym to = request->shape.sizes[axis];
    double factor = request->factors[axis];
    bool in_double = call->tensor.dtype == DTYPE_FLOAT64;
    Resizing resize = {.mode = request->mode->mode,
                       .rounding = in_double ? ROUNDED_IN_DOUBLE : ROUNDED_FUSED};
    if (request->aligns_corners) {
        resize.mode = RESIZE_LINEAR_CORNERS;
        set_scale(&resize, sym_add_int(from, -1),
                  path_max(call->path, sym_add_int(to, -1), call_int(call, 1)));
    } else if (factor > 0) {
        /* The reciprocal is rounded, so its fraction can be long where the factor's is short. */
        Fraction inverse = fraction_of(factor);
        Fraction scale = {inverse.denominator, inverse.numerator};
        if (in_double ||
            (float)((double)scale.numerator / (double)scale.denominator) != (float)(1 / factor)) {
            scale = fraction_of(1 / factor);
        }
        set_scale(&resize, call_int(call, scale.numerator), call_int(call, scale.denominator));
    } else {
        set_scale(&resize, from, to);
    }
    return resize;
}

/* With a power of two for a scale, nothing is rounded. */
static bool rounds_nothing(const Resizing *resize) {
    return resize_has_fixed_scale(resize) && is_power_of_two(sym_value(resize->numerator)) &&
           is_power_of_two(sym_value(resize->denominator));
}

/* The channels-last kernel works in floats, and ignores a factor that keeps or doubles the size. */
static void follow_kernel(Call *call, const ResizeRequest *request, int axis, Resizing *resize) {
    Sym other_kernel = takes_channels_last_kernel(call, request);
    Sym from = call_size(call, axis);
    Sym to = request->shape.sizes[axis];
    if (resize->mode == RESIZE_NEAREST && request->factors[axis] > 0 && !rounds_nothing(resize)) {
        for (int times = 1; times <= 2; times++) {
            Sym is_multiple = sym_and(sym_eq(to, sym_mul_int(from, times)), sym_gt_int(from, 1));
            if (call_decide(call, sym_and(other_kernel, is_multiple))) {
                set_scale(resize, call_int(call, 1), call_int(call, times));
            }
        }
    }
    bool may_differ = resize->mode == RESIZE_NEAREST_EXACT || resize->rounding == ROUNDED_IN_DOUBLE;
    if (may_differ && !rounds_nothing(resize) && call_decide(call, other_kernel)) {
        resize->rounding = ROUNDED_ONCE;
    }
}

/* The linear kernels ignore a factor that keeps the size. */
static void resize_axis(Call *call, const ResizeRequest *request, int axis) {
    Resizing resize = resizing_of(call, request, axis);
    Sym from = call_size(call, axis);
    Sym to = request->shape.sizes[axis];
    if (!resize_is_linear(&resize)) {
        follow_kernel(call, request, axis, &resize);
    } else if (request->factors[axis] > 0 &&
               call_decide(call, sym_and(sym_eq(from, to), sym_gt_int(from, 1)))) {
        resize.numerator = resize.denominator;
    }
    if (resize.numerator == resize.denominator && path_proves(call->path, sym_eq(from, to))) {
        return;
    }
    call_resize(call, MOVE_RESIZE, axis, to)->resize = resize;
}

/* 16-bit floats are weighed in float32. Integers are rounded once, which keeps them within 1 of
 * PyTorch's, whose fixed-point weights round after each axis. */
static void interpolate_linearly(Call *call, const ResizeRequest *request) {
    DType dtype = call->tensor.dtype;
    DType working = dtype_size(dtype) < 4 ? DTYPE_FLOAT32 : DTYPE_FLOAT64;
    call_cast(call, dtype_is_inexact(dtype) && dtype_size(dtype) >= 4 ? dtype : working);
    for (int axis = call_rank(call); axis-- > FIRST_RESIZED_AXIS;) {
        resize_axis(call, request, axis);
    }
    if (!dtype_is_inexact(dtype)) {
        Scalar half = {.is_float = true, .real = 0.5};
        call_change(call, (ValueChange){.operation = VALUE_ADD, .to = working, .number = half});
        call_change(call, (ValueChange){.operation = VALUE_FLOOR, .to = working});
    }
    call_cast(call, dtype);
}

/* 'area' is an adaptive pooling, which never keeps a volume's channels last. */
static bool resize_as_layer(Call *call, const ResizeRequest *request) {
    bool is_area = request->mode->mode != RESIZE_LINEAR;
    if ((is_area || call->tensor.dtype != DTYPE_UINT8) && !call_need_floats(call)) {
        return false;
    }
    LayerShape output = output_keeping(call, call_rank(call));
    output.shape = request->shape;
    call_layer(call, &output);
    int count = call_rank(call) - FIRST_RESIZED_AXIS;
    Tensor images = tensor_as_images(&call->source->tensor, count);
    Sym keeps_format = sym_bool(call->pool, count < MOST_RESIZED_AXES);
    return allocate_images(call, count, sym_and(keeps_format, tensor_looks_channels_last(&images)));
}

bool step_interpolate(Call *call) {
    ResizeRequest request = {0};
    if (!read_mode(call, &request) || !read_sizes(call, &request) ||
        !check_not_empty(call, &request.shape, !str_equal(request.mode->name, "area"))) {
        return false;
    }
    if (!request.mode->is_followed || request.antialiases) {
        return resize_as_layer(call, &request);
    }
    if (request.mode->mode == RESIZE_LINEAR) {
        interpolate_linearly(call, &request);
    } else {
        for (int axis = call_rank(call); axis-- > FIRST_RESIZED_AXIS;) {
            resize_axis(call, &request, axis);
        }
    }
    return allocate_channels_last_if(call, tensor_looks_channels_last(&call->source->tensor));
}
