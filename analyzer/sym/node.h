/* What a Sym is made of. For this folder alone. */
#ifndef MULLION_SYM_NODE_H
#define MULLION_SYM_NODE_H

#include "analyzer/base/vec.h"
#include "analyzer/sym/sym.h"

enum {
    SYM_MAX_TERMS = 1024,
    NODES_PER_TERM = 3, /* evaluating a node takes less time than handling a term */
    TERMS_PER_STEP = 48 /* a step is the unit of the work limit */
};

typedef enum {
    SPELT_PLAINLY,
    SPELT_SUM,
    SPELT_DIFFERENCE,
    SPELT_PRODUCT,
    SPELT_QUOTIENT,
    SPELT_CEILING,
    SPELT_REMAINDER,
    SPELT_AT_LEAST,
    SPELT_BELOW
} SpellingKind;

/* The shortest way in which the expression was written, kept for printing. */
typedef struct {
    SpellingKind kind;
    Sym left, right;
} Spelling;

struct SymNode {
    Interval bounds;
    SymPool *pool;
    SymKind kind;
    uint32_t id; /* in order of creation */
    uint64_t hash;
    uint64_t variables; /* bit (number % 64) of each variable inside */
    bool has_index, has_size;
    bool is_known_factor;
    uint32_t depth;
    uint64_t weight; /* nodes in the expression, written out as a tree */
    const SymTerm *terms;
    size_t term_count;
    const Sym *operands;
    size_t operand_count;

    const char *name; /* SYM_SIZE */
    int64_t multiple_of;
    size_t number;
    int slot;

    Spelling spelling;
    uint64_t print_cost;
    /* SYM_QUOTIENT: H - 512 where the normal form has H + 256, or H // 32 + 8 at a scale of 32. */
    Sym written_dividend;
    Wide written_scale;
    Sym negation;
};

typedef VEC(Sym) Syms;

struct SymPool {
    Arena *arena;
    Arena *scratch;
    struct SymNode **table;
    size_t capacity, count;
    size_t overflows;
    int64_t work;
    int64_t readable_work; /* the steps that readable.c has spent */
    size_t variable_count;
    Syms sizes;
    Syms known_factors; /* sums that were multiplied, which products are later divided by */
    Sym truth[2];
    Sym recent_numbers[256]; /* fixed sizes ask for the same few numbers over and over */
};

/* pool.c: interning. The arrays are copied. */

Sym sym_intern(SymPool *pool, SymKind kind, const Sym *operands, size_t count);

/* The terms are in order, unlike and not zero. */
Sym sym_intern_terms(SymPool *pool, const SymTerm *terms, size_t count);

/* Counts an overflow, and gives a number too large to tell. */
Sym sym_overflow(SymPool *pool);

/* Notes that `e` was written this way, and returns it. */
Sym sym_spelt(Sym e, SpellingKind kind, Sym left, Sym right);

static inline struct SymNode *sym_mutable(Sym e) {
    return (struct SymNode *)e;
}

/* bounds.c */

Interval sym_compute_bounds(Sym e);

/* arithmetic.c */

/* For qsort: higher degree first, then older atoms. Products keep this order, as division needs. */
int sym_compare_terms(const void *left, const void *right);
SymTerm sym_multiply_terms(Arena *arena, SymTerm a, SymTerm b);

/* Sorts the terms and adds up those that are alike. */
Sym sym_from_terms(SymPool *pool, SymTerm *terms, size_t count);

/* a + scale * b, and a * b, without noting a spelling. */
Sym sym_add_scaled(Sym a, Wide scale, Sym b);
Sym sym_times(Sym a, Sym b);

Wide sym_constant_term(Sym e);

/* The greatest common divisor of the coefficients, the constant term aside. */
Wide sym_content(Sym e);

/* Divides the coefficients, which are multiples of the divisor, and rounds the constant down. */
Sym sym_scale_down(Sym e, Wide divisor);
size_t sym_degree(Sym e);

/* division.c */

/* `scale * (dividend % divisor) + rest`, where `quotient` is dividend // divisor. */
typedef struct {
    Wide scale;
    Sym quotient, rest;
} RemainderForm;

/* Finds a remainder that the normal form has written out as n - d * (n // d). */
bool sym_find_remainder(Sym e, RemainderForm *form);

/* factor.c */

/* a / b, or NULL if that leaves a remainder. */
Sym sym_divide_terms(SymPool *pool, SymTerm a, SymTerm b);

typedef struct {
    Sym whole, rest;
} Divided;

/* a = whole * b + rest. Unless that grows too large, b's leading term divides none of the rest. */
Divided sym_long_division(Sym a, Sym b);

/* Factors whose product is `e`: a constant first, then atoms and known factors, then the rest. */
Syms sym_factorize(Arena *arena, Sym e);

/* condition.c */

/* The operands of an `and`, or else the condition alone. */
Syms sym_conjuncts(Arena *arena, Sym condition);

/* Says outright that each index among the atoms is below its extent. */
Sym sym_with_index_ranges(Sym condition, Syms atoms);

Sym sym_compare_with_zero(SymKind kind, Sym e);
Sym sym_junction(SymPool *pool, SymKind kind, const Sym *operands, size_t count);

/* spread.c */

/* A condition that is satisfiable if this one is, without quotients such as `i * L // m`. NULL if
 * it has none. */
Sym sym_without_spreads(Sym condition);

/* inspect.c */

static inline bool sym_may_mention(Sym e, Sym atom) {
    return e->id >= atom->id && (e->variables & atom->variables) == atom->variables;
}

bool sym_any_mentions(const Sym *items, size_t count, Sym atom);

/* Every atom inside, once, from the oldest. An atom is younger than those that it is made of. */
Syms sym_atoms(Arena *arena, Sym e);
void sym_gather_atoms(Arena *arena, Sym e, Syms *atoms);

/* substitute.c */

/* The arguments of a sym_substitute. */
typedef struct {
    Sym from[3], to[3];
    size_t count;
} SymRewrite;

/* Solves `zero == 0` for one of its atoms, if it can. */
bool sym_solve(Sym zero, SymRewrite *rewrite);

#endif
