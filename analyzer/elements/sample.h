/* The value of one element at fixed sizes, worked out from its formula. */
#ifndef MULLION_ELEMENTS_SAMPLE_H
#define MULLION_ELEMENTS_SAMPLE_H

#include "analyzer/elements/element.h"

typedef struct {
    const Step *input;
    int64_t at[MAX_RANK];
    double weight;
} Share;

typedef enum {
    SAMPLE_LINEAR, /* `constant` and the shares */
    SAMPLE_NOTHING,
    SAMPLE_UNKNOWN,
    SAMPLE_UNSET,
    SAMPLE_BY_ZERO
} SampleKind;

typedef struct {
    SampleKind kind;
    double constant;
    VEC(Share) shares;
    const Step *division; /* SAMPLE_BY_ZERO */
} Sample;

Sample sample_of(Arena *arena, Path *path, const Step *step, const int64_t *index);

/* Whether some input makes them differ. */
Answer samples_differ(Arena *arena, Sample a, Sample b);

/* "2 * input[0, 7]", or NULL if it is not known. */
const char *sample_text(Arena *arena, Sample sample);

/* "[0, 7]" */
const char *coordinates_text(Arena *arena, const int64_t *index, int rank);

#endif
