/* Runs the stages of planning, and answers the questions that they share. */
#include "codegen/plan/plan.h"

#include <math.h>

const PlanLimits USUAL_PLAN_LIMITS = {
    .microkernel_elements = 256,
    .block_bytes = 2048,
    .slab_bytes = 64 << 10,
    .streaming_bytes = 8 << 20,
    .threading_bytes = 2 << 20,
};

int plan_source_bytes(const Plan *plan) {
    return dtype_size(plan->nest->map->source_dtype);
}

int plan_result_bytes(const Plan *plan) {
    return dtype_size(plan->nest->map->result_dtype);
}

int plan_last_loop(const Plan *plan) {
    return plan->nest->loop_count - (plan->microkernel.unit > 1 ? 2 : 1);
}

int plan_vector_loop(const Plan *plan) {
    const Microkernel *microkernel = &plan->microkernel;
    if (microkernel->paired) {
        return microkernel->first_column_loop - 1;
    }
    return microkernel->kind == MICROKERNEL_INTERLEAVE ? microkernel->source_loop
                                                       : microkernel->first_column_loop;
}

double plan_typical_steps(const Plan *plan, int loop) {
    const LoopPlan *planned = &plan->loops[loop];
    double extent = fmax(1, nest_typical(plan->nest, plan->nest->loops[loop].extent));
    if (!planned->in_block) {
        return 1;
    }
    return planned->tile ? fmax(1, fmin(extent, nest_typical(plan->nest, planned->tile))) : extent;
}

double plan_typical_stride(const Plan *plan, int loop) {
    return fabs(nest_typical(plan->nest, plan->strides[loop]));
}

Sym plan_outer_extent(const Plan *plan, int loop) {
    const NestLoop *loops = plan->nest->loops;
    if (loop != plan->overlap.inner) {
        return loops[loop].extent;
    }
    Sym later_windows = sym_add_int(loops[plan->overlap.windows].extent, -1);
    return sym_add(sym_mul_int(later_windows, plan->overlap.step), loops[loop].extent);
}

double plan_typical_tiles(const Plan *plan, int loop) {
    return nest_typical(plan->nest, plan_outer_extent(plan, loop)) / plan_typical_steps(plan, loop);
}

size_t plan_shared_levels(const Plan *plan) {
    size_t levels = 0;
    while (levels < plan->order.count && plan->order.items[levels] != plan->overlap.windows) {
        levels++;
    }
    return levels;
}

void plan_sort_loops(const Plan *plan, int *loops, size_t count, double key(const Plan *, int)) {
    for (size_t i = 1; i < count; i++) {
        int k = loops[i];
        size_t place = i;
        for (; place > 0 && key(plan, loops[place - 1]) < key(plan, k); place--) {
            loops[place] = loops[place - 1];
        }
        loops[place] = k;
    }
}

double plan_read_share(const Plan *plan) {
    const LoopNest *nest = plan->nest;
    double span = 1;
    for (int k = 0; k < nest->loop_count; k++) {
        double steps = nest_typical(nest, nest->loops[k].extent);
        span += fabs(nest_typical(nest, plan->strides[k])) * (steps - 1);
    }
    return fmin(1, span / fmax(1, nest_typical(nest, nest_elements(nest))));
}

bool *plan_block_loops(const Plan *plan) {
    bool *flags = ARENA_ARRAY(plan->nest->arena, bool, (size_t)plan->nest->loop_count);
    for (int k = 0; k < plan->nest->loop_count; k++) {
        flags[k] = plan->loops[k].in_block;
    }
    return flags;
}

bool microkernel_has_border(const Microkernel *microkernel, int remap) {
    return microkernel->permutation && microkernel->permutation->has_border[remap];
}

bool microkernel_has_network(const Microkernel *microkernel) {
    return microkernel->network.inputs > 0;
}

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
