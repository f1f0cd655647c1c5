/* What a turn of a loop finds, and what it changes. */
#include "analyzer/interpreter/loops/turn.h"

#include "analyzer/graph/instance.h"
#include "analyzer/interpreter/lifetimes/lifetimes.h"

static const char CARRIED[] =
    "Mullion does not follow a value that one turn of this loop leaves to the next";

/* The bytes as they were one turn earlier. Indices are counted down like the digits of a number. */
static Sym in_turn_before(const Turns *turns, Sym bytes) {
    Substitution before = {0};
    Sym borrows = sym_bool(sym_pool(bytes), true);
    for (int i = turns->rank; i-- > 0;) {
        Sym index = turns->indices[i];
        Sym is_first = sym_eq_int(index, 0);
        Sym lower = i ? sym_select(is_first, turns->counts[i], index) : index;
        substitution_add(&before, index, sym_select(borrows, sym_add_int(lower, -1), index));
        borrows = sym_and(borrows, is_first);
    }
    return substituted(bytes, &before);
}

static Value carried_value(Eval *eval, const Loop *loop, const Assigned *variable) {
    Sym number = turns_number(loop->turns);
    if (variable->step) {
        return value_int(sym_add(variable->first, sym_mul(number, variable->step)));
    }
    Sym bytes = sym_select(sym_eq_int(number, 0), variable->before.bytes,
                           in_turn_before(loop->turns, variable->kept.bytes));
    const Step *like = variable->kept.like ? variable->kept.like : variable->before.like;
    return value_unknown(eval->arena, (Unknown){.name = variable->name,
                                                .message = CARRIED,
                                                .kept = kept_storage(eval, like, bytes)});
}

void turn_begin(Eval *eval, Loop *loop) {
    snapshot_restore(&loop->start);
    for (size_t i = 0; i < loop->assigned.count; i++) {
        const Assigned *variable = &loop->assigned.items[i];
        if (!variable->is_deleted || bindings_find(variable->bindings, variable->name)) {
            eval_bind(eval, variable->bindings, variable->name,
                      carried_value(eval, loop, variable));
        }
    }
    for (size_t i = 0; i < loop->grown.count; i++) {
        const Grown *list = &loop->grown.items[i];
        Sym bytes = turn_sums(eval, loop->turns, list->kept.bytes).before;
        series_add(eval, list->items, (Family){.kept = kept_storage(eval, list->kept.like, bytes)});
    }
}

/* Counts each storage once, for the first value that is found to keep it. */
typedef struct {
    Eval *eval;
    int first_step;
    Steps seen;
} Counter;

static void count_storage(Counter *counter, const Step *owner, Kept *kept) {
    for (size_t i = 0; i < counter->seen.count; i++) {
        if (counter->seen.items[i] == owner) {
            return;
        }
    }
    if (owner->id >= counter->first_step && owner->effect != EFFECT_INPUT &&
        graph_is_in_turn(counter->eval->graph, owner)) {
        VEC_PUSH(counter->eval->arena, counter->seen, owner);
        *kept = (Kept){sym_add(kept->bytes, owner->bytes), owner};
    }
}

/* It also brings the tensors up to date, while the turn's writes are still known. */
static void count_kept(Counter *counter, Value value, Kept *kept, int depth) {
    const Handle *extra = NULL;
    if (value.type == TYPE_TENSOR) {
        extra = value.handle->kept;
    } else if (value.type == TYPE_FAMILY) {
        extra = value.family->kept;
    }
    if (extra) {
        count_storage(counter, extra->step, kept);
    }
    if (value.type == TYPE_TENSOR) {
        count_storage(counter, value.handle->step->owner, kept);
        if (value.handle->step->turn && counter->first_step > 0) {
            value.handle->step = graph_current(counter->eval->graph, value.handle->step);
        }
    }
    value = value_plain(value);
    eval_spend(counter->eval, value_has_items(value) ? 1 + value.items->count / 4 : 0);
    for (size_t i = 0; depth < MAX_TURN_RANK && value_has_items(value) && i < value.items->count;
         i++) {
        count_kept(counter, value.items->items[i], kept, depth + 1);
    }
}

static Kept kept_by(Counter *counter, const Value *values, size_t count) {
    Kept kept = {sym_int(counter->eval->pool, 0), NULL};
    for (size_t i = 0; i < count; i++) {
        count_kept(counter, values[i], &kept, 0);
    }
    return kept;
}

/* The bytes that nothing but this value would keep alive. */
static Sym bytes_held_alone(Eval *eval, Value value) {
    const Step *input = eval->graph->steps.items[0];
    Sym without = holdings_bytes(eval, input);
    size_t held = eval->held.count;
    hold_value(eval, value);
    Sym with = holdings_bytes(eval, input);
    eval->held.count = held;
    return sym_sub(with, without);
}

static void note_assigned(Eval *eval, Loop *loop, Bindings *bindings, const char *name,
                          const Value *was) {
    for (size_t i = 0; i < loop->assigned.count; i++) {
        if (loop->assigned.items[i].bindings == bindings &&
            str_equal(loop->assigned.items[i].name, name)) {
            return;
        }
    }
    const Value *now = bindings_find(bindings, name);
    Assigned variable = {.bindings = bindings, .name = name, .is_deleted = !now};
    if (was && now && was->type == TYPE_INT && now->type == TYPE_INT &&
        !turns_mentioned(loop->turns, sym_sub(now->sym, was->sym))) {
        variable.first = was->sym;
        variable.step = sym_sub(now->sym, was->sym);
    }
    variable.before = kept_by(&(Counter){.eval = eval}, was, was != NULL);
    if (was && was->type == TYPE_UNKNOWN && was->unknown->kept) {
        variable.before = (Kept){was->unknown->kept->step->bytes, was->unknown->kept->step};
    }
    if (was && variable.before.like) {
        variable.before.bytes = bytes_held_alone(eval, *was);
    }
    VEC_PUSH(eval->arena, loop->assigned, variable);
    loop->has_learnt = true;
}

/* A file's names get their values when they are first used, which is no change. */
static bool are_globals(const Eval *eval, const Bindings *bindings) {
    bool are = false;
    for (size_t i = 0; i < eval->spaces.count; i++) {
        are |= &eval->spaces.items[i]->env->variables == bindings;
    }
    return are;
}

static void find_assigned(Eval *eval, Loop *loop, Bindings *now, const Bindings *was) {
    for (size_t i = 0; i < now->count; i++) {
        const char *name = now->items[i].name;
        const Value *old = i < was->count && was->items[i].name == name ? &was->items[i].value
                                                                        : bindings_find(was, name);
        if (old ? !values_are_one(*old, now->items[i].value) : !are_globals(eval, now)) {
            note_assigned(eval, loop, now, name, old);
        }
    }
    for (size_t i = 0; i < was->count; i++) {
        const char *name = was->items[i].name;
        if (!(i < now->count && now->items[i].name == name) && !bindings_find(now, name)) {
            note_assigned(eval, loop, now, name, &was->items[i].value);
        }
    }
}

static void find_grown(Eval *eval, Loop *loop, Items *now, const Items *was, Type type) {
    bool only_grows = now->count == was->count || (now->count > was->count && type != TYPE_DICT);
    for (size_t i = 0; only_grows && i < was->count; i++) {
        only_grows = values_are_one(now->items[i], was->items[i]);
    }
    if (!only_grows) {
        eval_unsupported(eval, "a loop that changes the items of a list or a dict");
    }
    bool is_known = now->count == was->count;
    for (size_t i = 0; i < loop->grown.count; i++) {
        is_known |= loop->grown.items[i].items == now;
    }
    if (!is_known) {
        VEC_PUSH(eval->arena, loop->grown, (Grown){.items = now, .count = was->count});
        loop->has_learnt = true;
    }
}

static void find_written(Eval *eval, Loop *loop) {
    const Steps *writes = &eval->graph->writes;
    for (size_t i = writes->count; i-- > 0 && writes->items[i]->id >= loop->first_step;) {
        const Step *write = writes->items[i];
        size_t at = 0;
        while (at < loop->written.count && loop->written.items[at].owner != write->owner) {
            at++;
        }
        if (at == loop->written.count && write->owner->id < loop->first_step) {
            VEC_PUSH(eval->arena, loop->written, (Written){.owner = write->owner});
            loop->has_learnt = true;
        }
        if (at < loop->written.count && write->has_data && !loop->written.items[at].has_data) {
            loop->written.items[at].has_data = loop->has_learnt = true;
        }
    }
}

static void find_changes(Eval *eval, Loop *loop) {
    const Snapshot *start = &loop->start;
    for (size_t i = 0; i < start->bindings.count; i++) {
        find_assigned(eval, loop, start->bindings.items[i].at, &start->bindings.items[i].was);
    }
    for (size_t i = 0; i < start->items.count; i++) {
        find_grown(eval, loop, start->items.items[i].at, &start->items.items[i].was,
                   start->items.items[i].type);
    }
    bool is_steady = true;
    for (size_t i = 0; i < start->iterators.count; i++) {
        const Iterator *now = start->iterators.items[i].at;
        is_steady &= now->taken == start->iterators.items[i].was.taken &&
                     now->finished == start->iterators.items[i].was.finished &&
                     now->is_lost == start->iterators.items[i].was.is_lost;
    }
    for (size_t i = 0; i < start->handles.count; i++) {
        Handle was = start->handles.items[i].was;
        is_steady &=
            values_are_one((Value){.type = TYPE_TENSOR, .handle = &was},
                           (Value){.type = TYPE_TENSOR, .handle = start->handles.items[i].at});
    }
    if (!is_steady) {
        eval_unsupported(eval,
                         "a loop that advances another iterator, or reshapes a tensor in place");
    }
    find_written(eval, loop);
}

static Items added_to(Eval *eval, const Grown *list) {
    Items added = {0};
    for (size_t i = list->count; i < list->items->count; i++) {
        Value entry = list->items->items[i];
        if (entry.type != TYPE_FAMILY || entry.family->turns) {
            VEC_PUSH(eval->arena, added, entry);
        }
    }
    return added;
}

static Value value_left(Eval *eval, Loop *loop, Assigned *variable, TurnEnd end) {
    const Value *now = bindings_find(variable->bindings, variable->name);
    if (variable->step && end == TURN_ENDS && !loop->has_learnt) {
        Sym next = sym_add(carried_value(eval, loop, variable).sym, variable->step);
        if (!now || now->type != TYPE_INT || !path_proves(eval->path, sym_eq(now->sym, next))) {
            variable->step = NULL;
            loop->has_learnt = true;
        }
    }
    return !now || (now->type == TYPE_UNKNOWN && now->unknown->message == CARRIED)
               ? (Value){.type = TYPE_FAMILY}
               : *now;
}

/* Each way through the body has its own bytes. */
static void note_kept(Eval *eval, Kept *all, Kept kept, Sym guard) {
    if (!all->like) {
        *all = kept;
    } else if (all->bytes != kept.bytes &&
               !path_proves(eval->path, sym_eq(all->bytes, kept.bytes))) {
        all->bytes = sym_select(guard, kept.bytes, all->bytes);
    }
}

Way turn_end(Eval *eval, Loop *loop, TurnEnd end) {
    find_changes(eval, loop);
    Way way = {path_own_condition(eval->path), end,
               ARENA_ARRAY(eval->arena, Value, loop->assigned.count),
               ARENA_ARRAY(eval->arena, Items, loop->grown.count),
               ARENA_ARRAY(eval->arena, const Step *, loop->written.count)};
    Counter counter = {.eval = eval, .first_step = loop->first_step};
    bool has_acted = false;
    for (size_t i = 0; i < loop->grown.count; i++) {
        Grown *list = &loop->grown.items[i];
        way.added[i] = added_to(eval, list);
        for (size_t k = 0; k < way.added[i].count; k++) {
            freeze_if_new(eval, &loop->start, way.added[i].items[k]);
        }
        Kept kept = kept_by(&counter, way.added[i].items, way.added[i].count);
        note_kept(eval, &list->kept, kept, way.guard);
        has_acted |= way.added[i].count > 0;
    }
    for (size_t i = 0; i < loop->assigned.count; i++) {
        Assigned *variable = &loop->assigned.items[i];
        way.values[i] = value_left(eval, loop, variable, end);
        Kept kept = kept_by(&counter, &way.values[i], way.values[i].type != TYPE_FAMILY);
        if (way.values[i].type != TYPE_FAMILY) {
            note_kept(eval, &variable->kept, kept, way.guard);
            has_acted |= kept.like != NULL;
        }
    }
    for (size_t i = 0; i < loop->written.count; i++) {
        way.writes[i] = graph_current(eval->graph, loop->written.items[i].owner)->written;
        has_acted |= way.writes[i] != loop->written.items[i].carried;
    }
    if (end == TURN_IS_NOT_TAKEN && has_acted) {
        eval_unsupported(eval, "a `while` whose test changes a list or a tensor");
    }
    way.end = end == TURN_BREAKS && !has_acted ? TURN_IS_NOT_TAKEN : end;
    for (size_t i = 0; way.end == TURN_IS_NOT_TAKEN && i < loop->assigned.count; i++) {
        Assigned *variable = &loop->assigned.items[i];
        variable->is_set_early |=
            variable->step ? !values_are_one(way.values[i], carried_value(eval, loop, variable))
                           : way.values[i].type != TYPE_FAMILY;
    }
    return way;
}
