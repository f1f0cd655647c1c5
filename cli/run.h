/* One run of the program: its arguments, its output, what went wrong and its exit status. */
#ifndef MULLION_CLI_RUN_H
#define MULLION_CLI_RUN_H

#include "cli/arguments.h"
#include "cli/system/console.h"

typedef enum {
    STATUS_CLEAN,
    STATUS_FINDINGS,
    STATUS_UNUSABLE
} Status;

/* An error that outlives its file, for the formats that list errors at their end. */
typedef struct {
    const char *file; /* NULL if it is about the call */
    Position position;
    const char *message, *help;
} Problem;

typedef struct {
    Arena *arena;
    Arguments arguments;
    Console console;
    const char *drafted; /* the file that the console's output replaces at the end, or NULL */
    VEC(Problem) problems;
    Status status;
} Run;

void run_raise_status(Run *run, Status status);

/* Each prints to standard error, makes the status STATUS_UNUSABLE and returns false. */
bool run_error(Run *run, const Error *error);
bool run_fail(Run *run, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints as run_error does, and leaves the status alone. */
void run_advise(Run *run, const Error *advice);

/* One line for people, escaped, on standard output or on standard error. */
void run_say(Run *run, const char *format, ...) PRINTF_LIKE(2, 3);
void run_remark(Run *run, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each line of a text, as run_say prints it. */
void run_say_lines(Run *run, const char *indent, const char *lines);

#endif
