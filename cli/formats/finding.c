#include "cli/formats/finding.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/base/paths.h"
#include "cli/text/snippet.h"

Location place_of(Span span) {
    span = span_as_typed(span);
    return (Location){span.source->path, source_position(span.source, span.start),
                      source_position(span.source, span.end)};
}

Location problem_place(const Problem *problem) {
    return (Location){problem->file, problem->position, problem->position};
}

const char *problem_place_text(Arena *arena, const Problem *problem) {
    return problem->file ? str_format(arena, "%s:%zu:%zu", problem->file, problem->position.line,
                                      problem->position.column)
                         : "mullion";
}

Span finding_span(const Layout *layout, const Finding *finding) {
    return finding->site.span.source ? finding->site.span : layout_span(layout);
}

const char *when_name(When when) {
    static const char *const NAMES[] = {
        [WHEN_ALWAYS] = "always", [WHEN_SOMETIMES] = "sometimes", [WHEN_UNKNOWN] = "unknown"};
    return NAMES[when];
}

const char *effect_text(Effect effect) {
    static const char *const TEXTS[] = {[EFFECT_INPUT] = "input",
                                        [EFFECT_VIEW] = "view",
                                        [EFFECT_COPY] = "copy",
                                        [EFFECT_SAME] = "same"};
    return TEXTS[effect];
}

const char *tally_text(Arena *arena, const size_t *findings) {
    Text text = {.arena = arena};
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
        if (findings[severity] > 0) {
            text_add_format(&text, "%s%zu %s%s", text.length ? ", " : "", findings[severity],
                            severity_name((Severity)severity), str_plural(findings[severity]));
        }
    }
    return text.length ? text.data : "no findings";
}

const char *witness_flags(const Layout *layout, const Finding *finding) {
    if (!finding->witness || finding->when == WHEN_UNKNOWN || !analysis_is_symbolic(layout->full)) {
        return NULL;
    }
    const Program *program = layout->full->program;
    Text text = {.arena = layout->arena};
    for (size_t i = 0; i < program->sizes.count; i++) {
        text_add_format(&text, "%s%s%s=%" PRId64, i ? " " : "", layout->is_inferred ? "" : "--set ",
                        program->sizes.items[i].name, finding->witness[i]);
    }
    return text_string(&text);
}

const char *finding_headline(const Layout *layout, const Finding *finding) {
    const char *message = finding->remark.message;
    const char *flags = witness_flags(layout, finding);
    if (finding->when == WHEN_UNKNOWN) {
        return str_format(layout->arena, "%s (unknown)", message);
    }
    return flags ? str_format(layout->arena, "%s (%s, as with %s)", message,
                              when_name(finding->when), flags)
                 : message;
}

static const char *other_rules(Arena *arena, const Finding *finding) {
    bool named[RULE_COUNT] = {false};
    named[finding->rule] = true;
    Strings names = {0};
    for (size_t i = 0; i < finding->likewise.count; i++) {
        RuleId rule = finding->likewise.items[i]->rule;
        if (!named[rule]) {
            named[rule] = true;
            VEC_PUSH(arena, names, rule_get(rule)->name);
        }
    }
    return names.count ? join_words(arena, names.items, names.count, ", ") : NULL;
}

/* Where the way to `other` parts from the way to `site`: its own place, or else a caller's. */
static Span distinct_span(const Site *site, const Site *other) {
    while (site->caller && other->caller && span_equal(site->span, other->span)) {
        site = site->caller;
        other = other->caller;
    }
    return span_equal(site->span, other->span) ? (Span){0} : other->span;
}

static const char *other_steps(Arena *arena, const Finding *finding) {
    enum {
        MOST_PLACES = 4
    };
    Table seen = {.arena = arena};
    Strings places = {0};
    for (size_t i = 0; i < finding->likewise.count && places.count <= MOST_PLACES; i++) {
        Span span = distinct_span(&finding->site, &finding->likewise.items[i]->site);
        if (span.source && table_use(&seen, place_text(arena, span))->uses == 1) {
            VEC_PUSH(arena, places, places.count < MOST_PLACES ? place_text(arena, span) : "...");
        }
    }
    size_t count = finding->likewise.count;
    const char *steps = str_format(arena, "at %zu more step%s", count, str_plural(count));
    return places.count ? str_format(arena, "%s (%s)", steps,
                                     join_words(arena, places.items, places.count, ", "))
                        : steps;
}

const char *finding_likewise(const Layout *layout, const Finding *finding) {
    if (finding->likewise.count == 0) {
        return NULL;
    }
    const char *rules = other_rules(layout->arena, finding);
    return rules ? rules : other_steps(layout->arena, finding);
}

static void add_line(Text *text, const char *title, const char *line) {
    if (line) {
        text_add_format(text, "\n%s%s", title, line);
    }
}

const char *finding_paragraph(const Layout *layout, const Finding *finding) {
    Text text = {.arena = layout->arena};
    text_add(&text, finding_headline(layout, finding));
    add_line(&text, "", finding->remark.label);
    add_line(&text, "likewise: ", finding_likewise(layout, finding));
    add_line(&text, "when: ", finding->condition);
    for (const Site *caller = finding->site.caller; caller; caller = caller->caller) {
        add_line(&text, "called from ", place_text(layout->arena, caller->span));
    }
    add_line(&text, "help: ", finding->remark.help);
    return text_string(&text);
}

const char *problem_paragraph(Arena *arena, const Problem *problem) {
    Text text = {.arena = arena};
    text_add(&text, problem->message);
    add_line(&text, "help: ", problem->help);
    return text_string(&text);
}

void add_json_problems(Json *json, const Run *run) {
    json_open_array(json, "errors");
    for (size_t i = 0; i < run->problems.count; i++) {
        const Problem *problem = &run->problems.items[i];
        json_open_object(json, NULL);
        json_string(json, "file", problem->file);
        json_integer(json, "line", problem->position.line);
        json_integer(json, "column", problem->position.column);
        json_string(json, "message", problem->message);
        json_string(json, "help", problem->help);
        json_close_object(json);
    }
    json_close_array(json);
}

const char *project_path(Arena *arena, const char *path) {
    char folder[PATH_MAX];
    if (path[0] == '/' && getcwd(folder, sizeof folder) && str_starts_with(path, folder) &&
        path[strlen(folder)] == '/') {
        path += strlen(folder) + 1;
    }
    return path_tidy(arena, path);
}

static const char *fingerprint(Printer *printer, const char *identity) {
    Arena *arena = printer->text->arena;
    const char *hash = str_format(arena, "%016" PRIx64, hash_string(identity));
    return str_format(arena, "%s-%zu", hash, table_use(printer->fingerprints, hash)->uses);
}

const char *finding_fingerprint(Printer *printer, const Layout *layout, const Finding *finding) {
    Arena *arena = layout->arena;
    Text identity = {.arena = arena};
    text_add_format(&identity, "%s\n%s\n%s\n", project_path(arena, layout->spec->source->path),
                    layout->spec->name.text, rule_get(finding->rule)->name);
    Strings words = split_words(arena, span_text(arena, finding->site.span), " \t\r\n");
    for (size_t i = 0; i < words.count; i++) {
        text_add(&identity, words.items[i]);
    }
    return fingerprint(printer, text_string(&identity));
}

const char *problem_fingerprint(Printer *printer, const Problem *problem) {
    Arena *arena = printer->text->arena;
    const char *file = problem->file ? project_path(arena, problem->file) : "";
    return fingerprint(printer, str_format(arena, "%s\n%s", file, problem->message));
}
