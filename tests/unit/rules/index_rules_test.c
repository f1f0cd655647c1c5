/* Verdicts, conditions and messages of the rules on lost data, overlap and expectations. */
#include <string.h>

#include "tests/support/layout.h"

/* `said` is part of the finding's message, label, help or condition; or "unknown"; or NULL if there
 * must be no finding. */
typedef struct {
    const char *input, *steps, *more, *said;
} Case;

#define WIDE_RANGES "params: {H: {min: 512, max: 1000000000}, W: {min: 512, max: 1000000}}\n"
#define ROUND_TRIP "expect: {round_trip: true}\n"

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static void check_cases(Arena *arena, RuleId rule, const Case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Case one = cases[i];
        const char *yaml = str_format(arena, "input: {shape: %s}\nsteps: [\"%s\"]\n%s", one.input,
                                      one.steps, one.more);
        const Analysis *analysis = layout_from(arena, yaml);
        assert_null(analysis->parts.items[0].trace->raised);
        const Finding *finding = finding_of(analysis, rule);
        const char *said = "nothing";
        if (finding && finding->when == WHEN_UNKNOWN) {
            said = "unknown";
        } else if (finding) {
            Remark remark = finding->remark;
            said =
                str_format(arena, "%s | %s | %s | %s", remark.message, or_empty(remark.label),
                           or_empty(remark.help),
                           finding->when == WHEN_ALWAYS ? "always" : or_empty(finding->condition));
        }
        if (one.said ? !strstr(said, one.said) : finding != NULL) {
            fail_msg("%swants: %s\nsays: %s", yaml, or_empty(one.said), said);
        }
    }
}

static void dropped_edges(void **state) {
    static const Case CASES[] = {
        {"[1, 3, 4096, 4096], axes: [n, c, h, w]", "unfold(2, 512, 384)", "",
         "the last 128 of 4096 elements of axis h are in no window | 10 windows cover 0..3967 | "
         "pad "
         "first with F.pad(x, (0, 0, 0, 256)), or use window(2, 512, 384, edge='shift')"},
        {"[3, 7, 8], axes: [c, h, w]", "F.unfold(x, 3, stride=3)", "",
         "1 of 7 elements of axis h is in no window; the last 2 of 8 elements of axis w are in no "
         "window | 2 windows cover 0..5 | pad first with F.pad(x, (0, 1, 0, 2)) |"},
        {"[8]", "window(0, 2, 3, dilation=2)", "", "window(0, 2, 3, 2, edge='shift')"},
        {"[2]", "F.pad(x, (3, 0)).unfold(0, 2, 9)", "", "the windows end before the data begins"},
        {"[H, W]", "unfold(0, 512, 384)", WIDE_RANGES, "| (H - 512) % 384 != 0"},
        {"[H, W]", "F.pad(x, (0, 383)).t().contiguous().unfold(0, 512, 384)", WIDE_RANGES, NULL},
        {"[H, W]", "F.pad(x, (0, 0, 0, 4)).flatten().unfold(0, 2048, 2048)", WIDE_RANGES, NULL},
        {"[6]", "opaque(F.pad(x, (0, 1)) * 2).unfold(0, 3, 3)", "", NULL},
        {"[6]", "opaque(F.pad(x, (0, 1)), shape=(4,)).unfold(0, 3, 3)", "", "the last 1 of 4"},
        {"[6], dtype: complex64", "torch.view_as_real(F.pad(x, (0, 1))).flatten().unfold(0, 3, 3)",
         "", NULL},
        {"[6, 2]", "torch.view_as_complex(F.pad(x, (0, 0, 1, 0)).roll(-1, 0)).unfold(0, 3, 3)", "",
         NULL},
        {"[9], axes: [t]", "unfold(0, 5, 5)", "", "1 window covers 0..4"},
        {"[9], library: numpy", "window(0, 5, 5)", "",
         "pad first with np.pad(x, ((0, 1))), or use window("},
        {"[0, 10]", "unfold(1, 3, 3)", "", NULL},
    };
    check_cases(*state, RULE_DROPPED_EDGE, CASES, COUNT_OF(CASES));
}

static void gaps(void **state) {
    static const Case CASES[] = {
        {"[13], axes: [t]", "unfold(0, 3, 5)", "",
         "2 of every 5 elements of axis t are in no window | windows of 3 start 5 apart"},
        {"[13]", "window(0, 3, 2, dilation=2)", "", "dilation 2 with step 2 leaves elements"},
        {"[13]", "window(0, 3, 1, dilation=2)", "", NULL},
        {"[3, 8]", "F.pad(x, (0, 0, 2, 2))[:2].unfold(1, 2, 5)", "", "3 of every 5"},
        {"[20]", "window(0, 3, 6, edge='spread')", "", "3 of every 6 elements"},
        {"[7]", "window(0, 3, 4, edge='shift')", "", "1 of every 4 elements"},
        {"[6]", "window(0, 3, 4, edge='shift')", "", NULL},
        {"[1000000000]", "F.pad(x, (2, 2)).window(0, 20, 2, dilation=3)", "", NULL},
        {"[1000000000]", "F.pad(x, (1, 2)).window(0, 20, 2, dilation=3)", "", "dilation 3"},
        {"[H]", "F.pad(x, (2, 3)).window(0, 3, 2, dilation=3)", WIDE_RANGES, NULL},
        {"[4096]", "unfold(0, 512, s)", "params: {s: {min: 1, max: 600}}", "| s >= 513"},
        {"[99]", "F.pad(x, (1, 1)).window(0, 9, s, dilation=d)", "params: {s: [1, 2], d: [1, 2]}",
         "dilation 2 with step 2"},
    };
    check_cases(*state, RULE_GAP, CASES, COUNT_OF(CASES));
}

static void overlapping_writes(void **state) {
    static const Case CASES[] = {
        {"[8]", "unfold(0, 4, 2).add_(1)", "", "x[0, 2] and x[1, 0] are the same element"},
        {"[1]", "expand(4).fill_(1)", "", "x[0] and x[1] are the same element"},
        {"[99]", "as_strided((2, 2, 2), (2, 3, 5)).zero_()", "", "are the same element"},
        {"[99]", "as_strided((2, 2, 2), (3, 4, 5)).zero_()", "", NULL},
        {"[H, W]", "unfold(0, 16, 16).unfold(1, 16, 16).zero_()", WIDE_RANGES, NULL},
        {"[H, W]", "unfold(0, 512, 384).zero_()", WIDE_RANGES, "| H >= 896"},
    };
    check_cases(*state, RULE_OVERLAPPING_WRITE, CASES, COUNT_OF(CASES));
}

static void summed_overlaps(void **state) {
    static const Case CASES[] = {
        {"[16, 49]", "F.fold(x, (16, 16), 4, stride=2)", "", "up to 4 windows fall on one element"},
        {"[16, 16]", "F.fold(x, (16, 16), 4, stride=4)", "", NULL},
        {"[1, 9999, 9999]", "F.fold(F.unfold(x, 2, d, 0, d), (9999, 9999), 2, d, 0, d)",
         "params: {d: {min: 2, max: 4000}}", "unknown"},
        {"[4, 4]", "F.fold(x, (4, 4), 2, dilation=2)", "", NULL},
        {"[1, 9, 9]", "F.fold(F.unfold(x, 2, d, 0, s), (9, 9), 2, d, 0, s)",
         "params: {s: [2, 3], d: [2, 3]}", "up to 4 windows"},
    };
    check_cases(*state, RULE_SUMMED_OVERLAP, CASES, COUNT_OF(CASES));
}

static void expected_layouts(void **state) {
    static const Case CASES[] = {
        {"[2, 3]", "t()", "expect: {shape: [3, -1], contiguous: false, copies: 0}", NULL},
        {"[2, 3]", "t()", "expect: {shape: [2, -1], contiguous: true}",
         "shape is [3, 2], but should be [2, -1]; the result should be contiguous"},
        {"[2, 3]", "t()", "expect: {shape: [6]}", "should be [6]"},
        {"[2, 3]", "clone()", "expect: {contiguous: false, copies: 0}",
         "but should not be; 1 step allocates, but at most 0 should"},
        {"[4, 4]", "torch.cat([x[:2].clone(), x[2:].clone()])", "expect: {copies: 2}",
         "3 steps allocate, but at most 2 should"},
        {"[4, 4]", "x * (torch.ones(4) + 1)", "expect: {copies: 1}", NULL},
        {"[H, W]", "t()", WIDE_RANGES "expect: {shape: [H, W]}", "| H != W"},
        {"[2, 3]", "t()", ROUND_TRIP, "shape is [3, 2], but that of the input is [2, 3]"},
        {"[2, 3]", "t()", "expect: {same_as: ['view(5)']}", "the chain under `same_as` raises"},
    };
    check_cases(*state, RULE_EXPECT_FAILED, CASES, COUNT_OF(CASES));
}

#define GRID                                                                                       \
    "params: {H: {min: 7, max: 700000, multiple_of: 7}, W: {min: 7, max: 700000, multiple_of: "    \
    "7}}\n"
#define CUT "opaque(x.view(H // 7, 7, W // 7, 7).transpose(1, 2).reshape(-1, 49))"
#define MIRRORED                                                                                   \
    "F.pad(F.pad(F.pad(x, (2, 1, 0, 2), mode='replicate').unflatten(1, (-1, 3)), (2, 1), "         \
    "mode='symmetric').reshape(12, -1)[:, 1:], (2, 2), mode='reflect')"
#define FOLDED "F.fold(F.unfold(x, 4, stride=s), (16, 16), 4, stride=s)"

static void expected_elements(void **state) {
    static const Case CASES[] = {
        {"[H, W]", CUT ".view(H // 7, W // 7, 7, 7).transpose(1, 2).reshape(H, W)", GRID ROUND_TRIP,
         NULL},
        {"[H, W]", CUT ".view(W // 7, H // 7, 7, 7).transpose(1, 2).reshape(H, W)", GRID ROUND_TRIP,
         "| H != W"},
        {"[1000000, 1000000]", "t()", ROUND_TRIP,
         "result[0, 1] is input[1, 0], but should be input[0, 1]"},
        {"[H, W]", "roll((3, 3), (0, 1)).roll((-3, -3), (0, 1))", WIDE_RANGES ROUND_TRIP, NULL},
        {"[1000000000]", "F.pad(x, (0, 1))[1:].roll(1, 0)", ROUND_TRIP, "result[0] is a fill of 0"},
        {"[4]", "F.pad(F.pad(x, (1, 0)), (1, 0))", "expect: {same_as: ['F.pad(x, (2, 0))']}", NULL},
        {"[4]", "F.pad(x, (1, 0), value=1)", "expect: {same_as: ['F.pad(x, (1, 0))']}",
         "is a fill of 1, but should be a fill of 0"},
        {"[3], strides: [0]", "flip([0])", ROUND_TRIP, NULL},
        {"[2, 2], strides: [3, 1]", "as_strided((2, 2), (2, 1))", ROUND_TRIP, "is storage[2]"},
        {"[3], dtype: complex64", "torch.view_as_complex(torch.view_as_real(x).flip([1]))",
         ROUND_TRIP, "result[0].real is input[0].imag, but should be input[0].real"},
        {"[3], dtype: complex64", "torch.view_as_real(F.pad(x, (1, 1), value=2))[:, 1]",
         "expect: {same_as: ['F.pad(torch.view_as_real(x)[:, 1], (1, 1))']}", NULL},
        {"[1, 16, 16]", FOLDED, "params: {s: 2}\n" ROUND_TRIP, "is a sum that holds input["},
        {"[1, 16, 16]", FOLDED, "params: {s: [2, 4]}\n" ROUND_TRIP, "| s "},
        {"[1, 16, 16]", FOLDED, "params: {s: 2}\nexpect: {same_as: ['" FOLDED "']}", NULL},
        {"[1, 16, 16]", FOLDED ".flip([1])", "params: {s: 2}\nexpect: {same_as: ['" FOLDED "']}",
         "result[0, 0, 0] is input[0, 15, 0]"},
        {"[2, 10, 6]", MIRRORED, "expect: {same_as: [\"" MIRRORED ".clone()\"]}", NULL},
        {"[1, 16, 16]", "clone()", "params: {s: 2}\nexpect: {same_as: ['" FOLDED "']}",
         "but should be a sum that holds"},
        {"[1, 16, 16], dtype: bool", FOLDED, "params: {s: 2}\n" ROUND_TRIP, "unknown"},
        {"[H, W]", "F.pad(x, (3, 3, 3, 3))",
         WIDE_RANGES "expect: {same_as: ['F.pad(x.flip([1]), (3, 3, 3, 3))']}", "| always"},
        {"[4, 0]", "flip([0])", ROUND_TRIP, NULL},
        {"[4]", "add_(1)", "expect: {round_trip: true, shape: [5]}", "should be [5]"},
        {"[4]", "add_(1)", ROUND_TRIP, "after 1 value step"},
        {"[4]", "exp_()", ROUND_TRIP, "unknown"},
    };
    check_cases(*state, RULE_EXPECT_FAILED, CASES, COUNT_OF(CASES));
}

#define TAPER "torch.hann_window(4)"
#define GAINS "torch.tensor([1., 2., 3., 4.])"

static void expected_values(void **state) {
    static const Case CASES[] = {
        {"[4], dtype: float16", "(x.float() * 1 + 0).half()", ROUND_TRIP, NULL},
        {"[4]", "half().float()", ROUND_TRIP, "after 2 value steps, but should be input[0]"},
        {"[4], dtype: int32", "to(torch.int8).to(torch.int32)", ROUND_TRIP,
         "result[0] is not input[0]"},
        {"[4]", "to(torch.bool)", ROUND_TRIP, "after 1 value step"},
        {"[4]", "x * 2", "expect: {same_as: ['x + 2']}", "with other arithmetic"},
        {"[4]", "2 / x", "expect: {same_as: ['x / 2']}", "with other arithmetic"},
        {"[4]", "2 * x", "expect: {same_as: ['x * 2.0']}", NULL},
        {"[4], dtype: int8", "to(torch.uint8)", ROUND_TRIP, "is not input["},
        {"[4], dtype: float16", "x + 0.1", ROUND_TRIP, "input[0] + 0.1"},
        {"[4], dtype: float64", "to(torch.complex128)", ROUND_TRIP, NULL},
        {"[4]", "to(torch.int32)", ROUND_TRIP, "after 1 value step"},
        {"[4]", "x.flip([0]) / " GAINS, "expect: {same_as: ['x / " GAINS "']}", "is input[3]"},
        {"[4]", "x * " GAINS, "expect: {same_as: ['x * 2']}", "but should be 2 * input["},
        {"[4]", "x * 2 / 2", ROUND_TRIP, NULL},
        {"[4]", "1 - x", "expect: {same_as: ['x - 1']}", "with other arithmetic"},
        {"[4], dtype: uint8", "(x / 255).flip([0])",
         "expect: {same_as: ['x.flip([0]).float() / 255']}", NULL},
        {"[4]", "(x * 0).flip([0])", "expect: {same_as: ['x * 0']}", NULL},
        {"[4]", "F.pad(x + 1, (1, 0), value=1)", "expect: {same_as: ['F.pad(x, (1, 0)) + 1']}",
         NULL},
        {"[4]", "F.pad(x + 1, (1, 0))", "expect: {same_as: ['F.pad(x, (1, 0)) + 1']}",
         "result[0] is a fill"},
        {"[3, 3]", "F.pad(x, (1, 0)) * " TAPER,
         "expect: {same_as: ['(F.pad(x, (1, 0)).t() * " TAPER "[:, None]).t()']}", NULL},
        {"[4, 4]", "x * " GAINS, "expect: {same_as: ['x * " GAINS "[:, None]']}",
         "result[0, 1] is "},
        {"[4, 4]", "x.t() * " GAINS, "expect: {same_as: ['x * " GAINS "']}", "is input[1, 0]"},
        {"[4]", "x * " GAINS, "expect: {same_as: ['x * " TAPER "']}", "but should be "},
    };
    check_cases(*state, RULE_EXPECT_FAILED, CASES, COUNT_OF(CASES));
}

static void formulas_too_deep_to_trust_are_not_guessed(void **state) {
    Text yaml = {.arena = *state};
    text_add(&yaml, "input: {shape: [1, 5000]}\n" ROUND_TRIP "steps:\n");
    for (int i = 0; i < 300; i++) {
        text_add(&yaml, "  - F.pad(x, (2, -2), mode='replicate')\n");
    }
    const Finding *finding =
        finding_of(layout_from(*state, text_string(&yaml)), RULE_EXPECT_FAILED);
    assert_int_equal(finding->when, WHEN_ALWAYS);
    assert_non_null(strstr(finding->remark.message, "result[0, 2499] is input[0, 1899]"));
}

#define NO_ROWS "params: {H: {min: 0, max: 6}}\nassume: [H == 0]\n"

static void sizes_that_only_a_condition_makes_zero(void **state) {
    static const Case CASES[] = {
        {"[2, H, 4]", "roll(1, 1)", NO_ROWS ROUND_TRIP, NULL},
        {"[2, H, 4]", "as_strided((2, H, 4), (1, 1, 2))", NO_ROWS ROUND_TRIP, NULL},
        {"[2, H, 4]", "F.pad(x.roll(1, 1), (0, 0, 1, 0))",
         NO_ROWS "expect: {same_as: ['F.pad(x, (0, 0, 0, 1))']}", NULL},
        {"[2, H, 4]", "F.pad(x.as_strided((2, H, 4), (1, 1, 2)), (0, 0, 1, 0), value=1)",
         NO_ROWS "expect: {same_as: ['F.pad(x, (0, 0, 0, 1))']}",
         "is a fill of 1, but should be a fill of 0"},
    };
    check_cases(*state, RULE_EXPECT_FAILED, CASES, COUNT_OF(CASES));
}

static void bad_expectations_make_the_spec_unusable(void **state) {
    static const char *const EXPECTS[] = {"shape: [nothing]", "copies: nothing",
                                          "same_as: [nothing]"};
    for (size_t i = 0; i < COUNT_OF(EXPECTS); i++) {
        const char *yaml =
            str_format(*state, "input: {shape: [4]}\nsteps: [clone]\nexpect: {%s}", EXPECTS[i]);
        Error error = {0};
        assert_null(try_layout(*state, yaml, "", (AnalysisOptions){0}, &error));
        assert_contains(error.message, "nothing");
    }
}

static void nearest_resizing_is_followed(void **state) {
#define IMAGES "params: {H: {min: 1, max: 5000}, W: {min: 1, max: 5000}}\n"
    static const Case CASES[] = {
        {"[1, 3, H, W]", "F.interpolate(x, scale_factor=2)[..., ::2, 1::2]", IMAGES ROUND_TRIP,
         NULL},
        {"[1, 3, H, W]", "F.interpolate(F.interpolate(x, (3 * H, 3 * W)), (H, W))",
         IMAGES ROUND_TRIP, NULL},
        {"[1, 3, H, W]", "F.interpolate(x, 100).flip(1)",
         IMAGES "expect: {same_as: ['F.interpolate(x[:, [2, 1, 0]], 100)']}", NULL},
        {"[1, 1, 2]", "F.interpolate(x, 80)", "expect: {same_as: ['repeat_interleave(40, 2)']}",
         NULL},
        {"[1, 1, 2]", "F.interpolate(x, 82)", "expect: {same_as: ['repeat_interleave(41, 2)']}",
         "result[0, 0, 41] is input[0, 0, 0], but should be input[0, 0, 1]"},
        {"[4]", "x[[1, 3, 0, 2]][[2, 0, 3, 1]]", ROUND_TRIP, NULL},
        {"[4]", "x[[1, 3, 0, 2]][[2, 0, 1, 3]]", ROUND_TRIP, "result[3] is input[2]"},
        {"[1, 1, H]", "F.interpolate(x, scale_factor=0.7)",
         "params: {H: {min: 10, max: 100}}\nexpect: {shape: [1, 1, 7 * H // 10]}",
         "[1, 1, 62], but should be [1, 1, 63]"},
    };
    check_cases(*state, RULE_EXPECT_FAILED, CASES, COUNT_OF(CASES));
}

static void casts_that_can_overflow(void **state) {
#define BYTES "[2, 4], dtype: uint8"
#define NORMALISED "((x - torch.tensor([[0.0], [200]])) * torch.tensor([[0.4], [0.6]]))"
    static const Case CASES[] = {
        {BYTES, "to(torch.int8)", "",
         "values can reach 255 here, and int8 holds only -128 to 127 | 255 becomes -1 | call "
         "`clamp(max=127)`"},
        {BYTES, "(x / 255 * 256).byte()", "", "256 is undefined | call `clamp(0, 255)`"},
        {BYTES, "(x / 255 * 255 + 0.5).byte()", "", NULL},
        {BYTES, "(x.float() - 128).char()", "", NULL},
        {BYTES, "F.pad(x.float() - 128, (1, 1), value=-200).char()", "", "can reach -200"},
        {BYTES, "x.float().sum(0).byte()", "", "can reach 510"},
        {BYTES, "x.float().mean(0).byte()", "", NULL},
        {BYTES, "(x - 128).char()", "", NULL},
        {BYTES, "opaque(x).char()", "", NULL},
        {BYTES, "(x.half() * 200).short()", "", "clamp(-32768, 32752)"},
        {"[2, 4], dtype: int16", "(x >> 8).char()", "", NULL},
        {"[2, 4], dtype: int16", "(x // 128).abs().byte()", "", "can reach 256"},
        {"[2, 4], dtype: int16, library: numpy", "x.astype(np.uint16)", "", "clip(0, None)"},
        {"[2, 4], dtype: int32", "x.float().int()", "", NULL},
        {"[2, 4]", "(x * 255).byte()", "", NULL},
        {"[2, 4]", "(x.clamp(0, 1) * 256).byte()", "", "can reach 256"},
        /* Each channel fits, though one's offset and another's scale would not. */
        {BYTES, NORMALISED ".char()", "", NULL},
    };
    check_cases(*state, RULE_CAST_OVERFLOW, CASES, COUNT_OF(CASES));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(nearest_resizing_is_followed),
        ARENA_TEST(casts_that_can_overflow),
        ARENA_TEST(dropped_edges),
        ARENA_TEST(gaps),
        ARENA_TEST(overlapping_writes),
        ARENA_TEST(summed_overlaps),
        ARENA_TEST(expected_layouts),
        ARENA_TEST(expected_elements),
        ARENA_TEST(expected_values),
        ARENA_TEST(sizes_that_only_a_condition_makes_zero),
        ARENA_TEST(bad_expectations_make_the_spec_unusable),
        ARENA_TEST(formulas_too_deep_to_trust_are_not_guessed),
    };
    return cmocka_run_group_tests_name("index rules", tests, NULL, NULL);
}
