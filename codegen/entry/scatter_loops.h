/* Prints the tuned loops of scatter_add. */
#ifndef MULLION_CODEGEN_SCATTER_LOOPS_H
#define MULLION_CODEGEN_SCATTER_LOOPS_H

#include "codegen/definitions.h"
#include "codegen/entry/scatter_plan.h"

/* Writes `static void FUNCTION(SIZES, windows, image)`, which calls $accumulate. If the plan has a
 * band, it also takes `int64_t low, int64_t high`. */
void scatter_write_loops(const Target *target, const Variant *variant, const ScatterPlan *plan,
                         const char *function, Definitions *definitions, Writer *writer);

#endif
