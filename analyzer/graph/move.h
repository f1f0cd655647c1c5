/*
 * What a step does to indices, as a list of a few kinds of move. F.unfold, for one, is two pads,
 * two windows, a permute and a reshape. Index maps, axis meanings and generated code read moves
 * alone, so they need nothing for a new step. Moves never depend on whether the step copies.
 */
#ifndef MULLION_GRAPH_MOVE_H
#define MULLION_GRAPH_MOVE_H

#include "analyzer/base/vec.h"
#include "analyzer/graph/tensor.h"

/* A number as Python wrote it. */
typedef struct {
    bool is_float;
    double real;
    int64_t integer;
} Scalar;

/* Padding reflects or wraps at most once in a move. A longer np.pad is several moves. */
typedef enum {
    PAD_CONSTANT,
    PAD_REFLECT,
    PAD_SYMMETRIC,
    PAD_REPLICATE,
    PAD_CIRCULAR
} PadMode;

/* Where a place outside [0, size) reads from, in any mode but PAD_CONSTANT. */
int64_t pad_source(PadMode mode, int64_t place, int64_t size);

/* Where window i starts. `last` is the start of a window that is flush with the end. */
typedef enum {
    STARTS_EVEN,    /* i * step */
    STARTS_SHIFTED, /* min(i * step, last) */
    STARTS_SPREAD   /* round(i * last / (count - 1)), halves to even; 0 for a lone window */
} WindowStarts;

typedef struct {
    Sym size, step, dilation;
    WindowStarts starts;
} WindowShape;

typedef enum {
    VALUE_CAST,
    VALUE_ADD,
    VALUE_SUBTRACT,
    VALUE_MULTIPLY,
    VALUE_DIVIDE
} ValueOperation;

/* A constant tensor, in row-major order. Each value is already rounded to the dtype. */
typedef struct {
    DType dtype;
    int rank;
    int64_t sizes[MAX_RANK];
    const double *values;
} Constant;

/* The element is cast to `to`, and then combined with the operand as PyTorch does in that dtype. */
typedef struct {
    ValueOperation operation;
    DType from, to;
    bool reversed; /* the operand is on the left */
    Scalar number;
    const Constant *constant; /* the operand, broadcast from the last axis; NULL: `number` */
} ValueChange;

typedef enum {
    REDUCE_SUM,
    REDUCE_PRODUCT,
    REDUCE_MEAN,
    REDUCE_MAX,
    REDUCE_MIN
} Reduction;

/* Below, `out` indexes the shape `to` and `in` the shape `from`. */
typedef enum {
    MOVE_PERMUTE, /* axis k of `to` is axis order[k] of `from` */
    MOVE_RESHAPE, /* the same row-major position */
    MOVE_SLICE,   /* in[axis] = start + step * out[axis]; a step of -1 flips, and 0 expands */
    MOVE_WINDOW,  /* in[axis] = start of window out[axis] + dilation * out[new last axis] */
    MOVE_PAD,     /* in[axis] = out[axis] - before, by the mode outside; amounts may be negative */
    MOVE_ROLL,    /* in[axis] = (out[axis] - shift) mod size */
    MOVE_STRIDED, /* as_strided: the step's own strides and offset, into its owner's storage */
    MOVE_FOLD,    /* MOVE_WINDOW's adjoint: sums `axis` and the last axis into `axis` */
    MOVE_TO_REAL, /* a new last axis holds the two halves of a complex element */
    MOVE_TO_COMPLEX,
    MOVE_VALUE,
    MOVE_OPAQUE, /* any computation; it stands for the identity if the shape stays */
    MOVE_REDUCE, /* over `reduce.axes`, which stay, with size 1 */
    MOVE_WRITE   /* in place, with values that are not followed */
} MoveKind;

/* A set of kinds, as in `MOVE_BIT(MOVE_PAD) | MOVE_BIT(MOVE_ROLL)`. */
typedef unsigned MoveKinds;
#define MOVE_BIT(kind) (1U << (kind))

typedef struct {
    MoveKind kind;
    Shape from, to;
    int axis;
    union {
        int order[MAX_RANK];
        uint32_t inferred; /* MOVE_RESHAPE: the bit of the new axis whose size was written as -1 */
        struct {
            Sym start, step;
        } slice;
        WindowShape window; /* MOVE_WINDOW and MOVE_FOLD */
        struct {
            Sym before, after;
            PadMode mode;
            Scalar fill;
        } pad;
        Sym shift;
        ValueChange value;
        struct {
            uint32_t axes; /* a bit each */
            Reduction kind;
        } reduce;
    };
} Move;

typedef VEC(const Move *) Moves;

#endif
