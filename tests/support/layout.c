#include "tests/support/layout.h"

#include <string.h>

#include "analyzer/interpreter/files/module.h"

static const Module *load_given_text(void *context, Arena *arena, const char *path, Span named_at,
                                     Error *error) {
    const char *text = context;
    if (!text) {
        error_set(error, arena, named_at, "cannot read `%s`", path);
        return NULL;
    }
    return module_parse(arena, source_new(arena, path, text, strlen(text)), error);
}

const Analysis *try_layout(Arena *arena, const char *yaml, const char *python,
                           AnalysisOptions options, Error *error) {
    const Source *source = source_new(arena, "layout.yaml", yaml, strlen(yaml));
    SpecReader *reader = spec_reader_open(arena, source, DEFAULT_THRESHOLDS);
    Spec *spec = ARENA_NEW(arena, Spec);
    SpecOutcome outcome = spec_reader_next(reader, arena, spec, error);
    spec_reader_close(reader);
    options.loader = (SourceLoader){load_given_text, NULL, (void *)python};
    return outcome == SPEC_READ ? analyze(arena, spec, options, error) : NULL;
}

const Analysis *layout_from(Arena *arena, const char *yaml) {
    Error error = {0};
    const Analysis *analysis = try_layout(arena, yaml, NULL, (AnalysisOptions){0}, &error);
    if (!analysis) {
        fail_msg("%s, in:\n%s", error.message ? error.message : "no layout", yaml);
    }
    return analysis;
}

const Finding *finding_of(const Analysis *analysis, RuleId rule) {
    for (size_t i = 0; i < analysis->findings.count; i++) {
        if (analysis->findings.items[i].rule == rule) {
            return &analysis->findings.items[i];
        }
    }
    return NULL;
}

const Finding *same_finding(const Analysis *analysis, const Finding *finding) {
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const Finding *other = &analysis->findings.items[i];
        if (other->rule == finding->rule && other->step == finding->step) {
            return other;
        }
    }
    return NULL;
}

const char *findings_text(const Analysis *analysis) {
    static const char *const MARKS[] = {"", "~", "?"};
    Text text = {.arena = analysis->arena};
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const Finding *finding = &analysis->findings.items[i];
        text_add_format(&text, "%s%s@%d%s", i ? " " : "", rule_get(finding->rule)->name,
                        finding->step, MARKS[finding->when]);
    }
    return text_string(&text);
}

const Step *result_of(const Analysis *analysis) {
    const Trace *trace = analysis->parts.items[0].trace;
    return trace->steps.items[trace->steps.count - 1];
}
