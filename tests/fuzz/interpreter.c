/* Fuzzes the parsers of steps and of Python, and the interpreter. */
#include "tests/fuzz/promises.h"

static void run(const Analysis *analysis) {
    check_promises(analysis, NULL);
}

void fuzz(Arena *arena, const Files *files) {
    PyNode *(*const parsers[])(Arena *, Excerpt, Error *) = {py_parse_expression, py_parse_step,
                                                             py_parse_block};
    for (size_t i = 0; i < COUNT_OF(parsers) && files->modules.count == 0; i++) {
        Error error = {0};
        if (!parsers[i](arena, excerpt_of_source(files->first), &error)) {
            require_placed(&error);
        }
    }
    for_each_analysis(arena, files, run);
}
