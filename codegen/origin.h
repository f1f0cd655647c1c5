/* Prints NAME_origin, which says where in the input a window lies. */
#ifndef MULLION_CODEGEN_ORIGIN_H
#define MULLION_CODEGEN_ORIGIN_H

#include "codegen/definitions.h"
#include "codegen/target.h"

void origin_write(const Target *target, Definitions *definitions, Writer *writer);

/* As index_map_close, but a place in padding stays outside the input, where it would lie. */
Sym close_without_padding(const IndexMap *map, Sym e);

#endif
