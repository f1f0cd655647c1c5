/* What report.c and the formats share. */
#ifndef MULLION_CLI_REPORT_FORMATS_H
#define MULLION_CLI_REPORT_FORMATS_H

#include "cli/report/grid.h"
#include "cli/report/report.h"

/* A layout that is held back, because the summary of them all comes first. */
typedef struct {
    Digest digest;
    const char *text;
} Section;

struct Report {
    Arena *arena;
    ReportOptions options;
    size_t layouts;
    size_t standings[STANDING_COUNT];
    size_t findings[SEVERITY_ERROR + 1];
    VEC(Section) sections;
    VEC(const char *) errors;
};

struct ReportWriter {
    bool summary_first;
    void (*add_layout)(Text *text, const Report *report, const Figures *figures);
    void (*add_end)(Text *text, const Report *report);
};

/* "2 of 5 layouts are over budget" */
const char *report_verdict(const Report *report);
Standing report_standing(const Report *report);

/* The layouts that only the old report has, or NULL. */
const char *report_removed(const Report *report);

#endif
