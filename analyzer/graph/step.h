/* One tensor operation that has run, linked to those whose results it took. */
#ifndef MULLION_GRAPH_STEP_H
#define MULLION_GRAPH_STEP_H

#include "analyzer/base/source.h"
#include "analyzer/graph/move.h"

enum {
    NEW_AXIS = -1
};

/* Where an operation is written, and the calls that led there. */
typedef struct Site {
    Span span;                 /* the call alone: `unfold(2, 3, 1)` of `x.t().unfold(2, 3, 1)` */
    const struct Site *caller; /* NULL in the spec itself */
} Site;

bool sites_equal(const Site *a, const Site *b);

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

enum {
    NOT_NUMBERED = -1
};

typedef VEC(const struct Step *) Steps;

typedef struct Step {
    const char *op; /* "input", "unfold", "F.pad"... */
    unsigned traits;
    Site site;
    int id;                      /* in the order of running, from 0 for the input */
    int number;                  /* in reports, once the run has ended */
    const struct Step *previous; /* the operand that the moves start from; NULL for a new tensor */
    Steps operands;              /* the other tensors that it reads */
    Steps readers;               /* the steps that read this one, once the run has ended */
    const struct Step *owner;    /* the input or the copy whose storage this tensor is in */
    const struct Step *written;  /* the last write to that storage that it sees, or NULL */
    bool has_data;               /* its values depend on an input */
    bool is_implicit;            /* the code has no operation for it */
    bool is_stand_in;            /* for the storages of many turns, and not in the graph */
    bool is_refresh;             /* it is `previous` after a write by way of another tensor */
    Effect effect;
    Tensor tensor;
    Sym bytes;     /* allocated by this step; for the input, the storage that its strides span */
    Sym spare;     /* more bytes that its storage has and its elements do not use, or NULL */
    Sym workspace; /* more bytes that it needs only while it runs, or NULL */
    Sym live; /* all bytes while it runs. With free sizes it may be NULL if it needs none itself */
    Moves moves;
    bool numpy;                  /* the result is an ndarray, whose methods are NumPy's */
    bool read_only;              /* NumPy refuses writes to it */
    const struct TurnCase *turn; /* the turns of loops that it stands for, or NULL */
    int loop_start; /* the id of the first step of the outermost loop over numbers that it is in, or
                       0 */
} Step;

/* Whether they are one operation in the code, which has run twice. */
bool steps_are_alike(const Step *a, const Step *b);

/* What the step's own storage takes. */
Sym storage_bytes(const Step *owner);

/* The step itself, `previous` and the operands: all whose storages it needs while it runs. */
static inline size_t step_used_count(const Step *step) {
    return step->operands.count + 2;
}
const Step *step_used(const Step *step, size_t i); /* may be NULL */

bool step_makes_move(const Step *step, MoveKinds kinds);

/* Whether a step after `first`, up to and including `last`, makes such a move or has such a trait.
 */
bool any_step_since(const Step *first, const Step *last, MoveKinds kinds, unsigned traits);

/* The steps that this one rests on, itself included, in the order in which they ran. */
Steps steps_behind(Arena *arena, const Step *step);

/* By id: which of those hold elements of an input that have passed through no layer. */
const bool *steps_before_layers(Arena *arena, Steps behind);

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
    const char *turn; /* "y = 448, x = 0": the variables of the loops that it is in; or NULL */
} Raise;

#endif
