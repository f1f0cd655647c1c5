/* Simple statements: those without a block. The others are in control.c. */
#include <string.h>

#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"
#include "analyzer/interpreter/tensors/tensors.h"

static bool has_waiver(const Eval *eval, const Waiver *waiver) {
    for (size_t i = 0; i < eval->waivers.count; i++) {
        if (span_equal(eval->waivers.items[i].rule.span, waiver->rule.span)) {
            return true;
        }
    }
    return false;
}

/* Only comments on lines that ran count, so that one in a shared file is not called unused. */
void note_waivers(Eval *eval, Span span) {
    if (eval->place.env->in_library) {
        return;
    }
    const Module *module = eval->place.env->module;
    const Waivers *known = module ? &module->waivers : &eval->block_waivers;
    eval_spend(eval, known->count / 16);
    for (size_t i = 0; i < known->count; i++) {
        if (span_overlaps(known->items[i].scope, span) && !has_waiver(eval, &known->items[i])) {
            VEC_PUSH(eval->arena, eval->waivers, known->items[i]);
        }
    }
}

/* An iterator gives up no more than `most` items, which is enough to see that it has too many. */
static const Items *items_to_unpack(Eval *eval, Value value, size_t most) {
    if (value.type != TYPE_ITERATOR) {
        return collection_from(eval, TYPE_TUPLE, value).items;
    }
    Value taken = value_collection(eval->arena, TYPE_TUPLE);
    for (Value item; taken.items->count < most && iterator_next(eval, value.iterator, &item);) {
        collection_add(eval, taken, item);
    }
    return taken.items;
}

static void unpack(Eval *eval, const PyNode *targets, Value value) {
    size_t plain = 0;
    for (size_t i = 0; i < targets->items.count; i++) {
        plain += targets->items.items[i]->kind != PY_STAR;
    }
    bool starred = plain < targets->items.count;
    if (targets->items.count - plain > 1) {
        eval_refuse(eval, NULL, "only one name may have a `*`");
    }
    const Items *items = items_to_unpack(eval, value, starred ? SIZE_MAX : plain + 1);
    if (starred ? items->count < plain : items->count != plain) {
        eval_raise_as(eval, "ValueError", "%zu value%s cannot be unpacked into %zu name%s%s",
                      items->count, str_plural(items->count), plain, str_plural(plain),
                      starred ? " or more" : "");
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
    } else {
        tensor_assign(eval, base, index, value);
    }
}

void assign_to(Eval *eval, const PyNode *target, Value value) {
    if (target->kind == PY_NAME) {
        name_assign(eval, target->text, value);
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
    if (target->kind != PY_ATTRIBUTE) {
        eval_unsupported(eval, "this assignment");
    }
    attribute_set(eval, evaluate(eval, target->left), target->text, value);
}

/* An `__init__` makes much that the steps never read, so that may be anything. */
static bool is_constructing(const Eval *eval) {
    return eval->place.constructing && !eval->place.env->in_library;
}

static void execute_assign(Eval *eval, const PyNode *node) {
    const Step *latest = eval->latest;
    const PyNode *first = node->items.items[0];
    Value value = is_constructing(eval) && (first->kind == PY_ATTRIBUTE || first->kind == PY_NAME)
                      ? evaluate_or_defer(eval, node->right, span_text(eval->arena, first->span))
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
    if (target->kind == PY_ATTRIBUTE && target->left->kind != PY_NAME &&
        !py_dotted_name(eval->arena, target)) {
        Value owner = evaluate(eval, target->left);
        Value old = attribute_of(eval, owner, target->text);
        attribute_set(eval, owner, target->text,
                      operate_in_place(eval, node->op, old, evaluate(eval, node->right)));
        return;
    }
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
    } else if (target->kind == PY_TUPLE || target->kind == PY_LIST) {
        for (size_t i = 0; i < target->items.count; i++) {
            execute_delete(eval, target->items.items[i]);
        }
    } else if (target->kind == PY_ATTRIBUTE) {
        attribute_delete(eval, evaluate(eval, target->left), target->text);
    } else if (target->kind == PY_NAME) {
        name_lookup(eval, target->text);
        name_delete(eval, target->text);
    } else {
        eval_unsupported(eval, "this `del`");
    }
}

/* `self.apply(...)`, `self.init_weights()`, `nn.init.zeros_(...)` and similar. */
static bool sets_up_weights(const PyNode *node) {
    const char *name = node->kind == PY_CALL && node->left->text ? node->left->text : "";
    return str_equal(name, "apply") || (strstr(name, "init") && !str_ends_with(name, "__")) ||
           str_equal(name, "reset_parameters") ||
           (str_ends_with(name, "_") && !str_ends_with(name, "__"));
}

static void execute_expression(Eval *eval, const PyNode *node) {
    if (is_constructing(eval) && sets_up_weights(node)) {
        evaluate_or_defer(eval, node, NULL);
        return;
    }
    size_t operations = eval->operations;
    size_t changes = eval->changes;
    Value value = evaluate(eval, node);
    if (value.type == TYPE_TUPLE && value.items->count > 0) {
        value = value.items->items[0];
    }
    if (value.type == TYPE_TENSOR && eval->operations > operations && eval->changes == changes &&
        !eval->place.env->in_library) {
        VEC_PUSH(eval->arena, eval->dropped, {value.handle->step, eval_site(eval)});
    }
}

void execute_simple(Eval *eval, const PyNode *node) {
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
        name_assign(eval, node->text, function_define(eval, node));
        break;
    case PY_IMPORT:
        execute_import(eval, node);
        break;
    case PY_GLOBAL:
    case PY_PASS:
        break;
    default:
        execute_expression(eval, node);
    }
}
