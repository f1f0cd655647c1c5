/* What generate() refuses, how it joins parts, and the text that it makes safe. What it writes is
 * compiled and run under tests/generated. */
#include <math.h>
#include <string.h>

#include "analyzer/figures/overview.h"
#include "analyzer/memory/batches.h"
#include "codegen/definitions.h"
#include "codegen/generate.h"
#include "codegen/samples.h"
#include "codegen/variants.h"
#include "tests/support/layout.h"

static const char *refusal(Arena *arena, const char *yaml, bool python) {
    Error error = {0};
    GenerateOptions options = {.python = python};
    assert_null(generate(arena, layout_from(arena, yaml), options, &error));
    assert_non_null(error.span.source);
    return error.message;
}

static const Target *target_from(Arena *arena, const char *yaml) {
    Error error = {0};
    const Target *target = target_of(arena, layout_from(arena, yaml), &error);
    assert_non_null(target);
    return target;
}

static void comments_cannot_be_broken_out_of(void **state) {
    assert_string_equal(comment_text(*state, "a*/b/*c?\?/d\\\n\x1b\xc3\xa9*\\"),
                        "a* /b/ *c? ?/d/\n ?* /");
    Writer writer = writer_new(*state, "p_");
    writer_open(&writer, "void $f(%s)", "int $");
    writer_comment(&writer, "%s", "one\n\ntwo");
    writer_add(&writer, "#if 1\nx;");
    writer_close(&writer);
    assert_string_equal(writer_string(&writer), "void p_f(int $) {\n    /*\n     * one\n     *\n"
                                                "     * two\n     */\n#if 1\n    x;\n}\n");
}

static void long_comments_wrap(void **state) {
    Writer writer = writer_new(*state, NULL);
    writer_comment(&writer, "%090d %010d %0500d", 1, 2, 3);
    const char *wanted =
        str_format(*state, "/*\n * %090d\n * %010d\n * %0400d\n * %0100d\n */\n", 1, 2, 0, 3);
    assert_string_equal(writer_string(&writer), wanted);
}

static void literals_are_exact(void **state) {
    assert_string_equal(c_float(*state, 0.1f), "0.1f");
    assert_string_equal(c_float(*state, 16777215.0f), "16777215.0f");
    assert_string_equal(c_float(*state, -INFINITY), "-INFINITY");
    assert_string_equal(c_double(*state, 0.1 + 0.2), "0.30000000000000004");
    assert_string_equal(c_double(*state, -0.0), "-0.0");
    assert_string_equal(c_double(*state, NAN), "(double)NAN");
    assert_string_equal(c_integer(*state, INT64_MIN), "INT64_MIN");
    assert_string_equal(c_integer(*state, (int64_t)1 << 31), "INT64_C(2147483648)");
}

static void names_are_safe_and_distinct(void **state) {
    static const char *const CASES[][2] = {
        {"h/16", "h_16"},
        {"(h, 16)", "h_162"},
        {"int", "int_"},
        {"int", "int2_"},
        {"", "i"},
        {"3d", "i3d"},
        {"__x", "x"},
        {"lambda", "lambda_"},
        {"EOF", "EOF_"},
        {"size_t", "size_t_"},
        {"INT_MAX", "INT_MAX_"},
        {"p_min", "p_min_"},
    };
    Names names = {.arena = *state, .prefix = "p_"};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(names_claim(&names, CASES[i][0]), CASES[i][1]);
    }
}

static void only_definitions_in_use_are_written(void **state) {
    Definitions *definitions = definitions_new(*state, "p_");
    assert_string_equal(definitions_add_numbered(definitions, "t", "int @ = $max;"), "p_t");
    assert_string_equal(definitions_add_numbered(definitions, "t", "int @ = $min;"), "p_t2");
    assert_string_equal(definitions_add_numbered(definitions, "t", "int @ = $max;"), "p_t");
    Writer writer = writer_new(*state, NULL);
    definitions_write(definitions, "p_t2 /* p_t */", &writer);
    assert_contains(writer_string(&writer), "int64_t p_min(");
    assert_null(strstr(writer_string(&writer), "p_max"));
}

static void names_that_would_clash_are_refused(void **state) {
    static const struct {
        const char *name;
        bool python;
        const char *reason;
    } CASES[] = {
        {"string", false, "system header"},    {"_Static", false, "reserves"},
        {"gai", false, "gai_strerror"},        {"lambda", true, "Python keyword"},
        {"numpy", true, "Python module"},      {"selectors", true, "Python module"},
        {"avxintrin", false, "system header"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *yaml =
            str_format(*state, "{name: %s, input: {shape: [4]}, steps: [clone]}", CASES[i].name);
        assert_contains(refusal(*state, yaml, CASES[i].python), CASES[i].reason);
    }
    assert_null(layout_name_fault("numpy", false));
    assert_null(layout_name_fault("cam_intrin", false));
    assert_null(layout_name_fault("base58", true));
}

static void chains_without_code_are_refused(void **state) {
    static const char *const CASES[][2] = {
        {"input: {shape: [1, 4, 9]}\nsteps: ['F.fold(x, 4, 2)']", "not a gather"},
        {"input: {shape: [4]}\nsteps: ['opaque(x)']", "not a gather"},
        {"params: {N: {min: 1, max: 70}}\ninput: {shape: [4]}\nsteps: |\n  for i in range(70):\n"
         "    if N == i:\n      x = x * i",
         "more than 64 different gathers"},
        {"params: {N: [1, 9]}\ninput: {shape: [N]}\nsteps: ['unfold(0, 2, 1)']",
         "every allowed size"},
        {"params: {N: [1, 9]}\ninput: {shape: [N]}\nsteps: |\n  if N > 1:\n    x = x.half()",
         "a C function has one type"},
        {"input: {shape: [2]}\nsteps: |\n  for i in range(9):\n"
         "    x = torch.view_as_real(torch.view_as_complex(x))",
         "at most 8"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_contains(refusal(*state, CASES[i][0], false), CASES[i][1]);
    }
}

static void window_rank_must_fit_the_result(void **state) {
    static const char *const RANKS[] = {"N", "2", "-1"};
    for (size_t i = 0; i < COUNT_OF(RANKS); i++) {
        const char *yaml = str_format(
            *state, "params: {N: [0, 1]}\ninput: {shape: [4]}\nsteps: [clone]\nwindow_rank: %s",
            RANKS[i]);
        Error error = {0};
        assert_null(try_layout(*state, yaml, NULL, (AnalysisOptions){0}, &error));
        assert_contains(error.message, "a fixed number from 0 to the result's rank, 1");
    }
}

static void windows_that_cannot_be_stitched_are_refused(void **state) {
    static const char *const CASES[][3] = {
        {"'x[None]'", "scale: 2", "which axes are the picture's"},
        {"'roll(1, 2)', 'unfold(2, 4, 2)'", "blend: hann", "not one box"},
        {"'flatten(1)', 'unfold(1, 7, 5)'", "blend: hann", "not one box"},
        {"'unfold(2, 4, 2)'", "scale: 1/3", "size must be a multiple of 3"},
        {"'unfold(2, 4, 3)'", "scale: 0.5", "start a multiple of 2 apart"},
        {"'unfold(2, 4, 2)'", "scale: 0.5, margin: 1", "`margin` must be a multiple of 2"},
        {"'unfold(2, 4, 2)', 'F.pad(x, (1, 1))'", "blend: hann", "padding inside"},
        {"'unfold(2, 4, 2)', 'expand(2, -1, -1, -1, -1)'", "blend: hann", "repeats"},
        {"'unfold(2, 4, 2)', 'x[:0]'", "blend: hann", "can be empty"},
        {"'unfold(2, 4, 2)'", "margin: 2", "leaves nothing"},
        {"'unfold(2, 1, 2)'", "scale: 2", "at least two"},
        {"'F.unfold(x, 3)'", "blend: hann", "not one box"},
        {"'window(2, 3, 1, dilation=2)'", "scale: 2", "dilated"},
        {"'unfold(2, 4, 2)', 'movedim(2, 0)'", "channels: 5", "name one `c`"},
        {"'unfold(2, 4, 2)'", "channels: 2 ** 60", "63 bits"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *yaml =
            str_format(*state, "input: {shape: [3, 6, 12]}\nsteps: [%s]\nstitch: {%s}", CASES[i][0],
                       CASES[i][1]);
        assert_contains(refusal(*state, yaml, false), CASES[i][2]);
    }
}

static void options_add_files(void **state) {
    static const char *const NAMES[] = {"a.h", "a.c", "a_test.c", "a.py", "test_a.py", "a_bench.c"};
    const Analysis *analysis =
        layout_from(*state, "{name: a, input: {shape: [4]}, steps: [clone]}");
    Error error = {0};
    assert_int_equal(generate(*state, analysis, (GenerateOptions){0}, &error)->files.count, 3);
    const Generated *all =
        generate(*state, analysis, (GenerateOptions){.python = true, .benchmark = true}, &error);
    assert_int_equal(all->files.count, COUNT_OF(NAMES));
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *text = all->files.items[i].text;
        assert_string_equal(all->files.items[i].name, NAMES[i]);
        assert_contains(str_copy(*state, text, strcspn(text, "\n")), GENERATED_MARK);
    }
}

static void parts_that_move_alike_share_a_gather(void **state) {
    const Target *target =
        target_from(*state, "params: {N: {min: 1, max: 8}, T: {min: 16, max: 99}}\n"
                            "input: {shape: [N, T]}\n"
                            "steps: ['unfold(1, 16, 16)', 'reshape(-1, 16)']");
    assert_true(target->analysis->parts.count > 1);
    assert_int_equal(target->variants.count, 1);
}

static void parts_that_move_differently_do_not(void **state) {
    static const char *const BRANCHES[][2] = {
        {"x.permute(1, 0, 2)", "x.permute(2, 1, 0)"},
        {"x[1:]", "x[:-1]"},
        {"x[::2]", "x[:2]"},
        {"x.roll(1, 0)", "x.roll(2, 0)"},
        {"x.roll(1, 0)", "x.roll(1, 1)"},
        {"x.unfold(0, 1, 2)", "x.unfold(0, 1, 3)"},
        {"F.pad(x, (1, 0))", "F.pad(x, (0, 1))"},
        {"F.pad(x, (1, 0))", "F.pad(x, (1, 0), value=1)"},
        {"x * 2", "x * 3"},
        {"x * 0.0", "x * -0.0"},
        {"x - 2", "2 - x"},
        {"x * torch.tensor([1., 2, 3, 4])", "x * torch.tensor([1., 2, 3, 5])"},
        {"x.as_strided((2, 2), (1, 2))", "x.as_strided((2, 2), (2, 1))"},
        {"x.mT.clone().as_strided((9,), (1,))", "x.mT.contiguous().as_strided((9,), (1,))"},
    };
    for (size_t i = 0; i < COUNT_OF(BRANCHES); i++) {
        const char *yaml = str_format(*state,
                                      "params: {N: [1, 2]}\ninput: {shape: [4, 4, 4]}\nsteps: |\n"
                                      "  x = %s if N == 1 else %s",
                                      BRANCHES[i][0], BRANCHES[i][1]);
        assert_int_equal(target_from(*state, yaml)->variants.count, 2);
    }
}

static void samples_are_allowed_and_differ(void **state) {
    const Target *target = target_from(
        *state,
        "params: {H: {min: 8, max: 4000, default: 224}, W: {min: 8, max: 64, multiple_of: 4}}\n"
        "assume: [H >= 2 * W]\ninput: {shape: [H, W]}\nsteps: ['unfold(0, 8, 3)']");
    Samples samples = samples_of(target);
    assert_int_equal(samples.count, 4);
    assert_string_equal(sample_initializer(target, samples.items[0].sizes), "{.H = 224, .W = 64}");
    assert_string_equal(sample_initializer(target, samples.items[1].sizes), "{.H = 16, .W = 8}");
    for (size_t i = 0; i < samples.count; i++) {
        assert_true(analysis_allows(target->analysis, samples.items[i].sizes.values));
    }
    Samples refused = samples_refused(target, samples.items[0].sizes);
    assert_int_equal(refused.count, 8);
    for (size_t i = 0; i < refused.count; i++) {
        assert_false(analysis_allows(target->analysis, refused.items[i].sizes.values));
    }
}

static Batches batches_from(Arena *arena, const char *budget, const char *steps) {
    const Analysis *analysis =
        layout_from(arena, str_format(arena, "input: {shape: [1, 10, 10]}\nbudget: %s\nsteps: [%s]",
                                      budget, steps));
    return analysis_batches(analysis, analysis->parts.items[0].trace);
}

static void batches_fill_the_budget(void **state) {
    const char *windows = "'x[0].unfold(0, 4, 2).unfold(1, 4, 2)'";
    Batches batches = batches_from(*state, "600", windows);
    assert_true(batches.is_gather && batches.window_count == 16 && batches.window_bytes == 64);
    assert_true(batches.gather_peak_bytes == 1424 && batches.single_peak_bytes == 464);
    assert_true(batches.largest_batch == 3 && batches.batch_peak_bytes == 592);
    assert_true(batches_from(*state, "1 GiB", windows).largest_batch == 16);
    assert_true(batches_from(*state, "100", windows).largest_batch == 0);
    assert_true(batches_from(*state, "600", "'unfold(1, 4, 2)', 'sum(3)'").gather_peak_bytes ==
                1040);
    assert_true(batches_from(*state, "600", "'x[:, :0]'").gather_peak_bytes == 400);
    assert_false(batches_from(*state, "600", "'unfold(1, 11, 1)'").is_gather);
    assert_false(batches_from(*state, "600", "'opaque(x)'").is_gather);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(comments_cannot_be_broken_out_of),
        ARENA_TEST(long_comments_wrap),
        ARENA_TEST(literals_are_exact),
        ARENA_TEST(names_are_safe_and_distinct),
        ARENA_TEST(only_definitions_in_use_are_written),
        ARENA_TEST(names_that_would_clash_are_refused),
        ARENA_TEST(chains_without_code_are_refused),
        ARENA_TEST(window_rank_must_fit_the_result),
        ARENA_TEST(windows_that_cannot_be_stitched_are_refused),
        ARENA_TEST(options_add_files),
        ARENA_TEST(parts_that_move_alike_share_a_gather),
        ARENA_TEST(parts_that_move_differently_do_not),
        ARENA_TEST(samples_are_allowed_and_differ),
        ARENA_TEST(batches_fill_the_budget),
    };
    return cmocka_run_group_tests_name("codegen", tests, NULL, NULL);
}
