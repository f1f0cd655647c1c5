/*
 * Each test below is the signature of one mistake, and says which working code it has to let pass.
 * A *row* is one new axis of a regrouping.
 */
#include "analyzer/axes/scramble.h"

static Sym row_size(const Meanings *meanings, Factors row) {
    return factors_size(path_pool(meanings->path), row);
}

static bool holds(Factors row, const Window *window, Role role) {
    return factors_find(row, window, role) >= 0;
}

static bool has_windows(Factors factors) {
    return factors_have_role(factors, ROLE_GRID) || factors_have_role(factors, ROLE_INSIDE);
}

static bool is_blurred(Factors factors) {
    for (size_t i = 0; i < factors.count; i++) {
        if (factors.items[i].line->blurred) {
            return true;
        }
    }
    return false;
}

/* Padding one axis and recutting skews a matrix, as relative attention and Longformer do. */
static bool is_skew(const Regrouping *group) {
    size_t padded = 0;
    for (size_t i = 0; i < group->factors.count; i++) {
        padded += group->factors.items[i].padded;
    }
    return padded == 1 && group->to.rank == 2;
}

/* A model's features may be read as any heads or pixels, so long as the tokens stay apart. */
static bool recuts_features(const Regrouping *group) {
    Factors last = group->from.axis[group->from.rank - 1];
    bool has_features = last.count > 0 && last.items[0].is_feature;
    return has_features && !factors_have_role(group->factors, ROLE_GRID);
}

static Scramble found(const Meanings *meanings, ScrambleKind kind, const Regrouping *group,
                      Factors row) {
    SymPool *pool = path_pool(meanings->path);
    Sym plural = factors_are_plural(pool, axes_factors(meanings->arena, group->to));
    return (Scramble){.condition = sym_and(plural, factors_are_plural(pool, group->factors)),
                      .kind = kind,
                      .group = group,
                      .row = row};
}

/* Pairs each factor with a row of its size, its own row first. False if some factor has none. */
static bool match_sizes(const Meanings *meanings, const Regrouping *group, Factors *displaced,
                        Sym *differs) {
    Sym sizes[MAX_RANK];
    size_t count = 0;
    for (int i = 0; i < group->to.rank; i++) {
        sizes[count] = row_size(meanings, group->to.axis[i]);
        count += !sym_is_int(sizes[count], 1);
    }
    if (count != group->factors.count) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        Factor factor = group->factors.items[i];
        if (sizes_equal(meanings, factor.size, sizes[i])) {
            sizes[i] = NULL;
        } else {
            *differs = sym_or(*differs, sym_ne(factor.size, sizes[i]));
            VEC_PUSH(meanings->arena, *displaced, factor);
        }
    }
    for (size_t i = 0; i < displaced->count; i++) {
        size_t k = 0;
        while (k < count &&
               !(sizes[k] && sizes_equal(meanings, displaced->items[i].size, sizes[k]))) {
            k++;
        }
        if (k == count) {
            return false;
        }
        sizes[k] = NULL;
    }
    return true;
}

static bool only_counts_windows(Factors factors) {
    for (size_t i = 0; i < factors.count; i++) {
        if (factors.items[i].role != ROLE_GRID && !factor_is_batch(factors.items[i])) {
            return false;
        }
    }
    return true;
}

static bool spans_two_windows(Factors factors) {
    const Window *seen = NULL;
    for (size_t i = 0; i < factors.count; i++) {
        if (seen && factors.items[i].window && factors.items[i].window != seen) {
            return true;
        }
        seen = seen ? seen : factors.items[i].window;
    }
    return false;
}

/* Pieces that were merged into one axis may be a line again, as after a pixel shuffle. */
static bool are_axes_or_windows(Factors factors) {
    for (size_t i = 0; i < factors.count; i++) {
        if (factors.items[i].role == ROLE_NONE && !factor_is_whole(factors.items[i])) {
            return false;
        }
    }
    return true;
}

/*
 * view(W, H) of (h, w). Where it divides evenly, [160, 80] -> [80, 160] may stack frames, so it
 * counts only between parts of two windows, or if it cuts two axes, as [c, h, w] -> [H, W, C] does.
 */
static Scramble swapped_sizes(const Meanings *meanings, const Regrouping *group) {
    Factors displaced = {0};
    Sym differs = sym_bool(path_pool(meanings->path), false);
    if (!match_sizes(meanings, group, &displaced, &differs) || displaced.count == 0) {
        return (Scramble){0};
    }
    bool surely = spans_two_windows(displaced) ||
                  (group->split.count > 1 && are_axes_or_windows(group->factors) &&
                   !has_windows(group->factors));
    bool uneven = group->uneven && !group->recut->restored && are_axes_or_windows(displaced) &&
                  !(has_windows(displaced) && only_counts_windows(displaced));
    if (!surely && !uneven) {
        return (Scramble){0};
    }
    Scramble scramble = found(meanings, SCRAMBLE_SWAPPED, group, displaced);
    scramble.condition = sym_and(scramble.condition, surely ? differs : group->uneven);
    return scramble;
}

static size_t count_grids(Factors factors) {
    size_t count = 0;
    for (size_t i = 0; i < factors.count; i++) {
        count += factors.items[i].role == ROLE_GRID;
    }
    return count;
}

/* reshape(-1, C, k, k) of [n, c, h/k, w/k, ...]: the axis of size C is cut from a part of windows.
 */
static Scramble borrowed_size(const Meanings *meanings, const Regrouping *group) {
    bool cuts_windows = has_windows(group->split) || (group->recut && has_windows(group->factors));
    size_t grids = count_grids(group->factors);
    bool is_one_image = grids > 1 && (size_t)meanings->steps.items[0].rank == grids + 1;
    for (int i = 1; cuts_windows && i < group->to.rank; i++) {
        Factors row = group->to.axis[i];
        if (row.count != 1 || row.items[0].outermost ||
            (row.items[0].role == ROLE_NONE && row.items[0].line != group->recut)) {
            continue;
        }
        for (size_t k = 0; k < group->factors.count; k++) {
            Factor plain = group->factors.items[k];
            if (plain.role == ROLE_NONE && factor_is_whole(plain) &&
                (!factor_is_batch(plain) || is_one_image) &&
                sizes_equal(meanings, plain.size, row.items[0].size)) {
                Scramble scramble = found(meanings, SCRAMBLE_IMPOSTOR, group, row);
                scramble.meant = plain;
                scramble.condition =
                    sym_and(scramble.condition, group->uneven ? group->uneven : scramble.condition);
                return scramble;
            }
        }
    }
    return (Scramble){0};
}

/* Lets pass windows dealt into batches, and blocks that are only worked on and then undone. */
static Scramble uneven_cut(const Meanings *meanings, const Regrouping *group) {
    if (!group->uneven || only_counts_windows(group->factors) ||
        (group->recut->restored && !has_windows(group->factors))) {
        return (Scramble){0};
    }
    Scramble scramble = found(meanings, SCRAMBLE_UNEVEN, group, group->recut->parts);
    scramble.condition = sym_and(scramble.condition, group->uneven);
    return scramble;
}

/* Windows laid end to end are an axis put back together, even if they overlap. */
static bool follows_own_grid(Factors row, size_t i) {
    return i > 0 && row.items[i - 1].role == ROLE_GRID &&
           row.items[i - 1].window == row.items[i].window;
}

static bool is_stray_inside(Factors row, size_t i) {
    return row.items[i].role == ROLE_INSIDE && !follows_own_grid(row, i);
}

/* The reshape cuts a part of windows in two, and a piece lands among parts of the other kind. */
static bool slips(const Regrouping *group, Factors row) {
    if (!has_windows(group->split) || !factors_have_role(row, ROLE_GRID)) {
        return false;
    }
    for (size_t i = 0; i < row.count; i++) {
        if (is_stray_inside(row, i)) {
            return true;
        }
    }
    return false;
}

/* Whether the row has just one of a window's two parts, in the given role, and another has the
 * rest. */
static bool has_half_of(Factors row, Factors all, Factor factor, Role role) {
    Role other = role == ROLE_GRID ? ROLE_INSIDE : ROLE_GRID;
    return factor.role == role && !holds(row, factor.window, other) &&
           holds(all, factor.window, other);
}

static bool inside_comes_first(Factors all, const Window *window) {
    return factors_find(all, window, ROLE_INSIDE) < factors_find(all, window, ROLE_GRID);
}

/*
 * (w/8, h%8, w%8): both parts of one window, and the later part of another. Lets pass every window
 * in turn, (h/8, w/8, h%8, w%8), and every line of every window, (h/8, w/8, h%8).
 */
static bool is_lopsided(Factors row, Factors all) {
    for (size_t i = 0; i < row.count; i++) {
        if (!is_stray_inside(row, i) || !holds(row, row.items[i].window, ROLE_GRID)) {
            continue;
        }
        for (size_t k = 0; k < row.count; k++) {
            const Window *other = row.items[k].window;
            bool comes_first =
                inside_comes_first(all, other) && inside_comes_first(all, row.items[i].window);
            if (has_half_of(row, all, row.items[k], ROLE_INSIDE) ||
                (comes_first && has_half_of(row, all, row.items[k], ROLE_GRID))) {
                return true;
            }
        }
    }
    return false;
}

/* (h/8, w%8) beside (w/8, h%8). One such row alone may be the patches of a window of frames. */
static bool is_crossed(Factors row, Axes result) {
    if (row.count < 2) {
        return false;
    }
    Factor grid = row.items[row.count - 2], inside = row.items[row.count - 1];
    if (grid.role != ROLE_GRID || inside.role != ROLE_INSIDE || grid.window == inside.window) {
        return false;
    }
    for (int i = 0; i < result.rank; i++) {
        Factors other = result.axis[i];
        if (other.items != row.items && holds(other, inside.window, ROLE_GRID) &&
            holds(other, grid.window, ROLE_INSIDE)) {
            return true;
        }
    }
    return false;
}

static Scramble mixed_row(const Meanings *meanings, const Regrouping *group) {
    if (!has_windows(group->factors) || group->recut) {
        return (Scramble){0};
    }
    Factors all = axes_factors(meanings->arena, group->result);
    for (int i = 0; i < group->to.rank; i++) {
        Factors row = group->to.axis[i];
        if (slips(group, row) || is_lopsided(row, all) || is_crossed(row, group->result)) {
            Scramble scramble = found(meanings, SCRAMBLE_MIXED, group, row);
            scramble.condition = factors_are_plural(path_pool(meanings->path), all);
            return scramble;
        }
    }
    return (Scramble){0};
}

/* [t/4, c, t%4] -> [T, C]: a row is as long as the axis that was cut, and is cut from another. */
static Scramble poured_back(const Meanings *meanings, const Regrouping *group) {
    for (size_t k = 0; group->split.count > 0 && k < group->factors.count; k++) {
        Factor grid = group->factors.items[k];
        int inside = factors_find(group->factors, grid.window, ROLE_INSIDE);
        if (grid.role != ROLE_GRID || inside < 0 ||
            follows_own_grid(group->factors, (size_t)inside)) {
            continue;
        }
        for (int i = 0; i < group->to.rank; i++) {
            Factors row = group->to.axis[i];
            if (row.count > 1 && holds(row, grid.window, ROLE_GRID) &&
                sizes_equal(meanings, row_size(meanings, row), grid.window->whole.size)) {
                Scramble scramble = found(meanings, SCRAMBLE_IMPOSTOR, group, row);
                scramble.meant = grid.window->whole;
                return scramble;
            }
        }
    }
    return (Scramble){0};
}

/* The factors of the new axis before the group, if its size was left to a -1. */
static Factors inferred_before(const Regrouping *group) {
    ptrdiff_t axis = group->to.axis - group->result.axis - 1;
    return axis >= 0 && group->inferred >> axis & 1 ? group->result.axis[axis] : (Factors){0};
}

/*
 * [c, t/4, t%4] -> [T/4, C * 4]: the last row has room for a window of every channel, and the
 * channels are in an earlier one. With as many channels as windows the reshape only merges, which
 * working code does too: PatchTST's head, or each channel's patches in turn. That code states the
 * channels, while reshape(n, -1, c * k * k) leaves open what it takes for the count of patches.
 */
static Scramble channels_left_out(const Meanings *meanings, const Regrouping *group) {
    Factors old = axes_factors(meanings->arena, group->from), insides = {0};
    for (size_t i = 0; i < old.count; i++) {
        if (old.items[i].role == ROLE_INSIDE && old.items[i].window->kind != CUT_BY_RESHAPE) {
            VEC_PUSH(meanings->arena, insides, old.items[i]);
        }
    }
    bool merges = group->to.rank == 1;
    if (insides.count <= merges || (merges && count_grids(old) != insides.count) ||
        old.items[old.count - 1].role != ROLE_INSIDE) {
        return (Scramble){0};
    }
    Factors row = group->to.axis[group->to.rank - 1];
    Sym repeats = sizes_quotient(meanings, row_size(meanings, row), row_size(meanings, insides));
    Factors channels = merges ? inferred_before(group) : old;
    for (size_t i = 0; repeats && factors_have_role(old, ROLE_GRID) && i < channels.count; i++) {
        Factor plain = channels.items[i];
        if (plain.role == ROLE_NONE && factor_is_whole(plain) && !factor_is_batch(plain) &&
            sizes_equal(meanings, plain.size, repeats)) {
            Scramble scramble = found(meanings, SCRAMBLE_MIXED, group, row);
            scramble.condition = sym_and(scramble.condition, sym_gt_int(plain.size, 1));
            return scramble;
        }
    }
    return (Scramble){0};
}

static Scramble scramble_in(const Meanings *meanings, const Regrouping *group) {
    static Scramble (*const tests_across_axes[])(const Meanings *, const Regrouping *) = {
        borrowed_size, uneven_cut, mixed_row, poured_back, channels_left_out};
    if (is_blurred(group->factors) || is_skew(group) || recuts_features(group)) {
        return (Scramble){0};
    }
    Scramble scramble = swapped_sizes(meanings, group);
    if (!scramble.condition && group->from.rank == 1 && group->uneven) {
        scramble = borrowed_size(meanings, group);
    }
    /* Otherwise one axis may be cut anywhere. */
    bool across_axes = group->from.rank > 1;
    for (size_t i = 0; across_axes && !scramble.condition && i < COUNT_OF(tests_across_axes); i++) {
        scramble = tests_across_axes[i](meanings, group);
    }
    return scramble;
}

/* Whether the new shape has a place for one window: [p, q], [p * q] or [p * q * c]. */
static bool has_room_for(const Meanings *meanings, const Shape *shape, const Window *first,
                         const Window *second) {
    Sym area = sym_mul(first->shape.size, second->shape.size);
    Factors before = axes_factors(meanings->arena, first->before);
    for (int i = 0; i < shape->rank; i++) {
        bool fits = sizes_equal(meanings, shape->sizes[i], area) ||
                    (i > 0 && sizes_equal(meanings, shape->sizes[i - 1], first->shape.size) &&
                     sizes_equal(meanings, shape->sizes[i], second->shape.size));
        for (size_t k = 0; !fits && i == shape->rank - 1 && k < before.count; k++) {
            Factor other = before.items[k];
            fits = other.line != first->whole.line && other.line != second->whole.line &&
                   sizes_equal(meanings, shape->sizes[i], sym_mul(area, other.size));
        }
        if (fits) {
            return true;
        }
    }
    return false;
}

static bool is_put_back(const Meanings *meanings, Axes axes, const Window *window) {
    for (int i = 0; i < axes.rank; i++) {
        Factors row = axes.axis[i];
        if (row.count == 1 && row.items[0].line == window->whole.line &&
            sizes_equal(meanings, row.items[0].size, window->whole.size)) {
            return true;
        }
    }
    return false;
}

/* view(n, H/8, 8, W/8, 8, c).view(-1, 64, c) divides evenly, and makes the first view pointless. */
static Scramble unpermuted(const Meanings *meanings, const Step *step) {
    Axes after = meanings->steps.items[step->id];
    Factors before = axes_factors(meanings->arena, meanings->steps.items[step->previous->id]);
    for (size_t i = 2; i < before.count; i++) {
        const Window *first = before.items[i - 2].window, *second = before.items[i].window;
        if (before.items[i - 2].role != ROLE_INSIDE || before.items[i].role != ROLE_INSIDE ||
            first->kind != CUT_BY_RESHAPE || first->step != second->step) {
            continue;
        }
        Factors all = axes_factors(meanings->arena, after);
        bool kept = holds(all, first, ROLE_INSIDE) && holds(all, second, ROLE_INSIDE);
        bool restored = is_put_back(meanings, after, first) && is_put_back(meanings, after, second);
        if (!kept && !restored &&
            !any_step_since(first->step->previous, step, ~MOVE_BIT(MOVE_RESHAPE), 0) &&
            has_room_for(meanings, &step->tensor.shape, first, second)) {
            return (Scramble){.condition = factors_are_plural(path_pool(meanings->path), before),
                              .kind = SCRAMBLE_UNPERMUTED};
        }
    }
    return (Scramble){0};
}

static Scramble first_scramble(const Meanings *meanings) {
    Scramble scramble = {0};
    const Step *step = NULL;
    for (size_t i = 0; !scramble.condition && i < meanings->regroupings.count; i++) {
        const Regrouping *group = &meanings->regroupings.items[i];
        if (!(group->step->traits & TRAIT_REGROUPS)) {
            continue;
        }
        if (group->step != step) {
            step = group->step;
            scramble = unpermuted(meanings, step);
        }
        scramble = scramble.condition ? scramble : scramble_in(meanings, group);
    }
    scramble.step = step;
    return scramble;
}

/*
 * Windows that are only a guess prove nothing, except that a view which is undone was pointless.
 * Unless their pieces may be pixels, which become new rows and columns, it is also wrong on either
 * reading to cut across those pieces or to swap their sizes.
 */
static bool is_wrong_however_read(const Meanings *meanings, Scramble scramble) {
    return scramble.kind == SCRAMBLE_UNPERMUTED ||
           (!meanings->may_have_pixels &&
            (scramble.kind == SCRAMBLE_SWAPPED || has_windows(scramble.group->split)));
}

static Scramble first_sure_scramble(const Meanings *meanings) {
    Scramble scramble = first_scramble(meanings);
    if (scramble.condition && meanings->has_guessed && !is_wrong_however_read(meanings, scramble)) {
        Scramble plain = first_scramble(meanings_without_guesses(meanings));
        bool agrees = plain.condition && plain.step == scramble.step;
        scramble.condition = agrees ? sym_and(scramble.condition, plain.condition) : NULL;
    }
    return scramble;
}

Scramble scramble_at(const Meanings *meanings, const Step *step) {
    Verdicts *verdicts = meanings->verdicts;
    if (!verdicts->scramble) {
        Scramble first = first_sure_scramble(meanings);
        verdicts->scramble = arena_copy(meanings->arena, &first, sizeof first);
    }
    return verdicts->scramble->step == step ? *verdicts->scramble : (Scramble){0};
}
