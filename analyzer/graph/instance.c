#include "analyzer/graph/instance.h"

Quantity quantity_substituted(Quantity quantity, const Substitution *substitution) {
    quantity.numerator = substituted(quantity.numerator, substitution);
    quantity.denominator = substituted(quantity.denominator, substitution);
    return quantity;
}

Shape shape_substituted(const Shape *shape, const Substitution *substitution) {
    Shape result = {.rank = shape->rank};
    for (int axis = 0; axis < shape->rank; axis++) {
        result.sizes[axis] = substituted(shape->sizes[axis], substitution);
    }
    return result;
}

Tensor tensor_substituted(const Tensor *tensor, const Substitution *substitution) {
    Tensor result = {.dtype = tensor->dtype,
                     .shape = shape_substituted(&tensor->shape, substitution),
                     .offset = substituted(tensor->offset, substitution)};
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        result.strides[axis] = substituted(tensor->strides[axis], substitution);
    }
    return result;
}

static void substitute_each(const Substitution *substitution, Sym *const *places, size_t count) {
    for (size_t i = 0; i < count; i++) {
        *places[i] = substituted(*places[i], substitution);
    }
}

const Move *move_substituted(Arena *arena, const Move *move, const Substitution *substitution) {
    if (substitution->from.count == 0) {
        return move;
    }
    Move *copy = arena_copy(arena, move, sizeof *move);
    copy->from = shape_substituted(&move->from, substitution);
    copy->to = shape_substituted(&move->to, substitution);
    copy->quantity = quantity_substituted(move->quantity, substitution);
    switch (move->kind) {
    case MOVE_SLICE:
        substitute_each(substitution, (Sym *[]){&copy->slice.start, &copy->slice.step}, 2);
        break;
    case MOVE_WINDOW:
    case MOVE_FOLD:
        substitute_each(substitution,
                        (Sym *[]){&copy->window.size, &copy->window.step, &copy->window.dilation},
                        3);
        break;
    case MOVE_PAD:
        substitute_each(substitution, (Sym *[]){&copy->pad.before, &copy->pad.after}, 2);
        break;
    case MOVE_ROLL:
        copy->shift = substituted(move->shift, substitution);
        break;
    case MOVE_RESIZE:
        substitute_each(substitution, (Sym *[]){&copy->resize.numerator, &copy->resize.denominator},
                        2);
        break;
    case MOVE_MAKE:
        copy->making.first = quantity_substituted(move->making.first, substitution);
        copy->making.step = quantity_substituted(move->making.step, substitution);
        break;
    default:
        break;
    }
    return copy;
}

const Step *step_substituted(Arena *arena, const Step *step, const Substitution *substitution) {
    if (!step || !step->turn) {
        return step;
    }
    Step *copy = arena_copy(arena, step, sizeof *step);
    copy->tensor = tensor_substituted(&step->tensor, substitution);
    substitute_each(substitution,
                    (Sym *[]){&copy->bytes, &copy->spare, &copy->workspace, &copy->live}, 4);
    copy->moves = (Moves){0};
    for (size_t i = 0; i < step->moves.count; i++) {
        VEC_PUSH(arena, copy->moves, move_substituted(arena, step->moves.items[i], substitution));
    }
    copy->previous = step_substituted(arena, step->previous, substitution);
    copy->owner = step->owner == step || !copy->previous ? copy : copy->previous->owner;
    return copy;
}

const Step *step_in_turn(Arena *arena, const Step *step, Point point) {
    TurnIndices indices = turn_indices(arena, step->turn);
    Substitution turn = {0};
    for (size_t i = 0; i < indices.count; i++) {
        substitution_add(&turn, indices.items[i],
                         sym_int(sym_pool(step->bytes), sym_evaluate(indices.items[i], point)));
    }
    return step_substituted(arena, step, &turn);
}
