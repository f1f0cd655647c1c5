#include "tests/support/reading.h"

#include <string.h>

#include "tests/support/unit.h"

SpecOutcome read_first(Arena *arena, const char *text, Spec *spec, Error *error) {
    *error = (Error){0};
    const Source *source = source_decode(arena, "spec.yaml", text, strlen(text), error);
    if (!source) {
        return SPEC_UNUSABLE;
    }
    SpecReader *reader = spec_reader_open(arena, source, DEFAULT_THRESHOLDS);
    SpecOutcome outcome = spec_reader_next(reader, arena, spec, error);
    spec_reader_close(reader);
    return outcome;
}

const char *error_text(Arena *arena, const Error *error) {
    if (!error->message) {
        return "no error";
    }
    Position at =
        error->span.source ? source_position(error->span.source, error->span.start) : (Position){0};
    const char *help = error->help ? str_format(arena, " (%s)", error->help) : "";
    return str_format(arena, "%zu:%zu: %s%s", at.line, at.column, error->message, help);
}

const Spec *read_usable(Arena *arena, const char *text) {
    Spec *spec = ARENA_NEW(arena, Spec);
    Error error;
    if (read_first(arena, text, spec, &error) != SPEC_READ) {
        fail_msg("%s\n%s", text, error_text(arena, &error));
    }
    return spec;
}

void assert_refusals(Arena *arena, const char *format, const Example *examples, size_t count) {
    int wrong = 0;
    for (size_t i = 0; i < count; i++) {
        Spec spec;
        Error error;
        const char *text = str_format(arena, format, examples[i].text);
        read_first(arena, text, &spec, &error);
        if (!str_starts_with(error_text(arena, &error), examples[i].expected)) {
            print_error("%.300s\n   got %s\nwanted %s\n", text, error_text(arena, &error),
                        examples[i].expected);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

const char *repeated(Arena *arena, const char *part, size_t times) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < times; i++) {
        text_add(&text, part);
    }
    return text_string(&text);
}
