/* Index maps, coverage and the rules that rest on them, against brute force on random chains. */
#include <string.h>

#include "analyzer/coverage/coverage.h"
#include "analyzer/coverage/profile.h"
#include "analyzer/index/map.h"
#include "tests/support/index_chains.h"
#include "tests/support/index_elements.h"
#include "tests/support/point.h"

#define REQUIRE(condition, yaml)                                                                   \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg("%s fails for\n%s", #condition, yaml);                                        \
        }                                                                                          \
    } while (0)

enum {
    POINT_LENGTH = 1 << 14
};

typedef struct {
    Arena *arena;
    const char *yaml;
    const Analysis *analysis;
    int64_t *values; /* a Point, with the sizes first */
} Trial;

static Trial trial_of(Arena *arena, const char *yaml) {
    return (Trial){arena, yaml, layout_from(arena, yaml),
                   ARENA_ARRAY(arena, int64_t, POINT_LENGTH)};
}

static Wide value_of(const Trial *trial, Sym e) {
    return sym_evaluate(e, (Point){trial->values, POINT_LENGTH});
}

static void set_index(const Trial *trial, Sym index, Wide value) {
    assert_true(place_in_point(index) < POINT_LENGTH);
    trial->values[place_in_point(index)] = (int64_t)value;
}

static const Step *last_step(const Trace *trace) {
    return trace->steps.items[trace->steps.count - 1];
}

/* The first fill that is outside at this position of the result, or NULL. */
static const IndexRemap *run_map(const Trial *trial, const IndexMap *map, int64_t position) {
    for (size_t i = map->loops.count; i-- > 0;) {
        int64_t extent = (int64_t)value_of(trial, map->loops.items[i].extent);
        set_index(trial, map->loops.items[i].index, position % extent);
        position /= extent;
    }
    REQUIRE(position == 0, trial->yaml);
    for (size_t i = 0; i < map->remaps.count; i++) {
        const IndexRemap *remap = &map->remaps.items[i];
        Wide at = value_of(trial, remap->position);
        if (remap->kind == REMAP_FILL && (at < 0 || at >= value_of(trial, remap->length))) {
            return remap;
        }
        set_index(trial, remap->index, value_of(trial, remap->formula));
    }
    return NULL;
}

static void check_map(const Trial *trial, const IndexMap *map, const Trace *fixed) {
    Elements want = elements_of(trial->arena, last_step(fixed));
    const Shape *input = &fixed->steps.items[0]->tensor.shape;
    REQUIRE(!want.has_sums || want.count == 0, trial->yaml);
    for (int64_t i = 0; i < want.count; i++) {
        const IndexRemap *fill = run_map(trial, map, i);
        if (fill) {
            double value = fill->fill.is_float ? fill->fill.real : (double)fill->fill.integer;
            REQUIRE(want.items[i].offset < 0 && value == want.items[i].fill, trial->yaml);
            continue;
        }
        REQUIRE(value_of(trial, map->offset) == want.items[i].offset, trial->yaml);
        int64_t index[MAX_RANK] = {0};
        unravel(want.items[i].position, input, index);
        for (int axis = 0; map->coordinates && axis < input->rank; axis++) {
            REQUIRE(value_of(trial, map->coordinates[axis]) == index[axis], trial->yaml);
        }
    }
}

static void check_profiles(const Trial *trial, const Step *result, const int64_t *reads) {
    const Shape *input = &trial->analysis->parts.items[0].trace->steps.items[0]->tensor.shape;
    const AxisProfile *profiles =
        axis_profiles_of(trial->arena, analysis_fixed_path(trial->analysis), result, 1000);
    int64_t most = 0;
    int64_t peak[MAX_RANK] = {0};
    for (int64_t i = 0; i < elements_in(input); i++) {
        if (reads[i] > most) {
            most = reads[i];
            unravel(i, input, peak);
        }
    }
    /* Through the most read element, the reads along an axis are in proportion to its profile. */
    for (int64_t i = 0; most > 0 && i < elements_in(input); i++) {
        int64_t index[MAX_RANK] = {0};
        unravel(i, input, index);
        int moved = 0;
        int axis = 0;
        for (int a = 0; a < input->rank; a++) {
            moved += index[a] != peak[a];
            axis = index[a] != peak[a] ? a : axis;
        }
        if (moved == 1 && profiles[axis].known) {
            int64_t along = profiles[axis].buckets.items[index[axis]].most;
            REQUIRE(along * most == reads[i] * profiles[axis].most, trial->yaml);
        }
    }
}

static void check_coverage(const Trial *trial, const Step *result, Elements elements) {
    int64_t count =
        elements_in(&trial->analysis->parts.items[0].trace->steps.items[0]->tensor.shape);
    int64_t *reads = ARENA_ARRAY(trial->arena, int64_t, (size_t)count);
    Coverage want = {true, count, 0};
    for (int64_t i = 0; i < elements.count; i++) {
        int64_t position = elements.items[i].position;
        if (position >= 0) {
            want.unread -= reads[position]++ == 0;
            want.max_reads = (int64_t)wide_max(want.max_reads, reads[position]);
        }
    }
    Coverage got = coverage_of(trial->arena, analysis_fixed_path(trial->analysis), result);
    REQUIRE(got.known && got.unread == want.unread && got.max_reads == want.max_reads, trial->yaml);
    check_profiles(trial, result, reads);
}

static void check_fixed_chain(Arena *arena, uint64_t *seed) {
    Trial trial = trial_of(arena, chain_yaml(arena, random_chain(arena, seed, false)));
    const Step *result = result_of(trial.analysis);
    Elements elements = elements_of(arena, result);
    if (elements.has_sums) {
        return;
    }
    check_coverage(&trial, result, elements);
    if (elements.count > 0) {
        NotAGather why;
        IndexOptions options = {.linear_coordinates = random_between(seed, 0, 1)};
        const IndexMap *map =
            index_map_build(arena, analysis_fixed_path(trial.analysis), result, options, &why);
        REQUIRE(map, trial.yaml);
        check_map(&trial, map, trial.analysis->parts.items[0].trace);
    }
}

static void check_free_chain(Arena *arena, uint64_t *seed) {
    Trial trial = trial_of(arena, chain_yaml(arena, random_chain(arena, seed, true)));
    for (size_t p = 0; p < trial.analysis->parts.count; p++) {
        const Part *part = &trial.analysis->parts.items[p];
        Path *path = path_within(trial.analysis->prover, part->condition);
        NotAGather why;
        const IndexMap *map =
            index_map_build(arena, path, last_step(part->trace), (IndexOptions){0}, &why);
        for (int i = 0; map && i < FREE_SIZE_CHOICES * FREE_SIZE_CHOICES; i += 3) {
            free_sizes_at(trial.analysis, i, trial.values);
            if (value_of(&trial, part->condition)) {
                check_map(&trial, map, analysis_trace_at(trial.analysis, trial.values));
            }
        }
    }
}

static bool loses_along(Elements source, const Shape *shape, const Move *move, RuleId rule) {
    int64_t length = (int64_t)sym_value(move->from.sizes[move->axis]);
    int64_t count = (int64_t)sym_value(move->to.sizes[move->axis]);
    int64_t size = (int64_t)sym_value(move->window.size);
    int64_t end = window_position(move, count - 1, size - 1) + 1;
    bool *is_held = ARENA_ARRAY(sym_arena(move->window.size), bool, (size_t)length);
    for (int64_t i = 0; i < count * size; i++) {
        is_held[window_position(move, i / size, i % size)] = true;
    }
    for (int64_t i = 0; i < source.count; i++) {
        int64_t index[MAX_RANK] = {0};
        unravel(i, shape, index);
        int64_t at = index[move->axis];
        if (source.items[i].is_data && !is_held[at] && (at < end) == (rule == RULE_GAP)) {
            return true;
        }
    }
    return false;
}

static size_t first_window(const Step *step) {
    size_t first = 0;
    while (first < step->moves.count && step->moves.items[first]->kind != MOVE_WINDOW) {
        first++;
    }
    return first;
}

/* The rules judge each axis by itself, so they may find a loss in a tensor that is all padding. */
static bool windows_only_padding(Arena *arena, const Step *step) {
    if (first_window(step) == step->moves.count) {
        return false;
    }
    Elements source = elements_within(arena, step, first_window(step));
    bool has_data = false;
    for (int64_t i = 0; i < source.count; i++) {
        has_data |= source.items[i].is_data;
    }
    return source.count > 0 && !has_data;
}

static bool loses_data(Arena *arena, const Step *step, RuleId rule) {
    size_t first = first_window(step);
    bool loses = false;
    for (size_t i = first; i < step->moves.count; i++) {
        const Move *move = step->moves.items[i];
        loses |=
            move->kind == MOVE_WINDOW && loses_along(elements_within(arena, step, first),
                                                     &step->moves.items[first]->from, move, rule);
    }
    return loses;
}

static bool aliases(Arena *arena, const Step *step) {
    int64_t length = (int64_t)sym_value(step->owner->bytes) / dtype_size(step->tensor.dtype);
    bool *is_taken = ARENA_ARRAY(arena, bool, (size_t)length);
    bool found = false;
    for (int64_t i = 0; i < elements_in(&step->tensor.shape); i++) {
        found |= is_taken[storage_offset(&step->tensor, i)];
        is_taken[storage_offset(&step->tensor, i)] = true;
    }
    return found;
}

static bool differs(Arena *arena, const Step *result, const Step *wanted) {
    SymPool *pool = sym_pool(result->bytes);
    if (!sym_is_true(shapes_equal(pool, &result->tensor.shape, &wanted->tensor.shape))) {
        return true;
    }
    Elements a = elements_of(arena, result);
    Elements b = elements_of(arena, wanted);
    bool found = false;
    for (int64_t i = 0; i < a.count; i++) {
        found |= a.items[i].offset != b.items[i].offset || a.items[i].fill != b.items[i].fill;
    }
    return found;
}

static bool holds_by_brute_force(const Trial *trial, const Trace *trace, const Step *step,
                                 RuleId rule) {
    if (rule == RULE_OVERLAPPING_WRITE) {
        return (step->traits & TRAIT_WRITES) && aliases(trial->arena, step);
    }
    if (rule != RULE_EXPECT_FAILED) {
        return loses_data(trial->arena, step, rule);
    }
    if (trace->raised || step != last_step(trace)) {
        return false;
    }
    Error error = {0};
    const Trace *other = trace_run_beside(trace, &trial->analysis->spec->expect.same_as,
                                          analysis_fixed_path(trial->analysis), &error);
    return other->raised || differs(trial->arena, step, last_step(other));
}

static void check_verdict(const Trial *trial, const Trace **traces, int count, RuleId rule,
                          int step) {
    int runs = 0;
    int holds = 0;
    for (int i = 0; i < count; i++) {
        size_t reached = traces[i]->steps.count;
        if (reached > (size_t)step && (rule == RULE_GAP || rule == RULE_DROPPED_EDGE) &&
            windows_only_padding(trial->arena, traces[i]->steps.items[step])) {
            return;
        }
        runs += reached >= (size_t)step;
        holds += reached > (size_t)step &&
                 holds_by_brute_force(trial, traces[i], traces[i]->steps.items[step], rule);
    }
    const Finding *found = NULL;
    for (size_t i = 0; i < trial->analysis->findings.count; i++) {
        const Finding *finding = &trial->analysis->findings.items[i];
        found = finding->rule == rule && finding->step == step ? finding : found;
    }
    REQUIRE((found != NULL) == (holds > 0), trial->yaml);
    REQUIRE(!found || found->when == (holds == runs ? WHEN_ALWAYS : WHEN_SOMETIMES), trial->yaml);
}

static void check_rule(const Trial *trial, RuleId rule) {
    const Trace *traces[FREE_SIZE_CHOICES * FREE_SIZE_CHOICES];
    int count = analysis_is_symbolic(trial->analysis) ? (int)COUNT_OF(traces) : 1;
    size_t steps = 0;
    for (int i = 0; i < count; i++) {
        free_sizes_at(trial->analysis, i, trial->values);
        traces[i] = analysis_trace_at(trial->analysis, trial->values);
        steps = traces[i]->steps.count > steps ? traces[i]->steps.count : steps;
    }
    for (size_t step = 0; step < steps; step++) {
        check_verdict(trial, traces, count, rule, (int)step);
    }
}

static bool sometimes_free(uint64_t *seed) {
    return random_between(seed, 0, 7) == 0;
}

static void check_losses_and_writes(Arena *arena, uint64_t *seed) {
    RandomChain chain = random_chain(arena, seed, sometimes_free(seed));
    chain.steps = str_format(arena, "%szero_()", chain.steps);
    Trial trial = trial_of(arena, chain_yaml(arena, chain));
    check_rule(&trial, RULE_DROPPED_EDGE);
    check_rule(&trial, RULE_GAP);
    check_rule(&trial, RULE_OVERLAPPING_WRITE);
}

/* Each keeps the shape, and keeps the elements at all sizes, at some or at none. */
static const char *const DETOURS[] = {
    "x.flatten().roll(3, 0).reshape(x.shape).flatten().roll(-3, 0).reshape(x.shape)",
    "x[None].transpose(0, -1).flatten().reshape(x.shape)",
    "F.pad(x.flatten(), (2, 1), value=5)[2:-1].reshape(x.shape)",
    "F.pad(x[None], (1, -1))[0]",
    "x[None].roll(2, -1)[0]",
    "x[None].flip([-1])[0]",
    "x[None].roll(1, -1).flip([-1]).roll(1, -1).flip([-1])[0]",
    "F.pad(x.flatten()[None], (1, -1), mode='replicate').reshape(x.shape)",
};

static void check_expectation(Arena *arena, uint64_t *seed) {
    RandomChain chain = random_chain(arena, seed, sometimes_free(seed));
    if (strstr(chain.steps, "F.fold")) {
        return;
    }
    const char *detour = DETOURS[random_between(seed, 0, COUNT_OF(DETOURS) - 1)];
    Trial trial = trial_of(arena, str_format(arena, "%sexpect: {same_as: [%s\"%s\"]}\n",
                                             chain_yaml(arena, chain), chain.steps, detour));
    check_rule(&trial, RULE_EXPECT_FAILED);
}

static void maps_and_coverage_at_fixed_sizes(void **state) {
    for_each_seed(*state, 1000, check_fixed_chain);
}

static void maps_at_free_sizes(void **state) {
    for_each_seed(*state, 100, check_free_chain);
}

static void lost_data_and_overlapping_writes(void **state) {
    for_each_seed(*state, 600, check_losses_and_writes);
}

static void chains_that_may_be_equal(void **state) {
    for_each_seed(*state, 400, check_expectation);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(maps_and_coverage_at_fixed_sizes),
        ARENA_TEST(maps_at_free_sizes),
        ARENA_TEST(lost_data_and_overlapping_writes),
        ARENA_TEST(chains_that_may_be_equal),
    };
    return cmocka_run_group_tests_name("index properties", tests, NULL, NULL);
}
