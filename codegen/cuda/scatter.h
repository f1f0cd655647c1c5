/* Prints scatter_add's map for the device: for one element of the image, the loops that add it up.
 */
#ifndef MULLION_CODEGEN_CUDA_SCATTER_H
#define MULLION_CODEGEN_CUDA_SCATTER_H

#include "codegen/definitions.h"
#include "codegen/target.h"

/* Gives statements that start the kernel and return the status. */
const char *cuda_write_scatter(const Target *target, const Variant *variant,
                               Definitions *definitions, Writer *writer);

#endif
