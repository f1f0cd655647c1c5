#include "tests/support/formula.h"

#include <stdlib.h>

typedef enum {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    CEILING,
    MINIMUM,
    MAXIMUM,
    EQUAL,
    UNEQUAL,
    LESS,
    AT_LEAST,
    BOTH,
    EITHER
} Operation;

static int64_t pick(Trial *trial, int64_t low, int64_t high) {
    return random_between(&trial->seed, low, high);
}

static Formula formula_of(Trial *trial, Sym symbol) {
    return (Formula){symbol, ARENA_ARRAY(trial->arena, Wide, trial->point_count)};
}

static void declare_sizes(Trial *trial) {
    static const char *const NAMES[] = {"H", "W", "N"};
    bool is_long = pick(trial, 0, 2) == 0;
    int64_t counts[TRIAL_SIZES];
    counts[0] = pick(trial, 2, is_long ? 200 : 30);
    counts[1] = pick(trial, 1, is_long ? 5 : 30);
    counts[2] = pick(trial, 1, 4);
    int64_t period = counts[0] * counts[1] * counts[2];
    trial->point_count = (size_t)period;
    for (int i = 0; i < TRIAL_SIZES; i++) {
        period /= counts[i];
        int64_t step = trial->steps[i] = pick(trial, 0, 3) ? 1 : pick(trial, 2, 7);
        int64_t low = trial->lows[i] = step * pick(trial, 0, 9);
        int64_t high = trial->highs[i] = low + step * (counts[i] - 1);
        trial->sizes[i] = formula_of(trial, sym_size(trial->pool, NAMES[i], low, high, step));
        for (size_t p = 0; p < trial->point_count; p++) {
            trial->points[p][i] = low + step * ((int64_t)p / period % counts[i]);
            trial->sizes[i].values[p] = trial->points[p][i];
        }
    }
}

static Formula constant(Trial *trial, int64_t value) {
    Formula result = formula_of(trial, sym_int(trial->pool, value));
    for (size_t p = 0; p < trial->point_count; p++) {
        result.values[p] = value;
    }
    return result;
}

static Wide apply(Operation operation, Wide x, Wide y) {
    if (operation >= DIVIDE && operation <= CEILING) {
        Wide down = wide_floor_div(x, y);
        return operation == REMAINDER ? x - down * y
                                      : down + (operation == CEILING && down * y != x);
    }
    Wide all[] = {x + y,          x - y,  x * y,  [MINIMUM] = wide_min(x, y),
                  wide_max(x, y), x == y, x != y, x < y,
                  x >= y,         x && y, x || y};
    return all[operation];
}

static Formula combine(Trial *trial, Operation operation, Formula a, Formula b) {
    static Sym (*const BUILDERS[])(Sym, Sym) = {
        sym_add, sym_sub, sym_mul, sym_floor_div, sym_mod, sym_ceil_div, sym_min,
        sym_max, sym_eq,  sym_ne,  sym_lt,        sym_ge,  sym_and,      sym_or};
    Formula result = formula_of(trial, BUILDERS[operation](a.symbol, b.symbol));
    for (size_t p = 0; p < trial->point_count; p++) {
        result.values[p] = apply(operation, a.values[p], b.values[p]);
    }
    return result;
}

static Formula root_or_choice(Trial *trial, Formula a, Formula b) {
    bool is_root = pick(trial, 0, 1);
    Formula test = random_condition(trial, 0);
    Formula result = formula_of(trial, is_root ? sym_isqrt(a.symbol)
                                               : sym_select(test.symbol, a.symbol, b.symbol));
    for (size_t p = 0; p < trial->point_count; p++) {
        result.values[p] = is_root          ? wide_isqrt(a.values[p])
                           : test.values[p] ? a.values[p]
                                            : b.values[p];
    }
    return result;
}

Formula random_integer(Trial *trial, int depth) {
    if (depth == 0) {
        return pick(trial, 0, 3) ? trial->sizes[pick(trial, 0, 4) % TRIAL_SIZES]
                                 : constant(trial, pick(trial, -9, 30));
    }
    Formula a = random_integer(trial, depth - 1);
    Formula b = random_integer(trial, (int)pick(trial, 0, depth - 1));
    int64_t kind = pick(trial, 0, 24);
    if (kind == 24) {
        return root_or_choice(trial, a, b);
    }
    Operation operation = (Operation)(kind <= MAXIMUM ? kind : kind % CEILING);
    if (operation >= DIVIDE && operation <= CEILING) {
        int64_t sign = pick(trial, 0, 9) ? 1 : -1;
        Formula odd = combine(trial, ADD, combine(trial, ADD, b, b), constant(trial, 1));
        b = pick(trial, 0, 3) ? constant(trial, sign * pick(trial, 2, 12)) : odd;
    }
    return combine(trial, operation, a, b);
}

Formula random_positive(Trial *trial, int depth) {
    return combine(trial, MAXIMUM, random_integer(trial, depth), constant(trial, 1));
}

Formula random_condition(Trial *trial, int depth) {
    if (depth > 0) {
        Formula a = random_condition(trial, depth - 1);
        Formula b = random_condition(trial, depth - 1);
        return combine(trial, pick(trial, 0, 3) ? BOTH : EITHER, a, b);
    }
    Formula a = random_integer(trial, (int)pick(trial, 0, 3));
    Formula b = random_integer(trial, (int)pick(trial, 0, 2));
    return combine(trial, (Operation)pick(trial, EQUAL, AT_LEAST), a, b);
}

Point trial_point(const Trial *trial, size_t at) {
    return (Point){trial->points[at], TRIAL_SIZES};
}

void run_trials(Arena *arena, int count, bool (*check)(Trial *)) {
    const char *scale = getenv("PROPERTY_SCALE");
    count *= scale ? (int)strtol(scale, NULL, 10) : 1;
    int undecided = 0;
    Trial *trial = ARENA_NEW(arena, Trial);
    for (int i = 0; i < count; i++) {
        trial->arena = arena_child(arena);
        trial->pool = sym_pool_new(trial->arena);
        trial->seed = (uint64_t)i;
        declare_sizes(trial);
        undecided += !check(trial);
        arena_free(trial->arena);
    }
    assert_in_range(undecided, 0, count / 200);
}
