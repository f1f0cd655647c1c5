#include "analyzer/interpreter/lifetimes/reach.h"
#include "analyzer/interpreter/loops/loops.h"

enum {
    VALUES_PER_WORK = 128
};

typedef struct {
    const void *address;
    size_t round; /* in which it was last seen, so that the table needs no clearing */
} Seen;

typedef struct {
    Value value;
    const char *name;
} Waiting;

/* Kept from one search to the next. */
struct Reach {
    Seen *seen;
    size_t capacity, count, round;
    VEC(Waiting) waiting;
    size_t values_met;
    const ReachVisitor *visitor;
};

static Seen *place_of(const struct Reach *reach, const void *address) {
    size_t at = (size_t)(((uintptr_t)address * 0x9E3779B97F4A7C15U) >> 32) & (reach->capacity - 1);
    while (reach->seen[at].round == reach->round && reach->seen[at].address != address) {
        at = (at + 1) & (reach->capacity - 1);
    }
    return &reach->seen[at];
}

static void grow(Arena *arena, struct Reach *reach) {
    struct Reach old = *reach;
    reach->capacity = old.capacity ? 4 * old.capacity : 64;
    reach->seen = ARENA_ARRAY(arena, Seen, reach->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.seen[i].round == reach->round) {
            *place_of(reach, old.seen[i].address) = old.seen[i];
        }
    }
}

/* True the first time that it is asked about this address during one reach_all. */
static bool reach_is_new(Eval *eval, const void *address) {
    struct Reach *reach = eval->reach;
    if (2 * reach->count >= reach->capacity) {
        grow(eval->arena, reach);
    }
    Seen *place = place_of(reach, address);
    bool is_new = place->round != reach->round;
    *place = (Seen){address, reach->round};
    reach->count += is_new;
    return is_new;
}

static void meet(Eval *eval, Value value, const char *name) {
    /* A search is never stopped halfway: the next eval_spend sees what it has cost. */
    eval->work += ++eval->reach->values_met % VALUES_PER_WORK == 0;
    if (eval->reach->visitor->value) {
        eval->reach->visitor->value(eval->reach->visitor->context, value);
    }
    if (value.type >= TYPE_TUPLE) {
        VEC_PUSH(eval->arena, eval->reach->waiting, (Waiting){value, name});
    }
}

static void visit_bindings(Eval *eval, const ReachVisitor *visitor, Bindings *bindings) {
    if (!bindings || !reach_is_new(eval, bindings)) {
        return;
    }
    if (visitor->bindings) {
        visitor->bindings(visitor->context, bindings);
    }
    for (size_t i = bindings->count; i-- > 0;) {
        meet(eval, bindings->items[i].value, bindings->items[i].name);
    }
}

static void visit_env(Eval *eval, const ReachVisitor *visitor, Env *env) {
    for (; env; env = env->parent) {
        visit_bindings(eval, visitor, &env->variables);
    }
}

static void visit_items(Eval *eval, const ReachVisitor *visitor, Waiting next) {
    Items *items = next.value.items;
    if (!reach_is_new(eval, items)) {
        return;
    }
    if (visitor->items) {
        visitor->items(visitor->context, items, next.value.type);
    }
    for (size_t i = 0; i < items->count; i++) {
        meet(eval, items->items[i], next.name);
    }
}

static void visit_iterator(Eval *eval, const ReachVisitor *visitor, Waiting next) {
    Iterator *iterator = next.value.iterator;
    if (!reach_is_new(eval, iterator)) {
        return;
    }
    if (visitor->iterator) {
        visitor->iterator(visitor->context, iterator);
    }
    meet(eval, iterator->source, next.name);
    Generator *generator = iterator->generator;
    if (generator) {
        visit_env(eval, visitor, generator->env);
        meet(eval, generator->passed, next.name);
        meet(eval, generator->sink, next.name);
        for (size_t i = 0; i < generator->suspended.count; i++) {
            meet(eval, generator->suspended.items[i].held, next.name);
        }
    }
}

static void visit_closure(Eval *eval, const ReachVisitor *visitor, Value value) {
    const Closure *closure = value.closure;
    if (!closure || !reach_is_new(eval, closure)) {
        return;
    }
    visit_env(eval, visitor, closure->env);
    visit_bindings(eval, visitor, closure->attributes);
    for (size_t i = 0; closure->defaults && i < closure->node->items.count; i++) {
        meet(eval, closure->defaults[i].value, closure->node->items.items[i]->text);
    }
    for (size_t i = 0; closure->body && i < closure->body->lineage.count; i++) {
        meet(eval, value_class(closure->body->lineage.items[i]), NULL);
    }
}

static void meet_kept(Eval *eval, Handle *kept, const char *name) {
    if (kept) {
        meet(eval, (Value){.type = TYPE_TENSOR, .handle = kept}, name);
    }
}

/* What the ways through a loop's body have left in one place keeps the storage of each. */
static void meet_cases(Eval *eval, const Step *owner, const char *name) {
    if (owner->is_stand_in || !owner->is_implicit ||
        !step_makes_move(owner, MOVE_BIT(MOVE_CASES)) || !reach_is_new(eval, owner)) {
        return;
    }
    CaseSteps cases = owner->moves.items[0]->cases;
    for (size_t i = 0; i < cases.count; i++) {
        meet(eval, value_tensor(eval->arena, cases.items[i].step), name);
    }
}

static void visit(Eval *eval, const ReachVisitor *visitor, Waiting next) {
    Value value = next.value;
    if (value_has_items(value)) {
        visit_items(eval, visitor, next);
        return;
    }
    switch (value.type) {
    case TYPE_FAMILY:
        meet(eval, value.family->item, next.name);
        meet_kept(eval, value.family->kept, next.name);
        break;
    case TYPE_UNKNOWN:
        meet_kept(eval, value.unknown->kept, next.name);
        break;
    case TYPE_TENSOR:
        meet_kept(eval, value.handle->kept, next.name);
        meet_cases(eval, value.handle->step->owner, next.name);
        if (visitor->tensor && reach_is_new(eval, value.handle)) {
            visitor->tensor(visitor->context, value.handle, next.name);
        }
        break;
    case TYPE_ITERATOR:
        visit_iterator(eval, visitor, next);
        break;
    case TYPE_FUNCTION:
    case TYPE_CLASS:
        visit_closure(eval, visitor, value);
        break;
    case TYPE_METHOD:
        meet(eval, value.method->receiver, next.name);
        meet(eval, value.method->function, next.name);
        break;
    case TYPE_OBJECT:
        if (visitor->object) {
            visitor->object(visitor->context, value.object);
            break;
        }
        visit_bindings(eval, visitor, value.object->attributes);
        meet(eval, value.object->plain, next.name);
        meet(eval, value_class(value.object->of_class), NULL);
        break;
    default:
        break;
    }
}

static void visit_waiting(Eval *eval, const ReachVisitor *visitor) {
    struct Reach *reach = eval->reach;
    while (reach->waiting.count > 0) {
        visit(eval, visitor, reach->waiting.items[--reach->waiting.count]);
    }
}

static void start_round(Eval *eval, const ReachVisitor *visitor) {
    if (!eval->reach) {
        eval->reach = ARENA_NEW(eval->arena, struct Reach);
    }
    eval->reach->visitor = visitor;
    eval->reach->round++;
    eval->reach->count = 0;
}

void reach_also(Eval *eval, Value value) {
    meet(eval, value, NULL);
}

void reach_from(Eval *eval, const ReachVisitor *visitor, Value value, const char *name) {
    start_round(eval, visitor);
    meet(eval, value, name);
    visit_waiting(eval, visitor);
}

/* Variables go before temporaries, so that a tensor that has a name is known by it. */
void reach_all(Eval *eval, const ReachVisitor *visitor) {
    start_round(eval, visitor);
    for (size_t i = 0; i < eval->held.count; i++) {
        visit_env(eval, visitor, eval->held.items[i].frame);
        visit_waiting(eval, visitor);
    }
    visit_env(eval, visitor, eval->place.env);
    for (size_t i = 0; i < eval->spaces.count; i++) {
        visit_env(eval, visitor, eval->spaces.items[i]->env);
    }
    for (size_t i = 0; i < eval->program->spec->params.count; i++) {
        meet(eval, eval->params[i], eval->program->spec->params.items[i].name.text);
    }
    meet(eval, eval->self, "self");
    visit_waiting(eval, visitor);
    for (size_t i = 0; i < eval->held.count; i++) {
        meet(eval, eval->held.items[i].value, NULL);
    }
    visit_waiting(eval, visitor);
}
