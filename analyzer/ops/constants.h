/* Constant tensors, whose values are known and are carried through each step. */
#ifndef MULLION_OPS_CONSTANTS_H
#define MULLION_OPS_CONSTANTS_H

#include "analyzer/ops/call.h"

/* A constant of that shape, or NULL if it is too large or not fixed. Unless `values` is NULL, it
 * gets room for them. */
Constant *constant_new(Call *call, DType dtype, const Shape *shape, double **values);
int64_t constant_count(const Constant *constant);

/* The nearest value that the dtype holds; for an integer dtype, as a cast gives it. */
double constant_round(double value, DType dtype);

/* The same in either library: NumPy does not go to float16 by way of float32. */
double constant_round_in(double value, DType dtype, bool numpy);

/* Sets call->constant to what the call's moves make of its source's values. */
bool constant_follow_moves(Call *call);

#endif
