#include "analyzer/elements/claims.h"

#include "analyzer/elements/builder.h"
#include "analyzer/elements/outcomes.h"
#include "analyzer/elements/signs.h"
#include "analyzer/elements/terms.h"

enum {
    MAX_READS = 48,
    MAX_PAIRS = 1024
};

static Claim claim_nothing(const Reasoner *reasoner, const Formula *formula) {
    Sym never = sym_bool(reasoner->pool, false);
    if (!formula->element) {
        return (Claim){.sure = never, .doubt = sym_not(never)};
    }
    return (Claim){.sure = never,
                   .doubt = never,
                   .at = arena_copy(reasoner->arena, formula->at, sizeof formula->at)};
}

static Sym names_an_element(const Reasoner *reasoner, const Formula *formula) {
    return sym_and(formula->within, bounds_hold(reasoner->pool, formula->bounds));
}

static void claim_add(const Reasoner *reasoner, Claim *claim, Sym within, Region region) {
    Sym where = sym_and(within, region.where);
    if (!reasoner_rules_out(reasoner, where)) {
        Sym *side = region.is_exact ? &claim->sure : &claim->doubt;
        *side = sym_or(*side, where);
    }
}

Claim claim_differs(Arena *arena, Path *path, const Step *result, const Step *wanted) {
    Reasoner *reasoner = reasoner_new(arena, path);
    Formula formulas[2];
    formulas_of_steps(reasoner, (const Step *[]){result, wanted}, 2, formulas);
    Claim claim = claim_nothing(reasoner, &formulas[0]);
    if (!formulas[0].element) {
        return claim;
    }
    Sym within = names_an_element(reasoner, &formulas[0]);
    Outcomes own = outcomes_of(reasoner, within, formulas[0].element);
    Outcomes other = outcomes_of(reasoner, within, formulas[1].element);
    if (own.count * other.count > MAX_PAIRS) {
        claim.doubt = within;
        return claim;
    }
    for (size_t i = 0; i < own.count * other.count; i++) {
        Outcome a = own.items[i / other.count];
        Outcome b = other.items[i % other.count];
        claim_add(
            reasoner, &claim, within,
            region_both(region_both(a.region, b.region), terms_differ(reasoner, a.value, b.value)));
    }
    return claim;
}

Claim claim_some_element(Arena *arena, Path *path, const Step *tensor) {
    Reasoner *reasoner = reasoner_new(arena, path);
    Formula formula;
    formulas_of_steps(reasoner, &tensor, 1, &formula);
    Claim claim = claim_nothing(reasoner, &formula);
    Sym within = formula.element ? names_an_element(reasoner, &formula) : NULL;
    Outcomes outcomes = within ? outcomes_of(reasoner, within, formula.element) : (Outcomes){0};
    for (size_t i = 0; i < outcomes.count; i++) {
        Sym is_true = weight_is_true(reasoner, outcomes.items[i].value);
        Region region = {is_true ? is_true : within, is_true != NULL};
        claim_add(reasoner, &claim, within, region_both(outcomes.items[i].region, region));
    }
    return claim;
}

Sym integer_at(Arena *arena, Path *path, const Step *vector, Sym index) {
    Reasoner *reasoner = reasoner_new(arena, path);
    Formula formula = {0};
    if (!vector->turn) {
        formulas_of_steps(reasoner, &vector, 1, &formula);
    }
    if (!formula.element || formula.element->has_bounds || formula.bounds.count > 1) {
        return NULL;
    }
    Outcomes outcomes =
        outcomes_of(reasoner, names_an_element(reasoner, &formula), formula.element);
    Sym chosen = NULL;
    for (size_t i = outcomes.count; i-- > 0;) {
        Sym value = weight_as_integer(reasoner, outcomes.items[i].value);
        if (!value || !outcomes.items[i].region.is_exact) {
            return NULL;
        }
        chosen = chosen ? sym_select(outcomes.items[i].region.where, value, chosen) : value;
    }
    return chosen && formula.bounds.count
               ? sym_substitute(chosen, &formula.bounds.items[0].index, &index, 1)
               : chosen;
}

static void add_once(Arena *arena, Steps *steps, const Step *step) {
    for (size_t i = 0; i < steps->count; i++) {
        if (steps->items[i] == step) {
            return;
        }
    }
    VEC_PUSH(arena, *steps, step);
}

/* Adds the tensors that go into the formula's layers. False if it has a part that says nothing. */
static bool add_layer_inputs(Arena *arena, const Element *element, Steps *inputs) {
    if (!element) {
        return true;
    }
    const Step *layer = element->kind == ELEMENT_UNKNOWN ? element->step : NULL;
    bool is_whole = element->kind != ELEMENT_UNKNOWN || layer;
    for (size_t i = 0; layer && i <= layer->operands.count; i++) {
        const Step *operand = i ? layer->operands.items[i - 1] : layer->previous;
        if (operand && operand->has_data) {
            add_once(arena, inputs, operand);
        }
    }
    for (size_t i = 0; i < element->branches.count; i++) {
        is_whole &= add_layer_inputs(arena, element->branches.items[i].value, inputs);
    }
    is_whole &= add_layer_inputs(arena, element->base, inputs);
    is_whole &= add_layer_inputs(arena, element->left, inputs);
    return add_layer_inputs(arena, element->right, inputs) && is_whole;
}

static bool divides_by_weights(const Step *step) {
    for (size_t i = 0; i < step->moves.count; i++) {
        const Move *move = step->moves.items[i];
        if ((move->kind != MOVE_VALUE && move->kind != MOVE_COMBINE) || move->function ||
            move->value.operation != VALUE_DIVIDE) {
            continue;
        }
        const Step *divisor = move->value.reversed ? step->previous : move->operand;
        if (divisor ? !divisor->has_data : move->quantity.numerator || move->quantity.scale == 0) {
            return true;
        }
    }
    return false;
}

const Step *last_division_by_weights(Arena *arena, const Step *result) {
    Steps behind = steps_behind(arena, result);
    for (size_t i = behind.count; i-- > 0;) {
        if (divides_by_weights(behind.items[i])) {
            return behind.items[i];
        }
    }
    return NULL;
}

/* Whether a division's outcome may be hidden in a value that the outcomes do not follow. */
static bool has_division(const Element *element) {
    if (!element) {
        return false;
    }
    bool has = element->kind == ELEMENT_BY_ZERO ||
               (element->kind == ELEMENT_APPLY && !element->function &&
                element->operation == VALUE_DIVIDE && !element->right->has_data &&
                !element->right->has_weights &&
                (element->right->kind != ELEMENT_NUMBER || element->right->number.numerator));
    for (size_t i = 0; i < element->branches.count && !has; i++) {
        has = has_division(element->branches.items[i].value);
    }
    return has || has_division(element->base) || has_division(element->left) ||
           has_division(element->right);
}

/* What goes into a layer is taken to come out of it. */
Claim claim_by_zero(Arena *arena, Path *path, const Step *result) {
    Reasoner *reasoner = reasoner_new(arena, path);
    Claim claim = {0};
    Steps roots = {0};
    VEC_PUSH(arena, roots, result);
    for (size_t n = 0; n < roots.count; n++) {
        if (n > 0 && !last_division_by_weights(arena, roots.items[n])) {
            continue;
        }
        Formula formula;
        formulas_of_steps(reasoner, &roots.items[n], 1, &formula);
        claim = n ? claim : claim_nothing(reasoner, &formula);
        if (!formula.element || !add_layer_inputs(arena, formula.element, &roots)) {
            claim.doubt = sym_bool(reasoner->pool, true);
            return claim;
        }
        Sym within = names_an_element(reasoner, &formula);
        Outcomes outcomes = has_division(formula.element)
                                ? outcomes_of(reasoner, within, formula.element)
                                : (Outcomes){0};
        for (size_t i = 0; i < outcomes.count; i++) {
            if (outcomes.items[i].value->kind == ELEMENT_BY_ZERO) {
                claim_add(reasoner, &claim, within, outcomes.items[i].region);
                claim.at = n && !sym_is_false(claim.sure) ? NULL : claim.at;
            }
        }
    }
    return claim;
}

/* The reads of the input that a formula has, each with the turns and places at which it is made. */
typedef struct {
    Reasoner *reasoner;
    const Step *input;
    Branches all;     /* whether or not they are then overwritten */
    Branches lasting; /* those that are sure to count */

} InputReads;

static void add_reads(InputReads *reads, Branch at, bool lasts);

static void add_reads_in(InputReads *reads, Branch outer, Branch inner, bool lasts) {
    inner.bounds = bounds_joined(reads->reasoner->arena, outer.bounds, inner.bounds);
    inner.guard = sym_and(outer.guard, inner.guard);
    add_reads(reads, inner, lasts);
}

static void add_written_reads(InputReads *reads, Branch at, bool lasts) {
    Reasoner *reasoner = reads->reasoner;
    Sym within = sym_and(at.guard, bounds_hold(reasoner->pool, at.bounds));
    const Element *last = at.value;
    Branches writes = writes_of(reasoner->arena, last);
    bool all_last = lasts && (!last->branches.items[0].value->has_data ||
                              !order_of_writes_matters(reasoner, within, writes));
    bool base_lasts = lasts;
    Branch base = {at.bounds, at.guard, last->base};
    for (size_t i = 0; i < writes.count; i++) {
        Branch write = writes.items[i];
        add_reads_in(reads, at, write, all_last);
        if (!last->base->has_data) {
            continue;
        }
        int slots = reasoner->slots;
        Region untouched = absence_of(reasoner, within, write.bounds, write.guard);
        bool is_plain = untouched.is_exact && slots == reasoner->slots;
        /* What is overwritten with the same value still counts. */
        if (!elements_equal(reasoner->arena, write.value,
                            last->base->kind == ELEMENT_LAST ? last->base->branches.items[0].value
                                                             : last->base)) {
            base.guard = is_plain ? sym_and(base.guard, untouched.where) : base.guard;
            base_lasts &= is_plain;
        }
    }
    add_reads(reads, base, base_lasts);
}

static void add_reads(InputReads *reads, Branch at, bool lasts) {
    const Element *element = at.value;
    Arena *arena = reads->reasoner->arena;
    if (!element || !element->has_data || reads->all.count > MAX_READS || sym_is_false(at.guard)) {
        return;
    }
    if (element->kind == ELEMENT_READ && element->step == reads->input) {
        VEC_PUSH(arena, reads->all, at);
        if (lasts) {
            VEC_PUSH(arena, reads->lasting, at);
        }
    } else if (element->kind == ELEMENT_LAST && !element->is_disjoint) {
        add_written_reads(reads, at, lasts);
    } else {
        for (size_t i = 0; i < element->branches.count; i++) {
            add_reads_in(reads, at, element->branches.items[i], lasts);
        }
        const Element *parts[] = {element->base, element->left, element->right};
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            add_reads(reads, (Branch){at.bounds, at.guard, parts[i]}, lasts);
        }
    }
}

static Sym is_read_of(Branch read, const Sym *at) {
    Sym same = read.guard;
    for (int axis = 0; axis < read.value->rank; axis++) {
        same = sym_and(same, sym_eq(read.value->at[axis], at[axis]));
    }
    return same;
}

static Region none_reads(Reasoner *reasoner, Sym within, Branches reads, const Sym *at) {
    Region none = {within, true};
    for (size_t i = 0; i < reads.count && !sym_is_false(none.where); i++) {
        none = region_both(none, absence_of(reasoner, within, reads.items[i].bounds,
                                            is_read_of(reads.items[i], at)));
        none.where =
            reasoner_rules_out(reasoner, none.where) ? sym_bool(reasoner->pool, false) : none.where;
    }
    return none;
}

/* All that goes into a layer is taken to reach the result. */
/* Inside a model no formula reads the input, so the search goes straight to its first layers. */
static void add_first_layer_inputs(Arena *arena, const Step *root, const bool *is_raw,
                                   bool *is_seen, Steps *inputs) {
    Steps waiting = {0};
    VEC_PUSH(arena, waiting, root);
    while (waiting.count > 0) {
        const Step *step = waiting.items[--waiting.count];
        if (!step || !step->has_data || is_seen[step->id]) {
            continue;
        }
        is_seen[step->id] = true;
        if (is_raw[step->id]) {
            add_once(arena, inputs, step);
            continue;
        }
        VEC_PUSH(arena, waiting, step->previous);
        VEC_PUSH(arena, waiting, step->written);
        for (size_t i = 0; i < step->operands.count; i++) {
            VEC_PUSH(arena, waiting, step->operands.items[i]);
        }
    }
}

Claim claim_unreached(Arena *arena, Path *path, const Step *result, const Step *input) {
    Reasoner *reasoner = reasoner_new(arena, path);
    Sym never = sym_bool(reasoner->pool, false);
    InputReads reads = {.reasoner = reasoner, .input = input};
    Steps roots = {0};
    VEC_PUSH(arena, roots, result);
    const bool *is_raw = steps_before_layers(arena, steps_behind(arena, result));
    bool *is_seen = ARENA_ARRAY(arena, bool, (size_t)result->id + 1);
    for (size_t n = 0; n < roots.count; n++) {
        if (n > 0 && !is_raw[roots.items[n]->id]) {
            add_first_layer_inputs(arena, roots.items[n], is_raw, is_seen, &roots);
            continue;
        }
        Formula formula;
        formulas_of_steps(reasoner, &roots.items[n], 1, &formula);
        bool is_whole = formula.element && add_layer_inputs(arena, formula.element, &roots);
        add_reads(&reads, (Branch){formula.bounds, formula.within, formula.element}, true);
        if (!is_whole || reads.all.count > MAX_READS) {
            return (Claim){.sure = never, .doubt = sym_not(never)};
        }
    }
    const Shape *shape = &input->tensor.shape;
    Sym *at = ARENA_ARRAY(arena, Sym, MAX_RANK);
    Sym within = sym_not(never);
    for (int axis = 0; axis < shape->rank; axis++) {
        at[axis] = sym_is_int(shape->sizes[axis], 1) ? sym_int(reasoner->pool, 0)
                                                     : reasoner_index(reasoner, shape->sizes[axis]);
        within = sym_and(within, sym_lt(at[axis], shape->sizes[axis]));
    }
    Claim claim = {never, never, at, never};
    claim_add(reasoner, &claim, within, none_reads(reasoner, within, reads.all, at));
    if (reads.lasting.count < reads.all.count) {
        claim_add(reasoner, &claim, within,
                  (Region){none_reads(reasoner, within, reads.lasting, at).where, false});
    }
    for (size_t i = 0; i < reads.all.count; i++) {
        Branch read = reads.all.items[i];
        claim.opposite = sym_or(claim.opposite, sym_and(bounds_hold(reasoner->pool, read.bounds),
                                                        is_read_of(read, at)));
    }
    return claim;
}
