/* Refutation by algebra: against enumeration, and on the questions that tiling loops ask. */
#include "tests/support/formula.h"

#include "analyzer/sym/algebra/cases.h"
#include "analyzer/sym/algebra/inequalities.h"
#include "analyzer/sym/print.h"
#include "analyzer/sym/prover.h"

enum {
    ALLOWANCE = 3000
};

static int refutations;

static bool is_refuted(Arena *arena, Sym condition) {
    Arena *scratch = arena_child(arena);
    SearchOutcome outcome = decide_by_cases(scratch, condition, ALLOWANCE);
    arena_free(scratch);
    return outcome.complete && !outcome.found;
}

/* The formula is asked to reach its highest value, and one more, so a slip by one shows. */
static bool check_at_the_edge(Trial *trial) {
    Formula within = random_condition(trial, (int)(trial->seed % 2));
    Formula value = random_integer(trial, 3);
    Wide highest = -WIDE_LIMIT;
    for (size_t p = 0; p < trial->point_count; p++) {
        highest = within.values[p] ? wide_max(highest, value.values[p]) : highest;
    }
    if (highest == -WIDE_LIMIT) {
        return true;
    }
    Sym reached = sym_and(within.symbol, sym_ge_int(value.symbol, highest));
    if (is_refuted(trial->arena, reached)) {
        fail_msg("refuted, but it holds: %s", sym_text(reached));
    }
    Sym passed = sym_and(within.symbol, sym_gt_int(value.symbol, highest));
    refutations += !sym_is_false(passed) && is_refuted(trial->arena, passed);
    return true;
}

static void nothing_that_holds_is_refuted(void **state) {
    run_trials(*state, 2000, check_at_the_edge);
    assert_true(refutations > 100);
}

/* Samples that all lie at one point, and cannot move, let nearly every false guess through. */
static SamplePoints blind_samples(Trial *trial, Arena *scratch, Syms atoms, size_t at) {
    SamplePoints samples = samples_new(scratch, trial->pool, atoms);
    for (size_t i = 0; i < TRIAL_SIZES; i++) {
        for (size_t p = 0; p < SAMPLE_COUNT; p++) {
            samples.points[p][i] = trial->points[at][i];
        }
        VEC_PUSH(scratch, samples.satisfied,
                 sym_eq_int(trial->sizes[i].symbol, trial->points[at][i]));
    }
    return samples;
}

static int proofs;

static bool check_without_samples(Trial *trial) {
    Formula given[] = {random_condition(trial, 0), random_condition(trial, 0)};
    Formula value = random_integer(trial, 3);
    size_t lowest = SIZE_MAX;
    size_t highest = SIZE_MAX;
    for (size_t p = 0; p < trial->point_count; p++) {
        if (given[0].values[p] && given[1].values[p]) {
            lowest = lowest == SIZE_MAX || value.values[p] < value.values[lowest] ? p : lowest;
            highest = highest == SIZE_MAX || value.values[p] > value.values[highest] ? p : highest;
        }
    }
    if (lowest == highest) {
        return true;
    }
    Arena *scratch = arena_child(trial->arena);
    Sym all = sym_and(given[0].symbol, given[1].symbol);
    Sym excess = sym_add_int(value.symbol, -value.values[highest]);
    Syms atoms = sym_atoms(scratch, sym_select(all, excess, sym_neg(excess)));
    SamplePoints samples = blind_samples(trial, scratch, atoms, lowest);
    Inequalities *facts =
        inequalities_new(&samples, sym_conjuncts(scratch, all), atoms,
                         trial->pool->work + (int64_t)ALLOWANCE * TERMS_PER_STEP / 8);
    size_t overflows = sym_pool_overflows(trial->pool);
    if (inequalities_prove_sign(facts, -1, excess) &&
        sym_pool_overflows(trial->pool) == overflows) {
        fail_msg("%s is not below 0 wherever %s", sym_text(excess), sym_text(all));
    }
    proofs += inequalities_prove_sign(facts, -1, sym_add_int(excess, -1));
    return true;
}

static void no_proof_rests_on_the_samples(void **state) {
    run_trials(*state, 3000, check_without_samples);
    assert_true(proofs > 500);
}

/* (W - 5) * (H - 15) >= 1 bounds H from above only where W < 5, as it is at all of these samples.
 */
static void a_sign_that_the_samples_suggest_is_proved_too(void **state) {
    SymPool *pool = sym_pool_new(*state);
    Sym w = sym_size(pool, "W", 0, 10, 1);
    Sym excess = sym_add_int(sym_size(pool, "H", 0, 30, 1), -15);
    Sym given = sym_ge_int(sym_mul(sym_add_int(w, -5), excess), 1);
    Arena *scratch = arena_child(*state);
    Syms atoms = sym_atoms(scratch, given);
    SamplePoints samples = samples_new(scratch, pool, atoms);
    assert_true(samples_require(&samples, sym_lt_int(w, 5), true));
    assert_true(samples_require(&samples, given, true));
    Inequalities *facts =
        inequalities_new(&samples, sym_conjuncts(scratch, given), atoms, INT64_MAX);
    assert_false(inequalities_prove_sign(facts, -1, excess));
}

typedef enum {
    PULLED_BACK,
    SPREAD_DOWN,
    SPREAD_UP,
    SPREAD_TO_EVEN,
    START_KINDS
} Starts;

typedef enum {
    FIXED_TILE,
    FREE_STEP,
    FREE_OVERLAP,
    TILE_KINDS
} Tiles;

/* One axis, with `gaps + 1` tiles. */
typedef struct {
    Starts starts;
    Sym length, tile, step, last, gaps;
    Sym allowed;
} Tiling;

static Tiling tiling_of(SymPool *pool, Starts starts, Tiles tiles, int64_t longest,
                        int64_t widest) {
    Tiling tiling = {.starts = starts, .length = sym_size(pool, "H", 1, longest, 1)};
    tiling.tile = tiles == FIXED_TILE ? sym_int(pool, widest) : sym_size(pool, "t", 1, widest, 1);
    tiling.step = tiling.tile;
    if (tiles == FREE_STEP) {
        tiling.step = sym_size(pool, "s", 1, widest, 1);
    } else if (tiles == FREE_OVERLAP) {
        tiling.step = sym_sub(tiling.tile, sym_size(pool, "o", 0, widest, 1));
    }
    tiling.last = sym_sub(tiling.length, tiling.tile);
    tiling.gaps = sym_ceil_div(tiling.last, tiling.step);
    tiling.allowed = sym_and(sym_and(sym_ge_int(tiling.step, 1), sym_le(tiling.step, tiling.tile)),
                             sym_ge_int(tiling.last, 0));
    return tiling;
}

static Sym start_of(const Tiling *tiling, Sym index) {
    SymPool *pool = sym_pool(index);
    Sym gaps = sym_max(tiling->gaps, sym_int(pool, 1));
    Sym scaled = sym_mul(index, tiling->last);
    if (tiling->starts == PULLED_BACK) {
        return sym_min(sym_mul(index, tiling->step), tiling->last);
    }
    if (tiling->starts != SPREAD_TO_EVEN) {
        return (tiling->starts == SPREAD_UP ? sym_ceil_div : sym_floor_div)(scaled, gaps);
    }
    Sym raised = sym_add(sym_mul_int(scaled, 2), gaps);
    Sym up = sym_floor_div(raised, sym_mul_int(gaps, 2));
    Sym tie_at_odd = sym_and(sym_eq(raised, sym_mul(up, sym_mul_int(gaps, 2))),
                             sym_eq_int(sym_mod(up, sym_int(pool, 2)), 1));
    return sym_select(tie_at_odd, sym_add_int(up, -1), up);
}

enum {
    FAULT_COUNT = 6
};

/* What can go wrong with a tiling. None does with a margin of 0, and each does with one of 1. */
static Sym fault_of(const Tiling *tiling, int number, Wide margin) {
    Sym any = start_of(tiling, sym_index(0, sym_add_int(tiling->gaps, 1)));
    Sym index = sym_index(1, tiling->gaps);
    Sym apart = sym_sub(start_of(tiling, sym_add_int(index, 1)), start_of(tiling, index));
    Sym faults[FAULT_COUNT] = {
        sym_lt_int(any, margin),
        sym_gt(sym_add_int(any, margin), tiling->last),
        sym_gt(sym_add_int(apart, margin), tiling->tile),
        sym_gt(sym_add_int(apart, margin), tiling->step),
        sym_lt_int(apart, 2 * margin),
        sym_ne(start_of(tiling, tiling->gaps), sym_add_int(tiling->last, margin)),
    };
    return sym_and(tiling->allowed, faults[number]);
}

static void tilings_are_proved_in_work_that_does_not_grow(void **state) {
    for (int kind = 0; kind < START_KINDS * TILE_KINDS * 2; kind++) {
        SymPool *pool = sym_pool_new(*state);
        Tiling tiling = tiling_of(pool, kind % START_KINDS, kind / START_KINDS % TILE_KINDS,
                                  kind < START_KINDS * TILE_KINDS ? 30000 : 1000000000, 1024);
        for (int i = 0; i < FAULT_COUNT; i++) {
            Prover *prover = prover_new(pool, sym_bool(pool, true), DEFAULT_WORK_LIMIT);
            Answer answer = prover_find(prover, fault_of(&tiling, i, 0), NULL);
            if (answer != ANSWER_NO || prover_work_done(prover) > DEFAULT_WORK_LIMIT / 32) {
                fail_msg("not refuted quickly: %s", sym_text(fault_of(&tiling, i, 0)));
            }
        }
    }
}

static void no_fault_of_a_tiling_is_refuted(void **state) {
    for (int kind = 0; kind < START_KINDS * TILE_KINDS; kind++) {
        SymPool *pool = sym_pool_new(*state);
        Tiling tiling = tiling_of(pool, kind % START_KINDS, kind / START_KINDS, 30000, 1024);
        for (int i = 0; i < FAULT_COUNT; i++) {
            Sym fault = fault_of(&tiling, i, 1);
            Prover *prover = prover_new(pool, sym_bool(pool, true), DEFAULT_WORK_LIMIT);
            Point point;
            if (prover_find(prover, fault, &point) != ANSWER_YES) {
                fail_msg("not found: %s", sym_text(fault));
            }
            assert_true(sym_evaluate(fault, point));
            assert_false(is_refuted(*state, fault));
        }
    }
}

/* The highest value over all sizes and indices, of which the index is the last variable. */
static Wide highest_by_listing(SymPool *pool, Sym within, Sym value, Sym index) {
    int64_t point[4] = {1, 0, 0, 0};
    Wide highest = -WIDE_LIMIT;
    for (size_t carry = 0; carry < pool->sizes.count;) {
        Point at = {point, COUNT_OF(point)};
        bool in_range = true;
        for (size_t i = 0; i < pool->sizes.count; i++) {
            in_range &= point[i] >= pool->sizes.items[i]->bounds.low;
        }
        for (point[index->number] = 0;
             in_range && point[index->number] < sym_evaluate(index->operands[0], at);
             point[index->number]++) {
            highest =
                sym_evaluate(within, at) ? wide_max(highest, sym_evaluate(value, at)) : highest;
        }
        for (carry = 0;
             carry < pool->sizes.count && ++point[carry] > pool->sizes.items[carry]->bounds.high;
             carry++) {
            point[carry] = 0;
        }
    }
    return highest;
}

/* These have quotients in their divisors, which the random formulas seldom do. */
static void a_tiling_is_refuted_only_past_its_highest_value(void **state) {
    int refuted = 0;
    for (uint64_t seed = 0, trial = 0; trial < 120; trial++) {
        SymPool *pool = sym_pool_new(*state);
        Tiling tiling = tiling_of(pool, trial % START_KINDS, trial / START_KINDS % TILE_KINDS,
                                  random_between(&seed, 30, 70), random_between(&seed, 3, 9));
        Sym index = sym_index(0, tiling.gaps);
        Sym later = start_of(&tiling, sym_add_int(index, random_between(&seed, 1, 2)));
        Sym value = sym_sub(later, start_of(&tiling, index));
        value = sym_sub(value, sym_mul_int(tiling.step, random_between(&seed, 0, 2)));
        value = sym_mul_int(value, random_between(&seed, 0, 1) ? 1 : -1);
        Sym within = sym_and(tiling.allowed, sym_ge_int(index, random_between(&seed, 0, 2)));
        Wide highest = highest_by_listing(pool, within, value, index);
        assert_false(is_refuted(*state, sym_and(within, sym_ge_int(value, highest))));
        refuted += is_refuted(*state, sym_and(within, sym_gt_int(value, highest)));
    }
    assert_true(refuted > 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(nothing_that_holds_is_refuted),
        ARENA_TEST(no_proof_rests_on_the_samples),
        ARENA_TEST(a_sign_that_the_samples_suggest_is_proved_too),
        ARENA_TEST(a_tiling_is_refuted_only_past_its_highest_value),
        ARENA_TEST(tilings_are_proved_in_work_that_does_not_grow),
        ARENA_TEST(no_fault_of_a_tiling_is_refuted),
    };
    return cmocka_run_group_tests_name("algebra", tests, NULL, NULL);
}
