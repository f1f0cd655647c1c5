/* Writes in place, and the reasons for which PyTorch and NumPy refuse them. */
#include "analyzer/ops/values/values.h"

#include "analyzer/numbers/promote.h"
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/strides.h"

/* In `x[...] = value`, the value may have more axes in front, of size 1. */
static bool check_operand_fits(Call *call, const Arg *operand) {
    if (operand->kind != ARG_TENSOR) {
        return true;
    }
    const Shape *own = &call->tensor.shape;
    const Shape *other = &operand->tensor->tensor.shape;
    Sym fits = sym_bool(call->pool, other->rank <= own->rank || call->op->variant == WRITE_ITEM);
    for (int back = 1; back <= other->rank; back++) {
        Sym size = other->sizes[other->rank - back];
        Sym room = back <= own->rank ? own->sizes[own->rank - back] : call_int(call, 1);
        fits = sym_and(fits, sym_or(sym_eq(size, room), sym_eq_int(size, 1)));
    }
    return call_decide(call, fits) ||
           call_invalid(call, "%s cannot be written into %s", shape_text(call->arena, other),
                        shape_text(call->arena, own));
}

bool call_check_holds(Call *call, DType result) {
    DType own = call->source->tensor.dtype;
    bool drops_sign =
        call->numpy && dtype_kind(own) == NUMBER_UNSIGNED && dtype_kind(result) == NUMBER_SIGNED;
    if (dtype_can_hold(own, result) && !drops_sign) {
        return true;
    }
    call_invalid(call, "a result of %s cannot be written into a tensor of %s", dtype_name(result),
                 dtype_name(own));
    return call_help(call, "convert the tensor first, or compute a new one");
}

static bool has_float(const Arg *arg) {
    for (size_t i = 0; i < arg_item_count(arg); i++) {
        if (arg_item(arg, i).kind == ARG_FLOAT) {
            return true;
        }
    }
    return false;
}

/* A float among the first two arguments, or the items of those, makes the result one. */
static bool check_floats_fit(Call *call) {
    return !(has_float(&call->args[0]) || has_float(&call->args[1])) ||
           call_check_holds(call, dtype_default_float(call->numpy));
}

/* Of all the ways in which indices can share an element, PyTorch notices only a stride of 0. */
static bool check_not_expanded(Call *call, Sym is_exempt) {
    Sym expanded = sym_bool(call->pool, false);
    for (int axis = 0; axis < call_rank(call); axis++) {
        expanded = sym_or(expanded, sym_and(sym_eq_int(call->tensor.strides[axis], 0),
                                            sym_gt_int(call_size(call, axis), 1)));
    }
    is_exempt = sym_or(is_exempt, shape_is_empty(call->pool, &call->tensor.shape));
    if (!call_decide(call, sym_and(expanded, sym_not(is_exempt)))) {
        return true;
    }
    call_invalid(call, "PyTorch refuses `%s` on an expanded tensor, whose indices share elements",
                 call->op->label);
    call_label(call, "the strides are %s",
               sym_list_text(call->arena, call->tensor.strides, call_rank(call)));
    return call_help(call, "call `clone()` first");
}

/* Any other tensor may come from opaque(), which need not have the real shape and dtype. */
static bool is_constant(const Arg *arg) {
    return arg->kind == ARG_TENSOR && !arg->tensor->has_data;
}

bool call_check_one_value(Call *call, const Arg *value) {
    if (!is_constant(value) || call->numpy || value->tensor->tensor.shape.rank == 0) {
        return true;
    }
    return call_invalid(call, "`%s` takes one value, not a tensor of shape %s", call->op->label,
                        shape_text(call->arena, &value->tensor->tensor.shape));
}

static bool check_fill(Call *call, const Arg *value) {
    if (is_constant(value)) {
        return call_check_one_value(call, value);
    }
    bool is_integer = value->kind == ARG_INT && sym_is_constant(value->integer);
    Scalar number = {.is_float = !is_integer,
                     .real = is_integer ? (double)sym_value(value->integer) : value->real};
    return call_check_number(call, number, call->tensor.dtype);
}

static bool check_mask(Call *call, const Arg *mask) {
    if (!is_constant(mask)) {
        return true;
    }
    DType dtype = mask->tensor->tensor.dtype;
    return dtype == DTYPE_BOOL
               ? check_operand_fits(call, mask)
               : call_invalid(call, "a mask must be of bools, not %s", dtype_name(dtype));
}

static bool check_written_values(Call *call) {
    switch (call->op->variant) {
    case WRITE_ITEM:
    case WRITE_COPY:
        return check_operand_fits(call, &call->args[0]);
    case WRITE_FILL:
        return check_fill(call, &call->args[0]);
    case WRITE_MASKED:
        return check_mask(call, &call->args[0]) && check_fill(call, &call->args[1]);
    case WRITE_FLOATS:
        return call_check_holds(call, dtype_default_float(call->numpy));
    case WRITE_PROMOTED:
        return check_floats_fit(call);
    default:
        return true;
    }
}

static bool write_unfollowed(Call *call) {
    call_start_from(call, call->source);
    Shape shape = call->tensor.shape;
    call_move(call, MOVE_WRITE, 0, &shape);
    return step_same(call);
}

static Sym same_layout(const Tensor *a, const Tensor *b) {
    Sym same = sym_and(shapes_equal(sym_pool(a->offset), &a->shape, &b->shape),
                       sym_eq(a->offset, b->offset));
    for (int axis = 0; axis < a->shape.rank && !sym_is_false(same); axis++) {
        same = sym_and(same, sym_eq(a->strides[axis], b->strides[axis]));
    }
    return same;
}

/* `x[i] = y` first expands `y` to the shape of the target. */
static Tensor as_assigned(const Call *call, const Tensor *operand) {
    if (call->op->variant != WRITE_ITEM) {
        return *operand;
    }
    Tensor tensor = call->source->tensor;
    tensor.offset = operand->offset;
    for (int axis = 0; axis < tensor.shape.rank; axis++) {
        int own = axis + operand->shape.rank - tensor.shape.rank;
        Sym size = own < 0 ? call_int(call, 1) : operand->shape.sizes[own];
        Sym stride = own < 0 ? tensor.strides[axis] : operand->strides[own];
        tensor.strides[axis] =
            sym_select(sym_eq(size, tensor.shape.sizes[axis]), stride, call_int(call, 0));
    }
    return tensor;
}

/* PyTorch does nothing then, and checks nothing. */
static Sym copies_onto_itself(const Call *call) {
    const Arg *value = &call->args[0];
    if ((call->op->variant != WRITE_ITEM && call->op->variant != WRITE_COPY) ||
        value->kind != ARG_TENSOR || value->tensor->owner != call->source->owner) {
        return sym_bool(call->pool, false);
    }
    Tensor other = as_assigned(call, &value->tensor->tensor);
    return same_layout(&call->source->tensor, &other);
}

static bool check_writable(Call *call) {
    if (call->numpy && call->read_only) {
        call_invalid(call, "NumPy refuses `%s` on this view, which is read-only", call->op->label);
        return call_help(call, "call `copy()` first");
    }
    bool fills = call->op->variant == WRITE_MASKED ||
                 (call->op->variant == WRITE_FILL &&
                  (!call->op->signature[0] || call->args[0].kind != ARG_TENSOR));
    return call->numpy || fills || check_not_expanded(call, copies_onto_itself(call));
}

/* PyTorch refuses an operand that overlaps the target in part, if both are dense. */
static bool check_operands_apart(Call *call) {
    const Tensor *target = &call->source->tensor;
    for (size_t i = 0; !call->numpy && i < call->operands.count; i++) {
        const Tensor *other = &call->operands.items[i]->tensor;
        if (call->operands.items[i]->owner != call->source->owner) {
            continue;
        }
        Sym own_count = shape_elements(call->pool, &target->shape);
        Sym other_count = shape_elements(call->pool, &other->shape);
        Sym overlap = sym_and(sym_lt(target->offset, sym_add(other->offset, other_count)),
                              sym_lt(other->offset, sym_add(target->offset, own_count)));
        overlap = sym_and(overlap, sym_gt_int(sym_mul(own_count, other_count), 0));
        Sym dense = sym_and(tensor_is_dense(target), tensor_is_dense(other));
        if (call->op->variant == WRITE_ITEM) {
            /* What is assigned has been expanded by now. */
            dense = sym_and(dense, sym_eq(own_count, other_count));
        }
        Tensor read = as_assigned(call, other);
        if (call_decide(call,
                        sym_and(sym_and(dense, overlap), sym_not(same_layout(target, &read))))) {
            call_invalid(call,
                         "the tensor that `%s` reads shares elements with the one that it writes",
                         call->op->label);
            return call_help(call, "call `clone()` on the one that is read");
        }
    }
    return true;
}

/* The place of any one element. Each call of this needs its own `first_slot`. */
static Sym any_place(const Tensor *tensor, int first_slot) {
    Sym place = tensor->offset;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        Sym index = sym_index(first_slot + axis, tensor->shape.sizes[axis]);
        place = sym_add(place, sym_mul(index, tensor->strides[axis]));
    }
    return place;
}

/* If so, PyTorch's outcome depends on the order in which it goes. NumPy copies the operand first.
 */
static bool reads_what_it_writes(Call *call) {
    const Tensor *target = &call->source->tensor;
    for (size_t i = 0; !call->numpy && i < call->operands.count; i++) {
        const Tensor *other = &call->operands.items[i]->tensor;
        if (call->operands.items[i]->owner == call->source->owner &&
            !path_proves(call->path, same_layout(target, other)) &&
            !path_proves(call->path, sym_ne(any_place(target, 0), any_place(other, MAX_RANK)))) {
            return true;
        }
    }
    return false;
}

static bool record_assignment(Call *call) {
    int variant = call->op->variant;
    Arg zero = {.kind = ARG_INT, .integer = call_int(call, 0)};
    const Arg *value = call->op->signature[0] ? &call->args[variant == WRITE_MASKED] : &zero;
    Shape shape = call->tensor.shape;
    Move *move = call_move(call, MOVE_ASSIGN, 0, &shape);
    move->value.to = call->tensor.dtype;
    if (variant == WRITE_MASKED) {
        if (!arg_tensor(call, &call->args[0], &move->mask)) {
            return false;
        }
        VEC_PUSH(call->arena, call->operands, move->mask);
    }
    if (value->kind != ARG_TENSOR) {
        return arg_quantity(call, value, &move->quantity);
    }
    move->operand = value->tensor;
    VEC_PUSH(call->arena, call->operands, value->tensor);
    return true;
}

bool step_write(Call *call) {
    int variant = call->op->variant;
    bool assigns = variant == WRITE_COPY || variant == WRITE_ITEM || variant == WRITE_FILL ||
                   variant == WRITE_MASKED;
    if (!check_written_values(call) || !check_writable(call) ||
        (assigns && !record_assignment(call)) || !check_operands_apart(call)) {
        return false;
    }
    return assigns && !reads_what_it_writes(call) ? step_same(call) : write_unfollowed(call);
}

bool call_write_back(Call *call, bool is_followed) {
    const Tensor *own = &call->source->tensor;
    if (!call_decide(call, shapes_equal(call->pool, &call->tensor.shape, &own->shape))) {
        return call_invalid(call, "%s cannot be written into %s",
                            shape_text(call->arena, &call->tensor.shape),
                            shape_text(call->arena, &own->shape));
    }
    if (!call_check_holds(call, call->tensor.dtype)) {
        return false;
    }
    call_cast(call, own->dtype);
    call->tensor = *own;
    if (!check_writable(call) || !check_operands_apart(call)) {
        return false;
    }
    return is_followed && !reads_what_it_writes(call) ? step_same(call) : write_unfollowed(call);
}
