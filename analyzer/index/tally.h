/* Counts, at fixed sizes, how often a form takes each value as the loops run. */
#ifndef MULLION_INDEX_TALLY_H
#define MULLION_INDEX_TALLY_H

#include "analyzer/index/form.h"
#include "analyzer/index/line.h"

/* Labels each form with the place of the first one that it is tied to by shared variables. */
const size_t *tally_groups(Nest *nest, const Form *forms, size_t count);

/*
 * Runs the loops that the form depends on, and no others. An index at which a BEND_FILL among its
 * variables is outside does not count. The form is tidy, but may have terms with a coefficient of
 * 0, and in any order.
 */
Line tally_form(Workshop *shop, Nest *nest, Form form);

/* As tally_form, by running the loops one index at a time. */
Line tally_by_enumeration(Workshop *shop, Nest *nest, Form form);

#endif
