/* Tuples, lists, sets and dicts. Their lengths are always known; their items need not be. */
#include "analyzer/interpreter/eval.h"

static void push(Eval *eval, Items *items, Value item) {
    eval_spend(eval, 1);
    if (items->count >= MAX_ITEMS) {
        eval_refuse(eval, NULL, "a sequence or a loop may have at most %d items", MAX_ITEMS);
    }
    VEC_PUSH(eval->arena, *items, item);
}

static size_t position_of(Eval *eval, const Items *items, size_t stride, Value wanted) {
    size_t i = 0;
    while (i < items->count &&
           !eval_decide(eval, compare_values(eval, OP_EQUAL, items->items[i], wanted))) {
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
            eval_raise(eval, "a dict is made of pairs");
        }
        collection_set(eval, collection, pair.items->items[0], &pair.items->items[1]);
    } else if (collection.type != TYPE_SET || position_of(eval, items, 1, item) == items->count) {
        push(eval, items, item);
    }
}

static Value characters_of(Eval *eval, Value string) {
    Value characters = value_collection(eval->arena, TYPE_TUPLE);
    for (const char *at = string_of(eval, string); *at;) {
        size_t length = 1;
        while (((unsigned char)at[length] & 0xC0) == 0x80) {
            length++;
        }
        push(eval, characters.items, value_string(str_copy(eval->arena, at, length)));
        at += length;
    }
    return characters;
}

void collection_extend(Eval *eval, Value collection, Value iterable) {
    if (iterable.type == TYPE_STRING) {
        iterable = characters_of(eval, iterable);
    } else if (iterable.type == TYPE_TENSOR) {
        iterable = call_with(eval, attribute_of(eval, iterable, "unbind"), eval_int(eval, 0));
    } else if (value_is_number(iterable) || iterable.type == TYPE_NONE) {
        eval_raise(eval, "%s has no items to unpack or loop over", value_kind(iterable));
    } else if (iterable.type == TYPE_SET && iterable.items->count > 1) {
        eval_unsupported(eval, "the order of a set");
    } else if (iterable.type < TYPE_TUPLE || iterable.type > TYPE_DICT) {
        eval_mismatch(eval, iterable, "a sequence");
    }
    for (Value item; iterable.type == TYPE_ITERATOR && iterator_next(eval, iterable, &item);) {
        collection_add(eval, collection, item);
    }
    Items source = *iterable.items;
    for (size_t i = 0; i < source.count; i += iterable.type == TYPE_DICT ? 2 : 1) {
        if (iterable.type == TYPE_DICT && collection.type == TYPE_DICT) {
            collection_set(eval, collection, source.items[i], &source.items[i + 1]);
        } else {
            collection_add(eval, collection, source.items[i]);
        }
    }
}

Value collection_from(Eval *eval, Type type, Value iterable) {
    Value collection = value_collection(eval->arena, type);
    collection_extend(eval, collection, iterable);
    return collection;
}

const Items *collection_members(Eval *eval, Value iterable) {
    return iterable.type == TYPE_SET ? iterable.items
                                     : collection_from(eval, TYPE_TUPLE, iterable).items;
}

Value collection_of_integers(Eval *eval, const Sym *integers, int count) {
    Value tuple = value_collection(eval->arena, TYPE_TUPLE);
    for (int i = 0; i < count; i++) {
        push(eval, tuple.items, value_int(integers[i]));
    }
    return tuple;
}

Value collection_range(Eval *eval, Sym start, Sym stop, Sym step) {
    if (!eval_decide(eval, sym_ne_int(step, 0))) {
        eval_raise(eval, "the step of a range cannot be zero");
    }
    Sym length = sym_max(sym_ceil_div(sym_sub(stop, start), step), sym_int(eval->pool, 0));
    Wide count = eval_constant(eval, length, "the length of this range");
    Value range = value_collection(eval->arena, TYPE_RANGE);
    for (Wide i = 0; i < count; i++) {
        push(eval, range.items, value_int(sym_add(start, sym_mul_int(step, i))));
    }
    return range;
}

static size_t checked_index(Eval *eval, Value sequence, Value index) {
    Sym position = integer_of(eval, index);
    Wide count = sequence.items->count;
    if (!eval_decide(eval, sym_and(sym_ge_int(position, -count), sym_lt_int(position, count)))) {
        eval_raise(eval, "index %s is out of range for %s of %zu item%s",
                   string_from(eval, index).text, value_kind(sequence), sequence.items->count,
                   str_plural(count));
    }
    return (size_t)wide_floor_mod(eval_constant(eval, position, "this index"), count);
}

typedef struct {
    Wide start, step;
    size_t count;
} Selection;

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

static Selection select_slice(Eval *eval, Value slice, Wide length) {
    const Value *parts = slice.items->items;
    Wide step = parts[2].type == TYPE_NONE
                    ? 1
                    : eval_constant(eval, integer_of(eval, parts[2]), "this slice");
    if (step == 0) {
        eval_raise(eval, "the step of a slice cannot be zero");
    }
    Wide start = slice_end(eval, parts[0], length, step, step < 0 ? length - 1 : 0);
    Wide stop = slice_end(eval, parts[1], length, step, step < 0 ? -1 : length);
    return (Selection){start, step, (size_t)wide_max(wide_ceil_div(stop - start, step), 0)};
}

static Value string_get(Eval *eval, Value string, Value index) {
    Value picked = collection_get(eval, characters_of(eval, string), index);
    if (index.type != TYPE_SLICE) {
        return picked;
    }
    Text text = {.arena = eval->arena};
    for (size_t i = 0; i < picked.items->count; i++) {
        text_add(&text, picked.items->items[i].text);
    }
    return value_string(text_string(&text));
}

Value collection_get(Eval *eval, Value collection, Value index) {
    if (collection.type == TYPE_STRING) {
        return string_get(eval, collection, index);
    }
    if (collection.type == TYPE_DICT) {
        const Value *found = dict_find(eval, collection, index);
        if (!found) {
            eval_raise(eval, "the dict has no key %s", string_from(eval, index).text);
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
    Selection picked = select_slice(eval, index, collection.items->count);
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

static void set_slice(Eval *eval, Items *items, Selection picked, const Value *item) {
    Items given = item ? *collection_from(eval, TYPE_LIST, *item).items : (Items){0};
    if (picked.step == 1) {
        splice(eval, items, (size_t)picked.start, picked.count, &given);
        return;
    }
    if (!item) {
        eval_unsupported(eval, "`del` of a slice with a step");
    }
    if (given.count != picked.count) {
        eval_raise(eval, "%zu items cannot replace a slice of %zu", given.count, picked.count);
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
    if (collection.type == TYPE_DICT) {
        set_key(eval, collection, index, item);
        return;
    }
    if (collection.type == TYPE_TUPLE) {
        eval_raise(eval, "the items of a tuple or a shape cannot be changed");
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
