/* `--format sarif`: SARIF 2.1.0, for code scanning services and editors. */
#include "analyzer/base/version.h"
#include "cli/formats/finding.h"
#include "cli/formats/line_hash.h"
#include "cli/text/escape.h"
#include "cli/text/snippet.h"

/* In a SARIF message, braces mark placeholders and `[text](target)` is a link. */
static const char *literal(Arena *arena, const char *message) {
    Text text = {.arena = arena};
    for (; *message; message++) {
        text_add_char(&text, *message);
        if (*message == '{' || *message == '}') {
            text_add_char(&text, *message);
        } else if (message[0] == ']' && message[1] == '(') {
            text_add_char(&text, ' ');
        }
    }
    return text_string(&text);
}

static void add_message(Json *json, const char *key, const char *message) {
    json_open_object(json, key);
    json_string(json, "text", literal(json->text->arena, message));
    json_close_object(json);
}

static void add_rule(Json *json, const Rule *rule) {
    Arena *arena = json->text->arena;
    const char *help =
        literal(arena, str_format(arena, "%s\n\n%s\n\n`mullion explain %s` shows an example.",
                                  rule->details, rule->remedy, rule->name));
    json_open_object(json, NULL);
    json_string(json, "id", rule->name);
    add_message(json, "shortDescription", rule->summary);
    add_message(json, "fullDescription", rule->details);
    json_open_object(json, "help");
    json_string(json, "text", help);
    json_string(json, "markdown", help);
    json_close_object(json);
    json_open_object(json, "defaultConfiguration");
    json_string(json, "level", severity_name(rule->by_size ? SEVERITY_WARNING : rule->severity));
    json_close_object(json);
    json_close_object(json);
}

static void add_artifact(Json *json, const char *file) {
    Arena *arena = json->text->arena;
    const char *path = escape_uri(arena, project_path(arena, file));
    json_open_object(json, "artifactLocation");
    json_string(json, "uri", path[0] == '/' ? str_format(arena, "file://%s", path) : path);
    json_close_object(json);
}

static void add_region(Json *json, const char *key, Location place) {
    json_open_object(json, key);
    json_integer(json, "startLine", place.start.line);
    json_integer(json, "startColumn", place.start.column);
    json_integer(json, "endLine", place.end.line);
    json_integer(json, "endColumn", place.end.column);
    json_close_object(json);
}

static void add_physical_location(Json *json, Location place) {
    json_open_object(json, "physicalLocation");
    add_artifact(json, place.file);
    add_region(json, "region", place);
    json_close_object(json);
}

static void add_locations(Json *json, Location place) {
    json_open_array(json, "locations");
    if (place.file) {
        json_open_object(json, NULL);
        add_physical_location(json, place);
        json_close_object(json);
    }
    json_close_array(json);
}

static void add_calls(Json *json, const Site *caller) {
    json_open_array(json, "relatedLocations");
    for (int id = 1; caller; caller = caller->caller, id++) {
        json_open_object(json, NULL);
        json_integer(json, "id", id);
        add_message(json, "message", "called from here");
        add_physical_location(json, place_of(caller->span));
        json_close_object(json);
    }
    json_close_array(json);
}

static void add_replacement(Json *json, TextEdit edit) {
    json_open_object(json, NULL);
    add_region(json, "deletedRegion", place_of(edit.span));
    json_open_object(json, "insertedContent");
    json_string(json, "text", edit.replacement);
    json_close_object(json);
    json_close_object(json);
}

static void add_fix(Json *json, const Fix *fix) {
    json_open_array(json, "fixes");
    json_open_object(json, NULL);
    add_message(json, "description",
                str_format(json->text->arena, "%s%s", fix->summary,
                           fix->unsafe ? " (this changes the result)" : ""));
    json_open_array(json, "artifactChanges");
    json_open_object(json, NULL);
    add_artifact(json, fix->edits.items[0].span.source->path);
    json_open_array(json, "replacements");
    for (size_t i = 0; i < fix->edits.count; i++) {
        add_replacement(json, fix->edits.items[i]);
    }
    json_close_array(json);
    json_close_object(json);
    json_close_array(json);
    json_close_object(json);
    json_close_array(json);
}

static void add_result(Printer *printer, const Layout *layout, const Finding *finding) {
    Json *json = &printer->json;
    json_open_object(json, NULL);
    json_string(json, "ruleId", rule_get(finding->rule)->name);
    json_integer(json, "ruleIndex", finding->rule);
    json_string(json, "level", severity_name(finding->severity));
    add_message(json, "message", finding_paragraph(layout, finding));
    add_locations(json, place_of(finding_span(layout, finding)));
    add_calls(json, finding->site.caller);
    json_open_object(json, "partialFingerprints");
    Span shown = span_as_typed(finding_span(layout, finding));
    json_string(
        json, "primaryLocationLineHash",
        line_hash(printer->fingerprints, layout->arena, shown.source, place_of(shown).start.line));
    json_string(json, "mullion/v1", finding_fingerprint(printer, layout, finding));
    json_close_object(json);
    const Fix *fix = layout_fix(layout, finding);
    if (fix && fix->edits.count > 0) {
        add_fix(json, fix);
    }
    json_open_object(json, "properties");
    json_string(json, "layout", layout->spec->name.text);
    json_integer(json, "step", finding->step);
    json_string(json, "when", when_name(finding->when));
    json_close_object(json);
    json_close_object(json);
}

static void add_unusable_rule(Json *json) {
    const char *details =
        "A spec or a configuration cannot be used, so what it covers is not checked.";
    json_open_object(json, NULL);
    json_string(json, "id", UNUSABLE_SPEC);
    add_message(json, "shortDescription", "A file cannot be used");
    add_message(json, "fullDescription", details);
    add_message(json, "help", details);
    json_open_object(json, "defaultConfiguration");
    json_string(json, "level", "error");
    json_close_object(json);
    json_close_object(json);
}

static void add_problem(Printer *printer, const Problem *problem) {
    Json *json = &printer->json;
    json_open_object(json, NULL);
    json_string(json, "ruleId", UNUSABLE_SPEC);
    json_integer(json, "ruleIndex", RULE_COUNT);
    json_string(json, "level", "error");
    add_message(json, "message", problem_paragraph(json->text->arena, problem));
    add_locations(json, problem_place(problem));
    json_open_object(json, "partialFingerprints");
    json_string(json, "mullion/v1", problem_fingerprint(printer, problem));
    json_close_object(json);
    json_close_object(json);
}

static void begin(Printer *printer) {
    Json *json = &printer->json;
    json->broken_levels = 5;
    json_open_object(json, NULL);
    json_string(json, "$schema",
                "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                "sarif-schema-2.1.0.json");
    json_string(json, "version", "2.1.0");
    json_open_array(json, "runs");
    json_open_object(json, NULL);
    json_open_object(json, "tool");
    json_open_object(json, "driver");
    json_string(json, "name", "Mullion");
    json_string(json, "version", MULLION_VERSION);
    json_string(json, "semanticVersion", MULLION_VERSION);
    json->broken_levels++;
    json_open_array(json, "rules");
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        add_rule(json, rule_get(id));
    }
    add_unusable_rule(json);
    json_close_array(json);
    json->broken_levels--;
    json_close_object(json);
    json_close_object(json);
    json_string(json, "columnKind", "unicodeCodePoints");
    json_raw(json, "newlineSequences", "[\"\\r\\n\", \"\\n\", \"\\r\"]");
    json_open_array(json, "results");
}

static void add_layout(Printer *printer, const Layout *layout) {
    for (size_t i = 0; i < layout->reported.count; i++) {
        add_result(printer, layout, &layout->reported.items[i]);
    }
}

static void end(Printer *printer) {
    Json *json = &printer->json;
    const Run *run = printer->run;
    /* Code scanning drops all of a run that failed, and any run with a result that has no place. */
    bool has_results = printer->tally.layouts > 0;
    for (size_t i = 0; i < run->problems.count; i++) {
        if (run->problems.items[i].file) {
            add_problem(printer, &run->problems.items[i]);
            has_results = true;
        }
    }
    json_close_array(json);
    json_open_array(json, "invocations");
    json_open_object(json, NULL);
    json_bool(json, "executionSuccessful", has_results || run->problems.count == 0);
    json_open_array(json, "toolExecutionNotifications");
    for (size_t i = 0; i < run->problems.count; i++) {
        json_open_object(json, NULL);
        json_string(json, "level", "error");
        add_message(json, "message", problem_paragraph(run->arena, &run->problems.items[i]));
        add_locations(json, problem_place(&run->problems.items[i]));
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
    json_close_array(json);
    json_close_object(json);
    json_close_array(json);
    json_close_object(json);
    text_add(printer->text, "\n");
}

const Format SARIF_FORMAT = {"sarif", true, begin, add_layout, end};
