#include "analyzer/stitch/holes.h"

#include "analyzer/index/windows.h"

enum {
    PAIR_SLOT = 8192 /* above those of any grid */
};

static Hole hole_within(const StitchAxis *axis, HoleKind kind, Sym begin, Sym end, Sym given) {
    Sym condition = sym_and(sym_and(given, sym_lt(begin, end)),
                            sym_and(sym_lt(begin, axis->high), sym_gt(end, axis->low)));
    return (Hole){kind, .condition = condition, .shortcut = condition,
                  .begin = sym_max(begin, axis->low), .end = sym_min(end, axis->high)};
}

/* The widest distance between spread windows has a closed form, where each one's has none that the
 * prover could use. It is the whole answer if the windows cover just the data. */
static Sym shortcut_for_spread(Path *path, const StitchAxis *axis, int64_t margin, Sym condition) {
    if (!axis->cut || axis->cut->window.starts != STARTS_SPREAD) {
        return condition;
    }
    Windows windows = windows_of(path, axis->cut);
    Sym from_first = sym_sub(axis->start, stitch_axis_start(axis, axis->lowest));
    if (windows.count != axis->count || windows.size != axis->size ||
        from_first != windows_start(path, &windows, axis->window)) {
        return condition;
    }
    Sym kept = sym_add_int(axis->size, (Wide)-2 * margin);
    Sym too_far = sym_gt(windows.last_start, sym_mul(sym_add_int(axis->count, -1), kept));
    bool is_all_data = sym_sub(axis->high, axis->low) == windows.length &&
                       stitch_axis_start(axis, axis->lowest) == axis->low;
    return is_all_data ? too_far : sym_and(too_far, condition);
}

static Hole hole_between(Path *path, const StitchAxis *axis, int64_t margin) {
    Sym pairs = sym_max(sym_add_int(axis->count, -1), sym_int(path_pool(path), 1));
    Sym pair = sym_index(PAIR_SLOT, pairs);
    Sym starts[] = {stitch_axis_start(axis, pair), stitch_axis_start(axis, sym_add_int(pair, 1))};
    bool falls = axis->trend == TREND_FALLING;
    Sym lower_end = sym_add(starts[falls], axis->size);
    Hole hole = hole_within(axis, HOLE_BETWEEN, sym_add_int(lower_end, -margin),
                            sym_add_int(starts[!falls], margin), sym_gt_int(axis->count, 1));
    hole.overlap = sym_sub(lower_end, starts[!falls]);
    hole.shortcut = shortcut_for_spread(path, axis, margin, hole.condition);
    return hole;
}

Holes holes_of(Arena *arena, Path *path, const StitchGrid *grid, int64_t margin) {
    Holes holes = {0};
    for (int a = 0; a < grid->rank && margin > 0; a++) {
        const StitchAxis *axis = &grid->axes[a];
        if (!axis->blends) {
            continue;
        }
        /* No code is generated for any other margin. */
        Sym is_usable =
            sym_and(sym_eq_int(axis->step, 1), sym_gt_int(axis->size, (Wide)2 * margin));
        Sym first = stitch_axis_start(axis, axis->lowest);
        Sym end = sym_add(stitch_axis_start(axis, axis->highest), axis->size);
        Hole found[] = {
            hole_between(path, axis, margin),
            hole_within(axis, HOLE_AT_END, first, sym_add_int(first, margin),
                        sym_gt(first, axis->low)),
            hole_within(axis, HOLE_AT_END, sym_add_int(end, -margin), end, sym_lt(end, axis->high)),
        };
        for (size_t i = 0; i < COUNT_OF(found); i++) {
            bool is_known = axis->trend != TREND_UNKNOWN || sym_is_false(is_usable);
            found[i].axis = a;
            found[i].condition = is_known ? sym_and(is_usable, found[i].condition) : NULL;
            found[i].shortcut = is_known ? sym_and(is_usable, found[i].shortcut) : NULL;
            VEC_PUSH(arena, holes, found[i]);
        }
    }
    return holes;
}
