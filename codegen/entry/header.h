/* Prints NAME.h. */
#ifndef MULLION_CODEGEN_HEADER_H
#define MULLION_CODEGEN_HEADER_H

#include "codegen/entry/stitch_plan.h"

/* `stitch` is NULL if there is to be no stitcher. */
const char *header_text(const Target *target, const StitchPlan *stitch, int64_t stack_bytes);

#endif
