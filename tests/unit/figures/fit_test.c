/* The values of a size for which a layout is clean. */
#include "tests/support/layout.h"

#include "analyzer/figures/fit.h"

static const Fit *fit_first(Arena *arena, const char *yaml, int64_t near) {
    FitQuestion question = {.has_near = near > 0, .near = near, .fail_on = SEVERITY_WARNING};
    return fit_size(layout_from(arena, yaml), question);
}

static void the_largest_batch_holds_for_every_other_size(void **state) {
    const Fit *fit = fit_first(*state,
                               "params: {N: {min: 1, max: 100000}, H: {min: 1, max: 1024}}\n"
                               "input: {shape: [N, H, 1024]}\nbudget: 6 GiB\nsteps: [clone()]",
                               0);
    assert_true(fit->exact && fit->any);
    assert_int_equal(fit->smallest, 1);
    assert_int_equal(fit->largest, 768);
    assert_int_equal(fit->period, 1);
    assert_string_equal(fit->condition, "N <= 768");
    assert_int_equal(fit->obstacles.items[0], RULE_OVER_BUDGET);
}

static void heights_that_lose_no_rows_are_a_congruence(void **state) {
    const Fit *fit = fit_first(*state,
                               "params: {H: {min: 1, max: 100000}}\ninput: {shape: [H]}\n"
                               "steps:\n  - unfold(0, 256, 192)\n",
                               1080);
    assert_int_equal(fit->smallest, 256);
    assert_int_equal(fit->period, 192);
    assert_int_equal(fit->nearby.items[3], 1024);
    assert_int_equal(fit->nearby.items[4], 1216);
    assert_false(fit->nearby_is_all);
}

static void a_few_values_are_listed_whole(void **state) {
    const Fit *fit = fit_first(*state,
                               "params: {k: {min: 1, max: 40}}\ninput: {shape: [28]}\n"
                               "steps:\n  - unfold(0, k, k)\n",
                               0);
    assert_true(fit->nearby_is_all);
    assert_int_equal(fit->period, 0);
    assert_int_equal(fit->nearby.count, 6);
    assert_memory_equal(fit->nearby.items, ((int64_t[]){1, 2, 4, 7, 14, 28}), 6 * sizeof(int64_t));
}

static void a_fault_at_another_size_leaves_no_value(void **state) {
    const Fit *fit = fit_first(*state,
                               "params: {N: [1, 2, 8], W: {min: 4, max: 9}}\n"
                               "input: {shape: [N, W]}\nsteps:\n  - unfold(1, 4, 4)\n",
                               0);
    assert_true(fit->exact);
    assert_false(fit->any);
}

#define CASTS "params: {N: {min: 1, max: 1000}}\ninput: {shape: [N, 3, 1024, 1024], dtype: uint8}\n"

static void a_warning_may_set_the_limit_long_before_memory(void **state) {
    const Analysis *analysis = layout_from(*state, CASTS "budget: 2700 MiB\nsteps: [double()]");
    FitQuestion question = {.fail_on = SEVERITY_WARNING};
    const Fit *fit = fit_size(analysis, question);
    assert_int_equal(fit->largest, 2);
    assert_int_equal(fit->next, 3);
    assert_int_equal(fit->limits.count, 1);
    assert_int_equal(fit->limits.items[0]->rule, RULE_MEMORY_BLOWUP);
    assert_int_equal(fit_size_in_budget(analysis, question)->largest, 100);
}

static void the_limit_is_what_stops_the_next_value_of_the_period(void **state) {
    const char *head = "params: {H: {min: 1, max: 1000}}\ninput: {shape: [H], dtype: uint8}\n";
    const char *steps = "steps: ['view(-1, 16)', clone()]";
    const Fit *fit = fit_first(*state, str_format(*state, "%sbudget: 200\n%s", head, steps), 0);
    assert_int_equal(fit->largest, 96);
    assert_int_equal(fit->next, 112);
    assert_int_equal(fit->limits.count, 1);
    assert_int_equal(fit->limits.items[0]->rule, RULE_OVER_BUDGET);
    assert_int_equal(fit_first(*state, str_format(*state, "%s%s", head, steps), 0)->limits.count,
                     0);
}

static void memory_alone_counts_a_waived_budget_and_no_run_that_raises(void **state) {
    const Analysis *analysis =
        layout_from(*state, "params: {H: {min: 1, max: 1000}}\ninput: {shape: [H], dtype: uint8}\n"
                            "budget: 200\nallow: [over-budget]\nsteps: ['view(-1, 16)', clone()]");
    const Fit *fit = fit_size_in_budget(analysis, (FitQuestion){0});
    assert_true(fit->exact);
    assert_int_equal(fit->largest, 96);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_largest_batch_holds_for_every_other_size),
        ARENA_TEST(heights_that_lose_no_rows_are_a_congruence),
        ARENA_TEST(a_few_values_are_listed_whole),
        ARENA_TEST(a_fault_at_another_size_leaves_no_value),
        ARENA_TEST(a_warning_may_set_the_limit_long_before_memory),
        ARENA_TEST(the_limit_is_what_stops_the_next_value_of_the_period),
        ARENA_TEST(memory_alone_counts_a_waived_budget_and_no_run_that_raises),
    };
    return cmocka_run_group_tests_name("fit", tests, NULL, NULL);
}
