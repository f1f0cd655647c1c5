/* Polynomials in the solver's own unknowns, each of which runs from 0 to its width. */
#ifndef MULLION_SYM_SOLVER_POLY_H
#define MULLION_SYM_SOLVER_POLY_H

#include "analyzer/sym/sym.h"

enum {
    MAX_UNKNOWNS = 128, /* numbered from 1 */
    MAX_DEGREE = 15
};

typedef uint8_t UnknownId;

/* Unknowns in descending order, then zeros. */
typedef union {
    UnknownId factors[MAX_DEGREE + 1];
    uint64_t words[2];
} Monomial;

typedef struct {
    Wide coefficient;
    Monomial monomial;
} Term;

typedef struct {
    uint64_t words[MAX_UNKNOWNS / 64];
} UnknownSet;

typedef struct {
    Wide constant;
    const Term *terms; /* in one fixed order; none is constant or zero */
    size_t count;
    UnknownSet unknowns;
} Poly;

/* Where polynomials are made. */
typedef struct {
    Arena *arena;
    bool overflowed;       /* some result was too large, so no answer can be given */
    int64_t terms_handled; /* the measure of work */
} PolyMaker;

static inline bool set_has(UnknownSet set, UnknownId x) {
    return set.words[x / 64] >> (x % 64) & 1;
}

static inline UnknownSet set_union(UnknownSet a, UnknownSet b) {
    return (UnknownSet){{a.words[0] | b.words[0], a.words[1] | b.words[1]}};
}

static inline UnknownSet set_with(UnknownSet set, UnknownId x) {
    set.words[x / 64] |= (uint64_t)1 << (x % 64);
    return set;
}

/* Removes and returns the lowest member, or 0: `for (Unknown x; (x = set_take(&left));)`. */
static inline UnknownId set_take(UnknownSet *set) {
    int word = set->words[0] == 0;
    if (set->words[word] == 0) {
        return 0;
    }
    int bit = __builtin_ctzll(set->words[word]);
    set->words[word] &= set->words[word] - 1;
    return (UnknownId)(64 * word + bit);
}

static inline bool term_is_linear(const Term *term) {
    return term->monomial.factors[1] == 0;
}

static inline bool monomial_equal(const Monomial *a, const Monomial *b) {
    return a->words[0] == b->words[0] && a->words[1] == b->words[1];
}

int term_power(const Term *term, UnknownId x);

/* The term with each unknown at its width, leaving out one factor of `except` (or 0). */
Wide term_reach(const Term *term, const Wide *widths, UnknownId except);

Poly poly_constant(Wide value);
Poly poly_unknown(PolyMaker *maker, UnknownId x);
Poly poly_from_terms(PolyMaker *maker, Wide constant, Term *terms, size_t count);
Poly poly_plus(Poly a, Wide constant);
Poly poly_combine(PolyMaker *maker, Wide scale_a, Poly a, Wide scale_b, Poly b);
Poly poly_negate(PolyMaker *maker, Poly a);
Poly poly_multiply(PolyMaker *maker, Poly a, Poly b);
Poly poly_substitute(PolyMaker *maker, Poly p, UnknownId x, Poly value);

/* The greatest common divisor of the terms' coefficients. */
Wide poly_content(Poly p);

/* Divides by a divisor of the content, and rounds the constant down. */
Poly poly_scale_down(PolyMaker *maker, Poly p, Wide divisor);

/* 1 if the terms are the same, -1 if they are opposite, else 0. */
int poly_parallel(Poly a, Poly b);
Wide poly_evaluate(Poly p, const Wide *values);

/* An interval that holds every value of `p`. */
Interval poly_bounds(PolyMaker *maker, Poly p, const Wide *widths);

/* An interval that holds p(x + 1) - p(x). */
Interval poly_slope(Poly p, UnknownId x, const Wide *widths);

#endif
