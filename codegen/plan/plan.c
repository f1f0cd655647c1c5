/* Runs the stages of planning. */
#include "codegen/plan/plan.h"

#include <math.h>

const PlanLimits USUAL_PLAN_LIMITS = {
    .microkernel_elements = 256,
    .block_bytes = 2048,
    .slab_bytes = 64 << 10,
    .streaming_bytes = 8 << 20,
    .threading_bytes = 2 << 20,
};

/* At the typical sizes. Each block checks it again, with its own address. */
static bool makes_whole_lines(const Plan *plan) {
    const Microkernel *microkernel = &plan->microkernel;
    /* Rows that lie apart can go out several times slower if they take turns by the line. */
    bool plain_tiles = microkernel->kind == MICROKERNEL_TRANSPOSE && plan->row_loop == NO_LOOP &&
                       !microkernel->spreads && !microkernel->unrolled_steps &&
                       fmod(plan_typical_steps(plan, microkernel->source_loop),
                            microkernel->network.output_count) == 0;
    if ((microkernel->kind != MICROKERNEL_RUNS && !plain_tiles) ||
        plan->nest->map->changes.count > 0) {
        return false;
    }
    bool whole = true;
    for (int k = 0; k <= microkernel->first_column_loop; k++) {
        double elements = nest_typical(plan->nest, plan->nest->loops[k].result_stride);
        if (k == microkernel->first_column_loop) {
            elements *= plan_typical_steps(plan, k);
        }
        whole = whole && fmod(elements * plan_result_bytes(plan), CACHE_LINE_BYTES) == 0;
    }
    return whole;
}

static void complete(Plan *plan) {
    const LoopNest *nest = plan->nest;
    Wide most_elements = sym_bounds(nest_elements(nest)).high;
    Wide most_bytes = wide_mul(most_elements, plan_result_bytes(plan));
    bool copies_runs = sym_is_int(plan->strides[nest->loop_count - 1], 1) && nest->remap_count == 0;
    plan->needs_vectoriser = most_elements >= plan->limits.microkernel_elements &&
                             (nest->map->changes.count > 0 ||
                              (plan->microkernel.kind == MICROKERNEL_EXACT && !copies_runs));
    plan->may_stream = most_bytes >= plan->limits.streaming_bytes;
    plan_order(plan);
    plan->skips_stage = plan->may_stream && makes_whole_lines(plan);
    plan_groups(plan);
    plan_changes(plan);
    plan->may_thread = most_bytes >= plan->limits.threading_bytes;
}

const Plan *plan_gather(const LoopNest *nest, const PlanLimits *limits, VectorUnit unit) {
    Plan *plan = ARENA_NEW(nest->arena, Plan);
    *plan = (Plan){.nest = nest, .limits = *limits, .unit = unit};
    plan->strides = nest_straighten(nest, nest->offset, NULL).coefficients;
    plan_microkernel(plan);
    complete(plan);
    return plan;
}
