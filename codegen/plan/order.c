/*
 * Orders the loops around the blocks.
 *
 * Streamed rows can be written in any order at the same speed, but reads are fast only in sequence.
 * So a large gather follows the source from slab to slab, and prefetches the next slab as it goes.
 * Inside a slab, which is in the cache by then, it follows the result.
 *
 * Tiles of 512 rows at a step of 384 share 128 rows, which are gone from the cache by the second
 * tile's turn. So the loop over a tile's rows goes down all the rows of the source instead, and the
 * loop over the tiles moves inside it, where it takes the one or two that have that row.
 */
#include <math.h>
#include <string.h>

#include "codegen/plan/plan.h"

enum {
    GROUP_BLOCKS = 8,
    SHORT_PIECE_BYTES = 4096,
    CACHED_SLABS = 4 /* source that is read again after more than these has left the cache */
};

/* Whether it cuts a short piece of the result unevenly or within lines. Those go out in turn. */
static bool cuts_short_piece(const Plan *plan, int k) {
    double step_bytes =
        nest_typical(plan->nest, plan->nest->loops[k].result_stride) * plan_result_bytes(plan);
    double tile_bytes = step_bytes * plan_typical_steps(plan, k);
    bool ragged =
        fmod(plan_typical_tiles(plan, k), 1) > 0 || fmod(tile_bytes, CACHE_LINE_BYTES) > 0;
    return plan->loops[k].tile && plan->row_loop == NO_LOOP && ragged &&
           tile_bytes * plan_typical_tiles(plan, k) <= SHORT_PIECE_BYTES;
}

/* Were its tiles outside a loop of overlapping windows, each would be a pass over the source. */
static bool is_short_last_loop(const Plan *plan, int k) {
    double span =
        plan_typical_stride(plan, k) * nest_typical(plan->nest, plan->nest->loops[k].extent);
    return k == plan->nest->loop_count - 1 && plan->row_loop == NO_LOOP &&
           2 * span * plan_source_bytes(plan) <= (double)plan->limits.slab_bytes;
}

/* How far the source moves from block to block along the loop; or 0, to keep it innermost. */
static double block_stride(const Plan *plan, int k) {
    if (cuts_short_piece(plan, k) || is_short_last_loop(plan, k)) {
        return 0;
    }
    return plan_typical_stride(plan, k) * plan_typical_steps(plan, k);
}

static double result_order(const Plan *plan, int k) {
    (void)plan;
    return -k;
}

void plan_groups(Plan *plan) {
    double blocks = 1;
    size_t level = plan_shared_levels(plan);
    while (level > 0 && blocks < GROUP_BLOCKS) {
        blocks *= plan_typical_tiles(plan, plan->order.items[--level]);
    }
    plan->group_level = level;
}

/* Then no one offset says where a block starts in the source. */
static bool has_hard_loop_in_block(const Plan *plan) {
    for (int k = 0; k < plan->nest->loop_count; k++) {
        if (plan->nest->loops[k].hard && plan->loops[k].in_block) {
            return true;
        }
    }
    return false;
}

/* Steps of `inner` from one window to the next, if the windows overlap far apart. Else 0. */
static int64_t overlap_step(const Plan *plan, int windows, int inner) {
    const LoopNest *nest = plan->nest;
    const LoopPlan *loop = &plan->loops[inner];
    Sym extent = nest->loops[inner].extent;
    double distance = plan_typical_stride(plan, windows);
    if (plan->loops[windows].in_block || inner < nest->ranged_loops || !sym_is_constant(extent) ||
        (loop->tile && !sym_is_constant(loop->tile)) ||
        distance * plan_source_bytes(plan) <= (double)plan->limits.slab_bytes * CACHED_SLABS) {
        return 0;
    }
    double steps = distance / fmax(1, plan_typical_stride(plan, inner));
    if (steps < 1 || steps >= (double)sym_value(extent) ||
        !nest_equal(nest, plan->strides[windows], sym_mul_int(plan->strides[inner], (Wide)steps))) {
        return 0;
    }
    /* A tile that crosses the end of a window is cut there. */
    bool cuts_tiles = plan_overlap_cuts_tiles(plan, inner, (int64_t)steps);
    return cuts_tiles && loop->least > 1 ? 0 : (int64_t)steps;
}

/* Takes the outermost loop of such windows out of the order. */
static void find_overlap(Plan *plan, size_t first_free) {
    int *order = plan->order.items;
    for (size_t i = first_free; i < plan->order.count; i++) {
        for (size_t j = i + 1; j < plan->order.count; j++) {
            int64_t step = overlap_step(plan, order[i], order[j]);
            if (step > 0) {
                plan->overlap = (Overlap){order[i], order[j], step};
                plan->order.count--;
                memmove(&order[i], &order[i + 1], (plan->order.count - i) * sizeof *order);
                return;
            }
        }
    }
}

/* Puts it back at the start of a slab, or further in if its inner loop is. */
static void place_overlap(Plan *plan) {
    VEC_PUSH(plan->nest->arena, plan->order, plan->overlap.windows);
    int *order = plan->order.items;
    size_t place = plan->order.count - 1;
    while (order[place - 1] != plan->prefetch.loop && order[place - 1] != plan->overlap.inner) {
        order[place] = order[place - 1];
        place--;
    }
    order[place] = plan->overlap.windows;
}

void plan_order(Plan *plan) {
    const LoopNest *nest = plan->nest;
    size_t first_free = 0; /* a hard loop has no one stride, so it and those around it stay */
    for (int k = 0; k < nest->loop_count; k++) {
        if (!plan->loops[k].in_block || plan->loops[k].tile) {
            VEC_PUSH(nest->arena, plan->order, k);
        }
        first_free = nest->loops[k].hard ? plan->order.count : first_free;
    }
    plan->prefetch.loop = NO_LOOP;
    plan->overlap = (Overlap){NO_LOOP, NO_LOOP, 0};
    if (first_free == plan->order.count) {
        return;
    }
    int *order = plan->order.items;
    bool prefetches = plan->may_stream && !has_hard_loop_in_block(plan);
    plan_sort_loops(plan, order + first_free, plan->order.count - first_free, block_stride);
    if (prefetches) {
        find_overlap(plan, first_free);
    }
    size_t level = plan_slab_level(plan, first_free);
    plan_sort_loops(plan, order + level + 1, plan->order.count - level - 1, result_order);
    if (prefetches) {
        plan_prefetch(plan, level, first_free);
    }
    if (plan->overlap.windows != NO_LOOP) {
        place_overlap(plan);
    }
}
