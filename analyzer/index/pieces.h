/*
 * Follows an element back through joins and assignments, where it may come from one of several
 * pieces. Where the pieces make one pattern, the walk goes on as one. Elsewhere it forks, and each
 * branch but the last starts with guards that select it.
 */
#ifndef MULLION_INDEX_PIECES_H
#define MULLION_INDEX_PIECES_H

#include "analyzer/graph/graph.h"
#include "analyzer/index/terms.h"

enum {
    MAX_PIECES = 64 /* branches of one map */
};

/* Whether it is a leg for follow_pieces, and not for walk_back. */
bool leg_has_pieces(const Leg *leg);

/* Goes on from `tree->walk`, which has reached the leg's result. `before` leads to the leg. */
bool follow_pieces(Forking *forking, WalkTree *tree, const Leg *leg, Route before);

/* The number that a new or assigned tensor is filled with. False if it depends on the sizes. */
bool filling_of(const Move *move, Scalar *fill);

/* For each step by its id, whether the result may have elements of it. */
const bool *steps_in_result(Arena *arena, const Graph *graph, const Step *result);

#endif
