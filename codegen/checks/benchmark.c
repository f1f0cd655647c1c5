#include "codegen/checks/programs.h"

#include "codegen/checks/benchmark.c.inc"
#include "codegen/checks/harness.h"
#include "codegen/checks/plain_pass.c.inc"
#include "codegen/checks/stitch_test.h"
#include "codegen/checks/way_back.c.inc"
#include "codegen/entry/selection.h"

const char *benchmark_text(const Target *target, const StitchPlan *stitch, Point sizes) {
    Harness harness = harness_new(target);
    const SampleSizes timed = {"timed", sizes};
    harness_write_case(&harness, &timed, false);
    writer_line(&harness.body, "static const char LAYOUT[] = \"%s\";\n\n", target->name);
    harness_write(&harness, TIMING);
    harness_write(&harness, MEASURING);
    harness_write(&harness, PASS_LOOPS);
    harness_write(&harness, PASS_CHOICE);
    bool scatters = is_selected(target, "scatter_add");
    harness_write(&harness, stitch || scatters ? WAY_BACK : "");
    if (stitch) {
        stitch_reference_write(&harness, stitch, &timed, 1);
        harness_write(&harness, STITCHING);
    }
    harness_write(&harness, scatters ? SCATTERING : "");
    harness_write(&harness, MAIN);
    const char *comment = str_format(
        target->arena,
        "Build and run with: cc -O2 -march=native %s_bench.c %s.c -lm && ./a.out\n\n"
        "Checks the gather against the chain's steps, then times it, a plain pass over its buffers "
        "and a memcpy of its output in turns, and prints the medians.",
        target->name, target->name);
    return harness_text(&harness, comment, DIRECTIVES);
}
