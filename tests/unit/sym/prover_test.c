/* The prover against plain enumeration, and on ranges that no enumeration could cover. */
#include "tests/support/formula.h"

#include "analyzer/sym/node.h"
#include "analyzer/sym/path.h"
#include "analyzer/sym/print.h"
#include "analyzer/sym/reduce.h"
#include "analyzer/sym/solver/listing.h"

static Prover *prover_for(SymPool *pool) {
    return prover_new(pool, sym_bool(pool, true), DEFAULT_WORK_LIMIT);
}

static void check_normal_form(const Trial *trial, Formula formula) {
    Interval bounds = sym_bounds(formula.symbol);
    for (size_t p = 0; p < trial->point_count; p += 1 + p / 16) {
        Wide value = formula.values[p];
        if (sym_evaluate(formula.symbol, trial_point(trial, p)) != value || value < bounds.low ||
            value > bounds.high) {
            fail_msg("wrong value or bounds: %s", sym_text(formula.symbol));
        }
    }
}

static bool check_verdict(Trial *trial) {
    Formula condition = random_condition(trial, (int)(trial->seed % 3));
    Formula objective = random_integer(trial, 3);
    check_normal_form(trial, condition);
    check_normal_form(trial, objective);
    size_t first = SIZE_MAX;
    Wide highest = -WIDE_LIMIT;
    for (size_t p = trial->point_count; p-- > 0;) {
        first = condition.values[p] ? p : first;
        highest = condition.values[p] ? wide_max(highest, objective.values[p]) : highest;
    }
    Prover *prover = prover_for(trial->pool);
    Maximum maximum = prover_maximize(prover, condition.symbol, objective.symbol);
    Sym order[] = {trial->sizes[0].symbol, trial->sizes[1].symbol, trial->sizes[2].symbol};
    Point found;
    Answer answer = prover_find_smallest(prover, condition.symbol, order, TRIAL_SIZES, &found);
    if (!maximum.exact || answer == ANSWER_UNKNOWN) {
        return false;
    }
    if ((answer == ANSWER_YES) != (first != SIZE_MAX) || maximum.found != (first != SIZE_MAX) ||
        (maximum.found && maximum.value != highest)) {
        fail_msg("wrong for %s where %s", sym_text(objective.symbol), sym_text(condition.symbol));
    }
    if (maximum.found) {
        assert_true(sym_evaluate(condition.symbol, maximum.point));
        assert_true(sym_evaluate(objective.symbol, maximum.point) == highest);
        assert_memory_equal(found.values, trial->points[first], sizeof trial->points[first]);
    }
    return true;
}

static void verdicts_match_enumeration(void **state) {
    run_trials(*state, 3000, check_verdict);
}

static bool check_listing(Trial *trial) {
    Formula condition = random_condition(trial, (int)(trial->seed % 3));
    Formula objective = random_integer(trial, 2);
    int64_t middle = (trial->lows[0] + trial->highs[0]) / 2;
    Wide highest = -WIDE_LIMIT;
    for (size_t p = 0; p < trial->point_count; p++) {
        if (condition.values[p] && trial->points[p][0] <= middle &&
            trial->points[p][1] > trial->lows[1]) {
            highest = wide_max(highest, objective.values[p]);
        }
    }
    Sym within = sym_and(sym_le_int(trial->sizes[0].symbol, middle),
                         sym_gt_int(trial->sizes[1].symbol, trial->lows[1]));
    SearchOutcome outcome =
        list_points(arena_child(trial->arena), sym_and(within, condition.symbol), objective.symbol,
                    DEFAULT_WORK_LIMIT);
    assert_true(outcome.complete);
    assert_true(outcome.found ? outcome.value == highest : highest == -WIDE_LIMIT);
    return true;
}

static void listing_misses_no_point(void **state) {
    run_trials(*state, 300, check_listing);
}

static void check_path_arithmetic(const Trial *trial, Path *path, Formula a, Formula b, size_t p) {
    Sym results[] = {path_simplify(path, a.symbol), path_floor_div(path, a.symbol, b.symbol),
                     path_mod(path, a.symbol, b.symbol), path_min(path, a.symbol, b.symbol),
                     path_max(path, a.symbol, b.symbol)};
    Wide x = a.values[p];
    Wide y = b.values[p];
    Wide expected[] = {x, wide_floor_div(x, y), wide_floor_mod(x, y), wide_min(x, y),
                       wide_max(x, y)};
    for (size_t r = 0; r < COUNT_OF(results); r++) {
        assert_true(sym_evaluate(results[r], trial_point(trial, p)) == expected[r]);
    }
}

static bool check_paths(Trial *trial) {
    Formula questions[3];
    for (size_t q = 0; q < COUNT_OF(questions); q++) {
        questions[q] = random_condition(trial, (int)q % 2);
    }
    Formula a = random_integer(trial, 2);
    Formula b = random_positive(trial, 1);
    int *visits = ARENA_ARRAY(trial->arena, int, trial->point_count);
    Explorer *explorer = explorer_new(prover_for(trial->pool), sym_bool(trial->pool, true));
    for (Path *path; (path = explorer_next(explorer));) {
        bool answers[COUNT_OF(questions)];
        for (size_t q = 0; q < COUNT_OF(questions); q++) {
            answers[q] = path_decide(path, questions[q].symbol);
        }
        for (size_t p = 0; p < trial->point_count; p += 1 + p / 8) {
            if (sym_evaluate(path_condition(path), trial_point(trial, p))) {
                visits[p]++;
                check_path_arithmetic(trial, path, a, b, p);
                for (size_t q = 0; q < COUNT_OF(questions); q++) {
                    assert_int_equal(answers[q], (int)questions[q].values[p]);
                }
            }
        }
    }
    Sym unexplored = explorer_unexplored(explorer);
    for (size_t p = 0; p < trial->point_count; p += 1 + p / 8) {
        assert_int_equal(visits[p] + sym_evaluate(unexplored, trial_point(trial, p)), 1);
    }
    return sym_is_false(unexplored);
}

static void each_size_lies_on_one_path(void **state) {
    run_trials(*state, 500, check_paths);
}

static bool check_reductions(Trial *trial) {
    Formula condition = random_condition(trial, 1);
    Prover *prover = prover_for(trial->pool);
    Regions inside = {0};
    Regions outside = {0};
    regions_add(&inside, condition.symbol);
    regions_add(&outside, sym_not(condition.symbol));
    Sym readable = reduce_to_readable(prover, inside, outside);
    Projection heights = reduce_to_size(prover, condition.symbol, trial->sizes[0].symbol);
    bool at_this_height = false;
    for (size_t p = 0; p < trial->point_count; p++) {
        Point point = trial_point(trial, p);
        assert_true(!readable || sym_evaluate(readable, point) == condition.values[p]);
        at_this_height |= condition.values[p];
        if (p + 1 == trial->point_count || trial->points[p + 1][0] != trial->points[p][0]) {
            bool claimed = sym_evaluate(heights.condition, point);
            assert_true(claimed == at_this_height || (!heights.exact && !claimed));
            at_this_height = false;
        }
    }
    return true;
}

static void reduced_conditions_mean_the_same(void **state) {
    run_trials(*state, 300, check_reductions);
}

typedef struct {
    Prover *prover;
    Sym h, w, d, s;
} Huge;

static Huge huge_sizes(Arena *arena, int64_t work_limit) {
    SymPool *pool = sym_pool_new(arena);
    Huge huge = {.prover = prover_new(pool, sym_bool(pool, true), work_limit)};
    huge.h = sym_size(pool, "H", 512, 1000000000, 1);
    huge.w = sym_size(pool, "W", 512, 1000000000, 1);
    huge.d = sym_size(pool, "D", 7, 999999994, 7);
    huge.s = sym_size(pool, "s", 1, 600, 1);
    return huge;
}

static Sym over(Sym a, int divisor) {
    return sym_floor_div(a, sym_int(sym_pool(a), divisor));
}

static Sym rest(Sym a, int divisor) {
    return sym_mod(a, sym_int(sym_pool(a), divisor));
}

static void huge_ranges_are_refuted_without_listing_them(void **state) {
    Huge huge = huge_sizes(*state, DEFAULT_WORK_LIMIT);
    Sym h = huge.h;
    Sym w = huge.w;
    Sym impossible[] = {
        sym_and(sym_gt(h, w), sym_gt(over(w, 8), over(h, 8))),
        sym_and(sym_le(h, w), sym_and(sym_le(w, huge.d), sym_lt(huge.d, h))),
        sym_and(sym_le(h, w), sym_gt(sym_mul(h, h), sym_mul(w, w))),
        sym_ne_int(rest(sym_mul(h, sym_add_int(h, 1)), 2), 0),
        sym_and(sym_eq_int(rest(h, 12), 5), sym_eq_int(rest(h, 18), 4)),
        sym_and(sym_eq(h, w), sym_ne(over(h, 7), over(w, 7))),
        sym_gt(sym_mul(over(h, 4), over(w, 4)), over(sym_mul(h, w), 16)),
        sym_and(sym_lt_int(sym_mul(huge.d, sym_mul(h, w)), (Wide)1 << 61),
                sym_ge_int(sym_mul(huge.d, over(sym_mul(h, w), 32)), (Wide)1 << 56)),
        sym_lt(sym_mul(sym_ceil_div(h, huge.s), huge.s), h),
        sym_and(sym_eq_int(rest(huge.d, 384), 0), sym_ne_int(rest(huge.d, 21), 0)),
        sym_and(sym_eq_int(rest(h, 6), 0), sym_ne_int(rest(sym_mul(h, w), 3), 0)),
    };
    for (size_t i = 0; i < COUNT_OF(impossible); i++) {
        if (prover_find(huge.prover, impossible[i], NULL) != ANSWER_NO) {
            fail_msg("not refuted: %s", sym_text(impossible[i]));
        }
    }
}

static void the_one_size_in_a_million_is_found(void **state) {
    Huge huge = huge_sizes(*state, DEFAULT_WORK_LIMIT);
    Sym rare = sym_and(sym_eq_int(rest(huge.h, 1009), 5), sym_eq_int(rest(huge.h, 1013), 9));
    Point found;
    assert_int_equal(prover_find_smallest(huge.prover, rare, &huge.h, 1, &found), ANSWER_YES);
    assert_int_equal(found.values[0], 1021113);
    Maximum maximum = prover_maximize(huge.prover, rare, huge.h);
    assert_true(maximum.exact);
    assert_int_equal(maximum.value, 999629422);
}

static void a_question_past_the_work_limit_is_unknown(void **state) {
    Huge huge = huge_sizes(*state, 2000);
    Sym factors_a_prime = sym_eq_int(sym_mul(huge.h, huge.w), 1000000000000037);
    assert_int_equal(prover_find(huge.prover, factors_a_prime, NULL), ANSWER_UNKNOWN);
    assert_false(prover_maximize(huge.prover, factors_a_prime, huge.h).exact);
}

static void questions_past_the_limit_come_to_an_end(void **state) {
    Huge huge = huge_sizes(*state, 2000);
    assert_false(prover_spend(huge.prover, 2001));
    assert_int_equal(prover_find(huge.prover, sym_gt(huge.h, huge.w), NULL), ANSWER_YES);
    prover_spend(huge.prover, DEFAULT_WORK_LIMIT);
    assert_int_equal(prover_find(huge.prover, sym_gt(huge.h, huge.w), NULL), ANSWER_YES);
    assert_int_equal(prover_find(huge.prover, sym_gt(huge.d, huge.w), NULL), ANSWER_UNKNOWN);
}

static void arithmetic_on_a_path_counts_as_work(void **state) {
    Huge huge = huge_sizes(*state, 2000);
    Explorer *explorer = explorer_new(huge.prover, sym_bool(sym_pool(huge.h), true));
    path_decide(explorer_next(explorer), sym_gt(huge.h, huge.w));
    for (int i = 0; i < 50000; i++) {
        sym_add(huge.h, huge.w);
    }
    assert_null(explorer_next(explorer));
    assert_ptr_equal(explorer_unexplored(explorer), sym_le(huge.h, huge.w));
}

static void indices_stay_below_their_extent(void **state) {
    Huge huge = huge_sizes(*state, DEFAULT_WORK_LIMIT);
    Sym row = sym_index(0, huge.h);
    Sym offset = sym_add(sym_mul(row, huge.w), sym_index(1, huge.w));
    Sym anywhere = sym_bool(sym_pool(row), true);
    Path *path = path_within(huge.prover, anywhere);
    assert_true(path_proves(path, sym_lt(offset, sym_mul(huge.h, huge.w))));
    assert_true(path_proves(path, sym_eq(sym_floor_div(offset, huge.w), row)));
    Point found;
    assert_int_equal(path_find(path, sym_eq_int(offset, 1000), &found), ANSWER_YES);
    assert_int_equal(sym_evaluate(offset, found), 1000);

    Projection has_row = reduce_to_sizes(huge.prover, anywhere, sym_ge_int(row, 600));
    assert_true(has_row.exact);
    assert_true(path_proves(
        path, sym_select(has_row.condition, sym_gt_int(huge.h, 600), sym_le_int(huge.h, 600))));
}

static void a_small_size_is_split_by_value(void **state) {
    Huge huge = huge_sizes(*state, DEFAULT_WORK_LIMIT);
    Explorer *explorer = explorer_new(huge.prover, sym_le_int(huge.s, 5));
    int64_t sum = 0;
    for (Path *path; (path = explorer_next(explorer));) {
        int64_t value = 0;
        assert_false(path_constant(path, huge.h, &value));
        assert_true(path_constant(path, huge.s, &value));
        assert_true(sym_is_int(path_simplify(path, huge.s), value));
        sum += value;
    }
    assert_int_equal(sum, 15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(verdicts_match_enumeration),
        ARENA_TEST(listing_misses_no_point),
        ARENA_TEST(each_size_lies_on_one_path),
        ARENA_TEST(reduced_conditions_mean_the_same),
        ARENA_TEST(huge_ranges_are_refuted_without_listing_them),
        ARENA_TEST(the_one_size_in_a_million_is_found),
        ARENA_TEST(a_question_past_the_work_limit_is_unknown),
        ARENA_TEST(questions_past_the_limit_come_to_an_end),
        ARENA_TEST(arithmetic_on_a_path_counts_as_work),
        ARENA_TEST(indices_stay_below_their_extent),
        ARENA_TEST(a_small_size_is_split_by_value),
    };
    return cmocka_run_group_tests_name("prover", tests, NULL, NULL);
}
