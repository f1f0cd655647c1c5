/*
 * What a name means: a variable, then a parameter (in the spec) or a definition (in a file), then
 * the usual meaning. A parameter is computed when it is first read.
 */
#include <string.h>

#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/syntax/syntax.h"

Value *name_variable(const Eval *eval, const char *name) {
    for (const Env *env = eval->place.env; env; env = env->parent) {
        bool visible = !env->owner || env == eval->place.env;
        Value *value = visible ? bindings_find(&env->variables, name) : NULL;
        if (value) {
            return value;
        }
    }
    return NULL;
}

static Value free_parameter_value(Eval *eval, size_t index) {
    const Param *params = eval->program->spec->params.items;
    if (eval->declaring) {
        eval_refuse(eval, "give the widest range here, and relate the sizes under `assume`",
                    "a parameter's range cannot depend on the free parameter `%s`",
                    params[index].name.text);
    }
    size_t number = 0;
    for (size_t i = 0; i < index; i++) {
        number += params[i].kind != PARAM_DERIVED;
    }
    return eval->sizes ? eval_int(eval, eval->sizes[number])
                       : value_int(eval->program->sizes.items[number].symbol);
}

Value parameter_value(Eval *eval, size_t index) {
    const Param *param = &eval->program->spec->params.items[index];
    if (eval->params_known[index]) {
        return eval->params[index];
    }
    if (param->kind == PARAM_DERIVED) {
        Place outer = eval->place;
        eval->place.env = ARENA_NEW(eval->arena, Env);
        eval->place.caller = NULL;
        eval->place.constructing = false;
        eval->place.visible_params = index;
        eval->params[index] = evaluate(eval, param->value);
        eval->place = outer;
    } else {
        eval->params[index] = free_parameter_value(eval, index);
    }
    eval->params_known[index] = true;
    return eval->params[index];
}

static size_t parameter_index(const Eval *eval, const char *name) {
    const Spec *spec = eval->program->spec;
    size_t index = 0;
    while (index < spec->params.count && !str_equal(spec->params.items[index].name.text, name)) {
        index++;
    }
    return index;
}

bool name_parameter(Eval *eval, const char *name, Value *value) {
    size_t index = parameter_index(eval, name);
    eval_spend(eval, index / 16);
    if (index >= eval->place.visible_params) {
        return false;
    }
    *value = parameter_value(eval, index);
    return true;
}

static _Noreturn void raise_unbound(Eval *eval, const char *type, const char *name) {
    eval_commit(eval);
    eval_raise_as(eval, type, "`%s` is read before it has a value", name);
}

/* Whether the file has its own definition of the name, and not only an import of it. */
static bool defines(const Module *module, const char *name) {
    bool unsure = false;
    const Definition *found = module_find(module, name, SIZE_MAX, &unsure);
    return py_names_count(&module->tree->scope->bound, name) > 0 &&
           !(found && found->node->kind == PY_ALIAS);
}

/* A file that defines the name comes before one that imports it. */
static bool find_in_any_file(Eval *eval, const char *name, Value *value) {
    const Modules *modules = eval->program->modules;
    const ProjectPath *home = NULL;
    eval_spend(eval, modules->files.count);
    for (size_t i = 0; i < modules->files.count; i++) {
        const ProjectPath *file = modules->files.items[i];
        namespace_of(eval, file);
        if (defines(file->module, name) && home) {
            eval_refuse(eval, "say which with a line such as `from FILE import NAME`",
                        "both %s and %s define `%s`", home->file, file->file, name);
        }
        home = defines(file->module, name) ? file : home;
    }
    if (home) {
        return namespace_find(eval, namespace_of(eval, home), name, value);
    }
    for (size_t i = 0; i < modules->files.count; i++) {
        if (namespace_find(eval, namespace_of(eval, modules->files.items[i]), name, value)) {
            return true;
        }
    }
    return false;
}

static bool find_outside_functions(Eval *eval, const char *name, Value *value) {
    const Env *env = eval->place.env;
    if (env->in_library) {
        return false;
    }
    if (env->space) {
        return namespace_find(eval, env->space, name, value);
    }
    if (str_equal(name, "self")) {
        *value = eval->self;
        return true;
    }
    return name_parameter(eval, name, value) || find_in_any_file(eval, name, value);
}

static const char *suggest_method(Eval *eval, const Module *module, const char *name) {
    for (size_t i = 0; i < module->definitions.count; i++) {
        const PyNode *node = module->definitions.items[i].node;
        for (size_t k = 0; node->kind == PY_CLASS && k < node->body->items.count; k++) {
            if (statement_binds(node->body->items.items[k], name)) {
                return str_format(eval->arena, "call it as `%s.%s(self, ...)`", node->text, name);
            }
        }
    }
    return NULL;
}

static const char *suggest_name(Eval *eval, const char *name, bool called) {
    Suggestion suggestion = {.typed = name};
    const Module *home = eval->place.env->module;
    for (const Env *env = eval->place.env; env; env = env->parent) {
        eval_spend(eval, env->variables.count);
        for (size_t i = 0; i < env->variables.count; i++) {
            suggestion_offer(&suggestion, env->variables.items[i].name);
        }
    }
    for (size_t i = 0; !home && i < eval->place.visible_params; i++) {
        suggestion_offer(&suggestion, eval->program->spec->params.items[i].name.text);
    }
    const Modules *modules = eval->program->modules;
    for (size_t i = 0; i < modules->files.count; i++) {
        const Module *module = modules->files.items[i]->module;
        eval_spend(eval, module->source->length / 16);
        const char *method = called && !home ? suggest_method(eval, module, name) : NULL;
        if (method) {
            return method;
        }
        for (size_t k = 0; (!home || home == module) && k < module->definitions.count; k++) {
            suggestion_offer(&suggestion, module->definitions.items[k].name);
        }
    }
    eval_spend(eval, SUGGESTION_WORK + eval->place.visible_params);
    library_suggest(&suggestion);
    if (called) {
        op_suggest(&suggestion, eval->program->spec->input.numpy);
    }
    return suggestion_help(eval->arena, &suggestion);
}

static bool is_function_scope(const Env *env) {
    return env->code && env->parent && !env->owner;
}

static Env *outermost(Env *env) {
    while (env->parent) {
        env = env->parent;
    }
    return env;
}

/* Where the name is kept, if a function around this code has it. Otherwise the top level. */
static Env *home_of(Eval *eval, Env *env, const char *name) {
    for (; env->parent; env = env->parent) {
        eval_spend(eval, env->variables.count / 16);
        if (env->owner && env != eval->place.env) {
            continue;
        }
        if (bindings_find(&env->variables, name)) {
            return env;
        }
        const PyScope *scope = is_function_scope(env) ? env->code->scope : NULL;
        if (scope && py_names_count(&scope->global, name)) {
            return outermost(env);
        }
        if (scope && py_names_count(&scope->bound, name) &&
            !py_names_count(&scope->nonlocal, name)) {
            return env;
        }
    }
    return env;
}

bool name_find(Eval *eval, const char *name, Value *value) {
    const Env *home = home_of(eval, eval->place.env, name);
    const Value *variable = bindings_find(&home->variables, name);
    if (variable) {
        *value = *variable;
    } else if (home->parent) {
        raise_unbound(eval, home == eval->place.env ? "UnboundLocalError" : "NameError", name);
    }
    return variable || find_outside_functions(eval, name, value);
}

static Env *home_to_change(Eval *eval, const char *name) {
    Env *env = eval->place.env;
    const PyScope *scope = env->code && env->parent ? env->code->scope : NULL;
    if (scope && py_names_count(&scope->global, name)) {
        eval_commit(eval);
        return outermost(env);
    }
    if (scope && py_names_count(&scope->nonlocal, name)) {
        eval_commit(eval);
        return home_of(eval, env->parent, name);
    }
    return env;
}

void name_assign(Eval *eval, const char *name, Value value) {
    Env *home = home_to_change(eval, name);
    if (home->space && !home->parent) {
        namespace_set(eval, home->space, name, value);
    } else {
        eval_bind(eval, &home->variables, name, value);
    }
}

void name_delete(Eval *eval, const char *name) {
    Bindings *variables = &home_to_change(eval, name)->variables;
    eval_spend(eval, variables->count / 16);
    bindings_remove(variables, name);
}

Value name_lookup(Eval *eval, const char *name) {
    Value value;
    if (!name_find(eval, name, &value) && !library_usual(eval, name, &value)) {
        name_refuse(eval, name, false);
    }
    return value;
}

/* As one is that only the main part of a script sets. */
static bool is_left_unset(const Eval *eval, const Module *module, const char *name) {
    const Modules *modules = eval->program->modules;
    bool is_bound = module && py_names_count(&module->tree->scope->bound, name);
    for (size_t i = 0; !module && i < modules->files.count; i++) {
        is_bound |= py_names_count(&modules->files.items[i]->module->tree->scope->bound, name) > 0;
    }
    return is_bound;
}

void name_refuse(Eval *eval, const char *name, bool called) {
    eval_commit(eval);
    const Env *top = outermost(eval->place.env);
    if (top->code && py_names_count(&top->code->scope->bound, name)) {
        raise_unbound(eval, "NameError", name);
    }
    if (is_left_unset(eval, top->module, name)) {
        eval_refuse(eval, str_format(eval->arena, "give its value as the parameter `%s`", name),
                    "`%s` gets no value when its file is imported", name);
    }
    bool in_spec = !eval->place.env->module;
    if (in_spec && parameter_index(eval, name) < eval->program->spec->params.count) {
        eval_refuse(eval, "a parameter can use only those above it", "`%s` is not defined yet",
                    name);
    }
    const char *help = eval->place.work_allowed ? NULL : suggest_name(eval, name, called);
    const char *way_out = in_spec ? "add it under `params`, or list its file under `python:`"
                                  : "list the file that defines it under `python:`";
    eval_refuse(eval, help ? help : way_out, "unknown name `%s`", name);
}
