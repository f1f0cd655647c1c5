/* What the pictures of windows and of a loop's tiles share: their size, labels and marks. */
#ifndef MULLION_CLI_REPORT_HTML_FRAME_H
#define MULLION_CLI_REPORT_HTML_FRAME_H

#include "cli/report/html/html.h"
#include "cli/report/html/ruler.h"

typedef struct {
    const char *name; /* NULL for the side that runs down in a picture of one axis */
    int64_t length;
    double extent; /* the positions that are drawn */
    double pixels;
} FrameSide;

typedef struct {
    FrameSide across, down;
} Frame;

/* Sets the pixels of both sides, and opens the drawing. */
void frame_open(Text *text, Frame *frame, const char *description);

/* Labels the sides, and closes the drawing. */
void frame_close(Text *text, const Frame *frame);

/* A bar above the picture for each span, and with `has_edges` lines across it at their ends. */
void add_span_marks(Text *text, Bands spans, double breadth, bool has_edges);

/* A line of the caption. */
void add_axis_caption(Text *text, const char *name, const char *caption, bool is_drawn);

#endif
