/*
 * Prints the linear forms of an index map as arithmetic in one integer type, `Index`.
 *
 * What depends on the sizes alone gets a name, and is worked out once, before any loop. A bound is
 * kept on every value that is printed, which tells whether `Index` may have 32 bits.
 */
#ifndef MULLION_CODEGEN_PLAIN_FORMULAS_H
#define MULLION_CODEGEN_PLAIN_FORMULAS_H

#include "codegen/definitions.h"
#include "codegen/target.h"

typedef struct {
    Sym index;
    const char *name; /* NULL: it is always 0 */
    Sym reach;        /* the most that its magnitude can be */
    bool in_row;
} FormulaVariable;

typedef struct {
    Sym value;
    const char *name;
    const char *text; /* C for the value */
} NamedValue;

typedef VEC(NamedValue) NamedValues;

typedef struct {
    Arena *arena;
    Scope *scope;
    Path *path;
    Definitions *definitions; /* of the file; set by plain_nest */
    bool on_device;           /* division is by multiplication, through `quotient` */
    VEC(FormulaVariable) variables;
    NamedValues sizes, divisors; /* their texts are of type int64_t */
    VEC(Sym) reaches;            /* those that the sizes' ranges do not keep within 32 bits */

    /* While this is set, the share of a form that the row's variables give is printed as a member
     * of the struct of that name, and listed in `row_members`. */
    const char *row;
    NamedValues row_members;
} Formulas;

/* `taken` lists the names that the function uses itself, and ends with NULL. */
Formulas *formulas_new(const Target *target, const Variant *variant, const char *const *taken);
const char *formulas_claim(Formulas *formulas, const char *wanted);

/* Binding an index again replaces what was known of it. */
void formulas_bind(Formulas *formulas, FormulaVariable variable);
const FormulaVariable *formulas_variable(const Formulas *formulas, Sym index);

/* `e` is linear in the variables. `role` goes into the names of its parts. */
const char *formula_text(Formulas *formulas, Sym e, const char *role);

/* In parentheses, unless it is one word. */
const char *text_operand(Arena *arena, const char *text);

/* C for `dividend / divisor` and `dividend % divisor`, where the dividend is not negative. A
 * divisor of 0 counts as 1. */
const char *formula_quotient(Formulas *formulas, const char *dividend, Sym divisor,
                             const char *role);
const char *formula_remainder(Formulas *formulas, const char *dividend, Sym divisor,
                              const char *role);

/* The most that the magnitude of `e`, or of a sum of some of its terms, can be. */
Sym formula_reach(const Formulas *formulas, Sym e);

/* Records that values up to this one, which depends on the sizes alone, must fit in `Index`. */
void formulas_must_hold(Formulas *formulas, Sym reach);

/* The condition on the sizes under which 32 bits hold all that has been printed. */
Sym formulas_fit_32_bits(const Formulas *formulas);

#endif
