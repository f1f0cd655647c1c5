/*
 * Orders the loops around the blocks, and chooses what to prefetch.
 *
 * Streamed rows can be written in any order at the same speed, but reads are fast only in sequence.
 * So a large gather follows the source from slab to slab, and prefetches the next slab as it goes.
 * Inside a slab, which is in the cache by then, it follows the result.
 */
#include <math.h>

#include "codegen/plan/plan.h"

enum {
    MAX_LINES_PER_LINE = 4,
    GROUP_BLOCKS = 8,
    SHORT_PIECE_BYTES = 4096,
    SHORT_ROW_BYTES = 1024, /* of the source: shorter rows are read well below full speed */
    LONG_ROW_BYTES = 4096   /* and longer ones gain nothing */
};

/* The source that some loops read. */
typedef struct {
    Sym start, span;
    Repeat rows, planes;
    double bytes;
} Footprint;

static double typical_stride(const Plan *plan, int k) {
    return fabs(nest_typical(plan->nest, plan->strides[k]));
}

static double row_bytes(const Plan *plan, const Footprint *footprint) {
    return nest_typical(plan->nest, footprint->span) * plan_source_bytes(plan);
}

static Sym steps_in_block(const Plan *plan, int k) {
    const LoopPlan *loop = &plan->loops[k];
    Sym extent = plan->nest->loops[k].extent;
    if (!loop->in_block) {
        return sym_int(sym_pool(extent), 1);
    }
    return loop->tile ? sym_min(loop->tile, extent) : extent;
}

static double typical_tiles(const Plan *plan, int k) {
    return nest_typical(plan->nest, plan->nest->loops[k].extent) / plan_typical_steps(plan, k);
}

/* Whether it cuts a short piece of the result unevenly or within lines. Those go out in turn. */
static bool cuts_short_piece(const Plan *plan, int k) {
    double step_bytes =
        nest_typical(plan->nest, plan->nest->loops[k].result_stride) * plan_result_bytes(plan);
    double tile_bytes = step_bytes * plan_typical_steps(plan, k);
    bool ragged = fmod(typical_tiles(plan, k), 1) > 0 || fmod(tile_bytes, CACHE_LINE_BYTES) > 0;
    return plan->loops[k].tile && plan->row_loop == NO_LOOP && ragged &&
           tile_bytes * typical_tiles(plan, k) <= SHORT_PIECE_BYTES;
}

/* Were its tiles outside a loop of overlapping windows, each would be a pass over the source. */
static bool is_short_last_loop(const Plan *plan, int k) {
    double span = typical_stride(plan, k) * nest_typical(plan->nest, plan->nest->loops[k].extent);
    return k == plan->nest->loop_count - 1 && plan->row_loop == NO_LOOP &&
           2 * span * plan_source_bytes(plan) <= (double)plan->limits.slab_bytes;
}

/* How far the source moves from block to block along the loop; or 0, to keep it innermost. */
static double block_stride(const Plan *plan, int k) {
    if (cuts_short_piece(plan, k) || is_short_last_loop(plan, k)) {
        return 0;
    }
    return typical_stride(plan, k) * plan_typical_steps(plan, k);
}

static double result_order(const Plan *plan, int k) {
    (void)plan;
    return -k;
}

static void sort_descending(const Plan *plan, int *loops, size_t count,
                            double key(const Plan *, int)) {
    for (size_t i = 1; i < count; i++) {
        int k = loops[i];
        size_t place = i;
        for (; place > 0 && key(plan, loops[place - 1]) < key(plan, k); place--) {
            loops[place] = loops[place - 1];
        }
        loops[place] = k;
    }
}

/* False if the steps are not more of the same. */
static bool extend_repeat(const LoopNest *nest, Repeat *repeat, Sym steps, Sym distance) {
    double count = nest_typical(nest, repeat->count);
    double stride = nest_typical(nest, repeat->stride);
    double apart = nest_typical(nest, distance);
    if (count <= 1) {
        *repeat = (Repeat){steps, distance};
    } else if (apart <= count * stride && fmod(apart, stride) == 0) {
        Sym more = sym_mul_int(sym_add_int(steps, -1), (Wide)(apart / stride));
        repeat->count = sym_add(repeat->count, more);
    } else {
        return false;
    }
    return true;
}

/* Loops must come by rising stride. One that fits no part of the footprint is only counted. */
static void extend_footprint(const Plan *plan, Footprint *footprint, int k, Sym steps) {
    const LoopNest *nest = plan->nest;
    double line = (double)CACHE_LINE_BYTES / plan_source_bytes(plan);
    bool backwards = nest_typical(nest, plan->strides[k]) < 0;
    Sym distance = backwards ? sym_neg(plan->strides[k]) : plan->strides[k];
    Sym reach = sym_mul(distance, sym_add_int(steps, -1));
    if (typical_stride(plan, k) <= nest_typical(nest, footprint->span) + line) {
        footprint->span = sym_add(footprint->span, reach);
    } else if (!extend_repeat(nest, &footprint->rows, steps, distance) &&
               !extend_repeat(nest, &footprint->planes, steps, distance)) {
        footprint->bytes *= nest_typical(nest, steps);
        return;
    }
    footprint->start = backwards ? sym_sub(footprint->start, reach) : footprint->start;
}

/* Of `steps` steps of the loop at `level` in the order, with all that is inside it. */
static Footprint footprint_of(const Plan *plan, size_t level, Sym steps) {
    const LoopNest *nest = plan->nest;
    size_t count = (size_t)nest->loop_count;
    Sym *counts = ARENA_ARRAY(nest->arena, Sym, count);
    int *loops = ARENA_ARRAY(nest->arena, int, count);
    for (int k = 0; k < nest->loop_count; k++) {
        counts[k] = steps_in_block(plan, k);
        loops[k] = k;
    }
    for (size_t i = level; i < plan->order.count; i++) {
        counts[plan->order.items[i]] =
            i == level ? steps : nest->loops[plan->order.items[i]].extent;
    }
    sort_descending(plan, loops, count, typical_stride);
    Sym zero = sym_int(sym_pool(steps), 0);
    Sym one = sym_int(sym_pool(steps), 1);
    Footprint footprint = {zero, one, {one, zero}, {one, zero}, 1};
    for (size_t i = count; i-- > 0;) {
        if (nest_typical(nest, counts[loops[i]]) > 1) {
            extend_footprint(plan, &footprint, loops[i], counts[loops[i]]);
        }
    }
    footprint.bytes *= fmax(row_bytes(plan, &footprint), CACHE_LINE_BYTES) *
                       nest_typical(nest, footprint.rows.count) *
                       nest_typical(nest, footprint.planes.count);
    return footprint;
}

static Sym one_tile(const Plan *plan, size_t level) {
    int k = plan->order.items[level];
    Sym tile = plan->loops[k].tile;
    return tile ? tile : sym_int(path_pool(plan->nest->path), 1);
}

/* A short last slab would have too little time to prefetch the next, so all get about one size. */
static Sym even_slab(const Plan *plan, size_t level, Sym steps) {
    Sym extent = plan->nest->loops[plan->order.items[level]].extent;
    Sym tile = one_tile(plan, level);
    if (!sym_is_constant(extent) || !sym_is_constant(tile) || sym_value(extent) < 1) {
        return steps;
    }
    Wide slabs = wide_ceil_div(sym_value(extent), sym_value(steps));
    return sym_mul_int(tile, wide_ceil_div(sym_value(extent), slabs * sym_value(tile)));
}

/* Doubles the slab while its rows are too short to read at full speed. */
static Sym slab_steps(const Plan *plan, size_t level) {
    const LoopNest *nest = plan->nest;
    double extent = nest_typical(nest, nest->loops[plan->order.items[level]].extent);
    Sym steps = one_tile(plan, level);
    while (nest_typical(nest, steps) >= 1 && 2 * nest_typical(nest, steps) < extent) {
        Footprint now = footprint_of(plan, level, steps);
        Footprint doubled = footprint_of(plan, level, sym_mul_int(steps, 2));
        if (row_bytes(plan, &now) >= LONG_ROW_BYTES ||
            doubled.bytes > (double)plan->limits.slab_bytes) {
            break;
        }
        steps = sym_mul_int(steps, 2);
    }
    return even_slab(plan, level, steps);
}

static double slab_result_bytes(const Plan *plan, size_t level, Sym steps) {
    const LoopNest *nest = plan->nest;
    double bytes = plan_result_bytes(plan);
    for (int k = 0; k < nest->loop_count; k++) {
        bytes *= plan_typical_steps(plan, k);
    }
    for (size_t i = level; i < plan->order.count; i++) {
        int k = plan->order.items[i];
        bytes *= nest_typical(nest, i == level ? steps : nest->loops[k].extent);
        bytes /= plan_typical_steps(plan, k);
    }
    return bytes;
}

/* The nearest loop around `level` that has more than one tile. */
static int parent_loop(const Plan *plan, size_t level, size_t first_free) {
    while (level > first_free) {
        int k = plan->order.items[--level];
        if (typical_tiles(plan, k) > 1) {
            return k;
        }
    }
    return NO_LOOP;
}

/*
 * Spreads the slab's prefetches evenly over the work. Memory would be idle while a transpose makes
 * its block, so one that reads much prefetches then, and not as it stores.
 */
static void pace_prefetch(Plan *plan, const Footprint *footprint, double result_bytes) {
    const Microkernel *microkernel = &plan->microkernel;
    double ends = CACHE_LINE_BYTES / fmax(CACHE_LINE_BYTES, row_bytes(plan, footprint));
    double pace = fmin(footprint->bytes * (1 + ends) / fmax(1, result_bytes), MAX_LINES_PER_LINE);
    if (microkernel->kind != MICROKERNEL_TRANSPOSE || pace < HEAVY_READS ||
        microkernel->unrolled_steps) {
        plan->prefetch.lines_per_line = (int)fmax(1, ceil(pace - 0.25));
        return;
    }
    double columns = (double)microkernel->vector_bytes / microkernel->network.unit_bytes;
    double strip_bytes = plan_typical_steps(plan, microkernel->source_loop) * columns *
                         microkernel->unit * plan_result_bytes(plan);
    double block_bytes = slab_result_bytes(plan, plan->order.count, NULL);
    double rows = plan->row_loop == NO_LOOP ? 1 : plan_typical_steps(plan, plan->row_loop);
    pace -= rows * CACHE_LINE_BYTES / block_bytes;
    plan->prefetch.lines_per_strip =
        (int)fmax(1, ceil(pace * strip_bytes / CACHE_LINE_BYTES - 0.1));
}

static void plan_prefetch(Plan *plan, size_t level, size_t first_free) {
    Sym steps = slab_steps(plan, level);
    Footprint footprint = footprint_of(plan, level, steps);
    plan->prefetch = (Prefetch){
        .loop = plan->order.items[level],
        .parent = parent_loop(plan, level, first_free),
        .steps = steps,
        .start = footprint.start,
        .span = footprint.span,
        .rows = footprint.rows,
        .planes = footprint.planes,
    };
    pace_prefetch(plan, &footprint, slab_result_bytes(plan, level, steps));
}

/* Whether to take the next loop out. A slab may outgrow its limit if its rows are short without. */
static bool widens_slab(const Plan *plan, size_t level) {
    Footprint inner = footprint_of(plan, level, slab_steps(plan, level));
    Footprint outer = footprint_of(plan, level - 1, one_tile(plan, level - 1));
    double room = 1;
    if (row_bytes(plan, &inner) < SHORT_ROW_BYTES &&
        row_bytes(plan, &outer) > row_bytes(plan, &inner)) {
        room = row_bytes(plan, &outer) >= SHORT_ROW_BYTES ? 4 : 2;
    }
    return outer.bytes <= (double)plan->limits.slab_bytes * room;
}

void plan_groups(Plan *plan) {
    double blocks = 1;
    size_t level = plan->order.count;
    while (level > 0 && blocks < GROUP_BLOCKS) {
        blocks *= typical_tiles(plan, plan->order.items[--level]);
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
    size_t count = plan->order.count;
    if (first_free == count) {
        return;
    }
    int *order = plan->order.items;
    sort_descending(plan, order + first_free, count - first_free, block_stride);
    size_t level = count - 1;
    while (level > first_free && widens_slab(plan, level)) {
        level--;
    }
    sort_descending(plan, order + level + 1, count - level - 1, result_order);
    if (plan->may_stream && !has_hard_loop_in_block(plan)) {
        plan_prefetch(plan, level, first_free);
    }
}
