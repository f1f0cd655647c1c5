/*
 * What no proof has settled about a program is tried at fixed sizes, from the smallest up. Each
 * size is an analysis of its own, which is then thrown away. If there are few, trying all is a
 * proof.
 */
#include "analyzer/verdicts/occurrence.h"

enum {
    FEW_SIZES = 2048,
    STEPS_FOR_FEW = 1 << 20, /* that all the runs may take together */
    STEPS_FOR_MANY = 1 << 14,
    STEPS_PER_RUN = 16,
    CELLS_PER_STEP = 256,
    BYTES_PER_STEP = 64 << 10 /* for the work that makes no steps, such as running imports */
};

typedef struct {
    Analysis *analysis;
    int64_t work_left;
    bool is_open[RULE_COUNT], stays_open[RULE_COUNT];
    const int64_t *witness[RULE_COUNT];
    bool is_ever_absent[RULE_COUNT];
} Sweep;

static Wide last_number(const FreeSize *size, Wide shell) {
    return sym_is_constant(size->symbol) ? 0 : wide_min(shell, free_size_count(size) - 1);
}

static int64_t value_numbered(const FreeSize *size, Wide number) {
    return sym_is_constant(size->symbol) ? (int64_t)sym_value(size->symbol)
                                         : free_size_value(size, number);
}

static void note_findings(Sweep *sweep, const Analysis *fixed, const int64_t *sizes) {
    bool shows[RULE_COUNT] = {false};
    for (size_t i = 0; i < fixed->findings.count; i++) {
        const Finding *finding = &fixed->findings.items[i];
        bool is_known = finding->when != WHEN_UNKNOWN;
        shows[finding->rule] |= is_known;
        sweep->stays_open[finding->rule] |= !is_known;
    }
    const Trace *trace = fixed->parts.items[0].trace;
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        sweep->is_ever_absent[id] |= !shows[id];
        if (shows[id] && !sweep->witness[id]) {
            sweep->witness[id] = arena_copy(sweep->analysis->arena, sizes,
                                            fixed->program->sizes.count * sizeof *sizes);
        }
    }
    sweep->work_left -= STEPS_PER_RUN + (int64_t)trace->graph->steps.count +
                        prover_work_done(fixed->prover) / 4 +
                        trace->graph->listing_work / CELLS_PER_STEP +
                        (int64_t)arena_bytes_held(fixed->arena) / BYTES_PER_STEP;
}

static bool try_sizes(Sweep *sweep, const int64_t *sizes) {
    const Analysis *whole = sweep->analysis;
    size_t count = whole->program->sizes.count;
    Arena *arena = arena_child(whole->arena);
    Setting *settings = ARENA_ARRAY(arena, Setting, count);
    for (size_t i = 0; i < count; i++) {
        settings[i] = (Setting){whole->program->sizes.items[i].name, sizes[i]};
    }
    AnalysisOptions options = {.loader = whole->options.loader,
                               .settings = settings,
                               .setting_count = count,
                               .work_limit = whole->options.work_limit / 16 + 1,
                               .verdicts_only = true};
    Analysis *fixed = explore_and_judge(arena, whole->spec, options, &(Error){0});
    bool is_usable = fixed && waivers_apply(fixed, &(Error){0});
    if (is_usable) {
        note_findings(sweep, fixed, sizes);
    }
    arena_free(arena);
    return is_usable;
}

/* All sizes in which the furthest is at its value number `shell`. False if the work runs out. */
static bool try_shell(Sweep *sweep, Wide shell, Wide *numbers, int64_t *sizes) {
    const Analysis *analysis = sweep->analysis;
    const FreeSize *free_sizes = analysis->program->sizes.items;
    size_t count = analysis->program->sizes.count;
    for (size_t carried = 0; carried < count;) {
        bool is_in_shell = false;
        for (size_t i = 0; i < count; i++) {
            sizes[i] = value_numbered(&free_sizes[i], numbers[i]);
            is_in_shell |= numbers[i] == shell;
        }
        if (--sweep->work_left < 0 ||
            (is_in_shell && analysis_allows(analysis, sizes) && !try_sizes(sweep, sizes))) {
            return false;
        }
        for (carried = 0; carried < count; carried++) {
            size_t i = count - 1 - carried;
            numbers[i] = numbers[i] < last_number(&free_sizes[i], shell) ? numbers[i] + 1 : 0;
            if (numbers[i]) {
                break;
            }
        }
    }
    return true;
}

/* The rule's findings at the sizes at which the sweep first saw it. */
static bool add_shown(Sweep *sweep, Findings *findings, RuleId rule, bool is_complete) {
    const Analysis *analysis = sweep->analysis;
    const int64_t *sizes = sweep->witness[rule];
    const Part *part = analysis_part_at(analysis, analysis_point_at(analysis, sizes));
    Error error = {0};
    RuleRun run = rule_run_on(analysis, analysis_fixed_path(analysis),
                              analysis_trace_at(analysis, sizes), &error);
    Candidates candidates = {0};
    if (run.trace) {
        occurrences_gather(&run, 0, &candidates);
    }
    size_t before = findings->count;
    for (size_t i = 0; i < candidates.count; i++) {
        Sym here = analysis_just_at(analysis, sizes);
        Finding finding = {.rule = rule,
                           .severity = rule_get(rule)->severity,
                           .site = candidates.items[i].site,
                           .remark = {.message = rule_get(rule)->summary},
                           .when = is_complete && !sweep->is_ever_absent[rule] ? WHEN_ALWAYS
                                                                               : WHEN_SOMETIMES,
                           .witness = sizes,
                           .fixed = run.trace,
                           .part = part ? part : analysis->parts.items,
                           .holds = here,
                           .holds_when_large = here};
        if (candidates.items[i].rule == rule &&
            occurrence_confirm(&run, &candidates.items[i], !analysis->options.verdicts_only,
                               &finding) == ANSWER_YES) {
            VEC_PUSH(analysis->arena, *findings, finding);
        }
    }
    return findings->count > before;
}

static const char *tried_text(const Analysis *analysis, Wide shells) {
    const Program *program = analysis->program;
    Text text = {.arena = analysis->arena};
    for (size_t i = 0; i < program->sizes.count; i++) {
        const FreeSize *size = &program->sizes.items[i];
        text_add_format(&text, "%s%s = %lld", i ? ", " : "", size->name,
                        (long long)value_numbered(size, last_number(size, shells - 1)));
    }
    return text_string(&text);
}

static void settle(Sweep *sweep, bool is_complete) {
    Analysis *analysis = sweep->analysis;
    Findings kept = {0};
    bool is_shown[RULE_COUNT] = {false};
    for (size_t i = 0; i < analysis->findings.count; i++) {
        is_shown[analysis->findings.items[i].rule] |=
            analysis->findings.items[i].when != WHEN_UNKNOWN;
    }
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        /* How grave these are depends on the largest sizes. */
        bool is_judged = sweep->is_open[id] && !is_shown[id] && sweep->witness[id] &&
                         (is_complete || !rule_get(id)->by_size);
        is_shown[id] |= is_judged && add_shown(sweep, &kept, id, is_complete);
    }
    for (size_t i = 0; i < analysis->findings.count; i++) {
        Finding finding = analysis->findings.items[i];
        bool is_clean = !sweep->witness[finding.rule] && !sweep->stays_open[finding.rule];
        if (finding.when == WHEN_UNKNOWN && (is_shown[finding.rule] || (is_clean && is_complete))) {
            continue;
        }
        if (finding.when == WHEN_UNKNOWN && analysis->long_loop.source) {
            finding.site = (Site){.span = analysis->long_loop};
            is_shown[finding.rule] = true;
        }
        if (finding.when == WHEN_UNKNOWN && is_clean && analysis->tried) {
            finding.remark.message =
                str_format(analysis->arena, "%s; no such fault shows at any sizes up to %s",
                           finding.remark.message, analysis->tried);
        }
        VEC_PUSH(analysis->arena, kept, finding);
    }
    analysis->findings = kept;
}

static bool is_program(const Analysis *analysis) {
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Trace *trace = analysis->parts.items[i].trace;
        if (trace->graph->has_counted_loop || trace->others.count > 0) {
            return true;
        }
    }
    return false;
}

void sweep_unknowns(Analysis *analysis) {
    if (analysis->options.seeks_faults_only) {
        return;
    }
    const Program *program = analysis->program;
    Sweep sweep = {.analysis = analysis};
    bool has_unknown = false;
    for (size_t i = 0; i < analysis->findings.count; i++) {
        sweep.is_open[analysis->findings.items[i].rule] |=
            analysis->findings.items[i].when == WHEN_UNKNOWN;
        has_unknown |= analysis->findings.items[i].when == WHEN_UNKNOWN;
    }
    if (!has_unknown || !analysis_is_symbolic(analysis) || !is_program(analysis)) {
        return;
    }
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        sweep.is_open[id] |= !sym_is_false(analysis->unexplored) && id != RULE_UNUSED_ALLOW;
    }
    Wide total = 1;
    Wide most = 0;
    for (size_t i = 0; i < program->sizes.count; i++) {
        Wide values = last_number(&program->sizes.items[i], WIDE_LIMIT) + 1;
        total = wide_mul(total, values);
        most = wide_max(most, values);
    }
    sweep.work_left = (int64_t)((Wide)(total <= FEW_SIZES ? STEPS_FOR_FEW : STEPS_FOR_MANY) *
                                analysis->options.work_limit / DEFAULT_WORK_LIMIT);
    Wide *numbers = ARENA_ARRAY(analysis->arena, Wide, program->sizes.count);
    int64_t *sizes = ARENA_ARRAY(analysis->arena, int64_t, program->sizes.count);
    Wide shells = 0;
    while (shells < most && try_shell(&sweep, shells, numbers, sizes)) {
        shells++;
    }
    analysis->tried = shells > 0 ? tried_text(analysis, shells) : NULL;
    settle(&sweep, shells == most);
}
