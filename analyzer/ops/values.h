/* The parts of casts and arithmetic that other steps share. */
#ifndef MULLION_OPS_VALUES_H
#define MULLION_OPS_VALUES_H

#include "analyzer/ops/copies.h"

/* A cast, a copy into another format, both or neither. */
bool call_convert(Call *call, DType dtype, MemoryFormat format, bool always_copy);

/* The same from NumPy's arguments dtype, order and copy. */
bool call_convert_array(Call *call, const Arg *args);

/* The dtype of the call's tensor combined with `other`, a number or a tensor. */
bool call_arithmetic_dtype(Call *call, ValueOperation operation, const Arg *other, DType *dtype);

/* Raises unless the library turns the number into an element of the dtype. */
bool call_check_number(Call *call, Scalar number, DType dtype);

/* The shape to which the call's tensor and `other` both broadcast. */
bool call_broadcast_shape(Call *call, const Shape *other, Shape *shape);

#endif
