/* Seeded random index maps, with every kind of remap, free sizes and value steps. */
#ifndef MULLION_TESTS_KERNELS_RANDOM_MAP_H
#define MULLION_TESTS_KERNELS_RANDOM_MAP_H

#include "analyzer/index/map.h"

enum {
    MAX_FREE_SIZES = 2
};

typedef struct {
    IndexMap map; /* loop k is axis k of the result */
    Path *path;
    Sym source_length;
    Sym sizes[MAX_FREE_SIZES];
    int size_count;
} RandomMap;

/* With `of_pixels`, the last loop runs over a few channels of small elements. */
RandomMap random_map(Arena *arena, uint64_t *seed, bool of_pixels);

#endif
