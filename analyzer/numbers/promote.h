/* The dtype of the result of arithmetic, as PyTorch and NumPy 2 choose it. */
#ifndef MULLION_NUMBERS_PROMOTE_H
#define MULLION_NUMBERS_PROMOTE_H

#include "analyzer/base/dtype.h"
#include "analyzer/sym/sym.h"

/* A weaker operand has a say only if it is of a higher kind, as a float is beside integers. */
typedef enum {
    STRENGTH_NUMBER,  /* a Python number */
    STRENGTH_NO_AXES, /* a tensor with no axes, in PyTorch */
    STRENGTH_TENSOR
} Strength;

typedef struct {
    DType dtype;
    Strength strength;
} Promotee;

/* False if the library has no common type for the two. */
bool dtype_promote(Promotee a, Promotee b, bool numpy, DType *result);

/* Whether it is a float or a complex dtype. */
bool dtype_is_inexact(DType dtype);

/* Whether a result of dtype `from` may be written into a tensor of dtype `to`. */
bool dtype_can_hold(DType to, DType from);

/* Whether PyTorch fills a tensor of the dtype with the number, where it would else raise. */
bool dtype_holds_number(DType dtype, double number);

/* The complex dtype that holds a float dtype, and the dtype of a complex one's halves. */
DType dtype_complex_of(DType real);
DType dtype_half_of(DType whole);

/* The values of an integer dtype, or of bool. */
Interval dtype_range(DType dtype);

/* The largest finite value of a float or complex dtype. */
double dtype_largest(DType dtype);

/* What a Python float, and a quotient of integers, become. */
DType dtype_default_float(bool numpy);

/* A dtype holds each number with `digits` binary digits whose magnitude is below 2^`range`. */
typedef struct {
    int digits, range;
} Precision;

Precision dtype_precision(DType dtype);
bool dtype_has_sign(DType dtype);

/* Whether a cast from `narrow` to `wide` keeps every value. */
bool dtype_holds_all(DType wide, DType narrow);

#endif
