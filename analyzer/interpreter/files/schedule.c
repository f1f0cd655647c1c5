/*
 * Importing a file runs it from the top, once for each part of the sizes. Most statements there
 * only define a name, and give the same value whenever they run. Those are deferred until the name
 * is read, so that a run costs what it uses and not what the file holds:
 *
 *     SIDE = 8                      deferred: a constant that is bound once
 *     def cut(x, side=SIDE): ...    deferred: its default is such a constant
 *     SIZES = {"side": SIDE}        deferred: whatever changes it has to read it first
 *     FIRST = SIZES["side"]         active: the dict may change further down
 *     setup()                       active
 */
#include <string.h>

#include "analyzer/interpreter/files/module.h"

bool module_is_library(const char *name) {
    static const char LIBRARIES[] =
        "torch numpy einops math itertools functools operator collections typing dataclasses enum "
        "abc contextlib copy numbers warnings logging os sys re time random json argparse pathlib "
        "types threading datetime gc keyword traceback platform io string uuid timeit "
        "inspect importlib builtins __future__ typing_extensions torchvision mullion";
    char first[32] = {0};
    size_t length = strcspn(name, ".");
    return length > 0 && length < sizeof first && str_lists(LIBRARIES, memcpy(first, name, length));
}

typedef struct {
    Arena *arena;
    Module *module;
    const PyNode *statement;
    bool settled;   /* nothing seen so far depends on when it runs */
    bool has_hooks; /* a class of this file is told of its subclasses */
} Scheduler;

/* The only statement that binds the name, or NULL. */
static Definition *sole_definition(const Scheduler *scheduler, const char *name) {
    bool unsure = false;
    const Module *module = scheduler->module;
    if (py_names_count(&module->tree->scope->bound, name) != 1) {
        return NULL;
    }
    const Definition *found = module_find(module, name, SIZE_MAX, &unsure);
    return found && !unsure && !found->conditional ? (Definition *)found : NULL;
}

static bool visit_immutable(void *context, const PyNode *node) {
    *(bool *)context &= node->kind <= PY_TUPLE || node->kind == PY_UNARY || node->kind == PY_BINARY;
    return true;
}

static bool is_library_name(const Scheduler *scheduler, const PyNode *node) {
    while (node->kind == PY_ATTRIBUTE) {
        node = node->left;
    }
    if (node->kind != PY_NAME) {
        return false;
    }
    if (py_names_count(&scheduler->module->tree->scope->bound, node->text) == 0) {
        return scheduler->module->star_imports.count == 0 &&
               !str_lists("setattr delattr globals vars locals exec eval", node->text);
    }
    const Definition *found = sole_definition(scheduler, node->text);
    return found && found->node->kind == PY_ALIAS && module_is_library(found->node->left->text);
}

/* Whether the name means the same from this statement on, whatever runs. */
static bool is_steady(const Scheduler *scheduler, const PyNode *name) {
    const Definition *found = sole_definition(scheduler, name->text);
    if (!found || !found->deferred) {
        return is_library_name(scheduler, name);
    }
    bool immutable = found->node->kind != PY_ALIAS || is_library_name(scheduler, name);
    if (found->node->kind == PY_ASSIGN) {
        py_walk(scheduler->arena, found->node->right, visit_immutable, &immutable);
    }
    return immutable;
}

static bool visit_expression(void *context, const PyNode *node) {
    Scheduler *scheduler = context;
    if (node->kind == PY_NAME) {
        scheduler->settled &= is_steady(scheduler, node);
    } else if (node->kind == PY_ATTRIBUTE) {
        scheduler->settled &= is_library_name(scheduler, node);
        return false;
    } else if (node->kind == PY_CALL) {
        scheduler->settled &= is_library_name(scheduler, node->left);
    } else if (node->kind == PY_WALRUS || node->kind == PY_LAMBDA) {
        scheduler->settled = false;
    }
    return scheduler->settled;
}

static void check_expression(Scheduler *scheduler, const PyNode *node) {
    if (node) {
        py_walk(scheduler->arena, node, visit_expression, scheduler);
    }
}

static void check_decorators(Scheduler *scheduler, const PyNode *node) {
    for (size_t i = 0; node->left && i < node->left->items.count; i++) {
        const PyNode *decorator = node->left->items.items[i];
        scheduler->settled &= decorator->kind == PY_CALL || is_library_name(scheduler, decorator);
        check_expression(scheduler, decorator);
    }
}

static void check_base(Scheduler *scheduler, const PyNode *base) {
    const Definition *found = base->kind == PY_NAME ? sole_definition(scheduler, base->text) : NULL;
    if (found) {
        scheduler->settled &= !scheduler->has_hooks;
    } else {
        check_expression(scheduler, base);
    }
}

/* Looks at what runs when the statement does: not at the bodies of functions. */
static void check_statement(Scheduler *scheduler, const PyNode *node) {
    switch (node->kind) {
    case PY_FUNCTION:
        check_decorators(scheduler, node);
        for (size_t i = 0; i < node->items.count; i++) {
            check_expression(scheduler, node->items.items[i]->left);
        }
        break;
    case PY_CLASS:
        check_decorators(scheduler, node);
        for (size_t i = 0; i < node->items.count; i++) {
            check_base(scheduler, node->items.items[i]);
        }
        for (size_t i = 0; i < node->body->items.count && scheduler->settled; i++) {
            check_statement(scheduler, node->body->items.items[i]);
        }
        scheduler->has_hooks |= py_names_count(&node->scope->bound, "__init_subclass__") > 0;
        break;
    case PY_ASSIGN:
        scheduler->settled &= node->items.count == 1 && node->items.items[0]->kind == PY_NAME;
        check_expression(scheduler, node->right);
        break;
    default:
        scheduler->settled &=
            node->kind == PY_PASS || node->kind == PY_STRING || node->kind == PY_ELLIPSIS;
    }
}

static bool defer(const Scheduler *scheduler, const char *name) {
    Definition *definition = sole_definition(scheduler, name);
    if (definition) {
        definition->deferred = true;
    }
    return definition != NULL;
}

/* One of the project stays active even so, because the file that it names may have to run. */
static bool defer_import(Scheduler *scheduler, const PyNode *node) {
    bool all = true;
    for (size_t i = 0; i < node->items.count; i++) {
        const PyNode *alias = node->items.items[i];
        all &= !str_equal(alias->text, "*") && defer(scheduler, alias->text) &&
               module_is_library(alias->left->text);
    }
    return all;
}

static bool defer_statement(Scheduler *scheduler, const PyNode *node) {
    if (node->kind == PY_IMPORT) {
        return defer_import(scheduler, node);
    }
    scheduler->settled = true;
    check_statement(scheduler, node);
    if (!scheduler->settled || node->kind == PY_PASS || node->kind < PY_MODULE) {
        return scheduler->settled;
    }
    return defer(scheduler, node->kind == PY_ASSIGN ? node->items.items[0]->text : node->text);
}

static bool visit_star_import(void *context, const PyNode *node) {
    Scheduler *scheduler = context;
    if (node->kind == PY_ALIAS && str_equal(node->text, "*")) {
        VEC_PUSH(scheduler->arena, scheduler->module->star_imports, node);
    }
    return node->kind >= PY_MODULE && node->kind != PY_FUNCTION && node->kind != PY_CLASS;
}

/* Whether the expression starts with a name from another file of the project. */
static bool is_imported(const Module *module, const PyNode *node) {
    while (node->kind == PY_ATTRIBUTE || node->kind == PY_SUBSCRIPT || node->kind == PY_CALL) {
        node = node->left;
    }
    bool unsure = false;
    const Definition *found =
        node->kind == PY_NAME ? module_find(module, node->text, SIZE_MAX, &unsure) : NULL;
    return found ? found->node->kind == PY_ALIAS && !module_is_library(found->node->left->text)
                 : module->star_imports.count > 0;
}

static void check_target(void *context, const PyNode *target) {
    Module *module = context;
    module->reaches_out |= target->kind != PY_NAME && is_imported(module, target);
}

/* Decorators, assignments to attributes and items, and calls whose result is not kept. */
static bool visit_outreach(void *context, const PyNode *node) {
    Scheduler *scheduler = context;
    Module *module = scheduler->module;
    bool defines = node->kind == PY_FUNCTION || node->kind == PY_CLASS;
    for (size_t i = 0; defines && node->left && i < node->left->items.count; i++) {
        module->reaches_out |= is_imported(module, node->left->items.items[i]);
    }
    for (size_t i = 0; node->kind == PY_ASSIGN && i < node->items.count; i++) {
        py_each_target(node->items.items[i], check_target, module);
    }
    for (size_t i = 0; node->kind == PY_BLOCK && i < node->items.count; i++) {
        const PyNode *inner = node->items.items[i];
        module->reaches_out |= inner->kind == PY_CALL && !is_library_name(scheduler, inner->left);
    }
    module->reaches_out |= node->kind == PY_AUGMENT && is_imported(module, node->left);
    module->reaches_out |= node->kind == PY_CALL && node == scheduler->statement &&
                           !is_library_name(scheduler, node->left);
    return node->kind >= PY_MODULE && !defines && !statement_is_main_guard(node);
}

static void schedule(Arena *arena, Module *module) {
    Scheduler scheduler = {.arena = arena, .module = module};
    py_walk(arena, module->tree->body, visit_star_import, &scheduler);
    for (size_t i = 0; i < module->tree->body->items.count; i++) {
        scheduler.statement = module->tree->body->items.items[i];
        if (!defer_statement(&scheduler, scheduler.statement)) {
            VEC_PUSH(arena, module->active, scheduler.statement);
            py_walk(arena, scheduler.statement, visit_outreach, &scheduler);
        }
    }
}

const Module *module_parse(Arena *arena, const Source *source, Error *error) {
    Module *module = module_index(arena, source, error);
    if (module) {
        schedule(arena, module);
    }
    return module;
}
