/* A formula without branches, multiplied out: a sum of numbers times weights times data. */
#ifndef MULLION_ELEMENTS_TERMS_H
#define MULLION_ELEMENTS_TERMS_H

#include "analyzer/elements/absence.h"

/* `to / from`, with the weights that they share cancelled. NULL unless `from` is one product. */
const Element *terms_quotient(Arena *arena, const Element *to, const Element *from);

/* Where some input makes two formulas without branches differ. */
Region terms_differ(Reasoner *reasoner, const Element *a, const Element *b);

#endif
