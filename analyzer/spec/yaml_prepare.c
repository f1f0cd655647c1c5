/* Cuts a file into documents, and makes each ready for libyaml. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/base/unicode.h"
#include "analyzer/spec/limits.h"
#include "analyzer/spec/yaml_text.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

static size_t mark_length(const char *text) {
    return str_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
}

static bool is_marker(const char *line, const char *marker) {
    return line[0] == marker[0] && str_starts_with(line, marker) && strchr(" \t\r\n", line[3]);
}

/* Comments and directives belong to the document that follows them. */
static bool has_content(const char *line) {
    return line[0] != '%' && !strchr("#\r\n", line[strspn(line, " \t")]);
}

Span yaml_document_at(const Source *source, size_t start) {
    /* Files that were joined end to end have a byte order mark each. */
    start += mark_length(source->text + start);
    bool begun = false;
    size_t at = start;
    while (at < source->length) {
        const char *line = source->text + at;
        if (begun && is_marker(line + mark_length(line), "---")) {
            break;
        }
        at += strcspn(line, "\r\n");
        at += at < source->length;
        if (is_marker(line, "...")) {
            /* libyaml refuses an end without a beginning. */
            start = begun ? start : at;
            break;
        }
        begun = begun || has_content(line);
    }
    return (Span){source, start, at};
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool starts_comment(const char *line, size_t at) {
    return line[at] == '#' && (at == 0 || is_blank(line[at - 1]));
}

/* The place of the quote that closes the one at `at`, or `length`. */
static size_t closing_quote(const char *line, size_t at, size_t length) {
    char quote = line[at];
    for (at++; at < length; at++) {
        bool is_escape =
            quote == '"' ? line[at] == '\\' : line[at] == quote && line[at + 1] == quote;
        if (is_escape) {
            at++;
        } else if (line[at] == quote) {
            return at;
        }
    }
    return length;
}

/* The place of the bracket that closes the one at `at`, or `length`. */
static size_t closing_bracket(const char *line, size_t at, size_t length) {
    size_t depth = 0;
    for (; at < length && !starts_comment(line, at); at++) {
        depth += line[at] == '(' || line[at] == '[';
        if ((line[at] == ')' || line[at] == ']') && --depth == 0) {
            return at;
        }
    }
    return length;
}

static bool opens_python_bracket(const char *line, size_t at) {
    if (line[at] != '[' || at == 0) {
        return line[at] == '(';
    }
    return isalnum((unsigned char)line[at - 1]) || line[at - 1] == '_' || line[at - 1] == ')';
}

static void mask(char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (strchr(",:[]{}", text[i])) {
            text[i] = YAML_MASK;
        }
    }
}

static void mask_line(char *line, size_t length) {
    char previous = '-';
    for (size_t at = 0; at < length && !starts_comment(line, at); at++) {
        if ((line[at] == '"' || line[at] == '\'') && strchr("-:,[{", previous)) {
            at = closing_quote(line, at, length);
        } else if (opens_python_bracket(line, at)) {
            size_t start = at;
            at = closing_bracket(line, at, length);
            mask(line + start, at < length ? at + 1 - start : 0);
        }
        if (at < length && !is_blank(line[at])) {
            previous = line[at];
        }
    }
}

static uint32_t escaped_unit(const char *text) {
    char hex[5] = {0};
    if (str_starts_with(text, "\\u") && strspn(strncpy(hex, text + 2, 4), HEX_DIGITS) == 4) {
        return (uint32_t)strtoul(hex, NULL, 16);
    }
    return 0;
}

uint32_t surrogate_pair_at(const char *text) {
    uint32_t high = escaped_unit(text);
    uint32_t low = high >> 10 == 0xD800 >> 10 ? escaped_unit(text + SURROGATE_PAIR_LENGTH / 2) : 0;
    return low >> 10 == 0xDC00 >> 10 ? 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF) : 0;
}

static void mask_surrogate_pairs(char *text) {
    for (char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2) {
        if (surrogate_pair_at(at)) {
            memset(at, YAML_MASK, SURROGATE_PAIR_LENGTH);
        }
    }
}

/* libyaml refuses tabs even where they indent nothing: after a dash, and before a comment. */
static void soften_tabs(char *line, size_t length) {
    size_t start = strspn(line, " \t");
    size_t end = start;
    if (start == length || line[start] == '#') {
        start = 0;
    } else if (line[start] == '-') {
        start++;
        end = start + strspn(line + start, " \t");
    }
    memset(line + start, ' ', end - start);
}

static bool is_forbidden(uint32_t value) {
    bool is_control = value < ' ' || (value >= 0x7F && value < 0xA0);
    return (is_control && !strchr("\t\r\n", (int)value)) || value == 0xFFFE || value == 0xFFFF;
}

static bool copy_characters(Text *prepared, Span document, Error *error) {
    const char *text = document.source->text;
    size_t copied = document.start;
    for (size_t at = document.start; at < document.end;) {
        if ((text[at] >= ' ' && text[at] <= '~') || text[at] == '\n') {
            at++;
            continue;
        }
        CodePoint point = code_point_at(text + at);
        if (is_unusual_space(point.value)) {
            text_add_bytes(prepared, text + copied, at - copied);
            text_add_char(prepared, ' ');
            copied = at + point.width;
        } else if (!point.width || !point.value || is_forbidden(point.value)) {
            return error_set(error, prepared->arena, (Span){document.source, at, at + point.width},
                             "YAML does not allow the character U+%04X", (unsigned)point.value);
        }
        at += point.width;
    }
    text_add_bytes(prepared, text + copied, document.end - copied);
    return true;
}

bool yaml_prepare(Text *prepared, Span document, Error *error) {
    if (document.end - document.start > MAX_DOCUMENT_BYTES) {
        document.end = document.start;
        return error_set(error, prepared->arena, document, "this document is larger than %s",
                         str_from_bytes(prepared->arena, MAX_DOCUMENT_BYTES));
    }
    if (!copy_characters(prepared, document, error)) {
        return false;
    }
    for (size_t at = 0; at < prepared->length;) {
        char *line = prepared->data + at;
        size_t length = strcspn(line, "\r\n");
        soften_tabs(line, length);
        mask_line(line, length);
        at += length + 1;
    }
    if (prepared->data) {
        mask_surrogate_pairs(prepared->data);
    }
    return true;
}
