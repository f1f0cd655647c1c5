/* Writing in place and reducing axes, for the steps that do so among other things. */
#ifndef MULLION_OPS_VALUES_WRITES_H
#define MULLION_OPS_VALUES_WRITES_H

#include "analyzer/ops/call.h"

/* Raises unless a result of that dtype may be written into the source. */
bool call_check_holds(Call *call, DType result);

/* Ends an in-place value step: its result goes into the source. `is_followed` is false if the
 * call's moves do not say all that it computes. */
bool call_write_back(Call *call, bool is_followed);

/* The axes in the mask are left with size 1. `dtype` is the argument of that name, or NULL. */
bool call_reduce_axes(Call *call, uint32_t axes, Reduction reduction, const Arg *dtype);

#endif
