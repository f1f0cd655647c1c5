/* What a new tensor holds, as a function of its index, and the numbers in such formulas. */
#ifndef MULLION_GRAPH_MAKING_H
#define MULLION_GRAPH_MAKING_H

#include "analyzer/sym/sym.h"

/* A real number: `scale`, times a fraction if it depends on the sizes. */
typedef struct {
    double scale;
    Sym numerator, denominator; /* both NULL, or the second is positive */
} Quantity;

Quantity quantity_of_integer(Sym integer);
Quantity quantity_product(Quantity a, Quantity b);

/* The same number as a fraction with a scale of 1. False if its scale is no simple fraction. */
bool quantity_as_fraction(SymPool *pool, Quantity quantity, Quantity *fraction);

/* False if the sum cannot be kept exactly. */
bool quantity_sum(Quantity a, Quantity b, Quantity *sum);

typedef enum {
    TAPER_HANN,
    TAPER_HAMMING,
    TAPER_BLACKMAN,
    TAPER_BARTLETT
} Taper;

typedef enum {
    MADE_FILLED, /* with `first` */
    MADE_LISTED, /* `items`, in row-major order */
    MADE_RAMP,   /* first + index * step */
    MADE_TAPER,
    MADE_UNSET, /* whatever was in the memory */
    MADE_ANY    /* random numbers, or a model's weights */
} MakingKind;

typedef struct {
    MakingKind kind;
    Quantity first, step;
    bool rounds_down; /* to an integer dtype, and not towards 0 */
    const Quantity *items;
    Taper taper;
    bool periodic;
} Making;

double taper_at(Taper taper, bool periodic, int64_t index, int64_t length);

/* Functions of one or two elements that the analysis follows and generated code does not. */
typedef enum {
    FUNCTION_NONE,
    FUNCTION_EXP,
    FUNCTION_LOG,
    FUNCTION_LOG2,
    FUNCTION_LOG10,
    FUNCTION_LOG1P,
    FUNCTION_SIN,
    FUNCTION_COS,
    FUNCTION_TANH,
    FUNCTION_SIGMOID,
    FUNCTION_RSQRT,
    FUNCTION_RECIPROCAL,
    FUNCTION_SIGN,
    FUNCTION_NOT,
    FUNCTION_IS_NAN,
    FUNCTION_IS_FINITE,
    FUNCTION_POWER,
    FUNCTION_REMAINDER,
    FUNCTION_EQUAL,
    FUNCTION_NOT_EQUAL,
    FUNCTION_LESS,
    FUNCTION_AT_MOST,
    FUNCTION_GREATER,
    FUNCTION_AT_LEAST,
    FUNCTION_AND,
    FUNCTION_OR,
    FUNCTION_NAN_TO /* the second where the first is NaN */
} Function;

double function_value(Function function, double left, double right);

#endif
