/* `--format github`: workflow commands, which GitHub Actions shows as annotations. */
#include <string.h>

#include "cli/formats/finding.h"
#include "cli/text/escape.h"

#define SPECIAL_IN_MESSAGE "%\r\n"
#define SPECIAL_IN_PROPERTY "%\r\n:,"

static void add_escaped(Text *text, const char *string, const char *special) {
    for (const char *at = string; *at;) {
        bool opens_command = opens_log_command(string, at);
        uint32_t character = utf8_next(&at);
        if (opens_command) {
            text_add(text, "\\x5b");
        } else if (character < 0x80 && strchr(special, (int)character)) {
            text_add_format(text, "%%%02X", character);
        } else {
            add_terminal_character(text, character);
        }
    }
}

static void add_command(Text *text, Severity severity, const char *rule, Location place,
                        const char *message) {
    text_add_format(text, "::%s title=mullion (%s)",
                    severity == SEVERITY_NOTE ? "notice" : severity_name(severity), rule);
    if (place.file) {
        text_add(text, ",file=");
        add_escaped(text, project_path(text->arena, place.file), SPECIAL_IN_PROPERTY);
        text_add_format(text, ",line=%zu,endLine=%zu", place.start.line, place.end.line);
    }
    /* GitHub rejects columns on an annotation of several lines. */
    if (place.file && place.start.line == place.end.line) {
        text_add_format(text, ",col=%zu,endColumn=%zu", place.start.column, place.end.column);
    }
    /* Past ten of a level there is no annotation, and the log has only the message. */
    text_add(text, "::");
    if (place.file) {
        add_escaped(text, project_path(text->arena, place.file), SPECIAL_IN_MESSAGE);
        text_add_format(text, ":%zu:%zu: ", place.start.line, place.start.column);
    }
    text_add_format(text, "[%s] ", rule);
    add_escaped(text, message, SPECIAL_IN_MESSAGE);
    text_add(text, "\n");
}

static void add_layout(Printer *printer, const Layout *layout) {
    Findings findings = layout->reported;
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = &findings.items[i];
        add_command(printer->text, finding->severity, rule_get(finding->rule)->name,
                    place_of(finding_span(layout, finding)), finding_paragraph(layout, finding));
    }
}

static void end(Printer *printer) {
    for (size_t i = 0; i < printer->run->problems.count; i++) {
        const Problem *problem = &printer->run->problems.items[i];
        add_command(printer->text, SEVERITY_ERROR, UNUSABLE_SPEC, problem_place(problem),
                    problem_paragraph(printer->text->arena, problem));
    }
}

const Format GITHUB_FORMAT = {"github", true, NULL, add_layout, end};
