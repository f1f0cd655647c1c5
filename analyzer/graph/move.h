/*
 * What a step does to indices, as a list of a few kinds of move. F.unfold, for one, is two pads,
 * two windows, a permute and a reshape. Index maps, axis meanings and generated code read moves
 * alone, so they need nothing for a new step. Moves never depend on whether the step copies.
 */
#ifndef MULLION_GRAPH_MOVE_H
#define MULLION_GRAPH_MOVE_H

#include "analyzer/base/vec.h"
#include "analyzer/graph/making.h"
#include "analyzer/graph/tensor.h"
#include "analyzer/graph/turns.h"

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
    VALUE_DIVIDE,
    VALUE_FLOOR_DIVIDE,
    VALUE_TRUNCATED_DIVIDE,
    VALUE_SHIFT_LEFT,
    VALUE_SHIFT_RIGHT,
    VALUE_BIT_AND,
    VALUE_AT_LEAST, /* the larger of the two, or NaN if either is */
    VALUE_AT_MOST,
    /* These take no operand, as a cast takes none. */
    VALUE_ABS,
    VALUE_SQRT,
    VALUE_ROUND, /* halves to even */
    VALUE_FLOOR,
    VALUE_CEIL,
    VALUE_TRUNCATE
} ValueOperation;

static inline bool operation_has_operand(ValueOperation operation) {
    return operation != VALUE_CAST && operation < VALUE_ABS;
}

/* A constant tensor, in row-major order. Each value is already rounded to the dtype. */
typedef struct {
    DType dtype;
    int rank;
    int64_t sizes[MAX_RANK];
    const double *values;
} Constant;

/*
 * The element is cast to `to`, and then combined with the operand as PyTorch does in that dtype.
 * VALUE_ABS of a complex element is the exception: it gives a real `to`.
 */
typedef struct {
    ValueOperation operation;
    DType from, to;
    bool reversed; /* the operand is on the left */
    bool numpy;    /* float64 becomes float16 in one rounding, and not by way of float32 */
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

/* How F.interpolate finds the place in its source, as PyTorch does in floating point. */
typedef enum {
    RESIZE_NEAREST,       /* floor(out * scale) */
    RESIZE_NEAREST_EXACT, /* floor((out + 0.5) * scale) */
    RESIZE_LINEAR,        /* between the two neighbours of (out + 0.5) * scale - 0.5 */
    RESIZE_LINEAR_CORNERS /* between those of out * scale */
} ResizeMode;

/* PyTorch's kernels differ in how they round on the way to that place. */
typedef enum {
    ROUNDED_FUSED,    /* in floats, with a fused multiply and add */
    ROUNDED_ONCE,     /* with the scale as a float, and all else exact */
    ROUNDED_IN_DOUBLE /* as the first, in doubles */
} ScaleRounding;

typedef struct {
    ResizeMode mode;
    Sym numerator, denominator; /* the scale is their quotient, rounded */
    ScaleRounding rounding;
} Resizing;

/* A constant this small that is added to a divisor, or clamps it, only guards against 0. */
#define TINY_CONSTANT 1e-6

typedef struct {
    const struct Step *step;
    Sym start; /* its place on the joined axis */
    /* If it stands for one piece from each turn of a loop: the turns, and either the length that
     * all have, or else where the present turn's piece starts among them. */
    const Turns *turns;
    Sym each, turn_start;
} JoinPiece;

typedef struct {
    const JoinPiece *pieces;
    size_t count;
    bool stacks; /* the pieces lack the joined axis */
} Join;

/* The step that serves in the turns in which the guard holds. */
typedef struct {
    Sym guard;
    const struct Step *step;
} CaseStep;

typedef VEC(CaseStep) CaseSteps;

/* A storage after a loop. Each case has the last write of its turns, which lead back to `start`. */
typedef struct {
    const Turns *turns;
    const struct Step *start;
    CaseSteps cases;
} Looped;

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
    MOVE_OPAQUE,  /* any computation; it stands for the identity if the shape stays */
    MOVE_REDUCE,  /* over `reduce.axes`, which stay, with size 1 */
    MOVE_WRITE,   /* in place, with values that are not followed */
    MOVE_PICK,    /* in[axis] = positions[out[axis]] */
    MOVE_RESIZE,  /* along `axis`; the linear modes weigh two elements */
    MOVE_MAKE,    /* a new tensor, from no other */
    MOVE_COMBINE, /* as MOVE_VALUE, with a `function` or an operand that is not listed */
    MOVE_ASSIGN,  /* each element becomes the operand's, where `mask` is true if there is one */
    MOVE_JOIN,    /* along `axis` of `to`; `from` is the shape of one of the pieces */
    MOVE_LAYER, /* axis k of `to` keeps the positions of axis order[k] of `from`, or is NEW_AXIS */
    /* These are the implicit steps of summarised loops. */
    MOVE_CARRIED, /* a write: the storage as it is when a turn begins */
    MOVE_LOOPED,  /* a write: the storage when all turns have run */
    MOVE_CASES,   /* a copy: whichever of several tensors the turn makes */
    MOVE_INSTANCE /* a view: a tensor of a loop, in one turn */
} MoveKind;

/* A set of kinds, as in `MOVE_BIT(MOVE_PAD) | MOVE_BIT(MOVE_ROLL)`. */
typedef unsigned MoveKinds;
#define MOVE_BIT(kind) (1U << (kind))

typedef struct {
    MoveKind kind;
    Shape from, to;
    int axis;
    /* Of an elementwise move: a tensor, broadcast from the last axis, or else a number. */
    const struct Step *operand, *mask;
    Quantity quantity;
    Function function;
    union {
        Making making;
        Join join;
        Looped looped;
        CaseSteps cases;
        Substitution instance;
        int order[MAX_RANK];
        uint32_t inferred; /* MOVE_RESHAPE: the bit of the new axis whose size was written as -1 */
        struct {
            Sym start, step;
            Sym ends_at_minus_zero; /* where it ends at `-n` and is empty for an `n` of 0; or NULL
                                     */
        } slice;
        WindowShape window; /* MOVE_WINDOW and MOVE_FOLD */
        struct {
            Sym before, after;
            PadMode mode;
            Scalar fill;
        } pad;
        Sym shift;
        const int64_t *positions;
        Resizing resize;
        ValueChange value; /* in a step that writes in place too */
        struct {
            uint32_t axes; /* a bit each */
            Reduction kind;
            DType from, to;
        } reduce;
    };
} Move;

typedef VEC(const Move *) Moves;

/* Whether each element of its result is one of its source, or a fill. */
bool move_rearranges(const Move *move);

/* The move that undoes a permutation or a reshape. Of any other, only the shapes are exchanged. */
Move move_reversed(const Move *move);

#endif
