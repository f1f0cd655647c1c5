#include "analyzer/python/tree.h"

#include <string.h>

Span py_span(const PyNode *node) {
    return node->span;
}

const char *py_operator_text(PyOperator op) {
    /* clang-format off */
    static const char *const TEXTS[OP_ASYNC + 1] = {
        [OP_ADD] = "+", [OP_SUBTRACT] = "-", [OP_STAR] = "*", [OP_DIVIDE] = "/",
        [OP_FLOOR_DIVIDE] = "//", [OP_MODULO] = "%", [OP_DOUBLE_STAR] = "**",
        [OP_MATRIX_MULTIPLY] = "@", [OP_SHIFT_LEFT] = "<<", [OP_SHIFT_RIGHT] = ">>",
        [OP_BIT_AND] = "&", [OP_BIT_OR] = "|", [OP_BIT_XOR] = "^", [OP_INVERT] = "~",
        [OP_NOT] = "not", [OP_AND] = "and", [OP_OR] = "or", [OP_EQUAL] = "==",
        [OP_NOT_EQUAL] = "!=", [OP_LESS] = "<", [OP_LESS_EQUAL] = "<=", [OP_GREATER] = ">",
        [OP_GREATER_EQUAL] = ">=", [OP_IN] = "in", [OP_NOT_IN] = "not in", [OP_IS] = "is",
        [OP_IS_NOT] = "is not",
    };
    /* clang-format on */
    return TEXTS[op];
}

static void push_present(Arena *arena, PyNodes *pending, const PyNode *node) {
    if (node) {
        VEC_PUSH(arena, *pending, node);
    }
}

/* A long sum or chain of calls is a deep tree, so the walk keeps its own stack. */
void py_walk(Arena *arena, const PyNode *root, bool (*visit)(void *context, const PyNode *node),
             void *context) {
    PyNodes pending = {0};
    VEC_PUSH(arena, pending, root);
    while (pending.count > 0) {
        const PyNode *node = pending.items[--pending.count];
        if (!visit(context, node)) {
            continue;
        }
        push_present(arena, &pending, node->otherwise);
        push_present(arena, &pending, node->body);
        push_present(arena, &pending, node->right);
        for (size_t i = node->items.count; i-- > 0;) {
            push_present(arena, &pending, node->items.items[i]);
        }
        push_present(arena, &pending, node->left);
        push_present(arena, &pending, node->test);
    }
}

const char *py_dotted_name(Arena *arena, const PyNode *node) {
    PyNodes attributes = {0};
    for (; node->kind == PY_ATTRIBUTE; node = node->left) {
        VEC_PUSH(arena, attributes, node);
    }
    if (node->kind != PY_NAME) {
        return NULL;
    }
    Text name = {.arena = arena};
    text_add(&name, node->text);
    while (attributes.count > 0) {
        text_add_format(&name, ".%s", attributes.items[--attributes.count]->text);
    }
    return text_string(&name);
}

void py_each_target(const PyNode *target, void (*visit)(void *context, const PyNode *target),
                    void *context) {
    if (target->kind == PY_STAR) {
        py_each_target(target->left, visit, context);
    } else if (target->kind == PY_TUPLE || target->kind == PY_LIST) {
        for (size_t i = 0; i < target->items.count; i++) {
            py_each_target(target->items.items[i], visit, context);
        }
    } else {
        visit(context, target);
    }
}

/* How many of the names have strcmp(each, name) < limit. */
static size_t count_below(const PyNames *names, const char *name, int limit) {
    size_t low = 0;
    for (size_t high = names->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(names->items[middle], name) < limit) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

size_t py_names_count(const PyNames *names, const char *name) {
    size_t first = count_below(names, name, 0);
    bool is_there = first < names->count && str_equal(names->items[first], name);
    return is_there ? count_below(names, name, 1) - first : 0;
}

typedef struct {
    Arena *arena;
    Span around; /* or no place, for all nodes */
    PyNodes nodes;
} NodeSearch;

static bool list_node(void *context, const PyNode *node) {
    NodeSearch *search = context;
    bool is_wanted = !search->around.source || span_holds(node->span, search->around);
    if (is_wanted) {
        VEC_PUSH(search->arena, search->nodes, node);
    }
    return is_wanted || node->kind == PY_MODULE || node->kind == PY_BLOCK;
}

/* The last one that starts at or before the offset, or else the first. */
static const PyNode *statement_at(PyNodes statements, size_t offset) {
    size_t low = 0;
    for (size_t high = statements.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (statements.items[middle]->span.start <= offset) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return statements.items[low];
}

PyNodes nodes_around(Arena *arena, const PyNode *root, Span span) {
    NodeSearch search = {arena, span, {0}};
    if (root->kind == PY_MODULE && span.source && root->body->items.count > 0) {
        list_node(&search, root);
        list_node(&search, root->body);
        root = statement_at(root->body->items, span.start);
    }
    py_walk(arena, root, list_node, &search);
    return search.nodes;
}

PyNodes nodes_of(Arena *arena, const PyNode *root) {
    return nodes_around(arena, root, (Span){0});
}
