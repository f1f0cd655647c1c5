/* Strings. They choose between options, spell patterns, and go into the messages of asserts. */
#include <string.h>

#include "analyzer/interpreter/real.h"
#include "analyzer/sym/print.h"

const char *string_of(Eval *eval, Value value) {
    if (value.type != TYPE_STRING) {
        eval_mismatch(eval, value, "a string");
    }
    if (value.vague) {
        eval_unsupported(eval, "the exact text of this formatted string");
    }
    eval_spend(eval, strlen(value.text) / 16);
    return value.text;
}

Value string_join(Eval *eval, Value left, Value right) {
    size_t length = strlen(left.text) + strlen(right.text);
    if (length > MAX_ITEMS) {
        eval_refuse(eval, NULL, "a string may have at most %d bytes", MAX_ITEMS);
    }
    eval_spend(eval, 1 + length / 16);
    Value joined = value_string(str_format(eval->arena, "%s%s", left.text, right.text));
    joined.vague = left.vague || right.vague;
    return joined;
}

static const char *sequence_text(Eval *eval, Value sequence) {
    bool is_list = sequence.type == TYPE_LIST;
    Value text = value_string(is_list ? "[" : "(");
    eval_descend(eval);
    for (size_t i = 0; i < sequence.items->count; i++) {
        text = string_join(eval, text, value_string(i > 0 ? ", " : ""));
        text = string_join(eval, text, string_from(eval, sequence.items->items[i]));
    }
    eval->place.depth--;
    return string_join(eval, text, value_string(is_list ? "]" : ")")).text;
}

static const char *approximate_text(Eval *eval, Value value) {
    double number = 0;
    if (value.type == TYPE_FLOAT && real_is_constant(value.real, &number)) {
        return str_format(eval->arena, "%g", number);
    }
    if (value_is_sequence(value)) {
        return sequence_text(eval, value);
    }
    if (value_is_whole(value)) {
        return sym_text(value.sym);
    }
    return value.type == TYPE_DTYPE ? dtype_name(value.dtype) : value_kind(value);
}

Value string_from(Eval *eval, Value value) {
    if (value.type == TYPE_STRING) {
        return value;
    }
    Value string = value_string(approximate_text(eval, value));
    string.vague =
        value.type != TYPE_NONE && !(value.type == TYPE_INT && sym_is_constant(value.sym));
    return string;
}
