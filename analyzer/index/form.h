/*
 * Linear forms over the variables of a loop nest, with coefficients that depend on sizes alone.
 *
 * A variable is a loop or a remap (see map.h), and lies in [0, extent). A loop can be split in two
 * at any time: forms made before that stay right, and form_tidy brings them up to date.
 */
#ifndef MULLION_INDEX_FORM_H
#define MULLION_INDEX_FORM_H

#include "analyzer/index/map.h"

typedef struct Variable Variable;

typedef struct {
    Variable *variable;
    Sym coefficient;
} FormTerm;

/* Terms are in the order in which their variables were made, and none is 0. */
typedef struct {
    const FormTerm *terms;
    size_t count;
    Sym constant;
} Form;

struct Variable {
    size_t number;
    Sym extent;
    Variable *outer, *inner; /* of a loop that is split: it is outer * inner->extent + inner */
    bool is_remap, is_padding;
    RemapKind kind;
    Form position;
    Sym length;
    const Move *pick;   /* of a REMAP_PICK */
    Variable *quotient; /* of a REMAP_REMAINDER: the remap that holds the rest of its position */
    Sym pinned;         /* a value that it is held at for a while, or NULL */
    size_t weight;      /* how long its formula is when written out */
};

typedef struct {
    Arena *arena;
    Path *path;
    SymPool *pool;
    Sym vacuous; /* sizes at which there is no element, so that proofs may leave them out */
    VEC(Variable *) variables;
    VEC(Sym) unproved; /* equalities of sizes that were asked about and do not always hold */
    size_t splits;
    size_t overflows_before; /* the pool's count when the nest was made */
    size_t heaviest;         /* the highest weight of a variable */
    bool lacks_formula;      /* nest_close has left a remap as a free index */
} Nest;

/* Both ends belong to it. */
typedef struct {
    Sym low, high;
} FormRange;

Nest *nest_new(Arena *arena, Path *path);
Variable *nest_add(Nest *nest, Variable variable);

/* Whether it has too many variables to work with, or formulas too long or deep to be trusted. */
bool nest_is_too_intricate(const Nest *nest, bool needs_formulas);

bool nest_proves(const Nest *nest, Sym condition);
bool nest_same(Nest *nest, Sym a, Sym b);

/* a / b if b divides a at every size, or NULL. */
Sym nest_exact_quotient(Nest *nest, Sym a, Sym b);

/* Marks, in an array with a place for each variable, those that the form's value depends on. */
void nest_mark_used(Nest *nest, Form form, bool *used);

/* A new such array for all of the form's terms, even those that cancel or have a coefficient of 0.
 */
bool *nest_used_by_terms(Nest *nest, Form form);

Sym variable_index(const Variable *variable);

Form form_constant(Sym value);
Form form_int(const Nest *nest, Wide value);
Form form_of(Nest *nest, Variable *variable);

/* A new loop, or 0 if the extent is 1. */
Form form_loop(Nest *nest, Sym extent);

/* a + b * factor */
Form form_add_scaled(Nest *nest, Form a, Form b, Sym factor);
Form form_add(Nest *nest, Form a, Form b);
Form form_scale(Nest *nest, Form a, Sym factor);
Form form_shift(Form a, Sym amount);
Form form_without(Nest *nest, Form form, size_t term);

/* Replaces split loops by their parts, pinned variables by their values, and d * (p // d) + p % d
 * by p. */
Form form_tidy(Nest *nest, Form form);
bool form_equal(Nest *nest, Form a, Form b);

/* Holds every value of the form. It may be wider if terms depend on one another. */
FormRange form_range(const Nest *nest, Form form);

/* The form with `values[n]` for variable n, or with each variable's index if `values` is NULL. */
Sym form_sym(Nest *nest, Form form, const Sym *values);

#endif
