/* Follows the axes through a trace, a move at a time. */
#include "analyzer/axes/axes.h"

static Sym size_after(const Meanings *meanings, const Move *move, int axis) {
    return path_simplify(meanings->path, move->to.sizes[axis]);
}

static Axes with_axis(Arena *arena, Axes axes, int rank, int axis, Factor factor) {
    Axes after = axes_resized(arena, axes, rank);
    after.axis[axis] = factors_of_one(arena, factor);
    return after;
}

static Axes follow_permute(Arena *arena, const Move *move, Axes before) {
    Axes after = axes_new(arena, before.rank);
    for (int i = 0; i < before.rank; i++) {
        after.axis[i] = before.axis[move->order[i]];
    }
    return after;
}

/* A whole line stays itself when it is cropped, padded or rolled. A part of one cannot rejoin it.
 */
static Factor displaced(Arena *arena, Factors axis, Sym size) {
    if (axis.count != 1 || !factor_is_whole(axis.items[0])) {
        Factor bundle = factor_of_parts(arena, LINE_BUNDLE, axis, size);
        bundle.line->blurred |= bundle.role == ROLE_NONE;
        return bundle;
    }
    Factor factor = axis.items[0];
    factor.size = size;
    return factor;
}

static Axes follow_slice(const Meanings *meanings, const Move *move, Axes before) {
    Arena *arena = meanings->arena;
    Factors axis = before.axis[move->axis];
    Sym size = size_after(meanings, move, move->axis), step = move->slice.step;
    bool keeps_size = sizes_equal(meanings, move->from.sizes[move->axis], size);
    if (keeps_size && (sym_is_int(step, 0) || sym_is_int(step, 1))) {
        return before;
    }
    Factor factor;
    if (sym_is_int(step, 0)) {
        factor = factor_named(arena, "repeat", -1, size);
    } else if (sym_is_int(step, 1)) {
        factor = displaced(arena, axis, size);
    } else {
        factor = factor_of_parts(arena, LINE_STEPPED, axis, size);
        factor.line->step = step;
    }
    return with_axis(arena, before, before.rank, move->axis, factor);
}

static Axes follow_pad_or_roll(const Meanings *meanings, const Move *move, Axes before) {
    if (move->kind == MOVE_PAD && sym_is_int(move->pad.before, 0) &&
        sym_is_int(move->pad.after, 0)) {
        return before;
    }
    Sym size = size_after(meanings, move, move->axis);
    Factor factor = displaced(meanings->arena, before.axis[move->axis], size);
    factor.padded |= move->kind == MOVE_PAD;
    return with_axis(meanings->arena, before, before.rank, move->axis, factor);
}

static Axes follow_window(Meanings *meanings, const Step *step, const Move *move, Axes before) {
    Arena *arena = meanings->arena;
    Window window = {
        .kind = CUT_BY_WINDOW_STEP,
        .step = step,
        .before = before,
        .axis = move->axis,
        .whole = factor_of_axis(arena, before.axis[move->axis], move->from.sizes[move->axis]),
        .shape = move->window,
        .count = size_after(meanings, move, move->axis),
    };
    Factor grid, inside;
    window_cut(meanings, window, &grid, &inside);
    Axes after = with_axis(arena, before, before.rank + 1, move->axis, grid);
    after.axis[before.rank] = factors_of_one(arena, inside);
    return after;
}

static Axes follow_fold(const Meanings *meanings, const Move *move, Axes before) {
    Factors grid = before.axis[move->axis];
    if (grid.count == 1 && grid.items[0].role == ROLE_GRID) {
        grid = factors_of_one(meanings->arena, grid.items[0].window->whole);
    }
    Factor factor = displaced(meanings->arena, grid, size_after(meanings, move, move->axis));
    return with_axis(meanings->arena, before, before.rank - 1, move->axis, factor);
}

static bool keeps_shape(const Meanings *meanings, const Move *move) {
    bool same = move->from.rank == move->to.rank;
    for (int i = 0; same && i < move->to.rank; i++) {
        same = sizes_equal(meanings, move->from.sizes[i], move->to.sizes[i]);
    }
    return same;
}

/* A linear layer can give a token's features any order, whatever they were merged from. */
static Axes with_features(Arena *arena, Axes axes) {
    Factors last = axes.rank > 1 ? axes.axis[axes.rank - 1] : (Factors){0};
    if (last.count < 2 || factors_have_role(last, ROLE_GRID)) {
        return axes;
    }
    Axes after = axes_resized(arena, axes, axes.rank);
    after.axis[axes.rank - 1] = (Factors){0};
    for (size_t i = 0; i < last.count; i++) {
        Factor factor = last.items[i];
        factor.is_feature = true;
        VEC_PUSH(arena, after.axis[axes.rank - 1], factor);
    }
    return after;
}

static Axes follow_opaque(const Meanings *meanings, const Move *move, Axes before) {
    if (keeps_shape(meanings, move)) {
        return with_features(meanings->arena, before);
    }
    Arena *arena = meanings->arena;
    Axes after = axes_new(arena, move->to.rank);
    for (int i = 0; i < after.rank; i++) {
        const char *name = str_format(arena, "out%d", i);
        after.axis[i] =
            factors_of_one(arena, factor_named(arena, name, -1, size_after(meanings, move, i)));
    }
    return after;
}

/* `from` is the shape that goes with `before`. No cut of a layer's new features is wrong. */
static Axes follow_layer(const Meanings *meanings, const Move *move, const Shape *from,
                         Axes before) {
    Arena *arena = meanings->arena;
    Axes after = axes_new(arena, move->to.rank);
    for (int i = 0; i < after.rank; i++) {
        int kept = move->order[i];
        Sym size = size_after(meanings, move, i);
        if (kept == NEW_AXIS) {
            Factor features = factor_unknown(arena, size);
            features.line->name = "features";
            after.axis[i] = factors_of_one(arena, features);
        } else if (sizes_equal(meanings, from->sizes[kept], size)) {
            after.axis[i] = before.axis[kept];
        } else {
            after.axis[i] = factors_of_one(arena, displaced(arena, before.axis[kept], size));
        }
    }
    return after;
}

static Axes follow_reduce(Arena *arena, const Move *move, Axes before) {
    Axes after = axes_resized(arena, before, before.rank);
    for (int i = 0; i < after.rank; i++) {
        if (move->reduce.axes >> i & 1) {
            after.axis[i] = (Factors){0};
        }
    }
    return after;
}

/* The other axes mean what those of the main piece do. */
static Axes follow_join(Arena *arena, const Move *move, Axes before) {
    Axes after = axes_new(arena, move->to.rank);
    for (int axis = 0; axis < before.rank; axis++) {
        after.axis[axis + (move->join.stacks && axis >= move->axis)] = before.axis[axis];
    }
    after.axis[move->axis] =
        factors_of_one(arena, factor_unknown(arena, move->to.sizes[move->axis]));
    return after;
}

static Axes follow_move(Meanings *meanings, const Step *step, const Move *move, Axes before) {
    Arena *arena = meanings->arena;
    switch (move->kind) {
    case MOVE_PERMUTE:
        return follow_permute(arena, move, before);
    case MOVE_RESHAPE:
        return follow_reshape(meanings, step, move, before);
    case MOVE_SLICE:
        return follow_slice(meanings, move, before);
    case MOVE_WINDOW:
        return follow_window(meanings, step, move, before);
    case MOVE_PAD:
    case MOVE_ROLL:
        return follow_pad_or_roll(meanings, move, before);
    case MOVE_PICK:
    case MOVE_RESIZE:
        return with_axis(
            arena, before, before.rank, move->axis,
            displaced(arena, before.axis[move->axis], size_after(meanings, move, move->axis)));
    case MOVE_STRIDED:
        return follow_strides(meanings, step);
    case MOVE_FOLD:
        return follow_fold(meanings, move, before);
    case MOVE_TO_REAL:
        return with_axis(arena, before, before.rank + 1, before.rank,
                         factor_named(arena, "re_im", -1, move->to.sizes[before.rank]));
    case MOVE_TO_COMPLEX:
        return axes_resized(arena, before, before.rank - 1);
    case MOVE_OPAQUE:
        return follow_opaque(meanings, move, before);
    case MOVE_REDUCE:
        return follow_reduce(arena, move, before);
    case MOVE_LAYER:
        return follow_layer(meanings, move, &move->from, before);
    case MOVE_JOIN:
        return follow_join(arena, move, before);
    case MOVE_MAKE:
    case MOVE_COMBINE:
    case MOVE_ASSIGN:
    case MOVE_VALUE:
    case MOVE_WRITE:
    case MOVE_CARRIED:
    case MOVE_LOOPED:
    case MOVE_CASES:
    case MOVE_INSTANCE:
        break;
    }
    return before;
}

static Axes input_axes(Meanings *meanings, const Spec *spec, const Step *input) {
    Arena *arena = meanings->arena;
    Axes axes = axes_new(arena, input->tensor.shape.rank);
    for (int i = 0; i < axes.rank; i++) {
        Sym size = path_simplify(meanings->path, input->tensor.shape.sizes[i]);
        const char *name = meaning_input_name(arena, spec, i);
        axes.axis[i] = factors_of_one(arena, factor_named(arena, name, i, size));
    }
    return axes;
}

static bool has_free_size(const Step *step) {
    for (int i = 0; i < step->tensor.shape.rank; i++) {
        if (!sym_is_constant(step->tensor.shape.sizes[i])) {
            return true;
        }
    }
    return false;
}

static Axes unknown_axes(const Meanings *meanings, const Shape *shape) {
    Axes axes = axes_new(meanings->arena, shape->rank);
    for (int i = 0; i < shape->rank; i++) {
        Factor factor = factor_unknown(meanings->arena, shape->sizes[i]);
        axes.axis[i] = factors_of_one(meanings->arena, factor);
    }
    return axes;
}

static Axes follow_step(Meanings *meanings, const Step *step) {
    if (!meanings->has_sample && has_free_size(step)) {
        Sym anywhere = sym_bool(path_pool(meanings->path), true);
        meanings->has_sample = path_find(meanings->path, anywhere, &meanings->sample) == ANSWER_YES;
    }
    if (step->id == 0) {
        return meanings->input;
    }
    if (!step->previous || !step->has_data) {
        return unknown_axes(meanings, &step->tensor.shape);
    }
    Axes axes = meanings->steps.items[step->previous->id];
    size_t first = 0;
    /* The windows of a convolution are its own affair, so its pads and cuts are passed over. */
    if (step->traits & TRAIT_WINDOW && step_makes_move(step, MOVE_BIT(MOVE_LAYER))) {
        while (step->moves.items[first]->kind != MOVE_LAYER) {
            first++;
        }
        axes =
            follow_layer(meanings, step->moves.items[first++], &step->previous->tensor.shape, axes);
    }
    for (size_t i = first; i < step->moves.count; i++) {
        axes = follow_move(meanings, step, step->moves.items[i], axes);
    }
    return axes;
}

static void follow_trace(Meanings *meanings, Axes input) {
    const Graph *graph = meanings->trace->graph;
    meanings->input = input;
    for (size_t i = 0; i < graph->steps.count; i++) {
        VEC_PUSH(meanings->arena, meanings->steps, follow_step(meanings, graph->steps.items[i]));
    }
}

static Meanings *meanings_new(Arena *arena, Path *path, const Trace *trace) {
    Meanings *meanings = ARENA_NEW(arena, Meanings);
    *meanings = (Meanings){
        .arena = arena, .path = path, .trace = trace, .verdicts = ARENA_NEW(arena, Verdicts)};
    return meanings;
}

const Meanings *meanings_of(Arena *arena, Path *path, const Spec *spec, const Trace *trace) {
    Meanings *meanings = meanings_new(arena, path, trace);
    if (trace->steps.count > 0) {
        follow_trace(meanings, input_axes(meanings, spec, trace->steps.items[0]));
    }
    return meanings;
}

const Meanings *meanings_without_guesses(const Meanings *meanings) {
    Meanings *plain = meanings_new(meanings->arena, meanings->path, meanings->trace);
    plain->never_guesses = true;
    follow_trace(plain, meanings->steps.items[0]);
    return plain;
}

const char *meaning_axis_text(const Meanings *meanings, const Step *step, int axis) {
    return factors_text(meanings->arena, meanings->steps.items[step->id].axis[axis]);
}

const char *meaning_shape_text(const Meanings *meanings, const Step *step) {
    return axes_text(meanings->arena, meanings->steps.items[step->id]);
}

static bool counts_windows(Factor factor) {
    return factor.role == ROLE_GRID || (factor.role == ROLE_NONE && factor.line->has_grid);
}

static bool counts_chunks(Factor factor) {
    return factor.outermost && !factor_is_whole(factor);
}

static int last_axis_with(Axes axes, bool (*test)(Factor)) {
    for (int i = axes.rank - 1; i >= 0; i--) {
        for (size_t k = 0; k < axes.axis[i].count; k++) {
            if (test(axes.axis[i].items[k])) {
                return i;
            }
        }
    }
    return -1;
}

int meaning_window_rank(const Meanings *meanings, const Step *step) {
    Axes axes = meanings->steps.items[step->id];
    int last = last_axis_with(axes, counts_windows);
    if (last < 0) {
        last = last_axis_with(axes, counts_chunks);
    }
    return axes.rank == 0 ? 0 : axes.rank - 1 - (last < 0 ? 0 : last);
}
