/*
 * A bound on the stack that generated functions use, for their header. Arrays are counted as they
 * are declared. The rest is the compiler's choice, and gets an allowance that
 * tests/generated/test_stack.py holds against -fstack-usage.
 */
#ifndef MULLION_CODEGEN_STACK_H
#define MULLION_CODEGEN_STACK_H

#include "codegen/entry/stitch_plan.h"

/* For the function that plain_write_gather wrote, which has so many variables. */
int64_t stack_of_plain_kernel(const Variant *variant, size_t variables);

/* For all the selected functions, given what the gather's kernels take. `stitch` may be NULL. */
int64_t stack_of_file(const Target *target, const StitchPlan *stitch, int64_t kernels);

#endif
