/* The patterns of `match`, which the parser reads as expressions. */
#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

static bool matches_sequence(Eval *eval, const PyNode *pattern, Value subject) {
    subject = value_plain(subject);
    if (subject.type == TYPE_OBJECT) {
        eval_unsupported(eval, "this pattern on an object");
    }
    if (!value_is_sequence(subject) && subject.type != TYPE_RANGE) {
        return false;
    }
    const Items *items = collection_from(eval, TYPE_TUPLE, subject).items;
    size_t plain = 0;
    for (size_t i = 0; i < pattern->items.count; i++) {
        plain += pattern->items.items[i]->kind != PY_STAR;
    }
    bool all = plain < pattern->items.count ? items->count >= plain : items->count == plain;
    for (size_t i = 0, next = 0; all && i < pattern->items.count; i++) {
        const PyNode *part = pattern->items.items[i];
        if (part->kind != PY_STAR) {
            all = pattern_matches(eval, part, items->items[next++]);
            continue;
        }
        if (pattern->items.count - plain > 1) {
            eval_refuse(eval, NULL, "only one name may have a `*`");
        }
        Value rest = value_collection(eval->arena, TYPE_LIST);
        while (rest.items->count < items->count - plain) {
            collection_add(eval, rest, items->items[next++]);
        }
        all = pattern_matches(eval, part->left, rest);
    }
    return all;
}

static bool matches_class(Eval *eval, const PyNode *pattern, Value subject) {
    Value type = evaluate(eval, pattern->left);
    bool all = is_instance(eval, subject, type);
    for (size_t i = 0; all && i < pattern->items.count; i++) {
        const PyNode *part = pattern->items.items[i];
        if (part->kind == PY_KEYWORD) {
            all = pattern_matches(eval, part->left, attribute_of(eval, subject, part->text));
        } else if (type.type == TYPE_SYMBOL) {
            all = pattern_matches(eval, part, subject);
        } else {
            Value name =
                collection_get(eval, attribute_of(eval, type, "__match_args__"), eval_int(eval, i));
            all = pattern_matches(eval, part, attribute_of(eval, subject, string_of(eval, name)));
        }
    }
    return all;
}

static bool matches(Eval *eval, const PyNode *pattern, Value subject) {
    switch (pattern->kind) {
    case PY_NAME:
        if (!str_equal(pattern->text, "_")) {
            assign_to(eval, pattern, subject);
        }
        return true;
    case PY_TUPLE:
    case PY_LIST:
        return matches_sequence(eval, pattern, eval_known(eval, subject));
    case PY_CALL:
        return matches_class(eval, pattern, subject);
    case PY_AS:
        return pattern_matches(eval, pattern->left, subject) &&
               pattern_matches(eval, pattern->right, subject);
    case PY_DICT:
        eval_unsupported(eval, "this pattern");
    case PY_TRUE:
    case PY_FALSE:
    case PY_NONE:
        return eval_decide(eval, compare_values(eval, OP_IS, subject, evaluate(eval, pattern)));
    default:
        if (pattern->kind == PY_BINARY && pattern->op == OP_BIT_OR) {
            return pattern_matches(eval, pattern->left, subject) ||
                   pattern_matches(eval, pattern->right, subject);
        }
        return eval_decide(eval, compare_values(eval, OP_EQUAL, subject, evaluate(eval, pattern)));
    }
}

bool pattern_matches(Eval *eval, const PyNode *pattern, Value subject) {
    eval_locate(eval, pattern->span);
    eval_descend(eval);
    bool result = matches(eval, pattern, subject);
    eval->place.depth--;
    return result;
}
