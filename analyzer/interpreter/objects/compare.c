/* Comparisons. Each gives a condition on the sizes, so that nothing splits until a branch asks. */
#include <string.h>

#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/loops/loops.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/objects/real.h"
#include "analyzer/interpreter/syntax/syntax.h"

static const char *const METHODS[] = {"__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"};

/* Of a library's names, only types, memory formats and functions are known to stand for themselves.
 */
static void require_comparable(Eval *eval, Value value) {
    if (value.type != TYPE_SYMBOL) {
        eval_known(eval, value);
    } else if (!str_starts_with(value.text, "builtins.") && !library_is_constant(value.text) &&
               !library_knows(eval, value.text)) {
        eval_mismatch(eval, value, "a value to compare");
    }
}

static bool same_tensor(const Handle *a, const Handle *b) {
    const Handle *alias = a;
    while (alias != b && alias->next_alias != a) {
        alias = alias->next_alias;
    }
    return alias == b;
}

/* Such a value is made anew each time that it is taken out of a summarised loop. */
static bool is_of_some_turn(Value value) {
    if (value.type == TYPE_TENSOR) {
        return step_makes_move(value.handle->step, MOVE_BIT(MOVE_INSTANCE) | MOVE_BIT(MOVE_CASES));
    }
    if (value.type == TYPE_OBJECT) {
        return value.object->attributes->is_frozen;
    }
    return value_has_items(value) && value.items->is_frozen;
}

static Sym identical(Eval *eval, Value a, Value b) {
    if (a.type != b.type) {
        return sym_bool(eval->pool, false);
    }
    if (a.items != b.items && is_of_some_turn(a) && is_of_some_turn(b)) {
        eval_unsupported(eval, "whether two turns of a loop have left the same object");
    }
    switch (a.type) {
    case TYPE_NONE:
    case TYPE_ELLIPSIS:
        return sym_bool(eval->pool, true);
    case TYPE_BOOL:
        return sym_or(sym_and(a.sym, b.sym), sym_and(sym_not(a.sym), sym_not(b.sym)));
    case TYPE_TENSOR:
        VEC_PUSH(eval->arena, eval->graph->layout_reads, a.handle->step);
        VEC_PUSH(eval->arena, eval->graph->layout_reads, b.handle->step);
        return sym_bool(eval->pool, same_tensor(a.handle, b.handle));
    case TYPE_DTYPE:
        return sym_bool(eval->pool,
                        a.dtype == b.dtype && (a.origin == b.origin || a.origin == FROM_PYTHON ||
                                               b.origin == FROM_PYTHON));
    case TYPE_SYMBOL:
        return sym_bool(eval->pool, str_equal(a.text, b.text));
    case TYPE_FUNCTION:
    case TYPE_CLASS:
        return sym_bool(eval->pool, a.closure == b.closure);
    case TYPE_OBJECT:
        return sym_bool(eval->pool, a.object->attributes == b.object->attributes);
    case TYPE_LIST:
    case TYPE_SET:
    case TYPE_DICT:
        return sym_bool(eval->pool, a.items == b.items);
    case TYPE_ITERATOR:
        return sym_bool(eval->pool, a.iterator == b.iterator);
    case TYPE_MODULE:
        return sym_bool(eval->pool, a.space == b.space);
    default:
        eval_unsupported(eval, str_format(eval->arena, "this comparison with %s", value_kind(a)));
    }
}

/* NumPy's dtypes equal their names, and Python's own types: `image.dtype == bool`. */
static Value as_compared_with(Eval *eval, Value value, Value other) {
    Value dtype = other;
    if (other.type != TYPE_DTYPE || other.origin != FROM_NUMPY) {
        return value;
    }
    if (value.type != TYPE_STRING) {
        return value.type == TYPE_SYMBOL && library_type_dtype(value.text, &dtype.dtype) ? dtype
                                                                                         : value;
    }
    if (!dtype_from_name(string_of(eval, value), &dtype.dtype) ||
        !str_equal(dtype_name(dtype.dtype), value.text)) {
        eval_unsupported(eval, "this name for a NumPy dtype");
    }
    return dtype;
}

static Sym equal(Eval *eval, Value a, Value b) {
    a = as_compared_with(eval, a, b);
    b = as_compared_with(eval, b, a);
    if (a.type == b.type && a.type == TYPE_STRING) {
        const char *first = string_of(eval, a);
        return sym_bool(eval->pool, str_equal(first, string_of(eval, b)));
    }
    if (a.type == b.type && a.type == TYPE_RANGE) {
        return range_equal(a.range, b.range);
    }
    if (a.type == b.type && (a.type == TYPE_SET || a.type == TYPE_DICT)) {
        return truth_of(eval, call_with(eval, attribute_of(eval, a, "__eq__"), b));
    }
    if (a.type != b.type || !(value_is_sequence(a) || a.type == TYPE_SLICE)) {
        return identical(eval, a, b);
    }
    Sym all = sym_bool(eval->pool, a.items->count == b.items->count);
    for (size_t i = 0; i < a.items->count && !sym_is_false(all); i++) {
        all = sym_and(all, compare_keys(eval, a.items->items[i], b.items->items[i]));
    }
    return all;
}

static Sym contains(Eval *eval, Value collection, Value item) {
    Value answer;
    if (object_try(eval, collection, "__contains__", &item, 1, &answer)) {
        return truth_of(eval, answer);
    }
    collection = value_plain(collection);
    if (collection.type == TYPE_STRING) {
        const char *text = string_of(eval, collection);
        return sym_bool(eval->pool, strstr(text, string_of(eval, item)) != NULL);
    }
    if (collection.type == TYPE_SERIES) {
        return series_contains(eval, collection, item);
    }
    if (collection.type == TYPE_RANGE && item.type == TYPE_INT) {
        return range_contains(eval, collection.range, item.sym);
    }
    if (collection.type == TYPE_ITERATOR) {
        bool found = false;
        for (Value next; !found && iterator_next(eval, collection.iterator, &next);) {
            found = eval_decide(eval, compare_values(eval, OP_EQUAL, item, next));
        }
        return sym_bool(eval->pool, found);
    }
    const Items *items = collection_members(eval, collection);
    Sym any = sym_bool(eval->pool, false);
    for (size_t i = 0; i < items->count && !sym_is_true(any); i++) {
        any = sym_or(any, compare_keys(eval, item, items->items[i]));
    }
    return any;
}

/* Sequences are ordered by their first items that differ, and then by length. */
static Sym ordered(Eval *eval, PyOperator op, Value a, Value b) {
    if (a.type == b.type && a.type == TYPE_STRING) {
        const char *first = string_of(eval, a);
        int order = strcmp(first, string_of(eval, b));
        return compare_integers(op, sym_int(eval->pool, order), sym_int(eval->pool, 0));
    }
    if (a.type == b.type && a.type == TYPE_SET) {
        return truth_of(eval, call_with(eval, attribute_of(eval, a, METHODS[op - OP_EQUAL]), b));
    }
    if (a.type != b.type || !value_is_sequence(a)) {
        eval_mismatch(eval, value_is_number(a) ? b : a, "a number to compare");
    }
    Sym result = compare_integers(op, eval_int(eval, a.items->count).sym,
                                  eval_int(eval, b.items->count).sym);
    size_t common = (size_t)wide_min(a.items->count, b.items->count);
    size_t deciding = 0;
    for (bool may_go_on = true; deciding < common && may_go_on; deciding++) {
        may_go_on =
            !sym_is_false(compare_keys(eval, a.items->items[deciding], b.items->items[deciding]));
    }
    for (size_t i = deciding; i-- > 0;) {
        Sym same = compare_keys(eval, a.items->items[i], b.items->items[i]);
        if (sym_is_true(same)) {
            continue;
        }
        Sym settles = compare_values(eval, op, a.items->items[i], b.items->items[i]);
        result = sym_or(sym_and(same, result), sym_and(sym_not(same), settles));
    }
    return result;
}

static bool ask_object(Eval *eval, PyOperator op, Value object, Value other, Value *answer) {
    bool by_equality = op == OP_NOT_EQUAL && !object_has_method(eval, object, "__ne__");
    Value result;
    if (!object_try(eval, object, METHODS[by_equality ? 0 : op - OP_EQUAL], &other, 1, &result) ||
        value_is_not_implemented(result)) {
        return false;
    }
    *answer = by_equality ? value_bool(sym_not(truth_of(eval, result))) : result;
    return true;
}

static bool compare_objects(Eval *eval, PyOperator op, Value left, Value right, Value *answer) {
    static const PyOperator MIRRORED[] = {OP_EQUAL,         OP_NOT_EQUAL, OP_GREATER,
                                          OP_GREATER_EQUAL, OP_LESS,      OP_LESS_EQUAL};
    if (ask_object(eval, op, left, right, answer) ||
        ask_object(eval, MIRRORED[op - OP_EQUAL], right, left, answer)) {
        return true;
    }
    if ((left.type == TYPE_OBJECT && !object_is_complete(eval, left)) ||
        (right.type == TYPE_OBJECT && !object_is_complete(eval, right))) {
        eval_unsupported(eval, "comparing an object whose class is not known in full");
    }
    return false;
}

static bool is_float32(Value number) {
    return scalar_is_numpy(number) && number.scalar_dtype == DTYPE_FLOAT32;
}

static Sym compare_known(Eval *eval, PyOperator op, Value left, Value right) {
    if (op <= OP_GREATER_EQUAL &&
        (value_refreshed(left).type == TYPE_SERIES || value_refreshed(right).type == TYPE_SERIES)) {
        eval_unsupported(eval, "comparing a list whose length depends on the sizes");
    }
    if (op <= OP_GREATER_EQUAL) {
        left = value_plain(left);
        right = value_plain(right);
    }
    if (op <= OP_GREATER_EQUAL && value_is_whole(left) && value_is_whole(right)) {
        return compare_integers(op, integer_of(eval, left), integer_of(eval, right));
    }
    if (op <= OP_GREATER_EQUAL && value_is_number(left) && value_is_number(right)) {
        if (is_float32(left) != is_float32(right) &&
            (left.origin == FROM_PYTHON || right.origin == FROM_PYTHON)) {
            left = scalar_new(eval, DTYPE_FLOAT32, left);
            right = scalar_new(eval, DTYPE_FLOAT32, right);
        }
        return real_compare(eval, op, left, right);
    }
    if (op <= OP_GREATER_EQUAL && (left.type == TYPE_TENSOR || right.type == TYPE_TENSOR)) {
        eval_refuse(eval, "stand in for it with `opaque(x, dtype=torch.bool)`",
                    "Mullion does not follow a comparison of a tensor's values");
    }
    switch (op) {
    case OP_EQUAL:
        return equal(eval, left, right);
    case OP_NOT_EQUAL:
        return sym_not(equal(eval, left, right));
    case OP_IN:
        return contains(eval, right, left);
    case OP_NOT_IN:
        return sym_not(contains(eval, right, left));
    case OP_IS:
        return identical(eval, left, right);
    case OP_IS_NOT:
        return sym_not(identical(eval, left, right));
    default:
        return ordered(eval, op, left, right);
    }
}

Value compare_to_value(Eval *eval, PyOperator op, Value left, Value right) {
    if (right.type != TYPE_NONE ||
        !(is_opaque_layer(eval, left) || (value_is_harmless(left) && left.unknown->is_object))) {
        require_comparable(eval, left);
    }
    require_comparable(eval, right);
    eval_descend(eval);
    Value result;
    bool has_object = left.type == TYPE_OBJECT || right.type == TYPE_OBJECT;
    if (op > OP_GREATER_EQUAL || !has_object || !compare_objects(eval, op, left, right, &result)) {
        result = value_bool(compare_known(eval, op, left, right));
    }
    eval->place.depth--;
    return result;
}

Sym compare_values(Eval *eval, PyOperator op, Value left, Value right) {
    return truth_of(eval, compare_to_value(eval, op, left, right));
}

Sym compare_keys(Eval *eval, Value left, Value right) {
    bool has_identity = left.type == TYPE_OBJECT || left.type == TYPE_TENSOR;
    if (has_identity && sym_is_true(identical(eval, left, right))) {
        return sym_bool(eval->pool, true);
    }
    if (left.type == TYPE_STRING && right.type == TYPE_STRING && !left.vague && !right.vague) {
        eval_spend(eval, 1);
        return sym_bool(eval->pool, str_equal(left.text, right.text));
    }
    return compare_values(eval, OP_EQUAL, left, right);
}
