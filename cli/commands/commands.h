/* The commands. Each leaves its exit status in the run. */
#ifndef MULLION_CLI_COMMANDS_COMMANDS_H
#define MULLION_CLI_COMMANDS_COMMANDS_H

#include "cli/run.h"

void command_scan(Run *run);
void command_check(Run *run);
void command_report(Run *run);
void command_fit(Run *run);
void command_gen(Run *run);
void command_bench(Run *run);
void command_explain(Run *run);
void command_steps(Run *run);
void command_init(Run *run);
void command_schema(Run *run);
void command_completions(Run *run);
void command_man(Run *run);
void command_help(Run *run);

/* What `mullion COMMAND --help` prints. */
void print_command_help(Run *run, CommandId id);

#endif
