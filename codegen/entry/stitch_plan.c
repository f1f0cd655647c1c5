#include "codegen/entry/stitch_plan.h"

#include <strings.h>

enum {
    NO_AXIS = -1,
    JOINED_SLOT = 4096 /* above those of any map */
};

typedef struct {
    const Target *target;
    const StitchSpec *spec;
    const Variant *variant;
    const IndexMap *map;
    Error *error;
    StitchAxis *axes; /* in the input's order, until they are sorted */
    int rank;
    bool *loop_is_placed;
} Planner;

static bool refuse(const Planner *planner, const char *reason) {
    return error_set(planner->error, planner->target->arena, planner->spec->span,
                     "these windows cannot be stitched: %s", reason);
}

static Sym number(const Planner *planner, Wide value) {
    return sym_int(target_pool(planner->target), value);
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

/* An axis with a single window has no loop to show for it, so the moves have to tell. */
static void mark_windowed_axes(Planner *planner) {
    struct {
        int of[MAX_RANK];
    } origin, before;
    for (int axis = 0; axis < MAX_RANK; axis++) {
        origin.of[axis] = axis < planner->rank ? axis : NO_AXIS;
    }
    for (int step = 1; step <= planner->variant->result->number; step++) {
        const Moves *moves = &planner->variant->trace->steps.items[step]->moves;
        for (size_t i = 0; i < moves->count; i++) {
            const Move *move = moves->items[i];
            before = origin;
            if (move->kind == MOVE_WINDOW) {
                origin.of[move->to.rank - 1] = NO_AXIS;
                if (origin.of[move->axis] != NO_AXIS) {
                    planner->axes[origin.of[move->axis]].blends = true;
                }
            } else if (move->kind == MOVE_RESHAPE && move->to.rank > 0) {
                follow_reshape(move, before.of, origin.of);
            }
            for (int axis = 0; move->kind == MOVE_PERMUTE && axis < move->to.rank; axis++) {
                origin.of[axis] = before.of[move->order[axis]];
            }
        }
    }
}

static Sym windows_apart(const Planner *planner, size_t loop) {
    Sym apart = number(planner, 1);
    for (size_t i = loop + 1; i < planner->map->loops.count; i++) {
        if (planner->map->loops.items[i].axis < planner->variant->window_axes) {
            apart = sym_mul(apart, planner->map->loops.items[i].extent);
        }
    }
    return apart;
}

static bool refuse_shape(const Planner *planner) {
    refuse(planner, "a window is not one box on a grid over the input");
    planner->error->help = "put the axes that count windows first, or say how many trailing axes "
                           "make a window with `window_rank`";
    return false;
}

/* Loops that follow each other count an axis's windows together, as digits of one number. */
static bool place_grid_loop(const Planner *planner, StitchAxis *axis, size_t i) {
    const IndexLoop *loop = &planner->map->loops.items[i];
    Sym apart = windows_apart(planner, i);
    Sym window = loop->index;
    if (axis->window) {
        if (axis->apart != sym_mul(apart, loop->extent)) {
            return refuse_shape(planner);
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

static bool place_inner_loop(const Planner *planner, StitchAxis *axis, size_t i) {
    const IndexLoop *loop = &planner->map->loops.items[i];
    Sym step;
    if (!sym_linear_in(axis->start, loop->index, &step, &axis->start) || sym_has_index(step) ||
        !path_proves(planner->variant->path, sym_gt_int(step, 0))) {
        return refuse(planner, "a window's elements do not run evenly forward along the input");
    }
    int order = 2 * (int)i + 2;
    if (axis->order && (axis->order != order - 2 || axis->step != sym_mul(step, loop->extent))) {
        return refuse_shape(planner);
    }
    axis->size = sym_mul(axis->size, loop->extent);
    axis->step = step;
    axis->order = order;
    return true;
}

static bool place_loop(const Planner *planner, StitchAxis *axis, size_t i) {
    if (planner->loop_is_placed[i]) {
        return refuse_shape(planner);
    }
    planner->loop_is_placed[i] = true;
    return planner->map->loops.items[i].axis < planner->variant->window_axes
               ? place_grid_loop(planner, axis, i)
               : place_inner_loop(planner, axis, i);
}

/* Each padding of the axis narrows what counts as the input. */
static bool crop_padding(const Planner *planner, StitchAxis *axis, Sym coordinate) {
    const IndexMap *map = planner->map;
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
                return refuse(planner, "there is padding inside or between the windows");
            }
            axis->low = path_max(planner->variant->path, axis->low, shift);
            axis->high = path_min(planner->variant->path, axis->high, sym_add(shift, bend->length));
        }
    }
    return true;
}

static StitchAxis whole_axis(const Planner *planner, Sym length) {
    Sym zero = number(planner, 0);
    Sym one = number(planner, 1);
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

static bool place_axes(Planner *planner) {
    const IndexMap *map = planner->map;
    for (int a = 0; a < planner->rank; a++) {
        StitchAxis *axis = &planner->axes[a];
        *axis = whole_axis(planner, planner->variant->input->tensor.shape.sizes[a]);
        axis->start = close_without_padding(map, map->coordinates[a]);
        for (size_t i = 0; i < map->loops.count; i++) {
            if (sym_mentions(axis->start, map->loops.items[i].index) &&
                !place_loop(planner, axis, i)) {
                return false;
            }
        }
        axis->blends = axis->window && axis->order;
        if (!crop_padding(planner, axis, map->coordinates[a])) {
            return false;
        }
    }
    for (size_t i = 0; i < map->loops.count; i++) {
        if (!planner->loop_is_placed[i]) {
            return refuse(planner, "an axis of the result repeats the same elements");
        }
    }
    mark_windowed_axes(planner);
    return true;
}

static bool is_named_channel(const Planner *planner, int axis) {
    static const char *const NAMES[] = {"c", "ch", "channel", "channels"};
    const Words *names = &planner->target->spec->input.axes;
    for (size_t i = 0; i < COUNT_OF(NAMES) && names->count > 0; i++) {
        if (strcasecmp(names->items[axis].text, NAMES[i]) == 0) {
            return true;
        }
    }
    return false;
}

/* Among the axes that every window holds whole: the one named so, the one that is longer than 1, or
 * the last. `doubtful` is set if there are others that could be the channels, or be spatial. */
static int channel_axis(const Planner *planner, bool *doubtful) {
    int found = NO_AXIS;
    int long_axes = 0;
    for (int a = 0; a < planner->rank; a++) {
        const StitchAxis *axis = &planner->axes[a];
        if (axis->blends || axis->window || (!axis->order && !sym_is_int(axis->length, 1))) {
            continue;
        }
        if (is_named_channel(planner, a)) {
            return a;
        }
        found = axis->order || long_axes == 0 ? a : found;
        long_axes += axis->order != 0;
    }
    *doubtful = long_axes > 1;
    return found;
}

/* A single channel has no loop. It lies at the window's first axis of size 1, or else in front. */
static int order_of_single_channel(const Planner *planner) {
    const Shape *shape = &planner->variant->result->tensor.shape;
    int axis = planner->variant->window_axes;
    while (axis < shape->rank && !sym_is_int(shape->sizes[axis], 1)) {
        axis++;
    }
    int order = 1;
    for (size_t i = 0; axis < shape->rank && i < planner->map->loops.count; i++) {
        order += planner->map->loops.items[i].axis < axis ? 2 : 0;
    }
    return order;
}

static bool change_channels(Planner *planner, int at) {
    const Variant *variant = planner->variant;
    Sym channels =
        trace_integer(variant->trace, planner->spec->channels, variant->path, planner->error);
    if (!channels || !path_proves(variant->path, sym_gt_int(channels, 0))) {
        return refuse(planner, "`channels` must be at least 1");
    }
    int order = at == NO_AXIS ? 0 : planner->axes[at].order;
    if (at == NO_AXIS) {
        /* A new axis, in front of the first that a window spans. */
        at = 0;
        while (!planner->axes[at].blends && !planner->axes[at].order) {
            at++;
        }
        for (int a = planner->rank++; a > at; a--) {
            planner->axes[a] = planner->axes[a - 1];
        }
    }
    planner->axes[at] = whole_axis(planner, channels);
    planner->axes[at].size = channels;
    planner->axes[at].order = order ? order : order_of_single_channel(planner);
    return true;
}

static bool scale_axis(const Planner *planner, StitchAxis *axis) {
    const StitchSpec *spec = planner->spec;
    Path *path = planner->variant->path;
    if ((spec->scale > 1 || spec->margin > 0) && !path_proves(path, sym_eq_int(axis->step, 1))) {
        return refuse(planner, "a dilated window can have neither `scale` nor `margin`");
    }
    if (!path_proves(path, sym_gt_int(axis->size, (Wide)2 * spec->margin))) {
        return refuse(planner, "`margin` leaves nothing of a window");
    }
    if (spec->scale > 1 && !axis->order) {
        return refuse(planner, "`scale` needs windows of at least two elements on each axis");
    }
    axis->margin = number(planner, spec->margin);
    Sym *scaled[] = {&axis->length, &axis->low,  &axis->high,
                     &axis->start,  &axis->size, &axis->margin};
    for (size_t i = 0; i < COUNT_OF(scaled); i++) {
        *scaled[i] = sym_mul_int(*scaled[i], spec->scale);
    }
    return true;
}

static bool fit_to_model(Planner *planner) {
    const StitchSpec *spec = planner->spec;
    bool doubtful = false;
    int channels = channel_axis(planner, &doubtful);
    if (doubtful && (spec->channels || spec->scale > 1)) {
        return refuse(planner, "several axes could hold the channels; name one `c` under `axes`");
    }
    bool any_blends = false;
    for (int a = 0; a < planner->rank; a++) {
        any_blends = any_blends || planner->axes[a].blends;
        if (planner->axes[a].blends && !scale_axis(planner, &planner->axes[a])) {
            return false;
        }
    }
    if (!any_blends) {
        return refuse(planner, "no axis of the input is cut into windows");
    }
    return !spec->channels || change_channels(planner, channels);
}

static void lay_out(const Planner *planner, StitchVariant *layout) {
    StitchAxis *axes = planner->axes;
    layout->image_len = layout->tile_len = number(planner, 1);
    layout->scratch_len = number(planner, 0);
    for (int a = planner->rank; a-- > 0;) {
        axes[a].place = a;
        axes[a].stride = layout->image_len;
        layout->image_len = sym_mul(layout->image_len, axes[a].length);
    }
    for (int a = 1; a < planner->rank; a++) {
        for (int b = a; b > 0 && axes[b - 1].order > axes[b].order; b--) {
            StitchAxis moved = axes[b];
            axes[b] = axes[b - 1];
            axes[b - 1] = moved;
        }
    }
    for (int a = planner->rank; a-- > 0;) {
        axes[a].tile_stride = layout->tile_len;
        axes[a].weights_at = layout->scratch_len;
        axes[a].sums_at = sym_add(layout->scratch_len, axes[a].size);
        layout->tile_len = sym_mul(layout->tile_len, axes[a].size);
        layout->scratch_len = sym_add(axes[a].sums_at, axes[a].length);
    }
}

static bool plan_variant(Planner *planner, StitchVariant *layout) {
    const Variant *variant = planner->variant;
    Sym elements = shape_elements(target_pool(planner->target), &variant->result->tensor.shape);
    if (!planner->map ||
        prover_find(planner->target->prover, sym_and(variant->condition, sym_eq_int(elements, 0)),
                    NULL) != ANSWER_NO) {
        return refuse(planner, "the result can be empty");
    }
    if (is_tangled(variant)) {
        return refuse_shape(planner);
    }
    planner->loop_is_placed = ARENA_ARRAY(planner->target->arena, bool, planner->map->loops.count);
    if (!place_axes(planner) || !fit_to_model(planner)) {
        return false;
    }
    lay_out(planner, layout);
    Sym all_tiles = sym_mul(layout->tile_len, variant_window_count(variant));
    Wide limit = (Wide)1 << 59;
    return path_proves(variant->path, sym_and(sym_lt_int(all_tiles, limit),
                                              sym_lt_int(layout->image_len, limit))) ||
           refuse(planner, "the bytes of the image or of its tiles may not fit in 63 bits");
}

const StitchPlan *stitch_plan(const Target *target, Error *error) {
    const StitchSpec *spec = &target->spec->stitch;
    StitchPlan *plan = ARENA_NEW(target->arena, StitchPlan);
    bool is_double = target->dst_dtype == DTYPE_FLOAT64;
    *plan = (StitchPlan){
        .dtype = is_double ? DTYPE_FLOAT64 : DTYPE_FLOAT32,
        .fill = is_double ? c_double(target->arena, spec->fill)
                          : c_float(target->arena, (float)spec->fill),
        .keeps_shape = !spec->channels && spec->scale == 1,
        .variants = ARENA_ARRAY(target->arena, StitchVariant, target->variants.count),
    };
    for (size_t i = 0; i < target->variants.count; i++) {
        Planner planner = {.target = target,
                           .spec = spec,
                           .variant = &target->variants.items[i],
                           .map = target->variants.items[i].places,
                           .error = error,
                           .axes = plan->variants[i].axes,
                           .rank = target->src_rank};
        if (!plan_variant(&planner, &plan->variants[i])) {
            return NULL;
        }
        if (i > 0 && planner.rank != plan->rank) {
            refuse(&planner, "which axis holds the channels depends on the sizes");
            return NULL;
        }
        plan->rank = planner.rank;
    }
    return plan;
}

const char *stitch_description(const Target *target, const StitchPlan *plan) {
    static const char *const BLENDS[] = {[BLEND_AVERAGE] = "averaged",
                                         [BLEND_HANN] = "weighted by a Hann window",
                                         [BLEND_GAUSSIAN] = "weighted by a Gaussian window"};
    Sym image[MAX_RANK + 1];
    Sym tile[MAX_RANK + 1];
    int tile_rank = 0;
    for (int a = 0; a < plan->rank; a++) {
        const StitchAxis *axis = &plan->variants[0].axes[a];
        image[axis->place] = axis->length;
        if (axis->order) {
            tile[tile_rank++] = axis->size;
        }
    }
    return str_format(
        target->arena,
        "Stitching blends the model's outputs, each %s, into an image of %s. Overlaps "
        "are %s, padding is cropped, and what no window covers is %g.",
        sym_list_text(target->arena, tile, tile_rank),
        sym_list_text(target->arena, image, plan->rank), BLENDS[target->spec->stitch.blend],
        target->spec->stitch.fill);
}
