#include "analyzer/graph/tensor.h"

#include "analyzer/sym/print.h"

Sym shape_elements(SymPool *pool, const Shape *shape) {
    return sym_product(pool, shape->sizes, shape->rank);
}

Sym shape_is_empty(SymPool *pool, const Shape *shape) {
    Sym empty = sym_bool(pool, false);
    for (int axis = 0; axis < shape->rank; axis++) {
        if (sym_bounds(shape->sizes[axis]).low <= 0) {
            empty = sym_or(empty, sym_le_int(shape->sizes[axis], 0));
        }
    }
    return empty;
}

Sym shapes_equal(SymPool *pool, const Shape *a, const Shape *b) {
    Sym equal = sym_bool(pool, a->rank == b->rank);
    for (int axis = 0; axis < a->rank && !sym_is_false(equal); axis++) {
        equal = sym_and(equal, sym_eq(a->sizes[axis], b->sizes[axis]));
    }
    return equal;
}

const char *shape_text(Arena *arena, const Shape *shape) {
    return sym_list_text(arena, shape->sizes, shape->rank);
}

Sym tensor_is_packed(const Tensor *tensor, const int *order) {
    SymPool *pool = sym_pool(tensor->offset);
    Sym packed = sym_bool(pool, true);
    Sym expected = sym_int(pool, 1);
    for (int i = 0; i < tensor->shape.rank && !sym_is_false(packed); i++) {
        Sym size = tensor->shape.sizes[order[i]];
        Sym stride = tensor->strides[order[i]];
        if (stride != expected) {
            packed = sym_and(packed, sym_or(sym_eq_int(size, 1), sym_eq(stride, expected)));
        }
        expected = sym_mul(expected, size);
    }
    return packed;
}

Sym tensor_is_contiguous(const Tensor *tensor) {
    int order[MAX_RANK];
    for (int i = 0; i < tensor->shape.rank; i++) {
        order[i] = tensor->shape.rank - 1 - i;
    }
    Sym empty = shape_is_empty(sym_pool(tensor->offset), &tensor->shape);
    return sym_is_true(empty) ? empty : sym_or(empty, tensor_is_packed(tensor, order));
}

Sym stride_magnitude(Path *path, Sym stride) {
    return sym_bounds(stride).low >= 0 ? stride : path_max(path, stride, sym_neg(stride));
}

Sym tensor_span(Path *path, const Tensor *tensor) {
    SymPool *pool = path_pool(path);
    Sym span = sym_int(pool, 1);
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        Sym stride = stride_magnitude(path, tensor->strides[axis]);
        span = sym_add(span, sym_mul(sym_add_int(tensor->shape.sizes[axis], -1), stride));
    }
    return path_select(path, shape_is_empty(pool, &tensor->shape), sym_int(pool, 0), span);
}
