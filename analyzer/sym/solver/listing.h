/* Tries every point, which beats the search where the points are few and the formulas long. */
#ifndef MULLION_SYM_SOLVER_LISTING_H
#define MULLION_SYM_SOLVER_LISTING_H

#include "analyzer/sym/solver/search.h"

/* As search_for. It does nothing if there are too many points for the work limit. */
SearchOutcome list_points(Arena *scratch, Sym condition, Sym objective, int64_t work_limit);

#endif
