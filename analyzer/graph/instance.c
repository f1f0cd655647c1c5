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

static Tensor tensor_substituted(const Tensor *tensor, const Substitution *substitution) {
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

static Step *substituted_after(Arena *arena, const Step *step, const Substitution *substitution,
                               const Step *previous) {
    Step *copy = arena_copy(arena, step, sizeof *step);
    copy->tensor = tensor_substituted(&step->tensor, substitution);
    substitute_each(substitution,
                    (Sym *[]){&copy->bytes, &copy->spare, &copy->workspace, &copy->live}, 4);
    copy->moves = (Moves){0};
    for (size_t i = 0; i < step->moves.count; i++) {
        VEC_PUSH(arena, copy->moves, move_substituted(arena, step->moves.items[i], substitution));
    }
    copy->previous = previous;
    copy->owner = step->owner == step || !copy->previous ? copy : copy->previous->owner;
    return copy;
}

const Step *step_substituted(Arena *arena, const Step *step, const Substitution *substitution) {
    if (!step || !step->turn) {
        return step;
    }
    return substituted_after(arena, step, substitution,
                             step_substituted(arena, step->previous, substitution));
}

static Substitution turn_at(Arena *arena, TurnIndices indices, Point point) {
    Substitution turn = {0};
    for (size_t i = 0; i < indices.count; i++) {
        Sym index = indices.items[i];
        VEC_PUSH(arena, turn.from, index);
        VEC_PUSH(arena, turn.to, sym_int(sym_pool(index), sym_evaluate(index, point)));
    }
    return turn;
}

Step *step_alone_in_turn(Arena *arena, const Step *step, Point point, const Step *previous) {
    Substitution turn = turn_at(arena, turn_indices(arena, step->turn), point);
    return substituted_after(arena, step, &turn, previous);
}

const Step *step_in_turn(Arena *arena, const Step *step, Point point) {
    TurnIndices indices = turn_indices(arena, step->turn);
    /* The steps before it may be those of loops that have ended. */
    for (const Step *before = step; before; before = before->previous) {
        TurnIndices more = turn_indices(arena, before->turn != step->turn ? before->turn : NULL);
        for (size_t i = 0; i < more.count; i++) {
            VEC_PUSH(arena, indices, more.items[i]);
        }
    }
    Substitution turn = turn_at(arena, indices, point);
    return step_substituted(arena, step, &turn);
}

static Step implicit_step(Graph *graph, const Step *source, const Tensor *tensor, Move move) {
    Step step = {.op = source->op,
                 .traits = TRAIT_NEVER_COPIES,
                 .site = source->site,
                 .previous = source,
                 .effect = EFFECT_VIEW,
                 .tensor = *tensor,
                 .bytes = sym_int(sym_pool(source->bytes), 0),
                 .numpy = source->numpy,
                 .read_only = source->read_only,
                 .is_implicit = true};
    move.from = source->tensor.shape;
    move.to = tensor->shape;
    VEC_PUSH(graph->arena, step.moves, arena_copy(graph->arena, &move, sizeof move));
    return step;
}

const Step *graph_instance(Graph *graph, const Step *step, const Substitution *turn) {
    Tensor tensor = tensor_substituted(&step->tensor, turn);
    Step instance =
        implicit_step(graph, step, &tensor, (Move){.kind = MOVE_INSTANCE, .instance = *turn});
    return graph_add(graph, &instance);
}

const Step *graph_cases(Graph *graph, CaseSteps cases, const Tensor *tensor) {
    Step step = implicit_step(graph, cases.items[0].step, tensor,
                              (Move){.kind = MOVE_CASES, .cases = cases});
    step.effect = EFFECT_COPY;
    for (size_t i = 1; i < cases.count; i++) {
        VEC_PUSH(graph->arena, step.operands, cases.items[i].step);
    }
    return graph_add(graph, &step);
}

const Step *graph_carried(Graph *graph, const Step *before, bool has_data) {
    Step step = implicit_step(graph, before, &before->tensor, (Move){.kind = MOVE_CARRIED});
    step.effect = EFFECT_SAME;
    step.traits |= TRAIT_WRITES;
    step.has_data = has_data;
    return graph_add(graph, &step);
}

const Step *graph_looped(Graph *graph, const Step *before, Looped looped) {
    Step step = implicit_step(graph, before, &before->tensor,
                              (Move){.kind = MOVE_LOOPED, .looped = looped});
    step.effect = EFFECT_SAME;
    step.traits |= TRAIT_WRITES;
    for (size_t i = 0; i < looped.cases.count; i++) {
        const Step *write = looped.cases.items[i].step;
        VEC_PUSH(graph->arena, step.operands, write);
        step.site = write == looped.start ? step.site : write->site;
    }
    return graph_add(graph, &step);
}

void graph_rewind(Graph *graph, const Graph *earlier) {
    graph->steps.count = earlier->steps.count;
    graph->writes.count = earlier->writes.count;
    graph->layout_reads.count = earlier->layout_reads.count;
    graph->turn = earlier->turn;
}

bool graph_is_in_turn(const Graph *graph, const Step *step) {
    const TurnCase *running = graph->turn;
    while (running && step->turn && running->turns != step->turn->turns) {
        running = running->outer;
    }
    return running || !step->turn;
}
