/* What `gen` and `bench` share: generating a layout's files, or saying why that cannot be done. */
#ifndef MULLION_CLI_COMMANDS_GENERATION_H
#define MULLION_CLI_COMMANDS_GENERATION_H

#include "cli/layouts/layouts.h"
#include "codegen/generate.h"

/* Prints the plan under `--explain`. Gives NULL after reporting a blocker or an error. */
const Generated *generate_or_refuse(Run *run, const Layout *layout, GenerateOptions options);

#endif
