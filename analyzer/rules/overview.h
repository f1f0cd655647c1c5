/* The figures of a report: a layout at the sizes shown, its formulas and its worst peak. */
#ifndef MULLION_RULES_OVERVIEW_H
#define MULLION_RULES_OVERVIEW_H

#include "analyzer/coverage/coverage.h"
#include "analyzer/rules/formulas.h"
#include "analyzer/rules/memory.h"

typedef struct {
    const Step *step; /* every Sym in it is a constant */
    bool contiguous;
    Wide live_bytes;              /* while it runs */
    const char **axes;            /* what each axis means */
    const StepFormulas *formulas; /* NULL unless the analysis is symbolic */
} StepOverview;

typedef struct {
    const int64_t *sizes; /* one per program->sizes */
    const Trace *trace;
    VEC(StepOverview) steps, others; /* as in the trace */
    Wide input_bytes, result_bytes, peak_bytes;
    WorstPeak worst;
    Coverage coverage;
} Overview;

/* Costs more than the findings do, so plain `check` goes without it. */
const Overview *overview_of(const Analysis *analysis);

#endif
