/* Prints NAME.c: the entry points, which check their arguments, around the kernels, which do not.
 */
#ifndef MULLION_CODEGEN_SOURCE_H
#define MULLION_CODEGEN_SOURCE_H

#include "codegen/entry/stitch_plan.h"

/* `stitch` is NULL if the spec has none. The kernels' plans are added to the explanation. */
const char *source_text(const Target *target, const StitchPlan *stitch, Text *explanation);

#endif
