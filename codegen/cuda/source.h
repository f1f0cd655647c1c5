/* Prints NAME_cuda.h and NAME.cu: the twins of the C functions, for device pointers. */
#ifndef MULLION_CODEGEN_CUDA_SOURCE_H
#define MULLION_CODEGEN_CUDA_SOURCE_H

#include "codegen/entry/stitch_plan.h"

/* Gives false and sets the error if there is no CUDA to write for the layout. */
bool cuda_check(const Target *target, Error *error);

const char *cuda_header_text(const Target *target);

/* `stitch` is NULL if there is to be no stitcher. Adds a line for each gather to the explanation.
 */
const char *cuda_source_text(const Target *target, const StitchPlan *stitch, Text *explanation);

#endif
