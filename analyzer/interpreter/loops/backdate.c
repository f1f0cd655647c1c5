/* Changes in a turn that are made part of the state from which the running loops began. */
#include "analyzer/interpreter/lifetimes/reach.h"
#include "analyzer/interpreter/loops/turn.h"

static const char FORGOTTEN[] = "Mullion does not follow what a loop stores in this dict";

static bool is_forgotten(Value value) {
    return value.type == TYPE_UNKNOWN && value.unknown->message == FORGOTTEN;
}

/* It keeps no storage alive. */
static bool is_plain(Value value) {
    bool plain = value.type <= TYPE_STRING || value.type == TYPE_TUPLE;
    for (size_t i = 0; value.type == TYPE_TUPLE && i < value.items->count; i++) {
        plain &= value.items->items[i].type <= TYPE_STRING;
    }
    return plain;
}

bool loops_forget_entry(Eval *eval, Items *dict, Value *entry, Value item) {
    if (!eval->loop || !is_plain(item) || !(is_plain(*entry) || is_forgotten(*entry)) ||
        values_are_one(*entry, item)) {
        return false;
    }
    size_t at = (size_t)(entry - dict->items);
    Value unknown = is_forgotten(*entry)
                        ? *entry
                        : value_unknown(eval->arena, (Unknown){.name = "", .message = FORGOTTEN});
    bool is_older = false;
    for (Loop *loop = eval->loop; loop; loop = loop->outer) {
        for (size_t i = 0; i < loop->start.items.count; i++) {
            Items *was = &loop->start.items.items[i].was;
            if (loop->start.items.items[i].at == dict && at < was->count &&
                values_are_one(was->items[at - 1], dict->items[at - 1]) &&
                (is_plain(was->items[at]) || is_forgotten(was->items[at]))) {
                loop->has_learnt |= !is_forgotten(was->items[at]);
                was->items[at] = unknown;
                is_older = true;
            }
        }
    }
    *entry = is_older ? unknown : *entry;
    return is_older;
}

static void save_new_bindings(void *context, Bindings *bindings) {
    Snapshot *snapshot = context;
    for (size_t i = 0; i < snapshot->bindings.count; i++) {
        if (snapshot->bindings.items[i].at == bindings) {
            return;
        }
    }
    snapshot_add_bindings(snapshot, bindings);
}

static void save_new_items(void *context, Items *items, Type type) {
    Snapshot *snapshot = context;
    for (size_t i = 0; i < snapshot->items.count; i++) {
        if (snapshot->items.items[i].at == items) {
            return;
        }
    }
    snapshot_add_items(snapshot, items, type);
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
