/* Expressions as people write them: `(H - 512) // 384 + 1`, not the expanded polynomial. */
#ifndef MULLION_SYM_PRINT_H
#define MULLION_SYM_PRINT_H

#include "analyzer/sym/sym.h"

/* A Python expression in the sizes' names, which may call min, max and ceil_div. */
const char *sym_text(Sym e);

/* "[N, 3, H, W]" */
const char *sym_list_text(Arena *arena, const Sym *items, int count);

/* Functions that printed C calls where an operator will not do. Each takes and returns int64_t. */
typedef enum {
    SYM_C_FLOOR_DIV = 1, /* PREFIXfloor_div(a, b) */
    SYM_C_FLOOR_MOD = 2, /* PREFIXfloor_mod(a, b) */
    SYM_C_MIN = 4,       /* PREFIXmin(a, b) */
    SYM_C_MAX = 8,       /* PREFIXmax(a, b) */
    SYM_C_ISQRT = 16     /* PREFIXisqrt(a) */
} SymCHelper;

typedef struct {
    /* Asked first about each part of the expression: its name as an int64_t in C, or NULL. */
    const char *(*name)(void *context, Sym e);
    void *context;
    const char *helper_prefix;
    unsigned helpers_used; /* SymCHelper bits, added to by each call */
    bool may_overflow;     /* set if the bounds let some intermediate value pass 63 bits */
} SymCStyle;

/* A C expression, right for all values of the variables in their ranges. */
const char *sym_c_text(Sym e, SymCStyle *style);

#endif
