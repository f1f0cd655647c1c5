/* Shapes and strides as formulas in the free sizes. */
#ifndef MULLION_FIGURES_FORMULAS_H
#define MULLION_FIGURES_FORMULAS_H

#include "analyzer/verdicts/analysis.h"

/* Python expressions in the free sizes, which hold wherever `where` does and the step runs. */
typedef struct {
    const char *where;
    const char **shape, **strides;
    const char *bytes;
} StepFormulas;

/* Formulas for each step of `shown`, the trace at these sizes, that hold as widely as can be. */
const StepFormulas *formulas_of(const Analysis *analysis, const int64_t *sizes, const Trace *shown);

#endif
