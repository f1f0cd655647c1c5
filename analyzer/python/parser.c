/* The parser's cursor over the tokens. */
#include "analyzer/python/parser.h"

#include <string.h>

bool parser_spells(const Parser *parser, Token token, const char *text) {
    size_t length = token.end - token.start;
    return strlen(text) == length && memcmp(parser->excerpt->text + token.start, text, length) == 0;
}

Token parser_take(Parser *parser) {
    Token token = parser_peek(parser, 0);
    parser->at += token.kind != TOKEN_END;
    return token;
}

bool parser_accept(Parser *parser, const char *text) {
    bool found = parser_at(parser, text);
    parser->at += found;
    return found;
}

bool parser_accept_kind(Parser *parser, TokenKind kind) {
    bool found = parser_at_kind(parser, kind);
    parser->at += found;
    return found;
}

static Span token_span(const Parser *parser, Token token) {
    return excerpt_span(parser->excerpt, token.start, token.end);
}

void parser_fail_at(Parser *parser, Span span, const char *message) {
    error_set(&parser->error, parser->arena, span, "%s", message);
    parser->at = parser->tokens.code.count - 1;
}

void parser_fail(Parser *parser, const char *message) {
    parser_fail_at(parser, token_span(parser, parser_peek(parser, 0)), message);
}

void parser_expect(Parser *parser, const char *text) {
    if (!parser_accept(parser, text)) {
        parser_fail(parser, str_format(parser->arena, "expected `%s`", text));
    }
}

const char *parser_name(Parser *parser) {
    if (!parser_at_kind(parser, TOKEN_NAME)) {
        parser_fail(parser, "expected a name");
    }
    Token token = parser_take(parser);
    return str_copy(parser->arena, parser->excerpt->text + token.start, token.end - token.start);
}

size_t parser_offset(const Parser *parser) {
    return token_span(parser, parser_peek(parser, 0)).start;
}

PyNode *parser_open(Parser *parser, PyKind kind, size_t start) {
    PyNode *node = ARENA_NEW(parser->arena, PyNode);
    node->kind = kind;
    node->span = (Span){parser->excerpt->source, start, start};
    node->pivot = start;
    return node;
}

PyNode *parser_open_token(Parser *parser, PyKind kind) {
    PyNode *node = parser_open(parser, kind, parser_offset(parser));
    parser_take(parser);
    return node;
}

PyNode *parser_close(const Parser *parser, PyNode *node) {
    size_t after = parser->at;
    while (after > 0 && parser->tokens.code.items[after - 1].kind <= TOKEN_DEDENT) {
        after--;
    }
    size_t end = after > 0 ? token_span(parser, parser->tokens.code.items[after - 1]).end : 0;
    node->span.end = end > node->span.start ? end : node->span.start;
    return node;
}
