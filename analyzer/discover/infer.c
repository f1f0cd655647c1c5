/*
 * The search climbs: it runs the likeliest sketch, and keeps the first single change that gets
 * further. It tries other sizes, then a call that is not understood as `opaque`, then other values
 * for what the failing line names, other shapes, and last other values for the rest.
 */
#include "analyzer/discover/infer.h"

#include <string.h>

enum {
    MOST_ROUNDS = 40,
    MOST_OPAQUE = 16,
    MOST_INVERSE_CALLS = 96
};

typedef struct {
    Prober *prober;
    Inference best;
    bool keeps_shape;
} Climb;

static bool try_sketch(Climb *climb, const Sketch *sketch) {
    if (climb->prober->budget <= 0) {
        return false;
    }
    ProbeOutcome outcome = probe(climb->prober, sketch);
    if (!is_further(&outcome, &climb->best.outcome)) {
        return false;
    }
    climb->best = (Inference){*sketch, outcome};
    return true;
}

static bool try_sizes(Climb *climb, Sketch sketch, int64_t least) {
    return climb->prober->budget > 0 &&
           probe_other_sizes(climb->prober, &sketch, &climb->best.outcome, least) &&
           try_sketch(climb, &sketch);
}

static const Subject *subject_of(const Climb *climb) {
    return &climb->best.sketch.survey->subject;
}

/* The whole lines at which the best sketch fails. */
static const char *failing_lines(const Climb *climb) {
    Span span = climb->best.outcome.span;
    if (span.source) {
        span.start = source_line(span.source, source_position(span.source, span.start).line).start;
        span.end = source_line(span.source, source_position(span.source, span.end).line).end;
    }
    return span_text(climb->prober->arena, span);
}

static bool try_project(Climb *climb) {
    Sketch sketch = climb->best.sketch;
    const Outline *outline = subject_of(climb)->outline;
    const char *lines = failing_lines(climb);
    bool uses_import = false;
    for (size_t i = 0;
         !sketch.sees_project && !climb->best.outcome.in_step && i < outline->entries.count; i++) {
        const Entry *entry = &outline->entries.items[i];
        uses_import |= entry->node->kind == PY_ALIAS &&
                       !module_is_library(entry->node->left->text) &&
                       (mentions(lines, entry->name) || str_equal(entry->name, "*"));
    }
    sketch.sees_project = true;
    return uses_import && try_sketch(climb, &sketch);
}

static bool try_as_opaque(Climb *climb, const char *name) {
    Sketch sketch = climb->best.sketch;
    if (!*name || names_include(&sketch.opaque, name) || sketch.opaque.count == MOST_OPAQUE) {
        return false;
    }
    sketch.opaque.capacity = sketch.opaque.count; /* so that it gets a list of its own */
    VEC_PUSH(climb->prober->arena, sketch.opaque, name);
    return try_sketch(climb, &sketch);
}

/* A decorator, or a call in the code at hand. A layout step, or a function with one, never is. */
static bool try_opaque(Climb *climb) {
    Arena *arena = climb->prober->arena;
    const Subject *subject = subject_of(climb);
    Span span = climb->best.outcome.span;
    if (climb->best.outcome.in_step || !span.source) {
        return false;
    }
    const char *lines = failing_lines(climb);
    lines += strspn(lines, " \t");
    if (*lines == '@') {
        const char *dotted = str_copy(arena, lines + 1, strcspn(lines + 1, "( \t\r\n#"));
        return try_as_opaque(climb, strrchr(dotted, '.') ? strrchr(dotted, '.') + 1 : dotted);
    }
    const PyNode *function = subject->callable->function;
    for (size_t i = 0;
         climb->best.outcome.steps <= 1 && function->left && i < function->left->items.count; i++) {
        const PyNode *decorator = function->left->items.items[i];
        decorator = decorator->kind == PY_CALL ? decorator->left : decorator;
        if (decorator->kind == PY_NAME && outline_find(subject->outline, decorator->text) &&
            try_as_opaque(climb, decorator->text)) {
            return true;
        }
    }
    PyNodes calls = nodes_of_kind(arena, function, PY_CALL);
    bool is_inside = span_overlaps(span, function->span);
    for (size_t i = 0; i < calls.count; i++) {
        const PyNode *call = calls.items[i];
        const char *name = called_name(call);
        const Callable *callee =
            outline_callee(subject->outline, arena, subject->callable->owner, call);
        const Entry *entry =
            call->left->kind == PY_NAME ? outline_find(subject->outline, name) : NULL;
        bool is_at = span_overlaps(span, call->left->span) && span.end >= call->left->span.end;
        bool leads_there =
            !is_inside && (callee ? span_overlaps(span, callee->function->span) : entry != NULL);
        if ((is_at || leads_there) && !is_layout_call(call) && !is_plain_call(call) &&
            !has_word(arena, name, "zeros ones empty full arange") &&
            !(callee && callee->sites.count > 0) && try_as_opaque(climb, name)) {
            return true;
        }
    }
    return false;
}

static bool try_values(Climb *climb, bool of_named) {
    const Survey *survey = climb->best.sketch.survey;
    const char *line = failing_lines(climb);
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *need = survey->needs.items[i];
        if (need->kind == NEED_OF_INVERSE || mentions(line, need->name) != of_named) {
            continue;
        }
        for (size_t k = 0; k < need->choices.count; k++) {
            Sketch sketch = climb->best.sketch;
            if (k == sketch.chosen[i]) {
                continue;
            }
            sketch.chosen[i] = (unsigned char)k;
            if (need->choices.items[k].number != sketch_choice(&climb->best.sketch, i)->number &&
                (need->role == ROLE_WINDOW || need->role == ROLE_STRIDE ||
                 need->role == ROLE_SCALE)) {
                sketch_guess_sizes(&sketch);
            }
            if (try_sketch(climb, &sketch)) {
                return true;
            }
        }
    }
    return false;
}

/* The window code may be behind `if size is not None and step is not None`. */
static bool try_without_none(Climb *climb) {
    Sketch sketch = climb->best.sketch;
    for (size_t i = 0; i < sketch.survey->needs.count; i++) {
        const Need *need = sketch.survey->needs.items[i];
        if (need->role != ROLE_NONE && need->choices.count > 1 &&
            str_equal(sketch_choice(&sketch, i)->text, "None")) {
            sketch.chosen[i] = sketch.chosen[i] == 0;
        }
    }
    if (!climb->best.outcome.finished ||
        memcmp(sketch.chosen, climb->best.sketch.chosen, sizeof sketch.chosen) == 0) {
        return false;
    }
    sketch_guess_sizes(&sketch);
    climb->best = (Inference){sketch, probe(climb->prober, &sketch)};
    return true;
}

static bool try_shapes(Climb *climb) {
    Sketch sketch = climb->best.sketch;
    size_t current = sketch.shape;
    sketch.numpy = !sketch.numpy;
    if (!sketch.survey->uses_torch && try_sketch(climb, &sketch)) {
        return true;
    }
    sketch.numpy = !sketch.numpy;
    sketch_guess_sizes(&sketch);
    for (size_t i = 0; !climb->keeps_shape && i < sketch.survey->shapes.count; i++) {
        sketch.shape = i;
        if (i != current && (try_sketch(climb, &sketch) ||
                             (climb->best.outcome.raised && try_sizes(climb, sketch, 2)))) {
            return true;
        }
    }
    return false;
}

/* A failed view often works where an axis has one element, and is a fault all the same. */
static bool climb_once(Climb *climb) {
    const ProbeOutcome *outcome = &climb->best.outcome;
    bool depends_on_sizes = outcome->raised || outcome->finished;
    bool is_view = outcome->raised && outcome->kind == RAISE_VIEW_FAILS;
    return (depends_on_sizes && !is_view && try_sizes(climb, climb->best.sketch, 2)) ||
           try_project(climb) || try_opaque(climb) || try_values(climb, true) ||
           (!is_view && try_shapes(climb)) || try_values(climb, false) || try_without_none(climb) ||
           (outcome->raised && !is_view && try_sizes(climb, climb->best.sketch, 1));
}

Inference infer(Prober *prober, const Survey *survey, size_t shape, bool keeps_shape) {
    Climb climb = {prober, {sketch_of(survey), .outcome = {0}}, keeps_shape};
    climb.best.sketch.shape = shape;
    climb.best.outcome = probe(prober, &climb.best.sketch);
    for (int round = 0; round < MOST_ROUNDS && !climb.best.outcome.ran && climb_once(&climb);
         round++) {
    }
    return climb.best;
}

void infer_ending(Prober *prober, Inference *inference) {
    const Survey *survey = inference->sketch.survey;
    const char *owner = survey->subject.constructs ? "model" : "self";
    const char *endings[] = {
        "result", "result[0]", "result.sample",
        survey->written ? str_format(prober->arena, "%s.%s", owner, survey->written) : NULL};
    for (size_t i = 0; i < COUNT_OF(endings) && endings[i]; i++) {
        Sketch sketch = inference->sketch;
        sketch.ending = endings[i];
        ProbeOutcome outcome = inference->outcome.ran ? probe(prober, &sketch) : inference->outcome;
        if (outcome.ran == inference->outcome.ran) {
            *inference = (Inference){sketch, outcome};
            return;
        }
    }
}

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
