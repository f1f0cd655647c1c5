/* Prints NAME_scatter_add, the adjoint of the gather's moves. */
#ifndef MULLION_CODEGEN_SCATTER_H
#define MULLION_CODEGEN_SCATTER_H

#include "codegen/definitions.h"
#include "codegen/target.h"

/* Of the arrays that it may have on the stack at once. */
int64_t scatter_stack_bytes(const Target *target);

void scatter_write(const Target *target, Definitions *definitions, Writer *writer);

extern const char SCATTER_INCLUDES[];

#endif
