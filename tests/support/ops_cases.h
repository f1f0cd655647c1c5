/* Tables of one-line chains with what each must give, for the tests of the step rules. */
#ifndef MULLION_TESTS_SUPPORT_OPS_CASES_H
#define MULLION_TESTS_SUPPORT_OPS_CASES_H

#include "tests/support/layout.h"

/*
 * `outcome` is a part of one of these:
 *     view float32 [2, 3] strides [3, 1] offset 0
 *     RULE: message | label | help
 *     refused: message | help
 */
typedef struct {
    const char *input; /* the shape, and perhaps other keys of `input` after a comma */
    const char *step;  /* one item of `steps` */
    const char *outcome;
} StepCase;

/* `params` is the inside of that mapping. */
const char *step_spec(Arena *arena, const char *params, const char *input, const char *step);

/* Reports every case that differs before it fails. */
void check_step_cases(Arena *arena, const char *params, const StepCase *cases, size_t count);

#endif
