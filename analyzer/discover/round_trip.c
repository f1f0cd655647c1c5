/* Tries each way to call a function's inverse on its result, for one that gives the input back. */
#include "analyzer/discover/infer.h"

enum {
    MOST_INVERSE_CALLS = 96
};

static Wide elements_of(const int64_t *shape, int rank) {
    Wide count = 1;
    for (int i = 0; i < rank; i++) {
        count = wide_mul(count, shape[i]);
    }
    return count;
}

bool is_stitched(const ProbeOutcome *outcome) {
    int rank = outcome->rank, kept = 0;
    if (rank != outcome->input_rank || rank == 0) {
        return false;
    }
    for (int i = 0; i < rank; i++) {
        kept += 2 * outcome->shape[i] > outcome->input_shape[i];
    }
    return kept == rank && (rank == 1 || outcome->shape[0] <= outcome->input_shape[0] || rank <= 3);
}

/* The expectation under which the result is the input, with its channels first or last or with
 * an axis of size 1 added; or NULL. */
static const char *expectation_for(Arena *arena, const ProbeOutcome *outcome) {
    int rank = outcome->rank;
    for (int added = 0; rank == outcome->input_rank + 1 && added < rank; added++) {
        bool agrees = outcome->shape[added] == 1;
        for (int axis = 0; axis < outcome->input_rank; axis++) {
            agrees = agrees && outcome->shape[axis + (axis >= added)] == outcome->input_shape[axis];
        }
        if (agrees) {
            return str_format(arena, "{same_as: [\"unsqueeze(%d)\"]}", added);
        }
    }
    const int moves[][2] = {{0, 0}, {1, rank - 1}, {rank - 1, 1}, {0, rank - 1}, {rank - 1, 0}};
    for (size_t i = 0; rank == outcome->input_rank && i < (rank > 2 ? COUNT_OF(moves) : 1); i++) {
        int from = moves[i][0], to = moves[i][1];
        bool agrees = true;
        for (int axis = 0, other = 0; axis < rank; axis++) {
            other += axis != to && other == from;
            agrees =
                agrees && outcome->shape[axis] == outcome->input_shape[axis == to ? from : other++];
        }
        if (agrees) {
            return i ? str_format(arena, "{same_as: [\"movedim(%d, %d)\"]}", from, to)
                     : "{round_trip: true}";
        }
    }
    return NULL;
}

/* Code that sums or scales is not meant to give its input back. */
static bool only_moves(const Trace *trace) {
    for (size_t i = 0; i < trace->graph->steps.count; i++) {
        const Step *step = trace->graph->steps.items[i];
        for (size_t k = 0; step->has_data && k < step->moves.count; k++) {
            MoveKind kind = step->moves.items[k]->kind;
            bool is_cast =
                kind == MOVE_VALUE && step->moves.items[k]->value.operation == VALUE_CAST;
            if (!is_cast && (kind == MOVE_VALUE || kind == MOVE_FOLD || kind == MOVE_OPAQUE ||
                             kind == MOVE_REDUCE || kind == MOVE_COMBINE || kind == MOVE_WRITE)) {
                return false;
            }
        }
    }
    return true;
}

typedef struct {
    Prober prober;
    const Sketch *sketch;
    RoundTrip verdict;
    bool takes_them_apart; /* the first reshape of the inverse cuts the windows unevenly */
} Comparing;

static void compare_with_input(void *context, Arena *arena) {
    Comparing *comparing = context;
    comparing->prober.arena = arena;
    comparing->prober.options.verdicts_only = true;
    const Analysis *analysis = judge(&comparing->prober, comparing->sketch).analysis;
    if (!analysis || analysis->parts.count == 0 || analysis->parts.items[0].trace->raised ||
        !only_moves(analysis->parts.items[0].trace)) {
        return;
    }
    const Steps chain = analysis->parts.items[0].trace->steps;
    Span inverse = comparing->sketch->survey->subject.inverse->function->span;
    const Step *first = NULL;
    for (size_t i = chain.count; i-- > 0;) {
        bool is_reshape = chain.items[i]->traits & TRAIT_REGROUPS;
        first = is_reshape && span_overlaps(chain.items[i]->site.span, inverse) ? chain.items[i]
                                                                                : first;
    }
    comparing->verdict = ROUND_TRIP_HOLDS;
    for (size_t i = 0; i < analysis->findings.count + analysis->waived.count; i++) {
        const Finding *finding = i < analysis->findings.count
                                     ? &analysis->findings.items[i]
                                     : &analysis->waived.items[i - analysis->findings.count];
        comparing->takes_them_apart |=
            finding->rule == RULE_SCRAMBLED_AXES && first && finding->step == first->number;
        if (finding->rule == RULE_EXPECT_FAILED) {
            comparing->verdict =
                finding->when == WHEN_UNKNOWN ? ROUND_TRIP_UNCLEAR : ROUND_TRIP_DIFFERS;
        }
    }
}

static bool is_used_by_model(Arena *arena, const Outline *outline, const Callable *callable) {
    for (size_t i = 0; i < callable->callers.count; i++) {
        if (outline_method(outline, arena, callable->callers.items[i]->owner, "forward")) {
            return true;
        }
    }
    return false;
}

/* Learned layers between the two make the order of a token's features immaterial. */
static bool only_features_may_differ(Prober *prober, Sketch sketch) {
    const Subject *subject = &sketch.survey->subject;
    if (!is_used_by_model(prober->arena, subject->outline, subject->callable) ||
        !is_used_by_model(prober->arena, subject->outline, subject->inverse)) {
        return false;
    }
    sketch.compares_tokens = true;
    Comparing comparing = {*prober, &sketch, ROUND_TRIP_UNCLEAR, false};
    arena_run_within(prober->arena, SIZE_MAX, compare_with_input, &comparing);
    return comparing.verdict == ROUND_TRIP_HOLDS;
}

static RoundTrip try_round_trip(Prober *prober, Inference *inference) {
    inference->outcome = probe(prober, &inference->sketch);
    if (!inference->outcome.ran) {
        return ROUND_TRIP_RAISES;
    }
    infer_ending(prober, inference);
    const ProbeOutcome *outcome = &inference->outcome;
    const char *expect = expectation_for(prober->arena, outcome);
    if (!inference->sketch.ending || (!expect && outcome->rank != outcome->input_rank) ||
        elements_of(outcome->shape, outcome->rank) !=
            elements_of(outcome->input_shape, outcome->input_rank)) {
        return ROUND_TRIP_UNCLEAR;
    }
    inference->sketch.expect = expect ? expect : "{round_trip: true}";
    Comparing comparing = {*prober, &inference->sketch, ROUND_TRIP_UNCLEAR, false};
    arena_run_within(prober->arena, SIZE_MAX, compare_with_input, &comparing);
    /* A `-1` makes up for sizes that the inverse was wrongly given, and its result shows it. */
    if (comparing.verdict == ROUND_TRIP_UNCLEAR || (!expect && comparing.takes_them_apart) ||
        (comparing.verdict == ROUND_TRIP_DIFFERS &&
         only_features_may_differ(prober, inference->sketch))) {
        inference->sketch.expect = NULL;
        return ROUND_TRIP_UNCLEAR;
    }
    return !expect && comparing.verdict == ROUND_TRIP_DIFFERS ? ROUND_TRIP_OTHER_SHAPE
                                                              : comparing.verdict;
}

/* The ways to call the inverse are counted through as the digits of a number. The sides of the
 * image are all given in the same way, so they share a digit. */
static bool next_inverse_call(Sketch *sketch, const bool *varies) {
    const Survey *survey = sketch->survey;
    bool sides_moved = false;
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *need = survey->needs.items[i];
        if (varies[i] && need->role >= ROLE_DEPTH && sketch->chosen[i] + 1U < need->choices.count) {
            sketch->chosen[i]++;
            sides_moved = true;
        }
    }
    for (size_t i = 0; !sides_moved && i < survey->needs.count; i++) {
        sketch->chosen[i] =
            varies[i] && survey->needs.items[i]->role >= ROLE_DEPTH ? 0 : sketch->chosen[i];
    }
    for (size_t i = 0; !sides_moved && i < survey->needs.count; i++) {
        const Need *need = survey->needs.items[i];
        if (varies[i] && need->role < ROLE_DEPTH) {
            if (++sketch->chosen[i] < need->choices.count) {
                return true;
            }
            sketch->chosen[i] = 0;
        }
    }
    return sides_moved;
}

RoundTrip infer_inverse(Prober *prober, Inference *inference) {
    const Survey *survey = inference->sketch.survey;
    Sketch sketch = inference->sketch;
    bool varies[MAX_NEEDS] = {false};
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *need = survey->needs.items[i];
        varies[i] = i >= survey->first_of_inverse && need->kind != NEED_OF_CONSTRUCTOR &&
                    need != survey->inverse_tensor;
        if (need == survey->inverse_tensor) {
            sketch.chosen[i] = survey->returned.count > 0;
        }
    }
    sketch.calls_inverse = true;
    sketch.ending = NULL;
    RoundTrip best = ROUND_TRIP_RAISES;
    int calls = 0;
    do {
        Inference next = {.sketch = sketch};
        RoundTrip verdict = try_round_trip(prober, &next);
        if (calls == 0 || verdict > best ||
            (best == ROUND_TRIP_RAISES && is_further(&next.outcome, &inference->outcome))) {
            *inference = next;
            best = verdict;
        }
    } while (best != ROUND_TRIP_HOLDS && ++calls < MOST_INVERSE_CALLS && prober->budget > 0 &&
             next_inverse_call(&sketch, varies));
    return best;
}
