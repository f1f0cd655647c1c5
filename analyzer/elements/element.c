#include "analyzer/elements/element.h"

#include <math.h>

#include "analyzer/graph/instance.h"
#include "analyzer/numbers/compute.h"
#include "analyzer/numbers/constants.h"

enum {
    FIRST_SLOT = 1 << 20 /* past those of nests and of loops */
};

Reasoner *reasoner_new(Arena *arena, Path *path) {
    Reasoner reasoner = {arena, path, path_pool(path), FIRST_SLOT};
    return arena_copy(arena, &reasoner, sizeof reasoner);
}

Sym reasoner_index(Reasoner *reasoner, Sym count) {
    Sym one = sym_int(reasoner->pool, 1);
    Sym extent = sym_has_index(count) ? sym_int(reasoner->pool, sym_bounds(count).high) : count;
    return sym_index(reasoner->slots++, path_max(reasoner->path, extent, one));
}

bool reasoner_rules_out(const Reasoner *reasoner, Sym condition) {
    return sym_is_false(condition) || path_find(reasoner->path, condition, NULL) == ANSWER_NO;
}

static void inherit(Element *element, const Element *part) {
    if (part) {
        element->has_data |= part->has_data;
        element->has_branches |= part->has_branches;
        element->has_carried |= part->has_carried;
        element->has_bounds |= part->has_bounds;
        element->has_sum |= part->has_sum;
        element->has_weights |= part->has_weights;
    }
}

const Element *element_new(Arena *arena, Element element) {
    element.has_data = element.kind == ELEMENT_READ || (element.kind == ELEMENT_UNKNOWN &&
                                                        (!element.step || element.step->has_data));
    element.has_branches = element.branches.count > 0 || element.kind == ELEMENT_SELECT;
    element.has_carried = element.kind == ELEMENT_CARRIED;
    element.has_sum = element.kind == ELEMENT_SUM;
    element.has_weights = element.kind == ELEMENT_UNKNOWN && element.step;
    element.has_bounds = false;
    inherit(&element, element.left);
    inherit(&element, element.right);
    inherit(&element, element.base);
    for (size_t i = 0; i < element.branches.count; i++) {
        inherit(&element, element.branches.items[i].value);
        element.has_bounds |= element.branches.items[i].bounds.count > 0;
    }
    Quantity *number = &element.number;
    if (number->numerator && sym_is_constant(number->numerator) &&
        sym_is_constant(number->denominator)) {
        double scaled = number->scale * (double)sym_value(number->numerator);
        *number = (Quantity){.scale = scaled / (double)sym_value(number->denominator)};
    }
    return arena_copy(arena, &element, sizeof element);
}

const Element *element_number(Arena *arena, double value) {
    return element_new(arena, (Element){.kind = ELEMENT_NUMBER, .number.scale = value});
}

const Element *element_of_kind(Arena *arena, ElementKind kind, const Step *step) {
    return element_new(arena, (Element){.kind = kind, .step = step});
}

static bool is_plain_number(const Element *element) {
    return element->kind == ELEMENT_NUMBER && !element->number.numerator;
}

bool element_is_number(const Element *element, double value) {
    return is_plain_number(element) && element->number.scale == value;
}

static double folded(const Element *how, double left, double right) {
    if (how->function) {
        return function_value(how->function, left, right);
    }
    return how->operation == VALUE_CAST ? constant_round(left, how->dtype)
                                        : compute_operation(how->operation, left, right);
}

/* NULL unless the result is a fraction too. */
static const Element *exact_number(Arena *arena, ValueOperation operation, Quantity a, Quantity b) {
    Quantity result;
    if (operation == VALUE_SUBTRACT) {
        b.scale = -b.scale;
    }
    if (operation == VALUE_DIVIDE && !b.numerator) {
        result = quantity_product(a, (Quantity){.scale = 1 / b.scale});
    } else if (operation == VALUE_MULTIPLY) {
        result = quantity_product(a, b);
    } else if ((operation != VALUE_ADD && operation != VALUE_SUBTRACT) ||
               !quantity_sum(a, b, &result)) {
        return NULL;
    }
    return element_new(arena, (Element){.kind = ELEMENT_NUMBER, .number = result});
}

/* NULL unless one operand changes nothing. */
static const Element *without_neutral(const Element *how, const Element *left,
                                      const Element *right) {
    ValueOperation operation = how->function ? VALUE_CAST : how->operation;
    bool adds = operation == VALUE_ADD || operation == VALUE_SUBTRACT;
    bool scales = operation == VALUE_MULTIPLY || operation == VALUE_DIVIDE;
    if ((adds || scales) && element_is_number(right, scales)) {
        return left;
    }
    bool commutes = operation == VALUE_ADD || operation == VALUE_MULTIPLY;
    return commutes && element_is_number(left, scales) ? right : NULL;
}

const Element *element_apply(Arena *arena, const Element *how, const Element *left,
                             const Element *right) {
    bool divides = !how->function && how->operation == VALUE_DIVIDE;
    if (divides && element_is_number(right, 0)) {
        return element_of_kind(arena, ELEMENT_BY_ZERO, how->step);
    }
    if (left->kind == ELEMENT_BY_ZERO || (right && right->kind == ELEMENT_BY_ZERO)) {
        if (how->function == FUNCTION_NAN_TO) {
            return element_of_kind(arena, ELEMENT_UNKNOWN, NULL);
        }
        return left->kind == ELEMENT_BY_ZERO ? left : right;
    }
    if (is_plain_number(left) && (!right || is_plain_number(right))) {
        return element_number(arena,
                              folded(how, left->number.scale, right ? right->number.scale : 0));
    }
    const Element *exact =
        right && left->kind == ELEMENT_NUMBER && right->kind == ELEMENT_NUMBER && !how->function
            ? exact_number(arena, how->operation, left->number, right->number)
            : NULL;
    if (exact) {
        return exact;
    }
    if (how->function == FUNCTION_POWER && element_is_number(right, 2)) {
        return element_arithmetic(arena, VALUE_MULTIPLY, left, left);
    }
    const Element *alone = right ? without_neutral(how, left, right) : NULL;
    Element applied = {.kind = ELEMENT_APPLY,
                       .step = how->step,
                       .operation = how->operation,
                       .function = how->function,
                       .dtype = how->dtype,
                       .left = left,
                       .right = right};
    return alone ? alone : element_new(arena, applied);
}

const Element *element_arithmetic(Arena *arena, ValueOperation operation, const Element *left,
                                  const Element *right) {
    return element_apply(arena, &(Element){.operation = operation}, left, right);
}

const Element *element_branch(Arena *arena, ElementKind kind, Branch branch, const Element *base) {
    if (sym_is_false(branch.guard) || branch.value->kind == ELEMENT_NOTHING ||
        (kind == ELEMENT_SUM && element_is_number(branch.value, 0))) {
        return base;
    }
    if (kind == ELEMENT_LAST && branch.bounds.count == 0 && sym_is_true(branch.guard) &&
        (base->kind == ELEMENT_NOTHING || branch.value->kind != ELEMENT_LAST)) {
        return branch.value;
    }
    Element element = {.kind = kind, .base = base};
    VEC_PUSH(arena, element.branches, branch);
    return element_new(arena, element);
}

bool bounds_mentioned(Bounds bounds, Sym e) {
    for (size_t i = 0; e && i < bounds.count; i++) {
        if (sym_mentions(e, bounds.items[i].index)) {
            return true;
        }
    }
    return false;
}

bool element_mentions(const Element *element, Bounds bounds) {
    if (!element || bounds.count == 0) {
        return false;
    }
    bool mentions = bounds_mentioned(bounds, element->number.numerator) ||
                    bounds_mentioned(bounds, element->number.denominator) ||
                    element_mentions(element->left, bounds) ||
                    element_mentions(element->right, bounds) ||
                    element_mentions(element->base, bounds);
    for (int i = 0; i < element->rank && !mentions; i++) {
        mentions = bounds_mentioned(bounds, element->at[i]);
    }
    for (size_t i = 0; i < element->branches.count && !mentions; i++) {
        const Branch *branch = &element->branches.items[i];
        mentions =
            bounds_mentioned(bounds, branch->guard) || element_mentions(branch->value, bounds);
    }
    return mentions;
}

static Branch branch_substituted(Arena *arena, Branch branch, const Substitution *substitution) {
    Branch result = {.guard = substituted(branch.guard, substitution),
                     .value = element_substituted(arena, branch.value, substitution)};
    for (size_t i = 0; i < branch.bounds.count; i++) {
        Bound bound = branch.bounds.items[i];
        VEC_PUSH(arena, result.bounds,
                 (Bound){substituted(bound.index, substitution),
                         substituted(bound.count, substitution),
                         substituted(bound.equals, substitution)});
    }
    return result;
}

const Element *element_substituted(Arena *arena, const Element *element,
                                   const Substitution *substitution) {
    if (!element || substitution->from.count == 0) {
        return element;
    }
    Element result = *element;
    Sym *at = ARENA_ARRAY(arena, Sym, (size_t)element->rank);
    for (int i = 0; i < element->rank; i++) {
        at[i] = substituted(element->at[i], substitution);
    }
    result.at = at;
    result.number = quantity_substituted(element->number, substitution);
    result.left = element_substituted(arena, element->left, substitution);
    result.right = element_substituted(arena, element->right, substitution);
    result.base = element_substituted(arena, element->base, substitution);
    result.branches = (Branches){0};
    for (size_t i = 0; i < element->branches.count; i++) {
        VEC_PUSH(arena, result.branches,
                 branch_substituted(arena, element->branches.items[i], substitution));
    }
    return element_new(arena, result);
}

static bool branches_equal(Arena *arena, Branch a, Branch b) {
    if (a.bounds.count != b.bounds.count) {
        return false;
    }
    Substitution renaming = bounds_renaming(b.bounds, a.bounds);
    b = branch_substituted(arena, b, &renaming);
    SymPool *pool = sym_pool(a.guard);
    return a.guard == b.guard && bounds_hold(pool, a.bounds) == bounds_hold(pool, b.bounds) &&
           elements_equal(arena, a.value, b.value);
}

static bool sources_equal(const Element *a, const Element *b) {
    switch (a->kind) {
    case ELEMENT_TAPER:
        return a->making->taper == b->making->taper && a->making->periodic == b->making->periodic;
    case ELEMENT_TABLE: {
        bool same = a->at[1] == b->at[1];
        for (Wide i = 0; same && a->table != b->table && i < sym_value(a->at[1]); i++) {
            same = a->table[i] == b->table[i];
        }
        return same;
    }
    case ELEMENT_READ:
    case ELEMENT_CARRIED:
    case ELEMENT_BY_ZERO:
        return a->step == b->step;
    case ELEMENT_UNKNOWN:
    case ELEMENT_UNSET:
        return false;
    default:
        return a->operation == b->operation && a->function == b->function && a->dtype == b->dtype;
    }
}

bool elements_equal(Arena *arena, const Element *a, const Element *b) {
    if (!a || !b) {
        return a == b;
    }
    bool same = a->kind == b->kind && a->rank == b->rank &&
                a->branches.count == b->branches.count && a->number.scale == b->number.scale &&
                a->number.numerator == b->number.numerator &&
                a->number.denominator == b->number.denominator && sources_equal(a, b);
    for (int i = 0; same && i < a->rank; i++) {
        same = a->at[i] == b->at[i];
    }
    for (size_t i = 0; same && i < a->branches.count; i++) {
        same = branches_equal(arena, a->branches.items[i], b->branches.items[i]);
    }
    return same && elements_equal(arena, a->left, b->left) &&
           elements_equal(arena, a->right, b->right) && elements_equal(arena, a->base, b->base);
}

Sym bounds_hold(SymPool *pool, Bounds bounds) {
    Sym hold = sym_bool(pool, true);
    for (size_t i = 0; i < bounds.count; i++) {
        const Bound *bound = &bounds.items[i];
        hold = sym_and(hold, sym_lt(bound->index, bound->count));
        hold = bound->equals ? sym_and(hold, sym_eq(bound->index, bound->equals)) : hold;
    }
    return hold;
}

Sym bounds_differ(SymPool *pool, Bounds a, Bounds b) {
    Sym differ = sym_bool(pool, false);
    for (size_t i = 0; i < a.count; i++) {
        differ = sym_or(differ, sym_ne(a.items[i].index, b.items[i].index));
    }
    return differ;
}

Bounds bounds_joined(Arena *arena, Bounds outer, Bounds inner) {
    Bounds joined = {0};
    for (size_t i = 0; i < outer.count + inner.count; i++) {
        VEC_PUSH(arena, joined, i < outer.count ? outer.items[i] : inner.items[i - outer.count]);
    }
    return joined;
}

Substitution bounds_renaming(Bounds from, Bounds to) {
    Substitution renaming = {0};
    for (size_t i = 0; i < from.count; i++) {
        substitution_add(&renaming, from.items[i].index, to.items[i].index);
    }
    return renaming;
}

Branch branch_renamed(Reasoner *reasoner, Branch branch) {
    Substitution renaming = {0};
    for (size_t i = 0; i < branch.bounds.count; i++) {
        const Bound *bound = &branch.bounds.items[i];
        substitution_add(&renaming, bound->index, reasoner_index(reasoner, bound->count));
    }
    return branch_substituted(reasoner->arena, branch, &renaming);
}
