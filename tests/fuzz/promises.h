/* Holds what an analysis says of all sizes against analyses at a few of them. */
#ifndef MULLION_TESTS_FUZZ_PROMISES_H
#define MULLION_TESTS_FUZZ_PROMISES_H

#include "tests/fuzz/harness.h"

/* The run at some sizes, and the run at free sizes that stands for it. */
typedef struct {
    const Analysis *fixed;
    const Trace *trace; /* of `fixed` */
    const Trace *free;  /* NULL if the work limit left the sizes out */
    Point point;        /* the sizes, for the formulas of `free` */
} Sample;

/* Checks findings, peaks and the result, and shows each sample to `more` unless that is NULL. */
void check_promises(const Analysis *analysis, void (*more)(const Sample *));

/* `free` has formulas, and `fixed` numbers. */
void require_same_tensor(const Tensor *free, Point point, const Tensor *fixed);

#endif
