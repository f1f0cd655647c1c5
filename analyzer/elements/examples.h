/* The claims at fixed sizes, where they are settled on numbers, and shown on one element. */
#ifndef MULLION_ELEMENTS_EXAMPLES_H
#define MULLION_ELEMENTS_EXAMPLES_H

#include "analyzer/graph/step.h"

typedef struct Example {
    Answer answer;
    bool has_element;
    int64_t first[MAX_RANK];
    int64_t
        last[MAX_RANK]; /* example_unreached: how far the hole goes from `first` along each axis */
} Example;

Example example_differs(Arena *arena, Path *path, const Step *result, const Step *wanted);
Example example_by_zero(Arena *arena, Path *path, const Step *result);
Example example_unreached(Arena *arena, Path *path, const Step *result, const Step *input);

#endif
