/*
 * Matrix products and attention.
 *
 * PyTorch reshapes each operand to [batch, rows, columns] and hands the matrices to BLAS. A view
 * whose axes do not merge is copied whole on the way, and a matrix whose rows overlap, as windows
 * do, is copied too. Those bytes are the step's workspace. They are conditional values, so they do
 * not split the sizes.
 */
#include "analyzer/numbers/promote.h"
#include "analyzer/ops/layers/layers.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values/values.h"

/* The condition under which a view can have these axes as one. Those of size 1 do not count. */
static Sym axes_merge(const Tensor *tensor, Merged merged) {
    const Sym *sizes = tensor->shape.sizes;
    Sym merges = sym_bool(sym_pool(tensor->offset), true);
    for (int i = 0; i < merged.count; i++) {
        int outer = merged.axes[i];
        Sym meets = sym_ne_int(sizes[outer], 1);
        Sym between = sym_int(sym_pool(meets), 1);
        for (int k = i + 1; k < merged.count && !sym_is_false(meets); k++) {
            int inner = merged.axes[k];
            between = sym_mul(between, sizes[inner]);
            Sym follows = sym_eq(tensor->strides[outer], sym_mul(tensor->strides[inner], between));
            Sym is_unit = sym_eq_int(sizes[inner], 1);
            merges = sym_and(merges, sym_or(sym_not(meets), sym_or(is_unit, follows)));
            meets = sym_and(meets, is_unit);
        }
    }
    return merges;
}

typedef struct {
    Sym size, stride;
} ProductSide;

static ProductSide side_of(const Call *call, const Tensor *tensor, Merged merged) {
    ProductSide side = {call_int(call, 1), call_int(call, 1)};
    for (int i = 0; i < merged.count; i++) {
        Sym size = tensor->shape.sizes[merged.axes[i]];
        Sym stride = tensor->strides[merged.axes[i]];
        side.size = sym_mul(side.size, size);
        side.stride = i == 0 ? stride : sym_select(sym_eq_int(size, 1), side.stride, stride);
    }
    return side;
}

static Sym lies_in_rows(ProductSide rows, ProductSide columns) {
    Sym is_vector = sym_le_int(rows.size, 1);
    return sym_or(is_vector,
                  sym_and(sym_eq_int(columns.stride, 1), sym_ge(rows.stride, columns.size)));
}

Sym dense_copy_bytes(Call *call, const Tensor *tensor, Merged batch, Merged rows, Merged columns) {
    ProductSide down = side_of(call, tensor, rows);
    ProductSide across = side_of(call, tensor, columns);
    Sym is_view = sym_and(axes_merge(tensor, batch),
                          sym_and(axes_merge(tensor, rows), axes_merge(tensor, columns)));
    Sym suits_blas = sym_or(lies_in_rows(down, across), lies_in_rows(across, down));
    Sym elements = shape_elements(call->pool, &tensor->shape);
    Sym matrix = path_select(call->path, sym_or(suits_blas, sym_not(is_view)), call_int(call, 0),
                             sym_mul(down.size, across.size));
    return sym_mul_int(path_select(call->path, is_view, matrix, elements),
                       dtype_size(tensor->dtype));
}

static Merged axes_from(int first, int end) {
    Merged merged = {0};
    for (int axis = first < 0 ? 0 : first; axis < end; axis++) {
        merged.axes[merged.count++] = axis;
    }
    return merged;
}

/* All the axes but the last as the rows of one matrix. */
static Sym folded_copy_bytes(Call *call, const Tensor *tensor) {
    int rank = tensor->shape.rank;
    return dense_copy_bytes(call, tensor, (Merged){0}, axes_from(0, rank - 1),
                            axes_from(rank - 1, rank));
}

static int batch_rank(const Shape *shape) {
    return shape->rank > 2 ? shape->rank - 2 : 0;
}

static Shape batch_of(const Shape *shape) {
    Shape batch = *shape;
    batch.rank = batch_rank(shape);
    return batch;
}

static bool broadcast_batches(Call *call, const Shape *other, Shape *batch) {
    Call scratch = *call;
    scratch.tensor.shape = *batch;
    Shape others = batch_of(other);
    return call_broadcast_shape(&scratch, &others, batch);
}

static Sym batched_copy_bytes(Call *call, const Tensor *tensor, const Shape *batch) {
    Tensor wide = {.dtype = tensor->dtype, .shape = *batch, .offset = tensor->offset};
    int missing = batch->rank - batch_rank(&tensor->shape);
    for (int axis = 0; axis < batch->rank; axis++) {
        wide.strides[axis] = call_int(call, 0);
        if (axis >= missing) {
            Sym is_own = sym_eq(tensor->shape.sizes[axis - missing], batch->sizes[axis]);
            wide.strides[axis] =
                sym_select(is_own, tensor->strides[axis - missing], wide.strides[axis]);
        }
    }
    for (int axis = batch_rank(&tensor->shape); axis < tensor->shape.rank; axis++) {
        wide.strides[wide.shape.rank] = tensor->strides[axis];
        wide.shape.sizes[wide.shape.rank++] = tensor->shape.sizes[axis];
    }
    return dense_copy_bytes(call, &wide, axes_from(0, batch->rank),
                            axes_from(batch->rank, batch->rank + 1),
                            axes_from(batch->rank + 1, wide.shape.rank));
}

static Sym product_copy_bytes(Call *call, const Tensor *left, const Tensor *right,
                              const Shape *batch) {
    int rank = left->shape.rank;
    Sym own = batched_copy_bytes(call, left, batch);
    if (rank > 2 && right->shape.rank <= 2) {
        Sym folds = axes_merge(left, axes_from(0, rank - 1));
        own = path_select(call->path, folds, folded_copy_bytes(call, left), own);
    }
    return sym_add(own, batched_copy_bytes(call, right, batch));
}

/* The batch's axes that the call's tensor has too, with the same size, are kept. */
static LayerShape output_of_batch(const Call *call, const Shape *batch) {
    LayerShape output = {0};
    int missing = batch->rank - batch_rank(&call->tensor.shape);
    for (int axis = 0; axis < batch->rank; axis++) {
        bool is_own = axis >= missing && call_size(call, axis - missing) == batch->sizes[axis];
        output_add(&output, batch->sizes[axis], is_own ? axis - missing : NEW_AXIS);
    }
    return output;
}

static bool refuse_shapes(Call *call, const Shape *left, const Shape *right, const char *why) {
    call_invalid(call, "`%s` cannot multiply %s by %s", call->op->label,
                 shape_text(call->arena, left), shape_text(call->arena, right));
    return call_label(call, "%s", why);
}

static bool check_product(Call *call, const Shape *left, const Shape *right) {
    if (left->rank == 0 || right->rank == 0) {
        return refuse_shapes(call, left, right, "each needs an axis");
    }
    ProductKind kind = (ProductKind)call->op->variant;
    if (kind == PRODUCT_OF_MATRICES && (left->rank != 2 || right->rank != 2)) {
        return refuse_shapes(call, left, right, "each needs 2 axes");
    }
    if (kind == PRODUCT_OF_BATCHES &&
        (left->rank != 3 || right->rank != 3 ||
         call_decide(call, sym_ne(left->sizes[0], right->sizes[0])))) {
        return refuse_shapes(call, left, right, "each needs 3 axes, and the same first one");
    }
    Sym columns = left->sizes[left->rank - 1];
    Sym rows = right->sizes[batch_rank(right)];
    return call_decide(call, sym_eq(columns, rows)) ||
           refuse_shapes(call, left, right,
                         str_format(call->arena, "%s columns meet %s rows", sym_text(columns),
                                    sym_text(rows)));
}

bool step_matmul(Call *call) {
    const Step *left = call->source;
    const Step *right = NULL;
    if (!arg_tensor(call, &call->args[0], &right) ||
        !check_product(call, &left->tensor.shape, &right->tensor.shape)) {
        return false;
    }
    const Shape *rows = &left->tensor.shape;
    const Shape *columns = &right->tensor.shape;
    DType dtype = call->tensor.dtype;
    Shape batch = batch_of(rows);
    if (!broadcast_batches(call, columns, &batch) ||
        !(call->numpy ? call_arithmetic_dtype(call, VALUE_MULTIPLY, &call->args[0], &dtype)
                      : call_need_own_dtype(call, "second argument", &right->tensor))) {
        return false;
    }
    bool follows_left = left->has_data || !right->has_data;
    call_start_from(call, follows_left ? left : right);
    VEC_PUSH(call->arena, call->operands, follows_left ? right : left);
    LayerShape output = output_of_batch(call, &batch);
    if (rows->rank > 1) {
        output_add(&output, rows->sizes[rows->rank - 2], follows_left ? rows->rank - 2 : NEW_AXIS);
    }
    if (columns->rank > 1) {
        int last = columns->rank - 1;
        output_add(&output, columns->sizes[last], follows_left ? NEW_AXIS : last);
    }
    call_layer(call, &output);
    call->tensor.dtype = dtype;
    call->workspace = call->numpy ? call_int(call, 0)
                                  : product_copy_bytes(call, &left->tensor, &right->tensor, &batch);
    return allocate_contiguous(call);
}

bool step_linear(Call *call) {
    const Tensor *weight = NULL;
    const Tensor *bias = NULL;
    if (!call_need_rank(call, 1, MAX_RANK) || !call_read(call, &call->args[0], false, &weight) ||
        !call_read(call, &call->args[1], true, &bias)) {
        return false;
    }
    if (weight->shape.rank != 2) {
        return call_refuse(call, &call->args[0], "`%s` is supported with a weight of 2 axes",
                           call->op->label);
    }
    int last = call_rank(call) - 1;
    if (call_decide(call, sym_ne(call_size(call, last), weight->shape.sizes[1]))) {
        call_invalid(call, "`%s` takes %s features, but the tensor has %s", call->op->label,
                     sym_text(weight->shape.sizes[1]), sym_text(call_size(call, last)));
        return call_label(call, "the shape is %s", shape_text(call->arena, &call->tensor.shape));
    }
    Shape outputs = {1, {weight->shape.sizes[0]}};
    bool is_one_value = bias &&
                        !call_decide(call, shapes_equal(call->pool, &bias->shape, &outputs)) &&
                        call_decide(call, sym_eq_int(shape_elements(call->pool, &bias->shape), 1));
    /* Beside a view, the bias is added afterwards, and may be of any dtype that fits. */
    bool is_added = bias && bias->dtype != call->tensor.dtype && last != 1 &&
                    dtype_can_hold(call->tensor.dtype, bias->dtype) &&
                    !call_decide(call, tensor_is_contiguous(&call->tensor));
    if (!(is_one_value || call_need_shape(call, "bias", bias, &outputs)) ||
        !call_need_own_dtype(call, "weight", weight) ||
        !(is_added || call_need_own_dtype(call, "bias", bias))) {
        return false;
    }
    call->workspace = folded_copy_bytes(call, &call->tensor);
    LayerShape output = output_keeping(call, last);
    output_add(&output, weight->shape.sizes[0], NEW_AXIS);
    call_layer(call, &output);
    return allocate_contiguous(call);
}

/* With `enable_gqa`, several heads of the queries share one of the keys or values. */
static bool share_heads(Call *call, Shape *shape) {
    if (call_rank(call) < 3 || shape->rank < 3) {
        return call_invalid(call, "`enable_gqa` needs an axis of heads");
    }
    Sym heads = call_size(call, call_rank(call) - 3);
    Sym *own = &shape->sizes[shape->rank - 3];
    if (call_decide(call, sym_ne_int(sym_mod(heads, *own), 0))) {
        return call_invalid(call, "%s heads cannot share %s evenly", sym_text(heads),
                            sym_text(*own));
    }
    *own = heads;
    return true;
}

static bool check_mask(Call *call, const Tensor *mask, const Shape *scores) {
    if (mask->dtype != DTYPE_BOOL && mask->dtype != DTYPE_FLOAT32 &&
        !call_need_own_dtype(call, "mask", mask)) {
        return false;
    }
    int missing = scores->rank - mask->shape.rank;
    Sym fits = sym_bool(call->pool, missing >= 0);
    for (int axis = 0; missing >= 0 && axis < mask->shape.rank; axis++) {
        Sym size = mask->shape.sizes[axis];
        fits =
            sym_and(fits, sym_or(sym_eq_int(size, 1), sym_eq(size, scores->sizes[missing + axis])));
    }
    return call_decide(call, fits) ||
           call_invalid(call, "a mask of %s does not fit scores of %s",
                        shape_text(call->arena, &mask->shape), shape_text(call->arena, scores));
}

/* The fused kernel lays its result out as the queries are. */
static Sym takes_fused_kernel(const Call *call, const Tensor *const *operands, const Tensor *mask) {
    const Shape *queries = &operands[0]->shape;
    const Arg *dropout = call_arg(call, "dropout_p");
    bool drops = dropout->kind == ARG_FLOAT && dropout->real > 0;
    Sym takes = sym_bool(call->pool, !drops && (!mask || mask->shape.rank % 2 == 0));
    for (int i = 0; i < 3; i++) {
        const Shape *shape = &operands[i]->shape;
        if (shape->rank != 4) {
            return sym_bool(call->pool, false);
        }
        takes = sym_and(takes, sym_and(sym_eq(shape->sizes[0], queries->sizes[0]),
                                       sym_eq(shape->sizes[1], queries->sizes[1])));
        takes = sym_and(takes, sym_and(sym_eq(shape->sizes[3], queries->sizes[3]),
                                       sym_eq_int(operands[i]->strides[3], 1)));
    }
    return takes;
}

static bool read_keys_and_values(Call *call, Tensor *keys, Tensor *values) {
    Tensor *const copies[] = {keys, values};
    bool shares_heads = false;
    if (!arg_flag(call, call_arg(call, "enable_gqa"), &shares_heads)) {
        return false;
    }
    for (int i = 0; i < 2; i++) {
        const Tensor *given = NULL;
        if (!call_read(call, &call->args[i], false, &given) ||
            !call_need_own_dtype(call, call->args[i].keyword, given)) {
            return false;
        }
        *copies[i] = *given;
        if (given->shape.rank < 2) {
            return call_invalid(call, "the %s of `%s` needs 2 or more axes", call->args[i].keyword,
                                call->op->label);
        }
        if (shares_heads && !share_heads(call, &copies[i]->shape)) {
            return false;
        }
    }
    const Sym *key = keys->shape.sizes + keys->shape.rank - 2;
    Sym fit = sym_and(sym_eq(key[1], call_size(call, call_rank(call) - 1)),
                      sym_eq(key[0], values->shape.sizes[values->shape.rank - 2]));
    return call_decide(call, fit) ||
           call_invalid(call, "queries of %s, keys of %s and values of %s do not go together",
                        shape_text(call->arena, &call->tensor.shape),
                        shape_text(call->arena, &keys->shape),
                        shape_text(call->arena, &values->shape));
}

/* Without the fused kernel, keys and values that repeat elements of their storage are made dense.
 */
static Sym densified_bytes(const Call *call) {
    Sym bytes = call_int(call, 0);
    for (int i = 0; i < 2; i++) {
        const Tensor *tensor = &call->args[i].tensor->tensor;
        Sym elements = shape_elements(call->pool, &tensor->shape);
        Sym repeats = sym_gt(elements, tensor_span(call->path, tensor));
        bytes = sym_add(bytes, path_select(call->path, repeats, elements, call_int(call, 0)));
    }
    return sym_mul_int(bytes, dtype_size(call->tensor.dtype));
}

bool step_attention(Call *call) {
    const Tensor *queries = &call->source->tensor;
    const Tensor *mask = NULL;
    Tensor keys = {0};
    Tensor values = {0};
    Shape batch = batch_of(&queries->shape);
    if (!call_need_rank(call, 2, MAX_RANK) || !call_need_floats(call) ||
        !read_keys_and_values(call, &keys, &values) ||
        !broadcast_batches(call, &keys.shape, &batch) ||
        !call_read(call, call_arg(call, "attn_mask"), true, &mask)) {
        return false;
    }
    int rows = call_rank(call) - 2;
    Shape scores = batch;
    scores.sizes[scores.rank++] = call_size(call, rows);
    scores.sizes[scores.rank++] = keys.shape.sizes[keys.shape.rank - 2];
    if ((mask && !check_mask(call, mask, &scores)) ||
        !broadcast_batches(call, &values.shape, &batch)) {
        return false;
    }
    Sym is_fused = takes_fused_kernel(call, (const Tensor *[]){queries, &keys, &values}, mask);
    LayerShape output = output_of_batch(call, &batch);
    output_add(&output, call_size(call, rows), rows);
    output_add(&output, values.shape.sizes[values.shape.rank - 1], NEW_AXIS);
    call_layer(call, &output);
    call->workspace = call_int(call, 0);
    if (call_decide(call, is_fused)) {
        return allocate_like(call, queries);
    }
    call->workspace = densified_bytes(call);
    return allocate_contiguous(call);
}
