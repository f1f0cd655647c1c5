#include "cli/report/html/ruler.h"

#include <math.h>

enum {
    MOST_WINDOWS = 20,
    WINDOWS_AT_EACH_END = 4,
    BUCKETS = 360,
    DEEP_OVERLAP = 16,
    SMOOTH_BUCKETS = 64, /* the reads of a deep overlap rise smoothly, and each level costs a row */
    THINNEST_BORDER = 2  /* pixels */
};

static Wide window_span(const AxisProfile *profile) {
    return (Wide)(profile->window_size - 1) * profile->window_dilation + 1;
}

Ruler ruler_of(const AxisProfile *profile) {
    Ruler ruler = {.profile = profile,
                   .start = -(double)wide_max(profile->pad_before, 0),
                   .end = (double)profile->length + (double)wide_max(profile->pad_after, 0)};
    if (profile->windowed && profile->window_count > MOST_WINDOWS) {
        Wide kept = (Wide)(WINDOWS_AT_EACH_END - 1) * profile->window_step +
                    wide_max(window_span(profile), profile->window_step);
        Wide from = profile->dropped_before + kept;
        Wide to = profile->length - profile->dropped_after - kept;
        if (to - from > kept) {
            ruler.skip_from = (int64_t)from;
            ruler.skip_to = (int64_t)to;
        }
    }
    return ruler;
}

bool ruler_is_broken(const Ruler *ruler) {
    return ruler->skip_to > ruler->skip_from;
}

double ruler_extent(const Ruler *ruler) {
    return fmax(ruler->end - ruler->start - (double)(ruler->skip_to - ruler->skip_from), 1);
}

double ruler_pixel(const Ruler *ruler, double position) {
    double gap = ruler_is_broken(ruler) ? BREAK_PIXELS : 0;
    double scale = (ruler->pixels - gap) / ruler_extent(ruler);
    if (gap > 0 && position >= (double)ruler->skip_to) {
        return ruler->pixels - (ruler->end - position) * scale;
    }
    return ((gap > 0 ? fmin(position, (double)ruler->skip_from) : position) - ruler->start) * scale;
}

/* A bucket that only straddles the edge of a gap or of a dropped border is not patchy. */
static int64_t reads_in(const AxisProfile *profile, ReadBuckets buckets, size_t i) {
    ReadBucket bucket = buckets.items[i];
    Wide in_borders = wide_max(profile->dropped_before - bucket.start, 0) +
                      wide_max(bucket.end - (profile->length - profile->dropped_after), 0);
    bool beside_gap = (i > 0 && buckets.items[i - 1].most == 0) ||
                      (i + 1 < buckets.count && buckets.items[i + 1].most == 0);
    return bucket.most > 0 && bucket.unread > in_borders && !beside_gap ? READS_PATCHY
                                                                        : bucket.most;
}

static void add_reads(Arena *arena, const Ruler *ruler, int64_t start, int64_t end, Bands *bands) {
    size_t count = ruler->profile->most > DEEP_OVERLAP ? SMOOTH_BUCKETS : BUCKETS;
    ReadBuckets buckets = axis_reads_between(arena, ruler->profile, start, end,
                                             ruler_is_broken(ruler) ? count / 2 : count);
    for (size_t i = 0; i < buckets.count; i++) {
        ReadBucket bucket = buckets.items[i];
        Band band = {ruler_pixel(ruler, (double)bucket.start),
                     ruler_pixel(ruler, (double)bucket.end), reads_in(ruler->profile, buckets, i)};
        if (i > 0 && bands->items[bands->count - 1].reads == band.reads) {
            bands->items[bands->count - 1].to = band.to;
        } else {
            VEC_PUSH(arena, *bands, band);
        }
    }
}

Bands ruler_reads(Arena *arena, const Ruler *ruler) {
    const AxisProfile *profile = ruler->profile;
    Bands bands = {0};
    if (ruler_is_broken(ruler)) {
        add_reads(arena, ruler, 0, ruler->skip_from, &bands);
    }
    add_reads(arena, ruler, ruler->skip_to, profile->length, &bands);
    /* One lost row matters, so a dropped border is never too thin to see. */
    if (profile->dropped_before > 0) {
        double from = ruler_pixel(ruler, 0);
        double to =
            fmax(ruler_pixel(ruler, (double)profile->dropped_before), from + THINNEST_BORDER);
        VEC_PUSH(arena, bands, (Band){from, to, READS_NONE});
    }
    if (profile->dropped_after > 0) {
        double to = ruler_pixel(ruler, (double)profile->length);
        double from = fmin(ruler_pixel(ruler, (double)(profile->length - profile->dropped_after)),
                           to - THINNEST_BORDER);
        VEC_PUSH(arena, bands, (Band){from, to, READS_NONE});
    }
    return bands;
}

Bands ruler_windows(Arena *arena, const Ruler *ruler) {
    const AxisProfile *profile = ruler->profile;
    int64_t count = profile->windowed ? profile->window_count : 0;
    Bands bands = {0};
    for (int64_t i = 0; i < count; i++) {
        i = count > MOST_WINDOWS && i == WINDOWS_AT_EACH_END ? count - WINDOWS_AT_EACH_END : i;
        int64_t start = 0;
        if (!axis_window_start(profile, i, &start)) {
            return (Bands){0};
        }
        VEC_PUSH(arena, bands,
                 (Band){ruler_pixel(ruler, (double)start),
                        ruler_pixel(ruler, (double)(start + window_span(profile))), 1});
    }
    return bands;
}
