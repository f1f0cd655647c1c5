/* Reads a graph backwards into the formula of one element. For this folder alone. */
#ifndef MULLION_ELEMENTS_BUILDER_H
#define MULLION_ELEMENTS_BUILDER_H

#include "analyzer/elements/element.h"
#include "analyzer/index/walk.h"

/* The formula of any element of a tensor. */
typedef struct {
    const Element *element; /* NULL if it is too long */
    Bounds bounds;          /* the indices in it: the digits of the element's, and those of loops */
    Sym within;             /* that they name an element */
    Sym at[MAX_RANK];       /* the element's index */
} Formula;

/* The tensors have one shape, and their formulas share their indices. A step of a loop is taken in
 * each of its turns. */
void formulas_of_steps(Reasoner *reasoner, const Step *const *steps, size_t count,
                       Formula *formulas);

/* That of one element of a step outside loops; NULL if it is too long. */
const Element *formula_at(Reasoner *reasoner, const Step *step, const int64_t *index);

/* The rest is for the files that formulas.c calls. */

enum {
    MAX_BUILDER_DEPTH = 400
};

typedef struct {
    Form axes[MAX_RANK];
} Coordinates;

typedef struct {
    Reasoner *reasoner;
    Arena *arena;
    Nest *nest;
    DType input_dtype;
    int work_left, depth;
    struct Carrying *carrying;
    VEC(const Element *) tables; /* those that have been listed, each with its step */
} Builder;

/* Where the walk is among the turns of loops. */
typedef struct {
    Substitution turn;
    Bounds bounds;
    Sym context; /* their ranges, and the cases that they are in */
    Sym guards;  /* that the writes on the way reach the element */
} Where;

Sym builder_sym(Builder *builder, Form form);

/* Lets the nest's proofs assume the context. */
void builder_use_context(Builder *builder, const Where *where);

/* The form, on condition that it is in [0, length), which is added to `guard`. */
Form builder_within(Builder *builder, Form form, Sym length, Sym *guard);

/* The same where it is known to be. */
Form builder_known_within(Builder *builder, Form form, Sym length);

/* Adds a new index below `count` to the branch and to the context. */
Sym builder_bind(Builder *builder, Where *where, Branch *branch, Sym count);

/* Gives each index of the loop a new one. */
void builder_enter(Builder *builder, Where *where, Branch *branch, const Turns *turns);

/* One move, backwards. Gives the condition under which it reads an element, or NULL if it cannot be
 * followed. */
Sym builder_move(Builder *builder, const Where *where, const Step *step, const Move *move,
                 Coordinates *at);

/* The element of a tensor, and that which a copy or a write computes. */
const Element *build_tensor(Builder *builder, Where where, const Step *step, Coordinates at);
const Element *build_computed(Builder *builder, Where where, const Step *step, Coordinates at);

/* The other operand of an elementwise move. */
const Element *build_operand(Builder *builder, Where where, const Move *move,
                             const Coordinates *at);

/* The element of a storage after the write `version`, by its index in the owner. */
const Element *build_storage(Builder *builder, Where where, const Step *owner, const Step *version,
                             Coordinates at);

const Element *builder_give_up(Builder *builder);

/* All values of a step that holds no data. NULL if it is better read as a formula. */
const double *builder_table(Builder *builder, const Step *step);

#endif
