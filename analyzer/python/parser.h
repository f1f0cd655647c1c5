/*
 * What the parser's files share. After the first error the parser sees only the end of the text, so
 * every loop stops and every function still returns a node: no caller has to check.
 */
#ifndef MULLION_PYTHON_PARSER_H
#define MULLION_PYTHON_PARSER_H

#include "analyzer/python/token.h"
#include "analyzer/python/tree.h"

typedef struct {
    Arena *arena;
    const Excerpt *excerpt;
    Tokens tokens;
    size_t at;
    Error error;
    int depth;
    bool in_pattern;
    bool saw_yield;
    PyScope *scope;
    const char *class_name; /* of the innermost class, or NULL */
} Parser;

/* parser.c */
bool parser_spells(const Parser *parser, Token token, const char *text);
Token parser_take(Parser *parser);
bool parser_accept(Parser *parser, const char *text);
bool parser_accept_kind(Parser *parser, TokenKind kind);
void parser_expect(Parser *parser, const char *text);
const char *parser_name(Parser *parser);
void parser_fail_at(Parser *parser, Span span, const char *message);
void parser_fail(Parser *parser, const char *message);

/* Where the next token starts in the source. */
size_t parser_offset(const Parser *parser);

/* A node that starts at `start` in the source; parser_close ends it after the last token taken. */
PyNode *parser_open(Parser *parser, PyKind kind, size_t start);
PyNode *parser_close(const Parser *parser, PyNode *node);

/* Takes one token, and opens a node at it. */
PyNode *parser_open_token(Parser *parser, PyKind kind);

static inline Token parser_peek(const Parser *parser, size_t ahead) {
    size_t last = parser->tokens.code.count - 1;
    return parser->tokens.code
        .items[ahead > 0 && parser->at + ahead > last ? last : parser->at + ahead];
}

static inline bool parser_token_is(const Parser *parser, Token token, const char *text) {
    return token.first == text[0] && parser_spells(parser, token, text);
}

static inline bool parser_at(const Parser *parser, const char *text) {
    return parser_token_is(parser, parser_peek(parser, 0), text);
}

static inline bool parser_at_kind(const Parser *parser, TokenKind kind) {
    return parser_peek(parser, 0).kind == kind;
}

/* scope.c */

/* Gives the node a scope with its parameters in it. Returns the one to go back to. */
PyScope *parser_enter_scope(Parser *parser, PyNode *node);
void parser_leave_scope(Parser *parser, PyScope *outer);
void parser_bind(Parser *parser, const char *name);
void parser_bind_targets(Parser *parser, const PyNode *target);
void parser_bind_captures(Parser *parser, const PyNode *pattern);

/* The next token as a variable or an attribute: in the class `A`, `__k` is `_A__k`. */
const char *parser_identifier(Parser *parser);

/* literal.c */
PyNode *py_parse_number(Parser *parser);
PyNode *py_parse_strings(Parser *parser);

/* expression.c */
bool parser_at_expression(const Parser *parser);
PyNode *py_parse_test(Parser *parser);
PyNode *py_parse_element(Parser *parser);  /* also `*a` and `a := b` */
PyNode *py_parse_elements(Parser *parser); /* also `a, b` and `yield a` */
PyNode *py_parse_targets(Parser *parser);
PyNode *py_parse_target(Parser *parser);
void py_parse_arguments(Parser *parser, PyNodes *arguments);
void py_parse_parameters(Parser *parser, PyNodes *parameters, const char *closing);

/* statement.c */
PyNode *py_parse_statements(Parser *parser);

#endif
