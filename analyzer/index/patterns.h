/* Sees when the pieces of a join are slices of one tensor that a single step could have cut. */
#ifndef MULLION_INDEX_PATTERNS_H
#define MULLION_INDEX_PATTERNS_H

#include "analyzer/index/walk.h"

typedef struct {
    const Step *step;
    Sym length;         /* along the joined axis */
    const Turns *turns; /* if it stands for a piece from each, which are `each` long */
    Sym each;
} Piece;

/* End to end, from position 0 on. */
typedef VEC(Piece) Pieces;

Sym pieces_length(const Pieces *pieces);

/* If there is such a pattern, moves the walk from the join's result to that tensor, and gives its
 * step. Otherwise gives NULL, and leaves the walk alone. */
const Step *walk_through_pattern(Walk *walk, const Move *join, const Pieces *pieces);

#endif
