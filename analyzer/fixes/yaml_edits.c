/* These go by the look of the text. An edit that guesses wrong is caught when it is read back. */
#include "analyzer/fixes/yaml_edits.h"

#include <string.h>

const char *yaml_escaped(Arena *arena, const char *text, char quote) {
    Text escaped = {.arena = arena};
    for (; *text; text++) {
        if (quote == '\'' && *text == '\'') {
            text_add(&escaped, "''");
        } else if (quote == '"' && strchr("\"\\\n", *text)) {
            text_add_format(&escaped, "\\%c", *text == '\n' ? 'n' : *text);
        } else {
            text_add_char(&escaped, *text);
        }
    }
    return text_string(&escaped);
}

const char *yaml_quoted(Arena *arena, const char *text, Span like) {
    char quote = like.source->text[like.start] == '\'' ? '\'' : '"';
    return str_format(arena, "%c%s%c", quote, yaml_escaped(arena, text, quote), quote);
}

typedef struct {
    size_t start, next; /* of this line and of the one after it */
    size_t indent;
    char first; /* after the indent; NUL if the line is blank */
} YamlLine;

static YamlLine line_at(const Source *source, size_t number) {
    Span span = source_line(source, number);
    size_t indent = strspn(source->text + span.start, " ");
    return (YamlLine){
        span.start, number < source->line_count ? source->line_starts[number] : source->length,
        indent, (char)(span.start + indent < span.end ? source->text[span.start + indent] : 0)};
}

static size_t line_number(Span span) {
    return source_position(span.source, span.start).line;
}

/* The line of the dash that starts the item, or 0. The first item's dash sets the indent. */
static size_t dash_line(const Chain *chain, size_t item) {
    const Source *source = chain->span.source;
    size_t first = line_number(chain->span), indent = line_at(source, first).indent;
    for (size_t number = line_number(chain->items.items[item].span); number >= first; number--) {
        YamlLine line = line_at(source, number);
        if (line.first == '-' && line.indent == indent) {
            return number;
        }
    }
    return 0;
}

/* A comment just above an item is about that item. */
static size_t start_of_item(const Source *source, size_t dash) {
    size_t number = dash, indent = line_at(source, dash).indent;
    while (number > 1 && line_at(source, number - 1).first == '#' &&
           line_at(source, number - 1).indent == indent) {
        number--;
    }
    return line_at(source, number).start;
}

static size_t last_line_of_item(const Source *source, size_t dash) {
    size_t last = dash, indent = line_at(source, dash).indent;
    for (size_t number = dash + 1; number <= source->line_count; number++) {
        YamlLine line = line_at(source, number);
        if (line.first && line.indent <= indent) {
            break;
        }
        last = line.first ? number : last;
    }
    return last;
}

static const char *line_break_of(Arena *arena, const Source *source, size_t number) {
    number -= number > 1 && number == source->line_count;
    Span line = source_line(source, number);
    Span line_break = {source, line.end, line_at(source, number).next};
    return line_break.start < line_break.end ? span_text(arena, line_break) : "\n";
}

static TextEdit insertion(const Source *source, size_t offset, const char *text) {
    return (TextEdit){{source, offset, offset}, text};
}

static TextEdit flow_item_inserted(Arena *arena, Span neighbour, bool after, const char *code) {
    const char *quoted = yaml_quoted(arena, code, neighbour);
    return after ? insertion(neighbour.source, neighbour.end, str_format(arena, ", %s", quoted))
                 : insertion(neighbour.source, neighbour.start, str_format(arena, "%s, ", quoted));
}

TextEdit item_inserted(Arena *arena, const Chain *chain, size_t place, const char *code) {
    bool after = place == chain->items.count;
    Span neighbour = chain->items.items[place - after].span;
    if (chain->is_flow) {
        return flow_item_inserted(arena, neighbour, after, code);
    }
    const Source *source = neighbour.source;
    size_t dash = dash_line(chain, place - after);
    if (dash == 0) {
        return (TextEdit){0};
    }
    bool plain = !strstr(code, ": ") && !strpbrk(code, "#\n");
    const char *item = str_format(arena, "%*s- %s", (int)line_at(source, dash).indent, "",
                                  plain ? code : yaml_quoted(arena, code, neighbour));
    const char *line_break = line_break_of(arena, source, dash);
    return after ? insertion(source, source_line(source, last_line_of_item(source, dash)).end,
                             str_format(arena, "%s%s", line_break, item))
                 : insertion(source, start_of_item(source, dash),
                             str_format(arena, "%s%s", item, line_break));
}

static size_t before_blanks(const Source *source, size_t offset) {
    while (offset > 0 && source->text[offset - 1] == ' ') {
        offset--;
    }
    return offset;
}

static size_t after_blanks(const Source *source, size_t offset) {
    return offset + strspn(source->text + offset, " ");
}

static TextEdit removal(const Source *source, size_t start, size_t end) {
    return (TextEdit){{source, start, end}, ""};
}

TextEdit value_removed(Span value) {
    const Source *source = value.source;
    size_t before = before_blanks(source, value.start), after = after_blanks(source, value.end);
    int opener = before > 0 ? source->text[before - 1] : 0;
    if (source->text[after] == ',') {
        return removal(source, value.start, after_blanks(source, after + 1));
    }
    if (opener == ',') {
        return removal(source, before - 1, value.end);
    }
    if (opener == '[' && source->text[after] == ']') {
        after = after_blanks(source, after + 1);
    }
    YamlLine line = line_at(source, line_number(value));
    size_t content = line.start + line.indent;
    bool shares_line = strcspn(source->text + content, ",{") < value.start - content;
    if (!shares_line && source->text[after] == '#') {
        return removal(source, content, after);
    }
    if (!shares_line && strchr("\r\n", source->text[after])) {
        return removal(source, line.start,
                       line_at(source, source_position(source, after).line).next);
    }
    return removal(source, value.start, value.end);
}
