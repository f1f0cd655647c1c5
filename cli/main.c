/* The program's entry: parses the command line, runs the command, and owns the exit status. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/base/version.h"
#include "cli/commands/commands.h"
#include "cli/system/writer.h"

static void (*const COMMANDS[COMMAND_COUNT])(Run *run) = {
    [COMMAND_SCAN] = command_scan,
    [COMMAND_CHECK] = command_check,
    [COMMAND_REPORT] = command_report,
    [COMMAND_FIT] = command_fit,
    [COMMAND_GEN] = command_gen,
    [COMMAND_BENCH] = command_bench,
    [COMMAND_EXPLAIN] = command_explain,
    [COMMAND_STEPS] = command_steps,
    [COMMAND_INIT] = command_init,
    [COMMAND_SCHEMA] = command_schema,
    [COMMAND_COMPLETIONS] = command_completions,
    [COMMAND_MAN] = command_man,
    [COMMAND_HELP] = command_help,
};

static void exit_out_of_memory(void *context) {
    Run *run = context;
    progress_stop(&run->console.progress);
    console_print_error(&run->console, "mullion: out of memory\n");
    arena_free(run->arena);
    exit(STATUS_UNUSABLE);
}

static void refuse_call(Run *run, Error *error) {
    CommandId command = run->arguments.command;
    if (!error->help) {
        error->help = str_format(run->arena, "see `mullion %s --help`", command_get(command)->name);
    }
    run_error(run, error);
}

static void dispatch(Run *run, char **words) {
    Error error = {0};
    if (!words[0] || str_equal(words[0], "--help") || str_equal(words[0], "-h")) {
        if (!words[0]) {
            run->console.out = stderr;
            run->status = STATUS_UNUSABLE;
        }
        command_help(run);
    } else if (str_equal(words[0], "--version") || str_equal(words[0], "-V")) {
        run_say(run, "mullion %s", MULLION_VERSION);
    } else if (!arguments_parse(run->arena, words, &run->arguments, &error)) {
        refuse_call(run, &error);
    } else if (option_given(&run->arguments, OPTION_HELP)) {
        print_command_help(run, run->arguments.command);
    } else {
        console_choose_colour(&run->console, option_value(&run->arguments, OPTION_COLOR));
        COMMANDS[run->arguments.command](run);
    }
}

static void finish_output(Run *run) {
    FileWrite write = {.path = run->drafted, .draft = run->console.out};
    Error error = {0};
    if (!console_flush(&run->console)) {
        if (run->console.fault != EPIPE) {
            run_fail(run, "cannot write the output: %s", strerror(run->console.fault));
        }
        run_raise_status(run, STATUS_UNUSABLE);
    } else if (write.path && !files_replace(run->arena, &write, 1, &error)) {
        run_error(run, &error);
    }
}

int main(int argc, char **argv) {
    /* A closed pipe or a full quota is then a failed write, which gives a failing status. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    Run run = {.console = {.out = stdout}};
    console_choose_colour(&run.console, "auto");
    run.arena = arena_new(exit_out_of_memory, &run);
    dispatch(&run, argv + (argc > 0));
    finish_output(&run);
    arena_free(run.arena);
    return (int)run.status;
}
