#include "analyzer/interpreter/loops/late_names.h"

#include "analyzer/interpreter/lifetimes/reach.h"
#include "analyzer/interpreter/loops/turn.h"

static void save_new_bindings(void *context, Bindings *bindings) {
    Snapshot *snapshot = context;
    for (size_t i = 0; i < snapshot->bindings.count; i++) {
        if (snapshot->bindings.items[i].at == bindings) {
            return;
        }
    }
    Bindings was = *bindings;
    was.capacity = was.count;
    was.items =
        was.count ? arena_copy(snapshot->arena, was.items, was.count * sizeof *was.items) : NULL;
    VEC_PUSH(snapshot->arena, snapshot->bindings, {bindings, was});
}

static void save_new_items(void *context, Items *items, Type type) {
    Snapshot *snapshot = context;
    for (size_t i = 0; i < snapshot->items.count; i++) {
        if (snapshot->items.items[i].at == items) {
            return;
        }
    }
    Items was = *items;
    was.capacity = was.count;
    was.items =
        was.count ? arena_copy(snapshot->arena, was.items, was.count * sizeof *was.items) : NULL;
    VEC_PUSH(snapshot->arena, snapshot->items, {items, was, type});
}

typedef struct {
    const Loop *outermost;
    bool is_found;
} NewTensor;

static void find_new_tensor(void *context, Handle *handle, const char *name) {
    NewTensor *search = context;
    (void)name;
    search->is_found |= handle->step->id >= search->outermost->first_step;
}

void loops_backdate(Eval *eval, Bindings *bindings, const char *name, Value value) {
    NewTensor search = {eval->loop, false};
    if (!eval->loop) {
        return;
    }
    while (search.outermost->outer) {
        search.outermost = search.outermost->outer;
    }
    /* The steps of a turn are thrown away with each pass. */
    reach_from(eval, &(ReachVisitor){.tensor = find_new_tensor, .context = &search}, value, name);
    for (Loop *loop = eval->loop; loop && !search.is_found; loop = loop->outer) {
        Snapshot *start = &loop->start;
        for (size_t i = 0; i < start->bindings.count; i++) {
            Bindings *was = &start->bindings.items[i].was;
            if (start->bindings.items[i].at == bindings && !bindings_find(was, name)) {
                VEC_PUSH(start->arena, *was, (Binding){.name = name, .value = value});
            }
        }
        reach_from(eval,
                   &(ReachVisitor){
                       .bindings = save_new_bindings, .items = save_new_items, .context = start},
                   value, name);
    }
}
