/* The report for a spreadsheet: a row for each step, with its layout's totals beside it. */
#include <string.h>

#include "analyzer/interpreter/files/project.h"
#include "analyzer/rules/call_site.h"
#include "analyzer/sym/print.h"
#include "cli/report/formats.h"
#include "cli/report/program.h"
#include "cli/text/escape.h"

static const char HEADER[] =
    "file,layout,sizes,step,op,code,dtype,shape,strides,axes,effect,bytes,live_bytes,"
    "verdict,budget_bytes,peak_bytes,worst_peak_bytes,gather_peak_bytes,largest_batch,expansion,"
    "unread,max_reads,findings";

/* A spreadsheet takes a cell that starts with one of these for a formula, even in quotes. */
static bool starts_formula(const char *cell) {
    cell += strspn(cell, " \"");
    return *cell && strchr("=+-@", *cell);
}

static void add_text(Text *text, const char *raw) {
    const char *cell = escape_terminal(text->arena, raw ? raw : "");
    text_add(text, starts_formula(cell) ? "\"'" : "\"");
    for (const char *at = cell; *at; at++) {
        text_add_char(text, *at);
        if (*at == '"') {
            text_add_char(text, '"');
        } else if (*at == ';' && starts_formula(at + 1)) {
            /* Where the separator is a semicolon, a cell starts after each. */
            text_add_char(text, '\'');
        }
    }
    text_add(text, "\",");
}

static void add_number(Text *text, bool known, Wide number) {
    text_add_format(text, "%s,", known ? str_from_wide(text->arena, number) : "");
}

static void add_step(Text *text, const Figures *figures, const StepOverview *shown) {
    const Step *step = shown->step;
    int rank = step->tensor.shape.rank;
    add_text(text, step->op);
    add_text(text, step->effect == EFFECT_INPUT ? "" : step_text(figures, step));
    add_text(text, dtype_name(step->tensor.dtype));
    add_text(text, sym_list_text(text->arena, step->tensor.shape.sizes, rank));
    add_text(text, sym_list_text(text->arena, step->tensor.strides, rank));
    add_text(text, list_text(text->arena, shown->axes, rank));
    add_text(text, effect_text(step->effect));
    add_number(text, true, sym_value(step->bytes));
    add_number(text, true, shown->live_bytes);
}

static void add_totals(Text *text, const Figures *figures) {
    const Digest *digest = &figures->digest;
    Coverage coverage = figures->overview->coverage;
    add_text(text, standing_text(digest->standing));
    add_number(text, true, digest->budget);
    add_number(text, true, digest->peak_bytes);
    add_number(text, true, digest->worst_bytes);
    add_number(text, figures->batches.is_gather, figures->batches.gather_peak_bytes);
    add_number(text, figures->batches.is_gather, figures->batches.largest_batch);
    text_add(text,
             digest->expansion < 0 ? "," : str_format(text->arena, "%.6g,", digest->expansion));
    add_number(text, coverage.known, coverage.unread);
    add_number(text, coverage.known, coverage.max_reads);
}

/* The rules that hold at the step. The chain's last row also has those of steps that have no row,
 * which other sizes reach. */
static void add_rules(Text *text, const Figures *figures, size_t step, size_t rows_if_last) {
    Findings findings = figures->analysis->findings;
    const char *separator = "";
    for (size_t i = 0; i < findings.count; i++) {
        size_t at = (size_t)findings.items[i].step;
        if (at == step || (rows_if_last > 0 && at >= rows_if_last)) {
            text_add_format(text, "%s%s", separator, rule_get(findings.items[i].rule)->name);
            separator = " ";
        }
    }
}

static void add_header(Text *text, const Report *report) {
    if (report->layouts == 0) {
        text_add_format(text, "%s%s,function,place\n", HEADER,
                        report->options.against ? ",old_worst_peak_bytes" : "");
    }
}

/* For a step that runs, or else for the one that raises. */
static void add_row(Text *text, const Figures *figures, const StepOverview *shown,
                    const Raise *raised) {
    const Overview *overview = figures->overview;
    const Digest *digest = &figures->digest;
    size_t chain = overview->steps.count + (overview->trace->raised != NULL);
    size_t number = raised ? overview->steps.count : (size_t)shown->step->number;
    add_text(text, digest->file);
    add_text(text, digest->name);
    add_text(text, sizes_text(figures, overview->sizes));
    add_number(text, true, number);
    if (!raised) {
        add_step(text, figures, shown);
    } else {
        add_text(text, raised->op);
        text_add(text, ",,,,,raises,,,");
    }
    add_totals(text, figures);
    add_rules(text, figures, number, number + 1 == chain ? chain + overview->others.count : 0);
    text_add(text, ",");
    if (digest->compared) {
        add_number(text, !digest->change.is_new, digest->change.before);
    }
    Span span = raised ? raised->site.span : shown->step->site.span;
    add_text(text, function_at(figures->analysis->program, span));
    add_text(text, line_text(text->arena, span));
    text->data[text->length - 1] = '\n';
}

static void add_layout(Text *text, const Report *report, const Figures *figures) {
    add_header(text, report);
    for (size_t i = 0; i < figures->steps.count; i++) {
        add_row(text, figures, &figures->steps.items[i], NULL);
    }
    if (figures->overview->trace->raised) {
        add_row(text, figures, NULL, figures->overview->trace->raised);
    }
}

const ReportWriter CSV_REPORT = {false, add_layout, add_header};
