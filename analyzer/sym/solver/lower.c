/* Gives each atom an unknown, and the constraints that define it: n // d is q in n = d*q + r. */
#include "analyzer/sym/solver/system.h"

static Poly minus(Lowering *lowering, Poly a, Poly b) {
    return poly_combine(lowering->system->maker, 1, a, -1, b);
}

static Constraint at_least(Lowering *lowering, Poly a, Poly b) {
    return constraint_on(IS_NONNEGATIVE, minus(lowering, a, b));
}

static Constraint equal(Lowering *lowering, Poly a, Poly b) {
    return constraint_on(IS_ZERO, minus(lowering, a, b));
}

static Constraint join(Lowering *lowering, Relation relation, Constraint a, Constraint b) {
    return constraint_joining(lowering->system->maker, relation, (Constraint[]){a, b}, 2);
}

static Constraint between(Lowering *lowering, Poly low, Poly value, Poly high) {
    return join(lowering, ALL_OF, at_least(lowering, value, low), at_least(lowering, high, value));
}

static Constraint define_quotient(Lowering *lowering, Sym atom, Poly quotient) {
    PolyMaker *maker = lowering->system->maker;
    Poly dividend = lower_integer(lowering, sym_operand(atom, 0));
    Poly divisor = lower_integer(lowering, sym_operand(atom, 1));
    Interval range = sym_bounds(sym_operand(atom, 1));
    lowering->system->divisors = set_union(lowering->system->divisors, divisor.unknowns);
    Poly zero = poly_constant(0);
    Poly rest = minus(lowering, dividend, poly_multiply(maker, divisor, quotient));
    if (range.low > 0) {
        Poly remainder = system_add_unknown(lowering->system, (Interval){0, range.high - 1});
        return join(lowering, ALL_OF, equal(lowering, rest, remainder),
                    at_least(lowering, poly_plus(divisor, -1), remainder));
    }
    Constraint cases[] = {
        between(lowering, zero, rest, poly_plus(divisor, -1)),
        between(lowering, poly_plus(divisor, 1), rest, zero),
        join(lowering, ALL_OF, equal(lowering, divisor, zero), equal(lowering, quotient, zero)),
    };
    return constraint_joining(maker, ANY_OF, cases, COUNT_OF(cases));
}

static Constraint define_choice(Lowering *lowering, Sym atom, Poly value) {
    size_t count = sym_operand_count(atom);
    Poly first = lower_integer(lowering, sym_operand(atom, count - 2));
    Poly second = lower_integer(lowering, sym_operand(atom, count - 1));
    Constraint takes_first;
    if (sym_kind(atom) == SYM_SELECT) {
        takes_first = lower_condition(lowering, sym_operand(atom, 0));
    } else if (sym_kind(atom) == SYM_MAX) {
        takes_first = at_least(lowering, first, second);
    } else {
        takes_first = at_least(lowering, second, first);
    }
    Constraint takes_second = constraint_negated(lowering->system->maker, &takes_first);
    return join(lowering, ANY_OF,
                join(lowering, ALL_OF, takes_first, equal(lowering, value, first)),
                join(lowering, ALL_OF, takes_second, equal(lowering, value, second)));
}

static Constraint define(Lowering *lowering, Sym atom, Poly value) {
    PolyMaker *maker = lowering->system->maker;
    switch (sym_kind(atom)) {
    case SYM_INDEX:
        return at_least(lowering, lower_integer(lowering, sym_operand(atom, 0)),
                        poly_plus(value, 1));
    case SYM_QUOTIENT:
        return define_quotient(lowering, atom, value);
    case SYM_ISQRT: {
        Poly square = poly_multiply(maker, value, value);
        return between(lowering, square, lower_integer(lowering, sym_operand(atom, 0)),
                       poly_combine(maker, 1, square, 2, value));
    }
    default:
        return define_choice(lowering, atom, value);
    }
}

static Poly lower_atom(Lowering *lowering, Sym atom) {
    for (size_t i = 0; i < lowering->atoms.count; i++) {
        if (lowering->atoms.items[i].atom == atom) {
            return lowering->atoms.items[i].value;
        }
    }
    System *system = lowering->system;
    Poly value = system_add_unknown(system, sym_bounds(atom));
    if (system->maker->overflowed) {
        return value;
    }
    VEC_PUSH(system->maker->arena, lowering->atoms, (Lowered){atom, value});
    if (sym_kind(atom) != SYM_SIZE) {
        system_require(system, define(lowering, atom, value));
    }
    return value;
}

Poly lower_integer(Lowering *lowering, Sym e) {
    PolyMaker *maker = lowering->system->maker;
    Wide constant = 0;
    VEC(Term) terms = {0};
    for (size_t i = 0; i < sym_term_count(e) && !maker->overflowed; i++) {
        SymTerm term = sym_term(e, i);
        Poly product = poly_constant(1);
        for (size_t j = 0; j < term.factor_count; j++) {
            Poly factor = lower_atom(lowering, term.factors[j]);
            product = j ? poly_multiply(maker, product, factor) : factor;
        }
        constant = wide_add(constant, wide_mul(term.coefficient, product.constant));
        for (size_t j = 0; j < product.count; j++) {
            Wide coefficient = wide_mul(term.coefficient, product.terms[j].coefficient);
            VEC_PUSH(maker->arena, terms, (Term){coefficient, product.terms[j].monomial});
        }
        maker->overflowed |= maker->terms_handled > lowering->stop_at;
    }
    return poly_from_terms(maker, constant, terms.items, terms.count);
}

static Relation relation_of(SymKind kind) {
    if (kind == SYM_ZERO) {
        return IS_ZERO;
    }
    return kind == SYM_NONZERO ? IS_NONZERO : IS_NONNEGATIVE;
}

Constraint lower_condition(Lowering *lowering, Sym condition) {
    SymKind kind = sym_kind(condition);
    if (kind != SYM_AND && kind != SYM_OR) {
        Relation relation = relation_of(kind);
        return constraint_on(relation, lower_integer(lowering, sym_operand(condition, 0)));
    }
    PolyMaker *maker = lowering->system->maker;
    size_t count = sym_operand_count(condition);
    Constraint *parts = ARENA_ARRAY(maker->arena, Constraint, count);
    for (size_t i = 0; i < count; i++) {
        parts[i] = lower_condition(lowering, sym_operand(condition, i));
    }
    return constraint_joining(maker, kind == SYM_AND ? ALL_OF : ANY_OF, parts, count);
}
