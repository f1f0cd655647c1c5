/* Python's floats over symbolic sizes. Every result is what Python's doubles would give. */
#ifndef MULLION_INTERPRETER_OBJECTS_REAL_H
#define MULLION_INTERPRETER_OBJECTS_REAL_H

#include "analyzer/interpreter/eval.h"

typedef enum {
    ROUND_DOWN,
    ROUND_UP,
    ROUND_TOWARD_ZERO,
    ROUND_HALF_EVEN
} Rounding;

/* Of an int or a bool. */
Sym whole_number_of(Value number);

Sym compare_integers(PyOperator op, Sym left, Sym right);

Value real_constant(Eval *eval, double number);

/* Python's float(), of any number. */
Value real_from(Eval *eval, Value number);

/* Each of these takes any numbers. */
Value real_operate(Eval *eval, PyOperator op, Value left, Value right);
Value real_root(Eval *eval, Value number);
Value real_log2(Eval *eval, Value number); /* which is positive */
Sym real_compare(Eval *eval, PyOperator op, Value left, Value right);
Sym real_round(Eval *eval, Value number, Rounding rounding);

/* Splits the sizes by value if it must. */
double real_value(Eval *eval, Value number);

/* False if it depends on the sizes. */
bool real_is_constant(const Real *real, double *number);

/* Whether it depends on the turn of a loop. */
bool real_has_index(const Real *real);

/* What exact arithmetic would give. False if that is no fraction. */
bool real_as_quantity(const Real *real, Quantity *quantity);

#endif
