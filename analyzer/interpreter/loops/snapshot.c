#include <string.h>

#include "analyzer/interpreter/lifetimes/reach.h"
#include "analyzer/interpreter/loops/loops.h"

/* Gives a vector items of its own. */
#define DETACH(arena, vec)                                                                         \
    ((vec).capacity = (vec).count,                                                                 \
     (vec).items =                                                                                 \
         (vec).count ? arena_copy(arena, (vec).items, (vec).count * sizeof *(vec).items) : NULL)

void snapshot_add_bindings(void *context, Bindings *bindings) {
    Snapshot *snapshot = context;
    Bindings was = *bindings;
    DETACH(snapshot->arena, was);
    VEC_PUSH(snapshot->arena, snapshot->bindings, {bindings, was});
}

void snapshot_add_items(void *context, Items *items, Type type) {
    Snapshot *snapshot = context;
    Items was = *items;
    DETACH(snapshot->arena, was);
    VEC_PUSH(snapshot->arena, snapshot->items, {items, was, type});
}

static void save_iterator(void *context, Iterator *iterator) {
    Snapshot *snapshot = context;
    Generator generator = iterator->generator ? *iterator->generator : (Generator){0};
    DETACH(snapshot->arena, generator.suspended);
    VEC_PUSH(snapshot->arena, snapshot->iterators, {iterator, *iterator, generator});
}

static void save_handle(void *context, Handle *handle, const char *name) {
    Snapshot *snapshot = context;
    (void)name;
    VEC_PUSH(snapshot->arena, snapshot->handles, {handle, *handle});
}

Snapshot snapshot_take(Eval *eval) {
    Snapshot snapshot = {.arena = eval->arena};
    reach_all(eval, &(ReachVisitor){.bindings = snapshot_add_bindings,
                                    .items = snapshot_add_items,
                                    .iterator = save_iterator,
                                    .tensor = save_handle,
                                    .context = &snapshot});
    size_t values = 0;
    for (size_t i = 0; i < snapshot.bindings.count; i++) {
        values += snapshot.bindings.items[i].was.count;
    }
    for (size_t i = 0; i < snapshot.items.count; i++) {
        values += snapshot.items.items[i].was.count;
    }
    eval_spend(eval, (snapshot.bindings.count + snapshot.items.count + values / 2) / 4);
    return snapshot;
}

#define IS_AS_IT_WAS(at, was)                                                                      \
    ((at)->count == (was).count &&                                                                 \
     ((was).count == 0 ||                                                                          \
      memcmp((at)->items, (was).items, (was).count * sizeof *(was).items) == 0))

void snapshot_restore(const Snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->bindings.count; i++) {
        Bindings *at = snapshot->bindings.items[i].at;
        if (!IS_AS_IT_WAS(at, snapshot->bindings.items[i].was)) {
            Holding *holding = at->holding;
            *at = snapshot->bindings.items[i].was;
            DETACH(snapshot->arena, *at);
            at->holding = holding;
            holding_changed(holding);
        }
    }
    for (size_t i = 0; i < snapshot->items.count; i++) {
        Items *at = snapshot->items.items[i].at;
        if (!IS_AS_IT_WAS(at, snapshot->items.items[i].was)) {
            *at = snapshot->items.items[i].was;
            DETACH(snapshot->arena, *at);
        }
    }
    for (size_t i = 0; i < snapshot->iterators.count; i++) {
        Iterator *at = snapshot->iterators.items[i].at;
        *at = snapshot->iterators.items[i].was;
        if (at->generator) {
            *at->generator = snapshot->iterators.items[i].generator;
            DETACH(snapshot->arena, at->generator->suspended);
        }
    }
    for (size_t i = 0; i < snapshot->handles.count; i++) {
        Handle *at = snapshot->handles.items[i].at;
        at->step = snapshot->handles.items[i].was.step;
        at->next_alias = snapshot->handles.items[i].was.next_alias;
    }
}

static bool has_saved(Eval *eval, const Snapshot *snapshot, const void *address) {
    bool has = false;
    eval_spend(eval, (snapshot->bindings.count + snapshot->items.count) / 64);
    for (size_t i = 0; i < snapshot->bindings.count; i++) {
        has |= snapshot->bindings.items[i].at == address;
    }
    for (size_t i = 0; i < snapshot->items.count; i++) {
        has |= snapshot->items.items[i].at == address;
    }
    return has;
}

static void freeze_bindings(Eval *eval, const Snapshot *start, Bindings *bindings) {
    if (bindings->is_frozen || has_saved(eval, start, bindings)) {
        return;
    }
    bindings->is_frozen = true;
    for (size_t i = 0; i < bindings->count; i++) {
        freeze_if_new(eval, start, bindings->items[i].value);
    }
}

void freeze_if_new(Eval *eval, const Snapshot *start, Value value) {
    eval_descend(eval);
    if (value.type == TYPE_ITERATOR) {
        eval_unsupported(eval, "a list of iterators");
    } else if (value_has_items(value) && !value.items->is_frozen &&
               !has_saved(eval, start, value.items)) {
        value.items->is_frozen = true;
        for (size_t i = 0; i < value.items->count; i++) {
            freeze_if_new(eval, start, value.items->items[i]);
        }
    } else if (value.type == TYPE_OBJECT) {
        freeze_bindings(eval, start, value.object->attributes);
        freeze_if_new(eval, start, value.object->plain);
    } else if (value.type == TYPE_METHOD) {
        freeze_if_new(eval, start, value.method->receiver);
    } else if (value.type == TYPE_FUNCTION && value.closure->env->parent) {
        freeze_bindings(eval, start, &value.closure->env->variables);
    }
    eval->place.depth--;
}

static const Step *before_writes(const Step *step) {
    while (step->previous && (step->effect == EFFECT_SAME || (step->traits & TRAIT_WRITES))) {
        step = step->previous;
    }
    return step;
}

bool values_are_one(Value a, Value b) {
    a = value_refreshed(a);
    b = value_refreshed(b);
    if (a.type != b.type || a.origin != b.origin) {
        return false;
    }
    switch (a.type) {
    case TYPE_NONE:
    case TYPE_ELLIPSIS:
        return true;
    case TYPE_STRING:
    case TYPE_SYMBOL:
        return str_equal(a.text, b.text);
    case TYPE_DTYPE:
        return a.dtype == b.dtype;
    case TYPE_TENSOR:
        return before_writes(a.handle->step) == before_writes(b.handle->step);
    default:
        return a.items == b.items;
    }
}
