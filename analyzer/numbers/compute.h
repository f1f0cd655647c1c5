/* What a value step makes of one real element. */
#ifndef MULLION_NUMBERS_COMPUTE_H
#define MULLION_NUMBERS_COMPUTE_H

#include "analyzer/graph/move.h"

/* The nearest value that the dtype holds; for an integer dtype, as a cast gives it. */
double constant_round(double value, DType dtype);

/* The same in either library: NumPy does not go to float16 by way of float32. */
double constant_round_in(double value, DType dtype, bool numpy);

/* With 16-bit floats, PyTorch keeps the 32 bits of a lone factor or divisor, and rounds all else.
 */
bool change_keeps_single(const ValueChange *change);

/* The operation alone, on doubles, with no rounding to a dtype. */
double compute_operation(ValueOperation operation, double left, double right);

/* The whole change, with its roundings. Integers are exact below 2**53. `operand` is the change's
 * number, or an element of its constant. */
double compute_change(const ValueChange *change, double element, double operand);

#endif
