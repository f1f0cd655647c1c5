/* Reading expressions: their parts, their value at a point, and substitution. */
#include <string.h>

#include "analyzer/sym/node.h"

SymKind sym_kind(Sym e) {
    return e->kind;
}

size_t sym_operand_count(Sym e) {
    return e->operand_count;
}

Sym sym_operand(Sym e, size_t i) {
    return e->operands[i];
}

size_t sym_term_count(Sym e) {
    return e->term_count;
}

SymTerm sym_term(Sym e, size_t i) {
    return e->terms[i];
}

bool sym_is_constant(Sym e) {
    return e->variables == 0;
}

bool sym_is_int(Sym e, Wide value) {
    return e->kind == SYM_SUM && sym_is_constant(e) && e->bounds.low == value;
}

bool sym_is_true(Sym condition) {
    return condition == condition->pool->truth[true];
}

bool sym_is_false(Sym condition) {
    return condition == condition->pool->truth[false];
}

Wide sym_value(Sym constant) {
    return constant->bounds.low;
}

Interval sym_bounds(Sym e) {
    return e->bounds;
}

bool sym_has_index(Sym e) {
    return e->has_index;
}

bool sym_has_size(Sym e) {
    return e->has_size;
}

static bool may_mention(Sym e, Sym atom) {
    return e->id >= atom->id && (e->variables & atom->variables) == atom->variables;
}

static bool any_mentions(const Sym *items, size_t count, Sym atom) {
    for (size_t i = 0; i < count; i++) {
        if (sym_mentions(items[i], atom)) {
            return true;
        }
    }
    return false;
}

bool sym_mentions(Sym e, Sym atom) {
    if (e == atom || !may_mention(e, atom)) {
        return e == atom;
    }
    for (size_t i = 0; e->kind == SYM_SUM && i < e->term_count; i++) {
        if (any_mentions(e->terms[i].factors, e->terms[i].factor_count, atom)) {
            return true;
        }
    }
    return any_mentions(e->operands, e->operand_count, atom);
}

void sym_gather_atoms(Arena *arena, Sym e, Syms *atoms) {
    e->pool->work += 1 + (int64_t)atoms->count / 16;
    if (e->kind != SYM_SUM && e->kind < SYM_NONNEGATIVE) {
        size_t at = 0;
        while (at < atoms->count && atoms->items[at]->id < e->id) {
            at++;
        }
        if (at < atoms->count && atoms->items[at] == e) {
            return;
        }
        VEC_PUSH(arena, *atoms, e);
        memmove(atoms->items + at + 1, atoms->items + at, (atoms->count - at - 1) * sizeof(Sym));
        atoms->items[at] = e;
    }
    for (size_t i = 0; i < e->operand_count; i++) {
        sym_gather_atoms(arena, e->operands[i], atoms);
    }
    for (size_t i = 0; e->kind == SYM_SUM && i < e->term_count; i++) {
        for (size_t j = 0; j < e->terms[i].factor_count; j++) {
            sym_gather_atoms(arena, e->terms[i].factors[j], atoms);
        }
    }
}

Syms sym_atoms(Arena *arena, Sym e) {
    Syms atoms = {0};
    sym_gather_atoms(arena, e, &atoms);
    return atoms;
}

bool sym_linear_in(Sym e, Sym variable, Sym *coefficient, Sym *rest) {
    Sym with = sym_int(e->pool, 0);
    for (size_t i = 0; i < e->term_count; i++) {
        if (any_mentions(e->terms[i].factors, e->terms[i].factor_count, variable)) {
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
} Substitution;

static Sym substitute(Sym e, const Substitution *substitution);

static Sym substitute_in_sum(Sym e, const Substitution *substitution) {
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

static Sym substitute(Sym e, const Substitution *substitution) {
    bool affected = false;
    for (size_t i = 0; i < substitution->count; i++) {
        if (e == substitution->from[i]) {
            return substitution->to[i];
        }
        affected = affected || may_mention(e, substitution->from[i]);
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
    return substitute(e, &(Substitution){from, to, count});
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

static Wide evaluate_sum(Sym e, Point point) {
    Wide sum = 0;
    for (size_t i = 0; i < e->term_count; i++) {
        Wide product = e->terms[i].coefficient;
        for (size_t j = 0; j < e->terms[i].factor_count; j++) {
            product = wide_mul(product, sym_evaluate(e->terms[i].factors[j], point));
        }
        sum = wide_add(sum, product);
    }
    return sum;
}

static Wide evaluate_junction(Sym e, Point point) {
    Wide deciding = e->kind == SYM_OR;
    for (size_t i = 0; i < e->operand_count; i++) {
        if (sym_evaluate(e->operands[i], point) == deciding) {
            return deciding;
        }
    }
    return !deciding;
}

static Wide evaluate_operation(Sym e, Point point) {
    Wide first = sym_evaluate(e->operands[0], point);
    switch (e->kind) {
    case SYM_QUOTIENT: {
        Wide divisor = sym_evaluate(e->operands[1], point);
        return divisor ? wide_floor_div(first, divisor) : 0;
    }
    case SYM_MIN:
        return wide_min(first, sym_evaluate(e->operands[1], point));
    case SYM_MAX:
        return wide_max(first, sym_evaluate(e->operands[1], point));
    case SYM_ISQRT:
        return wide_isqrt(first);
    case SYM_SELECT:
        return sym_evaluate(e->operands[first ? 1 : 2], point);
    case SYM_NONNEGATIVE:
        return first >= 0;
    default:
        return (first == 0) == (e->kind == SYM_ZERO);
    }
}

Wide sym_evaluate(Sym e, Point point) {
    switch (e->kind) {
    case SYM_SUM:
        return evaluate_sum(e, point);
    case SYM_SIZE:
        return e->number < point.count ? point.values[e->number] / e->multiple_of : e->bounds.low;
    case SYM_INDEX:
        return e->number < point.count ? point.values[e->number] : 0;
    case SYM_AND:
    case SYM_OR:
        return evaluate_junction(e, point);
    default:
        return evaluate_operation(e, point);
    }
}

Sym sym_atom_around(Sym e, Sym index) {
    for (size_t i = 0; i < e->term_count; i++) {
        for (size_t k = 0; k < e->terms[i].factor_count; k++) {
            Sym atom = e->terms[i].factors[k];
            if (atom != index && sym_mentions(atom, index)) {
                return atom;
            }
        }
    }
    return NULL;
}

size_t sym_variable_number(Sym variable) {
    return variable->number;
}

size_t sym_variable_count(const SymPool *pool) {
    return pool->variable_count;
}
