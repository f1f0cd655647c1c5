#include "analyzer/stitch/grid.h"

#include <strings.h>

#include "analyzer/stitch/outline.h"

enum {
    NO_AXIS = -1,
    JOINED_SLOT = 4096 /* above those of any map */
};

typedef struct {
    const StitchRequest *request;
    const ChainOutline *outline;
    const IndexMap *map;
    int rank;
    StitchAxis *axes;
    bool *loop_is_placed;
} GridSearch;

bool stitch_refuse(const StitchRequest *request, const char *reason, const char *help) {
    error_set(request->error, request->arena, request->spec->stitch.span,
              "these windows cannot be stitched: %s", reason);
    request->error->help = help;
    return false;
}

static bool refuse(const GridSearch *grid, const char *reason) {
    return stitch_refuse(grid->request, reason, NULL);
}

/* As index_map_close, but a place in padding stays outside the input, where it would lie. */
static Sym close_without_padding(const IndexMap *map, Sym e) {
    for (size_t i = map->remaps.count; i-- > 0;) {
        const IndexRemap *remap = &map->remaps.items[i];
        e = sym_substitute(e, &remap->index, remap->is_padding ? &remap->position : &remap->formula,
                           1);
    }
    return e;
}

/* Whether the chain regroups unevenly, so that its windows are no boxes. */
static bool is_tangled(const IndexMap *map) {
    bool tangled = !map->coordinates;
    for (size_t i = 0; i < map->remaps.count; i++) {
        tangled = tangled || map->remaps.items[i].kind == REMAP_REMAINDER;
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

static bool is_named(const Spec *spec, int axis, const char *const *names) {
    const Words *axes = &spec->input.axes;
    while (*names && (axes->count == 0 || strcasecmp(axes->items[axis].text, *names) != 0)) {
        names++;
    }
    return *names != NULL;
}

static bool is_named_channel(const Spec *spec, int axis) {
    return is_named(spec, axis, (const char *[]){"c", "ch", "channel", "channels", NULL});
}

static AxisRole role_of(const GridSearch *grid, int axis) {
    const Spec *spec = grid->request->spec;
    if (grid->outline->is_resized) {
        const AxisRole roles[] = {ROLE_UNKNOWN, ROLE_CHANNELS, ROLE_SPATIAL};
        return roles[axis < 2 ? axis : 2];
    }
    if (is_named_channel(spec, axis)) {
        return ROLE_CHANNELS;
    }
    bool is_spatial =
        is_named(spec, axis, (const char *[]){"d", "h", "w", "depth", "height", "width", NULL});
    for (int other = 0; other < grid->rank; other++) {
        is_spatial = is_spatial || is_named_channel(spec, other);
    }
    return is_spatial ? ROLE_SPATIAL : ROLE_UNKNOWN;
}

/* `view(c, 1, 8, 8, 8)` cuts 8 rows into one window as it cuts 64 columns into eight. A new axis in
 * front of the channels, as in `view(1, c, 8, 8, 8, 8)`, looks the same, so the names must tell. */
static void mark_single_blocks(GridSearch *grid, const Move *move, const int *origin) {
    for (int to = 1; to < move->to.rank && move->to.rank >= move->from.rank + 2; to++) {
        bool is_cut = origin[to] != NO_AXIS && origin[to - 1] == NO_AXIS &&
                      sym_is_int(move->to.sizes[to - 1], 1);
        StitchAxis *axis = is_cut ? &grid->axes[origin[to]] : NULL;
        if (axis && axis->order && axis->role == ROLE_SPATIAL) {
            axis->blends = true;
        }
    }
}

static bool is_mix(const GridSearch *grid, const Move *move) {
    bool found = false;
    for (size_t i = 0; i < grid->outline->mixes.count; i++) {
        found = found || grid->outline->mixes.items[i] == move;
    }
    return found;
}

static bool refuse_mix(const GridSearch *grid) {
    return refuse(grid, "a step repeats, sums or picks along an axis that is not the channels");
}

/* An axis with a single window has no loop to show for it, so the moves have to tell. */
static bool mark_windowed_axes(GridSearch *grid) {
    struct {
        int of[MAX_RANK];
    } origin, before;
    for (int axis = 0; axis < MAX_RANK; axis++) {
        origin.of[axis] = axis < grid->rank ? axis : NO_AXIS;
    }
    for (size_t step = 1; step < grid->outline->trace.steps.count; step++) {
        const Moves *moves = &grid->outline->trace.steps.items[step]->moves;
        for (size_t i = 0; i < moves->count; i++) {
            const Move *move = moves->items[i];
            before = origin;
            if (is_mix(grid, move)) {
                if (origin.of[move->axis] == NO_AXIS) {
                    return refuse_mix(grid);
                }
                grid->axes[origin.of[move->axis]].is_mixed = true;
            }
            if (move->kind == MOVE_WINDOW) {
                origin.of[move->to.rank - 1] = NO_AXIS;
                if (origin.of[move->axis] != NO_AXIS) {
                    grid->axes[origin.of[move->axis]].blends = true;
                    grid->axes[origin.of[move->axis]].cut = move;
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
    return true;
}

static Sym windows_apart(const GridSearch *grid, size_t loop) {
    Sym apart = sym_int(path_pool(grid->request->path), 1);
    for (size_t i = loop + 1; i < grid->map->loops.count; i++) {
        if (grid->map->loops.items[i].axis < grid->request->window_axes) {
            apart = sym_mul(apart, grid->map->loops.items[i].extent);
        }
    }
    return apart;
}

static bool refuse_shape(const GridSearch *grid) {
    return stitch_refuse(grid->request, "a window is not one box on a grid over the input",
                         "put the axes that count windows first, or say how many trailing axes "
                         "make a window with `window_rank`");
}

/* Loops that follow each other count an axis's windows together, as digits of one number. */
static bool place_grid_loop(const GridSearch *grid, StitchAxis *axis, size_t i) {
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
    } else {
        axis->first_loop = i;
    }
    axis->window = window;
    axis->count = sym_mul(axis->count, loop->extent);
    axis->apart = apart;
    return true;
}

static bool place_inner_loop(const GridSearch *grid, StitchAxis *axis, size_t i) {
    const IndexLoop *loop = &grid->map->loops.items[i];
    Path *path = grid->request->path;
    Sym step;
    bool is_even =
        sym_linear_in(axis->start, loop->index, &step, &axis->start) && !sym_has_index(step);
    bool reversed = is_even && !path_proves(path, sym_gt_int(step, 0));
    if (!is_even || (reversed && !path_proves(path, sym_lt_int(step, 0)))) {
        return refuse(grid, "a window's elements do not run evenly along the input");
    }
    if (reversed) {
        axis->start = sym_add(axis->start, sym_mul(step, sym_add_int(loop->extent, -1)));
        step = sym_neg(step);
    }
    int order = 2 * (int)i + 2;
    if (axis->order && (axis->order != order - 2 || axis->reversed != reversed ||
                        axis->step != sym_mul(step, loop->extent))) {
        return refuse_shape(grid);
    }
    axis->reversed = reversed;
    axis->size = sym_mul(axis->size, loop->extent);
    axis->step = step;
    axis->order = order;
    return true;
}

static bool place_loop(const GridSearch *grid, StitchAxis *axis, size_t i) {
    if (grid->loop_is_placed[i]) {
        return refuse_shape(grid);
    }
    grid->loop_is_placed[i] = true;
    return grid->map->loops.items[i].axis < grid->request->window_axes
               ? place_grid_loop(grid, axis, i)
               : place_inner_loop(grid, axis, i);
}

/* Each padding of the axis narrows what counts as the input. */
static bool crop_padding(const GridSearch *grid, StitchAxis *axis, Sym coordinate) {
    const IndexMap *map = grid->map;
    Sym place = close_without_padding(map, coordinate);
    for (size_t i = map->remaps.count; i-- > 0;) {
        const IndexRemap *remap = &map->remaps.items[i];
        if (!sym_mentions(coordinate, remap->index)) {
            continue;
        }
        coordinate = sym_substitute(coordinate, &remap->index, &remap->position, 1);
        if (remap->is_padding) {
            /* An axis that was flipped before it was padded runs against its position. */
            Sym position = close_without_padding(map, remap->position);
            Sym shift = sym_sub(place, position);
            if (sym_has_index(shift)) {
                shift = sym_sub(sym_add_int(sym_add(place, position), 1), remap->length);
            }
            if (sym_has_index(shift)) {
                return refuse(grid, "there is padding inside or between the windows");
            }
            axis->low = path_max(grid->request->path, axis->low, shift);
            axis->high = path_min(grid->request->path, axis->high, sym_add(shift, remap->length));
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
                        .lowest = zero,
                        .highest = zero,
                        .size = one,
                        .step = one,
                        .margin = zero};
}

Sym stitch_axis_start(const StitchAxis *axis, Sym number) {
    return axis->window ? sym_substitute(axis->start, &axis->window, &number, 1) : axis->start;
}

static bool follows(Path *path, Sym e, Sym index, int sign);

static bool atom_follows(Path *path, Sym atom, Sym index, int sign) {
    SymKind kind = sym_kind(atom);
    if (kind == SYM_QUOTIENT) {
        Sym divisor = sym_operand(atom, 1);
        return !sym_mentions(divisor, index) && path_proves(path, sym_ge_int(divisor, 0)) &&
               follows(path, sym_operand(atom, 0), index, sign);
    }
    return (kind == SYM_MIN || kind == SYM_MAX) &&
           follows(path, sym_operand(atom, 0), index, sign) &&
           follows(path, sym_operand(atom, 1), index, sign);
}

/* Whether `sign * e` never falls as the index grows. It goes by the form of `e`, since the prover
 * cannot compare the quotients of spread windows. */
static bool follows(Path *path, Sym e, Sym index, int sign) {
    Sym linear = sym_int(path_pool(path), 0);
    for (size_t i = 0; i < sym_term_count(e); i++) {
        SymTerm term = sym_term(e, i);
        Sym whole = sym_from_term(path_pool(path), term);
        Sym atom = NULL;
        for (size_t j = 0; j < term.factor_count; j++) {
            atom = sym_mentions(term.factors[j], index) ? term.factors[j] : atom;
        }
        Sym factor = atom ? sym_exact_div(whole, atom) : NULL;
        if (!atom) {
            continue;
        }
        if (!factor || sym_mentions(factor, index)) {
            return false;
        }
        if (atom == index) {
            linear = sym_add(linear, factor);
            continue;
        }
        int own = term.coefficient < 0 ? -1 : 1;
        if (!path_proves(path, sym_ge_int(sym_mul_int(factor, own), 0)) ||
            !atom_follows(path, atom, index, sign * own)) {
            return false;
        }
    }
    return path_proves(path, sym_ge_int(sym_mul_int(linear, sign), 0));
}

static void find_trend(Path *path, StitchAxis *axis) {
    Sym last = sym_add_int(axis->count, -1);
    if (!axis->window || follows(path, axis->start, axis->window, 1)) {
        axis->trend = TREND_RISING;
    } else {
        axis->trend = follows(path, axis->start, axis->window, -1) ? TREND_FALLING : TREND_UNKNOWN;
    }
    *(axis->trend == TREND_FALLING ? &axis->lowest : &axis->highest) = last;
}

/* Where one channel becomes several, their loop does not show in the input's index. */
static void place_repeats(const GridSearch *grid, StitchAxis *axis) {
    for (size_t i = 0; i < grid->map->loops.count && !axis->order; i++) {
        const IndexLoop *loop = &grid->map->loops.items[i];
        if (!grid->loop_is_placed[i] && loop->axis >= grid->request->window_axes) {
            grid->loop_is_placed[i] = true;
            axis->size = loop->extent;
            axis->order = 2 * (int)i + 2;
        }
    }
}

/* Nothing leads back from mixed channels to the input's, so the image has the window's. */
static bool free_mixed_axes(const GridSearch *grid) {
    for (int a = 0; a < grid->rank; a++) {
        StitchAxis *axis = &grid->axes[a];
        if (axis->is_mixed && (axis->blends || axis->window)) {
            return refuse_mix(grid);
        }
        if (axis->is_mixed) {
            place_repeats(grid, axis);
            StitchAxis whole = stitch_axis_new(axis->size);
            whole.size = axis->size;
            whole.order = axis->order;
            whole.role = ROLE_CHANNELS;
            whole.is_mixed = true;
            *axis = whole;
        }
    }
    return true;
}

static bool place_axes(GridSearch *grid) {
    const IndexMap *map = grid->map;
    for (int a = 0; a < grid->rank; a++) {
        StitchAxis *axis = &grid->axes[a];
        *axis = stitch_axis_new(grid->outline->trace.steps.items[0]->tensor.shape.sizes[a]);
        axis->role = role_of(grid, a);
        axis->start = close_without_padding(map, map->coordinates[a]);
        for (size_t i = 0; i < map->loops.count; i++) {
            if (sym_mentions(axis->start, map->loops.items[i].index) &&
                !place_loop(grid, axis, i)) {
                return false;
            }
        }
        axis->blends = axis->window && axis->order;
        find_trend(grid->request->path, axis);
        if (!crop_padding(grid, axis, map->coordinates[a])) {
            return false;
        }
    }
    if (!mark_windowed_axes(grid) || !free_mixed_axes(grid)) {
        return false;
    }
    for (size_t i = 0; i < map->loops.count; i++) {
        if (!grid->loop_is_placed[i]) {
            return refuse(grid, "an axis of the result repeats the same elements");
        }
    }
    return true;
}

bool stitch_grid_find(const StitchRequest *request, StitchGrid *found) {
    ChainOutline outline = outline_of(request->arena, request->result, false);
    if (outline.obstacle) {
        return stitch_refuse(request, outline.obstacle, NULL);
    }
    NotAGather why = {0};
    IndexOptions linear = {.linear_coordinates = true};
    found->map =
        index_map_build(request->arena, request->path, trace_result(&outline.trace), linear, &why);
    if (!found->map) {
        return stitch_refuse(request, why.reason, NULL);
    }
    found->rank = outline.trace.steps.items[0]->tensor.shape.rank;
    found->is_resized = outline.is_resized;
    GridSearch grid = {request,     &outline,
                       found->map,  found->rank,
                       found->axes, ARENA_ARRAY(request->arena, bool, found->map->loops.count)};
    return is_tangled(found->map) ? refuse_shape(&grid) : place_axes(&grid);
}
