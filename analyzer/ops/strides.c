#include "analyzer/ops/strides.h"

/* The axes from the innermost in storage to the outermost. */
typedef struct {
    int axes[MAX_RANK];
} Order;

static Order row_major_order(int rank) {
    Order order = {0};
    for (int i = 0; i < rank; i++) {
        order.axes[i] = rank - 1 - i;
    }
    return order;
}

static Order column_major_order(int rank) {
    Order order = {0};
    for (int i = 0; i < rank; i++) {
        order.axes[i] = i;
    }
    return order;
}

static Order channels_last_order(int rank) {
    Order order = {{1}};
    for (int i = 1; i < rank - 1; i++) {
        order.axes[i] = rank - i;
    }
    return order;
}

/* Whether an empty axis counts as one of size 1 or makes the strides outside it 0. */
typedef enum {
    EMPTY_AS_ONE,
    EMPTY_AS_ZERO
} EmptyAxes;

static void pack(Path *path, Tensor *tensor, Order order, EmptyAxes empty_axes) {
    Sym one = sym_int(path_pool(path), 1);
    Sym stride = one;
    for (int i = 0; i < tensor->shape.rank; i++) {
        tensor->strides[order.axes[i]] = stride;
        if (i + 1 < tensor->shape.rank) {
            Sym size = tensor->shape.sizes[order.axes[i]];
            stride = sym_mul(stride, empty_axes == EMPTY_AS_ONE ? path_max(path, size, one) : size);
        }
    }
}

static bool allocate(Call *call, Order order, EmptyAxes empty_axes) {
    pack(call->path, &call->tensor, order, empty_axes);
    call->tensor.offset = call_int(call, 0);
    call->effect = EFFECT_COPY;
    return true;
}

void tensor_set_contiguous_strides(Path *path, Tensor *tensor) {
    pack(path, tensor, row_major_order(tensor->shape.rank), EMPTY_AS_ONE);
}

bool allocate_contiguous(Call *call) {
    return allocate(call, row_major_order(call_rank(call)), EMPTY_AS_ONE);
}

bool allocate_column_major(Call *call) {
    return allocate(call, column_major_order(call_rank(call)), EMPTY_AS_ONE);
}

bool allocate_channels_last(Call *call) {
    return allocate(call, channels_last_order(call_rank(call)), EMPTY_AS_ZERO);
}

bool allocate_channels_last_if(Call *call, Sym condition) {
    return call_decide(call, condition) ? allocate_channels_last(call) : allocate_contiguous(call);
}

static bool has_channels(const Tensor *tensor) {
    return tensor->shape.rank == 4 || tensor->shape.rank == 5;
}

Sym tensor_is_channels_last(const Tensor *tensor) {
    if (!has_channels(tensor)) {
        return sym_bool(sym_pool(tensor->offset), false);
    }
    Order order = channels_last_order(tensor->shape.rank);
    return tensor_is_packed(tensor, order.axes);
}

Sym tensor_is_column_major(const Tensor *tensor) {
    Order order = column_major_order(tensor->shape.rank);
    return sym_or(shape_is_empty(sym_pool(tensor->offset), &tensor->shape),
                  tensor_is_packed(tensor, order.axes));
}

Sym tensor_looks_channels_last(const Tensor *tensor) {
    SymPool *pool = sym_pool(tensor->offset);
    if (!has_channels(tensor)) {
        return sym_bool(pool, false);
    }
    Order order = channels_last_order(tensor->shape.rank);
    Sym channel_stride = tensor->strides[1];
    Sym looks =
        sym_and(sym_not(shape_is_empty(pool, &tensor->shape)), sym_gt_int(channel_stride, 0));
    Sym reach = NULL;
    for (int i = 1; i < tensor->shape.rank; i++) {
        int inner = order.axes[i - 1];
        reach = sym_mul(tensor->strides[inner], tensor->shape.sizes[inner]);
        looks = sym_and(looks, sym_ge(tensor->strides[order.axes[i]], reach));
    }
    /* [N, 1, 1, 1] with equal strides could be either, and counts as contiguous. */
    return reach ? sym_and(looks, sym_ne(reach, channel_stride)) : looks;
}

/* Whether the strides are, formula for formula, those of a dense tensor in some order. */
static bool is_plainly_dense(const Tensor *tensor) {
    int rank = tensor->shape.rank;
    bool placed[MAX_RANK];
    int left = 0;
    for (int axis = 0; axis < rank; axis++) {
        placed[axis] = sym_is_int(tensor->shape.sizes[axis], 1);
        left += !placed[axis];
    }
    for (Sym expected = sym_int(sym_pool(tensor->offset), 1); left > 0; left--) {
        int axis = 0;
        while (axis < rank && (placed[axis] || tensor->strides[axis] != expected)) {
            axis++;
        }
        if (axis == rank) {
            return false;
        }
        placed[axis] = true;
        expected = sym_mul(expected, tensor->shape.sizes[axis]);
    }
    return true;
}

/*
 * Without sorting, which would split the sizes: among the axes longer than 1, no two have the same
 * stride, and each has stride 1 or starts where another ends.
 */
Sym tensor_is_dense(const Tensor *tensor) {
    SymPool *pool = sym_pool(tensor->offset);
    const Sym *sizes = tensor->shape.sizes;
    const Sym *strides = tensor->strides;
    Sym dense = sym_bool(pool, true);
    if (is_plainly_dense(tensor)) {
        return dense;
    }
    for (int axis = 0; axis < tensor->shape.rank && !sym_is_false(dense); axis++) {
        Sym follows = sym_eq_int(strides[axis], 1);
        Sym alone = sym_bool(pool, true);
        for (int other = 0; other < tensor->shape.rank; other++) {
            if (other != axis) {
                Sym counts = sym_gt_int(sizes[other], 1);
                Sym end = sym_mul(strides[other], sizes[other]);
                follows = sym_or(follows, sym_and(counts, sym_eq(strides[axis], end)));
                alone =
                    sym_and(alone, sym_or(sym_not(counts), sym_ne(strides[axis], strides[other])));
            }
        }
        dense = sym_and(dense, sym_or(sym_le_int(sizes[axis], 1), sym_and(follows, alone)));
    }
    return sym_or(shape_is_empty(pool, &tensor->shape), dense);
}

/* How axes are put in the order of their strides. */
typedef enum {
    SORT_TORCH,       /* a stride of 0 says nothing; of equal strides, the shorter axis is inner */
    SORT_NUMPY_UFUNC, /* a stride of 0 or a size of 1 says nothing */
    SORT_NUMPY_JOIN,  /* a size of 1 says nothing */
    SORT_NUMPY_COPY   /* by the strides alone */
} SortRule;

/* The conditions under which two axes change places, and under which they are known to be right. */
typedef struct {
    Sym swap, keep;
} StrideOrder;

static StrideOrder compare_axes(Path *path, const Tensor *tensor, int inner, int outer,
                                SortRule rule) {
    Sym a = stride_magnitude(path, tensor->strides[inner]);
    Sym b = stride_magnitude(path, tensor->strides[outer]);
    const Sym *sizes = tensor->shape.sizes;
    if (rule == SORT_NUMPY_COPY) {
        return (StrideOrder){sym_gt(a, b), sym_le(a, b)};
    }
    Sym counts = sym_and(sym_gt_int(a, 0), sym_gt_int(b, 0));
    if (rule != SORT_TORCH) {
        counts = sym_or(counts, sym_bool(path_pool(path), rule == SORT_NUMPY_JOIN));
        counts = sym_and(counts, sym_and(sym_ne_int(sizes[inner], 1), sym_ne_int(sizes[outer], 1)));
        return (StrideOrder){sym_and(counts, sym_gt(a, b)), sym_and(counts, sym_le(a, b))};
    }
    Sym after = sym_or(sym_gt(a, b), sym_and(sym_eq(a, b), sym_gt(sizes[inner], sizes[outer])));
    return (StrideOrder){sym_and(counts, after), sym_and(counts, sym_lt(a, b))};
}

/* In PyTorch the first operand with an opinion decides. In NumPy any one can forbid a swap. */
static StrideOrder compare_in_all(Path *path, const Tensor *operands, int count, int inner,
                                  int outer, SortRule rule) {
    StrideOrder all = compare_axes(path, &operands[0], inner, outer, rule);
    for (int i = 1; i < count; i++) {
        StrideOrder next = compare_axes(path, &operands[i], inner, outer, rule);
        if (rule == SORT_TORCH) {
            all = (StrideOrder){sym_or(all.swap, sym_and(sym_not(all.keep), next.swap)),
                                sym_or(all.keep, sym_and(sym_not(all.swap), next.keep))};
        } else {
            all.keep = sym_or(all.keep, next.keep);
            all.swap = sym_and(sym_or(all.swap, next.swap), sym_not(all.keep));
        }
    }
    return all;
}

/* PyTorch exchanges the two axes, over any between them. NumPy shifts those up. */
static void move_inward(Order *order, int from, int to, SortRule rule) {
    int axis = order->axes[from];
    if (rule == SORT_TORCH) {
        order->axes[from] = order->axes[to];
    } else {
        for (int i = from; i > to; i--) {
            order->axes[i] = order->axes[i - 1];
        }
    }
    order->axes[to] = axis;
}

/* The libraries' insertion sort. Where it stops early is kept as a condition, so only swaps split.
 */
static Order sort_axes(Path *path, const Tensor *operands, int count, SortRule rule) {
    Order order = row_major_order(operands[0].shape.rank);
    for (int i = 1; i < operands[0].shape.rank; i++) {
        Sym searching = sym_bool(path_pool(path), true);
        for (int place = i, inner = i - 1; inner >= 0 && !sym_is_false(searching); inner--) {
            StrideOrder comparison =
                compare_in_all(path, operands, count, order.axes[inner], order.axes[place], rule);
            if (path_decide(path, sym_and(searching, comparison.swap))) {
                move_inward(&order, place, inner, rule);
                place = inner;
                searching = sym_bool(path_pool(path), true);
            } else {
                searching = sym_and(searching, sym_not(comparison.keep));
            }
        }
    }
    return order;
}

static bool allocate_same_strides(Call *call, const Tensor *like) {
    for (int axis = 0; axis < like->shape.rank; axis++) {
        call->tensor.strides[axis] = like->strides[axis];
    }
    call->tensor.offset = call_int(call, 0);
    call->effect = EFFECT_COPY;
    return true;
}

bool allocate_like(Call *call, const Tensor *like) {
    Sym dense = tensor_is_dense(like);
    if (path_proves(call->path, dense)) {
        return allocate_same_strides(call, like);
    }
    SortRule rule = call->numpy ? SORT_NUMPY_COPY : SORT_TORCH;
    allocate(call, sort_axes(call->path, like, 1, rule), EMPTY_AS_ONE);
    /* A dense tensor keeps its strides. Mostly they are the sorted ones, so that needs no split. */
    Sym differs = sym_bool(call->pool, false);
    for (int axis = 0; axis < like->shape.rank; axis++) {
        differs = sym_or(differs, sym_ne(like->strides[axis], call->tensor.strides[axis]));
    }
    return !call_decide(call, sym_and(dense, differs)) || allocate_same_strides(call, like);
}

bool allocate_tiled(Call *call, const Tensor *before) {
    bool is_plain_copy =
        call_decide(call, shapes_equal(call->pool, &before->shape, &call->tensor.shape));
    return is_plain_copy ? allocate_like(call, before) : allocate_contiguous(call);
}

bool allocate_concatenated(Call *call, const Tensor *pieces, int count) {
    return allocate(call, sort_axes(call->path, pieces, count, SORT_NUMPY_JOIN), EMPTY_AS_ZERO);
}

bool allocate_summed(Call *call, const Tensor *operands, int count) {
    Order all = sort_axes(call->path, operands, count, SORT_NUMPY_UFUNC);
    Order kept = {0};
    for (int i = 0, place = 0; i < operands[0].shape.rank; i++) {
        if (all.axes[i] < call_rank(call)) {
            kept.axes[place++] = all.axes[i];
        }
    }
    return allocate(call, kept, EMPTY_AS_ONE);
}

static Tensor broadcast(Call *call, const Tensor *operand) {
    Tensor wide = {.shape = call->tensor.shape, .offset = operand->offset};
    int missing = wide.shape.rank - operand->shape.rank;
    for (int axis = 0; axis < wide.shape.rank; axis++) {
        bool own = axis >= missing && call_decide(call, sym_eq(operand->shape.sizes[axis - missing],
                                                               wide.shape.sizes[axis]));
        wide.strides[axis] = own ? operand->strides[axis - missing] : call_int(call, 0);
    }
    return wide;
}

/* TensorIterator's short cuts for operands of one shape and one layout. False if none applies. */
static bool allocate_as_all(Call *call, const Tensor *operands, int count) {
    Sym alike = sym_bool(call->pool, true);
    for (int i = 0; i < count; i++) {
        alike = sym_and(alike, shapes_equal(call->pool, &operands[i].shape, &call->tensor.shape));
    }
    if (sym_is_false(alike)) {
        return false;
    }
    Sym contiguous = alike;
    Sym channels_last = sym_and(alike, sym_bool(call->pool, call_rank(call) == 4));
    Sym dense = sym_and(alike, tensor_is_dense(&operands[0]));
    for (int i = 0; i < count; i++) {
        contiguous = sym_and(contiguous, tensor_is_contiguous(&operands[i]));
        channels_last = sym_and(channels_last, tensor_is_channels_last(&operands[i]));
        for (int axis = 0; axis < call_rank(call); axis++) {
            dense = sym_and(dense, sym_eq(operands[i].strides[axis], operands[0].strides[axis]));
        }
    }
    return (call_decide(call, contiguous) && allocate_contiguous(call)) ||
           (call_decide(call, channels_last) && allocate_channels_last(call)) ||
           (call_decide(call, dense) && allocate_same_strides(call, &operands[0]));
}

/* Whether each stride is sure to reach past the axes after it, so that sorting changes nothing. */
static bool is_in_row_major_order(Call *call, const Tensor *tensor) {
    Sym reach = NULL;
    for (int axis = tensor->shape.rank; axis-- > 0;) {
        Sym stride = tensor->strides[axis];
        if (sym_is_int(stride, 0)) {
            continue;
        }
        if (reach && reach != stride && !path_proves(call->path, sym_ge(stride, reach))) {
            return false;
        }
        reach = sym_mul(stride, tensor->shape.sizes[axis]);
    }
    return true;
}

/* Whichever short cut PyTorch then takes, the result is contiguous, so the sizes need no split. */
static bool are_in_row_major_order(Call *call, const Tensor *operands, int count) {
    Sym is_empty = shape_is_empty(call->pool, &call->tensor.shape);
    bool are = !call->numpy && path_proves(call->path, sym_not(is_empty));
    for (int i = 0; are && i < count; i++) {
        are = is_in_row_major_order(call, &operands[i]);
    }
    return are;
}

bool allocate_elementwise(Call *call, const Tensor *operands, int count) {
    if (are_in_row_major_order(call, operands, count)) {
        return allocate_contiguous(call);
    }
    if (!call->numpy && allocate_as_all(call, operands, count)) {
        return true;
    }
    Tensor *wide = ARENA_ARRAY(call->arena, Tensor, (size_t)count);
    for (int i = 0; i < count; i++) {
        wide[i] = broadcast(call, &operands[i]);
    }
    Order order = sort_axes(call->path, wide, count, call->numpy ? SORT_NUMPY_UFUNC : SORT_TORCH);
    for (int i = 0; i < call_rank(call); i++) {
        if (order.axes[i] != call_rank(call) - 1 - i) {
            return allocate(call, order, EMPTY_AS_ZERO);
        }
    }
    return allocate_contiguous(call);
}
