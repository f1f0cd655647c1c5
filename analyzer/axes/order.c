/* Both tests look at the whole chain, since what comes later may show that a step was meant. */
#include "analyzer/axes/order.h"

/* Patch merging lists the pixels of a small block in any order that its weights were trained on. */
enum {
    LARGEST_MERGED_BLOCK = 4
};

/* Whether both are there, and `first` before `second`. */
static bool precedes(Factors factors, const Window *first, const Window *second, Role role) {
    int place = factors_find(factors, first, role);
    return place >= 0 && place < factors_find(factors, second, role);
}

static int place_of_origin(Factors factors, int origin) {
    for (size_t i = 0; i < factors.count; i++) {
        if (factors.items[i].line->origin == origin) {
            return (int)i;
        }
    }
    return -1;
}

/* Whether windows were regrouped or worked on before the later ones were cut, and so are images or
 * tokens by then. */
static bool became_images(const Window *earlier, const Window *later) {
    return any_step_since(earlier->step, later->step->previous,
                          MOVE_BIT(MOVE_OPAQUE) | MOVE_BIT(MOVE_LAYER),
                          TRAIT_REGROUPS | TRAIT_MAY_HIDE_COPY);
}

/* Whether the image itself was on its side when the windows were cut. */
static bool was_turned(Arena *arena, Factor first, Factor second) {
    bool first_is_older = first.window->step->id <= second.window->step->id;
    Factors before = axes_factors(arena, (first_is_older ? first : second).window->before);
    return place_of_origin(before, first.line->origin) <
           place_of_origin(before, second.line->origin);
}

static Factors row_of(Axes axes, Factor inside) {
    int axis = 0;
    while (factors_find(axes.axis[axis], inside.window, ROLE_INSIDE) < 0) {
        axis++;
    }
    return axes.axis[axis];
}

/* An inside that is merged into the batch counts windows now, as in attention along columns. */
static bool is_in_batch(Factors row) {
    return factors_have_role(row, ROLE_GRID) || factor_is_batch(row.items[0]);
}

static bool is_small_block(const Meanings *meanings, const Window *window) {
    return windows_abut(meanings, window->shape) &&
           sym_bounds(window->shape.size).high <= LARGEST_MERGED_BLOCK;
}

/* The step from which on the two stay in this order. */
static const Step *culprit(const Meanings *meanings, const Window *first, const Window *second) {
    const Step *step = trace_result(meanings->trace);
    ArenaMark mark = arena_mark(meanings->arena);
    while (precedes(axes_factors(meanings->arena, meanings->steps.items[step->previous->id]), first,
                    second, ROLE_INSIDE)) {
        step = step->previous;
    }
    arena_rewind(meanings->arena, mark);
    return step;
}

static Axes result_axes(const Meanings *meanings) {
    return meanings->steps.items[trace_result(meanings->trace)->id];
}

/* unfold(0, 3, 3) beside the windows of an image only moves its channels. */
static bool takes_channels(const Meanings *meanings, const Window *window) {
    return meanings->windows.count > 2 &&
           sizes_equal(meanings, window->shape.size, window->whole.size);
}

static Sym transposed_by(const Meanings *meanings, const Step *step, Factors all, Factor first,
                         Factor second) {
    Axes result = result_axes(meanings);
    Factors row = row_of(result, first), other_row = row_of(result, second);
    bool merged = row.items == other_row.items;
    if (precedes(all, first.window, second.window, ROLE_GRID) ||
        (!merged && (is_in_batch(row) || is_in_batch(other_row))) ||
        was_turned(meanings->arena, first, second) || takes_channels(meanings, first.window) ||
        takes_channels(meanings, second.window)) {
        return NULL;
    }
    if ((step == first.window->step || step == second.window->step) &&
        second.window->kind != CUT_BY_RESHAPE) {
        return sym_and(sym_gt_int(first.size, 1), sym_gt_int(second.size, 1));
    }
    /* A permute may as well have turned the whole image, unless both grids show that it has not. */
    bool merges_block = merged && is_small_block(meanings, first.window);
    if (merges_block || !precedes(all, second.window, first.window, ROLE_GRID)) {
        return NULL;
    }
    return factors_are_plural(path_pool(meanings->path), all);
}

/* Windows that are cut from the grid of others, or from tokens, have an order of their own. */
static bool are_on_one_level(const Window *a, const Window *b) {
    return a->whole.role == b->whole.role && !became_images(a, b) && !became_images(b, a);
}

static bool is_inside_of_input(Factors all, size_t i) {
    Factor factor = all.items[i];
    return factor.role == ROLE_INSIDE && !factor.window->doubtful && factor.line->origin >= 0 &&
           factors_find(all, factor.window, ROLE_INSIDE) == (int)i;
}

static const Transposition *find_transpositions(const Meanings *meanings) {
    Transposition *by_step = ARENA_ARRAY(meanings->arena, Transposition, meanings->steps.count);
    Factors all = axes_factors(meanings->arena, result_axes(meanings));
    for (size_t i = 0; i < all.count; i++) {
        for (size_t k = i + 1; is_inside_of_input(all, i) && k < all.count; k++) {
            Factor first = all.items[i], second = all.items[k];
            if (!is_inside_of_input(all, k) || first.line->origin <= second.line->origin ||
                !are_on_one_level(first.window, second.window)) {
                continue;
            }
            const Step *step = culprit(meanings, first.window, second.window);
            if (!by_step[step->id].condition) {
                by_step[step->id] = (Transposition){
                    transposed_by(meanings, step, all, first, second), first, second};
            }
        }
    }
    return by_step;
}

Transposition transposition_at(const Meanings *meanings, const Step *step) {
    if (meanings->windows.count < 2 || meanings->trace->raised) {
        return (Transposition){0};
    }
    if (!meanings->verdicts->transpositions) {
        meanings->verdicts->transpositions = find_transpositions(meanings);
    }
    return meanings->verdicts->transpositions[step->id];
}

/* Patches of tiles: the inside of a second window, which was there already, is cut again too. */
static bool is_second_level(const Meanings *meanings, const Window *nested) {
    for (size_t i = 0; i < meanings->windows.count; i++) {
        const Window *other = meanings->windows.items[i];
        if (other->whole.role == ROLE_INSIDE &&
            other->whole.line->origin != nested->whole.line->origin &&
            other->whole.window->step->id < nested->step->id &&
            nested->whole.window->step->id < other->step->id) {
            return true;
        }
    }
    return false;
}

const Window *nested_window_at(const Meanings *meanings, const Step *step) {
    for (size_t i = 0; i < meanings->windows.count; i++) {
        const Window *window = meanings->windows.items[i];
        if (window->step == step && window->whole.role == ROLE_INSIDE &&
            !window->whole.window->doubtful && !became_images(window->whole.window, window) &&
            !is_second_level(meanings, window)) {
            return window;
        }
    }
    return NULL;
}
