#include "cli/scan/summary.h"

#include "cli/formats/finding.h"
#include "cli/text/escape.h"

static const char *kept(Arena *arena, const char *text) {
    return text ? str_format(arena, "%s", text) : NULL;
}

void summary_add(ScanSummary *summary, Arena *arena, const ScanResult *result) {
    Span name = name_span(result->callable->function);
    ScannedFunction function = {kept(arena, name.source->path),
                                kept(arena, result->callable->name),
                                source_position(name.source, name.start).line,
                                kept(arena, result->checked ? NULL : result->reason),
                                kept(arena, result->accepts),
                                kept(arena, result->from ? result->from->name : NULL),
                                kept(arena, result->inverse ? result->inverse->name : NULL),
                                result->first_line,
                                result->last_line};
    VEC_PUSH(arena, summary->functions, function);
}

static void add_count(Text *text, size_t count, const char *what) {
    if (count > 0) {
        text_add_format(text, " (%zu %s)", count, what);
    }
}

static void end_text(Printer *printer) {
    const ScanSummary *summary = printer->scan;
    Text *text = printer->text;
    size_t skipped = 0, parts = 0, round_trips = 0;
    for (size_t i = 0; i < summary->functions.count; i++) {
        const ScannedFunction *function = &summary->functions.items[i];
        parts += function->first_line > 0;
        round_trips += function->inverse != NULL;
        if (function->reason) {
            const char *line = str_format(text->arena, "%s:%zu: skipped %s: %s", function->file,
                                          function->line, function->name, function->reason);
            text_add_format(text, "%s\n", escape_terminal(text->arena, line));
            skipped++;
        }
    }
    size_t checked = summary->functions.count - skipped, problems = printer->run->problems.count;
    text_add_format(text, "%sScanned %zu file%s: %zu function%s checked", skipped ? "\n" : "",
                    summary->files, str_plural(summary->files), checked, str_plural(checked));
    add_count(text, parts, "in part");
    text_add_format(text, ", %zu skipped", skipped);
    if (round_trips > 0) {
        text_add_format(text, ", %zu round trip%s proved", round_trips, str_plural(round_trips));
    }
    text_add_format(text, "; %s", tally_text(text->arena, printer->tally.findings));
    add_count(text, printer->tally.waived, "waived");
    add_count(text, summary->known, "in the baseline");
    text_add(text, ".\n");
    if (problems > 0) {
        text_add_format(text, "%zu error%s kept the scan from being complete.\n", problems,
                        str_plural(problems));
    }
}

static void begin_json(Printer *printer) {
    printer->json.broken_levels = 2;
    json_open_object(&printer->json, NULL);
    json_integer(&printer->json, "version", 1);
    json_open_array(&printer->json, "findings");
}

static void add_json_findings(Printer *printer, const Layout *layout) {
    for (size_t i = 0; i < layout->analysis->findings.count; i++) {
        add_json_finding(&printer->json, layout, &layout->analysis->findings.items[i], false);
    }
}

static void add_function(Json *json, const ScannedFunction *function) {
    json_open_object(json, NULL);
    json_string(json, "file", function->file);
    json_string(json, "name", function->name);
    json_integer(json, "line", function->line);
    json_string(json, "status", function->reason ? "skipped" : "checked");
    json_string(json, function->reason ? "reason" : "accepts",
                function->reason ? function->reason : function->accepts);
    if (function->from) {
        json_string(json, "from", function->from);
    }
    if (function->inverse) {
        json_string(json, "inverse_of", function->inverse);
    }
    if (function->first_line) {
        json_open_array(json, "lines");
        json_integer(json, NULL, function->first_line);
        json_integer(json, NULL, function->last_line);
        json_close_array(json);
    }
    json_close_object(json);
}

static void end_json(Printer *printer) {
    Json *json = &printer->json;
    json_close_array(json);
    json_open_array(json, "functions");
    for (size_t i = 0; i < printer->scan->functions.count; i++) {
        add_function(json, &printer->scan->functions.items[i]);
    }
    json_close_array(json);
    json_integer(json, "files", printer->scan->files);
    json_integer(json, "waived_count", printer->tally.waived);
    json_integer(json, "baseline_count", printer->scan->known);
    add_json_problems(json, printer->run);
    json_close_object(json);
    text_add(printer->text, "\n");
}

const Format *scan_format(Arena *arena, const char *name) {
    Format format = *check_format(name);
    if (str_equal(name, JSON_FORMAT.name)) {
        format = (Format){name, true, begin_json, add_json_findings, end_json};
    } else if (str_equal(name, TEXT_FORMAT.name)) {
        format.end = end_text;
    }
    return arena_copy(arena, &format, sizeof format);
}
