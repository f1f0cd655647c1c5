/* Prints the stitcher's twins for CUDA. */
#ifndef MULLION_CODEGEN_CUDA_STITCH_H
#define MULLION_CODEGEN_CUDA_STITCH_H

#include "codegen/entry/stitch_plan.h"

/* It goes after the geometry. */
void cuda_write_stitch(const Target *target, const StitchPlan *plan, Definitions *definitions,
                       Writer *writer);

#endif
