/* The numbers in a new tensor's formula, and the functions of them. */
#include <math.h>

#include "analyzer/base/vec.h"
#include "analyzer/graph/making.h"
#include "tests/support/unit.h"

static void functions_have_their_values(void **state) {
    (void)state;
    static const struct {
        Function function;
        double left, right, value;
    } CASES[] = {
        {FUNCTION_LOG2, 8, 0, 3},
        {FUNCTION_LOG10, 100, 0, 2},
        {FUNCTION_LOG1P, M_E - 1, 0, 1},
        {FUNCTION_RSQRT, 4, 0, 0.5},
        {FUNCTION_RECIPROCAL, 4, 0, 0.25},
        {FUNCTION_SIGN, -3, 0, -1},
        {FUNCTION_SIGN, 0, 0, 0},
        {FUNCTION_IS_NAN, NAN, 0, 1},
        {FUNCTION_IS_NAN, INFINITY, 0, 0},
        {FUNCTION_IS_FINITE, INFINITY, 0, 0},
        {FUNCTION_IS_FINITE, 2, 0, 1},
        {FUNCTION_REMAINDER, -7, 3, 2},
        {FUNCTION_REMAINDER, 7, -3, -2},
        {FUNCTION_AND, 2, 0, 0},
        {FUNCTION_AND, 0, 2, 0},
        {FUNCTION_AND, 2, -1, 1},
        {FUNCTION_OR, 0, 0, 0},
        {FUNCTION_OR, 0, 2, 1},
        {FUNCTION_OR, 2, 0, 1},
        {FUNCTION_NAN_TO, NAN, 5, 5},
        {FUNCTION_NAN_TO, 1, 5, 1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        double value = function_value(CASES[i].function, CASES[i].left, CASES[i].right);
        if (!(fabs(value - CASES[i].value) < 1e-12)) {
            fail_msg("case %zu gives %g", i, value);
        }
    }
}

static void only_a_simple_scale_is_a_fraction(void **state) {
    SymPool *pool = sym_pool_new(*state);
    Quantity fraction;
    assert_true(quantity_as_fraction(pool, (Quantity){.scale = -0.75}, &fraction));
    assert_true(sym_is_int(fraction.numerator, -3) && sym_is_int(fraction.denominator, 4));
    assert_false(quantity_as_fraction(pool, (Quantity){.scale = M_PI}, &fraction));
    assert_false(quantity_as_fraction(pool, (Quantity){.scale = 1e300}, &fraction));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_have_their_values),
        ARENA_TEST(only_a_simple_scale_is_a_fraction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
