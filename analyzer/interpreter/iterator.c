/*
 * Iterators and loops. An iterator is the list of the items that are left, all made at once. If
 * making one raises, the raise stands in its place, and happens only if something takes it.
 */
#include "analyzer/interpreter/eval.h"

void iterator_fill(Eval *eval, Value iterator, void (*work)(Eval *eval, void *context),
                   void *context) {
    if (eval_guard(eval, work, context)) {
        return;
    }
    if (!eval->raised) {
        eval_stop(eval, NULL);
    }
    Unknown failure = {.raised = eval->raised};
    eval->raised = NULL;
    collection_add(eval, iterator, value_unknown(eval->arena, failure));
}

bool iterator_raises_next(Value iterator) {
    const Items *items = iterator.items;
    return iterator.type == TYPE_ITERATOR && items->count > 0 &&
           items->items[0].type == TYPE_UNKNOWN && items->items[0].unknown->raised;
}

bool iterator_next(Eval *eval, Value iterator, Value *item) {
    eval_commit(eval);
    if (iterator_raises_next(iterator)) {
        eval_stop(eval, iterator.items->items[0].unknown->raised);
    }
    if (iterator.items->count == 0) {
        return false;
    }
    *item = *iterator.items->items++;
    iterator.items->count--;
    return true;
}

Loop loop_over(Eval *eval, Value iterable) {
    bool is_live = iterable.type == TYPE_LIST || iterable.type == TYPE_ITERATOR;
    return (Loop){is_live ? iterable : collection_from(eval, TYPE_TUPLE, iterable), 0};
}

bool loop_next(Eval *eval, Loop *loop, Value *item) {
    if (loop->items.type == TYPE_ITERATOR) {
        return iterator_next(eval, loop->items, item);
    }
    if (loop->taken >= loop->items.items->count) {
        return false;
    }
    *item = loop->items.items->items[loop->taken++];
    return true;
}
