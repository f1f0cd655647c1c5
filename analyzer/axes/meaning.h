/* What each axis of each step means, in terms of the input's axes. */
#ifndef MULLION_AXES_MEANING_H
#define MULLION_AXES_MEANING_H

#include "analyzer/interpreter/trace.h"

typedef struct Meanings Meanings;

/* Never splits the path. */
const Meanings *meanings_of(Arena *arena, Path *path, const Spec *spec, const Trace *trace);

/* The spec's name for an axis of the input, or else a default, which is the same at all sizes. */
const char *meaning_input_name(Arena *arena, const Spec *spec, int axis);

/* An axis for messages and reports, such as "h", "h/16" or "(c, h%16, w%16)". */
const char *meaning_axis_text(const Meanings *meanings, const Step *step, int axis);

/* All of a step's axes: "[n, (h/16, w/16), (c, h%16, w%16)]". */
const char *meaning_shape_text(const Meanings *meanings, const Step *step);

/*
 * How many of a step's trailing axes make up one window; the axes before them count windows.
 * It is 0 if the last axis counts windows, as F.unfold's does. With no windows, the first axis
 * counts.
 */
int meaning_window_rank(const Meanings *meanings, const Step *step);

#endif
