/*
 * Follows the input forwards through the steps that keep it a box: slices, permutes, padding and
 * changes of value. A box that has been cut is a tile once any other kind of step takes it:
 *
 *     x = F.pad(x, (2, 0))       positions -2 up to 10
 *     t = x[i:i + 4].float()     i - 2 up to i + 2
 *     model(t)                   takes it, so that is a tile for each i
 *
 * If such a step takes what the tiles are cut from, there may be tiles that cannot be placed. Then
 * a hole would be a guess, and nothing is drawn.
 */
#include "cli/report/tiles.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/numbers/simulation.h"

enum {
    MOST_TURNS = 100000,
    MOST_TILES_ON_AXIS = 500,
    MOST_LISTED = 4
};

typedef struct {
    bool is_cut;
    bool is_source, is_tile;
    int axes[MAX_RANK]; /* the input axis that each of its own is, or NEW_AXIS */
    Sym starts[MAX_RANK], lengths[MAX_RANK]; /* these, and the modes, are by input axis */
    PadMode modes[MAX_RANK];
} Box;

typedef struct {
    Stretch sides[MAX_RANK];
} Tile;

typedef struct {
    Arena *arena;
    const Shape *input;
    Box **boxes; /* by step id; NULL for a step that is no box */
    VEC(Tile) tiles;
    int64_t *values; /* of the loops' indices */
    Point turn;
    int64_t turns_left;
} Search;

/* Only axes of size 1 may come and go. */
static bool follow_reshape(Box *box, const Move *move) {
    Box before = *box;
    int from = 0;
    for (int to = 0; to < move->to.rank; to++) {
        box->axes[to] = NEW_AXIS;
        if (sym_is_int(move->to.sizes[to], 1)) {
            continue;
        }
        while (from < move->from.rank && sym_is_int(move->from.sizes[from], 1)) {
            from++;
        }
        if (from == move->from.rank || move->from.sizes[from] != move->to.sizes[to]) {
            return false;
        }
        box->axes[to] = before.axes[from++];
    }
    return true;
}

static bool follow_slice(Box *box, const Move *move) {
    int axis = box->axes[move->axis];
    if (axis == NEW_AXIS || !sym_is_int(move->slice.step, 1)) {
        return false;
    }
    box->starts[axis] = sym_add(box->starts[axis], move->slice.start);
    box->lengths[axis] = move->to.sizes[move->axis];
    box->is_cut = true;
    return true;
}

static bool is_amount(Sym e) {
    return sym_is_constant(e) && sym_value(e) >= 0;
}

/* Padding after a cut would lie over other parts of the input. */
static bool follow_pad(const Search *search, Box *box, const Move *move) {
    int axis = box->axes[move->axis];
    if (sym_is_int(move->pad.before, 0) && sym_is_int(move->pad.after, 0)) {
        return true;
    }
    if (axis == NEW_AXIS || !sym_is_int(box->starts[axis], 0) ||
        box->lengths[axis] != search->input->sizes[axis] || !is_amount(move->pad.before) ||
        !is_amount(move->pad.after)) {
        return false;
    }
    box->starts[axis] = sym_sub(box->starts[axis], move->pad.before);
    box->lengths[axis] = move->to.sizes[move->axis];
    box->modes[axis] = move->pad.mode;
    return true;
}

static bool keeps_shape(const Move *move) {
    bool same = move->from.rank == move->to.rank;
    for (int axis = 0; same && axis < move->to.rank; axis++) {
        same = move->from.sizes[axis] == move->to.sizes[axis];
    }
    return same;
}

static bool follow(const Search *search, Box *box, const Move *move) {
    switch (move->kind) {
    case MOVE_PERMUTE: {
        Box before = *box;
        for (int axis = 0; axis < move->to.rank; axis++) {
            box->axes[axis] = before.axes[move->order[axis]];
        }
        return true;
    }
    case MOVE_RESHAPE:
        return follow_reshape(box, move);
    case MOVE_SLICE:
        return follow_slice(box, move);
    case MOVE_PAD:
        return follow_pad(search, box, move);
    case MOVE_VALUE:
    case MOVE_COMBINE:
        return keeps_shape(move);
    default:
        return false;
    }
}

static Box *box_of(const Search *search, const Step *step) {
    Box box = {0};
    if (step->id == 0) {
        for (int axis = 0; axis < search->input->rank; axis++) {
            box.axes[axis] = axis;
            box.lengths[axis] = search->input->sizes[axis];
            box.starts[axis] = sym_int(sym_pool(box.lengths[axis]), 0);
        }
    } else if (step->previous && search->boxes[step->previous->id] && !step->written &&
               !(step->traits & TRAIT_WRITES)) {
        box = *search->boxes[step->previous->id];
        box.is_source = false;
    } else {
        return NULL;
    }
    for (size_t i = 0; step->id > 0 && i < step->moves.count; i++) {
        if (!follow(search, &box, step->moves.items[i])) {
            return NULL;
        }
    }
    Box *kept = ARENA_NEW(search->arena, Box);
    *kept = box;
    return kept;
}

static bool is_in_loop(const Step *step) {
    return step->loop_start > 0 || step->turn;
}

/* False if no loop cuts a box. */
static bool find_boxes(Search *search, const Graph *graph) {
    bool loop_cuts = false;
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        search->boxes[i] = box_of(search, step);
        if (search->boxes[i] && is_in_loop(step) && step_makes_move(step, MOVE_BIT(MOVE_SLICE))) {
            loop_cuts = true;
            for (const Step *source = step->previous;
                 source && !search->boxes[source->id]->is_source; source = source->previous) {
                search->boxes[source->id]->is_source = !is_in_loop(source);
            }
        }
    }
    return loop_cuts;
}

/* Padding that repeats positions outside its own tile may fill what looks like a hole. */
static bool holds_what_it_repeats(Stretch side, PadMode mode, int64_t length) {
    if (mode == PAD_CONSTANT || (side.start <= 0 && side.end >= length)) {
        return true;
    }
    int64_t first = side.start < 0 ? pad_source(mode, side.start, length) : side.start;
    int64_t last = side.end > length ? pad_source(mode, side.end - 1, length) : side.end - 1;
    bool wraps = mode == PAD_CIRCULAR && (side.start < 0 || side.end > length);
    return !wraps && first >= side.start && first < side.end && last >= side.start &&
           last < side.end;
}

static bool add_tile(Search *search, const Box *box) {
    Tile tile = {0};
    for (int axis = 0; axis < search->input->rank; axis++) {
        int64_t start = (int64_t)sym_evaluate(box->starts[axis], search->turn);
        Stretch side = {start, start + (int64_t)sym_evaluate(box->lengths[axis], search->turn)};
        if (side.end <= side.start) {
            return true;
        }
        if (!holds_what_it_repeats(side, box->modes[axis],
                                   (int64_t)sym_value(search->input->sizes[axis]))) {
            return false;
        }
        tile.sides[axis] = side;
    }
    VEC_PUSH(search->arena, search->tiles, tile);
    return true;
}

/* Adds the step's tile in each turn of the loops inside `entered`, whose indices are set. */
static bool add_turns(Search *search, const Step *step, const TurnCase *entered) {
    if (entered == step->turn) {
        return add_tile(search, search->boxes[step->id]);
    }
    const TurnCase *loop = step->turn;
    while (loop->outer != entered) {
        loop = loop->outer;
    }
    const Turns *turns = loop->turns;
    Wide count = sym_evaluate(turns_count(turns), search->turn);
    Wide first = turns->position ? sym_evaluate(turns->first, search->turn) : 0;
    for (int64_t position = 0; position < count; position++) {
        Wide rest = first + position;
        for (int i = turns->rank; i-- > 0;) {
            Wide extent = wide_max(sym_evaluate(turns->counts[i], search->turn), 1);
            search->values[sym_variable_number(turns->indices[i])] = (int64_t)(rest % extent);
            rest /= extent;
        }
        if (turns->position) {
            search->values[sym_variable_number(turns->position)] = position;
        }
        if (--search->turns_left < 0 ||
            (sym_evaluate(loop->guard, search->turn) && !add_turns(search, step, loop))) {
            return false;
        }
    }
    return true;
}

static bool is_whole(const Box *box) {
    return box && (!box->is_cut || box->is_source);
}

/* False if the reader takes it in a way that a picture of tiles would misrepresent. */
static bool take(Search *search, const Step *reader, const Step *step) {
    Box *box = search->boxes[step->id];
    if (!box) {
        return true;
    }
    if (is_whole(box)) {
        return step_makes_move(reader, MOVE_BIT(MOVE_REDUCE));
    }
    bool is_target = (reader->traits & TRAIT_WRITES) && reader->previous == step;
    if ((is_target && is_whole(search->boxes[step->owner->id])) ||
        step_makes_move(reader, MOVE_BIT(MOVE_WINDOW) | MOVE_BIT(MOVE_STRIDED))) {
        return false;
    }
    bool was_added = box->is_tile;
    box->is_tile = true;
    return was_added || add_turns(search, step, NULL);
}

/* Whether it slices a box that has only been moved about since, as by a roll of a band of rows. */
static bool cuts_out_of_sight(const Search *search, const Step *step) {
    const MoveKinds computes = MOVE_BIT(MOVE_OPAQUE) | MOVE_BIT(MOVE_LAYER) | MOVE_BIT(MOVE_JOIN);
    if (!step_makes_move(step, MOVE_BIT(MOVE_SLICE))) {
        return false;
    }
    while (step && !search->boxes[step->id] && !step_makes_move(step, computes)) {
        step = step->previous;
    }
    return step && search->boxes[step->id];
}

static bool find_tiles(Search *search, const Step *result) {
    Steps behind = steps_behind(search->arena, result);
    for (size_t i = 0; i < behind.count; i++) {
        const Step *step = behind.items[i];
        bool is_box = search->boxes[step->id] != NULL;
        if (step->has_data && step->previous && !is_box &&
            (cuts_out_of_sight(search, step) || !take(search, step, step->previous))) {
            return false;
        }
        for (size_t j = 0; step->has_data && j < step->operands.count; j++) {
            if (!take(search, step, step->operands.items[j])) {
                return false;
            }
        }
    }
    return search->tiles.count > 0;
}

static int compare_stretches(const void *left, const void *right) {
    const Stretch *a = left;
    const Stretch *b = right;
    if (a->start != b->start) {
        return a->start < b->start ? -1 : 1;
    }
    return (a->end > b->end) - (a->end < b->end);
}

static int compare_tiles(const void *left, const void *right) {
    int order = 0;
    for (int axis = 0; axis < MAX_RANK && order == 0; axis++) {
        order = compare_stretches(&((const Tile *)left)->sides[axis],
                                  &((const Tile *)right)->sides[axis]);
    }
    return order;
}

static size_t count_distinct_tiles(Search *search) {
    Tile *tiles = search->tiles.items;
    qsort(tiles, search->tiles.count, sizeof *tiles, compare_tiles);
    size_t count = 1;
    for (size_t i = 1; i < search->tiles.count; i++) {
        count += compare_tiles(&tiles[i - 1], &tiles[i]) != 0;
    }
    return count;
}

/* Adds the part that is in the input, if there is one. */
static void add_inside(Arena *arena, Stretches *list, Stretch stretch, int64_t length) {
    stretch =
        (Stretch){(int64_t)wide_max(stretch.start, 0), (int64_t)wide_min(stretch.end, length)};
    if (stretch.start < stretch.end) {
        VEC_PUSH(arena, *list, stretch);
    }
}

static TiledAxis tiled_axis(const Search *search, int axis) {
    Arena *arena = search->arena;
    TiledAxis tiled = {.length = (int64_t)sym_value(search->input->sizes[axis])};
    Stretch *sides = ARENA_ARRAY(arena, Stretch, search->tiles.count);
    for (size_t i = 0; i < search->tiles.count; i++) {
        sides[i] = search->tiles.items[i].sides[axis];
    }
    qsort(sides, search->tiles.count, sizeof *sides, compare_stretches);
    int64_t reached = 0;
    for (size_t i = 0; i < search->tiles.count; i++) {
        Stretch side = sides[i];
        if (i == 0 || compare_stretches(&sides[i - 1], &side) != 0) {
            VEC_PUSH(arena, tiled.tiles, side);
            add_inside(arena, &tiled.holes, (Stretch){reached, side.start}, tiled.length);
            add_inside(arena, &tiled.overlaps,
                       (Stretch){side.start, (int64_t)wide_min(reached, side.end)}, tiled.length);
            reached = (int64_t)wide_max(reached, side.end);
        }
    }
    add_inside(arena, &tiled.holes, (Stretch){reached, tiled.length}, tiled.length);
    tiled.is_cut = tiled.tiles.count > 1 || tiled.holes.count > 0;
    return tiled;
}

static const TiledAxis *grid_of(Search *search) {
    TiledAxis *axes = ARENA_ARRAY(search->arena, TiledAxis, (size_t)search->input->rank);
    Wide places = 1;
    for (int axis = 0; axis < search->input->rank; axis++) {
        axes[axis] = tiled_axis(search, axis);
        if (axes[axis].tiles.count > MOST_TILES_ON_AXIS) {
            return NULL;
        }
        places = wide_mul(places, (Wide)axes[axis].tiles.count);
    }
    return places == (Wide)count_distinct_tiles(search) ? axes : NULL;
}

const TiledAxis *tiled_axes_of(const Figures *figures) {
    const Trace *trace = figures->overview->trace;
    if (trace->raised || trace->steps.count == 0) {
        return NULL;
    }
    /* The overview's trace has the numbers of one turn filled in. */
    if (trace->graph->has_summary) {
        trace = analysis_trace_at(figures->analysis, figures->overview->sizes);
    }
    Arena *arena = figures->arena;
    size_t variables = sym_variable_count(figures->analysis->program->pool);
    int64_t *values = ARENA_ARRAY(arena, int64_t, variables);
    Search search = {.arena = arena,
                     .input = &trace->steps.items[0]->tensor.shape,
                     .boxes = ARENA_ARRAY(arena, Box *, trace->graph->steps.count),
                     .values = values,
                     .turn = {values, variables},
                     .turns_left = MOST_TURNS};
    bool found = find_boxes(&search, trace->graph) &&
                 find_tiles(&search, trace->steps.items[trace->steps.count - 1]);
    return found ? grid_of(&search) : NULL;
}

static int64_t tiles_at(const TiledAxis *axis, int64_t position) {
    int64_t count = 0;
    for (size_t i = 0; i < axis->tiles.count; i++) {
        count += axis->tiles.items[i].start <= position && position < axis->tiles.items[i].end;
    }
    return count;
}

static ReadBucket bucket_of(const TiledAxis *axis, int64_t start, int64_t end) {
    ReadBucket bucket = {.start = start, .end = end, .most = tiles_at(axis, start)};
    for (size_t i = 0; i < axis->tiles.count; i++) {
        int64_t at = axis->tiles.items[i].start;
        if (at > start && at < end) {
            bucket.most = (int64_t)wide_max(bucket.most, tiles_at(axis, at));
        }
    }
    for (size_t i = 0; i < axis->holes.count; i++) {
        Stretch hole = axis->holes.items[i];
        bucket.unread +=
            (int64_t)wide_max(wide_min(hole.end, end) - wide_max(hole.start, start), 0);
    }
    return bucket;
}

ReadBuckets tiled_axis_buckets(Arena *arena, const TiledAxis *axis, size_t max_buckets) {
    ReadBuckets buckets = {0};
    Wide count = wide_min(axis->length, max_buckets);
    for (Wide i = 0; i < count; i++) {
        VEC_PUSH(arena, buckets,
                 bucket_of(axis, (int64_t)(axis->length * i / count),
                           (int64_t)(axis->length * (i + 1) / count)));
    }
    return buckets;
}

/* A long list keeps its first few and its last. */
static void add_list(Text *text, Stretches list, bool with_ends) {
    for (size_t i = 0; i < list.count; i++) {
        if (i == MOST_LISTED - 1 && list.count > MOST_LISTED) {
            text_add(text, ", ...");
            i = list.count - 1;
        }
        Stretch stretch = list.items[i];
        text_add_format(text, "%s%" PRId64, i ? ", " : "", stretch.start);
        if (with_ends && stretch.end - stretch.start > 1) {
            text_add_format(text, " to %" PRId64, stretch.end - 1);
        }
    }
}

const char *tiled_axis_text(Arena *arena, const TiledAxis *axis) {
    int64_t shortest = INT64_MAX;
    int64_t longest = 0;
    for (size_t i = 0; i < axis->tiles.count; i++) {
        int64_t length = axis->tiles.items[i].end - axis->tiles.items[i].start;
        shortest = (int64_t)wide_min(shortest, length);
        longest = (int64_t)wide_max(longest, length);
    }
    Text text = {.arena = arena};
    text_add_format(&text, "%zu tile%s of ", axis->tiles.count,
                    str_plural((Wide)axis->tiles.count));
    if (shortest < longest) {
        text_add_format(&text, "%" PRId64 " to ", shortest);
    }
    text_add_format(&text, "%" PRId64 ", at ", longest);
    add_list(&text, axis->tiles, false);
    if (axis->holes.count > 0) {
        text_add(&text, "; in no tile: ");
        add_list(&text, axis->holes, true);
    }
    return text_string(&text);
}
