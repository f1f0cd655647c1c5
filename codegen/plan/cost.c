/*
 * The model is a core with 32-byte vectors that does two loads, two shuffles and one store in a
 * cycle. It only has to rank the microkernels, which mostly differ by a factor of two or more.
 */
#include "codegen/plan/cost.h"

#include <math.h>

static const double VECTOR_BYTES = 32;
static const double VECTOR_REGISTERS = 16; /* a network needs two for each input, or spills */
static const double BLOCK_CYCLES = 40;
static const double LOOP_CYCLES = 2;
static const double ELEMENT_CYCLES = 1.5;
static const double CHECKED_CYCLES = 8; /* for an element of a block at an end of the source */
static const double REMAP_CYCLES = 2;
static const double CUT_CYCLES = 20; /* to find the runs between one loop's borders */
static const double SHORTEST_CUT_RUN = 16;
static const double LINE_CYCLES = 2;
static const double WORTHWHILE_SAVING = 0.25;

enum {
    BORDER_SAMPLES = 64
};

static int remaps_on_last_loop(const LoopNest *nest) {
    int count = 0;
    for (int b = 0; b < nest->remap_count; b++) {
        count += nest->remaps[b].depends[nest->loop_count - 1];
    }
    return count;
}

bool plan_cuts_runs(const Plan *plan) {
    const LoopNest *nest = plan->nest;
    const NestLoop *last = &nest->loops[nest->loop_count - 1];
    double shortest = last->hard ? SHORTEST_CUT_RUN / 4 : SHORTEST_CUT_RUN;
    return remaps_on_last_loop(nest) > 0 && (double)sym_bounds(last->extent).high >= shortest;
}

static double copy_cycles(double bytes) {
    bool one_move = bytes <= VECTOR_BYTES && exp2(floor(log2(bytes))) == bytes;
    return one_move ? 1 : fmax(2, ceil(bytes / VECTOR_BYTES));
}

static double exact_cost(const Plan *plan) {
    const LoopNest *nest = plan->nest;
    int last = nest->loop_count - 1;
    double steps = plan_typical_steps(plan, last);
    double run = steps * ELEMENT_CYCLES;
    int remaps = remaps_on_last_loop(nest);
    if (remaps > 0 && !plan_cuts_runs(plan)) {
        return (run + LOOP_CYCLES) / steps + remaps * REMAP_CYCLES;
    }
    bool vectorises = nest->map->changes.count == 0 || steps >= SHORTEST_CUT_RUN;
    if (sym_is_int(plan->strides[last], 1) && vectorises) {
        run = copy_cycles(steps * plan_source_bytes(plan));
    }
    return (run + LOOP_CYCLES + remaps * CUT_CYCLES) / steps;
}

static double typical_columns(const Plan *plan) {
    double elements = 1;
    for (int k = plan->microkernel.first_column_loop; k < plan->nest->loop_count; k++) {
        elements *= plan_typical_steps(plan, k);
    }
    return elements;
}

static double runs_cost(const Plan *plan) {
    double run = typical_columns(plan);
    double moves = plan->microkernel.move_bytes ? 1 : copy_cycles(run * plan_source_bytes(plan));
    return (moves + 0.25) / run;
}

/* A last tile overlaps the one before, so some steps are done twice. */
static double overlap_factor(double steps, double tile) {
    return ceil(steps / tile) * tile / steps;
}

static double tile_cost(const Plan *plan) {
    const Microkernel *microkernel = &plan->microkernel;
    const Network *network = &microkernel->network;
    double vector_bytes = fmin(VECTOR_BYTES, microkernel->vector_bytes);
    double lanes = vector_bytes / LANE_BYTES;
    double units = vector_bytes / network->unit_bytes;
    bool interleaves = microkernel->kind == MICROKERNEL_INTERLEAVE;
    double loads = network->inputs * (interleaves ? 1 : lanes);
    double stores = network->output_count * (interleaves ? lanes : 1);
    if (microkernel->short_steps) {
        stores += interleaves ? 2 : 2 * stores;
    }
    if (interleaves && network->shuffles.count > 0) {
        stores += 2 * fmax(0, 2 * network->inputs - VECTOR_REGISTERS);
    }
    double spreading = microkernel->spreads ? network->inputs + 3 * network->output_count : 0;
    double cycles = (loads + network_instructions(network) + spreading + stores) / 3 + 1;
    if (interleaves) {
        cycles *= overlap_factor(plan_typical_steps(plan, microkernel->source_loop), units);
    } else if (microkernel->paired) {
        cycles *= overlap_factor(plan_typical_steps(plan, plan_vector_loop(plan)), lanes) *
                  overlap_factor(typical_columns(plan) / microkernel->unit, units / lanes);
    } else {
        cycles += microkernel->column_table && !microkernel->unrolled_steps ? loads / 3 : 0;
        cycles *= overlap_factor(typical_columns(plan) / microkernel->unit, units);
    }
    if (microkernel->kind == MICROKERNEL_TRANSPOSE) {
        cycles *= overlap_factor(plan_typical_steps(plan, microkernel->source_loop),
                                 network->output_count);
    }
    int fields = interleaves ? network->inputs : network->output_count;
    return cycles / (fields * units * microkernel->unit);
}

/* The share of the elements that are beyond the remap's border, from a fixed sample. */
static double border_share(const LoopNest *nest, const Remap *remap) {
    Linear position = nest_straighten(nest, remap->position, NULL);
    double length = nest_typical(nest, remap->source->length);
    int outside = 0;
    for (int sample = 0; sample < BORDER_SAMPLES; sample++) {
        double at = nest_typical(nest, position.constant);
        for (int k = 0; k < nest->loop_count; k++) {
            double part = fmod((sample + 0.5) * sqrt(k * k + 2.0), 1);
            double step = floor(part * nest_typical(nest, nest->loops[k].extent));
            at += step * nest_typical(nest, position.coefficients[k]);
        }
        outside += at < 0 || at >= length;
    }
    return (double)outside / BORDER_SAMPLES;
}

/*
 * The share of the blocks that the remap takes past an end of the source, where they are copied an
 * element at a time. It is large where a step of the remap is a whole plane.
 */
static double stray_share(const Plan *plan, int b) {
    const LoopNest *nest = plan->nest;
    double blocks_span = 1;
    for (int k = 0; k < nest->loop_count; k++) {
        double steps = nest_typical(nest, nest->loops[k].extent) - plan_typical_steps(plan, k);
        blocks_span += steps * fabs(nest_typical(nest, plan->strides[k]));
    }
    double step = fabs(nest_typical(nest, nest->offset.coefficients[nest->loop_count + b]));
    return fmin(1, step / fmax(1, blocks_span));
}

static double border_cost(const Plan *plan) {
    const LoopNest *nest = plan->nest;
    const bool *block = plan_block_loops(plan);
    double cost = 0;
    for (int b = 0; b < nest->remap_count; b++) {
        const Remap *remap = &nest->remaps[b];
        if (remap_depends_on(nest, remap, block) &&
            !microkernel_has_border(&plan->microkernel, b)) {
            double each = ELEMENT_CYCLES + (remap->source->kind == REMAP_FILL ? 0 : REMAP_CYCLES);
            double share = border_share(nest, remap);
            cost += share * each + (share > 0 && !plan->microkernel.checks_columns
                                        ? stray_share(plan, b) * CHECKED_CYCLES
                                        : 0);
        }
    }
    return cost;
}

static double microkernel_cost(const Plan *plan) {
    MicrokernelKind kind = plan->microkernel.kind;
    if (kind == MICROKERNEL_EXACT) {
        return exact_cost(plan);
    }
    double cost = 0;
    if (kind == MICROKERNEL_RUNS) {
        cost = runs_cost(plan);
    } else if (kind == MICROKERNEL_PERMUTE) {
        cost = plan->microkernel.permutation->cycles;
    } else {
        cost = tile_cost(plan);
    }
    if (plan->nest->map->changes.count > 0) {
        cost += 2 * plan_source_bytes(plan) / VECTOR_BYTES;
    }
    return cost + border_cost(plan);
}

double plan_cost(const Plan *plan) {
    double elements = 1;
    for (int k = 0; k < plan->nest->loop_count; k++) {
        elements *= plan_typical_steps(plan, k);
    }
    return BLOCK_CYCLES / elements + microkernel_cost(plan);
}

/* What it takes to bring each line of the source and the result through the second-level cache. */
static double traffic_cost(const Plan *plan) {
    double bytes = plan_result_bytes(plan) + plan_read_share(plan) * plan_source_bytes(plan);
    return bytes * LINE_CYCLES / CACHE_LINE_BYTES;
}

double plan_saving(const Plan *plan, const Plan *other) {
    double traffic = traffic_cost(plan);
    double saving = fmax(traffic, microkernel_cost(plan)) - fmax(traffic, microkernel_cost(other));
    return saving > WORTHWHILE_SAVING * plan_cost(plan) ? saving : 0;
}
