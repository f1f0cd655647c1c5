/* The baseline of a scan: the findings that a team has seen, and that do not count. */
#ifndef MULLION_CLI_SCAN_KNOWN_H
#define MULLION_CLI_SCAN_KNOWN_H

#include "cli/layouts/layouts.h"
#include "cli/text/table.h"

typedef struct {
    Run *run;
    const char *path; /* NULL if the scan has none */
    bool is_written;  /* every finding is added to it */
    Table left;       /* how many of each entry no finding has taken yet */
    Strings entries;
} KnownFindings;

/* Follows `--baseline` and `--write-baseline`. Reports a failure and gives false. */
bool known_open(KnownFindings *known, Run *run);

/* Whether the baseline has the finding. Each entry serves one. */
bool known_take(KnownFindings *known, const Layout *layout, const Finding *finding);

/* Writes it, if that was asked for. */
void known_close(KnownFindings *known);

#endif
