/* A loop's tiles over the input, on one axis or two, with their overlaps and holes. */
#include <math.h>

#include "cli/report/html/html.h"
#include "cli/report/tiles.h"

enum {
    WIDEST = 380,
    TALLEST = 250,
    SMALLEST = 120,
    STRIP_HEIGHT = 56,
    LANES = 4, /* for the marks of tiles that overlap */
    LANE_PIXELS = 5,
    MARGIN = LANES * LANE_PIXELS + 4,
    VIEW_WIDTH = 480,
    THINNEST_HOLE = 2, /* pixels; one lost row matters */
    MOST_EDGES = 64    /* more would hide what is under them */
};

typedef struct {
    const TiledAxis *axis; /* NULL for the side that runs down in a picture of one axis */
    const char *name;
    double pixels;
} Side;

/* Tiles are cut off where they reach into padding. */
static double pixel_of(const Side *side, int64_t position) {
    return side->pixels * fmin(fmax((double)position / (double)side->axis->length, 0), 1);
}

/* These draw along x. For the side that runs down, they are mirrored in the diagonal. */
typedef void Layer(Text *text, const Side *side, double breadth);

static void add_strip(Text *text, const char *paint, double from, double width, double breadth) {
    text_add_format(text, "<rect class=\"%s\" x=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>\n", paint,
                    from, width, breadth);
}

static void add_overlaps(Text *text, const Side *side, double breadth) {
    for (size_t i = 0; i < side->axis->overlaps.count; i++) {
        Stretch overlap = side->axis->overlaps.items[i];
        double from = pixel_of(side, overlap.start);
        add_strip(text, "r3", from, pixel_of(side, overlap.end) - from, breadth);
    }
}

static void add_holes(Text *text, const Side *side, double breadth) {
    for (size_t i = 0; i < side->axis->holes.count; i++) {
        Stretch hole = side->axis->holes.items[i];
        double from = pixel_of(side, hole.start);
        double width = fmax(pixel_of(side, hole.end) - from, THINNEST_HOLE);
        add_strip(text, "lost", fmin(from, side->pixels - width), width, breadth);
    }
}

static void add_bars(Text *text, const Side *side, double breadth) {
    Stretches tiles = side->axis->tiles;
    size_t lanes = 1;
    while (lanes < LANES && lanes < tiles.count && tiles.items[lanes].start < tiles.items[0].end) {
        lanes++;
    }
    text_add(text, "<path class=\"spans\" d=\"");
    for (size_t i = 0; i < tiles.count; i++) {
        double from = pixel_of(side, tiles.items[i].start);
        text_add_format(text, "M%.1f -%zuH%.1f", from + 0.8, (i % lanes + 1) * LANE_PIXELS + 1,
                        fmax(pixel_of(side, tiles.items[i].end) - 0.8, from + 1.5));
    }
    text_add(text, "\"/>\n<path class=\"edges\" d=\"");
    for (size_t i = 0; tiles.count <= MOST_EDGES && i < tiles.count; i++) {
        text_add_format(text, "M%.1f 0V%.1fM%.1f 0V%.1f", pixel_of(side, tiles.items[i].start),
                        breadth, pixel_of(side, tiles.items[i].end), breadth);
    }
    text_add(text, "\"/>\n");
}

static void add_layer(Text *text, Layer *layer, const Side *across, const Side *down) {
    layer(text, across, down->pixels);
    if (down->axis) {
        text_add(text, "<g transform=\"matrix(0 1 1 0 0 0)\">\n");
        layer(text, down, across->pixels);
        text_add(text, "</g>\n");
    }
}

static void add_label(Text *text, double x, double y, const char *attributes, const char *raw) {
    text_add_format(text, "<text x=\"%.1f\" y=\"%.1f\"%s>%s</text>\n", x, y, attributes,
                    escape_xml(text->arena, raw));
}

static void add_labels(Text *text, const Side *across, const Side *down) {
    double below = down->pixels + 16;
    add_label(text, 0, below, "", "0");
    add_label(text, across->pixels / 2, below, " class=\"name\" text-anchor=\"middle\"",
              across->name);
    add_label(text, across->pixels, below, " text-anchor=\"end\"",
              str_from_wide(text->arena, across->axis->length));
    if (down->axis) {
        double right = across->pixels + 7;
        add_label(text, right, 10, "", "0");
        add_label(text, right, down->pixels / 2 + 4, " class=\"name\"", down->name);
        add_label(text, right, down->pixels, "", str_from_wide(text->arena, down->axis->length));
    }
}

static void add_drawing(Text *text, Side across, Side down) {
    across.pixels = VIEW_WIDTH - 2;
    down.pixels = STRIP_HEIGHT;
    if (down.axis) {
        double width = (double)across.axis->length;
        double height = (double)down.axis->length;
        double scale = fmin(WIDEST / width, TALLEST / height);
        across.pixels = fmax(width * scale, SMALLEST);
        down.pixels = fmax(height * scale, SMALLEST);
    }
    text_add_format(
        text,
        "<svg viewBox=\"-%d -%d %d %.0f\" role=\"img\" aria-label=\"Tiles over the input\">\n",
        down.axis ? MARGIN : 1, MARGIN, VIEW_WIDTH, down.pixels + MARGIN + 20);
    add_strip(text, "r0", 0, across.pixels, down.pixels);
    add_layer(text, add_overlaps, &across, &down);
    add_layer(text, add_holes, &across, &down);
    add_layer(text, add_bars, &across, &down);
    add_labels(text, &across, &down);
    text_add(text, "</svg>\n<p class=\"keys\">");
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
    Side across = {0};
    Side down = {0};
    for (int axis = 0; axis < rank; axis++) {
        if (axes[axis].is_cut && axes[axis].length > 0) {
            down = across;
            across = (Side){.axis = &axes[axis], .name = axis_name(figures, axis)};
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
            text_add_format(
                text, "<p><b>%s</b>: %s%s</p>\n", escape_xml(text->arena, axis_name(figures, axis)),
                tiled_axis_text(text->arena, &axes[axis]), is_drawn ? "" : " (not drawn)");
        }
    }
    text_add(text, "</figcaption></figure>\n");
    return true;
}
