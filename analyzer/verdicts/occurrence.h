/* The places at which a rule may hold, gathered part by part, and the verdict on each. */
#ifndef MULLION_VERDICTS_OCCURRENCE_H
#define MULLION_VERDICTS_OCCURRENCE_H

#include "analyzer/verdicts/analysis.h"

#define UNEXPLORED_PART SIZE_MAX

typedef struct {
    size_t part;
    int step;
    Sym condition;  /* NULL if the rule could not tell */
    Sym when_large; /* the part of that in which the finding has its full severity */
    Sym doubt;      /* where else it may hold, or NULL; fixed sizes may settle that */
} Occurrence;

/* One rule at one place in the code. Branches can give the place another number in each part. */
typedef struct {
    RuleId rule;
    Site site;
    int repeat;                  /* how often the chain passed this place before */
    VEC(Occurrence) occurrences; /* in the order of the parts */
} Candidate;

typedef VEC(Candidate) Candidates;

/* occurrence.c */

RuleRun rule_run_on(const Analysis *analysis, Path *path, const Trace *trace, Error *error);

/* Asks every rule about every step of the run's trace, which is that of the part. */
void occurrences_gather(RuleRun *run, size_t part, Candidates *candidates);

/* Suspects whatever could hold at the parts' steps, in sizes that were never explored. */
void occurrences_assume_worst(const Analysis *analysis, Candidates *candidates);

/* Whether the trace gets as far as the candidate's place, which has this number in another. */
bool occurrence_is_reached(const Trace *trace, const Candidate *candidate, int step);

/* Whether the candidate holds in the run's trace, which is at fixed sizes. If so, it fills in the
 * finding's step and, if `describes`, its remark. */
Answer occurrence_confirm(RuleRun *run, const Candidate *candidate, bool describes,
                          Finding *finding);

/* verdict.c: adds a finding for each candidate that holds, or may hold, at some allowed size. */
void verdicts_reach(Analysis *analysis, Candidates candidates);

/* explore.c: the parts and their findings, before any is waived. NULL if the spec is unusable. */
Analysis *explore_and_judge(Arena *arena, const Spec *spec, AnalysisOptions options, Error *error);

/* sweep.c: tries what is still unknown about a program at fixed sizes. */
void sweep_unknowns(Analysis *analysis);

/* waivers.c: moves waived findings aside, and reports the waivers that waive nothing. */
bool waivers_apply(Analysis *analysis, Error *error);

#endif
