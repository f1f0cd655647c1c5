/* Finds a point that satisfies a condition, or the best such point, by branch and bound. */
#ifndef MULLION_SYM_SOLVER_SEARCH_H
#define MULLION_SYM_SOLVER_SEARCH_H

#include "analyzer/base/vec.h"
#include "analyzer/sym/sym.h"

typedef struct {
    Sym variable;
    int64_t value; /* as a Point holds it */
} Assignment;

typedef struct {
    bool found;
    bool complete; /* the search was not cut short */
    Wide value;
    VEC(Assignment) assignments;
    int64_t work;
} SearchOutcome;

/* With no objective, any point will do. The assignments are in the condition's arena. */
SearchOutcome search_for(Arena *scratch, Sym condition, Sym objective, int64_t work_limit);

#endif
