/* Prints NAME.py, a typed module over the compiled kernel, and test_NAME.py for pytest. */
#ifndef MULLION_CODEGEN_PYTHON_H
#define MULLION_CODEGEN_PYTHON_H

#include "codegen/entry/stitch_plan.h"
#include "codegen/samples.h"

/* `stitch` is NULL if the spec has none. */
const char *python_module_text(const Target *target, const StitchPlan *stitch,
                               const Samples *samples, const char *stamp);
const char *python_test_text(const Target *target, const StitchPlan *stitch,
                             const Samples *samples);

/* Whether the input and the whole result are small enough to test in Python. */
bool python_takes_sample(const Target *target, Point sizes);

/* `{"H": 512, "W": 1024}` */
const char *python_sizes(const Target *target, Point sizes);

#endif
