/*
 * Integer expressions and conditions over variables with bounded ranges.
 *
 * Every expression is interned in a pool in one normal form, an expanded polynomial over atoms
 * (variables, quotients, minima and the like), so `a == b` on two Syms means that they are the same
 * formula. Constants always fold: with fixed sizes, every Sym is a number, or true or false.
 */
#ifndef MULLION_SYM_SYM_H
#define MULLION_SYM_SYM_H

#include "analyzer/base/arena.h"
#include "analyzer/base/wide.h"

typedef struct SymPool SymPool;
typedef const struct SymNode *Sym;

/* Both ends belong to it. An end at WIDE_LIMIT is unbounded. */
typedef struct {
    Wide low, high;
} Interval;

SymPool *sym_pool_new(Arena *arena);
SymPool *sym_pool(Sym e);
Arena *sym_arena(Sym e);

/* How often a result was too large to represent. Results are not to be trusted once this grows. */
size_t sym_pool_overflows(const SymPool *pool);

/* The terms and operands that have been handled so far: a measure of time, on any machine. */
int64_t sym_pool_work(const SymPool *pool);

/* Variables. */

/* A free size. `low` and `high` are multiples of `multiple_of`. Sizes are numbered from 0. */
Sym sym_size(SymPool *pool, const char *name, int64_t low, int64_t high, int64_t multiple_of);

/*
 * An index in [0, extent), where the extent depends on sizes alone. The same slot and extent give
 * the same variable. A condition with indices asks whether some index makes it true. An index never
 * folds, even if its extent is 1.
 */
Sym sym_index(int slot, Sym extent);

/* Integers. Division and remainder are Python's, and give 0 for a divisor of 0. */

Sym sym_int(SymPool *pool, Wide value);
Sym sym_add(Sym a, Sym b);
Sym sym_sub(Sym a, Sym b);
Sym sym_mul(Sym a, Sym b);
Sym sym_neg(Sym a);
Sym sym_floor_div(Sym a, Sym b);
Sym sym_ceil_div(Sym a, Sym b);
Sym sym_mod(Sym a, Sym b);
Sym sym_min(Sym a, Sym b);
Sym sym_max(Sym a, Sym b);
Sym sym_isqrt(Sym a);
Sym sym_select(Sym condition, Sym if_true, Sym if_false);
Sym sym_add_int(Sym a, Wide b);
Sym sym_mul_int(Sym a, Wide b);
Sym sym_product(SymPool *pool, const Sym *factors, int count);

/* The polynomial `q` with `a == q * b`, or NULL if there is none. */
Sym sym_exact_div(Sym a, Sym b);

/* Conditions. */

Sym sym_bool(SymPool *pool, bool value);
Sym sym_eq(Sym a, Sym b);
Sym sym_ne(Sym a, Sym b);
Sym sym_lt(Sym a, Sym b);
Sym sym_le(Sym a, Sym b);
Sym sym_gt(Sym a, Sym b);
Sym sym_ge(Sym a, Sym b);
Sym sym_eq_int(Sym a, Wide b);
Sym sym_ne_int(Sym a, Wide b);
Sym sym_lt_int(Sym a, Wide b);
Sym sym_le_int(Sym a, Wide b);
Sym sym_gt_int(Sym a, Wide b);
Sym sym_ge_int(Sym a, Wide b);
Sym sym_in_range(Sym a, Sym count); /* 0 <= a < count */
Sym sym_and(Sym a, Sym b);
Sym sym_or(Sym a, Sym b);
Sym sym_not(Sym a);

/* What is known without the prover. */

bool sym_is_constant(Sym e);
bool sym_is_int(Sym e, Wide value);
bool sym_is_true(Sym condition);
bool sym_is_false(Sym condition);

/* The value of a constant. */
Wide sym_value(Sym constant);

/* Holds for all values of the variables, and may be wider than the truth. */
Interval sym_bounds(Sym e);
bool sym_has_index(Sym e);
bool sym_has_size(Sym e);

/* Whether the atom (a variable, say) is anywhere inside. */
bool sym_mentions(Sym e, Sym atom);

/* A factor of one of the terms that has the index inside it, such as `min(i, 3)`; or NULL. */
Sym sym_atom_around(Sym e, Sym index);

/* Replaces each atom `from[i]` by `to[i]`, all at once. */
Sym sym_substitute(Sym e, const Sym *from, const Sym *to, size_t count);

/* Writes `e` as `coefficient * variable + rest`, if neither of those then mentions the variable. */
bool sym_linear_in(Sym e, Sym variable, Sym *coefficient, Sym *rest);

/* A value for each variable, by its number. Variables past `count` are at their lowest. */
typedef struct {
    const int64_t *values;
    size_t count;
} Point;

size_t sym_variable_number(Sym variable);
size_t sym_variable_count(const SymPool *pool);

/* A condition gives 0 or 1. */
Wide sym_evaluate(Sym e, Point point);

/* Taking an expression apart. */

typedef enum {
    SYM_SUM,         /* terms; a constant is a sum too */
    SYM_SIZE,        /* a free size divided by its `multiple_of` */
    SYM_INDEX,       /* operand: the extent */
    SYM_QUOTIENT,    /* operands: dividend, divisor */
    SYM_MIN,         /* two operands */
    SYM_MAX,         /* two operands */
    SYM_ISQRT,       /* one operand */
    SYM_SELECT,      /* operands: condition, if true, if false */
    SYM_NONNEGATIVE, /* operand >= 0 */
    SYM_ZERO,        /* operand == 0 */
    SYM_NONZERO,     /* operand != 0 */
    SYM_AND,         /* any number of operands; with none, it is true */
    SYM_OR           /* any number of operands; with none, it is false */
} SymKind;

/* The coefficient times the factors, which are atoms. A power repeats its factor. */
typedef struct {
    Wide coefficient;
    const Sym *factors;
    size_t factor_count;
} SymTerm;

SymKind sym_kind(Sym e);
size_t sym_operand_count(Sym e);
Sym sym_operand(Sym e, size_t i);

/* Every integer expression has terms: an atom has one, and 0 has none. A constant term is last. */
size_t sym_term_count(Sym e);
SymTerm sym_term(Sym e, size_t i);
Sym sym_from_term(SymPool *pool, SymTerm term);

#endif
