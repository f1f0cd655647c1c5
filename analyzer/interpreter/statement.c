/* Runs statements. A branch on the sizes is a question to the path. */
#include <string.h>

#include "analyzer/interpreter/eval.h"

enum {
    LONGEST_QUOTE = 200
};

typedef enum {
    FLOW_NEXT,
    FLOW_BREAK,
    FLOW_CONTINUE,
    FLOW_RETURN
} Flow;

static Flow execute(Eval *eval, const PyNode *node, Value *returned);

static bool has_waiver(const Eval *eval, const Waiver *waiver) {
    for (size_t i = 0; i < eval->waivers.count; i++) {
        if (span_equal(eval->waivers.items[i].rule.span, waiver->rule.span)) {
            return true;
        }
    }
    return false;
}

/* Only comments on lines that ran count, so that one in a shared file is not called unused. */
static void note_waivers(Eval *eval, Span span) {
    const Module *module = eval->place.env->module;
    const Waivers *known = module ? &module->waivers : &eval->block_waivers;
    eval_spend(eval, known->count / 16);
    for (size_t i = 0; i < known->count; i++) {
        if (span_overlaps(known->items[i].scope, span) && !has_waiver(eval, &known->items[i])) {
            VEC_PUSH(eval->arena, eval->waivers, known->items[i]);
        }
    }
}

static void unpack(Eval *eval, const PyNode *targets, Value value) {
    const Items *items = collection_from(eval, TYPE_TUPLE, value).items;
    size_t plain = 0;
    for (size_t i = 0; i < targets->items.count; i++) {
        plain += targets->items.items[i]->kind != PY_STAR;
    }
    bool starred = plain < targets->items.count;
    if (targets->items.count - plain > 1) {
        eval_refuse(eval, NULL, "only one name may have a `*`");
    }
    if (starred ? items->count < plain : items->count != plain) {
        eval_raise(eval, "%zu value%s cannot be unpacked into %zu name%s%s", items->count,
                   str_plural(items->count), plain, str_plural(plain), starred ? " or more" : "");
    }
    for (size_t i = 0, next = 0; i < targets->items.count; i++) {
        const PyNode *target = targets->items.items[i];
        if (target->kind != PY_STAR) {
            assign_to(eval, target, items->items[next++]);
            continue;
        }
        Value rest = value_collection(eval->arena, TYPE_LIST);
        while (rest.items->count < items->count - plain) {
            collection_add(eval, rest, items->items[next++]);
        }
        assign_to(eval, target->left, rest);
    }
}

static void assign_item(Eval *eval, const PyNode *target, Value value) {
    Value base = evaluate(eval, target->left);
    Value index = evaluate(eval, target->right);
    if (base.type != TYPE_TENSOR) {
        collection_set(eval, base, index, &value);
    } else if (value_is_number(value)) {
        tensor_operator(eval, "fill_", tensor_operator(eval, "__getitem__", base, index), value);
    } else {
        eval_unsupported(eval, "copying one tensor into another, which joins them");
    }
}

void assign_to(Eval *eval, const PyNode *target, Value value) {
    if (target->kind == PY_NAME) {
        eval_bind(eval, &eval->place.env->variables, target->text, value);
        return;
    }
    if (target->kind == PY_TUPLE || target->kind == PY_LIST) {
        unpack(eval, target, value);
        return;
    }
    eval_commit(eval);
    if (target->kind == PY_SUBSCRIPT) {
        assign_item(eval, target, value);
        return;
    }
    Value base = target->kind == PY_ATTRIBUTE ? evaluate(eval, target->left) : value_none();
    if (base.type == TYPE_OBJECT) {
        object_set(eval, base, target->text, value);
    } else if (base.type != TYPE_FUNCTION) {
        eval_unsupported(eval, "this assignment");
    }
}

/* An `__init__` makes weights and layers that a chain never reads, so those may be anything. */
static Value evaluate_or_defer(Eval *eval, const PyNode *node, const PyNode *target) {
    Value value;
    if (evaluate_guarded(eval, node, &value)) {
        return value;
    }
    if (eval->raised) {
        eval_stop(eval, eval->raised);
    }
    const char *name = span_text(eval->arena, target->span);
    Unknown unknown = {
        .name = name,
        .message = str_format(eval->arena, "`%s` is not known: %s", name, eval->error.message),
        .help = "call the method as `Class.method(self, x)`, so that `__init__` does not run and "
                "attributes are parameters"};
    eval->error = (Error){0};
    return value_unknown(eval->arena, unknown);
}

static void execute_assign(Eval *eval, const PyNode *node) {
    const Step *latest = eval->latest;
    const PyNode *first = node->items.items[0];
    Value value = eval->place.constructing && first->kind == PY_ATTRIBUTE
                      ? evaluate_or_defer(eval, node->right, first)
                      : evaluate(eval, node->right);
    if (eval->latest != latest && !eval->place.caller && !eval->place.env->in_library &&
        !statement_binds(node, "x")) {
        eval->assigned = (Dropped){eval->latest, eval_site(eval)};
    } else if (!eval->place.caller && statement_binds(node, "x")) {
        eval->assigned.step = NULL;
    }
    for (size_t i = 0; i < node->items.count; i++) {
        assign_to(eval, node->items.items[i], value);
    }
}

static void execute_augment(Eval *eval, const PyNode *node) {
    const PyNode *target = node->left;
    if (target->kind != PY_SUBSCRIPT) {
        Value old = evaluate(eval, target);
        assign_to(eval, target, operate_in_place(eval, node->op, old, evaluate(eval, node->right)));
        return;
    }
    Value base = evaluate(eval, target->left);
    Value index = evaluate(eval, target->right);
    Value old = base.type == TYPE_TENSOR ? tensor_operator(eval, "__getitem__", base, index)
                                         : collection_get(eval, base, index);
    Value changed = operate_in_place(eval, node->op, old, evaluate(eval, node->right));
    if (base.type != TYPE_TENSOR) {
        collection_set(eval, base, index, &changed);
    }
}

static void execute_delete(Eval *eval, const PyNode *target) {
    if (target->kind == PY_SUBSCRIPT) {
        Value base = evaluate(eval, target->left);
        eval_commit(eval);
        collection_set(eval, base, evaluate(eval, target->right), NULL);
    } else if (target->kind == PY_TUPLE) {
        for (size_t i = 0; i < target->items.count; i++) {
            execute_delete(eval, target->items.items[i]);
        }
    } else {
        Unknown deleted = {.name = "", .message = "this variable has been deleted"};
        assign_to(eval, target, value_unknown(eval->arena, deleted));
    }
}

typedef struct {
    const PyNode *node;
    const char *text;
} Message;

static void evaluate_message(Eval *eval, void *context) {
    Message *message = context;
    eval->place.speculating = true;
    message->text = string_from(eval, evaluate(eval, message->node)).text;
}

/* ": the text", if the message can be had. The code raises either way. */
static const char *message_suffix(Eval *eval, const PyNode *node) {
    Message message = {node, NULL};
    if (!node || !eval_attempt(eval, evaluate_message, &message) ||
        strlen(message.text) > LONGEST_QUOTE) {
        return "";
    }
    return str_format(eval->arena, ": %s", message.text);
}

static void execute_assert(Eval *eval, const PyNode *node) {
    if (!eval_decide(eval, evaluate_condition(eval, node->test))) {
        eval_raise(eval, "the assertion fails%s", message_suffix(eval, node->left));
    }
}

static _Noreturn void execute_raise(Eval *eval, const PyNode *node) {
    const PyNode *error = node->left;
    bool is_call = error && error->kind == PY_CALL;
    const char *name = error ? py_dotted_name(eval->arena, is_call ? error->left : error) : NULL;
    const PyNode *message = is_call && error->items.count > 0 ? error->items.items[0] : NULL;
    eval_raise(eval, "the code raises %s%s", name ? name : "an exception",
               message_suffix(eval, message));
}

/* `self.register_buffer(...)`, `self.apply(...)`, `nn.init.zeros_(...)` and their kin. */
static bool sets_up_weights(const PyNode *node) {
    const char *name = node->kind == PY_CALL && node->left->text ? node->left->text : "";
    return str_starts_with(name, "register_") || str_equal(name, "apply") ||
           (str_ends_with(name, "_") && !str_ends_with(name, "__"));
}

/* The class's own method of such a name may set sizes too, so it runs as far as it is understood.
 */
static void set_up_weights(Eval *eval, const PyNode *call) {
    const PyNode *receiver = call->left->left;
    const Value *self =
        receiver && receiver->kind == PY_NAME ? name_variable(eval, receiver->text) : NULL;
    if (self && object_has_method(eval, *self, call->left->text)) {
        evaluate_or_defer(eval, call, call);
    }
}

static void execute_expression(Eval *eval, const PyNode *node) {
    if (eval->place.constructing && sets_up_weights(node)) {
        set_up_weights(eval, node);
        return;
    }
    size_t operations = eval->operations;
    size_t changes = eval->changes;
    Value value = evaluate(eval, node);
    if (value.type == TYPE_TUPLE && value.items->count > 0) {
        value = value.items->items[0];
    }
    if (value.type == TYPE_TENSOR && eval->operations > operations && eval->changes == changes) {
        VEC_PUSH(eval->arena, eval->dropped, {value.handle->step, eval_site(eval)});
    }
}

static Flow execute_if(Eval *eval, const PyNode *node, Value *returned) {
    Sym outer = eval->place.branches;
    while (node && node->kind == PY_IF) {
        note_waivers(eval, node->test->span);
        Sym test = evaluate_condition(eval, node->test);
        bool holds = eval_decide(eval, test);
        if (!sym_is_constant(test)) {
            Sym taken = holds ? test : sym_not(test);
            eval->place.branches =
                eval->place.branches ? sym_and(eval->place.branches, taken) : taken;
        }
        node = holds ? node->body : node->otherwise;
    }
    Flow flow = node ? execute(eval, node, returned) : FLOW_NEXT;
    eval->place.branches = outer;
    return flow;
}

static bool start_turn(Eval *eval, const PyNode *node, Loop *loop) {
    eval_locate(eval, (node->kind == PY_FOR ? node->right : node->test)->span);
    if (node->kind == PY_WHILE) {
        if (loop->taken++ >= MAX_ITEMS) {
            eval_refuse(eval, NULL, "a loop may have at most %d turns", MAX_ITEMS);
        }
        return eval_decide(eval, evaluate_condition(eval, node->test));
    }
    Value item;
    if (!loop_next(eval, loop, &item)) {
        return false;
    }
    assign_to(eval, node->left, item);
    return true;
}

static Flow execute_loop(Eval *eval, const PyNode *node, Value *returned) {
    Loop loop = {0};
    if (node->kind == PY_FOR) {
        note_waivers(eval, node->right->span);
        eval_locate(eval, node->right->span);
        loop = loop_over(eval, evaluate(eval, node->right));
    }
    while (start_turn(eval, node, &loop)) {
        Flow flow = execute(eval, node->body, returned);
        if (flow == FLOW_BREAK || flow == FLOW_RETURN) {
            return flow == FLOW_BREAK ? FLOW_NEXT : flow;
        }
    }
    return node->otherwise ? execute(eval, node->otherwise, returned) : FLOW_NEXT;
}

static Flow execute_with(Eval *eval, const PyNode *node, Value *returned) {
    for (size_t i = 0; i < node->items.count; i++) {
        const PyNode *manager = node->items.items[i]->left;
        const PyNode *callee = manager->kind == PY_CALL ? manager->left : manager;
        const char *name = py_dotted_name(eval->arena, callee);
        if (!name || !library_is_transparent(name)) {
            eval_locate(eval, manager->span);
            eval_unsupported(eval, "this context manager");
        }
    }
    return execute(eval, node->body, returned);
}

static Flow execute_try(Eval *eval, const PyNode *node, Value *returned) {
    bool outer = eval->place.catching;
    eval->place.catching |= node->items.count > 0;
    Flow flow = execute(eval, node->body, returned);
    eval->place.catching = outer;
    if (flow == FLOW_NEXT && node->otherwise) {
        flow = execute(eval, node->otherwise, returned);
    }
    Flow last = node->right ? execute(eval, node->right, returned) : FLOW_NEXT;
    return last == FLOW_NEXT ? flow : last;
}

static bool matches(Eval *eval, const PyNode *pattern, Value subject);

static bool matches_sequence(Eval *eval, const PyNode *pattern, Value subject) {
    for (size_t i = 0; i < pattern->items.count; i++) {
        if (pattern->items.items[i]->kind == PY_STAR) {
            eval_unsupported(eval, "a pattern with `*`");
        }
    }
    bool all = value_is_sequence(subject) && subject.items->count == pattern->items.count;
    for (size_t i = 0; all && i < pattern->items.count; i++) {
        all = matches(eval, pattern->items.items[i], subject.items->items[i]);
    }
    return all;
}

static bool matches(Eval *eval, const PyNode *pattern, Value subject) {
    for (; pattern->kind == PY_BINARY && pattern->op == OP_BIT_OR; pattern = pattern->left) {
        if (matches(eval, pattern->right, subject)) {
            return true;
        }
    }
    eval_locate(eval, pattern->span);
    if (pattern->kind == PY_NAME) {
        assign_to(eval, pattern, subject);
        return true;
    }
    if (pattern->kind == PY_TUPLE || pattern->kind == PY_LIST) {
        return matches_sequence(eval, pattern, eval_known(eval, subject));
    }
    if (pattern->kind == PY_CALL || pattern->kind == PY_DICT || pattern->kind == PY_AS) {
        eval_unsupported(eval, "this pattern");
    }
    PyOperator op = pattern->kind >= PY_TRUE && pattern->kind <= PY_NONE ? OP_IS : OP_EQUAL;
    return eval_decide(eval, compare_values(eval, op, subject, evaluate(eval, pattern)));
}

static Flow execute_match(Eval *eval, const PyNode *node, Value *returned) {
    Value subject = evaluate(eval, node->left);
    for (size_t i = 0; i < node->items.count; i++) {
        const PyNode *option = node->items.items[i];
        if (matches(eval, option->left, subject) &&
            (!option->test || eval_decide(eval, evaluate_condition(eval, option->test)))) {
            return execute(eval, option->body, returned);
        }
    }
    return FLOW_NEXT;
}

static void execute_simple(Eval *eval, const PyNode *node) {
    Bindings *variables = &eval->place.env->variables;
    switch (node->kind) {
    case PY_ASSIGN:
        execute_assign(eval, node);
        break;
    case PY_AUGMENT:
        execute_augment(eval, node);
        break;
    case PY_ASSERT:
        execute_assert(eval, node);
        break;
    case PY_RAISE:
        execute_raise(eval, node);
    case PY_DELETE:
        execute_delete(eval, node->left);
        break;
    case PY_FUNCTION:
    case PY_CLASS:
        eval_bind(eval, variables, node->text, function_define(eval, node));
        break;
    case PY_IMPORT:
        for (size_t i = 0; i < node->items.count; i++) {
            const PyNode *alias = node->items.items[i];
            eval_bind(eval, variables, alias->text, name_imported(eval, alias->left->text));
        }
        break;
    case PY_GLOBAL:
        eval_unsupported(eval, "`global` or `nonlocal`");
    case PY_PASS:
        break;
    default:
        execute_expression(eval, node);
    }
}

static Flow execute_node(Eval *eval, const PyNode *node, Value *returned) {
    Flow flow = FLOW_NEXT;
    switch (node->kind) {
    case PY_BLOCK:
        for (size_t i = 0; i < node->items.count && flow == FLOW_NEXT; i++) {
            flow = execute(eval, node->items.items[i], returned);
        }
        return flow;
    case PY_IF:
        return execute_if(eval, node, returned);
    case PY_FOR:
    case PY_WHILE:
        return execute_loop(eval, node, returned);
    case PY_WITH:
        return execute_with(eval, node, returned);
    case PY_TRY:
        return execute_try(eval, node, returned);
    case PY_MATCH:
        return execute_match(eval, node, returned);
    case PY_BREAK:
        return FLOW_BREAK;
    case PY_CONTINUE:
        return FLOW_CONTINUE;
    case PY_RETURN:
        note_waivers(eval, node->span);
        *returned = node->left ? evaluate(eval, node->left) : value_none();
        return FLOW_RETURN;
    default:
        if (!node->body) {
            note_waivers(eval, node->span);
        }
        execute_simple(eval, node);
        return FLOW_NEXT;
    }
}

static Flow execute(Eval *eval, const PyNode *node, Value *returned) {
    eval_locate(eval, node->span);
    eval_descend(eval);
    Flow flow = execute_node(eval, node, returned);
    eval->place.depth--;
    return flow;
}

bool execute_body(Eval *eval, const PyNode *block, Value *returned) {
    Flow flow = execute(eval, block, returned);
    if (flow == FLOW_BREAK || flow == FLOW_CONTINUE) {
        eval_refuse(eval, NULL, "this is not inside a loop");
    }
    return flow == FLOW_RETURN;
}
