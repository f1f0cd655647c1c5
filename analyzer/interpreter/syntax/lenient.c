/*
 * Going on past code that is not understood. A file's top level, a class's body and an `__init__`
 * do much that has no bearing on the steps. Where such code is refused, all that it may have set or
 * changed becomes unknown, and the refusal comes only if one of those values is used:
 *
 *     SIZES = {"side": 8}
 *     SIZES.update(json.load(file))     not understood, so from here on `SIZES` is unknown
 */
#include <string.h>

#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

typedef struct {
    Eval *eval;
    const PyNode *skipped;
    Error cause;
    bool in_callee; /* in a function that the skipped code calls, whose own variables are gone */
    bool keeps_layouts; /* what is being forgotten changes only a tensor's values */
    VEC(const PyNode *) callees;
} Forgetting;

static Value unknown_for(Eval *eval, Error cause, const char *name) {
    Unknown unknown = {
        .name = name, .message = cause.message, .help = cause.help, .cause = cause.span};
    if (name[0] && !strstr(cause.message, "` is not known: ")) {
        unknown.message = str_format(eval->arena, "`%s` is not known: %s", name, cause.message);
        if (eval->place.env->space && !eval->place.env->parent && !strpbrk(name, ".[") &&
            !strstr(cause.message, "decorator")) {
            unknown.help = str_format(eval->arena, "give its value as the parameter `%s`%s%s", name,
                                      cause.help ? ", or " : "", cause.help ? cause.help : "");
        }
    }
    return value_unknown(eval->arena, unknown);
}

static const void *identity_of(Value value) {
    value = value_plain(value);
    if (value.type == TYPE_TENSOR) {
        return value.handle;
    }
    return value.type >= TYPE_LIST && value.type <= TYPE_DICT ? value.items : NULL;
}

Value lenient_harmless(Eval *eval, const char *what) {
    Unknown unknown = {.name = what, .cause = eval->place.at, .is_harmless = true};
    unknown.message = str_format(eval->arena, "Mullion does not know %s", what);
    unknown.help = "pass in what it decides as a parameter";
    return value_unknown(eval->arena, unknown);
}

Value lenient_checked(Eval *eval, Value value) {
    if (value.type == TYPE_UNKNOWN && value.unknown->is_sorted) {
        value = (Value){.type = TYPE_LIST, .items = value.unknown->members};
    }
    const void *identity = eval->spoiled.count ? identity_of(value) : NULL;
    for (size_t i = 0; identity && i < eval->spoiled.count; i++) {
        if (eval->spoiled.items[i].identity == identity) {
            return eval->spoiled.items[i].unknown;
        }
    }
    return value;
}

typedef struct {
    const PyNode *node;
    Value value;
} Peek;

static void run_peek(Eval *eval, void *context) {
    Peek *peek = context;
    eval_speculate(eval);
    peek->value = evaluate(eval, peek->node);
}

/* The value of a name, an attribute or an item, if it can be had without running anything. */
static Value peek_at(Eval *eval, const PyNode *node) {
    Peek peek = {node, value_none()};
    const PyNode *root = node;
    while (root->kind == PY_ATTRIBUTE || root->kind == PY_SUBSCRIPT) {
        root = root->left;
    }
    if (root->kind == PY_NAME) {
        eval_attempt(eval, run_peek, &peek);
    }
    return peek.value;
}

/* Following every call into files that have not run would open most of a large project. */
static Value peek_nearby(Eval *eval, const PyNode *node) {
    bool outer = eval->opens_no_file;
    eval->opens_no_file = true;
    Value value = peek_at(eval, node);
    eval->opens_no_file = outer;
    return value;
}

/* Spoils what the expression gives, or if that is not known, what it is a part of. */
static void spoil(Forgetting *forgetting, const PyNode *node, bool tensors_too) {
    Eval *eval = forgetting->eval;
    Value value = peek_at(eval, node);
    for (int i = 0; i < MAX_CALL_DEPTH && value.type == TYPE_NONE &&
                    (node->kind == PY_SUBSCRIPT || node->kind == PY_ATTRIBUTE);
         i++) {
        node = node->left;
        value = peek_at(eval, node);
    }
    if (value.type == TYPE_TENSOR && tensors_too && forgetting->keeps_layouts &&
        !value.handle->step->has_data && !value.handle->step->numpy &&
        dtype_kind(value.handle->step->tensor.dtype) == NUMBER_FLOAT) {
        call_with(eval, value_symbol("mullion.randomise"), value);
    } else if (identity_of(value) && (tensors_too || value.type != TYPE_TENSOR)) {
        eval_spend(eval, eval->spoiled.count);
        Value unknown = unknown_for(eval, forgetting->cause, span_text(eval->arena, node->span));
        VEC_PUSH(eval->arena, eval->spoiled, {identity_of(value), unknown});
    }
}

static void forget_name(Forgetting *forgetting, const char *name) {
    Eval *eval = forgetting->eval;
    if (!forgetting->in_callee || py_names_count(&eval->place.env->code->scope->global, name) ||
        py_names_count(&eval->place.env->code->scope->nonlocal, name)) {
        name_assign(eval, name, unknown_for(eval, forgetting->cause, name));
    }
}

static void forget_target(void *context, const PyNode *target) {
    Forgetting *forgetting = context;
    Eval *eval = forgetting->eval;
    if (target->kind == PY_NAME) {
        forget_name(forgetting, target->text);
        return;
    }
    if (target->kind != PY_ATTRIBUTE && target->kind != PY_SUBSCRIPT) {
        return;
    }
    Value owner = target->kind == PY_ATTRIBUTE ? peek_at(eval, target->left) : value_none();
    Value unknown = unknown_for(eval, forgetting->cause, span_text(eval->arena, target->span));
    if (owner.type == TYPE_OBJECT) {
        eval_bind(eval, owner.object->attributes, target->text, unknown);
    } else if (owner.type == TYPE_CLASS || owner.type == TYPE_MODULE) {
        attribute_set(eval, owner, target->text, unknown);
    } else {
        spoil(forgetting, target->left, true);
    }
}

static bool forget_node(void *context, const PyNode *node);

/* Goes through the body of a function that may have been called, with its arguments as given. */
static void forget_callee(Forgetting *forgetting, const Closure *function, const Items *given) {
    Eval *eval = forgetting->eval;
    for (size_t i = 0; i < forgetting->callees.count; i++) {
        if (forgetting->callees.items[i] == function->node) {
            return;
        }
    }
    VEC_PUSH(eval->arena, forgetting->callees, function->node);
    Env *env = env_inside(eval, function->env);
    env->code = function->node;
    for (size_t i = 0; i < given->count && i < function->node->items.count; i++) {
        eval_bind(eval, &env->variables, function->node->items.items[i]->text, given->items[i]);
    }
    Place outer = eval_enter(eval, env);
    bool was_in_callee = forgetting->in_callee;
    forgetting->in_callee = true;
    py_walk(eval->arena, function->node->body, forget_node, forgetting);
    forgetting->in_callee = was_in_callee;
    eval->place = outer;
}

static void forget_call(Forgetting *forgetting, const PyNode *call) {
    static const char CHANGING[] = "append extend insert pop remove clear update setdefault add "
                                   "discard sort reverse popitem fill";
    Eval *eval = forgetting->eval;
    const char *name = call->left->text ? call->left->text : "";
    bool in_place = str_ends_with(name, "_") && !str_ends_with(name, "__");
    forgetting->keeps_layouts = !str_lists(
        "resize_ resize_as_ set_ squeeze_ unsqueeze_ transpose_ t_ as_strided_ swapaxes_", name);
    if (call->left->kind == PY_ATTRIBUTE && (in_place || str_lists(CHANGING, name))) {
        spoil(forgetting, call->left->left, in_place || str_equal(name, "fill"));
    }
    Value callee = (forgetting->in_callee ? peek_nearby : peek_at)(eval, call->left);
    Value given = value_collection(eval->arena, TYPE_LIST);
    if (callee.type == TYPE_METHOD) {
        collection_add(eval, given, callee.method->receiver);
        callee = callee.method->function;
    } else if (callee.type == TYPE_CLASS) {
        collection_add(eval, given, value_none());
        class_find(eval, callee.closure, NULL, "__init__", &callee);
    }
    bool is_foreign = callee.type == TYPE_SYMBOL && !module_is_library(callee.text);
    for (size_t i = 0; i < call->items.count; i++) {
        const PyNode *argument = call->items.items[i];
        collection_add(eval, given, peek_nearby(eval, argument));
        bool is_changed = i == 0 && (in_place || str_equal(name, "shuffle"));
        if (is_changed || (is_foreign && !eval->place.constructing && argument->kind == PY_NAME)) {
            spoil(forgetting, argument, is_changed);
        }
    }
    forgetting->keeps_layouts = false;
    if (callee.type == TYPE_FUNCTION && !callee.closure->env->in_library) {
        forget_callee(forgetting, callee.closure, given.items);
    }
}

static void forget_decorators(Forgetting *forgetting, const PyNode *node) {
    for (size_t i = 0; node->kind != PY_ALIAS && node->left && i < node->left->items.count; i++) {
        const PyNode *decorator = node->left->items.items[i];
        PyNode call = {.kind = PY_CALL, .span = decorator->span, .left = decorator};
        forget_call(forgetting, decorator->kind == PY_CALL ? decorator : &call);
    }
}

/* Under a condition that is not known, a file's only definition of a name is what its users get. */
static bool keep_definition(const Forgetting *forgetting, const PyNode *node) {
    Eval *eval = forgetting->eval;
    const Env *env = eval->place.env;
    if (node == forgetting->skipped || !env->module || env->parent) {
        return false;
    }
    bool is_sole = py_names_count(&env->module->tree->scope->bound, node->text) == 1;
    if (is_sole) {
        VEC_PUSH(eval->arena, env->space->postponed, node);
    }
    return is_sole || str_equal(node->text, "*");
}

static bool forget_node(void *context, const PyNode *node) {
    Forgetting *forgetting = context;
    eval_spend(forgetting->eval, 1);
    switch (node->kind) {
    case PY_FUNCTION:
    case PY_CLASS:
    case PY_ALIAS:
        forget_decorators(forgetting, node);
        if (!keep_definition(forgetting, node)) {
            forget_name(forgetting, node->text);
        }
        return forgetting->in_callee;
    case PY_ASSIGN:
        if (node->right->kind == PY_NAME &&
            identity_of(peek_nearby(forgetting->eval, node->right))) {
            spoil(forgetting, node->right, false);
        }
        for (size_t i = 0; i < node->items.count; i++) {
            py_each_target(node->items.items[i], forget_target, forgetting);
        }
        return true;
    case PY_AUGMENT:
        spoil(forgetting, node->left, true);
        py_each_target(node->left, forget_target, forgetting);
        return true;
    case PY_FOR:
    case PY_DELETE:
    case PY_WALRUS:
        /* The `for` of a comprehension has no block, and its names are its own. */
        if (node->kind != PY_FOR || node->body->kind == PY_BLOCK) {
            py_each_target(node->left, forget_target, forgetting);
        }
        return true;
    case PY_AS:
        if (node->right) {
            py_each_target(node->right, forget_target, forgetting);
        }
        return true;
    case PY_CALL:
        forget_call(forgetting, node);
        return true;
    default:
        return node->kind != PY_LAMBDA;
    }
}

Value lenient_skip(Eval *eval, const PyNode *node, const char *name) {
    if (eval->raised || !eval->error.message || eval->place.speculating) {
        eval_stop(eval, eval->raised);
    }
    Forgetting forgetting = {.eval = eval, .skipped = node, .cause = eval->error};
    eval->error = (Error){0};
    py_walk(eval->arena, node, forget_node, &forgetting);
    return unknown_for(eval, forgetting.cause, name ? name : "");
}

Value evaluate_or_defer(Eval *eval, const PyNode *node, const char *name) {
    Value value;
    return evaluate_guarded(eval, node, &value) ? value : lenient_skip(eval, node, name);
}

typedef struct {
    const PyNode *node;
    Value *returned;
    Flow flow;
} LenientRun;

static void run(Eval *eval, void *context) {
    LenientRun *statement = context;
    statement->flow = execute(eval, statement->node, statement->returned);
}

static bool visit_for_jump(void *context, const PyNode *node) {
    *(bool *)context |= node->kind == PY_BREAK || node->kind == PY_CONTINUE ||
                        node->kind == PY_RETURN || node->kind == PY_YIELD;
    return node->kind >= PY_MODULE && node->kind != PY_FUNCTION && node->kind != PY_CLASS;
}

Flow execute_leniently(Eval *eval, const PyNode *node, Value *returned) {
    LenientRun statement = {node, returned, FLOW_NEXT};
    if (eval_guard(eval, run, &statement)) {
        return statement.flow;
    }
    /* Where it is not known what runs next, the statement around this one has to be skipped. */
    bool jumps = false;
    py_walk(eval->arena, node, visit_for_jump, &jumps);
    if (jumps) {
        eval_stop(eval, eval->raised);
    }
    lenient_skip(eval, node, NULL);
    return FLOW_NEXT;
}
