/* Makes expressions from others by putting values in for their atoms. */
#include "analyzer/sym/node.h"

bool sym_linear_in(Sym e, Sym variable, Sym *coefficient, Sym *rest) {
    Sym with = sym_int(e->pool, 0);
    for (size_t i = 0; i < e->term_count; i++) {
        if (sym_any_mentions(e->terms[i].factors, e->terms[i].factor_count, variable)) {
            with = sym_add_scaled(with, 1, sym_from_term(e->pool, e->terms[i]));
        }
    }
    *coefficient = sym_exact_div(with, variable);
    *rest = sym_add_scaled(e, -1, with);
    return *coefficient && !sym_mentions(*coefficient, variable);
}

typedef struct {
    const Sym *from, *to;
    size_t count;
} Replacement;

static Sym substitute(Sym e, const Replacement *substitution);

static Sym substitute_in_sum(Sym e, const Replacement *substitution) {
    Sym sum = sym_int(e->pool, 0);
    for (size_t i = 0; i < e->term_count; i++) {
        Sym product = sym_int(e->pool, 1);
        for (size_t j = 0; j < e->terms[i].factor_count; j++) {
            product = sym_times(product, substitute(e->terms[i].factors[j], substitution));
        }
        sum = sym_add_scaled(sum, e->terms[i].coefficient, product);
    }
    return sum;
}

static Sym rebuild(Sym e, const Sym *operands) {
    switch (e->kind) {
    case SYM_QUOTIENT:
        return sym_floor_div(operands[0], operands[1]);
    case SYM_MIN:
        return sym_min(operands[0], operands[1]);
    case SYM_MAX:
        return sym_max(operands[0], operands[1]);
    case SYM_ISQRT:
        return sym_isqrt(operands[0]);
    case SYM_SELECT:
        return sym_select(operands[0], operands[1], operands[2]);
    case SYM_AND:
    case SYM_OR:
        return sym_junction(e->pool, e->kind, operands, e->operand_count);
    default:
        return sym_compare_with_zero(e->kind, operands[0]);
    }
}

static Sym substitute(Sym e, const Replacement *substitution) {
    bool affected = false;
    for (size_t i = 0; i < substitution->count; i++) {
        if (e == substitution->from[i]) {
            return substitution->to[i];
        }
        affected = affected || sym_may_mention(e, substitution->from[i]);
    }
    /* An index keeps its identity: its extent is not rewritten. */
    if (!affected || e->kind == SYM_SIZE || e->kind == SYM_INDEX) {
        return e;
    }
    if (e->kind == SYM_SUM) {
        return substitute_in_sum(e, substitution);
    }
    ArenaMark mark = arena_mark(e->pool->scratch);
    Sym *operands = ARENA_ARRAY(e->pool->scratch, Sym, e->operand_count);
    for (size_t i = 0; i < e->operand_count; i++) {
        operands[i] = substitute(e->operands[i], substitution);
    }
    Sym result = rebuild(e, operands);
    arena_rewind(e->pool->scratch, mark);
    return result;
}

Sym sym_substitute(Sym e, const Sym *from, const Sym *to, size_t count) {
    return substitute(e, &(Replacement){from, to, count});
}

/* Solves `zero == 0` for its term at `at`. In H = 4 * (H // 4), the quotient is left as it is. */
static bool solve_for_term(Sym zero, size_t at, SymRewrite *rewrite) {
    SymTerm term = zero->terms[at];
    if (term.factor_count != 1 || wide_abs(term.coefficient) != 1) {
        return false;
    }
    Sym atom = term.factors[0];
    Sym value = sym_add_scaled(atom, -term.coefficient, zero);
    *rewrite = (SymRewrite){{atom}, {value}, 1};
    for (size_t i = 0; i < value->term_count; i++) {
        for (size_t j = 0; j < value->terms[i].factor_count; j++) {
            Sym other = value->terms[i].factors[j];
            if (!sym_mentions(other, atom)) {
                continue;
            }
            if (other == atom || rewrite->count == COUNT_OF(rewrite->from)) {
                return false;
            }
            rewrite->from[rewrite->count] = other;
            rewrite->to[rewrite->count++] = other;
        }
    }
    return true;
}

bool sym_solve(Sym zero, SymRewrite *rewrite) {
    for (size_t at = zero->term_count; at-- > 0;) {
        if (solve_for_term(zero, at, rewrite)) {
            return true;
        }
    }
    return false;
}
