/* What the stages of planning and the printer ask of a plan. */
#include <math.h>

#include "codegen/plan/plan.h"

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

bool plan_overlap_cuts_tiles(const Plan *plan, int inner, int64_t step) {
    Sym tile = plan->loops[inner].tile;
    return tile &&
           wide_gcd(step, sym_value(plan->nest->loops[inner].extent)) % sym_value(tile) != 0;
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
