#include "cli/run.h"

#include <string.h>
#include <sys/stat.h>

#include "cli/text/escape.h"
#include "cli/text/snippet.h"

void run_raise_status(Run *run, Status status) {
    run->status = status > run->status ? status : run->status;
}

/* A link may lead to any file, and a file that is no spec must not end up in a log. */
static bool may_quote(const Source *source) {
    struct stat status;
    return source->length > 0 && (lstat(source->path, &status) != 0 || !S_ISLNK(status.st_mode));
}

static Problem keep(Arena *arena, const Error *error) {
    Problem problem = {.message = str_format(arena, "%s", error->message),
                       .help = error->help ? str_format(arena, "%s", error->help) : NULL};
    Span span = span_as_typed(error->span);
    if (span.source) {
        problem.file = str_format(arena, "%s", span.source->path);
        problem.position = source_position(span.source, span.start);
    }
    return problem;
}

static void print_placed(Run *run, const Error *error, Style style) {
    Arena *scratch = arena_child(run->arena);
    Text text = {.arena = scratch};
    const Source *source = error->span.source;
    Snippet snippet = snippet_start(&text, run->console.error_colour, error->span);
    add_styled(&text, snippet.colour, style, source ? place_text(scratch, error->span) : "mullion");
    text_add(&text, ": ");
    add_styled(&text, snippet.colour, STYLE_BOLD, error->message);
    text_add(&text, "\n");
    if (source && may_quote(source)) {
        snippet_quote(&snippet, error->span, style, NULL);
    }
    snippet_note(&snippet, "help", error->help);
    console_print_error(&run->console, text_string(&text));
    arena_free(scratch);
}

bool run_error(Run *run, const Error *error) {
    Problem problem = keep(run->arena, error);
    VEC_PUSH(run->arena, run->problems, problem);
    run_raise_status(run, STATUS_UNUSABLE);
    print_placed(run, error, STYLE_RED);
    return false;
}

void run_advise(Run *run, const Error *advice) {
    print_placed(run, advice, STYLE_YELLOW);
}

bool run_fail(Run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Error error = {.message = str_vformat(run->arena, format, arguments)};
    va_end(arguments);
    return run_error(run, &error);
}

PRINTF_LIKE(3, 0)
static void print_line(Run *run, void (*print)(Console *, const char *), const char *format,
                       va_list arguments) {
    Arena *scratch = arena_child(run->arena);
    const char *line = escape_terminal(scratch, str_vformat(scratch, format, arguments));
    print(&run->console, str_format(scratch, "%s\n", line));
    arena_free(scratch);
}

void run_say(Run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(run, console_print, format, arguments);
    va_end(arguments);
}

void run_remark(Run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(run, console_print_error, format, arguments);
    va_end(arguments);
}

void run_say_lines(Run *run, const char *indent, const char *lines) {
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        run_say(run, "%s%.*s", length ? indent : "", length, lines);
        lines += length + (lines[length] == '\n');
    }
}
