/* The parts of the steps that move elements which other steps share, by the file that holds them.
 */
#ifndef MULLION_OPS_LAYOUTS_LAYOUTS_H
#define MULLION_OPS_LAYOUTS_LAYOUTS_H

#include "analyzer/ops/call.h"

/* copies.c: the `memory_format` argument of PyTorch, and NumPy's `order` */

typedef enum {
    FORMAT_PRESERVE,
    FORMAT_CONTIGUOUS,
    FORMAT_CHANNELS_LAST,
    FORMAT_CHANNELS_LAST_3D,
    FORMAT_COLUMN_MAJOR
} MemoryFormat;

/* Leaves `format` as it is for None. */
bool arg_memory_format(Call *call, const Arg *arg, MemoryFormat *format);

/* The rank that a channels-last format is for. */
int channels_last_rank(MemoryFormat format);

/* The condition under which the call's tensor is in that format already. */
Sym call_is_in_format(const Call *call, MemoryFormat format);

/* Raises if the format is not for this rank. */
bool allocate_in_format(Call *call, MemoryFormat format);

/* regroup.c */

/* Replaces a -1 in `to`, and raises unless it has as many elements as `from`. */
bool call_infer_shape(Call *call, const Shape *from, Shape *to);

/* These take a shape that fits. `view_to` raises where `reshape_to` copies. */
bool call_view_to(Call *call, const Shape *shape);
bool call_reshape_to(Call *call, const Shape *shape);

/* The shape with axes `first` to `last` replaced by those of `middle`. */
bool call_splice_shape(Call *call, int first, int last, const Shape *middle, Shape *result);

/* windows.c */

/* From a window's first element to its last. */
Sym window_extent(WindowShape window);

/* How many whole windows fit in a length that holds at least one. */
Sym call_count_windows(Call *call, Sym length, WindowShape window);

/* Windows that leave out the tail. Raises window-too-large if there is none. */
bool call_cut_windows(Call *call, int axis, WindowShape window);

/* slices.c */

/* x[start:stop:step] on one axis. A bound may be NULL, negative or past the end; step is not 0. */
void call_slice_axis(Call *call, int axis, Sym start, Sym stop, Sym step);

/* strided.c */

/* As `expand`: axes of size 1, and new ones in front, get stride 0. A size of -1 keeps the axis. */
bool call_expand_to(Call *call, const Shape *shape);

/* joins.c */

/* Whether it is a sequence whose first item is a tensor. */
bool arg_holds_tensors(const Arg *arg);

/* As `np.array` of a list of arrays. */
bool call_stack_arrays(Call *call, const Arg *arrays, const Arg *dtype);

/* picks.c */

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
