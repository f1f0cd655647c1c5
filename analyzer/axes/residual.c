/*
 * Follows a few elements of a sum back along both sides, at sample sizes. An element becomes a box,
 * an interval on each axis, since a layer may read all of an axis that it does not keep.
 *
 *     y = x.roll(-3, 1)        [n, 9, c]   <-  [n, 6, :]
 *     y = linear(y)            [n, 6, :]   <-  [n, 6, c]
 *     x + y.roll(4, 1)         [n, 6, c]   <-  [n, 10, c], and the skip brings [n, 10, c] of x
 *
 * Position 10 is not in the box [9, 9], so the branch is misaligned. A branch may fork. One way
 * back that is aligned, or that cannot be followed, clears the element.
 */
#include "analyzer/axes/residual.h"

#include "analyzer/axes/axes.h"

enum {
    PROBES = 12,
    ALL_PROBES = (1 << PROBES) - 1,
    LONGEST_SKIP = 12,
    MOST_STEPS = 600,
    MOST_FORKS = 40,
    ROOMY_SIZE = 96 /* enough for several windows, whose order then shows */
};

typedef struct {
    int64_t low, high;
} PlaceRange;

/* Where each probe may be, in one tensor. */
typedef struct {
    PlaceRange at[PROBES][MAX_RANK];
    unsigned active; /* a bit for each probe that is still followed */
    bool passed_layer;
} Boxes;

typedef struct ResidualSearch {
    const Meanings *meanings;
    const Step *sum;
    Point sizes;
    const Step *skip[LONGEST_SKIP];
    Boxes skipped[LONGEST_SKIP];
    int skip_count, steps_left, forks;
    unsigned cleared, moved;
    Misalignment found[PROBES];
} Search;

typedef struct {
    int rank;
    int64_t of[MAX_RANK];
} Sizes;

static int64_t value_at(const Search *search, Sym e) {
    return (int64_t)sym_evaluate(e, search->sizes);
}

static Sizes sizes_at(const Search *search, const Shape *shape) {
    Sizes sizes = {.rank = shape->rank};
    for (int axis = 0; axis < shape->rank; axis++) {
        sizes.of[axis] = value_at(search, shape->sizes[axis]);
    }
    return sizes;
}

static bool is_empty(const Sizes *sizes) {
    bool empty = false;
    for (int axis = 0; axis < sizes->rank; axis++) {
        empty |= sizes->of[axis] <= 0;
    }
    return empty;
}

static PlaceRange clipped(Wide low, Wide high, int64_t size) {
    return (PlaceRange){(int64_t)wide_max(low, 0), (int64_t)wide_min(high, size - 1)};
}

/* Each run of axes with equal products is one row-major position on both sides. */
static void back_reshape(const Sizes *from, const Sizes *to, const PlaceRange *out,
                         PlaceRange *in) {
    int next = 0;
    for (int axis = 0; axis < from->rank;) {
        int first = axis;
        int64_t stride = from->of[axis++];
        PlaceRange place = {0, 0};
        for (int64_t covered = 1; covered != stride;) {
            if (covered > stride) {
                stride *= from->of[axis++];
                continue;
            }
            place.low = place.low * to->of[next] + out[next].low;
            place.high = place.high * to->of[next] + out[next].high;
            covered *= to->of[next++];
        }
        for (int k = first; k < axis; k++) {
            stride /= from->of[k];
            in[k] = (PlaceRange){place.low / stride, place.high / stride};
            place = in[k].low == in[k].high ? (PlaceRange){place.low % stride, place.high % stride}
                                            : (PlaceRange){0, stride - 1};
        }
    }
}

static void back_layer(const Move *move, const Sizes *from, const Sizes *to, const PlaceRange *out,
                       PlaceRange *in) {
    for (int axis = 0; axis < to->rank; axis++) {
        int source = move->order[axis];
        if (source != NEW_AXIS && from->of[source] == to->of[axis]) {
            in[source] = out[axis];
        }
    }
}

/* The moves that change one axis. The range is empty if the probe is lost. */
static PlaceRange back_along_axis(const Search *search, const Move *move, const Sizes *from,
                                  const Sizes *to, const PlaceRange *out) {
    PlaceRange at = out[move->axis];
    int64_t size = from->of[move->axis];
    if (move->kind == MOVE_SLICE) {
        Wide start = value_at(search, move->slice.start);
        Wide step = value_at(search, move->slice.step);
        return clipped(start + step * (step < 0 ? at.high : at.low),
                       start + step * (step < 0 ? at.low : at.high), size);
    }
    if (move->kind == MOVE_PAD) {
        Wide before = value_at(search, move->pad.before);
        return clipped(at.low - before, at.high - before, size);
    }
    if (move->kind == MOVE_ROLL) {
        Wide low = wide_floor_mod(at.low - (Wide)value_at(search, move->shift), size);
        Wide high = low + at.high - at.low;
        return high < size ? clipped(low, high, size) : (PlaceRange){0, size - 1};
    }
    if (move->kind == MOVE_WINDOW && move->window.starts == STARTS_EVEN) {
        Wide step = value_at(search, move->window.step);
        Wide dilation = value_at(search, move->window.dilation);
        PlaceRange inside = out[to->rank - 1];
        return clipped(at.low * step + inside.low * dilation,
                       at.high * step + inside.high * dilation, size);
    }
    return (PlaceRange){0, size - 1};
}

/* Windows that abut hold each element once. */
static void back_fold(const Search *search, const Move *move, const Sizes *from,
                      const PlaceRange *out, PlaceRange *in) {
    int64_t step = value_at(search, move->window.step);
    PlaceRange at = out[move->axis];
    if (step == from->of[from->rank - 1] && value_at(search, move->window.dilation) == 1) {
        in[move->axis] = clipped(at.low / step, at.high / step, from->of[move->axis]);
        if (at.low / step == at.high / step) {
            in[from->rank - 1] = (PlaceRange){at.low % step, at.high % step};
        }
    }
}

static bool keeps_shape(const Sizes *from, const Sizes *to) {
    bool keeps = from->rank == to->rank;
    for (int axis = 0; keeps && axis < to->rank; axis++) {
        keeps = from->of[axis] == to->of[axis];
    }
    return keeps;
}

/* A model may give merged features back in any order. */
static bool has_features(const Search *search, const Step *step) {
    Axes axes = search->meanings->steps.items[step->id];
    Factors last = axes.rank > 0 ? axes.axis[axes.rank - 1] : (Factors){0};
    return last.count > 0 && last.items[0].is_feature;
}

/* The axes of `from` on which a move leaves an element where it is. */
static uint32_t unmoved_axes(const Search *search, const Step *step, const Move *move,
                             const Sizes *from, const Sizes *to) {
    switch (move->kind) {
    case MOVE_VALUE:
    case MOVE_COMBINE:
    case MOVE_ASSIGN:
        return UINT32_MAX;
    case MOVE_OPAQUE:
        if (!keeps_shape(from, to)) {
            return 0;
        }
        return has_features(search, step) ? ~(1U << (to->rank - 1)) : UINT32_MAX;
    case MOVE_REDUCE:
        return ~move->reduce.axes;
    case MOVE_SLICE:
    case MOVE_PAD:
    case MOVE_ROLL:
    case MOVE_WINDOW:
    case MOVE_FOLD:
    case MOVE_PICK:
    case MOVE_RESIZE:
        return ~(1U << move->axis);
    default:
        return 0;
    }
}

static void back_move(Search *search, const Step *step, const Move *move, Boxes *boxes) {
    const MoveKinds along_axis =
        MOVE_BIT(MOVE_SLICE) | MOVE_BIT(MOVE_PAD) | MOVE_BIT(MOVE_ROLL) | MOVE_BIT(MOVE_WINDOW);
    Sizes from = sizes_at(search, &move->from);
    Sizes to = sizes_at(search, &move->to);
    uint32_t unmoved = unmoved_axes(search, step, move, &from, &to);
    boxes->passed_layer |= move->kind == MOVE_LAYER || move->kind == MOVE_OPAQUE;
    for (int probe = 0; probe < PROBES; probe++) {
        PlaceRange *out = boxes->at[probe];
        PlaceRange in[MAX_RANK];
        bool is_lost = !(boxes->active >> probe & 1) || is_empty(&from) || is_empty(&to);
        for (int axis = 0; !is_lost && axis < from.rank; axis++) {
            in[axis] = axis < to.rank && unmoved >> axis & 1 ? out[axis]
                                                             : (PlaceRange){0, from.of[axis] - 1};
        }
        if (is_lost) {
            search->cleared |= boxes->active & 1U << probe;
            continue;
        }
        for (int axis = 0; move->kind == MOVE_PERMUTE && axis < to.rank; axis++) {
            in[move->order[axis]] = out[axis];
        }
        if (move->kind == MOVE_RESHAPE) {
            back_reshape(&from, &to, out, in);
        } else if (move->kind == MOVE_LAYER) {
            back_layer(move, &from, &to, out, in);
        } else if (move->kind == MOVE_FOLD) {
            back_fold(search, move, &from, out, in);
        } else if (MOVE_BIT(move->kind) & along_axis) {
            in[move->axis] = back_along_axis(search, move, &from, &to, out);
        }
        for (int axis = 0; axis < from.rank; axis++) {
            out[axis] = in[axis];
            search->cleared |= (unsigned)(in[axis].low > in[axis].high) << probe;
        }
    }
    boxes->active &= ~search->cleared;
}

/* From a tensor of `rank` axes to an operand that is broadcast to it. */
static void back_broadcast(const Search *search, const Step *operand, int rank, Boxes *boxes) {
    Sizes sizes = sizes_at(search, &operand->tensor.shape);
    for (int probe = 0; probe < PROBES; probe++) {
        for (int axis = 0; axis < sizes.rank; axis++) {
            int wide = axis + rank - sizes.rank;
            bool is_own = wide >= 0 && sizes.of[axis] > 1;
            boxes->at[probe][axis] = is_own ? boxes->at[probe][wide] : (PlaceRange){0, 0};
        }
    }
}

static void compare_at_skip(Search *search, int place, const Boxes *boxes) {
    const Step *origin = search->skip[place];
    for (int probe = 0; probe < PROBES; probe++) {
        int axis = boxes->active >> probe & 1 ? 0 : MAX_RANK;
        const PlaceRange *skipped = search->skipped[place].at[probe];
        const PlaceRange *computed = boxes->at[probe];
        while (axis < origin->tensor.shape.rank && computed[axis].low <= skipped[axis].high &&
               skipped[axis].low <= computed[axis].high) {
            axis++;
        }
        if (axis == origin->tensor.shape.rank) {
            search->cleared |= boxes->active & 1U << probe;
        } else if (axis < MAX_RANK && boxes->passed_layer) {
            search->moved |= 1U << probe;
            search->found[probe] = (Misalignment){origin,
                                                  axis,
                                                  skipped[axis].low,
                                                  {computed[axis].low, computed[axis].high},
                                                  search->sizes};
        }
    }
}

static void follow_branch(Search *search, const Step *step, Boxes *boxes);

static void follow_pieces(Search *search, const Move *move, const Boxes *joined) {
    for (size_t i = 0; i < move->join.count; i++) {
        const JoinPiece *piece = &move->join.pieces[i];
        const Shape *shape = &piece->step->tensor.shape;
        Wide start = value_at(search, piece->start);
        int64_t length = move->join.stacks ? 1 : value_at(search, shape->sizes[move->axis]);
        Boxes boxes = *joined;
        for (int probe = 0; probe < PROBES; probe++) {
            PlaceRange *at = boxes.at[probe];
            at[move->axis] =
                clipped(at[move->axis].low - start, at[move->axis].high - start, length);
            boxes.active &= ~((unsigned)(at[move->axis].low > at[move->axis].high) << probe);
            for (int axis = move->axis; move->join.stacks && axis < shape->rank; axis++) {
                at[axis] = at[axis + 1];
            }
        }
        follow_branch(search, piece->step, &boxes);
    }
}

static bool can_follow(const Search *search, const Step *step) {
    return !step->is_implicit && step->turn == search->sum->turn &&
           !step_makes_move(step, MOVE_BIT(MOVE_STRIDED));
}

/* Goes back through the first `count` moves. An operand is the earlier tensor, and so often the
 * short way, which clears the probes before the long one is tried. */
static void follow_moves(Search *search, const Step *step, size_t count, Boxes *boxes) {
    for (size_t i = count; i-- > 0 && boxes->active;) {
        const Move *move = step->moves.items[i];
        if (move->kind == MOVE_JOIN) {
            follow_pieces(search, move, boxes);
            boxes->active = 0;
        } else if (move->operand && move->operand->has_data) {
            Boxes forked = *boxes;
            back_broadcast(search, move->operand, move->to.rank, &forked);
            follow_branch(search, move->operand, &forked);
        }
        back_move(search, step, move, boxes);
    }
}

static void follow_branch(Search *search, const Step *step, Boxes *boxes) {
    const Step *earliest = search->skip[search->skip_count - 1];
    search->forks++;
    for (; step && step->has_data && step->id >= earliest->id; step = step->previous) {
        boxes->active &= ~search->cleared;
        for (int place = 0; place < search->skip_count; place++) {
            if (search->skip[place] == step) {
                compare_at_skip(search, place, boxes);
                boxes->active = 0;
            }
        }
        if (!boxes->active || !can_follow(search, step) || search->steps_left-- < 0 ||
            search->forks > MOST_FORKS) {
            search->cleared |= boxes->active;
            break;
        }
        follow_moves(search, step, step->moves.count, boxes);
    }
    search->forks--;
}

/* The skip goes back for as long as it only moves and scales one tensor. */
static void follow_skip(Search *search, const Step *step, Boxes boxes) {
    const MoveKinds computes = MOVE_BIT(MOVE_LAYER) | MOVE_BIT(MOVE_OPAQUE) | MOVE_BIT(MOVE_JOIN);
    for (bool goes_on = true; goes_on; step = step->previous) {
        search->skip[search->skip_count] = step;
        search->skipped[search->skip_count++] = boxes;
        goes_on = search->skip_count < LONGEST_SKIP && step->previous && step->previous->has_data &&
                  can_follow(search, step) && !step_makes_move(step, computes);
        for (size_t i = 0; i < step->operands.count; i++) {
            goes_on &= !step->operands.items[i]->has_data;
        }
        if (goes_on) {
            follow_moves(search, step, step->moves.count, &boxes);
        }
    }
}

static Boxes scattered_probes(const Sizes *sizes) {
    Boxes boxes = {.active = ALL_PROBES};
    uint64_t random = 1;
    for (int probe = 0; probe < PROBES; probe++) {
        for (int axis = 0; axis < sizes->rank; axis++) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            int64_t place = (int64_t)(random >> 24) % sizes->of[axis];
            boxes.at[probe][axis] = (PlaceRange){place, place};
        }
    }
    return boxes;
}

static Misalignment search_at(Search *search, size_t number, Point point) {
    const Step *sum = search->sum;
    const Move *move = sum->moves.items[number];
    search->sizes = point;
    search->skip_count = 0;
    search->steps_left = MOST_STEPS;
    search->cleared = search->moved = 0;
    Sizes sizes = sizes_at(search, &move->to);
    if (is_empty(&sizes)) {
        return (Misalignment){0};
    }
    const Step *sides[] = {sum->previous, move->operand};
    Boxes boxes[] = {scattered_probes(&sizes), scattered_probes(&sizes)};
    follow_moves(search, sum, number, &boxes[0]);
    back_broadcast(search, move->operand, sizes.rank, &boxes[1]);
    int branch = sides[1]->id > sides[0]->id;
    follow_skip(search, sides[!branch], boxes[!branch]);
    follow_branch(search, sides[branch], &boxes[branch]);
    unsigned misplaced = search->moved & ~search->cleared;
    return misplaced ? search->found[__builtin_ctz(misplaced)] : (Misalignment){0};
}

/* Sizes on the path at which the input's free axes are long, as far as they can be. */
static Point roomy_sample(const Meanings *meanings) {
    const Shape *input = &meanings->trace->steps.items[0]->tensor.shape;
    Sym wanted = sym_bool(path_pool(meanings->path), true);
    Point point = meanings->sample;
    for (int axis = 0; axis < input->rank; axis++) {
        Sym size = input->sizes[axis];
        Wide least = wide_min(sym_bounds(size).high, axis == 0 && input->rank > 2 ? 2 : ROOMY_SIZE);
        for (; least > sym_evaluate(size, point); least /= 2) {
            Sym longer = sym_and(wanted, sym_ge_int(size, least));
            Point found;
            point = path_find(meanings->path, longer, &found) == ANSWER_YES ? found : point;
        }
        wanted = sym_and(wanted, sym_ge_int(size, wide_min(least, sym_evaluate(size, point))));
    }
    return point;
}

static bool adds_data(const Move *move) {
    return move->kind == MOVE_COMBINE && move->function == FUNCTION_NONE &&
           move->value.operation == VALUE_ADD && move->operand && move->operand->has_data;
}

Misalignment misalignment_at(const Meanings *meanings, const Step *step) {
    size_t number = 0;
    while (number < step->moves.count && !adds_data(step->moves.items[number])) {
        number++;
    }
    bool is_fixed = sym_is_true(path_condition(meanings->path));
    if (number == step->moves.count || !step->previous->has_data ||
        !(is_fixed || meanings->has_sample)) {
        return (Misalignment){0};
    }
    Verdicts *verdicts = meanings->verdicts;
    if (!verdicts->residuals) {
        verdicts->residuals = ARENA_NEW(meanings->arena, Search);
        verdicts->roomy = roomy_sample(meanings);
    }
    Search *search = verdicts->residuals;
    search->meanings = meanings;
    search->sum = step;
    Misalignment roomy = search_at(search, number, verdicts->roomy);
    Misalignment small = roomy.origin ? search_at(search, number, meanings->sample) : roomy;
    return small.origin ? small : roomy;
}
