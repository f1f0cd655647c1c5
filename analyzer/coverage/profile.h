/* How often a result holds each position along each input axis, in few enough buckets to draw. */
#ifndef MULLION_COVERAGE_PROFILE_H
#define MULLION_COVERAGE_PROFILE_H

#include "analyzer/graph/step.h"

/* The positions from `start` up to `end`. Buckets differ in length by at most one. */
typedef struct {
    int64_t start, end;
    int64_t fewest, most; /* reads of one position */
    int64_t unread;       /* positions with no read */
} ReadBucket;

typedef VEC(ReadBucket) ReadBuckets;

/* An element's reads are the product of its positions' reads on all axes, times any broadcast. */
typedef struct {
    bool known; /* false if a reshape ties the axis to others, or the result is no gather */
    int64_t length;
    ReadBuckets buckets;
    int64_t most, unread;                  /* over the whole axis */
    int64_t dropped_before, dropped_after; /* unread positions at the two ends */

    /* The first window step on the axis, or a reshape that cuts it in two, and the padding added
     * before that. Set even if not known. */
    bool windowed;
    int64_t window_count, window_size, window_step, window_dilation;
    int64_t pad_before, pad_after;

    const struct AxisDetail *detail; /* for the functions below */
} AxisProfile;

/* One for each input axis, at fixed sizes. Time and memory grow with `max_buckets` alone. */
const AxisProfile *axis_profiles_of(Arena *arena, Path *path, const Step *result,
                                    size_t max_buckets);

/* The buckets of just the positions from `start` up to `end`; none if they are not known. */
ReadBuckets axis_reads_between(Arena *arena, const AxisProfile *profile, int64_t start, int64_t end,
                               size_t max_buckets);

/* The input position at which a window starts, which is negative in padding. False if a roll, a
 * flip or a slice with a step came first. */
bool axis_window_start(const AxisProfile *profile, int64_t window, int64_t *start);

#endif
