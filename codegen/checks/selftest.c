#include "codegen/checks/programs.h"

#include "codegen/checks/harness.h"
#include "codegen/checks/stitch_test.h"
#include "codegen/entry/selection.h"

#include "codegen/checks/selftest.c.inc"

typedef VEC(const char *) TestNames;

static void add_test(Harness *harness, TestNames *tests, const char *name, const char *code) {
    harness_write(harness, code);
    VEC_PUSH(harness->target->arena, *tests, name);
}

static bool has_gather(const Target *target) {
    return is_selected(target, "gather") || is_selected(target, "gather_range");
}

static bool has_query(const Target *target) {
    static const char *const QUERIES[] = {"validate",     "src_len",    "dst_len",
                                          "window_count", "window_len", "src_shape",
                                          "src_strides",  "dst_shape",  "strerror"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
        found = found || is_selected(target, QUERIES[i]);
    }
    return found;
}

static TestNames write_tests(Harness *harness, const StitchPlan *stitch, const Samples *samples) {
    const Target *target = harness->target;
    TestNames tests = {0};
    if (has_query(target)) {
        add_test(harness, &tests, "shapes_are_right", SHAPE_TEST);
    }
    if (has_gather(target)) {
        add_test(harness, &tests, "corners_are_right", RESULT_TESTS);
        VEC_PUSH(target->arena, tests, "result_matches_the_reference");
        if (is_selected(target, "gather_range")) {
            add_test(harness, &tests, "ranges_match_the_reference", RANGE_TEST);
        }
        add_test(harness, &tests, "bad_calls_are_refused", REFUSAL_TEST);
    }
    /* The reference tells where it read last, which for a pair is the second element. */
    if (is_selected(target, "origin") && !target_pairs_up(target)) {
        add_test(harness, &tests, "origins_are_first_elements", ORIGIN_TEST);
    }
    if (is_selected(target, "scatter_add")) {
        add_test(harness, &tests, "scatter_add_is_the_adjoint", SCATTER_TEST);
    }
    if (stitch) {
        stitch_reference_write(harness, stitch, samples->items, samples->count);
        stitch_test_write(harness);
        VEC_PUSH(target->arena, tests, "stitching_matches_the_reference");
    }
    return tests;
}

static void write_bad_sizes_test(Harness *harness, Point allowed) {
    const Target *target = harness->target;
    Samples refused = samples_refused(target, allowed);
    writer_open(&harness->body, "static const $sizes NOT_ALLOWED[] =");
    for (size_t i = 0; i < refused.count; i++) {
        writer_line(&harness->body, "%s, /* %s */",
                    sample_initializer(target, refused.items[i].sizes), refused.items[i].name);
    }
    harness->body.depth--;
    writer_add(&harness->body, "};\n\n");
    harness_write(harness, BAD_SIZES_TEST);
}

static void write_main(Harness *harness, const TestNames *tests, const Samples *samples) {
    Writer *writer = &harness->body;
    writer_add(writer,
               "#define TEST(function, sizes) {#function \" (\" #sizes \")\", function, NULL, "
               "NULL, &sizes##_case}\n\n");
    writer_open(writer, "int main(void)");
    writer_open(writer, "const struct CMUnitTest tests[] =");
    for (size_t sample = 0; sample < samples->count; sample++) {
        for (size_t i = 0; i < tests->count; i++) {
            writer_line(writer, "TEST(%s, %s),", tests->items[i], samples->items[sample].name);
        }
    }
    if (target_has_sizes(harness->target) && has_gather(harness->target)) {
        writer_add(writer, "cmocka_unit_test(bad_sizes_are_refused),");
    }
    writer->depth--;
    writer_line(writer, "};\nreturn cmocka_run_group_tests_name(\"%s\", tests, NULL, NULL) != 0;",
                harness->target->name);
    writer_close(writer);
}

const char *selftest_text(const Target *target, const StitchPlan *stitch, const Samples *samples) {
    Harness harness = harness_new(target);
    harness_offer(&harness, BUFFERS);
    Writer support = harness.body;
    harness.body = writer_new(target->arena, target->prefix);
    for (size_t i = 0; i < samples->count; i++) {
        harness_write_case(&harness, &samples->items[i], has_gather(target));
    }
    const char *cases = writer_string(&harness.body);
    harness.body = support;
    harness_write(&harness, code_mentions(cases, "ASSERT_HOLDS") ? HOLDS : "");
    writer_add(&harness.body, cases);

    TestNames tests = write_tests(&harness, stitch, samples);
    if (target_has_sizes(target) && has_gather(target)) {
        write_bad_sizes_test(&harness, samples->items[0].sizes);
    }
    write_main(&harness, &tests, samples);
    const char *comment = str_format(
        target->arena,
        "Build and run with: cc %s_test.c %s.c -lcmocka -lm && ./a.out\n\n"
        "Expected values come from the chain's steps, taken one at a time, and never from the "
        "kernel's loops. Start reading at the corner assertions.",
        target->name, target->name);
    return harness_text(&harness, comment, DIRECTIVES);
}
