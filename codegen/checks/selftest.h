/* Prints NAME_test.c, the cmocka tests of the generated code. */
#ifndef MULLION_CODEGEN_SELFTEST_H
#define MULLION_CODEGEN_SELFTEST_H

#include "codegen/entry/stitch_plan.h"
#include "codegen/samples.h"

/* `stitch` is NULL if the spec has none. There is at least one sample. */
const char *selftest_text(const Target *target, const StitchPlan *stitch, const Samples *samples);

#endif
