/* The rows of the layers. They follow those of ops/table.c. */
#include "analyzer/ops/families.h"
#include "analyzer/ops/layers/layers.h"
#include "analyzer/ops/rows.h"

/* clang-format off */
static const Op LAYERS[] = {
#define IN_1_TO_3_AXES(name, homes, signature, function, traits, summary) \
    ROW(name "1d", (name "1d"), homes, signature, function, traits, summary, .variant = 1), \
    ROW(name "2d", (name "2d"), homes, signature, function, traits, summary, .variant = 2), \
    ROW(name "3d", (name "3d"), homes, signature, function, traits, summary, .variant = 3)
    IN_1_TO_3_AXES("conv", NN, "weight, bias=None, stride=1, padding=0, dilation=1, groups=1",
        step_convolution, TRAIT_WINDOW, "A convolution."),
    IN_1_TO_3_AXES("conv_transpose", NN,
        "weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1",
        step_transposed_convolution, 0, "A transposed convolution."),
    IN_1_TO_3_AXES("max_pool", NN,
        "kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, return_indices=False",
        step_max_pool, TRAIT_WINDOW, "The largest element of each window."),
    IN_1_TO_3_AXES("avg_pool", HOME_FUNCTIONAL,
        "kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, "
        "divisor_override=None", step_average_pool, TRAIT_WINDOW, "The mean of each window."),
    IN_1_TO_3_AXES("adaptive_avg_pool", HOME_FUNCTIONAL, "output_size", step_adaptive_pool, 0,
        "Pools to a given size."),
    IN_1_TO_3_AXES("adaptive_max_pool", HOME_FUNCTIONAL, "output_size, return_indices=False",
        step_adaptive_pool, 0, "Pools to a given size."),
    ROW("stft", ("stft"), PYTORCH,
        "n_fft, hop_length=None, win_length=None, window=None, center=True, pad_mode='reflect', "
        "normalized=False, onesided=None, return_complex=None", step_stft, TRAIT_WINDOW,
        "The spectrum of each frame."),

    ROW("linear", ("linear"), HOME_FUNCTIONAL, "weight, bias=None", step_linear,
        TRAIT_MAY_HIDE_COPY, "A product with the transposed weight."),
    ROW("matmul", ("matmul", "__matmul__"), PYTORCH | NUMPY, "other", step_matmul,
        TRAIT_MAY_HIDE_COPY, "`x @ other`."),
    ROW("mm", ("mm"), PYTORCH, "mat2", step_matmul, TRAIT_MAY_HIDE_COPY,
        "`matmul` of two matrices, or of two batches of them.", .variant = PRODUCT_OF_MATRICES),
    ROW("bmm", ("bmm"), PYTORCH, "mat2", step_matmul, TRAIT_MAY_HIDE_COPY,
        "`matmul` of two matrices, or of two batches of them.", .variant = PRODUCT_OF_BATCHES),
    ROW("einsum", ("einsum"), HOME_TORCH | HOME_NUMPY, "equation, *operands", step_einsum,
        TRAIT_MAY_HIDE_COPY, "Permutes, multiplies and sums axes by name.",
        .form = FORM_TENSOR_SECOND),
    ROW("scaled_dot_product_attention", ("scaled_dot_product_attention"), HOME_FUNCTIONAL,
        "key, value, attn_mask=None, dropout_p=0, is_causal=False, scale=None, enable_gqa=False",
        step_attention, TRAIT_MAY_HIDE_COPY, "Attention, without a tensor of scores."),

    ROW("batch_norm", ("batch_norm"), HOME_FUNCTIONAL,
        "running_mean, running_var, weight=None, bias=None, training=False, momentum=None, eps=None",
        step_channel_norm, 0, "A norm.", .variant = NORM_BATCH),
    ROW("instance_norm", ("instance_norm"), HOME_FUNCTIONAL,
        "running_mean=None, running_var=None, weight=None, bias=None, use_input_stats=True, "
        "momentum=None, eps=None", step_channel_norm, 0, "A norm.", .variant = NORM_INSTANCE),
    ROW("group_norm", ("group_norm"), NN, "num_groups, weight=None, bias=None, eps=None",
        step_group_norm, 0, "A norm.", .variant = NORM_INSTANCE),
    ROW("layer_norm", ("layer_norm"), NN, "normalized_shape, weight=None, bias=None, eps=None",
        step_trailing_norm, 0, "A norm.", .variant = NORM_LAYER),
    ROW("rms_norm", ("rms_norm"), NN, "normalized_shape, weight=None, eps=None",
        step_trailing_norm, 0, "A norm.", .variant = NORM_RMS),
#define SOFTMAX(name, homes, signature) \
    ROW(name, (name), homes, signature, step_softmax, 0, "Normalises along an axis.")
    SOFTMAX("softmax", PYTORCH, "dim, dtype=None"), SOFTMAX("log_softmax", PYTORCH, "dim, dtype=None"),
    SOFTMAX("softmax", HOME_FUNCTIONAL, "dim=None, *, dtype=None"),
    SOFTMAX("log_softmax", HOME_FUNCTIONAL, "dim=None, *, dtype=None"),
    ROW("dropout", ("dropout", "dropout1d", "dropout2d", "dropout3d"), HOME_FUNCTIONAL,
        "p=None, training=True, inplace=False", step_dropout, 0,
        "The same tensor, unless it is training."),

#define ACTIVATION(name, signature) \
    ROW(name, (name), HOME_FUNCTIONAL, signature, step_activation, 0, "An activation.")
    ACTIVATION("silu", "inplace=False"), ACTIVATION("mish", "inplace=False"),
    ACTIVATION("selu", "inplace=False"), ACTIVATION("hardswish", "inplace=False"),
    ACTIVATION("hardsigmoid", "inplace=False"),
    ACTIVATION("elu", "alpha=None, inplace=False"), ACTIVATION("celu", "alpha=None, inplace=False"),
    ACTIVATION("leaky_relu", "negative_slope=None, inplace=False"),
    ACTIVATION("hardtanh", "min_val=None, max_val=None, inplace=False"),
    ACTIVATION("gelu", "approximate='none'"), ACTIVATION("softplus", "beta=None, threshold=None"),
    ACTIVATION("threshold", "threshold, value, inplace=False"), ACTIVATION("softsign", ""),
    ROW("prelu", ("prelu"), NN, "weight", step_prelu, 0, "An activation."),
#define POINTWISE(name, gives) \
    ROW(name, (name), PYTORCH, "", step_pointwise, 0, "That function of each element.", \
        .variant = GIVES_##gives)
    POINTWISE("erf", FLOATS), POINTWISE("tan", FLOATS), POINTWISE("asin", FLOATS),
    POINTWISE("acos", FLOATS), POINTWISE("atan", FLOATS), POINTWISE("sinh", FLOATS),
    POINTWISE("cosh", FLOATS), POINTWISE("expm1", FLOATS), POINTWISE("exp2", FLOATS),
    POINTWISE("sinc", FLOATS), POINTWISE("logit", FLOATS),
    POINTWISE("angle", REAL), POINTWISE("isinf", BOOLS),
#define PAIR(name, homes, gives) \
    ROW(name, (name), homes, "other", step_pointwise_pair, 0, \
        "That function of each pair of elements.", .variant = GIVES_##gives)
    PAIR("atan2", PYTORCH, FLOATS), PAIR("complex", HOME_TORCH, COMPLEX),
    PAIR("polar", HOME_TORCH, COMPLEX),
#define STATISTIC(name, signature, gives) \
    ROW(name, (name), PYTORCH, signature, step_statistic, 0, \
        "Reduces the given axes, or all.", .variant = GIVES_##gives)
    STATISTIC("var", "dim=None, unbiased=None, keepdim=False, *, correction=None", REAL),
    STATISTIC("std", "dim=None, unbiased=None, keepdim=False, *, correction=None", REAL),
    STATISTIC("norm", "p=None, dim=None, keepdim=False, dtype=None", REAL),
    STATISTIC("logsumexp", "dim=None, keepdim=False", FLOATS),
    STATISTIC("argmax", "dim=None, keepdim=False", INDICES),
    STATISTIC("argmin", "dim=None, keepdim=False", INDICES),
    ROW("prod", ("prod"), PYTORCH, "dim=None, keepdim=False, *, dtype=None", step_reduce,
        TRAIT_REDUCES, "Reduces the given axis, or all.", .variant = REDUCE_PRODUCT),
#define ARRAY_STATISTIC(name, homes, signature, gives) \
    ROW(name, (name), homes, signature, step_statistic, 0, "Reduces the given axes, or all.", \
        .variant = GIVES_##gives)
    ARRAY_STATISTIC("var", NUMPY, "axis=None, *, ddof=0, keepdims=False", REAL),
    ARRAY_STATISTIC("std", NUMPY, "axis=None, *, ddof=0, keepdims=False", REAL),
    ARRAY_STATISTIC("argmax", NUMPY, "axis=None, *, keepdims=False", INDICES),
    ARRAY_STATISTIC("argmin", NUMPY, "axis=None, *, keepdims=False", INDICES),
#define SCATTER(name, signature, in_slices) \
    ROW(name, (name), HOME_TENSOR, signature, step_scatter, WRITES, \
        "Writes at the positions that a tensor names.", .variant = (in_slices))
    SCATTER("index_add_", "dim, index, source, *, alpha=1", true),
    SCATTER("index_copy_", "dim, index, source", true),
    SCATTER("scatter_", "dim, index, src", false), SCATTER("scatter_add_", "dim, index, src", false),

    ROW("weights", ("_weights"), HOME_MULLION, "*size, dtype=None", step_filled, 0,
        "What a module makes its parameters with.", .variant = FILL_RANDOM, .form = FORM_CREATES),
    ROW("layer", ("_layer"), HOME_MULLION,
        "name, shape=None, keeps=None, *, reads=None, dtype=None, keeps_layout=False",
        step_any_layer, 0, "What the other layers are made with."),
};
/* clang-format on */

const Op *layer_at(size_t row) {
    return row < COUNT_OF(LAYERS) ? &LAYERS[row] : NULL;
}
