/* `mullion report` for people. Each call gives the text to print next, already escaped. */
#ifndef MULLION_CLI_REPORT_REPORT_H
#define MULLION_CLI_REPORT_REPORT_H

#include "cli/report/baseline.h"

typedef enum {
    REPORT_TEXT,
    REPORT_MARKDOWN,
    REPORT_CSV,
    REPORT_HTML
} ReportFormat;

typedef struct {
    ReportFormat format;
    bool color;        /* REPORT_TEXT */
    Baseline *against; /* or NULL */
} ReportOptions;

typedef struct Report Report;

Report *report_begin(Arena *arena, ReportOptions options);

/* The text is in the analysis's arena, which may be freed once it is printed. */
const char *report_add(Report *report, const Analysis *analysis, const Overview *overview);

/* Keeps an unusable spec's error for the formats that are read away from standard error. */
void report_add_error(Report *report, const Error *error);

const char *report_end(Report *report);

#endif
