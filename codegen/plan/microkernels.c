/* Chooses the microkernel: tries each that fits the inner loops, and keeps the cheapest. */
#include <math.h>

#include "codegen/plan/cost.h"

enum {
    WIDEST_MOVE = 32,
    MOST_APART = 2,
    LEAST_STRIDED_ROWS = 4,
    MOST_PAIRED_ROWS = 64,
    CACHED_LINES = 128, /* a loop over no more than these finds them again on its next pass */
    MAX_TABLE_COLUMNS = 1024
};

static const double READ_ONCE = 0.9;      /* a share of reads from which no line is used twice */
static const double MEMORY_CYCLES = 0.12; /* for each byte */

typedef struct {
    Plan blank, best;
    double best_cost;
} Candidates;

/* The extent if it is a constant up to `most`, and else 0. */
static int small_extent(const Plan *plan, int k, int most) {
    Sym extent = plan->nest->loops[k].extent;
    return sym_is_constant(extent) && sym_value(extent) <= most ? (int)sym_value(extent) : 0;
}

static Plan new_trial(const Candidates *candidates, MicrokernelKind kind, int unit) {
    Plan plan = candidates->blank;
    int count = plan.nest->loop_count;
    plan.loops = ARENA_ARRAY(plan.nest->arena, LoopPlan, (size_t)count);
    plan.microkernel = (Microkernel){.kind = kind, .unit = unit, .source_loop = NO_LOOP};
    plan.microkernel.first_column_loop = plan_last_loop(&plan);
    plan.loops[count - 1].whole = unit > 1;
    return plan;
}

static void offer(Candidates *candidates, const Plan *trial) {
    double cost = plan_cost(trial);
    double *known = &candidates->blank.costs[trial->microkernel.kind];
    *known = *known > 0 ? fmin(*known, cost) : cost;
    if (cost < candidates->best_cost) {
        candidates->best = *trial;
        candidates->best_cost = cost;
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

static double typical_extent(const Plan *plan, int k) {
    return nest_typical(plan->nest, plan->nest->loops[k].extent);
}

/* Where the vector loop is free, a narrower vector serves at more sizes. */
static void offer_tile(Candidates *candidates, Plan *trial, double vector_units) {
    Microkernel *microkernel = &trial->microkernel;
    int unit_bytes = microkernel->network.unit_bytes;
    int along = plan_vector_loop(trial);
    double share =
        nest_dependable_steps(trial->nest, along) / fmax(1, typical_extent(trial, along));
    int dependable = (int)wide_max(LANE_BYTES, vector_for(vector_units * share, unit_bytes));
    int widest = (int)wide_min(dependable, trial->unit.vector_bytes);
    microkernel->vector_bytes = (int)wide_min(vector_for(vector_units, unit_bytes), widest);
    if (microkernel->vector_bytes && plan_blocks(trial)) {
        offer(candidates, trial);
    }
}

/* A loop that fills over half a lane is loaded whole and stored in part. Gives its units. */
static double fit_short_loop(Plan *trial, int unit_bytes) {
    Microkernel *microkernel = &trial->microkernel;
    int k = plan_vector_loop(trial);
    int lane = LANE_BYTES / unit_bytes;
    int steps = small_extent(trial, k, lane - 1);
    if (2 * steps <= lane) {
        return typical_extent(trial, k);
    }
    trial->loops[k].whole = true;
    microkernel->short_steps = steps;
    microkernel->overread += (lane - steps) * (int)sym_value(trial->strides[k]);
    return lane;
}

/*
 * Where each step of a loop is on a cache line of its own, rows along a denser loop outside it use
 * up the lines. Gives that loop, or NO_LOOP.
 */
static int denser_loop(const Plan *plan, int sparse) {
    double line = (double)CACHE_LINE_BYTES / plan_source_bytes(plan);
    double densest = fabs(nest_typical(plan->nest, plan->strides[sparse])) >= line ? line : 0;
    int found = NO_LOOP;
    for (int k = 0; k < sparse; k++) {
        double stride = fabs(nest_typical(plan->nest, plan->strides[k]));
        if (sym_is_constant(plan->strides[k]) && stride > 0 && stride < densest) {
            found = k;
            densest = stride;
        }
    }
    return found;
}

/* The same for a long loop of small pixels, which are the loops inside it. */
static int rows_for_pixels(const Plan *plan, int k) {
    double line = (double)CACHE_LINE_BYTES / plan_source_bytes(plan);
    bool small = k >= 0 && nest_typical(plan->nest, plan->nest->loops[k].result_stride) <= line / 4;
    return small && typical_extent(plan, k) > CACHED_LINES ? denser_loop(plan, k) : NO_LOOP;
}

static void try_exact(Candidates *candidates) {
    Plan trial = new_trial(candidates, MICROKERNEL_EXACT, 1);
    trial.microkernel.source_loop = denser_loop(&trial, plan_last_loop(&trial));
    plan_blocks(&trial);
    offer(candidates, &trial);
}

/* A run of 12 bytes takes one move of 16, whose excess the next run overwrites. */
static void widen_moves(Plan *plan) {
    Microkernel *microkernel = &plan->microkernel;
    int bytes = plan_source_bytes(plan);
    for (int k = microkernel->first_column_loop; k < plan->nest->loop_count; k++) {
        bool varies = plan->loops[k].tile || k < plan->nest->ranged_loops;
        bytes = varies || bytes > WIDEST_MOVE ? 0 : bytes * small_extent(plan, k, WIDEST_MOVE);
    }
    double most_steps = 1;
    for (int k = 0; k < microkernel->first_column_loop; k++) {
        if (k != plan->row_loop && plan_typical_steps(plan, k) > most_steps) {
            most_steps = plan_typical_steps(plan, k);
            microkernel->narrow_loop = k;
        }
    }
    if (most_steps > 1 && bytes < WIDEST_MOVE && (bytes & (bytes - 1)) != 0) {
        for (microkernel->move_bytes = 4; microkernel->move_bytes < bytes;) {
            microkernel->move_bytes *= 2;
        }
        microkernel->overread = (microkernel->move_bytes - bytes) / plan_source_bytes(plan);
    }
}

static void try_runs(Candidates *candidates) {
    Plan trial = new_trial(candidates, MICROKERNEL_RUNS, 1);
    const LoopNest *nest = trial.nest;
    int *first = &trial.microkernel.first_column_loop;
    trial.microkernel.source_loop = rows_for_pixels(&trial, *first - 1);
    if (!sym_is_int(trial.strides[*first], 1) || !plan_blocks(&trial)) {
        return;
    }
    while (*first > 0 && trial.loops[*first - 1].in_block &&
           nest_equal(nest, trial.strides[*first - 1], nest->loops[*first - 1].result_stride)) {
        --*first;
    }
    widen_moves(&trial);
    offer(candidates, &trial);
}

/* Units from one step of the loop to the next: 1 either way, or a few forwards. Else 0. */
static int units_apart(const Plan *plan, int unit, int k) {
    for (int apart = 1; apart <= MOST_APART; apart++) {
        if (sym_is_int(plan->strides[k], (Wide)apart * unit)) {
            return apart;
        }
    }
    return sym_is_int(plan->strides[k], -unit);
}

/* The columns are the loops from `first` on, and the rows are steps of `source`. */
static void try_transpose(Candidates *candidates, int unit, int source, int first) {
    Plan trial = new_trial(candidates, MICROKERNEL_TRANSPOSE, unit);
    Microkernel *microkernel = &trial.microkernel;
    int unit_bytes = unit * plan_source_bytes(&trial);
    microkernel->spreads = unit_bytes % 3 == 0;
    unit_bytes += microkernel->spreads ? unit_bytes / 3 : 0;
    int lane = LANE_BYTES / unit_bytes;
    double columns = typical_extent(&trial, first);
    for (int k = first + 1; k <= plan_last_loop(&trial); k++) {
        trial.loops[k].whole = true;
        columns *= typical_extent(&trial, k);
    }
    int apart = units_apart(&trial, unit, source);
    int most = (lane + apart - 1) / apart;
    int kept = small_extent(&trial, source, most);
    trial.loops[source].whole = kept > 0;
    kept = kept ? kept : most;
    microkernel->source_loop = source;
    microkernel->rows_apart = apart;
    microkernel->column_table = first < microkernel->first_column_loop;
    microkernel->dense_columns =
        !microkernel->column_table && sym_is_constant(trial.strides[first]) &&
        plan_typical_stride(&trial, first) * plan_source_bytes(&trial) <= 2 * LANE_BYTES;
    microkernel->first_column_loop = first;
    microkernel->overread =
        LANE_BYTES / plan_source_bytes(&trial) - ((kept - 1) * apart + 1) * unit;
    microkernel->network = network_transpose(trial.nest->arena, unit_bytes, kept, apart);
    if (typical_extent(&trial, source) >= kept && (apart == 1 || most >= LEAST_STRIDED_ROWS)) {
        offer_tile(candidates, &trial, columns);
    }
}

static void try_interleave(Candidates *candidates, int unit, int source, int fields) {
    Plan trial = new_trial(candidates, MICROKERNEL_INTERLEAVE, unit);
    Microkernel *microkernel = &trial.microkernel;
    for (int k = source + 1; k < trial.nest->loop_count; k++) {
        trial.loops[k].whole = true;
    }
    microkernel->source_loop = source;
    microkernel->first_column_loop = source + 1;
    microkernel->column_table = true;
    int unit_bytes = unit * plan_source_bytes(&trial);
    double units = fit_short_loop(&trial, unit_bytes);
    int kept =
        microkernel->short_steps
            ? (int)wide_ceil_div((Wide)microkernel->short_steps * fields * unit_bytes, LANE_BYTES)
            : fields;
    microkernel->network = network_interleave(trial.nest->arena, unit_bytes, fields, kept);
    offer_tile(candidates, &trial, units);
}

/* Rows of a patch of 14 or 16 bytes fill one lane, so the other takes the next row. */
static void try_paired(Candidates *candidates, Plan trial) {
    Microkernel *microkernel = &trial.microkernel;
    int last = plan_last_loop(&trial);
    int lane = LANE_BYTES / microkernel->network.unit_bytes;
    if (trial.unit.vector_bytes == LANE_BYTES || last - 1 <= microkernel->source_loop ||
        2 * small_extent(&trial, last, lane) <= lane || trial.nest->loops[last - 1].hard ||
        small_extent(&trial, last - 1, MOST_PAIRED_ROWS) < 2) {
        return;
    }
    trial.loops = arena_copy(trial.nest->arena, trial.loops,
                             (size_t)trial.nest->loop_count * sizeof *trial.loops);
    trial.loops[last].whole = trial.loops[last - 1].whole = true;
    microkernel->paired = true;
    microkernel->vector_bytes = 2 * LANE_BYTES;
    if (plan_blocks(&trial) && trial.loops[last - 1].in_block) {
        offer(candidates, &trial);
    }
}

/* `source` runs over the fields of a record, either way; NO_LOOP takes the first field alone. */
static void try_deinterleave(Candidates *candidates, int unit, int source) {
    Plan trial = new_trial(candidates, MICROKERNEL_DEINTERLEAVE, unit);
    Microkernel *microkernel = &trial.microkernel;
    int last = plan_last_loop(&trial);
    Wide stride = sym_is_constant(trial.strides[last]) ? sym_value(trial.strides[last]) : 0;
    if (unit % 3 == 0 || stride % unit != 0 || stride / unit < 2 ||
        stride / unit > MAX_NETWORK_INPUTS) {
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
    microkernel->source_loop = source;
    microkernel->overread = (fields - kept) * unit;
    microkernel->network = network_deinterleave(trial.nest->arena, unit_bytes, fields, kept);
    double units = fit_short_loop(&trial, unit_bytes);
    try_paired(candidates, trial);
    offer_tile(candidates, &trial, units);
}

/* Tries the last loop as the columns, then the last two, and so on. */
static void try_columns(Candidates *candidates, int unit, int source, int last) {
    int inside = 1;
    for (int first = last; first > source && inside > 0; first--) {
        try_transpose(candidates, unit, source, first);
        inside *= small_extent(&candidates->blank, first, MAX_TABLE_COLUMNS / inside);
        bool forwards = sym_is_int(candidates->blank.strides[source], unit);
        if (forwards && unit % 3 != 0 && first == source + 1 && inside > 1 &&
            inside <= MAX_NETWORK_INPUTS) {
            try_interleave(candidates, unit, source, inside);
        }
        inside =
            inside * unit * plan_source_bytes(&candidates->blank) > 4 * WIDEST_VECTOR ? 0 : inside;
    }
}

static void try_tiles(Candidates *candidates, int unit) {
    const Plan *blank = &candidates->blank;
    int last = blank->nest->loop_count - (unit > 1 ? 2 : 1);
    try_deinterleave(candidates, unit, NO_LOOP);
    for (int source = 0; source < last; source++) {
        int apart = units_apart(blank, unit, source);
        if (apart > 0) {
            try_columns(candidates, unit, source, last);
        }
        if (apart == 1) {
            try_deinterleave(candidates, unit, source);
        }
    }
}

/*
 * A last loop that is contiguous and a power of two in bytes can move as one unit. With byte
 * lookups, so can a pixel of 3 or 6 bytes, in a transpose.
 */
static int wider_unit(const Plan *plan) {
    int last = plan->nest->loop_count - 1;
    int unit = small_extent(plan, last, LANE_BYTES / plan_source_bytes(plan));
    bool is_pixel = unit == 3 || unit == 6;
    bool fits = is_pixel ? plan->unit.picks_in_lanes && unit * plan_source_bytes(plan) <= 6
                         : (unit & (unit - 1)) == 0;
    return fits && last > 0 && sym_is_int(plan->strides[last], 1) ? unit : 0;
}

/* Keeps the tile in `best` if it saves more than any before it. */
static void try_permute(const Candidates *candidates, int along, const Permutation *tile,
                        Plan *best, double *most_saved) {
    if (!tile) {
        return;
    }
    Plan trial = new_trial(candidates, MICROKERNEL_PERMUTE, 1);
    Microkernel *microkernel = &trial.microkernel;
    for (int k = along + 1; k < trial.nest->loop_count; k++) {
        trial.loops[k].whole = true;
    }
    microkernel->first_column_loop = along;
    microkernel->source_loop = rows_for_pixels(&trial, along);
    microkernel->permutation = tile;
    microkernel->vector_bytes = tile->lanes * tile->vector_bytes;
    microkernel->overread = tile->overread_bytes / plan_source_bytes(&trial);
    double saved = plan_blocks(&trial) ? plan_saving(&candidates->best, &trial) : 0;
    if (saved > *most_saved) {
        *best = trial;
        *most_saved = saved;
    }
}

/*
 * A tile inside the plain microkernel's rows uses a part of each line, and comes back for more.
 * That pays only where the lines are read again anyway, and the plain microkernel is slower than
 * memory.
 */
static bool wastes_rows(const Plan *plain, int along) {
    const Microkernel *microkernel = &plain->microkernel;
    bool pays = microkernel->kind == MICROKERNEL_TRANSPOSE && plan_read_share(plain) < READ_ONCE &&
                plan_cost(plain) > MEMORY_CYCLES * plan_result_bytes(plain);
    return !pays && microkernel_has_network(microkernel) && microkernel->source_loop != NO_LOOP &&
           microkernel->source_loop < along;
}

/* A permutation is much code, so it replaces the best of the others only if it saves enough. */
static void try_permutations(Candidates *candidates) {
    const LoopNest *nest = candidates->blank.nest;
    const Sym *strides = candidates->blank.strides;
    VectorUnit unit = candidates->blank.unit;
    bool across = unit.least_picked_across &&
                  unit.least_picked_across <= plan_source_bytes(&candidates->blank);
    Plan best = candidates->best;
    double most_saved = 0;
    for (int along = nest->loop_count - 1; along >= 0; along--) {
        bool wasteful = wastes_rows(&candidates->best, along);
        if (!wasteful && across) {
            try_permute(candidates, along, permutation_across_lanes(nest, strides, along), &best,
                        &most_saved);
        }
        if (!wasteful && unit.picks_in_lanes) {
            try_permute(candidates, along,
                        permutation_in_lanes(nest, strides, along, unit.vector_bytes), &best,
                        &most_saved);
        }
        if (!small_extent(&candidates->blank, along, MAX_TABLE_COLUMNS)) {
            break;
        }
    }
    if (most_saved > 0) {
        candidates->blank.costs[MICROKERNEL_PERMUTE] = plan_cost(&best);
        candidates->best = best;
    }
}

void plan_microkernel(Plan *plan) {
    Candidates candidates = {.blank = *plan, .best_cost = INFINITY};
    bool worth_a_microkernel =
        sym_bounds(nest_elements(plan->nest)).high >= plan->limits.microkernel_elements;
    try_exact(&candidates);
    if (worth_a_microkernel) {
        try_runs(&candidates);
        try_tiles(&candidates, 1);
        if (wider_unit(plan) > 1) {
            try_tiles(&candidates, wider_unit(plan));
        }
        try_permutations(&candidates);
    }
    *plan = candidates.best;
    for (int kind = 0; kind < MICROKERNEL_KIND_COUNT; kind++) {
        plan->costs[kind] = candidates.blank.costs[kind];
    }
}
