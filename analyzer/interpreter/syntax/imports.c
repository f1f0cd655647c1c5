/*
 * Imports, and the global names of a file. A file runs when one of its names is first needed, and
 * at the import itself if it may change another file. Of its statements only the active ones run
 * then (schedule.c). A module that is not found stays a name, which matters only where it is used.
 */
#include <string.h>

#include "analyzer/base/paths.h"
#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/loops/loops.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

enum {
    MAX_STATEMENT_WORK =
        50000,               /* so that a table which the steps never read does not use up a run */
    MAX_CLASS_WORK = 400000, /* with the files of its bases and decorators */
    MAX_WORK_AHEAD = 200000, /* after which no file runs before its names are needed */
    MAX_READ_AHEAD = 1 << 20 /* bytes, after which no file is read just to see if it has to run */
};

typedef struct {
    const PyNode *node;
} Statement;

static bool is_too_long(const Eval *eval, const PyNode *node) {
    const PyNodes *known = &eval->program->modules->too_long;
    bool found = false;
    for (size_t i = 0; i < known->count; i++) {
        found |= known->items[i] == node;
    }
    return found;
}

static void run_statement(Eval *eval, void *context) {
    Value ignored;
    const PyNode *node = ((const Statement *)context)->node;
    int64_t allowance = node->kind == PY_CLASS ? MAX_CLASS_WORK : MAX_STATEMENT_WORK;
    eval->place.work_allowed = is_too_long(eval, node) ? 1 : eval->work + allowance;
    execute_body(eval, node, &ignored);
}

/* The spec may give what depends on the machine, or on calls that it does not make. */
static void take_parameters(Eval *eval, Namespace *space) {
    for (size_t i = 0; i < eval->place.visible_params && !eval->declaring; i++) {
        const char *name = eval->program->spec->params.items[i].name.text;
        const Value *bound = bindings_find(&space->env->variables, name);
        bool unsure = false;
        const Definition *found = module_find(space->env->module, name, SIZE_MAX, &unsure);
        bool is_unset =
            !bound && !found && py_names_count(&space->env->module->tree->scope->bound, name);
        if (unsure || is_unset || (bound && lenient_checked(eval, *bound).type == TYPE_UNKNOWN)) {
            eval_bind(eval, &space->env->variables, name, parameter_value(eval, i));
        }
    }
}

static void run_file(Eval *eval, Namespace *space) {
    Place outer = eval_enter(eval, space->env);
    const PyNodes *active = &space->env->module->active;
    for (size_t i = 0; i < active->count; i++) {
        if (eval_guard(eval, run_statement, &(Statement){active->items[i]})) {
            continue;
        }
        Modules *modules = eval->program->modules;
        if (eval->error.message && str_equal(eval->error.message, TOO_LONG_ON_IMPORT) &&
            !is_too_long(eval, active->items[i])) {
            VEC_PUSH(modules->arena, modules->too_long, active->items[i]);
        }
        /* A file that asks for a GPU, or for a package, has it where it really runs. */
        if (eval->raised && eval->assumed_absent) {
            eval->error = (Error){eval->raised->site.span, eval->raised->remark.message, NULL};
            eval->raised = NULL;
        }
        lenient_skip(eval, active->items[i], NULL);
    }
    take_parameters(eval, space);
    eval->place = outer;
}

/* A statement's allowance is not spent on the files and the definitions that it needs. */
static void excuse_work_since(Eval *eval, int64_t before) {
    eval->place.work_allowed += eval->place.work_allowed ? eval->work - before : 0;
}

Namespace *namespace_of(Eval *eval, const ProjectPath *path) {
    eval_spend(eval, eval->spaces.count / 16);
    for (size_t i = 0; i < eval->spaces.count; i++) {
        if (eval->spaces.items[i]->path == path) {
            return eval->spaces.items[i];
        }
    }
    if (eval->opens_no_file) {
        eval_unsupported(eval, "an import from here");
    }
    project_read(eval->program->modules, path, eval->place.at);
    if (path->error.message) {
        eval_refuse(eval, path->error.help, "%s", path->error.message);
    }
    Namespace *space = ARENA_NEW(eval->arena, Namespace);
    *space = (Namespace){.path = path, .env = ARENA_NEW(eval->arena, Env)};
    *space->env = (Env){.module = path->module, .space = space, .lenient = true};
    VEC_PUSH(eval->arena, eval->spaces, space);
    if (path->module) {
        int64_t before = eval->work;
        run_file(eval, space);
        excuse_work_since(eval, before);
    }
    space->has_run = true;
    return space;
}

static Value module_value(Eval *eval, const ProjectPath *path) {
    return (Value){.type = TYPE_MODULE, .space = namespace_of(eval, path)};
}

static ProjectSearch search_module(Eval *eval, const char *name) {
    const Namespace *space = eval->place.env->space;
    Modules *modules = eval->program->modules;
    eval_spend(eval, modules->searches.count / 16);
    return project_find(modules, space ? space->path->file : modules->spec->source->path, name);
}

/* NULL if it is not of the project. */
static const ProjectPath *find_module(Eval *eval, const char *name) {
    ProjectSearch search = search_module(eval, name);
    if (search.rival) {
        eval_refuse(eval, "list the one that is meant, and not the other, under `python:`",
                    "`%s` may be %s or %s", name, search.found->file, search.rival->file);
    }
    return search.found;
}

static const char *imported_name(const PyNode *alias) {
    return strrchr(alias->left->text, '.') + 1;
}

static Value import_value(Eval *eval, const PyNode *alias) {
    eval_locate(eval, alias->span);
    const char *full_name = alias->left->text;
    const ProjectPath *path =
        find_module(eval, alias->op == OP_IN ? alias->right->text : full_name);
    if (!path) {
        return library_value(eval, full_name);
    }
    if (alias->op != OP_IN) {
        return module_value(eval, path);
    }
    Value value;
    if (namespace_attribute(eval, namespace_of(eval, path), imported_name(alias), &value)) {
        return value;
    }
    return library_value(eval, full_name);
}

/* Python would have taken the value that the name had at the import. */
static Value import_late(Eval *eval, const PyNode *alias) {
    Value value = import_value(eval, alias);
    const ProjectPath *path = alias->op == OP_IN ? find_module(eval, alias->right->text) : NULL;
    if (path && bindings_find(&namespace_of(eval, path)->changed, imported_name(alias))) {
        eval_refuse(eval, "import the module, and read the name as its attribute",
                    "`%s` changes in its own file, and what this import took is not known",
                    imported_name(alias));
    }
    return value;
}

static bool exports(Eval *eval, Namespace *space, const char *name) {
    Value all;
    if (space->env->module && py_names_count(&space->env->module->tree->scope->bound, "__all__") &&
        namespace_find(eval, space, "__all__", &all) && value_is_sequence(all)) {
        return eval_decide(eval, compare_values(eval, OP_IN, value_string(name), all));
    }
    return name[0] != '_';
}

/* Among the file's `from ... import *` after the offset, the last first. */
static bool find_starred(Eval *eval, const Module *module, size_t after, const char *name,
                         Value *value) {
    for (size_t i = module->star_imports.count; i-- > 0;) {
        const PyNode *alias = module->star_imports.items[i];
        if (alias->span.start < after) {
            break;
        }
        const ProjectPath *path = find_module(eval, alias->right->text);
        if (path) {
            Namespace *space = namespace_of(eval, path);
            if (exports(eval, space, name) && namespace_find(eval, space, name, value)) {
                return true;
            }
            continue;
        }
        const char *full_name = str_format(eval->arena, "%s.%s", alias->right->text, name);
        *value = library_value(eval, full_name);
        if (value->type != TYPE_SYMBOL || library_knows(eval, full_name)) {
            return true;
        }
    }
    return false;
}

typedef struct {
    Namespace *space;
    const char *name;
    Value *value;
    bool found;
} Lookup;

static void look_up(Eval *eval, void *context) {
    Lookup *lookup = context;
    Env *env = lookup->space->env;
    eval_enter(eval, env);
    bool unsure = false;
    eval_spend(eval, 1 + env->module->most_definitions / 16);
    const Definition *definition = module_find(env->module, lookup->name, SIZE_MAX, &unsure);
    bool deferred = definition && definition->deferred;
    lookup->found = find_starred(eval, env->module, deferred ? definition->node->span.start : 0,
                                 lookup->name, lookup->value);
    /* A package that loads its parts on demand lists them as imports that never run. */
    deferred |= definition && definition->node->kind == PY_ALIAS && env->module->replaces_itself;
    eval_spend(eval, lookup->space->postponed.count / 32);
    for (size_t i = 0; definition && i < lookup->space->postponed.count; i++) {
        deferred |= lookup->space->postponed.items[i] == definition->node;
    }
    if (!lookup->found && deferred) {
        const PyNode *node = definition->node;
        lookup->found = true;
        /* What is made here is kept, so it has to be made in full. */
        eval->opens_no_file &= node->kind == PY_ALIAS;
        if (node->kind == PY_ALIAS) {
            *lookup->value = import_late(eval, node);
        } else if (node->kind == PY_ASSIGN) {
            *lookup->value = evaluate(eval, node->right);
        } else {
            *lookup->value = function_define(eval, node);
        }
    }
    if (lookup->found && lookup->value->type != TYPE_UNKNOWN) {
        eval_bind(eval, &env->variables, lookup->name, *lookup->value);
        loops_backdate(eval, &env->variables, lookup->name, *lookup->value);
    }
}

bool namespace_find(Eval *eval, Namespace *space, const char *name, Value *value) {
    const Module *module = space->env->module;
    eval_spend(eval, space->env->variables.count / 16);
    const Value *bound = bindings_find(&space->env->variables, name);
    if (bound) {
        *value = *bound;
        return true;
    }
    if (str_equal(name, "__name__") || str_equal(name, "__file__")) {
        const char *file = path_name(space->path->file ? space->path->file : space->path->folder);
        *value = value_string(str_copy(eval->arena, file, strcspn(file, ".")));
        value->vague = str_equal(name, "__file__");
        return true;
    }
    bool may_have = module && (module->star_imports.count > 0 ||
                               py_names_count(&module->tree->scope->bound, name) > 0);
    for (size_t i = 0; i < space->in_progress.count; i++) {
        may_have &= !str_equal(space->in_progress.items[i], name);
    }
    if (!may_have) {
        return false;
    }
    Lookup lookup = {space, name, value, false};
    VEC_PUSH(eval->arena, space->in_progress, name);
    bool opens_no_file = eval->opens_no_file;
    int64_t before = eval->work;
    bool finished = eval_guard(eval, look_up, &lookup);
    excuse_work_since(eval, before);
    eval->opens_no_file = opens_no_file;
    space->in_progress.count--;
    if (!finished && !eval->raised && name_parameter(eval, name, value)) {
        eval->error = (Error){0};
        return true;
    }
    if (!finished && (eval->raised || !eval->error.message)) {
        eval_stop(eval, eval->raised);
    }
    if (!finished) {
        Error cause = eval->error;
        eval->error = (Error){0};
        *value = value_unknown(eval->arena, (Unknown){.name = name,
                                                      .message = cause.message,
                                                      .help = cause.help,
                                                      .cause = cause.span});
    }
    return lookup.found || !finished;
}

bool namespace_attribute(Eval *eval, Namespace *space, const char *name, Value *value) {
    if (namespace_find(eval, space, name, value)) {
        return true;
    }
    const ProjectPath *child = project_child(eval->program->modules, space->path, name);
    if (child) {
        *value = module_value(eval, child);
    }
    return child != NULL;
}

void namespace_set(Eval *eval, Namespace *space, const char *name, Value value) {
    eval_bind(eval, &space->env->variables, name, value);
    if (space->has_run) {
        eval_bind(eval, &space->changed, name, value_none());
    }
}

/* A package that is imported as a whole may be there for what its own imports do. */
static void run_if_it_reaches_out(Eval *eval, const ProjectPath *path, bool as_a_whole) {
    Modules *modules = eval->program->modules;
    if (path && modules->bytes < MAX_READ_AHEAD) {
        project_read(modules, path, eval->place.at);
    }
    if (path && path->module && (path->module->reaches_out || (path->folder && as_a_whole)) &&
        eval->work < MAX_WORK_AHEAD) {
        namespace_of(eval, path);
    }
}

static bool visit_for_exit(void *context, const PyNode *node) {
    bool exits =
        node->kind == PY_CALL && node->left->text && str_lists("exit quit", node->left->text);
    *(bool *)context |= exits || node->kind == PY_RAISE;
    return true;
}

static bool is_installed(const char *name) {
    return module_is_library(name) || str_starts_with(name, "timm") ||
           str_starts_with(name, "tqdm") || str_starts_with(name, "packaging");
}

Value import_by_name(Eval *eval, const char *name) {
    const ProjectPath *path = find_module(eval, name);
    if (path) {
        return module_value(eval, path);
    }
    if (eval->place.trying && !is_installed(name)) {
        eval->assumed_absent = true;
        eval_raise_as(eval, "ModuleNotFoundError", "there is no module `%s`", name);
    }
    return value_symbol(name);
}

/* Whether the code has a way on without the module, which Python then takes. */
static bool is_optional(Eval *eval, const PyNode *alias) {
    const PyNode *trying = eval->place.trying;
    const char *name = alias->right->text;
    if (!trying || !span_overlaps(trying->span, alias->span) || is_installed(name) ||
        library_knows(eval, alias->left->text) || search_module(eval, name).found) {
        return false;
    }
    bool stops = trying->items.count == 0;
    for (size_t i = 0; i < trying->items.count; i++) {
        py_walk(eval->arena, trying->items.items[i], visit_for_exit, &stops);
    }
    return !stops;
}

static void import_alias(Eval *eval, const PyNode *alias) {
    eval_locate(eval, alias->span);
    if (is_optional(eval, alias)) {
        eval->assumed_absent = true;
        eval_raise_as(eval, "ModuleNotFoundError", "there is no module `%s`", alias->right->text);
    }
    const ProjectPath *path = search_module(eval, alias->right->text).found;
    run_if_it_reaches_out(eval, path, alias->op != OP_IN || str_equal(alias->text, "*"));
    if (path && alias->op == OP_IN) {
        run_if_it_reaches_out(
            eval, project_child(eval->program->modules, path, imported_name(alias)), true);
    }
    const Env *env = eval->place.env;
    bool unsure = false;
    const Definition *definition = env->module && !env->parent
                                       ? module_find(env->module, alias->text, SIZE_MAX, &unsure)
                                       : NULL;
    if (!str_equal(alias->text, "*")) {
        if (!definition || !definition->deferred) {
            name_assign(eval, alias->text, import_value(eval, alias));
        }
    } else if (!env->module && !path) {
        eval_unsupported(eval, "this `import *`");
    }
}

void execute_import(Eval *eval, const PyNode *node) {
    for (size_t i = 0; i < node->items.count; i++) {
        import_alias(eval, node->items.items[i]);
    }
}
