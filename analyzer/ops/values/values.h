/* The parts of casts, arithmetic, writes and reductions that other steps share. */
#ifndef MULLION_OPS_VALUES_VALUES_H
#define MULLION_OPS_VALUES_VALUES_H

#include "analyzer/ops/layouts/layouts.h"

enum {
    MAX_OPERANDS = 3
};

/* casts.c */

/* Record a change of each element. The strides are the caller's to set. */
void call_change(Call *call, ValueChange change);
void call_cast(Call *call, DType dtype);

/* Makes it the change of a move that has been recorded already. */
void call_set_change(Call *call, Move *move, ValueChange change);

/* A cast, a copy into another format, both or neither. */
bool call_convert(Call *call, DType dtype, MemoryFormat format, bool always_copy);

/* The same from NumPy's arguments dtype, order and copy. */
bool call_convert_array(Call *call, const Arg *args);

/* Raises unless the library turns the number into an element of the dtype. */
bool call_check_number(Call *call, Scalar number, DType dtype);

/* Raises if what fills a tensor is a constant with axes. */
bool call_check_one_value(Call *call, const Arg *value);

/* What a function such as `sqrt` makes of a dtype. */
DType call_float_dtype(const Call *call, DType dtype);

/* writes.c */

/* Raises unless a result of that dtype may be written into the source. */
bool call_check_holds(Call *call, DType result);

/* Ends an in-place value step: its result goes into the source. `is_followed` is false if the
 * call's moves do not say all that it computes. */
bool call_write_back(Call *call, bool is_followed);

/* arithmetic.c */

/* The same with an operand, a number or a tensor, to whose shape the call's is broadcast. */
bool call_combine(Call *call, ValueChange change, const Arg *other);

/* Ends a value step: in place if it is a write, and else in a tensor laid out as its operands. */
bool call_store_result(Call *call, const Tensor *const *operands, int count, bool is_followed);

/* False for a number that depends on the sizes, unless generated code needs each of its values. */
bool call_knows_number(const Call *call, const Arg *number);

/* Records an elementwise move with an operand, or with NULL for none. Gives NULL on failure. */
Move *call_move_with(Call *call, MoveKind kind, const Arg *other);

/* Of two tensors, the chain goes through the one with data, or else the later one. True if that is
 * `other`, which has then changed places with the call's. */
bool call_take_main_operand(Call *call, Arg *other);

/* Raises if the operation has no meaning in the dtype, as a shift has none in floats. */
bool call_check_dtype_suits(Call *call, ValueOperation operation, DType dtype);

/* The dtype of the call's tensor combined with `other`, a number or a tensor. */
bool call_arithmetic_dtype(Call *call, ValueOperation operation, const Arg *other, DType *dtype);

/* The shape to which the call's tensor and `other` both broadcast. */
bool call_broadcast_shape(Call *call, const Shape *other, Shape *shape);

/* reductions.c */

/* The axes in the mask are left with size 1. `dtype` is the argument of that name, or NULL. */
bool call_reduce_axes(Call *call, uint32_t axes, Reduction reduction, const Arg *dtype);

#endif
