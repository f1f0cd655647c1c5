/* Follows an element back through short sums and linear resizing, with a walk for each term. */
#ifndef MULLION_INDEX_TERMS_H
#define MULLION_INDEX_TERMS_H

#include "analyzer/index/walk.h"

enum {
    MAX_TERMS = 64 /* elements of the input in one of the result */
};

/* A walk, and those of the terms of the sum, or of the pieces, at which it ends. */
typedef struct WalkTree {
    Walk walk;
    VEC(struct WalkTree) terms;
    DType dtype;        /* of the terms */
    const Move *resize; /* as in IndexSum */
    Form position;
    bool chooses;
} WalkTree;

/* What holds for a whole tree. */
typedef struct {
    const Step *input; /* as in IndexOptions */
    Wide terms;        /* in one element, by the sums above the walk at hand */
    size_t more_pieces;
    bool resizes;
    NotAGather why;
} Forking;

/* Goes on from `tree->walk`. Gives false and says why if some link cannot be followed. */
bool tree_walk_back(Forking *forking, WalkTree *tree, Route route);

/* A branch at the tree's own index. It lasts only until the next is added. */
WalkTree *tree_add_term(WalkTree *tree);

/* A walk meets changes last first. A cast that changes nothing is left out. */
void walk_meet_change(Walk *walk, ValueChange change);

#endif
