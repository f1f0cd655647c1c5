/* Expressions, by recursive descent from the loosest binding to the tightest. */
#include "analyzer/python/parser.h"

typedef enum {
    LEVEL_BIT_OR = 1,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT
} Level;

static const struct {
    PyOperator op;
    Level level;
} BINARY_OPERATORS[] = {
    {OP_BIT_OR, LEVEL_BIT_OR},        {OP_BIT_XOR, LEVEL_BIT_XOR},
    {OP_BIT_AND, LEVEL_BIT_AND},      {OP_SHIFT_LEFT, LEVEL_SHIFT},
    {OP_SHIFT_RIGHT, LEVEL_SHIFT},    {OP_ADD, LEVEL_SUM},
    {OP_SUBTRACT, LEVEL_SUM},         {OP_STAR, LEVEL_PRODUCT},
    {OP_DIVIDE, LEVEL_PRODUCT},       {OP_MODULO, LEVEL_PRODUCT},
    {OP_FLOOR_DIVIDE, LEVEL_PRODUCT}, {OP_MATRIX_MULTIPLY, LEVEL_PRODUCT},
};

typedef PyNode *Parse(Parser *parser);

/* Every cycle of the grammar passes through here. A bracket costs at most two levels. */
static PyNode *nested(Parser *parser, Parse *parse) {
    if (++parser->depth > 2 * PY_MAX_NESTING + 2) {
        parser_fail(parser, "this expression is nested too deeply");
    }
    PyNode *node = parser->error.message ? parser_open_token(parser, PY_NONE) : parse(parser);
    parser->depth--;
    return node;
}

bool parser_at_expression(const Parser *parser) {
    static const char *const STARTS[] = {"(",   "[",   "{",    "-",     "+",    "~",      "*",
                                         "...", "not", "True", "False", "None", "lambda", "await"};
    TokenKind kind = parser_peek(parser, 0).kind;
    bool found = kind == TOKEN_NAME || kind == TOKEN_NUMBER || kind == TOKEN_STRING_START;
    for (size_t i = 0; i < COUNT_OF(STARTS) && !found; i++) {
        found = parser_at(parser, STARTS[i]);
    }
    return found;
}

static PyNode *prefixed(Parser *parser, PyKind kind, Parse *parse_operand) {
    PyNode *node = parser_open_token(parser, kind);
    node->left = nested(parser, parse_operand);
    return parser_close(parser, node);
}

/* A node around `left`, with the next token as its pivot. */
static PyNode *open_infix(Parser *parser, PyKind kind, size_t start, const PyNode *left) {
    PyNode *node = parser_open_token(parser, kind);
    node->span.start = start;
    node->left = left;
    return node;
}

/* Makes a tuple if a comma follows the first item. */
static PyNode *comma_separated(Parser *parser, Parse *parse_item) {
    size_t start = parser_offset(parser);
    PyNode *first = parse_item(parser);
    if (!parser_at(parser, ",")) {
        return first;
    }
    PyNode *tuple = parser_open(parser, PY_TUPLE, start);
    VEC_PUSH(parser->arena, tuple->items, first);
    while (parser_accept(parser, ",") && parser_at_expression(parser)) {
        VEC_PUSH(parser->arena, tuple->items, parse_item(parser));
    }
    return parser_close(parser, tuple);
}

static PyNode *parse_or(Parser *parser);

static bool at_clause(const Parser *parser) {
    return parser_at(parser, "for") || parser_at(parser, "async");
}

/* `[f(a) for a in b if a]` is kept as `for a in b: if a: yield f(a)`, so it runs as loops do. */
static PyNode *parse_comprehension(Parser *parser, size_t start, const PyNode *element,
                                   const char *bracket) {
    PyNode *node = parser_open(parser, PY_COMPREHENSION, start);
    node->text = element->kind == PY_PAIR ? ":" : bracket;
    PyNode *innermost = node;
    while (at_clause(parser) || parser_at(parser, "if")) {
        if (parser_accept(parser, "async") && !parser_at(parser, "for")) {
            parser_expect(parser, "for");
        }
        PyNode *clause = parser_open_token(parser, parser_at(parser, "if") ? PY_IF : PY_FOR);
        if (clause->kind == PY_IF) {
            clause->test = nested(parser, parse_or);
        } else {
            clause->left = nested(parser, py_parse_targets);
            parser_expect(parser, "in");
            clause->right = nested(parser, parse_or);
        }
        innermost->body = parser_close(parser, clause);
        innermost = clause;
    }
    PyNode *yield = parser_open(parser, PY_YIELD, element->span.start);
    yield->span = element->span;
    yield->left = element;
    innermost->body = yield;
    return parser_close(parser, node);
}

static void expect_closing(Parser *parser, const char *closing) {
    if (!parser_accept(parser, closing)) {
        parser_fail(parser, str_format(parser->arena, "expected `,` or `%s`", closing));
    }
}

static PyNode *parse_entry(Parser *parser) {
    if (parser_at(parser, "**")) {
        return prefixed(parser, PY_DOUBLE_STAR, py_parse_test);
    }
    PyNode *key = py_parse_element(parser);
    if (!parser_at(parser, ":")) {
        return key;
    }
    PyNode *pair = open_infix(parser, PY_PAIR, key->span.start, key);
    pair->right = py_parse_test(parser);
    return parser_close(parser, pair);
}

static bool is_dict_entry(const PyNode *node) {
    return node->kind == PY_PAIR || node->kind == PY_DOUBLE_STAR;
}

static PyNode *parse_item(Parser *parser, PyKind kind) {
    if (kind == PY_DICT) {
        return parse_entry(parser);
    }
    return parser_at(parser, "yield") ? nested(parser, py_parse_elements)
                                      : py_parse_element(parser);
}

/* What stands between brackets: a tuple, list, set or dict, a comprehension, or one expression. */
static PyNode *parse_display(Parser *parser, PyKind kind, const char *opening,
                             const char *closing) {
    PyNode *node = parser_open_token(parser, kind);
    bool comma = false;
    while (!parser_at(parser, closing)) {
        PyNode *item = parse_item(parser, kind);
        if (node->items.count == 0 && at_clause(parser)) {
            node = parse_comprehension(parser, node->span.start, item, opening);
            break;
        }
        if (kind == PY_TUPLE && !comma && parser_accept(parser, closing)) {
            return item;
        }
        if (node->items.count == 0 && kind == PY_DICT && !is_dict_entry(item)) {
            node->kind = PY_SET;
        } else if (is_dict_entry(item) != (node->kind == PY_DICT)) {
            parser_fail_at(parser, item->span, "this mixes a dict and a set");
        }
        VEC_PUSH(parser->arena, node->items, item);
        comma = parser_accept(parser, ",");
        if (!comma) {
            break;
        }
    }
    expect_closing(parser, closing);
    return parser_close(parser, node);
}

static PyNode *parse_atom(Parser *parser) {
    static const struct {
        const char *text;
        PyKind kind;
    } CONSTANTS[] = {
        {"True", PY_TRUE}, {"False", PY_FALSE}, {"None", PY_NONE}, {"...", PY_ELLIPSIS}};
    if (parser_at_kind(parser, TOKEN_NAME)) {
        PyNode *name = parser_open(parser, PY_NAME, parser_offset(parser));
        name->text = parser_identifier(parser);
        return parser_close(parser, name);
    }
    if (parser_at_kind(parser, TOKEN_NUMBER)) {
        return py_parse_number(parser);
    }
    if (parser_at_kind(parser, TOKEN_STRING_START)) {
        return py_parse_strings(parser);
    }
    if (parser_at(parser, "(")) {
        return parse_display(parser, PY_TUPLE, "(", ")");
    }
    if (parser_at(parser, "[")) {
        return parse_display(parser, PY_LIST, "[", "]");
    }
    if (parser_at(parser, "{")) {
        return parse_display(parser, PY_DICT, "{", "}");
    }
    for (size_t i = 0; i < COUNT_OF(CONSTANTS); i++) {
        if (parser_at(parser, CONSTANTS[i].text)) {
            return parser_close(parser, parser_open_token(parser, CONSTANTS[i].kind));
        }
    }
    parser_fail(parser, "expected an expression");
    return parser_open_token(parser, PY_NONE);
}

static PyNode *parse_argument(Parser *parser) {
    size_t start = parser_offset(parser);
    if (parser_at(parser, "*") || parser_at(parser, "**")) {
        return prefixed(parser, parser_at(parser, "*") ? PY_STAR : PY_DOUBLE_STAR, py_parse_test);
    }
    if (parser_token_is(parser, parser_peek(parser, 1), "=")) {
        PyNode *keyword = parser_open(parser, PY_KEYWORD, start);
        keyword->text = parser_name(parser);
        parser_take(parser);
        keyword->left = py_parse_element(parser);
        return parser_close(parser, keyword);
    }
    PyNode *argument = py_parse_element(parser);
    return at_clause(parser) ? parse_comprehension(parser, start, argument, "(") : argument;
}

void py_parse_arguments(Parser *parser, PyNodes *arguments) {
    bool named = false;
    while (!parser_at(parser, ")")) {
        const PyNode *argument = parse_argument(parser);
        if (argument->kind == PY_KEYWORD || argument->kind == PY_DOUBLE_STAR) {
            named = true;
        } else if (named && argument->kind != PY_STAR) {
            parser_fail_at(parser, argument->span, "a positional argument follows a named one");
        }
        VEC_PUSH(parser->arena, *arguments, argument);
        if (!parser_accept(parser, ",")) {
            break;
        }
    }
    expect_closing(parser, ")");
}

static PyNode *parse_slice(Parser *parser) {
    size_t start = parser_offset(parser);
    PyNode *first = parser_at(parser, ":") ? NULL : py_parse_element(parser);
    if (first && !parser_at(parser, ":")) {
        return first;
    }
    PyNode *slice = open_infix(parser, PY_SLICE, start, first);
    if (parser_at_expression(parser)) {
        slice->right = py_parse_test(parser);
    }
    if (parser_accept(parser, ":") && parser_at_expression(parser)) {
        slice->test = py_parse_test(parser);
    }
    return parser_close(parser, slice);
}

static PyNode *parse_index(Parser *parser) {
    PyNode *tuple = parser_open(parser, PY_TUPLE, parser_offset(parser));
    PyNode *first = parse_slice(parser);
    if (!parser_at(parser, ",") && first->kind != PY_STAR) {
        return first;
    }
    VEC_PUSH(parser->arena, tuple->items, first);
    while (parser_accept(parser, ",") && !parser_at(parser, "]")) {
        VEC_PUSH(parser->arena, tuple->items, parse_slice(parser));
    }
    return parser_close(parser, tuple);
}

static PyNode *parse_primary(Parser *parser) {
    size_t start = parser_offset(parser);
    PyNode *node = parse_atom(parser);
    for (;; parser_close(parser, node)) {
        if (parser_at(parser, ".")) {
            node = open_infix(parser, PY_ATTRIBUTE, start, node);
            node->pivot = parser_offset(parser);
            node->text = parser_identifier(parser);
        } else if (parser_at(parser, "(")) {
            node = open_infix(parser, PY_CALL, start, node);
            py_parse_arguments(parser, &node->items);
        } else if (parser_at(parser, "[")) {
            node = open_infix(parser, PY_SUBSCRIPT, start, node);
            node->right = parse_index(parser);
            expect_closing(parser, "]");
        } else {
            return node;
        }
    }
}

static PyNode *parse_unary(Parser *parser) {
    static const PyOperator SIGNS[] = {OP_ADD, OP_SUBTRACT, OP_INVERT};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        if (parser_at(parser, py_operator_text(SIGNS[i]))) {
            PyNode *node = prefixed(parser, PY_UNARY, parse_unary);
            node->op = SIGNS[i];
            return node;
        }
    }
    if (parser_at(parser, "await")) {
        PyNode *node = prefixed(parser, PY_OTHER, parse_unary);
        node->text = "`await`";
        return node;
    }
    size_t start = parser_offset(parser);
    PyNode *base = parse_primary(parser);
    if (!parser_at(parser, "**")) {
        return base;
    }
    PyNode *power = open_infix(parser, PY_BINARY, start, base);
    power->op = OP_DOUBLE_STAR;
    power->right = nested(parser, parse_unary);
    return parser_close(parser, power);
}

static PyNode *parse_binary(Parser *parser, unsigned loosest) {
    size_t start = parser_offset(parser);
    PyNode *node = parse_unary(parser);
    for (size_t i = 0; i < COUNT_OF(BINARY_OPERATORS) && parser_at_kind(parser, TOKEN_SYMBOL);) {
        PyOperator op = BINARY_OPERATORS[i].op;
        Level level = BINARY_OPERATORS[i++].level;
        if (level >= loosest && parser_at(parser, py_operator_text(op))) {
            node = open_infix(parser, PY_BINARY, start, node);
            node->op = op;
            node->right = parse_binary(parser, level + 1);
            parser_close(parser, node);
            i = 0;
        }
    }
    return node;
}

static PyOperator accept_comparison(Parser *parser) {
    if (parser_at(parser, "not") && parser_token_is(parser, parser_peek(parser, 1), "in")) {
        parser->at += 2;
        return OP_NOT_IN;
    }
    for (PyOperator op = OP_EQUAL; op <= OP_IS; op++) {
        if (parser_accept(parser, py_operator_text(op))) {
            return op == OP_IS && parser_accept(parser, "not") ? OP_IS_NOT : op;
        }
    }
    return OP_NONE;
}

static PyNode *parse_comparison(Parser *parser) {
    size_t start = parser_offset(parser);
    PyNode *node = parse_binary(parser, LEVEL_BIT_OR);
    PyNode *chain = NULL;
    for (PyOperator op; (op = accept_comparison(parser)) != OP_NONE;) {
        chain = chain ? chain : parser_open(parser, PY_COMPARE, start);
        chain->left = node;
        PyNode *link = parser_open(parser, PY_UNARY, parser_offset(parser));
        link->op = op;
        link->left = parse_binary(parser, LEVEL_BIT_OR);
        VEC_PUSH(parser->arena, chain->items, parser_close(parser, link));
    }
    return chain ? parser_close(parser, chain) : node;
}

static PyNode *parse_not(Parser *parser) {
    if (!parser_at(parser, "not")) {
        return parse_comparison(parser);
    }
    PyNode *node = prefixed(parser, PY_UNARY, parse_not);
    node->op = OP_NOT;
    return node;
}

static PyNode *parse_logical(Parser *parser, PyOperator op, Parse *parse_operand) {
    size_t start = parser_offset(parser);
    PyNode *first = parse_operand(parser);
    if (!parser_at(parser, py_operator_text(op))) {
        return first;
    }
    PyNode *node = parser_open(parser, PY_LOGICAL, start);
    node->op = op;
    VEC_PUSH(parser->arena, node->items, first);
    while (parser_accept(parser, py_operator_text(op))) {
        VEC_PUSH(parser->arena, node->items, parse_operand(parser));
    }
    return parser_close(parser, node);
}

static PyNode *parse_and(Parser *parser) {
    return parse_logical(parser, OP_AND, parse_not);
}

static PyNode *parse_or(Parser *parser) {
    return parse_logical(parser, OP_OR, parse_and);
}

void py_parse_parameters(Parser *parser, PyNodes *parameters, const char *closing) {
    bool keyword_only = false;
    size_t marked = 0;
    while (!parser_at(parser, closing)) {
        size_t start = parser_offset(parser);
        PyOperator op = keyword_only ? OP_KEYWORD_ONLY : OP_NONE;
        if (parser_accept(parser, "*")) {
            op = OP_STAR;
        } else if (parser_accept(parser, "**")) {
            op = OP_DOUBLE_STAR;
        }
        keyword_only |= op == OP_STAR;
        if (parser_accept(parser, "/")) {
            for (; marked < parameters->count; marked++) {
                ((PyNode *)parameters->items[marked])->positional_only = true;
            }
        } else if (!(op == OP_STAR && parser_at(parser, ","))) {
            PyNode *parameter = parser_open(parser, PY_PARAMETER, start);
            parameter->op = op;
            parameter->text = parser_identifier(parser);
            if (!str_equal(closing, ":") && parser_accept(parser, ":")) {
                parameter->test = py_parse_element(parser);
            }
            if (parser_accept(parser, "=")) {
                parameter->left =
                    str_equal(closing, "]") ? py_parse_element(parser) : py_parse_test(parser);
            }
            VEC_PUSH(parser->arena, *parameters, parser_close(parser, parameter));
        }
        if (!parser_accept(parser, ",")) {
            break;
        }
    }
    expect_closing(parser, closing);
}

static PyNode *parse_conditional(Parser *parser) {
    size_t start = parser_offset(parser);
    if (parser_at(parser, "lambda")) {
        PyNode *lambda = parser_open_token(parser, PY_LAMBDA);
        lambda->text = "lambda";
        py_parse_parameters(parser, &lambda->items, ":");
        PyScope *outer = parser_enter_scope(parser, lambda);
        lambda->body = py_parse_test(parser);
        parser_leave_scope(parser, outer);
        return parser_close(parser, lambda);
    }
    PyNode *node = parse_or(parser);
    if (parser->in_pattern && parser_at(parser, "as")) {
        node = open_infix(parser, PY_AS, start, node);
        node->right = parse_atom(parser);
        parser_close(parser, node);
    } else if (!parser->in_pattern && parser_at(parser, "if")) {
        node = open_infix(parser, PY_CONDITIONAL, start, node);
        node->test = parse_or(parser);
        parser_expect(parser, "else");
        node->right = py_parse_test(parser);
        parser_close(parser, node);
    }
    return node;
}

/* Most operands are one name or number, which need not go down through every level. */
static bool at_lone_atom(const Parser *parser) {
    Token after = parser_peek(parser, 1);
    return (parser_at_kind(parser, TOKEN_NAME) || parser_at_kind(parser, TOKEN_NUMBER)) &&
           (after.first == ',' || after.first == ')' || after.kind == TOKEN_END);
}

PyNode *py_parse_test(Parser *parser) {
    return at_lone_atom(parser) ? parse_atom(parser) : nested(parser, parse_conditional);
}

PyNode *py_parse_element(Parser *parser) {
    if (parser_at(parser, "*")) {
        return prefixed(parser, PY_STAR, py_parse_test);
    }
    PyNode *node = py_parse_test(parser);
    if (node->kind != PY_NAME || !parser_at(parser, ":=")) {
        return node;
    }
    parser_bind(parser, node->text);
    node = open_infix(parser, PY_WALRUS, node->span.start, node);
    node->right = py_parse_test(parser);
    return parser_close(parser, node);
}

PyNode *py_parse_elements(Parser *parser) {
    if (!parser_at(parser, "yield")) {
        return comma_separated(parser, py_parse_element);
    }
    PyNode *node = parser_open_token(parser, PY_YIELD);
    parser->saw_yield = true;
    node->op = parser_accept(parser, "from") ? OP_STAR : OP_NONE;
    if (node->op == OP_STAR || parser_at_expression(parser)) {
        node->left = comma_separated(parser, py_parse_element);
    }
    return parser_close(parser, node);
}

PyNode *py_parse_target(Parser *parser) {
    return parser_at(parser, "*") ? prefixed(parser, PY_STAR, parse_primary)
                                  : parse_primary(parser);
}

PyNode *py_parse_targets(Parser *parser) {
    return comma_separated(parser, py_parse_target);
}
