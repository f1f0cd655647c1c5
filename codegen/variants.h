/* Joins the parts of an analysis that move elements alike, so that each way gets one gather. */
#ifndef MULLION_CODEGEN_VARIANTS_H
#define MULLION_CODEGEN_VARIANTS_H

#include "codegen/target.h"

enum {
    MAX_VARIANTS = 64
};

/* Adds the variants with their conditions and traces. Fails unless they hold all allowed sizes. */
bool variants_find(Target *target, Error *error);

#endif
