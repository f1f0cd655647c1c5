/* What `mullion schema` prints. Each text ends in a newline. */
#ifndef MULLION_CLI_COMMANDS_SCHEMA_H
#define MULLION_CLI_COMMANDS_SCHEMA_H

#include "analyzer/base/arena.h"

/* JSON Schemas, for a spec and for mullion.yaml. */
const char *schema_of_spec(Arena *arena);
const char *schema_of_config(Arena *arena);

#endif
