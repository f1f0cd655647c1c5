/* Prints NAME_bench.c, a program that checks the gather and times it beside memcpy. */
#ifndef MULLION_CODEGEN_BENCHMARK_H
#define MULLION_CODEGEN_BENCHMARK_H

#include "codegen/entry/stitch_plan.h"

const char *benchmark_text(const Target *target, const StitchPlan *stitch, Point sizes);

#endif
