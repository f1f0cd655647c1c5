/* Prints the programs that test and time generated code. `stitch` is NULL if there is no stitcher,
 * and there is at least one sample. */
#ifndef MULLION_CODEGEN_CHECKS_PROGRAMS_H
#define MULLION_CODEGEN_CHECKS_PROGRAMS_H

#include "codegen/entry/stitch_plan.h"
#include "codegen/samples.h"

/* NAME_test.c, for cmocka. */
const char *selftest_text(const Target *target, const StitchPlan *stitch, const Samples *samples);

/* NAME_bench.c, which checks each function and times it beside a plain pass. */
const char *benchmark_text(const Target *target, const StitchPlan *stitch, Point sizes);

/* NAME_test.cu, and NAME_bench.cu, which checks the gather and times it beside a copy on the
 * device. Each says so if there is no GPU. */
const char *cuda_test_text(const Target *target, const StitchPlan *stitch, const Samples *samples);
const char *cuda_benchmark_text(const Target *target, Point sizes);

#endif
