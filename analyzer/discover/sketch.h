/* One choice for everything that a survey leaves open, and the spec that says it. */
#ifndef MULLION_DISCOVER_SKETCH_H
#define MULLION_DISCOVER_SKETCH_H

#include "analyzer/discover/survey.h"

typedef struct {
    int64_t value;
    int64_t low, high; /* if it is free; else 0 */
} SizeGuess;

typedef struct {
    const Survey *survey;
    unsigned char chosen[MAX_NEEDS];
    size_t shape;
    SizeGuess sizes[MAX_SIZES];
    NameList opaque;       /* besides the attributes that are called */
    bool has_fitted_sides; /* they were changed to make the code run */
    bool numpy;
    bool sees_project; /* else the file is read alone, which is far quicker */
    bool calls_inverse;
    bool compares_tokens; /* the round trip may reorder the last axis of the windows */
    bool frees_numbers;   /* each guessed number is a range */
    bool keeps_shape;     /* sizes at which the result has another shape than the input raise */
    const char *ending;   /* the tensor in `result`; NULL leaves `x` as it is */
    const char *expect, *assume; /* or NULL */
} Sketch;

/* With the likeliest choices. */
Sketch sketch_of(const Survey *survey);

/* Gives the sizes values that suit the chosen windows. */
void sketch_guess_sizes(Sketch *sketch);

const Choice *sketch_choice(const Sketch *sketch, size_t need);

/* Whether the input's shape depends on the size. */
bool sketch_shape_has(const Sketch *sketch, size_t size);

/* The side of the largest window, or 1. */
int64_t sketch_window(const Sketch *sketch);

/* Whether a choice of one of these roles, or with `roles` 0 of any, is a guess. */
bool sketch_guesses(const Sketch *sketch, unsigned roles);

/* Whether it guesses a number that may say how many tiles there are, or where they start. */
bool guesses_tile_places(const Sketch *sketch);

/* Whether a value names a size that the input's shape does not depend on. */
bool has_loose_size(const Sketch *sketch, const char *value);

/* Where a line of a fragment is in the spec, and in its file. */
typedef struct {
    size_t in_spec, in_file;
} CopiedLine;

typedef struct {
    const char *text;
    VEC(CopiedLine) copied;
    size_t copied_end;
} SpecText;

/* `path` leads from the spec's folder to the Python file. */
SpecText sketch_text(Arena *arena, const Sketch *sketch, const char *path);

/* The place in the Python file that a place in the spec was copied from; else the same place. */
Span place_in_file(const SpecText *spec, const Source *file, Span span);

#endif
