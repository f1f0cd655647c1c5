#include "cli/snippet.h"

#include <stdio.h>

#include "cli/escape.h"

enum {
    SMALLEST_GUTTER = 2,
    LINE_BYTES = 160, /* a longer line is cut */
    LEAD_BYTES = 40,  /* of a line that is cut, this much is kept before the span */
    MOST_LINES = 4
};

const char *place_text(Arena *arena, Span span) {
    Position position = source_position(span.source, span.start);
    return str_format(arena, "%s:%zu:%zu", span.source->path, position.line, position.column);
}

Snippet snippet_start(Text *text, bool colour, Span span) {
    Snippet snippet = {text, colour, SMALLEST_GUTTER};
    snippet_fit(&snippet, span);
    return snippet;
}

void snippet_fit(Snippet *snippet, Span span) {
    if (span.source) {
        int digits = snprintf(NULL, 0, "%zu", source_position(span.source, span.end).line);
        snippet->gutter = digits > snippet->gutter ? digits : snippet->gutter;
    }
}

static void add_gutter(const Snippet *snippet, const char *number, const char *mark) {
    add_styled(snippet->text, snippet->colour, STYLE_BLUE,
               str_format(snippet->text->arena, "%*s%s", snippet->gutter, number, mark));
}

void snippet_place(const Snippet *snippet, const char *arrow, Span span) {
    add_gutter(snippet, "", arrow);
    text_add(snippet->text, " ");
    add_styled(snippet->text, false, STYLE_PLAIN, place_text(snippet->text->arena, span));
    text_add(snippet->text, "\n");
}

void snippet_rule(const Snippet *snippet) {
    add_gutter(snippet, "", " |");
    text_add(snippet->text, "\n");
}

static size_t character_start(const Source *source, size_t offset) {
    while (offset > 0 && ((unsigned char)source->text[offset] & 0xC0) == 0x80) {
        offset--;
    }
    return offset;
}

/* The part of a line to show, so that `focus` is in it. */
static Span visible_part(Span line, size_t focus) {
    Span part = line;
    if (line.end - line.start > LINE_BYTES && focus > line.start + LEAD_BYTES) {
        part.start = character_start(line.source, focus - LEAD_BYTES);
    }
    if (part.end - part.start > LINE_BYTES) {
        part.end = character_start(line.source, part.start + LINE_BYTES);
    }
    return part;
}

static const char *printable(Arena *arena, const Source *source, size_t start, size_t end) {
    Text text = {.arena = arena};
    for (const char *at = source->text + start; at < source->text + end;) {
        uint32_t character = utf8_next(&at);
        if (character == '\t') {
            text_add(&text, "    ");
        } else {
            add_terminal_character(&text, character);
        }
    }
    return text_string(&text);
}

static const char *part_text(Arena *arena, Span line, Span part) {
    return str_format(arena, "%s%s%s", part.start > line.start ? "..." : "",
                      printable(arena, line.source, part.start, part.end),
                      part.end < line.end ? "..." : "");
}

static size_t clamp(size_t value, size_t low, size_t high) {
    return value < low ? low : value > high ? high : value;
}

static void quote_line(const Snippet *snippet, size_t number, Span span, Style style,
                       const char *label) {
    Arena *arena = snippet->text->arena;
    const Source *source = span.source;
    Span line = source_line(source, number);
    size_t start = clamp(span.start, line.start, line.end);
    while (span.start < line.start && start < line.end && source->text[start] == ' ') {
        start++;
    }
    Span part = visible_part(line, start);
    start = clamp(start, part.start, part.end);
    add_gutter(snippet, str_format(arena, "%zu", number), " |");
    text_add_format(snippet->text, "%s%s\n", line.end > line.start ? " " : "",
                    part_text(arena, line, part));

    size_t indent = terminal_width(
        part_text(arena, (Span){source, line.start, start}, (Span){source, part.start, start}));
    size_t width =
        terminal_width(printable(arena, source, start, clamp(span.end, start, part.end)));
    Text marks = {.arena = arena};
    do {
        text_add_char(&marks, '^');
    } while (marks.length < width);
    text_add_format(&marks, "%s%s", label ? " " : "", label ? label : "");
    add_gutter(snippet, "", " |");
    text_add_format(snippet->text, " %*s", (int)indent, "");
    add_styled(snippet->text, snippet->colour, style, text_string(&marks));
    text_add(snippet->text, "\n");
}

void snippet_quote(const Snippet *snippet, Span span, Style style, const char *label) {
    size_t first = source_position(span.source, span.start).line;
    size_t last = source_position(span.source, span.end - (span.end > span.start)).line;
    last = clamp(last, first, first + MOST_LINES - 1);
    for (size_t number = first; number <= last; number++) {
        quote_line(snippet, number, span, style, number == last ? label : NULL);
    }
}

void snippet_change(const Snippet *snippet, char mark, Span line) {
    Arena *arena = snippet->text->arena;
    add_styled(snippet->text, snippet->colour, mark == '-' ? STYLE_RED : STYLE_GREEN,
               str_format(arena, "%*s %c %s", snippet->gutter, "", mark,
                          part_text(arena, line, visible_part(line, line.start))));
    text_add(snippet->text, "\n");
}

void snippet_note(const Snippet *snippet, const char *title, const char *note) {
    if (!note) {
        return;
    }
    add_gutter(snippet, "", " =");
    text_add(snippet->text, " ");
    add_styled(snippet->text, snippet->colour, STYLE_BOLD, title);
    text_add(snippet->text, ": ");
    add_styled(snippet->text, false, STYLE_PLAIN, note);
    text_add(snippet->text, "\n");
}
