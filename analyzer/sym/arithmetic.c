/* Sums and products in normal form, and the atoms min, max, isqrt and select. */
#include <stdlib.h>

#include "analyzer/sym/node.h"

enum {
    MAX_PRODUCT_TERMS = 16384,
    MAX_KNOWN_FACTORS = 64
};

int sym_compare_terms(const void *left, const void *right) {
    const SymTerm *a = left;
    const SymTerm *b = right;
    if (a->factor_count != b->factor_count) {
        return a->factor_count > b->factor_count ? -1 : 1;
    }
    for (size_t i = 0; i < a->factor_count; i++) {
        if (a->factors[i] != b->factors[i]) {
            return a->factors[i]->id < b->factors[i]->id ? -1 : 1;
        }
    }
    return 0;
}

Sym sym_from_terms(SymPool *pool, SymTerm *terms, size_t count) {
    pool->work += 2 * (int64_t)count;
    if (count > 1) {
        qsort(terms, count, sizeof *terms, sym_compare_terms);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count;) {
        SymTerm sum = terms[i++];
        while (i < count && sym_compare_terms(&sum, &terms[i]) == 0) {
            sum.coefficient = wide_add(sum.coefficient, terms[i++].coefficient);
        }
        if (sum.coefficient != 0) {
            terms[kept++] = sum;
        }
    }
    return sym_intern_terms(pool, terms, kept);
}

Sym sym_from_term(SymPool *pool, SymTerm term) {
    Sym product = sym_int(pool, term.coefficient);
    for (size_t i = 0; i < term.factor_count; i++) {
        product = sym_times(product, term.factors[i]);
    }
    return product;
}

Sym sym_add_scaled(Sym a, Wide scale, Sym b) {
    SymPool *pool = a->pool;
    if (sym_is_constant(a) && sym_is_constant(b)) {
        return sym_int(pool, wide_add(sym_value(a), wide_mul(scale, sym_value(b))));
    }
    ArenaMark mark = arena_mark(pool->scratch);
    SymTerm *terms = ARENA_ARRAY(pool->scratch, SymTerm, a->term_count + b->term_count);
    size_t count = 0;
    for (size_t i = 0; i < a->term_count; i++) {
        terms[count++] = a->terms[i];
    }
    for (size_t i = 0; i < b->term_count; i++) {
        terms[count] = b->terms[i];
        terms[count++].coefficient = wide_mul(scale, b->terms[i].coefficient);
    }
    Sym sum = sym_from_terms(pool, terms, count);
    arena_rewind(pool->scratch, mark);
    return sum;
}

SymTerm sym_multiply_terms(Arena *arena, SymTerm a, SymTerm b) {
    size_t count = a.factor_count + b.factor_count;
    Sym *factors = ARENA_ARRAY(arena, Sym, count);
    for (size_t i = 0, j = 0; i + j < count;) {
        bool from_a =
            j == b.factor_count || (i < a.factor_count && a.factors[i]->id <= b.factors[j]->id);
        factors[i + j] = from_a ? a.factors[i] : b.factors[j];
        i += from_a;
        j += !from_a;
    }
    return (SymTerm){wide_mul(a.coefficient, b.coefficient), factors, count};
}

Sym sym_times(Sym a, Sym b) {
    SymPool *pool = a->pool;
    if (sym_is_constant(a) && sym_is_constant(b)) {
        return sym_int(pool, wide_mul(sym_value(a), sym_value(b)));
    }
    if (sym_is_int(a, 1) || sym_is_int(b, 1)) {
        return sym_is_int(a, 1) ? b : a;
    }
    size_t count = a->term_count * b->term_count;
    if (count > MAX_PRODUCT_TERMS) {
        return sym_overflow(pool);
    }
    ArenaMark mark = arena_mark(pool->scratch);
    SymTerm *terms = ARENA_ARRAY(pool->scratch, SymTerm, count);
    for (size_t i = 0; i < count; i++) {
        terms[i] = sym_multiply_terms(pool->scratch, a->terms[i / b->term_count],
                                      b->terms[i % b->term_count]);
    }
    Sym product = sym_from_terms(pool, terms, count);
    arena_rewind(pool->scratch, mark);
    return product;
}

Wide sym_constant_term(Sym e) {
    bool has_one = e->term_count && e->terms[e->term_count - 1].factor_count == 0;
    return has_one ? e->terms[e->term_count - 1].coefficient : 0;
}

Wide sym_content(Sym e) {
    Wide content = 0;
    for (size_t i = 0; i < e->term_count && e->terms[i].factor_count; i++) {
        content = wide_gcd(content, e->terms[i].coefficient);
    }
    return content;
}

Sym sym_scale_down(Sym e, Wide divisor) {
    if (divisor == 1) {
        return e;
    }
    ArenaMark mark = arena_mark(e->pool->scratch);
    SymTerm *terms = arena_copy(e->pool->scratch, e->terms, e->term_count * sizeof *terms);
    for (size_t i = 0; i < e->term_count; i++) {
        terms[i].coefficient = wide_floor_div(terms[i].coefficient, divisor);
    }
    Sym scaled = sym_from_terms(e->pool, terms, e->term_count);
    arena_rewind(e->pool->scratch, mark);
    return scaled;
}

/* Numbers that are added one after another are shown as one. */
static Sym spelt_sum(Sym a, Wide sign, Sym b) {
    Sym sum = sym_add_scaled(a, sign, b);
    Spelling earlier = a->spelling;
    bool is_sum = earlier.kind == SPELT_SUM || earlier.kind == SPELT_DIFFERENCE;
    if (is_sum && sym_is_constant(b) && sym_is_constant(earlier.right)) {
        return sym_spelt(sum, SPELT_SUM, earlier.left, sym_add_scaled(sum, -1, earlier.left));
    }
    return sym_spelt(sum, sign > 0 ? SPELT_SUM : SPELT_DIFFERENCE, a, b);
}

Sym sym_add(Sym a, Sym b) {
    return spelt_sum(a, 1, b);
}

Sym sym_sub(Sym a, Sym b) {
    return spelt_sum(a, -1, b);
}

static void remember_factor(Sym e) {
    SymPool *pool = e->pool;
    if (e->term_count > 1 && sym_degree(e) == 1 && !e->is_known_factor && !e->has_index &&
        pool->known_factors.count < MAX_KNOWN_FACTORS &&
        wide_gcd(sym_content(e), sym_constant_term(e)) == 1) {
        sym_mutable(e)->is_known_factor = true;
        VEC_PUSH(pool->arena, pool->known_factors, e);
    }
}

Sym sym_mul(Sym a, Sym b) {
    if (!sym_is_constant(a) || !sym_is_constant(b)) {
        remember_factor(a);
        remember_factor(b);
    }
    return sym_spelt(sym_times(a, b), SPELT_PRODUCT, a, b);
}

Sym sym_neg(Sym a) {
    Sym minus_one = sym_int(a->pool, -1);
    return sym_spelt(sym_times(minus_one, a), SPELT_PRODUCT, minus_one, a);
}

Sym sym_add_int(Sym a, Wide b) {
    return sym_add(a, sym_int(a->pool, b));
}

Sym sym_mul_int(Sym a, Wide b) {
    return sym_mul(sym_int(a->pool, b), a);
}

Sym sym_product(SymPool *pool, const Sym *factors, int count) {
    Sym product = sym_int(pool, 1);
    for (int i = 0; i < count; i++) {
        product = sym_mul(product, factors[i]);
    }
    return product;
}

static Sym extremum(SymKind kind, Sym a, Sym b) {
    Interval excess = sym_add_scaled(a, -1, b)->bounds;
    if (excess.high <= 0 || excess.low >= 0) {
        return (excess.high <= 0) == (kind == SYM_MIN) ? a : b;
    }
    bool a_first = sym_is_constant(b) || (!sym_is_constant(a) && a->id < b->id);
    Sym operands[] = {a_first ? a : b, a_first ? b : a};
    return sym_intern(a->pool, kind, operands, 2);
}

Sym sym_min(Sym a, Sym b) {
    return extremum(SYM_MIN, a, b);
}

Sym sym_max(Sym a, Sym b) {
    return extremum(SYM_MAX, a, b);
}

Sym sym_isqrt(Sym a) {
    Wide lowest = wide_isqrt(a->bounds.low);
    if (wide_is_exact(a->bounds.high) && lowest == wide_isqrt(a->bounds.high)) {
        return sym_int(a->pool, lowest);
    }
    ArenaMark mark = arena_mark(a->pool->scratch);
    Syms factors = sym_factorize(a->pool->scratch, a);
    Sym root = sym_int(a->pool, wide_isqrt(sym_value(factors.items[0])));
    for (size_t i = 1; i < factors.count; i += 2) {
        root = sym_times(root, factors.items[i]);
    }
    arena_rewind(a->pool->scratch, mark);
    if (root->bounds.low >= 0 && sym_times(root, root) == a) {
        return root;
    }
    Sym operand = sym_max(a, sym_int(a->pool, 0));
    return sym_intern(a->pool, SYM_ISQRT, &operand, 1);
}

Sym sym_select(Sym condition, Sym if_true, Sym if_false) {
    if (sym_is_constant(condition) || if_true == if_false) {
        return sym_is_true(condition) ? if_true : if_false;
    }
    if (if_true->kind >= SYM_NONNEGATIVE) {
        return sym_or(sym_and(condition, if_true), sym_and(sym_not(condition), if_false));
    }
    Sym operands[] = {condition, if_true, if_false};
    return sym_intern(condition->pool, SYM_SELECT, operands, 3);
}
