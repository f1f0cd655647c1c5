/* The reference for joins and writes. It finds what a write reaches from strides, where the index
 * map goes by moves. */
#include "analyzer/index/pieces.h"
#include "codegen/checks/stages.h"
#include "codegen/values.h"

static const char *element_of(Reference *reference, const Step *step, const Index *index,
                              DType dtype) {
    const ValueChange cast = {.from = step->tensor.dtype, .to = dtype, .numpy = step->numpy};
    const char *element = stage_element(reference, reference->stage_of[step->id], index);
    return value_changed(reference->definitions, &cast, element, NULL);
}

/* Adds `condition ? element :` to a chain. Gives true if the condition always holds. */
static bool add_case(Reference *reference, Text *chain, Sym condition, const char *element) {
    if (!sym_is_true(condition)) {
        text_add_format(chain, "%s ? %s\n    : ", scope_text(reference->scope, condition), element);
    }
    return sym_is_true(condition);
}

static const char *ended(const Text *chain, DType dtype, const char *last) {
    if (chain->length == 0) {
        return last;
    }
    return str_format(chain->arena, "(%s)(%s%s)", c_type(dtype), text_string(chain), last);
}

static const char *joined_element(Reference *reference, const Stage *at, const Index *out) {
    const Move *move = at->move;
    Text chain = {.arena = reference->arena};
    for (size_t i = 0; i < move->join.count; i++) {
        const JoinPiece *piece = &move->join.pieces[i];
        const Shape *shape = &piece->step->tensor.shape;
        Sym length = move->join.stacks ? sym_int(reference->pool, 1) : shape->sizes[move->axis];
        Sym is_inside = sym_lt(out->at[move->axis], sym_add(piece->start, length));
        if (sym_is_false(is_inside) || sym_is_int(length, 0)) {
            continue;
        }
        Index in = *out;
        in.at[move->axis] = sym_sub(out->at[move->axis], piece->start);
        for (int axis = move->axis; move->join.stacks && axis < shape->rank; axis++) {
            in.at[axis] = out->at[axis + 1];
        }
        const char *element = element_of(reference, piece->step, &in, at->dtype);
        if (add_case(reference, &chain, is_inside, element)) {
            return ended(&chain, at->dtype, element);
        }
    }
    return ended(&chain, at->dtype,
                 value_of_scalar(reference->definitions, (Scalar){0}, at->dtype));
}

/* The view's index at an offset into its storage, and the condition that it has one there. */
static Sym find_in_view(const Tensor *view, Sym offset, Index *index) {
    SymPool *pool = sym_pool(offset);
    Sym rest = sym_sub(offset, view->offset);
    for (int axis = 0; axis < view->shape.rank; axis++) {
        Wide stride = wide_min(sym_value(view->strides[axis]), 0);
        rest = sym_add_int(rest, -stride * (sym_value(view->shape.sizes[axis]) - 1));
        index->at[axis] = NULL;
    }
    Sym found = sym_not(shape_is_empty(pool, &view->shape));
    for (int round = 0; round < view->shape.rank; round++) {
        int axis = -1;
        for (int other = 0; other < view->shape.rank; other++) {
            Wide stride = wide_abs(sym_value(view->strides[other]));
            if (!index->at[other] &&
                (axis < 0 || stride > wide_abs(sym_value(view->strides[axis])))) {
                axis = other;
            }
        }
        Sym size = view->shape.sizes[axis];
        Wide stride = sym_is_int(size, 1) ? 0 : sym_value(view->strides[axis]);
        Sym steps = sym_floor_div(rest, sym_int(pool, wide_abs(stride)));
        rest = sym_sub(rest, sym_mul_int(steps, wide_abs(stride)));
        found = sym_and(found, sym_and(sym_ge_int(steps, 0), sym_lt(steps, size)));
        index->at[axis] = stride < 0 ? sym_sub(sym_add_int(size, -1), steps) : steps;
    }
    return sym_and(found, sym_eq_int(rest, 0));
}

/* The last write that reaches an element counts. */
static const char *written_element(Reference *reference, const Stage *at, const Index *index) {
    const Tensor *tensor = &at->step->tensor;
    Sym offset = tensor->offset;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        offset = sym_add(offset, sym_mul(index->at[axis], tensor->strides[axis]));
    }
    Text chain = {.arena = reference->arena};
    for (const Step *write = at->step->written; write;
         write = write->previous ? write->previous->written : NULL) {
        Index in = {0};
        Sym reaches = find_in_view(&write->tensor, offset, &in);
        if (sym_is_false(reaches)) {
            continue;
        }
        const char *element = element_of(reference, write, &in, at->dtype);
        if (add_case(reference, &chain, reaches, element)) {
            return ended(&chain, at->dtype, element);
        }
    }
    return ended(&chain, at->dtype, stored_element(reference, at->step->owner, offset));
}

const char *pieced_element(Reference *reference, size_t stage, const Index *index) {
    const Stage *at = &reference->stages.items[stage];
    const Move *move = at->move;
    if (at->step->is_refresh) {
        return written_element(reference, at, index);
    }
    if (move->kind == MOVE_JOIN) {
        return joined_element(reference, at, index);
    }
    if (move->kind == MOVE_ASSIGN && move->operand) {
        const Shape *shape = &move->operand->tensor.shape;
        Index in = {0};
        for (int axis = 0; axis < shape->rank; axis++) {
            in.at[axis] = sym_is_int(shape->sizes[axis], 1)
                              ? sym_int(reference->pool, 0)
                              : index->at[move->to.rank - shape->rank + axis];
        }
        return element_of(reference, move->operand, &in, at->dtype);
    }
    /* There is code for the result, so any other tensor has been written over or cut away. */
    Scalar fill = {0};
    bool is_filled =
        (move->kind == MOVE_MAKE || move->kind == MOVE_ASSIGN) && filling_of(move, &fill);
    return value_of_scalar(reference->definitions, is_filled ? fill : (Scalar){0}, at->dtype);
}
