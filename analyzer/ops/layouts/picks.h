/* Positions that lists or tensors name, as in `x[[2, 1, 0]]` and `table[index]`. */
#ifndef MULLION_OPS_LAYOUTS_PICKS_H
#define MULLION_OPS_LAYOUTS_PICKS_H

#include "analyzer/ops/call.h"

/* Whether it is a list, a tuple or a tensor of integers. */
bool arg_holds_positions(const Arg *arg);

typedef struct {
    int axis;
    Arg positions;
} Pick;

typedef VEC(Pick) Picks;

/*
 * Copies those positions, as indexing does. With `to_front`, their axes go first. One list of known
 * positions is followed element for element; anything else is a layer.
 */
bool call_pick(Call *call, Picks picks, bool to_front);

#endif
