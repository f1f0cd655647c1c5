#include "codegen/checks/programs.h"

#include "codegen/checks/harness.h"
#include "codegen/entry/selection.h"
#include "codegen/values.h"

#include "codegen/checks/cuda_programs.cu.inc"

static const char *program_text(Harness *harness, const char *comment) {
    const Target *target = harness->target;
    harness->is_cpp = true;
    return harness_text(
        harness, comment,
        str_format(target->arena, "\n#include \"%s_cuda.h\"\n%s", target->name, DIRECTIVES));
}

const char *cuda_test_text(const Target *target, const StitchPlan *stitch, const Samples *samples) {
    Harness harness = harness_new(target);
    harness_write(&harness, DEVICE);
    harness_write(&harness, BUFFERS);
    Text cases = {.arena = target->arena};
    for (size_t i = 0; i < samples->count; i++) {
        const char *name = samples->items[i].name;
        harness_write_case(&harness, &samples->items[i], false);
        text_add_format(&cases, "    {\"%s\", &%s_case},\n", name, name);
    }
    writer_line(&harness.body,
                "static const struct {\n    const char *name;\n    const Case *test;\n"
                "} CASES[] = {\n%s};\n\n",
                text_string(&cases));
    Text tests = {.arena = target->arena};
    if (is_selected(target, "gather") || is_selected(target, "gather_range")) {
        harness_write(&harness, GATHER);
        harness_write(&harness, GATHER_TESTS);
        text_add(&tests, "    TEST(result_matches_the_reference),\n"
                         "    TEST(bad_calls_are_refused),\n");
    }
    if (is_selected(target, "scatter_add")) {
        harness_write(&harness, SCATTER_TEST);
        text_add(&tests, "    TEST(scatter_add_is_the_adjoint),\n");
    }
    if (stitch) {
        writer_line(&harness.body,
                    "static $tile_t tile_element(uint64_t bits) {\n    return %s;\n}\n\n",
                    value_cast(harness.definitions, "(uint8_t)(bits % 100)", DTYPE_UINT8,
                               stitch->tile_dtype));
        harness_write(&harness, STITCH_TEST);
        text_add(&tests, "    TEST(stitching_agrees_with_the_cpu),\n");
    }
    writer_line(&harness.body, TEST_TABLE, text_string(&tests));
    writer_blank(&harness.body);
    harness_write(&harness, TEST_MAIN);
    return program_text(
        &harness,
        str_format(target->arena,
                   "Build and run with: nvcc -arch=native %s_test.cu %s.cu %s.c && ./a.out\n\n"
                   "Expected values come from the chain's steps, taken one at a time on the host.",
                   target->name, target->name, target->name));
}

const char *cuda_benchmark_text(const Target *target, Point sizes) {
    Harness harness = harness_new(target);
    harness_write(&harness, DEVICE);
    harness_write_case(&harness, &(SampleSizes){"timed", sizes}, false);
    writer_line(&harness.body, "static const char LAYOUT[] = \"%s\";\n\n", target->name);
    harness_write(&harness, TIMING);
    harness_write(&harness, BENCH_MAIN);
    return program_text(
        &harness,
        str_format(target->arena,
                   "Build and run with: nvcc -O2 -arch=native %s_bench.cu %s.cu && ./a.out",
                   target->name, target->name));
}
