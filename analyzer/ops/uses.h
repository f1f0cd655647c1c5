/* Reducing axes, for the steps that do so among other things. */
#ifndef MULLION_OPS_USES_H
#define MULLION_OPS_USES_H

#include "analyzer/ops/call.h"

/* The axes in the mask are left with size 1. `dtype` is the argument of that name, or NULL. */
bool call_reduce_axes(Call *call, uint32_t axes, Reduction reduction, const Arg *dtype);

#endif
