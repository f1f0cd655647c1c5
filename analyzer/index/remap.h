/* The steps on forms that are not linear. Each makes a remap only where no linear form will do. */
#ifndef MULLION_INDEX_REMAP_H
#define MULLION_INDEX_REMAP_H

#include "analyzer/index/form.h"

typedef struct {
    Form quotient, remainder;
} Division;

/* Python's divmod by a positive divisor. It splits loops if that keeps the results linear.
 * A path can hold an axis's size at 0. No element is read then, and both results are 0. */
Division form_divide(Nest *nest, Form form, Sym divisor);

/* Whether the form is sure to lie in [0, length). */
bool form_is_within(Nest *nest, Form form, Sym length);

/* Brings a position into [0, length) by a remap up to REMAP_WRAP, unless it is there already. */
Form form_remap(Nest *nest, RemapKind kind, Form position, Sym length, bool is_padding);

/* A REMAP_PICK. */
Form form_remap_by(Nest *nest, const Move *pick, Form position, Sym length);

/* The position modulo the length, as a roll leaves it; 0 if the length is 0. */
Form form_wrap(Nest *nest, Form position, Sym length);

/* The position that the move reads first. It is a REMAP_PICK only where no division gives it. */
Form form_pick(Nest *nest, const Move *move, Form position);

/* A remap's value, given that of its position. For REMAP_FILL it is right only inside. */
Sym remap_formula(const Variable *remap, Sym position);

/* Each variable's value in terms of the loops alone, for form_sym. Later splits outdate it. */
Sym *nest_close(Nest *nest);

#endif
