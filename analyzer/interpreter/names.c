/*
 * What a name means: a variable, then a parameter (in the spec) or a definition (in a file), then
 * the usual meaning. Parameters and a file's constants are computed when they are first read.
 */
#include <string.h>

#include "analyzer/interpreter/eval.h"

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

/* Moves to the top level of a file, or of the spec. Returns the place to come back to. */
static Place enter_top_level(Eval *eval, const Module *module) {
    Place outer = eval->place;
    eval->place.env = ARENA_NEW(eval->arena, Env);
    eval->place.env->module = module;
    eval->place.caller = NULL;
    return outer;
}

Value parameter_value(Eval *eval, size_t index) {
    const Param *param = &eval->program->spec->params.items[index];
    if (eval->params_known[index]) {
        return eval->params[index];
    }
    if (param->kind == PARAM_DERIVED) {
        Place outer = enter_top_level(eval, NULL);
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

static Value compute_definition(Eval *eval, const Definition *definition) {
    const PyNode *node = definition->node;
    if (node->kind == PY_ALIAS) {
        return name_imported(eval, node->left->text);
    }
    if (node->kind == PY_FUNCTION || node->kind == PY_CLASS) {
        return function_define(eval, node);
    }
    Value ignored;
    execute_body(eval, node, &ignored);
    return *name_variable(eval, definition->name);
}

static Value definition_value(Eval *eval, const Module *module, const Definition *definition) {
    eval_spend(eval, eval->globals.count / 16);
    for (size_t i = 0; i < eval->globals.count; i++) {
        if (eval->globals.items[i].definition == definition) {
            return eval->globals.items[i].value;
        }
    }
    Place outer = enter_top_level(eval, module);
    eval_descend(eval);
    eval->place.defining = definition;
    eval->place.defining_in = module;
    Value value = compute_definition(eval, definition);
    eval->place = outer;
    VEC_PUSH(eval->arena, eval->globals, {definition, value});
    return value;
}

static const Definition *find_definition(Eval *eval, const Module *module, const char *name,
                                         bool *unsure) {
    const Place *place = &eval->place;
    eval_spend(eval, 1 + module->most_definitions / 16);
    size_t before = place->defining_in == module ? place->defining->node->span.start : SIZE_MAX;
    return module_find(module, name, before, unsure);
}

static bool find_in_module(Eval *eval, const Module *module, const char *name, Value *value) {
    bool unsure = false;
    const Definition *definition = find_definition(eval, module, name, &unsure);
    if (!definition) {
        return false;
    }
    if (!unsure) {
        *value = definition_value(eval, module, definition);
    } else if (!name_parameter(eval, name, value)) {
        Unknown unknown = {
            .name = name,
            .message = str_format(eval->arena, "`%s` depends on code that runs when %s is imported",
                                  name, module->source->path),
            .help = str_format(eval->arena, "give its value as the parameter `%s`", name)};
        *value = value_unknown(eval->arena, unknown);
    }
    return true;
}

/* Whether "a.b.utils" or ".utils" names the file "models/utils.py", or a package that holds it. */
static bool may_come_from(const Module *module, const char *package, size_t length) {
    size_t start = length;
    while (start > 0 && package[start - 1] != '.') {
        start--;
    }
    size_t size = length - start;
    for (const char *part = module->source->path; part; part = strchr(part, '/')) {
        part += *part == '/';
        if (size == 0 || (strncmp(part, package + start, size) == 0 &&
                          (part[size] == '.' || part[size] == '/'))) {
            return true;
        }
    }
    return false;
}

Value name_imported(Eval *eval, const char *full_name) {
    const Modules *modules = eval->program->modules;
    const char *dot = strrchr(full_name, '.');
    for (size_t i = 0; dot && i < modules->files.count; i++) {
        const Module *module = &modules->files.items[i];
        bool unsure = false;
        const Definition *found = find_definition(eval, module, dot + 1, &unsure);
        Value value;
        if (found && found->node->kind != PY_ALIAS && !library_op(eval, full_name) &&
            may_come_from(module, full_name, (size_t)(dot - full_name)) &&
            find_in_module(eval, module, dot + 1, &value)) {
            return value;
        }
    }
    return library_value(eval, full_name);
}

/* A file that defines the name comes before one that imports it. */
static bool find_in_any_file(Eval *eval, const char *name, Value *value) {
    const Modules *modules = eval->program->modules;
    const Module *defines = NULL;
    const Module *imports = NULL;
    for (size_t i = 0; i < modules->files.count; i++) {
        const Module *module = &modules->files.items[i];
        bool unsure = false;
        const Definition *found = find_definition(eval, module, name, &unsure);
        if (found && found->node->kind == PY_ALIAS) {
            imports = imports ? imports : module;
        } else if (found && defines && !str_equal(defines->source->path, module->source->path)) {
            eval_refuse(eval, "say which with a line such as `from FILE import NAME`",
                        "both %s and %s define `%s`", defines->source->path, module->source->path,
                        name);
        } else if (found) {
            defines = module;
        }
    }
    return (defines || imports) && find_in_module(eval, defines ? defines : imports, name, value);
}

static bool find_outside_functions(Eval *eval, const char *name, Value *value) {
    const Env *env = eval->place.env;
    if (env->in_library) {
        return false;
    }
    if (env->module) {
        bool unsure = false;
        return find_in_module(eval, env->module, name, value) ||
               (module_find(env->module, "*", SIZE_MAX, &unsure) &&
                find_in_any_file(eval, name, value));
    }
    if (str_equal(name, "self")) {
        *value = eval->self;
        return true;
    }
    return name_parameter(eval, name, value) || find_in_any_file(eval, name, value);
}

typedef struct {
    const char *name;
    size_t before;
    bool found;
} BindingSearch;

static bool search_for_binding(void *context, const PyNode *node) {
    BindingSearch *search = context;
    search->found |= node->span.end <= search->before && statement_binds(node, search->name);
    return node->kind >= PY_MODULE && node->kind != PY_FUNCTION && node->kind != PY_CLASS;
}

static bool binds_before(Eval *eval, const PyNode *code, const char *name, size_t before) {
    BindingSearch search = {name, before, false};
    eval_spend(eval, (code->span.end - code->span.start) / 16);
    py_walk(eval->arena, code, search_for_binding, &search);
    return search.found;
}

bool code_binds(Eval *eval, const PyNode *statement, const char *name) {
    bool has_block = statement->kind >= PY_IF && statement->kind <= PY_MATCH;
    return has_block ? binds_before(eval, statement, name, SIZE_MAX)
                     : statement_binds(statement, name);
}

/* Whether a statement above would have bound the name, had it run at these sizes. */
static bool was_skipped(Eval *eval, const char *name) {
    for (const Env *env = eval->place.env; env; env = env->parent) {
        if (env->code && binds_before(eval, env->code, name, eval->place.at.start)) {
            return true;
        }
    }
    return false;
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
        const Module *module = &modules->files.items[i];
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

bool name_find(Eval *eval, const char *name, Value *value) {
    const Env *scope = eval->place.env;
    if (scope->owner && !bindings_find(&scope->variables, name) &&
        class_variable(eval, scope, name, value)) {
        return true;
    }
    for (const Env *env = scope; env; env = env->parent) {
        eval_spend(eval, env->variables.count / 16);
    }
    const Value *variable = name_variable(eval, name);
    if (variable) {
        *value = *variable;
    }
    return variable || find_outside_functions(eval, name, value);
}

Value name_lookup(Eval *eval, const char *name) {
    Value value;
    if (!name_find(eval, name, &value) && !library_usual(eval, name, &value)) {
        name_refuse(eval, name, false);
    }
    return value;
}

void name_refuse(Eval *eval, const char *name, bool called) {
    eval_commit(eval);
    if (was_skipped(eval, name)) {
        eval_raise(eval, "`%s` is read before it has a value", name);
    }
    bool in_spec = !eval->place.env->module;
    if (in_spec && parameter_index(eval, name) < eval->program->spec->params.count) {
        eval_refuse(eval, "a parameter can use only those above it", "`%s` is not defined yet",
                    name);
    }
    const char *help = suggest_name(eval, name, called);
    const char *way_out = in_spec ? "add it under `params`, or list its file under `python:`"
                                  : "list the file that defines it under `python:`";
    eval_refuse(eval, help ? help : way_out, "unknown name `%s`", name);
}
