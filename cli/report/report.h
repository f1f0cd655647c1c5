/* `mullion report` for people. Each call gives the text to print next, already escaped. */
#ifndef MULLION_CLI_REPORT_REPORT_H
#define MULLION_CLI_REPORT_REPORT_H

#include "cli/layouts/layouts.h"
#include "cli/report/baseline.h"

typedef struct ReportWriter ReportWriter;

extern const ReportWriter TEXT_REPORT, MARKDOWN_REPORT, CSV_REPORT, HTML_REPORT;

typedef struct {
    const ReportWriter *writer;
    bool colour, in_detail;
    Baseline *against; /* or NULL */
} ReportOptions;

typedef struct Report Report;

Report *report_begin(Arena *arena, ReportOptions options);

/* The text is in the layout's arena, which may be freed once it is printed. */
const char *report_add(Report *report, const Layout *layout, const Overview *overview);

/* Keeps an unusable spec's error for the formats that are read away from standard error. */
void report_add_error(Report *report, const char *error);

const char *report_end(Report *report);

#endif
