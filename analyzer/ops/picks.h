/* Positions of one axis that a list names, as in `x[[2, 1, 0]]`. */
#ifndef MULLION_OPS_PICKS_H
#define MULLION_OPS_PICKS_H

#include "analyzer/ops/call.h"

/* Whether it is a list or tuple of integers, or a constant vector of them. */
bool arg_lists_positions(const Arg *arg);

/* Copies those positions of the axis, as indexing does. With `to_front`, the axis goes first. */
bool call_pick(Call *call, int axis, const Arg *list, bool to_front);

#endif
