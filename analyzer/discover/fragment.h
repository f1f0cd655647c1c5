/* The statements around a window operation, to check where their whole function cannot be run. */
#ifndef MULLION_DISCOVER_FRAGMENT_H
#define MULLION_DISCOVER_FRAGMENT_H

#include "analyzer/discover/outline.h"

typedef struct {
    PyNodes statements;   /* none if there is no such fragment */
    NameList inputs;      /* the variables that they read and do not set */
    const PyNode *tensor; /* the input or attribute that the operation starts from, or NULL */
} Fragment;

Fragment fragment_around(Arena *arena, const Outline *outline, const Callable *callable,
                         const PyNode *site);

/* Whether it computes a size, or is a built-in. */
bool is_plain_call(const PyNode *call);

/* The tensor that a chain such as `F.pad(x, p).unfold(...)` starts from. */
const PyNode *chain_start(const PyNode *node);

#endif
