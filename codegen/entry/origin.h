/* Prints NAME_origin, which says where in the input a window lies. */
#ifndef MULLION_CODEGEN_ORIGIN_H
#define MULLION_CODEGEN_ORIGIN_H

#include "codegen/definitions.h"
#include "codegen/target.h"

void origin_write(const Target *target, Definitions *definitions, Writer *writer);

#endif
