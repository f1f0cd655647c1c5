#include "codegen/writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    INDENT = 4,
    LINE_WIDTH = 100,
    LONGEST_WORD = 400
};

Writer writer_new(Arena *arena, const char *prefix) {
    return (Writer){.text = {.arena = arena}, .prefix = prefix};
}

const char *writer_string(const Writer *writer) {
    return text_string(&writer->text);
}

const char *writer_finish(const Writer *writer) {
    const char *text = writer_string(writer);
    size_t length = writer->text.length;
    while (length >= 2 && text[length - 2] == '\n') {
        length--;
    }
    return str_copy(writer->text.arena, text, length);
}

const char *writer_expand(const Writer *writer, const char *text) {
    Text expanded = {.arena = writer->text.arena};
    for (const char *at = text; *at; at++) {
        if (at[0] == '$' && at[1] == '$' && writer->vector_prefix) {
            text_add(&expanded, writer->vector_prefix);
            at++;
        } else if (*at == '$' && writer->prefix) {
            text_add(&expanded, writer->prefix);
        } else {
            text_add_char(&expanded, *at);
        }
    }
    return text_string(&expanded);
}

/* The prefix goes into the format, not the result, so a `$` in an argument stays what it is. */
PRINTF_LIKE(2, 0)
static const char *expand(const Writer *writer, const char *format, va_list arguments) {
    return str_vformat(writer->text.arena, writer_expand(writer, format), arguments);
}

void writer_add(Writer *writer, const char *lines) {
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        if (length > 0 && *lines != '#') {
            text_add_format(&writer->text, "%*s", writer->depth * INDENT, "");
        }
        text_add_bytes(&writer->text, lines, length);
        text_add_char(&writer->text, '\n');
        lines += length + (lines[length] == '\n');
    }
}

void writer_line(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    writer_add(writer, expand(writer, format, arguments));
    va_end(arguments);
}

void writer_template(Writer *writer, const char *lines) {
    writer_add(writer, writer_expand(writer, lines));
}

void writer_blank(Writer *writer) {
    size_t length = writer->text.length;
    if (length >= 2 && !strchr("\n{", writer->text.data[length - 2])) {
        text_add_char(&writer->text, '\n');
    }
}

void writer_open(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *head = expand(writer, format, arguments);
    va_end(arguments);
    writer_line(writer, "%s%s{", head, *head ? " " : "");
    writer->depth++;
}

void writer_reopen(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *head = expand(writer, format, arguments);
    va_end(arguments);
    writer->depth--;
    writer_open(writer, "} %s", head);
}

void writer_close(Writer *writer) {
    writer->depth--;
    writer_add(writer, "}");
}

/* Pairs that open or close a comment, or start a trigraph. */
static bool must_stay_apart(char first, char second) {
    return (first == '*' && second == '/') || (first == '/' && second == '*') ||
           (first == '?' && second == '?');
}

const char *comment_text(Arena *arena, const char *text) {
    Text safe = {.arena = arena};
    char last = '\0';
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool continues_code_point = (*at & 0xC0) == 0x80;
        if (continues_code_point) {
            continue;
        }
        char next = (char)*at;
        if (*at >= 0x7F) {
            next = '?';
        } else if (*at == '\\') {
            next = '/';
        } else if (*at < ' ' && *at != '\n') {
            next = ' ';
        }
        if (must_stay_apart(last, next)) {
            text_add_char(&safe, ' ');
        }
        text_add_char(&safe, next);
        last = next;
    }
    return text_string(&safe);
}

/* How much of a paragraph goes on a line: up to the last space that fits, or one whole word. */
static size_t wrapped_length(const char *text, size_t room) {
    size_t length = 0;
    while (length <= room && text[length] && text[length] != '\n') {
        length++;
    }
    if (length <= room) {
        return length;
    }
    for (size_t end = room; end > 0; end--) {
        if (text[end] == ' ') {
            return end;
        }
    }
    while (length < LONGEST_WORD && text[length] && !strchr(" \n", text[length])) {
        length++;
    }
    return length;
}

void writer_comment(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = comment_text(writer->text.arena, expand(writer, format, arguments));
    va_end(arguments);
    size_t room = (size_t)wide_max(LINE_WIDTH - writer->depth * INDENT - 3, LINE_WIDTH / 2);
    if (!strchr(text, '\n') && strlen(text) + 3 <= room) {
        writer_line(writer, "/* %s */", text);
        return;
    }
    writer_add(writer, "/*");
    while (*text) {
        size_t length = wrapped_length(text, room);
        writer_line(writer, " *%s%.*s", length ? " " : "", (int)length, text);
        text += length + (text[length] == ' ' || text[length] == '\n');
    }
    writer_add(writer, " */");
}

const char *c_type(DType dtype) {
    static const char *const TYPES[DTYPE_COUNT] = {
        [DTYPE_BOOL] = "bool",
        [DTYPE_INT8] = "int8_t",
        [DTYPE_INT16] = "int16_t",
        [DTYPE_INT32] = "int32_t",
        [DTYPE_INT64] = "int64_t",
        [DTYPE_UINT8] = "uint8_t",
        [DTYPE_UINT16] = "uint16_t",
        [DTYPE_UINT32] = "uint32_t",
        [DTYPE_UINT64] = "uint64_t",
        [DTYPE_FLOAT16] = "uint16_t",
        [DTYPE_BFLOAT16] = "uint16_t",
        [DTYPE_FLOAT32] = "float",
        [DTYPE_FLOAT64] = "double",
        [DTYPE_COMPLEX64] = "float _Complex",
        [DTYPE_COMPLEX128] = "double _Complex",
    };
    return TYPES[dtype];
}

/* The shortest decimal that reads back as the same number. */
static const char *real_literal(Arena *arena, double value, bool single) {
    if (!isfinite(value)) {
        const char *name = isnan(value) ? "NAN" : "INFINITY";
        return str_format(arena, "%s%s%s", value < 0 ? "-" : "", single ? "" : "(double)", name);
    }
    char digits[32];
    for (int precision = 6; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (single ? strtof(digits, NULL) == (float)value : strtod(digits, NULL) == value) {
            break;
        }
    }
    return str_format(arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0",
                      single ? "f" : "");
}

const char *c_float(Arena *arena, float value) {
    return real_literal(arena, value, true);
}

const char *c_double(Arena *arena, double value) {
    return real_literal(arena, value, false);
}

const char *c_integer(Arena *arena, int64_t value) {
    if (value == INT64_MIN) {
        return "INT64_MIN";
    }
    bool small = value > INT32_MIN && value <= INT32_MAX;
    return str_format(arena, small ? "%" PRId64 : "INT64_C(%" PRId64 ")", value);
}
