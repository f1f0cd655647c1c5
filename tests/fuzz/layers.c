/* Fuzzes layers and models: a step's formulas give the numbers that it has at fixed sizes. */
#include "tests/fuzz/promises.h"

static void compare_steps(const Sample *sample) {
    const Steps *fixed = &sample->trace->steps;
    if (!sample->free || sample->free->steps.count != fixed->count) {
        return;
    }
    for (size_t i = 0; i < fixed->count; i++) {
        const Step *free = sample->free->steps.items[i];
        const Step *step = fixed->items[i];
        if (free->loop_start || step->loop_start || free->turn || !str_equal(free->op, step->op)) {
            return;
        }
        require_same_tensor(&free->tensor, sample->point, &step->tensor);
    }
}

static void run(const Analysis *analysis) {
    check_promises(analysis, compare_steps);
}

void fuzz(Arena *arena, const Files *files) {
    for_each_analysis(arena, files, run);
}
