/* Two chains on one input, walked back in one nest, and the indices at which they differ. */
#ifndef MULLION_INDEX_COMPARISON_H
#define MULLION_INDEX_COMPARISON_H

#include "analyzer/index/walk.h"

typedef struct {
    Nest *nest;
    const Tensor *input;
    Walk start;
    Walk sides[2];
    Walk second_term;  /* the one side that sums, walked again for another of its terms */
    const Sym *values; /* from nest_close */
    Sym sure;          /* where some input gives different elements */
    Sym doubtful;      /* where value steps or sums leave that open */
} Comparison;

/* The results have equal shapes. NULL if one of them cannot be followed. Never splits the path. */
const Comparison *comparison_of(Arena *arena, Path *path, const Step *result, const Step *wanted);

#endif
