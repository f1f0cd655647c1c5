/* Follows an element back through short sums and linear resizing, with a walk for each term. */
#ifndef MULLION_INDEX_TERMS_H
#define MULLION_INDEX_TERMS_H

#include "analyzer/index/walk.h"

enum {
    MAX_TERMS = 64 /* elements of the input in one of the result */
};

/* A walk, and those of the terms of the sum at which it ends, if it ends at one. */
typedef struct WalkTree {
    Walk walk;
    VEC(struct WalkTree) terms;
    DType dtype;        /* of the terms */
    const Move *resize; /* as in IndexSum */
    Form position;
} WalkTree;

/* Goes on from `tree->walk`. Gives false and says why if some leg is no gather and no such sum. */
bool walk_back_with_terms(WalkTree *tree, Route route, NotAGather *why);

#endif
