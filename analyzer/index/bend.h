/* The steps on forms that are not linear. Each makes a bend only where no linear form will do. */
#ifndef MULLION_INDEX_BEND_H
#define MULLION_INDEX_BEND_H

#include "analyzer/index/form.h"

typedef struct {
    Form quotient, remainder;
} Division;

/* Python's divmod by a positive divisor. It splits loops if that keeps the results linear.
 * A path can hold an axis's size at 0. No element is read then, and both results are 0. */
Division form_divide(Nest *nest, Form form, Sym divisor);

/* Whether the form is sure to lie in [0, length). */
bool form_is_within(Nest *nest, Form form, Sym length);

/* Brings a position into [0, length) by a bend up to BEND_WRAP, unless it is there already. */
Form form_bend(Nest *nest, BendKind kind, Form position, Sym length, bool is_padding);

/* A BEND_PICK. */
Form form_bend_by(Nest *nest, const Move *pick, Form position, Sym length);

/* The position modulo the length, as a roll leaves it; 0 if the length is 0. */
Form form_wrap(Nest *nest, Form position, Sym length);

/* A bend's value, given that of its position. For BEND_FILL it is right only inside. */
Sym bend_formula(const Variable *bend, Sym position);

/* Each variable's value in terms of the loops alone, for form_sym. Later splits outdate it. */
Sym *nest_close(Nest *nest);

#endif
