/* Interning: each expression exists once in its pool. */
#include <string.h>

#include "analyzer/sym/node.h"

/* Past these an expression counts as an overflow, which keeps every walk over one short. */
enum {
    MAX_DEPTH = 200,
    MAX_INTEGER_WEIGHT = 100000,
    MAX_CONDITION_WEIGHT = 5000000
};

static uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 29);
}

static uint64_t hash_of(Sym node) {
    uint64_t hash = mix(node->kind, (uint64_t)node->slot);
    for (size_t i = 0; i < node->operand_count; i++) {
        hash = mix(hash, node->operands[i]->id);
    }
    for (size_t i = 0; i < node->term_count; i++) {
        const SymTerm *term = &node->terms[i];
        hash = mix(mix(hash, (uint64_t)term->coefficient), (uint64_t)(term->coefficient >> 64));
        for (size_t j = 0; j < term->factor_count; j++) {
            hash = mix(hash, term->factors[j]->id);
        }
    }
    return hash;
}

static bool same_syms(const Sym *a, size_t a_count, const Sym *b, size_t b_count) {
    return a_count == b_count && (a_count == 0 || memcmp(a, b, a_count * sizeof *a) == 0);
}

static bool same_node(Sym a, Sym b) {
    if (a->hash != b->hash || a->kind != b->kind || a->slot != b->slot) {
        return false;
    }
    if (a->kind != SYM_SUM) {
        return same_syms(a->operands, a->operand_count, b->operands, b->operand_count);
    }
    bool same = a->term_count == b->term_count;
    for (size_t i = 0; same && i < a->term_count; i++) {
        const SymTerm *s = &a->terms[i];
        const SymTerm *t = &b->terms[i];
        same = s->coefficient == t->coefficient &&
               same_syms(s->factors, s->factor_count, t->factors, t->factor_count);
    }
    return same;
}

static struct SymNode **find_place(const SymPool *pool, Sym node) {
    size_t at = node->hash & (pool->capacity - 1);
    while (pool->table[at] && !same_node(pool->table[at], node)) {
        at = (at + 1) & (pool->capacity - 1);
    }
    return &pool->table[at];
}

static void grow_table(SymPool *pool) {
    struct SymNode **old = pool->table;
    size_t old_capacity = pool->capacity;
    pool->capacity = old_capacity ? 4 * old_capacity : 256;
    pool->table = ARENA_ARRAY(pool->arena, struct SymNode *, pool->capacity);
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i]) {
            *find_place(pool, old[i]) = old[i];
        }
    }
}

static void inherit(struct SymNode *node, Sym child) {
    node->variables |= child->variables;
    node->has_index |= child->has_index;
    node->has_size |= child->has_size;
    node->depth = child->depth >= node->depth ? child->depth + 1 : node->depth;
    node->weight += child->weight;
    node->print_cost += child->print_cost + 1;
}

static void measure(struct SymNode *node) {
    node->weight = 1;
    node->print_cost = 1;
    for (size_t i = 0; i < node->operand_count; i++) {
        inherit(node, node->operands[i]);
    }
    for (size_t i = 0; i < node->term_count; i++) {
        const SymTerm *term = &node->terms[i];
        bool shows_number = term->factor_count == 0 || term->coefficient != 1;
        node->print_cost += shows_number && node->terms[0].factor_count ? 1 : 0;
        for (size_t j = 0; j < term->factor_count; j++) {
            inherit(node, term->factors[j]);
        }
    }
    /* The normal form of a sum with quotients reads badly, so a spelling may be longer than it. */
    if (node->term_count > 1 && node->depth > 1) {
        node->print_cost *= 2;
    }
}

static void keep_parts(struct SymNode *node) {
    Arena *arena = node->pool->arena;
    node->operands = arena_copy(arena, node->operands, node->operand_count * sizeof(Sym));
    if (node->kind == SYM_SUM) {
        SymTerm *terms = arena_copy(arena, node->terms, node->term_count * sizeof *terms);
        for (size_t i = 0; i < node->term_count; i++) {
            terms[i].factors =
                arena_copy(arena, terms[i].factors, terms[i].factor_count * sizeof(Sym));
        }
        node->terms = terms;
    } else if (node->kind < SYM_NONNEGATIVE) {
        Sym self = node;
        SymTerm term = {1, arena_copy(arena, &self, sizeof(Sym)), 1};
        node->terms = arena_copy(arena, &term, sizeof term);
        node->term_count = 1;
    }
    if (node->kind == SYM_SIZE || node->kind == SYM_INDEX) {
        node->number = node->pool->variable_count++;
        node->variables |= (uint64_t)1 << (node->number % 64);
        node->has_index |= node->kind == SYM_INDEX;
        node->has_size |= node->kind == SYM_SIZE;
        node->print_cost = 1;
    }
}

static Sym intern(struct SymNode *candidate) {
    SymPool *pool = candidate->pool;
    if (2 * pool->count >= pool->capacity) {
        grow_table(pool);
    }
    pool->work += 1 + (int64_t)(candidate->term_count + candidate->operand_count);
    candidate->hash = hash_of(candidate);
    struct SymNode **place = find_place(pool, candidate);
    if (*place) {
        return *place;
    }
    measure(candidate);
    bool is_condition = candidate->kind >= SYM_NONNEGATIVE;
    if (candidate->term_count > SYM_MAX_TERMS || candidate->depth > MAX_DEPTH ||
        candidate->weight > (is_condition ? MAX_CONDITION_WEIGHT : MAX_INTEGER_WEIGHT)) {
        Sym too_large = sym_overflow(pool);
        /* A union that is too large must not pass for empty: it may be what is left to explore. */
        return is_condition ? pool->truth[candidate->kind == SYM_OR] : too_large;
    }
    struct SymNode *node = arena_copy(pool->arena, candidate, sizeof *candidate);
    node->id = (uint32_t)pool->count++;
    keep_parts(node);
    *place = node;
    if (node->kind != SYM_SIZE) {
        node->bounds = (Interval){-WIDE_LIMIT, WIDE_LIMIT};
        node->bounds = sym_compute_bounds(node);
    }
    return node;
}

Sym sym_intern(SymPool *pool, SymKind kind, const Sym *operands, size_t count) {
    struct SymNode candidate = {
        .pool = pool, .kind = kind, .operands = operands, .operand_count = count};
    return intern(&candidate);
}

Sym sym_intern_terms(SymPool *pool, const SymTerm *terms, size_t count) {
    if (count == 1 && terms[0].coefficient == 1 && terms[0].factor_count == 1) {
        return terms[0].factors[0];
    }
    for (size_t i = 0; i < count; i++) {
        pool->overflows += !wide_is_exact(terms[i].coefficient);
    }
    struct SymNode candidate = {.pool = pool, .kind = SYM_SUM, .terms = terms, .term_count = count};
    return intern(&candidate);
}

Sym sym_overflow(SymPool *pool) {
    return sym_int(pool, WIDE_LIMIT);
}

/* An atom `q` that was spelt `(q - 1) + 1` would be printed inside its own spelling. */
static bool is_printed_within(Sym e, Sym operand) {
    return e->kind != SYM_SUM && operand->spelling.kind == SPELT_PLAINLY &&
           sym_mentions(operand, e);
}

Sym sym_spelt(Sym e, SpellingKind kind, Sym left, Sym right) {
    if (sym_is_constant(e)) {
        return e;
    }
    /* A spelling costs more than its operands, so following spellings never leads in a circle. */
    uint64_t cost = left->print_cost + right->print_cost + 1;
    bool is_linear_in_variables = e->kind == SYM_SUM && e->depth <= 1 && sym_degree(e) <= 1;
    bool as_short = cost == e->print_cost && e->spelling.kind == SPELT_PLAINLY;
    if ((cost < e->print_cost || as_short) && !is_linear_in_variables && !e->has_index &&
        !is_printed_within(e, left)) {
        sym_mutable(e)->spelling = (Spelling){kind, left, right};
        sym_mutable(e)->print_cost = cost;
    }
    return e;
}

SymPool *sym_pool_new(Arena *arena) {
    SymPool *pool = ARENA_NEW(arena, SymPool);
    pool->arena = arena;
    pool->scratch = arena_child(arena);
    pool->truth[false] = sym_intern(pool, SYM_OR, NULL, 0);
    pool->truth[true] = sym_intern(pool, SYM_AND, NULL, 0);
    return pool;
}

Sym sym_int(SymPool *pool, Wide value) {
    Sym *recent = &pool->recent_numbers[mix(0, (uint64_t)value) >> 56];
    if (!*recent || (*recent)->bounds.low != value || !wide_is_exact(value)) {
        SymTerm term = {.coefficient = wide_max(-WIDE_LIMIT, wide_min(value, WIDE_LIMIT))};
        *recent = sym_intern_terms(pool, &term, value != 0);
    }
    return *recent;
}

Sym sym_bool(SymPool *pool, bool value) {
    return pool->truth[value];
}

Sym sym_size(SymPool *pool, const char *name, int64_t low, int64_t high, int64_t multiple_of) {
    struct SymNode candidate = {.pool = pool,
                                .kind = SYM_SIZE,
                                .slot = (int)pool->variable_count,
                                .name = name,
                                .multiple_of = multiple_of,
                                .bounds = {low / multiple_of, high / multiple_of}};
    Sym atom = intern(&candidate);
    VEC_PUSH(pool->arena, pool->sizes, atom);
    Sym size = sym_times(atom, sym_int(pool, multiple_of));
    sym_mutable(size)->print_cost = 1;
    return size;
}

Sym sym_index(int slot, Sym extent) {
    struct SymNode candidate = {.pool = extent->pool,
                                .kind = SYM_INDEX,
                                .slot = slot,
                                .operands = &extent,
                                .operand_count = 1};
    return intern(&candidate);
}

SymPool *sym_pool(Sym e) {
    return e->pool;
}

Arena *sym_arena(Sym e) {
    return e->pool->arena;
}

size_t sym_pool_overflows(const SymPool *pool) {
    return pool->overflows;
}

int64_t sym_pool_work(const SymPool *pool) {
    return pool->work;
}
