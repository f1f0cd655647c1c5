/*
 * Reading past the end of a row is also how as_strided flattens, splices frames and skews a matrix.
 * It counts as a spill only where the strides show that rows were meant to stay rows.
 */
#include "analyzer/axes/spill.h"

#include "analyzer/axes/strides.h"

/* What the view's axes do along one track. */
typedef struct {
    int axes;
    int runs;  /* the same, not counting an axis that only carries on where another ends */
    int unit;  /* the last axis that moves by 1, or -1 */
    Sym last;  /* the furthest position */
    Sym count; /* the product of the axes' sizes */
    bool has_diagonal, has_antidiagonal;
} Traffic;

static bool carries_on(const Meanings *meanings, const Shape *shape, const Track *track, int axis) {
    for (int earlier = 0; earlier < axis; earlier++) {
        if (track->step[earlier] == track->step[axis]) {
            return false;
        }
    }
    for (int other = 0; other < shape->rank; other++) {
        if (other != axis && track->step[other] &&
            sizes_equal(meanings, track->step[axis],
                        sym_mul(track->step[other], shape->sizes[other]))) {
            return true;
        }
    }
    return false;
}

static bool is_walked(const Shape *shape, const StridedWalk *walk, const Track *track) {
    for (int axis = 0; axis < shape->rank; axis++) {
        if (track->step[axis] && walk->tracks_moved[axis] == 1) {
            return true;
        }
    }
    return false;
}

static Traffic traffic_on(const Meanings *meanings, const Shape *shape, const StridedWalk *walk,
                          const Track *track) {
    Traffic traffic = {
        .unit = -1, .last = track->start, .count = sym_int(sym_pool(track->size), 1)};
    for (int axis = 0; axis < shape->rank; axis++) {
        Sym step = track->step[axis], size = shape->sizes[axis];
        if (!step) {
            continue;
        }
        traffic.axes++;
        traffic.runs += !carries_on(meanings, shape, track, axis);
        traffic.unit = sym_is_int(step, 1) ? axis : traffic.unit;
        traffic.last = sym_add(traffic.last, sym_mul(step, sym_add_int(size, -1)));
        traffic.count = sym_mul(traffic.count, size);
        traffic.has_diagonal |= walk->tracks_moved[axis] > 1;
        traffic.has_antidiagonal |= !sym_is_int(step, 1) &&
                                    sizes_equal(meanings, sym_add_int(step, 1), track->size) &&
                                    !(sym_is_int(size, 2) && is_walked(shape, walk, track - 1));
    }
    return traffic;
}

/* One unbroken run, in pieces that end where rows end: what a reshape would give. */
static bool is_even_run(const Meanings *meanings, const Shape *shape, const Track *track,
                        Traffic traffic) {
    if (traffic.runs != 1 || traffic.unit < 0 || !sym_is_int(track->start, 0)) {
        return false;
    }
    Sym piece = shape->sizes[traffic.unit];
    return sizes_quotient(meanings, track->size, piece) ||
           sizes_quotient(meanings, piece, track->size);
}

/* Whether the tensor that as_strided is called on has run the rows together already. */
static bool was_flattened(const Meanings *meanings, const Tensor *tensor, const Track *track) {
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        if (sizes_equal(meanings, tensor->strides[axis], track->stride) &&
            !path_proves(meanings->path, sym_le(tensor->shape.sizes[axis], track->size))) {
            return true;
        }
    }
    return false;
}

static bool keeps_rows(const Meanings *meanings, const Shape *shape, const StridedWalk *walk,
                       const Track *track, Traffic traffic) {
    bool rows_are_walked = is_walked(shape, walk, track - 1);
    if (is_even_run(meanings, shape, track, traffic)) {
        return rows_are_walked && !sizes_quotient(meanings, traffic.count, track->size);
    }
    /* Windows in two dimensions that all run along one have a wrong row stride. */
    bool wrong_pitch = traffic.runs >= 3 && (traffic.axes > 3 || !traffic.has_antidiagonal);
    bool frames = track == &walk->tracks[walk->count - 1] && traffic.axes == 2 &&
                  !traffic.has_diagonal && traffic.unit >= 0 &&
                  path_proves(meanings->path, sym_le(shape->sizes[traffic.unit], track->size));
    return wrong_pitch || (!traffic.has_antidiagonal && (rows_are_walked || frames));
}

Spill spill_at(const Meanings *meanings, const Step *step) {
    const StridedWalk *walk = walk_of(meanings, step);
    const Shape *shape = &step->tensor.shape;
    for (int i = walk ? walk->count - 1 : 0; i > 0; i--) {
        const Track *track = &walk->tracks[i];
        Traffic traffic = traffic_on(meanings, shape, walk, track);
        Sym wraps = sym_and(sym_ge(sym_mul(traffic.last, track->stride), track[-1].stride),
                            sym_gt_int(shape_elements(sym_pool(traffic.last), shape), 0));
        if (!path_proves(meanings->path, sym_not(wraps)) &&
            keeps_rows(meanings, shape, walk, track, traffic) &&
            !was_flattened(meanings, &step->previous->tensor, track)) {
            return (Spill){wraps, track->axis, traffic.last};
        }
    }
    return (Spill){0};
}
