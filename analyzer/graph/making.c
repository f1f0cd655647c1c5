#include "analyzer/graph/making.h"

#include <math.h>

Quantity quantity_of_integer(Sym integer) {
    if (sym_is_constant(integer)) {
        return (Quantity){.scale = (double)sym_value(integer)};
    }
    return (Quantity){1, integer, sym_int(sym_pool(integer), 1)};
}

Quantity quantity_product(Quantity a, Quantity b) {
    Quantity product = a.numerator ? a : b;
    product.scale = a.scale * b.scale;
    if (a.numerator && b.numerator) {
        product.numerator = sym_mul(a.numerator, b.numerator);
        product.denominator = sym_mul(a.denominator, b.denominator);
    }
    return product;
}

bool quantity_as_fraction(SymPool *pool, Quantity quantity, Quantity *fraction) {
    enum {
        LARGEST_DENOMINATOR = 4096
    };
    for (int bottom = 1; bottom <= LARGEST_DENOMINATOR && fabs(quantity.scale) < 0x1p40; bottom++) {
        double top = nearbyint(quantity.scale * bottom);
        if (top / bottom == quantity.scale) {
            quantity.scale = 1;
            *fraction = quantity_product(
                quantity, (Quantity){1, sym_int(pool, (Wide)top), sym_int(pool, bottom)});
            return true;
        }
    }
    return false;
}

bool quantity_sum(Quantity a, Quantity b, Quantity *sum) {
    if (!a.numerator && !b.numerator) {
        *sum = (Quantity){.scale = a.scale + b.scale};
        return true;
    }
    SymPool *pool = sym_pool(a.numerator ? a.numerator : b.numerator);
    if (!quantity_as_fraction(pool, a, &a) || !quantity_as_fraction(pool, b, &b)) {
        return false;
    }
    if (a.denominator == b.denominator) {
        *sum = (Quantity){1, sym_add(a.numerator, b.numerator), a.denominator};
    } else {
        Sym top = sym_add(sym_mul(a.numerator, b.denominator), sym_mul(b.numerator, a.denominator));
        *sum = (Quantity){1, top, sym_mul(a.denominator, b.denominator)};
    }
    return true;
}

double taper_at(Taper taper, bool periodic, int64_t index, int64_t length) {
    double phase = length == 1 ? 0.5 : (double)index / (double)(periodic ? length : length - 1);
    switch (taper) {
    case TAPER_HANN:
        return 0.5 - 0.5 * cos(2 * M_PI * phase);
    case TAPER_HAMMING:
        return 0.54 - 0.46 * cos(2 * M_PI * phase);
    case TAPER_BLACKMAN:
        return 0.42 - 0.5 * cos(2 * M_PI * phase) + 0.08 * cos(4 * M_PI * phase);
    default:
        return 1 - fabs(2 * phase - 1);
    }
}

double function_value(Function function, double left, double right) {
    switch (function) {
    case FUNCTION_EXP:
        return exp(left);
    case FUNCTION_LOG:
        return log(left);
    case FUNCTION_LOG2:
        return log2(left);
    case FUNCTION_LOG10:
        return log10(left);
    case FUNCTION_LOG1P:
        return log1p(left);
    case FUNCTION_SIN:
        return sin(left);
    case FUNCTION_COS:
        return cos(left);
    case FUNCTION_TANH:
        return tanh(left);
    case FUNCTION_SIGMOID:
        return 1 / (1 + exp(-left));
    case FUNCTION_RSQRT:
        return 1 / sqrt(left);
    case FUNCTION_RECIPROCAL:
        return 1 / left;
    case FUNCTION_SIGN:
        return (left > 0) - (left < 0);
    case FUNCTION_NOT:
        return left == 0;
    case FUNCTION_IS_NAN:
        return isnan(left) != 0;
    case FUNCTION_IS_FINITE:
        return isfinite(left) != 0;
    case FUNCTION_POWER:
        return pow(left, right);
    case FUNCTION_REMAINDER:
        return left - right * floor(left / right);
    case FUNCTION_EQUAL:
        return left == right;
    case FUNCTION_NOT_EQUAL:
        return left != right;
    case FUNCTION_LESS:
        return left < right;
    case FUNCTION_AT_MOST:
        return left <= right;
    case FUNCTION_GREATER:
        return left > right;
    case FUNCTION_AT_LEAST:
        return left >= right;
    case FUNCTION_AND:
        return left != 0 && right != 0;
    case FUNCTION_OR:
        return left != 0 || right != 0;
    case FUNCTION_NAN_TO:
        return isnan(left) ? right : left;
    case FUNCTION_NONE:
        break;
    }
    return left;
}
