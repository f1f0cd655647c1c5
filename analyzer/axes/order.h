/* Windows that are cut in the wrong order, or along the wrong axis. */
#ifndef MULLION_AXES_ORDER_H
#define MULLION_AXES_ORDER_H

#include "analyzer/axes/axes.h"

/* Two insides that the result has the other way round than the input. */
typedef struct Transposition {
    Sym condition;        /* NULL if there are none */
    Factor first, second; /* in the result's order */
} Transposition;

/* One that the step makes, and no later step undoes. */
Transposition transposition_at(const Meanings *meanings, const Step *step);

/* A window that the step cuts from the inside of another, seemingly by mistake; or NULL. */
const Window *nested_window_at(const Meanings *meanings, const Step *step);

#endif
