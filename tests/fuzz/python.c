/* Fuzzes the parsers of steps and of Python, the evaluator and the scan: the input is a file with
 * `f`. */
#include <string.h>

#include "analyzer/discover/scan.h"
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

static const Module *load_scanned(void *context, Arena *arena, const char *path, Span named_at,
                                  Error *error) {
    (void)arena;
    (void)path;
    (void)named_at;
    (void)error;
    return context;
}

static void infer_specs(Arena *arena, const Source *source) {
    const Module *module = module_parse(arena, source, &(Error){0});
    const Outline *outline = module ? module_outline(arena, module) : NULL;
    ScanOptions options = {
        {load_scanned, NULL, (void *)module}, .work_limit = 3000, .thresholds = DEFAULT_THRESHOLDS};
    for (size_t i = 0; outline && i < outline->callables.count && i < 2; i++) {
        scan_spec_for(arena, outline, outline->callables.items[i], &options, "code.py");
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
    infer_specs(arena, source);
    Sources sources = {*source_new(arena, "spec.yaml", SPEC, strlen(SPEC)), source};
    for_each_layout(arena, &sources.spec, run);
}
