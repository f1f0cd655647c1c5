/*
 * Networks of shuffles that rearrange units within 16-byte lanes.
 *
 * Every instruction set has these shuffles, and a wider vector is only more lanes side by side, so
 * one network serves them all. VariableTexts are numbered: first the inputs, then one for each
 * shuffle.
 */
#ifndef MULLION_CODEGEN_PLAN_NETWORK_H
#define MULLION_CODEGEN_PLAN_NETWORK_H

#include <stdbool.h>

#include "analyzer/base/vec.h"

enum {
    LANE_BYTES = 16,
    MAX_NETWORK_INPUTS = 16
};

typedef enum {
    SHUFFLE_ZIP_LOW,     /* a0 b0 a1 b1 ... */
    SHUFFLE_ZIP_HIGH,    /* the same, from the upper halves */
    SHUFFLE_SWAP_HALVES, /* of a */
    SHUFFLE_EVEN_EVEN,   /* a0 a2 ... b0 b2 ... */
    SHUFFLE_EVEN_ODD,    /* a0 a2 ... b1 b3 ... */
    SHUFFLE_ODD_ODD,     /* a1 a3 ... b1 b3 ... */
    SHUFFLE_KIND_COUNT
} ShuffleKind;

typedef struct {
    ShuffleKind kind;
    int a, b;
} Shuffle;

typedef struct {
    int unit_bytes;
    int inputs;
    VEC(Shuffle) shuffles; /* only those that an output needs */
    int outputs[MAX_NETWORK_INPUTS];
    int output_count;
    /* For each byte of each output, the byte of the inputs that it is. NULL unless that is faster.
     */
    const int (*lookups)[LANE_BYTES];
} Network;

/*
 * The inputs hold records of `fields` units, one after another. Output f holds field f of each
 * record, for the first `kept` fields. With as many fields as a lane has units, it is a transpose.
 */
Network network_deinterleave(Arena *arena, int unit_bytes, int fields, int kept);

/* A transpose that keeps `kept` rows, which are `apart` from each other. */
Network network_transpose(Arena *arena, int unit_bytes, int kept, int apart);

/* The way back: input f holds field f, and the `kept` outputs hold the first records. */
Network network_interleave(Arena *arena, int unit_bytes, int fields, int kept);

bool network_uses(const Network *network, int value);

/* About how many instructions it takes with AVX2. */
int network_instructions(const Network *network);

#endif
