/*
 * Tells the windows that a reshape cuts from its other uses. `[n, t, e] -> [n, t, heads, d]` cuts
 * an axis in two just as a window does, so a cut counts only if a neighbouring axis is cut like it.
 */
#include "analyzer/axes/axes.h"

/* An axis of the input in two pieces: the last factor of `axis` and the first of the next. */
typedef struct {
    int axis;
    Factor grid, inside;
} Halves;

static bool find_halves(const Meanings *meanings, Axes axes, int axis, Halves *halves) {
    Factors outer = axes.axis[axis], inner = axes.axis[axis + 1];
    if (outer.count == 0 || inner.count == 0) {
        return false;
    }
    Factor grid = outer.items[outer.count - 1], inside = inner.items[0];
    *halves = (Halves){axis, grid, inside};
    return grid.line == inside.line && grid.line->origin >= 0 && grid.role == ROLE_NONE &&
           inside.role == ROLE_NONE && grid.outermost && sym_is_int(inside.stride, 1) &&
           sizes_equal(meanings, grid.stride, inside.size);
}

static bool are_neighbours(Halves first, Halves second) {
    return second.axis == first.axis + 2;
}

static bool are_square(const Meanings *meanings, Halves first, Halves second) {
    return are_neighbours(first, second) &&
           sizes_equal(meanings, first.inside.size, second.inside.size);
}

/* Windows that are not square are believed on axes that can be an image's rows and columns. */
static bool are_oblong(const Meanings *meanings, Halves first, Halves second) {
    int rank = meanings->steps.items[0].rank;
    bool plausible =
        rank >= 4 ? first.grid.line->origin > 0 : second.grid.line->origin < rank - 1 || rank == 2;
    return are_neighbours(first, second) && plausible;
}

/* An axis of size 1 among the cuts is a grid of one window, and so a cut that cannot be seen. */
static bool hides_cut(Axes axes, int first) {
    for (int axis = first; axis + 1 < axes.rank; axis++) {
        if (axes.axis[axis].count == 0) {
            return true;
        }
    }
    return false;
}

static bool is_named(Halves halves, const char *name) {
    return halves.grid.line->kind == LINE_NAMED && str_equal(halves.grid.line->name, name);
}

/* Whether the sizes are also those of a one-channel image's patches, [t, p * p], and it matters. */
static bool may_be_patches(const Meanings *meanings, Halves rows, Halves columns) {
    return !are_square(meanings, rows, columns) ||
           (sizes_equal(meanings, columns.grid.size, columns.inside.size) &&
            !sizes_equal(meanings, rows.grid.size, columns.grid.size));
}

static bool has_three_channels(const Meanings *meanings, Halves rows, Halves columns) {
    return sym_is_int(meanings->steps.items[0].axis[0].items[0].size, 3) &&
           !may_be_patches(meanings, rows, columns);
}

/* [n, t, e] with its tokens cut into a grid and its features into heads or pixels looks just like a
 * plane cut into windows. */
static bool may_be_tokens(const Meanings *meanings, const Halves *cuts, int count) {
    int rank = meanings->steps.items[0].rank;
    if (count != 2 || rank > 3 || cuts[0].grid.line->origin != rank - 2 ||
        (is_named(cuts[0], "h") && is_named(cuts[1], "w"))) {
        return false;
    }
    return rank == 3 ? !has_three_channels(meanings, cuts[0], cuts[1])
                     : !are_square(meanings, cuts[0], cuts[1]);
}

/* Square windows on an image or a volume. */
static bool are_beyond_doubt(const Meanings *meanings, Axes after, const Halves *cuts, int count) {
    bool sure = count == 2 || (count == 3 && meanings->steps.items[0].rank != 4);
    for (int i = 1; sure && i < count; i++) {
        sure = are_square(meanings, cuts[i - 1], cuts[i]);
    }
    return sure && !hides_cut(after, cuts[0].axis);
}

/* Lists of factors are shared with earlier steps, so a change makes a new one. */
static void replace_factor(Arena *arena, Factors *axis, size_t index, Factor factor) {
    axis->items = arena_copy(arena, axis->items, axis->count * sizeof factor);
    axis->capacity = axis->count;
    axis->items[index] = factor;
}

static void tag(Meanings *meanings, Window window, Axes after, Halves halves) {
    Sym size = halves.inside.size, one = halves.inside.stride;
    window.shape = (WindowShape){size, size, one, STARTS_EVEN};
    window.count = halves.grid.size;
    window.whole = halves.grid;
    window.whole.size = sym_mul(halves.grid.size, size);
    window.whole.stride = one;
    Factor grid, inside;
    window_cut(meanings, window, &grid, &inside);
    Factors *outer = &after.axis[halves.axis];
    replace_factor(meanings->arena, outer, outer->count - 1, grid);
    replace_factor(meanings->arena, outer + 1, 0, inside);
}

void recognise_tiles(Meanings *meanings, const Step *step, Axes before, Axes after) {
    Halves cuts[MAX_RANK];
    int count = 0;
    for (int axis = 0; axis + 1 < after.rank; axis++) {
        count += find_halves(meanings, after, axis, &cuts[count]);
    }
    bool is_guess = may_be_tokens(meanings, cuts, count);
    if (is_guess && meanings->never_guesses) {
        return;
    }
    Window window = {.kind = CUT_BY_RESHAPE,
                     .doubtful = is_guess || !(step->traits & TRAIT_REGROUPS) ||
                                 !are_beyond_doubt(meanings, after, cuts, count),
                     .step = step,
                     .before = before};
    for (int i = 0; i < count; i++) {
        if ((i > 0 && are_square(meanings, cuts[i - 1], cuts[i])) ||
            (i + 1 < count && are_square(meanings, cuts[i], cuts[i + 1])) ||
            (count == 2 && are_oblong(meanings, cuts[0], cuts[1]))) {
            tag(meanings, window, after, cuts[i]);
            meanings->has_guessed |= is_guess;
            meanings->may_have_pixels |= is_guess && may_be_patches(meanings, cuts[0], cuts[1]);
        }
    }
}
