/* Fuzzes the parsers of steps and of Python, and the evaluator: the input is a file with `f`. */
#include <string.h>

#include "analyzer/interpreter/module.h"
#include "analyzer/rules/analysis.h"
#include "tests/fuzz/harness.h"

static const char SPEC[] = "params: {H: {min: 4, max: 64}, k: 4}\n"
                           "input: {shape: [2, 3, H, 8]}\n"
                           "python: code.py\n"
                           "steps: |\n  x = f(x, k)\n";

/* The spec's source leads to the input. */
typedef struct {
    Source spec;
    const Source *python;
} Sources;

static const Module *load_input(void *context, Arena *arena, const char *path, Span named_at,
                                Error *error) {
    (void)path;
    (void)named_at;
    return module_parse(arena, ((const Sources *)context)->python, error);
}

static void run(Arena *arena, const Spec *spec) {
    Error error = {0};
    AnalysisOptions options = {.loader = {load_input, NULL, (void *)spec->source},
                               .work_limit = 3000};
    if (!analyze(arena, spec, options, &error)) {
        require_placed(&error);
    }
}

void fuzz(Arena *arena, const Source *source) {
    PyNode *(*const parsers[])(Arena *, Excerpt, Error *) = {py_parse_expression, py_parse_step,
                                                             py_parse_block};
    for (size_t i = 0; i < COUNT_OF(parsers); i++) {
        Error error = {0};
        if (!parsers[i](arena, excerpt_of_source(source), &error)) {
            require_placed(&error);
        }
    }
    Sources sources = {*source_new(arena, "spec.yaml", SPEC, strlen(SPEC)), source};
    for_each_layout(arena, &sources.spec, run);
}
