/* Built-in functions that make, count and run through collections. */
#include "analyzer/interpreter/library/builtins.h"
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/loops/loops.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

static Value call_len(const BuiltinCall *call) {
    Eval *eval = call->eval;
    Value value = call->values[0];
    if (object_try(eval, value, "__len__", NULL, 0, &value)) {
        return value_int(integer_of(eval, value));
    }
    value = value.type == TYPE_CLASS ? class_members(eval, value) : value_plain(value);
    switch (value.type) {
    case TYPE_TENSOR:
        return collection_get(eval, attribute_of(eval, value, "shape"), eval_int(eval, 0));
    case TYPE_SERIES:
        return value_int(series_length(eval, value));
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

static Value call_collect(const BuiltinCall *call) {
    if (call->count > 0 && call->values[0].type == TYPE_SERIES &&
        call->values[0].series_type == TYPE_SET && call->variant != TYPE_SET) {
        Unknown unordered = {.name = "",
                             .message = "Mullion does not follow the order of a set",
                             .members = series_sorted(call->eval, call->values[0]).items};
        return value_unknown(call->eval->arena, unordered);
    }
    if (call->count > 0 && call->values[0].type == TYPE_SET && call->values[0].items->count > 1 &&
        call->variant != TYPE_SET) {
        Unknown unordered = {.name = "",
                             .message = "Mullion does not follow the order of a set",
                             .help = "use `sorted`",
                             .cause = call->eval->place.at};
        unordered.members = collection_from(call->eval, TYPE_SET, call->values[0]).items;
        return value_unknown(call->eval->arena, unordered);
    }
    return call->count == 0
               ? value_collection(call->eval->arena, (Type)call->variant)
               : collection_or_series(call->eval, (Type)call->variant, call->values[0]);
}

static Value call_members(const BuiltinCall *call) {
    Value members = value_collection(call->eval->arena, TYPE_TUPLE);
    *members.items = *collection_members(call->eval, call->values[0]);
    return members;
}

/* A series as a sorted list, or None for anything else. */
static Value call_sorted_series(const BuiltinCall *call) {
    Value items = call->values[0];
    if (items.type == TYPE_UNKNOWN && items.unknown->members) {
        items = value_refreshed((Value){.type = TYPE_LIST, .items = items.unknown->members});
    } else if (items.type == TYPE_RANGE) {
        items = collection_or_series(call->eval, TYPE_LIST, items);
    }
    return items.type == TYPE_SERIES ? series_sorted(call->eval, items) : value_none();
}

/* `starts = list(set(starts))`, and then `starts.sort()`. */
static Value call_sort_members(const BuiltinCall *call) {
    if (call->values[0].type != TYPE_UNKNOWN || !call->values[0].unknown->members) {
        eval_mismatch(call->eval, call->values[0], "a list that was made from a set");
    }
    eval_commit(call->eval);
    Unknown *unordered = (Unknown *)call->values[0].unknown;
    unordered->members =
        call_with(call->eval, value_symbol("builtins.sorted"), call->values[0]).items;
    unordered->is_sorted = true;
    return value_none();
}

static Value call_next(const BuiltinCall *call) {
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

static Value call_iter(const BuiltinCall *call) {
    return iterator_value(call->eval, call->values[0]);
}

static Value call_values(const BuiltinCall *call) {
    if (call->values[0].type != TYPE_DICT) {
        eval_mismatch(call->eval, call->values[0], "a dict");
    }
    Value values = iterator_value(call->eval, call->values[0]);
    values.iterator->gives_values = true;
    return values;
}

static Value call_reversed(const BuiltinCall *call) {
    Eval *eval = call->eval;
    Value items = call->values[0];
    if (object_try(eval, items, "__reversed__", NULL, 0, &items)) {
        return items;
    }
    if (items.type == TYPE_ITERATOR || items.type == TYPE_SET) {
        eval_raise_as(eval, "TypeError", "%s cannot be reversed", value_kind(items));
    }
    if (items.type != TYPE_LIST && items.type != TYPE_RANGE && items.type != TYPE_SERIES) {
        items = collection_from(eval, TYPE_TUPLE, items);
    }
    return iterator_new(eval, ITERATE_REVERSED, items);
}

static Value call_enumerate(const BuiltinCall *call) {
    Eval *eval = call->eval;
    Value pairs = iterator_new(eval, ITERATE_ENUMERATE, iterator_value(eval, call->values[0]));
    pairs.iterator->start =
        call->count > 1 ? integer_of(eval, call->values[1]) : sym_int(eval->pool, 0);
    return pairs;
}

static Value call_zip(const BuiltinCall *call) {
    Value groups = value_collection(call->eval->arena, TYPE_TUPLE);
    for (size_t i = 0; i < call->count; i++) {
        collection_add(call->eval, groups, iterator_value(call->eval, call->values[i]));
    }
    Value rows = iterator_new(call->eval, ITERATE_ZIP, groups);
    rows.iterator->strict = call->variant;
    return rows;
}

static Value call_product(const BuiltinCall *call) {
    Value groups = value_collection(call->eval->arena, TYPE_TUPLE);
    for (size_t i = 0; i < call->count; i++) {
        Value group = call->values[i];
        collection_add(
            call->eval, groups,
            group.type == TYPE_RANGE ? group : collection_or_series(call->eval, TYPE_TUPLE, group));
    }
    return iterator_new(call->eval, ITERATE_PRODUCT, groups);
}

/* Hands a generator a value, or with `variant` an exception, for its next turn. */
static Value call_send(const BuiltinCall *call) {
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
    return call_next(&(BuiltinCall){eval, call->values, 1, 0});
}

/* `list.append` and `set.add`, or with `variant`, `list.extend` and `set.update`. */
static Value call_add(const BuiltinCall *call) {
    Value collection = call->values[0];
    if ((collection.type < TYPE_LIST || collection.type > TYPE_DICT) &&
        collection.type != TYPE_SERIES) {
        eval_mismatch(call->eval, collection, "a list");
    }
    eval_commit(call->eval);
    (call->variant ? collection_extend : collection_add)(call->eval, collection, call->values[1]);
    return value_none();
}

/* Makes a list, set or dict empty. */
static Value call_clear(const BuiltinCall *call) {
    if (call->values[0].type < TYPE_LIST || call->values[0].type > TYPE_DICT) {
        eval_mismatch(call->eval, call->values[0], "a list");
    }
    eval_commit(call->eval);
    *call->values[0].items = (Items){0};
    return value_none();
}

static Value call_size(const BuiltinCall *call) {
    Value size = call_collect(call);
    size.origin = FROM_TORCH;
    return size;
}

static Value call_range(const BuiltinCall *call) {
    Eval *eval = call->eval;
    Sym start = call->count > 1 ? integer_of(eval, call->values[0]) : sym_int(eval->pool, 0);
    Sym stop = integer_of(eval, call->values[call->count > 1]);
    Sym step = call->count > 2 ? integer_of(eval, call->values[2]) : sym_int(eval->pool, 1);
    return range_new(eval, start, stop, step);
}

static Value call_slice(const BuiltinCall *call) {
    Value slice = value_collection(call->eval->arena, TYPE_SLICE);
    size_t skipped = call->count == 1;
    for (size_t i = 0; i < 3; i++) {
        bool given = i >= skipped && i - skipped < call->count;
        collection_add(call->eval, slice,
                       given ? tensor_as_index(call->eval, call->values[i - skipped])
                             : value_none());
    }
    return slice;
}

/* Over items that are there already, the answer is one condition. An iterator stops where Python's
 * does, which splits the sizes. */
static Value call_any_or_all(const BuiltinCall *call) {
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

const Builtin ITEM_BUILTINS[] = {
    {"builtins.len", 1, 1, call_len, 0},
    {"builtins.tuple", 0, 1, call_collect, TYPE_TUPLE},
    {"builtins.list", 0, 1, call_collect, TYPE_LIST},
    {"builtins.set", 0, 1, call_collect, TYPE_SET},
    {"builtins.iter", 1, 1, call_iter, 0},
    {"builtins.next", 1, 2, call_next, 0},
    {"builtins.range", 1, 3, call_range, 0},
    {"builtins.slice", 1, 3, call_slice, 0},
    {"builtins.all", 1, 1, call_any_or_all, OP_AND},
    {"builtins.any", 1, 1, call_any_or_all, OP_OR},
    {"builtins.reversed", 1, 1, call_reversed, 0},
    {"builtins.enumerate", 1, 2, call_enumerate, 0},
    {"builtins.zip", 0, MAX_ITEMS, call_zip, false},
    {"torch.Size", 0, 1, call_size, TYPE_TUPLE},
    {"itertools.product", 0, MAX_ITEMS, call_product, 0},
    {"list.append", 2, 2, call_add, false},
    {"list.extend", 2, 2, call_add, true},
    {"set.add", 2, 2, call_add, false},
    {"mullion.extend", 2, 2, call_add, true},
    {"mullion.clear", 1, 1, call_clear, 0},
    {"iterator.send", 2, 2, call_send, false},
    {"iterator.throw", 2, 2, call_send, true},
    {"mullion.strict_zip", 0, MAX_ITEMS, call_zip, true},
    {"mullion.sort_members", 1, 1, call_sort_members, 0},
    {"mullion.values", 1, 1, call_values, 0},
    {"mullion.sorted_series", 1, 1, call_sorted_series, 0},
    {"mullion.members", 1, 1, call_members, 0},
    {0},
};
