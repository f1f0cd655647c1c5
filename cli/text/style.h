/* Colours for a terminal. */
#ifndef MULLION_CLI_TEXT_STYLE_H
#define MULLION_CLI_TEXT_STYLE_H

#include "analyzer/rules/rule.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_RED,
    STYLE_YELLOW,
    STYLE_GREEN,
    STYLE_BLUE,
    STYLE_CYAN
} Style;

/* Adds the string escaped for a terminal, and in the style if `colour` is set. */
void add_styled(Text *text, bool colour, Style style, const char *string);
Style severity_style(Severity severity);

/* For a line of a diff that is marked `-`, `+` or with a space. */
Style change_style(char mark);

#endif
