/* Broadcasting, for the steps that repeat elements. */
#ifndef MULLION_OPS_LAYOUTS_STRIDED_H
#define MULLION_OPS_LAYOUTS_STRIDED_H

#include "analyzer/ops/call.h"

/* As `expand`: axes of size 1, and new ones in front, get stride 0. A size of -1 keeps the axis. */
bool call_expand_to(Call *call, const Shape *shape);

#endif
