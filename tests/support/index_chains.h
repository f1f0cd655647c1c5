/* Seeded random chains on small tensors, for the tests that hold index maps against brute force. */
#ifndef MULLION_TESTS_SUPPORT_INDEX_CHAINS_H
#define MULLION_TESTS_SUPPORT_INDEX_CHAINS_H

#include "tests/support/layout.h"

typedef struct {
    const char *params; /* H and W, fixed or free */
    const char *input;
    const char *steps; /* the items of a flow list; none raises at the smallest sizes */
} RandomChain;

enum {
    FREE_SIZE_CHOICES = 5
};

/* If they are free, H and W each take FREE_SIZE_CHOICES values. */
RandomChain random_chain(Arena *arena, uint64_t *seed, bool free_sizes);

/* The same chain with up to `more` further steps. */
RandomChain random_extension(Arena *arena, uint64_t *seed, RandomChain chain, int more);

const char *chain_yaml(Arena *arena, RandomChain chain);

/* The values of H and W in one of FREE_SIZE_CHOICES squared combinations. */
void free_sizes_at(const Analysis *analysis, int combination, int64_t *sizes);

/* Calls `check` with seeds from 1 on, each in an arena of its own. MULLION_SEEDS multiplies their
 * number. */
void for_each_seed(Arena *arena, int count, void (*check)(Arena *arena, uint64_t *seed));

#endif
