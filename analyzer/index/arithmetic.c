/* Sameness is shown step by step, and difference by running a few values through. */
#include "analyzer/index/arithmetic.h"

#include <math.h>

#include "analyzer/numbers/compute.h"
#include "analyzer/numbers/constants.h"
#include "analyzer/numbers/promote.h"

static const double SAMPLES[] = {0, 1, 100, -3, 0.1, 1001, 100001};

double scalar_value(Scalar scalar) {
    return scalar.is_float ? scalar.real : (double)scalar.integer;
}

/* NaN near the ends of the dtype's range, where wrapping and subnormal numbers begin. */
static double cast(double value, DType dtype) {
    Precision precision = dtype_precision(dtype);
    if (dtype == DTYPE_BOOL) {
        return isnan(value) ? value : value != 0;
    }
    if (!isfinite(value)) {
        return dtype_is_inexact(dtype) ? value : NAN;
    }
    int exponent = 0;
    double fraction = frexp(value, &exponent);
    if (!dtype_is_inexact(dtype)) {
        bool fits = exponent <= precision.range && exponent < dtype_precision(DTYPE_FLOAT64).digits;
        return fits && (value >= 0 || dtype_has_sign(dtype)) ? trunc(value) : NAN;
    }
    if (exponent >= precision.range || exponent < 3 - precision.range) {
        return NAN;
    }
    return ldexp(nearbyint(ldexp(fraction, precision.digits)), exponent - precision.digits);
}

static double combine(const ValueChange *change, double value, double operand) {
    double rounded = cast(operand, change->to);
    /* The 16-bit floats work in float32, with operands that may not have been rounded. */
    if (dtype_size(change->to) <= 2 && rounded != operand) {
        return NAN;
    }
    double left = change->reversed ? rounded : value;
    double right = change->reversed ? value : rounded;
    bool divides = change->operation >= VALUE_DIVIDE && change->operation <= VALUE_TRUNCATED_DIVIDE;
    bool is_unknown = isnan(left) || isnan(right) || (divides && right == 0);
    if (is_unknown ||
        (change->operation == VALUE_TRUNCATED_DIVIDE && dtype_is_inexact(change->to))) {
        return NAN;
    }
    return compute_operation(change->operation, left, right);
}

/* The element that comes nearest to wiping out the value that it is combined with. */
static double most_lossy_element(const ValueChange *change) {
    bool smallest = change->operation == VALUE_MULTIPLY ||
                    (change->operation == VALUE_DIVIDE && change->reversed);
    double worst = NAN;
    for (int64_t i = 0; i < constant_count(change->constant); i++) {
        double element = change->constant->values[i];
        if (i == 0 || (fabs(element) < fabs(worst)) == smallest) {
            worst = element;
        }
    }
    return worst;
}

static double run(Arithmetic arithmetic, double value, bool guesses_constants) {
    value = cast(value, arithmetic.start);
    for (size_t i = arithmetic.count; i-- > 0;) {
        const ValueChange *change = arithmetic.changes[i].value;
        value = cast(value, change->to);
        if (change->constant && (!guesses_constants || change->operation > VALUE_DIVIDE)) {
            return NAN;
        }
        if (change->operation != VALUE_CAST) {
            double operand =
                change->constant ? most_lossy_element(change) : scalar_value(change->number);
            value = cast(combine(change, value, operand), change->to);
        }
    }
    return value;
}

double arithmetic_result(Arithmetic arithmetic, double value) {
    return run(arithmetic, value, false);
}

bool arithmetic_keeps_apart(Arithmetic arithmetic) {
    for (size_t i = 1; i < COUNT_OF(SAMPLES); i++) {
        if (islessgreater(run(arithmetic, SAMPLES[i - 1], true),
                          run(arithmetic, SAMPLES[i], true))) {
            return true;
        }
    }
    return false;
}

bool arithmetic_differs(Arithmetic a, Arithmetic b) {
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        if (islessgreater(arithmetic_result(a, SAMPLES[i]), arithmetic_result(b, SAMPLES[i]))) {
            return true;
        }
    }
    return false;
}

static bool only_casts(const ValueChange *change) {
    if (change->operation == VALUE_CAST) {
        return true;
    }
    if (change->operation >= VALUE_ROUND) {
        return !dtype_is_inexact(change->from);
    }
    if (change->operation > VALUE_DIVIDE) {
        return false;
    }
    bool adds = change->operation == VALUE_ADD || change->operation == VALUE_SUBTRACT;
    bool commutes = change->operation == VALUE_ADD || change->operation == VALUE_MULTIPLY;
    return !change->constant && (commutes || !change->reversed) &&
           scalar_value(change->number) == (adds ? 0 : 1);
}

/* Takes off the first change that may alter the value, or gives NULL if there is none. */
static const WalkChange *take_change(Arithmetic *arithmetic) {
    while (arithmetic->count > 0) {
        const WalkChange *change = &arithmetic->changes[--arithmetic->count];
        if (!only_casts(change->value) || !dtype_holds_all(change->value->to, arithmetic->start)) {
            arithmetic->start = change->value->to;
            return change;
        }
    }
    return NULL;
}

static bool same_operand(const ValueChange *a, const ValueChange *b) {
    if (!a->constant || !b->constant) {
        bool both_integers = !a->number.is_float && !b->number.is_float;
        return a->constant == b->constant &&
               (both_integers ? a->number.integer == b->number.integer
                              : scalar_value(a->number) == scalar_value(b->number));
    }
    int64_t length = constant_count(a->constant);
    bool same = length == constant_count(b->constant);
    for (int64_t i = 0; same && i < length; i++) {
        same = a->constant->values[i] == b->constant->values[i];
    }
    return same;
}

static bool same_change(const ValueChange *a, const ValueChange *b) {
    bool commutes = a->operation == VALUE_ADD || a->operation == VALUE_MULTIPLY;
    return a->operation == b->operation && a->to == b->to &&
           (a->numpy == b->numpy || a->to != DTYPE_FLOAT16) &&
           (!operation_has_operand(a->operation) ||
            ((commutes || a->reversed == b->reversed) && same_operand(a, b)));
}

Sym arithmetic_matches(Nest *nest, Arithmetic a, Arithmetic b, const Sym *values) {
    Sym matches = sym_bool(nest->pool, true);
    for (;;) {
        const WalkChange *first = take_change(&a);
        const WalkChange *second = take_change(&b);
        if (!first || !second || !same_change(first->value, second->value)) {
            return sym_and(matches, sym_bool(nest->pool, !first && !second));
        }
        matches = sym_and(matches, sym_eq(form_sym(nest, first->constant_offset, values),
                                          form_sym(nest, second->constant_offset, values)));
    }
}
