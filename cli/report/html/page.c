/* The report as one page: the verdict, a summary if there are several layouts, then each layout. */
#include <string.h>

#include "analyzer/base/version.h"
#include "cli/report/html/html.h"
#include "cli/report/program.h"
#include "cli/text/snippet.h"

#include "cli/report/html/sort.js.inc"
#include "cli/report/html/style.css.inc"

enum {
    LONGEST_CONDITION = 80,
    MOST_STEPS_FOLDED = 2000
};

static const char *const TONES[] = {[STANDING_FITS] = "good",
                                    [STANDING_UNDECIDED] = "warning",
                                    [STANDING_OVER_BUDGET] = "error",
                                    [STANDING_RAISES] = "error"};

static void add_escaped(Text *text, const char *before, const char *raw, const char *after) {
    text_add(text, before);
    text_add(text, escape_xml(text->arena, raw));
    text_add(text, after);
}

static void add_message(Text *text, const char *message) {
    while (*message) {
        Phrase phrase = next_phrase(text->arena, &message);
        add_escaped(text, phrase.is_code ? "<code>" : "", phrase.text,
                    phrase.is_code ? "</code>" : "");
    }
}

static void add_pill(Text *text, Standing standing) {
    text_add_format(text, "<span class=\"pill %s\">%s</span>", TONES[standing],
                    standing_text(standing));
}

static void add_row(Text *text, const Column *columns, const Row *row) {
    if (row->heading) {
        add_escaped(text, "<tr><th colspan=\"7\" class=\"function\">", row->heading, "\n");
    }
    text_add(text, *row->cells[0] ? "<tr>" : "<tr class=\"more\">");
    for (size_t i = 0; columns[i].title; i++) {
        static const char *const OPENINGS[] = {[COLUMN_TEXT] = "<td>",
                                               [COLUMN_CODE] = "<td><code>",
                                               [COLUMN_NUMBER] = "<td class=\"number\">",
                                               [COLUMN_BELOW] = "<code class=\"below\">"};
        const char *cell = row->cells[i];
        bool is_code = columns[i].kind == COLUMN_CODE || columns[i].kind == COLUMN_BELOW;
        if (columns[i].kind == COLUMN_TEXT &&
            (str_equal(cell, "copy") || str_equal(cell, "raises"))) {
            text_add_format(text, "<td><span class=\"pill %s\">%s</span>",
                            str_equal(cell, "copy") ? "note" : "error", cell);
        } else {
            add_escaped(text, OPENINGS[columns[i].kind], cell, is_code ? "</code>" : "");
        }
    }
    text_add(text, "\n");
}

static void add_grid(Text *text, const char *name, const char *title, TextTable grid) {
    if (grid.rows.count == 0) {
        return;
    }
    text_add_format(text, "<div class=\"%s\"><h3>%s</h3><div class=\"scroll\"><table><thead><tr>",
                    name, title);
    for (const Column *column = grid.columns; column->title; column++) {
        if (column->kind == COLUMN_BELOW) {
            text_add(text, " and ");
        } else {
            text_add(text, column->kind == COLUMN_NUMBER ? "<th class=\"number\">" : "<th>");
        }
        text_add(text, column->title);
    }
    text_add(text, "<tbody>\n");
    for (size_t i = 0; i < grid.rows.count; i++) {
        add_row(text, grid.columns, &grid.rows.items[i]);
    }
    text_add(text, "</table></div>");
    if (grid.note) {
        text_add(text, "<p class=\"soft\">");
        add_message(text, grid.note);
        text_add(text, "</p>");
    }
    text_add(text, "</div>\n");
}

static void add_finding(Text *text, const Figures *figures, const Finding *finding, bool waived) {
    const char *severity = severity_name(finding->severity);
    const char *flags = witness_flags(figures->layout, finding);
    text_add_format(text, "<li class=\"%s\"><b>%s</b> <code class=\"name\">%s</code> ",
                    waived ? "good" : severity, waived ? "waived" : severity,
                    rule_get(finding->rule)->name);
    add_message(text, finding->remark.message);
    text_add_format(text, "<p class=\"soft\">Step %d, ", finding->step);
    add_escaped(text, "", place_text(text->arena, finding_span(figures->layout, finding)), "");
    if (flags || finding->when == WHEN_UNKNOWN) {
        text_add_format(text, " &middot; %s", when_name(finding->when));
    }
    if (finding->condition && strlen(finding->condition) <= LONGEST_CONDITION) {
        add_escaped(text, ", where <code>", finding->condition, "</code>");
    }
    if (flags) {
        add_escaped(text, " &middot; shown for <code>", flags, "</code>");
    }
    if (finding->remark.help && !waived) {
        text_add(text, "<br>Help: ");
        add_message(text, finding->remark.help);
    }
    text_add(text, "</p>\n");
}

/* A reviewer wants to see what was waived, too. */
static void add_findings(Text *text, const Figures *figures) {
    const Analysis *analysis = figures->analysis;
    if (analysis->findings.count + analysis->waived.count == 0) {
        return;
    }
    text_add(text, "<ul class=\"findings\">\n");
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
        for (size_t i = 0; i < figures->findings.count; i++) {
            if (figures->findings.items[i].severity == (Severity)severity) {
                add_finding(text, figures, &figures->findings.items[i], false);
            }
        }
    }
    for (size_t i = 0; i < analysis->waived.count; i++) {
        add_finding(text, figures, &analysis->waived.items[i], true);
    }
    text_add(text, "</ul>\n");
}

static void add_heading(Text *text, const Figures *figures) {
    const Digest *digest = &figures->digest;
    const char *description = description_text(figures);
    add_escaped(text, "<header><div class=\"title\"><h2>", digest->name, "</h2>");
    add_pill(text, digest->standing);
    add_escaped(text, "<span class=\"soft\">", digest->file, "</span></div>\n");
    if (description) {
        add_escaped(text, "<p>", description, "</p>");
    }
    text_add(text, "</header>\n");
}

static void add_verdict(Text *text, const Figures *figures) {
    Arena *arena = figures->arena;
    const Digest *digest = &figures->digest;
    const char *sizes = sizes_text(figures, figures->overview->sizes);
    bool varies = analysis_is_symbolic(figures->analysis);
    text_add_format(text, "<div class=\"%s\"><span class=\"figure\">%s%s</span> %s, ",
                    TONES[digest->standing], figures->overview->worst.exact ? "" : "At least ",
                    str_from_bytes(arena, digest->worst_bytes),
                    varies ? "at the worst sizes" : "at the peak");
    add_escaped(text, "", share_text(arena, digest->worst_bytes, digest->budget), "");
    text_add_format(text, " of the %s budget", str_from_bytes(arena, digest->budget));
    add_meter(text, digest);
    text_add(text, "<p class=\"keys\">");
    if (sizes) {
        add_key(text, "shown",
                str_format(arena, "%s at %s, the sizes shown below",
                           str_from_bytes(arena, digest->peak_bytes), sizes));
    }
    if (digest->worst_bytes > digest->peak_bytes) {
        add_key(text, "worst",
                str_format(arena, "at %s", sizes_text(figures, figures->overview->worst.sizes)));
    }
    add_key(text, "budget", "budget");
    text_add(text, "</p>");
    text_add(text, "</div>\n");
}

static void add_facts(Text *text, const Figures *figures) {
    Facts facts = facts_of(figures);
    text_add(text, "<dl>\n");
    for (size_t i = 0; i < facts.count; i++) {
        text_add_format(text, "<dt>%s<dd>", facts.items[i].label);
        add_message(text, facts.items[i].value);
        text_add(text, "\n");
    }
    text_add(text, "</dl>\n");
}

static void add_layout(Text *text, const Report *report, const Figures *figures) {
    text_add_format(text, "<section class=\"layout\" id=\"layout-%zu\">\n", report->layouts);
    add_heading(text, figures);
    add_verdict(text, figures);
    add_findings(text, figures);
    text_add(text, "<div class=\"columns\"><div class=\"stack\">\n");
    add_live_bytes_chart(text, figures);
    add_facts(text, figures);
    text_add(text, "</div><div class=\"stack\">\n");
    if (!add_tile_picture(text, figures)) {
        add_window_picture(text, figures, report->layouts);
    }
    add_grid(text, "peaks", "At the peak", live_grid(figures));
    add_grid(text, "peaks", "By module", modules_grid(figures));
    add_grid(text, "peaks", "Three ways to run it", peaks_grid(figures));
    text_add(text, "</div></div>\n");
    add_size_charts(text, figures);
    add_grid(text, "steps", figures->is_brief ? "Lines" : "Steps", steps_grid(figures));
    if (figures->is_brief && figures->steps.count <= MOST_STEPS_FOLDED) {
        text_add_format(text, "<details><summary>All %zu steps</summary>\n", figures->steps.count);
        add_grid(text, "steps", "Steps", every_step_grid(figures));
        text_add(text, "</details>\n");
    }
    add_grid(text, "formulas", "Formulas", formulas_grid(figures));
    text_add(text, "</section>\n");
}

static void add_sortable(Text *text, bool is_number, double key, const char *raw) {
    text_add_format(text, "<td%s data-key=\"%.17g\">", is_number ? " class=\"number\"" : "", key);
    add_escaped(text, "", raw, "");
}

static double ratio(Wide part, Wide whole) {
    return (double)part / (double)wide_max(whole, 1);
}

static void add_summary_row(Text *text, const Digest *digest, size_t number) {
    Arena *arena = text->arena;
    const size_t *findings = digest->findings;
    text_add_format(text, "<tr class=\"%s\"><td><a href=\"#layout-%zu\">", TONES[digest->standing],
                    number);
    add_escaped(text, "", digest->name, "</a>");
    add_sortable(text, false, digest->standing, "");
    add_pill(text, digest->standing);
    add_sortable(text, true, (double)digest->worst_bytes,
                 str_from_bytes(arena, digest->worst_bytes));
    add_sortable(text, false, ratio(digest->worst_bytes, digest->budget), "");
    add_meter(text, digest);
    add_sortable(text, true, (double)digest->budget, str_from_bytes(arena, digest->budget));
    add_sortable(text, true, digest->expansion, expansion_text(arena, digest));
    double weight = 1e8 * (double)findings[SEVERITY_ERROR] +
                    1e4 * (double)findings[SEVERITY_WARNING] + (double)findings[SEVERITY_NOTE];
    add_sortable(text, false, weight, tally_text(arena, findings));
    if (digest->compared) {
        PeakChange change = digest->change;
        add_sortable(text, false, change.is_new ? 1 : ratio(change.after, change.before),
                     peak_change_text(arena, change));
    }
    text_add(text, "\n");
}

static void add_summary(Text *text, const Report *report) {
    static const Column COLUMNS[] = {{"layout", COLUMN_TEXT},       {"verdict", COLUMN_TEXT},
                                     {"worst peak", COLUMN_NUMBER}, {"of budget", COLUMN_TEXT},
                                     {"budget", COLUMN_NUMBER},     {"expansion", COLUMN_NUMBER},
                                     {"findings", COLUMN_TEXT},     {"change", COLUMN_TEXT}};
    text_add(text, "<section><div class=\"scroll\"><table id=\"summary\"><thead><tr>");
    for (size_t i = 0; i < COUNT_OF(COLUMNS) - (report->options.against == NULL); i++) {
        text_add_format(text, "<th%s><button>%s</button>",
                        COLUMNS[i].kind == COLUMN_NUMBER ? " class=\"number\"" : "",
                        COLUMNS[i].title);
    }
    text_add(text, "<tbody>\n");
    for (size_t i = 0; i < report->sections.count; i++) {
        add_summary_row(text, &report->sections.items[i].digest, i);
    }
    text_add(text, "</table></div></section>\n");
    text_add_format(text, "<script>\n%s</script>\n", SCRIPT);
}

static void add_omissions(Text *text, const Report *report) {
    const char *removed = report_removed(report);
    if (report->errors.count == 0 && !removed) {
        return;
    }
    text_add(text, "<ul class=\"findings\">\n");
    for (size_t i = 0; i < report->errors.count; i++) {
        text_add(text, "<li class=\"error\"><b>not read</b> ");
        add_message(text, report->errors.items[i]);
    }
    if (removed) {
        add_escaped(text, "<li class=\"note\"><b>only in the old report</b> ", removed, "\n");
    }
    text_add(text, "</ul>\n");
}

static void add_head(Text *text, const char *title) {
    text_add(text, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                   "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
    add_escaped(text, "<title>", title, " &middot; Mullion</title>\n");
    text_add_format(text, "<style>\n%s%s%s</style>\n", COLOURS, TEXT, CHARTS);
}

static const char *headline(const Report *report) {
    if (report->sections.count != 1) {
        return report_verdict(report);
    }
    Digest only = report->sections.items[0].digest;
    return str_format(report->arena, "%s %s%s", only.name,
                      only.standing == STANDING_RAISES ? "" : "is ", standing_text(only.standing));
}

static void add_end(Text *text, const Report *report) {
    const char *verdict = headline(report);
    add_head(text, verdict);
    text_add_format(text, "<header class=\"%s\"><p class=\"soft\">Mullion memory report</p>",
                    TONES[report_standing(report)]);
    add_escaped(text, "<h1>", verdict, "</h1>");
    Severity worst = SEVERITY_ERROR;
    while (worst > SEVERITY_NOTE && report->findings[worst] == 0) {
        worst--;
    }
    text_add_format(text, "<p>with <b class=\"%s\">%s</b></p></header>\n<main>\n",
                    report->findings[worst] ? severity_name(worst) : "good",
                    tally_text(text->arena, report->findings));
    add_omissions(text, report);
    if (report->sections.count > 1) {
        add_summary(text, report);
    }
    for (size_t i = 0; i < report->sections.count; i++) {
        text_add(text, report->sections.items[i].text);
    }
    text_add(text, "</main>\n<footer>Mullion " MULLION_VERSION
                   ". Live bytes are what a step reads and allocates, and all else that the "
                   "code holds; temporaries inside one PyTorch operator are not "
                   "counted.</footer>\n</html>\n");
}

const ReportWriter HTML_REPORT = {true, add_layout, add_end};
