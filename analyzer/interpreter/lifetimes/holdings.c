/*
 * A model has hundreds of weights and as many steps, so a full search at each step would be
 * quadratic in its depth. Instead each object remembers its *holding*: the sum of the storages
 * under it, which stands until one of its attributes is set.
 *
 * A storage or an object belongs to the first holding that meets it, so holdings form a forest and
 * no byte is in two sums. What a holding cannot own is a *loose end*, which is searched each time:
 * a list, which may change unseen, a closure, and whatever another holding owns. A search then
 * counts each holding that it meets, unless it also meets one above that.
 */
#include "analyzer/interpreter/lifetimes/lifetimes.h"

#include "analyzer/graph/instance.h"
#include "analyzer/interpreter/lifetimes/reach.h"

enum {
    DEEPEST_HOLDING = 64
};

struct Holdings {
    VEC(Holding *) of_storage; /* by the owner's id */
    VEC(Holding *) met;
    Sym of_loops; /* the bytes of the stand-ins that it has met */
    size_t round;
};

static Holding *holding_of_storage(Eval *eval, const Step *step) {
    const Step *owner = step->owner;
    struct Holdings *all = eval->holdings;
    while (all->of_storage.count <= (size_t)owner->id) {
        VEC_PUSH(eval->arena, all->of_storage, NULL);
    }
    Holding **holding = &all->of_storage.items[owner->id];
    if (!*holding) {
        *holding = ARENA_NEW(eval->arena, Holding);
    }
    (*holding)->bytes = owner->effect == EFFECT_INPUT || !graph_is_in_turn(eval->graph, owner)
                            ? sym_int(eval->pool, 0)
                            : storage_bytes(owner);
    return *holding;
}

static Holding *holding_of_object(Eval *eval, const Object *object) {
    if (!object->attributes->holding) {
        object->attributes->holding = ARENA_NEW(eval->arena, Holding);
    }
    return object->attributes->holding;
}

/* The search of a file's variables finds what is defined at its top level. */
static bool is_top_level(const Closure *closure) {
    return !closure || !closure->env || !closure->env->parent;
}

static bool can_own(const Holding *holding, const Holding *child) {
    int depth = 0;
    for (; holding->parent; holding = holding->parent) {
        depth++;
    }
    return !child->parent && child != holding && depth < DEEPEST_HOLDING;
}

static void bring_up_to_date(Eval *eval, Holding *holding, const Object *object);

static void own(Eval *eval, Holding *holding, Holding *child, const Object *object) {
    child->parent = holding;
    VEC_PUSH(eval->arena, holding->children, child);
    if (object) {
        bring_up_to_date(eval, child, object);
    }
    for (size_t i = 0; i < child->loose_ends.count; i++) {
        VEC_PUSH(eval->arena, holding->loose_ends, child->loose_ends.items[i]);
    }
}

static bool is_plain_tuple(Value value) {
    bool is_plain = value.type == TYPE_TUPLE;
    for (size_t i = 0; is_plain && i < value.items->count; i++) {
        is_plain = value.items->items[i].type < TYPE_TUPLE;
    }
    return is_plain;
}

static bool leads_nowhere(Value value) {
    if (value.type == TYPE_FUNCTION || value.type == TYPE_CLASS) {
        return is_top_level(value.closure) && !(value.closure && value.closure->defaults);
    }
    return value.type < TYPE_TUPLE || value.type == TYPE_SYMBOL || value.type == TYPE_DTYPE ||
           (value.type == TYPE_UNKNOWN && !value.unknown->kept) || is_plain_tuple(value);
}

static void take_in(Eval *eval, Holding *holding, Value value) {
    Holding *child = NULL;
    if (value.type == TYPE_TENSOR && !value.handle->kept &&
        !value.handle->step->owner->is_implicit) {
        child = holding_of_storage(eval, value.handle->step);
    } else if (value.type == TYPE_OBJECT) {
        child = holding_of_object(eval, value.object);
    }
    if (child && can_own(holding, child)) {
        if (value.type == TYPE_TENSOR) {
            value.handle->holding = holding;
        }
        own(eval, holding, child, value.type == TYPE_OBJECT ? value.object : NULL);
    } else if (!leads_nowhere(value)) {
        VEC_PUSH(eval->arena, holding->loose_ends, value);
    }
}

static void bring_up_to_date(Eval *eval, Holding *holding, const Object *object) {
    if (holding->bytes) {
        return;
    }
    for (size_t i = 0; i < holding->children.count; i++) {
        holding->children.items[i]->parent = NULL;
    }
    holding->children.count = holding->loose_ends.count = 0;
    take_in(eval, holding, object->plain);
    take_in(eval, holding, value_class(object->of_class));
    for (size_t i = 0; i < object->attributes->count; i++) {
        take_in(eval, holding, object->attributes->items[i].value);
    }
    Sym bytes = sym_int(eval->pool, 0);
    for (size_t i = 0; i < holding->children.count; i++) {
        bytes = sym_add(bytes, holding->children.items[i]->bytes);
    }
    holding->bytes = bytes;
}

/* False if this search has met it before. */
static bool meet_holding(Eval *eval, Holding *holding) {
    if (holding->round == eval->holdings->round) {
        return false;
    }
    holding->round = eval->holdings->round;
    VEC_PUSH(eval->arena, eval->holdings->met, holding);
    return true;
}

static void meet_tensor(void *context, Handle *handle, const char *name) {
    Eval *eval = context;
    (void)name;
    if (handle->step->is_stand_in) {
        eval->holdings->of_loops = sym_add(eval->holdings->of_loops, handle->step->bytes);
    } else {
        meet_holding(eval, holding_of_storage(eval, handle->step));
    }
}

static void meet_object(void *context, const Object *object) {
    Eval *eval = context;
    Holding *holding = holding_of_object(eval, object);
    if (meet_holding(eval, holding)) {
        bring_up_to_date(eval, holding, object);
        for (size_t i = 0; i < holding->loose_ends.count; i++) {
            reach_also(eval, holding->loose_ends.items[i]);
        }
    }
}

static bool is_under_another(const Holding *holding) {
    const Holding *above = holding->parent;
    while (above && above->round != holding->round) {
        above = above->parent;
    }
    return above != NULL;
}

Sym holdings_bytes(Eval *eval, const Step *step) {
    if (!eval->holdings) {
        eval->holdings = ARENA_NEW(eval->arena, struct Holdings);
    }
    struct Holdings *all = eval->holdings;
    all->round++;
    all->met.count = 0;
    all->of_loops = sym_int(eval->pool, 0);
    reach_all(eval, &(ReachVisitor){.tensor = meet_tensor, .object = meet_object, .context = eval});
    meet_holding(eval, holding_of_storage(eval, step));
    for (size_t i = 0; i <= step->operands.count && step->previous; i++) {
        const Step *read = i == 0 ? step->previous : step->operands.items[i - 1];
        meet_holding(eval, holding_of_storage(eval, read));
    }
    Wide fixed = 0;
    Sym free = all->of_loops;
    for (size_t i = 0; i < all->met.count; i++) {
        Sym bytes = all->met.items[i]->bytes;
        if (is_under_another(all->met.items[i])) {
            continue;
        }
        if (sym_is_constant(bytes)) {
            fixed = wide_add(fixed, sym_value(bytes));
        } else {
            free = sym_add(free, bytes);
        }
    }
    return sym_add_int(free, fixed);
}
