/* Finds and calls the built-in functions, and has those on numbers and strings. */
#include "analyzer/interpreter/library/builtins.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/loops/loops.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/objects/real.h"
#include "analyzer/interpreter/syntax/syntax.h"

static Value call_extreme(const BuiltinCall *call) {
    Eval *eval = call->eval;
    const Value *values = call->values;
    size_t count = call->count;
    if (count == 1) {
        const Items *items = collection_members(eval, values[0]);
        values = items->items;
        count = items->count;
    }
    if (count == 0) {
        eval_raise_as(eval, "ValueError", "an empty sequence has no least or greatest item");
    }
    Value best = values[0];
    for (size_t i = 1; i < count; i++) {
        if (best.type == TYPE_INT && values[i].type == TYPE_INT) {
            eval_spend(eval,
                       sym_has_size(best.sym) || sym_has_size(values[i].sym) ? PROOF_WORK : 0);
            best.sym = call->variant == OP_LESS ? path_min(eval->path, best.sym, values[i].sym)
                                                : path_max(eval->path, best.sym, values[i].sym);
        } else if (eval_decide(eval,
                               compare_values(eval, (PyOperator)call->variant, values[i], best))) {
            best = values[i];
        }
    }
    if (best.type == TYPE_INT && call->variant == OP_LESS) {
        best.sym = loop_settle_tile(eval, best.sym, values, count);
    }
    return best;
}

/* Printing rounds the double's exact value to even, as Python does. */
static Value round_to_digits(Eval *eval, Value number, Value digits) {
    Wide count = eval_constant(eval, integer_of(eval, digits), "this number of digits");
    if (count < 0 || count > DBL_DECIMAL_DIG || scalar_is_numpy(number)) {
        eval_unsupported(eval, "`round` to this number of digits");
    }
    if (value_is_whole(number)) {
        return value_int(integer_of(eval, number));
    }
    return real_constant(
        eval, strtod(str_format(eval->arena, "%.*f", (int)count, real_value(eval, number)), NULL));
}

static Value call_round(const BuiltinCall *call) {
    if (value_is_harmless(call->values[0])) {
        return call->values[0];
    }
    if (call->count > 1 && call->values[1].type != TYPE_NONE) {
        return round_to_digits(call->eval, call->values[0], call->values[1]);
    }
    return value_int(real_round(call->eval, call->values[0], (Rounding)call->variant));
}

/* The number that `int` or `float` is given. */
static Value number_given(const BuiltinCall *call) {
    Value value = value_plain(call->values[0]);
    return value.type == TYPE_TENSOR ? call_with(call->eval, value_symbol("Tensor.item"), value)
                                     : value;
}

static Value call_int(const BuiltinCall *call) {
    Value value = number_given(call);
    if (value_is_harmless(value)) {
        return value;
    }
    if (value.type == TYPE_STRING) {
        return call_with(call->eval, value_symbol("mullion.read_digits"), value);
    }
    object_try(call->eval, value, "__int__", NULL, 0, &value);
    return value_int(real_round(call->eval, value, ROUND_TOWARD_ZERO));
}

static Value call_float(const BuiltinCall *call) {
    if (call->values[0].type != TYPE_STRING) {
        Value value = number_given(call);
        return value_is_harmless(value) ? value : scalar_plain(real_from(call->eval, value));
    }
    const char *text = string_of(call->eval, call->values[0]);
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text || *end || strpbrk(text, "xX(")) {
        eval_unsupported(call->eval, "reading this string as a number");
    }
    return real_constant(call->eval, number);
}

static Value call_sqrt(const BuiltinCall *call) {
    return real_root(call->eval, call->values[0]);
}

static Value call_isqrt(const BuiltinCall *call) {
    Sym square = integer_of(call->eval, call->values[0]);
    if (!eval_decide(call->eval, sym_ge_int(square, 0))) {
        eval_raise_as(call->eval, "ValueError", "a negative number has no square root");
    }
    return value_int(sym_isqrt(square));
}

static Value call_logarithm(const BuiltinCall *call) {
    Eval *eval = call->eval;
    Value number = call->values[0];
    if (eval_decide(eval, compare_values(eval, OP_LESS_EQUAL, number, eval_int(eval, 0)))) {
        eval_raise_as(eval, "ValueError", "only a positive number has a logarithm");
    }
    if (call->variant == 2) {
        return real_log2(eval, number);
    }
    return real_constant(eval, (call->variant == 10 ? log10 : log)(real_value(eval, number)));
}

static Value call_function(const BuiltinCall *call) {
    static double (*const FUNCTIONS[])(double) = {exp, sin, cos, tan, tanh, erf, atan};
    double given = real_value(call->eval, call->values[0]);
    double result = FUNCTIONS[call->variant](given);
    if (!isfinite(result) && !isnan(given)) {
        eval_unsupported(call->eval, "this function of so large a number");
    }
    return real_constant(call->eval, result);
}

static Value call_ceil_div(const BuiltinCall *call) {
    Sym dividend = integer_of(call->eval, call->values[0]);
    Sym divisor = integer_of(call->eval, call->values[1]);
    if (!eval_decide(call->eval, sym_ne_int(divisor, 0))) {
        eval_raise_as(call->eval, "ZeroDivisionError", "division by zero");
    }
    return value_int(sym_ceil_div(dividend, divisor));
}

static Value call_str(const BuiltinCall *call) {
    if (call->count == 0) {
        return value_string("");
    }
    return (call->variant ? string_repr : string_from)(call->eval, call->values[0]);
}

static Value call_format(const BuiltinCall *call) {
    const char *spec = call->count > 1 ? string_of(call->eval, call->values[1]) : "";
    return string_format(call->eval, call->values[0], spec);
}

static Value call_fill_template(const BuiltinCall *call) {
    return string_fill(call->eval, call->values[0], call->values[1], call->values[2]);
}

/* The position of a part in characters, or -1. */
static Value call_find(const BuiltinCall *call) {
    const char *text = string_of(call->eval, call->values[0]);
    const char *found = strstr(text, string_of(call->eval, call->values[1]));
    Wide position = found ? 0 : -1;
    for (; found && text < found; text++) {
        position += ((unsigned char)*text & 0xC0) != 0x80;
    }
    return eval_int(call->eval, position);
}

/* Python's other letters and digits have cases and classes that Mullion does not know. */
static Value call_ord(const BuiltinCall *call) {
    const char *text = string_of(call->eval, call->values[0]);
    if (strlen(text) != 1) {
        eval_unsupported(call->eval, "this on a character that is not ASCII");
    }
    return eval_int(call->eval, text[0]);
}

static Value call_chr(const BuiltinCall *call) {
    Wide code =
        eval_constant(call->eval, integer_of(call->eval, call->values[0]), "this character");
    if (code < 1 || code > 127) {
        eval_unsupported(call->eval, "this on a character that is not ASCII");
    }
    return value_string(str_format(call->eval->arena, "%c", (char)code));
}

static Value call_has_gpu(const BuiltinCall *call) {
    call->eval->assumed_absent = true;
    return eval_bool(call->eval, false);
}

static Value call_harmless(const BuiltinCall *call) {
    return lenient_harmless(call->eval, string_of(call->eval, call->values[0]));
}

static Value call_fail(const BuiltinCall *call) {
    eval_raise(call->eval, "%s", string_from(call->eval, call->values[0]).text);
}

static Value call_unsupported(const BuiltinCall *call) {
    eval_unsupported(call->eval, string_of(call->eval, call->values[0]));
}

static const Builtin NUMBER_BUILTINS[] = {
    {"builtins.min", 1, MAX_ITEMS, call_extreme, OP_LESS},
    {"builtins.max", 1, MAX_ITEMS, call_extreme, OP_GREATER},
    {"builtins.ceil_div", 2, 2, call_ceil_div, 0},
    {"builtins.int", 1, 1, call_int, ROUND_TOWARD_ZERO},
    {"builtins.round", 1, 2, call_round, ROUND_HALF_EVEN},
    {"builtins.float", 1, 1, call_float, 0},
    {"builtins.str", 0, 1, call_str, 0},
    {"builtins.format", 1, 2, call_format, 0},
    {"builtins.ord", 1, 1, call_ord, 0},
    {"builtins.chr", 1, 1, call_chr, 0},
    {"builtins.repr", 1, 1, call_str, 1},
    {"math.floor", 1, 1, call_round, ROUND_DOWN},
    {"math.ceil", 1, 1, call_round, ROUND_UP},
    {"math.trunc", 1, 1, call_round, ROUND_TOWARD_ZERO},
    {"math.sqrt", 1, 1, call_sqrt, 0},
    {"math.isqrt", 1, 1, call_isqrt, 0},
    {"math.log2", 1, 1, call_logarithm, 2},
    {"math.log10", 1, 1, call_logarithm, 10},
    {"torch.cuda.is_available", 0, 0, call_has_gpu, 0},
    {"mullion.fill_template", 3, 3, call_fill_template, 0},
    {"mullion.find", 2, 2, call_find, 0},
    {"mullion.log", 1, 1, call_logarithm, 0},
    {"math.exp", 1, 1, call_function, 0},
    {"math.sin", 1, 1, call_function, 1},
    {"math.cos", 1, 1, call_function, 2},
    {"math.tan", 1, 1, call_function, 3},
    {"math.tanh", 1, 1, call_function, 4},
    {"math.erf", 1, 1, call_function, 5},
    {"math.atan", 1, 1, call_function, 6},
    {"mullion.harmless", 1, 1, call_harmless, 0},
    {"mullion.fail", 1, 1, call_fail, 0},
    {"mullion.unsupported", 1, 1, call_unsupported, 0},
    {0},
};

static const Builtin *const TABLES[] = {ITEM_BUILTINS, OBJECT_BUILTINS, TENSOR_BUILTINS,
                                        NUMBER_BUILTINS};

static const Builtin *find_builtin(const char *full_name) {
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        for (const Builtin *builtin = TABLES[i]; builtin->name; builtin++) {
            if (builtin->name[0] == full_name[0] && str_equal(builtin->name, full_name)) {
                return builtin;
            }
        }
    }
    return NULL;
}

const char *builtin_named(const char *full_name) {
    const Builtin *builtin = find_builtin(full_name);
    return builtin ? builtin->name : NULL;
}

void builtin_suggest(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        for (const Builtin *builtin = TABLES[i]; builtin->name; builtin++) {
            if (str_starts_with(builtin->name, "builtins.")) {
                suggestion_offer(suggestion, strchr(builtin->name, '.') + 1);
            }
        }
    }
}

Value builtin_call(Eval *eval, const char *full_name, CallArguments arguments) {
    const Builtin *builtin = find_builtin(full_name);
    const char *name = strchr(full_name, '.') + 1;
    Value *values = ARENA_ARRAY(eval->arena, Value, arguments.count);
    for (size_t i = 0; i < arguments.count; i++) {
        if (arguments.items[i].keyword) {
            eval_unsupported(
                eval, str_format(eval->arena, "`%s` with `%s=`", name, arguments.items[i].keyword));
        }
        values[i] = arguments.items[i].value;
    }
    if (arguments.count < builtin->fewest || arguments.count > builtin->most) {
        eval_refuse(eval, NULL, "Mullion does not follow `%s` with %zu argument%s", name,
                    arguments.count, str_plural(arguments.count));
    }
    return builtin->run(&(BuiltinCall){eval, values, arguments.count, builtin->variant});
}
