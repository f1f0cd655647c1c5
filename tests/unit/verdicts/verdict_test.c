/* Verdicts over ranges: against the same chain at every size, and on cases worked out by hand. */
#include "tests/support/layout.h"

#include <stdlib.h>

#include "analyzer/figures/overview.h"

typedef struct {
    const Analysis *whole;
    const char *yaml;
    int64_t lows[3], highs[3];
} Sweep;

static const char *random_step(Arena *arena, uint64_t *seed) {
    static const char *const STEPS[] = {
        "unfold(1, #, #)",
        "unfold(-1, #, #)",
        "unfold(1, #, N)",
        "F.pad(x, (0, -x.size(-1) % #))",
        "F.pad(x, (#, 1), mode='reflect')",
        "F.unfold(x, #, padding=1, stride=#)",
        "window(1, #, #, edge='shift')",
        "window(-1, #, #, dilation=2, edge='pad')",
        "transpose(0, -1)",
        "transpose(-2, -1)",
        "x[..., ::#]",
        "x[:, #:]",
        "flatten(-2)",
        "flatten(0, 1)",
        "reshape(-1, #)",
        "view(x.size(0), -1)",
        "unflatten(1, (-1, #))",
        "contiguous()",
        "clone()",
        "roll(#, 1)",
    };
    Text text = {.arena = arena};
    for (const char *c = STEPS[random_between(seed, 0, COUNT_OF(STEPS) - 1)]; *c; c++) {
        text_add_char(&text, (char)(*c == '#' ? '0' + random_between(seed, 1, 5) : *c));
    }
    return text_string(&text);
}

static Sweep random_sweep(Arena *arena, uint64_t seed) {
    static const char *const NAMES[] = {"N", "H", "W"};
    Sweep sweep = {0};
    Text yaml = {.arena = arena};
    text_add(&yaml, "params:\n");
    for (int i = 0; i < 3; i++) {
        sweep.lows[i] = random_between(&seed, 1, i ? 8 : 2);
        sweep.highs[i] = sweep.lows[i] + random_between(&seed, 1, i ? 8 : 1);
        text_add_format(&yaml, "  %s: {min: %d, max: %d}\n", NAMES[i], (int)sweep.lows[i],
                        (int)sweep.highs[i]);
    }
    text_add_format(&yaml, "input: {shape: [N, H, W]}\nmax_expansion: 2\nbudget: %d\nsteps:\n",
                    (int)random_between(&seed, 500, 5000));
    for (int64_t left = random_between(&seed, 1, 4); left > 0; left--) {
        text_add_format(&yaml, "  - \"%s\"\n", random_step(arena, &seed));
    }
    sweep.yaml = text_string(&yaml);
    sweep.whole = layout_from(arena, sweep.yaml);
    return sweep;
}

static void expect(bool holds, const Sweep *sweep, const int64_t *sizes, const Finding *finding) {
    if (!holds && !rule_get(finding->rule)->best_effort) {
        fail_msg("%s at step %d, at N=%d H=%d W=%d of\n%s", rule_get(finding->rule)->name,
                 finding->step, (int)sizes[0], (int)sizes[1], (int)sizes[2], sweep->yaml);
    }
}

/* Returns the peak at these sizes. */
static Wide compare_at(const Sweep *sweep, const int64_t *sizes, bool *missed_somewhere) {
    Arena *arena = arena_child(sweep->whole->arena);
    Setting settings[] = {{"N", sizes[0]}, {"H", sizes[1]}, {"W", sizes[2]}};
    Error error = {0};
    const Analysis *fixed =
        try_layout(arena, sweep->yaml, NULL,
                   (AnalysisOptions){.settings = settings, .setting_count = 3}, &error);
    assert_non_null(fixed);
    const Trace *trace = fixed->parts.items[0].trace;
    for (size_t i = 0; i < fixed->findings.count; i++) {
        expect(same_finding(sweep->whole, &fixed->findings.items[i]), sweep, sizes,
               &fixed->findings.items[i]);
    }
    for (size_t i = 0; i < sweep->whole->findings.count; i++) {
        const Finding *finding = &sweep->whole->findings.items[i];
        bool holds = same_finding(fixed, finding);
        bool claimed = sym_evaluate(finding->holds, (Point){sizes, 3});
        expect(claimed == holds || (!finding->exact && !claimed), sweep, sizes, finding);
        missed_somewhere[i] |=
            !holds && (!trace->raised || (int)trace->steps.count >= finding->step);
    }
    Wide peak = trace_peak_bytes(trace);
    arena_free(arena);
    return peak;
}

static void chains_over_ranges_match_each_size(void **state) {
    const char *scale = getenv("PROPERTY_SCALE");
    uint64_t count = 150 * (scale ? strtoul(scale, NULL, 10) : 1);
    for (uint64_t seed = 0; seed < count; seed++) {
        Arena *arena = arena_child(*state);
        Sweep sweep = random_sweep(arena, seed);
        bool *missed = ARENA_ARRAY(arena, bool, sweep.whole->findings.count);
        Wide worst = 0;
        int64_t sizes[3];
        for (sizes[0] = sweep.lows[0]; sizes[0] <= sweep.highs[0]; sizes[0]++) {
            for (sizes[1] = sweep.lows[1]; sizes[1] <= sweep.highs[1]; sizes[1]++) {
                for (sizes[2] = sweep.lows[2]; sizes[2] <= sweep.highs[2]; sizes[2]++) {
                    worst = wide_max(worst, compare_at(&sweep, sizes, missed));
                }
            }
        }
        for (size_t i = 0; i < sweep.whole->findings.count; i++) {
            const Finding *finding = &sweep.whole->findings.items[i];
            expect(finding->when == (missed[i] ? WHEN_SOMETIMES : WHEN_ALWAYS), &sweep, sweep.lows,
                   finding);
        }
        assert_int_equal(overview_of(sweep.whole)->worst.peak_bytes, worst);
        arena_free(arena);
    }
}

#define TILES                                                                                      \
    "params:\n  N: {min: 1, max: 8, default: 1}\n"                                                 \
    "  H: {min: 512, max: 8192, multiple_of: 32, default: 4096}\n"                                 \
    "  W: {values: [1024, 2048, 4096], default: 4096}\nassume: [H <= 2 * W]\n"                     \
    "input: {shape: [N, 3, H, W]}\nsteps:\n  - unfold(2, 512, 384)\n  - unfold(3, 512, 384)\n"     \
    "  - x.permute(0, 2, 3, 1, 4, 5).reshape(-1, 3, 512, 512)\n"

static void a_sometimes_has_the_smallest_witness_and_its_condition(void **state) {
    const Finding *finding = finding_of(layout_from(*state, TILES), RULE_DROPPED_EDGE);
    assert_int_equal(finding->when, WHEN_SOMETIMES);
    assert_memory_equal(finding->witness, ((int64_t[]){1, 544, 1024}), 3 * sizeof(int64_t));
    assert_string_equal(finding->condition, "(H - 512) % 384 != 0");
}

static void formulas_are_general_though_the_default_is_special(void **state) {
    const Overview *overview = overview_of(layout_from(*state, TILES));
    const StepFormulas *formulas = overview->steps.items[2].formulas;
    assert_string_equal(formulas->where, "True");
    assert_string_equal(formulas->shape[2], "(H - 512) // 384 + 1");
    assert_string_equal(formulas->strides[0], "3*H*W");
    assert_int_equal(overview->peak_bytes, 515899392);
    assert_int_equal(overview->worst.peak_bytes, 8506048512);
}

static void the_worst_peak_need_not_be_at_the_largest_size(void **state) {
    const Overview *overview = overview_of(
        layout_from(*state, "params: {T: {min: 16, max: 4096}}\ninput: {shape: [8, T]}\n"
                            "steps:\n  - unfold(1, 16, 16)\n  - reshape(-1, 16)\n"));
    assert_true(overview->worst.exact);
    assert_int_equal(overview->worst.sizes[0], 4095);
    assert_int_equal(overview->sizes[0], 4095);
    assert_int_equal(overview->worst.peak_bytes, 8 * 4 * (4095 + 4080));
}

static void a_copy_is_a_warning_only_if_it_can_be_large(void **state) {
    const char *format = "params: {T: {min: 2, max: %d}}\ninput: {shape: [2, T], dtype: uint8}\n"
                         "large: 1000\nsteps: [t(), flatten()]\n";
    const Analysis *small = layout_from(*state, str_format(*state, format, 499));
    const Analysis *large = layout_from(*state, str_format(*state, format, 500));
    assert_int_equal(finding_of(small, RULE_HIDDEN_COPY)->severity, SEVERITY_NOTE);
    assert_int_equal(finding_of(large, RULE_HIDDEN_COPY)->severity, SEVERITY_WARNING);
    assert_string_equal(finding_of(large, RULE_HIDDEN_COPY)->remark.message,
                        "`flatten` copies 1000 B");
}

static void limits_are_passed_only_beyond_their_value(void **state) {
    static const struct {
        const char *yaml, *findings;
    } CASES[] = {
        {"input: {shape: [4]}\nbudget: 32\nsteps: [clone()]", ""},
        {"input: {shape: [4]}\nbudget: 31\nsteps: [clone()]", "over-budget@1"},
        {"input: {shape: [4]}\nbudget: 15\nsteps: [flatten()]", "over-budget@0"},
        {"input: {shape: [4]}\nbudget: 47\nsteps: [clone(), clone()]", "over-budget@2"},
        {"input: {shape: [10]}\nmax_expansion: 2.3\nsteps: ['F.pad(x, (0, 13))']", ""},
        {"input: {shape: [10]}\nmax_expansion: 2.3\nsteps: ['F.pad(x, (0, 14))']",
         "memory-blowup@1"},
        {"input: {shape: [0]}\nsteps: ['F.pad(x, (0, 1))']", "memory-blowup@1"},
        {"input: {shape: [2**31 - 1], dtype: bool}\nsteps: [clone()]", ""},
        {"input: {shape: [2**31], dtype: bool}\nsteps: [clone()]", "index-overflow@1"},
        {"input: {shape: [2, 3]}\nsteps: [t(), contiguous(), view(6), clone()]", ""},
        {"input: {shape: [2, 3]}\nsteps: [t(), contiguous(), clone()]", "redundant-copy@2"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(findings_text(layout_from(*state, CASES[i].yaml)), CASES[i].findings);
    }
}

static void remarks_are_in_the_readers_terms(void **state) {
    const Analysis *large =
        layout_from(*state, "input: {shape: [2**31], dtype: bool}\nsteps: [clone()]");
    assert_contains(finding_of(large, RULE_INDEX_OVERFLOW)->remark.message,
                    "2,147,483,648 elements");
    const Analysis *block = layout_from(*state, "input: {shape: [4]}\nsteps: |\n  tail = x[1:]\n");
    assert_string_equal(finding_of(block, RULE_DISCARDED_RESULT)->remark.help,
                        "end the block with `return tail`");
}

static void past_the_work_limit_nothing_is_passed_over_in_silence(void **state) {
    Error error = {0};
    const Analysis *full = layout_from(*state, TILES);
    const Analysis *cut =
        try_layout(*state, TILES, NULL, (AnalysisOptions){.work_limit = 1}, &error);
    assert_false(sym_is_false(cut->unexplored));
    for (size_t i = 0; i < full->findings.count; i++) {
        assert_non_null(same_finding(cut, &full->findings.items[i]));
    }
    assert_int_equal(finding_of(cut, RULE_OVER_BUDGET)->when, WHEN_UNKNOWN);
    const Overview *overview = overview_of(cut);
    assert_false(overview->worst.exact);
    assert_int_equal(overview->peak_bytes, 515899392);
    assert_null(analysis_suggest_assume(cut));
}

static void no_rule_is_unknown_where_it_cannot_apply(void **state) {
    const char *spec = "params: {H: {min: 1, max: 2048}, k: {min: 1, max: 7}}\n"
                       "input: {shape: [1, 3, H, H]}\n"
                       "steps: ['F.unfold(x, k)']\n";
    Error error = {0};
    const Analysis *cut =
        try_layout(*state, spec, NULL, (AnalysisOptions){.work_limit = 1}, &error);
    assert_int_equal(finding_of(cut, RULE_WINDOW_TOO_LARGE)->when, WHEN_UNKNOWN);
    assert_null(finding_of(cut, RULE_EXPECT_FAILED));
    assert_null(finding_of(cut, RULE_SHAPE_MISMATCH));
    assert_null(finding_of(cut, RULE_NON_CONTIGUOUS));
    for (size_t i = 0; i < cut->findings.count; i++) {
        assert_int_equal(cut->findings.items[i].step, 1);
    }
}

static void an_assertion_that_was_not_reached_is_unknown(void **state) {
    const char *spec = "params: {H: {min: 1, max: 2048}}\ninput: {shape: [H]}\nbudget: 4096\n"
                       "steps: |\n  assert H < 100\n";
    Error error = {0};
    const Analysis *cut =
        try_layout(*state, spec, NULL, (AnalysisOptions){.work_limit = 1}, &error);
    assert_int_equal(finding_of(cut, RULE_INVALID_STEP)->when, WHEN_UNKNOWN);
    assert_int_equal(finding_of(cut, RULE_OVER_BUDGET)->when, WHEN_UNKNOWN);
    assert_int_equal(cut->findings.count, 2);
}

static void waivers_cover_their_scope_and_no_more(void **state) {
    const char *head = "input: {shape: [10, 10]}\n";
    const Analysis *item = layout_from(
        *state, str_format(*state,
                           "%sallow: [non-contiguous]\nsteps:\n  - step: unfold(0, 3, 3)\n"
                           "    allow: [dropped-edge, gap]\n  - unfold(1, 3, 3)\n",
                           head));
    assert_string_equal(findings_text(item), "unused-allow@1 dropped-edge@2");
    assert_int_equal(item->waived.count, 2);
    const Analysis *raising = layout_from(
        *state, str_format(*state, "%sallow: [view-fails, gap]\nsteps: [t(), view(100)]", head));
    assert_string_equal(findings_text(raising), "unused-allow@0 view-fails@2");
    const Analysis *two = layout_from(
        *state, str_format(*state, "%sallow: [gap, hidden-copy]\nsteps: [clone()]", head));
    assert_contains(two->findings.items[0].remark.message,
                    "`gap` waives nothing, nor does that of `hidden-copy`");
}

static void impossible_sizes_and_unknown_rules_are_errors(void **state) {
    static const struct {
        const char *head, *message;
    } CASES[] = {
        {"params: {H: {min: 1, max: 9}}\nassume: [H > 9]", "leaves no allowed size"},
        {"params: {H: {min: 1, max: 9, default: 3}}\nassume: [H % 2 == 0]", "default of `H`, 3"},
        {"params: {H: 4}\nwindow_rank: 2", "`window_rank` must be"},
        {"params: {H: 4}\nallow: [hiden-copy]", "unknown rule `hiden-copy`"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Error error = {0};
        const char *yaml = str_format(*state, "%s\ninput: {shape: [H]}\nsteps: []", CASES[i].head);
        assert_null(try_layout(*state, yaml, NULL, (AnalysisOptions){0}, &error));
        assert_contains(error.message, CASES[i].message);
    }
}

static void the_suggested_assume_rules_out_just_what_raises(void **state) {
    const Analysis *analysis =
        layout_from(*state, "params: {H: {min: 1, max: 999}, W: {min: 1, max: 999}}\n"
                            "input: {shape: [H, W]}\nsteps:\n  - unfold(1, 8, 1)\n"
                            "  - unflatten(0, (-1, 4))\n");
    assert_int_equal(analysis_blocker(analysis)->rule, RULE_WINDOW_TOO_LARGE);
    assert_string_equal(analysis_suggest_assume(analysis), "W >= 8 and H % 4 == 0");
    assert_true(analysis_allows(analysis, (int64_t[]){999, 1}));
    assert_false(analysis_allows(analysis, (int64_t[]){1000, 1}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(chains_over_ranges_match_each_size),
        ARENA_TEST(a_sometimes_has_the_smallest_witness_and_its_condition),
        ARENA_TEST(formulas_are_general_though_the_default_is_special),
        ARENA_TEST(the_worst_peak_need_not_be_at_the_largest_size),
        ARENA_TEST(a_copy_is_a_warning_only_if_it_can_be_large),
        ARENA_TEST(limits_are_passed_only_beyond_their_value),
        ARENA_TEST(remarks_are_in_the_readers_terms),
        ARENA_TEST(past_the_work_limit_nothing_is_passed_over_in_silence),
        ARENA_TEST(no_rule_is_unknown_where_it_cannot_apply),
        ARENA_TEST(an_assertion_that_was_not_reached_is_unknown),
        ARENA_TEST(waivers_cover_their_scope_and_no_more),
        ARENA_TEST(impossible_sizes_and_unknown_rules_are_errors),
        ARENA_TEST(the_suggested_assume_rules_out_just_what_raises),
    };
    return cmocka_run_group_tests_name("verdict", tests, NULL, NULL);
}
