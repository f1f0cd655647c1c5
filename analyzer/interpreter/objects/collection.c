/* Tuples, lists, sets and dicts. Their lengths are always known; their items need not be. */
#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/loops/loops.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

static void require_own(Eval *eval, const Items *items) {
    if (items->is_frozen) {
        eval_unsupported(eval, "a change to a list that a loop has made");
    }
}

static void push(Eval *eval, Items *items, Value item) {
    eval_spend(eval, 1);
    require_own(eval, items);
    items->has_family |= item.type == TYPE_FAMILY;
    if (items->count >= MAX_ITEMS) {
        eval->wants_summaries |= eval->strategy.loops == LOOPS_SHORT && eval->place.loop_start > 0;
        eval_refuse(eval, NULL, "a sequence or a loop may have at most %d items", MAX_ITEMS);
    }
    VEC_PUSH(eval->arena, *items, item);
}

static size_t position_of(Eval *eval, const Items *items, size_t stride, Value wanted) {
    if (wanted.type >= TYPE_LIST && wanted.type <= TYPE_DICT) {
        eval_raise_as(eval, "TypeError", "%s cannot be a key, or be in a set", value_kind(wanted));
    }
    size_t i = 0;
    /* Most keys are names, which are told apart at once. */
    while (i < items->count && wanted.type == TYPE_STRING && !wanted.vague &&
           items->items[i].type == TYPE_STRING && !items->items[i].vague &&
           !str_equal(items->items[i].text, wanted.text)) {
        i += stride;
    }
    eval_spend(eval, i / 32);
    while (i < items->count && !eval_decide(eval, compare_keys(eval, items->items[i], wanted))) {
        i += stride;
    }
    return i;
}

static Value *dict_find(Eval *eval, Value dict, Value key) {
    size_t i = position_of(eval, dict.items, 2, key);
    return i < dict.items->count ? &dict.items->items[i + 1] : NULL;
}

void collection_add(Eval *eval, Value collection, Value item) {
    Items *items = collection.items;
    if (collection.type == TYPE_DICT) {
        Value pair = collection_from(eval, TYPE_TUPLE, item);
        if (pair.items->count != 2) {
            eval_raise_as(eval, "ValueError", "a dict is made of pairs");
        }
        collection_set(eval, collection, pair.items->items[0], &pair.items->items[1]);
    } else if (collection.type != TYPE_SET || items->has_family || item.type == TYPE_FAMILY ||
               position_of(eval, items, 1, item) == items->count) {
        push(eval, items, item);
    }
}

void collection_extend(Eval *eval, Value collection, Value iterable) {
    iterable = value_refreshed(iterable);
    if (iterable.type == TYPE_SERIES && collection.type != TYPE_DICT) {
        series_length(eval, iterable);
        bool is_set = collection.type == TYPE_SET ||
                      (collection.type == TYPE_SERIES && collection.series_type == TYPE_SET);
        iterable.type = iterable.series_type == TYPE_SET && !is_set ? TYPE_SERIES : TYPE_TUPLE;
    }
    bool is_merge = iterable.type == TYPE_DICT && collection.type == TYPE_DICT;
    bool is_union = iterable.type == TYPE_SET && collection.type == TYPE_SET;
    if (!value_is_sequence(iterable) && !is_merge && !is_union) {
        iterator_drain(eval, iterator_of(eval, iterable), collection);
        return;
    }
    Items source = *iterable.items;
    for (size_t i = 0; i < source.count; i += is_merge ? 2 : 1) {
        if (is_merge) {
            collection_set(eval, collection, source.items[i], &source.items[i + 1]);
        } else {
            collection_add(eval, collection, source.items[i]);
        }
    }
}

Value collection_from(Eval *eval, Type type, Value iterable) {
    Value collection = collection_or_series(eval, type, iterable);
    return collection.type == TYPE_SERIES && type != TYPE_SET ? series_listed(eval, collection)
                                                              : collection;
}

Value collection_or_series(Eval *eval, Type type, Value iterable) {
    size_t held = eval->held.count;
    Value collection = value_collection(eval->arena, type);
    hold_value(eval, collection);
    collection_extend(eval, collection, iterable);
    eval->held.count = held;
    return value_refreshed(collection);
}

const Items *collection_members(Eval *eval, Value iterable) {
    if (iterable.type == TYPE_UNKNOWN && iterable.unknown->members) {
        return iterable.unknown->members;
    }
    return iterable.type == TYPE_SET ? iterable.items
                                     : collection_from(eval, TYPE_TUPLE, iterable).items;
}

Value collection_mapping(Eval *eval, Value mapping) {
    if (mapping.type == TYPE_OBJECT) {
        return call_with(eval, value_symbol("builtins.dict"), mapping);
    }
    if (mapping.type != TYPE_DICT) {
        eval_mismatch(eval, mapping, "a dict after `**`");
    }
    return mapping;
}

Value collection_of_integers(Eval *eval, const Sym *integers, int count) {
    Value tuple = value_collection(eval->arena, TYPE_TUPLE);
    for (int i = 0; i < count; i++) {
        push(eval, tuple.items, value_int(integers[i]));
    }
    return tuple;
}

static size_t checked_index(Eval *eval, Value sequence, Value index) {
    Sym position = integer_of(eval, index);
    Wide count = sequence.items->count;
    if (!eval_decide(eval, sym_and(sym_ge_int(position, -count), sym_lt_int(position, count)))) {
        eval_raise_as(eval, "IndexError", "index %s is out of range for %s of %zu item%s",
                      string_from(eval, index).text, value_kind(sequence), sequence.items->count,
                      str_plural(count));
    }
    return (size_t)wide_floor_mod(eval_constant(eval, position, "this index"), count);
}

typedef struct {
    Wide start, step;
    size_t count;
} SliceSelection;

static Wide slice_end(Eval *eval, Value end, Wide length, Wide step, Wide missing) {
    if (end.type == TYPE_NONE) {
        return missing;
    }
    Sym clamped = sym_max(sym_min(integer_of(eval, end), sym_int(eval->pool, length)),
                          sym_int(eval->pool, -length - 1));
    Wide position = eval_constant(eval, clamped, "this slice");
    position += position < 0 ? length : 0;
    return step < 0 ? wide_min(position, length - 1) : wide_max(position, 0);
}

static SliceSelection select_slice(Eval *eval, Value slice, Wide length) {
    const Value *parts = slice.items->items;
    Wide step = parts[2].type == TYPE_NONE
                    ? 1
                    : eval_constant(eval, integer_of(eval, parts[2]), "this slice");
    if (step == 0) {
        eval_raise_as(eval, "ValueError", "the step of a slice cannot be zero");
    }
    Wide start = slice_end(eval, parts[0], length, step, step < 0 ? length - 1 : 0);
    Wide stop = slice_end(eval, parts[1], length, step, step < 0 ? -1 : length);
    return (SliceSelection){start, step, (size_t)wide_max(wide_ceil_div(stop - start, step), 0)};
}

static Value string_get(Eval *eval, Value string, Value index) {
    Value picked = collection_get(eval, string_characters(eval, string), index);
    if (index.type != TYPE_SLICE) {
        return picked;
    }
    Text text = {.arena = eval->arena};
    for (size_t i = 0; i < picked.items->count; i++) {
        text_add(&text, picked.items->items[i].text);
    }
    return value_string(text_string(&text));
}

/* What `__getitem__`, `__missing__` or `__class_getitem__` gives, if there is one to ask. */
static bool get_by_method(Eval *eval, Value collection, Value index, Value *item) {
    if (collection.type == TYPE_CLASS) {
        bool has_method = attribute_find(eval, collection, "__class_getitem__", item);
        if (has_method && item->type == TYPE_FUNCTION && item->closure->env->owner) {
            *item = value_method(eval->arena, collection, "__class_getitem__", *item);
        }
        *item = has_method ? call_with(eval, *item, index) : collection;
        return true;
    }
    Value plain = value_plain(collection);
    return object_try(eval, collection, "__getitem__", &index, 1, item) ||
           (plain.type == TYPE_DICT && object_has_method(eval, collection, "__missing__") &&
            !dict_find(eval, plain, index) &&
            object_try(eval, collection, "__missing__", &index, 1, item));
}

Value collection_get(Eval *eval, Value collection, Value index) {
    Value item;
    if (get_by_method(eval, collection, index, &item)) {
        return item;
    }
    collection = value_plain(collection);
    if (collection.type == TYPE_STRING) {
        return string_get(eval, collection, index);
    }
    if (collection.type == TYPE_SERIES) {
        return series_get(eval, collection, index);
    }
    if (collection.type == TYPE_RANGE) {
        return range_get(eval, collection.range, index);
    }
    if (collection.type == TYPE_DICT) {
        const Value *found = dict_find(eval, collection, index);
        if (!found) {
            eval_raise_as(eval, "KeyError", "the dict has no key %s",
                          string_from(eval, index).text);
        }
        return *found;
    }
    if (!value_is_sequence(collection)) {
        eval_mismatch(eval, collection, "a tuple or a list to index");
    }
    if (index.type != TYPE_SLICE) {
        size_t position = checked_index(eval, collection, index);
        return collection.items->items[position];
    }
    SliceSelection picked = select_slice(eval, index, collection.items->count);
    Value result = value_collection(eval->arena, collection.type);
    result.origin = collection.origin;
    for (size_t i = 0; i < picked.count; i++) {
        push(eval, result.items, collection.items->items[picked.start + picked.step * i]);
    }
    return result;
}

static void splice(Eval *eval, Items *items, size_t start, size_t count, const Items *inserted) {
    size_t tail_count = items->count - start - count;
    const Value *tail = tail_count ? arena_copy(eval->arena, items->items + start + count,
                                                tail_count * sizeof *tail)
                                   : NULL;
    items->count = start;
    for (size_t i = 0; i < inserted->count + tail_count; i++) {
        push(eval, items, i < inserted->count ? inserted->items[i] : tail[i - inserted->count]);
    }
}

static void set_slice(Eval *eval, Items *items, SliceSelection picked, const Value *item) {
    Items given = item ? *collection_from(eval, TYPE_LIST, *item).items : (Items){0};
    if (picked.step == 1) {
        splice(eval, items, (size_t)picked.start, picked.count, &given);
        return;
    }
    if (!item) {
        for (size_t i = 0; i < picked.count; i++) {
            size_t last_first = picked.step > 0 ? picked.count - 1 - i : i;
            splice(eval, items, (size_t)(picked.start + picked.step * last_first), 1, &given);
        }
        return;
    }
    if (given.count != picked.count) {
        eval_raise_as(eval, "ValueError", "%zu items cannot replace a slice of %zu", given.count,
                      picked.count);
    }
    for (size_t i = 0; i < picked.count; i++) {
        items->items[picked.start + picked.step * i] = given.items[i];
    }
}

static void set_key(Eval *eval, Value dict, Value key, const Value *item) {
    Items *items = dict.items;
    size_t position = position_of(eval, items, 2, key);
    if (!item) {
        collection_get(eval, dict, key);
        splice(eval, items, position, 2, &(Items){0});
    } else if (position < items->count) {
        items->items[position + 1] = *item;
    } else {
        push(eval, items, key);
        push(eval, items, *item);
    }
}

void collection_set(Eval *eval, Value collection, Value index, const Value *item) {
    Value given[] = {index, item ? *item : value_none()};
    if (object_try(eval, collection, item ? "__setitem__" : "__delitem__", given, item ? 2 : 1,
                   given)) {
        return;
    }
    if (value_is_harmless(collection)) {
        return;
    }
    collection = value_plain(collection);
    if (value_has_items(collection)) {
        require_own(eval, collection.items);
    }
    if (collection.type == TYPE_SERIES && item && series_replace(eval, collection, index, *item)) {
        return;
    }
    if (collection.type == TYPE_DICT) {
        Value *entry = item && eval->loop ? dict_find(eval, collection, index) : NULL;
        if (!entry || !loops_forget_entry(eval, collection.items, entry, *item)) {
            set_key(eval, collection, index, item);
        }
        return;
    }
    if (collection.type == TYPE_TUPLE) {
        eval_raise_as(eval, "TypeError", "the items of a tuple or a shape cannot be changed");
    }
    if (collection.type != TYPE_LIST) {
        eval_mismatch(eval, collection, "a list to assign into");
    }
    Items *items = collection.items;
    if (index.type == TYPE_SLICE) {
        set_slice(eval, items, select_slice(eval, index, items->count), item);
        return;
    }
    size_t position = checked_index(eval, collection, index);
    if (item) {
        items->items[position] = *item;
    } else {
        splice(eval, items, position, 1, &(Items){0});
    }
}
