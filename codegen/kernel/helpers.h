/* The small C functions that gathers call: for borders, copies, streaming and threads. */
#ifndef MULLION_CODEGEN_KERNEL_HELPERS_H
#define MULLION_CODEGEN_KERNEL_HELPERS_H

#include "codegen/definitions.h"

void define_kernel_helpers(Definitions *definitions);

#endif
