/* A tensor's layout in its storage, with symbolic sizes. */
#ifndef MULLION_GRAPH_TENSOR_H
#define MULLION_GRAPH_TENSOR_H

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
    Sym strides[MAX_RANK]; /* in elements; negative only in NumPy */
    Sym offset;
} Tensor;

Sym shape_elements(SymPool *pool, const Shape *shape);

/* The condition under which some size is 0. */
Sym shape_is_empty(SymPool *pool, const Shape *shape);

/* The condition under which the ranks and all sizes agree. */
Sym shapes_equal(SymPool *pool, const Shape *a, const Shape *b);

/* "[N, 3, H, W]" */
const char *shape_text(Arena *arena, const Shape *shape);

/* The condition under which PyTorch's is_contiguous() is true. */
Sym tensor_is_contiguous(const Tensor *tensor);

/* The same for another order of the axes, given from the innermost to the outermost. */
Sym tensor_is_packed(const Tensor *tensor, const int *order);

/* A stride without its sign. */
Sym stride_magnitude(Path *path, Sym stride);

/* Elements of storage from the tensor's lowest to its highest; 0 if it is empty. */
Sym tensor_span(Path *path, const Tensor *tensor);

#endif
