/*
 * A tile of the result, made a vector at a time by picking units out of a few loaded vectors.
 *
 * The tile is some steps of one loop, with all of the loops inside it. It may be any pattern:
 * reversed, repeated, overlapping, padded, or of pixels whose size is no power of two.
 */
#ifndef MULLION_CODEGEN_PLAN_PERMUTATION_H
#define MULLION_CODEGEN_PLAN_PERMUTATION_H

#include "codegen/plan/nest.h"

enum {
    WIDEST_VECTOR = 64,
    MAX_PERMUTED_LOADS = 32,
    MAX_PERMUTED_STORES = 24,
    MAX_PERMUTED_SOURCES = 8,
    FILL_STRAND = -1 /* a vector of the padding's value */
};

/* Where a vector is loaded from, or a unit lies, from the first steps that the tile reads. */
typedef struct {
    int strand;     /* numbers the steps of the loops whose stride is free, the last one fastest */
    int64_t offset; /* bytes, from the other loops */
} TileOffset;

typedef struct {
    int at;    /* bytes into the tile */
    int units; /* that it gets right; the next store overwrites the rest */
    int source_count;
    int sources[MAX_PERMUTED_SOURCES]; /* which loads it picks from */
    uint8_t source_of[WIDEST_VECTOR];  /* for each unit, which of `sources` */
    uint8_t pick[WIDEST_VECTOR];       /* and which unit of that */
} PermutedStore;

typedef struct {
    int first, last;
} StepRange;

typedef struct {
    int vector_bytes, unit_bytes;
    int steps; /* of the outermost loop */
    int lanes; /* tiles that are made side by side */
    int load_count, store_count;
    TileOffset loads[MAX_PERMUTED_LOADS];
    PermutedStore stores[MAX_PERMUTED_STORES];
    const bool *has_border; /* for each remap: the tile is right beyond its border too */
    const StepRange *read;  /* for each loop inside: the steps that are not all fill */
    const Remap *fill;      /* one of those whose value FILL_STRAND holds, or NULL */
    int overread_bytes;     /* past the last that it needs */
    double cycles;          /* estimated, per element */
} Permutation;

/*
 * The cheapest tile along loop `along`, or NULL if each takes too many vectors. The extents inside
 * it must be constant. Within 16-byte lanes the units are bytes, and each lane makes a tile.
 */
const Permutation *permutation_in_lanes(const LoopNest *nest, const Sym *strides, int along,
                                        int vector_bytes);
const Permutation *permutation_across_lanes(const LoopNest *nest, const Sym *strides, int along);

/* Of its outermost loop, in all its lanes. */
int permutation_steps(const Permutation *tile);

/* Whether the tile is given the stride when it runs, and is not built around its value. */
bool permutation_stride_is_free(Sym stride);

#endif
