#include "analyzer/ops/layouts/layouts.h"

#include "analyzer/numbers/constants.h"
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/layers/layers.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values/values.h"

enum {
    MOST_POSITIONS_IN_MODEL = 512
};

bool arg_holds_positions(const Arg *arg) {
    if (arg->kind == ARG_TENSOR) {
        DType dtype = arg->tensor->tensor.dtype;
        return dtype == DTYPE_INT64 || dtype == DTYPE_INT32;
    }
    bool all_integers = arg->kind == ARG_SEQUENCE;
    for (size_t i = 0; all_integers && i < arg->count; i++) {
        all_integers = arg->items[i].kind == ARG_INT;
    }
    return all_integers;
}

static bool read_position(Call *call, Sym size, bool counts_back, Sym *position) {
    Sym lowest = counts_back ? sym_neg(size) : call_int(call, 0);
    if (!call_decide(call, sym_and(sym_ge(*position, lowest), sym_lt(*position, size)))) {
        return call_invalid(call, "index %s is out of range for an axis of size %s",
                            sym_text(*position), sym_text(size));
    }
    if (call_decide(call, sym_lt_int(*position, 0))) {
        *position = sym_add(*position, size);
    }
    return true;
}

/* NULL if they are not known. In a model, they are not worth splitting the sizes for. */
static const Constant *known_positions(const Call *call, const Arg *list) {
    if (list->kind != ARG_TENSOR || list->tensor->has_data) {
        return NULL;
    }
    bool is_model = call->run->graph->has_layers;
    Sym count = shape_elements(call->pool, &list->tensor->tensor.shape);
    if (is_model && sym_bounds(count).high > MOST_POSITIONS_IN_MODEL) {
        return NULL;
    }
    bool is_followed = !is_model && list->tensor->tensor.shape.rank == 1;
    return constant_of(call->run->graph, call->path, list->tensor,
                       is_followed ? LIST_FOR_EACH_SIZE : LIST_IF_SHORT);
}

/* Evenly spaced positions are a slice, which all that reads moves knows best. */
static bool move_to_positions(Call *call, int axis, const Arg *list, const Constant *constant,
                              bool counts_back) {
    size_t count = constant ? (size_t)constant_count(constant) : list->count;
    Sym *positions = ARENA_ARRAY(call->arena, Sym, count + 1);
    positions[0] = call_int(call, 0);
    for (size_t i = 0; i < count; i++) {
        positions[i] =
            constant ? call_int(call, (Wide)constant->values[i]) : list->items[i].integer;
        if (!read_position(call, call_size(call, axis), counts_back, &positions[i])) {
            return false;
        }
    }
    Sym step = count > 1 ? sym_sub(positions[1], positions[0]) : call_int(call, 1);
    bool is_even = sym_is_constant(step) && !sym_is_int(step, 0);
    for (size_t i = 2; is_even && i < count; i++) {
        is_even = sym_sub(positions[i], positions[i - 1]) == step;
    }
    if (is_even) {
        call_slice(call, axis, positions[0], step, call_int(call, (Wide)count));
        return true;
    }
    int64_t *settled = ARENA_ARRAY(call->arena, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        if (!call_settle(call, positions[i], "a position in a list", &settled[i])) {
            return false;
        }
    }
    call_resize(call, MOVE_PICK, axis, call_int(call, (Wide)count))->positions = settled;
    return true;
}

/* PyTorch lays the result out as if it added the list to the tensor, held still along the axis. */
static bool allocate_as_pytorch(Call *call, int axis) {
    Tensor operands[2] = {call->tensor, call->tensor};
    operands[0].strides[axis] = call_int(call, 0);
    for (int other = 0; other < call_rank(call); other++) {
        operands[1].shape.sizes[other] = other == axis ? call_size(call, axis) : call_int(call, 1);
    }
    tensor_set_contiguous_strides(call->path, &operands[1]);
    return allocate_elementwise(call, operands, 2);
}

/* NumPy puts the list's axis outermost in memory, and keeps the order of the others. */
static bool allocate_as_numpy(Call *call, int axis) {
    Tensor whole = call->tensor;
    call->tensor.shape.sizes[axis] = call_int(call, 1);
    Tensor one = call->tensor;
    allocate_like(call, &one);
    call->tensor.strides[axis] = shape_elements(call->pool, &one.shape);
    call->tensor.shape = whole.shape;
    return true;
}

static bool check_in_range(Call *call, const Pick *pick) {
    const Constant *constant = known_positions(call, &pick->positions);
    size_t count = constant ? (size_t)constant_count(constant) : pick->positions.count;
    for (size_t i = 0; i < count; i++) {
        Sym position =
            constant ? call_int(call, (Wide)constant->values[i]) : pick->positions.items[i].integer;
        if (!read_position(call, call_size(call, pick->axis), true, &position)) {
            return false;
        }
    }
    return true;
}

static Tensor layout_of_positions(Call *call, const Arg *positions) {
    if (positions->kind == ARG_TENSOR) {
        VEC_PUSH(call->arena, call->operands, positions->tensor);
        return positions->tensor->tensor;
    }
    Shape shape = {1, {call_int(call, positions->count)}};
    return (Tensor){DTYPE_INT64, shape, {call_int(call, 1)}, call_int(call, 0)};
}

/* Positions that are not followed. Their axes, broadcast together, replace those that they index.
 */
static bool look_up(Call *call, Picks picks, bool to_front) {
    Tensor *operands = ARENA_ARRAY(call->arena, Tensor, picks.count + 1);
    Call picked = *call;
    picked.tensor.shape.rank = 0;
    uint32_t indexed = 0;
    for (size_t i = 0; i < picks.count; i++) {
        Shape shape;
        operands[i + 1] = layout_of_positions(call, &picks.items[i].positions);
        if (!check_in_range(call, &picks.items[i]) ||
            !call_broadcast_shape(&picked, &operands[i + 1].shape, &shape)) {
            return false;
        }
        picked.tensor.shape = shape;
        indexed |= 1U << picks.items[i].axis;
    }
    int rank = call_rank(call) - (int)picks.count + call_rank(&picked);
    int first = to_front ? 0 : picks.items[0].axis;
    if (!call_allow_rank(call, rank)) {
        return false;
    }
    LayerShape output = {0};
    operands[0] = call->tensor;
    for (int axis = 0; axis < call_rank(call); axis++) {
        for (int k = 0; axis == first && k < call_rank(&picked); k++) {
            operands[0].strides[output.shape.rank] = call_int(call, 0);
            output_add(&output, call_size(&picked, k), NEW_AXIS);
        }
        if (!(indexed >> axis & 1)) {
            operands[0].strides[output.shape.rank] = call->tensor.strides[axis];
            output_add(&output, call_size(call, axis), axis);
        }
    }
    operands[0].shape = output.shape;
    for (size_t i = 1; i <= picks.count; i++) {
        for (int axis = first + call_rank(&picked); axis < rank; axis++) {
            operands[i].strides[operands[i].shape.rank] = call_int(call, 1);
            operands[i].shape.sizes[operands[i].shape.rank++] = call_int(call, 1);
        }
    }
    call_layer(call, &output);
    if (call->numpy && first > 0) {
        return call_refuse(call, NULL, "in NumPy, such positions are supported on the first axes");
    }
    return call->numpy ? allocate_contiguous(call)
                       : allocate_elementwise(call, operands, (int)picks.count + 1);
}

bool call_pick(Call *call, Picks picks, bool to_front) {
    int axis = picks.items[0].axis;
    const Arg *list = &picks.items[0].positions;
    const Constant *constant = picks.count == 1 ? known_positions(call, list) : NULL;
    if (picks.count > 1 || (list->kind == ARG_TENSOR && (!constant || constant->rank != 1))) {
        return look_up(call, picks, to_front);
    }
    if (!move_to_positions(call, axis, list, constant, true)) {
        return false;
    }
    if (to_front) {
        int order[MAX_RANK] = {axis};
        for (int later = 1; later < call_rank(call); later++) {
            order[later] = later <= axis ? later - 1 : later;
        }
        call_permute(call, order);
        axis = 0;
    }
    return call->numpy ? allocate_as_numpy(call, axis) : allocate_as_pytorch(call, axis);
}

bool step_index_select(Call *call) {
    const Arg *index = &call->args[1];
    int axis = 0;
    if (index->kind != ARG_TENSOR || !arg_holds_positions(index) ||
        index->tensor->tensor.shape.rank != 1) {
        return arg_refuse(call, index, "a vector of integers");
    }
    if (!arg_axis(call, &call->args[0], &axis)) {
        return false;
    }
    const Constant *constant = known_positions(call, index);
    if (constant) {
        return move_to_positions(call, axis, index, constant, false) && allocate_contiguous(call);
    }
    LayerShape output = output_keeping(call, call_rank(call));
    output.shape.sizes[axis] = layout_of_positions(call, index).shape.sizes[0];
    output.kept[axis] = NEW_AXIS;
    call_layer(call, &output);
    return allocate_contiguous(call);
}
