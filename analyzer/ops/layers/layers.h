/*
 * Layers: steps whose values are not followed, but whose positions are. Each has a rule for its
 * shape, its strides and its reasons to raise, and ends in a MOVE_LAYER that says which axes it
 * keeps. Convolutions and poolings cut real windows first, so the rules about windows see them.
 */
#ifndef MULLION_OPS_LAYERS_LAYERS_H
#define MULLION_OPS_LAYERS_LAYERS_H

#include "analyzer/ops/args.h"

/* The rows of layers/table.c; NULL past the last. */
const Op *layer_at(size_t row);

/* The result of a layer, as its MOVE_LAYER will have it. */
typedef struct {
    Shape shape;
    int kept[MAX_RANK];
} LayerShape;

/* layer.c */

/* It keeps the first `rank` axes of the call's tensor, and has no others. */
LayerShape output_keeping(const Call *call, int rank);
void output_add(LayerShape *output, Sym size, int kept);
void call_layer(Call *call, const LayerShape *output);

/* A layer that keeps every axis. */
void call_layer_in_place(Call *call);

/* The argument of that name; None if the operation has no such parameter. */
const Arg *call_arg(const Call *call, const char *name);

/* Makes a tensor argument an operand. With `is_optional`, None gives NULL. */
bool call_read(Call *call, const Arg *arg, bool is_optional, const Tensor **tensor);

/* These raise unless it is so. A NULL tensor passes. */
bool call_need_floats(Call *call);
bool call_need_own_dtype(Call *call, const char *what, const Tensor *tensor);
bool call_need_shape(Call *call, const char *what, const Tensor *tensor, const Shape *shape);

/* One integer for each of `count` axes, from one for all or a sequence. */
bool arg_for_each_axis(Call *call, const Arg *arg, int count, int lowest, Sym *values);

/* A tensor of `count` axes after its channels, as PyTorch's kernels see it: with 4 or 5 axes. */
Tensor tensor_as_images(const Tensor *tensor, int count);

/* With the channels innermost if the condition holds, and otherwise contiguous. */
bool allocate_images(Call *call, int count, Sym channels_last);

OpFunction step_any_layer;

/* sliding.c: `variant` is the number of axes after the channels. */
OpFunction step_convolution, step_transposed_convolution, step_max_pool, step_average_pool,
    step_adaptive_pool, step_stft;

/* pointwise.c */
typedef enum {
    NORM_BATCH,
    NORM_INSTANCE,
    NORM_LAYER,
    NORM_RMS
} NormKind;

typedef enum {
    GIVES_OWN,     /* floats of its own dtype */
    GIVES_FLOATS,  /* from integers too */
    GIVES_COMPLEX, /* from two real tensors */
    GIVES_REAL,
    GIVES_BOOLS,
    GIVES_INDICES
} Gives;

OpFunction step_activation, step_prelu, step_pointwise, step_pointwise_pair, step_dropout,
    step_softmax, step_channel_norm, step_group_norm, step_trailing_norm, step_statistic;

/* scatter.c: `variant` says whether the index names whole slices. */
OpFunction step_scatter;

/* products.c */
typedef enum {
    PRODUCT_ANY,
    PRODUCT_OF_MATRICES,
    PRODUCT_OF_BATCHES
} ProductKind;

OpFunction step_matmul, step_linear, step_attention;

/* The axes of an operand of a matrix product that PyTorch merges into one, outermost first. */
typedef struct {
    int count;
    int axes[MAX_RANK];
} Merged;

/* The bytes that PyTorch copies to pass the tensor on as [batch, rows, columns]. */
Sym dense_copy_bytes(Call *call, const Tensor *tensor, Merged batch, Merged rows, Merged columns);

/* einsum.c */
OpFunction step_einsum;

#endif
