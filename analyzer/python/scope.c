/* Which names each function binds. Python settles that from the text, before anything runs. */
#include "analyzer/python/parser.h"

#include <stdlib.h>
#include <string.h>

PyScope *parser_enter_scope(Parser *parser, PyNode *node) {
    PyScope *outer = parser->scope;
    node->scope = parser->scope = ARENA_NEW(parser->arena, PyScope);
    for (size_t i = 0; node->kind != PY_CLASS && i < node->items.count; i++) {
        parser_bind(parser, node->items.items[i]->text);
    }
    return outer;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void sort_names(PyNames *names) {
    if (names->count > 1) {
        qsort((void *)names->items, names->count, sizeof *names->items, compare_names);
    }
}

void parser_leave_scope(Parser *parser, PyScope *outer) {
    sort_names(&parser->scope->bound);
    sort_names(&parser->scope->global);
    sort_names(&parser->scope->nonlocal);
    parser->scope = outer;
}

void parser_bind(Parser *parser, const char *name) {
    if (parser->scope) {
        VEC_PUSH(parser->arena, parser->scope->bound, name);
    }
}

static void bind_target(void *parser, const PyNode *target) {
    if (target->kind == PY_NAME) {
        parser_bind(parser, target->text);
    }
}

void parser_bind_targets(Parser *parser, const PyNode *target) {
    py_each_target(target, bind_target, parser);
}

static bool bind_capture(void *parser, const PyNode *node) {
    if (node->kind == PY_NAME && !str_equal(node->text, "_")) {
        parser_bind(parser, node->text);
    }
    for (size_t i = 0; node->kind == PY_CALL && i < node->items.count; i++) {
        parser_bind_captures(parser, node->items.items[i]);
    }
    return node->kind != PY_ATTRIBUTE && node->kind != PY_CALL;
}

void parser_bind_captures(Parser *parser, const PyNode *pattern) {
    py_walk(parser->arena, pattern, bind_capture, parser);
}

const char *parser_identifier(Parser *parser) {
    const char *name = parser_name(parser);
    if (!parser->class_name || !str_starts_with(name, "__") || str_ends_with(name, "__")) {
        return name;
    }
    const char *owner = parser->class_name + strspn(parser->class_name, "_");
    return owner[0] ? str_format(parser->arena, "_%s%s", owner, name) : name;
}
