/* Random formulas over three small sizes, each with its value at every point worked out on plain
 * integers beside it. */
#ifndef MULLION_TESTS_SUPPORT_FORMULA_H
#define MULLION_TESTS_SUPPORT_FORMULA_H

#include "analyzer/sym/sym.h"
#include "tests/support/unit.h"

enum {
    TRIAL_SIZES = 3,
    MAX_TRIAL_POINTS = 4096
};

typedef struct {
    Sym symbol;
    Wide *values;
} Formula;

typedef struct {
    Arena *arena;
    SymPool *pool;
    uint64_t seed;
    Formula sizes[TRIAL_SIZES]; /* H, W and N */
    int64_t lows[TRIAL_SIZES], highs[TRIAL_SIZES], steps[TRIAL_SIZES];
    int64_t points[MAX_TRIAL_POINTS][TRIAL_SIZES]; /* ascending */
    size_t point_count;
} Trial;

Formula random_integer(Trial *trial, int depth);
Formula random_positive(Trial *trial, int depth);
Formula random_condition(Trial *trial, int depth);
Point trial_point(const Trial *trial, size_t at);

/* Runs `count` seeded trials, times $PROPERTY_SCALE. `check` says whether the prover decided. */
void run_trials(Arena *arena, int count, bool (*check)(Trial *));

#endif
