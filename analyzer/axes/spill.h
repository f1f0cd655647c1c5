/* Windows that as_strided runs off the end of a row. */
#ifndef MULLION_AXES_SPILL_H
#define MULLION_AXES_SPILL_H

#include "analyzer/axes/axes.h"

typedef struct {
    Sym condition; /* NULL if there is none */
    int axis;      /* of the owner: the one that the row runs along */
    Sym last;      /* the furthest position along it that is read */
} Spill;

Spill spill_at(const Meanings *meanings, const Step *step);

#endif
