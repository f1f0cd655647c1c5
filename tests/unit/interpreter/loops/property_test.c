/*
 * Holds the summaries of random tiling loops against the same loops unrolled and run on numbers:
 * the verdicts for all sizes, and a summarised run at fixed sizes.
 *
 * `property_test FIRST COUNT` draws other tilers.
 */
#include <math.h>
#include <stdlib.h>

#include "analyzer/elements/examples.h"
#include "analyzer/elements/sample.h"
#include "analyzer/memory/live.h"
#include "analyzer/numbers/simulation.h"
#include "tests/support/layout.h"
#include "tests/support/tilers.h"

enum {
    MAX_CELLS = 1 << 24,
    SIZES_PER_TILER = 8,
    SAMPLES_PER_RUN = 4
};

typedef enum {
    FAULT_RAISES,
    FAULT_DIFFERS,
    FAULT_BY_ZERO,
    FAULT_UNREACHED,
    FAULT_COUNT
} Fault;

static const char *const FAULT_NAMES[] = {"raising", "expect", "zero-divisor", "uncovered"};

static uint64_t first_tiler = 0;
static uint64_t tiler_count = 80;

typedef struct {
    int runs, summarised, answers, unknown, faults[FAULT_COUNT];
} Tally;

typedef struct {
    Arena *arena;
    const Analysis *analysis;
    Path *path;
    uint64_t seed;
    int64_t sizes[2];
    const char *tiler;
    Tally *tally;
} Trial;

/* What the unrolled loops do to actual numbers. */
typedef struct {
    bool has[FAULT_COUNT];
    Grid input, result;
} Truth;

static void require(const Trial *trial, bool holds, const char *what, const char *how) {
    if (!holds) {
        fail_msg("%s: %s, at H = %d and W = %d, in %s", what, how, (int)trial->sizes[0],
                 (int)trial->sizes[1], trial->tiler);
    }
}

static void compare(const Trial *trial, const Truth *truth, Fault fault, Answer answer,
                    const char *who) {
    trial->tally->answers++;
    trial->tally->unknown += answer == ANSWER_UNKNOWN;
    require(trial, answer == ANSWER_UNKNOWN || (answer == ANSWER_YES) == truth->has[fault],
            FAULT_NAMES[fault],
            str_format(trial->arena, "%s %s", who, truth->has[fault] ? "misses it" : "invents it"));
}

static const Step *input_of(const Trace *trace) {
    return trace->graph->steps.items[0];
}

static bool are_close(double a, double b) {
    return fabs(a - b) <= 1e-9 * (1 + fabs(a));
}

static Truth truth_of(const Trial *trial, const Trace *unrolled) {
    Truth truth = {.has[FAULT_RAISES] = unrolled->raised != NULL};
    if (unrolled->raised) {
        return truth;
    }
    Simulation simulation = {
        .arena = trial->arena, .path = trial->path, .is_exact = true, .work_left = MAX_CELLS};
    assert_true(simulate(&simulation, input_of(unrolled), &truth.input));
    assert_true(simulate(&simulation, trace_result(unrolled), &truth.result));
    const bool *reached = simulation_reached(&simulation, &truth.result);
    for (int64_t i = 0; i < truth.input.count; i++) {
        truth.has[FAULT_UNREACHED] |= !reached[i];
    }
    /* Only axis 1 can change its size. */
    truth.has[FAULT_DIFFERS] = truth.result.count != truth.input.count;
    for (int64_t i = 0; i < truth.result.count; i++) {
        const Cell *cell = &truth.result.cells[i];
        truth.has[FAULT_BY_ZERO] |= (cell->flags & CELL_BY_ZERO) != 0;
        truth.has[FAULT_DIFFERS] = truth.has[FAULT_DIFFERS] || truth.has[FAULT_BY_ZERO] ||
                                   !are_close(cell->value, truth.input.cells[i].value);
    }
    return truth;
}

static bool is_about(const Finding *finding, Fault fault) {
    static const RuleId RULES[FAULT_COUNT] = {[FAULT_DIFFERS] = RULE_EXPECT_FAILED,
                                              [FAULT_BY_ZERO] = RULE_ZERO_DIVISOR,
                                              [FAULT_UNREACHED] = RULE_UNCOVERED};
    return fault == FAULT_RAISES ? rule_raises(finding->rule) : finding->rule == RULES[fault];
}

static Answer verdict_at(const Trial *trial, Fault fault) {
    const Analysis *analysis = trial->analysis;
    Point point = analysis_point_at(analysis, trial->sizes);
    Answer answer = ANSWER_NO;
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const Finding *finding = &analysis->findings.items[i];
        if (!is_about(finding, fault)) {
            continue;
        }
        bool has_formula = finding->when != WHEN_UNKNOWN && !sym_has_index(finding->holds);
        if (has_formula && sym_evaluate(finding->holds, point)) {
            return ANSWER_YES;
        }
        answer = has_formula && finding->exact ? answer : ANSWER_UNKNOWN;
    }
    return answer;
}

static const Cell *cell_at(const Grid *grid, const int64_t *index) {
    int64_t place = 0;
    for (int axis = 0; axis < grid->rank; axis++) {
        place = place * grid->sizes[axis] + index[axis];
    }
    return &grid->cells[place];
}

static void check_sample(Trial *trial, const Truth *truth, const Step *result) {
    int64_t index[MAX_RANK];
    for (int axis = 0; axis < truth->result.rank; axis++) {
        index[axis] = random_between(&trial->seed, 0, truth->result.sizes[axis] - 1);
    }
    Sample sample = sample_of(trial->arena, trial->path, result, index);
    const Cell *cell = cell_at(&truth->result, index);
    double value = sample.constant;
    for (size_t i = 0; i < sample.shares.count; i++) {
        const Share *share = &sample.shares.items[i];
        value += share->weight * cell_at(&truth->input, share->at)->value;
    }
    bool is_right = cell->flags & CELL_BY_ZERO
                        ? sample.kind == SAMPLE_BY_ZERO
                        : sample.kind == SAMPLE_LINEAR && are_close(cell->value, value);
    trial->tally->answers++;
    trial->tally->unknown += sample.kind == SAMPLE_UNKNOWN;
    require(trial, is_right || sample.kind == SAMPLE_UNKNOWN, "the summary has a wrong element",
            coordinates_text(trial->arena, index, truth->result.rank));
}

static void check_summary(Trial *trial, const Truth *truth, const Trace *summary,
                          const Trace *unrolled) {
    static const char WHO[] = "the summary at fixed sizes";
    Arena *arena = trial->arena;
    Path *path = trial->path;
    compare(trial, truth, FAULT_RAISES, summary->raised ? ANSWER_YES : ANSWER_NO, WHO);
    if (summary->raised) {
        return;
    }
    const Step *result = trace_result(summary);
    assert_string_equal(shape_text(arena, &result->tensor.shape),
                        shape_text(arena, &trace_result(unrolled)->tensor.shape));
    Wide peak = trace_peak_bytes(summary);
    Wide real_peak = trace_peak_bytes(unrolled);
    require(trial, peak == real_peak, "the peak",
            str_format(arena, "%d bytes, and %d unrolled", (int)peak, (int)real_peak));
    const Step *input = input_of(summary);
    if (truth->result.count == truth->input.count) {
        compare(trial, truth, FAULT_DIFFERS, example_differs(arena, path, result, input).answer,
                WHO);
    }
    compare(trial, truth, FAULT_BY_ZERO, example_by_zero(arena, path, result).answer, WHO);
    compare(trial, truth, FAULT_UNREACHED, example_unreached(arena, path, result, input).answer,
            WHO);
    for (int i = 0; i < SAMPLES_PER_RUN && truth->result.count > 0; i++) {
        check_sample(trial, truth, result);
    }
}

static void check_sizes(Trial *trial) {
    const Trace *first = analysis_trace_at(trial->analysis, trial->sizes);
    const Trace *other = trace_with_other_loops(first, trial->path);
    const Trace *summary = first->graph->has_summary ? first : other;
    const Trace *unrolled = first->graph->has_summary ? other : first;
    assert_non_null(unrolled);
    Truth truth = truth_of(trial, unrolled);
    trial->tally->runs++;
    for (Fault fault = 0; fault < (unrolled->raised ? 1 : FAULT_COUNT); fault++) {
        trial->tally->faults[fault] += truth.has[fault];
        compare(trial, &truth, fault, verdict_at(trial, fault), "the verdict for all sizes");
    }
    if (summary && summary->graph->has_summary) {
        trial->tally->summarised++;
        check_summary(trial, &truth, summary, unrolled);
    }
}

static void check_tiler(Arena *arena, uint64_t number, Tally *tally) {
    static const char *const SPECS[] = {
        "params: {H: {min: 1, max: 40}}\ninput: {shape: [2, H]}\n",
        "params: {H: {min: 1, max: 16}, W: {min: 1, max: 16}}\ninput: {shape: [2, H, W]}\n"};
    Trial trial = {.arena = arena, .seed = number, .tally = tally};
    int axes = number % 3 ? 1 : 2;
    const char *python = random_tiler(arena, &trial.seed, axes);
    trial.tiler = str_format(arena, "tiler %d:\n%s", (int)number, python);
    const char *yaml = str_format(
        arena, "%spython: m.py\nexpect: {round_trip: true}\nsteps: |\n  x = f(x, opaque)\n",
        SPECS[axes - 1]);
    Error error = {0};
    trial.analysis = try_layout(arena, yaml, python, (AnalysisOptions){0}, &error);
    if (!trial.analysis) {
        fail_msg("%s, in %s", error.message, trial.tiler);
        return;
    }
    trial.path = analysis_fixed_path(trial.analysis);
    for (int i = 0; i < SIZES_PER_TILER; i++) {
        for (int axis = 0; axis < axes; axis++) {
            int64_t most = trial.analysis->program->sizes.items[axis].high;
            trial.sizes[axis] = random_between(&trial.seed, 1, i < 2 ? 5 : most);
        }
        check_sizes(&trial);
    }
}

static void summaries_agree_with_unrolling(void **state) {
    Tally tally = {0};
    for (uint64_t i = 0; i < tiler_count; i++) {
        Arena *arena = arena_child(*state);
        check_tiler(arena, first_tiler + i, &tally);
        arena_free(arena);
    }
    print_message("%d runs, %d of them summarised; %d answers, %d of them unknown\n", tally.runs,
                  tally.summarised, tally.answers, tally.unknown);
    /* Neither unrolling everything nor knowing nothing may pass. */
    assert_true(tally.summarised > tally.runs / 3);
    assert_true(tally.unknown < tally.answers / 10);
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        assert_in_range(tally.faults[fault], 1, tally.runs / 2);
    }
}

int main(int argc, char **argv) {
    if (argc == 3) {
        first_tiler = strtoull(argv[1], NULL, 10);
        tiler_count = strtoull(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {ARENA_TEST(summaries_agree_with_unrolling)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
