#include "cli/text/snippet.h"

#include <stdio.h>

#include "cli/text/escape.h"

enum {
    SMALLEST_GUTTER = 2,
    LINE_BYTES = 160, /* a longer line is cut */
    LEAD_BYTES = 40,  /* of a line that is cut, this much is kept before the span */
    MOST_LINES = 6
};

Span span_as_typed(Span span) {
    const Source *source = span.source;
    if (!source || !source->typed) {
        return span;
    }
    return (Span){source->typed, source->typed_offsets[span.start],
                  source->typed_offsets[span.end]};
}

const char *place_text(Arena *arena, Span span) {
    span = span_as_typed(span);
    Position position = source_position(span.source, span.start);
    return str_format(arena, "%s:%zu:%zu", span.source->path, position.line, position.column);
}

Snippet snippet_start(Text *text, bool colour, Span span) {
    Snippet snippet = {text, colour, SMALLEST_GUTTER};
    snippet_fit(&snippet, span);
    return snippet;
}

void snippet_fit(Snippet *snippet, Span span) {
    span = span_as_typed(span);
    if (span.source) {
        int digits = snprintf(NULL, 0, "%zu", source_position(span.source, span.end).line);
        snippet->gutter = digits > snippet->gutter ? digits : snippet->gutter;
    }
}

static void add_gutter(const Snippet *snippet, const char *number, const char *mark) {
    add_styled(snippet->text, snippet->colour, STYLE_BLUE,
               str_format(snippet->text->arena, "%*s%s", snippet->gutter, number, mark));
}

void snippet_place(const Snippet *snippet, Span span) {
    add_gutter(snippet, "", "-->");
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
    if (line.end - line.start > LINE_BYTES && focus > line.start + LINE_BYTES / 2) {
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
    if (value < low) {
        return low;
    }
    return value > high ? high : value;
}

static void add_line(const Snippet *snippet, size_t number, Span line, Span part) {
    Arena *arena = snippet->text->arena;
    add_gutter(snippet, str_format(arena, "%zu", number), " |");
    text_add_format(snippet->text, "%s%s\n", line.end > line.start ? " " : "",
                    part_text(arena, line, part));
}

static void add_carets(const Snippet *snippet, size_t indent, size_t width, Style style,
                       const char *label) {
    Text marks = {.arena = snippet->text->arena};
    do {
        text_add_char(&marks, '^');
    } while (marks.length < width);
    text_add_format(&marks, "%s%s", label ? " " : "", label ? label : "");
    add_gutter(snippet, "", " |");
    text_add_format(snippet->text, " %*s", (int)indent, "");
    add_styled(snippet->text, snippet->colour, style, text_string(&marks));
    text_add(snippet->text, "\n");
}

/* Of a span of several lines, the first gets the carets. */
void snippet_quote(const Snippet *snippet, Span span, Style style, const char *label) {
    Arena *arena = snippet->text->arena;
    span = span_as_typed(span);
    const Source *source = span.source;
    size_t first = source_position(source, span.start).line;
    size_t last = source_position(source, span.end - (span.end > span.start)).line;
    Span line = source_line(source, first);
    size_t start = clamp(span.start, line.start, line.end);
    Span part = visible_part(line, start);
    const char *before =
        part_text(arena, (Span){source, line.start, start}, (Span){source, part.start, start});
    const char *marked = printable(arena, source, start, clamp(span.end, start, part.end));
    add_line(snippet, first, line, part);
    add_carets(snippet, terminal_width(before), terminal_width(marked), style, label);
    for (size_t number = first + 1; number <= last && number < first + MOST_LINES; number++) {
        line = source_line(source, number);
        add_line(snippet, number, line, visible_part(line, line.start));
    }
}

void snippet_change(const Snippet *snippet, char mark, Span line, size_t focus) {
    Arena *arena = snippet->text->arena;
    add_styled(
        snippet->text, snippet->colour, change_style(mark),
        str_format(arena, "%*s %c %s", snippet->gutter, "", mark,
                   part_text(arena, line,
                             visible_part(line, clamp(line.start + focus, line.start, line.end)))));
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
