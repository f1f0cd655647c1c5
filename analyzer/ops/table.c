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
    ROW("index", ("__getitem__"), METHODS, "index", step_index, VIEW,
        "`x[...]` with integers, slices, `None` and `...`."),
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
    ROW("repeat", ("repeat"), HOME_TENSOR, "*repeats", step_repeat, 0,
        "Lays copies of the tensor side by side. It needs a count for each axis."),
    ROW("tile", ("tile"), PYTORCH, "*dims", step_tile, 0,
        "`repeat` with counts for the last axes alone."),
    ROW("repeat_interleave", ("repeat_interleave"), PYTORCH, "repeats, dim=None",
        step_repeat_interleave, 0, "Repeats each element along an axis."),
    ROW("einops.repeat", ("repeat"), HOME_EINOPS, "pattern, **axes_lengths", step_einops, 0,
        "`rearrange` with new axes on the right.", .variant = EINOPS_REPEAT),
    ROW("opaque", ("opaque"), HOME_MULLION, "shape=None, dtype=None", step_opaque, 0,
        "Stands for any computation: a new contiguous tensor."),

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
    ARITHMETIC("add", ("add", "__add__"), VALUE_ADD,
               "`x + other`, with a number or a constant tensor."),
    ARITHMETIC("add", ("__radd__"), VALUE_ADD | OPERAND_FIRST, "`other + x`."),
    ARITHMETIC("sub", ("sub", "subtract", "__sub__"), VALUE_SUBTRACT, "`x - other`."),
    ARITHMETIC("sub", ("rsub", "__rsub__"), VALUE_SUBTRACT | OPERAND_FIRST, "`other - x`."),
    ARITHMETIC("mul", ("mul", "multiply", "__mul__"), VALUE_MULTIPLY, "`x * other`."),
    ARITHMETIC("mul", ("__rmul__"), VALUE_MULTIPLY | OPERAND_FIRST, "`other * x`."),
    ARITHMETIC("div", ("div", "divide", "true_divide", "__truediv__"), VALUE_DIVIDE,
               "`x / other`. Integers become floats."),
    ARITHMETIC("div", ("__rtruediv__"), VALUE_DIVIDE | OPERAND_FIRST, "`other / x`."),
    ROW("neg", ("neg", "negative", "__neg__"), PYTORCH | NUMPY, "", step_negate, 0, "`-x`."),

    /* Constants. */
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
    ROW("ones", ("ones"), HOME_TORCH, "*size, dtype=None, device=None", step_ones, 0,
        "A constant of ones.", .form = FORM_CREATES),
    ROW("outer", ("outer"), PYTORCH | HOME_NUMPY, "vec2", step_outer, 0,
        "Each element of a vector times each of a constant one."),

    /* Uses. */
#define WRITE(label, names, signature, operation, summary) \
    ROW(label, names, METHODS, signature, step_write, WRITES, summary, .variant = (operation))
    WRITE("add_", ("add_", "__iadd__"), "other, *, alpha=1", VALUE_ADD, "`x += other`."),
    WRITE("sub_", ("sub_", "subtract_", "__isub__"), "other, *, alpha=1", VALUE_SUBTRACT,
          "`x -= other`."),
    WRITE("mul_", ("mul_", "multiply_", "__imul__"), "other", VALUE_MULTIPLY, "`x *= other`."),
    WRITE("div_", ("div_", "divide_", "true_divide_", "__itruediv__"), "other", VALUE_DIVIDE,
          "`x /= other`."),
    WRITE("copy_", ("copy_"), "src, non_blocking=False", WRITE_COPY, "Writes another tensor."),
    WRITE("fill_", ("fill_", "fill"), "value", WRITE_FILL, "Writes one value everywhere."),
    WRITE("zero_", ("zero_"), "", WRITE_FILL, "Writes 0 everywhere."),
    WRITE("masked_fill_", ("masked_fill_"), "mask, value", WRITE_MASKED, "Writes under a mask."),
#define CHANGE(name, kind) \
    WRITE(name, (name), "*arguments=None, **options", WRITE_##kind, "Changes each element in place.")
    CHANGE("clamp_", PROMOTED), CHANGE("clip_", PROMOTED), CHANGE("clamp_min_", PROMOTED),
    CHANGE("clamp_max_", PROMOTED), CHANGE("abs_", ANY), CHANGE("neg_", ANY),
    CHANGE("pow_", PROMOTED), CHANGE("sqrt_", FLOATS), CHANGE("exp_", FLOATS),
    CHANGE("log_", FLOATS), CHANGE("round_", ANY), CHANGE("floor_", ANY), CHANGE("ceil_", ANY),
    CHANGE("relu_", ANY), CHANGE("sigmoid_", FLOATS), CHANGE("tanh_", FLOATS),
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
    ROW("array", ("array"), HOME_NUMPY, "object, dtype=None, *, order='K', copy=True, subok=False",
        step_array, 0, "A constant from nested lists, or a copy of an array.",
        .form = FORM_CREATES),
    ROW("asarray", ("asarray", "asanyarray"), HOME_NUMPY, "a, dtype=None, order='K', *, copy=False",
        step_array, 0, "As `array`, but it copies only if it must.", .form = FORM_CREATES),
#define NUMPY_TAPER(name, taper) \
    ROW(name, (name), HOME_NUMPY, "M", step_numpy_taper, 0, "A symmetric taper of that length.", \
        .variant = (taper), .form = FORM_CREATES)
    NUMPY_TAPER("hanning", TAPER_HANN), NUMPY_TAPER("hamming", TAPER_HAMMING),
    NUMPY_TAPER("blackman", TAPER_BLACKMAN), NUMPY_TAPER("bartlett", TAPER_BARTLETT),
    ROW("ones", ("ones"), HOME_NUMPY, "shape, dtype=None", step_ones, 0, "A constant of ones.",
        .form = FORM_CREATES),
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
