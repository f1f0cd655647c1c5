/* The moves that look a position up: a list of positions, and F.interpolate. */
#ifndef MULLION_INDEX_PICKS_H
#define MULLION_INDEX_PICKS_H

#include "analyzer/index/remap.h"

/* The position that the move reads first. It is a REMAP_PICK only where no division gives it. */
Form form_pick(Nest *nest, const Move *move, Form position);

/* What the move reads at a position, or NULL if only floating point can say. */
Sym pick_formula(const Move *move, Sym position);

/* Whether two such moves read the same positions, given that their sources are equally long. */
bool picks_are_alike(const Move *a, const Move *b);

#endif
