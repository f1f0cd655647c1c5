/* What a storage holds after writes through its views, at every size. */
#include "tests/support/script.h"

#define HEAD                                                                                       \
    "params: {H: {min: 4, max: 30000}}\ninput: {shape: [2, H, 8]}\nexpect: {round_trip: true}\n"
#define ZEROS "y = torch.zeros_like(x)\n"
#define IN_TURNS "y = x.clone()\nfor i in range(1, H):\n  "

/* "holds", "fails" or "unknown". */
static const char *round_trip_of(Arena *arena, const char *block) {
    const char *spec = spec_with_block(arena, HEAD, str_format(arena, "%s\nx = y", block));
    const Analysis *analysis = layout_from(arena, spec);
    assert_null(analysis->parts.items[0].trace->raised);
    const Finding *finding = finding_of(analysis, RULE_EXPECT_FAILED);
    if (!finding) {
        return "holds";
    }
    return finding->when == WHEN_UNKNOWN ? "unknown" : "fails";
}

static void a_write_goes_back_through_a_permutation(void **state) {
    assert_string_equal(round_trip_of(*state, ZEROS "y.permute(1, 2, 0).add_(x.permute(1, 2, 0))"),
                        "holds");
    assert_string_equal(
        round_trip_of(*state, ZEROS "y.permute(1, 2, 0)[1:].add_(x.permute(1, 2, 0)[1:])"),
        "fails");
}

static void a_write_with_a_step_skips_what_lies_between(void **state) {
    assert_string_equal(
        round_trip_of(*state, ZEROS "y[:, ::2] += x[:, ::2]\ny[:, 1::2] += x[:, 1::2]"), "holds");
    assert_string_equal(round_trip_of(*state, ZEROS "y[:, ::2] += x[:, ::2]"), "fails");
}

static void a_sum_with_a_neighbour_is_no_addition_in_place(void **state) {
    assert_string_equal(
        round_trip_of(*state, "y = x.clone()\ny[:, 1:] = y[:, 1:] + torch.zeros(1)"), "holds");
    assert_string_equal(
        round_trip_of(*state, "y = x.clone()\ny[:, 1:] = y[:, :-1] + torch.zeros(1)"), "fails");
}

static void a_turn_reads_what_earlier_turns_have_written(void **state) {
    assert_string_equal(round_trip_of(*state, IN_TURNS "y[:, i] = y[:, i] * 1"), "holds");
    assert_string_not_equal(round_trip_of(*state, IN_TURNS "y[:, i] = y[:, i - 1] * 1"), "holds");
    assert_string_not_equal(round_trip_of(*state, IN_TURNS "y[:, i] = y[:, 0] * 1"), "holds");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_write_goes_back_through_a_permutation),
        ARENA_TEST(a_write_with_a_step_skips_what_lies_between),
        ARENA_TEST(a_sum_with_a_neighbour_is_no_addition_in_place),
        ARENA_TEST(a_turn_reads_what_earlier_turns_have_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
