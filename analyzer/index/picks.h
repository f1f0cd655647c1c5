/* The moves that look a position up: a list of positions, and F.interpolate. */
#ifndef MULLION_INDEX_PICKS_H
#define MULLION_INDEX_PICKS_H

#include "analyzer/graph/move.h"

/* (slope * position + offset) // divisor */
typedef struct {
    Wide slope, offset, divisor;
} PickDivision;

/* Whether the move reads just what a division gives, or the last position if that is less. */
bool pick_divides(const Move *move, PickDivision *division);

/* What the move reads at a position, or NULL if only floating point can say. */
Sym pick_formula(const Move *move, Sym position);

/* Whether two such moves read the same positions, given that their sources are equally long. */
bool picks_are_alike(const Move *a, const Move *b);

#endif
