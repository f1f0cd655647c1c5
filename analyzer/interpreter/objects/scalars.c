#include "analyzer/interpreter/objects/objects.h"

#include "analyzer/interpreter/objects/real.h"
#include "analyzer/interpreter/syntax/syntax.h"
#include "analyzer/numbers/promote.h"

bool scalar_is_numpy(Value value) {
    return value_is_number(value) && value.origin == FROM_NUMPY;
}

Value scalar_plain(Value number) {
    number.origin = FROM_PYTHON;
    return number;
}

static Value with_dtype(Value number, DType dtype) {
    number.origin = FROM_NUMPY;
    number.scalar_dtype = (uint8_t)dtype;
    return number;
}

Value scalar_new(Eval *eval, DType dtype, Value number) {
    if (!value_is_number(number)) {
        eval_mismatch(eval, number, "a number");
    }
    number = scalar_plain(number);
    if (dtype == DTYPE_FLOAT64) {
        return with_dtype(real_from(eval, number), dtype);
    }
    if (dtype == DTYPE_FLOAT32) {
        return with_dtype(real_constant(eval, (float)real_value(eval, number)), dtype);
    }
    if (dtype_is_inexact(dtype) || dtype == DTYPE_BOOL) {
        eval_unsupported(eval, str_format(eval->arena, "a NumPy scalar of %s", dtype_name(dtype)));
    }
    Sym whole = real_round(eval, number, ROUND_TOWARD_ZERO);
    Interval range = dtype_range(dtype);
    if (!eval_decide(eval, sym_and(sym_ge_int(whole, range.low), sym_le_int(whole, range.high)))) {
        eval_unsupported(
            eval, str_format(eval->arena, "a NumPy scalar that overflows %s", dtype_name(dtype)));
    }
    return with_dtype(value_int(whole), dtype);
}

static Promotee promotee_of(Value number) {
    if (scalar_is_numpy(number)) {
        return (Promotee){(DType)number.scalar_dtype, STRENGTH_TENSOR};
    }
    DType dtype = number.type == TYPE_FLOAT ? DTYPE_FLOAT64 : DTYPE_INT64;
    return (Promotee){number.type == TYPE_BOOL ? DTYPE_BOOL : dtype, STRENGTH_NUMBER};
}

Value scalar_operate(Eval *eval, PyOperator op, Value left, Value right) {
    DType dtype = DTYPE_FLOAT64;
    dtype_promote(promotee_of(left), promotee_of(right), true, &dtype);
    dtype = op == OP_DIVIDE && !dtype_is_inexact(dtype) ? DTYPE_FLOAT64 : dtype;
    left = scalar_plain(dtype == DTYPE_FLOAT32 ? scalar_new(eval, dtype, left) : left);
    right = scalar_plain(dtype == DTYPE_FLOAT32 ? scalar_new(eval, dtype, right) : right);
    /* Where Python raises, NumPy warns and goes on with an infinity or a zero. */
    bool divides = op == OP_DIVIDE || op == OP_FLOOR_DIVIDE || op == OP_MODULO;
    if (divides && !eval_decide(eval, truth_of(eval, right))) {
        eval_unsupported(eval, "a NumPy scalar's division by zero");
    }
    Value result = operate(eval, op, left, right);
    if (result.type == TYPE_FLOAT && !dtype_is_inexact(dtype)) {
        eval_raise_as(eval, "ValueError", "a NumPy integer has no negative powers");
    }
    return scalar_new(eval, dtype, result);
}

Value scalar_as_array(Eval *eval, Value number, DType other) {
    Promotee array = {other, STRENGTH_TENSOR};
    DType strong = other;
    DType weak = other;
    dtype_promote(array, promotee_of(number), true, &strong);
    dtype_promote(array, promotee_of(scalar_plain(number)), true, &weak);
    if (strong == weak) {
        return number;
    }
    Value given[] = {
        scalar_plain(number),
        {.type = TYPE_DTYPE, .origin = FROM_NUMPY, .dtype = (DType)number.scalar_dtype}};
    return call_with_all(eval, value_symbol("numpy.array"), given, COUNT_OF(given));
}
