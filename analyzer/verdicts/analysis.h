/* All that Mullion knows about one layout. This is the analyzer's front door. */
#ifndef MULLION_VERDICTS_ANALYSIS_H
#define MULLION_VERDICTS_ANALYSIS_H

#include "analyzer/rules/rule.h"

typedef enum {
    WHEN_ALWAYS,
    WHEN_SOMETIMES,
    WHEN_UNKNOWN
} When;

/* Sizes that take the same way through the chain. */
typedef struct {
    Sym condition;
    const Trace *trace;
} Part;

typedef VEC(const struct Finding *) FindingList;

typedef struct Finding {
    RuleId rule;
    Severity severity;
    int step;
    Site site;
    Remark remark;
    When when;
    const int64_t *witness; /* one value per program->sizes: where the remark's numbers are from */
    const char *condition;  /* WHEN_SOMETIMES: Python, or NULL if it would be unreadable */
    const Trace *fixed;     /* the trace at the witness; NULL if WHEN_UNKNOWN */
    const Step *at;   /* its step in that trace; NULL for a raise, or a finding about the text */
    const Part *part; /* the part that the witness is in; NULL if WHEN_UNKNOWN */
    Sym holds;        /* the sizes at which it is known to hold */
    Sym holds_when_large; /* those of them at which it has its full severity */
    bool exact;           /* it holds at no other sizes */
    FindingList likewise; /* from findings_by_cause: the others that this one speaks for */
} Finding;

typedef VEC(Finding) Findings;

/* Whether another layout needs the waiver that names its rule at this place of a Python file. */
typedef struct {
    bool (*need_waiver)(void *context, Span rule); /* NULL if there is no other */
    void *context;
} OtherLayouts;

typedef struct {
    SourceLoader loader;
    OtherLayouts others;
    const Setting *settings;
    size_t setting_count;
    int64_t work_limit;     /* 0: DEFAULT_WORK_LIMIT */
    bool seeks_faults_only; /* what is left `unknown` is not tried size by size */
    bool verdicts_only;     /* no remarks, no conditions and any witness: for trials */
} AnalysisOptions;

typedef struct {
    Arena *arena;
    const Spec *spec;
    AnalysisOptions options;
    const Program *program;
    Prover *prover;
    Sym at_defaults; /* the sizes that have a default are at it */
    VEC(Part) parts;
    Sym unexplored; /* the sizes that the work limit left out of the parts */
    Span
        long_loop; /* one without a summary, whose sizes with many turns are among those; or none */
    const char *tried; /* "H = 40, W = 40": all sizes up to these have been tried; or NULL */
    Findings findings; /* by step, then by rule */
    Findings waived;
    VEC(Span) needed_waivers; /* in Python files: those that it uses, or may at sizes not seen */
} Analysis;

/* Gives NULL and sets the error if the spec is unusable. */
const Analysis *analyze(Arena *arena, const Spec *spec, AnalysisOptions options, Error *error);

/* Whether any size is left free after `--set`. */
bool analysis_is_symbolic(const Analysis *analysis);

/* A path for questions about a trace at fixed sizes. */
Path *analysis_fixed_path(const Analysis *analysis);

/* The trace at one value for each of program->sizes, in which every Sym is a constant. */
const Trace *analysis_trace_at(const Analysis *analysis, const int64_t *sizes);

/* The values of program->sizes at a point that the prover found. */
const int64_t *analysis_sizes_at(const Analysis *analysis, Point point);
Point analysis_point_at(const Analysis *analysis, const int64_t *sizes);

/* The condition that holds at these sizes alone. */
Sym analysis_just_at(const Analysis *analysis, const int64_t *sizes);

/* NULL if the work limit left the point out. */
const Part *analysis_part_at(const Analysis *analysis, Point point);
bool analysis_allows(const Analysis *analysis, const int64_t *sizes);

/* The first finding that keeps `gen` from writing (it may raise, or fail `expect`), or NULL. */
const Finding *analysis_blocker(const Analysis *analysis);

/* Python for an `assume` line that rules out every blocker; NULL if none is readable or possible.
 */
const char *analysis_suggest_assume(const Analysis *analysis);

#endif
