/* Breaks the program's own prose into lines, for help, `explain` and `steps`. */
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

#endif
