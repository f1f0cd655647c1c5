/* Reads specs from strings, for the tests of the reader. */
#ifndef MULLION_TESTS_SUPPORT_READING_H
#define MULLION_TESTS_SUPPORT_READING_H

#include "analyzer/spec/spec.h"

/* The first document of a file named spec.yaml. */
SpecOutcome read_first(Arena *arena, const char *text, Spec *spec, Error *error);

/* The same, and the test fails unless it is usable. */
const Spec *read_usable(Arena *arena, const char *text);

/* "LINE:COLUMN: message", and " (help)" if there is one. */
const char *error_text(Arena *arena, const Error *error);

/* A text, and the start of what must come of it. */
typedef struct {
    const char *text, *expected;
} Example;

/* Puts each example into the format, and holds the error against what is expected. */
void assert_refusals(Arena *arena, const char *format, const Example *examples, size_t count);

/* `part`, that many times. */
const char *repeated(Arena *arena, const char *part, size_t times);

#endif
