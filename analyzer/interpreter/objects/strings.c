/* Strings. They choose between options, spell patterns, and go into the messages of asserts. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/objects/real.h"
#include "analyzer/sym/print.h"

const char *string_of(Eval *eval, Value value) {
    value = value_plain(value);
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

static Value vague(const char *text) {
    return (Value){.type = TYPE_STRING, .vague = true, .text = text};
}

static Value sequence_text(Eval *eval, Value sequence) {
    bool is_list = sequence.type == TYPE_LIST;
    Value text = value_string(is_list ? "[" : "(");
    text.vague = sequence.origin != FROM_PYTHON;
    eval_descend(eval);
    for (size_t i = 0; i < sequence.items->count; i++) {
        text = string_join(eval, text, value_string(i > 0 ? ", " : ""));
        text = string_join(eval, text, string_repr(eval, sequence.items->items[i]));
    }
    eval->place.depth--;
    const char *tuple_end = sequence.items->count == 1 ? ",)" : ")";
    return string_join(eval, text, value_string(is_list ? "]" : tuple_end));
}

/* Python writes the fewest digits that read back as the same double. */
static Value float_text(Eval *eval, double number) {
    const char *text = str_format(eval->arena, "%.15g", number);
    if (!isfinite(number) || strchr(text, 'e') || strtod(text, NULL) != number) {
        return vague(str_format(eval->arena, "%g", number));
    }
    return value_string(strchr(text, '.') ? text : str_format(eval->arena, "%s.0", text));
}

Value string_repr(Eval *eval, Value value) {
    double number = 0;
    Value text;
    if (object_try(eval, value, "__repr__", NULL, 0, &text) && text.type == TYPE_STRING) {
        return text;
    }
    if (value.type == TYPE_STRING) {
        text = string_join(eval, string_join(eval, value_string("'"), value), value_string("'"));
        for (const char *at = value.text; *at; at++) {
            text.vague |= *at < ' ' || *at > '~' || *at == '\'' || *at == '\\';
        }
        return text;
    }
    if (value_is_sequence(value)) {
        return sequence_text(eval, value);
    }
    if (value.type == TYPE_FLOAT && real_is_constant(value.real, &number)) {
        text = float_text(eval, number);
    } else if (value_is_whole(value)) {
        text = value_string(sym_text(value.sym));
        text.vague = sym_has_size(value.sym);
    } else {
        text = value_string(value.type == TYPE_DTYPE ? dtype_name(value.dtype) : value_kind(value));
        text.vague = value.type != TYPE_NONE;
    }
    text.vague |= value.origin != FROM_PYTHON;
    return text;
}

Value string_from(Eval *eval, Value value) {
    Value text;
    if (object_try(eval, value, "__str__", NULL, 0, &text) && text.type == TYPE_STRING) {
        return text;
    }
    if (!object_has_method(eval, value, "__repr__")) {
        value = value_plain(value);
    }
    if (value_is_number(value)) {
        value.origin = FROM_PYTHON;
    }
    return value.type == TYPE_STRING ? value : string_repr(eval, value);
}

/* Exact for what names are made with: `d`, `3d`, `03d`, `.2f` and `s`. */
Value string_format(Eval *eval, Value value, const char *spec) {
    Value text = string_from(eval, value);
    size_t digits = strspn(spec, "0123456789");
    if (value.type == TYPE_INT && digits <= 2 && (!spec[digits] || str_equal(spec + digits, "d")) &&
        !text.vague && wide_abs(sym_value(value.sym)) <= INT_MAX) {
        int width = (int)strtol(spec, NULL, 10);
        return value_string(str_format(eval->arena, spec[0] == '0' ? "%0*d" : "%*d", width,
                                       (int)sym_value(value.sym)));
    }
    double number = 0;
    if (value.type == TYPE_FLOAT && real_is_constant(value.real, &number) && isfinite(number) &&
        spec[0] == '.' && spec[1] >= '0' && spec[1] <= '9' && str_equal(spec + 2, "f")) {
        return value_string(str_format(eval->arena, "%.*f", spec[1] - '0', number));
    }
    text.vague |= spec[0] && !(value.type == TYPE_STRING && str_equal(spec, "s"));
    text.vague |= object_has_method(eval, value, "__format__");
    return text;
}

Value string_field(Eval *eval, Value value, const char *rest) {
    if (rest[0] == '!' && rest[1]) {
        value = rest[1] == 's' ? string_from(eval, value) : string_repr(eval, value);
        rest += 2;
    }
    return string_format(eval, value, rest + (rest[0] == ':'));
}

static Value add_bytes(Eval *eval, Value text, const char *bytes, size_t length) {
    return string_join(eval, text, value_string(str_copy(eval->arena, bytes, length)));
}

Value string_fill(Eval *eval, Value text, Value values, Value named) {
    Value result = value_string("");
    Wide next = 0;
    for (const char *at = string_of(eval, text); *at;) {
        size_t plain = strcspn(at, "{}");
        bool doubled = at[plain] && at[plain + 1] == at[plain];
        result = add_bytes(eval, result, at, plain + doubled);
        at += plain + 2 * (size_t)doubled;
        if (doubled || !*at) {
            continue;
        }
        size_t length = strcspn(++at, "{}");
        size_t name_length = strcspn(at, "!:{}");
        const char *name = str_copy(eval->arena, at, name_length);
        if (at[-1] != '{' || !at[length]) {
            eval_raise_as(eval, "ValueError", "the format has a single `%c`", at[-1]);
        }
        if (at[length] != '}' || strpbrk(name, ".[")) {
            return vague(text.text);
        }
        bool is_numbered = strspn(name, "0123456789") == name_length;
        Value value =
            is_numbered ? collection_get(eval, values,
                                         eval_int(eval, name[0] ? strtol(name, NULL, 10) : next++))
                        : collection_get(eval, named, value_string(name));
        const char *rest = str_copy(eval->arena, at + name_length, length - name_length);
        result = string_join(eval, result, string_field(eval, value, rest));
        at += length + 1;
    }
    return result;
}

Value string_interpolate(Eval *eval, Value text, Value values) {
    values = value_plain(values).type == TYPE_TUPLE ? value_plain(values) : values;
    const Value *given = values.type == TYPE_TUPLE ? values.items->items : &values;
    size_t left = values.type == TYPE_TUPLE ? values.items->count : 1;
    if (text.vague || values.type == TYPE_DICT || values.type == TYPE_UNKNOWN ||
        strchr(text.text, '*')) {
        return vague(text.text);
    }
    Value result = value_string("");
    for (const char *at = text.text; *at;) {
        size_t plain = strcspn(at, "%");
        bool doubled = at[plain] && at[plain + 1] == '%';
        result = add_bytes(eval, result, at, plain + doubled);
        at += plain + 2 * (size_t)doubled;
        if (doubled || !*at) {
            continue;
        }
        size_t flags = strspn(++at, "0123456789.-+# ");
        if (left-- == 0 || !at[flags]) {
            eval_raise_as(eval, "TypeError", "the format has more fields than values");
        }
        const char *spec = str_copy(eval->arena, at, flags + 1);
        if (str_equal(spec, "s") || str_equal(spec, "r")) {
            spec = str_format(eval->arena, "!%s", spec);
        }
        result = string_join(eval, result, string_field(eval, *given++, spec));
        at += flags + 1;
    }
    if (left > 0 && values.type != TYPE_LIST) {
        eval_raise_as(eval, "TypeError", "the format has fewer fields than values");
    }
    return result;
}

Value string_characters(Eval *eval, Value string) {
    Value characters = value_collection(eval->arena, TYPE_TUPLE);
    for (const char *at = string_of(eval, string); *at;) {
        size_t length = 1;
        while (((unsigned char)at[length] & 0xC0) == 0x80) {
            length++;
        }
        collection_add(eval, characters, value_string(str_copy(eval->arena, at, length)));
        at += length;
    }
    return characters;
}
