/*
 * The plain lowering of an index map: its loops in the result's order, a line for each remap, and
 * one expression for an element. `gen --small` puts `for` around those, and CUDA deals them out to
 * threads. It needs nothing of the planner.
 */
#ifndef MULLION_CODEGEN_PLAIN_NEST_H
#define MULLION_CODEGEN_PLAIN_NEST_H

#include "codegen/plain/formulas.h"

typedef struct {
    const IndexMap *map;
    Formulas *formulas;
    Definitions *definitions;
    VEC(IndexLoop) loops; /* the map's, with neighbours that move as one merged */
    size_t window_loops;  /* the leading loops, which count windows */
    size_t *remap_depths; /* for each remap, how many loops must be open to know it */
    Sym *positions;       /* for each REMAP_FILL, the index that holds its position */
    /* What the code around has tested: these pieces are chosen, and those are not. */
    IndexMaps chosen, passed;
} PlainNest;

/* Names the loops and remaps. No loop on the first `window_axes` axes is merged with a later one.
 */
PlainNest *plain_nest(Formulas *formulas, Definitions *definitions, const IndexMap *map,
                      int window_axes);

const char *plain_name(const PlainNest *nest, Sym index);

/* The product of the extents of the loops from `first` up to `end`. */
Sym plain_steps(const PlainNest *nest, size_t first, size_t end);

/* What a step of the loop adds to a form, away from the borders. */
Sym plain_slope(const PlainNest *nest, Sym form, size_t loop);

/* Variables are gathered in a Definitions, so that only those in use are printed. */
void plain_declare(Definitions *variables, const char *name, const char *value);

/* Declares the indices of the loops from `first` up to `end`, at the step of that number.
 * `ahead`, unless it is NULL, is a number of further steps that carries from no loop into another.
 */
void plain_declare_loops(PlainNest *nest, size_t first, size_t end, const char *number,
                         const char *ahead, Definitions *variables);

/* Declares the remaps whose depths are from `least` to `most`. */
void plain_declare_remaps(PlainNest *nest, size_t least, size_t most, Definitions *variables);

/* C for a remap's value, given C for its position. */
const char *plain_remap_value(Formulas *formulas, const IndexRemap *remap, const char *position,
                              const char *role);

/* Adds the tests that tell a place in a REMAP_FILL's padding to a chain of `||`. */
void plain_add_outside(PlainNest *nest, size_t number, Text *tests);

/* C for the result's element, read from `src`. */
const char *plain_element(PlainNest *nest);

/* For a map that adds nothing up, C for where the element is read, or -1 in a fill: its offset, or
 * the number of its piece among index_map_parts. */
const char *plain_source(PlainNest *nest, bool by_number);

/* A chain of `||` that holds where the piece's selecting remaps rule it out. */
const char *plain_passed(PlainNest *nest, const IndexMap *piece);

/* The place among the map's remaps of one that a term lists. */
size_t plain_remap_number(const PlainNest *nest, Sym index);

/* Whether the remap selects a piece that is known to be chosen. */
bool plain_is_inside(const PlainNest *nest, Sym index);

/* C for an element of the source after the value steps. It lies `ahead` steps further on in the
 * innermost loop, with no border between; NULL stands for 0. The map must have no sum. */
const char *plain_changed(PlainNest *nest, const char *element, Sym ahead);

#endif
