/* Prints a gather's map for the device. The kernels that run it are in kernels.cu.in. */
#ifndef MULLION_CODEGEN_CUDA_GATHER_H
#define MULLION_CODEGEN_CUDA_GATHER_H

#include "codegen/definitions.h"
#include "codegen/target.h"

/* Gives statements that start the kernel for `wanted` elements from window `first` on, and return
 * the status. Adds a line to the explanation. */
const char *cuda_write_gather(const Target *target, const Variant *variant,
                              Definitions *definitions, Writer *writer, Text *explanation);

#endif
