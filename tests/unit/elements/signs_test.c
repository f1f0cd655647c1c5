/* Where a weight is zero, as `zero-divisor` tells it for every size. */
#include "tests/support/script.h"

#define HEAD "params: {N: {min: 3, max: 30000}}\ninput: {shape: [N]}\n"

/* "never", "always", "sometimes" or "unknown". */
static const char *has_a_zero(Arena *arena, const char *weight) {
    const char *spec = spec_with_block(arena, HEAD, str_format(arena, "x = x / (%s)", weight));
    const Finding *finding = finding_of(layout_from(arena, spec), RULE_ZERO_DIVISOR);
    if (!finding || finding->when == WHEN_UNKNOWN) {
        return finding ? "unknown" : "never";
    }
    return finding->when == WHEN_ALWAYS ? "always" : "sometimes";
}

static void a_sum_is_zero_only_where_both_are(void **state) {
    assert_string_equal(has_a_zero(*state, "torch.hann_window(N) + torch.hamming_window(N)"),
                        "never");
    assert_string_equal(has_a_zero(*state, "torch.hann_window(N) + torch.bartlett_window(N)"),
                        "always");
}

static void a_product_is_zero_where_either_is(void **state) {
    assert_string_equal(has_a_zero(*state, "torch.hann_window(N) * torch.hamming_window(N)"),
                        "always");
    assert_string_equal(has_a_zero(*state, "torch.hamming_window(N) * (torch.arange(N) - 9)"),
                        "sometimes");
}

static void only_a_symmetric_taper_ends_in_zero(void **state) {
    assert_string_equal(has_a_zero(*state, "torch.hann_window(N + 1)[1:]"), "never");
    assert_string_equal(has_a_zero(*state, "torch.hann_window(N + 1, periodic=False)[1:]"),
                        "always");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_sum_is_zero_only_where_both_are),
        ARENA_TEST(a_product_is_zero_where_either_is),
        ARENA_TEST(only_a_symmetric_taper_ends_in_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
