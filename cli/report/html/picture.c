/* The windows over the input, on one axis or two: how often each part is read, if at all. */
#include <math.h>

#include "cli/report/html/frame.h"

enum {
    SHADES = 6
};

typedef struct {
    Text *text;
    size_t number;
    Ruler across, down; /* `down` has no profile in a picture of one axis */
    double most_reads;
    struct {
        Wide fewest, most;
    } shades[SHADES]; /* the reads that each has stood for */
    bool has_lost, has_patchy;
} Picture;

static const char *shade_name(int shade) {
    return (const char *const[SHADES]){"r0", "r1", "r2", "r3", "r4", "r5"}[shade];
}

static const char *paint_for(Picture *picture, int64_t across, int64_t down) {
    if (across == READS_NONE || down == READS_NONE) {
        picture->has_lost = true;
        return "lost";
    }
    if (across == READS_PATCHY || down == READS_PATCHY) {
        picture->has_patchy = true;
        return "some";
    }
    Wide reads = wide_mul(across, down);
    int shade = (int)fmin(
        ceil((SHADES - 1) * log((double)reads) / log(fmax(picture->most_reads, 4)) - 1e-9),
        SHADES - 1);
    Wide fewest = picture->shades[shade].fewest;
    picture->shades[shade].fewest = fewest ? wide_min(fewest, reads) : reads;
    picture->shades[shade].most = wide_max(picture->shades[shade].most, reads);
    return shade_name(shade);
}

/* One pixel tall, to be stretched. */
static const char *row_of(Picture *picture, Bands across, int64_t down) {
    Text row = {.arena = picture->text->arena};
    for (size_t i = 0; i < across.count;) {
        Band band = across.items[i];
        const char *paint = paint_for(picture, band.reads, down);
        for (i++; i < across.count && across.items[i].from == band.to &&
                  str_equal(paint, paint_for(picture, across.items[i].reads, down));
             i++) {
            band.to = across.items[i].to;
        }
        text_add_format(&row, "<rect class=\"%s\" x=\"%.1f\" width=\"%.1f\" height=\"1\"/>", paint,
                        band.from, band.to - band.from + 0.1);
    }
    return text_string(&row);
}

/* Rows with the same reads are alike, so each is written once and used again. */
static void add_cells(Picture *picture) {
    Text *text = picture->text;
    Bands across = ruler_reads(text->arena, &picture->across);
    Bands down = {&(Band){0, picture->down.pixels, 1}, 1, 1};
    down = picture->down.profile ? ruler_reads(text->arena, &picture->down) : down;
    text_add(text, "<g class=\"cells\">\n");
    for (size_t i = 0; i < down.count; i++) {
        Band band = down.items[i];
        size_t first = 0;
        while (down.items[first].reads != band.reads) {
            first++;
        }
        text_add_format(text, "<g transform=\"matrix(1 0 0 %.1f 0 %.1f)\">",
                        band.to - band.from + 0.1, band.from);
        if (first == i) {
            text_add_format(text, "<g id=\"row-%zu-%zu\">%s</g></g>\n", picture->number, i,
                            row_of(picture, across, band.reads));
        } else {
            text_add_format(text, "<use href=\"#row-%zu-%zu\"/></g>\n", picture->number, first);
        }
    }
    text_add(text, "</g>\n");
}

static bool is_padded(const Ruler *ruler) {
    return ruler->profile && (ruler->profile->pad_before > 0 || ruler->profile->pad_after > 0);
}

/* The rest draws along x. For the axis that runs down, it is mirrored in the diagonal. */
static void add_padding(Picture *picture, const Ruler *ruler, double breadth) {
    double edges[] = {0, ruler_pixel(ruler, 0), ruler_pixel(ruler, (double)ruler->profile->length),
                      ruler->pixels};
    for (size_t i = 0; i < COUNT_OF(edges); i += 2) {
        if (edges[i + 1] - edges[i] > 1e-6) {
            text_add_format(picture->text,
                            "<rect style=\"fill:url(#hatch-%zu)\" x=\"%.1f\" width=\"%.1f\" "
                            "height=\"%.1f\"/>\n",
                            picture->number, edges[i], fmax(edges[i + 1] - edges[i], 2), breadth);
        }
    }
}

static Bands add_axis(Picture *picture, const Ruler *ruler, double breadth) {
    Bands windows = ruler_windows(picture->text->arena, ruler);
    add_padding(picture, ruler, breadth);
    add_span_marks(picture->text, windows, breadth, true);
    return windows;
}

static void add_break(Text *text, const Ruler *ruler, double breadth) {
    if (ruler_is_broken(ruler)) {
        double at = ruler_pixel(ruler, (double)ruler->skip_from);
        text_add_format(
            text,
            "<rect style=\"fill:var(--card)\" x=\"%.1f\" y=\"-1\" width=\"%d\" height=\"%.1f\"/>"
            "<path class=\"hatch\" stroke-dasharray=\"2 4\" d=\"M%.1f 0V%.1f\"/>\n",
            at + 0.5, BREAK_PIXELS - 1, breadth + 2, at + BREAK_PIXELS / 2.0, breadth);
    }
}

static void add_outline(Text *text, Band across, Band down) {
    text_add_format(text, "<path class=\"outline\" d=\"M%.1f %.1fH%.1fV%.1fH%.1fz\"/>\n",
                    across.from, down.from, across.to, down.to, across.from);
}

static void add_marks(Picture *picture) {
    Text *text = picture->text;
    double height = picture->down.pixels;
    Bands across = add_axis(picture, &picture->across, height);
    Bands down = {0};
    if (picture->down.profile) {
        text_add(text, "<g transform=\"matrix(0 1 1 0 0 0)\">\n");
        down = add_axis(picture, &picture->down, picture->across.pixels);
        add_break(text, &picture->down, picture->across.pixels);
        text_add(text, "</g>\n");
    }
    add_break(text, &picture->across, height);
    if (across.count > 0 && down.count > 0) {
        add_outline(text, across.items[0], down.items[0]);
        add_outline(text, across.items[across.count - 1], down.items[down.count - 1]);
    }
}

static void add_keys(const Picture *picture) {
    Text *text = picture->text;
    text_add(text, "<p class=\"keys\">");
    for (int shade = 0; shade < SHADES; shade++) {
        Wide fewest = picture->shades[shade].fewest;
        Wide most = picture->shades[shade].most;
        const char *from = fewest < most ? str_format(text->arena, "%s&ndash;",
                                                      str_from_count(text->arena, fewest))
                                         : "";
        if (most > 0) {
            add_key(text, shade_name(shade),
                    str_format(text->arena, "%s%s read%s", from, str_from_count(text->arena, most),
                               str_plural(most)));
        }
    }
    if (picture->has_patchy) {
        add_key(text, "some", "partly unread");
    }
    if (picture->has_lost) {
        add_key(text, "lost", "never read");
    }
    if (is_padded(&picture->across) || is_padded(&picture->down)) {
        add_key(text, "padding", "padding");
    }
    text_add(text, "</p>\n");
}

static FrameSide side_of(const Ruler *ruler, const char *name) {
    return name ? (FrameSide){name, ruler->profile->length, ruler_extent(ruler), 0}
                : (FrameSide){0};
}

static void add_drawing(Picture *picture, const char *across_name, const char *down_name) {
    Text *text = picture->text;
    Frame frame = {side_of(&picture->across, across_name), side_of(&picture->down, down_name)};
    frame_open(text, &frame, "Windows over the input");
    picture->across.pixels = frame.across.pixels;
    picture->down.pixels = frame.down.pixels;
    text_add_format(
        text,
        "<pattern id=\"hatch-%zu\" width=\"4\" height=\"4\" patternUnits=\"userSpaceOnUse\">"
        "<path class=\"hatch\" d=\"M0 4 4 0\"/></pattern>\n",
        picture->number);
    add_cells(picture);
    add_marks(picture);
    frame_close(text, &frame);
    add_keys(picture);
}

static int interest_of(const AxisProfile *profile) {
    if (profile->windowed) {
        return 2;
    }
    return profile->known && (profile->unread > 0 || profile->most > 1 || profile->pad_before > 0 ||
                              profile->pad_after > 0);
}

/* The last of the most interesting axes that can be drawn, or -1. */
static int pick_axis(const AxisProfile *profiles, int rank, int taken) {
    int best = -1;
    for (int axis = 0; axis < rank; axis++) {
        const AxisProfile *profile = &profiles[axis];
        bool can_be_drawn = axis != taken && profile->known && profile->length > 0;
        if (can_be_drawn && interest_of(profile) >= (best < 0 ? 1 : interest_of(&profiles[best]))) {
            best = axis;
        }
    }
    return best;
}

void add_window_picture(Text *text, const Figures *figures, size_t number) {
    const AxisProfile *profiles = profiles_of(figures, 1);
    int rank = profiles ? figures->overview->steps.items[0].step->tensor.shape.rank : 0;
    int one = pick_axis(profiles, rank, -1);
    if (!profiles || one < 0) {
        return;
    }
    int other = pick_axis(profiles, rank, one);
    int across = one > other ? one : other;
    int down = one > other ? other : one;
    Picture picture = {.text = text,
                       .number = number,
                       .across = ruler_of(&profiles[across]),
                       .most_reads = (double)profiles[across].most};
    if (down >= 0) {
        picture.down = ruler_of(&profiles[down]);
        picture.most_reads *= (double)profiles[down].most;
    }
    text_add(text, "<figure><h3>Windows over the input</h3>\n");
    add_drawing(&picture, axis_name(figures, across), down >= 0 ? axis_name(figures, down) : NULL);
    text_add(text, "<figcaption class=\"soft\">");
    for (int axis = 0; axis < rank; axis++) {
        if (interest_of(&profiles[axis]) > 0) {
            add_axis_caption(text, axis_name(figures, axis),
                             profile_text(text->arena, &profiles[axis]),
                             axis == across || axis == down);
        }
    }
    if (ruler_is_broken(&picture.across) || ruler_is_broken(&picture.down)) {
        text_add(text, "<p>The middle is left out at the dotted line.</p>");
    }
    text_add(text, "</figcaption></figure>\n");
}
