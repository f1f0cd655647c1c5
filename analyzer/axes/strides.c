/*
 * Follows the axes through as_strided. Each stride is written in the mixed radix of the owner's
 * strides. Two axes that walk along one axis of the owner are a window.
 */
#include "analyzer/axes/strides.h"

static bool is_slower(Path *path, Track slow, Track fast) {
    return path_proves(path, sym_ge(slow.stride, sym_mul(fast.stride, fast.size)));
}

static bool find_tracks(Path *path, const Tensor *owner, StridedWalk *walk) {
    for (int axis = 0; axis < owner->shape.rank; axis++) {
        Track track = {.axis = axis,
                       .size = path_simplify(path, owner->shape.sizes[axis]),
                       .stride = path_simplify(path, owner->strides[axis])};
        if (sym_is_int(track.size, 1)) {
            continue;
        }
        int place = walk->count++;
        for (; place > 0 && !is_slower(path, walk->tracks[place - 1], track); place--) {
            walk->tracks[place] = walk->tracks[place - 1];
        }
        walk->tracks[place] = track;
        if (!path_proves(path, sym_gt_int(track.stride, 0)) ||
            (place + 1 < walk->count && !is_slower(path, track, walk->tracks[place + 1]))) {
            return false;
        }
    }
    return true;
}

/* How many whole strides are in `distance`, at the sizes that are not `moot`. NULL if unknown. */
static Sym leading_digit(Path *path, Sym distance, Sym stride, Sym moot) {
    if (sym_is_constant(distance) && sym_is_constant(stride)) {
        return sym_floor_div(distance, stride);
    }
    Sym exact = sym_exact_div(distance, stride);
    if (!exact && path_proves(path, sym_or(moot, sym_le(distance, stride)))) {
        return sym_int(path_pool(path), 0);
    }
    return exact;
}

static bool split_distance(Path *path, const StridedWalk *walk, Sym distance, Sym moot,
                           Sym *digits) {
    distance = path_simplify(path, distance);
    for (int i = 0; i < walk->count; i++) {
        digits[i] = leading_digit(path, distance, walk->tracks[i].stride, moot);
        if (!digits[i]) {
            return false;
        }
        distance = sym_sub(distance, sym_mul(digits[i], walk->tracks[i].stride));
    }
    return sym_is_int(distance, 0);
}

const StridedWalk *walk_of(const Meanings *meanings, const Step *step) {
    Path *path = meanings->path;
    const Tensor *view = &step->tensor;
    StridedWalk *walk = ARENA_NEW(meanings->arena, StridedWalk);
    Sym digits[MAX_RANK];
    if (!find_tracks(path, &step->owner->tensor, walk) ||
        !split_distance(path, walk, view->offset, sym_bool(path_pool(path), false), digits)) {
        return NULL;
    }
    for (int i = 0; i < walk->count; i++) {
        walk->tracks[i].start = digits[i];
    }
    for (int axis = 0; axis < view->shape.rank; axis++) {
        Sym moot = sym_le_int(path_simplify(path, view->shape.sizes[axis]), 1);
        if (sym_is_true(moot)) {
            continue;
        }
        if (!split_distance(path, walk, view->strides[axis], moot, digits)) {
            return NULL;
        }
        for (int i = 0; i < walk->count; i++) {
            if (!sym_is_int(digits[i], 0)) {
                walk->tracks[i].step[axis] = digits[i];
                walk->tracks_moved[axis]++;
            }
        }
    }
    return walk;
}

/* The view's axes that walk along one track and no other. */
typedef struct {
    int count;
    int axis[MAX_RANK];
} Walkers;

static Walkers walkers_on(const StridedWalk *walk, const Track *track, int rank) {
    Walkers walkers = {0};
    for (int axis = 0; axis < rank; axis++) {
        if (track->step[axis] && walk->tracks_moved[axis] == 1) {
            walkers.axis[walkers.count++] = axis;
        }
    }
    return walkers;
}

static Sym reach(const Shape *shape, const Track *track, int axis) {
    return sym_mul(sym_add_int(shape->sizes[axis], -1), track->step[axis]);
}

/* The later of two axes is the inside, unless the earlier is the shorter on every track (im2col).
 */
static bool insides_come_first(Path *path, const StridedWalk *walk, const Shape *shape) {
    int pairs = 0;
    for (const Track *track = walk->tracks; track < walk->tracks + walk->count; track++) {
        Walkers walkers = walkers_on(walk, track, shape->rank);
        if (walkers.count != 2) {
            continue;
        }
        if (!path_proves(path, sym_lt(reach(shape, track, walkers.axis[0]),
                                      reach(shape, track, walkers.axis[1])))) {
            return false;
        }
        pairs++;
    }
    return pairs > 1;
}

typedef struct {
    Meanings *meanings;
    const Step *step;
    Axes owner, after;
} Strided;

static Sym view_size(const Strided *strided, int axis) {
    return path_simplify(strided->meanings->path, strided->step->tensor.shape.sizes[axis]);
}

static void name_window(Strided *strided, const Track *track, int grid_axis, int inside_axis) {
    Arena *arena = strided->meanings->arena;
    Window window = {
        .kind = CUT_BY_STRIDES,
        .step = strided->step,
        .before = strided->owner,
        .whole = factor_of_axis(arena, strided->owner.axis[track->axis], track->size),
        .shape = {view_size(strided, inside_axis), track->step[grid_axis], track->step[inside_axis],
                  STARTS_EVEN},
        .count = view_size(strided, grid_axis),
    };
    Factor grid, inside;
    window_cut(strided->meanings, window, &grid, &inside);
    strided->after.axis[grid_axis] = factors_of_one(arena, grid);
    strided->after.axis[inside_axis] = factors_of_one(arena, inside);
}

static void name_run(Strided *strided, const Track *track, int axis) {
    Meanings *meanings = strided->meanings;
    Factors along = strided->owner.axis[track->axis];
    Sym size = view_size(strided, axis);
    bool unit = sym_is_int(track->step[axis], 1);
    if (unit && sizes_equal(meanings, size, track->size)) {
        strided->after.axis[axis] = along;
    } else if (path_proves(meanings->path, sym_le(size, track->size))) {
        Factor run =
            factor_of_parts(meanings->arena, unit ? LINE_BUNDLE : LINE_STEPPED, along, size);
        run.line->step = track->step[axis];
        strided->after.axis[axis] = factors_of_one(meanings->arena, run);
    }
}

static void name_walkers(Strided *strided, const StridedWalk *walk) {
    const Shape *shape = &strided->step->tensor.shape;
    int inside = insides_come_first(strided->meanings->path, walk, shape) ? 0 : 1;
    for (const Track *track = walk->tracks; track < walk->tracks + walk->count; track++) {
        Walkers walkers = walkers_on(walk, track, shape->rank);
        if (walkers.count == 1) {
            name_run(strided, track, walkers.axis[0]);
        } else if (walkers.count == 2) {
            name_window(strided, track, walkers.axis[1 - inside], walkers.axis[inside]);
        }
    }
}

Axes follow_strides(Meanings *meanings, const Step *step) {
    Arena *arena = meanings->arena;
    Strided strided = {
        .meanings = meanings, .step = step, .after = axes_new(arena, step->tensor.shape.rank)};
    const StridedWalk *walk = walk_of(meanings, step);
    if (walk) {
        strided.owner = meanings->steps.items[step->owner->id];
        name_walkers(&strided, walk);
    }
    for (int axis = 0; axis < strided.after.rank; axis++) {
        Sym size = view_size(&strided, axis);
        if (strided.after.axis[axis].count == 0 && !sym_is_int(size, 1)) {
            bool repeats = sym_is_int(step->tensor.strides[axis], 0);
            strided.after.axis[axis] =
                factors_of_one(arena, repeats ? factor_named(arena, "repeat", -1, size)
                                              : factor_unknown(arena, size));
        }
    }
    return strided.after;
}
