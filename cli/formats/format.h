/* The ways to print layouts. Each adds to a text, which is printed a layout at a time. */
#ifndef MULLION_CLI_FORMATS_FORMAT_H
#define MULLION_CLI_FORMATS_FORMAT_H

#include "cli/layouts/layouts.h"
#include "cli/report/report.h"
#include "cli/text/json.h"
#include "cli/text/table.h"

typedef struct {
    size_t layouts, waived;
    size_t findings[SEVERITY_ERROR + 1];
    size_t safe_fixes, unsafe_fixes; /* of those shown, the ones that `--fix` can write */
} Totals;

typedef struct Format Format;

typedef struct {
    Run *run;
    const Format *format;
    Text *text;
    Json json;   /* writes to `text` */
    int failing; /* the lowest severity that fails the run */
    Totals tally;
    Table *fingerprints;
    Baseline *against;        /* or NULL */
    const Overview *overview; /* of the layout at hand, once printer_overview has made it */
    Report *report;
    const struct ScanSummary *scan;
} Printer;

/* Any of the three may be NULL. Unusable specs are in run->problems by the time of `end`. */
struct Format {
    const char *name;
    bool is_exact; /* it is for a program to read, and does all its own escaping */
    void (*begin)(Printer *printer);
    void (*layout)(Printer *printer, const Layout *layout);
    void (*end)(Printer *printer);
};

extern const Format TEXT_FORMAT, CONCISE_FORMAT, JSON_FORMAT, GITHUB_FORMAT, SARIF_FORMAT,
    GITLAB_FORMAT, JUNIT_FORMAT;
extern const Format TABLE_FORMAT, MARKDOWN_FORMAT, CSV_FORMAT, HTML_FORMAT;

/* `name` is one of the command's choices. */
const Format *check_format(const char *name);
const Format *report_format(const char *name);

/* Opens `--output`, if it is given. Reports a failure and gives false. */
bool printer_begin(Printer *printer, Run *run, const Format *format, Baseline *against);

/* Also counts the layout's findings toward the exit status. */
void printer_add(Printer *printer, const Layout *layout);
void printer_end(Printer *printer);

const Overview *printer_overview(Printer *printer, const Layout *layout);

/* One finding as the text format prints it. */
const char *finding_text(bool colour, const Layout *layout, const Finding *finding);

#endif
