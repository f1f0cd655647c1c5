/* The library functions that cannot be written in Python. The others are in recipes.c. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/interpreter/real.h"

typedef struct {
    Eval *eval;
    const Value *values;
    size_t count;
    int variant;
} Call;

static Value call_len(const Call *call) {
    Eval *eval = call->eval;
    Value value = call->values[0];
    if (value.type == TYPE_TENSOR) {
        return collection_get(eval, attribute_of(eval, value, "shape"), eval_int(eval, 0));
    }
    if (value_is_number(value) || value.type == TYPE_NONE || value.type == TYPE_ITERATOR) {
        eval_raise(eval, "%s has no length", value_kind(value));
    }
    return eval_int(
        eval, (value_is_sequence(value) ? value.items : collection_members(eval, value))->count);
}

static Value call_collect(const Call *call) {
    return call->count == 0 ? value_collection(call->eval->arena, (Type)call->variant)
                            : collection_from(call->eval, (Type)call->variant, call->values[0]);
}

static Value call_members(const Call *call) {
    Value members = value_collection(call->eval->arena, TYPE_TUPLE);
    *members.items = *collection_members(call->eval, call->values[0]);
    return members;
}

static Value call_next(const Call *call) {
    Value iterator = call->values[0];
    if (iterator.type != TYPE_ITERATOR) {
        eval_mismatch(call->eval, iterator, "an iterator");
    }
    Value item = call->values[call->count - 1];
    if (!iterator_next(call->eval, iterator, &item) && call->count == 1) {
        eval_raise(call->eval, "the iterator has no more items");
    }
    return item;
}

static Value call_has_next(const Call *call) {
    Value iterator = call->values[0];
    return eval_bool(call->eval, iterator.type == TYPE_ITERATOR && iterator.items->count > 0);
}

static Value call_iter(const Call *call) {
    return call->values[0].type == TYPE_ITERATOR ? call->values[0] : call_collect(call);
}

static Value call_size(const Call *call) {
    Value size = call_collect(call);
    size.origin = FROM_TORCH;
    return size;
}

static Value call_range(const Call *call) {
    Eval *eval = call->eval;
    Sym start = call->count > 1 ? integer_of(eval, call->values[0]) : sym_int(eval->pool, 0);
    Sym stop = integer_of(eval, call->values[call->count > 1]);
    Sym step = call->count > 2 ? integer_of(eval, call->values[2]) : sym_int(eval->pool, 1);
    return collection_range(eval, start, stop, step);
}

static Value call_slice(const Call *call) {
    Value slice = value_collection(call->eval->arena, TYPE_SLICE);
    size_t skipped = call->count == 1;
    for (size_t i = 0; i < 3; i++) {
        bool given = i >= skipped && i - skipped < call->count;
        collection_add(call->eval, slice, given ? call->values[i - skipped] : value_none());
    }
    return slice;
}

static Value call_extreme(const Call *call) {
    Eval *eval = call->eval;
    const Value *values = call->values;
    size_t count = call->count;
    if (count == 1) {
        const Items *items = collection_members(eval, values[0]);
        values = items->items;
        count = items->count;
    }
    if (count == 0) {
        eval_raise(eval, "an empty sequence has no least or greatest item");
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
    return best;
}

/* The answer is one condition. The sizes are split only where reading on would raise. */
static Value call_any_or_all(const Call *call) {
    Eval *eval = call->eval;
    bool is_all = call->variant == OP_AND;
    Loop loop =
        loop_over(eval, call->values[0].type == TYPE_SET ? call_members(call) : call->values[0]);
    Sym goes_on = sym_bool(eval->pool, true);
    for (Value item; !sym_is_false(goes_on);) {
        if (iterator_raises_next(loop.items) && !eval_decide(eval, goes_on)) {
            return eval_bool(eval, !is_all);
        }
        if (!loop_next(eval, &loop, &item)) {
            break;
        }
        eval_spend(eval, 1);
        Sym truth = truth_of(eval, item);
        goes_on = sym_and(goes_on, is_all ? truth : sym_not(truth));
    }
    return value_bool(is_all ? goes_on : sym_not(goes_on));
}

static Value call_round(const Call *call) {
    return value_int(real_round(call->eval, call->values[0], (Rounding)call->variant));
}

static Value call_int(const Call *call) {
    return call->values[0].type == TYPE_STRING
               ? call_with(call->eval, value_symbol("mullion.read_digits"), call->values[0])
               : call_round(call);
}

static Value call_float(const Call *call) {
    if (call->values[0].type != TYPE_STRING) {
        return real_from(call->eval, call->values[0]);
    }
    const char *text = string_of(call->eval, call->values[0]);
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text || *end || strpbrk(text, "xX(")) {
        eval_unsupported(call->eval, "reading this string as a number");
    }
    return real_constant(call->eval, number);
}

static Value call_sqrt(const Call *call) {
    return real_root(call->eval, call->values[0]);
}

static Value call_isqrt(const Call *call) {
    Sym square = integer_of(call->eval, call->values[0]);
    if (!eval_decide(call->eval, sym_ge_int(square, 0))) {
        eval_raise(call->eval, "a negative number has no square root");
    }
    return value_int(sym_isqrt(square));
}

static Value call_logarithm(const Call *call) {
    Eval *eval = call->eval;
    Value number = call->values[0];
    if (eval_decide(eval, compare_values(eval, OP_LESS_EQUAL, number, eval_int(eval, 0)))) {
        eval_raise(eval, "only a positive number has a logarithm");
    }
    if (call->variant == 2) {
        return real_log2(eval, number);
    }
    return real_constant(eval, (call->variant == 10 ? log10 : log)(real_value(eval, number)));
}

static Value call_ceil_div(const Call *call) {
    Sym dividend = integer_of(call->eval, call->values[0]);
    Sym divisor = integer_of(call->eval, call->values[1]);
    if (!eval_decide(call->eval, sym_ne_int(divisor, 0))) {
        eval_raise(call->eval, "division by zero");
    }
    return value_int(sym_ceil_div(dividend, divisor));
}

static Value call_str(const Call *call) {
    Value string = string_from(call->eval, call->values[0]);
    string.vague |= call->variant != 0;
    return string;
}

#define BIT(TYPE) (1U << TYPE_##TYPE)
#define SEQUENCES (BIT(TUPLE) | BIT(LIST) | BIT(RANGE) | BIT(STRING))

/* Each type's own name comes before the wider ones that include it. */
static const struct {
    const char *name;
    unsigned types;
} TYPE_NAMES[] = {
    {"builtins.bool", BIT(BOOL)},
    {"builtins.int", BIT(INT) | BIT(BOOL)},
    {"builtins.float", BIT(FLOAT)},
    {"builtins.str", BIT(STRING)},
    {"builtins.tuple", BIT(TUPLE)},
    {"builtins.list", BIT(LIST)},
    {"builtins.dict", BIT(DICT)},
    {"builtins.set", BIT(SET)},
    {"builtins.range", BIT(RANGE)},
    {"builtins.slice", BIT(SLICE)},
    {"builtins.NoneType", BIT(NONE)},
    {"builtins.bytes", 0},
    {"torch.dtype", BIT(DTYPE)},
    {"torch.SymInt", 0},
    {"numpy.integer", 0},
    {"typing.Tuple", BIT(TUPLE)},
    {"typing.List", BIT(LIST)},
    {"numbers.Integral", BIT(INT) | BIT(BOOL)},
    {"numbers.Real", BIT(INT) | BIT(BOOL) | BIT(FLOAT)},
    {"numbers.Number", BIT(INT) | BIT(BOOL) | BIT(FLOAT)},
    {"typing.Sequence", SEQUENCES},
    {"collections.abc.Sequence", SEQUENCES},
    {"typing.Iterable", SEQUENCES | BIT(SET) | BIT(DICT) | BIT(ITERATOR) | BIT(TENSOR)},
    {"collections.abc.Iterable", SEQUENCES | BIT(SET) | BIT(DICT) | BIT(ITERATOR) | BIT(TENSOR)},
};

static const char *tensor_type_name(bool numpy) {
    return numpy ? "numpy.ndarray" : "torch.Tensor";
}

static bool is_size(Value value) {
    return value.type == TYPE_TUPLE && value.origin == FROM_TORCH;
}

static bool is_instance(Eval *eval, Value value, Value type) {
    if (type.type == TYPE_TUPLE) {
        bool any = false;
        eval_descend(eval);
        for (size_t i = 0; i < type.items->count && !any; i++) {
            any = is_instance(eval, value, type.items->items[i]);
        }
        eval->place.depth--;
        return any;
    }
    const char *name = type.type == TYPE_SYMBOL ? type.text
                       : type.type == TYPE_NONE ? "builtins.NoneType"
                                                : "";
    if (str_equal(name, tensor_type_name(true)) || str_equal(name, tensor_type_name(false))) {
        return value.type == TYPE_TENSOR &&
               str_equal(name, tensor_type_name(value.handle->step->numpy));
    }
    if (str_equal(name, "torch.Size")) {
        return is_size(value);
    }
    for (size_t i = 0; i < COUNT_OF(TYPE_NAMES); i++) {
        if (str_equal(name, TYPE_NAMES[i].name)) {
            return TYPE_NAMES[i].types >> value.type & 1;
        }
    }
    bool is_foreign = str_starts_with(name, "torch.") || str_starts_with(name, "numpy.");
    if (type.type == TYPE_CLASS ? value.type == TYPE_OBJECT
                                : !is_foreign || value.type >= TYPE_TUPLE) {
        eval_unsupported(eval, "`isinstance` with this type");
    }
    return false;
}

static Value call_isinstance(const Call *call) {
    Value value = call->values[0];
    if (value.type == TYPE_UNKNOWN || value.type == TYPE_SYMBOL) {
        eval_mismatch(call->eval, value, "a value");
    }
    return eval_bool(call->eval, is_instance(call->eval, value, call->values[1]));
}

static Value call_type(const Call *call) {
    Value value = eval_known(call->eval, call->values[0]);
    if (value.type == TYPE_TENSOR) {
        return value_symbol(tensor_type_name(value.handle->step->numpy));
    }
    if (is_size(value)) {
        return value_symbol("torch.Size");
    }
    for (size_t i = 0; i < COUNT_OF(TYPE_NAMES); i++) {
        if (TYPE_NAMES[i].types >> value.type & 1 && value.type != TYPE_ITERATOR) {
            return value_symbol(TYPE_NAMES[i].name);
        }
    }
    eval_unsupported(call->eval, "the type of this value");
}

/* An attribute that the spec does not give may still exist, so its absence is never an answer. */
static Value call_getattr(const Call *call) {
    Eval *eval = call->eval;
    const char *name = string_of(eval, call->values[1]);
    Value found;
    if (call->count == 2 && call->variant == 0) {
        return attribute_of(eval, call->values[0], name);
    }
    bool present = attribute_find(eval, call->values[0], name, &found);
    Type owner = call->values[0].type;
    if (owner == TYPE_SYMBOL || (!present && owner != TYPE_OBJECT && owner != TYPE_UNKNOWN)) {
        eval_unsupported(eval, "this test for an attribute");
    }
    if (!present) {
        eval_known(eval, attribute_of(eval, call->values[0], name));
    }
    return call->variant ? eval_bool(eval, true) : found;
}

static Value call_super(const Call *call) {
    return object_super(call->eval, call->values, call->count);
}

static Value call_dtype_kind(const Call *call) {
    if (call->values[0].type != TYPE_DTYPE) {
        eval_mismatch(call->eval, call->values[0], "a dtype");
    }
    return eval_bool(call->eval, dtype_kind(call->values[0].dtype) == (NumberKind)call->variant);
}

static Value call_fail(const Call *call) {
    eval_raise(call->eval, "%s", string_from(call->eval, call->values[0]).text);
}

static Value call_unsupported(const Call *call) {
    eval_unsupported(call->eval, string_of(call->eval, call->values[0]));
}

static const struct {
    const char *name;
    size_t fewest, most;
    Value (*run)(const Call *call);
    int variant;
} BUILTINS[] = {
    {"builtins.len", 1, 1, call_len, 0},
    {"builtins.min", 1, MAX_ITEMS, call_extreme, OP_LESS},
    {"builtins.max", 1, MAX_ITEMS, call_extreme, OP_GREATER},
    {"builtins.ceil_div", 2, 2, call_ceil_div, 0},
    {"builtins.tuple", 0, 1, call_collect, TYPE_TUPLE},
    {"builtins.list", 0, 1, call_collect, TYPE_LIST},
    {"builtins.set", 0, 1, call_collect, TYPE_SET},
    {"builtins.iter", 1, 1, call_iter, TYPE_ITERATOR},
    {"builtins.next", 1, 2, call_next, 0},
    {"builtins.range", 1, 3, call_range, 0},
    {"builtins.slice", 1, 3, call_slice, 0},
    {"builtins.all", 1, 1, call_any_or_all, OP_AND},
    {"builtins.any", 1, 1, call_any_or_all, OP_OR},
    {"builtins.int", 1, 1, call_int, ROUND_TOWARD_ZERO},
    {"builtins.round", 1, 1, call_round, ROUND_HALF_EVEN},
    {"builtins.float", 1, 1, call_float, 0},
    {"builtins.str", 1, 1, call_str, 0},
    {"builtins.repr", 1, 1, call_str, 1},
    {"builtins.isinstance", 2, 2, call_isinstance, 0},
    {"builtins.type", 1, 1, call_type, 0},
    {"builtins.getattr", 2, 3, call_getattr, 0},
    {"builtins.hasattr", 2, 2, call_getattr, 1},
    {"builtins.super", 0, 2, call_super, 0},
    {"math.floor", 1, 1, call_round, ROUND_DOWN},
    {"math.ceil", 1, 1, call_round, ROUND_UP},
    {"math.trunc", 1, 1, call_round, ROUND_TOWARD_ZERO},
    {"math.sqrt", 1, 1, call_sqrt, 0},
    {"math.isqrt", 1, 1, call_isqrt, 0},
    {"math.log2", 1, 1, call_logarithm, 2},
    {"math.log10", 1, 1, call_logarithm, 10},
    {"torch.Size", 0, 1, call_size, TYPE_TUPLE},
    {"mullion.has_next", 1, 1, call_has_next, 0},
    {"mullion.members", 1, 1, call_members, 0},
    {"mullion.log", 1, 1, call_logarithm, 0},
    {"mullion.is_float", 1, 1, call_dtype_kind, NUMBER_FLOAT},
    {"mullion.is_complex", 1, 1, call_dtype_kind, NUMBER_COMPLEX},
    {"mullion.fail", 1, 1, call_fail, 0},
    {"mullion.unsupported", 1, 1, call_unsupported, 0},
};

static size_t builtin_index(const char *full_name) {
    size_t i = 0;
    while (i < COUNT_OF(BUILTINS) && !str_equal(BUILTINS[i].name, full_name)) {
        i++;
    }
    return i;
}

bool builtin_exists(const char *full_name) {
    return builtin_index(full_name) < COUNT_OF(BUILTINS);
}

void builtin_suggest(Suggestion *suggestion) {
    for (size_t i = 0; str_starts_with(BUILTINS[i].name, "builtins."); i++) {
        suggestion_offer(suggestion, strchr(BUILTINS[i].name, '.') + 1);
    }
}

Value builtin_call(Eval *eval, const char *full_name, Arguments arguments) {
    size_t index = builtin_index(full_name);
    const char *name = strchr(full_name, '.') + 1;
    Value *values = ARENA_ARRAY(eval->arena, Value, arguments.count);
    for (size_t i = 0; i < arguments.count; i++) {
        if (arguments.items[i].keyword) {
            eval_unsupported(
                eval, str_format(eval->arena, "`%s` with `%s=`", name, arguments.items[i].keyword));
        }
        values[i] = arguments.items[i].value;
    }
    if (arguments.count < BUILTINS[index].fewest || arguments.count > BUILTINS[index].most) {
        eval_refuse(eval, NULL, "Mullion does not follow `%s` with %zu argument%s", name,
                    arguments.count, str_plural(arguments.count));
    }
    return BUILTINS[index].run(&(Call){eval, values, arguments.count, BUILTINS[index].variant});
}
