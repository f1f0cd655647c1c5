/* Division of polynomials, and the factors that it finds. */
#include "analyzer/sym/node.h"

typedef VEC(SymTerm) Terms;

/* a / b for single terms. False if that leaves a remainder. */
static bool divide_terms(Arena *arena, SymTerm a, SymTerm b, SymTerm *quotient) {
    if (a.factor_count < b.factor_count || wide_floor_mod(a.coefficient, b.coefficient) != 0) {
        return false;
    }
    Sym *left_over = ARENA_ARRAY(arena, Sym, a.factor_count);
    *quotient = (SymTerm){wide_floor_div(a.coefficient, b.coefficient), left_over, 0};
    size_t matched = 0;
    for (size_t i = 0; i < a.factor_count; i++) {
        if (matched < b.factor_count && a.factors[i] == b.factors[matched]) {
            matched++;
        } else {
            left_over[quotient->factor_count++] = a.factors[i];
        }
    }
    return matched == b.factor_count;
}

Sym sym_divide_terms(SymPool *pool, SymTerm a, SymTerm b) {
    ArenaMark mark = arena_mark(pool->scratch);
    SymTerm quotient;
    Sym result =
        divide_terms(pool->scratch, a, b, &quotient) ? sym_intern_terms(pool, &quotient, 1) : NULL;
    arena_rewind(pool->scratch, mark);
    return result;
}

/* A list of terms, each times one more term, which keeps them in order. */
typedef struct {
    const Terms *terms;
    SymTerm times;
    size_t taken;
    SymTerm head; /* the next product, once it is made; until then its coefficient is 0 */
} Stream;

/* Takes the highest terms off the streams and adds them up. False if none is left. */
static bool take_highest(SymPool *pool, Stream *streams, size_t count, SymTerm *sum) {
    const SymTerm *highest = NULL;
    pool->work += (int64_t)count;
    for (Stream *stream = streams; stream < streams + count; stream++) {
        if (stream->head.coefficient == 0 && stream->taken < stream->terms->count) {
            stream->head = sym_multiply_terms(pool->scratch, stream->terms->items[stream->taken++],
                                              stream->times);
        }
        if (stream->head.coefficient != 0 &&
            (!highest || sym_compare_terms(&stream->head, highest) < 0)) {
            highest = &stream->head;
        }
    }
    if (!highest) {
        return false;
    }
    *sum = (SymTerm){0, highest->factors, highest->factor_count};
    for (Stream *stream = streams; stream < streams + count; stream++) {
        if (stream->head.coefficient != 0 && sym_compare_terms(&stream->head, sum) == 0) {
            sum->coefficient = wide_add(sum->coefficient, stream->head.coefficient);
            stream->head.coefficient = 0;
        }
    }
    return true;
}

/*
 * Finds a = whole * b + rest, where b's leading term divides no term of the rest. What is still to
 * be divided is never written out: it is `a`, less `whole` times each of b's other terms. False if
 * the result is too large, or if there is a rest and `rest` is NULL.
 */
static bool divide(Sym a, Sym b, Terms *whole, Terms *rest) {
    Arena *scratch = a->pool->scratch;
    Terms dividend = {(SymTerm *)a->terms, a->term_count, 0};
    Stream *streams = ARENA_ARRAY(scratch, Stream, b->term_count);
    streams[0] = (Stream){.terms = &dividend, .times = {.coefficient = 1}};
    for (size_t i = 1; i < b->term_count; i++) {
        streams[i] = (Stream){.terms = whole, .times = b->terms[i]};
        streams[i].times.coefficient = -b->terms[i].coefficient;
    }
    for (SymTerm term, part; take_highest(a->pool, streams, b->term_count, &term);) {
        if (term.coefficient == 0) {
            continue;
        }
        bool divides = divide_terms(scratch, term, b->terms[0], &part);
        Terms *side = divides ? whole : rest;
        if (!side || side->count == SYM_MAX_TERMS || !wide_is_exact(term.coefficient)) {
            return false;
        }
        VEC_PUSH(scratch, *side, divides ? part : term);
    }
    return true;
}

/* NULL if it is too large to keep, which is then no overflow: the caller does without it. */
static Sym kept_if_small(SymPool *pool, Terms terms) {
    size_t overflows = pool->overflows;
    Sym sum = sym_intern_terms(pool, terms.items, terms.count);
    bool is_small = pool->overflows == overflows;
    pool->overflows = overflows;
    return is_small ? sum : NULL;
}

Divided sym_long_division(Sym a, Sym b) {
    ArenaMark mark = arena_mark(a->pool->scratch);
    Terms whole = {0};
    Terms rest = {0};
    Divided division = {0};
    if (divide(a, b, &whole, &rest)) {
        division.whole = kept_if_small(a->pool, whole);
        division.rest = kept_if_small(a->pool, rest);
    }
    arena_rewind(a->pool->scratch, mark);
    return division.whole && division.rest ? division : (Divided){sym_int(a->pool, 0), a};
}

Sym sym_exact_div(Sym a, Sym b) {
    if (b->term_count == 0 || a->term_count == 0) {
        return b->term_count ? a : NULL;
    }
    if ((a->variables & b->variables) != b->variables) {
        return NULL;
    }
    Arena *scratch = a->pool->scratch;
    ArenaMark mark = arena_mark(scratch);
    /* The last term of a product is that of the last terms, which settles most cases at once. */
    SymTerm last;
    Terms whole = {0};
    bool divides =
        divide_terms(scratch, a->terms[a->term_count - 1], b->terms[b->term_count - 1], &last) &&
        divide(a, b, &whole, NULL);
    Sym quotient = divides ? kept_if_small(a->pool, whole) : NULL;
    arena_rewind(scratch, mark);
    return quotient;
}

static Sym take_factor(Arena *arena, Syms *factors, Sym e, Sym factor) {
    for (Sym rest; !sym_is_constant(e) && (rest = sym_exact_div(e, factor)); e = rest) {
        VEC_PUSH(arena, *factors, factor);
    }
    return e;
}

Syms sym_factorize(Arena *arena, Sym e) {
    Syms factors = {0};
    VEC_PUSH(arena, factors, e);
    if (sym_is_constant(e)) {
        return factors;
    }
    SymTerm last = e->terms[e->term_count - 1];
    for (size_t i = 0; i < last.factor_count; i++) {
        e = take_factor(arena, &factors, e, last.factors[i]);
    }
    const Syms *known = &e->pool->known_factors;
    for (size_t i = 0; i < known->count && sym_degree(e) > 1; i++) {
        e = take_factor(arena, &factors, e, known->items[i]);
    }
    Wide content = wide_gcd(sym_content(e), sym_constant_term(e));
    content = e->terms[0].coefficient < 0 ? -content : content;
    factors.items[0] = sym_int(e->pool, content);
    if (!sym_is_constant(e)) {
        VEC_PUSH(arena, factors, sym_scale_down(e, content));
    }
    return factors;
}
