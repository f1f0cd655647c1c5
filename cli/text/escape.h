/* Text from specs and file names stays text, in a terminal and in every output format. */
#ifndef MULLION_CLI_TEXT_ESCAPE_H
#define MULLION_CLI_TEXT_ESCAPE_H

#include "analyzer/base/text.h"

enum {
    REPLACEMENT_CHARACTER = 0xFFFD
};

/* Reads one character and moves past it. A byte that is not UTF-8 gives REPLACEMENT_CHARACTER. */
uint32_t utf8_next(const char **cursor);

/* One line that cannot steer a terminal: controls, line breaks and the characters that reorder
 * text are spelt out, as in `\x1b` and `\u202e`. */
void add_terminal_character(Text *text, uint32_t character);
void add_terminal_string(Text *text, const char *string);
const char *escape_terminal(Arena *arena, const char *string);

/* How many cells of a terminal the escaped string takes. */
size_t terminal_width(const char *string);

/* Whether `at` is the bracket of `##[` or `##vso[`, which CI services obey anywhere in a log. */
bool opens_log_command(const char *start, const char *at);

/* With its quotes. */
void add_json_string(Text *text, const char *string);

/* For XML and HTML, in text or in a quoted attribute. */
const char *escape_xml(Arena *arena, const char *string);

/* A path as a URI reference. */
const char *escape_uri(Arena *arena, const char *path);

/* One word of a POSIX shell's command line, quoted if it must be. */
const char *escape_shell(Arena *arena, const char *word);

#endif
