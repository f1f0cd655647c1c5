#include "codegen/checks/benchmark.h"

#include "codegen/checks/benchmark.c.inc"
#include "codegen/checks/harness.h"
#include "codegen/checks/plain_pass.c.inc"

const char *benchmark_text(const Target *target, Point sizes) {
    Harness harness = harness_new(target);
    harness_write_case(&harness, &(Sample){"timed", sizes}, false);
    writer_line(&harness.body, "static const char LAYOUT[] = \"%s\";\n\n", target->name);
    harness_write(&harness, TIMING);
    harness_write(&harness, MEASURING);
    harness_write(&harness, PASS_LOOPS);
    harness_write(&harness, PASS_CHOICE);
    harness_write(&harness, MAIN);
    const char *comment = str_format(
        target->arena,
        "Build and run with: cc -O2 -march=native %s_bench.c %s.c -lm && ./a.out\n\n"
        "Checks the gather against the chain's steps, then times it, a plain pass over its buffers "
        "and a memcpy of its output in turns, and prints the medians.",
        target->name, target->name);
    return harness_text(&harness, comment, DIRECTIVES);
}
