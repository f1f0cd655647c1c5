/* Chooses the slab, which is the source that is prefetched at a time, and paces its prefetches. */
#include <math.h>

#include "codegen/plan/plan.h"

enum {
    MOST_READS = 4, /* lines prefetched for each that is stored */
    MOST_STREAMS = 4,
    LEAST_CONTINUED_SLABS = 8,
    FOLLOWED_ROWS = 16,     /* streams that the processor's own prefetcher keeps track of */
    SHORT_ROW_BYTES = 1024, /* of the source: many shorter rows are read well below full speed */
    LONG_STREAM_BYTES = 8192
};

static const double MOST_LEFT_OVER = 0.1;

/* The source that some loops read. */
typedef struct {
    Sym start, span;
    Repeat rows, planes;
    double bytes;
} Footprint;

static double row_bytes(const Plan *plan, const Footprint *footprint) {
    return nest_typical(plan->nest, footprint->span) * plan_source_bytes(plan);
}

static double row_count(const Plan *plan, const Footprint *footprint) {
    return nest_typical(plan->nest, sym_mul(footprint->rows.count, footprint->planes.count));
}

static Sym steps_in_block(const Plan *plan, int k) {
    const LoopPlan *loop = &plan->loops[k];
    Sym extent = plan->nest->loops[k].extent;
    if (!loop->in_block) {
        return sym_int(sym_pool(extent), 1);
    }
    return loop->tile ? sym_min(loop->tile, extent) : extent;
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
    if (plan_typical_stride(plan, k) <= nest_typical(nest, footprint->span) + line) {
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
            i == level ? steps : plan_outer_extent(plan, plan->order.items[i]);
    }
    plan_sort_loops(plan, loops, count, plan_typical_stride);
    Sym zero = sym_int(sym_pool(steps), 0);
    Sym one = sym_int(sym_pool(steps), 1);
    Footprint footprint = {zero, one, {one, zero}, {one, zero}, 1};
    for (size_t i = count; i-- > 0;) {
        if (nest_typical(nest, counts[loops[i]]) > 1) {
            extend_footprint(plan, &footprint, loops[i], counts[loops[i]]);
        }
    }
    footprint.bytes *=
        fmax(row_bytes(plan, &footprint), CACHE_LINE_BYTES) * row_count(plan, &footprint);
    return footprint;
}

static Sym one_tile(const Plan *plan, size_t level) {
    int k = plan->order.items[level];
    Sym tile = plan->loops[k].tile;
    return tile ? tile : sym_int(path_pool(plan->nest->path), 1);
}

/* A short last slab would have too little time to prefetch the next, so all get about one size. */
static Sym even_slab(const Plan *plan, size_t level, Sym steps) {
    Sym extent = plan_outer_extent(plan, plan->order.items[level]);
    Sym tile = one_tile(plan, level);
    if (!sym_is_constant(extent) || !sym_is_constant(tile) || sym_value(extent) < 1) {
        return steps;
    }
    Wide slabs = wide_ceil_div(sym_value(extent), sym_value(steps));
    return sym_mul_int(tile, wide_ceil_div(sym_value(extent), slabs * sym_value(tile)));
}

/*
 * A few rows go on from slab to slab as streams, so a small slab does, and stays in the first-level
 * cache. One row must be long enough to cut into streams.
 */
static bool reads_at_full_speed(const Plan *plan, const Footprint *footprint) {
    double rows = row_count(plan, footprint);
    if (rows <= 1) {
        return footprint->bytes >= MOST_STREAMS * LONG_STREAM_BYTES;
    }
    return (rows <= FOLLOWED_ROWS ? footprint->bytes : row_bytes(plan, footprint)) >= PAGE_BYTES;
}

/* Doubles the slab until it is read at full speed. */
static Sym slab_steps(const Plan *plan, size_t level) {
    const LoopNest *nest = plan->nest;
    double extent = nest_typical(nest, plan_outer_extent(plan, plan->order.items[level]));
    Sym steps = one_tile(plan, level);
    while (nest_typical(nest, steps) >= 1 && 2 * nest_typical(nest, steps) < extent) {
        Footprint now = footprint_of(plan, level, steps);
        Footprint doubled = footprint_of(plan, level, sym_mul_int(steps, 2));
        if (reads_at_full_speed(plan, &now) || doubled.bytes > (double)plan->limits.slab_bytes) {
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
        bytes *= nest_typical(nest, i == level ? steps : plan_outer_extent(plan, k));
        bytes /= plan_typical_steps(plan, k);
    }
    return bytes;
}

/* The nearest loop around `level` that has more than one tile. */
static int parent_loop(const Plan *plan, size_t level, size_t first_free) {
    while (level > first_free) {
        int k = plan->order.items[--level];
        if (plan_typical_tiles(plan, k) > 1) {
            return k;
        }
    }
    return NO_LOOP;
}

/* How many equal parts to cut `count` things into: as many as leave little over, or 1. */
static int even_parts(double count) {
    int parts = MOST_STREAMS;
    while (parts > 1 && ceil(count / parts) * parts > count * (1 + MOST_LEFT_OVER)) {
        parts--;
    }
    return parts;
}

static void cut_repeat(Prefetch *prefetch, Repeat *repeat, int parts) {
    if (parts > prefetch->streams) {
        repeat->count = sym_ceil_div(repeat->count, sym_int(sym_pool(repeat->count), parts));
        prefetch->streams = parts;
        prefetch->apart = sym_mul(repeat->count, repeat->stride);
    }
}

/*
 * The processor's own prefetcher keeps few reads under way for each stream that it follows. So a
 * slab is cut into equal parts, along its rows, its planes or its span, which are read side by
 * side.
 */
static void cut_into_streams(Plan *plan, const Footprint *footprint) {
    Prefetch *prefetch = &plan->prefetch;
    double bytes = row_bytes(plan, footprint);
    if (bytes < SHORT_ROW_BYTES && row_count(plan, footprint) > FOLLOWED_ROWS) {
        return;
    }
    int by_rows = even_parts(nest_typical(plan->nest, prefetch->rows.count));
    int by_planes = even_parts(nest_typical(plan->nest, prefetch->planes.count));
    int by_span = (int)fmin(MOST_STREAMS, bytes / PAGE_BYTES);
    if (by_rows >= by_planes) {
        cut_repeat(prefetch, &prefetch->rows, by_rows);
    } else {
        cut_repeat(prefetch, &prefetch->planes, by_planes);
    }
    if (prefetch->streams == 1) {
        Repeat elements = {prefetch->span, sym_int(sym_pool(prefetch->span), 1)};
        cut_repeat(prefetch, &elements, by_span);
        prefetch->span = elements.count;
    }
}

/* The fewest windows that share a step of the source. */
static double overlap_times(const Plan *plan) {
    const Overlap *overlap = &plan->overlap;
    if (overlap->windows == NO_LOOP) {
        return 1;
    }
    return floor(nest_typical(plan->nest, plan->nest->loops[overlap->inner].extent) /
                 (double)overlap->step);
}

/*
 * Memory would be idle while a transpose makes its block, so one that reads much prefetches then.
 * A slab of a few long rows needs none of that, as the processor reads ahead in its streams.
 */
static bool prefetches_in_strips(const Plan *plan, const Footprint *footprint, double reads) {
    const Microkernel *microkernel = &plan->microkernel;
    bool has_streams = row_count(plan, footprint) <= FOLLOWED_ROWS &&
                       footprint->bytes <= (double)plan->limits.slab_bytes;
    return microkernel->kind == MICROKERNEL_TRANSPOSE && reads >= HEAVY_READS && !has_streams &&
           !microkernel->unrolled_steps && !microkernel->dense_columns;
}

/* Then a row's first part of a line came with the slab before, and every row has as many lines. */
static bool continues_rows(const Plan *plan, const Footprint *footprint) {
    const Prefetch *prefetch = &plan->prefetch;
    double step = nest_typical(plan->nest, sym_mul(prefetch->steps, plan->strides[prefetch->loop]));
    double slabs = nest_typical(plan->nest, plan_outer_extent(plan, prefetch->loop)) /
                   nest_typical(plan->nest, prefetch->steps);
    return step == nest_typical(plan->nest, footprint->span) && slabs >= LEAST_CONTINUED_SLABS &&
           row_bytes(plan, footprint) >= CACHE_LINE_BYTES &&
           row_bytes(plan, footprint) < SHORT_ROW_BYTES;
}

/* Spreads the slab's prefetches evenly over the work: a faster pace stalls, as a slower does. */
static void pace_prefetch(Plan *plan, const Footprint *footprint, double result_bytes) {
    const Microkernel *microkernel = &plan->microkernel;
    Prefetch *prefetch = &plan->prefetch;
    double ends = CACHE_LINE_BYTES / fmax(CACHE_LINE_BYTES, row_bytes(plan, footprint));
    if (continues_rows(plan, footprint)) {
        int known = CACHE_LINE_BYTES / plan_source_bytes(plan) - 1;
        prefetch->start = sym_add_int(prefetch->start, known);
        prefetch->span = sym_add_int(prefetch->span, -known);
        ends = 0;
    }
    double stored = fmax(1, result_bytes * overlap_times(plan));
    double reads = fmin(footprint->bytes * (1 + ends) / stored, MOST_READS);
    double left = reads;
    if (prefetches_in_strips(plan, footprint, reads)) {
        double columns = (double)microkernel->vector_bytes / microkernel->network.unit_bytes;
        double strip_lines = plan_typical_steps(plan, microkernel->source_loop) * columns *
                             microkernel->unit * plan_result_bytes(plan) / CACHE_LINE_BYTES;
        prefetch->lines_per_strip = (int)floor(reads * strip_lines);
        left -= prefetch->lines_per_strip / strip_lines;
    } else {
        cut_into_streams(plan, footprint);
    }
    prefetch->bytes_per_line = (int)ceil(reads / prefetch->streams * CACHE_LINE_BYTES);
    prefetch->bytes_per_staged_line = (int)ceil(left / prefetch->streams * CACHE_LINE_BYTES);
}

void plan_prefetch(Plan *plan, size_t level, size_t first_free) {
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
        .streams = 1,
        .apart = sym_int(sym_pool(steps), 0),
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

size_t plan_slab_level(const Plan *plan, size_t first_free) {
    size_t level = plan->order.count - 1;
    while (level > first_free && widens_slab(plan, level)) {
        level--;
    }
    return level;
}
