/* The sizes at which generated tests and benchmarks run. */
#ifndef MULLION_CODEGEN_SAMPLES_H
#define MULLION_CODEGEN_SAMPLES_H

#include "codegen/target.h"

typedef struct {
    const char *name; /* "default", "smallest", "awkward"... */
    Point sizes;
} SampleSizes;

typedef VEC(SampleSizes) Samples;

/* The default sizes, the smallest, awkward ones between, and some for each gather. All differ. */
Samples samples_of(const Target *target);

/* Allowed sizes near the defaults at which the condition holds. False if none were found. */
bool sample_typical(const Target *target, const Variant *variant, Sym condition, Point *sizes);

/* Sizes that the spec does not allow: past each end of each range, and against `assume`. */
Samples samples_refused(const Target *target, Point allowed);

/* "{.N = 1, .H = 512}" */
const char *sample_initializer(const Target *target, Point sizes);

#endif
