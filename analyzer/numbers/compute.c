#include "analyzer/numbers/compute.h"

#include <math.h>

#include "analyzer/numbers/promote.h"

/* To a float with that many significant bits, whose smallest step is 2 to the `finest`. */
static double round_to_bits(double value, int bits, int finest, DType dtype) {
    int exponent = 0;
    frexp(value, &exponent);
    int step = exponent - bits > finest ? exponent - bits : finest;
    double rounded = isfinite(value) ? ldexp(nearbyint(ldexp(value, -step)), step) : value;
    return fabs(rounded) > dtype_largest(dtype) ? copysign(INFINITY, value) : rounded;
}

static double wrap_to_integer(double value, DType dtype) {
    double range = ldexp(1, 8 * dtype_size(dtype));
    double lowest = dtype_kind(dtype) == NUMBER_SIGNED ? -range / 2 : 0;
    double wrapped = isfinite(value) ? fmod(trunc(value), range) : 0;
    if (wrapped < lowest) {
        return wrapped + range;
    }
    return wrapped >= lowest + range ? wrapped - range : wrapped + 0.0;
}

double constant_round(double value, DType dtype) {
    double single = (float)value;
    switch (dtype) {
    case DTYPE_BOOL:
        return value != 0;
    case DTYPE_FLOAT16:
        return round_to_bits(single, 11, -24, dtype);
    case DTYPE_BFLOAT16:
        return round_to_bits(single, 8, -133, dtype);
    case DTYPE_FLOAT32:
    case DTYPE_COMPLEX64:
        return single;
    case DTYPE_FLOAT64:
    case DTYPE_COMPLEX128:
        return value;
    default:
        return wrap_to_integer(value, dtype);
    }
}

double constant_round_in(double value, DType dtype, bool numpy) {
    return numpy && dtype == DTYPE_FLOAT16 ? round_to_bits(value, 11, -24, dtype)
                                           : constant_round(value, dtype);
}

bool change_keeps_single(const ValueChange *change) {
    bool is_half = change->to == DTYPE_FLOAT16 || change->to == DTYPE_BFLOAT16;
    bool scales =
        change->operation >= VALUE_MULTIPLY && change->operation <= VALUE_TRUNCATED_DIVIDE;
    if (change->constant) {
        return is_half && scales && !change->reversed && change->constant->rank == 0;
    }
    return is_half && scales;
}

/* Python's `//`, which is not floor(a / b) where the quotient rounds up to a whole number. */
static double floor_divided(double a, double b) {
    if (b == 0) {
        return a / b;
    }
    double rest = fmod(a, b);
    double quotient = nearbyint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));
    return quotient == 0 ? copysign(0, a / b) : quotient;
}

/* A count that is negative or past the width shifts every bit out. */
static int shift_count(double count) {
    return count >= 0 && count < 64 ? (int)count : 64;
}

static uint64_t bits_of_whole(double whole) {
    double wrapped = isfinite(whole) ? fmod(whole, 0x1p64) : 0;
    return wrapped < 0 ? 0 - (uint64_t)-wrapped : (uint64_t)wrapped;
}

double compute_operation(ValueOperation operation, double left, double right) {
    switch (operation) {
    case VALUE_CAST:
        break;
    case VALUE_ADD:
        return left + right;
    case VALUE_SUBTRACT:
        return left - right;
    case VALUE_MULTIPLY:
        return left * right;
    case VALUE_DIVIDE:
        return left / right;
    case VALUE_FLOOR_DIVIDE:
        return floor_divided(left, right);
    case VALUE_TRUNCATED_DIVIDE:
        return trunc(left / right);
    case VALUE_SHIFT_LEFT:
        return ldexp(left, shift_count(right));
    case VALUE_SHIFT_RIGHT:
        return floor(ldexp(left, -shift_count(right)));
    case VALUE_BIT_AND:
        return (double)(int64_t)(bits_of_whole(left) & bits_of_whole(right));
    case VALUE_AT_LEAST:
        return left < right || isnan(right) ? right : left;
    case VALUE_AT_MOST:
        return left > right || isnan(right) ? right : left;
    case VALUE_ABS:
        return fabs(left);
    case VALUE_SQRT:
        return sqrt(left);
    case VALUE_ROUND:
        return nearbyint(left);
    case VALUE_FLOOR:
        return floor(left);
    case VALUE_CEIL:
        return ceil(left);
    case VALUE_TRUNCATE:
        return trunc(left);
    }
    return left;
}

double compute_change(const ValueChange *change, double element, double operand) {
    DType to = change->to;
    double own = constant_round_in(element, to, change->numpy);
    double other = constant_round(operand, change_keeps_single(change) ? DTYPE_FLOAT32 : to);
    double left = change->reversed ? other : own;
    double right = change->reversed ? own : other;
    double result = compute_operation(change->operation, left, right);
    if (change->operation == VALUE_DIVIDE && change->reversed && !change->constant) {
        result = constant_round(1 / own, to) * other;
    } else if (change->operation == VALUE_TRUNCATED_DIVIDE && to == DTYPE_FLOAT32) {
        result = trunc(constant_round(left / right, to));
    }
    return constant_round(result, to);
}
