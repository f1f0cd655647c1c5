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

/* Whether it is a link for follow_pieces, and not for walk_back. */
bool link_has_pieces(const Link *link);

/* Goes on from `tree->walk`, which has reached the link's result. `before` leads to the link. */
bool follow_pieces(Forking *forking, WalkTree *tree, const Link *link, Route before);

/* The number that a new or assigned tensor is filled with. False if it depends on the sizes. */
bool filling_of(const Move *move, Scalar *fill);

/* For each step by its id, whether the result may have elements of it. */
const bool *steps_in_result(Arena *arena, const Graph *graph, const Step *result);

#endif
