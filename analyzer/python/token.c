#include "analyzer/python/token.h"

#include <string.h>

#include "analyzer/python/parse.h"

enum {
    MAX_INDENTS = 100,
    TAB_WIDTH = 8
};

typedef struct {
    Arena *arena;
    const Excerpt *excerpt;
    Error *error;
    Tokens *tokens;
    size_t at;
    uint32_t brackets[PY_MAX_NESTING]; /* where each open bracket is */
    size_t bracket_count;
    size_t indents[MAX_INDENTS];
    size_t indent_count;
} Lexer;

typedef struct {
    char quote;
    bool triple, raw, formatted;
} Quoting;

static const char NO_BREAK_SPACE[] = "\xC2\xA0";

/* What word processors and web pages put in place of ASCII. */
static const struct {
    const char *bytes, *complaint;
} LOOKALIKES[] = {
    {"\xE2\x80\x98", "a curly quote; write '"},
    {"\xE2\x80\x99", "a curly quote; write '"},
    {"\xE2\x80\x9C", "a curly quote; write \""},
    {"\xE2\x80\x9D", "a curly quote; write \""},
    {"\xE2\x80\x93", "a dash; write -"},
    {"\xE2\x80\x94", "a dash; write -"},
    {"\xE2\x88\x92", "a minus sign; write -"},
    {"\xC3\x97", "a multiplication sign; write *"},
    {"\xE2\x80\xA6", "an ellipsis; write ..."},
    {"\xE2\x80\x8B", "a zero-width space; delete it"},
    {"\xE2\x89\xA4", "a math symbol; write <="},
    {"\xE2\x89\xA5", "a math symbol; write >="},
    {"\xEF\xBC\x8C", "a full-width comma; write ,"},
};

/* Longer ones come first. */
static const char *const LONG_SYMBOLS[] = {"**=", "//=", ">>=", "<<=", "...", "**", "//", ">>",
                                           "<<",  "<=",  ">=",  "==",  "!=",  "->", ":=", "+=",
                                           "-=",  "*=",  "/=",  "%=",  "&=",  "|=", "^=", "@="};

static const char *const KEYWORDS[] = {
    "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
    "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
    "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
    "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"};

static char peek(const Lexer *lexer, size_t ahead) {
    if (lexer->at + ahead >= lexer->excerpt->length) {
        return '\0';
    }
    return lexer->excerpt->text[lexer->at + ahead];
}

static bool at_end(const Lexer *lexer) {
    return lexer->at >= lexer->excerpt->length;
}

static bool looking_at(const Lexer *lexer, const char *text) {
    for (size_t i = 0; text[i]; i++) {
        if (peek(lexer, i) != text[i]) {
            return false;
        }
    }
    return true;
}

static bool is_one_of(char character, const char *set) {
    return character != '\0' && strchr(set, character);
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool is_line_break(char character) {
    return character == '\n' || character == '\r';
}

static bool fail(Lexer *lexer, size_t start, const char *message) {
    size_t length = lexer->excerpt->length;
    start = start < length ? start : length;
    Span span = excerpt_span(lexer->excerpt, start, start < length ? start + 1 : start);
    return error_set(lexer->error, lexer->arena, span, "%s", message);
}

static void emit(Lexer *lexer, TokenKind kind, size_t start) {
    Token token = {kind, '\0', (uint32_t)start, (uint32_t)lexer->at};
    if (kind == TOKEN_NAME || kind == TOKEN_KEYWORD || kind == TOKEN_SYMBOL) {
        token.first = lexer->excerpt->text[start];
    }
    VEC_PUSH(lexer->arena, lexer->tokens->code, token);
}

static const char *lookalike(const Lexer *lexer) {
    for (size_t i = 0; (unsigned char)peek(lexer, 0) >= 0x80 && i < COUNT_OF(LOOKALIKES); i++) {
        if (looking_at(lexer, LOOKALIKES[i].bytes)) {
            return LOOKALIKES[i].complaint;
        }
    }
    return NULL;
}

static bool at_name_character(const Lexer *lexer) {
    char next = peek(lexer, 0);
    if ((unsigned char)next >= 0x80) {
        return !lookalike(lexer) && !looking_at(lexer, NO_BREAK_SPACE);
    }
    return ((next | 0x20) >= 'a' && (next | 0x20) <= 'z') || next == '_' || is_digit(next);
}

static void skip_line_break(Lexer *lexer) {
    lexer->at += looking_at(lexer, "\r\n") ? 2 : 1;
}

static void skip_comment(Lexer *lexer) {
    size_t directive = 0;
    while (!at_end(lexer) && !is_line_break(peek(lexer, 0))) {
        bool after_hash = peek(lexer, 0) == '#';
        lexer->at++;
        while (after_hash && peek(lexer, 0) == ' ') {
            lexer->at++;
        }
        if (after_hash && !directive && looking_at(lexer, "mullion:")) {
            directive = lexer->at + strlen("mullion:");
        }
    }
    if (directive) {
        VEC_PUSH(lexer->arena, lexer->tokens->comments,
                 {TOKEN_COMMENT, '\0', (uint32_t)directive, (uint32_t)lexer->at});
    }
}

static void skip_blanks(Lexer *lexer, bool line_breaks_too) {
    for (;;) {
        char next = peek(lexer, 0);
        if (next == ' ' || next == '\t' || next == '\f' ||
            (line_breaks_too && is_line_break(next))) {
            lexer->at++;
        } else if (next == NO_BREAK_SPACE[0] && looking_at(lexer, NO_BREAK_SPACE)) {
            lexer->at += 2;
        } else if (next == '\\' && is_line_break(peek(lexer, 1))) {
            lexer->at++;
            skip_line_break(lexer);
        } else if (next == '#') {
            skip_comment(lexer);
        } else {
            return;
        }
    }
}

static bool open_bracket(Lexer *lexer) {
    if (lexer->bracket_count == PY_MAX_NESTING) {
        return fail(lexer, lexer->at, "brackets are nested too deeply");
    }
    lexer->brackets[lexer->bracket_count++] = (uint32_t)lexer->at++;
    return true;
}

static bool close_bracket(Lexer *lexer) {
    char closing = peek(lexer, 0);
    int opening = closing == ')' ? '(' : closing == ']' ? '[' : '{';
    if (lexer->bracket_count == 0 ||
        lexer->excerpt->text[lexer->brackets[lexer->bracket_count - 1]] != opening) {
        return fail(lexer, lexer->at, str_format(lexer->arena, "unmatched `%c`", closing));
    }
    lexer->bracket_count--;
    lexer->at++;
    return true;
}

static bool fail_unclosed_bracket(Lexer *lexer) {
    size_t start = lexer->brackets[lexer->bracket_count - 1];
    char opening = lexer->excerpt->text[start];
    return fail(lexer, start, str_format(lexer->arena, "this `%c` is never closed", opening));
}

static bool scan_token(Lexer *lexer);

static bool at_closing_quote(const Lexer *lexer, const Quoting *quoting) {
    char quote = quoting->quote;
    return peek(lexer, 0) == quote &&
           (!quoting->triple || (peek(lexer, 1) == quote && peek(lexer, 2) == quote));
}

/* `{value!r:>{width}}`. The tokens of fields inside the format are dropped. */
static bool scan_field(Lexer *lexer, const Quoting *quoting) {
    if (!open_bracket(lexer)) {
        return false;
    }
    emit(lexer, TOKEN_FIELD_START, lexer->at - 1);
    size_t depth = lexer->bracket_count;
    for (;;) {
        skip_blanks(lexer, true);
        bool marker = is_one_of(peek(lexer, 0), "!=") && peek(lexer, 1) != '=';
        if (lexer->bracket_count == depth && (marker || is_one_of(peek(lexer, 0), ":}"))) {
            break;
        }
        if (at_end(lexer) ? !fail_unclosed_bracket(lexer) : !scan_token(lexer)) {
            return false;
        }
    }
    size_t start = lexer->at;
    size_t kept = lexer->tokens->code.count;
    while (peek(lexer, 0) != '}') {
        if (at_end(lexer) || at_closing_quote(lexer, quoting)) {
            return fail_unclosed_bracket(lexer);
        }
        if (peek(lexer, 0) != '{') {
            lexer->at++;
        } else if (!scan_field(lexer, quoting)) {
            return false;
        }
    }
    lexer->tokens->code.count = kept;
    close_bracket(lexer);
    emit(lexer, TOKEN_FIELD_END, start);
    return true;
}

static void skip_escape(Lexer *lexer, const Quoting *quoting) {
    lexer->at++;
    if (quoting->formatted && !quoting->raw && looking_at(lexer, "N{")) {
        lexer->at += 2;
    } else if (!at_end(lexer) && !(quoting->formatted && peek(lexer, 0) == '{')) {
        skip_line_break(lexer);
    }
}

static bool scan_string(Lexer *lexer, size_t start) {
    Quoting quoting = {.quote = peek(lexer, 0)};
    for (size_t i = start; i < lexer->at; i++) {
        quoting.raw |= is_one_of(lexer->excerpt->text[i], "rR");
        quoting.formatted |= is_one_of(lexer->excerpt->text[i], "fFtT");
    }
    quoting.triple = peek(lexer, 1) == quoting.quote && peek(lexer, 2) == quoting.quote;
    size_t quotes = quoting.triple ? 3 : 1;
    lexer->at += quotes;
    emit(lexer, TOKEN_STRING_START, start);
    size_t text_start = lexer->at;
    while (!at_closing_quote(lexer, &quoting)) {
        if (at_end(lexer) || (!quoting.triple && is_line_break(peek(lexer, 0)))) {
            return fail(lexer, start, "this string is never closed");
        }
        if (peek(lexer, 0) == '\\') {
            skip_escape(lexer, &quoting);
        } else if (!quoting.formatted || peek(lexer, 0) != '{') {
            lexer->at++;
        } else if (peek(lexer, 1) == '{') {
            lexer->at += 2;
        } else {
            emit(lexer, TOKEN_STRING_TEXT, text_start);
            if (!scan_field(lexer, &quoting)) {
                return false;
            }
            text_start = lexer->at;
        }
    }
    emit(lexer, TOKEN_STRING_TEXT, text_start);
    lexer->at += quotes;
    emit(lexer, TOKEN_STRING_END, lexer->at - quotes);
    return true;
}

static bool is_string_prefix(const char *text, size_t length) {
    if (length == 2) {
        bool raw_first = is_one_of(text[0], "rR");
        return is_one_of(text[!raw_first], "rR") && is_one_of(text[raw_first], "bBfFtT");
    }
    return length == 1 && is_one_of(text[0], "rRbBfFtTuU");
}

bool py_is_keyword(const char *word, size_t length) {
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++) {
        if (KEYWORDS[i][0] == word[0] && strlen(KEYWORDS[i]) == length &&
            memcmp(KEYWORDS[i], word, length) == 0) {
            return true;
        }
    }
    return false;
}

static bool scan_word(Lexer *lexer) {
    size_t start = lexer->at;
    while (at_name_character(lexer)) {
        lexer->at++;
    }
    const char *text = lexer->excerpt->text + start;
    size_t length = lexer->at - start;
    if (is_one_of(peek(lexer, 0), "'\"") && is_string_prefix(text, length)) {
        return scan_string(lexer, start);
    }
    if (length > PY_MAX_NAME_BYTES) {
        return fail(lexer, start, "this name is too long");
    }
    emit(lexer, py_is_keyword(text, length) ? TOKEN_KEYWORD : TOKEN_NAME, start);
    return true;
}

static void skip_all_of(Lexer *lexer, const char *set) {
    while (is_one_of(peek(lexer, 0), set)) {
        lexer->at++;
    }
}

static void scan_number(Lexer *lexer) {
    static const char DIGITS[] = "0123456789_";
    size_t start = lexer->at;
    if (peek(lexer, 0) == '0' && is_one_of(peek(lexer, 1), "xXoObB")) {
        const char *digits = is_one_of(peek(lexer, 1), "xX") ? "0123456789abcdefABCDEF_" : DIGITS;
        lexer->at += 2;
        skip_all_of(lexer, digits);
    } else {
        skip_all_of(lexer, DIGITS);
        lexer->at += peek(lexer, 0) == '.';
        skip_all_of(lexer, DIGITS);
        size_t sign = is_one_of(peek(lexer, 1), "+-");
        if (is_one_of(peek(lexer, 0), "eE") && is_digit(peek(lexer, 1 + sign))) {
            lexer->at += 1 + sign;
            skip_all_of(lexer, DIGITS);
        }
        lexer->at += is_one_of(peek(lexer, 0), "jJ");
    }
    emit(lexer, TOKEN_NUMBER, start);
}

static bool scan_symbol(Lexer *lexer) {
    char next = peek(lexer, 0);
    if (is_one_of(next, "([{")) {
        return open_bracket(lexer);
    }
    if (is_one_of(next, ")]}")) {
        return close_bracket(lexer);
    }
    for (size_t i = 0; next != ',' && i < COUNT_OF(LONG_SYMBOLS); i++) {
        if (LONG_SYMBOLS[i][0] == next && looking_at(lexer, LONG_SYMBOLS[i])) {
            lexer->at += strlen(LONG_SYMBOLS[i]);
            return true;
        }
    }
    if (is_one_of(next, "+-*/%@&|^~<>=.,:;")) {
        lexer->at++;
        return true;
    }
    const char *complaint = lookalike(lexer);
    return fail(lexer, lexer->at,
                complaint ? str_format(lexer->arena, "this is %s", complaint)
                          : "Python has no use for this character");
}

static bool scan_token(Lexer *lexer) {
    size_t start = lexer->at;
    char next = peek(lexer, 0);
    if (lexer->tokens->code.count >= PY_MAX_TOKENS) {
        return fail(lexer, start,
                    str_format(lexer->arena, "the code has over %d tokens", PY_MAX_TOKENS));
    }
    if (is_digit(next) || (next == '.' && is_digit(peek(lexer, 1)))) {
        scan_number(lexer);
        return true;
    }
    if (at_name_character(lexer)) {
        return scan_word(lexer);
    }
    if (is_one_of(next, "'\"")) {
        return scan_string(lexer, start);
    }
    if (!scan_symbol(lexer)) {
        return false;
    }
    emit(lexer, TOKEN_SYMBOL, start);
    return true;
}

static size_t measure_indent(Lexer *lexer) {
    size_t width = 0;
    for (;; lexer->at++) {
        if (looking_at(lexer, NO_BREAK_SPACE)) {
            lexer->at++;
        } else if (!is_one_of(peek(lexer, 0), " \t\f")) {
            return width;
        }
        char next = peek(lexer, 0);
        if (next == '\t') {
            width = (width / TAB_WIDTH + 1) * TAB_WIDTH;
        } else {
            width = next == '\f' ? 0 : width + 1;
        }
    }
}

/* The first line may be indented, as pasted code often is. */
static bool change_indent(Lexer *lexer, size_t width) {
    if (lexer->indent_count == 0 || width > lexer->indents[lexer->indent_count - 1]) {
        if (lexer->indent_count == MAX_INDENTS) {
            return fail(lexer, lexer->at, "blocks are nested too deeply");
        }
        if (lexer->indent_count > 0) {
            emit(lexer, TOKEN_INDENT, lexer->at);
        }
        lexer->indents[lexer->indent_count++] = width;
    }
    while (lexer->indent_count > 1 && width < lexer->indents[lexer->indent_count - 1]) {
        lexer->indent_count--;
        emit(lexer, TOKEN_DEDENT, lexer->at);
    }
    return width == lexer->indents[lexer->indent_count - 1] ||
           fail(lexer, lexer->at, "this line's indentation matches no block above it");
}

static bool scan_logical_line(Lexer *lexer, bool one_line) {
    for (;;) {
        skip_blanks(lexer, one_line || lexer->bracket_count > 0);
        if (at_end(lexer) || is_line_break(peek(lexer, 0))) {
            return lexer->bracket_count == 0 || fail_unclosed_bracket(lexer);
        }
        if (!scan_token(lexer)) {
            return false;
        }
    }
}

static bool scan_lines(Lexer *lexer) {
    while (!at_end(lexer)) {
        size_t width = measure_indent(lexer);
        skip_blanks(lexer, false);
        if (!at_end(lexer) && !is_line_break(peek(lexer, 0))) {
            if (!change_indent(lexer, width) || !scan_logical_line(lexer, false)) {
                return false;
            }
            emit(lexer, TOKEN_NEWLINE, lexer->at);
        }
        if (!at_end(lexer)) {
            skip_line_break(lexer);
        }
    }
    return lexer->indent_count == 0 || change_indent(lexer, lexer->indents[0]);
}

bool py_tokenize(Arena *arena, const Excerpt *excerpt, bool one_line, Tokens *tokens,
                 Error *error) {
    Lexer lexer = {.arena = arena, .excerpt = excerpt, .error = error, .tokens = tokens};
    if (excerpt->length > PY_MAX_BYTES) {
        return fail(&lexer, 0, str_format(arena, "the code is over %d MiB", PY_MAX_BYTES >> 20));
    }
    if (!(one_line ? scan_logical_line(&lexer, true) : scan_lines(&lexer))) {
        return false;
    }
    emit(&lexer, TOKEN_END, lexer.at);
    return true;
}
