/* The parts of a report that are for programs: their lines, and what they hold at the peak. */
#ifndef MULLION_CLI_REPORT_PROGRAM_H
#define MULLION_CLI_REPORT_PROGRAM_H

#include "cli/report/grid.h"

/* "swin.py:73" */
const char *line_text(Arena *arena, Span span);

/* A row for each line that works on data, under its function. */
TextTable lines_grid(const Figures *figures);

/* Of each such line, the step at which most is live. Of more than `most` lines, the highest. */
StepOverviews highest_steps(const Figures *figures, size_t most);

/* They have no rows where they would say nothing that the steps do not. */
TextTable live_grid(const Figures *figures);
TextTable modules_grid(const Figures *figures);

/* Where the peak is, what would lower it, and what it leaves out. */
void add_peak_facts(const Figures *figures, Facts *facts);

#endif
