/* A loop's tiles over the input, on one axis or two, with their overlaps and holes. */
#include <math.h>

#include "cli/report/html/frame.h"
#include "cli/report/tiles.h"

enum {
    THINNEST_HOLE = 2, /* pixels; one lost row matters */
    MOST_EDGES = 64    /* more would hide what is under them */
};

typedef struct {
    const TiledAxis *axis; /* NULL for the side that runs down in a picture of one axis */
    const char *name;
    double pixels;
} TiledSide;

/* Tiles are cut off where they reach into padding. */
static double pixel_of(const TiledSide *side, int64_t position) {
    return side->pixels * fmin(fmax((double)position / (double)side->axis->length, 0), 1);
}

/* These draw along x. For the side that runs down, they are mirrored in the diagonal. */
typedef void Layer(Text *text, const TiledSide *side, double breadth);

static void add_strip(Text *text, const char *paint, double from, double width, double breadth) {
    text_add_format(text, "<rect class=\"%s\" x=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>\n", paint,
                    from, width, breadth);
}

static void add_overlaps(Text *text, const TiledSide *side, double breadth) {
    for (size_t i = 0; i < side->axis->overlaps.count; i++) {
        Stretch overlap = side->axis->overlaps.items[i];
        double from = pixel_of(side, overlap.start);
        add_strip(text, "r3", from, pixel_of(side, overlap.end) - from, breadth);
    }
}

static void add_holes(Text *text, const TiledSide *side, double breadth) {
    for (size_t i = 0; i < side->axis->holes.count; i++) {
        Stretch hole = side->axis->holes.items[i];
        double from = pixel_of(side, hole.start);
        double width = fmax(pixel_of(side, hole.end) - from, THINNEST_HOLE);
        add_strip(text, "lost", fmin(from, side->pixels - width), width, breadth);
    }
}

static void add_bars(Text *text, const TiledSide *side, double breadth) {
    Bands spans = {0};
    for (size_t i = 0; i < side->axis->tiles.count; i++) {
        Stretch tile = side->axis->tiles.items[i];
        VEC_PUSH(text->arena, spans,
                 (Band){pixel_of(side, tile.start), pixel_of(side, tile.end), 1});
    }
    add_span_marks(text, spans, breadth, spans.count <= MOST_EDGES);
}

static void add_layer(Text *text, Layer *layer, const TiledSide *across, const TiledSide *down) {
    layer(text, across, down->pixels);
    if (down->axis) {
        text_add(text, "<g transform=\"matrix(0 1 1 0 0 0)\">\n");
        layer(text, down, across->pixels);
        text_add(text, "</g>\n");
    }
}

static FrameSide frame_side(TiledSide side) {
    int64_t length = side.axis ? side.axis->length : 0;
    return (FrameSide){side.name, length, (double)length, 0};
}

static void add_drawing(Text *text, TiledSide across, TiledSide down) {
    Frame frame = {frame_side(across), frame_side(down)};
    frame_open(text, &frame, "Tiles over the input");
    across.pixels = frame.across.pixels;
    down.pixels = frame.down.pixels;
    add_strip(text, "r0", 0, across.pixels, down.pixels);
    add_layer(text, add_overlaps, &across, &down);
    add_layer(text, add_holes, &across, &down);
    add_layer(text, add_bars, &across, &down);
    frame_close(text, &frame);
    text_add(text, "<p class=\"keys\">");
    add_key(text, "r0", "in one tile");
    if (across.axis->overlaps.count > 0 || (down.axis && down.axis->overlaps.count > 0)) {
        add_key(text, "r3", "in several");
    }
    if (across.axis->holes.count > 0 || (down.axis && down.axis->holes.count > 0)) {
        add_key(text, "lost", "in no tile");
    }
    text_add(text, "</p>\n");
}

bool add_tile_picture(Text *text, const Figures *figures) {
    const TiledAxis *axes = tiled_axes_of(figures);
    int rank = axes ? figures->overview->steps.items[0].step->tensor.shape.rank : 0;
    TiledSide across = {0};
    TiledSide down = {0};
    for (int axis = 0; axis < rank; axis++) {
        if (axes[axis].is_cut && axes[axis].length > 0) {
            down = across;
            across = (TiledSide){.axis = &axes[axis], .name = axis_name(figures, axis)};
        }
    }
    if (!across.axis) {
        return false;
    }
    text_add(text, "<figure><h3>Tiles over the input</h3>\n");
    add_drawing(text, across, down);
    text_add(text, "<figcaption class=\"soft\">");
    for (int axis = 0; axis < rank; axis++) {
        bool is_drawn = &axes[axis] == across.axis || &axes[axis] == down.axis;
        if (axes[axis].is_cut) {
            add_axis_caption(text, axis_name(figures, axis),
                             tiled_axis_text(text->arena, &axes[axis]), is_drawn);
        }
    }
    text_add(text, "</figcaption></figure>\n");
    return true;
}
