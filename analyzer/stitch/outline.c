#include "analyzer/stitch/outline.h"

typedef struct {
    Arena *arena;
    ChainOutline *outline;
    bool marks_padding;
    Graph *graph;
} Outliner;

static int long_axes(const Shape *shape) {
    int count = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        count += !sym_is_int(shape->sizes[axis], 1);
    }
    return count;
}

static bool may_cut_windows(const Step *step) {
    bool cuts = step_makes_move(step, MOVE_BIT(MOVE_WINDOW));
    for (size_t i = 0; i < step->moves.count; i++) {
        const Move *move = step->moves.items[i];
        bool reshapes = move->kind == MOVE_RESHAPE || move->kind == MOVE_STRIDED;
        cuts = cuts || (reshapes && long_axes(&move->to) > long_axes(&move->from));
    }
    return cuts;
}

static Move *add_move(const Outliner *outliner, Step *step, Move move) {
    Move *kept = arena_copy(outliner->arena, &move, sizeof move);
    VEC_PUSH(outliner->arena, step->moves, kept);
    return kept;
}

/* A pad keeps a loop for the axis, and a repeat keeps every element from counting as padding. */
static Shape add_mix(const Outliner *outliner, Step *step, Shape from, int axis, Sym length) {
    Sym zero = sym_int(sym_pool(length), 0);
    Move mix = {
        MOVE_PAD, from, from, axis,
        .pad = {.before = zero, .after = sym_sub(length, from.sizes[axis]), .mode = PAD_CONSTANT}};
    if (outliner->marks_padding) {
        mix = (Move){MOVE_SLICE, from, from, axis, .slice = {.start = zero, .step = zero}};
    }
    mix.to.sizes[axis] = length;
    VEC_PUSH(outliner->arena, outliner->outline->mixes, add_move(outliner, step, mix));
    return mix.to;
}

/* A list such as [2, 1, 0] is a slice. */
static void add_pick(const Outliner *outliner, Step *step, const Move *move) {
    Sym count = move->to.sizes[move->axis];
    const int64_t *at = move->positions;
    int64_t apart = sym_value(count) > 1 ? at[1] - at[0] : 1;
    for (Wide i = 2; i < sym_value(count); i++) {
        apart = at[i] - at[i - 1] == apart ? apart : 0;
    }
    if (apart == 0 || sym_value(count) == 0) {
        add_mix(outliner, step, move->from, move->axis, count);
        return;
    }
    SymPool *pool = sym_pool(count);
    add_move(outliner, step,
             (Move){MOVE_SLICE, move->from, move->to, move->axis,
                    .slice = {.start = sym_int(pool, at[0]), .step = sym_int(pool, apart)}});
}

static void add_outline_of(const Outliner *outliner, Step *step, const Move *move) {
    Shape shape = move->from;
    switch (move->kind) {
    case MOVE_VALUE:
        break;
    case MOVE_PICK:
        add_pick(outliner, step, move);
        break;
    case MOVE_REDUCE:
        for (int axis = 0; axis < shape.rank; axis++) {
            if (move->reduce.axes >> axis & 1) {
                shape = add_mix(outliner, step, shape, axis, move->to.sizes[axis]);
            }
        }
        break;
    case MOVE_SLICE:
        if (sym_is_int(move->slice.step, 0)) {
            add_mix(outliner, step, shape, move->axis, move->to.sizes[move->axis]);
        } else {
            add_move(outliner, step, *move);
        }
        break;
    case MOVE_PAD: {
        Move *pad = add_move(outliner, step, *move);
        if (outliner->marks_padding) {
            pad->pad.mode = PAD_CONSTANT;
            pad->pad.fill = (Scalar){.integer = -1};
        }
        break;
    }
    case MOVE_PERMUTE:
    case MOVE_RESHAPE:
    case MOVE_WINDOW:
    case MOVE_STRIDED:
        add_move(outliner, step, *move);
        break;
    default:
        outliner->outline->obstacle = "a window is not one box on a grid over the input";
    }
}

static bool joins_data(const Step *step) {
    bool joins = step->is_refresh;
    for (size_t i = 0; i < step->operands.count; i++) {
        joins = joins || step->operands.items[i]->has_data;
    }
    return joins;
}

static void add_step(const Outliner *outliner, const Step *whole) {
    ChainOutline *outline = outliner->outline;
    int number = (int)outline->trace.steps.count;
    const Step *previous = number ? outline->trace.steps.items[number - 1] : NULL;
    Step *step = ARENA_NEW(outliner->arena, Step);
    *step = (Step){.op = whole->op,
                   .site = whole->site,
                   .id = number,
                   .number = number,
                   .previous = previous,
                   .owner = previous && whole->owner != whole ? previous->owner : step,
                   .has_data = true,
                   .effect = previous ? whole->effect : EFFECT_INPUT,
                   .tensor = whole->tensor,
                   .bytes = whole->bytes};
    step->tensor.dtype = DTYPE_INT64;
    for (size_t i = 0; previous && i < whole->moves.count; i++) {
        add_outline_of(outliner, step, whole->moves.items[i]);
    }
    if (previous && joins_data(whole)) {
        outline->obstacle = "they are put together from several tensors";
    }
    VEC_PUSH(outliner->arena, outline->trace.steps, step);
    VEC_PUSH(outliner->arena, outliner->graph->steps, step);
}

ChainOutline outline_of(Arena *arena, const Step *result, bool marks_padding) {
    ChainOutline outline = {0};
    Steps backwards = {0};
    for (const Step *step = result; step; step = step->previous) {
        if (!outline.is_resized) {
            VEC_PUSH(arena, backwards, step);
        }
        outline.is_resized = outline.is_resized || step_makes_move(step, MOVE_BIT(MOVE_RESIZE));
        if (outline.is_resized && may_cut_windows(step)) {
            outline.obstacle = "they are resized after they are cut";
        }
        if (!step->previous && step->id != 0) {
            outline.obstacle = "they are not cut from the input";
        }
    }
    Outliner outliner = {arena, &outline, marks_padding, graph_new(arena)};
    outline.trace.graph = outliner.graph;
    for (size_t i = backwards.count; i-- > 0;) {
        add_step(&outliner, backwards.items[i]);
    }
    return outline;
}
