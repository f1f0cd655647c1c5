#include "analyzer/numbers/promote.h"

#include <float.h>
#include <math.h>

/* Bool, then integers, floats and complex numbers. */
static int category(DType dtype) {
    NumberKind kind = dtype_kind(dtype);
    return kind == NUMBER_UNSIGNED ? NUMBER_SIGNED : (int)kind;
}

bool dtype_is_inexact(DType dtype) {
    return category(dtype) >= NUMBER_FLOAT;
}

bool dtype_can_hold(DType to, DType from) {
    return category(to) >= category(from);
}

Interval dtype_range(DType dtype) {
    Wide count = dtype == DTYPE_BOOL ? 2 : (Wide)1 << 8 * dtype_size(dtype);
    Wide low = dtype_kind(dtype) == NUMBER_SIGNED ? -count / 2 : 0;
    return (Interval){low, low + count - 1};
}

double dtype_largest(DType dtype) {
    switch (dtype) {
    case DTYPE_FLOAT16:
        return 65504;
    case DTYPE_BFLOAT16:
        return 0x1.fep127;
    case DTYPE_FLOAT32:
    case DTYPE_COMPLEX64:
        return FLT_MAX;
    default:
        return DBL_MAX;
    }
}

bool dtype_holds_number(DType dtype, double number) {
    double range = ldexp(1, 8 * dtype_size(dtype));
    switch (dtype_kind(dtype)) {
    case NUMBER_SIGNED:
        return number >= -range / 2 && number <= range / 2 - 1;
    case NUMBER_UNSIGNED:
        return number >= 0 && number <= range - 1;
    default:
        return !isfinite(number) || fabs(number) <= dtype_largest(dtype);
    }
}

DType dtype_default_float(bool numpy) {
    return numpy ? DTYPE_FLOAT64 : DTYPE_FLOAT32;
}

/* The narrowest dtype of that kind with at least that many bytes, or else `otherwise`. */
static DType at_least(NumberKind kind, int bytes, DType otherwise) {
    for (DType dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        if (dtype_kind(dtype) == kind && dtype_size(dtype) >= bytes) {
            return dtype;
        }
    }
    return otherwise;
}

static DType wider(DType a, DType b) {
    return dtype_size(a) >= dtype_size(b) ? a : b;
}

DType dtype_half_of(DType whole) {
    return whole == DTYPE_COMPLEX128 ? DTYPE_FLOAT64 : DTYPE_FLOAT32;
}

DType dtype_complex_of(DType real) {
    return real == DTYPE_FLOAT64 ? DTYPE_COMPLEX128 : DTYPE_COMPLEX64;
}

/* Of two different dtypes, where `high` is not of a lower kind than `low`. */
static DType common_dtype(DType high, DType low, bool numpy) {
    if (low == DTYPE_BOOL) {
        return high;
    }
    if (!dtype_is_inexact(high) && dtype_kind(high) != dtype_kind(low)) {
        return wider(at_least(NUMBER_SIGNED, 2 * dtype_size(high), DTYPE_FLOAT64), low);
    }
    if (dtype_is_inexact(high) && !dtype_is_inexact(low)) {
        if (!numpy) {
            return high;
        }
        low = at_least(NUMBER_FLOAT, 2 * dtype_size(low), DTYPE_FLOAT64);
    }
    if (dtype_kind(high) != dtype_kind(low)) {
        return wider(high, dtype_complex_of(low));
    }
    bool are_both_halves = high != low && dtype_size(high) == dtype_size(low);
    return are_both_halves ? DTYPE_FLOAT32 : wider(high, low);
}

/* PyTorch mixes uint16, uint32 and uint64 with floats alone. */
static bool is_unmixable(DType dtype, DType other) {
    return dtype_kind(dtype) == NUMBER_UNSIGNED && dtype != DTYPE_UINT8 &&
           dtype_kind(other) != NUMBER_FLOAT;
}

static bool promote_equals(DType a, DType b, bool numpy, DType *result) {
    if (a == b) {
        *result = a;
        return true;
    }
    *result =
        dtype_kind(a) >= dtype_kind(b) ? common_dtype(a, b, numpy) : common_dtype(b, a, numpy);
    return numpy || !(is_unmixable(a, b) || is_unmixable(b, a));
}

bool dtype_promote(Promotee a, Promotee b, bool numpy, DType *result) {
    if (a.strength == b.strength) {
        return promote_equals(a.dtype, b.dtype, numpy, result);
    }
    DType strong = a.strength > b.strength ? a.dtype : b.dtype;
    DType weak = a.strength > b.strength ? b.dtype : a.dtype;
    if (category(weak) <= category(strong)) {
        *result = strong;
        return true;
    }
    if (dtype_kind(weak) == NUMBER_COMPLEX) {
        *result = dtype_is_inexact(strong) ? dtype_complex_of(strong) : weak;
        return true;
    }
    return promote_equals(strong, weak, numpy, result);
}

static const Precision PRECISIONS[DTYPE_COUNT] = {
    [DTYPE_BOOL] = {1, 1},        [DTYPE_INT8] = {7, 7},         [DTYPE_INT16] = {15, 15},
    [DTYPE_INT32] = {31, 31},     [DTYPE_INT64] = {63, 63},      [DTYPE_UINT8] = {8, 8},
    [DTYPE_UINT16] = {16, 16},    [DTYPE_UINT32] = {32, 32},     [DTYPE_UINT64] = {64, 64},
    [DTYPE_FLOAT16] = {11, 16},   [DTYPE_BFLOAT16] = {8, 128},   [DTYPE_FLOAT32] = {24, 128},
    [DTYPE_FLOAT64] = {53, 1024}, [DTYPE_COMPLEX64] = {24, 128}, [DTYPE_COMPLEX128] = {53, 1024},
};

Precision dtype_precision(DType dtype) {
    return PRECISIONS[dtype];
}

bool dtype_has_sign(DType dtype) {
    return dtype_kind(dtype) != NUMBER_BOOL && dtype_kind(dtype) != NUMBER_UNSIGNED;
}

bool dtype_holds_all(DType wide, DType narrow) {
    return PRECISIONS[wide].digits >= PRECISIONS[narrow].digits &&
           PRECISIONS[wide].range >= PRECISIONS[narrow].range &&
           dtype_has_sign(wide) >= dtype_has_sign(narrow) &&
           dtype_is_inexact(wide) >= dtype_is_inexact(narrow) &&
           (dtype_kind(wide) == NUMBER_COMPLEX || dtype_kind(narrow) != NUMBER_COMPLEX);
}
