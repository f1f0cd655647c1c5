/* Prints NAME.c: the kernels, and the entry points that check their arguments and call them. */
#ifndef MULLION_CODEGEN_SOURCE_H
#define MULLION_CODEGEN_SOURCE_H

#include "codegen/entry/stitch_plan.h"

typedef struct {
    const char *text;
    const char *explanation; /* of the gather's kernels */
    int64_t stack_bytes;     /* the most that any function uses */
} SourceText;

/* `stitch` is NULL if there is to be no stitcher. */
SourceText source_text(const Target *target, const StitchPlan *stitch);

#endif
