/* The report for a pull request, in GitHub's and GitLab's Markdown. */
#include <ctype.h>
#include <string.h>

#include "cli/report/formats.h"
#include "cli/report/program.h"
#include "cli/text/escape.h"

/* Text that can start no markup, link, formula or mention. */
static void add_plain(Text *text, const char *raw) {
    const char *start = escape_terminal(text->arena, raw);
    for (const char *at = start; *at; at++) {
        bool in_word =
            at > start && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        bool is_markup = strchr("\\`*[]<>|~&$#!", *at) || (*at == '_' && !in_word);
        bool is_link = (*at == ':' && at[1] && at[1] != ' ') ||
                       (*at == '.' && at > start && tolower((unsigned char)at[-1]) == 'w');
        text_add(text, is_markup || is_link ? "\\" : "");
        text_add_char(text, *at);
        /* No backslash stops a mention or a reference to an issue. */
        text_add(text, *at == '@' || *at == '#' ? "&#8203;" : "");
    }
}

/* Text that cannot be fenced safely, in a table or out of one, is written plain instead. */
static void add_code(Text *text, const char *raw) {
    if (!*raw || strpbrk(raw, "`|") || strstr(raw, "##")) {
        add_plain(text, raw);
    } else {
        text_add_format(text, "`%s`", escape_terminal(text->arena, raw));
    }
}

static void add_message(Text *text, const char *message) {
    while (*message) {
        Phrase phrase = next_phrase(text->arena, &message);
        (phrase.is_code ? add_code : add_plain)(text, phrase.text);
    }
}

static void add_grid(Text *text, TextTable grid) {
    if (grid.rows.count == 0) {
        return;
    }
    for (const Column *column = grid.columns; column->title; column++) {
        text_add_format(text, "| %s ", column->title);
    }
    text_add(text, "|\n");
    for (const Column *column = grid.columns; column->title; column++) {
        text_add(text, column->kind == COLUMN_NUMBER ? "|--:" : "|---");
    }
    for (size_t row = 0; row < grid.rows.count; row++) {
        text_add(text, "|\n");
        if (grid.rows.items[row].heading) {
            text_add(text, "| | **");
            add_plain(text, grid.rows.items[row].heading);
            text_add(text, "** |\n");
        }
        for (size_t i = 0; grid.columns[i].title; i++) {
            bool is_code =
                grid.columns[i].kind == COLUMN_CODE || grid.columns[i].kind == COLUMN_BELOW;
            text_add(text, "| ");
            (is_code ? add_code : add_plain)(text, grid.rows.items[row].cells[i]);
            text_add(text, " ");
        }
    }
    text_add(text, "|\n\n");
    if (grid.note) {
        add_message(text, grid.note);
        text_add(text, "\n\n");
    }
}

static void add_findings(Text *text, const Figures *figures) {
    Findings findings = figures->findings;
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = &findings.items[i];
        text_add_format(text, "- **%s** `%s`, step %d: ", severity_name(finding->severity),
                        rule_get(finding->rule)->name, finding->step);
        add_message(text, finding_headline(figures->layout, finding));
        text_add(text, i + 1 < findings.count ? "\n" : "\n\n");
    }
}

static void add_layout(Text *text, const Report *report, const Figures *figures) {
    (void)report;
    const char *description = description_text(figures);
    const char *sizes = sizes_text(figures, figures->overview->sizes);
    add_code(text, figures->digest.file);
    if (description) {
        text_add(text, " - ");
        add_plain(text, description);
    }
    text_add(text, "\n\n");
    add_findings(text, figures);
    if (sizes) {
        text_add_format(text, "At `%s`:\n\n", sizes);
    }
    add_grid(text, steps_grid(figures));
    Facts facts = facts_of(figures);
    for (size_t i = 0; i < facts.count; i++) {
        text_add_format(text, "- **%s:** ", facts.items[i].label);
        add_message(text, facts.items[i].value);
        text_add(text, "\n");
    }
    text_add(text, "\n");
    add_grid(text, live_grid(figures));
    add_grid(text, modules_grid(figures));
    add_grid(text, peaks_grid(figures));
    add_grid(text, formulas_grid(figures));
}

static TextTable summary_grid(const Report *report) {
    static const Column COLUMNS[] = {{"layout", COLUMN_CODE},       {"verdict", COLUMN_TEXT},
                                     {"worst peak", COLUMN_NUMBER}, {"budget", COLUMN_NUMBER},
                                     {"expansion", COLUMN_NUMBER},  {"findings", COLUMN_TEXT},
                                     {"change", COLUMN_NUMBER},     {0}};
    Arena *arena = report->arena;
    Column *columns = arena_copy(arena, COLUMNS, sizeof COLUMNS);
    if (!report->options.against) {
        columns[COUNT_OF(COLUMNS) - 2].title = NULL;
    }
    TextTable grid = {.columns = columns};
    for (size_t i = 0; i < report->sections.count; i++) {
        const Digest *digest = &report->sections.items[i].digest;
        VEC_PUSH(arena, grid.rows,
                 (Row){.cells = {digest->name, standing_text(digest->standing),
                                 str_from_bytes(arena, digest->worst_bytes),
                                 str_from_bytes(arena, digest->budget),
                                 expansion_text(arena, digest), tally_text(arena, digest->findings),
                                 peak_change_text(arena, digest->change)}});
    }
    return grid;
}

static void add_note(Text *text, const char *title, const char *note) {
    text_add_format(text, "**%s:** ", title);
    add_message(text, note);
    text_add(text, "\n\n");
}

static void add_end(Text *text, const Report *report) {
    text_add_format(text, "## Mullion report\n\n%s.\n\n", report_verdict(report));
    add_grid(text, summary_grid(report));
    for (size_t i = 0; i < report->errors.count; i++) {
        add_note(text, "Not read", report->errors.items[i]);
    }
    const char *removed = report_removed(report);
    if (removed) {
        add_note(text, "Only in the old report", removed);
    }
    for (size_t i = 0; i < report->sections.count; i++) {
        const Section *section = &report->sections.items[i];
        /* A name is a C identifier, and so safe in HTML. */
        text_add_format(text, "<details%s><summary><code>%s</code></summary>\n\n%s</details>\n",
                        report->sections.count == 1 ? " open" : "", section->digest.name,
                        section->text);
    }
}

const ReportWriter MARKDOWN_REPORT = {true, add_layout, add_end};
