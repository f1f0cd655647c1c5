/* Prints the device's code for each public function. The kernels that run a map are in
 * kernels.cu.in. */
#ifndef MULLION_CODEGEN_CUDA_FUNCTIONS_H
#define MULLION_CODEGEN_CUDA_FUNCTIONS_H

#include "codegen/entry/stitch_plan.h"

/* Writes the gather's map. Gives statements that start the kernel for `wanted` elements from window
 * `first` on, and return the status. Adds a line to the explanation. */
const char *cuda_write_gather(const Target *target, const Variant *variant,
                              Definitions *definitions, Writer *writer, Text *explanation);

/* Writes the loops that add up one element of the image. Gives statements that start the kernel
 * and return the status. */
const char *cuda_write_scatter(const Target *target, const Variant *variant,
                               Definitions *definitions, Writer *writer);

/* Writes the stitcher's twins, which go after the geometry. */
void cuda_write_stitch(const Target *target, const StitchPlan *plan, Definitions *definitions,
                       Writer *writer);

#endif
