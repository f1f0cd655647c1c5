/* Giving a tensor another shape with the same elements: whether it fits, and whether it is a view.
 */
#ifndef MULLION_OPS_LAYOUTS_REGROUP_H
#define MULLION_OPS_LAYOUTS_REGROUP_H

#include "analyzer/ops/call.h"

/* Replaces a -1 in `to`, and raises unless it has as many elements as `from`. */
bool call_infer_shape(Call *call, const Shape *from, Shape *to);

/* These take a shape that fits. `view_to` raises where `reshape_to` copies. */
bool call_view_to(Call *call, const Shape *shape);
bool call_reshape_to(Call *call, const Shape *shape);

/* The shape with axes `first` to `last` replaced by those of `middle`. */
bool call_splice_shape(Call *call, int first, int last, const Shape *middle, Shape *result);

#endif
