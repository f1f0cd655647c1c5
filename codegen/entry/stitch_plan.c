#include "codegen/entry/stitch_plan.h"

enum {
    NO_AXIS = -1
};

typedef struct {
    const Target *target;
    const StitchSpec *spec;
    const Variant *variant;
    const IndexMap *map;
    Error *error;
    StitchAxis *axes; /* in the input's order, until they are sorted */
    int rank;
} Planner;

static bool refuse(const Planner *planner, const char *reason) {
    return stitch_refuse(planner->target, planner->error, reason);
}

static Sym number(const Planner *planner, Wide value) {
    return sym_int(target_pool(planner->target), value);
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
        if (stitch_is_named_channel(planner->target, a)) {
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
    planner->axes[at] = stitch_axis_new(channels);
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
    if (!stitch_grid_find(planner->target, variant, planner->axes, planner->error) ||
        !fit_to_model(planner)) {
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
