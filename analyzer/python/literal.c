/* Numbers and strings. */
#include "analyzer/python/parser.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/base/unicode.h"

enum {
    NO_DIGIT = 16,
    REPLACEMENT_CHARACTER = 0xFFFD
};

static int digit_value(char character) {
    static const char DIGITS[] = "0123456789abcdef";
    const char *found = character >= '0' ? strchr(DIGITS, character | 0x20) : NULL;
    return found ? (int)(found - DIGITS) : NO_DIGIT;
}

static bool read_integer(const char *digits, int base, Wide *value) {
    for (const char *digit = digits; *digit; digit++) {
        if (digit_value(*digit) >= base) {
            return false;
        }
        *value = wide_add(wide_mul(*value, base), digit_value(*digit));
    }
    return digits[0] != '\0';
}

PyNode *py_parse_number(Parser *parser) {
    Token token = parser_peek(parser, 0);
    PyNode *node = parser_close(parser, parser_open_token(parser, PY_INT));
    char *text = ARENA_ARRAY(parser->arena, char, token.end - token.start + 2);
    for (size_t i = token.start, length = 0; i < token.end; i++) {
        if (parser->excerpt->text[i] != '_') {
            text[length++] = parser->excerpt->text[i];
        }
    }
    int marker = text[0] == '0' ? text[1] | 0x20 : 0;
    int base = marker == 'x' ? 16 : marker == 'o' ? 8 : marker == 'b' ? 2 : 10;
    if (strpbrk(text, "jJ")) {
        node->kind = PY_OTHER;
        node->text = "a complex number";
    } else if (base == 10 && strpbrk(text, ".eE")) {
        node->kind = PY_FLOAT;
        node->real = strtod(text, NULL);
    } else if (!read_integer(base == 10 ? text : text + 2, base, &node->integer)) {
        parser_fail_at(parser, node->span, "this is not a valid number");
    } else if (base == 10 && text[0] == '0' && node->integer != 0) {
        parser_fail_at(parser, node->span, "a number cannot start with 0");
    }
    return node;
}

static const char *add_numeric_escape(Text *text, const char *at, const char *end, int base,
                                      int digits) {
    uint32_t code = 0;
    for (; digits > 0 && at < end && digit_value(*at) < base; digits--, at++) {
        code = code * (uint32_t)base + (uint32_t)digit_value(*at);
    }
    bool encodable = code != 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
    text_add_code_point(text, encodable ? code : REPLACEMENT_CHARACTER);
    return at;
}

/* `at` is after the backslash. Returns where the escape ends. */
static const char *add_escape(Text *text, const char *at, const char *end) {
    static const char LETTERS[] = "abfnrtv\\'\"";
    static const char MEANINGS[] = "\a\b\f\n\r\t\v\\'\"";
    const char *letter = memchr(LETTERS, *at, sizeof LETTERS - 1);
    if (letter) {
        text_add_char(text, MEANINGS[letter - LETTERS]);
        return at + 1;
    }
    if (*at == '\n' || *at == '\r') {
        return at + (*at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1);
    }
    if (*at == 'x' || *at == 'u' || *at == 'U') {
        return add_numeric_escape(text, at + 1, end, 16, *at == 'x' ? 2 : *at == 'u' ? 4 : 8);
    }
    if (digit_value(*at) < 8) {
        return add_numeric_escape(text, at, end, 8, 3);
    }
    text_add_char(text, '\\');
    return at;
}

static bool has_prefix(const Parser *parser, Token opening, char letter) {
    for (size_t i = opening.start; i < opening.end; i++) {
        if ((parser->excerpt->text[i] | 0x20) == letter) {
            return true;
        }
    }
    return false;
}

/* False if it names a character, as `\N{BULLET}` does, or has one that a C string cannot hold. */
static bool add_decoded(const Parser *parser, Text *text, Token opening, Token token) {
    bool exact = true;
    bool raw = has_prefix(parser, opening, 'r');
    bool formatted = has_prefix(parser, opening, 'f');
    const char *end = parser->excerpt->text + token.end;
    for (const char *at = parser->excerpt->text + token.start; at < end;) {
        bool last = at + 1 == end;
        if (*at == '\\' && !raw && !last) {
            size_t before = text->length;
            exact &= at[1] != 'N';
            at = add_escape(text, at + 1, end);
            exact &= !str_equal(text_string(text) + before, "\xEF\xBF\xBD");
        } else if (*at == '\r') { /* Python reads every line break as LF */
            text_add_char(text, '\n');
            at += !last && at[1] == '\n' ? 2 : 1;
        } else {
            text_add_char(text, *at);
            at += formatted && !last && (*at == '{' || *at == '}') && at[1] == *at ? 2 : 1;
        }
    }
    return exact;
}

static void flush_text(Parser *parser, PyNode *format, Text *text) {
    PyNode *piece = parser_open(parser, PY_STRING, format->span.start);
    piece->text = text_string(text);
    VEC_PUSH(parser->arena, format->items, parser_close(parser, piece));
    *text = (Text){.arena = parser->arena};
}

static PyNode *parse_field(Parser *parser) {
    PyNode *field = parser_open_token(parser, PY_FIELD);
    field->left = py_parse_elements(parser);
    Token end = parser_peek(parser, 0);
    if (!parser_accept_kind(parser, TOKEN_FIELD_END)) {
        parser_fail(parser, "expected `}`");
    } else if (end.end - end.start > 1) {
        field->text =
            str_copy(parser->arena, parser->excerpt->text + end.start, end.end - end.start - 1);
    }
    return parser_close(parser, field);
}

/* Strings side by side are one string. */
PyNode *py_parse_strings(Parser *parser) {
    PyNode *node = parser_open(parser, PY_STRING, parser_offset(parser));
    Text text = {.arena = parser->arena};
    const char *other = NULL;
    bool exact = true;
    while (parser_at_kind(parser, TOKEN_STRING_START)) {
        Token opening = parser_take(parser);
        other = has_prefix(parser, opening, 'b') ? "a bytes literal" : other;
        other = has_prefix(parser, opening, 't') ? "a template string" : other;
        exact &= add_decoded(parser, &text, opening, parser_take(parser));
        while (parser_at_kind(parser, TOKEN_FIELD_START)) {
            flush_text(parser, node, &text);
            VEC_PUSH(parser->arena, node->items, parse_field(parser));
            exact &= add_decoded(parser, &text, opening, parser_take(parser));
        }
        parser_take(parser);
    }
    if (other) {
        node->kind = PY_OTHER;
        node->text = other;
    } else if (node->items.count > 0) {
        node->kind = PY_FORMAT;
        flush_text(parser, node, &text);
    } else {
        node->text = text_string(&text);
    }
    node->inexact = !exact;
    return parser_close(parser, node);
}
