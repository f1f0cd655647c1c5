/* Makes the loop over a block's value steps as long as its operands allow. */
#include "codegen/plan/plan.h"

enum {
    LONG_LOOP = 32, /* steps, from which a loop vectorises well on its own */
    MOST_REPEATED = 8
};

/* As a mean for each channel of an interleaved image does. */
static bool follows_a_short_last_loop(const Plan *plan, Linear operand) {
    const LoopNest *nest = plan->nest;
    int last = nest->loop_count - 1;
    for (int v = 0; v < nest_variables(nest); v++) {
        if (linear_has(operand, v) != (v == last)) {
            return false;
        }
    }
    bool whole = last >= nest->ranged_loops && !plan->loops[last].tile;
    return whole && sym_bounds(nest->loops[last].extent).high < LONG_LOOP;
}

static bool joins_flat_loop(const Plan *plan, int k) {
    for (size_t i = 0; i < plan->nest->operands.count; i++) {
        if (!plan->changes.repeated[i] && linear_has(plan->nest->operands.items[i], k)) {
            return false;
        }
    }
    return plan->loops[k].in_block && k != plan->row_loop;
}

void plan_changes(Plan *plan) {
    const LoopNest *nest = plan->nest;
    Changes *changes = &plan->changes;
    size_t operands = nest->operands.count;
    changes->repeated = ARENA_ARRAY(nest->arena, bool, operands);
    for (size_t i = 0; i < operands && i < MOST_REPEATED; i++) {
        changes->repeated[i] = follows_a_short_last_loop(plan, nest->operands.items[i]);
    }
    changes->first_flat_loop = nest->loop_count;
    while (changes->first_flat_loop > 0 && joins_flat_loop(plan, changes->first_flat_loop - 1)) {
        changes->first_flat_loop--;
    }
    for (size_t i = 0; i < operands; i++) {
        changes->repeated[i] &= changes->first_flat_loop < nest->loop_count;
    }
}
