/*
 * Leads libyaml's answers back to the source. A scalar's value and its source have the same visible
 * characters in the same order, an escape counting as one; only the space between them differs.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/base/unicode.h"
#include "analyzer/spec/yaml_text.h"

typedef struct {
    const char *text;
    size_t at, end;
    char quote;
} Locator;

/* One character of the source, as it is written. */
typedef struct {
    size_t width;
    bool is_space, is_line_break;
} SourceCharacter;

static bool is_space(uint32_t value) {
    return value == ' ' || value == '\t' || value == '\n' || value == '\r';
}

static SourceCharacter written_escape(const char *escape) {
    size_t digits = escape[1] == 'x' ? 2 : escape[1] == 'u' ? 4 : escape[1] == 'U' ? 8 : 0;
    if (!digits) {
        size_t width = code_point_at(escape + 1).width;
        bool blank = width > 1 || strchr("ntr \t\r\n", escape[1]);
        return (SourceCharacter){1 + width, blank, escape[1] == 'n'};
    }
    char hex[9] = {0};
    memcpy(hex, escape + 2, digits);
    uint32_t value = (uint32_t)strtoul(hex, NULL, 16);
    return (SourceCharacter){2 + digits, is_space(value), value == '\n'};
}

static SourceCharacter written_at(const Locator *walk) {
    const char *text = walk->text + walk->at;
    if (walk->at >= walk->end) {
        return (SourceCharacter){0};
    }
    if (walk->quote == '"' && text[0] == '\\') {
        return written_escape(text);
    }
    if ((walk->quote == '\'' && text[0] == '\'') || (text[0] == '\r' && text[1] == '\n')) {
        return (SourceCharacter){2, text[0] == '\r', text[0] == '\r'};
    }
    CodePoint point = code_point_at(text);
    return (SourceCharacter){point.width, is_space(point.value) || is_unusual_space(point.value),
                             text[0] == '\n' || text[0] == '\r'};
}

/* Moves to what is written for the value's next character, and gives its width. */
static size_t find_written(Locator *walk, char wanted) {
    SourceCharacter written = written_at(walk);
    if (is_space((unsigned char)wanted) && wanted != '\n') {
        return written.is_space ? written.width : 0;
    }
    while (written.is_space && !(wanted == '\n' && written.is_line_break)) {
        walk->at += written.width;
        written = written_at(walk);
    }
    return wanted == '\n' && !written.is_space ? 0 : written.width;
}

static Locator walk_inside(Span span) {
    Locator walk = {span.source->text, span.start, span.end, 0};
    const char *start = walk.text + span.start;
    if (span.end > span.start && (*start == '"' || *start == '\'')) {
        walk = (Locator){walk.text, span.start + 1, span.end - 1, *start};
    } else if (span.end > span.start && (*start == '|' || *start == '>')) {
        walk.at += strcspn(start, "\r\n");
        walk.at += written_at(&walk).width;
    }
    return walk;
}

Excerpt yaml_locate_scalar(Arena *arena, Span span, const char *value, size_t length) {
    Locator walk = walk_inside(span);
    Excerpt excerpt = {.source = span.source, .length = length, .start = walk.at};
    if (walk.at + length == walk.end && memcmp(value, walk.text + walk.at, length) == 0) {
        excerpt.text = str_copy(arena, value, length);
        return excerpt;
    }
    Text text = {.arena = arena};
    size_t *offsets = ARENA_ARRAY(arena, size_t, length + 1);
    for (size_t i = 0; i < length;) {
        size_t written = find_written(&walk, value[i]);
        size_t first = text.length, width = 1;
        while (((unsigned char)value[i + width] & 0xC0) == 0x80) {
            width++;
        }
        uint32_t paired = walk.quote == '"' && written ? surrogate_pair_at(walk.text + walk.at) : 0;
        if (paired && value[i] == YAML_MASK) {
            text_add_code_point(&text, paired);
            written = width = SURROGATE_PAIR_LENGTH;
        } else {
            bool is_masked = value[i] == YAML_MASK && written == 1;
            text_add_bytes(&text, is_masked ? walk.text + walk.at : value + i, width);
        }
        for (size_t byte = 0; first + byte < text.length; byte++) {
            offsets[first + byte] = walk.at + (byte < written ? byte : 0);
        }
        i += width;
        walk.at += written;
    }
    offsets[text.length] = walk.at;
    excerpt.text = text_string(&text);
    excerpt.length = text.length;
    excerpt.offsets = offsets;
    return excerpt;
}

static Span line_of(Span at) {
    return source_line(at.source, source_position(at.source, at.start).line);
}

static bool explain_tab(Arena *arena, Span line, Error *error) {
    size_t tab = line.start + strspn(line.source->text + line.start, " ");
    if (line.source->text[tab] != '\t') {
        return false;
    }
    error_set(error, arena, (Span){line.source, tab, tab + 1}, "a tab cannot indent YAML");
    error->help = "indent with spaces";
    return true;
}

/* `dtype:float32` is one word to YAML. */
static bool explain_tight_colon(Arena *arena, Span line, Error *error) {
    const char *text = line.source->text;
    size_t start = line.start + strspn(text + line.start, " -");
    size_t colon = start;
    while (isalnum((unsigned char)text[colon]) || text[colon] == '_') {
        colon++;
    }
    if (colon == start || text[colon] != ':' || strchr(" \t\r\n", text[colon + 1])) {
        return false;
    }
    error_set(error, arena, (Span){line.source, colon, colon + 1},
              "YAML needs a space after this colon");
    return true;
}

static bool explain_fence(Arena *arena, Span line, Error *error) {
    if (!str_starts_with(line.source->text + line.start, "```")) {
        return false;
    }
    error_set(error, arena, line, "this is a Markdown code fence, not YAML");
    error->help = "delete the lines of backticks around the spec";
    return true;
}

static bool explain_comment(Arena *arena, Span line, Error *error) {
    const char *text = line.source->text + line.start;
    if (!str_starts_with(text + strspn(text, " "), "//")) {
        return false;
    }
    error_set(error, arena, line, "`//` does not start a comment in YAML or JSON");
    error->help = "start a comment with `#`";
    return true;
}

/* These slips make YAML read on, and stop only at the next line. */
static bool explain_line_above(Arena *arena, Span line, Error *error) {
    return explain_comment(arena, line, error) || explain_tight_colon(arena, line, error);
}

static bool explain_line(Arena *arena, Span line, Error *error) {
    return explain_fence(arena, line, error) || explain_tab(arena, line, error) ||
           explain_line_above(arena, line, error);
}

/* A step that is bare text cannot have keys under it. */
static bool explain_waiver(Arena *arena, Span line, Error *error) {
    size_t start = line.start + strspn(line.source->text + line.start, " ");
    if (!str_starts_with(line.source->text + start, "allow:")) {
        return false;
    }
    error_set(error, arena, (Span){line.source, start, start + strlen("allow")},
              "`allow` cannot go under plain text");
    error->help = "write the item above as `- step: ...`, and line `allow` up with `step`";
    return true;
}

static const struct {
    const char *problem;
    bool at_opening;
    const char *message, *help;
} EXPLANATIONS[] = {
    {"expected ',' or ']'", true, "this `[` is not closed, or a comma is missing in it", NULL},
    {"expected ',' or '}'", true, "this `{` is not closed, or a comma is missing in it", NULL},
    {"unexpected end of stream", true, "this quote is not closed", NULL},
    {"expected ':'", true, "this line is neither `key: value` nor `- item`", NULL},
    {"mapping values are not allowed", false, "YAML does not allow a `: ` here",
     "check this line's indentation; if the colon is part of a value, put the value in quotes"},
    {"expected key", false, "a key should be here",
     "line up the keys of one mapping, and quote a value either whole or not at all"},
    {"expected '-' indicator", false, "a list item should be here",
     "line up the dashes of one list, and quote a value either whole or not at all"},
    {"unknown escape", false, "YAML does not know this escape",
     "in single quotes, a backslash is only a backslash"},
    {"alphabetic or numeric character", true, "YAML takes `*` and `&` for the start of a name",
     "put the value in quotes; for any size in an expected shape, write -1"},
    {"cannot start any token", false, "a value cannot start with this character",
     "put the value in quotes"},
};

void yaml_explain(Arena *arena, Span at, Span opened, const char *problem, Error *error) {
    size_t line = source_position(at.source, at.start).line;
    if (explain_line(arena, line_of(at), error) ||
        (line > 1 && explain_line_above(arena, source_line(at.source, line - 1), error))) {
        return;
    }
    if (strstr(problem, "mapping values") && explain_waiver(arena, line_of(at), error)) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(EXPLANATIONS); i++) {
        if (strstr(problem, EXPLANATIONS[i].problem)) {
            error_set(error, arena, EXPLANATIONS[i].at_opening ? opened : at, "%s",
                      EXPLANATIONS[i].message);
            error->help = EXPLANATIONS[i].help;
            return;
        }
    }
    error_set(error, arena, at, "this is not YAML: %s", problem);
}
