#include "cli/system/console.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/text/escape.h"

static bool wants_colour(FILE *stream, const char *choice) {
    if (!str_equal(choice, "auto")) {
        return str_equal(choice, "always");
    }
    const char *no_colour = getenv("NO_COLOR");
    return !(no_colour && *no_colour) && is_capable_terminal(stream);
}

void console_choose_colour(Console *console, const char *choice) {
    console->out_colour = wants_colour(console->out, choice);
    console->error_colour = wants_colour(stderr, choice);
}

/* GitHub obeys a line that starts with `::`, after any white space. */
static void write_defused(FILE *stream, const char *text) {
    const char *unwritten = text;
    bool line_is_blank = true;
    for (const char *at = text; *at;) {
        if ((line_is_blank && at[0] == ':' && at[1] == ':') || opens_log_command(text, at)) {
            fwrite(unwritten, 1, (size_t)(at - unwritten), stream);
            fprintf(stream, "\\x%02x", (unsigned char)*at);
            unwritten = at + 1;
        }
        uint32_t character = utf8_next(&at);
        line_is_blank =
            character == '\n' || (line_is_blank && (character <= ' ' || character >= 0x80));
    }
    fputs(unwritten, stream);
}

static void note_fault(Console *console) {
    if (!console->fault && ferror(console->out)) {
        console->fault = errno ? errno : EIO;
    }
}

static void print(Console *console, const char *text, bool exactly) {
    if (!*text) {
        return;
    }
    progress_pause(&console->progress);
    if (exactly) {
        fputs(text, console->out);
    } else {
        write_defused(console->out, text);
    }
    note_fault(console);
    progress_resume(&console->progress, console->progress.running && !str_ends_with(text, "\n") &&
                                            isatty(fileno(console->out)));
}

void console_print(Console *console, const char *text) {
    print(console, text, false);
}

void console_print_exactly(Console *console, const char *text) {
    print(console, text, true);
}

void console_print_error(Console *console, const char *text) {
    progress_pause(&console->progress);
    console_flush(console);
    write_defused(stderr, text);
    progress_resume(&console->progress, false);
}

bool console_flush(Console *console) {
    fflush(console->out);
    note_fault(console);
    return !console->fault;
}
