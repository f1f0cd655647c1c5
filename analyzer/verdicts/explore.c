/* Runs the chain for each part of the allowed sizes, and turns what the rules saw into findings. */
#include "analyzer/rules/advice.h"
#include "analyzer/stitch/stitching.h"
#include "analyzer/verdicts/occurrence.h"

enum {
    MOST_BYTES_FOR_PARTS = 512 << 20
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
        RuleRun run = rule_run_on(
            analysis, first->path,
            stitching_added(analysis->arena, analysis->spec, first->path, trace), first->error);
        occurrences_gather(&run, analysis->parts.count, candidates);
    }
    return trace != NULL;
}

typedef struct {
    Analysis *analysis;
    Candidates *candidates;
    Sym untrusted;  /* the sizes of the paths whose run says too little */
    Error left_out; /* from the last path on which a loop was too long */
} Exploration;

/* Adds the path's part. False if the spec is unusable. */
static bool follow(Exploration *exploration, Path *path, Error *error) {
    Analysis *analysis = exploration->analysis;
    SymPool *pool = analysis->program->pool;
    size_t overflows = sym_pool_overflows(pool);
    const Trace *trace = trace_run(analysis->program, &analysis->spec->steps, path, NULL, error);
    if (!trace && error->message == LOOP_LEFT_OUT) {
        exploration->left_out = *error;
        analysis->long_loop = error->span;
        *error = (Error){0};
        exploration->untrusted = sym_or(exploration->untrusted, path_condition(path));
        return true;
    }
    if (!trace) {
        return false;
    }
    trace = stitching_added(analysis->arena, analysis->spec, path, trace);
    RuleRun run = rule_run_on(analysis, path, trace, error);
    occurrences_gather(&run, analysis->parts.count, exploration->candidates);
    bool is_whole = !trace->graph->has_halves ||
                    gather_with_halves_down(analysis, &run, exploration->candidates);
    if (analysis->spec->window_rank && !trace->raised) {
        window_axes_of(analysis->arena, path, analysis->spec, trace, error);
    }
    VEC_PUSH(analysis->arena, analysis->parts, (Part){path_condition(path), trace});
    if (!is_whole || (sym_pool_overflows(pool) != overflows && analysis_is_symbolic(analysis))) {
        exploration->untrusted = sym_or(exploration->untrusted, path_condition(path));
    }
    return !error->message;
}

/* If every path so far had a loop that was too long, the smallest sizes may still make a part. */
static bool follow_smallest(Exploration *exploration, Error *error) {
    Analysis *analysis = exploration->analysis;
    const Program *program = analysis->program;
    Sym *order = ARENA_ARRAY(analysis->arena, Sym, program->sizes.count);
    for (size_t i = 0; i < program->sizes.count; i++) {
        order[i] = program->sizes.items[i].symbol;
    }
    Prover *prover = prover_with_limit(analysis->prover, analysis->options.work_limit);
    Point point;
    if (prover_find_smallest(prover, sym_bool(program->pool, true), order, program->sizes.count,
                             &point) != ANSWER_YES) {
        return true;
    }
    Sym smallest = analysis_just_at(analysis, analysis_sizes_at(analysis, point));
    return follow(exploration, path_within(prover, smallest), error);
}

static bool explore(Analysis *analysis, Candidates *candidates, Error *error) {
    SymPool *pool = analysis->program->pool;
    Explorer *explorer = explorer_new(analysis->prover, sym_bool(pool, true));
    Exploration exploration = {analysis, candidates, .untrusted = sym_bool(pool, false)};
    /* Half of the memory is kept for judging the parts. */
    size_t room = (size_t)wide_min(MOST_BYTES_FOR_PARTS, arena_bytes_left(analysis->arena) / 2);
    size_t most_bytes = arena_bytes_held(analysis->arena) + room;
    for (Path *path;
         arena_bytes_held(analysis->arena) <= most_bytes && (path = explorer_next(explorer));) {
        if (!follow(&exploration, path, error)) {
            return false;
        }
    }
    if (analysis->parts.count == 0 && !follow_smallest(&exploration, error)) {
        return false;
    }
    if (analysis->parts.count == 0) {
        *error = exploration.left_out;
        return false;
    }
    Sym unreached = explorer_unexplored(explorer);
    if (!sym_is_false(unreached) && !analysis->long_loop.source) {
        analysis->long_loop = analysis->parts.items[0].trace->graph->split_loop;
    }
    analysis->unexplored = sym_or(exploration.untrusted, unreached);
    if (!sym_is_false(analysis->unexplored)) {
        occurrences_assume_worst(analysis, candidates);
    }
    return true;
}

Analysis *explore_and_judge(Arena *arena, const Spec *spec, AnalysisOptions options, Error *error) {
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
    /* Exploring, judging and whatever is asked next each get the whole work limit. */
    analysis->prover = prover_with_limit(analysis->prover, options.work_limit);
    verdicts_reach(analysis, candidates);
    analysis->prover = prover_with_limit(analysis->prover, options.work_limit);
    return analysis;
}
