/* One tensor operation that has run, linked to the one whose result it took. */
#ifndef MULLION_GRAPH_STEP_H
#define MULLION_GRAPH_STEP_H

#include "analyzer/base/source.h"
#include "analyzer/graph/move.h"

/* Where an operation is written, and the calls that led there. */
typedef struct Site {
    Span span;                 /* the call alone: `unfold(2, 3, 1)` of `x.t().unfold(2, 3, 1)` */
    const struct Site *caller; /* NULL in the spec itself */
} Site;

typedef enum {
    EFFECT_INPUT,
    EFFECT_VIEW,
    EFFECT_COPY,
    EFFECT_SAME /* the very same tensor comes back */
} Effect;

/* What the rules need to know of an operation, so that none of them goes by its name. */
typedef enum {
    TRAIT_WINDOW = 1 << 0,        /* unfold, F.unfold, window, sliding_window_view */
    TRAIT_MAY_HIDE_COPY = 1 << 1, /* reshape, reshape_as, flatten, rearrange */
    TRAIT_REGROUPS = 1 << 2,      /* takes a new shape from the user: reshape, view, flatten... */
    TRAIT_CONTIGUOUS = 1 << 3,    /* contiguous, np.ascontiguousarray */
    TRAIT_WRITES = 1 << 4,
    TRAIT_SAVES = 1 << 5,
    TRAIT_REDUCES = 1 << 6,
    TRAIT_NEVER_COPIES = 1 << 7
} Trait;

typedef struct Step {
    const char *op; /* "input", "unfold", "F.pad"... */
    unsigned traits;
    Site site;
    int number; /* 0 for the input */
    const struct Step *previous;
    const struct Step *owner; /* the input or the copy whose storage this tensor is in */
    Effect effect;
    Tensor tensor;
    Sym bytes; /* allocated by this step; for the input, the storage that its strides span */
    Moves moves;
    bool numpy;               /* the result is an ndarray, whose methods are NumPy's */
    bool read_only;           /* NumPy refuses writes to it */
    const Constant *constant; /* set if the tensor is a constant, which does not hold the input */
} Step;

bool step_makes_move(const Step *step, MoveKinds kinds);

/* Whether a step after `first`, up to and including `last`, makes such a move or has such a trait.
 */
bool any_step_since(const Step *first, const Step *last, MoveKinds kinds, unsigned traits);

/* The ways in which PyTorch raises. */
typedef enum {
    RAISE_WINDOW_TOO_LARGE,
    RAISE_SHAPE_MISMATCH,
    RAISE_VIEW_FAILS,
    RAISE_OUT_OF_BOUNDS,
    RAISE_SIZE_OVERFLOW,
    RAISE_INVALID_STEP
} RaiseKind;

/* What a finding says. Sizes in it are written with sym_text, and are numbers once replayed. */
typedef struct {
    const char *message;
    const char *label; /* beside the carets, or NULL */
    const char *help;  /* or NULL */
} Remark;

typedef struct {
    RaiseKind kind;
    const char *op;
    Site site;
    const Step *previous; /* NULL if the input itself cannot be made */
    Remark remark;
    Moves moves; /* as far as they are known: the window that is too large, the failed reshape */
} Raise;

#endif
