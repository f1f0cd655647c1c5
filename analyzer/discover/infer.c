/*
 * The search climbs: it runs the likeliest sketch, and keeps the first single change that gets
 * further. It tries other sizes, then a call that is not understood as `opaque`, then other values
 * for what the failing line names, other shapes, and last other values for the rest.
 *
 *     def cut(x, mode):
 *         x = normalise(x)              1
 *         assert mode == "valid"        2
 *         return x.unfold(2, 7, 7)      3
 *
 * If `normalise` is not understood, the first sketch stops at 1, and one with it under `opaque`
 * gets further. If that fails at 2, the line names `mode`, whose other values are tried. The search
 * ends when the window code, here 3, has run.
 */
#include "analyzer/discover/infer.h"

#include <string.h>

enum {
    MOST_ROUNDS = 40,
    MOST_OPAQUE = 16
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
    /* The message names an imported value that has got there through a variable. */
    const char *message = climb->best.outcome.message;
    const char *lines =
        str_format(climb->prober->arena, "%s %s", failing_lines(climb), message ? message : "");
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
