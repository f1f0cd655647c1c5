#include "codegen/entry/stitch_grid.h"

#include <strings.h>

enum {
    NO_AXIS = -1,
    JOINED_SLOT = 4096 /* above those of any map */
};

typedef struct {
    const Target *target;
    const Variant *variant;
    const IndexMap *map;
    Error *error;
    StitchAxis *axes;
    bool *loop_is_placed;
} Grid;

bool stitch_refuse(const Target *target, Error *error, const char *reason) {
    return error_set(error, target->arena, target->spec->stitch.span,
                     "these windows cannot be stitched: %s", reason);
}

static bool refuse(const Grid *grid, const char *reason) {
    return stitch_refuse(grid->target, grid->error, reason);
}

/* As index_map_close, but a place in padding stays outside the input, where it would lie. */
static Sym close_without_padding(const IndexMap *map, Sym e) {
    for (size_t i = map->bends.count; i-- > 0;) {
        const IndexBend *bend = &map->bends.items[i];
        e = sym_substitute(e, &bend->index, bend->is_padding ? &bend->position : &bend->formula, 1);
    }
    return e;
}

/* Whether the chain rolls, folds or regroups unevenly, so that its windows are no boxes. */
static bool is_tangled(const Variant *variant) {
    const IndexMap *map = variant->places;
    bool tangled = !map->coordinates || map->counts_halves ||
                   trace_move_count(variant->trace, MOVE_ROLL) > 0 ||
                   trace_move_count(variant->trace, MOVE_FOLD) > 0;
    for (size_t i = 0; i < map->bends.count; i++) {
        tangled = tangled || map->bends.items[i].kind == BEND_REMAINDER;
    }
    return tangled;
}

/* Follows axes that a reshape leaves whole. Of several of size 1, it takes them in order. */
static void follow_reshape(const Move *move, const int *before, int *after) {
    SymPool *pool = sym_pool(move->to.sizes[0]);
    int next = 0;
    for (int to = 0; to < move->to.rank; to++) {
        after[to] = NO_AXIS;
        for (int from = next; from < move->from.rank && after[to] == NO_AXIS; from++) {
            if (move->from.sizes[from] == move->to.sizes[to] &&
                sym_product(pool, move->from.sizes, from) ==
                    sym_product(pool, move->to.sizes, to)) {
                after[to] = before[from];
                next = from + 1;
            }
        }
    }
}

static bool is_named(const Target *target, int axis, const char *const *names) {
    const Words *axes = &target->spec->input.axes;
    while (*names && (axes->count == 0 || strcasecmp(axes->items[axis].text, *names) != 0)) {
        names++;
    }
    return *names != NULL;
}

bool stitch_is_named_channel(const Target *target, int axis) {
    return is_named(target, axis, (const char *[]){"c", "ch", "channel", "channels", NULL});
}

/* Whether the names show that the axis is not that of the channels. */
static bool is_named_spatial(const Target *target, int axis) {
    bool has_other_channels = false;
    for (int other = 0; other < target->src_rank; other++) {
        has_other_channels =
            has_other_channels || (other != axis && stitch_is_named_channel(target, other));
    }
    return has_other_channels ||
           is_named(target, axis,
                    (const char *[]){"d", "h", "w", "depth", "height", "width", NULL});
}

/* `view(c, 1, 8, 8, 8)` cuts 8 rows into one window as it cuts 64 columns into eight. A new axis in
 * front of the channels, as in `view(1, c, 8, 8, 8, 8)`, looks the same, so the names must tell. */
static void mark_single_blocks(Grid *grid, const Move *move, const int *origin) {
    for (int to = 1; to < move->to.rank && move->to.rank >= move->from.rank + 2; to++) {
        bool is_cut = origin[to] != NO_AXIS && origin[to - 1] == NO_AXIS &&
                      sym_is_int(move->to.sizes[to - 1], 1);
        StitchAxis *axis = is_cut ? &grid->axes[origin[to]] : NULL;
        if (axis && axis->order && is_named_spatial(grid->target, origin[to])) {
            axis->blends = true;
        }
    }
}

/* An axis with a single window has no loop to show for it, so the moves have to tell. */
static void mark_windowed_axes(Grid *grid) {
    struct {
        int of[MAX_RANK];
    } origin, before;
    for (int axis = 0; axis < MAX_RANK; axis++) {
        origin.of[axis] = axis < grid->target->src_rank ? axis : NO_AXIS;
    }
    for (int step = 1; step <= grid->variant->result->number; step++) {
        const Moves *moves = &grid->variant->trace->steps.items[step]->moves;
        for (size_t i = 0; i < moves->count; i++) {
            const Move *move = moves->items[i];
            before = origin;
            if (move->kind == MOVE_WINDOW) {
                origin.of[move->to.rank - 1] = NO_AXIS;
                if (origin.of[move->axis] != NO_AXIS) {
                    grid->axes[origin.of[move->axis]].blends = true;
                }
            } else if (move->kind == MOVE_RESHAPE && move->to.rank > 0) {
                follow_reshape(move, before.of, origin.of);
                mark_single_blocks(grid, move, origin.of);
            }
            for (int axis = 0; move->kind == MOVE_PERMUTE && axis < move->to.rank; axis++) {
                origin.of[axis] = before.of[move->order[axis]];
            }
        }
    }
}

static Sym windows_apart(const Grid *grid, size_t loop) {
    Sym apart = sym_int(target_pool(grid->target), 1);
    for (size_t i = loop + 1; i < grid->map->loops.count; i++) {
        if (grid->map->loops.items[i].axis < grid->variant->window_axes) {
            apart = sym_mul(apart, grid->map->loops.items[i].extent);
        }
    }
    return apart;
}

static bool refuse_shape(const Grid *grid) {
    refuse(grid, "a window is not one box on a grid over the input");
    grid->error->help = "put the axes that count windows first, or say how many trailing axes "
                        "make a window with `window_rank`";
    return false;
}

/* Loops that follow each other count an axis's windows together, as digits of one number. */
static bool place_grid_loop(const Grid *grid, StitchAxis *axis, size_t i) {
    const IndexLoop *loop = &grid->map->loops.items[i];
    Sym apart = windows_apart(grid, i);
    Sym window = loop->index;
    if (axis->window) {
        if (axis->apart != sym_mul(apart, loop->extent)) {
            return refuse_shape(grid);
        }
        window = sym_index(JOINED_SLOT + (int)i, sym_mul(axis->count, loop->extent));
        const Sym digits[] = {axis->window, loop->index};
        const Sym values[] = {sym_floor_div(window, loop->extent), sym_mod(window, loop->extent)};
        axis->start = sym_substitute(axis->start, digits, values, 2);
    }
    axis->window = window;
    axis->count = sym_mul(axis->count, loop->extent);
    axis->apart = apart;
    return true;
}

static bool place_inner_loop(const Grid *grid, StitchAxis *axis, size_t i) {
    const IndexLoop *loop = &grid->map->loops.items[i];
    Sym step;
    if (!sym_linear_in(axis->start, loop->index, &step, &axis->start) || sym_has_index(step) ||
        !path_proves(grid->variant->path, sym_gt_int(step, 0))) {
        return refuse(grid, "a window's elements do not run evenly forward along the input");
    }
    int order = 2 * (int)i + 2;
    if (axis->order && (axis->order != order - 2 || axis->step != sym_mul(step, loop->extent))) {
        return refuse_shape(grid);
    }
    axis->size = sym_mul(axis->size, loop->extent);
    axis->step = step;
    axis->order = order;
    return true;
}

static bool place_loop(const Grid *grid, StitchAxis *axis, size_t i) {
    if (grid->loop_is_placed[i]) {
        return refuse_shape(grid);
    }
    grid->loop_is_placed[i] = true;
    return grid->map->loops.items[i].axis < grid->variant->window_axes
               ? place_grid_loop(grid, axis, i)
               : place_inner_loop(grid, axis, i);
}

/* Each padding of the axis narrows what counts as the input. */
static bool crop_padding(const Grid *grid, StitchAxis *axis, Sym coordinate) {
    const IndexMap *map = grid->map;
    Sym place = close_without_padding(map, coordinate);
    for (size_t i = map->bends.count; i-- > 0;) {
        const IndexBend *bend = &map->bends.items[i];
        if (!sym_mentions(coordinate, bend->index)) {
            continue;
        }
        coordinate = sym_substitute(coordinate, &bend->index, &bend->position, 1);
        if (bend->is_padding) {
            Sym shift = sym_sub(place, close_without_padding(map, bend->position));
            if (sym_has_index(shift)) {
                return refuse(grid, "there is padding inside or between the windows");
            }
            axis->low = path_max(grid->variant->path, axis->low, shift);
            axis->high = path_min(grid->variant->path, axis->high, sym_add(shift, bend->length));
        }
    }
    return true;
}

StitchAxis stitch_axis_new(Sym length) {
    Sym zero = sym_int(sym_pool(length), 0);
    Sym one = sym_int(sym_pool(length), 1);
    return (StitchAxis){.length = length,
                        .low = zero,
                        .high = length,
                        .count = one,
                        .apart = one,
                        .start = zero,
                        .size = one,
                        .step = one,
                        .margin = zero};
}

static bool place_axes(Grid *grid) {
    const IndexMap *map = grid->map;
    for (int a = 0; a < grid->target->src_rank; a++) {
        StitchAxis *axis = &grid->axes[a];
        *axis = stitch_axis_new(grid->variant->input->tensor.shape.sizes[a]);
        axis->start = close_without_padding(map, map->coordinates[a]);
        for (size_t i = 0; i < map->loops.count; i++) {
            if (sym_mentions(axis->start, map->loops.items[i].index) &&
                !place_loop(grid, axis, i)) {
                return false;
            }
        }
        axis->blends = axis->window && axis->order;
        if (!crop_padding(grid, axis, map->coordinates[a])) {
            return false;
        }
    }
    for (size_t i = 0; i < map->loops.count; i++) {
        if (!grid->loop_is_placed[i]) {
            return refuse(grid, "an axis of the result repeats the same elements");
        }
    }
    mark_windowed_axes(grid);
    return true;
}

bool stitch_grid_find(const Target *target, const Variant *variant, StitchAxis *axes,
                      Error *error) {
    Grid grid = {target, variant, variant->places, error, axes, NULL};
    Sym elements = shape_elements(target_pool(target), &variant->result->tensor.shape);
    Sym is_empty = sym_and(variant->condition, sym_eq_int(elements, 0));
    if (!grid.map || prover_find(target->prover, is_empty, NULL) != ANSWER_NO) {
        return refuse(&grid, "the result can be empty");
    }
    if (is_tangled(variant)) {
        return refuse_shape(&grid);
    }
    grid.loop_is_placed = ARENA_ARRAY(target->arena, bool, grid.map->loops.count);
    return place_axes(&grid);
}
