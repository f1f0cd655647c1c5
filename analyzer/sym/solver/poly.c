#include "analyzer/sym/solver/poly.h"

#include <stdlib.h>

enum {
    MAX_TERMS = 2048,
    MAX_CORNER_UNKNOWNS = 6,
    SHORT_LIST = 24,
    LONG_LIST = 128 /* sorting more terms than this costs several times as much for each */
};

static int compare_terms(const void *left, const void *right) {
    const uint64_t *a = ((const Term *)left)->monomial.words;
    const uint64_t *b = ((const Term *)right)->monomial.words;
    int word = a[0] == b[0];
    return (a[word] > b[word]) - (a[word] < b[word]);
}

static void sort_terms(Term *terms, size_t count) {
    if (count > SHORT_LIST) {
        qsort(terms, count, sizeof *terms, compare_terms);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        Term term = terms[i];
        size_t at = i;
        for (; at > 0 && compare_terms(&terms[at - 1], &term) > 0; at--) {
            terms[at] = terms[at - 1];
        }
        terms[at] = term;
    }
}

int term_power(const Term *term, UnknownId x) {
    int power = 0;
    for (const UnknownId *factor = term->monomial.factors; *factor >= x; factor++) {
        power += *factor == x;
    }
    return power;
}

Wide term_reach(const Term *term, const Wide *widths, UnknownId except) {
    Wide product = term->coefficient;
    for (const UnknownId *factor = term->monomial.factors; *factor; factor++) {
        if (*factor == except) {
            except = 0;
        } else {
            product = wide_mul(product, widths[*factor]);
        }
    }
    return product;
}

Poly poly_constant(Wide value) {
    return (Poly){.constant = value};
}

Poly poly_from_terms(PolyMaker *maker, Wide constant, Term *terms, size_t count) {
    maker->terms_handled += (int64_t)count * (count > LONG_LIST ? 4 : 1);
    sort_terms(terms, count);
    Poly p = {.constant = constant, .terms = terms};
    for (size_t i = 0; i < count;) {
        Term sum = terms[i++];
        while (i < count && monomial_equal(&sum.monomial, &terms[i].monomial)) {
            sum.coefficient = wide_add(sum.coefficient, terms[i++].coefficient);
        }
        maker->overflowed |= !wide_is_exact(sum.coefficient);
        if (sum.monomial.factors[0] == 0) {
            p.constant = wide_add(p.constant, sum.coefficient);
        } else if (sum.coefficient != 0) {
            terms[p.count++] = sum;
            for (const UnknownId *factor = sum.monomial.factors; *factor; factor++) {
                p.unknowns = set_with(p.unknowns, *factor);
            }
        }
    }
    maker->overflowed |= !wide_is_exact(p.constant);
    return p;
}

Poly poly_unknown(PolyMaker *maker, UnknownId x) {
    Term *term = ARENA_NEW(maker->arena, Term);
    term->coefficient = 1;
    term->monomial.factors[0] = x;
    return poly_from_terms(maker, 0, term, 1);
}

Poly poly_plus(Poly a, Wide constant) {
    a.constant = wide_add(a.constant, constant);
    return a;
}

Poly poly_combine(PolyMaker *maker, Wide scale_a, Poly a, Wide scale_b, Poly b) {
    Term *terms = ARENA_ARRAY(maker->arena, Term, a.count + b.count);
    for (size_t i = 0; i < a.count + b.count; i++) {
        terms[i] = i < a.count ? a.terms[i] : b.terms[i - a.count];
        terms[i].coefficient = wide_mul(terms[i].coefficient, i < a.count ? scale_a : scale_b);
    }
    Wide constant = wide_add(wide_mul(scale_a, a.constant), wide_mul(scale_b, b.constant));
    return poly_from_terms(maker, constant, terms, a.count + b.count);
}

Poly poly_negate(PolyMaker *maker, Poly a) {
    return poly_combine(maker, -1, a, 0, poly_constant(0));
}

static Term multiply_terms(PolyMaker *maker, const Term *a, const Term *b) {
    Term product = {.coefficient = wide_mul(a->coefficient, b->coefficient)};
    const UnknownId *left = a->monomial.factors;
    const UnknownId *right = b->monomial.factors;
    for (int i = 0; i < MAX_DEGREE && (*left || *right); i++) {
        product.monomial.factors[i] = *left >= *right ? *left++ : *right++;
    }
    maker->overflowed |= *left || *right;
    return product;
}

/* Writes the terms of term * p, and returns their number. */
static size_t spread(PolyMaker *maker, const Term *term, Poly p, Term *out) {
    for (size_t i = 0; i < p.count; i++) {
        out[i] = multiply_terms(maker, term, &p.terms[i]);
    }
    if (p.constant == 0) {
        return p.count;
    }
    out[p.count] = (Term){wide_mul(term->coefficient, p.constant), term->monomial};
    return p.count + 1;
}

static Term *room_for(PolyMaker *maker, size_t count) {
    maker->overflowed |= count > MAX_TERMS;
    return maker->overflowed ? NULL : ARENA_ARRAY(maker->arena, Term, count);
}

Poly poly_multiply(PolyMaker *maker, Poly a, Poly b) {
    Term *terms = room_for(maker, (a.count + 1) * (b.count + 1));
    if (!terms) {
        return poly_constant(0);
    }
    size_t count = spread(maker, &(Term){.coefficient = a.constant}, b, terms);
    for (size_t i = 0; i < a.count; i++) {
        count += spread(maker, &a.terms[i], b, terms + count);
    }
    return poly_from_terms(maker, 0, terms, count);
}

static Term without(const Term *term, UnknownId x) {
    Term rest = {.coefficient = term->coefficient};
    int kept = 0;
    for (const UnknownId *factor = term->monomial.factors; *factor; factor++) {
        if (*factor != x) {
            rest.monomial.factors[kept++] = *factor;
        }
    }
    return rest;
}

Poly poly_substitute(PolyMaker *maker, Poly p, UnknownId x, Poly value) {
    if (!set_has(p.unknowns, x)) {
        return p;
    }
    Poly powers[MAX_DEGREE + 1];
    powers[0] = poly_constant(1);
    powers[1] = value;
    size_t needed = 0;
    int highest = 1;
    for (size_t i = 0; i < p.count; i++) {
        int power = term_power(&p.terms[i], x);
        for (; highest < power; highest++) {
            powers[highest + 1] = poly_multiply(maker, powers[highest], value);
        }
        needed += powers[power].count + 1;
    }
    Term *terms = room_for(maker, needed);
    if (!terms) {
        return poly_constant(0);
    }
    size_t count = 0;
    for (size_t i = 0; i < p.count; i++) {
        int power = term_power(&p.terms[i], x);
        if (power == 0) {
            terms[count++] = p.terms[i];
        } else {
            Term rest = without(&p.terms[i], x);
            count += spread(maker, &rest, powers[power], terms + count);
        }
    }
    return poly_from_terms(maker, p.constant, terms, count);
}

Wide poly_content(Poly p) {
    Wide content = 0;
    for (size_t i = 0; i < p.count && content != 1; i++) {
        content = wide_gcd(content, p.terms[i].coefficient);
    }
    return content;
}

Poly poly_scale_down(PolyMaker *maker, Poly p, Wide divisor) {
    if (divisor == 1) {
        return p;
    }
    Term *terms = arena_copy(maker->arena, p.terms, p.count * sizeof *terms);
    for (size_t i = 0; i < p.count; i++) {
        terms[i].coefficient = wide_floor_div(terms[i].coefficient, divisor);
    }
    p.terms = terms;
    p.constant = wide_floor_div(p.constant, divisor);
    return p;
}

int poly_parallel(Poly a, Poly b) {
    if (a.count != b.count || a.count == 0) {
        return 0;
    }
    int sign = a.terms[0].coefficient == b.terms[0].coefficient ? 1 : -1;
    for (size_t i = 0; i < a.count; i++) {
        if (a.terms[i].coefficient != sign * b.terms[i].coefficient ||
            !monomial_equal(&a.terms[i].monomial, &b.terms[i].monomial)) {
            return 0;
        }
    }
    return sign;
}

Wide poly_evaluate(Poly p, const Wide *values) {
    Wide sum = p.constant;
    for (size_t i = 0; i < p.count; i++) {
        sum = wide_add(sum, term_reach(&p.terms[i], values, 0));
    }
    return sum;
}

static void widen(Interval *bounds, Wide reach) {
    Wide *end = reach > 0 ? &bounds->high : &bounds->low;
    *end = wide_add(*end, reach);
}

/* Unknowns that pull both ways and have no power: the extremes lie at corners of theirs. */
static int corner_unknowns(Poly p, UnknownId *chosen) {
    UnknownSet raising = {{0}};
    UnknownSet lowering = {{0}};
    UnknownSet powered = {{0}};
    for (size_t i = 0; i < p.count; i++) {
        UnknownSet *side = p.terms[i].coefficient > 0 ? &raising : &lowering;
        for (const UnknownId *factor = p.terms[i].monomial.factors; *factor; factor++) {
            *side = set_with(*side, *factor);
            powered = factor[0] == factor[1] ? set_with(powered, *factor) : powered;
        }
    }
    int count = 0;
    for (UnknownId x; count < MAX_CORNER_UNKNOWNS && (x = set_take(&raising));) {
        if (set_has(lowering, x) && !set_has(powered, x)) {
            chosen[count++] = x;
        }
    }
    return count;
}

static Interval bounds_at_corners(PolyMaker *maker, Poly p, const Wide *widths,
                                  const UnknownId *chosen, int chosen_count) {
    Interval corners[1 << MAX_CORNER_UNKNOWNS];
    unsigned corner_count = 1U << chosen_count;
    for (unsigned corner = 0; corner < corner_count; corner++) {
        corners[corner] = (Interval){p.constant, p.constant};
    }
    for (size_t i = 0; i < p.count; i++) {
        unsigned needs = 0;
        int settled = 0;
        for (int k = 0; k < chosen_count; k++) {
            int power = term_power(&p.terms[i], chosen[k]);
            needs |= (unsigned)power << k;
            settled += power;
        }
        bool is_exact = p.terms[i].monomial.factors[settled] == 0;
        Wide reach = term_reach(&p.terms[i], widths, 0);
        for (unsigned corner = needs; corner < corner_count; corner = (corner + 1) | needs) {
            corners[corner].low += is_exact || reach < 0 ? reach : 0;
            corners[corner].high += is_exact || reach > 0 ? reach : 0;
        }
    }
    maker->terms_handled += (int64_t)(p.count * corner_count / 8);
    Interval bounds = corners[0];
    for (unsigned corner = 1; corner < corner_count; corner++) {
        bounds.low = wide_min(bounds.low, corners[corner].low);
        bounds.high = wide_max(bounds.high, corners[corner].high);
    }
    return bounds;
}

Interval poly_bounds(PolyMaker *maker, Poly p, const Wide *widths) {
    maker->terms_handled += (int64_t)p.count;
    Interval bounds = {p.constant, p.constant};
    bool is_linear = true;
    for (size_t i = 0; i < p.count; i++) {
        Wide reach = term_reach(&p.terms[i], widths, 0);
        widen(&bounds, reach);
        is_linear = is_linear && term_is_linear(&p.terms[i]);
    }
    if (is_linear || bounds.low > 0 || bounds.high < 0 || !wide_is_exact(bounds.low) ||
        !wide_is_exact(bounds.high)) {
        return bounds;
    }
    UnknownId chosen[MAX_CORNER_UNKNOWNS];
    int chosen_count = corner_unknowns(p, chosen);
    return chosen_count ? bounds_at_corners(maker, p, widths, chosen, chosen_count) : bounds;
}

Interval poly_slope(Poly p, UnknownId x, const Wide *widths) {
    Wide own = 0;
    Interval others = {0, 0};
    for (size_t i = 0; i < p.count; i++) {
        int power = term_power(&p.terms[i], x);
        if (power && term_is_linear(&p.terms[i])) {
            own = p.terms[i].coefficient;
        } else if (power) {
            widen(&others, wide_mul(power, term_reach(&p.terms[i], widths, x)));
        }
    }
    return (Interval){wide_add(others.low, own), wide_add(others.high, own)};
}
