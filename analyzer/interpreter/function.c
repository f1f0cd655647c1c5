/* Functions written in Python: their decorators, their parameters, and running them. */
#include <string.h>

#include "analyzer/interpreter/eval.h"

static const PyNode *decorator_name(const PyNode *decorator) {
    return decorator->kind == PY_CALL ? decorator->left : decorator;
}

bool function_has_decorator(const PyNode *function, const char *name) {
    for (size_t i = 0; function->left && i < function->left->items.count; i++) {
        const PyNode *decorator = decorator_name(function->left->items.items[i]);
        bool is_named = decorator->kind == PY_NAME || decorator->kind == PY_ATTRIBUTE;
        if (is_named && str_equal(decorator->text, name)) {
            return true;
        }
    }
    return false;
}

/* One that the spec's files define is run. One from a library must be known to change nothing. */
static Value apply_decorator(Eval *eval, const PyNode *decorator, Value function) {
    const char *name = py_dotted_name(eval->arena, decorator_name(decorator));
    eval_locate(eval, decorator->span);
    if (name && name_is_opaque(eval, name)) {
        return function;
    }
    if (name && strchr(name, '.') &&
        (library_is_transparent(name) || str_ends_with(name, ".setter"))) {
        return function;
    }
    Value found = evaluate(eval, decorator_name(decorator));
    if (found.type == TYPE_FUNCTION || found.type == TYPE_CLASS) {
        return call_with(eval, evaluate(eval, decorator), function);
    }
    if (found.type != TYPE_SYMBOL || !library_is_transparent(found.text)) {
        eval_refuse(eval, "if it changes nothing, list its name under `opaque:`",
                    "Mullion does not know what this decorator does");
    }
    return function;
}

Value function_define(Eval *eval, const PyNode *node) {
    Closure *closure = ARENA_NEW(eval->arena, Closure);
    *closure = (Closure){.node = node, .env = eval->place.env};
    closure->within = eval->place.defining_in == closure->env->module ? eval->place.defining : NULL;
    if (node->kind == PY_CLASS) {
        return class_define(eval, closure);
    }
    eval_spend(eval, 4 + node->items.count);
    closure->defaults = ARENA_ARRAY(eval->arena, Default, node->items.count);
    for (size_t i = 0; eval->place.env->code && i < node->items.count; i++) {
        const PyNode *given = node->items.items[i]->left;
        closure->defaults[i] =
            (Default){given != NULL, given ? evaluate(eval, given) : value_none()};
    }
    Value function = {.type = TYPE_FUNCTION, .closure = closure};
    size_t decorators = node->left ? node->left->items.count : 0;
    if (decorators > MAX_CALL_DEPTH) {
        eval_refuse(eval, NULL, "a function may have at most %d decorators", MAX_CALL_DEPTH);
    }
    for (size_t i = decorators; i-- > 0;) {
        function = apply_decorator(eval, node->left->items.items[i], function);
    }
    return function;
}

Place closure_enter(Eval *eval, const Closure *closure) {
    Place outer = eval->place;
    eval->place.env = closure->env;
    eval->place.defining = closure->within;
    eval->place.defining_in = closure->within ? closure->env->module : NULL;
    return outer;
}

/* Outside a function, a default is computed on first use: an unused one may be anything. */
static Value default_value(Eval *eval, const Closure *function, size_t index) {
    Default *given = &function->defaults[index];
    if (!given->computed) {
        Place outer = closure_enter(eval, function);
        *given = (Default){true, evaluate(eval, function->node->items.items[index]->left)};
        eval->place = outer;
    }
    return given->value;
}

static size_t bind_positional(Eval *eval, const PyNode *function, Arguments arguments,
                              Bindings *variables) {
    size_t next = 0;
    for (size_t i = 0; i < function->items.count; i++) {
        const PyNode *parameter = function->items.items[i];
        if (parameter->op == OP_STAR) {
            Value rest = value_collection(eval->arena, TYPE_TUPLE);
            while (next < arguments.count && !arguments.items[next].keyword) {
                collection_add(eval, rest, arguments.items[next++].value);
            }
            eval_bind(eval, variables, parameter->text, rest);
        } else if (parameter->op == OP_DOUBLE_STAR) {
            eval_bind(eval, variables, parameter->text, value_collection(eval->arena, TYPE_DICT));
        } else if (parameter->op == OP_NONE && next < arguments.count &&
                   !arguments.items[next].keyword) {
            eval_bind(eval, variables, parameter->text, arguments.items[next++].value);
        }
    }
    if (next < arguments.count && !arguments.items[next].keyword) {
        eval_refuse(eval, NULL, "`%s` takes at most %zu positional argument%s", function->text,
                    next, str_plural(next));
    }
    return next;
}

static void bind_keyword(Eval *eval, const PyNode *function, Argument argument,
                         Bindings *variables) {
    Suggestion suggestion = {.typed = argument.keyword};
    eval_spend(eval, function->items.count * (1 + variables->count / 16));
    for (size_t i = 0; i < function->items.count; i++) {
        const PyNode *parameter = function->items.items[i];
        const Value *bound = bindings_find(variables, parameter->text);
        if (parameter->op == OP_DOUBLE_STAR && bound->type == TYPE_DICT) {
            collection_set(eval, *bound, value_string(argument.keyword), &argument.value);
            return;
        }
        if (parameter->op != OP_STAR && str_equal(parameter->text, argument.keyword)) {
            if (bound) {
                eval_refuse(eval, NULL, "`%s` is given `%s` twice", function->text,
                            argument.keyword);
            }
            eval_bind(eval, variables, parameter->text, argument.value);
            return;
        }
        suggestion_offer(&suggestion, parameter->text);
    }
    eval_refuse(eval, suggestion_help(eval->arena, &suggestion), "`%s` has no parameter `%s`",
                function->text, argument.keyword);
}

static const Closure *class_of_method(const Closure *function) {
    return function_has_decorator(function->node, "staticmethod") ? NULL : function->env->owner;
}

static Env *bind_arguments(Eval *eval, const Closure *function, Arguments arguments) {
    const PyNode *node = function->node;
    Env *env = env_inside(eval, function->env);
    env->code = node->body;
    for (size_t i = bind_positional(eval, node, arguments, &env->variables); i < arguments.count;
         i++) {
        bind_keyword(eval, node, arguments.items[i], &env->variables);
    }
    for (size_t i = 0; i < node->items.count; i++) {
        const PyNode *parameter = node->items.items[i];
        if (bindings_find(&env->variables, parameter->text)) {
            continue;
        }
        if (!parameter->left) {
            bool is_method = class_of_method(function) != NULL;
            eval_refuse(eval, is_method ? "a method is called as `Class.method(self, ...)`" : NULL,
                        "`%s` is not given its argument `%s`", node->text, parameter->text);
        }
        eval_bind(eval, &env->variables, parameter->text, default_value(eval, function, i));
    }
    return env;
}

Value function_call(Eval *eval, const Closure *function, Arguments arguments) {
    const PyNode *node = function->node;
    if (node->op != OP_NONE) {
        eval_unsupported(eval, node->op == OP_ASYNC ? "an async function" : "a generator function");
    }
    if (eval->place.call_depth >= MAX_CALL_DEPTH) {
        eval_refuse(eval, NULL, "calls are nested more than %d deep", MAX_CALL_DEPTH);
    }
    Env *env = bind_arguments(eval, function, arguments);
    Value *first = env->variables.count > 0 ? &env->variables.items[0].value : NULL;
    if (first && first->type == TYPE_OBJECT && class_of_method(function)) {
        *first = object_as(eval, *first, class_of_method(function));
    }
    Place outer = eval->place;
    if (!env->in_library) {
        eval_commit(eval);
        Site site = eval_site(eval);
        eval->place.caller = arena_copy(eval->arena, &site, sizeof site);
    }
    eval->place.env = env;
    eval->place.call_depth++;
    Value result = value_none();
    if (node->kind == PY_LAMBDA) {
        result = evaluate(eval, node->body);
    } else {
        execute_body(eval, node->body, &result);
    }
    eval->place = outer;
    return result;
}
