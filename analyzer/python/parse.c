/* The parser's entry points. */
#include "analyzer/python/parse.h"
#include "analyzer/python/parser.h"

/* Code longer than this has its tokens in an arena of their own, freed once it is parsed. */
enum {
    LONG_CODE = 1024
};

static PyNode *parse_module(Parser *parser) {
    PyNode *module = parser_open(parser, PY_MODULE, parser_offset(parser));
    PyScope *outer = parser_enter_scope(parser, module);
    module->body = py_parse_statements(parser);
    parser_leave_scope(parser, outer);
    for (size_t i = 0; i < parser->tokens.comments.count; i++) {
        Token token = parser->tokens.comments.items[i];
        PyNode *comment = parser_open(parser, PY_COMMENT, 0);
        comment->span = excerpt_span(parser->excerpt, token.start, token.end);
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
