/* The brute-force answer: runs a chain's moves forwards on small tensors, element by element. */
#ifndef MULLION_TESTS_SUPPORT_INDEX_ELEMENTS_H
#define MULLION_TESTS_SUPPORT_INDEX_ELEMENTS_H

#include "analyzer/graph/step.h"

typedef struct {
    int64_t offset;   /* into the input's storage, or -1 for a fill */
    int64_t position; /* row-major in the input, or -1 for a fill or a hole in the storage */
    double fill;
    bool is_data;
} Element;

typedef struct {
    Element *items; /* in row-major order */
    int64_t count;
    bool has_sums; /* a fold has overlapped, and only `is_data` is right */
} Elements;

/* At fixed sizes, with no complex views or value steps. */
Elements elements_of(Arena *arena, const Step *step);

/* After only the first few of the step's moves. */
Elements elements_within(Arena *arena, const Step *step, size_t moves);

int64_t elements_in(const Shape *shape);
void unravel(int64_t position, const Shape *shape, int64_t *index);
int64_t storage_offset(const Tensor *tensor, int64_t position);

/* The position along the axis of place `k` in window `i` of a MOVE_WINDOW or MOVE_FOLD. */
int64_t window_position(const Move *move, int64_t i, int64_t k);

#endif
