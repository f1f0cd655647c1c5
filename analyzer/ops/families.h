/* The functions that the table names, by the file that holds them. */
#ifndef MULLION_OPS_FAMILIES_H
#define MULLION_OPS_FAMILIES_H

#include "analyzer/ops/table.h"

/* In layouts/: steps that move elements. */

/* axes.c */
OpFunction step_permute, step_transpose, step_t, step_reverse_axes, step_matrix_transpose;
OpFunction step_movedim, step_squeeze, step_unsqueeze, step_at_least, step_alias;

/* reshape.c; the variant says whether step_reshape and step_reshape_as may copy */
enum {
    RESHAPE_VIEW_ONLY = 1
};
OpFunction step_reshape, step_reshape_as, step_flatten, step_unflatten, step_ravel;
OpFunction step_numpy_reshape, step_numpy_flatten, step_view_as_real, step_view_as_complex;
OpFunction step_complex_part;

/* slices.c */
OpFunction step_index, step_narrow, step_select, step_diagonal;

/* picks.c */
OpFunction step_index_select;

/* resize.c */
OpFunction step_interpolate;

/* pieces.c */
OpFunction step_split, step_chunk, step_unbind, step_tensor_split, step_numpy_split;

/* strided.c */
OpFunction step_expand, step_expand_as, step_as_strided, step_numpy_as_strided;

/* windows.c */
OpFunction step_unfold, step_window, step_sliding_window_view;

/* columns.c */
OpFunction step_im2col, step_fold;

/* pad.c */
OpFunction step_pad, step_numpy_pad;

/* copies.c */
OpFunction step_contiguous, step_clone, step_opaque;
OpFunction step_same, step_to_numpy, step_from_numpy;

/* shuffles.c */
OpFunction step_roll, step_flip, step_flip_axis, step_rot90, step_pixel_shuffle;
OpFunction step_pixel_unshuffle, step_channel_shuffle;

/* repeats.c */
OpFunction step_repeat, step_tile, step_repeat_interleave;

/* einops.c */
enum {
    EINOPS_REARRANGE,
    EINOPS_REPEAT,
    EINOPS_REDUCE
};
OpFunction step_einops;

/* joins.c */
enum {
    JOIN_STACK = 1
};
OpFunction step_join;

/* In values/: steps that make or change them. */

/* casts.c; the variant of step_cast is a DType */
OpFunction step_to, step_cast, step_astype, step_ascontiguousarray;

/* arithmetic.c; a variant is a ValueOperation */
enum {
    OPERAND_FIRST = 1 << 8 /* added to the ValueOperation of `__rsub__` and its like */
};
OpFunction step_arithmetic, step_negate, step_outer, step_add_scaled, step_divide;

/* functions.c; a variant is a ValueOperation, or for step_relu its upper bound */
OpFunction step_abs, step_float_function, step_to_whole, step_round;
OpFunction step_clamp, step_bound, step_extremum, step_relu;

/* maths.c; a variant is a Function, perhaps with OPERAND_FIRST */
OpFunction step_function, step_binary_function, step_invert, step_either, step_square,
    step_nan_to_num;
OpFunction step_masked_fill, step_where;

/* making.c; a variant is a Taper, a way to fill, or ALWAYS_COPY for step_tensor */
enum {
    FILL_ZEROS,
    FILL_ONES,
    FILL_GIVEN,
    FILL_NOTHING,
    FILL_RANDOM
};
enum {
    ALWAYS_COPY = 1
};
OpFunction step_tensor, step_new_tensor, step_array, step_taper, step_numpy_taper;
OpFunction step_filled, step_filled_like, step_arange, step_linspace;

/* writes.c; the variant is one of these */
enum {
    WRITE_ANY = -1,
    WRITE_COPY = -2,
    WRITE_FILL = -3,
    WRITE_MASKED = -4,
    WRITE_FLOATS = -5,   /* its results are floats, whatever it is given */
    WRITE_PROMOTED = -6, /* its results are floats if an argument is one */
    WRITE_ITEM = -7      /* `x[...] = tensor` */
};
OpFunction step_write;

/* reductions.c; a variant is a Reduction */
OpFunction step_reduce, step_extreme;

#endif
