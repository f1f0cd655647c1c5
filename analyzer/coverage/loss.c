/* Where the data on an axis is an interval, a loss is a comparison of its ends with the windows'.
 * Elsewhere it is a search for an index that is data and in no window. */
#include "analyzer/coverage/loss.h"

#include "analyzer/index/probe.h"
#include "analyzer/index/walk.h"

enum {
    MAX_COMMON_FACTOR = 64,
    MAX_SHORT_WINDOW = 32
};

/* The tensor that a step's windows are cut from: after its pads, and before any window. */
typedef struct {
    Arena *arena;
    Path *path;
    LossKind kind;
    const Link *first_window;
    DataRegion data;
    Sym has_elements;
} Cutting;

static Sym has_data(const Cutting *cutting, DataAxis data) {
    return sym_and(cutting->has_elements, sym_lt(data.low, data.high));
}

static Sym gap_in_interval(Path *path, const Windows *windows, DataAxis data) {
    Sym window_start = sym_mul(path_floor_div(path, data.low, windows->step), windows->step);
    Sym first_skipped = path_max(path, data.low, sym_add(window_start, windows->size));
    return sym_and(
        sym_gt(windows->step, windows->size),
        sym_and(sym_lt(first_skipped, data.high), sym_lt(first_skipped, windows->last_start)));
}

/* NULL if the ranges are too wide to list the factors that they could share. */
static Sym share_a_factor(Sym a, Sym b) {
    SymPool *pool = sym_pool(a);
    if (sym_is_constant(a) && sym_is_constant(b)) {
        return sym_bool(pool, wide_gcd(sym_value(a), sym_value(b)) > 1);
    }
    Wide most = wide_min(sym_bounds(a).high, sym_bounds(b).high);
    if (most > MAX_COMMON_FACTOR) {
        return NULL;
    }
    Sym shares = sym_bool(pool, false);
    Wide primes = 1;
    for (Wide number = 2; number <= most; number++) {
        if (wide_gcd(primes, number) == 1) {
            primes *= number;
            Sym prime = sym_int(pool, number);
            shares = sym_or(shares, sym_and(sym_eq_int(sym_mod(a, prime), 0),
                                            sym_eq_int(sym_mod(b, prime), 0)));
        }
    }
    return shares;
}

/*
 * Windows with step s and dilation d read the places i*s + j*d. Data that is at least s and d long
 * has a place of every remainder by each. So some are missed if there are fewer than s values of j,
 * fewer than d of i, or a common factor. Otherwise the last place that is missed is s*d - s - d
 * from either end: with s = 3 and d = 5, places 1, 2, 4 and 7. NULL where the data is shorter.
 */
static Sym gap_between_taps(Path *path, const Windows *windows, DataAxis data) {
    Sym step = windows->step;
    Sym dilation = windows->dilation;
    Sym end = windows_end(windows);
    Sym is_long = sym_bool(path_pool(path), true);
    for (int i = 0; i < 2; i++) {
        Sym length = sym_sub(i ? end : data.high, data.low);
        is_long = sym_and(is_long, sym_and(sym_ge(length, step), sym_ge(length, dilation)));
    }
    Sym shares = share_a_factor(step, dilation);
    if (!shares || !path_decide(path, is_long)) {
        return NULL;
    }
    Sym too_few = sym_or(sym_lt(windows->size, step), sym_lt(windows->count, dilation));
    Sym last_missed = sym_sub(sym_mul(step, dilation), sym_add(step, dilation));
    Sym at_top = sym_and(sym_ge_int(last_missed, 0), sym_le(sym_sub(end, data.high), last_missed));
    return sym_or(sym_or(too_few, shares), sym_or(sym_le(data.low, last_missed), at_top));
}

/* For an axis with some data, or NULL if there is no closed form. */
static Sym closed_form(const Cutting *cutting, const Windows *windows, DataAxis data,
                       Sym possible) {
    if (data.kind == DATA_TANGLED) {
        return NULL;
    }
    if (cutting->kind == LOSS_AT_EDGE) {
        return data.kind == DATA_ALL ? possible : sym_gt(data.high, windows_end(windows));
    }
    bool is_solid = path_proves(cutting->path, windows_are_solid(windows));
    bool is_spread = windows->starts == STARTS_SPREAD;
    if (data.kind == DATA_ALL) {
        return is_solid || !is_spread ? possible : NULL;
    }
    if (!is_solid && windows->starts == STARTS_EVEN) {
        return gap_between_taps(cutting->path, windows, data);
    }
    return is_solid && !is_spread ? gap_in_interval(cutting->path, windows, data) : NULL;
}

static Sym position_is_lost(const Cutting *cutting, const Move *move, Sym position) {
    if (cutting->kind == LOSS_AT_EDGE) {
        Windows windows = windows_of(cutting->path, move);
        return sym_ge(position, windows_end(&windows));
    }
    /* The places of a short window can be listed, which saves a split by step and dilation. */
    bool is_short = sym_bounds(move->window.size).high <= MAX_SHORT_WINDOW;
    Windows windows = (is_short ? windows_of : windows_settled)(cutting->path, move);
    Sym covered = windows_cover(cutting->path, &windows, position);
    return covered ? sym_and(sym_lt(position, windows_end(&windows)), sym_not(covered)) : NULL;
}

static Sym search_interval(const Cutting *cutting, const Move *move, DataAxis data) {
    Nest *nest = nest_new(cutting->arena, cutting->path);
    Form offset = form_loop(nest, sym_max(sym_sub(data.high, data.low), sym_int(nest->pool, 1)));
    Sym lost = position_is_lost(cutting, move, sym_add(data.low, form_sym(nest, offset, NULL)));
    return lost ? probe_for_some_index(nest, sym_and(has_data(cutting, data), lost)) : NULL;
}

static Sym search_tensor(const Cutting *cutting, const Move *move) {
    Nest *nest = nest_new(cutting->arena, cutting->path);
    const Shape *shape = &cutting->first_window->move->from;
    Route route = cutting->data.padded;
    WalkOptions options = {.all_padding_fills = true, .counts_halves = route_has_halves(route)};
    /* A second loop over halves does no harm, and casts may have hidden that one is needed. */
    Walk walk = walk_start(nest, shape, DTYPE_COMPLEX64, options);
    Form position = walk.at[move->axis];
    if (!walk_back(&walk, route)) {
        return NULL;
    }
    const Sym *values = nest_close(nest);
    Sym lost = position_is_lost(cutting, move, form_sym(nest, position, values));
    if (!lost) {
        return NULL;
    }
    Sym is_data =
        sym_and(has_data(cutting, cutting->data.axes[move->axis]), walk_reads(&walk, values));
    Sym loses = probe_for_some_index(nest, sym_and(is_data, lost));
    return nest_is_too_intricate(nest, true) ? NULL : loses;
}

static Sym loss_condition(const Cutting *cutting, const Move *move, const AxisLoss *loss,
                          Sym possible) {
    Sym some_data = has_data(cutting, loss->data);
    Sym closed = closed_form(cutting, &loss->windows, loss->data, possible);
    if (closed) {
        return sym_and(some_data, closed);
    }
    if (path_proves(cutting->path, sym_not(sym_and(some_data, possible)))) {
        return sym_bool(path_pool(cutting->path), false);
    }
    return loss->data.kind == DATA_TANGLED ? search_tensor(cutting, move)
                                           : search_interval(cutting, move, loss->data);
}

/* That the windows would lose something if the whole axis were data. */
static Sym loss_is_possible(const Windows *windows, LossKind kind) {
    return kind == LOSS_AT_EDGE ? sym_ne(windows->length, windows_end(windows))
                                : windows_may_skip(windows);
}

static Cutting cutting_of(Arena *arena, Path *path, const Step *step, LossKind kind) {
    Route route = route_to(arena, step);
    size_t first = 0;
    while (route.links[first].step != step || route.links[first].move->kind != MOVE_WINDOW) {
        first++;
    }
    const Link *link = &route.links[first];
    DataRegion data = data_region(arena, path, route_part(route, 0, first), &link->move->from);
    Sym is_empty = shape_is_empty(path_pool(path), &step->previous->tensor.shape);
    return (Cutting){arena, path, kind, link, data, sym_not(is_empty)};
}

Losses losses_of(Arena *arena, Path *path, const Step *step, LossKind kind) {
    Losses losses = {0};
    Cutting cutting = {0};
    for (size_t i = 0; i < step->moves.count; i++) {
        const Move *move = step->moves.items[i];
        if (move->kind != MOVE_WINDOW) {
            continue;
        }
        AxisLoss loss = {.windows = windows_of(path, move)};
        Sym possible = loss_is_possible(&loss.windows, kind);
        if (sym_is_false(possible)) {
            continue;
        }
        if (!cutting.first_window) {
            cutting = cutting_of(arena, path, step, kind);
        }
        int added_axes = cutting.first_window->move->from.rank - step->previous->tensor.shape.rank;
        loss.axis = move->axis - added_axes;
        loss.data = cutting.data.axes[move->axis];
        loss.condition = loss_condition(&cutting, move, &loss, possible);
        if (!loss.condition || !sym_is_false(loss.condition)) {
            VEC_PUSH(arena, losses, loss);
        }
    }
    return losses;
}
