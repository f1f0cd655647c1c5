/*
 * A system of polynomial constraints on bounded integers, as the search narrows it down.
 *
 * Every unknown runs from 0 to its width. Raising a lower bound, fixing a value and solving an
 * equation are all one move, a substitution, and the trail of them leads back to the first
 * unknowns. So the origin is always a point to try, and a polynomial is bounded by its
 * coefficients' signs.
 */
#ifndef MULLION_SYM_SOLVER_SYSTEM_H
#define MULLION_SYM_SOLVER_SYSTEM_H

#include "analyzer/base/vec.h"
#include "analyzer/sym/solver/poly.h"

typedef enum {
    IS_NONNEGATIVE,
    IS_ZERO,
    IS_NONZERO,
    ALL_OF,
    ANY_OF
} Relation;

typedef struct Constraint {
    Poly poly;
    const struct Constraint *parts; /* ALL_OF and ANY_OF */
    size_t part_count;
    UnknownSet unknowns;
    Relation relation;
    bool is_range; /* it keeps an unknown that was substituted away within its range */
} Constraint;

typedef struct Trail {
    UnknownId x;
    Poly value;
    const struct Trail *earlier;
} Trail;

typedef struct {
    PolyMaker *maker;
    Wide *widths; /* MAX_UNKNOWNS of them */
    int unknown_count;
    UnknownSet peeled;   /* the search has tried their likeliest end */
    UnknownSet divisors; /* once they are fixed, the quotients by them are linear */
    VEC(Constraint) constraints;
    const Trail *trail;
    bool is_empty; /* no point satisfies it */

    Poly objective;
    bool has_goal;
    Wide goal; /* only points where the objective reaches this are of interest */
} System;

Constraint constraint_on(Relation relation, Poly poly);
Constraint constraint_joining(PolyMaker *maker, Relation relation, const Constraint *parts,
                              size_t count);
Constraint constraint_negated(PolyMaker *maker, const Constraint *constraint);
bool constraint_holds_at_origin(const Constraint *constraint);

System system_new(PolyMaker *maker);
System system_copy(const System *system);
void system_require(System *system, Constraint constraint);

/* A new unknown, as a polynomial that runs over the range. */
Poly system_add_unknown(System *system, Interval range);

/* Replaces `x` by a value that could leave its range, and may hold `x` in a new meaning. */
void system_substitute_within_range(System *system, UnknownId x, Poly value);
void system_restrict(System *system, UnknownId x, Wide low, Wide high);

/* The values that the origin gives the unknowns in their first meaning. */
void system_origin(const System *system, Wide *values);

/* lower.c: the constraints that a condition stands for. */

typedef struct {
    Sym atom;
    Poly value;
} Lowered;

typedef struct {
    System *system;
    VEC(Lowered) atoms;
    int64_t stop_at; /* past this many terms handled, it gives up as on an overflow */
} Lowering;

Poly lower_integer(Lowering *lowering, Sym e);
Constraint lower_condition(Lowering *lowering, Sym condition);

/* Each of these keeps some best point of the system, and says whether it changed anything. */

/* narrow.c */
void system_tidy(System *system);
bool system_tighten_ranges(System *system);
bool system_fix_monotone(System *system);

/* eliminate.c */
bool system_compare_pairs(System *system);
bool system_solve_equation(System *system);
bool system_straighten_inequality(System *system);

#endif
