/* Statements. The tokenizer's limit on indentation bounds the recursion here. */
#include "analyzer/python/parser.h"

#include <string.h>

static PyNode *parse_suite(Parser *parser);

/* `import a.b` binds `a`; `import a.b as c` and `from a import b as c` bind `c` to "a.b". */
static void limit_module_name(Parser *parser, const Text *name) {
    if (name->length > PY_MAX_NAME_BYTES) {
        parser_fail(parser, "the name of this module is too long");
    }
}

static const char *parse_module_name(Parser *parser) {
    Text name = {.arena = parser->arena};
    text_add(&name, parser_name(parser));
    while (parser_accept(parser, ".")) {
        text_add_format(&name, ".%s", parser_name(parser));
    }
    limit_module_name(parser, &name);
    return text_string(&name);
}

static PyNode *parse_alias(Parser *parser, const char *package) {
    PyNode *alias = parser_open(parser, PY_ALIAS, parser_offset(parser));
    PyNode *meaning = parser_open(parser, PY_STRING, alias->span.start);
    PyNode *module = parser_open(parser, PY_STRING, alias->span.start);
    const char *name = package && parser_accept(parser, "*") ? "*" : parse_module_name(parser);
    module->text = package ? package : name;
    if (parser_accept(parser, "as")) {
        alias->text = parser_name(parser);
    } else {
        name = str_copy(parser->arena, name, strcspn(name, "."));
        alias->text = name;
    }
    meaning->text = name;
    if (package) {
        const char *dot = str_ends_with(package, ".") ? "" : ".";
        meaning->text = str_format(parser->arena, "%s%s%s", package, dot, name);
        alias->op = OP_IN;
    }
    parser_bind(parser, alias->text);
    alias->left = parser_close(parser, meaning);
    alias->right = parser_close(parser, module);
    return parser_close(parser, alias);
}

static void parse_aliases(Parser *parser, PyNode *node, const char *package) {
    do {
        VEC_PUSH(parser->arena, node->items, parse_alias(parser, package));
    } while (parser_accept(parser, ",") && !parser_at(parser, ")"));
}

static void parse_import(Parser *parser, PyNode *node) {
    parse_aliases(parser, node, NULL);
}

static void parse_from(Parser *parser, PyNode *node) {
    Text package = {.arena = parser->arena};
    while (parser_at(parser, ".") || parser_at(parser, "...")) {
        text_add(&package, parser_at(parser, ".") ? "." : "...");
        parser_take(parser);
    }
    if (package.length == 0 || !parser_at(parser, "import")) {
        text_add(&package, parse_module_name(parser));
    }
    limit_module_name(parser, &package);
    parser_expect(parser, "import");
    bool bracketed = parser_accept(parser, "(");
    parse_aliases(parser, node, text_string(&package));
    if (bracketed) {
        parser_expect(parser, ")");
    }
}

static void parse_operand(Parser *parser, PyNode *node) {
    if (parser_at_expression(parser) || node->kind == PY_DELETE) {
        node->left = py_parse_elements(parser);
    }
    if (node->kind == PY_DELETE) {
        parser_bind_targets(parser, node->left);
    }
    if (node->kind == PY_RAISE && parser_accept(parser, "from")) {
        py_parse_test(parser);
    }
}

static void parse_assert(Parser *parser, PyNode *node) {
    node->test = py_parse_test(parser);
    if (parser_accept(parser, ",")) {
        node->left = py_parse_test(parser);
    }
}

static void parse_declaration(Parser *parser, PyNode *node, PyNames *names) {
    node->left = py_parse_targets(parser);
    bool several = node->left->kind == PY_TUPLE;
    for (size_t i = 0; i < (several ? node->left->items.count : 1); i++) {
        const PyNode *name = several ? node->left->items.items[i] : node->left;
        if (name->kind == PY_NAME) {
            VEC_PUSH(parser->arena, *names, name->text);
        } else {
            parser_fail_at(parser, name->span, "expected a name");
        }
    }
}

static void parse_global(Parser *parser, PyNode *node) {
    parse_declaration(parser, node, &parser->scope->global);
}

static void parse_nonlocal(Parser *parser, PyNode *node) {
    parse_declaration(parser, node, &parser->scope->nonlocal);
}

static bool is_target(const PyNode *node) {
    if (node->kind == PY_TUPLE || node->kind == PY_LIST) {
        for (size_t i = 0; i < node->items.count; i++) {
            const PyNode *item = node->items.items[i];
            if (!is_target(item->kind == PY_STAR ? item->left : item)) {
                return false;
            }
        }
        return true;
    }
    return node->kind == PY_NAME || node->kind == PY_ATTRIBUTE || node->kind == PY_SUBSCRIPT;
}

static const PyNode *checked_target(Parser *parser, const PyNode *node) {
    if (!is_target(node)) {
        parser_fail_at(parser, node->span, "this cannot be assigned to");
    }
    parser_bind_targets(parser, node);
    return node;
}

static PyOperator augmented_operator(const Parser *parser) {
    Token token = parser_peek(parser, 0);
    if (token.kind != TOKEN_SYMBOL || token.end - token.start < 2 ||
        parser->excerpt->text[token.end - 1] != '=') {
        return OP_NONE;
    }
    token.end--;
    for (PyOperator op = OP_ADD; op <= OP_BIT_XOR; op++) {
        if (parser_token_is(parser, token, py_operator_text(op))) {
            return op;
        }
    }
    return OP_NONE;
}

static PyNode *parse_assignment_or_expression(Parser *parser) {
    size_t start = parser_offset(parser);
    PyNode *value = py_parse_elements(parser);
    PyOperator op = augmented_operator(parser);
    if (op != OP_NONE) {
        PyNode *node = parser_open_token(parser, PY_AUGMENT);
        node->span.start = start;
        node->op = op;
        node->left = checked_target(parser, value);
        node->right = py_parse_elements(parser);
        return parser_close(parser, node);
    }
    if (!parser_at(parser, ":") && !parser_at(parser, "=")) {
        return value;
    }
    PyNode *node = parser_open(parser, PY_ASSIGN, start);
    if (parser_accept(parser, ":")) {
        node->left = value;
        node->test = py_parse_test(parser);
        if (!parser_at(parser, "=")) {
            checked_target(parser, value);
        }
    }
    while (parser_accept(parser, "=")) {
        VEC_PUSH(parser->arena, node->items, checked_target(parser, value));
        value = py_parse_elements(parser);
    }
    node->right = value;
    node->kind = node->items.count > 0 ? PY_ASSIGN : PY_PASS;
    return parser_close(parser, node);
}

static void skip_type_parameters(Parser *parser) {
    PyNodes ignored = {0};
    if (parser_accept(parser, "[")) {
        py_parse_parameters(parser, &ignored, "]");
    }
}

static void parse_type_alias(Parser *parser, PyNode *node) {
    node->text = parser_name(parser);
    skip_type_parameters(parser);
    parser_expect(parser, "=");
    py_parse_test(parser);
}

typedef struct {
    const char *keyword;
    PyKind kind;
    void (*parse_rest)(Parser *parser, PyNode *node);
} StatementForm;

static PyNode *parse_form(Parser *parser, const StatementForm *form) {
    PyNode *node = parser_open_token(parser, form->kind);
    if (form->parse_rest) {
        form->parse_rest(parser, node);
    }
    return parser_close(parser, node);
}

static PyNode *parse_simple(Parser *parser) {
    static const StatementForm TYPE_ALIAS = {"type", PY_PASS, parse_type_alias};
    static const StatementForm FORMS[] = {
        {"return", PY_RETURN, parse_operand},
        {"raise", PY_RAISE, parse_operand},
        {"del", PY_DELETE, parse_operand},
        {"assert", PY_ASSERT, parse_assert},
        {"import", PY_IMPORT, parse_import},
        {"from", PY_IMPORT, parse_from},
        {"global", PY_GLOBAL, parse_global},
        {"nonlocal", PY_GLOBAL, parse_nonlocal},
        {"pass", PY_PASS, NULL},
        {"break", PY_BREAK, NULL},
        {"continue", PY_CONTINUE, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        if (parser_at(parser, FORMS[i].keyword)) {
            return parse_form(parser, &FORMS[i]);
        }
    }
    if (parser_at(parser, TYPE_ALIAS.keyword) && parser_peek(parser, 1).kind == TOKEN_NAME) {
        return parse_form(parser, &TYPE_ALIAS);
    }
    return parse_assignment_or_expression(parser);
}

static void parse_simple_line(Parser *parser, PyNode *block) {
    do {
        VEC_PUSH(parser->arena, block->items, parse_simple(parser));
    } while (parser_accept(parser, ";") && !parser_at_kind(parser, TOKEN_NEWLINE));
    if (!parser_accept_kind(parser, TOKEN_NEWLINE)) {
        parser_fail(parser, "expected an operator, or the end of the line");
    }
}

static PyNode *parse_else(Parser *parser) {
    return parser_accept(parser, "else") ? parse_suite(parser) : NULL;
}

/* Also `while`. An `elif` is an `if` in the `otherwise` of the one before. */
static void parse_if(Parser *parser, PyNode *node) {
    for (;;) {
        node->test = py_parse_element(parser);
        node->body = parse_suite(parser);
        parser_close(parser, node);
        if (node->kind != PY_IF || !parser_at(parser, "elif")) {
            break;
        }
        PyNode *next = parser_open_token(parser, PY_IF);
        node->otherwise = next;
        node = next;
    }
    node->otherwise = parse_else(parser);
}

static void parse_for(Parser *parser, PyNode *node) {
    node->left = checked_target(parser, py_parse_targets(parser));
    parser_expect(parser, "in");
    node->right = py_parse_elements(parser);
    node->body = parse_suite(parser);
    node->otherwise = parse_else(parser);
}

/* Whether the next token opens brackets around the items of a `with`, not around an expression. */
static bool at_bracketed_items(const Parser *parser) {
    int depth = 0;
    for (size_t ahead = 0; parser_at(parser, "("); ahead++) {
        Token token = parser_peek(parser, ahead);
        depth += parser_token_is(parser, token, "(") - parser_token_is(parser, token, ")");
        if (depth == 0 || parser_token_is(parser, token, "as")) {
            return depth > 0;
        }
    }
    return false;
}

static void parse_with(Parser *parser, PyNode *node) {
    bool bracketed = at_bracketed_items(parser) && parser_accept(parser, "(");
    do {
        PyNode *item = parser_open(parser, PY_AS, parser_offset(parser));
        item->left = py_parse_test(parser);
        if (parser_accept(parser, "as")) {
            item->right = checked_target(parser, py_parse_target(parser));
        }
        VEC_PUSH(parser->arena, node->items, parser_close(parser, item));
    } while (parser_accept(parser, ",") && !parser_at(parser, ")"));
    if (bracketed) {
        parser_expect(parser, ")");
    }
    node->body = parse_suite(parser);
}

static void parse_except(Parser *parser, PyNode *node) {
    node->op = parser_accept(parser, "*") ? OP_STAR : OP_NONE;
    if (!parser_at(parser, ":")) {
        node->left = py_parse_elements(parser);
    }
    if (parser_accept(parser, "as")) {
        node->text = parser_identifier(parser);
        parser_bind(parser, node->text);
    }
    node->body = parse_suite(parser);
}

static void parse_try(Parser *parser, PyNode *node) {
    static const StatementForm EXCEPT = {"except", PY_EXCEPT, parse_except};
    node->body = parse_suite(parser);
    while (parser_at(parser, EXCEPT.keyword)) {
        VEC_PUSH(parser->arena, node->items, parse_form(parser, &EXCEPT));
    }
    node->otherwise = parse_else(parser);
    if (node->items.count == 0 || parser_at(parser, "finally")) {
        parser_expect(parser, "finally");
        node->right = parse_suite(parser);
    }
}

static void parse_function(Parser *parser, PyNode *node) {
    node->pivot = parser_offset(parser);
    node->text = parser_identifier(parser);
    parser_bind(parser, node->text);
    skip_type_parameters(parser);
    parser_expect(parser, "(");
    py_parse_parameters(parser, &node->items, ")");
    if (parser_accept(parser, "->")) {
        py_parse_test(parser);
    }
    bool outer_yields = parser->saw_yield;
    parser->saw_yield = false;
    PyScope *outer = parser_enter_scope(parser, node);
    node->body = parse_suite(parser);
    parser_leave_scope(parser, outer);
    node->op = parser->saw_yield ? OP_YIELDS : OP_NONE;
    parser->saw_yield = outer_yields;
}

static void parse_class(Parser *parser, PyNode *node) {
    node->pivot = parser_offset(parser);
    node->text = parser_identifier(parser);
    parser_bind(parser, node->text);
    skip_type_parameters(parser);
    if (parser_accept(parser, "(")) {
        py_parse_arguments(parser, &node->items);
    }
    const char *outer_class = parser->class_name;
    PyScope *outer = parser_enter_scope(parser, node);
    parser->class_name = node->text;
    node->body = parse_suite(parser);
    parser->class_name = outer_class;
    parser_leave_scope(parser, outer);
}

static void expect_indent(Parser *parser) {
    if (!parser_accept_kind(parser, TOKEN_INDENT)) {
        parser_fail(parser, "expected an indented block");
    }
}

static void parse_case(Parser *parser, PyNode *node) {
    parser->in_pattern = true;
    node->left = py_parse_elements(parser);
    parser->in_pattern = false;
    parser_bind_captures(parser, node->left);
    if (parser_accept(parser, "if")) {
        node->test = py_parse_element(parser);
    }
    node->body = parse_suite(parser);
}

static void parse_match(Parser *parser, PyNode *node) {
    static const StatementForm CASE = {"case", PY_CASE, parse_case};
    node->left = py_parse_elements(parser);
    parser_expect(parser, ":");
    parser_accept_kind(parser, TOKEN_NEWLINE);
    expect_indent(parser);
    while (parser_at(parser, CASE.keyword)) {
        VEC_PUSH(parser->arena, node->items, parse_form(parser, &CASE));
    }
    if (!parser_accept_kind(parser, TOKEN_DEDENT)) {
        parser_expect(parser, CASE.keyword);
    }
}

/* `match` is a keyword only on a line that ends with a colon. */
static bool line_ends_with_colon(const Parser *parser) {
    size_t ahead = 0;
    while (parser_peek(parser, ahead + 1).kind > TOKEN_NEWLINE) {
        ahead++;
    }
    return parser_token_is(parser, parser_peek(parser, ahead), ":");
}

static PyNode *parse_decorators(Parser *parser) {
    PyNode *decorators = parser_open(parser, PY_TUPLE, parser_offset(parser));
    while (parser_accept(parser, "@")) {
        VEC_PUSH(parser->arena, decorators->items, py_parse_element(parser));
        if (!parser_accept_kind(parser, TOKEN_NEWLINE)) {
            parser_fail(parser, "expected the end of the line");
        }
    }
    return parser_close(parser, decorators);
}

static PyNode *parse_compound(Parser *parser) {
    static const StatementForm FORMS[] = {
        {"def", PY_FUNCTION, parse_function},
        {"class", PY_CLASS, parse_class},
        {"if", PY_IF, parse_if},
        {"while", PY_WHILE, parse_if},
        {"for", PY_FOR, parse_for},
        {"with", PY_WITH, parse_with},
        {"try", PY_TRY, parse_try},
        {"match", PY_MATCH, parse_match},
    };
    PyNode *decorators = parser_at(parser, "@") ? parse_decorators(parser) : NULL;
    bool is_async = parser_accept(parser, "async");
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        bool defines = FORMS[i].kind == PY_FUNCTION || FORMS[i].kind == PY_CLASS;
        if (parser_at(parser, FORMS[i].keyword) && (defines || !decorators) &&
            (FORMS[i].kind != PY_MATCH || line_ends_with_colon(parser))) {
            PyNode *node = parse_form(parser, &FORMS[i]);
            node->left = defines ? decorators : node->left;
            node->op = is_async ? OP_ASYNC : node->op;
            return node;
        }
    }
    if (decorators || is_async) {
        parser_expect(parser, "def");
    }
    return NULL;
}

PyNode *py_parse_statements(Parser *parser) {
    PyNode *block = parser_open(parser, PY_BLOCK, parser_offset(parser));
    while (!parser_at_kind(parser, TOKEN_END) && !parser_at_kind(parser, TOKEN_DEDENT)) {
        if (parser_at_kind(parser, TOKEN_INDENT)) {
            parser_fail(parser, "this line is indented more than the one above it");
        }
        const PyNode *compound = parse_compound(parser);
        if (compound) {
            VEC_PUSH(parser->arena, block->items, compound);
        } else {
            parse_simple_line(parser, block);
        }
    }
    return parser_close(parser, block);
}

static PyNode *parse_suite(Parser *parser) {
    parser_expect(parser, ":");
    if (!parser_accept_kind(parser, TOKEN_NEWLINE)) {
        PyNode *block = parser_open(parser, PY_BLOCK, parser_offset(parser));
        parse_simple_line(parser, block);
        return parser_close(parser, block);
    }
    expect_indent(parser);
    PyNode *block = py_parse_statements(parser);
    parser_accept_kind(parser, TOKEN_DEDENT);
    return block;
}
