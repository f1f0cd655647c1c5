/* Programs that cut a tensor into pieces and put them back: their rules, `expect`, and peaks. */
#include <string.h>

#include "analyzer/memory/live.h"
#include "tests/support/script.h"

/* `said` is part of what said_by gives. */
typedef struct {
    const char *head, *block, *said;
} Case;

#define SHAPE(sizes) "input: {shape: [" sizes "]}\n"
#define ROWS(low, high)                                                                            \
    "params: {H: {min: " #low ", max: " #high "}}\n"                                               \
    "input: {shape: [2, H, 8], axes: [c, h, w]}\n"
#define ROUND_TRIP "expect: {round_trip: true}\n"

/* Tiles of 512 rows, added up with a weight. */
#define BLEND(starts, weight, divisor)                                                             \
    "out, count = torch.zeros_like(x), torch.zeros(H, 1)\n"                                        \
    "weight = " weight "[:, None]\n"                                                               \
    "for y in " starts ":\n"                                                                       \
    "    out[:, y:y + 512] += opaque(x[:, y:y + 512]) * weight\n"                                  \
    "    count[y:y + 512] += weight\n" divisor
#define WHOLE_TILES "range(0, H - 511, 448)"
#define FLUSH_TILES "[*range(0, H - 512, 448), H - 512]"
#define FLAT "torch.ones(512)"
#define DIVIDE "x = out / count"

#define NOTHING "<nothing>"

/* "message | at 513 | condition" */
static const char *said_by(Arena *arena, const Finding *finding) {
    if (!finding || finding->when == WHEN_UNKNOWN) {
        return finding ? "<unknown>" : NOTHING;
    }
    if (finding->when == WHEN_ALWAYS) {
        return str_format(arena, "%s | always", finding->remark.message);
    }
    return str_format(arena, "%s | at %lld | %s", finding->remark.message,
                      (long long)finding->witness[0], finding->condition ? finding->condition : "");
}

static const Analysis *analysis_of(Arena *arena, const char *head, const char *block) {
    return layout_from(arena, spec_with_block(arena, head, block));
}

static void check_cases(Arena *arena, RuleId rule, const Case *cases, size_t count) {
    int wrong = 0;
    for (size_t i = 0; i < count; i++) {
        const Analysis *analysis = analysis_of(arena, cases[i].head, cases[i].block);
        const char *said = said_by(arena, finding_of(analysis, rule));
        /* Code that only raises would be quiet too. */
        bool runs = strcmp(said, NOTHING) != 0 || !analysis->parts.items[0].trace->raised;
        if (!strstr(said, cases[i].said) || !runs) {
            print_error("%s\nwants: %s\nsays: %s\n\n", cases[i].block, cases[i].said,
                        runs ? said : "it raises");
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void uncovered_input_is_named(void **state) {
    static const Case CASES[] = {
        {ROWS(1000, 1000), BLEND(WHOLE_TILES, FLAT, DIVIDE), "rows 960 to 999 are in no tile"},
        {ROWS(512, 30000), BLEND(WHOLE_TILES, FLAT, DIVIDE), "row 512 is in no tile | at 513 | "},
        /* Each tile falls one row behind, which a spare tile makes up for at first. */
        {ROWS(512, 1000000),
         BLEND("[min(i * 511, H - 512) for i in range(H // 512 + 2)]", FLAT, DIVIDE),
         "row 263166 is in no tile | at 263167 | "},
        {ROWS(2, 4096), "x = torch.cat([x[:, :H // 2], x[:, H // 2:H // 2 * 2]])",
         "row 2 is in no piece | at 3 | H % 2 "},
        {ROWS(9, 9), "y = torch.zeros_like(x)\ny[:, :4] = x[:, :4]\ny[:, 6:] = x[:, 6:]\nx = y",
         "rows 4 to 5 are in no piece"},
        {SHAPE("10"), "x = x.as_strided((2, 3), (5, 1))", "positions 3 to 4 of axis"},
        {SHAPE("11"), "x = x.unfold(0, 3, 1)[::4]", "position 3 of axis"},
        {SHAPE("10, 10"), "x = torch.cat([x[:5], x[5:, :8].repeat(1, 2)[:, :10]])",
         "input[5, 8] is in no piece; the hole runs on through"},
        {ROWS(1, 30000),
         "out = torch.zeros_like(x)\nfor y in range(0, H - 64, 448):\n"
         "    out[:, y:y + 512] = x[:, y:y + 512]\nx = out",
         "no element of the input reaches the result | at 1 | H <= 64"},
    };
    check_cases(*state, RULE_UNCOVERED, CASES, COUNT_OF(CASES));
}

static void crops_and_full_covers_are_quiet(void **state) {
    static const Case CASES[] = {
        {ROWS(512, 30000), BLEND(FLUSH_TILES, FLAT, DIVIDE), NOTHING},
        {ROWS(9, 30000), "x = x[:, 2:-2].clone() * 2", NOTHING},
        {ROWS(9, 30000), "x = torch.stack([x[:, :4], x[:, -4:]])", NOTHING},
        {ROWS(9, 30000), "x = torch.cat([x[:, 4:], x[:, :4]], 1)", NOTHING},
        {ROWS(9, 30000), "y = torch.zeros(2, H + 4, 8)\ny[:, 2:-2] = x\nx = y", NOTHING},
        /* `dropped-edge` and `gap` say it. */
        {SHAPE("11"), "y = x.unfold(0, 3, 3)\nx = torch.cat([y[:1], y[1:]])", NOTHING},
        {SHAPE("11"), "y = x.unfold(0, 3, 4)\nx = torch.cat([y[:1], y[1:]])", NOTHING},
    };
    check_cases(*state, RULE_UNCOVERED, CASES, COUNT_OF(CASES));
}

#define COUNT_OF_FOLD(stride)                                                                      \
    "columns = F.unfold(x[None], 4, stride=" #stride ")\n"                                         \
    "count = F.fold(torch.ones_like(columns), (H, 8), 4, stride=" #stride ")[0]\n"                 \
    "out = F.fold(columns, (H, 8), 4, stride=" #stride ")[0]\n"

static void zero_divisors(void **state) {
    static const Case CASES[] = {
        {ROWS(512, 30000), BLEND(WHOLE_TILES, FLAT, DIVIDE),
         "result[0, 512, 0] is divided by a weight of 0, so it is NaN or infinite whatever the "
         "input holds | at 513"},
        {ROWS(512, 30000), BLEND(FLUSH_TILES, "torch.hann_window(512)", DIVIDE),
         "result[0, 0, 0] is divided by a weight of 0, so it is NaN or infinite whatever the "
         "input holds | always"},
        {ROWS(4, 4096), COUNT_OF_FOLD(2) DIVIDE, "result[0, 4, 0] is divided by a weight of 0"},
        {ROWS(4, 4096), COUNT_OF_FOLD(2) "x = out.div_(count)", " | at 5 | H % 2 "},
        {ROWS(4, 4096), COUNT_OF_FOLD(1) DIVIDE, NOTHING},
        {ROWS(512, 30000), BLEND(FLUSH_TILES, FLAT, DIVIDE), NOTHING},
        {ROWS(512, 30000), BLEND(WHOLE_TILES, FLAT, "x = out / count.clamp(min=1e-8)"), NOTHING},
        {ROWS(512, 30000), BLEND(WHOLE_TILES, FLAT, "x = out / (count + 1e-8)"), NOTHING},
        /* It is cropped away, it does not reach the result, or the divisor is data. */
        {ROWS(4, 4096), COUNT_OF_FOLD(2) "x = (out / count)[:, :H - 1]", NOTHING},
        {ROWS(4, 4096), COUNT_OF_FOLD(2) "mean = out / count\nx = out", NOTHING},
        {ROWS(4, 4096), "x = x / x.flip(1)", NOTHING},
    };
    check_cases(*state, RULE_ZERO_DIVISOR, CASES, COUNT_OF(CASES));
}

#define PADDED "extra = -H % 16\ny = F.pad(x, (0, 0, 0, extra))\n"

static void empty_slices(void **state) {
    static const Case CASES[] = {
        {ROWS(1, 4096), PADDED "x = y[:, :-extra]",
         "this slice ends at `-n` where `n` is 0, so it is empty instead of whole | at 16 | "
         "H % 16 == 0"},
        {ROWS(32, 32), PADDED "x = y[:, :-extra]", "instead of whole"},
        {ROWS(2, 4096), PADDED "x = x + y[:, :-extra]", " | at 16 | "},
        {ROWS(1, 15), PADDED "x = y[:, :-extra]", NOTHING},
        {ROWS(1, 4096), PADDED "x = y[:, :-extra or None]", NOTHING},
        {ROWS(1, 4096), PADDED "x = y[:, :-extra] if extra else y", NOTHING},
        {ROWS(1, 4096), PADDED "x = y[:, :extra]", NOTHING},
        {ROWS(1, 4096), PADDED "unused = y[:, :-extra]\nx = y", NOTHING},
        {ROWS(4, 4096), "n = H % 4\nx = torch.cat([x[:, -n:], x[:, :-n]], 1)", NOTHING},
    };
    check_cases(*state, RULE_EMPTY_SLICE, CASES, COUNT_OF(CASES));
}

static void expectations_through_joins_and_writes(void **state) {
    static const Case CASES[] = {
        {ROWS(1, 30000) ROUND_TRIP, "x = torch.cat([x[:, :H // 2], x[:, H // 2:]], 1)", NOTHING},
        {ROWS(2, 30000) ROUND_TRIP, "x = torch.cat([x[:, H // 2:], x[:, :H // 2]], 1)",
         "result[0, 0, 0] is input[0, 1, 0], but should be input[0, 0, 0] | always"},
        {ROWS(1, 30000) ROUND_TRIP, "x = torch.stack([x[..., ::2], x[..., 1::2]], -1).flatten(2)",
         NOTHING},
        {ROWS(1, 30000) ROUND_TRIP, "x = torch.stack([x[..., ::2], x[..., 1::2]], -2).flatten(2)",
         "result[0, 0, 1] is input[0, 0, 2], but should be input[0, 0, 1]"},
        {ROWS(1, 30000) ROUND_TRIP, "y = x * 2\nview = y.transpose(0, 2)\nview /= 2\nx = y",
         NOTHING},
        {ROWS(1, 30000) ROUND_TRIP, "y = x.clone()\nview = y[:, 700:]\nview *= 2\nx = y",
         "result[0, 700, 0] is 2 * input[0, 700, 0], but should be input[0, 700, 0] | at 701"},
        {ROWS(1, 30000) ROUND_TRIP, "y = x.clone()\ncopy = y[:, 700:].clone()\ncopy *= 2\nx = y",
         NOTHING},
        {ROWS(2, 30000) ROUND_TRIP, "y = torch.empty_like(x)\ny[:, 1:] = x[:, 1:]\nx = y",
         "result[0, 0, 0] "},
        {ROWS(1, 30000) "expect: {same_as: ['roll(1, 1)']}\n",
         "x = torch.cat([x[:, -1:], x[:, :-1]], 1)", NOTHING},
        {ROWS(1, 30000) "expect: {same_as: ['roll(-1, 1)']}\n",
         "x = torch.cat([x[:, -1:], x[:, :-1]], 1)", " | at 3 | "},
    };
    check_cases(*state, RULE_EXPECT_FAILED, CASES, COUNT_OF(CASES));
}

#define TAPER "torch.hann_window(514, periodic=False)[1:-1]"

static void expectations_of_weighted_means(void **state) {
    static const Case CASES[] = {
        {ROWS(4, 4096) ROUND_TRIP, COUNT_OF_FOLD(1) DIVIDE, NOTHING},
        {ROWS(4, 4096) ROUND_TRIP, COUNT_OF_FOLD(1) "x = out",
         "is a sum that holds input[0, 0, 4] twice, but should be input[0, 0, 4] | always"},
        {ROWS(512, 30000) ROUND_TRIP, BLEND(FLUSH_TILES, FLAT, DIVIDE), NOTHING},
        {ROWS(512, 30000) ROUND_TRIP, BLEND(FLUSH_TILES, TAPER, DIVIDE), NOTHING},
        {ROWS(512, 30000) ROUND_TRIP, BLEND(FLUSH_TILES, FLAT, "x = out / (count + 1e-8)"),
         NOTHING},
        {ROWS(512, 30000) ROUND_TRIP, BLEND(FLUSH_TILES, FLAT, "x = out / (count + 0.25)"),
         "result[0, 0, 0] is 0.8 * input[0, 0, 0]"},
        {ROWS(512, 30000) ROUND_TRIP, BLEND(FLUSH_TILES, FLAT, "x = out"),
         "result[0, 1, 0] is 2 * input[0, 1, 0], but should be input[0, 1, 0] | at 513"},
        {ROWS(512, 30000) ROUND_TRIP, BLEND(WHOLE_TILES, FLAT, DIVIDE),
         "result[0, 512, 0] is divided by zero, but should be input[0, 512, 0] | at 513"},
        {ROWS(512, 30000) ROUND_TRIP, BLEND(WHOLE_TILES, FLAT, "x = out / count.clamp(min=1e-8)"),
         "result[0, 512, 0] is 0, but should be input[0, 512, 0] | at 513"},
    };
    check_cases(*state, RULE_EXPECT_FAILED, CASES, COUNT_OF(CASES));
}

static void a_raise_names_its_turn(void **state) {
    static const Case CASES[] = {
        {ROWS(512, 4096), BLEND("range(0, H, 512)", FLAT, DIVIDE),
         ", in the turn where y = 512 | at 514"},
        {SHAPE("2, 400001, 8"),
         "def cut(y):\n    return x[:, y:y + 4] * torch.ones(4, 1)\n"
         "for i, y in enumerate(range(3, 400001, 4)):\n    cut(y)",
         ", in the turn where i = 99999, y = 399999"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Analysis *analysis = analysis_of(*state, CASES[i].head, CASES[i].block);
        const char *said = said_by(*state, finding_of(analysis, RULE_INVALID_STEP));
        if (!strstr(said, CASES[i].said)) {
            fail_msg("%s", said);
        }
    }
}

static void conditions_on_tensors(void **state) {
    static const Case CASES[] = {
        {ROWS(512, 30000), BLEND(FLUSH_TILES, FLAT, "assert count.min() > 0"), NOTHING},
        {ROWS(512, 30000), BLEND(WHOLE_TILES, FLAT, "assert count.min() > 0"), " | at 513 | "},
        {ROWS(512, 30000), BLEND(WHOLE_TILES, FLAT, "assert (count == 0).sum() == 0"),
         " | at 513 | "},
        {ROWS(512, 30000), BLEND(WHOLE_TILES, FLAT, "assert (count > 0).all()"), " | at 513 | "},
        {ROWS(512, 30000), BLEND(FLUSH_TILES, FLAT, "assert not (count == 0).any()"), NOTHING},
        {ROWS(4, 4096), COUNT_OF_FOLD(2) "if count.min() == 0:\n    raise ValueError('a hole')",
         " | at 5 | "},
        {ROWS(4, 4096), "assert x.min() > 0\nx = x * 2", NOTHING},
    };
    check_cases(*state, RULE_INVALID_STEP, CASES, COUNT_OF(CASES));
}

/* Without a summary, a loop is unrolled for a few turns. Silence past those would be a guess. */
static void loops_without_summaries_are_not_passed(void **state) {
    static const Case CASES[] = {
        {ROWS(1, 30000) ROUND_TRIP,
         "out, y, size = torch.zeros_like(x), 0, 1\nwhile y < H:\n"
         "    out[:, y:y + size] = x[:, y:y + min(size, 4096)].repeat(1, 2, 1)[:, :min(size, H - "
         "y)]\n"
         "    y, size = y + size, size * 2\nx = out",
         " | at 12288 | "},
        {ROWS(1, 30000) ROUND_TRIP,
         "out, seen = torch.zeros_like(x), {}\nfor y in range(0, H, 4):\n"
         "    seen[len(seen)] = y\n"
         "    out[:, y:y + 4] = x[:, y:y + 4] * (1 + len(seen) // 7000)\nx = out",
         "<unknown>"},
        {ROWS(1, 30000) ROUND_TRIP,
         "out, gain = torch.zeros_like(x), 1\nfor y in range(0, H, 4):\n"
         "    out[:, y:y + 4] = x[:, y:y + 4] * gain\n    gain *= 2\nx = out",
         "result[0, 4, 0] is 2 * input[0, 4, 0], but should be input[0, 4, 0] | at 5"},
    };
    check_cases(*state, RULE_EXPECT_FAILED, CASES, COUNT_OF(CASES));
}

static void what_is_not_followed_is_refused_at_its_line(void **state) {
    static const ScriptCase CASES[] = {
        {"while x.max() > 1:\n    x = x / 2", "refused at layout.yaml:4:"},
        {"for y in range(0, H, 4):\n    if x[0, y, 0] > 0:\n        x = x * 2",
         "refused at layout.yaml:5:"},
        {"for y in range(0, H, 4):\n    x = mystery(x)", "refused at layout.yaml:5:"},
        {"while True:\n    pass", "refused at layout.yaml:4:"},
    };
    assert_blocks(*state, ROWS(1, 30000), NULL, CASES, COUNT_OF(CASES));
}

/* PyTorch expands what is assigned before it looks for overlap, and skips a copy onto itself. */
static void writes_from_the_same_storage(void **state) {
    static const ScriptCase CASES[] = {
        {"x[1] = x[1, :1]\npass", "-> [2, 3, 4]"},
        {"x[1] = x[1:]\npass", "-> [2, 3, 4]"},
        {"x[1] = x[1, 0, 1]\npass", "-> [2, 3, 4]"},
        {"y = x[:1].expand(5, 3, 4)\ny[:] = y[-1:]", "-> [2, 3, 4]"},
        {"y = x[:1].expand(5, 3, 4)\ny.copy_(y)", "-> [2, 3, 4]"},
        {"y = x[:1].expand(5, 3, 4)\ny.copy_(y.clone())", "on an expanded tensor"},
        {"y = x[:1].expand(5, 3, 4)\ny[:] = 2", "on an expanded tensor"},
        {"y = x[:1].expand(5, 3, 4)\ny.fill_(torch.tensor(2.0))", "on an expanded tensor"},
        {"y = x[:1].expand(5, 3, 4)\ny.fill_(2).zero_()", "-> [2, 3, 4]"},
        {"x[1].copy_(x[1, :1])\npass", "shares elements with the one that it writes"},
        {"x[1, 1:] = x[1, :-1]\npass", "shares elements with the one that it writes"},
    };
    assert_blocks(*state, SHAPE("2, 3, 4"), NULL, CASES, COUNT_OF(CASES));
}

static int64_t peak_of_block(Arena *arena, const char *head, const char *block) {
    return (int64_t)trace_peak_bytes(analysis_of(arena, head, block)->parts.items[0].trace);
}

static void variables_keep_their_storage(void **state) {
    static const char BLOCK[] = "def tiles(image):\n"
                                "    scaled = image / 255\n"
                                "    centred = scaled - 0.5\n"
                                "    normed = centred / 0.25\n"
                                "    padded = F.pad(normed, (0, 64, 0, 64))\n"
                                "    cut = padded.unfold(2, 64, 64).unfold(3, 64, 64)\n"
                                "    return cut.permute(0, 2, 3, 1, 4, 5).reshape(-1, 3, 64, 64)\n"
                                "x = tiles(x)";
    /* 66.1 MiB: the input, three float copies of it, and two padded ones. */
    assert_int_equal(
        peak_of_block(*state, "input: {shape: [1, 3, 1024, 1024], dtype: uint8}\n", BLOCK),
        3 * (1024 * 1024 * (1 + 3 * 4) + 2 * 1088 * 1088 * 4));
}

static void a_side_branch_counts(void **state) {
    /* 257 MiB: the input, its flip, and 505 x 505 columns. */
    assert_int_equal(peak_of_block(*state, SHAPE("1, 4, 512, 512"),
                                   "cols = F.unfold(x, 8)\nn = cols.shape[-1]\nx = x.flip(2)"),
                     4 * 4 * (2 * 512 * 512 + 8 * 8 * 505 * 505));
}

static void a_periodic_taper_is_a_view_of_a_longer_one(void **state) {
    assert_int_equal(peak_of_block(*state, SHAPE("1"), "taper = torch.hann_window(5)\npass"),
                     4 + 6 * 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(uncovered_input_is_named),
        ARENA_TEST(crops_and_full_covers_are_quiet),
        ARENA_TEST(zero_divisors),
        ARENA_TEST(empty_slices),
        ARENA_TEST(expectations_through_joins_and_writes),
        ARENA_TEST(expectations_of_weighted_means),
        ARENA_TEST(a_raise_names_its_turn),
        ARENA_TEST(conditions_on_tensors),
        ARENA_TEST(loops_without_summaries_are_not_passed),
        ARENA_TEST(what_is_not_followed_is_refused_at_its_line),
        ARENA_TEST(writes_from_the_same_storage),
        ARENA_TEST(variables_keep_their_storage),
        ARENA_TEST(a_side_branch_counts),
        ARENA_TEST(a_periodic_taper_is_a_view_of_a_longer_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
