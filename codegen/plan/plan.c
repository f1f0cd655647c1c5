/* Chooses the mover: tries each that fits the inner loops, and keeps the cheapest. */
#include "codegen/plan/plan.h"

#include <math.h>

#include "codegen/plan/cost.h"

const PlanLimits USUAL_PLAN_LIMITS = {
    .mover_elements = 256,
    .block_bytes = 2048,
    .slab_bytes = 64 << 10,
    .streaming_bytes = 8 << 20,
    .threading_bytes = 2 << 20,
};

enum {
    WIDEST_VECTOR = 64,
    WIDEST_MOVE = 32,
    MAX_TABLE_COLUMNS = 1024
};

typedef struct {
    Plan blank, best;
    double best_cost;
} Search;

int plan_source_bytes(const Plan *plan) {
    return dtype_size(plan->nest->map->source_dtype);
}

int plan_result_bytes(const Plan *plan) {
    return dtype_size(plan->nest->map->result_dtype);
}

int plan_last_loop(const Plan *plan) {
    return plan->nest->loop_count - (plan->mover.unit > 1 ? 2 : 1);
}

int plan_vector_loop(const Plan *plan) {
    const Mover *mover = &plan->mover;
    return mover->kind == MOVER_INTERLEAVE ? mover->source_loop : mover->first_column_loop;
}

double plan_typical_steps(const Plan *plan, int loop) {
    const LoopPlan *planned = &plan->loops[loop];
    double extent = fmax(1, nest_typical(plan->nest, plan->nest->loops[loop].extent));
    if (!planned->in_block) {
        return 1;
    }
    return planned->tile ? fmax(1, fmin(extent, nest_typical(plan->nest, planned->tile))) : extent;
}

bool *plan_block_loops(const Plan *plan) {
    bool *flags = ARENA_ARRAY(plan->nest->arena, bool, (size_t)plan->nest->loop_count);
    for (int k = 0; k < plan->nest->loop_count; k++) {
        flags[k] = plan->loops[k].in_block;
    }
    return flags;
}

/* The extent if it is a constant up to `most`, and else 0. */
static int small_extent(const Plan *plan, int k, int most) {
    Sym extent = plan->nest->loops[k].extent;
    return sym_is_constant(extent) && sym_value(extent) <= most ? (int)sym_value(extent) : 0;
}

static Plan new_trial(const Search *search, MoverKind kind, int unit) {
    Plan plan = search->blank;
    int count = plan.nest->loop_count;
    plan.loops = ARENA_ARRAY(plan.nest->arena, LoopPlan, (size_t)count);
    plan.mover = (Mover){.kind = kind, .unit = unit, .source_loop = NO_LOOP};
    plan.mover.first_column_loop = plan_last_loop(&plan);
    plan.loops[count - 1].whole = unit > 1;
    return plan;
}

static void offer(Search *search, const Plan *trial) {
    double cost = plan_cost(trial);
    double *known = &search->blank.costs[trial->mover.kind];
    *known = *known > 0 ? fmin(*known, cost) : cost;
    if (cost < search->best_cost) {
        search->best = *trial;
        search->best_cost = cost;
    }
}

/* The widest vector that `units` fill, or 0. */
static int vector_for(double units, int unit_bytes) {
    int bytes = WIDEST_VECTOR;
    while (bytes >= LANE_BYTES && bytes > units * unit_bytes) {
        bytes /= 2;
    }
    return bytes >= LANE_BYTES ? bytes : 0;
}

static void offer_tile(Search *search, Plan *trial, double vector_units) {
    trial->mover.vector_bytes = vector_for(vector_units, trial->mover.network.unit_bytes);
    if (trial->mover.vector_bytes && plan_blocks(trial)) {
        offer(search, trial);
    }
}

static double typical_extent(const Plan *plan, int k) {
    return nest_typical(plan->nest, plan->nest->loops[k].extent);
}

/* A vector loop that fills over half a lane is loaded whole, and stored in part. Gives its units.
 */
static double fit_short_loop(Plan *trial, int unit_bytes) {
    Mover *mover = &trial->mover;
    int k = plan_vector_loop(trial);
    int lane = LANE_BYTES / unit_bytes;
    int steps = small_extent(trial, k, lane - 1);
    if (2 * steps <= lane) {
        return typical_extent(trial, k);
    }
    trial->loops[k].whole = true;
    mover->short_steps = steps;
    mover->overread += (lane - steps) * (int)sym_value(trial->strides[k]);
    return lane;
}

/* Where each element is on a cache line of its own, rows along a denser loop use up the lines. */
static void try_exact(Search *search) {
    Plan trial = new_trial(search, MOVER_EXACT, 1);
    int last = plan_last_loop(&trial);
    double line = (double)CACHE_LINE_BYTES / plan_source_bytes(&trial);
    double densest = fabs(nest_typical(trial.nest, trial.strides[last])) >= line ? line : 0;
    for (int k = 0; k < last; k++) {
        double stride = fabs(nest_typical(trial.nest, trial.strides[k]));
        if (sym_is_constant(trial.strides[k]) && stride > 0 && stride < densest) {
            trial.mover.source_loop = k;
            densest = stride;
        }
    }
    plan_blocks(&trial);
    offer(search, &trial);
}

/* A run of 12 bytes takes one move of 16, whose excess the next run overwrites. */
static void widen_moves(Plan *plan) {
    Mover *mover = &plan->mover;
    int bytes = plan_source_bytes(plan);
    for (int k = mover->first_column_loop; k < plan->nest->loop_count; k++) {
        bool varies = plan->loops[k].tile || k < plan->nest->ranged_loops;
        bytes = varies || bytes > WIDEST_MOVE ? 0 : bytes * small_extent(plan, k, WIDEST_MOVE);
    }
    double most_steps = 1;
    for (int k = 0; k < mover->first_column_loop; k++) {
        if (plan_typical_steps(plan, k) > most_steps) {
            most_steps = plan_typical_steps(plan, k);
            mover->narrow_loop = k;
        }
    }
    if (most_steps > 1 && bytes < WIDEST_MOVE && (bytes & (bytes - 1)) != 0) {
        for (mover->move_bytes = 4; mover->move_bytes < bytes;) {
            mover->move_bytes *= 2;
        }
        mover->overread = (mover->move_bytes - bytes) / plan_source_bytes(plan);
    }
}

static void try_runs(Search *search) {
    Plan trial = new_trial(search, MOVER_RUNS, 1);
    const Nest *nest = trial.nest;
    int *first = &trial.mover.first_column_loop;
    if (!sym_is_int(trial.strides[*first], 1) || !plan_blocks(&trial)) {
        return;
    }
    while (*first > 0 && trial.loops[*first - 1].in_block &&
           nest_equal(nest, trial.strides[*first - 1], nest->loops[*first - 1].result_stride)) {
        --*first;
    }
    widen_moves(&trial);
    offer(search, &trial);
}

/* The columns are the loops from `first` on. `source` is contiguous in the source. */
static void try_transpose(Search *search, int unit, int source, int first) {
    Plan trial = new_trial(search, MOVER_TRANSPOSE, unit);
    Mover *mover = &trial.mover;
    int unit_bytes = unit * plan_source_bytes(&trial);
    int lane = LANE_BYTES / unit_bytes;
    double columns = typical_extent(&trial, first);
    for (int k = first + 1; k <= plan_last_loop(&trial); k++) {
        trial.loops[k].whole = true;
        columns *= typical_extent(&trial, k);
    }
    int kept = small_extent(&trial, source, lane);
    trial.loops[source].whole = kept > 0;
    kept = kept ? kept : lane;
    mover->source_loop = source;
    mover->column_table = first < mover->first_column_loop;
    mover->first_column_loop = first;
    mover->overread = (lane - kept) * unit;
    mover->network = network_deinterleave(trial.nest->arena, unit_bytes, lane, kept);
    if (typical_extent(&trial, source) >= kept) {
        offer_tile(search, &trial, columns);
    }
}

static void try_interleave(Search *search, int unit, int source, int fields) {
    Plan trial = new_trial(search, MOVER_INTERLEAVE, unit);
    Mover *mover = &trial.mover;
    for (int k = source + 1; k < trial.nest->loop_count; k++) {
        trial.loops[k].whole = true;
    }
    mover->source_loop = source;
    mover->first_column_loop = source + 1;
    mover->column_table = true;
    int unit_bytes = unit * plan_source_bytes(&trial);
    double units = fit_short_loop(&trial, unit_bytes);
    int kept = mover->short_steps
                   ? (int)wide_ceil_div((Wide)mover->short_steps * fields * unit_bytes, LANE_BYTES)
                   : fields;
    mover->network = network_interleave(trial.nest->arena, unit_bytes, fields, kept);
    offer_tile(search, &trial, units);
}

/* `source` runs over the fields of a record, either way; NO_LOOP takes the first field alone. */
static void try_deinterleave(Search *search, int unit, int source) {
    Plan trial = new_trial(search, MOVER_DEINTERLEAVE, unit);
    Mover *mover = &trial.mover;
    int last = plan_last_loop(&trial);
    Wide stride = sym_is_constant(trial.strides[last]) ? sym_value(trial.strides[last]) : 0;
    if (stride % unit != 0 || stride / unit < 2 || stride / unit > MAX_NETWORK_INPUTS) {
        return;
    }
    int fields = (int)(stride / unit);
    int kept = source == NO_LOOP ? 1 : small_extent(&trial, source, fields);
    int unit_bytes = unit * plan_source_bytes(&trial);
    if (kept == 0 || unit_bytes == LANE_BYTES) {
        return;
    }
    if (source != NO_LOOP) {
        trial.loops[source].whole = true;
    }
    mover->source_loop = source;
    mover->overread = (fields - kept) * unit;
    mover->network = network_deinterleave(trial.nest->arena, unit_bytes, fields, kept);
    offer_tile(search, &trial, fit_short_loop(&trial, unit_bytes));
}

/* Tries the last loop as the columns, then the last two, and so on. */
static void try_columns(Search *search, int unit, int source, int last) {
    int inside = 1;
    for (int first = last; first > source && inside > 0; first--) {
        try_transpose(search, unit, source, first);
        inside *= small_extent(&search->blank, first, MAX_TABLE_COLUMNS / inside);
        if (first == source + 1 && inside > 1 && inside <= MAX_NETWORK_INPUTS) {
            try_interleave(search, unit, source, inside);
        }
        inside = inside * unit * plan_source_bytes(&search->blank) > 4 * WIDEST_VECTOR ? 0 : inside;
    }
}

static void try_tiles(Search *search, int unit) {
    const Plan *blank = &search->blank;
    int last = blank->nest->loop_count - (unit > 1 ? 2 : 1);
    try_deinterleave(search, unit, NO_LOOP);
    for (int source = 0; source < last; source++) {
        if (sym_is_int(blank->strides[source], unit)) {
            try_columns(search, unit, source, last);
        }
        if (sym_is_int(blank->strides[source], unit) || sym_is_int(blank->strides[source], -unit)) {
            try_deinterleave(search, unit, source);
        }
    }
}

/* A last loop that is contiguous and a power of two in bytes can move as one unit. */
static int wider_unit(const Plan *plan) {
    int last = plan->nest->loop_count - 1;
    int unit = small_extent(plan, last, LANE_BYTES / plan_source_bytes(plan));
    bool fits = last > 0 && sym_is_int(plan->strides[last], 1) && (unit & (unit - 1)) == 0;
    return fits ? unit : 0;
}

const Plan *plan_gather(const Nest *nest, const PlanLimits *limits) {
    Search search = {.blank = {.nest = nest, .limits = *limits}, .best_cost = INFINITY};
    search.blank.strides = nest_straighten(nest, nest->offset, NULL).coefficients;
    Wide most_elements = sym_bounds(nest_elements(nest)).high;
    try_exact(&search);
    if (most_elements >= limits->mover_elements) {
        try_runs(&search);
        try_tiles(&search, 1);
        if (wider_unit(&search.blank) > 1) {
            try_tiles(&search, wider_unit(&search.blank));
        }
    }
    Plan *plan = arena_copy(nest->arena, &search.best, sizeof(Plan));
    for (int kind = 0; kind < MOVER_KIND_COUNT; kind++) {
        plan->costs[kind] = search.blank.costs[kind];
    }
    Wide most_bytes = wide_mul(most_elements, plan_result_bytes(plan));
    plan->may_stream = most_bytes >= limits->streaming_bytes;
    bool copies_runs = sym_is_int(plan->strides[nest->loop_count - 1], 1) && nest->bend_count == 0;
    plan->needs_vectoriser =
        most_elements >= limits->mover_elements &&
        (nest->map->changes.count > 0 || (plan->mover.kind == MOVER_EXACT && !copies_runs));
    plan_order(plan);
    plan_changes(plan);
    plan->may_thread = most_bytes >= limits->threading_bytes && plan->order.count > 0;
    return plan;
}
