/* The normal form of expressions, and how they are printed. */
#include "tests/support/formula.h"

#include <string.h>

#include "analyzer/sym/print.h"
#include "tests/support/layout.h"

typedef struct {
    SymPool *pool;
    Sym n, h, w, k;
} Sizes;

static Sizes declare(Arena *arena) {
    Sizes sizes = {.pool = sym_pool_new(arena)};
    sizes.n = sym_size(sizes.pool, "N", 1, 8, 1);
    sizes.h = sym_size(sizes.pool, "H", 512, 8192, 32);
    sizes.w = sym_size(sizes.pool, "W", 512, 8192, 1);
    sizes.k = sym_size(sizes.pool, "k", 1, 16, 1);
    return sizes;
}

static Sym over(Sym a, int divisor) {
    return sym_floor_div(a, sym_int(sym_pool(a), divisor));
}

static Sym windows(Sym length) {
    return sym_add_int(over(sym_add_int(length, -512), 384), 1);
}

static void one_value_written_in_two_ways_is_one_formula(void **state) {
    Sizes s = declare(*state);
    assert_ptr_equal(windows(s.w), over(sym_add_int(s.w, -128), 384));
    assert_ptr_equal(over(over(s.w, 4), 8), over(s.w, 32));
    assert_ptr_equal(sym_ceil_div(s.w, sym_int(s.pool, 7)), over(sym_add_int(s.w, 6), 7));
    assert_ptr_equal(sym_mul_int(over(s.h, 32), 32), s.h);
    assert_ptr_equal(sym_floor_div(sym_mul(windows(s.h), windows(s.w)), windows(s.w)),
                     windows(s.h));
    assert_ptr_equal(sym_isqrt(sym_mul_int(sym_mul(s.w, s.w), 4)), sym_mul_int(s.w, 2));
    assert_ptr_equal(sym_le(sym_mul(s.n, s.w), sym_mul(s.n, s.h)), sym_le(s.w, s.h));
    Sym negative = sym_floor_div(sym_neg(s.w), s.k);
    assert_ptr_equal(sym_le(sym_mul(negative, s.n), sym_mul(negative, s.k)), sym_ge(s.n, s.k));
    assert_true(sym_is_true(sym_lt_int(sym_mod(s.w, sym_int(s.pool, 7)), 7)));
    assert_true(sym_is_false(sym_and(sym_eq(s.h, s.w), sym_ne(s.w, s.h))));
    assert_true(sym_is_int(sym_floor_div(s.w, sym_int(s.pool, 0)), 0));
    assert_null(sym_exact_div(sym_add_int(s.w, 1), s.w));
}

static void expressions_come_apart(void **state) {
    Sizes s = declare(*state);
    Sym row = sym_index(3, s.h);
    Sym coefficient;
    Sym rest;
    assert_true(sym_linear_in(sym_add(sym_mul(row, s.w), s.k), row, &coefficient, &rest));
    assert_ptr_equal(coefficient, s.w);
    assert_ptr_equal(rest, s.k);
    assert_false(sym_linear_in(over(row, 2), row, &coefficient, &rest));
    assert_false(sym_linear_in(sym_mul(row, row), row, &coefficient, &rest));
    assert_ptr_equal(row, sym_index(3, s.h));
    assert_true(sym_mentions(windows(s.w), s.w));
    assert_false(sym_mentions(windows(s.w), s.k));
    Sym value = sym_int(s.pool, 1280);
    assert_true(sym_is_int(sym_substitute(windows(s.w), &s.w, &value, 1), 3));
}

static void what_is_too_large_is_counted(void **state) {
    Sizes s = declare(*state);
    Sym power = sym_int(s.pool, INT64_MAX);
    assert_int_equal(sym_pool_overflows(s.pool), 0);
    assert_true(sym_is_true(sym_gt_int(sym_mul(power, sym_mul(power, power)), INT64_MAX)));
    size_t overflows = sym_pool_overflows(s.pool);
    assert_true(overflows > 0);
    Sym nested = s.w;
    for (int i = 0; i < 1000; i++) {
        nested = sym_add(over(nested, 2), sym_max(over(nested, 3), s.h));
    }
    assert_true(sym_pool_overflows(s.pool) > overflows);
}

static void a_union_that_is_too_large_is_not_empty(void **state) {
    Sizes s = declare(*state);
    Sym regions = sym_eq(s.h, s.w);
    for (int i = 0; sym_pool_overflows(s.pool) == 0; i++) {
        Sym side = sym_gt_int(s.w, 1000 + i);
        regions = sym_or(sym_and(regions, side), sym_and(regions, sym_gt_int(s.h, 1000 + 32 * i)));
    }
    assert_true(sym_is_true(regions));
}

static bool check_exact_division(Trial *trial) {
    Sym a = random_integer(trial, 2).symbol;
    Sym b = random_positive(trial, 2).symbol;
    assert_ptr_equal(sym_exact_div(sym_mul(a, b), b), a);
    assert_true(sym_is_constant(b) || !sym_exact_div(sym_add_int(sym_mul(a, b), 1), b));
    return true;
}

static void a_product_divides_by_its_factors(void **state) {
    run_trials(*state, 1000, check_exact_division);
}

static void formulas_read_as_people_write_them(void **state) {
    Sizes s = declare(*state);
    Sym count = sym_mul(sym_mul(s.n, windows(s.h)), windows(s.w));
    Sym covered = sym_add_int(sym_mul_int(sym_add_int(windows(s.w), -1), 384), 512);
    assert_string_equal(sym_text(windows(s.h)), "(H - 512) // 384 + 1");
    assert_string_equal(sym_text(sym_mul_int(sym_mul(s.h, s.w), 3)), "3*H*W");
    assert_string_equal(sym_text(count), "N*((H - 512) // 384 + 1)*((W - 512) // 384 + 1)");
    assert_string_equal(sym_text(sym_lt(covered, s.w)), "(W - 512) % 384 != 0");
    assert_string_equal(sym_text(sym_lt(sym_mul_int(windows(s.h), 384), sym_add_int(s.h, -128))),
                        "(H - 512) % 384 != 0");
    assert_string_equal(sym_text(sym_gt(s.h, sym_mul_int(s.w, 2))), "H > 2*W");
    assert_string_equal(sym_text(sym_ge_int(windows(s.h), 2)), "H >= 896");
    assert_string_equal(sym_text(sym_gt_int(count, 100)),
                        "N*((H - 512) // 384 + 1)*((W - 512) // 384 + 1) > 100");
    assert_string_equal(sym_text(sym_gt_int(sym_mod(sym_neg(s.w), sym_int(s.pool, 7)), 0)),
                        "W % 7 != 0");
    assert_string_equal(sym_text(sym_ceil_div(s.w, s.k)), "ceil_div(W, k)");
    assert_string_equal(sym_list_text(*state, (Sym[]){s.n, over(s.h, 16)}, 2), "[N, H // 16]");
}

static void c_divides_as_python_does(void **state) {
    Sizes s = declare(*state);
    SymCStyle style = {.helper_prefix = "m_"};
    assert_string_equal(sym_c_text(windows(s.w), &style), "(W - 512) / 384 + 1");
    assert_int_equal(style.helpers_used, 0);
    assert_string_equal(sym_c_text(sym_floor_div(sym_sub(s.w, s.h), s.k), &style),
                        "m_floor_div(W - H, k)");
    assert_int_equal(style.helpers_used, SYM_C_FLOOR_DIV);
    assert_false(style.may_overflow);
    sym_c_text(sym_mul_int(s.w, INT64_MAX / 8000), &style);
    assert_true(style.may_overflow);
}

/* Reads the printed Python back as a spec's parameter, at one point. */
static void check_text(Trial *trial, Formula formula) {
    size_t p = (size_t)random_between(&trial->seed, 0, (int64_t)trial->point_count - 1);
    if (strstr(sym_text(formula.symbol), "**")) {
        return; /* a root is a float in Python, which the spec's integer functions refuse */
    }
    const int64_t *point = trial->points[p];
    const char *yaml = str_format(trial->arena,
                                  "params: {H: %lld, W: %lld, N: %lld}\nassume: ['(%s) == "
                                  "%s']\ninput: {shape: [1]}\nsteps: []",
                                  (long long)point[0], (long long)point[1], (long long)point[2],
                                  sym_text(formula.symbol),
                                  sym_kind(formula.symbol) >= SYM_NONNEGATIVE
                                      ? (formula.values[p] ? "True" : "False")
                                      : str_from_wide(trial->arena, formula.values[p]));
    assert_non_null(layout_from(trial->arena, yaml));
}

static bool check_printing(Trial *trial) {
    check_text(trial, random_integer(trial, 3));
    check_text(trial, random_condition(trial, 1));
    return true;
}

static void printed_python_has_the_same_value(void **state) {
    run_trials(*state, 1000, check_printing);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(one_value_written_in_two_ways_is_one_formula),
        ARENA_TEST(expressions_come_apart),
        ARENA_TEST(what_is_too_large_is_counted),
        ARENA_TEST(a_union_that_is_too_large_is_not_empty),
        ARENA_TEST(a_product_divides_by_its_factors),
        ARENA_TEST(formulas_read_as_people_write_them),
        ARENA_TEST(c_divides_as_python_does),
        ARENA_TEST(printed_python_has_the_same_value),
    };
    return cmocka_run_group_tests_name("sym", tests, NULL, NULL);
}
