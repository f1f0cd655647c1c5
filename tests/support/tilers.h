/* Draws tiling loops, right or with slips, as Python with an `f(x)` that should return `x`. */
#ifndef MULLION_TESTS_SUPPORT_TILERS_H
#define MULLION_TESTS_SUPPORT_TILERS_H

#include "tests/support/unit.h"

/* `x` has the shape [2, H] or, with two axes, [2, H, W]. */
const char *random_tiler(Arena *arena, uint64_t *seed, int axes);

#endif
