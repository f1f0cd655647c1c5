/* NumPy's scalars: numbers with a dtype, which has a say in what they give with an array. */
#ifndef MULLION_INTERPRETER_OBJECTS_SCALARS_H
#define MULLION_INTERPRETER_OBJECTS_SCALARS_H

#include "analyzer/interpreter/eval.h"

bool scalar_is_numpy(Value value);

/* `np.float32(number)` */
Value scalar_new(Eval *eval, DType dtype, Value number);

/* As `item()` gives it. */
Value scalar_plain(Value number);
Value scalar_operate(Eval *eval, PyOperator op, Value left, Value right);

/* An array with no axes, unless the plain number gives the same beside an array of `other`. */
Value scalar_as_array(Eval *eval, Value number, DType other);

#endif
