/* Prints NAME.h. */
#ifndef MULLION_CODEGEN_HEADER_H
#define MULLION_CODEGEN_HEADER_H

#include "codegen/entry/stitch_plan.h"

/* `stitch` is NULL if the spec has none. */
const char *header_text(const Target *target, const StitchPlan *stitch);

#endif
