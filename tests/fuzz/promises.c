#include "tests/fuzz/promises.h"

#include "analyzer/figures/overview.h"

static const Finding *finding_of(const Analysis *analysis, RuleId rule, bool may_be_unknown) {
    const Findings *lists[] = {&analysis->findings, &analysis->waived};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const Finding *finding = &lists[list]->items[i];
            if (finding->rule == rule && (may_be_unknown || finding->when != WHEN_UNKNOWN)) {
                return finding;
            }
        }
    }
    return NULL;
}

/* Whether its silence is a proof, and it means the same at one size as at all. */
static bool is_exact(RuleId rule) {
    return !rule_get(rule)->best_effort && rule != RULE_UNUSED_ALLOW;
}

static void require_rule(bool promise, const Analysis *analysis, const char *what, RuleId rule) {
    if (!promise) {
        broken(str_format(analysis->arena, "%s: %s", what, rule_get(rule)->name));
    }
}

static void check_findings(const Analysis *analysis, const Sample *sample) {
    for (RuleId rule = 0; rule < RULE_COUNT; rule++) {
        if (is_exact(rule) && finding_of(sample->fixed, rule, false)) {
            bool is_told = finding_of(analysis, rule, true) ||
                           (rule_raises(rule) && !sample->free && analysis_blocker(analysis));
            require_rule(is_told, analysis, "silence is a proof", rule);
        }
    }
    for (size_t i = 0; i < analysis->findings.count && !sample->trace->raised; i++) {
        const Finding *finding = &analysis->findings.items[i];
        bool is_claimed = finding->when != WHEN_UNKNOWN && is_exact(finding->rule) &&
                          sym_evaluate(finding->holds, sample->point);
        require_rule(!is_claimed || finding_of(sample->fixed, finding->rule, true), analysis,
                     "a finding holds where it is said to", finding->rule);
    }
}

void require_same_tensor(const Tensor *free, Point point, const Tensor *fixed) {
    REQUIRE(free->dtype == fixed->dtype && free->shape.rank == fixed->shape.rank);
    bool is_empty = false;
    for (int axis = 0; axis < fixed->shape.rank; axis++) {
        Wide size = sym_evaluate(fixed->shape.sizes[axis], point);
        REQUIRE(sym_evaluate(free->shape.sizes[axis], point) == size);
        is_empty |= size == 0;
    }
    for (int axis = 0; axis < fixed->shape.rank && !is_empty; axis++) {
        Wide stride = sym_evaluate(fixed->strides[axis], point);
        bool matters = sym_evaluate(fixed->shape.sizes[axis], point) > 1;
        REQUIRE(!matters || sym_evaluate(free->strides[axis], point) == stride);
    }
}

static void check_result(const Sample *sample) {
    if (!sample->free || sample->free->possible_raises.count) {
        return;
    }
    REQUIRE(!sample->free->raised == !sample->trace->raised);
    if (!sample->trace->raised && !sample->free->graph->has_halves) {
        require_same_tensor(&trace_result(sample->free)->tensor, sample->point,
                            &trace_result(sample->trace)->tensor);
    }
}

/* With its `fixed` NULL if the sizes are not allowed, or past a limit. */
static Sample sample_at(const Analysis *analysis, const int64_t *sizes) {
    const Program *program = analysis->program;
    if (!analysis_allows(analysis, sizes)) {
        return (Sample){0};
    }
    Setting *settings = ARENA_ARRAY(analysis->arena, Setting, program->sizes.count);
    for (size_t i = 0; i < program->sizes.count; i++) {
        settings[i] = (Setting){program->sizes.items[i].name, sizes[i]};
    }
    AnalysisOptions options = analysis->options;
    options.settings = settings;
    options.setting_count = program->sizes.count;
    Sample sample = {.point = analysis_point_at(analysis, sizes)};
    sample.fixed = analysis_is_symbolic(analysis)
                       ? analyze(analysis->arena, analysis->spec, options, &(Error){0})
                       : analysis;
    if (!sample.fixed || !sym_is_false(sample.fixed->unexplored)) {
        return (Sample){0};
    }
    sample.trace = sample.fixed->parts.items[0].trace;
    const Part *part = analysis_part_at(analysis, sample.point);
    sample.free = part && !sym_evaluate(analysis->unexplored, sample.point) ? part->trace : NULL;
    return sample;
}

/* Small sizes, at which loops are unrolled. They differ with the input, and only with it. */
static const int64_t *sizes_for(const Analysis *analysis, size_t round) {
    const Program *program = analysis->program;
    int64_t *sizes = ARENA_ARRAY(analysis->arena, int64_t, program->sizes.count);
    uint64_t dice = hash_string(analysis->spec->source->text) >> (8 * round);
    for (size_t i = 0; i < program->sizes.count; i++, dice /= 7) {
        const FreeSize *size = &program->sizes.items[i];
        Wide choices = wide_min(free_size_count(size), round ? 23 : 5);
        sizes[i] = free_size_value(size, dice % choices);
    }
    return sizes;
}

void check_promises(const Analysis *analysis, void (*more)(const Sample *)) {
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const Finding *finding = &analysis->findings.items[i];
        require_placed(&(Error){.span = finding->site.span, .message = finding->remark.message});
        REQUIRE(finding->when == WHEN_UNKNOWN || analysis_allows(analysis, finding->witness));
    }
    const Overview *overview = overview_of(analysis);
    REQUIRE(!overview->worst.exact || overview->peak_bytes <= overview->worst.peak_bytes);
    for (size_t round = 0; round < (analysis_is_symbolic(analysis) ? 3 : 1); round++) {
        Sample sample = sample_at(analysis, sizes_for(analysis, round));
        if (!sample.fixed) {
            continue;
        }
        check_findings(analysis, &sample);
        check_result(&sample);
        REQUIRE(!overview->worst.exact ||
                trace_peak_bytes(sample.trace) <= overview->worst.peak_bytes);
        if (more) {
            more(&sample);
        }
    }
}
