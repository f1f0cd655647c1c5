#include "tests/support/script.h"

#include <string.h>

#include "analyzer/sym/print.h"

static const char *place_of(Arena *arena, Span span) {
    Position position = source_position(span.source, span.start);
    return str_format(arena, "%s:%zu:%zu", span.source->path, position.line, position.column);
}

const char *outcome_of(Arena *arena, const char *yaml, const char *python) {
    Error error = {0};
    const Analysis *analysis = try_layout(arena, yaml, python, (AnalysisOptions){0}, &error);
    if (!analysis) {
        return str_format(arena, "refused at %s: %s (%s)", place_of(arena, error.span),
                          error.message, error.help ? error.help : "");
    }
    const Trace *trace = analysis->parts.items[0].trace;
    if (trace->raised) {
        return str_format(arena, "raises at step %zu, %s: %s", trace->steps.count,
                          place_of(arena, trace->raised->site.span), trace->raised->remark.message);
    }
    Text text = {.arena = arena};
    for (size_t i = 0; i < trace->steps.count; i++) {
        text_add_format(&text, "%s ", trace->steps.items[i]->op);
    }
    const Shape *shape = &result_of(analysis)->tensor.shape;
    text_add_format(&text, "-> %s", sym_list_text(arena, shape->sizes, shape->rank));
    return text_string(&text);
}

const char *spec_with_block(Arena *arena, const char *head, const char *block) {
    Text text = {.arena = arena};
    text_add_format(&text, "%ssteps: |\n  ", head);
    for (const char *at = block; *at; at++) {
        text_add_char(&text, *at);
        text_add(&text, *at == '\n' ? "  " : "");
    }
    return text_string(&text);
}

static bool has_outcome(Arena *arena, const char *yaml, const char *python, const char *expected) {
    const char *outcome = outcome_of(arena, yaml, python);
    if (!strstr(outcome, expected)) {
        print_error("%s\n  gave: %s\n  want: %s\n", yaml, outcome, expected);
    }
    return strstr(outcome, expected) != NULL;
}

void assert_blocks(Arena *arena, const char *head, const char *python, const ScriptCase *cases,
                   size_t count) {
    bool all = true;
    for (size_t i = 0; i < count; i++) {
        all &= has_outcome(arena, spec_with_block(arena, head, cases[i].code), python,
                           cases[i].outcome);
    }
    assert_true(all);
}

void assert_specs(Arena *arena, const char *head, const char *python, const ScriptCase *cases,
                  size_t count) {
    bool all = true;
    for (size_t i = 0; i < count; i++) {
        all &= has_outcome(arena, str_format(arena, "%s%s", head, cases[i].code), python,
                           cases[i].outcome);
    }
    assert_true(all);
}
