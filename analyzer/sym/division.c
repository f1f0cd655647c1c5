/* Quotients and remainders in normal form. */
#include <string.h>

#include "analyzer/sym/node.h"

static Sym quotient_atom(Sym dividend, Sym divisor) {
    Sym operands[] = {dividend, divisor};
    Sym atom = sym_intern(dividend->pool, SYM_QUOTIENT, operands, 2);
    bool is_fixed = atom->bounds.low == atom->bounds.high;
    return is_fixed ? sym_int(atom->pool, atom->bounds.low) : atom;
}

/* The terms of `e` whose coefficients are multiples of the divisor, and as much of the constant. */
static Sym multiples_in(Sym e, Wide divisor) {
    ArenaMark mark = arena_mark(e->pool->scratch);
    SymTerm *terms = arena_copy(e->pool->scratch, e->terms, e->term_count * sizeof *terms);
    for (size_t i = 0; i < e->term_count; i++) {
        Wide excess = wide_floor_mod(terms[i].coefficient, divisor);
        terms[i].coefficient -= terms[i].factor_count && excess ? terms[i].coefficient : excess;
    }
    Sym multiples = sym_from_terms(e->pool, terms, e->term_count);
    arena_rewind(e->pool->scratch, mark);
    return multiples;
}

/* The atoms that this makes have a positive leading coefficient, a constant in [0, divisor), and no
 * factor in common with the divisor, so that one quotient written in two ways is one atom. */
static Sym divide_by_constant(Sym a, Wide divisor) {
    SymPool *pool = a->pool;
    Sym zero = sym_int(pool, 0);
    if (divisor < 0) {
        return divide_by_constant(sym_add_scaled(zero, -1, a), -divisor);
    }
    Sym multiples = multiples_in(a, divisor);
    Sym whole = sym_scale_down(multiples, divisor);
    Sym rest = sym_add_scaled(a, -1, multiples);
    if (sym_is_constant(rest)) {
        return whole;
    }
    if (rest->terms[0].coefficient < 0) {
        Sym mirrored = sym_add_scaled(sym_int(pool, divisor - 1), -1, rest);
        return sym_add_scaled(whole, -1, divide_by_constant(mirrored, divisor));
    }
    Wide common = wide_gcd(sym_content(rest), divisor);
    rest = sym_scale_down(rest, common);
    divisor /= common;

    Wide constant = sym_constant_term(rest);
    Sym inner = sym_add_scaled(rest, -1, sym_int(pool, constant));
    if (inner->kind == SYM_QUOTIENT && sym_is_constant(inner->operands[1]) &&
        wide_fits_int64(wide_mul(divisor, sym_value(inner->operands[1])))) {
        Sym dividend = sym_add_scaled(inner->operands[0], constant, inner->operands[1]);
        Sym merged = divide_by_constant(dividend, divisor * sym_value(inner->operands[1]));
        return sym_add_scaled(whole, 1, merged);
    }
    return sym_add_scaled(whole, 1, quotient_atom(rest, sym_int(pool, divisor)));
}

/* Whether a / b is the same fraction everywhere, as it is for the half that rounding adds. */
static bool are_proportional(Sym a, Sym b) {
    bool alike = a->term_count == b->term_count;
    for (size_t i = 0; alike && i < a->term_count; i++) {
        Wide product = wide_mul(a->terms[i].coefficient, b->terms[0].coefficient);
        alike = sym_compare_terms(&a->terms[i], &b->terms[i]) == 0 && wide_is_exact(product) &&
                product == wide_mul(b->terms[i].coefficient, a->terms[0].coefficient);
    }
    return alike;
}

static Sym divide_by_formula(Sym a, Sym b) {
    Divided division = sym_long_division(a, b);
    if (division.rest->term_count > a->term_count) {
        division = (Divided){sym_int(a->pool, 0), a};
    }
    Sym rest = division.rest;
    bool is_small = rest->bounds.low >= 0 && sym_add_scaled(b, -1, rest)->bounds.low > 0;
    if (rest->term_count == 0 || is_small) {
        return division.whole;
    }
    if (are_proportional(rest, b)) {
        Wide times = wide_floor_div(rest->terms[0].coefficient, b->terms[0].coefficient);
        return sym_add_scaled(division.whole, 1, sym_int(a->pool, times));
    }
    Wide common = wide_gcd(wide_gcd(sym_content(rest), sym_constant_term(rest)),
                           wide_gcd(sym_content(b), sym_constant_term(b)));
    return sym_add_scaled(division.whole, 1,
                          quotient_atom(sym_scale_down(rest, common), sym_scale_down(b, common)));
}

static Sym quotient(Sym a, Sym b) {
    if (!sym_is_constant(b)) {
        return divide_by_formula(a, b);
    }
    if (!wide_is_exact(sym_value(b)) || !wide_is_exact(sym_constant_term(a))) {
        return sym_overflow(a->pool);
    }
    if (sym_is_int(b, 0)) {
        return b;
    }
    return sym_is_constant(a) ? sym_int(a->pool, wide_floor_div(sym_value(a), sym_value(b)))
                              : divide_by_constant(a, sym_value(b));
}

/* Remembers `a` as the dividend to show when the quotient's remainder is printed. */
static void note_dividend(Sym result, Sym a, Sym b) {
    for (size_t i = 0; i < result->term_count && result->terms[i].factor_count; i++) {
        Sym atom = result->terms[i].factors[0];
        if (atom->kind != SYM_QUOTIENT || atom->written_dividend || a->has_index ||
            a->variables != atom->operands[0]->variables ||
            sym_constant_term(atom->operands[0]) == 0) {
            continue;
        }
        Sym scale = sym_exact_div(b, atom->operands[1]);
        if (scale && sym_is_constant(scale) && sym_value(scale) > 0 &&
            sym_exact_div(sym_add_scaled(a, -sym_value(scale), atom->operands[0]), b)) {
            sym_mutable(atom)->written_dividend = a;
            sym_mutable(atom)->written_scale = sym_value(scale);
        }
    }
}

Sym sym_floor_div(Sym a, Sym b) {
    Sym result = quotient(a, b);
    note_dividend(result, a, b);
    return sym_spelt(result, SPELT_QUOTIENT, a, b);
}

Sym sym_ceil_div(Sym a, Sym b) {
    Sym zero = sym_int(a->pool, 0);
    Sym result = sym_add_scaled(zero, -1, quotient(sym_add_scaled(zero, -1, a), b));
    return sym_spelt(result, SPELT_CEILING, a, b);
}

Sym sym_mod(Sym a, Sym b) {
    if (sym_is_int(b, 0)) {
        return b;
    }
    Sym rest = sym_add_scaled(a, -1, sym_times(b, sym_floor_div(a, b)));
    return sym_spelt(rest, SPELT_REMAINDER, a, b);
}

static size_t variable_terms(Sym e) {
    return e->term_count - (sym_constant_term(e) != 0);
}

static Wide coefficient_in(Sym e, SymTerm like) {
    for (size_t i = 0; i < e->term_count; i++) {
        if (e->terms[i].factor_count == like.factor_count &&
            memcmp(e->terms[i].factors, like.factors, like.factor_count * sizeof(Sym)) == 0) {
            return e->terms[i].coefficient;
        }
    }
    return 0;
}

/* How many fewer terms e - scale * part has than `e`, the constant aside. Counting them before the
 * difference is made matters: making it looks for remainders in it too. */
static int terms_saved(Sym e, Wide scale, Sym part) {
    int saved = 0;
    for (size_t i = 0; i < variable_terms(part); i++) {
        e->pool->work += (int64_t)e->term_count / 8;
        Wide present = coefficient_in(e, part->terms[i]);
        saved += (present == wide_mul(scale, part->terms[i].coefficient)) - (present == 0);
    }
    return saved;
}

static bool remainder_with(Sym e, SymTerm term, Sym atom, RemainderForm *form) {
    Sym dividend = atom->operands[0];
    Sym divisor = atom->operands[1];
    if (term.factor_count != sym_degree(divisor) + 1) {
        return false;
    }
    Sym multiple = sym_times(divisor, atom);
    Sym times = multiple->term_count ? sym_divide_terms(e->pool, term, multiple->terms[0]) : NULL;
    if (!times || terms_saved(e, sym_value(times), multiple) < 1 ||
        terms_saved(e, -sym_value(times), dividend) < 1) {
        return false;
    }
    Sym remainder = sym_add_scaled(dividend, -1, multiple);
    if (terms_saved(e, -sym_value(times), remainder) < 2) {
        return false;
    }
    *form =
        (RemainderForm){-sym_value(times), atom, sym_add_scaled(e, sym_value(times), remainder)};
    return true;
}

bool sym_find_remainder(Sym e, RemainderForm *form) {
    size_t overflows = e->pool->overflows;
    bool found = false;
    for (size_t i = 0; variable_terms(e) > 1 && i < e->term_count && !found; i++) {
        for (size_t j = 0; j < e->terms[i].factor_count && !found; j++) {
            Sym atom = e->terms[i].factors[j];
            found = atom->kind == SYM_QUOTIENT && remainder_with(e, e->terms[i], atom, form);
        }
    }
    found = found && e->pool->overflows == overflows;
    e->pool->overflows = overflows;
    return found;
}
