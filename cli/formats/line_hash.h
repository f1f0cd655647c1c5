/* The `primaryLocationLineHash` by which GitHub's code scanning knows an alert from run to run. */
#ifndef MULLION_CLI_FORMATS_LINE_HASH_H
#define MULLION_CLI_FORMATS_LINE_HASH_H

#include "analyzer/base/source.h"
#include "cli/text/table.h"

/* `files` keeps the hashes of each file that has been asked about. */
const char *line_hash(Table *files, Arena *arena, const Source *source, size_t line);

#endif
