/* What the commands ask of the generator: a layout's files, or why there can be none. */
#ifndef MULLION_CLI_COMMANDS_GENERATION_H
#define MULLION_CLI_COMMANDS_GENERATION_H

#include "cli/layouts/layouts.h"
#include "codegen/generate.h"

/* Prints the plan under `--explain`. Gives NULL after reporting a blocker or an error. */
const Generated *generate_or_refuse(Run *run, const Layout *layout, GenerateOptions options);

/* For `check`: says so if `gen` would refuse the layout's `stitch`. */
void advise_on_stitching(Run *run, const Layout *layout);

#endif
