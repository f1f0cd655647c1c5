#include "analyzer/memory/live.h"

#include "analyzer/graph/instance.h"
#include "analyzer/stitch/stitching.h"

Sym step_live_bytes(const Trace *trace, const Step *step) {
    while (!step->live) {
        step = trace->graph->steps.items[step->id - 1];
    }
    return sym_add(step->live, stitcher_bytes(trace));
}

bool step_needs_memory(const Step *step) {
    return !step->is_implicit && (step->effect == EFFECT_COPY || step->id == 0 || step->workspace);
}

/* Most steps of a loop ask the same question, which the prover then remembers. */
static Point find_fullest_turn(Prover *prover, const Step *step) {
    SymPool *pool = prover_pool(prover);
    Sym bytes = step->live ? step->live : step->bytes;
    return prover_maximize(prover_with_limit(prover, DEFAULT_WORK_LIMIT / 64),
                           turn_condition(step->turn),
                           sym_has_index(bytes) ? bytes : sym_int(pool, 0))
        .point;
}

static Prover *prover_for_turns(const Step *step) {
    SymPool *pool = sym_pool(step->bytes);
    return prover_new(pool, sym_bool(pool, true), DEFAULT_WORK_LIMIT);
}

Point fullest_turn(const Step *step) {
    return step->turn ? find_fullest_turn(prover_for_turns(step), step) : (Point){0};
}

const Trace *trace_in_fullest_turns(Arena *arena, const Trace *trace) {
    if (!trace->graph->has_summary) {
        return trace;
    }
    Prover *prover = prover_for_turns(trace->graph->steps.items[0]);
    Graph *graph = arena_copy(arena, trace->graph, sizeof *graph);
    graph->steps.items = ARENA_ARRAY(arena, Step *, graph->steps.count);
    for (size_t i = 0; i < graph->steps.count; i++) {
        Step *step = trace->graph->steps.items[i];
        const Step *previous = step->previous ? graph->steps.items[step->previous->id] : NULL;
        graph->steps.items[i] =
            step->turn ? step_alone_in_turn(arena, step, find_fullest_turn(prover, step), previous)
                       : step;
    }
    Trace *shown = arena_copy(arena, trace, sizeof *trace);
    shown->graph = graph;
    shown->steps = shown->others = (Steps){0};
    for (size_t i = 0; i < trace->steps.count; i++) {
        VEC_PUSH(arena, shown->steps, graph->steps.items[trace->steps.items[i]->id]);
    }
    for (size_t i = 0; i < trace->others.count; i++) {
        VEC_PUSH(arena, shown->others, graph->steps.items[trace->others.items[i]->id]);
    }
    return shown;
}

Wide trace_peak_bytes(const Trace *trace) {
    trace = trace_in_fullest_turns(trace->graph->arena, trace);
    Wide peak = 0;
    for (size_t i = 0; i < trace->graph->steps.count; i++) {
        peak = wide_max(
            peak, sym_evaluate(step_live_bytes(trace, trace->graph->steps.items[i]), (Point){0}));
    }
    return peak;
}
