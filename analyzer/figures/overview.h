/* The figures of a report: a layout at the sizes shown, its formulas and its worst peak. */
#ifndef MULLION_FIGURES_OVERVIEW_H
#define MULLION_FIGURES_OVERVIEW_H

#include "analyzer/coverage/coverage.h"
#include "analyzer/figures/formulas.h"
#include "analyzer/memory/batches.h"
#include "analyzer/memory/live.h"
#include "analyzer/memory/peak.h"

typedef struct {
    Wide peak_bytes;
    const int64_t *sizes;
    bool exact;
} WorstPeak;

typedef struct {
    const Step *step; /* every Sym in it is a constant */
    bool contiguous;
    Wide live_bytes;              /* while it runs */
    const char **axes;            /* what each axis means */
    const StepFormulas *formulas; /* NULL unless the analysis is symbolic */
} StepOverview;

typedef VEC(StepOverview) StepOverviews;

typedef struct {
    const int64_t *sizes; /* one per program->sizes */
    const Trace *trace;
    StepOverviews steps, others; /* as in the trace */
    StepOverviews all;           /* each time that one runs, in that order; without axes */
    const Step *peak_step;       /* the first at which the peak is reached; NULL if none runs */
    Wide input_bytes, result_bytes, peak_bytes;
    WorstPeak worst;
    Coverage coverage;
    Point peak_turn; /* of the loops that `peak_step` is in */
} Overview;

/* Costs more than the findings do, so plain `check` goes without it. */
const Overview *overview_of(const Analysis *analysis);

/* What is live at the peak, or NULL. It runs the code once more. */
const Peak *overview_peak(const Analysis *analysis, const Overview *overview);

/* For a trace at fixed sizes, such as an overview's. */
Batches analysis_batches(const Analysis *analysis, const Trace *trace);

#endif
