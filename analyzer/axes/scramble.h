/* Tells a reshape that scrambles what the axes mean from the many that only look odd. */
#ifndef MULLION_AXES_SCRAMBLE_H
#define MULLION_AXES_SCRAMBLE_H

#include "analyzer/axes/axes.h"

typedef enum {
    SCRAMBLE_SWAPPED,   /* the sizes are right, in the wrong order */
    SCRAMBLE_UNEVEN,    /* a new axis ends inside an old one that it does not divide */
    SCRAMBLE_MIXED,     /* `row` has parts of different windows */
    SCRAMBLE_IMPOSTOR,  /* `row` has the size of `meant`, and holds something else */
    SCRAMBLE_UNPERMUTED /* windows that were just cut are merged again as they lie */
} ScrambleKind;

typedef struct Scramble {
    const Step *step;
    Sym condition; /* sizes at which it surely is one; NULL if there is none */
    ScrambleKind kind;
    const Regrouping *group; /* NULL for SCRAMBLE_UNPERMUTED */
    Factors row;
    Factor meant;
} Scramble;

/* Only a chain's first counts, as all that follows it is scrambled too. */
Scramble scramble_at(const Meanings *meanings, const Step *step);

#endif
