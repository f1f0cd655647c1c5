/* Prints the programs that run the CUDA functions. Each says so if there is no GPU. */
#ifndef MULLION_CODEGEN_CUDA_PROGRAMS_H
#define MULLION_CODEGEN_CUDA_PROGRAMS_H

#include "codegen/entry/stitch_plan.h"
#include "codegen/samples.h"

/* NAME_test.cu. `stitch` is NULL if there is no stitcher. */
const char *cuda_test_text(const Target *target, const StitchPlan *stitch, const Samples *samples);

/* NAME_bench.cu, which checks the gather and times it beside a copy on the device. */
const char *cuda_benchmark_text(const Target *target, Point sizes);

#endif
