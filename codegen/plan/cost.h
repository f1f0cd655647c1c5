/* The cost model that ranks movers. */
#ifndef MULLION_CODEGEN_PLAN_COST_H
#define MULLION_CODEGEN_PLAN_COST_H

#include "codegen/plan/plan.h"

/* Estimated cycles per element of the result, with its source in the cache. */
double plan_cost(const Plan *plan);

/* Whether exact loops cut the last loop into runs between borders, or test each element. */
bool plan_cuts_runs(const Plan *plan);

#endif
