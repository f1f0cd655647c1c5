/* Makes a Target, in which the parts of an analysis that move elements alike share a gather. */
#ifndef MULLION_CODEGEN_VARIANTS_H
#define MULLION_CODEGEN_VARIANTS_H

#include "codegen/target.h"

/* Gives NULL and sets the error if no code can be generated for the layout. */
Target *target_of(Arena *arena, const Analysis *analysis, Error *error);

#endif
