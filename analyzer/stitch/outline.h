/*
 * A chain with only what bears on where its windows lie. Stitching undoes neither value steps nor
 * what makes the picture that the model sees, so:
 *
 * - it starts after the last resize, and the image has the resized tensor's shape;
 * - a step that mixes an axis (a sum, an uneven list, a repeat) only changes that axis's length.
 */
#ifndef MULLION_STITCH_OUTLINE_H
#define MULLION_STITCH_OUTLINE_H

#include "analyzer/interpreter/trace.h"

typedef struct {
    Trace trace;          /* every tensor is int64 */
    bool is_resized;      /* its first step is then [n, c, ...], and not the input */
    Moves mixes;          /* the moves that stand for those steps */
    const char *obstacle; /* why there is no outline, or NULL */
} ChainOutline;

/* With `marks_padding`, padding of every mode is the constant -1. */
ChainOutline outline_of(Arena *arena, const Step *result, bool marks_padding);

#endif
