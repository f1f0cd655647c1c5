/* One element of an index map's result as a C expression: its fills, sums and value steps. */
#ifndef MULLION_CODEGEN_ELEMENT_H
#define MULLION_CODEGEN_ELEMENT_H

#include "codegen/values.h"

/* How the loops around the expression name what it is made of. */
typedef struct {
    Definitions *definitions;
    void *context;
    const char *(*read)(void *context, const IndexMap *term); /* its element of the source */
    const char *(*operand)(void *context, const ValueOperand *operand);
    const char *(*outside)(void *context, const IndexBend *fill); /* a chain of `||` */
    const char *(*weight)(void *context, const IndexSum *sum);
} ElementParts;

/* It binds less tightly than any operator, if there are fills. */
const char *element_text(const ElementParts *parts, const IndexMap *map);

/* The same where none of the map's own fills holds. */
const char *element_data_text(const ElementParts *parts, const IndexMap *map);

/* The same where that one holds. */
const char *element_fill_text(const ElementParts *parts, const IndexMap *map,
                              const IndexBend *fill);

static inline bool bend_is_own_fill(const IndexBend *bend) {
    return bend->kind == BEND_FILL && !bend->in_term;
}

#endif
