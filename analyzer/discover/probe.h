/* Runs a sketch to see how far it gets, and finds sizes at which it gets further. */
#ifndef MULLION_DISCOVER_PROBE_H
#define MULLION_DISCOVER_PROBE_H

#include "analyzer/discover/sketch.h"
#include "analyzer/verdicts/analysis.h"

typedef struct {
    Arena *arena;
    AnalysisOptions options;
    Thresholds thresholds;
    PyNodes wanted; /* one of these must run; with none, any run will do */
    int64_t budget; /* of work that is left, in units that are the same on every machine */
} Prober;

typedef struct {
    bool finished; /* without a raise or a refusal */
    bool ran;      /* it finished, and what is wanted has run */
    size_t steps;
    Span span; /* of the failure, if that is in a Python file */
    const char *message;
    bool raised, in_step; /* `in_step`: a tensor operation raised, and no Python statement */
    RaiseKind kind;
    int rank, input_rank; /* of a run that finished at fixed sizes */
    int64_t shape[MAX_RANK], input_shape[MAX_RANK];
} ProbeOutcome;

ProbeOutcome probe(Prober *prober, const Sketch *sketch);

/* Whether `next` has got further. */
bool is_further(const ProbeOutcome *next, const ProbeOutcome *last);

/* Changes as few sizes as it can, none to below `least`, to get further than `last`. */
bool probe_other_sizes(Prober *prober, Sketch *sketch, const ProbeOutcome *last, int64_t least);

/* A sketch as a spec, and what the ordinary analysis says of it. */
typedef struct {
    SpecText text;
    const Analysis *analysis; /* NULL if the spec is unusable, or takes too much memory */
} Judgement;

Judgement judge(Prober *prober, const Sketch *sketch);

#endif
