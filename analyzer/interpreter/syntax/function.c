/* Functions written in Python: their decorators, their parameters, and running them. */
#include <string.h>

#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

enum {
    USUAL_VARIABLES = 16 /* a call has room for that many from the start */
};

static const PyNode *decorator_name(const PyNode *decorator) {
    return decorator->kind == PY_CALL ? decorator->left : decorator;
}

/* One that only enters the function in a registry, or is known to change nothing. */
static bool is_harmless(const char *name) {
    const char *dot = strrchr(name, '.');
    return library_is_transparent(name) || str_starts_with(dot ? dot + 1 : name, "register");
}

/* What to call with the function, or None. One from a library must be known to change nothing. */
static Value evaluate_decorator(Eval *eval, const PyNode *decorator) {
    const char *name = py_dotted_name(eval->arena, decorator_name(decorator));
    eval_locate(eval, decorator->span);
    if (name && name_is_opaque(eval, name)) {
        return value_none();
    }
    Value found = name ? evaluate_or_defer(eval, decorator_name(decorator), name) : value_none();
    if (found.type == TYPE_SYMBOL &&
        (library_is_transparent(found.text) || !library_knows(eval, found.text))) {
        if (!is_harmless(name) && !is_harmless(found.text)) {
            eval_refuse(eval, "if it changes nothing, list its name under `opaque:`",
                        "Mullion does not know what this decorator does");
        }
        return value_none();
    }
    if (found.type == TYPE_UNKNOWN && is_harmless(name)) {
        return value_none();
    }
    return eval_known(eval, evaluate(eval, decorator));
}

static bool is_literal(const PyNode *node) {
    return node->kind > PY_NAME && node->kind <= PY_ELLIPSIS && node->kind != PY_FORMAT;
}

/* A default that is not understood matters only if it is used. */
static Value close_over(Eval *eval, const PyNode *node) {
    eval_spend(eval, 4 + node->items.count / 4);
    Closure *closure = ARENA_NEW(eval->arena, Closure);
    *closure = (Closure){.node = node, .env = eval->place.env};
    closure->attributes = ARENA_NEW(eval->arena, Bindings);
    closure->defaults = ARENA_ARRAY(eval->arena, Default, node->items.count);
    for (size_t i = 0; i < node->items.count; i++) {
        const PyNode *parameter = node->items.items[i];
        if (parameter->left && !is_literal(parameter->left)) {
            closure->defaults[i] =
                (Default){true, evaluate_or_defer(eval, parameter->left, parameter->text)};
        }
    }
    return (Value){.type = TYPE_FUNCTION, .closure = closure};
}

typedef struct {
    Value decorator, defined;
} Decoration;

static void decorate(Eval *eval, void *context) {
    Decoration *decoration = context;
    decoration->defined = call_with(eval, decoration->decorator, decoration->defined);
}

/* Where a registry's own code is not understood, the registry is unknown, and what it holds is not.
 */
static Value apply_decorator(Eval *eval, const PyNode *written, Value decorator, Value defined) {
    Decoration decoration = {decorator, defined};
    const char *name = decorator_name(written)->text;
    const PyNode *code = decorator.type == TYPE_FUNCTION ? decorator.closure->node : NULL;
    if (decorator.type == TYPE_NONE || (code && code == eval->failed_registry)) {
        return defined;
    }
    if (!name || !str_starts_with(name, "register") || eval->place.speculating) {
        decorate(eval, &decoration);
    } else if (!eval_guard(eval, decorate, &decoration)) {
        PyNode call = {.kind = PY_CALL, .span = written->span, .left = decorator_name(written)};
        lenient_skip(eval, &call, NULL);
        eval->failed_registry = code;
    }
    return decoration.defined;
}

Value function_define(Eval *eval, const PyNode *node) {
    size_t count = node->left ? node->left->items.count : 0;
    if (count > MAX_CALL_DEPTH) {
        eval_refuse(eval, NULL, "a function may have at most %d decorators", MAX_CALL_DEPTH);
    }
    Value *decorators = count ? ARENA_ARRAY(eval->arena, Value, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        decorators[i] = evaluate_decorator(eval, node->left->items.items[i]);
    }
    Value defined = node->kind == PY_CLASS ? class_define(eval, node) : close_over(eval, node);
    for (size_t i = count; i-- > 0;) {
        eval_locate(eval, node->left->items.items[i]->span);
        defined = apply_decorator(eval, node->left->items.items[i], decorators[i], defined);
    }
    return defined;
}

Value function_default(Eval *eval, const Closure *function, size_t index) {
    const Default *given = &function->defaults[index];
    return given->computed ? given->value
                           : evaluate(eval, function->node->items.items[index]->left);
}

static size_t bind_positional(Eval *eval, const PyNode *function, CallArguments arguments,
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
    eval_spend(eval, function->items.count * (1 + variables->count / 16));
    for (size_t i = 0; i < function->items.count; i++) {
        const PyNode *parameter = function->items.items[i];
        const Value *bound = bindings_find(variables, parameter->text);
        if (parameter->op == OP_DOUBLE_STAR && bound->type == TYPE_DICT) {
            if (eval_decide(eval,
                            compare_values(eval, OP_IN, value_string(argument.keyword), *bound))) {
                eval_refuse(eval, NULL, "`%s` is given `%s` twice", function->text,
                            argument.keyword);
            }
            collection_set(eval, *bound, value_string(argument.keyword), &argument.value);
            return;
        }
        if (parameter->op != OP_STAR && !parameter->positional_only &&
            str_equal(parameter->text, argument.keyword)) {
            if (bound) {
                eval_refuse(eval, NULL, "`%s` is given `%s` twice", function->text,
                            argument.keyword);
            }
            eval_bind(eval, variables, parameter->text, argument.value);
            return;
        }
    }
    Suggestion suggestion = {.typed = argument.keyword};
    for (size_t i = 0; i < function->items.count; i++) {
        suggestion_offer(&suggestion, function->items.items[i]->text);
    }
    eval_refuse(eval, suggestion_help(eval->arena, &suggestion), "`%s` has no parameter `%s`",
                function->text, argument.keyword);
}

static Env *bind_arguments(Eval *eval, const Closure *function, CallArguments arguments) {
    const PyNode *node = function->node;
    Env *env = env_inside(eval, function->env);
    env->code = node;
    size_t names = node->scope->bound.count;
    env->variables.capacity = names < USUAL_VARIABLES ? names : USUAL_VARIABLES;
    env->variables.items = ARENA_ARRAY(eval->arena, Binding, env->variables.capacity);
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
            bool is_method = function->env->owner != NULL;
            eval_refuse(eval, is_method ? "a method is called as `Class.method(self, ...)`" : NULL,
                        "`%s` is not given its argument `%s`", node->text, parameter->text);
        }
        eval_bind(eval, &env->variables, parameter->text, function_default(eval, function, i));
    }
    return env;
}

Value function_call(Eval *eval, const Closure *function, CallArguments arguments) {
    const PyNode *node = function->node;
    if (node->op == OP_ASYNC) {
        eval_unsupported(eval, "an async function");
    }
    if (eval->place.call_depth >= MAX_CALL_DEPTH) {
        eval_refuse(eval, NULL, "calls are nested more than %d deep", MAX_CALL_DEPTH);
    }
    Env *env = bind_arguments(eval, function, arguments);
    Value *first = env->variables.count > 0 ? &env->variables.items[0].value : NULL;
    if (first && first->type == TYPE_OBJECT && function->env->owner) {
        *first = object_as(eval, *first, function->env->owner);
    }
    if (node->op == OP_YIELDS) {
        eval_commit(eval);
        return generator_new(eval, node->body, env);
    }
    Place outer = eval->place;
    if (!env->in_library) {
        eval_commit(eval);
        Site site = eval_site(eval);
        eval->place.caller = arena_copy(eval->arena, &site, sizeof site);
    }
    size_t held = eval->held.count;
    hold_frame(eval, env);
    eval->place.env = env;
    eval->place.call_depth += !env->in_library;
    Value result = value_none();
    if (node->kind == PY_LAMBDA) {
        result = evaluate(eval, node->body);
    } else {
        execute_body(eval, node->body, &result);
    }
    eval->place = outer;
    eval->held.count = held;
    return result;
}
