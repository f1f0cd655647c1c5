#include "analyzer/elements/signs.h"

#include <math.h>

enum {
    MAX_RUNS = 16
};

static Sym negative(Sign sign) {
    return sym_not(sym_or(sign.positive, sign.zero));
}

static Sign sign_of_number(SymPool *pool, Quantity number) {
    if (isnan(number.scale)) {
        return (Sign){0};
    }
    Sym top = number.numerator ? number.numerator : sym_int(pool, 1);
    top = sym_mul_int(top, (number.scale > 0) - (number.scale < 0));
    return (Sign){sym_gt_int(top, 0), sym_eq_int(top, 0)};
}

/* The places at which the table has numbers of that sign, as a few runs. */
static Sym places_with_sign(const Element *table, int sign) {
    Sym position = table->at[0];
    Sym places = sym_bool(sym_pool(position), false);
    int64_t count = (int64_t)sym_value(table->at[1]);
    int runs = 0;
    for (int64_t start = 0, end = 0; start < count; start = end + 1) {
        for (end = start;
             end < count && (table->table[end] > 0) - (table->table[end] < 0) == sign;) {
            end++;
        }
        if (end == start) {
            continue;
        }
        if (++runs > MAX_RUNS) {
            return NULL;
        }
        Sym run = start == 0 ? sym_bool(sym_pool(position), true) : sym_ge_int(position, start);
        places = sym_or(places, end == count ? run : sym_and(run, sym_lt_int(position, end)));
    }
    return places;
}

/* The ends of a Blackman taper are rounding errors, which are not 0, and are taken for positive. */
static Sign sign_of_taper(const Element *taper) {
    Sym place = taper->at[0];
    Sym length = taper->at[1];
    Sym zero = sym_bool(sym_pool(place), false);
    if (taper->making->taper == TAPER_HANN || taper->making->taper == TAPER_BARTLETT) {
        zero = sym_le_int(place, 0);
        zero =
            taper->making->periodic ? zero : sym_or(zero, sym_ge(place, sym_add_int(length, -1)));
        zero = sym_and(zero, sym_gt_int(length, 1));
    }
    return (Sign){sym_not(zero), zero};
}

static Sign sign_of_two(const Element *weight, Sign a, Sign b) {
    bool is_one_sided = sym_is_false(negative(a)) && sym_is_false(negative(b));
    switch (weight->operation) {
    case VALUE_MULTIPLY:
    case VALUE_DIVIDE:
        return (Sign){sym_or(sym_and(a.positive, b.positive), sym_and(negative(a), negative(b))),
                      sym_or(a.zero, b.zero)};
    case VALUE_AT_LEAST: {
        Sym positive = sym_or(a.positive, b.positive);
        return (Sign){positive, sym_and(sym_not(positive), sym_or(a.zero, b.zero))};
    }
    case VALUE_AT_MOST: {
        Sym neither_negative = sym_not(sym_or(negative(a), negative(b)));
        return (Sign){sym_and(a.positive, b.positive),
                      sym_and(neither_negative, sym_or(a.zero, b.zero))};
    }
    case VALUE_ADD:
        return is_one_sided ? (Sign){sym_or(a.positive, b.positive), sym_and(a.zero, b.zero)}
                            : (Sign){0};
    default:
        return (Sign){0};
    }
}

static Sign sign_of_function(Reasoner *reasoner, const Element *weight) {
    if (weight->function == FUNCTION_EXP || weight->function == FUNCTION_SIGMOID) {
        return (Sign){sym_bool(reasoner->pool, true), sym_bool(reasoner->pool, false)};
    }
    if (weight->function == FUNCTION_POWER) {
        Sign base = sign_of(reasoner, weight->left);
        Sign exponent = sign_of(reasoner, weight->right);
        bool keeps = base.zero && exponent.zero && sym_is_false(negative(base)) &&
                     sym_is_true(exponent.positive);
        return keeps || element_is_number(weight->right, 1) ? base : (Sign){0};
    }
    Sym holds = weight->function >= FUNCTION_NOT ? weight_is_true(reasoner, weight) : NULL;
    return holds ? (Sign){holds, sym_not(holds)} : (Sign){0};
}

Sign sign_of(Reasoner *reasoner, const Element *weight) {
    if (weight->kind == ELEMENT_NUMBER) {
        return sign_of_number(reasoner->pool, weight->number);
    }
    if (weight->kind == ELEMENT_TAPER) {
        return sign_of_taper(weight);
    }
    if (weight->kind == ELEMENT_TABLE) {
        Sign sign = {places_with_sign(weight, 1), places_with_sign(weight, 0)};
        return sign.positive && sign.zero ? sign : (Sign){0};
    }
    if (weight->kind != ELEMENT_APPLY || weight->has_data) {
        return (Sign){0};
    }
    if (weight->function) {
        return sign_of_function(reasoner, weight);
    }
    Sym whole = weight_as_integer(reasoner, weight);
    if (whole) {
        return sign_of_number(reasoner->pool, quantity_of_integer(whole));
    }
    Sign left = sign_of(reasoner, weight->left);
    if (!left.zero) {
        return left;
    }
    if (weight->operation == VALUE_ABS || weight->operation == VALUE_SQRT ||
        (weight->operation == VALUE_CAST && weight->dtype == DTYPE_BOOL)) {
        return (Sign){sym_not(left.zero), left.zero};
    }
    Sign right = weight->right ? sign_of(reasoner, weight->right) : (Sign){0};
    return right.zero ? sign_of_two(weight, left, right) : right;
}

static Sym compared(Function comparison, Sign difference) {
    switch (comparison) {
    case FUNCTION_EQUAL:
        return difference.zero;
    case FUNCTION_NOT_EQUAL:
        return sym_not(difference.zero);
    case FUNCTION_LESS:
        return negative(difference);
    case FUNCTION_AT_MOST:
        return sym_not(difference.positive);
    case FUNCTION_GREATER:
        return difference.positive;
    default:
        return sym_not(negative(difference));
    }
}

Sym weight_is_true(Reasoner *reasoner, const Element *weight) {
    Function function = weight->kind == ELEMENT_APPLY ? weight->function : FUNCTION_NONE;
    if (function >= FUNCTION_EQUAL && function <= FUNCTION_AT_LEAST) {
        Sign difference = sign_of(reasoner, element_arithmetic(reasoner->arena, VALUE_SUBTRACT,
                                                               weight->left, weight->right));
        return difference.zero ? compared(function, difference) : NULL;
    }
    if (function == FUNCTION_NOT || function == FUNCTION_AND || function == FUNCTION_OR) {
        Sym left = weight_is_true(reasoner, weight->left);
        Sym right = weight->right ? weight_is_true(reasoner, weight->right) : left;
        if (!left || !right) {
            return NULL;
        }
        if (function == FUNCTION_NOT) {
            return sym_not(left);
        }
        return function == FUNCTION_AND ? sym_and(left, right) : sym_or(left, right);
    }
    if (function >= FUNCTION_NOT && function != FUNCTION_POWER) {
        return NULL;
    }
    Sign sign = sign_of(reasoner, weight);
    return sign.zero ? sym_not(sign.zero) : NULL;
}

/* A fraction that a cast or a rounding makes whole. Floats may round otherwise where it is whole
 * already, so only whole steps count. */
Sym weight_as_integer(Reasoner *reasoner, const Element *weight) {
    Quantity fraction;
    if (weight->kind == ELEMENT_NUMBER) {
        bool is_fraction = quantity_as_fraction(reasoner->pool, weight->number, &fraction);
        return is_fraction ? sym_exact_div(fraction.numerator, fraction.denominator) : NULL;
    }
    if (weight->kind != ELEMENT_APPLY || weight->function) {
        return NULL;
    }
    Sym left = weight_as_integer(reasoner, weight->left);
    Sym right = left && weight->right ? weight_as_integer(reasoner, weight->right) : left;
    if (!right) {
        return NULL;
    }
    switch (weight->operation) {
    case VALUE_CAST:
        return dtype_size(weight->dtype) >= 4 && wide_abs(sym_bounds(left).low) < INT32_MAX &&
                       sym_bounds(left).high < INT32_MAX &&
                       dtype_kind(weight->dtype) != NUMBER_UNSIGNED
                   ? left
                   : NULL;
    case VALUE_ROUND:
    case VALUE_FLOOR:
    case VALUE_CEIL:
    case VALUE_TRUNCATE:
        return left;
    case VALUE_ADD:
        return sym_add(left, right);
    case VALUE_SUBTRACT:
        return sym_sub(left, right);
    case VALUE_MULTIPLY:
        return sym_mul(left, right);
    case VALUE_AT_LEAST:
        return sym_max(left, right);
    case VALUE_AT_MOST:
        return sym_min(left, right);
    case VALUE_FLOOR_DIVIDE:
        return sym_bounds(right).low > 0 ? sym_floor_div(left, right) : NULL;
    default:
        return NULL;
    }
}
