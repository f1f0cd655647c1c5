#include "analyzer/discover/outline.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_BASES = 16 /* that are searched for one method; a class may name itself as a base */
};

const char *called_name(const PyNode *node) {
    bool is_named =
        node->kind == PY_CALL && (node->left->kind == PY_NAME || node->left->kind == PY_ATTRIBUTE);
    return is_named ? node->left->text : "";
}

PyNodes listed_arguments(const PyNode *call) {
    const PyNode *last = call->items.count ? call->items.items[call->items.count - 1] : call;
    last = last->kind == PY_KEYWORD ? last->left : last;
    return last->kind == PY_TUPLE || last->kind == PY_LIST ? last->items : call->items;
}

bool is_self(const PyNode *node) {
    return node->kind == PY_NAME && str_lists("self cls", node->text);
}

bool is_decorated(const PyNode *function, const char *decorator) {
    for (size_t i = 0; function->left && i < function->left->items.count; i++) {
        const PyNode *item = function->left->items.items[i];
        if (item->kind == PY_NAME && str_equal(item->text, decorator)) {
            return true;
        }
    }
    return false;
}

Span name_span(const PyNode *function) {
    return (Span){function->span.source, function->pivot, function->pivot + strlen(function->text)};
}

typedef struct {
    Arena *arena;
    PyKind kind;
    PyNodes found;
} Gathering;

static bool gather(void *context, const PyNode *node) {
    Gathering *gathering = context;
    if (node->kind == gathering->kind) {
        VEC_PUSH(gathering->arena, gathering->found, node);
    }
    return gathering->kind < PY_MODULE || node->kind >= PY_MODULE;
}

PyNodes nodes_of_kind(Arena *arena, const PyNode *root, PyKind kind) {
    Gathering gathering = {arena, kind, {0}};
    py_walk(arena, root, gather, &gathering);
    return gathering.found;
}

typedef struct {
    Arena *arena;
    Outline *outline;
} Lister;

static void add_callable(Lister *listing, const PyNode *function, const PyNode *owner) {
    Arena *arena = listing->arena;
    Callable *callable = ARENA_NEW(arena, Callable);
    *callable = (Callable){.name = function->text, .function = function, .owner = owner};
    if (owner) {
        callable->name = str_format(arena, "%s.%s", owner->text, function->text);
    }
    VEC_PUSH(arena, listing->outline->callables, callable);
    VEC_PUSH(arena, listing->outline->entries, {callable->name, function, callable});
}

static bool list_top_level(void *context, const PyNode *node) {
    Lister *listing = context;
    if (node->kind == PY_IF && node->test->kind == PY_COMPARE &&
        node->test->left->kind == PY_NAME && str_equal(node->test->left->text, "__name__")) {
        return false;
    }
    if (node->kind == PY_FUNCTION) {
        add_callable(listing, node, NULL);
    } else if (node->kind == PY_CLASS || node->kind == PY_ALIAS) {
        VEC_PUSH(listing->arena, listing->outline->entries, {node->text, node, NULL});
    }
    for (size_t i = 0; node->kind == PY_CLASS && i < node->body->items.count; i++) {
        if (node->body->items.items[i]->kind == PY_FUNCTION) {
            add_callable(listing, node->body->items.items[i], node);
        }
    }
    for (size_t i = 0; node->kind == PY_ASSIGN && i < node->items.count; i++) {
        if (node->items.items[i]->kind == PY_NAME) {
            VEC_PUSH(listing->arena, listing->outline->entries,
                     {node->items.items[i]->text, node, NULL});
        }
    }
    return node->kind >= PY_MODULE && node->kind != PY_FUNCTION && node->kind != PY_CLASS;
}

static int compare_entries(const void *a, const void *b) {
    const Entry *first = a, *second = b;
    size_t first_at = first->node->span.start, second_at = second->node->span.start;
    int order = strcmp(first->name, second->name);
    return order ? order : (first_at > second_at) - (first_at < second_at);
}

/* Of several with one name, the last. */
const Entry *outline_find(const Outline *outline, const char *name) {
    size_t low = 0;
    for (size_t high = outline->entries.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(outline->entries.items[middle].name, name) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool found = low > 0 && str_equal(outline->entries.items[low - 1].name, name);
    return found ? &outline->entries.items[low - 1] : NULL;
}

/* The class, then its bases in this file. */
static PyNodes lineage(const Outline *outline, Arena *arena, const PyNode *owner) {
    PyNodes classes = {0};
    if (owner) {
        VEC_PUSH(arena, classes, owner);
    }
    for (size_t i = 0; i < classes.count; i++) {
        const PyNodes bases = classes.items[i]->items;
        for (size_t k = 0; k < bases.count && classes.count < MOST_BASES; k++) {
            const Entry *base = bases.items[k]->kind == PY_NAME
                                    ? outline_find(outline, bases.items[k]->text)
                                    : NULL;
            if (base && base->node->kind == PY_CLASS) {
                VEC_PUSH(arena, classes, base->node);
            }
        }
    }
    return classes;
}

const Callable *outline_method(const Outline *outline, Arena *arena, const PyNode *owner,
                               const char *name) {
    PyNodes classes = lineage(outline, arena, owner);
    for (size_t i = 0; i < classes.count; i++) {
        const Entry *entry =
            outline_find(outline, str_format(arena, "%s.%s", classes.items[i]->text, name));
        if (entry) {
            return entry->callable;
        }
    }
    return NULL;
}

const Callable *outline_callee(const Outline *outline, Arena *arena, const PyNode *owner,
                               const PyNode *call) {
    const PyNode *callee = call->left;
    if (callee->kind == PY_ATTRIBUTE && is_self(callee->left)) {
        return outline_method(outline, arena, owner, callee->text);
    }
    const PyNode *root = callee->kind == PY_ATTRIBUTE ? callee->left : callee;
    const Entry *entry = root->kind == PY_NAME ? outline_find(outline, root->text) : NULL;
    if (entry && entry->node->kind == PY_CLASS) {
        return outline_method(outline, arena, entry->node,
                              root == callee ? "__init__" : callee->text);
    }
    return entry && root == callee ? entry->callable : NULL;
}

const PyNode *outline_attribute(const Outline *outline, Arena *arena, const PyNode *owner,
                                const char *name) {
    const Callable *init = outline_method(outline, arena, owner, "__init__");
    PyNodes assignments = init ? nodes_of_kind(arena, init->function, PY_ASSIGN) : (PyNodes){0};
    const PyNode *value = NULL;
    for (size_t i = 0; i < assignments.count; i++) {
        const PyNode *assignment = assignments.items[i];
        for (size_t k = 0; k < assignment->items.count; k++) {
            const PyNode *target = assignment->items.items[k];
            if (target->kind == PY_ATTRIBUTE && is_self(target->left) &&
                str_equal(target->text, name) && (!value || assignment->right->kind != PY_NONE)) {
                value = assignment->right;
            }
        }
    }
    return value;
}

Outline *outline_names(Arena *arena, const Module *module) {
    Outline *outline = ARENA_NEW(arena, Outline);
    outline->module = module;
    py_walk(arena, module->tree, list_top_level, &(Lister){arena, outline});
    if (outline->entries.count > 0) {
        qsort(outline->entries.items, outline->entries.count, sizeof(Entry), compare_entries);
    }
    return outline;
}
