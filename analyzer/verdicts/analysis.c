/* Runs the chain for each part of the allowed sizes, and turns what the rules saw into findings. */
#include "analyzer/verdicts/analysis.h"

#include <stdlib.h>

#include "analyzer/memory/batches.h"
#include "analyzer/rules/advice.h"
#include "analyzer/rules/copies.h"
#include "analyzer/stitch/stitching.h"
#include "analyzer/sym/print.h"
#include "analyzer/sym/reduce.h"
#include "analyzer/verdicts/occurrence.h"

enum {
    MOST_BYTES_FOR_PARTS = 512 << 20 /* which leaves room to judge them */
};

static Span assumptions_span(const Spec *spec) {
    return spec->assume.count ? py_span(spec->assume.items[0]) : spec->span;
}

/* A default that `--set` has made impossible is let go; without `--set` it is a mistake. */
static bool settle_defaults(Analysis *analysis, Error *error) {
    const Program *program = analysis->program;
    analysis->at_defaults = sym_bool(program->pool, true);
    if (prover_find(analysis->prover, analysis->at_defaults, NULL) == ANSWER_NO) {
        return error_set(error, analysis->arena, assumptions_span(analysis->spec),
                         analysis->options.setting_count
                             ? "`assume` rules out the sizes given with --set"
                             : "`assume` leaves no allowed size");
    }
    for (size_t i = 0; i < program->sizes.count; i++) {
        const FreeSize *size = &program->sizes.items[i];
        if (!size->has_default || sym_is_constant(size->symbol)) {
            continue;
        }
        Sym narrowed =
            sym_and(analysis->at_defaults, sym_eq_int(size->symbol, size->default_value));
        if (prover_find(analysis->prover, narrowed, NULL) != ANSWER_NO) {
            analysis->at_defaults = narrowed;
        } else if (analysis->options.setting_count == 0) {
            error_set(error, analysis->arena, size->span,
                      "`assume` rules out the default of `%s`, %lld", size->name,
                      (long long)size->default_value);
            error->help = "choose defaults that satisfy `assume` together";
            return false;
        }
    }
    return true;
}

static bool gather_with_halves_down(const Analysis *analysis, const RuleRun *first,
                                    Candidates *candidates) {
    const Trace *trace = trace_with_halves_down(first->trace, first->path);
    if (trace) {
        RuleRun run = rule_run_on(analysis, first->path,
                                  stitching_added(analysis, first->path, trace), first->error);
        occurrences_gather(&run, analysis->parts.count, candidates);
    }
    return trace != NULL;
}

static bool explore(Analysis *analysis, Candidates *candidates, Error *error) {
    SymPool *pool = analysis->program->pool;
    Explorer *explorer = explorer_new(analysis->prover, sym_bool(pool, true));
    Sym untrusted = sym_bool(pool, false);
    Error left_out = {0};
    for (Path *path; arena_bytes_held(analysis->arena) < MOST_BYTES_FOR_PARTS &&
                     (path = explorer_next(explorer));) {
        size_t overflows = sym_pool_overflows(pool);
        const Trace *trace =
            trace_run(analysis->program, &analysis->spec->steps, path, NULL, error);
        if (!trace && error->message == LOOP_LEFT_OUT) {
            left_out = *error;
            analysis->long_loop = error->span;
            *error = (Error){0};
            untrusted = sym_or(untrusted, path_condition(path));
            continue;
        }
        if (!trace) {
            return false;
        }
        trace = stitching_added(analysis, path, trace);
        RuleRun run = rule_run_on(analysis, path, trace, error);
        occurrences_gather(&run, analysis->parts.count, candidates);
        bool is_whole =
            !trace->graph->has_halves || gather_with_halves_down(analysis, &run, candidates);
        if (analysis->spec->window_rank && !trace->raised) {
            window_axes_of(analysis->arena, path, analysis->spec, trace, error);
        }
        if (error->message) {
            return false;
        }
        VEC_PUSH(analysis->arena, analysis->parts, (Part){path_condition(path), trace});
        if (!is_whole ||
            (sym_pool_overflows(pool) != overflows && analysis_is_symbolic(analysis))) {
            untrusted = sym_or(untrusted, path_condition(path));
        }
    }
    if (analysis->parts.count == 0) {
        *error = left_out;
        return false;
    }
    analysis->unexplored = sym_or(untrusted, explorer_unexplored(explorer));
    if (!sym_is_false(analysis->unexplored)) {
        occurrences_assume_worst(analysis, candidates);
    }
    return true;
}

/* Where branches give two places the same number, one finding speaks for both. */
static void add_finding(Analysis *analysis, Findings *findings, Finding finding) {
    for (size_t i = 0; i < findings->count; i++) {
        Finding *twin = &findings->items[i];
        if (twin->rule != finding.rule || twin->step != finding.step) {
            continue;
        }
        bool is_stronger = finding.when != WHEN_UNKNOWN && finding.severity > twin->severity;
        Finding merged = is_stronger || twin->when == WHEN_UNKNOWN ? finding : *twin;
        merged.holds = sym_or(twin->holds, finding.holds);
        merged.holds_when_large = sym_or(twin->holds_when_large, finding.holds_when_large);
        merged.exact = twin->exact && finding.exact;
        merged.condition = NULL;
        if (merged.when == WHEN_SOMETIMES &&
            prover_find(analysis->prover, sym_not(merged.holds), NULL) == ANSWER_NO) {
            merged.when = WHEN_ALWAYS;
        }
        *twin = merged;
        return;
    }
    VEC_PUSH(analysis->arena, *findings, finding);
}

static int compare_findings(const void *left, const void *right) {
    const Finding *a = left;
    const Finding *b = right;
    return a->step != b->step ? a->step - b->step : (int)a->rule - (int)b->rule;
}

static void put_in_order(Analysis *analysis, Findings *findings) {
    Findings all = *findings;
    *findings = (Findings){0};
    for (size_t i = 0; i < all.count; i++) {
        add_finding(analysis, findings, all.items[i]);
    }
    if (findings->count > 1) {
        qsort(findings->items, findings->count, sizeof(Finding), compare_findings);
    }
}

const Analysis *analyze(Arena *arena, const Spec *spec, AnalysisOptions options, Error *error) {
    const Program *program =
        program_load(arena, spec, options.loader, options.settings, options.setting_count, error);
    if (!program) {
        return NULL;
    }
    options.work_limit = options.work_limit > 0 ? options.work_limit : DEFAULT_WORK_LIMIT;
    Analysis *analysis = ARENA_NEW(arena, Analysis);
    *analysis =
        (Analysis){arena, spec, options, program,
                   .prover = prover_new(program->pool, program->allowed, options.work_limit)};
    Candidates candidates = {0};
    if (!settle_defaults(analysis, error) || !explore(analysis, &candidates, error)) {
        advise_on_refusal(arena, spec, error);
        return NULL;
    }
    /* Exploring, judging and whatever the caller asks next each get the whole work limit. */
    analysis->prover = prover_with_limit(analysis->prover, options.work_limit);
    verdicts_reach(analysis, candidates);
    analysis->prover = prover_with_limit(analysis->prover, options.work_limit);
    sweep_unknowns(analysis);
    advise_on_redundant_copies(analysis);
    analysis->prover = prover_with_limit(analysis->prover, options.work_limit);
    if (!waivers_apply(analysis, error)) {
        return NULL;
    }
    put_in_order(analysis, &analysis->findings);
    put_in_order(analysis, &analysis->waived);
    return analysis;
}

const Step *finding_step(const Finding *finding) {
    return finding->at;
}

bool analysis_is_symbolic(const Analysis *analysis) {
    for (size_t i = 0; i < analysis->program->sizes.count; i++) {
        if (!sym_is_constant(analysis->program->sizes.items[i].symbol)) {
            return true;
        }
    }
    return false;
}

Path *analysis_fixed_path(const Analysis *analysis) {
    return path_within(analysis->prover, sym_bool(analysis->program->pool, true));
}

const Trace *analysis_trace_at(const Analysis *analysis, const int64_t *sizes) {
    if (!analysis_is_symbolic(analysis)) {
        return analysis->parts.items[0].trace;
    }
    Error error = {0};
    Path *path = analysis_fixed_path(analysis);
    const Trace *trace = trace_run(analysis->program, &analysis->spec->steps, path, sizes, &error);
    return stitching_added_at(analysis, sizes, trace);
}

const int64_t *analysis_sizes_at(const Analysis *analysis, Point point) {
    const Program *program = analysis->program;
    int64_t *sizes = ARENA_ARRAY(analysis->arena, int64_t, program->sizes.count);
    for (size_t i = 0; i < program->sizes.count; i++) {
        sizes[i] = (int64_t)sym_evaluate(program->sizes.items[i].symbol, point);
    }
    return sizes;
}

Point analysis_point_at(const Analysis *analysis, const int64_t *sizes) {
    const Program *program = analysis->program;
    int64_t *values = ARENA_ARRAY(analysis->arena, int64_t, program->sizes.count);
    size_t count = 0;
    for (size_t i = 0; i < program->sizes.count; i++) {
        if (!sym_is_constant(program->sizes.items[i].symbol)) {
            values[count++] = sizes[i];
        }
    }
    return (Point){values, count};
}

Sym analysis_just_at(const Analysis *analysis, const int64_t *sizes) {
    const Program *program = analysis->program;
    Sym condition = sym_bool(program->pool, true);
    for (size_t i = 0; i < program->sizes.count; i++) {
        condition = sym_and(condition, sym_eq_int(program->sizes.items[i].symbol, sizes[i]));
    }
    return condition;
}

const Part *analysis_part_at(const Analysis *analysis, Point point) {
    for (size_t i = 0; i < analysis->parts.count; i++) {
        if (sym_evaluate(analysis->parts.items[i].condition, point)) {
            return &analysis->parts.items[i];
        }
    }
    return NULL;
}

bool analysis_allows(const Analysis *analysis, const int64_t *sizes) {
    const Program *program = analysis->program;
    Point point = analysis_point_at(analysis, sizes);
    for (size_t i = 0; i < program->sizes.count; i++) {
        Sym symbol = program->sizes.items[i].symbol;
        if (sizes[i] < sym_bounds(symbol).low || sizes[i] > sym_bounds(symbol).high ||
            sym_evaluate(symbol, point) != sizes[i]) {
            return false;
        }
    }
    return sym_evaluate(program->allowed, point);
}

static bool blocks_generation(const Finding *finding) {
    return rule_raises(finding->rule) || finding->rule == RULE_EXPECT_FAILED;
}

const Finding *analysis_blocker(const Analysis *analysis) {
    for (size_t i = 0; i < analysis->findings.count; i++) {
        if (blocks_generation(&analysis->findings.items[i])) {
            return &analysis->findings.items[i];
        }
    }
    return NULL;
}

const char *analysis_suggest_assume(const Analysis *analysis) {
    Sym blocked = sym_bool(analysis->program->pool, false);
    Regions outside = {0};
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const Finding *finding = &analysis->findings.items[i];
        if (blocks_generation(finding) && !finding->exact) {
            return NULL;
        }
        if (blocks_generation(finding)) {
            blocked = sym_or(blocked, finding->holds);
            regions_add(&outside, finding->holds);
        }
    }
    Regions inside = {0};
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        if (!part->trace->raised) {
            regions_add(&inside, sym_and(part->condition, sym_not(blocked)));
        }
    }
    Sym condition = reduce_to_readable(analysis->prover, inside, outside);
    return condition && !sym_is_constant(condition) ? sym_text(condition) : NULL;
}
