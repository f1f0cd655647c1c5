/* Joining tensors, for the steps that do so among other things. */
#ifndef MULLION_OPS_LAYOUTS_JOINS_H
#define MULLION_OPS_LAYOUTS_JOINS_H

#include "analyzer/ops/call.h"

/* Whether it is a sequence whose first item is a tensor. */
bool arg_holds_tensors(const Arg *arg);

/* As `np.array` of a list of arrays. */
bool call_stack_arrays(Call *call, const Arg *arrays, const Arg *dtype);

#endif
