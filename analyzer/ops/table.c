/*
 * The table of operations. A new step is a function in its family's file and a row here.
 * tests/unit/ops_docs_test.c holds docs/steps.md against it, and prints the lines to add there.
 */
#include "analyzer/ops/table.h"

#include "analyzer/ops/copies.h"
#include "analyzer/ops/families.h"

/* Homes and traits that go together. */
enum {
    PYTORCH = HOME_TENSOR | HOME_TORCH,
    NN = HOME_FUNCTIONAL | HOME_TORCH,
    NUMPY = HOME_NDARRAY | HOME_NUMPY,
    METHODS = HOME_TENSOR | HOME_NDARRAY,
    VIEW = TRAIT_NEVER_COPIES,
    RESHAPES = TRAIT_REGROUPS | TRAIT_MAY_HIDE_COPY,
    WRITES = TRAIT_WRITES | TRAIT_NEVER_COPIES
};

/* A row's fields up to its summary; `variant` and `form` follow by name where they are needed. */
#define ROW(label_, names_, homes_, signature_, function_, traits_, ...)                           \
    {                                                                                              \
        .label = label_, .names = {NAMES names_}, .homes = homes_, .signature = signature_,        \
        .function = (function_), .traits = traits_, .summary = __VA_ARGS__                         \
    }
#define NAMES(...) __VA_ARGS__

/* clang-format off */
static const Op OPS[] = {
    /* Windows. */
    ROW("unfold", ("unfold"), HOME_TENSOR, "dimension, size, step", step_unfold,
        TRAIT_WINDOW | VIEW, "Windows along an axis, in a new last axis. The tail is left out."),
    ROW("window", ("window"), HOME_MULLION | METHODS, "dim, size, step=1, dilation=1, edge='drop'",
        step_window, TRAIT_WINDOW, "`unfold` with dilation and a choice of what to do at the end."),
    ROW("sliding_window_view", ("sliding_window_view"), HOME_MULLION | HOME_STRIDE_TRICKS,
        "window_shape, axis=None, *, subok=False, writeable=False", step_sliding_window_view,
        TRAIT_WINDOW | VIEW, "A window at every position of each given axis."),
    ROW("F.unfold", ("unfold", "im2col"), HOME_FUNCTIONAL,
        "kernel_size, dilation=1, padding=0, stride=1", step_im2col, TRAIT_WINDOW,
        "Copies each window of `[N, C, H, W]` into a column of `[N, C*kh*kw, L]`."),
    ROW("F.fold", ("fold", "col2im"), HOME_FUNCTIONAL,
        "output_size, kernel_size, dilation=1, padding=0, stride=1", step_fold, 0,
        "Puts columns back into an image, and adds up where they overlap."),
    ROW("F.pad", ("pad"), HOME_FUNCTIONAL, "pad, mode='constant', value=None", step_pad, 0,
        "Pads or crops, the last axis first. It always copies."),
    ROW("as_strided", ("as_strided"), PYTORCH, "size, stride, storage_offset=None",
        step_as_strided, VIEW, "Any view of the storage. The offset counts from its start."),

    /* Whole axes. */
    ROW("permute", ("permute"), PYTORCH, "*dims", step_permute, VIEW, "Reorders the axes."),
    ROW("transpose", ("transpose", "swapdims"), PYTORCH, "dim0, dim1", step_transpose, VIEW,
        "Exchanges two axes."),
    ROW("swapaxes", ("swapaxes"), PYTORCH, "axis0, axis1", step_transpose, VIEW,
        "Exchanges two axes."),
    ROW("t", ("t"), PYTORCH, "", step_t, VIEW, "Transposes a matrix."),
    ROW("T", ("T"), METHODS, "", step_reverse_axes, VIEW, "Reverses the order of the axes.",
        .form = FORM_ATTRIBUTE),
    ROW("mT", ("mT"), METHODS, "", step_matrix_transpose, VIEW, "Exchanges the last two axes.",
        .form = FORM_ATTRIBUTE),
    ROW("movedim", ("movedim", "moveaxis"), PYTORCH, "source, destination", step_movedim, VIEW,
        "Moves axes, and keeps the others in order."),
    ROW("einsum", ("einsum"), HOME_TORCH | HOME_NUMPY, "equation, operands=None", step_einsum, VIEW,
        "With one operand, reorders the axes by name.", .form = FORM_TENSOR_SECOND),
    ROW("squeeze", ("squeeze"), PYTORCH, "*dim=None", step_squeeze, VIEW,
        "Drops the given axes if their size is 1, or all such axes."),
    ROW("unsqueeze", ("unsqueeze"), PYTORCH, "dim", step_unsqueeze, VIEW,
        "Adds an axis of size 1."),
    ROW("atleast_1d", ("atleast_1d"), HOME_TORCH | HOME_NUMPY, "", step_at_least, VIEW,
        "Adds an axis if there is none.", .variant = 1),
    ROW("atleast_2d", ("atleast_2d"), HOME_TORCH | HOME_NUMPY, "", step_at_least, VIEW,
        "Adds axes in front until there are two.", .variant = 2),
    ROW("atleast_3d", ("atleast_3d"), HOME_TORCH | HOME_NUMPY, "", step_at_least, VIEW,
        "As `atleast_2d`, and then adds a last axis if there are only two.", .variant = 3),
    ROW("expand", ("expand", "broadcast_to"), PYTORCH, "*size", step_expand, VIEW,
        "Repeats axes of size 1 with a stride of 0. A size of -1 keeps the axis."),
    ROW("expand_as", ("expand_as"), HOME_TENSOR, "other", step_expand_as, VIEW,
        "`expand` to another tensor's shape."),

    /* New shapes. */
    ROW("reshape", ("reshape"), PYTORCH, "*shape", step_reshape, RESHAPES,
        "A view with the new shape if the strides allow one, and otherwise a copy."),
    ROW("view", ("view"), HOME_TENSOR, "*size", step_reshape, TRAIT_REGROUPS | VIEW,
        "As `reshape`, but it raises instead of copying.", .variant = RESHAPE_VIEW_ONLY),
    ROW("reshape_as", ("reshape_as"), HOME_TENSOR, "other", step_reshape_as, RESHAPES,
        "`reshape` to another tensor's shape."),
    ROW("view_as", ("view_as"), HOME_TENSOR, "other", step_reshape_as, TRAIT_REGROUPS | VIEW,
        "`view` with another tensor's shape.", .variant = RESHAPE_VIEW_ONLY),
    ROW("flatten", ("flatten"), PYTORCH, "start_dim=0, end_dim=-1", step_flatten, RESHAPES,
        "Merges a run of axes, as `reshape` would."),
    ROW("unflatten", ("unflatten"), PYTORCH, "dim, sizes", step_unflatten, TRAIT_REGROUPS | VIEW,
        "Splits an axis."),
    ROW("ravel", ("ravel"), PYTORCH, "", step_ravel, RESHAPES,
        "Merges all axes. It copies unless the tensor is contiguous."),
    ROW("view_as_real", ("view_as_real"), HOME_TORCH, "", step_view_as_real, VIEW,
        "Puts the two halves of each complex element in a new last axis."),
    ROW("view_as_complex", ("view_as_complex"), HOME_TORCH, "", step_view_as_complex, VIEW,
        "Takes a last axis of 2 as complex elements."),
    ROW("real", ("real"), METHODS, "", step_complex_part, VIEW, "The real parts, as a view.",
        .form = FORM_ATTRIBUTE),
    ROW("imag", ("imag"), HOME_TENSOR, "", step_complex_part, VIEW,
        "The imaginary parts, as a view.", .variant = 1, .form = FORM_ATTRIBUTE),
    ROW("rearrange", ("rearrange"), HOME_EINOPS, "pattern, **axes_lengths", step_einops,
        TRAIT_MAY_HIDE_COPY, "A reshape, a permute and a reshape, written as a pattern."),

    /* Parts. */
    ROW("index", ("__getitem__"), METHODS, "index", step_index, 0,
        "`x[...]` with integers, slices, `None`, `...` and one list of positions, which copies."),
    ROW("index_select", ("index_select"), PYTORCH, "dim, index", step_index_select, 0,
        "Copies the positions of an axis that a constant names."),
    ROW("narrow", ("narrow"), PYTORCH, "dim, start, length", step_narrow, VIEW,
        "A run of an axis, which must fit."),
    ROW("select", ("select"), PYTORCH, "dim, index", step_select, VIEW,
        "One position of an axis, without the axis."),
    ROW("diagonal", ("diagonal"), PYTORCH, "offset=0, dim1=0, dim2=1", step_diagonal, VIEW,
        "Replaces two axes by their diagonal, as the last axis."),
    ROW("split", ("split"), HOME_TENSOR, "split_size, dim=0", step_split, VIEW,
        "Pieces of one length, or of the lengths in a list."),
    ROW("split", ("split"), HOME_TORCH, "split_size_or_sections, dim=0", step_split, VIEW,
        "The same, as a function."),
    ROW("chunk", ("chunk"), PYTORCH, "chunks, dim=0", step_chunk, VIEW,
        "At most that many pieces of one length; the last may be shorter."),
    ROW("tensor_split", ("tensor_split"), PYTORCH, "indices_or_sections, dim=0", step_tensor_split,
        VIEW, "Exactly that many pieces, or cuts at the given positions."),
    ROW("unbind", ("unbind"), PYTORCH, "dim=0", step_unbind, VIEW,
        "A piece for each position of an axis."),

    /* Copies. */
    ROW("contiguous", ("contiguous"), HOME_TENSOR, "*, memory_format=None", step_contiguous,
        TRAIT_CONTIGUOUS, "Copies unless the tensor is in that format already."),
    ROW("clone", ("clone"), PYTORCH, "*, memory_format=None", step_clone, 0,
        "Copies, by default with the strides in the order that they had."),
    ROW("roll", ("roll"), PYTORCH, "shifts, dims=None", step_roll, 0,
        "Shifts axes around their ends."),
    ROW("flip", ("flip"), PYTORCH, "*dims", step_flip, 0, "Reverses axes, in a copy."),
    ROW("flipud", ("flipud"), PYTORCH | HOME_NUMPY, "", step_flip_axis, 0, "`flip` on axis 0."),
    ROW("fliplr", ("fliplr"), PYTORCH | HOME_NUMPY, "", step_flip_axis, 0, "`flip` on axis 1.",
        .variant = 1),
    ROW("rot90", ("rot90"), PYTORCH, "k=1, dims=None", step_rot90, 0,
        "Quarter turns in the plane of two axes, by default the first two."),
    ROW("F.pixel_shuffle", ("pixel_shuffle"), NN, "upscale_factor", step_pixel_shuffle, 0,
        "Takes `[C*r*r, H, W]` to `[C, H*r, W*r]`."),
    ROW("F.pixel_unshuffle", ("pixel_unshuffle"), NN, "downscale_factor", step_pixel_unshuffle, 0,
        "Takes `[C, H*r, W*r]` to `[C*r*r, H, W]`."),
    ROW("F.channel_shuffle", ("channel_shuffle"), NN, "groups", step_channel_shuffle, 0,
        "Interleaves the groups of axis 1."),
    ROW("F.interpolate", ("interpolate"), HOME_FUNCTIONAL,
        "size=None, scale_factor=None, mode='nearest', align_corners=None, "
        "recompute_scale_factor=None, antialias=False", step_interpolate, 0,
        "Resizes the axes after the first two."),
    ROW("repeat", ("repeat"), HOME_TENSOR, "*repeats", step_repeat, 0,
        "Lays copies of the tensor side by side. It needs a count for each axis."),
    ROW("tile", ("tile"), PYTORCH, "*dims", step_tile, 0,
        "`repeat` with counts for the last axes alone."),
    ROW("repeat_interleave", ("repeat_interleave"), PYTORCH, "repeats, dim=None",
        step_repeat_interleave, 0, "Repeats each element along an axis."),
    ROW("einops.repeat", ("repeat"), HOME_EINOPS, "pattern, **axes_lengths", step_einops, 0,
        "`rearrange` with new axes on the right.", .variant = EINOPS_REPEAT),
    ROW("opaque", ("opaque"), HOME_MULLION, "shape=None, dtype=None, *, workspace=None",
        step_opaque, 0, "Stands for any computation: a new contiguous tensor."),

    /* No change. */
    ROW("detach", ("detach"), PYTORCH, "", step_alias, VIEW, "A view of the whole tensor."),
    ROW("data", ("data"), HOME_TENSOR, "", step_alias, VIEW, "A view of the whole tensor.",
        .form = FORM_ATTRIBUTE),
    ROW("cpu", ("cpu", "cuda", "pin_memory", "requires_grad_"), HOME_TENSOR,
        "*arguments=None, **options", step_same, VIEW,
        "The same tensor: devices are not followed."),
    ROW("numpy", ("numpy"), HOME_TENSOR, "*, force=False", step_to_numpy, VIEW,
        "The same memory as an array, whose methods are NumPy's."),
    ROW("from_numpy", ("from_numpy"), HOME_TORCH, "", step_from_numpy, VIEW,
        "An array's memory as a tensor. It raises on a negative stride."),

    /* Values. */
    ROW("to", ("to", "type", "type_as"), HOME_TENSOR,
        "*target=None, dtype=None, device=None, non_blocking=False, copy=False, memory_format=None",
        step_to, 0, "Converts to a dtype, or to another tensor's. A device changes nothing."),
#define CAST(name, dtype) \
    ROW(name, (name), HOME_TENSOR, "*, memory_format=None", step_cast, 0, \
        "Converts to that dtype.", .variant = (dtype))
    CAST("float", DTYPE_FLOAT32), CAST("double", DTYPE_FLOAT64), CAST("half", DTYPE_FLOAT16),
    CAST("bfloat16", DTYPE_BFLOAT16), CAST("long", DTYPE_INT64), CAST("int", DTYPE_INT32),
    CAST("short", DTYPE_INT16), CAST("char", DTYPE_INT8), CAST("byte", DTYPE_UINT8),
    CAST("bool", DTYPE_BOOL), CAST("cfloat", DTYPE_COMPLEX64), CAST("cdouble", DTYPE_COMPLEX128),
#define ARITHMETIC(label, names, operation, summary) \
    ROW(label, names, PYTORCH | NUMPY, "other", step_arithmetic, 0, summary, .variant = (operation))
    ROW("add", ("add"), PYTORCH, "other, *, alpha=1", step_add_scaled, 0, "`x + alpha * other`.",
        .variant = VALUE_ADD),
    ROW("sub", ("sub", "subtract"), PYTORCH, "other, *, alpha=1", step_add_scaled, 0,
        "`x - alpha * other`.", .variant = VALUE_SUBTRACT),
    ROW("add", ("add"), HOME_NUMPY, "other", step_arithmetic, 0, "`a + other`.",
        .variant = VALUE_ADD),
    ROW("sub", ("subtract"), HOME_NUMPY, "other", step_arithmetic, 0, "`a - other`.",
        .variant = VALUE_SUBTRACT),
    ARITHMETIC("add", ("__add__"), VALUE_ADD,
               "`x + other`, with a number or a tensor."),
    ARITHMETIC("add", ("__radd__"), VALUE_ADD | OPERAND_FIRST, "`other + x`."),
    ARITHMETIC("sub", ("__sub__"), VALUE_SUBTRACT, "`x - other`."),
    ARITHMETIC("sub", ("rsub", "__rsub__"), VALUE_SUBTRACT | OPERAND_FIRST, "`other - x`."),
    ARITHMETIC("mul", ("mul", "multiply", "__mul__"), VALUE_MULTIPLY, "`x * other`."),
    ARITHMETIC("mul", ("__rmul__"), VALUE_MULTIPLY | OPERAND_FIRST, "`other * x`."),
    ROW("div", ("div", "divide"), PYTORCH, "other, *, rounding_mode=None", step_divide, 0,
        "`x / other`, or with `'floor'` or `'trunc'` a whole quotient."),
    ARITHMETIC("div", ("true_divide", "__truediv__"), VALUE_DIVIDE,
               "`x / other`. Integers become floats."),
    ARITHMETIC("div", ("__rtruediv__"), VALUE_DIVIDE | OPERAND_FIRST, "`other / x`."),
    ROW("neg", ("neg", "negative", "__neg__"), PYTORCH | NUMPY, "", step_negate, 0, "`-x`."),
    ARITHMETIC("floor_divide", ("floor_divide", "__floordiv__"), VALUE_FLOOR_DIVIDE,
               "`x // other`."),
    ARITHMETIC("left_shift", ("bitwise_left_shift", "left_shift", "__lshift__"), VALUE_SHIFT_LEFT,
               "`x << other`."),
    ARITHMETIC("right_shift", ("bitwise_right_shift", "right_shift", "__rshift__"),
               VALUE_SHIFT_RIGHT, "`x >> other`."),
    ARITHMETIC("bitwise_and", ("bitwise_and", "__and__", "__rand__"), VALUE_BIT_AND,
               "`x & other`."),
    ROW("abs", ("abs", "absolute", "__abs__"), PYTORCH | HOME_NUMPY, "", step_abs, 0,
        "The magnitude."),
    ROW("sqrt", ("sqrt"), PYTORCH | HOME_NUMPY, "", step_float_function, 0,
        "The square root. Integers become floats.", .variant = VALUE_SQRT),
    ROW("round", ("round"), PYTORCH, "*, decimals=0", step_round, 0, "Rounds halves to even."),
#define TO_WHOLE(label, names, homes, traits, operation, summary) \
    ROW(label, names, homes, "", step_to_whole, traits, summary, .variant = (operation))
    TO_WHOLE("floor", ("floor"), PYTORCH | HOME_NUMPY, 0, VALUE_FLOOR, "Rounds down."),
    TO_WHOLE("ceil", ("ceil"), PYTORCH | HOME_NUMPY, 0, VALUE_CEIL, "Rounds up."),
    TO_WHOLE("trunc", ("trunc", "fix"), PYTORCH | HOME_NUMPY, 0, VALUE_TRUNCATE,
             "Rounds towards 0."),
    ROW("clamp", ("clamp", "clip"), PYTORCH, "min=None, max=None", step_clamp, 0,
        "Bounds each element, by numbers or tensors."),
    ROW("clamp_min", ("clamp_min"), PYTORCH, "min", step_bound, 0, "`clamp` from below.",
        .variant = VALUE_AT_LEAST),
    ROW("clamp_max", ("clamp_max"), PYTORCH, "max", step_bound, 0, "`clamp` from above.",
        .variant = VALUE_AT_MOST),
    ROW("maximum", ("maximum"), PYTORCH | HOME_NUMPY, "other", step_extremum, 0,
        "The larger of the two.", .variant = VALUE_AT_LEAST),
    ROW("minimum", ("minimum"), PYTORCH | HOME_NUMPY, "other", step_extremum, 0,
        "The smaller of the two.", .variant = VALUE_AT_MOST),
    ROW("relu", ("relu"), PYTORCH, "", step_relu, 0, "`clamp_min(0)`."),
    ROW("relu", ("relu"), HOME_FUNCTIONAL, "inplace=False", step_relu, 0, "`clamp_min(0)`."),
    ROW("relu6", ("relu6"), HOME_FUNCTIONAL, "inplace=False", step_relu, 0, "`clamp(0, 6)`.",
        .variant = 6),

    /* Functions that are followed, and not generated. */
#define FUNCTION(name, homes, function) \
    ROW(name, (name), homes, "", step_function, 0, "That function of each element.", \
        .variant = FUNCTION_##function)
#define BOTH (PYTORCH | HOME_NUMPY)
    FUNCTION("exp", BOTH, EXP), FUNCTION("log", BOTH, LOG), FUNCTION("log2", BOTH, LOG2),
    FUNCTION("log10", BOTH, LOG10), FUNCTION("log1p", BOTH, LOG1P), FUNCTION("sin", BOTH, SIN),
    FUNCTION("cos", BOTH, COS), FUNCTION("tanh", BOTH, TANH), FUNCTION("sign", BOTH, SIGN),
    FUNCTION("logical_not", BOTH, NOT), FUNCTION("isnan", BOTH, IS_NAN),
    FUNCTION("isfinite", BOTH, IS_FINITE), FUNCTION("sigmoid", PYTORCH, SIGMOID),
    FUNCTION("rsqrt", PYTORCH, RSQRT), FUNCTION("reciprocal", PYTORCH, RECIPROCAL),
    ROW("square", ("square"), BOTH, "", step_square, 0, "`x ** 2`."),
    ROW("invert", ("__invert__"), METHODS, "", step_invert, 0, "`~x`."),
#define BINARY(label, names, function) \
    ROW(label, names, PYTORCH | NUMPY, "other", step_binary_function, 0, \
        "That function of each element and a number or a tensor.", .variant = (function))
    BINARY("pow", ("pow", "power", "__pow__"), FUNCTION_POWER),
    BINARY("pow", ("__rpow__"), FUNCTION_POWER | OPERAND_FIRST),
    BINARY("remainder", ("remainder", "mod", "__mod__"), FUNCTION_REMAINDER),
    BINARY("eq", ("eq", "__eq__"), FUNCTION_EQUAL),
    BINARY("ne", ("ne", "not_equal", "__ne__"), FUNCTION_NOT_EQUAL),
    BINARY("lt", ("lt", "less", "__lt__"), FUNCTION_LESS),
    BINARY("le", ("le", "less_equal", "__le__"), FUNCTION_AT_MOST),
    BINARY("gt", ("gt", "greater", "__gt__"), FUNCTION_GREATER),
    BINARY("ge", ("ge", "greater_equal", "__ge__"), FUNCTION_AT_LEAST),
    BINARY("logical_and", ("logical_and"), FUNCTION_AND),
    BINARY("logical_or", ("logical_or"), FUNCTION_OR),
    ROW("logical_or", ("__or__"), METHODS, "other", step_either, 0, "`x | other`, of bools."),
    ROW("nan_to_num", ("nan_to_num"), PYTORCH, "nan=None, posinf=None, neginf=None",
        step_nan_to_num, 0, "Replaces NaN."),
    ROW("nan_to_num", ("nan_to_num"), HOME_NUMPY, "*, nan=None, posinf=None, neginf=None",
        step_nan_to_num, 0, "Replaces NaN."),
    ROW("masked_fill", ("masked_fill"), PYTORCH, "mask, value", step_masked_fill, 0,
        "A copy with one value where the mask is true."),
    ROW("where", ("where"), HOME_TORCH | HOME_NUMPY, "input, other", step_where, 0,
        "`input` where the tensor is true, and else `other`."),

    /* Joins. */
    ROW("cat", ("cat", "concat", "concatenate"), HOME_TORCH, "tensors, dim=0", step_join, 0,
        "Lays tensors end to end along an axis.", .form = FORM_CREATES),
    ROW("stack", ("stack"), HOME_TORCH, "tensors, dim=0", step_join, 0,
        "Lays tensors of one shape along a new axis.", .variant = JOIN_STACK, .form = FORM_CREATES),
    ROW("concatenate", ("concatenate", "concat"), HOME_NUMPY, "arrays, axis=0", step_join, 0,
        "Lays arrays end to end along an axis.", .form = FORM_CREATES),
    ROW("stack", ("stack"), HOME_NUMPY, "arrays, axis=0", step_join, 0,
        "Lays arrays of one shape along a new axis.", .variant = JOIN_STACK, .form = FORM_CREATES),

    /* New tensors. */
    ROW("tensor", ("tensor"), HOME_TORCH, "data, dtype=None, device=None, requires_grad=False",
        step_tensor, 0, "A constant from a number or nested lists, or a copy of a tensor.",
        .variant = ALWAYS_COPY, .form = FORM_CREATES),
    ROW("as_tensor", ("as_tensor"), HOME_TORCH, "data, dtype=None, device=None", step_tensor, 0,
        "As `tensor`, but it copies only if it must.", .form = FORM_CREATES),
#define TAPER(name, taper) \
    ROW(name, (name), HOME_TORCH, "window_length, periodic=True, *, dtype=None, device=None", \
        step_taper, 0, "A taper of that length.", .variant = (taper), .form = FORM_CREATES)
    TAPER("hann_window", TAPER_HANN), TAPER("hamming_window", TAPER_HAMMING),
    TAPER("blackman_window", TAPER_BLACKMAN), TAPER("bartlett_window", TAPER_BARTLETT),
    #define OPTIONS "device=None, requires_grad=False"
#define FILLED(name, homes, signature, how, form_) \
    ROW(name, (name), homes, signature, step_filled, 0, "A new tensor of that shape.", \
        .variant = FILL_##how, .form = (form_))
#define NEW(name, how) FILLED(name, HOME_TORCH, "*size, dtype=None, " OPTIONS, how, FORM_CREATES)
    NEW("zeros", ZEROS), NEW("ones", ONES), NEW("empty", NOTHING), NEW("rand", RANDOM),
    NEW("randn", RANDOM),
    FILLED("full", HOME_TORCH, "size, fill_value, *, dtype=None, " OPTIONS, GIVEN, FORM_CREATES),
#define NEW_FROM(name, how) FILLED(name, HOME_TENSOR, "*size, dtype=None, " OPTIONS, how, FORM_CALL)
    NEW_FROM("new_zeros", ZEROS), NEW_FROM("new_ones", ONES), NEW_FROM("new_empty", NOTHING),
    FILLED("new_full", HOME_TENSOR, "size, fill_value, *, dtype=None, " OPTIONS, GIVEN, FORM_CALL),
#define FILLED_LIKE(name, homes, signature, how) \
    ROW(name, (name), homes, signature, step_filled_like, 0, \
        "A new tensor with this one's shape and layout.", .variant = FILL_##how)
#define LIKE(name, how) \
    FILLED_LIKE(name, HOME_TORCH, "*, dtype=None, memory_format=None, " OPTIONS, how)
    LIKE("zeros_like", ZEROS), LIKE("ones_like", ONES), LIKE("empty_like", NOTHING),
    LIKE("rand_like", RANDOM), LIKE("randn_like", RANDOM),
    FILLED_LIKE("full_like", HOME_TORCH, "fill_value, *, dtype=None, memory_format=None, " OPTIONS,
                GIVEN),
    ROW("new_tensor", ("new_tensor"), HOME_TENSOR, "data, dtype=None, " OPTIONS, step_new_tensor, 0,
        "`tensor` with this one's dtype."),
    ROW("arange", ("arange"), HOME_TORCH, "start=None, end=None, step=1, *, dtype=None, " OPTIONS,
        step_arange, 0, "Evenly spaced numbers, up to the end.", .form = FORM_CREATES),
    ROW("linspace", ("linspace"), HOME_TORCH, "start, end, steps, *, dtype=None, " OPTIONS,
        step_linspace, 0, "That many evenly spaced numbers.", .form = FORM_CREATES),
    ROW("outer", ("outer"), PYTORCH | HOME_NUMPY, "vec2", step_outer, 0,
        "Each element of a vector times each of another."),

    /* Uses. */
#define IN_PLACE(label, names, signature, function, operation, summary) \
    ROW(label, names, METHODS, signature, function, WRITES, summary, .variant = (operation))
    IN_PLACE("add_", ("add_", "__iadd__"), "other, *, alpha=1", step_add_scaled, VALUE_ADD,
             "`x += other`."),
    IN_PLACE("sub_", ("sub_", "subtract_", "__isub__"), "other, *, alpha=1", step_add_scaled,
             VALUE_SUBTRACT, "`x -= other`."),
    IN_PLACE("mul_", ("mul_", "multiply_", "__imul__"), "other", step_arithmetic, VALUE_MULTIPLY,
             "`x *= other`."),
    IN_PLACE("div_", ("div_", "divide_", "true_divide_", "__itruediv__"),
             "other, *, rounding_mode=None", step_divide, 0, "`x /= other`."),
    IN_PLACE("floor_divide_", ("floor_divide_", "__ifloordiv__"), "other", step_arithmetic,
             VALUE_FLOOR_DIVIDE, "`x //= other`."),
    IN_PLACE("left_shift_", ("bitwise_left_shift_", "__ilshift__"), "other", step_arithmetic,
             VALUE_SHIFT_LEFT, "`x <<= other`."),
    IN_PLACE("right_shift_", ("bitwise_right_shift_", "__irshift__"), "other", step_arithmetic,
             VALUE_SHIFT_RIGHT, "`x >>= other`."),
    IN_PLACE("bitwise_and_", ("bitwise_and_", "__iand__"), "other", step_arithmetic, VALUE_BIT_AND,
             "`x &= other`."),
#define IN_PLACE_FORM(name, signature, function, operation) \
    IN_PLACE(name, (name), signature, function, operation, "The same step, in place.")
    IN_PLACE_FORM("neg_", "", step_negate, 0), IN_PLACE_FORM("abs_", "", step_abs, 0),
    IN_PLACE_FORM("sqrt_", "", step_float_function, VALUE_SQRT),
    IN_PLACE_FORM("floor_", "", step_to_whole, VALUE_FLOOR),
    IN_PLACE_FORM("ceil_", "", step_to_whole, VALUE_CEIL),
    IN_PLACE_FORM("trunc_", "", step_to_whole, VALUE_TRUNCATE),
    IN_PLACE_FORM("relu_", "", step_relu, 0),
    IN_PLACE_FORM("round_", "*, decimals=0", step_round, 0),
    IN_PLACE_FORM("clamp_", "min=None, max=None", step_clamp, 0),
    IN_PLACE_FORM("clip_", "min=None, max=None", step_clamp, 0),
    IN_PLACE_FORM("clamp_min_", "min", step_bound, VALUE_AT_LEAST),
    IN_PLACE_FORM("clamp_max_", "max", step_bound, VALUE_AT_MOST),
#define WRITE(label, names, signature, operation, summary) \
    IN_PLACE(label, names, signature, step_write, operation, summary)
    WRITE("copy_", ("copy_"), "src, non_blocking=False", WRITE_COPY, "Writes another tensor."),
    WRITE("assign", ("_assign"), "value", WRITE_ITEM, "What `x[...] = value` does to the slice."),
    WRITE("fill_", ("fill_", "fill"), "value", WRITE_FILL, "Writes one value everywhere."),
    WRITE("zero_", ("zero_"), "", WRITE_FILL, "Writes 0 everywhere."),
    WRITE("masked_fill_", ("masked_fill_"), "mask, value", WRITE_MASKED, "Writes under a mask."),
#define CHANGE(name, kind) \
    WRITE(name, (name), "*arguments=None, **options", WRITE_##kind, "Changes each element in place.")
    CHANGE("pow_", PROMOTED), CHANGE("exp_", FLOATS), CHANGE("log_", FLOATS),
    CHANGE("sigmoid_", FLOATS), CHANGE("tanh_", FLOATS),
    CHANGE("nan_to_num_", ANY), CHANGE("normal_", ANY), CHANGE("uniform_", ANY),
    ROW("torch.save", ("save"), HOME_TORCH, "f=None, **options", step_same, TRAIT_SAVES | VIEW,
        "Writes the tensor's whole storage to a file."),
#define REDUCE(name, homes, signature, reduction) \
    ROW(name, (name), homes, signature, step_reduce, TRAIT_REDUCES, \
        "Reduces the given axes, or all.", .variant = (reduction))
    REDUCE("sum", PYTORCH, "dim=None, keepdim=False, *, dtype=None", REDUCE_SUM),
    REDUCE("mean", PYTORCH, "dim=None, keepdim=False, *, dtype=None", REDUCE_MEAN),
    REDUCE("amax", PYTORCH, "dim=None, keepdim=False", REDUCE_MAX),
    REDUCE("amin", PYTORCH, "dim=None, keepdim=False", REDUCE_MIN),
    ROW("max", ("max"), PYTORCH, "dim=None, keepdim=False", step_extreme, TRAIT_REDUCES,
        "With `dim`, the pair of values and indices; without, one value.", .variant = REDUCE_MAX),
    ROW("min", ("min"), PYTORCH, "dim=None, keepdim=False", step_extreme, TRAIT_REDUCES,
        "With `dim`, the pair of values and indices; without, one value.", .variant = REDUCE_MIN),
    ROW("einops.reduce", ("reduce"), HOME_EINOPS, "pattern, reduction, **axes_lengths", step_einops,
        TRAIT_REDUCES, "`rearrange` that reduces the axes missing on the right.",
        .variant = EINOPS_REDUCE),

    /* NumPy. */
    ROW("np.pad", ("pad"), HOME_NUMPY, "pad_width, mode='constant', *, constant_values=0",
        step_numpy_pad, 0, "Pads, the first axis first: constant, edge, reflect, symmetric, wrap."),
    ROW("as_strided", ("as_strided"), HOME_STRIDE_TRICKS,
        "shape=None, strides=None, subok=False, writeable=True", step_numpy_as_strided, VIEW,
        "Any view from the array's first element, with strides in bytes."),
    ROW("transpose", ("transpose", "permute_dims"), NUMPY, "*axes=None", step_permute, VIEW,
        "Reorders all the axes; by default it reverses them."),
    ROW("swapaxes", ("swapaxes"), NUMPY, "axis1, axis2", step_transpose, VIEW,
        "Exchanges two axes."),
    ROW("moveaxis", ("moveaxis"), HOME_NUMPY, "source, destination", step_movedim, VIEW,
        "Moves axes, and keeps the others in order."),
    ROW("squeeze", ("squeeze"), NUMPY, "axis=None", step_squeeze, VIEW,
        "Drops axes of size 1, and raises on a given axis that is longer."),
    ROW("expand_dims", ("expand_dims"), HOME_NUMPY, "axis", step_unsqueeze, VIEW,
        "Adds axes of size 1."),
    ROW("broadcast_to", ("broadcast_to"), HOME_NUMPY, "shape, subok=False", step_expand, VIEW,
        "Repeats axes of size 1 with a stride of 0."),
    ROW("reshape", ("reshape"), NUMPY, "*shape, order='C'", step_numpy_reshape, RESHAPES,
        "A view with the new shape if the strides allow one, and otherwise a copy."),
    ROW("ravel", ("ravel"), NUMPY, "order='C'", step_ravel, RESHAPES,
        "Merges all axes. It copies unless the array is contiguous."),
    ROW("flatten", ("flatten"), HOME_NDARRAY, "order='C'", step_numpy_flatten, RESHAPES,
        "Merges all axes, always in a copy."),
    ROW("diagonal", ("diagonal"), NUMPY, "offset=0, axis1=0, axis2=1", step_diagonal, VIEW,
        "Replaces two axes by their diagonal, as the last axis."),
    ROW("split", ("split"), HOME_NUMPY, "indices_or_sections, axis=0", step_numpy_split, VIEW,
        "That many equal pieces, or cuts at the given positions."),
    ROW("array_split", ("array_split"), HOME_NUMPY, "indices_or_sections, axis=0",
        step_tensor_split, VIEW, "As `split`, but the pieces may differ by one."),
    ROW("ascontiguousarray", ("ascontiguousarray"), HOME_NUMPY, "dtype=None",
        step_ascontiguousarray, TRAIT_CONTIGUOUS, "Copies unless the array is row-major already.",
        .variant = FORMAT_CONTIGUOUS),
    ROW("asfortranarray", ("asfortranarray"), HOME_NUMPY, "dtype=None", step_ascontiguousarray,
        TRAIT_CONTIGUOUS, "Copies unless the array is column-major already.",
        .variant = FORMAT_COLUMN_MAJOR),
    ROW("copy", ("copy"), HOME_NDARRAY, "order='C'", step_clone, 0,
        "Copies, by default into row-major order."),
    ROW("copy", ("copy"), HOME_NUMPY, "order='K', subok=False", step_clone, 0,
        "Copies, by default with the strides in the order that they had."),
    ROW("roll", ("roll"), HOME_NUMPY, "shift, axis=None", step_roll, 0,
        "Shifts axes around their ends."),
    ROW("flip", ("flip"), HOME_NUMPY, "axis=None", step_flip, VIEW,
        "Reverses axes, in a view with negative strides."),
    ROW("rot90", ("rot90"), HOME_NUMPY, "k=1, axes=None", step_rot90, VIEW,
        "Quarter turns in the plane of two axes, in a view."),
    ROW("tile", ("tile"), HOME_NUMPY, "reps", step_tile, 0,
        "Lays copies of the array side by side."),
    ROW("repeat", ("repeat"), NUMPY, "repeats, axis=None", step_repeat_interleave, 0,
        "Repeats each element along an axis."),
    ROW("astype", ("astype"), NUMPY, "dtype, order='K', *, copy=True", step_astype, 0,
        "Converts to a dtype, by default in a copy even if it is the same."),
    ROW("div", ("divide"), HOME_NUMPY, "other", step_arithmetic, 0, "`a / other`.",
        .variant = VALUE_DIVIDE),
    ROW("round", ("round", "around"), NUMPY, "decimals=0", step_round, 0, "Rounds halves to even."),
    ROW("rint", ("rint"), HOME_NUMPY, "", step_float_function, 0,
        "As `round`, but integers become floats.", .variant = VALUE_ROUND),
    ROW("clip", ("clip"), HOME_NDARRAY, "min=None, max=None", step_clamp, 0,
        "Bounds each element."),
    ROW("clip", ("clip"), HOME_NUMPY, "a_min=None, a_max=None", step_clamp, 0,
        "Bounds each element."),
    ROW("array", ("array"), HOME_NUMPY, "object, dtype=None, *, order='K', copy=True, subok=False",
        step_array, 0, "A constant from nested lists, a copy of an array, or a stack of arrays.",
        .form = FORM_CREATES),
    ROW("asarray", ("asarray", "asanyarray"), HOME_NUMPY, "a, dtype=None, order='K', *, copy=False",
        step_array, 0, "As `array`, but it copies only if it must.", .form = FORM_CREATES),
#define NUMPY_TAPER(name, taper) \
    ROW(name, (name), HOME_NUMPY, "M", step_numpy_taper, 0, "A symmetric taper of that length.", \
        .variant = (taper), .form = FORM_CREATES)
    NUMPY_TAPER("hanning", TAPER_HANN), NUMPY_TAPER("hamming", TAPER_HAMMING),
    NUMPY_TAPER("blackman", TAPER_BLACKMAN), NUMPY_TAPER("bartlett", TAPER_BARTLETT),
    #define NEW_ARRAY(name, how) \
    FILLED(name, HOME_NUMPY, "shape, dtype=None, order='C'", how, FORM_CREATES)
    NEW_ARRAY("zeros", ZEROS), NEW_ARRAY("ones", ONES), NEW_ARRAY("empty", NOTHING),
    FILLED("full", HOME_NUMPY, "shape, fill_value, dtype=None, order='C'", GIVEN, FORM_CREATES),
#define LIKE_ARRAY(name, how) FILLED_LIKE(name, HOME_NUMPY, "dtype=None, order='K'", how)
    LIKE_ARRAY("zeros_like", ZEROS), LIKE_ARRAY("ones_like", ONES),
    LIKE_ARRAY("empty_like", NOTHING),
    FILLED_LIKE("full_like", HOME_NUMPY, "fill_value, dtype=None, order='K'", GIVEN),
    ROW("arange", ("arange"), HOME_NUMPY, "start=None, stop=None, step=1, dtype=None", step_arange,
        0, "Evenly spaced numbers, up to the stop.", .form = FORM_CREATES),
    ROW("linspace", ("linspace"), HOME_NUMPY, "start, stop, num=50, endpoint=True, *, dtype=None",
        step_linspace, 0, "That many evenly spaced numbers.", .form = FORM_CREATES),
    REDUCE("sum", NUMPY, "axis=None, *, keepdims=False, dtype=None", REDUCE_SUM),
    REDUCE("mean", NUMPY, "axis=None, *, keepdims=False, dtype=None", REDUCE_MEAN),
    REDUCE("max", NUMPY, "axis=None, *, keepdims=False", REDUCE_MAX),
    REDUCE("min", NUMPY, "axis=None, *, keepdims=False", REDUCE_MIN),
    REDUCE("amax", HOME_NUMPY, "axis=None, *, keepdims=False", REDUCE_MAX),
    REDUCE("amin", HOME_NUMPY, "axis=None, *, keepdims=False", REDUCE_MIN),
};
/* clang-format on */

const Op *op_at(size_t row) {
    return row < COUNT_OF(OPS) ? &OPS[row] : NULL;
}
