/* The values of one free size for which a layout is clean and in budget. */
#ifndef MULLION_FIGURES_FIT_H
#define MULLION_FIGURES_FIT_H

#include "analyzer/verdicts/analysis.h"

typedef struct {
    size_t size; /* an index into program->sizes */
    bool has_near;
    int64_t near;     /* list the values around this; else around the default */
    Severity fail_on; /* findings from this severity up make a value unclean */
} FitQuestion;

/* A value fits if it is clean at every allowed value of the other free sizes. */
typedef struct {
    bool exact; /* false if the work limit ran out: the values listed fit, and others may */
    bool any;
    int64_t smallest, largest;
    int64_t period; /* not 0 if the values that fit are just smallest, smallest + period, ... */
    const char *condition; /* Python, or NULL if it would be unreadable */
    VEC(int64_t) nearby;   /* ascending */
    bool nearby_is_all;
    VEC(RuleId) obstacles; /* the rules that rule values out */
    int64_t next;          /* the allowed value that would have come after `largest` */
    FindingList limits;    /* one finding of each rule that rules it out; none if there is none */
} Fit;

const Fit *fit_size(const Analysis *analysis, FitQuestion question);

/* The same with `over-budget` as the only rule, waived or not, among the values that run at all. */
const Fit *fit_size_in_budget(const Analysis *analysis, FitQuestion question);

#endif
