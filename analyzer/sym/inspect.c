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

size_t sym_degree(Sym e) {
    return e->term_count ? e->terms[0].factor_count : 0;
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

bool sym_any_mentions(const Sym *items, size_t count, Sym atom) {
    for (size_t i = 0; i < count; i++) {
        if (sym_mentions(items[i], atom)) {
            return true;
        }
    }
    return false;
}

bool sym_mentions(Sym e, Sym atom) {
    if (e == atom || !sym_may_mention(e, atom)) {
        return e == atom;
    }
    for (size_t i = 0; e->kind == SYM_SUM && i < e->term_count; i++) {
        if (sym_any_mentions(e->terms[i].factors, e->terms[i].factor_count, atom)) {
            return true;
        }
    }
    return sym_any_mentions(e->operands, e->operand_count, atom);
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
