/* Finds the indices at which a condition on a nest's loops holds, and takes them out of it. */
#ifndef MULLION_INDEX_PROBE_H
#define MULLION_INDEX_PROBE_H

#include "analyzer/index/form.h"

/* A value for each loop, in terms of the sizes. */
typedef struct {
    Sym *indices, *values;
    size_t count;
} Probe;

Sym probe_apply(const Probe *probe, Sym e);

/* Some of the sizes at which an index makes the condition true: those that a few corners show.
 * The corners are chosen for the sizes at which `among` holds. */
Sym probe_corners(Nest *nest, Sym condition, Sym among);

/*
 * A condition on the sizes alone that holds just where some index makes this one true. If a few
 * probes do not prove enough for that, it gives the condition back. No loop may be empty.
 */
Sym probe_for_some_index(Nest *nest, Sym condition);

/* At fixed sizes: an index at which the condition holds, an early one if it can. */
bool probe_find(Nest *nest, Sym condition, Probe *found);

#endif
