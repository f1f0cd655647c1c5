/* Guesses the input of a function that puts windows back, from the reshape that it starts with. */
#ifndef MULLION_DISCOVER_WINDOW_INPUT_H
#define MULLION_DISCOVER_WINDOW_INPUT_H

#include "analyzer/discover/survey.h"

/* Stands in a size for a square root, which the code takes of its count of tokens. */
#define GRID_SIDE "grid_side"

/* Sizes in terms of the spec's parameters, for `view(B, H // k, W // k, k, k, -1)`. One that only
 * the tensor tells is "". */
typedef struct {
    const char *images;  /* "B" */
    const char *windows; /* of each image: "(H // k) * (W // k)"; NULL for any other reshape */
    Names window;        /* "k", "k", "" */
    bool is_tokens; /* the reshape keeps the first axis, so the input is [images, windows, features]
                     */
} WindowInput;

WindowInput window_input_of(Arena *arena, const PyNode *function, const PyNode *reshape,
                            const Names *parameters);

#endif
