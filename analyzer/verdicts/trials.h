/* Tries the fixed sizes that the prover finds in a doubt. */
#ifndef MULLION_VERDICTS_TRIALS_H
#define MULLION_VERDICTS_TRIALS_H

#include "analyzer/sym/reduce.h"
#include "analyzer/verdicts/analysis.h"

/* Whether the fault shows at these sizes. It adds the number of steps that it ran to `work`. */
typedef Answer Trial(void *context, const int64_t *sizes, int64_t *work);

typedef struct {
    Answer answer;        /* ANSWER_NO: it was tried at all the sizes in doubt */
    const int64_t *sizes; /* ANSWER_YES: where it shows */
} Trials;

/* The doubts may have indices in them. */
Trials trials_run(const Analysis *analysis, Regions doubts, Trial *trial, void *context);

#endif
