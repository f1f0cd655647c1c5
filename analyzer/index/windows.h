/* Which positions along one axis a row of windows holds. */
#ifndef MULLION_INDEX_WINDOWS_H
#define MULLION_INDEX_WINDOWS_H

#include "analyzer/graph/move.h"

/* The windows of a MOVE_WINDOW or MOVE_FOLD, along an axis of `length`. */
typedef struct {
    Sym length, count, size, step, dilation;
    Sym span;       /* from a window's first element to its last */
    Sym last_start; /* of the last window */
    WindowStarts starts;
} Windows;

Windows windows_of(Path *path, const Move *move);

/* As windows_of, but splits the path by a free step and dilation if their gcd is needed. */
Windows windows_settled(Path *path, const Move *move);

Sym windows_start(Path *path, const Windows *windows, Sym index);

/* One past the last window's last element. */
Sym windows_end(const Windows *windows);

/* That a window has no holes. */
Sym windows_are_solid(const Windows *windows);

/* Two evenly spaced windows share a position just where both of these hold. */
typedef struct {
    Sym enough_windows, long_enough;
} WindowOverlap;

/* False if the answer takes the gcd of free sizes. */
bool windows_overlap(const Windows *windows, WindowOverlap *overlap);

/* That some position before the end is in no window. For spread windows with holes it is only
 * necessary. */
Sym windows_may_skip(const Windows *windows);

/* That a position in [0, end) is in some window, or NULL if that cannot be stated. */
Sym windows_cover(Path *path, const Windows *windows, Sym position);

/* Spread window i starts at the sum of (i * slope + offset) // divisor over both offsets. */
typedef struct {
    Sym gaps, slope, offsets[2], divisor;
} SpreadRule;

SpreadRule windows_spread_rule(Path *path, const Windows *windows);

/* A step and a dilation as `common` times two numbers without a common factor. */
typedef struct {
    Wide common, step, dilation;
    Wide inverse; /* inverse * dilation is 1 more than a multiple of step */
} Lattice;

Lattice lattice_of(Wide step, Wide dilation);

#endif
