#include "analyzer/ops/picks.h"

#include "analyzer/ops/args.h"
#include "analyzer/ops/constants.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/strides.h"

bool arg_lists_positions(const Arg *arg) {
    if (arg->kind == ARG_TENSOR) {
        const Tensor *tensor = &arg->tensor->tensor;
        return !arg->tensor->has_data && tensor->shape.rank == 1 &&
               (tensor->dtype == DTYPE_INT64 || tensor->dtype == DTYPE_INT32);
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

/* Evenly spaced positions are a slice, which all that reads moves knows best. */
static bool move_to_positions(Call *call, int axis, const Arg *list, bool counts_back) {
    const Constant *constant = NULL;
    if (list->kind == ARG_TENSOR) {
        constant = constant_of(call->arena, call->path, list->tensor, LIST_FOR_EACH_SIZE);
        if (!constant) {
            return arg_refuse(call, list, "a vector whose values are known");
        }
    }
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

bool call_pick(Call *call, int axis, const Arg *list, bool to_front) {
    if (!move_to_positions(call, axis, list, true)) {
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
    if (index->kind != ARG_TENSOR || !arg_lists_positions(index)) {
        return arg_refuse(call, index, "a constant vector of integers");
    }
    return arg_axis(call, &call->args[0], &axis) && move_to_positions(call, axis, index, false) &&
           allocate_contiguous(call);
}
