/* Where F.interpolate reads, with the roundings of PyTorch's kernels for x86. */
#ifndef MULLION_GRAPH_RESIZE_H
#define MULLION_GRAPH_RESIZE_H

#include "analyzer/graph/move.h"

static inline bool resize_is_linear(const Resizing *resize) {
    return resize->mode >= RESIZE_LINEAR;
}

/* Whether the move is a MOVE_RESIZE that weighs two elements. */
bool move_interpolates(const Move *move);

/* Whether the scale is the same at all sizes. */
bool resize_has_fixed_scale(const Resizing *resize);

/* For such a scale: the source position of `out`, or its lower neighbour. It may be past the end.
 */
int64_t resize_source(const Resizing *resize, int64_t out);

/* At fixed sizes: the position that a MOVE_PICK or a MOVE_RESIZE reads first. */
int64_t move_source(const Move *move, int64_t out);

#endif
