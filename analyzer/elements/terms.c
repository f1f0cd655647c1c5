#include "analyzer/elements/terms.h"

#include <math.h>
#include <stdlib.h>

#include "analyzer/elements/signs.h"
#include "analyzer/index/aliasing.h"
#include "analyzer/ops/strides.h"

enum {
    MAX_TERMS = 64
};

typedef struct {
    const Element *element;
    int power;
} TermFactor;

typedef struct {
    Quantity scale;
    VEC(TermFactor) factors;
} ElementTerm;

typedef VEC(ElementTerm) ElementTerms;

static void multiply_by(Arena *arena, ElementTerm *term, TermFactor factor) {
    ElementTerm product = {.scale = term->scale};
    for (size_t i = 0; i < term->factors.count; i++) {
        TermFactor own = term->factors.items[i];
        if (factor.power && elements_equal(arena, own.element, factor.element)) {
            own.power += factor.power;
            factor.power = 0;
        }
        if (own.power) {
            VEC_PUSH(arena, product.factors, own);
        }
    }
    if (factor.power) {
        VEC_PUSH(arena, product.factors, factor);
    }
    *term = product;
}

/* `power` is 1 or -1. A fraction that divides stays a factor, since it may be 0 or negative. */
static ElementTerm term_times(Arena *arena, ElementTerm a, ElementTerm b, int power) {
    Quantity fraction = b.scale;
    if (power < 0 && fraction.numerator) {
        fraction.scale = 1;
        if (a.scale.numerator == fraction.numerator &&
            a.scale.denominator == fraction.denominator) {
            a.scale = (Quantity){.scale = a.scale.scale};
        } else {
            multiply_by(
                arena, &a,
                (TermFactor){
                    element_new(arena, (Element){.kind = ELEMENT_NUMBER, .number = fraction}), -1});
        }
    }
    a.scale =
        quantity_product(a.scale, power < 0 ? (Quantity){.scale = 1 / b.scale.scale} : b.scale);
    for (size_t i = 0; i < b.factors.count; i++) {
        multiply_by(arena, &a,
                    (TermFactor){b.factors.items[i].element, power * b.factors.items[i].power});
    }
    return a;
}

static bool is_negligible(double sum, double a, double b) {
    return fabs(sum) <= 1e-12 * (fabs(a) + fabs(b));
}

/* Adds it to a term with the same factors, if there is one. */
static void add_term(Arena *arena, ElementTerms *terms, ElementTerm term) {
    for (size_t i = 0; i < terms->count; i++) {
        ElementTerm *known = &terms->items[i];
        Quantity sum;
        ElementTerm ratio =
            term_times(arena, *known, (ElementTerm){{.scale = 1}, term.factors}, -1);
        if (ratio.factors.count > 0 || !quantity_sum(known->scale, term.scale, &sum)) {
            continue;
        }
        bool cancels = sum.numerator
                           ? sym_is_int(sum.numerator, 0)
                           : is_negligible(sum.scale, known->scale.scale, term.scale.scale);
        known->scale = sum;
        if (cancels) {
            *known = terms->items[--terms->count];
        }
        return;
    }
    if (term.scale.scale != 0) {
        VEC_PUSH(arena, *terms, term);
    }
}

static ElementTerms terms_of(Arena *arena, const Element *element) {
    ElementTerms terms = {0};
    ElementTerm whole = {.scale.scale = 1};
    bool is_arithmetic = element->kind == ELEMENT_APPLY && !element->function &&
                         element->operation >= VALUE_ADD && element->operation <= VALUE_DIVIDE;
    ElementTerms left = is_arithmetic ? terms_of(arena, element->left) : terms;
    ElementTerms right = is_arithmetic ? terms_of(arena, element->right) : terms;
    bool divides = element->operation == VALUE_DIVIDE;
    if (element->kind == ELEMENT_NUMBER) {
        add_term(arena, &terms, (ElementTerm){.scale = element->number});
    } else if (is_arithmetic && element->operation <= VALUE_SUBTRACT) {
        terms = left;
        for (size_t i = 0; i < right.count; i++) {
            right.items[i].scale.scale *= element->operation == VALUE_ADD ? 1 : -1;
            add_term(arena, &terms, right.items[i]);
        }
    } else if (is_arithmetic && left.count * right.count <= MAX_TERMS &&
               !(divides && element->right->has_data)) {
        if (divides && right.count != 1) {
            multiply_by(arena, &whole, (TermFactor){element->right, 1});
            right = (ElementTerms){&whole, 1, 1};
        }
        for (size_t i = 0; i < left.count * right.count; i++) {
            add_term(arena, &terms,
                     term_times(arena, left.items[i / right.count], right.items[i % right.count],
                                divides ? -1 : 1));
        }
    } else {
        multiply_by(arena, &whole, (TermFactor){element, 1});
        add_term(arena, &terms, whole);
    }
    return terms;
}

static const Element *element_of_term(Arena *arena, ElementTerm term) {
    const Element *product =
        element_new(arena, (Element){.kind = ELEMENT_NUMBER, .number = term.scale});
    for (size_t i = 0; i < term.factors.count; i++) {
        TermFactor factor = term.factors.items[i];
        for (int times = 0; times < abs(factor.power); times++) {
            product = element_arithmetic(arena, factor.power > 0 ? VALUE_MULTIPLY : VALUE_DIVIDE,
                                         product, factor.element);
        }
    }
    return product;
}

const Element *terms_quotient(Arena *arena, const Element *to, const Element *from) {
    ElementTerms top = terms_of(arena, to);
    ElementTerms bottom = terms_of(arena, from);
    if (bottom.count != 1) {
        return NULL;
    }
    const Element *sum = element_number(arena, 0);
    for (size_t i = 0; i < top.count; i++) {
        ElementTerm term = term_times(arena, top.items[i], bottom.items[0], -1);
        sum = element_arithmetic(arena, VALUE_ADD, sum, element_of_term(arena, term));
    }
    return sum;
}

/* Where two formulas of one form have other indices in them; NULL if their forms differ. */
static Sym indices_differ(Arena *arena, SymPool *pool, const Element *a, const Element *b) {
    if (!a || !b) {
        return a == b ? sym_bool(pool, false) : NULL;
    }
    Element bare_a = *a;
    Element bare_b = *b;
    bare_a.left = bare_a.right = bare_b.left = bare_b.right = NULL;
    bare_b.at = a->at;
    if (a->rank != b->rank || (a->kind == ELEMENT_TABLE && a->at[1] != b->at[1]) ||
        !elements_equal(arena, &bare_a, &bare_b)) {
        return NULL;
    }
    Sym left = indices_differ(arena, pool, a->left, b->left);
    Sym right = indices_differ(arena, pool, a->right, b->right);
    Sym differ = left && right ? sym_or(left, right) : NULL;
    for (int i = 0; differ && i < a->rank; i++) {
        differ = sym_or(differ, sym_ne(a->at[i], b->at[i]));
    }
    return differ;
}

static bool is_apart(Reasoner *reasoner, const Tensor *tensor) {
    if (path_proves(reasoner->path, tensor_is_dense(tensor))) {
        return true;
    }
    Path *questions = path_within(path_prover(reasoner->path), path_condition(reasoner->path));
    Sym shares = tensor_aliases_itself(reasoner->arena, questions, tensor);
    return shares && path_condition(questions) == path_condition(reasoner->path) &&
           reasoner_rules_out(reasoner, shares);
}

/* Whether each element of the input has a place of its own, so that other indices hold other data.
 */
static bool is_read_of_dense(Reasoner *reasoner, const Element *element) {
    return element->kind == ELEMENT_READ && is_apart(reasoner, &element->step->tensor);
}

static bool is_scaled_read(Reasoner *reasoner, ElementTerm term) {
    return term.factors.count == 1 && term.factors.items[0].power == 1 &&
           is_read_of_dense(reasoner, term.factors.items[0].element);
}

/* A sum of numbers times input elements is 0 for all inputs only if its terms cancel, element by
 * element. */
static Region linear_is_nonzero(Reasoner *reasoner, ElementTerms terms) {
    SymPool *pool = reasoner->pool;
    Sym nonzero = sym_bool(pool, false);
    for (size_t i = 0; i < terms.count; i++) {
        Sym total = sym_int(pool, 0);
        Sym bottom = sym_int(pool, 1);
        for (size_t k = 0; k < terms.count; k++) {
            ElementTerm other = terms.items[k];
            Sym apart =
                other.factors.count != terms.items[i].factors.count
                    ? NULL
                    : indices_differ(reasoner->arena, pool,
                                     other.factors.count ? other.factors.items[0].element : NULL,
                                     other.factors.count ? terms.items[i].factors.items[0].element
                                                         : NULL);
            Quantity share;
            if (!quantity_as_fraction(pool, other.scale, &share)) {
                return (Region){NULL, false};
            }
            if (apart) {
                Sym counted = sym_select(apart, sym_int(pool, 0), share.numerator);
                total = sym_add(sym_mul(total, share.denominator), sym_mul(counted, bottom));
                bottom = sym_mul(bottom, share.denominator);
            }
        }
        nonzero = sym_or(nonzero, sym_ne_int(total, 0));
    }
    return (Region){nonzero, true};
}

static Region single_is_nonzero(Reasoner *reasoner, ElementTerm term) {
    ElementTerm weight = {.scale = term.scale};
    bool is_plain = true;
    for (size_t i = 0; i < term.factors.count; i++) {
        TermFactor factor = term.factors.items[i];
        if (factor.element->has_data) {
            is_plain &= factor.element->kind == ELEMENT_READ;
        } else {
            multiply_by(reasoner->arena, &weight, factor);
        }
    }
    Sign sign = sign_of(reasoner, element_of_term(reasoner->arena, weight));
    return sign.zero ? (Region){sym_not(sign.zero), is_plain}
                     : (Region){sym_bool(reasoner->pool, true), false};
}

Region terms_differ(Reasoner *reasoner, const Element *a, const Element *b) {
    enum {
        MAX_LINEAR_TERMS = 8
    };
    Arena *arena = reasoner->arena;
    Sym always = sym_bool(reasoner->pool, true);
    bool is_no_number = a->kind == ELEMENT_BY_ZERO || a->kind == ELEMENT_UNSET ||
                        b->kind == ELEMENT_BY_ZERO || b->kind == ELEMENT_UNSET;
    if (is_no_number) {
        return (Region){always, true};
    }
    Sym apart = indices_differ(arena, reasoner->pool, a, b);
    if (apart && is_read_of_dense(reasoner, a)) {
        return (Region){apart, true};
    }
    ElementTerms terms = terms_of(arena, element_arithmetic(arena, VALUE_SUBTRACT, a, b));
    if (terms.count <= 1) {
        return terms.count ? single_is_nonzero(reasoner, terms.items[0])
                           : (Region){sym_not(always), true};
    }
    bool is_linear = terms.count <= MAX_LINEAR_TERMS;
    for (size_t i = 0; is_linear && i < terms.count; i++) {
        is_linear = terms.items[i].factors.count == 0 || is_scaled_read(reasoner, terms.items[i]);
    }
    Region linear = is_linear ? linear_is_nonzero(reasoner, terms) : (Region){NULL, false};
    return linear.where ? linear : (Region){apart ? apart : always, false};
}
