/* The tests of stitching in NAME_test.c, and the plain weighted mean that they compare with. */
#ifndef MULLION_CODEGEN_STITCH_TEST_H
#define MULLION_CODEGEN_STITCH_TEST_H

#include "codegen/checks/harness.h"
#include "codegen/entry/stitch_plan.h"

/* After the cases of these samples. Defines `is_stitched_from`, which the benchmark uses too. */
void stitch_reference_write(Harness *harness, const StitchPlan *plan, const SampleSizes *samples,
                            size_t count);

/* Defines the test `stitching_matches_the_reference`. */
void stitch_test_write(Harness *harness);

#endif
