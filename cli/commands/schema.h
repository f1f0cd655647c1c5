/* What `mullion schema` prints and plain `mullion init` writes. Each text ends in a newline. */
#ifndef MULLION_CLI_COMMANDS_SCHEMA_H
#define MULLION_CLI_COMMANDS_SCHEMA_H

#include "analyzer/base/arena.h"

/* JSON Schemas, for a spec and for mullion.yaml. */
const char *schema_of_spec(Arena *arena);
const char *schema_of_config(Arena *arena);

/* A commented spec that checks clean. It takes its name from its file. */
const char *starter_spec(void);

#endif
