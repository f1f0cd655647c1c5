/*
 * A float is kept in two forms. One is the operations that made it, which can be redone in doubles
 * once the sizes are split by value. The other is the fraction that exact arithmetic would give,
 * with a bound on how far the double is from it:
 *
 *     |double - numerator / denominator| <= slack / denominator
 *
 * A fraction that is not a multiple of 1/2 is at least 1/(2 * denominator) from one. So with a
 * slack under 1/4 the double rounds to the same integer as the fraction, in any direction, unless
 * the fraction is such a multiple and the double is not exact. Only those sizes are split by value.
 */
#include "analyzer/interpreter/objects/real.h"

#include <math.h>

/* Up to here, a whole number's half and its root are safe in doubles. */
#define EXACT_LIMIT 0x1p50
#define ROUNDING_ERROR 0x1p-52
#define MAX_SLACK 0.25

enum {
    MAX_REAL_OPERATIONS = 64,
    MOST_SPLIT_BY_VALUE = 512,
    MAX_DENOMINATOR = 1000
};

typedef struct {
    Sym numerator, denominator; /* the denominator is positive; both NULL if there is no fraction */
    double slack;
    Sym exact;             /* where this holds, the double equals the fraction */
    bool exact_halves;     /* it does wherever the fraction is a multiple of 1/2 */
    bool scales_to_halves; /* times an exact double, it gives one with exact_halves */
} Fraction;

typedef enum {
    REAL_CONSTANT,
    REAL_INTEGER,
    REAL_ROOT, /* of `integer` */
    REAL_LOG2, /* of `integer` */
    REAL_OPERATION
} RealKind;

struct Real {
    RealKind kind;
    double constant;
    Sym integer;
    PyOperator op;
    const Real *left, *right;
    int operations;
    Fraction fraction;
};

static double magnitude(Sym e) {
    Interval bounds = sym_bounds(e);
    return (double)wide_max(wide_abs(bounds.low), wide_abs(bounds.high));
}

static Fraction exact_fraction(Sym numerator, Wide denominator) {
    SymPool *pool = sym_pool(numerator);
    if (magnitude(numerator) > EXACT_LIMIT) {
        return (Fraction){0};
    }
    return (Fraction){numerator, sym_int(pool, denominator), 0, sym_bool(pool, true), true, false};
}

static Value boxed(Eval *eval, Real real) {
    eval_spend(eval, 4);
    return (Value){.type = TYPE_FLOAT, .real = arena_copy(eval->arena, &real, sizeof real)};
}

Value real_constant(Eval *eval, double number) {
    Real real = {.kind = REAL_CONSTANT, .constant = number};
    for (int shift = 0; shift <= 20 && fabs(number) <= EXACT_LIMIT; shift++) {
        double scaled = ldexp(number, shift);
        if (scaled == floor(scaled)) {
            real.fraction = exact_fraction(sym_int(eval->pool, (Wide)scaled), (Wide)1 << shift);
            break;
        }
    }
    return boxed(eval, real);
}

static double double_from_integer(Eval *eval, Sym integer) {
    Wide value = eval_constant(eval, integer, "the integer in this float arithmetic");
    if ((Wide)(double)value != value) {
        eval_refuse(eval, "use integer arithmetic, such as `//`",
                    "a float cannot hold the integer %s", str_from_wide(eval->arena, value));
    }
    return (double)value;
}

Sym whole_number_of(Value number) {
    SymPool *pool = sym_pool(number.sym);
    return number.type == TYPE_BOOL ? sym_select(number.sym, sym_int(pool, 1), sym_int(pool, 0))
                                    : number.sym;
}

Value real_from(Eval *eval, Value number) {
    if (number.type == TYPE_FLOAT) {
        return number;
    }
    if (!value_is_whole(number)) {
        eval_mismatch(eval, number, "a number");
    }
    Sym integer = whole_number_of(number);
    if (sym_is_constant(integer)) {
        return real_constant(eval, double_from_integer(eval, integer));
    }
    Real real = {.kind = REAL_INTEGER, .integer = integer, .fraction = exact_fraction(integer, 1)};
    return boxed(eval, real);
}

bool real_is_constant(const Real *real, double *number) {
    *number = real->constant;
    return real->kind == REAL_CONSTANT;
}

/* CPython's float_divmod. */
static double floor_divide(double a, double b, double *remainder) {
    *remainder = fmod(a, b);
    double quotient = (a - *remainder) / b;
    if (*remainder != 0 && (b < 0) != (*remainder < 0)) {
        *remainder += b;
        quotient -= 1;
    }
    double floored = floor(quotient);
    return quotient - floored > 0.5 ? floored + 1 : floored;
}

static double compute(Eval *eval, PyOperator op, double a, double b) {
    double remainder = 0;
    switch (op) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_STAR:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_FLOOR_DIVIDE:
        return floor_divide(a, b, &remainder);
    case OP_MODULO:
        floor_divide(a, b, &remainder);
        return remainder;
    default:
        if (isfinite(a) && isfinite(b) && !isfinite(pow(a, b))) {
            eval_raise(eval, "%g ** %g has no value as a float", a, b);
        }
        return pow(a, b);
    }
}

static double double_of(Eval *eval, const Real *real) {
    switch (real->kind) {
    case REAL_CONSTANT:
        return real->constant;
    case REAL_INTEGER:
        return double_from_integer(eval, real->integer);
    case REAL_LOG2:
        return log2(double_from_integer(eval, real->integer));
    case REAL_ROOT:
        return real->op == OP_DOUBLE_STAR ? pow(double_from_integer(eval, real->integer), 0.5)
                                          : sqrt(double_from_integer(eval, real->integer));
    default: {
        double left = double_of(eval, real->left);
        return compute(eval, real->op, left, double_of(eval, real->right));
    }
    }
}

double real_value(Eval *eval, Value number) {
    return double_of(eval, real_from(eval, number).real);
}

/* A root has a fraction only where it is whole. */
static const Real *as_operand(Eval *eval, Value number) {
    const Real *real = real_from(eval, number).real;
    if (real->kind == REAL_ROOT) {
        Sym root = sym_isqrt(real->integer);
        if (eval_decide(eval, sym_eq(sym_mul(root, root), real->integer))) {
            return real_from(eval, value_int(root)).real;
        }
    }
    return real;
}

static bool is_exact(const Fraction *fraction) {
    return fraction->numerator && fraction->slack == 0;
}

static bool is_exact_half(const Fraction *fraction) {
    return is_exact(fraction) &&
           (sym_is_int(fraction->denominator, 1) || sym_is_int(fraction->denominator, 2));
}

/* The sum or difference before it is rounded to a double. */
static Fraction add_fractions(PyOperator op, const Fraction *a, const Fraction *b) {
    Sym left = sym_mul(a->numerator, b->denominator);
    Sym right = sym_mul(b->numerator, a->denominator);
    return (Fraction){.numerator = op == OP_ADD ? sym_add(left, right) : sym_sub(left, right),
                      .denominator = sym_mul(a->denominator, b->denominator),
                      .slack = a->slack * magnitude(b->denominator) +
                               b->slack * magnitude(a->denominator),
                      .exact_halves = (a->exact_halves && is_exact_half(b)) ||
                                      (b->exact_halves && is_exact_half(a))};
}

static Fraction multiply_fractions(const Fraction *a, const Fraction *b) {
    return (Fraction){.numerator = sym_mul(a->numerator, b->numerator),
                      .denominator = sym_mul(a->denominator, b->denominator),
                      .slack = a->slack * magnitude(b->numerator) +
                               b->slack * magnitude(a->numerator) + a->slack * b->slack,
                      .exact_halves = (a->scales_to_halves && is_exact(b)) ||
                                      (b->scales_to_halves && is_exact(a))};
}

/* The divisor's double is not 0, but its fraction may be, and then there is no quotient. */
static Fraction divide_fractions(Eval *eval, const Fraction *a, const Fraction *b) {
    bool positive = eval_decide(eval, sym_gt_int(b->numerator, 0));
    if (!positive && eval_decide(eval, sym_eq_int(b->numerator, 0))) {
        return (Fraction){0};
    }
    Wide sign = positive ? 1 : -1;
    return (Fraction){.numerator = sym_mul_int(sym_mul(a->numerator, b->denominator), sign),
                      .denominator = sym_mul_int(sym_mul(a->denominator, b->numerator), sign),
                      .slack = 2 * magnitude(b->denominator) *
                               (a->slack + magnitude(a->numerator) * b->slack)};
}

static bool is_power_of_two(Sym e) {
    return sym_is_constant(e) && (sym_value(e) & (sym_value(e) - 1)) == 0;
}

/* An operation on exact doubles is exact if a double can hold its result. */
static Fraction round_to_double(Eval *eval, Fraction result, Sym operands_exact) {
    Sym numerator = result.numerator;
    Sym denominator = result.denominator;
    bool rounded_once = result.slack == 0;
    Sym quotient = sym_exact_div(numerator, denominator);
    if (rounded_once && quotient) {
        return exact_fraction(quotient, 1);
    }
    if (magnitude(numerator) > EXACT_LIMIT || magnitude(denominator) > EXACT_LIMIT) {
        return (Fraction){0};
    }
    if (rounded_once && is_power_of_two(denominator)) {
        return exact_fraction(numerator, sym_value(denominator));
    }
    eval_spend(eval, PROOF_WORK);
    Sym whole = sym_eq_int(sym_mod(numerator, denominator), 0);
    result.exact = sym_and(operands_exact, whole);
    result.exact_halves |= rounded_once;
    result.slack += ROUNDING_ERROR * (magnitude(numerator) + 1);
    if (rounded_once && path_proves(eval->path, whole)) {
        return exact_fraction(path_floor_div(eval->path, numerator, denominator), 1);
    }
    return result.slack < MAX_SLACK ? result : (Fraction){0};
}

/*
 * A constant such as 0.8 is close to a small fraction. If it is within 2^-54 of it, a product with
 * it is less than half a unit in the last place from the true one, and rounds to that if it can.
 */
static Fraction fraction_of(Eval *eval, const Real *real) {
    double number = real->constant;
    bool is_near =
        real->kind == REAL_CONSTANT && !real->fraction.numerator && fabs(number) < 0x1p30;
    for (int denominator = 3; is_near && denominator <= MAX_DENOMINATOR; denominator++) {
        double numerator = nearbyint(number * denominator);
        double slack = fabs(fma(number, denominator, -numerator));
        if (slack <= fabs(numerator) * ROUNDING_ERROR) {
            return (Fraction){.numerator = sym_int(eval->pool, (Wide)numerator),
                              .denominator = sym_int(eval->pool, denominator),
                              .slack = slack,
                              .exact = sym_bool(eval->pool, false),
                              .scales_to_halves = slack <= fabs(numerator) * 0x1p-54};
        }
    }
    return real->fraction;
}

static Fraction combine(Eval *eval, PyOperator op, const Real *left, const Real *right) {
    const Fraction operands[] = {fraction_of(eval, left), fraction_of(eval, right)};
    const Fraction *a = &operands[0];
    const Fraction *b = &operands[1];
    if (!a->numerator || !b->numerator) {
        return (Fraction){0};
    }
    Fraction result;
    if (op == OP_STAR) {
        result = multiply_fractions(a, b);
    } else if (op == OP_DIVIDE) {
        result = divide_fractions(eval, a, b);
    } else {
        result = add_fractions(op, a, b);
    }
    return result.numerator ? round_to_double(eval, result, sym_and(a->exact, b->exact)) : result;
}

static Value root_by(Eval *eval, PyOperator op, Value number) {
    if (eval_decide(eval, real_compare(eval, OP_LESS, number, eval_int(eval, 0)))) {
        eval_raise_as(eval, "ValueError", "the square root of a negative number is not a float");
    }
    const Real *real = as_operand(eval, number);
    const Fraction *fraction = &real->fraction;
    if (real->kind != REAL_CONSTANT && is_exact(fraction) && sym_is_int(fraction->denominator, 1) &&
        magnitude(fraction->numerator) < EXACT_LIMIT / 16) {
        return boxed(eval, (Real){.kind = REAL_ROOT, .integer = fraction->numerator, .op = op});
    }
    double square = double_of(eval, real);
    return real_constant(eval, op == OP_DOUBLE_STAR ? pow(square, 0.5) : sqrt(square));
}

Value real_root(Eval *eval, Value number) {
    return root_by(eval, OP_NONE, number);
}

Value real_log2(Eval *eval, Value number) {
    if (number.type == TYPE_INT && !sym_is_constant(number.sym) &&
        magnitude(number.sym) <= 0x1p40) {
        return boxed(eval, (Real){.kind = REAL_LOG2, .integer = number.sym});
    }
    return real_constant(eval, log2(real_value(eval, number)));
}

/* Python finds `//` and `%` of two doubles from their exact remainder. */
static Value divide_exact(Eval *eval, PyOperator op, const Real *a, const Real *b) {
    Fraction ratio = divide_fractions(eval, &a->fraction, &b->fraction);
    Sym quotient = path_floor_div(eval->path, ratio.numerator, ratio.denominator);
    if (op == OP_FLOOR_DIVIDE) {
        return real_from(eval, value_int(quotient));
    }
    Value divisor = {.type = TYPE_FLOAT, .real = b};
    return real_operate(eval, OP_SUBTRACT, (Value){.type = TYPE_FLOAT, .real = a},
                        real_operate(eval, OP_STAR, value_int(quotient), divisor));
}

static bool is_small_and_exact(const Fraction *fraction) {
    return is_exact(fraction) && sym_is_constant(fraction->denominator) &&
           magnitude(fraction->numerator) < 0x1p40 && magnitude(fraction->denominator) <= 16;
}

/* `length / gaps` is just the stride that the gaps were counted with, if the length was padded to
 * fit. */
static Sym whole_ratio(Eval *eval, Sym dividend, Sym divisor) {
    for (size_t i = 0; i < sym_term_count(divisor) && magnitude(dividend) < EXACT_LIMIT; i++) {
        SymTerm term = sym_term(divisor, i);
        Sym stride = term.factor_count == 1 && sym_kind(term.factors[0]) == SYM_QUOTIENT
                         ? sym_operand(term.factors[0], 1)
                         : NULL;
        if (stride && sym_is_constant(stride) &&
            path_proves(eval->path, sym_eq(dividend, sym_mul(stride, divisor)))) {
            return stride;
        }
    }
    return NULL;
}

static Sym is_nonzero(Eval *eval, Value number) {
    if (number.type == TYPE_FLOAT) {
        return real_compare(eval, OP_NOT_EQUAL, number, eval_int(eval, 0));
    }
    return number.type == TYPE_BOOL ? number.sym : sym_ne_int(number.sym, 0);
}

Value real_operate(Eval *eval, PyOperator op, Value left, Value right) {
    const Real *b = as_operand(eval, right);
    if (op == OP_DOUBLE_STAR && b->kind == REAL_CONSTANT && b->constant == 0.5) {
        return root_by(eval, op, left);
    }
    const Real *a = as_operand(eval, left);
    bool floors = op == OP_FLOOR_DIVIDE || op == OP_MODULO;
    if ((floors || op == OP_DIVIDE) && !eval_decide(eval, is_nonzero(eval, right))) {
        eval_raise_as(eval, "ZeroDivisionError", "division by zero");
    }
    Sym whole = op == OP_DIVIDE && left.type == TYPE_INT && right.type == TYPE_INT
                    ? whole_ratio(eval, left.sym, right.sym)
                    : NULL;
    if (whole) {
        return real_from(eval, value_int(whole));
    }
    bool constant = a->kind == REAL_CONSTANT && b->kind == REAL_CONSTANT;
    if (!constant && floors && is_small_and_exact(&a->fraction) &&
        is_small_and_exact(&b->fraction)) {
        return divide_exact(eval, op, a, b);
    }
    int operations = a->operations + b->operations + 1;
    if (constant || floors || op == OP_DOUBLE_STAR || operations > MAX_REAL_OPERATIONS) {
        double first = double_of(eval, a);
        return real_constant(eval, compute(eval, op, first, double_of(eval, b)));
    }
    return boxed(eval, (Real){.kind = REAL_OPERATION,
                              .op = op,
                              .left = a,
                              .right = b,
                              .operations = operations,
                              .fraction = combine(eval, op, a, b)});
}

/* A root compares with a whole number as its square does with that number's. */
static Sym signed_square(Value number) {
    if (number.type == TYPE_INT) {
        Sym size = sym_max(number.sym, sym_neg(number.sym));
        return sym_mul(number.sym, size);
    }
    return number.type == TYPE_FLOAT && number.real->kind == REAL_ROOT ? number.real->integer
                                                                       : NULL;
}

Sym compare_integers(PyOperator op, Sym left, Sym right) {
    static Sym (*const COMPARISONS[])(Sym, Sym) = {sym_eq, sym_ne, sym_lt, sym_le, sym_gt, sym_ge};
    return COMPARISONS[op - OP_EQUAL](left, right);
}

Sym real_compare(Eval *eval, PyOperator op, Value left, Value right) {
    bool has_root = (left.type == TYPE_FLOAT && left.real->kind == REAL_ROOT) ||
                    (right.type == TYPE_FLOAT && right.real->kind == REAL_ROOT);
    if (has_root && signed_square(left) && signed_square(right)) {
        return compare_integers(op, signed_square(left), signed_square(right));
    }
    const Real *a = as_operand(eval, left);
    const Real *b = as_operand(eval, right);
    Sym zero = sym_int(eval->pool, 0);
    if (a->fraction.numerator && b->fraction.numerator) {
        Fraction gap = add_fractions(OP_SUBTRACT, &a->fraction, &b->fraction);
        Sym settled =
            sym_or(sym_and(a->fraction.exact, b->fraction.exact), sym_ne(gap.numerator, zero));
        if (gap.slack < MAX_SLACK && (gap.exact_halves || eval_decide(eval, settled))) {
            return compare_integers(op, gap.numerator, zero);
        }
    }
    double first = double_of(eval, a);
    double second = double_of(eval, b);
    if (isnan(first) || isnan(second)) {
        return sym_bool(eval->pool, op == OP_NOT_EQUAL);
    }
    return compare_integers(op, sym_int(eval->pool, (first > second) - (first < second)), zero);
}

static Sym round_root(Sym square, Rounding rounding) {
    Sym root = sym_isqrt(square);
    if (rounding == ROUND_UP) {
        return sym_select(sym_eq(sym_mul(root, root), square), root, sym_add_int(root, 1));
    }
    if (rounding == ROUND_HALF_EVEN) {
        Sym twice = sym_isqrt(sym_mul_int(square, 4));
        return sym_floor_div(sym_add_int(twice, 1), sym_int(sym_pool(square), 2));
    }
    return root;
}

static Sym round_log2(Eval *eval, Sym integer, Rounding rounding) {
    int exponent = 0;
    while (eval_decide(eval, rounding == ROUND_UP ? sym_gt_int(integer, (Wide)1 << exponent)
                                                  : sym_ge_int(integer, (Wide)2 << exponent))) {
        exponent++;
    }
    return sym_int(eval->pool, exponent);
}

static Sym round_fraction(Eval *eval, Sym numerator, Sym denominator, Rounding rounding) {
    Path *path = eval->path;
    if (rounding == ROUND_HALF_EVEN) {
        Sym raised = sym_add(sym_mul_int(numerator, 2), denominator);
        Sym up = path_floor_div(path, raised, sym_mul_int(denominator, 2));
        Sym is_tie = sym_eq(raised, sym_mul(up, sym_mul_int(denominator, 2)));
        Sym tie_at_odd = sym_and(is_tie, sym_eq_int(sym_mod(up, sym_int(eval->pool, 2)), 1));
        return path_select(path, tie_at_odd, sym_add_int(up, -1), up);
    }
    if (rounding == ROUND_UP ||
        (rounding == ROUND_TOWARD_ZERO && !eval_decide(eval, sym_ge_int(numerator, 0)))) {
        return path_simplify(path, sym_ceil_div(numerator, denominator));
    }
    return path_floor_div(path, numerator, denominator);
}

static bool rounds_as_its_fraction(Eval *eval, const Fraction *fraction, Rounding rounding) {
    if (!fraction->numerator || fraction->exact_halves) {
        return fraction->numerator != NULL;
    }
    Sym rest = sym_mod(fraction->numerator, fraction->denominator);
    Sym off_the_edge = rounding == ROUND_HALF_EVEN
                           ? sym_ne(sym_mul_int(rest, 2), fraction->denominator)
                           : sym_ne_int(rest, 0);
    return eval_decide(eval, sym_or(fraction->exact, off_the_edge));
}

/*
 * In `ceil(n / d - 1e-8)` the constant is well above the rounding error and well below 1/(2d). The
 * sum then lies between the same two multiples of 1/(2d) as (4n - 1) / 4d does.
 */
static Fraction nudged_fraction(const Real *real) {
    if (real->kind != REAL_OPERATION || (real->op != OP_ADD && real->op != OP_SUBTRACT) ||
        real->right->kind != REAL_CONSTANT || !real->left->fraction.numerator) {
        return real->fraction;
    }
    const Fraction *near = &real->left->fraction;
    double nudge = real->op == OP_ADD ? real->right->constant : -real->right->constant;
    double error = near->slack + ROUNDING_ERROR * (magnitude(near->numerator) + 1);
    if (!(fabs(nudge) > 2 * error && fabs(nudge) * magnitude(near->denominator) < 0.25)) {
        return real->fraction;
    }
    return (Fraction){.numerator = sym_add_int(sym_mul_int(near->numerator, 4), nudge > 0 ? 1 : -1),
                      .denominator = sym_mul_int(near->denominator, 4),
                      .exact = near->exact,
                      .exact_halves = true};
}

/*
 * In `round(gap * i)`, only the doubles can say which way a half goes. Two turns in a row are never
 * both at a half, so the analysis sees each way in turn: one run rounds all halves up, another
 * down.
 */
static Sym round_either_way(Eval *eval, const Fraction *fraction) {
    Sym raised = sym_add(sym_mul_int(fraction->numerator, 2), fraction->denominator);
    eval->graph->has_halves = true;
    return sym_floor_div(sym_add_int(raised, -eval->strategy.rounds_halves_down),
                         sym_mul_int(fraction->denominator, 2));
}

/* At fixed sizes `gap` is just a double. The convergents of its continued fraction find the `L / n`
 * that it came from, if that is short enough for the product to round alike but for halves. */
static Fraction product_with_gap(Eval *eval, const Real *real) {
    const Real *gap = real->left->kind == REAL_CONSTANT ? real->left : real->right;
    const Real *turn = gap == real->left ? real->right : real->left;
    if (gap->kind != REAL_CONSTANT || turn->kind != REAL_INTEGER ||
        !(gap->constant > 0 && gap->constant < 0x1p30)) {
        return (Fraction){0};
    }
    double top[] = {0, 1};
    double bottom[] = {1, 0};
    double rest = gap->constant;
    while (bottom[1] < 0x1p30) {
        double next[] = {floor(rest) * top[1] + top[0], floor(rest) * bottom[1] + bottom[0]};
        top[0] = top[1];
        bottom[0] = bottom[1];
        top[1] = next[0];
        bottom[1] = next[1];
        double error = fabs(fma(gap->constant, bottom[1], -top[1])) + top[1] * ROUNDING_ERROR;
        if (error * magnitude(turn->integer) < MAX_SLACK) {
            return (Fraction){.numerator = sym_mul_int(turn->integer, (Wide)top[1]),
                              .denominator = sym_int(eval->pool, (Wide)bottom[1])};
        }
        rest = 1 / (rest - floor(rest));
    }
    return (Fraction){0};
}

Sym real_round(Eval *eval, Value number, Rounding rounding) {
    static double (*const ROUNDERS[])(double) = {floor, ceil, trunc, nearbyint};
    if (value_is_whole(number)) {
        return whole_number_of(number);
    }
    const Real *real = real_from(eval, number).real;
    if (real->kind == REAL_ROOT) {
        return round_root(real->integer, rounding);
    }
    if (real->kind == REAL_LOG2 && rounding != ROUND_HALF_EVEN) {
        return round_log2(eval, real->integer, rounding);
    }
    Fraction fraction = real->fraction.numerator ? real->fraction : nudged_fraction(real);
    if (fraction.numerator && !sym_is_constant(fraction.denominator)) {
        /* A loop over the divisor has often split the sizes by its value since. */
        fraction.numerator = path_simplify(eval->path, fraction.numerator);
        fraction.denominator = path_simplify(eval->path, fraction.denominator);
        fraction.exact = path_simplify(eval->path, fraction.exact);
    }
    if (rounding == ROUND_HALF_EVEN && !fraction.numerator && real_has_index(real) &&
        real->op == OP_STAR) {
        fraction = product_with_gap(eval, real);
    }
    /* Few sizes are better split by value, which is exact. */
    bool is_wide = fraction.numerator && magnitude(fraction.numerator) > MOST_SPLIT_BY_VALUE;
    if (rounding == ROUND_HALF_EVEN && real_has_index(real) && is_wide && !fraction.exact_halves) {
        return round_either_way(eval, &fraction);
    }
    if (real->kind != REAL_CONSTANT && rounds_as_its_fraction(eval, &fraction, rounding)) {
        return round_fraction(eval, fraction.numerator, fraction.denominator, rounding);
    }
    double rounded = ROUNDERS[rounding](double_of(eval, real));
    if (!isfinite(rounded)) {
        eval_raise(eval, "%g cannot be made an integer", fabs(rounded));
    }
    if (fabs(rounded) >= (double)WIDE_LIMIT) {
        eval_too_large(eval);
    }
    return sym_int(eval->pool, (Wide)rounded);
}

bool real_has_index(const Real *real) {
    return real && ((real->integer && sym_has_index(real->integer)) || real_has_index(real->left) ||
                    real_has_index(real->right));
}

bool real_as_quantity(const Real *real, Quantity *quantity) {
    *quantity = (Quantity){1, real->fraction.numerator, real->fraction.denominator};
    return quantity->numerator != NULL;
}
