#include "cli/text/prose.h"

#include <ctype.h>
#include <string.h>

static size_t current_column(const Text *text) {
    size_t column = 0;
    while (column < text->length && text->data[text->length - 1 - column] != '\n') {
        column++;
    }
    return column;
}

/* A word goes on to the end of any `code` in it. */
static size_t word_length(const char *word) {
    size_t length = 0;
    for (bool in_code = false; word[length] && (in_code || !strchr(" \n", word[length]));) {
        in_code ^= word[length++] == '`';
    }
    return length;
}

void add_wrapped(Text *text, const char *prose, size_t indent, size_t columns) {
    size_t column = current_column(text);
    for (bool is_first = true; *prose; is_first = false) {
        size_t length = word_length(prose);
        if (column > indent && column + 1 + length > columns) {
            text_add(text, "\n");
            column = 0;
        }
        size_t gap = column < indent ? indent - column : column > 0 && (!is_first || indent > 0);
        text_add_format(text, "%*s%.*s", (int)gap, "", (int)length, prose);
        column += gap + length;
        prose += length;
        if (str_starts_with(prose, "\n\n")) {
            text_add(text, "\n\n");
            column = 0;
        }
        prose += strspn(prose, " \n");
    }
    text_add(text, "\n");
}

void add_indented(Text *text, const char *lines, int indent) {
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        text_add_format(text, "%*s%.*s\n", length ? indent : 0, "", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

const char *on_one_line(Arena *arena, const char *bytes, size_t length, size_t longest) {
    Text text = {.arena = arena};
    for (size_t at = 0; at < length; at++) {
        if (text.length >= longest && ((unsigned char)bytes[at] & 0xC0) != 0x80) {
            text_add(&text, "...");
            break;
        }
        if (!isspace((unsigned char)bytes[at])) {
            text_add_char(&text, bytes[at]);
        } else if (text.length > 0 && text.data[text.length - 1] != ' ') {
            text_add_char(&text, ' ');
        }
    }
    return text_string(&text);
}
