/* The formats of a scan. Those for CI services are `check`'s; text and JSON also say what was read.
 */
#ifndef MULLION_CLI_SCAN_SUMMARY_H
#define MULLION_CLI_SCAN_SUMMARY_H

#include "analyzer/discover/scan.h"
#include "cli/formats/format.h"

typedef struct {
    const char *file, *name;
    size_t line;
    const char *reason; /* NULL if it is checked */
    const char *accepts, *from, *inverse;
    size_t first_line, last_line;
} ScannedFunction;

typedef struct ScanSummary {
    size_t files, known;
    VEC(ScannedFunction) functions;
} ScanSummary;

void summary_add(ScanSummary *summary, Arena *arena, const ScanResult *result);

/* The printer's `scan` must be set. */
const Format *scan_format(Arena *arena, const char *name);

#endif
