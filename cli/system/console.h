/* Standard output and error: colour, failed writes, and the progress line of a long run. */
#ifndef MULLION_CLI_SYSTEM_CONSOLE_H
#define MULLION_CLI_SYSTEM_CONSOLE_H

#include <stdio.h>

#include "cli/system/progress.h"

typedef struct {
    FILE *out;
    bool out_colour, error_colour;
    int fault; /* the errno of the first write to `out` that failed, or 0 */
    ProgressLine progress;
} Console;

/* `choice` is "auto", "always" or "never". */
void console_choose_colour(Console *console, const char *choice);

/* Text for people. What a CI service would take for a command of its own is defused. */
void console_print(Console *console, const char *text);
void console_print_error(Console *console, const char *text);

/* Text in a format that does its own escaping. */
void console_print_exactly(Console *console, const char *text);

/* False if any output was lost. */
bool console_flush(Console *console);

#endif
