/* Casts that can overflow. */
#ifndef MULLION_RULES_CASTS_H
#define MULLION_RULES_CASTS_H

#include "analyzer/graph/step.h"

/* The call that makes a cast saturate, as in "clamp(-128, 127)". */
const char *saturating_call(Arena *arena, const Step *cast);

#endif
