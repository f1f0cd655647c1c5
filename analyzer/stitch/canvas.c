#include "analyzer/stitch/canvas.h"

#include "analyzer/sym/print.h"

enum {
    NO_AXIS = -1,
    MOST_REPEATS = 8 /* a longer pixel fills a vector by itself */
};

typedef struct {
    const StitchRequest *request;
    const StitchSpec *spec;
    Canvas *canvas; /* its axes are in the input's order, until they are sorted */
} Planner;

static bool refuse(const Planner *planner, const char *reason, const char *help) {
    return stitch_refuse(planner->request, reason, help);
}

static void require(const Planner *planner, Sym condition, const char *reason, const char *help) {
    if (!sym_is_true(condition)) {
        VEC_PUSH(planner->request->arena, planner->canvas->requirements,
                 (Requirement){condition, reason, help});
    }
}

static Sym number(const Planner *planner, Wide value) {
    return sym_int(path_pool(planner->request->path), value);
}

static bool is_scaled(const StitchSpec *spec) {
    return spec->scale.numerator != spec->scale.denominator;
}

/* Among the axes that every window holds whole: the one named so, the one that is longer than 1, or
 * the last. `doubtful` is set if there are others that could be the channels, or be spatial. */
static int channel_axis(const Planner *planner, bool *doubtful) {
    int found = NO_AXIS;
    int long_axes = 0;
    for (int a = 0; a < planner->canvas->rank; a++) {
        const StitchAxis *axis = &planner->canvas->axes[a];
        if (axis->blends || axis->window || (!axis->order && !sym_is_int(axis->length, 1))) {
            continue;
        }
        if (axis->role == ROLE_CHANNELS) {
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
    const Shape *shape = &planner->request->result->tensor.shape;
    const IndexMap *map = planner->canvas->grid.map;
    int axis = planner->request->window_axes;
    while (axis < shape->rank && !sym_is_int(shape->sizes[axis], 1)) {
        axis++;
    }
    int order = 1;
    for (size_t i = 0; axis < shape->rank && i < map->loops.count; i++) {
        order += map->loops.items[i].axis < axis ? 2 : 0;
    }
    return order;
}

static bool change_channels(const Planner *planner, int at) {
    const StitchRequest *request = planner->request;
    Canvas *canvas = planner->canvas;
    Sym channels =
        trace_integer(request->trace, planner->spec->channels, request->path, request->error);
    if (!channels || !path_proves(request->path, sym_gt_int(channels, 0))) {
        return refuse(planner, "`channels` must be at least 1", NULL);
    }
    int order = at == NO_AXIS ? 0 : canvas->axes[at].order;
    if (at == NO_AXIS) {
        /* A new axis, in front of the first that a window spans. */
        at = 0;
        while (!canvas->axes[at].blends && !canvas->axes[at].order) {
            at++;
        }
        for (int a = canvas->rank++; a > at; a--) {
            canvas->axes[a] = canvas->axes[a - 1];
        }
    }
    canvas->axes[at] = stitch_axis_new(channels);
    canvas->axes[at].size = channels;
    canvas->axes[at].order = order ? order : order_of_single_channel(planner);
    canvas->channel_axis = at;
    return true;
}

/*
 * With a scale of 1/4, an element of the output is a cell of 4 of the input's. The cells are laid
 * where the windows have them, and the image is those that hold any of the input: if 6 elements of
 * padding come before 20 of data, the first cell starts 2 early, and there are 6.
 */
static void scale_axis(const Planner *planner, StitchAxis *axis) {
    Arena *arena = planner->request->arena;
    Path *path = planner->request->path;
    Wide times = planner->spec->scale.numerator;
    Sym cell = number(planner, planner->spec->scale.denominator);
    Sym first = sym_mul_int(stitch_axis_start(axis, number(planner, 0)), times);
    Sym early = path_mod(path, sym_neg(first), cell);
    Sym start = sym_add(sym_mul_int(axis->start, times), early);
    Sym size = sym_mul_int(axis->size, times);
    Sym margin = sym_mul_int(axis->margin, times);
    const char *multiple = sym_text(cell);
    require(
        planner, sym_eq_int(sym_mod(size, cell), 0),
        str_format(arena, "at this `scale`, a window's size must be a multiple of %s", multiple),
        NULL);
    require(planner, sym_eq_int(sym_mod(margin, cell), 0),
            str_format(arena, "at this `scale`, `margin` must be a multiple of %s", multiple),
            NULL);
    require(
        planner, sym_eq_int(sym_mod(start, cell), 0),
        str_format(arena, "at this `scale`, windows must start a multiple of %s apart", multiple),
        "make the step such a multiple, and use edge='pad' or pad the axis to one");
    axis->start = sym_floor_div(start, cell);
    axis->size = sym_floor_div(size, cell);
    axis->margin = sym_floor_div(margin, cell);
    axis->low = sym_floor_div(sym_add(sym_mul_int(axis->low, times), early), cell);
    axis->high = sym_ceil_div(sym_add(sym_mul_int(axis->high, times), early), cell);
    axis->length = sym_ceil_div(sym_add(sym_mul_int(axis->length, times), early), cell);
}

static bool fit_axis(const Planner *planner, StitchAxis *axis) {
    const StitchSpec *spec = planner->spec;
    if (is_scaled(spec) || spec->margin > 0) {
        require(planner, sym_eq_int(axis->step, 1),
                "a dilated window can have neither `scale` nor `margin`", NULL);
    }
    require(planner, sym_gt_int(axis->size, (Wide)2 * spec->margin),
            "`margin` leaves nothing of a window", NULL);
    if (is_scaled(spec) && !axis->order) {
        return refuse(planner, "`scale` needs windows of at least two elements on each axis", NULL);
    }
    axis->margin = number(planner, spec->margin);
    scale_axis(planner, axis);
    return true;
}

static bool any_blends(const StitchGrid *grid) {
    bool any = false;
    for (int a = 0; a < grid->rank; a++) {
        any = any || grid->axes[a].blends;
    }
    return any;
}

/* Where nothing is cut, as in a letterbox, the model sees the whole picture as one window. Only
 * the names tell the picture's axes from its channels, which matters once the model changes one. */
static bool take_whole_picture(const Planner *planner) {
    StitchGrid *grid = &planner->canvas->grid;
    int spanned = 0;
    for (int a = 0; a < grid->rank; a++) {
        StitchAxis *axis = &grid->axes[a];
        if (axis->window && axis->role == ROLE_CHANNELS) {
            return refuse(planner, "each channel counts as a window of its own",
                          "add a batch axis with `x[None]`");
        }
        axis->blends = axis->order && axis->role == ROLE_SPATIAL;
        spanned += axis->order != 0;
    }
    if (any_blends(grid)) {
        return true;
    }
    if (spanned > 1 && (planner->spec->channels || is_scaled(planner->spec))) {
        return refuse(planner, "nothing shows which axes are the picture's, and which the channels",
                      "name them under `axes`, as in [h, w, c]");
    }
    for (int a = 0; a < grid->rank; a++) {
        grid->axes[a].blends = grid->axes[a].order && !grid->axes[a].is_mixed;
    }
    return any_blends(grid) || refuse(planner, "a window spans no axis of the input", NULL);
}

static bool fit_to_model(const Planner *planner) {
    const StitchSpec *spec = planner->spec;
    Canvas *canvas = planner->canvas;
    if (!any_blends(&canvas->grid) && !take_whole_picture(planner)) {
        return false;
    }
    canvas->rank = canvas->grid.rank;
    for (int a = 0; a < canvas->rank; a++) {
        canvas->axes[a] = canvas->grid.axes[a];
        if (canvas->axes[a].blends && !fit_axis(planner, &canvas->axes[a])) {
            return false;
        }
    }
    bool doubtful = false;
    int channels = channel_axis(planner, &doubtful);
    if (doubtful && (spec->channels || is_scaled(spec))) {
        return refuse(planner, "several axes could hold the channels; name one `c` under `axes`",
                      NULL);
    }
    return !spec->channels || change_channels(planner, channels);
}

/* Whether the windows take the axis's places one at a time, all of them and in order. */
static bool is_stepped_through(const StitchAxis *axis) {
    return !axis->order && axis->start == axis->window && axis->count == axis->length;
}

/* Goes through the axes from the one whose windows change most slowly, and gives the place of the
 * one that bands move along. */
static int shape_band(const Planner *planner) {
    Canvas *canvas = planner->canvas;
    const IndexMap *map = canvas->grid.map;
    int fallback = NO_AXIS;
    for (int a = canvas->rank; a-- > 0;) {
        canvas->axes[a].band_length = canvas->axes[a].length;
        fallback = canvas->axes[a].blends ? a : fallback;
    }
    for (size_t loop = 0; loop < map->loops.count; loop++) {
        for (int a = 0; a < canvas->rank; a++) {
            StitchAxis *axis = &canvas->axes[a];
            if (!axis->window || axis->first_loop != loop) {
                continue;
            }
            if (!axis->blends && is_stepped_through(axis)) {
                axis->band_length = number(planner, 1);
                continue;
            }
            if (axis->trend == TREND_RISING) {
                Sym span = sym_add_int(sym_mul(sym_add_int(axis->size, -1), axis->step), 1);
                axis->band_length = sym_min(span, axis->length);
            }
            return a;
        }
    }
    return fallback;
}

static void sort_as_tile(Canvas *canvas) {
    StitchAxis *axes = canvas->axes;
    for (int a = 1; a < canvas->rank; a++) {
        for (int b = a; b > 0 && axes[b - 1].order > axes[b].order; b--) {
            StitchAxis moved = axes[b];
            axes[b] = axes[b - 1];
            axes[b - 1] = moved;
        }
    }
}

static void lay_out(const Planner *planner) {
    Canvas *canvas = planner->canvas;
    StitchAxis *axes = canvas->axes;
    int band_place = shape_band(planner);
    int row_place = NO_AXIS;
    canvas->image_len = canvas->tile_len = canvas->band_len = number(planner, 1);
    canvas->scratch_len = canvas->tile_origin = number(planner, 0);
    for (int a = canvas->rank; a-- > 0;) {
        axes[a].place = a;
        axes[a].stride = canvas->image_len;
        axes[a].band_stride = canvas->band_len;
        canvas->image_len = sym_mul(canvas->image_len, axes[a].length);
        canvas->band_len = sym_mul(canvas->band_len, axes[a].band_length);
        row_place = row_place == NO_AXIS && axes[a].blends ? a : row_place;
    }
    sort_as_tile(canvas);
    for (int a = canvas->rank; a-- > 0;) {
        StitchAxis *axis = &axes[a];
        Sym span = sym_mul(canvas->tile_len, axis->size);
        axis->tile_stride = axis->reversed ? sym_neg(canvas->tile_len) : canvas->tile_len;
        if (axis->reversed) {
            canvas->tile_origin = sym_add(canvas->tile_origin, sym_sub(span, canvas->tile_len));
        }
        axis->weights_at = canvas->scratch_len;
        axis->sums_at = sym_add(canvas->scratch_len, axis->size);
        canvas->tile_len = span;
        canvas->scratch_len = sym_add(axis->sums_at, axis->length);
        canvas->band_axis = axis->place == band_place ? a : canvas->band_axis;
        canvas->row_axis = axis->place == row_place ? a : canvas->row_axis;
    }
    const StitchAxis *row = &axes[canvas->row_axis];
    bool is_short = sym_is_constant(row->stride) && sym_value(row->stride) <= MOST_REPEATS;
    canvas->row_repeats = is_short ? (int)sym_value(row->stride) : 1;
    canvas->row_at = canvas->scratch_len;
    canvas->scratch_len = sym_add(canvas->row_at, sym_mul_int(row->size, canvas->row_repeats));
}

/* Axes that a window has flattened into one stay so. One that it has split becomes whole. */
static Shape tile_shape(const Planner *planner) {
    const Canvas *canvas = planner->canvas;
    const Shape *result = &planner->request->result->tensor.shape;
    Shape shape = {0};
    if (!planner->spec->channels && !is_scaled(planner->spec)) {
        for (int axis = planner->request->window_axes; axis < result->rank; axis++) {
            shape.sizes[shape.rank++] = result->sizes[axis];
        }
        return shape;
    }
    int previous = NO_AXIS;
    for (int a = 0; a < canvas->rank; a++) {
        const StitchAxis *axis = &canvas->axes[a];
        if (!axis->order) {
            continue;
        }
        bool has_loop = axis->order % 2 == 0;
        int own = has_loop ? canvas->grid.map->loops.items[axis->order / 2 - 1].axis : NO_AXIS;
        if ((has_loop && own == previous) || shape.rank == MAX_RANK) {
            shape.sizes[shape.rank - 1] = sym_mul(shape.sizes[shape.rank - 1], axis->size);
        } else {
            shape.sizes[shape.rank++] = axis->size;
        }
        previous = own;
    }
    return shape;
}

const Canvas *canvas_of(const StitchRequest *request) {
    const StitchSpec *spec = &request->spec->stitch;
    Canvas *canvas = ARENA_NEW(request->arena, Canvas);
    Planner planner = {request, spec, canvas};
    canvas->channel_axis = NO_AXIS;
    if (!stitch_grid_find(request, &canvas->grid) || !fit_to_model(&planner)) {
        return NULL;
    }
    lay_out(&planner);
    canvas->tile_shape = tile_shape(&planner);
    const Tensor *result = &request->result->tensor;
    DType usual = result->dtype == DTYPE_FLOAT64 ? DTYPE_FLOAT64 : DTYPE_FLOAT32;
    canvas->tile_dtype = spec->has_dtype ? spec->dtype : usual;
    canvas->image_dtype = canvas->tile_dtype == DTYPE_FLOAT64 ? DTYPE_FLOAT64 : DTYPE_FLOAT32;
    Sym windows = sym_product(path_pool(request->path), result->shape.sizes, request->window_axes);
    Wide limit = (Wide)1 << 59;
    require(&planner,
            sym_and(sym_lt_int(sym_mul(canvas->tile_len, windows), limit),
                    sym_lt_int(canvas->image_len, limit)),
            "the bytes of the image or of its tiles may not fit in 63 bits", NULL);
    return canvas;
}
