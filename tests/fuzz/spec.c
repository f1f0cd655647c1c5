/* Fuzzes the spec reader. */
#include "tests/fuzz/harness.h"

static void check_spans(Arena *arena, const Files *files, const Spec *spec) {
    (void)arena;
    (void)files;
    REQUIRE(spec->name.text && spec->name.text[0]);
    for (size_t i = 0; i < spec->steps.items.count; i++) {
        const StepItem *item = &spec->steps.items.items[i];
        require_placed(&(Error){.span = item->span, .message = "item"});
        require_placed(&(Error){.span = py_span(item->node), .message = "code"});
    }
}

void fuzz(Arena *arena, const Files *files) {
    for_each_layout(arena, files, check_spans);
}
