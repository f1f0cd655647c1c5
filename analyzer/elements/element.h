/*
 * What one element of a tensor holds, as a formula in its index and the sizes.
 *
 *     for y in range(0, H, 6):
 *         out[y:y + 8] += x[y:y + 8]
 *         count[y:y + 8] += 1
 *     return out / count
 *
 * gives for element p:  SUM(i < ceil(H / 6), 6i <= p < 6i + 8: x[p]) / SUM(the same turns: 1)
 *
 * The formula is as long as the code, however many turns and elements there are.
 */
#ifndef MULLION_ELEMENTS_ELEMENT_H
#define MULLION_ELEMENTS_ELEMENT_H

#include "analyzer/graph/step.h"

typedef struct Element Element;

/* An index in [0, count). */
typedef struct {
    Sym index, count;
    Sym equals; /* if it only renumbers other indices of its branch: its value in them */
} Bound;

typedef VEC(Bound) Bounds;

/* A value for each choice of the indices at which the guard holds. */
typedef struct {
    Bounds bounds;
    Sym guard;
    const Element *value;
} Branch;

typedef VEC(Branch) Branches;

typedef enum {
    ELEMENT_NUMBER,
    ELEMENT_TABLE,   /* table[at[0]], of at[1] numbers */
    ELEMENT_TAPER,   /* place at[0] of a taper of length at[1] */
    ELEMENT_READ,    /* the element `at` of the input `step` */
    ELEMENT_APPLY,   /* `operation` or `function` of `left` and perhaps `right` */
    ELEMENT_SELECT,  /* `left` where `base` is not 0, and else `right` */
    ELEMENT_SUM,     /* `base` and all the branches' values */
    ELEMENT_LAST,    /* the value of the last branch and turn that has one, or else `base` */
    ELEMENT_EXTREME, /* the branches' values, joined by `operation` */
    ELEMENT_NOTHING, /* no value, as where a turn does not write */
    ELEMENT_CARRIED, /* what the storage held when the turn began, while a loop is being read */
    ELEMENT_UNSET,   /* memory that was never written */
    ELEMENT_BY_ZERO, /* what the division `step` gives where its divisor is 0 */
    ELEMENT_UNKNOWN  /* some function of all that `step` reads; with no step, of anything */
} ElementKind;

struct Element {
    ElementKind kind;
    /* What is anywhere inside. */
    bool has_data, has_branches, has_bounds, has_carried, has_sum;
    bool has_weights; /* values that no code shows: a model's, or random ones */
    bool is_disjoint; /* LAST: just one turn of one branch applies */
    Quantity number;
    const Step *step;
    const Sym *at;
    int rank;
    const double *table;
    const Making *making; /* TAPER */
    ValueOperation operation;
    Function function;
    DType dtype; /* of a VALUE_CAST */
    const Element *left, *right, *base;
    Branches branches;
};

/* Questions about the sizes of one path, and a supply of indices for them. */
typedef struct {
    Arena *arena;
    Path *path;
    SymPool *pool;
    int slots;
} Reasoner;

Reasoner *reasoner_new(Arena *arena, Path *path);

/* An index that nothing else uses. It exists even if the count is 0, so say `index < count` too. */
Sym reasoner_index(Reasoner *reasoner, Sym count);
bool reasoner_rules_out(const Reasoner *reasoner, Sym condition);

/* Fills in what is inside it. */
const Element *element_new(Arena *arena, Element element);
const Element *element_number(Arena *arena, double value);
const Element *element_of_kind(Arena *arena, ElementKind kind, const Step *step);

/* It works out what it can at once, such as `x * 1`. `right` is NULL for a function of one value.
 */
const Element *element_apply(Arena *arena, const Element *how, const Element *left,
                             const Element *right);
const Element *element_arithmetic(Arena *arena, ValueOperation operation, const Element *left,
                                  const Element *right);

/* A SUM or a LAST with one branch. */
const Element *element_branch(Arena *arena, ElementKind kind, Branch branch, const Element *base);

bool element_is_number(const Element *element, double value);

bool element_mentions(const Element *element, Bounds bounds);
const Element *element_substituted(Arena *arena, const Element *element,
                                   const Substitution *substitution);

/* Whether they are the same formula, but for the names of their branches' indices. */
bool elements_equal(Arena *arena, const Element *a, const Element *b);

/* That each index is in its range, and that those that renumber others agree with them. */
Sym bounds_hold(SymPool *pool, Bounds bounds);
bool bounds_mentioned(Bounds bounds, Sym e);

/* That two lists of as many indices name different turns. */
Sym bounds_differ(SymPool *pool, Bounds a, Bounds b);
Bounds bounds_joined(Arena *arena, Bounds outer, Bounds inner);

/* The substitution that turns the first indices into the second, of which there are as many. */
Substitution bounds_renaming(Bounds from, Bounds to);

/* The same branch with new indices, so that two of its turns can be spoken of at once. */
Branch branch_renamed(Reasoner *reasoner, Branch branch);

#endif
