/* A tensor's layout in its storage, with symbolic sizes. */
#ifndef MULLION_OPS_TENSOR_H
#define MULLION_OPS_TENSOR_H

#include "analyzer/base/dtype.h"
#include "analyzer/sym/path.h"

enum {
    MAX_RANK = 32
};

typedef struct {
    int rank;
    Sym sizes[MAX_RANK];
} Shape;

typedef struct {
    DType dtype;
    Shape shape;
    Sym strides[MAX_RANK]; /* in elements */
    Sym offset;
} Tensor;

Sym shape_elements(SymPool *pool, const Shape *shape);

/* The condition under which PyTorch's is_contiguous() is true. */
Sym tensor_is_contiguous(const Tensor *tensor);

/* Elements of storage from the tensor's first to its last; 0 if it is empty. */
Sym tensor_span(Path *path, const Tensor *tensor);

#endif
