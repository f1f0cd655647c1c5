/* Python's slices, for the steps that cut an axis. */
#ifndef MULLION_OPS_LAYOUTS_SLICES_H
#define MULLION_OPS_LAYOUTS_SLICES_H

#include "analyzer/ops/call.h"

/* x[start:stop:step] on one axis. A bound may be NULL, negative or past the end; step is not 0. */
void call_slice_axis(Call *call, int axis, Sym start, Sym stop, Sym step);

#endif
