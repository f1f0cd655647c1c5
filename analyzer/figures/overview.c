#include "analyzer/figures/overview.h"

#include "analyzer/axes/meaning.h"

typedef struct {
    const Analysis *analysis;
    Prover *prover;
    Maximum best;
} PeakSearch;

static void try_peak(PeakSearch *search, Sym where, Sym live) {
    if (search->best.found) {
        Sym higher = sym_and(where, sym_gt_int(live, search->best.value));
        if (prover_find(search->prover, higher, NULL) == ANSWER_NO) {
            return;
        }
    }
    Maximum peak = prover_maximize(search->prover, where, live);
    bool exact = search->best.exact && peak.exact;
    if (peak.found && (!search->best.found || peak.value > search->best.value)) {
        search->best = peak;
    }
    search->best.exact = exact;
}

/* The highest peak at the sizes that satisfy `within`. A later step tends to hold more, so those
 * go first and rule the others out cheaply. */
static Maximum highest_peak(const Analysis *analysis, Sym within) {
    PeakSearch search = {analysis,
                         prover_with_limit(analysis->prover, analysis->options.work_limit),
                         {.exact = sym_is_false(analysis->unexplored)}};
    for (size_t i = analysis->parts.count; i-- > 0;) {
        const Part *part = &analysis->parts.items[i];
        Sym where = sym_and(within, part->condition);
        bool allocates = false;
        for (size_t j = part->trace->graph->steps.count; j-- > 0 && !sym_is_false(where);) {
            const Step *step = part->trace->graph->steps.items[j];
            if (step_needs_memory(step) && (j > 0 || !allocates)) {
                try_peak(&search, step->turn ? sym_and(where, turn_condition(step->turn)) : where,
                         step_live_bytes(part->trace, step));
                allocates = true;
            }
        }
    }
    if (!search.best.found) {
        prover_find(search.prover, within, &search.best.point);
    }
    return search.best;
}

static StepOverview describe_step(Arena *arena, const Meanings *meanings, const Trace *trace,
                                  const Step *step) {
    int rank = step->tensor.shape.rank;
    StepOverview row = {.step = step,
                        .contiguous = sym_is_true(tensor_is_contiguous(&step->tensor)),
                        .live_bytes = sym_evaluate(step_live_bytes(trace, step), (Point){0}),
                        .axes = ARENA_ARRAY(arena, const char *, (size_t)rank)};
    for (int axis = 0; axis < rank; axis++) {
        row.axes[axis] = meaning_axis_text(meanings, step, axis);
    }
    return row;
}

static void describe_steps(const Analysis *analysis, const Meanings *meanings, Overview *overview) {
    Arena *arena = analysis->arena;
    const Trace *trace = overview->trace;

    const StepFormulas *formulas =
        analysis_is_symbolic(analysis) ? formulas_of(analysis, overview->sizes, trace) : NULL;
    for (size_t i = 0; i < trace->steps.count; i++) {
        StepOverview row = describe_step(arena, meanings, trace, trace->steps.items[i]);
        row.formulas = formulas ? &formulas[i] : NULL;
        VEC_PUSH(arena, overview->steps, row);
    }
    for (size_t i = 0; i < trace->others.count; i++) {
        const Step *step = trace->others.items[i];
        if (step->has_data || analysis->spec->steps.block) {
            VEC_PUSH(arena, overview->others, describe_step(arena, meanings, trace, step));
        }
    }
}

static void list_all_steps(Arena *arena, Overview *overview) {
    const Graph *graph = overview->trace->graph;
    Wide most = -1;
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        if (step->is_implicit) {
            continue;
        }
        Wide live = sym_evaluate(step_live_bytes(overview->trace, step), (Point){0});
        VEC_PUSH(arena, overview->all, (StepOverview){step, .live_bytes = live});
        overview->peak_step = live > most ? step : overview->peak_step;
        most = wide_max(most, live);
    }
}

/* A summary takes each tile in a list to be as large as the first. The run at those sizes knows. */
static void confirm_peak(const Analysis *analysis, WorstPeak *worst) {
    const Part *part = analysis_part_at(analysis, analysis_point_at(analysis, worst->sizes));
    const Trace *trace =
        part && part->trace->graph->has_summary ? analysis_trace_at(analysis, worst->sizes) : NULL;
    Wide peak = trace ? trace_peak_bytes(trace) : worst->peak_bytes;
    worst->exact &= peak == worst->peak_bytes;
    worst->peak_bytes = peak;
}

const Overview *overview_of(const Analysis *analysis) {
    SymPool *pool = analysis->program->pool;
    Sym anywhere = sym_bool(pool, true);
    Overview *overview = ARENA_NEW(analysis->arena, Overview);
    Maximum worst = highest_peak(analysis, anywhere);
    overview->worst =
        (WorstPeak){worst.value, analysis_sizes_at(analysis, worst.point), worst.exact};
    confirm_peak(analysis, &overview->worst);
    overview->sizes =
        analysis->at_defaults == anywhere
            ? overview->worst.sizes
            : analysis_sizes_at(analysis, highest_peak(analysis, analysis->at_defaults).point);
    const Trace *trace = analysis_trace_at(analysis, overview->sizes);
    overview->trace = trace ? trace : ARENA_NEW(analysis->arena, Trace);
    if (!trace || trace->steps.count == 0) {
        return overview;
    }
    Path *path = analysis_fixed_path(analysis);
    overview->trace = trace_in_fullest_turns(analysis->arena, trace);
    describe_steps(analysis, meanings_of(analysis->arena, path, analysis->spec, trace), overview);
    list_all_steps(analysis->arena, overview);
    const Step *result = trace->steps.items[trace->steps.count - 1];
    overview->input_bytes = sym_value(trace->steps.items[0]->bytes);
    overview->result_bytes = wide_mul(sym_value(shape_elements(pool, &result->tensor.shape)),
                                      dtype_size(result->tensor.dtype));
    overview->peak_bytes = trace_peak_bytes(trace);
    overview->peak_turn = overview->peak_step
                              ? fullest_turn(trace->graph->steps.items[overview->peak_step->id])
                              : (Point){0};
    if (!trace->raised) {
        overview->coverage = coverage_of(analysis->arena, path, result);
    }
    return overview;
}

const Peak *overview_peak(const Analysis *analysis, const Overview *overview) {
    return peak_of(analysis->program, analysis_fixed_path(analysis), overview->trace,
                   overview->peak_step, overview->peak_turn);
}

Batches analysis_batches(const Analysis *analysis, const Trace *trace) {
    return batches_of(analysis->spec, analysis_fixed_path(analysis), trace);
}
