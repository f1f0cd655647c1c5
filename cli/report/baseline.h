/* `report --against OLD.json`: how each layout's peak has changed since an earlier report. */
#ifndef MULLION_CLI_REPORT_BASELINE_H
#define MULLION_CLI_REPORT_BASELINE_H

#include "analyzer/figures/overview.h"
#include "cli/text/words.h"

typedef struct Baseline Baseline;

/* Reads the output of `--format json`. Gives NULL and sets the error if it is something else. */
Baseline *baseline_read(Arena *arena, const char *path, const char *bytes, size_t length,
                        Error *error);

/* The peaks compared are the worst over all allowed sizes. */
typedef struct {
    bool is_new; /* the old report does not have the layout */
    Wide before, after;
} PeakChange;

/* Finds the layout by file and name, or by name alone if that is clear, and marks it as seen. */
PeakChange baseline_compare(Baseline *baseline, const Analysis *analysis, const Overview *overview);

/* Whether the peak grew by more than `share`, where 0.1 is 10%. A new layout has not grown. */
bool peak_change_exceeds(PeakChange change, double share);

/* "+12.5% (1 GiB -> 1.12 GiB)", "unchanged" or "new". */
const char *peak_change_text(Arena *arena, PeakChange change);

/* The names of the old report's layouts that no comparison has found. */
Strings baseline_unseen(const Baseline *baseline, Arena *arena);

#endif
