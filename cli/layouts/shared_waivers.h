/*
 * A waiver in a Python file serves every layout that calls the code, so it is unused only if no
 * layout of the run needs it. Layouts are reported one at a time. So when the first of them has no
 * use for such a waiver, the run is analysed once in silence, to learn which are needed.
 */
#ifndef MULLION_CLI_LAYOUTS_SHARED_WAIVERS_H
#define MULLION_CLI_LAYOUTS_SHARED_WAIVERS_H

#include "analyzer/verdicts/analysis.h"
#include "cli/text/table.h"

/* Start one with the run's arena in both tables. */
typedef struct {
    Table needed, reported;
    bool is_complete; /* every layout of the run has been noted */
    bool was_missed;  /* an analysis asked about a waiver that may yet turn out to be needed */
} SharedWaivers;

/* For AnalysisOptions. */
OtherLayouts shared_waivers_ask(SharedWaivers *shared);

void shared_waivers_note(SharedWaivers *shared, const Analysis *analysis);

/* Leaves out each `unused-allow` that an earlier layout has reported. */
Findings shared_waivers_report_once(SharedWaivers *shared, const Analysis *analysis,
                                    Findings reports);

#endif
