/*
 * Which input element each element of a step's result holds.
 *
 * The result's axes are split into loops until the source offset is linear in the loops' indices
 * and in a few *remaps*: positions that padding, wrapping or an uneven reshape keep from being
 * linear. Running the loops in order, the last one fastest, visits the result in row-major order.
 */
#ifndef MULLION_INDEX_MAP_H
#define MULLION_INDEX_MAP_H

#include "analyzer/graph/step.h"

typedef struct {
    Sym index; /* a sym_index; a loop whose extent is the constant 1 is left out */
    Sym extent;
    int axis; /* of the result */
} IndexLoop;

/* Up to REMAP_WRAP, a remap's value is its position wherever that is in [0, length). Outside: */
typedef enum {
    REMAP_FILL, /* the result's element is `fill`, and nothing is read */
    REMAP_REFLECT,
    REMAP_SYMMETRIC,
    REMAP_CLAMP,
    REMAP_WRAP,
    REMAP_QUOTIENT,  /* the value is position // length */
    REMAP_REMAINDER, /* the value is position % length */
    REMAP_PICK       /* the value is what `pick` reads first at the position, and is below length */
} RemapKind;

typedef struct {
    RemapKind kind;
    Sym index;        /* a sym_index that stands for the value */
    Sym position;     /* linear in the loops and in earlier remaps */
    Sym length;       /* depends on sizes alone */
    Sym formula;      /* the value, in terms of the loops and earlier remaps */
    const Move *pick; /* REMAP_PICK: a MOVE_PICK or MOVE_RESIZE. With no formula, that is `index` */
    bool in_term;     /* REMAP_FILL: it belongs to a term of a sum, which lists it too */
    bool selects;     /* REMAP_FILL, in a term's list: outside, the next term is chosen */
    bool is_padding;  /* made by a pad of any mode; not by a roll, shifted windows or a fold */
    Scalar fill;      /* REMAP_FILL; of several that are outside, the earliest counts */
    DType fill_dtype;
    size_t changes_before; /* REMAP_FILL: how many of the map's changes the fill does not undergo */
} IndexRemap;

typedef struct {
    ValueChange value;
    Sym constant_offset; /* into value.constant, linear as `offset` is; NULL for a number */
    /* Only generated code sets it: the result is its element at the operand plus the element's own
     * byte. */
    const Constant *table;
} IndexChange;

/*
 * A few elements added up in order, from 0; or the two that linear resizing weighs. Each term is a
 * map with no loops, whose remaps are just its own fills: the outermost map has all the variables.
 * With `chooses`, the terms are pieces, and the element is that of the first whose selecting remaps
 * are all inside, or else of the last.
 */
typedef struct {
    VEC(const struct IndexMap *) terms;
    DType dtype;        /* of the terms and of their sum */
    const Move *resize; /* gives the weights at `position`; NULL for a plain sum */
    Sym position;
    bool chooses;
} IndexSum;

typedef struct IndexMap {
    VEC(IndexLoop) loops;
    VEC(IndexRemap) remaps;   /* from the result back to the input */
    VEC(IndexChange) changes; /* from the input on to the result */
    Sym offset;               /* into the input's storage */
    /* If set, the changes apply to this sum, and the offset and coordinates are its first term's.
     */
    const IndexSum *sum;
    Sym chosen_offset; /* as `offset`, but like the coordinates that of the piece that is chosen */
    /* One per input axis, linear only if the options ask for it. NULL where as_strided reads an
     * input with holes in its storage. */
    Sym *coordinates;
    /* With view_as_real or view_as_complex, offsets and loops count halves of complex elements, and
     * a complex result has a last loop of 2 on axis `rank`. */
    bool counts_halves;
    bool resizes;                     /* F.interpolate is among its steps */
    DType source_dtype, result_dtype; /* of what is counted */
} IndexMap;

/* Why a result is not a gather: an overlapping fold, a long reduction, opaque(). */
typedef struct {
    const Step *step;
    const char *reason;
} NotAGather;

typedef struct {
    bool linear_coordinates; /* keep the remaps that only the coordinates need */
    const Step *input;       /* if it is given, joins and assignments are followed back to it */
} IndexOptions;

/* Never splits the path. The result must not be empty. Gives NULL and says why if it is no gather.
 */
const IndexMap *index_map_build(Arena *arena, Path *path, const Step *result, IndexOptions options,
                                NotAGather *why);

typedef VEC(const IndexMap *) IndexMaps;

/* The map and the terms of its sums at any depth, each before its own terms. */
IndexMaps index_map_parts(Arena *arena, const IndexMap *map);

/* Whether the map or one of its terms chooses among pieces; or adds terms up. */
bool index_map_chooses(Arena *arena, const IndexMap *map);
bool index_map_adds(Arena *arena, const IndexMap *map);

/* Whether a remap's position has the loop or remap in it. */
bool feeds_a_remap(const IndexMap *map, Sym index);

/* Whether a step of the outer loop moves the form as far as all the steps of the inner one. */
bool runs_on(Sym form, const IndexLoop *outer, const IndexLoop *inner);

/* `e` with each remap replaced by its formula, so in terms of the loops and sizes alone. */
Sym index_map_close(const IndexMap *map, Sym e);

#endif
