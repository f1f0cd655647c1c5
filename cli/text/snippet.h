/* Quotes source lines with carets under a span, and notes below them, as rustc does. */
#ifndef MULLION_CLI_TEXT_SNIPPET_H
#define MULLION_CLI_TEXT_SNIPPET_H

#include "cli/text/style.h"

typedef struct {
    Text *text;
    bool colour;
    int gutter; /* the width of the line numbers */
} Snippet;

/* The place that the user knows. The functions below take any span, and show this one. */
Span span_as_typed(Span span);

/* "FILE:LINE:COLUMN", not escaped. */
const char *place_text(Arena *arena, Span span);

Snippet snippet_start(Text *text, bool colour, Span span);

/* Makes the gutter wide enough for another span that will be quoted. */
void snippet_fit(Snippet *snippet, Span span);

/* A line of its own: `--> FILE:LINE:COLUMN`. */
void snippet_place(const Snippet *snippet, Span span);
void snippet_rule(const Snippet *snippet);

/* Long lines are cut around the span. The label may be NULL. */
void snippet_quote(const Snippet *snippet, Span span, Style style, const char *label);

/* A line of a diff, with its mark in the gutter. A long one is cut around its
 * byte number `focus`. */
void snippet_change(const Snippet *snippet, char mark, Span line, size_t focus);

/* `= title: note`, or nothing for a NULL note. */
void snippet_note(const Snippet *snippet, const char *title, const char *note);

#endif
