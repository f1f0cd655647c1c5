/*
 * Cuts the result into blocks: the inner loops whole, as far as they fit, and a tile of the next.
 *
 * A row is contiguous in the result because a loop has more than one step in a block only where
 * every loop inside it is whole. With free sizes that holds too: a tile is the row's capacity over
 * the elements inside it, which is 1 as soon as those outgrow the row.
 */
#include <math.h>

#include "codegen/plan/plan.h"

enum {
    MIN_ROW_BYTES = 512, /* shorter rows stream badly */
    MIN_ROWS = 4,
    MAX_ROWS = 64,
    MOST_COLUMNS = 128,
    MOST_UNROLLED_INPUTS = 72,
    MAX_BUFFER_BYTES = 48 << 10,
    CACHE_WAYS = 8
};

/* The state of the walk from the last loop outwards. */
typedef struct {
    Plan *plan;
    Sym inside;       /* elements in the loops so far */
    int64_t capacity; /* elements that a row aims for */
    bool all_whole;
} RowBuilder;

static int64_t widest_element(const Plan *plan) {
    return (int64_t)wide_max(plan_source_bytes(plan), plan_result_bytes(plan));
}

static bool usually_streams(const Plan *plan) {
    double bytes = nest_typical(plan->nest, nest_elements(plan->nest)) * plan_result_bytes(plan);
    return bytes >= (double)plan->limits.streaming_bytes;
}

/* The fewest steps that the microkernel can take of a loop, given the elements in each. */
static int64_t least_steps(const Plan *plan, int k, int64_t inside) {
    const Microkernel *microkernel = &plan->microkernel;
    if (microkernel->kind == MICROKERNEL_PERMUTE && k == microkernel->first_column_loop) {
        return permutation_steps(microkernel->permutation);
    }
    if (microkernel->unrolled_steps && k == microkernel->first_column_loop) {
        return microkernel->unrolled_steps;
    }
    if (!microkernel_has_network(microkernel)) {
        return 1;
    }
    int64_t unit_bytes = microkernel->network.unit_bytes;
    int64_t units = microkernel->vector_bytes / unit_bytes;
    if (k == microkernel->source_loop) {
        return microkernel->kind == MICROKERNEL_INTERLEAVE ? units
                                                           : microkernel->network.output_count;
    }
    bool is_column =
        microkernel->kind != MICROKERNEL_INTERLEAVE && k >= microkernel->first_column_loop;
    return is_column ? (int64_t)wide_ceil_div((Wide)units * microkernel->unit, inside) : 1;
}

/* A tile near `wanted`. It is better for dividing the extent and for ending on a cache line. */
static int64_t even_tile(const Plan *plan, int k, int64_t wanted, int64_t inside) {
    Sym extent = plan->nest->loops[k].extent;
    int64_t least = plan->loops[k].least;
    int64_t best = (int64_t)wide_ceil_div(wanted, least) * least;
    if (!sym_is_constant(extent)) {
        return best;
    }
    int best_score = -1;
    for (int64_t tile = best; tile <= wanted + wanted / 2 + least - 1; tile += least) {
        bool ends_on_line = tile * inside * plan_result_bytes(plan) % CACHE_LINE_BYTES == 0;
        int score = 2 * ends_on_line + (sym_value(extent) % tile == 0);
        if (score > best_score) {
            best = tile;
            best_score = score;
        }
    }
    return best;
}

/* With free sizes: as few tiles as fit, and all of about one size. */
static Sym fitting_tile(Sym extent, Sym inside, int64_t capacity) {
    Sym one = sym_int(sym_pool(extent), 1);
    Sym most = sym_max(sym_floor_div(sym_mul_int(one, capacity), sym_max(inside, one)), one);
    Sym tiles = sym_max(sym_ceil_div(extent, most), one);
    return sym_max(sym_ceil_div(extent, tiles), one);
}

/* With free sizes, whether a row may have room for the next loop as well. */
static bool leaves_room(const RowBuilder *row, Sym extent, bool first_tile) {
    if (sym_is_constant(row->inside)) {
        return false;
    }
    double inside = first_tile && !sym_is_constant(extent)
                        ? (double)sym_bounds(row->inside).low
                        : nest_typical(row->plan->nest, row->inside);
    return 2 * inside <= (double)row->capacity;
}

/* Adds a loop to the row. False if the row is then full. */
static bool add_to_row(RowBuilder *row, int k) {
    Plan *plan = row->plan;
    LoopPlan *loop = &plan->loops[k];
    Sym extent = plan->nest->loops[k].extent;
    Sym inside = row->inside;
    Wide most = wide_mul(sym_bounds(inside).high, sym_bounds(extent).high);
    bool first_tile = row->all_whole;
    loop->in_block = true;
    loop->least = sym_is_constant(inside) ? least_steps(plan, k, (int64_t)sym_value(inside)) : 1;
    row->inside = sym_mul(inside, extent);
    if (loop->whole || (row->all_whole && most <= row->capacity + row->capacity / 2)) {
        plan->row_capacity = (int64_t)most;
        return true;
    }
    if (sym_is_constant(inside)) {
        int64_t each = (int64_t)sym_value(inside);
        int64_t tile = even_tile(plan, k, (int64_t)wide_max(1, row->capacity / each), each);
        loop->tile = sym_int(sym_pool(extent), tile);
        plan->row_capacity = each * (tile + loop->least - 1);
    } else {
        loop->tile = fitting_tile(extent, inside, row->capacity);
    }
    plan->row_capacity = (int64_t)wide_max(plan->row_capacity, row->capacity);
    row->all_whole = false;
    return leaves_room(row, extent, first_tile);
}

static bool reads_much(const Plan *plan) {
    return plan_read_share(plan) * plan_source_bytes(plan) >= HEAVY_READS * plan_result_bytes(plan);
}

/*
 * Looking up the columns is half of a tile's work, which shows where memory is not the limit. So
 * tiles are unrolled until their pattern repeats: for 3 x 3 windows and 8 columns, 8 channels.
 */
static int unrolled_steps(const Plan *plan) {
    const Microkernel *microkernel = &plan->microkernel;
    const NestLoop *first = &plan->nest->loops[microkernel->first_column_loop];
    bool pays = microkernel->kind == MICROKERNEL_TRANSPOSE && microkernel->column_table &&
                microkernel->vector_bytes > LANE_BYTES && !reads_much(plan) &&
                (usually_streams(plan) || plan->nest->remap_count == 0);
    for (int k = microkernel->first_column_loop; k < plan->nest->loop_count; k++) {
        pays = pays && sym_is_constant(plan->nest->loops[k].extent) &&
               !permutation_stride_is_free(plan->strides[k]);
    }
    if (!pays) {
        return 0;
    }
    Wide inside = sym_value(first->result_stride) / microkernel->unit;
    Wide columns = microkernel->vector_bytes / microkernel->network.unit_bytes;
    Wide steps = wide_min(columns / wide_gcd(columns, inside), sym_value(first->extent));
    Wide inputs = wide_ceil_div(steps * inside, columns) * microkernel->network.inputs;
    return inputs <= MOST_UNROLLED_INPUTS ? (int)steps : 0;
}

static bool is_streamed_transpose(const Plan *plan) {
    return plan->microkernel.kind == MICROKERNEL_TRANSPOSE && usually_streams(plan);
}

/* Then the caches have room for few of the columns' lines, and drop them before a second use. */
static bool columns_share_sets(const Plan *plan) {
    double stride = nest_typical(plan->nest, plan->strides[plan_last_loop(plan)]);
    return stride != 0 && fmod(2 * stride * plan_source_bytes(plan), PAGE_BYTES) == 0;
}

/* Long rows of narrow units read from more pages than the processor keeps the addresses of. */
static bool has_many_pages(const Plan *plan) {
    int last = plan_last_loop(plan);
    return plan->microkernel.unit * plan_source_bytes(plan) % 2 != 0 &&
           plan_typical_stride(plan, last) * plan_source_bytes(plan) >= PAGE_BYTES / 2.0 &&
           nest_typical(plan->nest, plan->nest->loops[last].extent) > 2 * MOST_COLUMNS;
}

/*
 * Steps of the source's loop that a block should have: enough to use whole cache lines. A streamed
 * transpose takes one row of tiles instead, since only a small block is made while the stores of
 * the one before are still on their way.
 */
static int64_t rows_wanted(const Plan *plan) {
    const Microkernel *microkernel = &plan->microkernel;
    int k = microkernel->source_loop;
    if (k == NO_LOOP || microkernel->kind == MICROKERNEL_INTERLEAVE) {
        return 1;
    }
    if (plan->loops[k].whole) {
        return (int64_t)sym_value(plan->nest->loops[k].extent);
    }
    Wide least = least_steps(plan, k, 1);
    if (is_streamed_transpose(plan) && !columns_share_sets(plan)) {
        return (int64_t)wide_max(least, MIN_ROWS) * (has_many_pages(plan) ? 2 : 1);
    }
    Wide step_bytes = wide_abs(sym_value(plan->strides[k])) * plan_source_bytes(plan);
    double pitch = nest_typical(plan->nest, plan->nest->loops[k].result_stride);
    bool share_a_set =
        !usually_streams(plan) && fmod(pitch * plan_result_bytes(plan), PAGE_BYTES) == 0;
    Wide rows =
        wide_min(wide_ceil_div(CACHE_LINE_BYTES, step_bytes), share_a_set ? CACHE_WAYS : MAX_ROWS);
    return (int64_t)wide_max(least, rows / least * least);
}

static void add_rows(Plan *plan, int k, int64_t rows) {
    LoopPlan *loop = &plan->loops[k];
    Sym extent = plan->nest->loops[k].extent;
    plan->row_loop = k;
    loop->in_block = true;
    loop->least = least_steps(plan, k, 1);
    plan->max_rows = (int64_t)wide_min(sym_bounds(extent).high, rows + loop->least - 1);
    if (sym_bounds(extent).high > plan->max_rows) {
        loop->tile = sym_int(sym_pool(extent), rows);
    }
}

static bool rows_may_adjoin(const Plan *plan, int64_t capacity) {
    Sym pitch = plan->nest->loops[plan->row_loop].result_stride;
    return plan->loops[plan->row_loop + 1].in_block && sym_bounds(pitch).low <= capacity;
}

static bool may_join_block(const Plan *plan, int k) {
    return plan->microkernel.kind == MICROKERNEL_EXACT || !plan->nest->loops[k].hard;
}

/* Whether a table of the columns' offsets, made once, serves every block. */
static bool columns_are_regular(const Plan *plan) {
    for (int k = plan->nest->loop_count - 1; k >= plan->microkernel.first_column_loop; k--) {
        if (!plan->loops[k].in_block ||
            (plan->loops[k].tile && k > plan->microkernel.first_column_loop)) {
            return false;
        }
    }
    return true;
}

/*
 * Memory is idle while a streamed block is made, which costs most where as much is read as written.
 */
static int64_t block_bytes_for(const Plan *plan) {
    int64_t bytes = plan->limits.block_bytes;
    return usually_streams(plan) && reads_much(plan) ? bytes / 2 : bytes;
}

static int64_t row_bytes_for(const Plan *plan, int64_t rows) {
    int64_t block_bytes = block_bytes_for(plan);
    if (!is_streamed_transpose(plan)) {
        Wide share = (usually_streams(plan) ? 2 : 8) * plan->limits.block_bytes / rows;
        return (int64_t)wide_min(block_bytes, wide_max(MIN_ROW_BYTES, share));
    }

    /* Fewer columns read faster, but a short row that is not whole lines is stored slowly. */
    const NestLoop *first = &plan->nest->loops[plan->microkernel.first_column_loop];
    double columns = nest_typical(plan->nest, sym_mul(first->extent, first->result_stride));
    bool whole_lines = fmod(columns * plan_result_bytes(plan), CACHE_LINE_BYTES) == 0;
    if (!columns_share_sets(plan) && !(whole_lines && reads_much(plan) && !has_many_pages(plan))) {
        return block_bytes / 2;
    }
    int64_t columns_bytes = widest_element(plan) * plan->microkernel.unit * MOST_COLUMNS;
    return (int64_t)wide_min(block_bytes / 2, wide_max(columns_bytes, MIN_ROW_BYTES / 2));
}

/* The stage, and with value steps the microkernel's own buffer. Exact loops always fit. */
static bool fits_the_stack(const Plan *plan) {
    bool has_changes = plan->nest->map->changes.count > 0;
    int bytes = plan_result_bytes(plan) + (has_changes ? plan_source_bytes(plan) : 0);
    return wide_mul((Wide)plan->max_rows * bytes, plan->row_capacity) <= MAX_BUFFER_BYTES;
}

bool plan_blocks(Plan *plan) {
    const LoopNest *nest = plan->nest;
    const Microkernel *microkernel = &plan->microkernel;
    plan->microkernel.unrolled_steps = unrolled_steps(plan);
    int64_t rows = rows_wanted(plan);
    int64_t block_bytes = block_bytes_for(plan);
    int64_t row_bytes = row_bytes_for(plan, rows);
    RowBuilder row = {plan, sym_int(path_pool(nest->path), 1), 0, true};
    row.capacity = (int64_t)wide_max(1, row_bytes / widest_element(plan));
    plan->row_loop = NO_LOOP;
    plan->max_rows = 1;
    for (int k = nest->loop_count - 1; k >= 0 && may_join_block(plan, k); k--) {
        if (k == microkernel->source_loop && microkernel->kind != MICROKERNEL_INTERLEAVE) {
            if (!row.all_whole || !sym_is_constant(row.inside)) {
                break;
            }
            row.capacity =
                (int64_t)wide_max(block_bytes / widest_element(plan), rows * sym_value(row.inside));
        }
        if (!add_to_row(&row, k)) {
            break;
        }
    }
    if (microkernel->source_loop != NO_LOOP && !plan->loops[microkernel->source_loop].in_block) {
        if (microkernel->kind == MICROKERNEL_INTERLEAVE ||
            !may_join_block(plan, microkernel->source_loop)) {
            return false;
        }
        add_rows(plan, microkernel->source_loop, rows);
        plan->joined_rows = rows_may_adjoin(plan, row.capacity) ? row.capacity : 0;
    }
    /* In a small result, the large blocks of a transpose are too often at an end. */
    plan->microkernel.checks_columns = microkernel->kind == MICROKERNEL_TRANSPOSE &&
                                       !usually_streams(plan) && !microkernel->unrolled_steps &&
                                       !microkernel->dense_columns;
    return columns_are_regular(plan) && fits_the_stack(plan);
}
