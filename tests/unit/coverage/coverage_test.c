/* Coverage and profiles of tensors far too large to enumerate, and the lines behind them. */
#include "analyzer/coverage/coverage.h"
#include "analyzer/coverage/line.h"
#include "analyzer/coverage/profile.h"
#include "tests/support/index_chains.h"

static const Analysis *chain_on(Arena *arena, const char *input, const char *steps) {
    const Analysis *analysis =
        layout_from(arena, str_format(arena, "input: {shape: %s}\nsteps: [\"%s\"]", input, steps));
    assert_null(analysis->parts.items[0].trace->raised);
    return analysis;
}

static void coverage_of_large_tensors(void **state) {
    static const struct {
        const char *input, *steps;
        int64_t unread, max_reads; /* -1: unknown */
    } CASES[] = {
        {"[2000, 2000]", "unfold(0, 100, 1).unfold(1, 100, 1).reshape(-1, 100, 100)", 0, 10000},
        {"[1000000000]", "unfold(0, 400000000, 1)", 0, 400000000},
        {"[1, 3, 1080, 1920]", "F.interpolate(x, (333, 700))", 3 * (1080LL * 1920 - 333LL * 700),
         1},
        {"[1, 1, 2]", "F.interpolate(x, 82)", 0, 42},
        {"[4, 1000000]", "x[[0, 0, 3]]", 2000000, 2},
        {"[1000000000]", "unfold(0, 3, 5)", 400000000, 1},
        {"[1, 1000000000]", "F.pad(x, (200, 200), mode='reflect').unfold(1, 400, 160)", 0, 4},
        {"[1, 1000000000]", "F.pad(x, (9, 0), mode='replicate').unfold(1, 4, 1)", 0, 34},
        {"[1000000001]", "window(0, 400, 200, edge='shift')", 0, 3},
        {"[1000000000]", "window(0, 100, 4, dilation=2)", 500000000, 50},
        {"[1000000000]", "unfold(0, 400, 200).unfold(0, 1000, 500)", 99800, 4},
        {"[1000000000]", "window(0, 400, 200, edge='pad').window(0, 1000, 500, edge='pad')", 0, 4},
        {"[100000, 100000]", "x[1:, 1:].flatten().unfold(0, 2, 1)", 199999, 2},
        {"[64, 64, 2000, 2000]",
         "as_strided((4096, 1998, 1998, 3, 3), (4000000, 2000, 1, 2000, 1))", 0, 9},
        {"[1, 3, 4000, 4000]", "F.fold(F.unfold(x, 4, stride=2), (4000, 4000), 4, stride=2)", 0, 4},
        {"[1000, 1000]", "unfold(0, 2, 2).mean(-1)", 0, 1},
        {"[5, 4], dtype: complex64", "torch.view_as_real(x)[1:, :, 0].expand(3, 4, 4)", 4, 3},
        {"[100000, 100000]", "F.pad(x, (1, 1)).flatten().unfold(0, 7, 5)", -1, -1},
        {"[8, 12, 2048, 2048]", "F.pad(x, (1, 0)).view(8, 12, 2049, 2048)[:, :, 1:]", 196512, 1},
        {"[4096, 4096]",
         "F.pad(x, (64, 64, 64, 64)).unfold(0, 512, 384).unfold(1, 512, 384).reshape(-1, 512, "
         "512)[:11]",
         14856192, 3},
        {"[4, 4]", "opaque(x)", -1, -1},
        {"[4, 4], strides: [1, 1]", "as_strided((2,), (1,))", -1, -1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Analysis *analysis = chain_on(*state, CASES[i].input, CASES[i].steps);
        Coverage got = coverage_of(*state, analysis_fixed_path(analysis), result_of(analysis));
        if ((got.known ? got.unread : -1) != CASES[i].unread ||
            (got.known ? got.max_reads : -1) != CASES[i].max_reads) {
            fail_msg("%s: %d, %lld unread, %lld reads", CASES[i].steps, got.known,
                     (long long)got.unread, (long long)got.max_reads);
        }
    }
}

static const AxisProfile *profiles_of(Arena *arena, const char *input, const char *steps) {
    const Analysis *analysis = chain_on(arena, input, steps);
    return axis_profiles_of(arena, analysis_fixed_path(analysis), result_of(analysis), 10);
}

static void profile_shows_padding_overlap_and_border(void **state) {
    const AxisProfile *profiles =
        profiles_of(*state, "[3, 1000000000]", "F.pad(x.t()[5:].t(), (7, 2)).unfold(1, 512, 384)");
    assert_false(profiles[0].windowed);
    assert_int_equal(profiles[0].buckets.count, 3);
    const AxisProfile *time = &profiles[1];
    assert_true(time->known && time->windowed);
    assert_int_equal(time->buckets.count, 10);
    assert_int_equal(time->buckets.items[4].fewest, 1);
    assert_int_equal(time->buckets.items[4].most, 2);
    assert_int_equal(time->dropped_before, 5);
    assert_int_equal(time->dropped_after, 130);
    assert_int_equal(time->unread, 135);
    assert_int_equal(time->pad_before, 7);
    assert_int_equal(time->pad_after, 2);

    int64_t start = 0;
    assert_true(axis_window_start(time, 1, &start));
    assert_int_equal(start, 382);
    ReadBuckets near = axis_reads_between(*state, time, 381, 383, 8);
    assert_int_equal(near.count, 2);
    assert_int_equal(near.items[0].most, 1);
    assert_int_equal(near.items[1].most, 2);
}

static void profile_follows_axes_to_their_windows(void **state) {
    const AxisProfile *profiles = profiles_of(
        *state, "[12, 11, 8]",
        "window(1, 4, 3, edge='spread').roll(1, 2).unfold(2, 2, 2).unflatten(0, (3, 4))");
    int64_t start = 0;
    assert_true(axis_window_start(&profiles[0], 2, &start));
    assert_int_equal(start, 8);
    assert_true(axis_window_start(&profiles[1], 2, &start));
    assert_int_equal(start, 5);
    assert_false(axis_window_start(&profiles[2], 0, &start));

    profiles = profiles_of(*state, "[5, 7]", "flatten().unfold(0, 4, 3)");
    assert_false(profiles[0].known);
    assert_int_equal(axis_reads_between(*state, &profiles[0], 0, 5, 8).count, 0);
}

enum {
    LENGTH = 4000
};

/* Long enough that the sweep skips periods, with and without drift. */
static void check_random_line(Arena *arena, uint64_t *seed) {
    Counting counting = {arena, 1 << 22};
    CountLine line = {.is_edges = false};
    int64_t *counts = ARENA_ARRAY(arena, int64_t, LENGTH);
    line_add_point(&counting, &line, 0, 1);
    counts[0] = 1;
    for (int64_t loops = random_between(seed, 1, 3); loops > 0; loops--) {
        int64_t period = random_between(seed, 0, 1) ? 1 : random_between(seed, 2, 12);
        int64_t count = random_between(seed, 1, random_between(seed, 0, 1) ? 6 : 100);
        line = line_repeat(&counting, line, (Train){0, period, count, 1});
        for (int64_t at = LENGTH - 1; at > 0; at--) {
            for (int64_t i = 1; i < count && i * period <= at; i++) {
                counts[at] += counts[at - i * period];
            }
        }
    }
    int64_t start = random_between(seed, 0, 50);
    int64_t end = start + random_between(seed, 1, 1000);
    LineSummary want = {INT64_MAX, 0, 0};
    int64_t total = 0;
    for (int64_t at = start; at < end; at++) {
        want = (LineSummary){(int64_t)wide_min(want.fewest, counts[at]),
                             (int64_t)wide_max(want.most, counts[at]), want.zeros + !counts[at]};
        total += counts[at];
    }
    LineSummary got = line_summary(&counting, line, start, end);
    assert_memory_equal(&got, &want, sizeof got);
    assert_int_equal(line_total(line_clip(&counting, line_as_counts(&counting, line), start, end)),
                     total);
}

static void lines_match_plain_arrays(void **state) {
    for_each_seed(*state, 300, check_random_line);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(coverage_of_large_tensors),
        ARENA_TEST(profile_shows_padding_overlap_and_border),
        ARENA_TEST(profile_follows_axes_to_their_windows),
        ARENA_TEST(lines_match_plain_arrays),
    };
    return cmocka_run_group_tests_name("coverage", tests, NULL, NULL);
}
