#include "cli/report/html/frame.h"

#include <math.h>

enum {
    WIDEST = 380,
    TALLEST = 250,
    SMALLEST = 120,
    STRIP_HEIGHT = 56,
    LANES = 4, /* for the marks of spans that overlap */
    LANE_PIXELS = 5,
    MARGIN = LANES * LANE_PIXELS + 4,
    VIEW_WIDTH = 480
};

/* To scale, unless that would leave one side too short to read. */
static void set_size(FrameSide *across, FrameSide *down) {
    if (!down->name) {
        across->pixels = VIEW_WIDTH - 2;
        down->pixels = STRIP_HEIGHT;
        return;
    }
    double scale = fmin(WIDEST / across->extent, TALLEST / down->extent);
    across->pixels = fmax(across->extent * scale, SMALLEST);
    down->pixels = fmax(down->extent * scale, SMALLEST);
}

void frame_open(Text *text, Frame *frame, const char *description) {
    set_size(&frame->across, &frame->down);
    text_add_format(text, "<svg viewBox=\"-%d -%d %d %.0f\" role=\"img\" aria-label=\"%s\">\n",
                    frame->down.name ? MARGIN : 1, MARGIN, VIEW_WIDTH,
                    frame->down.pixels + MARGIN + 20, description);
}

static void add_label(Text *text, double x, double y, const char *attributes, const char *raw) {
    text_add_format(text, "<text x=\"%.1f\" y=\"%.1f\"%s>%s</text>\n", x, y, attributes,
                    escape_xml(text->arena, raw));
}

void frame_close(Text *text, const Frame *frame) {
    const FrameSide *across = &frame->across;
    const FrameSide *down = &frame->down;
    double below = down->pixels + 16;
    add_label(text, 0, below, "", "0");
    add_label(text, across->pixels / 2, below, " class=\"name\" text-anchor=\"middle\"",
              across->name);
    add_label(text, across->pixels, below, " text-anchor=\"end\"",
              str_from_wide(text->arena, across->length));
    if (down->name) {
        double right = across->pixels + 7;
        add_label(text, right, 10, "", "0");
        add_label(text, right, down->pixels / 2 + 4, " class=\"name\"", down->name);
        add_label(text, right, down->pixels, "", str_from_wide(text->arena, down->length));
    }
    text_add(text, "</svg>\n");
}

void add_span_marks(Text *text, Bands spans, double breadth, bool has_edges) {
    size_t lanes = 1;
    while (lanes < LANES && lanes < spans.count &&
           spans.items[lanes].from < spans.items[0].to - 1e-6) {
        lanes++;
    }
    text_add(text, "<path class=\"spans\" d=\"");
    for (size_t i = 0; i < spans.count; i++) {
        Band band = spans.items[i];
        text_add_format(text, "M%.1f -%zuH%.1f", band.from + 0.8, (i % lanes + 1) * LANE_PIXELS + 1,
                        fmax(band.to - 0.8, band.from + 1.5));
    }
    text_add(text, "\"/>\n<path class=\"edges\" d=\"");
    for (size_t i = 0; has_edges && i < spans.count; i++) {
        text_add_format(text, "M%.1f 0V%.1fM%.1f 0V%.1f", spans.items[i].from, breadth,
                        spans.items[i].to, breadth);
    }
    text_add(text, "\"/>\n");
}

void add_axis_caption(Text *text, const char *name, const char *caption, bool is_drawn) {
    text_add_format(text, "<p><b>%s</b>: %s%s</p>\n", escape_xml(text->arena, name), caption,
                    is_drawn ? "" : " (not drawn)");
}
