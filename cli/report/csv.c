/* The report for a spreadsheet: a row for each step, with its layout's totals beside it. */
#include <string.h>

#include "analyzer/sym/print.h"
#include "cli/report/formats.h"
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
        /* Where the separator is a semicolon, a cell starts after each. */
        text_add(text, *at == '"' ? "\"" : *at == ';' && starts_formula(at + 1) ? "'" : "");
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
    add_text(text, step->number ? step_text(figures, step) : "");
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

/* The rules that hold at the step. The last row also has those of later steps, which other sizes
 * reach. */
static void add_rules(Text *text, const Figures *figures, size_t step, bool is_last) {
    Findings findings = figures->analysis->findings;
    const char *separator = "";
    for (size_t i = 0; i < findings.count; i++) {
        size_t at = (size_t)findings.items[i].step;
        if (at == step || (is_last && at > step)) {
            text_add_format(text, "%s%s", separator, rule_get(findings.items[i].rule)->name);
            separator = " ";
        }
    }
}

static void add_header(Text *text, const Report *report) {
    if (report->layouts == 0) {
        text_add_format(text, "%s%s\n", HEADER,
                        report->options.against ? ",old_worst_peak_bytes" : "");
    }
}

static void add_layout(Text *text, const Report *report, const Figures *figures) {
    const Overview *overview = figures->overview;
    const Digest *digest = &figures->digest;
    add_header(text, report);
    size_t rows = overview->steps.count + (overview->trace->raised != NULL);
    for (size_t i = 0; i < rows; i++) {
        add_text(text, digest->file);
        add_text(text, digest->name);
        add_text(text, sizes_text(figures, overview->sizes));
        add_number(text, true, i);
        if (i < overview->steps.count) {
            add_step(text, figures, &overview->steps.items[i]);
        } else {
            add_text(text, overview->trace->raised->op);
            text_add(text, ",,,,,raises,,,");
        }
        add_totals(text, figures);
        add_rules(text, figures, i, i + 1 == rows);
        if (digest->compared) {
            text_add_format(
                text, ",%s",
                digest->change.is_new ? "" : str_from_wide(text->arena, digest->change.before));
        }
        text_add(text, "\n");
    }
}

const ReportWriter CSV_REPORT = {false, add_layout, add_header};
