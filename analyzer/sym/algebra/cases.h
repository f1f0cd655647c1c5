/* Decides conditions that the search is slow at: products of sizes, and quotients by them. */
#ifndef MULLION_SYM_ALGEBRA_CASES_H
#define MULLION_SYM_ALGEBRA_CASES_H

#include "analyzer/sym/solver/search.h"

/* As search_for without an objective, but the work is added to the pool's. */
SearchOutcome decide_by_cases(Arena *scratch, Sym condition, int64_t work_limit);

#endif
