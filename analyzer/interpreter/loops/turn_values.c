/* Values that depend on the turn of a loop: putting a turn in, and merging the ways through a body.
 */
#include "analyzer/graph/instance.h"
#include "analyzer/interpreter/lifetimes/reach.h"
#include "analyzer/interpreter/loops/loops.h"
#include "analyzer/interpreter/objects/real.h"

enum {
    MAX_NESTING = 8
};

static Value not_followed(Eval *eval) {
    return value_unknown(
        eval->arena,
        (Unknown){.name = "",
                  .message = "Mullion does not follow this value out of the loop that made it"});
}

Handle *kept_storage(Eval *eval, const Step *like, Sym bytes) {
    if (!like || sym_is_int(bytes, 0)) {
        return NULL;
    }
    Step *step = arena_copy(eval->arena, like, sizeof *like);
    step->owner = step;
    step->bytes = bytes;
    step->spare = NULL;
    step->turn = NULL;
    step->is_stand_in = true;
    return value_tensor(eval->arena, step).handle;
}

static Handle *kept_in_turn(Eval *eval, Handle *kept, const Substitution *turn) {
    Sym bytes = kept ? substituted(kept->step->bytes, turn) : NULL;
    return kept && bytes != kept->step->bytes ? kept_storage(eval, kept->step, bytes) : kept;
}

static Value with_family(Eval *eval, Family family) {
    return (Value){.type = TYPE_FAMILY, .family = arena_copy(eval->arena, &family, sizeof family)};
}

static Value in_turn(Eval *eval, Value value, const Substitution *turn, int depth);

static Value family_in_turn(Eval *eval, const Family *family, const Substitution *turn, int depth) {
    if (!family->turns) {
        return with_family(eval, *family);
    }
    Turns *turns = arena_copy(eval->arena, family->turns, sizeof *turns);
    for (int i = 0; i < turns->rank; i++) {
        turns->counts[i] = substituted(turns->counts[i], turn);
    }
    turns->first = substituted(turns->first, turn);
    turns->length = substituted(turns->length, turn);
    return with_family(eval, (Family){turns, in_turn(eval, family->item, turn, depth + 1),
                                      kept_in_turn(eval, family->kept, turn)});
}

static Value items_in_turn(Eval *eval, Value value, const Substitution *turn, int depth) {
    Items *items = ARENA_NEW(eval->arena, Items);
    bool differs = value.items->is_frozen;
    eval_spend(eval, value.items->count / 4);
    for (size_t i = 0; i < value.items->count; i++) {
        Value item = in_turn(eval, value.items->items[i], turn, depth + 1);
        differs |=
            item.type != value.items->items[i].type || item.items != value.items->items[i].items;
        VEC_PUSH(eval->arena, *items, item);
    }
    items->has_family = value.items->has_family;
    items->is_frozen = true;
    value.items = differs ? items : value.items;
    return value;
}

static Value object_in_turn(Eval *eval, Value value, const Substitution *turn, int depth) {
    Object object = *value.object;
    Bindings attributes = {0};
    object.plain = in_turn(eval, object.plain, turn, depth + 1);
    bool differs = object.attributes->is_frozen || object.plain.items != value.object->plain.items;
    for (size_t i = 0; i < object.attributes->count; i++) {
        Binding binding = object.attributes->items[i];
        binding.value = in_turn(eval, binding.value, turn, depth + 2);
        differs |= binding.value.items != object.attributes->items[i].value.items;
        VEC_PUSH(eval->arena, attributes, binding);
    }
    attributes.is_frozen = true;
    object.attributes = arena_copy(eval->arena, &attributes, sizeof attributes);
    value.object = differs ? arena_copy(eval->arena, &object, sizeof object) : value.object;
    return value;
}

typedef struct {
    const Substitution *turn;
    bool is_found;
} IndexSearch;

static bool changes(const IndexSearch *search, Sym e) {
    return substituted(e, search->turn) != e;
}

static void look_for_index(void *context, Value value) {
    IndexSearch *search = context;
    if (value_is_whole(value)) {
        search->is_found |= changes(search, value.sym);
    } else if (value.type == TYPE_RANGE) {
        search->is_found |= changes(search, value.range->start) ||
                            changes(search, value.range->stop) ||
                            changes(search, value.range->step);
    } else if (value.type == TYPE_FLOAT) {
        search->is_found |= real_has_index(value.real);
    } else if (value.type == TYPE_TENSOR) {
        search->is_found |= value.handle->step->turn != NULL;
    }
}

/* For a value that is not copied for each turn, such as a float or `lambda y=y: ...`. */
static bool hides_index(Eval *eval, Value value, const Substitution *turn) {
    bool is_made_once = (value.type == TYPE_FUNCTION || value.type == TYPE_CLASS) &&
                        (!value.closure || !value.closure->env || !value.closure->env->parent) &&
                        !(value.closure && value.closure->defaults);
    IndexSearch search = {turn, false};
    if (!is_made_once) {
        reach_from(eval, &(ReachVisitor){.value = look_for_index, .context = &search}, value, NULL);
    }
    return search.is_found;
}

static Value in_turn(Eval *eval, Value value, const Substitution *turn, int depth) {
    if (value.type == TYPE_INT || value.type == TYPE_BOOL) {
        value.sym = substituted(value.sym, turn);
    } else if (value.type == TYPE_RANGE) {
        const Range *range = value.range;
        Range moved = {substituted(range->start, turn), substituted(range->stop, turn),
                       substituted(range->step, turn), substituted(range->length, turn)};
        value.range = arena_copy(eval->arena, &moved, sizeof moved);
    } else if (value.type == TYPE_TENSOR &&
               (value.handle->step->turn || value.handle->step->is_implicit)) {
        Handle *kept = kept_in_turn(eval, value.handle->kept, turn);
        value.handle =
            value_tensor(eval->arena, graph_instance(eval->graph, value.handle->step, turn)).handle;
        value.handle->kept = kept;
    } else if (value.type == TYPE_FAMILY) {
        return family_in_turn(eval, value.family, turn, depth);
    } else if (depth < MAX_NESTING && value_has_items(value)) {
        return items_in_turn(eval, value, turn, depth);
    } else if (depth < MAX_NESTING && value.type == TYPE_OBJECT) {
        return object_in_turn(eval, value, turn, depth);
    } else if (value.type != TYPE_TENSOR && hides_index(eval, value, turn)) {
        return not_followed(eval);
    }
    return value;
}

Value value_in_turn(Eval *eval, Value value, const Substitution *turn) {
    return value_refreshed(in_turn(eval, value, turn, 0));
}

static Sym chosen(Eval *eval, const Alternative *alternatives, size_t count, const Sym *choices) {
    Sym choice = choices[count - 1];
    for (size_t i = count - 1; i-- > 0;) {
        choice = path_select(eval->path, alternatives[i].guard, choices[i], choice);
    }
    return choice;
}

/* Where the same field of each of several structs is a Sym. */
static Sym chosen_field(Eval *eval, const Alternative *alternatives, size_t count,
                        const void *const *structs, size_t offset) {
    Sym *choices = ARENA_ARRAY(eval->arena, Sym, count);
    for (size_t i = 0; i < count; i++) {
        choices[i] = *(const Sym *)((const char *)structs[i] + offset);
    }
    return chosen(eval, alternatives, count, choices);
}

static Value merged_tensors(Eval *eval, const Alternative *alternatives, size_t count) {
    const void **layouts = ARENA_ARRAY(eval->arena, const void *, count);
    const Step *first = alternatives[0].value.handle->step;
    Tensor tensor = first->tensor;
    CaseSteps cases = {0};
    Sym passed = sym_bool(eval->pool, false);
    for (size_t i = 0; i < count; i++) {
        const Step *step = alternatives[i].value.handle->step;
        if (step->tensor.shape.rank != tensor.shape.rank || step->tensor.dtype != tensor.dtype ||
            step->numpy != first->numpy) {
            return not_followed(eval);
        }
        layouts[i] = &step->tensor;
        VEC_PUSH(eval->arena, cases,
                 (CaseStep){i + 1 < count ? sym_and(alternatives[i].guard, sym_not(passed))
                                          : sym_not(passed),
                            step});
        passed = sym_or(passed, alternatives[i].guard);
    }
    tensor.offset = chosen_field(eval, alternatives, count, layouts, offsetof(Tensor, offset));
    for (int axis = 0; axis < tensor.shape.rank; axis++) {
        size_t along = (size_t)axis * sizeof(Sym);
        tensor.shape.sizes[axis] =
            chosen_field(eval, alternatives, count, layouts, offsetof(Tensor, shape.sizes) + along);
        tensor.strides[axis] =
            chosen_field(eval, alternatives, count, layouts, offsetof(Tensor, strides) + along);
    }
    return value_tensor(eval->arena, graph_cases(eval->graph, cases, &tensor));
}

static Value merged_items(Eval *eval, const Alternative *alternatives, size_t count) {
    Value merged = alternatives[0].value;
    size_t length = merged.items->count;
    Alternative *column = ARENA_ARRAY(eval->arena, Alternative, count);
    merged.items = ARENA_NEW(eval->arena, Items);
    for (size_t at = 0; at < length; at++) {
        for (size_t i = 0; i < count; i++) {
            if (alternatives[i].value.items->count != length) {
                return not_followed(eval);
            }
            column[i] =
                (Alternative){alternatives[i].guard, alternatives[i].value.items->items[at]};
        }
        VEC_PUSH(eval->arena, *merged.items, value_of_alternatives(eval, column, count));
        if (column[0].value.type == TYPE_FAMILY && merged.items->items[at].type != TYPE_FAMILY) {
            return not_followed(eval);
        }
    }
    merged.items->has_family = alternatives[0].value.items->has_family;
    merged.items->is_frozen = true;
    return length == 0 ? alternatives[0].value : merged;
}

/* They must have the same turns, and take the first one's indices. */
static Value merged_families(Eval *eval, const Alternative *alternatives, size_t count) {
    const Family *first = alternatives[0].value.family;
    Alternative *items = ARENA_ARRAY(eval->arena, Alternative, count);
    for (size_t i = 0; i < count; i++) {
        const Turns *turns = alternatives[i].value.family->turns;
        bool is_alike =
            turns && first->turns && !turns->position && turns->rank == first->turns->rank;
        Substitution renaming = {0};
        for (int k = 0; is_alike && k < turns->rank; k++) {
            is_alike = turns->counts[k] == first->turns->counts[k];
            substitution_add(&renaming, turns->indices[k], first->turns->indices[k]);
        }
        if (!is_alike) {
            return not_followed(eval);
        }
        items[i] = (Alternative){alternatives[i].guard,
                                 in_turn(eval, alternatives[i].value.family->item, &renaming, 0)};
    }
    return with_family(
        eval, (Family){first->turns, value_of_alternatives(eval, items, count), first->kept});
}

Value value_of_alternatives(Eval *eval, const Alternative *alternatives, size_t count) {
    Value first = alternatives[0].value;
    bool are_one = true;
    for (size_t i = 1; i < count; i++) {
        Value other = alternatives[i].value;
        if (value_refreshed(other).type != value_refreshed(first).type) {
            return not_followed(eval);
        }
        are_one &= first.type == TYPE_TENSOR ? first.handle->step == other.handle->step
                                             : values_are_one(first, other);
    }
    if (are_one) {
        return first;
    }
    if (first.type == TYPE_INT) {
        Sym *choices = ARENA_ARRAY(eval->arena, Sym, count);
        for (size_t i = 0; i < count; i++) {
            choices[i] = alternatives[i].value.sym;
        }
        first.sym = chosen(eval, alternatives, count, choices);
        return first;
    }
    if (first.type == TYPE_TENSOR || first.type == TYPE_FAMILY) {
        return (first.type == TYPE_TENSOR ? merged_tensors : merged_families)(eval, alternatives,
                                                                              count);
    }
    return value_has_items(first) ? merged_items(eval, alternatives, count) : not_followed(eval);
}
