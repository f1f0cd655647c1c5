/* Decides conditions over all allowed sizes, under a work limit that is counted in steps. */
#ifndef MULLION_SYM_PROVER_H
#define MULLION_SYM_PROVER_H

#include "analyzer/sym/sym.h"

typedef enum {
    ANSWER_NO,
    ANSWER_YES,
    ANSWER_UNKNOWN
} Answer;

typedef struct Prover Prover;

#define DEFAULT_WORK_LIMIT 400000

/* `allowed` narrows the sizes' ranges, for every question. */
Prover *prover_new(SymPool *pool, Sym allowed, int64_t work_limit);
SymPool *prover_pool(const Prover *prover);
Sym prover_allowed(const Prover *prover);
void prover_allow_only(Prover *prover, Sym allowed);

/* Counts work done elsewhere. False once the limit is reached. */
bool prover_spend(Prover *prover, int64_t work);
int64_t prover_work_done(const Prover *prover);

/* As prover_spend, for the arithmetic since sym_pool_work gave `pool_work`. */
bool prover_spend_since(Prover *prover, int64_t pool_work);

/* A prover that shares what this one has learnt and has a limit of its own, for questions whose
 * cost must not change any verdict. */
Prover *prover_with_limit(const Prover *prover, int64_t work_limit);

/* As prover_with_limit, with a share of the work that is left: for what only refines a verdict. */
Prover *prover_for_extras(const Prover *prover);

/* Is there a point at which the condition holds? If so, and `found` is not NULL, it gets one. */
Answer prover_find(Prover *prover, Sym condition, Point *found);

/* As prover_find, for the point with the smallest `order[0]`, then the smallest `order[1]`... */
Answer prover_find_smallest(Prover *prover, Sym condition, const Sym *order, size_t count,
                            Point *found);

typedef struct {
    bool found;
    bool exact; /* no point is better, or if none was found, there is none */
    Wide value;
    Point point;
} Maximum;

/* The highest value of `objective` where the condition holds. */
Maximum prover_maximize(Prover *prover, Sym condition, Sym objective);

#endif
