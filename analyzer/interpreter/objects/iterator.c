/* Iterators. As in Python, an item is made when it is taken, and not before. */
#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/loops/loops.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"
#include "analyzer/interpreter/tensors/tensors.h"

Value iterator_new(Eval *eval, IteratorKind kind, Value source) {
    eval_spend(eval, 2);
    Iterator *iterator = ARENA_NEW(eval->arena, Iterator);
    *iterator = (Iterator){.kind = kind, .source = source, .speculation = eval->place.speculating};
    if (source.type == TYPE_DICT || source.type == TYPE_SERIES || value_is_sequence(source)) {
        iterator->length = source.items->count;
    }
    return (Value){.type = TYPE_ITERATOR, .iterator = iterator};
}

static Iterator *iterator_of_object(Eval *eval, Value object) {
    if (!object_has_method(eval, object, "__iter__")) {
        if (object.object->plain.type != TYPE_NONE) {
            return iterator_of(eval, object.object->plain);
        }
        if (!object_has_method(eval, object, "__getitem__")) {
            eval_mismatch(eval, object, "a sequence");
        }
        return call_with(eval, value_symbol("mullion.items_by_index"), object).iterator;
    }
    Value made = call_value(eval, attribute_of(eval, object, "__iter__"), (CallArguments){0});
    if (made.type == TYPE_OBJECT) {
        return iterator_new(eval, ITERATE_OBJECT, made).iterator;
    }
    if (made.type != TYPE_ITERATOR) {
        eval_mismatch(eval, made, "an iterator from `__iter__`");
    }
    return made.iterator;
}

Iterator *iterator_of(Eval *eval, Value iterable) {
    iterable = value_refreshed(iterable);
    switch (iterable.type) {
    case TYPE_ITERATOR:
        return iterable.iterator;
    case TYPE_OBJECT:
        return iterator_of_object(eval, iterable);
    case TYPE_CLASS: /* an `Enum` */
        return iterator_of(eval, class_members(eval, iterable));
    case TYPE_STRING:
        return iterator_of(eval, string_characters(eval, iterable));
    case TYPE_TENSOR: {
        Value positions = tensor_integers(eval, iterable);
        return iterator_of(
            eval, positions.type != TYPE_NONE
                      ? positions
                      : call_with(eval, attribute_of(eval, iterable, "unbind"), eval_int(eval, 0)));
    }
    case TYPE_SERIES:
        series_family(eval, iterable);
        return iterator_new(eval, ITERATE_SEQUENCE, iterable).iterator;
    case TYPE_SET:
        if (iterable.items->count > 1) {
            eval_unsupported(eval, "the order of a set");
        }
        return iterator_new(eval, ITERATE_SEQUENCE, iterable).iterator;
    case TYPE_TUPLE:
    case TYPE_LIST:
    case TYPE_DICT:
    case TYPE_RANGE:
        return iterator_new(eval, ITERATE_SEQUENCE, iterable).iterator;
    default:
        if (value_is_number(iterable) || iterable.type == TYPE_NONE) {
            eval_raise_as(eval, "TypeError", "%s has no items to unpack or loop over",
                          value_kind(iterable));
        }
        eval_mismatch(eval, iterable, "a sequence");
    }
}

/* Splits the sizes by the length of a range. */
static Wide length_of(Eval *eval, Value sequence) {
    if (sequence.type == TYPE_RANGE || sequence.type == TYPE_SERIES) {
        return loop_unrolled_length(eval, sequence.type == TYPE_RANGE
                                              ? sequence.range->length
                                              : series_length(eval, sequence));
    }
    return (Wide)sequence.items->count;
}

static Value item_at(Eval *eval, Value sequence, Wide position) {
    if (sequence.type == TYPE_SERIES) {
        return series_item(eval, sequence, sym_int(eval->pool, position));
    }
    return sequence.type == TYPE_RANGE ? range_item(sequence.range, sym_int(eval->pool, position))
                                       : sequence.items->items[(size_t)position];
}

static bool next_of_sequence(Eval *eval, Iterator *iterator, Value *item) {
    Value source = value_refreshed(iterator->source);
    if (source.type == TYPE_DICT && source.items->count != iterator->length) {
        eval_raise_as(eval, "RuntimeError", "the dict changes its size during the loop");
    }
    if (iterator_is_outgrown(iterator)) {
        eval_unsupported(eval, "a list that grows after `reversed`");
    }
    Wide length = length_of(eval, source);
    if (source.type == TYPE_RANGE && !sym_is_constant(source.range->length)) {
        Range *settled = arena_copy(eval->arena, source.range, sizeof *settled);
        settled->length = sym_int(eval->pool, length);
        iterator->source.range = settled;
    }
    Wide position = (Wide)iterator->taken * (source.type == TYPE_DICT ? 2 : 1);
    if (iterator->kind == ITERATE_REVERSED) {
        position =
            (source.type == TYPE_RANGE || source.type == TYPE_SERIES ? length
                                                                     : (Wide)iterator->length) -
            1 - position;
    }
    if (position < 0 || position >= length) {
        return false;
    }
    *item = item_at(eval, source, position + iterator->gives_values);
    return true;
}

static bool next_of_enumerate(Eval *eval, const Iterator *iterator, Value *item) {
    Value inner;
    if (!iterator_next(eval, iterator->source.iterator, &inner)) {
        return false;
    }
    *item = value_collection(eval->arena, TYPE_TUPLE);
    collection_add(eval, *item, value_int(sym_add_int(iterator->start, iterator->taken)));
    collection_add(eval, *item, inner);
    return true;
}

static bool next_of_zip(Eval *eval, const Iterator *iterator, Value *item) {
    const Items *groups = iterator->source.items;
    Value row = value_collection(eval->arena, TYPE_TUPLE);
    bool ended = groups->count == 0;
    for (size_t i = 0; i < groups->count && (!ended || iterator->strict); i++) {
        Value part;
        bool has_part = iterator_next(eval, groups->items[i].iterator, &part);
        if (iterator->strict && i > 0 && has_part == ended) {
            eval_raise_as(eval, "ValueError", "the arguments of `zip` differ in length");
        }
        ended = !has_part;
        if (has_part) {
            collection_add(eval, row, part);
        }
    }
    *item = row;
    return !ended;
}

/* The number of items taken is read as digits, of which the last group's is the lowest. */
static bool next_of_product(Eval *eval, const Iterator *iterator, Value *item) {
    Value row = collection_from(eval, TYPE_TUPLE, iterator->source);
    Wide rest = iterator->taken;
    for (size_t i = row.items->count; i-- > 0;) {
        Value *part = &row.items->items[i];
        Wide length = length_of(eval, *part);
        if (length == 0) {
            return false;
        }
        *part = item_at(eval, *part, rest % length);
        rest /= length;
    }
    *item = row;
    return rest == 0;
}

static void call_next(Eval *eval, void *context) {
    Value *value = context;
    *value = call_value(eval, attribute_of(eval, *value, "__next__"), (CallArguments){0});
}

static bool next_of_object(Eval *eval, const Iterator *iterator, Value *item) {
    *item = iterator->source;
    const Raise *raised = exception_catch(eval, call_next, item);
    if (raised && !exception_is(eval, raised, "StopIteration")) {
        eval_stop(eval, raised);
    }
    return !raised;
}

static bool make_next(Eval *eval, Iterator *iterator, Value *item) {
    switch (iterator->kind) {
    case ITERATE_ENUMERATE:
        return next_of_enumerate(eval, iterator, item);
    case ITERATE_ZIP:
        return next_of_zip(eval, iterator, item);
    case ITERATE_PRODUCT:
        return next_of_product(eval, iterator, item);
    case ITERATE_OBJECT:
        return next_of_object(eval, iterator, item);
    case ITERATE_GENERATOR: {
        bool yielded = generator_resume(eval, iterator);
        *item = iterator->generator->passed;
        iterator->generator->passed = value_none();
        return yielded;
    }
    default:
        return next_of_sequence(eval, iterator, item);
    }
}

bool iterator_next(Eval *eval, Iterator *iterator, Value *item) {
    if (iterator->is_lost) {
        eval_unsupported(eval, "what a loop has left in this iterator");
    }
    if (iterator->finished) {
        return false;
    }
    if (iterator->speculation != eval->place.speculating) {
        eval_commit(eval);
    }
    eval_descend(eval);
    bool has_item = make_next(eval, iterator, item);
    eval->place.depth--;
    iterator->taken += has_item;
    if (!has_item) {
        iterator->finished = true;
        iterator->source = value_none();
    }
    return has_item;
}

void iterator_drain(Eval *eval, Iterator *iterator, Value collection) {
    if (iterator->speculation != eval->place.speculating) {
        eval_commit(eval);
    }
    if (iterator_drain_family(eval, iterator, collection)) {
        return;
    }
    if (iterator->generator && !iterator->generator->running) {
        iterator->generator->sink = collection;
    }
    for (Value item; iterator_next(eval, iterator, &item);) {
        collection_add(eval, collection, item);
    }
}
