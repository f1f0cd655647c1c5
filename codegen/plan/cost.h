/* The cost model that ranks microkernels. */
#ifndef MULLION_CODEGEN_PLAN_COST_H
#define MULLION_CODEGEN_PLAN_COST_H

#include "codegen/plan/plan.h"

/* Estimated cycles per element of the result, with its source in the cache. */
double plan_cost(const Plan *plan);

/* The cycles per element that `other` saves, or 0 if that is not worth a second kernel's code. */
double plan_saving(const Plan *plan, const Plan *other);

/* Whether exact loops cut the last loop into runs between borders, or test each element. */
bool plan_cuts_runs(const Plan *plan);

#endif
