/* The library functions that cannot be written in Python. The others are in library/. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/interpreter/real.h"
#include "analyzer/interpreter/scalars.h"

typedef struct {
    Eval *eval;
    const Value *values;
    size_t count;
    int variant;
} Call;

static Value call_len(const Call *call) {
    Eval *eval = call->eval;
    Value value = call->values[0];
    if (object_try(eval, value, "__len__", NULL, 0, &value)) {
        return value_int(integer_of(eval, value));
    }
    value = value.type == TYPE_CLASS ? attribute_of(eval, value, "_members") : value_plain(value);
    switch (value.type) {
    case TYPE_TENSOR:
        return collection_get(eval, attribute_of(eval, value, "shape"), eval_int(eval, 0));
    case TYPE_RANGE:
        return value_int(value.range->length);
    case TYPE_STRING:
        return eval_int(eval, string_characters(eval, value).items->count);
    case TYPE_TUPLE:
    case TYPE_LIST:
    case TYPE_SET:
        return eval_int(eval, value.items->count);
    case TYPE_DICT:
        return eval_int(eval, value.items->count / 2);
    default:
        if (value_is_number(value) || value.type == TYPE_NONE || value.type == TYPE_ITERATOR) {
            eval_raise_as(eval, "TypeError", "%s has no length", value_kind(value));
        }
        eval_mismatch(eval, value, "a sequence");
    }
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
    Eval *eval = call->eval;
    Value iterator = call->values[0];
    if (object_has_method(eval, iterator, "__next__")) {
        iterator = iterator_new(eval, ITERATE_OBJECT, iterator);
    }
    if (iterator.type != TYPE_ITERATOR) {
        eval_mismatch(eval, iterator, "an iterator");
    }
    Value item;
    if (iterator_next(eval, iterator.iterator, &item)) {
        return item;
    }
    if (call->count == 1) {
        eval_raise_as(eval, "StopIteration", "the iterator has no more items");
    }
    return call->values[1];
}

static Value iterator_value(Eval *eval, Value iterable) {
    return (Value){.type = TYPE_ITERATOR, .iterator = iterator_of(eval, iterable)};
}

static Value call_iter(const Call *call) {
    return iterator_value(call->eval, call->values[0]);
}

static Value call_reversed(const Call *call) {
    Eval *eval = call->eval;
    Value items = call->values[0];
    if (object_try(eval, items, "__reversed__", NULL, 0, &items)) {
        return items;
    }
    if (items.type == TYPE_ITERATOR || items.type == TYPE_SET) {
        eval_raise_as(eval, "TypeError", "%s cannot be reversed", value_kind(items));
    }
    if (items.type != TYPE_LIST && items.type != TYPE_RANGE) {
        items = collection_from(eval, TYPE_TUPLE, items);
    }
    return iterator_new(eval, ITERATE_REVERSED, items);
}

static Value call_enumerate(const Call *call) {
    Eval *eval = call->eval;
    Value pairs = iterator_new(eval, ITERATE_ENUMERATE, iterator_value(eval, call->values[0]));
    pairs.iterator->start =
        call->count > 1 ? integer_of(eval, call->values[1]) : sym_int(eval->pool, 0);
    return pairs;
}

static Value call_zip(const Call *call) {
    Value groups = value_collection(call->eval->arena, TYPE_TUPLE);
    for (size_t i = 0; i < call->count; i++) {
        collection_add(call->eval, groups, iterator_value(call->eval, call->values[i]));
    }
    Value rows = iterator_new(call->eval, ITERATE_ZIP, groups);
    rows.iterator->strict = call->variant;
    return rows;
}

static Value call_product(const Call *call) {
    Value groups = value_collection(call->eval->arena, TYPE_TUPLE);
    for (size_t i = 0; i < call->count; i++) {
        Value group = call->values[i];
        collection_add(call->eval, groups,
                       group.type == TYPE_RANGE ? group
                                                : collection_from(call->eval, TYPE_TUPLE, group));
    }
    return iterator_new(call->eval, ITERATE_PRODUCT, groups);
}

/* Hands a generator a value, or with `variant` an exception, for its next turn. */
static Value call_send(const Call *call) {
    Eval *eval = call->eval;
    Generator *generator =
        call->values[0].type == TYPE_ITERATOR ? call->values[0].iterator->generator : NULL;
    if (!generator) {
        eval_mismatch(eval, call->values[0], "a generator");
    }
    eval_commit(eval);
    if (generator->suspended.count == 0 && call->values[1].type != TYPE_NONE) {
        eval_unsupported(eval, "sending to a generator that is not at a `yield`");
    }
    if (call->variant) {
        generator->thrown = exception_raise_of(eval, call->values[1]);
    } else {
        generator->passed = call->values[1];
    }
    return call_next(&(Call){eval, call->values, 1, 0});
}

/* `list.append` and `set.add`, or with `variant`, `list.extend` and `set.update`. */
static Value call_add(const Call *call) {
    Value collection = call->values[0];
    if (collection.type < TYPE_LIST || collection.type > TYPE_DICT) {
        eval_mismatch(call->eval, collection, "a list");
    }
    eval_commit(call->eval);
    (call->variant ? collection_extend : collection_add)(call->eval, collection, call->values[1]);
    return value_none();
}

/* Makes a list, set or dict empty. */
static Value call_clear(const Call *call) {
    if (call->values[0].type < TYPE_LIST || call->values[0].type > TYPE_DICT) {
        eval_mismatch(call->eval, call->values[0], "a list");
    }
    eval_commit(call->eval);
    *call->values[0].items = (Items){0};
    return value_none();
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
    return range_new(eval, start, stop, step);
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
    return best;
}

/* Over items that are there already, the answer is one condition. An iterator stops where Python's
 * does, which splits the sizes. */
static Value call_any_or_all(const Call *call) {
    Eval *eval = call->eval;
    bool is_all = call->variant == OP_AND;
    Value items = call->values[0].type == TYPE_SET ? call_members(call) : call->values[0];
    Iterator *iterator = iterator_of(eval, items);
    Sym goes_on = sym_bool(eval->pool, true);
    for (Value item; !sym_is_false(goes_on) && iterator_next(eval, iterator, &item);) {
        Sym truth = truth_of(eval, item);
        goes_on = sym_and(goes_on, is_all ? truth : sym_not(truth));
        if (!value_is_sequence(items)) {
            goes_on = sym_bool(eval->pool, eval_decide(eval, goes_on));
        }
    }
    return value_bool(is_all ? goes_on : sym_not(goes_on));
}

static Value call_round(const Call *call) {
    return value_int(real_round(call->eval, call->values[0], (Rounding)call->variant));
}

static Value call_int(const Call *call) {
    Value value = value_plain(call->values[0]);
    if (value.type == TYPE_STRING) {
        return call_with(call->eval, value_symbol("mullion.read_digits"), value);
    }
    object_try(call->eval, value, "__int__", NULL, 0, &value);
    return value_int(real_round(call->eval, value, ROUND_TOWARD_ZERO));
}

static Value call_float(const Call *call) {
    if (call->values[0].type != TYPE_STRING) {
        return scalar_plain(real_from(call->eval, value_plain(call->values[0])));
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
        eval_raise_as(call->eval, "ValueError", "a negative number has no square root");
    }
    return value_int(sym_isqrt(square));
}

static Value call_logarithm(const Call *call) {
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

static Value call_ceil_div(const Call *call) {
    Sym dividend = integer_of(call->eval, call->values[0]);
    Sym divisor = integer_of(call->eval, call->values[1]);
    if (!eval_decide(call->eval, sym_ne_int(divisor, 0))) {
        eval_raise_as(call->eval, "ZeroDivisionError", "division by zero");
    }
    return value_int(sym_ceil_div(dividend, divisor));
}

static Value call_str(const Call *call) {
    if (call->count == 0) {
        return value_string("");
    }
    return (call->variant ? string_repr : string_from)(call->eval, call->values[0]);
}

static Value call_format(const Call *call) {
    const char *spec = call->count > 1 ? string_of(call->eval, call->values[1]) : "";
    return string_format(call->eval, call->values[0], spec);
}

static Value call_fill_template(const Call *call) {
    return string_fill(call->eval, call->values[0], call->values[1], call->values[2]);
}

/* The position of a part in characters, or -1. */
static Value call_find(const Call *call) {
    const char *text = string_of(call->eval, call->values[0]);
    const char *found = strstr(text, string_of(call->eval, call->values[1]));
    Wide position = found ? 0 : -1;
    for (; found && text < found; text++) {
        position += ((unsigned char)*text & 0xC0) != 0x80;
    }
    return eval_int(call->eval, position);
}

/* Python's other letters and digits have cases and classes that Mullion does not know. */
static Value call_ord(const Call *call) {
    const char *text = string_of(call->eval, call->values[0]);
    if (strlen(text) != 1) {
        eval_unsupported(call->eval, "this on a character that is not ASCII");
    }
    return eval_int(call->eval, text[0]);
}

static Value call_chr(const Call *call) {
    Wide code =
        eval_constant(call->eval, integer_of(call->eval, call->values[0]), "this character");
    if (code < 1 || code > 127) {
        eval_unsupported(call->eval, "this on a character that is not ASCII");
    }
    return value_string(str_format(call->eval->arena, "%c", (char)code));
}

typedef struct {
    Value left, right;
    Sym equal;
} Comparison;

static void compare_harmlessly(Eval *eval, void *context) {
    Comparison *comparison = context;
    eval_speculate(eval);
    comparison->equal = compare_keys(eval, comparison->left, comparison->right);
}

/* Whether two keys are equal at all sizes, as far as can be seen without splitting them. */
static Value call_surely_equal(const Call *call) {
    Comparison comparison = {call->values[0], call->values[1], NULL};
    return eval_bool(call->eval, eval_attempt(call->eval, compare_harmlessly, &comparison) &&
                                     sym_is_true(comparison.equal));
}

static Value call_isinstance(const Call *call) {
    return eval_bool(call->eval, is_instance(call->eval, call->values[0], call->values[1]));
}

static Value call_issubclass(const Call *call) {
    return eval_bool(call->eval, is_subclass(call->eval, call->values[0], call->values[1]));
}

static Value call_type(const Call *call) {
    return type_of(call->eval, call->values[0]);
}

static Value call_callable(const Call *call) {
    Eval *eval = call->eval;
    Value value = call->values[0];
    if (value.type == TYPE_OBJECT) {
        return eval_bool(eval, attribute_test(eval, value, "__call__", &value));
    }
    if (value.type == TYPE_SYMBOL && !library_knows(eval, value.text)) {
        eval_mismatch(eval, value, "a value");
    }
    return eval_bool(eval,
                     is_opaque_layer(eval, value) || value_is_callable(eval_known(eval, value)));
}

static Value call_getattr(const Call *call) {
    const char *name = string_of(call->eval, call->values[1]);
    if (call->count == 2) {
        return attribute_of(call->eval, call->values[0], name);
    }
    Value found;
    return attribute_test(call->eval, call->values[0], name, &found) ? found : call->values[2];
}

static Value call_hasattr(const Call *call) {
    const char *name = string_of(call->eval, call->values[1]);
    Value found;
    return eval_bool(call->eval, attribute_test(call->eval, call->values[0], name, &found));
}

static Value call_setattr(const Call *call) {
    const char *name = string_of(call->eval, call->values[1]);
    if (call->count == 2) {
        attribute_delete(call->eval, call->values[0], name);
    } else if (call->variant && call->values[0].type == TYPE_OBJECT) {
        object_store(call->eval, call->values[0], name, call->values[2]);
    } else {
        attribute_set(call->eval, call->values[0], name, call->values[2]);
    }
    return value_none();
}

/* A dict of the own attributes of an object or a class, or of those that are of a given class. */
static Value call_attributes(const Call *call) {
    Eval *eval = call->eval;
    Value owner = call->values[0];
    if (owner.type != TYPE_CLASS &&
        (owner.type != TYPE_OBJECT || owner.object->attributes == eval->self.object->attributes)) {
        eval_unsupported(eval, "listing the attributes of this value");
    }
    const Bindings *own =
        owner.type == TYPE_CLASS ? owner.closure->attributes : owner.object->attributes;
    Value table = value_collection(eval->arena, TYPE_DICT);
    eval_spend(eval, own->count / 2);
    for (size_t i = 0; i < own->count; i++) {
        Value value = own->items[i].value;
        if (call->count == 1 ||
            ((value.type == TYPE_OBJECT || value.type == TYPE_TENSOR) &&
             value.type != TYPE_UNKNOWN && (value.type == TYPE_TENSOR || value.object->of_class) &&
             is_instance(eval, value, call->values[1]))) {
            VEC_PUSH(eval->arena, *table.items, value_string(own->items[i].name));
            VEC_PUSH(eval->arena, *table.items, value);
        }
    }
    return table;
}

/* An object of the class, which extends the second value if there is one. */
static Value call_new(const Call *call) {
    if (call->values[0].type != TYPE_CLASS) {
        eval_mismatch(call->eval, call->values[0], "a class");
    }
    Value object = object_new(call->eval, call->values[0].closure);
    ((Object *)object.object)->plain = call->count > 1 ? call->values[1] : value_none();
    return object;
}

static Value call_has_gpu(const Call *call) {
    call->eval->assumed_absent = true;
    return eval_bool(call->eval, false);
}

static Value call_plain(const Call *call) {
    Value value = value_plain(call->values[0]);
    return value_is_number(value) ? scalar_plain(value) : value;
}

/* `np.float32(number)`. The call on an array or a list is a recipe. */
static Value call_scalar(const Call *call) {
    if (call->values[0].type != TYPE_DTYPE || call->values[0].origin != FROM_NUMPY) {
        eval_mismatch(call->eval, call->values[0], "something to call");
    }
    return scalar_new(call->eval, call->values[0].dtype, call->values[1]);
}

static Value call_dtype_of(const Call *call) {
    Value number = call->values[0];
    DType dtype = scalar_is_numpy(number)     ? (DType)number.scalar_dtype
                  : number.type == TYPE_FLOAT ? DTYPE_FLOAT64
                                              : DTYPE_INT64;
    return (Value){.type = TYPE_DTYPE, .origin = FROM_NUMPY, .dtype = dtype};
}

/* Whether the value is of one of the types whose bits `variant` has. */
static Value call_has_type(const Call *call) {
    return eval_bool(call->eval, (unsigned)call->variant >> call->values[0].type & 1);
}

static Value call_extends(const Call *call) {
    Value type = call->values[0];
    return eval_bool(call->eval, type.type == TYPE_CLASS && type.closure->body->builtin);
}

/* Whether a list has this very object or tensor. */
static Value call_holds(const Call *call) {
    if (!value_is_sequence(call->values[0])) {
        eval_mismatch(call->eval, call->values[0], "a list");
    }
    const Items *items = call->values[0].items;
    Value wanted = call->values[1];
    bool found = false;
    eval_spend(call->eval, items->count / 32);
    for (size_t i = 0; i < items->count && !found; i++) {
        Value item = items->items[i];
        found =
            item.type == wanted.type &&
            (item.type == TYPE_OBJECT ? item.object->attributes == wanted.object->attributes
                                      : item.type == TYPE_TENSOR && item.handle == wanted.handle);
    }
    return eval_bool(call->eval, found);
}

static Value call_parameter(const Call *call) {
    Value tensor = call->values[0];
    tensor.is_parameter = tensor.type == TYPE_TENSOR;
    return tensor;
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
    {"builtins.iter", 1, 1, call_iter, 0},
    {"builtins.next", 1, 2, call_next, 0},
    {"builtins.range", 1, 3, call_range, 0},
    {"builtins.slice", 1, 3, call_slice, 0},
    {"builtins.all", 1, 1, call_any_or_all, OP_AND},
    {"builtins.any", 1, 1, call_any_or_all, OP_OR},
    {"builtins.int", 1, 1, call_int, ROUND_TOWARD_ZERO},
    {"builtins.round", 1, 1, call_round, ROUND_HALF_EVEN},
    {"builtins.float", 1, 1, call_float, 0},
    {"builtins.str", 0, 1, call_str, 0},
    {"builtins.format", 1, 2, call_format, 0},
    {"builtins.ord", 1, 1, call_ord, 0},
    {"builtins.chr", 1, 1, call_chr, 0},
    {"builtins.reversed", 1, 1, call_reversed, 0},
    {"builtins.enumerate", 1, 2, call_enumerate, 0},
    {"builtins.zip", 0, MAX_ITEMS, call_zip, false},
    {"builtins.issubclass", 2, 2, call_issubclass, 0},
    {"builtins.callable", 1, 1, call_callable, 0},
    {"builtins.setattr", 3, 3, call_setattr, 0},
    {"builtins.delattr", 2, 2, call_setattr, 0},
    {"builtins.repr", 1, 1, call_str, 1},
    {"builtins.isinstance", 2, 2, call_isinstance, 0},
    {"builtins.type", 1, 1, call_type, 0},
    {"builtins.getattr", 2, 3, call_getattr, 0},
    {"builtins.hasattr", 2, 2, call_hasattr, 0},
    {"builtins.super", 0, 2, call_super, 0},
    {"math.floor", 1, 1, call_round, ROUND_DOWN},
    {"math.ceil", 1, 1, call_round, ROUND_UP},
    {"math.trunc", 1, 1, call_round, ROUND_TOWARD_ZERO},
    {"math.sqrt", 1, 1, call_sqrt, 0},
    {"math.isqrt", 1, 1, call_isqrt, 0},
    {"math.log2", 1, 1, call_logarithm, 2},
    {"math.log10", 1, 1, call_logarithm, 10},
    {"torch.Size", 0, 1, call_size, TYPE_TUPLE},
    {"itertools.product", 0, MAX_ITEMS, call_product, 0},
    {"torch.cuda.is_available", 0, 0, call_has_gpu, 0},
    {"list.append", 2, 2, call_add, false},
    {"list.extend", 2, 2, call_add, true},
    {"set.add", 2, 2, call_add, false},
    {"mullion.extend", 2, 2, call_add, true},
    {"mullion.clear", 1, 1, call_clear, 0},
    {"iterator.send", 2, 2, call_send, false},
    {"iterator.throw", 2, 2, call_send, true},
    {"object.__setattr__", 3, 3, call_setattr, 1},
    {"mullion.strict_zip", 0, MAX_ITEMS, call_zip, true},
    {"mullion.attributes", 1, 2, call_attributes, 0},
    {"mullion.new", 1, 2, call_new, 0},
    {"mullion.scalar", 2, 2, call_scalar, 0},
    {"mullion.dtype_of", 1, 1, call_dtype_of, 0},
    {"mullion.is_number", 1, 1, call_has_type, 1 << TYPE_BOOL | 1 << TYPE_INT | 1 << TYPE_FLOAT},
    {"mullion.plain", 1, 1, call_plain, 0},
    {"mullion.is_known", 1, 1, call_has_type, ~(1 << TYPE_UNKNOWN)},
    {"mullion.is_function", 1, 1, call_has_type, 1 << TYPE_FUNCTION},
    {"mullion.is_object", 1, 1, call_has_type, 1 << TYPE_OBJECT},
    {"mullion.is_tuple", 1, 1, call_has_type, 1 << TYPE_TUPLE},
    {"mullion.is_changeable", 1, 1, call_has_type,
     1 << TYPE_LIST | 1 << TYPE_SET | 1 << TYPE_DICT | 1 << TYPE_OBJECT | 1 << TYPE_TENSOR},
    {"mullion.extends", 1, 1, call_extends, 0},
    {"mullion.holds", 2, 2, call_holds, 0},
    {"mullion.parameter", 1, 1, call_parameter, 0},
    {"mullion.surely_equal", 2, 2, call_surely_equal, 0},
    {"mullion.fill_template", 3, 3, call_fill_template, 0},
    {"mullion.find", 2, 2, call_find, 0},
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

const char *builtin_named(const char *full_name) {
    size_t index = builtin_index(full_name);
    return index < COUNT_OF(BUILTINS) ? BUILTINS[index].name : NULL;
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
