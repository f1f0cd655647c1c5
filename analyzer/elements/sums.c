/*
 * Sums over turns and windows. They are never added up. A weighted mean of copies of one value is
 * that value, so it is enough that the two sums of a division have the same terms but for it:
 *
 *     SUM(i, g(i): w(i) * x[p]) / SUM(j, g(j): w(j))
 *
 * is x[p] where some turn has g(i) and w(i) > 0, and a division by zero where none has.
 */
#include "analyzer/elements/outcomes.h"
#include "analyzer/elements/signs.h"
#include "analyzer/elements/terms.h"

enum {
    MAX_ADDENDS = 1024,
    MAX_ADDENDS_PAIRED = 12,
    MAX_ADDENDS_TRIED = 4 /* in each of their subsets */
};

/* The terms of a sum. Their values have no branches. */
typedef struct {
    Branches terms;
    bool is_whole;    /* if not, they say nothing */
    Outcomes by_zero; /* where one of them is a division by zero */
} Addends;

static void add_addends(Reasoner *reasoner, Sym within, Addends *addends, Branch outer);

static bool is_operation(const Element *element, ValueOperation operation) {
    return element->kind == ELEMENT_APPLY && !element->function && element->operation == operation;
}

static void add_by_outcomes(Reasoner *reasoner, Sym within, Addends *addends, Branch term) {
    Sym reached = sym_and(bounds_hold(reasoner->pool, term.bounds), term.guard);
    int slots = reasoner->slots;
    Outcomes outcomes = outcomes_of(reasoner, sym_and(within, reached), term.value);
    /* A guard may not have indices of its own, as each would count as another term. */
    addends->is_whole &= slots == reasoner->slots && !term.value->has_bounds;
    for (size_t i = 0; i < outcomes.count; i++) {
        Outcome outcome = outcomes.items[i];
        addends->is_whole &= outcome.region.is_exact;
        if (outcome.value->kind == ELEMENT_BY_ZERO) {
            outcomes_add(reasoner, &addends->by_zero,
                         region_both((Region){reached, true}, outcome.region), outcome.value);
        }
        if (!element_is_number(outcome.value, 0)) {
            VEC_PUSH(
                reasoner->arena, addends->terms,
                (Branch){term.bounds, sym_and(term.guard, outcome.region.where), outcome.value});
        }
    }
}

/* A sum times a factor is a sum of products. */
static bool add_scaled(Reasoner *reasoner, Sym within, Addends *addends, Branch outer) {
    const Element *product = outer.value;
    bool multiplies = is_operation(product, VALUE_MULTIPLY);
    bool sum_is_left = (multiplies || is_operation(product, VALUE_DIVIDE)) &&
                       product->left->has_sum && !product->right->has_branches;
    if (!(sum_is_left && (multiplies || product->right->kind == ELEMENT_NUMBER)) &&
        !(multiplies && product->right->has_sum && !product->left->has_branches)) {
        return false;
    }
    size_t first = addends->terms.count;
    outer.value = sum_is_left ? product->left : product->right;
    add_addends(reasoner, within, addends, outer);
    for (size_t i = first; i < addends->terms.count; i++) {
        Branch *term = &addends->terms.items[i];
        term->value = element_apply(reasoner->arena, product, term->value,
                                    sum_is_left ? product->right : product->left);
    }
    return true;
}

static void add_addends(Reasoner *reasoner, Sym within, Addends *addends, Branch outer) {
    const Element *value = outer.value;
    for (; value->kind == ELEMENT_SUM && addends->terms.count < MAX_ADDENDS; value = value->base) {
        Branch term = value->branches.items[0];
        term.bounds = bounds_joined(reasoner->arena, outer.bounds, term.bounds);
        term.guard = sym_and(outer.guard, term.guard);
        add_addends(reasoner, within, addends, term);
    }
    outer.value = value;
    if (addends->terms.count >= MAX_ADDENDS) {
        addends->is_whole = false;
    } else if (is_operation(value, VALUE_ADD) && value->has_sum) {
        add_addends(reasoner, within, addends, (Branch){outer.bounds, outer.guard, value->left});
        add_addends(reasoner, within, addends, (Branch){outer.bounds, outer.guard, value->right});
    } else if (value->kind == ELEMENT_LAST && value->branches.items[0].bounds.count == 0 &&
               !value->is_disjoint && value->has_sum) {
        Branch inner = value->branches.items[0];
        add_addends(reasoner, within, addends,
                    (Branch){outer.bounds, sym_and(outer.guard, inner.guard), inner.value});
        add_addends(
            reasoner, within, addends,
            (Branch){outer.bounds, sym_and(outer.guard, sym_not(inner.guard)), value->base});
    } else if (!add_scaled(reasoner, within, addends, outer)) {
        add_by_outcomes(reasoner, within, addends, outer);
    }
}

static Addends addends_of(Reasoner *reasoner, Sym within, const Element *sum) {
    Addends addends = {.is_whole = true};
    add_addends(reasoner, within, &addends,
                (Branch){.guard = sym_bool(reasoner->pool, true), .value = sum});
    return addends;
}

static Sym reaches(const Reasoner *reasoner, Branch term) {
    return sym_and(bounds_hold(reasoner->pool, term.bounds), term.guard);
}

static Region none_reaches(Reasoner *reasoner, Sym within, Branches terms) {
    Region none = {sym_bool(reasoner->pool, true), true};
    for (size_t i = 0; i < terms.count; i++) {
        none = region_both(
            none, absence_of(reasoner, within, terms.items[i].bounds, terms.items[i].guard));
    }
    return none;
}

static const Element *unknown(const Reasoner *reasoner) {
    return element_of_kind(reasoner->arena, ELEMENT_UNKNOWN, NULL);
}

static Outcomes outcomes_of_subsets(Reasoner *reasoner, Branches terms) {
    Outcomes outcomes = {0};
    for (size_t subset = 0; subset < (size_t)1 << terms.count; subset++) {
        Sym where = sym_bool(reasoner->pool, true);
        const Element *sum = element_number(reasoner->arena, 0);
        for (size_t i = 0; i < terms.count; i++) {
            bool is_in = subset >> i & 1;
            where = sym_and(where, is_in ? terms.items[i].guard : sym_not(terms.items[i].guard));
            sum = is_in ? element_arithmetic(reasoner->arena, VALUE_ADD, sum, terms.items[i].value)
                        : sum;
        }
        outcomes_add(reasoner, &outcomes, (Region){where, true}, sum);
    }
    return outcomes;
}

/* With no term it is 0, and with one it is that term. More are not followed. */
Outcomes outcomes_of_sum(Reasoner *reasoner, Sym within, const Element *sum) {
    Addends addends = addends_of(reasoner, within, sum);
    Branches terms = addends.terms;
    bool has_bounds = false;
    for (size_t i = 0; i < terms.count; i++) {
        has_bounds |= terms.items[i].bounds.count > 0;
    }
    if (addends.is_whole && !has_bounds && terms.count <= MAX_ADDENDS_TRIED) {
        return outcomes_of_subsets(reasoner, terms);
    }
    Outcomes outcomes = addends.by_zero;
    if (!addends.is_whole || terms.count > MAX_ADDENDS_PAIRED) {
        outcomes_add(reasoner, &outcomes, (Region){sym_bool(reasoner->pool, true), false},
                     unknown(reasoner));
        return outcomes;
    }
    bool is_alone = true;
    for (size_t i = 0; i < terms.count; i++) {
        for (size_t k = 0; k <= i; k++) {
            Sym both = branches_meet(reasoner, terms.items[i], terms.items[k]);
            if (!reasoner_rules_out(reasoner, sym_and(within, both))) {
                outcomes_add(reasoner, &outcomes, (Region){both, false}, unknown(reasoner));
                is_alone = false;
            }
        }
    }
    for (size_t i = 0; i < terms.count; i++) {
        outcomes_add(reasoner, &outcomes, (Region){reaches(reasoner, terms.items[i]), is_alone},
                     terms.items[i].value);
    }
    outcomes_add(reasoner, &outcomes, none_reaches(reasoner, within, terms),
                 element_number(reasoner->arena, 0));
    return outcomes;
}

/* A sum of weights that are never negative, perhaps kept from 0 by a constant. */
typedef struct {
    Branches terms;    /* as they are written */
    Branches positive; /* the same, where each is above 0 */
    double floor;      /* what stands for the sum where it is 0 */
    bool is_raised;    /* the floor may also stand for a sum that is not 0 */
} Weights;

static bool is_number_above_zero(const Element *element) {
    return element->kind == ELEMENT_NUMBER && !element->number.numerator &&
           element->number.scale > 0;
}

/* `sum + 1e-8`, `sum.clamp(min=1)`, or `sum` with its zeros replaced. */
static const Element *without_floor(Arena *arena, const Element *divisor, Weights *weights) {
    bool adds = is_operation(divisor, VALUE_ADD);
    if (adds || is_operation(divisor, VALUE_AT_LEAST)) {
        bool is_right = is_number_above_zero(divisor->right);
        const Element *floor = is_right ? divisor->right : divisor->left;
        if (is_number_above_zero(floor) && (!adds || floor->number.scale <= TINY_CONSTANT)) {
            weights->floor = floor->number.scale;
            weights->is_raised = weights->floor > TINY_CONSTANT;
            return is_right ? divisor->left : divisor->right;
        }
    }
    if (divisor->kind != ELEMENT_SELECT || !is_number_above_zero(divisor->left)) {
        return divisor;
    }
    const Element *mask = divisor->base;
    mask = is_operation(mask, VALUE_CAST) ? mask->left : mask;
    if (mask->function != FUNCTION_EQUAL || !element_is_number(mask->right, 0) ||
        !elements_equal(arena, mask->left, divisor->right)) {
        return divisor;
    }
    weights->floor = divisor->left->number.scale;
    return divisor->right;
}

static bool read_weights(Reasoner *reasoner, Sym within, const Element *sum, Weights *weights) {
    sum = without_floor(reasoner->arena, sum, weights);
    if (sum->has_data || !sum->has_sum) {
        return false;
    }
    Addends addends = addends_of(reasoner, within, sum);
    weights->terms = addends.terms;
    bool reaches_floor = true;
    for (size_t i = 0; addends.is_whole && i < addends.terms.count; i++) {
        Branch term = addends.terms.items[i];
        Sign sign = sign_of(reasoner, term.value);
        if (!sign.zero ||
            !reasoner_rules_out(reasoner, sym_and(sym_and(within, reaches(reasoner, term)),
                                                  sym_not(sym_or(sign.positive, sign.zero))))) {
            return false;
        }
        reaches_floor &=
            is_number_above_zero(term.value) && term.value->number.scale >= weights->floor;
        if (!reasoner_rules_out(reasoner,
                                sym_and(sym_and(within, reaches(reasoner, term)), sign.zero))) {
            term.guard = sym_and(term.guard, sign.positive);
        }
        VEC_PUSH(reasoner->arena, weights->positive, term);
    }
    weights->is_raised &= !reaches_floor;
    return addends.is_whole;
}

/* The conjuncts of a guard that are not about its turns, as where the data is not padding. */
static Sym apart_from_turns(Branch term) {
    Sym apart = sym_bool(sym_pool(term.guard), true);
    bool is_and = sym_kind(term.guard) == SYM_AND;
    for (size_t i = 0; term.bounds.count > 0 && i < (is_and ? sym_operand_count(term.guard) : 1);
         i++) {
        Sym conjunct = is_and ? sym_operand(term.guard, i) : term.guard;
        apart = bounds_mentioned(term.bounds, conjunct) ? apart : sym_and(apart, conjunct);
    }
    return apart;
}

/* The terms of the dividend over those of the divisor. */
typedef struct {
    Branches means; /* for each term, what it is a weighted copy of */
    Sym has_terms;  /* elsewhere the dividend has none */
    Sym mismatch;   /* where the two do not have the same terms, or those are copies of different
                       things */
} Pairing;

static bool pair_terms(Reasoner *reasoner, Sym within, Branches dividend, const Weights *weights,
                       Pairing *pairing) {
    SymPool *pool = reasoner->pool;
    if (dividend.count != weights->terms.count || dividend.count == 0) {
        return false;
    }
    *pairing = (Pairing){.has_terms = apart_from_turns(dividend.items[0]),
                         .mismatch = sym_bool(pool, false)};
    for (size_t i = 0; i < dividend.count; i++) {
        Branch term = dividend.items[i];
        Branch weight = weights->terms.items[i];
        if (term.bounds.count != weight.bounds.count) {
            return false;
        }
        Substitution renaming = bounds_renaming(term.bounds, weight.bounds);
        Branch mean = weights->positive.items[i];
        mean.value = terms_quotient(reasoner->arena,
                                    element_substituted(reasoner->arena, term.value, &renaming),
                                    weight.value);
        if (!mean.value) {
            return false;
        }
        Sym own = substituted(term.guard, &renaming);
        Sym wanted = sym_and(weight.guard, pairing->has_terms);
        Sym mismatch = sym_bool(pool, false);
        if (own != wanted) {
            mismatch =
                sym_and(bounds_hold(pool, weight.bounds),
                        sym_or(sym_and(own, sym_not(wanted)), sym_and(wanted, sym_not(own))));
        }
        for (size_t k = 0; k < term.bounds.count; k++) {
            mismatch = sym_or(mismatch, sym_ne(substituted(term.bounds.items[k].count, &renaming),
                                               weight.bounds.items[k].count));
        }
        VEC_PUSH(reasoner->arena, pairing->means, mean);
        for (size_t k = 0; k <= i && (k == 0 || element_mentions(mean.value, mean.bounds)); k++) {
            Branch other = branch_renamed(reasoner, pairing->means.items[k]);
            Sym apart = terms_differ(reasoner, mean.value, other.value).where;
            mismatch = sym_or(
                mismatch,
                k < i && !element_mentions(other.value, other.bounds)
                    ? sym_and(reaches(reasoner, mean), apart)
                    : sym_and(sym_and(reaches(reasoner, mean), reaches(reasoner, other)), apart));
        }
        if (!reasoner_rules_out(reasoner, sym_and(within, mismatch))) {
            pairing->mismatch = sym_or(pairing->mismatch, mismatch);
        }
    }
    return true;
}

static Outcomes outcomes_of_mean(Reasoner *reasoner, Sym within, const Element *division,
                                 const Weights *weights) {
    Arena *arena = reasoner->arena;
    Addends dividend = addends_of(reasoner, within, division->left);
    Outcomes outcomes = dividend.by_zero;
    Pairing pairing;
    bool is_paired = dividend.is_whole && !weights->is_raised &&
                     pair_terms(reasoner, within, dividend.terms, weights, &pairing);
    bool is_exact = is_paired && sym_is_false(pairing.mismatch);
    Region empty = none_reaches(reasoner, within, weights->positive);
    if (weights->floor == 0) {
        outcomes_add(reasoner, &outcomes, empty,
                     element_of_kind(arena, ELEMENT_BY_ZERO, division->step));
    } else {
        outcomes_add(reasoner, &outcomes, (Region){empty.where, empty.is_exact && is_exact},
                     is_paired ? element_number(arena, 0) : unknown(reasoner));
    }
    for (size_t i = 0; i < weights->positive.count; i++) {
        Sym reached = reaches(reasoner, weights->positive.items[i]);
        if (!is_paired) {
            outcomes_add(reasoner, &outcomes, (Region){reached, true}, unknown(reasoner));
            continue;
        }
        outcomes_add(reasoner, &outcomes, (Region){sym_and(reached, pairing.has_terms), is_exact},
                     pairing.means.items[i].value);
        outcomes_add(reasoner, &outcomes,
                     (Region){sym_and(reached, sym_not(pairing.has_terms)), is_exact},
                     element_number(arena, 0));
    }
    if (is_paired) {
        outcomes_add(reasoner, &outcomes, (Region){pairing.mismatch, false}, unknown(reasoner));
    }
    return outcomes;
}

/* A count against 0, or against a number that is no more than any of its terms, is like one term
 * against it. */
static bool outcomes_of_test(Reasoner *reasoner, Sym within, const Element *test,
                             Outcomes *outcomes) {
    Weights weights = {0};
    if (test->right->kind != ELEMENT_NUMBER || test->right->number.numerator ||
        !read_weights(reasoner, within, test->left, &weights) || weights.floor != 0) {
        return false;
    }
    double limit = test->right->number.scale;
    bool parts_below = test->function == FUNCTION_LESS || test->function == FUNCTION_AT_LEAST;
    for (size_t i = 0; limit > 0 && i < weights.terms.count; i++) {
        const Element *term = weights.terms.items[i].value;
        if (!is_number_above_zero(term) || term->number.scale < limit ||
            (term->number.scale == limit && !parts_below)) {
            return false;
        }
    }
    Arena *arena = reasoner->arena;
    outcomes_add(reasoner, outcomes, none_reaches(reasoner, within, weights.positive),
                 element_number(arena, function_value(test->function, 0, limit)));
    for (size_t i = 0; i < weights.positive.count; i++) {
        outcomes_add(reasoner, outcomes,
                     (Region){reaches(reasoner, weights.positive.items[i]), true},
                     element_number(arena, function_value(test->function,
                                                          1 + 2 * (limit > 0 ? limit : 0), limit)));
    }
    return true;
}

bool outcomes_over_weights(Reasoner *reasoner, Sym within, const Element *applied,
                           Outcomes *outcomes) {
    if (applied->function >= FUNCTION_EQUAL && applied->function <= FUNCTION_AT_LEAST) {
        return outcomes_of_test(reasoner, within, applied, outcomes);
    }
    Weights weights = {0};
    if (!is_operation(applied, VALUE_DIVIDE) ||
        !read_weights(reasoner, within, applied->right, &weights)) {
        return false;
    }
    *outcomes = outcomes_of_mean(reasoner, within, applied, &weights);
    return true;
}
