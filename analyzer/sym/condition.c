/* Comparisons, `and`, `or` and `not`, in normal form. */
#include <stdlib.h>

#include "analyzer/sym/node.h"

static Sym decided_by_bounds(SymKind kind, Sym e) {
    Interval bounds = e->bounds;
    if (kind == SYM_NONNEGATIVE) {
        return bounds.low >= 0 || bounds.high < 0 ? sym_bool(e->pool, bounds.low >= 0) : NULL;
    }
    bool is_zero = bounds.low == 0 && bounds.high == 0;
    bool is_decided = is_zero || bounds.low > 0 || bounds.high < 0;
    return is_decided ? sym_bool(e->pool, is_zero == (kind == SYM_ZERO)) : NULL;
}

/* A factor of known sign says nothing more: W*H == W*4*(H // 4) is a question about H alone. */
static Sym without_signed_factors(Sym e) {
    if (sym_degree(e) < 2) {
        return e;
    }
    ArenaMark mark = arena_mark(e->pool->scratch);
    Syms factors = sym_factorize(e->pool->scratch, e);
    Sym kept = factors.items[0];
    for (size_t i = 1; i < factors.count; i++) {
        Sym factor = factors.items[i];
        if (factor->bounds.low <= 0) {
            kept = sym_times(kept, factor->bounds.high < 0 ? sym_int(e->pool, -1) : factor);
        }
    }
    arena_rewind(e->pool->scratch, mark);
    return kept;
}

/* -1 - e, which is nonnegative just where `e` is not. */
static Sym complement(Sym e) {
    return sym_add_scaled(sym_int(e->pool, -1), -1, e);
}

/* n // d + c >= 0 is n + c*d >= 0, and c - n // d >= 0 is the opposite of such a condition. */
static Sym without_lone_quotient(Sym e) {
    SymTerm first = e->terms[0];
    Wide constant = sym_constant_term(e);
    if (e->term_count != 1 + (size_t)(constant != 0) || first.factor_count != 1 ||
        first.factors[0]->kind != SYM_QUOTIENT || first.factors[0]->operands[1]->bounds.low < 1) {
        return e;
    }
    if (first.coefficient < 0) {
        return complement(without_lone_quotient(complement(e)));
    }
    return sym_add_scaled(first.factors[0]->operands[0], constant, first.factors[0]->operands[1]);
}

static Sym simpler_inequality(Sym e) {
    Sym simpler = without_signed_factors(e);
    if (simpler == e) {
        simpler = complement(without_signed_factors(complement(e)));
    }
    if (simpler == e) {
        simpler = sym_scale_down(e, sym_content(e));
    }
    return simpler == e ? without_lone_quotient(e) : simpler;
}

static Sym simpler_equation(Sym e) {
    Sym simpler = without_signed_factors(e);
    if (simpler != e) {
        return simpler;
    }
    Wide content = sym_content(e);
    if (wide_floor_mod(sym_constant_term(e), content) != 0) {
        return sym_int(e->pool, 1);
    }
    return sym_scale_down(e, e->terms[0].coefficient < 0 ? -content : content);
}

Sym sym_compare_with_zero(SymKind kind, Sym e) {
    for (size_t overflows = e->pool->overflows;;) {
        Sym decided = decided_by_bounds(kind, e);
        if (decided) {
            return decided;
        }
        Sym simpler = kind == SYM_NONNEGATIVE ? simpler_inequality(e) : simpler_equation(e);
        if (simpler == e || e->pool->overflows != overflows) {
            return sym_intern(e->pool, kind, &e, 1);
        }
        e = simpler;
    }
}

static Sym negation_of(Sym a) {
    SymPool *pool = a->pool;
    if (a->kind == SYM_NONNEGATIVE) {
        Sym opposite = complement(a->operands[0]);
        return sym_intern(pool, SYM_NONNEGATIVE, &opposite, 1);
    }
    if (a->kind == SYM_ZERO || a->kind == SYM_NONZERO) {
        return sym_intern(pool, a->kind == SYM_ZERO ? SYM_NONZERO : SYM_ZERO, a->operands, 1);
    }
    ArenaMark mark = arena_mark(pool->scratch);
    Sym *operands = ARENA_ARRAY(pool->scratch, Sym, a->operand_count);
    for (size_t i = 0; i < a->operand_count; i++) {
        operands[i] = sym_not(a->operands[i]);
    }
    Sym result =
        sym_junction(pool, a->kind == SYM_AND ? SYM_OR : SYM_AND, operands, a->operand_count);
    arena_rewind(pool->scratch, mark);
    return result;
}

Sym sym_not(Sym a) {
    if (a->negation) {
        return a->negation;
    }
    size_t overflows = a->pool->overflows;
    Sym negation = negation_of(a);
    /* An overflow is not remembered, so that the next caller is told of it too. */
    if (a->pool->overflows == overflows) {
        sym_mutable(a)->negation = negation;
        if (!negation->negation && !sym_is_constant(negation)) {
            sym_mutable(negation)->negation = a;
        }
    }
    return negation;
}

static int compare_ids(const void *left, const void *right) {
    uint32_t a = (*(const Sym *)left)->id;
    uint32_t b = (*(const Sym *)right)->id;
    return (a > b) - (a < b);
}

/* Sorts the operands and drops repeats. False if one of them settles the junction. */
static bool tidy_operands(Syms *operands, Sym settling) {
    size_t sorted = 1;
    while (sorted < operands->count &&
           operands->items[sorted - 1]->id <= operands->items[sorted]->id) {
        sorted++;
    }
    if (sorted < operands->count) {
        qsort(operands->items, operands->count, sizeof(Sym), compare_ids);
    }
    size_t kept = 0;
    for (size_t i = 0; i < operands->count; i++) {
        Sym operand = operands->items[i];
        if (operand == settling ||
            (operand->negation &&
             bsearch(&operand->negation, operands->items, kept, sizeof(Sym), compare_ids))) {
            return false;
        }
        if (kept == 0 || operands->items[kept - 1] != operand) {
            operands->items[kept++] = operand;
        }
    }
    operands->count = kept;
    return true;
}

Sym sym_junction(SymPool *pool, SymKind kind, const Sym *operands, size_t count) {
    ArenaMark mark = arena_mark(pool->scratch);
    size_t room = count;
    for (size_t i = 0; i < count; i++) {
        room += operands[i]->operand_count;
    }
    pool->work += (int64_t)room;
    Syms flat = {.items = ARENA_ARRAY(pool->scratch, Sym, room)};
    for (size_t i = 0; i < count; i++) {
        bool nested = operands[i]->kind == kind;
        for (size_t j = 0; j < (nested ? operands[i]->operand_count : 1); j++) {
            flat.items[flat.count++] = nested ? operands[i]->operands[j] : operands[i];
        }
    }
    Sym result = sym_bool(pool, kind == SYM_OR);
    if (tidy_operands(&flat, result)) {
        result = flat.count == 1 ? flat.items[0] : sym_intern(pool, kind, flat.items, flat.count);
    }
    arena_rewind(pool->scratch, mark);
    return result;
}

Syms sym_conjuncts(Arena *arena, Sym condition) {
    Syms conjuncts = {0};
    for (size_t i = 0; i < (condition->kind == SYM_AND ? condition->operand_count : 1); i++) {
        VEC_PUSH(arena, conjuncts, condition->kind == SYM_AND ? condition->operands[i] : condition);
    }
    return conjuncts;
}

Sym sym_with_index_ranges(Sym condition, Syms atoms) {
    for (size_t i = 0; i < atoms.count; i++) {
        Sym atom = atoms.items[i];
        if (atom->kind == SYM_INDEX) {
            Sym room = complement(sym_add_scaled(atom, -1, atom->operands[0]));
            condition = sym_and(condition, sym_compare_with_zero(SYM_NONNEGATIVE, room));
        }
    }
    return condition;
}

Sym sym_and(Sym a, Sym b) {
    if (sym_is_constant(a) || sym_is_constant(b)) {
        return sym_is_true(a) || sym_is_false(b) ? b : a;
    }
    return sym_junction(a->pool, SYM_AND, (Sym[]){a, b}, 2);
}

Sym sym_or(Sym a, Sym b) {
    if (sym_is_constant(a) || sym_is_constant(b)) {
        return sym_is_false(a) || sym_is_true(b) ? b : a;
    }
    return sym_junction(a->pool, SYM_OR, (Sym[]){a, b}, 2);
}

Sym sym_eq(Sym a, Sym b) {
    if (sym_is_constant(a) && sym_is_constant(b)) {
        return sym_bool(a->pool, a == b);
    }
    return sym_compare_with_zero(SYM_ZERO, sym_add_scaled(a, -1, b));
}

Sym sym_ge(Sym a, Sym b) {
    if (sym_is_constant(a) && sym_is_constant(b) && wide_is_exact(sym_value(b))) {
        return sym_bool(a->pool, sym_value(a) >= sym_value(b));
    }
    Sym result = sym_compare_with_zero(SYM_NONNEGATIVE, sym_add_scaled(a, -1, b));
    if (!sym_is_constant(result) && !result->has_index && result->spelling.kind == SPELT_PLAINLY) {
        sym_mutable(result)->spelling = (Spelling){SPELT_AT_LEAST, a, b};
        sym_mutable(sym_not(result))->spelling = (Spelling){SPELT_BELOW, a, b};
    }
    return result;
}

Sym sym_ne(Sym a, Sym b) {
    return sym_not(sym_eq(a, b));
}

Sym sym_lt(Sym a, Sym b) {
    return sym_not(sym_ge(a, b));
}

Sym sym_le(Sym a, Sym b) {
    return sym_ge(b, a);
}

Sym sym_gt(Sym a, Sym b) {
    return sym_lt(b, a);
}

Sym sym_eq_int(Sym a, Wide b) {
    return sym_eq(a, sym_int(a->pool, b));
}

Sym sym_ne_int(Sym a, Wide b) {
    return sym_ne(a, sym_int(a->pool, b));
}

Sym sym_lt_int(Sym a, Wide b) {
    return sym_lt(a, sym_int(a->pool, b));
}

Sym sym_le_int(Sym a, Wide b) {
    return sym_le(a, sym_int(a->pool, b));
}

Sym sym_gt_int(Sym a, Wide b) {
    return sym_gt(a, sym_int(a->pool, b));
}

Sym sym_ge_int(Sym a, Wide b) {
    return sym_ge(a, sym_int(a->pool, b));
}

Sym sym_in_range(Sym a, Sym count) {
    return sym_and(sym_ge_int(a, 0), sym_lt(a, count));
}
