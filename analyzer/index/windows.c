/* The geometry of windows along one axis, as conditions on the sizes. */
#include "analyzer/index/windows.h"

#include "analyzer/ops/layouts/layouts.h"

enum {
    FEW_ELEMENTS = 8,
    MAX_ELEMENTS_LISTED = 256
};

Windows windows_of(Path *path, const Move *move) {
    bool folds = move->kind == MOVE_FOLD;
    Windows windows = {
        .length = (folds ? move->to : move->from).sizes[move->axis],
        .count = (folds ? move->from : move->to).sizes[move->axis],
        .size = move->window.size,
        .step = path_simplify(path, move->window.step),
        .dilation = path_simplify(path, move->window.dilation),
        .starts = move->window.starts,
    };
    windows.span = window_extent((WindowShape){.size = windows.size, .dilation = windows.dilation});
    windows.last_start = windows.starts == STARTS_EVEN
                             ? sym_mul(sym_add_int(windows.count, -1), windows.step)
                             : sym_sub(windows.length, windows.span);
    return windows;
}

static bool has_known_lattice(const Windows *windows) {
    return sym_is_int(windows->step, 1) || sym_is_int(windows->dilation, 1) ||
           (sym_is_constant(windows->step) && sym_is_constant(windows->dilation));
}

static void fix_value(Path *path, Sym *e) {
    int64_t value = 0;
    if (path_constant(path, *e, &value)) {
        *e = sym_int(path_pool(path), value);
    }
}

Windows windows_settled(Path *path, const Move *move) {
    Windows windows = windows_of(path, move);
    if (!has_known_lattice(&windows)) {
        fix_value(path, &windows.dilation);
    }
    if (!has_known_lattice(&windows)) {
        fix_value(path, &windows.step);
    }
    return windows;
}

Sym windows_end(const Windows *windows) {
    return sym_add(windows->last_start, windows->span);
}

Sym windows_are_solid(const Windows *windows) {
    return sym_or(sym_eq_int(windows->dilation, 1), sym_le_int(windows->size, 1));
}

bool windows_overlap(const Windows *windows, WindowOverlap *overlap) {
    Sym step = windows->step;
    Sym dilation = windows->dilation;
    if (sym_is_constant(step) && sym_is_constant(dilation)) {
        Lattice lattice = lattice_of(sym_value(step), sym_value(dilation));
        step = sym_int(sym_pool(step), lattice.step);
        dilation = sym_int(sym_pool(step), lattice.dilation);
    }
    *overlap = (WindowOverlap){sym_gt(windows->count, dilation), sym_gt(windows->size, step)};
    return has_known_lattice(windows);
}

Sym windows_may_skip(const Windows *windows) {
    Sym gaps = sym_add_int(windows->count, -1);
    Sym apart = sym_and(sym_gt(windows->step, windows->size), sym_gt_int(windows->count, 1));
    if (windows->starts == STARTS_SHIFTED) {
        apart = sym_and(apart, sym_gt(windows->last_start, windows->size));
    } else if (windows->starts == STARTS_SPREAD) {
        apart = sym_gt(windows->last_start, sym_mul(gaps, windows->size));
    }
    /* Dilated windows fill one another's holes if enough of them start side by side. */
    Sym side_by_side = windows->starts == STARTS_EVEN ? sym_eq_int(windows->step, 1)
                                                      : sym_eq(windows->last_start, gaps);
    Sym interleave = sym_and(side_by_side, sym_ge(windows->count, windows->dilation));
    Sym solid = windows_are_solid(windows);
    return sym_or(sym_and(solid, apart), sym_and(sym_not(solid), sym_not(interleave)));
}

/* With n = i * last and c = count - 1, rounding n / c with halves to even gives
 * (2n + c) // 4c + (2n + 3c - 1) // 4c. */
SpreadRule windows_spread_rule(Path *path, const Windows *windows) {
    Sym gaps = path_max(path, sym_add_int(windows->count, -1), sym_int(path_pool(path), 1));
    return (SpreadRule){
        .gaps = gaps,
        .slope = sym_mul_int(windows->last_start, 2),
        .offsets = {gaps, sym_add_int(sym_mul_int(gaps, 3), -1)},
        .divisor = sym_mul_int(gaps, 4),
    };
}

Sym windows_start(Path *path, const Windows *windows, Sym index) {
    if (windows->starts != STARTS_SPREAD) {
        return sym_min(sym_mul(index, windows->step), windows->last_start);
    }
    SpreadRule rule = windows_spread_rule(path, windows);
    Sym scaled = sym_mul(index, rule.slope);
    return sym_add(sym_floor_div(sym_add(scaled, rule.offsets[0]), rule.divisor),
                   sym_floor_div(sym_add(scaled, rule.offsets[1]), rule.divisor));
}

/* That some window starts in (position - length, position]. */
static Sym follows_a_start(Path *path, const Windows *windows, Sym position, Sym length) {
    Sym last = windows->last_start;
    Sym follows = sym_lt(sym_mod(position, windows->step), length);
    if (windows->starts == STARTS_SPREAD) {
        Sym index = sym_floor_div(sym_mul(position, sym_add_int(windows->count, -1)), last);
        Sym next_starts_here =
            sym_eq(windows_start(path, windows, sym_add_int(index, 1)), position);
        follows = sym_or(sym_lt(sym_sub(position, windows_start(path, windows, index)), length),
                         sym_and(next_starts_here, sym_gt_int(length, 0)));
    }
    if (windows->starts != STARTS_EVEN) {
        follows = sym_or(follows, sym_ge(position, last));
    }
    Sym in_reach = sym_in_range(position, sym_add(last, length));
    return sym_and(in_reach, follows);
}

static Sym covers_by_listing(Path *path, const Windows *windows, Sym position) {
    Sym covers = sym_bool(path_pool(path), false);
    for (Wide k = 0; k < sym_bounds(windows->size).high; k++) {
        Sym start = sym_sub(position, sym_mul_int(windows->dilation, k));
        Sym is_start = follows_a_start(path, windows, start, sym_int(path_pool(path), 1));
        covers = sym_or(covers, sym_and(sym_gt_int(windows->size, k), is_start));
    }
    return covers;
}

/* The places k in a window that can fall on the position are one class modulo the lattice's step.
 * It is covered if the first of them whose window does not start too late is a real place. */
static Sym covers_by_lattice(const Windows *windows, Sym position) {
    SymPool *pool = sym_pool(position);
    Lattice lattice = lattice_of(sym_value(windows->step), sym_value(windows->dilation));
    Sym common = sym_int(pool, lattice.common);
    Sym past_last = sym_sub(position, windows->last_start);
    Sym last_even = sym_mul(sym_floor_div(windows->last_start, windows->step), windows->step);
    Sym lowest =
        sym_max(sym_int(pool, 0), sym_ceil_div(sym_sub(position, last_even), windows->dilation));
    Sym residue = sym_mul_int(sym_floor_div(position, common), lattice.inverse);
    Sym place = sym_add(lowest, sym_mod(sym_sub(residue, lowest), sym_int(pool, lattice.step)));
    Sym is_real =
        sym_and(sym_lt(place, windows->size), sym_le(sym_mul(place, windows->dilation), position));
    Sym in_last =
        sym_and(sym_ge_int(past_last, 0), sym_eq_int(sym_mod(past_last, windows->dilation), 0));
    return sym_or(sym_and(sym_eq_int(sym_mod(position, common), 0), is_real), in_last);
}

Sym windows_cover(Path *path, const Windows *windows, Sym position) {
    if (path_proves(path, windows_are_solid(windows))) {
        return follows_a_start(path, windows, position, windows->size);
    }
    bool has_lattice = windows->starts != STARTS_SPREAD && sym_is_constant(windows->step) &&
                       sym_is_constant(windows->dilation);
    Wide most_listed = has_lattice ? FEW_ELEMENTS : MAX_ELEMENTS_LISTED;
    if (sym_bounds(windows->size).high <= most_listed) {
        return covers_by_listing(path, windows, position);
    }
    return has_lattice ? covers_by_lattice(windows, position) : NULL;
}

Lattice lattice_of(Wide step, Wide dilation) {
    /* Euclid's algorithm, keeping each remainder as a multiple of the dilation modulo the step. */
    Wide remainder[2] = {step, dilation};
    Wide multiple[2] = {0, 1};
    while (remainder[1] != 0) {
        Wide times = remainder[0] / remainder[1];
        Wide next_remainder = remainder[0] - times * remainder[1];
        Wide next_multiple = multiple[0] - times * multiple[1];
        remainder[0] = remainder[1];
        remainder[1] = next_remainder;
        multiple[0] = multiple[1];
        multiple[1] = next_multiple;
    }
    Lattice lattice = {remainder[0], step / remainder[0], dilation / remainder[0], 0};
    lattice.inverse = wide_floor_mod(multiple[0], lattice.step);
    return lattice;
}
