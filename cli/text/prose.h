/* Breaks the program's own prose into lines, and joins a user's lines into one. */
#ifndef MULLION_CLI_TEXT_PROSE_H
#define MULLION_CLI_TEXT_PROSE_H

#include "analyzer/base/text.h"

enum {
    TERMINAL_COLUMNS = 80,
    MARKDOWN_COLUMNS = 100
};

/* Goes on from where the text's last line ends, at column `indent` or later, and ends the line. */
void add_wrapped(Text *text, const char *prose, size_t indent, size_t columns);

/* Each line, after `indent` spaces. */
void add_indented(Text *text, const char *lines, int indent);

/* With each run of space as one, and cut short after `longest` bytes. */
const char *on_one_line(Arena *arena, const char *bytes, size_t length, size_t longest);

#endif
