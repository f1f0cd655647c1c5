#include "analyzer/interpreter/files/module.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    Module *module;
    const PyNode *statement; /* the one at the top level that is being indexed */
} Indexer;

static void define(Indexer *indexer, const char *name, const PyNode *node, bool conditional) {
    VEC_PUSH(indexer->arena, indexer->module->definitions, {name, node, conditional, false});
}

/* `a.b[0] = 1` and `a.append(1)` change `a`, if it is a constant of this file. */
static void define_change(Indexer *indexer, const PyNode *node) {
    const PyNode *root = node;
    while (root->kind == PY_ATTRIBUTE || root->kind == PY_SUBSCRIPT || root->kind == PY_CALL) {
        root = root->left;
    }
    if (root->kind == PY_NAME) {
        define(indexer, root->text, node, true);
    }
}

static void define_targets(Indexer *indexer, const PyNode *target, const PyNode *statement,
                           bool conditional) {
    if (target->kind == PY_NAME) {
        define(indexer, target->text, statement, conditional);
    } else if (target->kind == PY_STAR) {
        define_targets(indexer, target->left, statement, conditional);
    } else if (target->kind == PY_TUPLE || target->kind == PY_LIST) {
        for (size_t i = 0; i < target->items.count; i++) {
            define_targets(indexer, target->items.items[i], statement, conditional);
        }
    } else {
        define_change(indexer, target);
    }
}

bool statement_is_main_guard(const PyNode *node) {
    return node->kind == PY_IF && node->test->kind == PY_COMPARE && !node->otherwise &&
           node->test->items.items[0]->op == OP_EQUAL && node->test->left->kind == PY_NAME &&
           str_equal(node->test->left->text, "__name__");
}

static bool index_statement(void *context, const PyNode *node) {
    Indexer *indexer = context;
    bool conditional = node != indexer->statement;
    switch (node->kind) {
    case PY_FUNCTION:
    case PY_CLASS:
    case PY_ALIAS:
        define(indexer, node->text, node, conditional && indexer->statement->kind != PY_IMPORT);
        return false;
    case PY_ASSIGN:
        for (size_t i = 0; i < node->items.count; i++) {
            define_targets(indexer, node->items.items[i], node, conditional);
        }
        return false;
    case PY_AUGMENT:
    case PY_DELETE:
    case PY_FOR:
        define_targets(indexer, node->left, node, conditional);
        return node->kind == PY_FOR;
    case PY_CALL:
        if (node->left->kind == PY_ATTRIBUTE) {
            define_change(indexer, node);
        }
        return false;
    default:
        return node->kind >= PY_MODULE && !statement_is_main_guard(node);
    }
}

/* A function that declares a name global may have changed it by the time that it is read. */
static bool index_globals(void *context, const PyNode *node) {
    Indexer *indexer = context;
    if (node->kind == PY_GLOBAL) {
        define_targets(indexer, node->left, node, true);
    }
    return node->kind >= PY_MODULE;
}

static int compare_definitions(const void *a, const void *b) {
    const Definition *first = a;
    const Definition *second = b;
    int order = strcmp(first->name, second->name);
    size_t first_at = first->node->span.start;
    size_t second_at = second->node->span.start;
    return order ? order : (first_at > second_at) - (first_at < second_at);
}

static size_t first_definition(const Module *module, const char *name) {
    size_t low = 0;
    for (size_t high = module->definitions.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(module->definitions.items[middle].name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool leaves_alone(const Definition *next, const Definition *found) {
    PyKind kind = next->node->kind;
    bool is_change = kind < PY_MODULE;
    switch (found ? found->node->kind : PY_FUNCTION) {
    case PY_ALIAS: /* an import also stands against a fallback in `except` */
        return next->conditional;
    case PY_FUNCTION:
        return is_change;
    case PY_CLASS:
        return is_change && (kind != PY_ATTRIBUTE || str_starts_with(next->node->text, "__doc"));
    default:
        return false;
    }
}

const Definition *module_find(const Module *module, const char *name, size_t before, bool *unsure) {
    const Definition *found = NULL;
    bool declared_global = false;
    *unsure = false;
    for (size_t i = first_definition(module, name); i < module->definitions.count; i++) {
        const Definition *next = &module->definitions.items[i];
        PyKind kind = next->node->kind;
        if (!str_equal(next->name, name)) {
            break;
        }
        declared_global |= kind == PY_GLOBAL;
        if (next->node->span.start >= before || leaves_alone(next, found)) {
            continue;
        }
        bool defines = kind == PY_FUNCTION || kind == PY_CLASS || kind == PY_ALIAS;
        bool computes = kind == PY_ASSIGN || kind == PY_AUGMENT;
        *unsure = defines ? next->conditional && found && kind != PY_ALIAS
                          : next->conditional || !computes;
        found = next;
    }
    *unsure |= declared_global;
    return found;
}

static bool target_binds(const PyNode *target, PyKind kind, const char *name) {
    if (target->kind == PY_STAR) {
        return target_binds(target->left, kind, name);
    }
    for (size_t i = 0; i < target->items.count; i++) {
        if (target_binds(target->items.items[i], kind, name)) {
            return true;
        }
    }
    return target->kind == kind && str_equal(target->text, name);
}

bool statement_binds_attribute(const PyNode *statement, const char *name) {
    return statement->kind == PY_ASSIGN && target_binds(statement, PY_ATTRIBUTE, name);
}

bool statement_binds(const PyNode *statement, const char *name) {
    switch (statement->kind) {
    case PY_FUNCTION:
    case PY_CLASS:
        return str_equal(statement->text, name);
    case PY_ASSIGN:
        return target_binds(statement, PY_NAME, name);
    case PY_AUGMENT:
    case PY_FOR:
        return target_binds(statement->left, PY_NAME, name);
    default:
        return false;
    }
}

static void sort_definitions(Module *module) {
    Definition *definitions = module->definitions.items;
    if (definitions) {
        qsort(definitions, module->definitions.count, sizeof *definitions, compare_definitions);
    }
    for (size_t i = 0, run = 0; definitions && i < module->definitions.count; i++) {
        run = i > 0 && str_equal(definitions[i].name, definitions[i - 1].name) ? run + 1 : 1;
        module->most_definitions = run > module->most_definitions ? run : module->most_definitions;
    }
}

Module *module_index(Arena *arena, const Source *source, Error *error) {
    const PyNode *tree = py_parse_block(arena, excerpt_of_source(source), error);
    Module *module = ARENA_NEW(arena, Module);
    *module = (Module){.source = source, .tree = tree};
    if (!tree || !waivers_in_comments(arena, tree, &module->waivers, error)) {
        return NULL;
    }
    Indexer indexer = {arena, module, NULL};
    for (size_t i = 0; i < tree->body->items.count; i++) {
        indexer.statement = tree->body->items.items[i];
        py_walk(arena, indexer.statement, index_statement, &indexer);
        if (indexer.statement->kind == PY_IMPORT) {
            VEC_PUSH(arena, module->imports, indexer.statement);
        }
    }
    py_walk(arena, tree, index_globals, &indexer);
    sort_definitions(module);
    module->replaces_itself = strstr(source->text, "sys.modules[__name__] = ") != NULL;
    return module;
}
