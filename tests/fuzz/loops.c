/* Fuzzes loop summaries: a loop does the same whether it is summarised or unrolled. */
#include "tests/fuzz/promises.h"

static void compare_loops(const Sample *sample) {
    const Trace *trace = sample->trace;
    const Trace *other = trace_with_other_loops(trace, analysis_fixed_path(sample->fixed));
    if (!other || other->possible_raises.count || trace->possible_raises.count) {
        return;
    }
    REQUIRE(!other->raised == !trace->raised);
    if (!trace->raised && !other->graph->has_halves) {
        require_same_tensor(&trace_result(other)->tensor, sample->point,
                            &trace_result(trace)->tensor);
    }
}

static void run(const Analysis *analysis) {
    check_promises(analysis, compare_loops);
}

void fuzz(Arena *arena, const Files *files) {
    for_each_analysis(arena, files, run);
}
