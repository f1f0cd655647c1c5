/*
 * The model behind meaning.h, which the rules about meaning read.
 *
 * A *line* is something that can be counted along, such as an axis of the input. A *factor* is a
 * run of digits of a position on a line: `h/16` and `h%16` are the two factors of `h` cut by 16. An
 * axis of a tensor is a list of factors, the slowest first.
 */
#ifndef MULLION_AXES_AXES_H
#define MULLION_AXES_AXES_H

#include "analyzer/axes/meaning.h"

typedef struct Line Line;
typedef struct Window Window;

typedef enum {
    ROLE_NONE,
    ROLE_GRID,  /* says which window */
    ROLE_INSIDE /* says where in the window */
} Role;

typedef struct {
    Line *line;
    Sym size;
    Sym stride;     /* along the line */
    bool outermost; /* no factor of the line is slower */
    bool padded;
    bool is_feature; /* opaque() has worked on a last axis that merged it with others */
    Role role;
    const Window *window; /* NULL for ROLE_NONE */
} Factor;

typedef VEC(Factor) Factors;

typedef enum {
    LINE_NAMED,   /* an axis of the input, or a new one, as opaque() and expand make */
    LINE_STARTS,  /* the windows along parts[0], which overlap or leave gaps */
    LINE_OFFSETS, /* the places in such a window */
    LINE_STEPPED, /* every `step`th of the parts */
    LINE_BUNDLE,  /* the parts as one, after a pad, slice or roll of them all */
    LINE_RECUT    /* the parts as one, cut where they do not divide; whole, it is the parts again */
} LineKind;

struct Line {
    LineKind kind;
    const char *name; /* LINE_NAMED */
    int origin;       /* the one axis of the input that it runs along, or -1 */
    Factors parts;
    Sym step;      /* LINE_STARTS, LINE_OFFSETS and LINE_STEPPED */
    Sym extent;    /* when it was made */
    bool has_grid; /* one of its parts counts windows */
    bool blurred;  /* it is recut, cropped in pieces or unknown, so no cut of it is wrong */
    bool restored; /* LINE_RECUT: a later reshape makes it whole again */
};

typedef struct {
    int rank;
    Factors *axis;
} Axes;

typedef enum {
    CUT_BY_WINDOW_STEP,
    CUT_BY_STRIDES,
    CUT_BY_RESHAPE /* only where two or more axes are cut alike, as heads and groups are not */
} CutKind;

/* The windows along one axis. */
struct Window {
    CutKind kind;
    bool doubtful; /* CUT_BY_RESHAPE: it may be a split into heads, or a rearrange spells it out */
    const Step *step;
    Axes before;
    int axis;     /* CUT_BY_WINDOW_STEP: which of `before` */
    Factor whole; /* what was cut */
    WindowShape shape;
    Sym count;
};

/* The fewest neighbouring axes that a reshape turns into others with as many elements. */
typedef struct {
    const Step *step;
    Axes from, to;
    Axes result;       /* all the axes after the reshape */
    uint32_t inferred; /* the bit of the one of those whose size was written as -1 */
    Factors factors;   /* of `from`, with those that put a line back together joined */
    Factors split;     /* those of them that the reshape cuts */
    Line *recut;       /* what is left once a cut is not known to be even, or NULL */
    Sym uneven;        /* with `recut`: sizes at which that cut surely is not */
} Regrouping;

/* What is true of the whole chain, worked out when it is first asked for. */
typedef struct {
    const struct Scramble *scramble;
    const struct Transposition *transpositions; /* by step */
    struct ResidualSearch *residuals;
    Point roomy; /* the sizes at which that looks first */
} Verdicts;

struct Meanings {
    Arena *arena;
    Path *path;
    const Trace *trace;
    Point sample; /* sizes on the path, which refute most claims without the prover */
    bool has_sample;
    bool has_guessed;     /* a cut was taken for windows that may as well be tokens and features */
    bool may_have_pixels; /* and those features may be a patch's rows and columns */
    bool never_guesses;
    Axes input;
    VEC(Axes) steps; /* by id */
    VEC(const Window *) windows;
    VEC(Regrouping) regroupings;
    Verdicts *verdicts;
};

/* Sizes (sizes.c). These answer for the whole path. */

bool sizes_equal(const Meanings *meanings, Sym a, Sym b);

/* a / b if that is sure to be whole, else NULL. */
Sym sizes_quotient(const Meanings *meanings, Sym a, Sym b);

/* The same chain, with no cut taken for windows that may as well be tokens and features
 * (meaning.c). */
const Meanings *meanings_without_guesses(const Meanings *meanings);

/* Factors (factors.c). */

Axes axes_new(Arena *arena, int rank);

/* A copy with room for `rank` axes. The lists of factors are shared, and never changed. */
Axes axes_resized(Arena *arena, Axes axes, int rank);

/* Every factor, the slowest first, except those of size 1. */
Factors axes_factors(Arena *arena, Axes axes);

Factors factors_of_one(Arena *arena, Factor factor);
Sym factors_size(SymPool *pool, Factors factors);

/* The condition that none of them has size 1, and so that their order means something. */
Sym factors_are_plural(SymPool *pool, Factors factors);
bool factors_have_role(Factors factors, Role role);

/* Where the first factor with that role in that window is, or -1. */
int factors_find(Factors factors, const Window *window, Role role);

Factor factor_named(Arena *arena, const char *name, int origin, Sym size);

Factor factor_unknown(Arena *arena, Sym size);

/* All of a new line made of the parts. It keeps the role of a lone part. */
Factor factor_of_parts(Arena *arena, LineKind kind, Factors parts, Sym size);

/* The axis as one factor. */
Factor factor_of_axis(Arena *arena, Factors axis, Sym size);
bool factor_is_whole(Factor factor);

/* Whether it runs along the input's first axis, uncut by windows. */
bool factor_is_batch(Factor factor);
void factor_split(Factor factor, Sym outer_size, Sym inner_size, Factor *outer, Factor *inner);

/* Records the window, and gives the factors that count them and run inside one. */
void window_cut(Meanings *meanings, Window window, Factor *grid, Factor *inside);

/* Whether each window starts where the one before it ends. */
bool windows_abut(const Meanings *meanings, WindowShape shape);

/* Moves that take more than a few lines. */

Axes follow_reshape(Meanings *meanings, const Step *step, const Move *move, Axes before);
Axes follow_strides(Meanings *meanings, const Step *step);

/* Tags pairs of factors as windows if a reshape has cut several axes alike. */
void recognise_tiles(Meanings *meanings, const Step *step, Axes before, Axes after);

/* Text (notation.c). */

const char *factor_text(Arena *arena, Factor factor);
const char *factors_text(Arena *arena, Factors factors);
const char *axes_text(Arena *arena, Axes axes);

#endif
