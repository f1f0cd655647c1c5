/* What each axis of each step means, in terms of the input's axes. */
#ifndef MULLION_MEANING_MEANING_H
#define MULLION_MEANING_MEANING_H

#include "analyzer/trace/trace.h"

typedef struct Meanings Meanings;

/* Never splits the path. */
const Meanings *meanings_of(Arena *arena, Path *path, const Spec *spec, const Trace *trace);

/* An axis for messages and reports, such as "h", "h/16" or "(c, h%16, w%16)". */
const char *meaning_axis_text(const Meanings *meanings, const Step *step, int axis);

/* How many of a step's trailing axes make up one window; the axes before them count windows. */
int meaning_window_rank(const Meanings *meanings, const Step *step);

#endif
