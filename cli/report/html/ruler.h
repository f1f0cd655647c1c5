/*
 * An input axis laid out for drawing. An axis with many windows is broken: its first and last few
 * windows are drawn to scale and the middle is left out, so a gigapixel input looks like any other.
 */
#ifndef MULLION_CLI_REPORT_HTML_RULER_H
#define MULLION_CLI_REPORT_HTML_RULER_H

#include "analyzer/coverage/profile.h"

enum {
    BREAK_PIXELS = 14
};

/* Reads that are no count. */
enum {
    READS_NONE = 0,
    READS_PATCHY = -1 /* some of the positions are unread, too finely to draw */
};

typedef struct {
    double from, to; /* pixels */
    int64_t reads;
} Band;

typedef VEC(Band) Bands;

typedef struct {
    const AxisProfile *profile;
    double start, end;          /* positions, with the padding */
    int64_t skip_from, skip_to; /* the positions left out; equal if there are none */
    double pixels;
} Ruler;

/* Set its `pixels` before asking for places. */
Ruler ruler_of(const AxisProfile *profile);

bool ruler_is_broken(const Ruler *ruler);

/* How many positions are drawn. */
double ruler_extent(const Ruler *ruler);
double ruler_pixel(const Ruler *ruler, double position);

/* Stretches of equal reads, to be painted in order. */
Bands ruler_reads(Arena *arena, const Ruler *ruler);

/* The windows that are drawn, in order; none if their places are not known. */
Bands ruler_windows(Arena *arena, const Ruler *ruler);

#endif
