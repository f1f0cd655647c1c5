/* The reference for joins and writes. It finds what a write reaches from strides, where the index
 * map goes by moves. */
#include "analyzer/index/pieces.h"
#include "codegen/checks/stages.h"
#include "codegen/values.h"

static const char *turn_name(const Reference *reference, size_t number) {
    return str_format(reference->arena, "%s_turn%zu", reference->name, number + 1);
}

static size_t turn_number(const Reference *reference, Sym index) {
    size_t number = 0;
    while (number < reference->turns.count && reference->turns.items[number] != index) {
        number++;
    }
    return number;
}

void add_turn_indices(Reference *reference, const Step *step) {
    TurnIndices indices = turn_indices(reference->arena, step->turn);
    for (size_t i = 0; i < indices.count; i++) {
        size_t number = turn_number(reference, indices.items[i]);
        if (number == reference->turns.count) {
            const char *name = turn_name(reference, number);
            VEC_PUSH(reference->arena, reference->turns, indices.items[i]);
            VEC_PUSH(reference->arena, reference->functions->items,
                     (HelperDefinition){
                         name, str_format(reference->arena, "static int64_t %s;\n", name)});
        }
    }
}

void start_scope(Reference *reference) {
    reference->scope = scope_new(reference->target, NULL);
    for (size_t i = 0; i < reference->turns.count; i++) {
        scope_bind(reference->scope, reference->turns.items[i], turn_name(reference, i));
    }
}

/* The element, after the variables of those indices that are in use have been set. */
static const char *in_turn(Reference *reference, const Substitution *turn, const char *element) {
    Text text = {.arena = reference->arena};
    for (size_t i = turn->from.count; i-- > 0;) {
        size_t number = turn_number(reference, turn->from.items[i]);
        if (number < reference->turns.count) {
            text_add_format(&text, "%s = %s, ", turn_name(reference, number),
                            scope_text(reference->scope, turn->to.items[i]));
        }
    }
    return text.length ? str_format(text.arena, "(%s%s)", text_string(&text), element) : element;
}

static Substitution turn_of_number(const Turns *turns, Sym number) {
    Substitution turn = {0};
    if (turns->position) {
        substitution_add(&turn, turns->position, number);
        number = sym_add(number, turns->first);
    }
    for (int i = turns->rank; i-- > 0;) {
        substitution_add(&turn, turns->indices[i], sym_mod(number, turns->counts[i]));
        number = sym_floor_div(number, turns->counts[i]);
    }
    return turn;
}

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
        Sym end = i + 1 < move->join.count ? piece[1].start : move->to.sizes[move->axis];
        Sym is_inside = sym_lt(out->at[move->axis], end);
        if (sym_is_false(is_inside) || end == piece->start) {
            continue;
        }
        Index in = *out;
        in.at[move->axis] = sym_sub(out->at[move->axis], piece->start);
        Substitution turn = {0};
        if (piece->turns && piece->each) {
            turn = turn_of_number(piece->turns, sym_floor_div(in.at[move->axis], piece->each));
            in.at[move->axis] = sym_mod(in.at[move->axis], piece->each);
        }
        for (int axis = move->axis; move->join.stacks && axis < shape->rank; axis++) {
            in.at[axis] = out->at[axis + 1];
        }
        const char *element =
            in_turn(reference, &turn, element_of(reference, piece->step, &in, at->dtype));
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
    if (move->kind == MOVE_INSTANCE) {
        return in_turn(reference, &move->instance, stage_element(reference, stage - 1, index));
    }
    if (move->kind == MOVE_CASES) {
        Text chain = {.arena = reference->arena};
        for (size_t i = 0;; i++) {
            const char *element =
                element_of(reference, move->cases.items[i].step, index, at->dtype);
            if (i + 1 == move->cases.count ||
                add_case(reference, &chain, move->cases.items[i].guard, element)) {
                return ended(&chain, at->dtype, element);
            }
        }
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
