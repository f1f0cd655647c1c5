/* The parser's entry points, and its cursor over the tokens. */
#include "analyzer/python/parser.h"

#include <string.h>

/* Code longer than this has its tokens in an arena of their own, freed once it is parsed. */
enum {
    LONG_CODE = 1024
};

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

static PyNode *parse_module(Parser *parser) {
    PyNode *module = parser_open(parser, PY_MODULE, parser_offset(parser));
    PyScope *outer = parser_enter_scope(parser, module);
    module->body = py_parse_statements(parser);
    parser_leave_scope(parser, outer);
    for (size_t i = 0; i < parser->tokens.comments.count; i++) {
        Token token = parser->tokens.comments.items[i];
        PyNode *comment = parser_open(parser, PY_COMMENT, 0);
        comment->span = token_span(parser, token);
        comment->text =
            str_copy(parser->arena, parser->excerpt->text + token.start, token.end - token.start);
        VEC_PUSH(parser->arena, module->items, comment);
    }
    return parser_close(parser, module);
}

/* A pasted line may start with the dot of a chain of calls, and end with a list's comma or `;`. */
static PyNode *parse_chain_link(Parser *parser) {
    parser_accept(parser, ".");
    PyNode *node = py_parse_elements(parser);
    parser_accept(parser, ";");
    return node->kind == PY_TUPLE && node->items.count == 1 ? (PyNode *)node->items.items[0] : node;
}

static PyNode *parse_all(Arena *arena, const Excerpt *excerpt, PyNode *(*parse)(Parser *),
                         Error *error) {
    Parser parser = {.arena = arena, .excerpt = excerpt};
    Arena *scratch = excerpt->length > LONG_CODE ? arena_child(arena) : NULL;
    PyNode *node = NULL;
    if (py_tokenize(scratch ? scratch : arena, excerpt, parse != parse_module, &parser.tokens,
                    &parser.error)) {
        node = parse(&parser);
        if (!parser_at_kind(&parser, TOKEN_END)) {
            parser_fail(&parser, "expected an operator, or the end of the expression");
        }
    }
    if (parser.error.message) {
        node = NULL;
        error_set(error, arena, parser.error.span, "%s", parser.error.message);
    }
    arena_free(scratch);
    return node;
}

PyNode *py_parse_expression(Arena *arena, Excerpt excerpt, Error *error) {
    return parse_all(arena, &excerpt, py_parse_elements, error);
}

PyNode *py_parse_step(Arena *arena, Excerpt excerpt, Error *error) {
    Error as_expression = {0};
    PyNode *expression = parse_all(arena, &excerpt, parse_chain_link, &as_expression);
    return expression ? expression : py_parse_block(arena, excerpt, error);
}

PyNode *py_parse_block(Arena *arena, Excerpt excerpt, Error *error) {
    return parse_all(arena, &excerpt, parse_module, error);
}
