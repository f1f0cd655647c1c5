/*
 * A loop over a generator is summarised by running the generator to its end first. That is the same
 * as taking an item in each turn only if neither changes what the other sees:
 *
 *     for y in (top + i for i in range(n)):
 *         top += 1                              the next item would have been another
 *
 * So all that the generator can get at, by the names in its code, is watched.
 */
#include "analyzer/interpreter/loops/turn.h"
#include "analyzer/interpreter/objects/objects.h"

typedef struct {
    Eval *eval;
    Loop *loop;
    VEC(Value) met;
    const Env *env, *own; /* of the code at hand; `own` is a generator's frame, or NULL */
} Watcher;

static void meet(Watcher *watcher, Value value) {
    bool is_new = value.type >= TYPE_TUPLE && value.type != TYPE_TENSOR;
    eval_spend(watcher->eval, is_new ? watcher->met.count / 64 : 0);
    for (size_t i = 0; is_new && i < watcher->met.count; i++) {
        is_new = watcher->met.items[i].items != value.items;
    }
    if (is_new) {
        VEC_PUSH(watcher->eval->arena, watcher->met, value);
    }
}

static bool watch_name(void *context, const PyNode *node) {
    Watcher *watcher = context;
    eval_spend(watcher->eval, 1);
    for (const Env *env = watcher->env; env && node->kind == PY_NAME; env = env->parent) {
        const Value *value = bindings_find(&env->variables, node->text);
        if (value && env != watcher->own) {
            VEC_PUSH(watcher->eval->arena, watcher->loop->watched,
                     (Watched){&env->variables, node->text, .value = *value});
        }
        if (value) {
            meet(watcher, *value);
            break;
        }
    }
    return true;
}

static void watch_code(Watcher *watcher, const PyNode *code, const Env *env, const Env *own) {
    watcher->env = env;
    watcher->own = own;
    py_walk(watcher->eval->arena, code, watch_name, watcher);
}

/* The items of a collection, or the attributes of an object. */
static Items contents_of(Arena *arena, Value value) {
    Items contents = {0};
    if (value.type != TYPE_OBJECT) {
        contents.count = value.items->count;
        contents.items = arena_copy(arena, value.items->items, contents.count * sizeof(Value));
    }
    for (size_t i = 0; value.type == TYPE_OBJECT && i < value.object->attributes->count; i++) {
        VEC_PUSH(arena, contents, value.object->attributes->items[i].value);
    }
    return contents;
}

static void watch_contents(Watcher *watcher, Value value) {
    Arena *arena = watcher->eval->arena;
    Watched watched = {.value = value, .before = contents_of(arena, value)};
    watched.bindings = value.type == TYPE_OBJECT ? value.object->attributes : NULL;
    eval_spend(watcher->eval, 1 + watched.before.count / 4);
    VEC_PUSH(arena, watcher->loop->watched, watched);
    for (size_t i = 0; i < watched.before.count; i++) {
        meet(watcher, watched.before.items[i]);
    }
}

static void watch_iterator(Watcher *watcher, const Iterator *iterator) {
    const Generator *generator = iterator->generator;
    meet(watcher, iterator->source);
    if (generator && generator->env) {
        watch_code(watcher, generator->body, generator->env, generator->env);
        for (size_t i = 0; i < generator->suspended.count; i++) {
            meet(watcher, generator->suspended.items[i].held);
        }
    }
}

static void watch(Watcher *watcher, Value value) {
    if (value_has_items(value)) {
        watch_contents(watcher, value);
    } else if (value.type == TYPE_OBJECT) {
        watch_contents(watcher, value);
        meet(watcher, value.object->plain);
    } else if (value.type == TYPE_ITERATOR) {
        watch_iterator(watcher, value.iterator);
    } else if (value.type == TYPE_METHOD) {
        meet(watcher, value.method->receiver);
        meet(watcher, value.method->function);
    } else if (value.type == TYPE_FUNCTION && value.closure->node) {
        watch_code(watcher, value.closure->node, value.closure->env, NULL);
    }
}

static bool is_unchanged(Arena *arena, const Watched *watched) {
    if (watched->name) {
        const Value *now = bindings_find(watched->bindings, watched->name);
        return now && values_are_one(*now, watched->value);
    }
    Items now = contents_of(arena, watched->value);
    bool is_same = now.count == watched->before.count;
    for (size_t i = 0; is_same && i < now.count; i++) {
        is_same = values_are_one(now.items[i], watched->before.items[i]);
    }
    return is_same;
}

static bool makes_or_changes_storage(const Graph *graph, size_t first) {
    bool does = false;
    for (size_t i = first; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        does |=
            !step->is_implicit && (step->effect == EFFECT_COPY || (step->traits & TRAIT_WRITES));
    }
    return does;
}

bool generator_run_ahead(Eval *eval, Iterator *iterator) {
    Loop *loop = eval->place.ahead;
    Watcher watcher = {.eval = eval, .loop = loop};
    meet(&watcher, (Value){.type = TYPE_ITERATOR, .iterator = iterator});
    for (size_t i = 0; i < watcher.met.count; i++) {
        watch(&watcher, watcher.met.items[i]);
    }
    size_t first = eval->graph->steps.count;
    Value list = value_collection(eval->arena, TYPE_LIST);
    eval->place.ahead = NULL;
    iterator_drain(eval, iterator, list);
    eval->place.ahead = loop;
    bool is_quiet = !makes_or_changes_storage(eval->graph, first);
    for (size_t i = 0; is_quiet && i < loop->watched.count; i++) {
        is_quiet = is_unchanged(eval->arena, &loop->watched.items[i]);
    }
    for (size_t i = 0; i < watcher.met.count; i++) {
        if (watcher.met.items[i].type == TYPE_ITERATOR) {
            watcher.met.items[i].iterator->is_lost = true;
        }
    }
    *iterator = *iterator_of(eval, value_refreshed(list));
    return is_quiet;
}

bool loop_changes_watched(const Loop *loop) {
    bool changes = false;
    for (size_t i = 0; i < loop->watched.count; i++) {
        const Watched *watched = &loop->watched.items[i];
        for (size_t k = 0; k < loop->assigned.count; k++) {
            const Assigned *variable = &loop->assigned.items[k];
            changes |= variable->bindings == watched->bindings &&
                       (!watched->name || str_equal(watched->name, variable->name));
        }
        for (size_t k = 0; !watched->bindings && k < loop->grown.count; k++) {
            changes |= loop->grown.items[k].items == watched->value.items;
        }
    }
    return changes;
}
