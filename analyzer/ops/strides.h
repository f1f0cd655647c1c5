/*
 * The strides that PyTorch and NumPy give a new tensor. Those of axes of size 1 are followed too:
 * they decide the layout of later copies.
 *
 * Each allocate_ function makes the call a copy with its present shape, and returns true.
 */
#ifndef MULLION_OPS_STRIDES_H
#define MULLION_OPS_STRIDES_H

#include "analyzer/ops/call.h"

void tensor_set_contiguous_strides(Path *path, Tensor *tensor);

bool allocate_contiguous(Call *call);
bool allocate_column_major(Call *call);

/* The rank is 4 or 5. */
bool allocate_channels_last(Call *call);

/* As `clone` and `empty_like`: dense, in the order of the strides of `like`, which has this shape.
 */
bool allocate_like(Call *call, const Tensor *like);

/* As np.tile, which makes a plain copy of `before` if it has the call's shape already. */
bool allocate_tiled(Call *call, const Tensor *before);

/* As np.concatenate. */
bool allocate_concatenated(Call *call, const Tensor *pieces, int count);

/* As np.einsum. The operands have the call's axes and then the summed ones, some of size 1. */
bool allocate_summed(Call *call, const Tensor *operands, int count);

/* Whether the elements fill a stretch of storage, each place once, in any order of the axes. */
Sym tensor_is_dense(const Tensor *tensor);

/* Channels-last if the condition holds, and otherwise contiguous. */
bool allocate_channels_last_if(Call *call, Sym condition);

/* The result of an elementwise operation on operands that are broadcast to its shape. */
bool allocate_elementwise(Call *call, const Tensor *operands, int count);

/* The conditions for is_contiguous(memory_format=channels_last) and NumPy's f_contiguous. */
Sym tensor_is_channels_last(const Tensor *tensor);
Sym tensor_is_column_major(const Tensor *tensor);

/* The looser test by which operators choose a channels-last result (suggest_memory_format). */
Sym tensor_looks_channels_last(const Tensor *tensor);

#endif
