/* One element of an index map's result as a C expression: its fills, sums and value steps. */
#ifndef MULLION_CODEGEN_ELEMENT_H
#define MULLION_CODEGEN_ELEMENT_H

#include "analyzer/sym/prover.h"
#include "codegen/values.h"

/* How the loops around the expression name what it is made of. */
typedef struct {
    Definitions *definitions;
    void *context;
    const char *(*read)(void *context, const IndexMap *term); /* its element of the source */
    const char *(*operand)(void *context, const ValueOperand *operand);
    const char *(*outside)(void *context, const IndexRemap *fill); /* a chain of `||` */
    const char *(*weight)(void *context, const IndexSum *sum);
    /* Whether the piece is chosen, where that has been tested already. It may be NULL. */
    Answer (*is_chosen)(void *context, const IndexMap *piece);
} ElementParts;

/* It binds less tightly than any operator, if there are fills. */
const char *element_text(const ElementParts *parts, const IndexMap *map);

/* The same where none of the map's own fills holds. */
const char *element_data_text(const ElementParts *parts, const IndexMap *map);

/* The same where that one holds. */
const char *element_fill_text(const ElementParts *parts, const IndexMap *map,
                              const IndexRemap *fill);

/* A chain of `||` that holds where one of the piece's selecting remaps is outside. */
const char *element_passed_text(const ElementParts *parts, const IndexMap *piece);

/* C for where the element is read, as `read` gives that, or -1 in a fill. The map adds nothing up.
 */
const char *element_source_text(const ElementParts *parts, const IndexMap *map);

static inline bool remap_is_own_fill(const IndexRemap *remap) {
    return remap->kind == REMAP_FILL && !remap->in_term && !remap->selects;
}

#endif
