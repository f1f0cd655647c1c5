/* Counts, at fixed sizes, how often a form takes each value as the loops run. */
#ifndef MULLION_COVERAGE_TALLY_H
#define MULLION_COVERAGE_TALLY_H

#include "analyzer/coverage/line.h"
#include "analyzer/index/form.h"

typedef struct {
    Counting *counting;
    Nest *nest;
    const CountLine *
        *given;    /* by variable: the counts of a loop's values, or NULL if they are all 1 */
    int rows_open; /* how many calls of tally_by_rows are under way */
} Tally;

/* Labels each form with the place of the first one that it is tied to by shared variables. */
const size_t *tally_groups(Nest *nest, const Form *forms, size_t count);

/*
 * Runs the loops that the form depends on, and no others. An index at which a REMAP_FILL among its
 * variables is outside does not count. The form is tidy, but may have terms with a coefficient of
 * 0, and in any order.
 */
CountLine tally_form(Tally *tally, Form form);

/* As tally_form, by running the loops one index at a time. */
CountLine tally_by_enumeration(Counting *counting, Nest *nest, Form form);

#endif
