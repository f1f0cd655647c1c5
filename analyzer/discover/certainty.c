/*
 * Sizes, flags and layers are guesses, so most findings of the analysis say nothing about the
 * code. Each rule has a condition here under which its finding does.
 */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/discover/review.h"

/* These hold or not whatever the sizes are, so sizes that are all different show them. */
#define MEANING_RULES "scrambled-axes transposed-window window-of-window row-spill"
#define USE_RULES "overlapping-write lost-write discarded-result"

#define WINDOW_ROLES (1U << ROLE_WINDOW | 1U << ROLE_STRIDE | 1U << ROLE_OVERLAP)

Span review_place(const Review *review, const Finding *finding) {
    const Source *file = review->inference.sketch.survey->subject.outline->module->source;
    return place_in_file(&review->judgement.text, file, finding->site.span);
}

static bool has_stated_shape(const Sketch *sketch) {
    return sketch->survey->shapes.items[sketch->shape].is_stated;
}

/* Whether the code itself has given the tensor its axes, with no unknown layer since. */
static bool has_own_axes(const Step *step) {
    for (; step && !str_equal(step->op, "opaque"); step = step->previous) {
        if (step->traits & (TRAIT_REGROUPS | TRAIT_WINDOW)) {
            return true;
        }
    }
    return false;
}

static bool has_opaque_step(const Trace *trace, int before) {
    for (size_t i = 0; i < trace->graph->steps.count && (int)i < before; i++) {
        if (str_equal(trace->graph->steps.items[i]->op, "opaque")) {
            return true;
        }
    }
    return false;
}

/* Code may rely on a relation between two numbers, such as a window's side and its area, which two
 * guesses do not keep. A caller may pass any sides of a window, and `__init__` keeps its own. */
static bool relates_no_guesses(const Sketch *sketch) {
    const Survey *survey = sketch->survey;
    size_t numbers = 0, guessed = 0;
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *need = survey->needs.items[i];
        const Choice *choice = sketch_choice(sketch, i);
        bool is_own_side = need->role == ROLE_WINDOW && need->parameter &&
                           !has_word(survey->arena, need->name, "area volume");
        if (need->kind == NEED_OF_INVERSE || need->kind == NEED_OF_CONSTRUCTOR) {
            continue;
        }
        if (has_loose_size(sketch, choice->text)) {
            return false;
        }
        numbers += choice->number > 0;
        guessed += choice->number > 0 && !choice->is_stated && !is_own_side;
        if (choice->number > 0 && !choice->is_stated && need->role != ROLE_WINDOW &&
            need->role != ROLE_SCALE) {
            return false;
        }
    }
    return guessed == 0 || numbers == 1;
}

/* The 3 of `view(-1, 3)` may be a size of the input, which was guessed otherwise. */
static bool has_literal_size(const Review *review, const Finding *finding) {
    const char *code = span_text(review->judgement.analysis->arena, finding->site.span);
    for (size_t i = 1; code[0] && code[i]; i++) {
        bool starts_number = isdigit((unsigned char)code[i]) && strchr("(,* ", code[i - 1]);
        if (starts_number && strtol(code + i, NULL, 10) > 2) {
            return finding->rule == RULE_SCRAMBLED_AXES;
        }
    }
    return false;
}

/* A reshape with no `-1` would have raised if the guesses did not suit each other, unless the sides
 * of the input were changed to make up for it. */
static bool states_every_size(const Review *review, const Finding *finding) {
    return !review->inference.sketch.has_fitted_sides &&
           !strstr(span_text(review->judgement.analysis->arena, finding->site.span), "-1");
}

static bool is_sure_of_meaning(const Review *review, const Finding *finding) {
    const Sketch *sketch = &review->inference.sketch;
    if (!finding->at || has_opaque_step(finding->fixed, finding->at->id) ||
        (finding->rule == RULE_WINDOW_OF_WINDOW && !has_stated_shape(sketch))) {
        return false;
    }
    bool has_axes = has_own_axes(finding->at->previous);
    if (has_axes && finding->rule == RULE_SCRAMBLED_AXES && states_every_size(review, finding)) {
        return true;
    }
    bool is_whole = sketch->survey->subject.fragment.statements.count == 0;
    return !has_literal_size(review, finding) && relates_no_guesses(sketch) &&
           (has_axes || (is_whole && sketch->survey->tensor->shapes.count > 0));
}

/* A video model that compresses time treats its first frame apart, so it is no identity in time. */
static bool cuts_causal_frames(const Sketch *sketch, const Analysis *analysis) {
    const Survey *survey = sketch->survey;
    bool compresses = false, is_time = false;
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *need = survey->needs.items[i];
        compresses |=
            need->role == ROLE_SCALE && has_word(analysis->arena, need->name, "temporal time");
    }
    for (size_t i = 0; i < survey->sizes.count; i++) {
        NameRole role = survey->sizes.items[i].role;
        is_time |= sketch->sizes[i].high > 0 && (role == ROLE_DEPTH || role == ROLE_LENGTH);
    }
    return compresses && is_time;
}

/* Guesses at a tile, a stride and a margin may not fit together, and then every image of several
 * tiles has holes. If some such image has none, they do fit. */
static bool guesses_fit_together(const Review *review, const Finding *finding) {
    const Sketch *sketch = &review->inference.sketch;
    const Analysis *analysis = review->judgement.analysis;
    if (guesses_tile_places(sketch) || cuts_causal_frames(sketch, analysis)) {
        return false;
    }
    if (!sketch_guesses(sketch, 1U << ROLE_STRIDE) ||
        !sketch_guesses(sketch, 1U << ROLE_OVERLAP | 1U << ROLE_SHARE)) {
        return true;
    }
    Sym sound = sym_bool(analysis->program->pool, false);
    for (size_t i = 0; i < analysis->parts.count; i++) {
        sound = analysis->parts.items[i].trace->raised
                    ? sound
                    : sym_or(sound, analysis->parts.items[i].condition);
    }
    sound = sym_and(sound, sym_not(finding->holds));
    for (size_t i = 0; i < analysis->program->sizes.count; i++) {
        const FreeSize *size = &analysis->program->sizes.items[i];
        sound = sym_and(sound, sym_ge_int(size->symbol, 2 * (Wide)size->low));
    }
    return finding->exact && prover_find(prover_with_limit(analysis->prover, SCAN_WORK_LIMIT),
                                         sound, NULL) == ANSWER_YES;
}

/* Beside a pooled shortcut, a layer that was taken to keep its shape does not. */
static bool changes_scale(const Trace *trace) {
    MoveKinds kinds = MOVE_BIT(MOVE_WINDOW) | MOVE_BIT(MOVE_REDUCE) | MOVE_BIT(MOVE_RESIZE);
    for (size_t i = 0; i < trace->graph->steps.count; i++) {
        if (trace->graph->steps.items[i]->has_data &&
            step_makes_move(trace->graph->steps.items[i], kinds)) {
            return true;
        }
    }
    return false;
}

/* The first item of a tuple that the code returns may be its image, but that of a list is a piece.
 */
static bool gives_whole_result(const Sketch *sketch) {
    const Survey *survey = sketch->survey;
    if (!sketch->ending || !str_equal(sketch->ending, "result[0]")) {
        return sketch->ending != NULL;
    }
    const Callable *last =
        sketch->calls_inverse ? survey->subject.inverse : survey->subject.callable;
    PyNodes returns = nodes_of_kind(survey->arena, last->function, PY_RETURN);
    for (size_t i = 0; i < returns.count; i++) {
        if (returns.items[i]->left && returns.items[i]->left->kind == PY_TUPLE) {
            return true;
        }
    }
    return false;
}

bool rests_on_no_guess(const Review *review, const Finding *finding, const ScanOptions *options,
                       bool sizes_are_free) {
    const Sketch *sketch = &review->inference.sketch;
    const char *rule = rule_get(finding->rule)->name;
    if (finding->when == WHEN_UNKNOWN || finding->severity == SEVERITY_NOTE ||
        review_place(review, finding).source != sketch->survey->subject.outline->module->source) {
        return false;
    }
    if (rule_raises(finding->rule)) {
        return !review->ran &&
               span_equal(review_place(review, finding), review->inference.outcome.span);
    }
    if (!review->ran) {
        return false;
    }
    if (finding->rule == RULE_EXPECT_FAILED) {
        return sketch->expect != NULL;
    }
    if (finding->rule == RULE_UNCOVERED || finding->rule == RULE_ZERO_DIVISOR) {
        return sizes_are_free && gives_whole_result(sketch) &&
               is_stitched(&review->inference.outcome) && guesses_fit_together(review, finding) &&
               (sketch->calls_inverse || sketch->survey->subject.fragment.statements.count == 0);
    }
    if (finding->rule == RULE_EMPTY_SLICE) {
        return finding->when == WHEN_SOMETIMES && review->has_free_sizes;
    }
    if (finding->rule == RULE_OVER_BUDGET || finding->rule == RULE_DROPPED_EDGE) {
        bool means_something =
            finding->rule == RULE_OVER_BUDGET ? options->has_budget : has_stated_shape(sketch);
        return means_something && sizes_are_free && finding->when == WHEN_ALWAYS &&
               !sketch_guesses(sketch, WINDOW_ROLES);
    }
    /* In a pair these would rest on the pairing. Each function gets them on its own. */
    if (sizes_are_free || sketch->calls_inverse) {
        return false;
    }
    if (finding->rule == RULE_MISALIGNED_RESIDUAL) {
        return finding->fixed &&
               !(has_opaque_step(finding->fixed, INT_MAX) && changes_scale(finding->fixed));
    }
    return str_lists(USE_RULES, rule) ||
           (finding->rule == RULE_GAP && !sketch_guesses(sketch, 0)) ||
           (str_lists(MEANING_RULES, rule) && is_sure_of_meaning(review, finding));
}

static bool raises_everywhere(Prober *prober, const Inference *inference, NameRole only) {
    /* A complaint with no number in it, as of a float given for a size, is about no size. */
    if (inference->outcome.kind == RAISE_INVALID_STEP &&
        !strpbrk(inference->outcome.message, "0123456789")) {
        return true;
    }
    Sketch sketch = inference->sketch;
    for (size_t i = 0; i < sketch.survey->sizes.count; i++) {
        bool is_free = only == ROLE_NONE || sketch.survey->sizes.items[i].role == only;
        sketch.sizes[i].low = is_free;
        sketch.sizes[i].high = is_free ? LARGEST_SIDE : 0;
    }
    sketch.frees_numbers = only == ROLE_NONE;
    const Analysis *analysis = judge(prober, &sketch).analysis;
    for (size_t i = 0; analysis && i < analysis->parts.count; i++) {
        if (!analysis->parts.items[i].trace->raised) {
            return false;
        }
    }
    return analysis && sym_is_false(analysis->unexplored);
}

/* It needs nothing but the windows, and its first reshape has fitted them. */
static bool inverse_took_the_windows(const Sketch *sketch, const Step *step) {
    const Survey *survey = sketch->survey;
    while (step && !(step->traits & TRAIT_REGROUPS)) {
        step = step->previous;
    }
    return step && span_overlaps(step->site.span, survey->subject.inverse->function->span) &&
           survey->needs.count == survey->first_of_inverse + 1;
}

/* A view fails by the strides alone. Any other step may have been given what it is not meant for,
 * unless the code states the rank and has no other unknown than numbers. */
bool raise_rests_on_no_guess(const Review *review, Prober *prober) {
    const ProbeOutcome *outcome = &review->inference.outcome;
    const Sketch *sketch = &review->inference.sketch;
    const Trace *trace = review->findings.items[0].fixed;
    const Step *previous = trace && trace->raised ? trace->raised->previous : NULL;
    bool is_sure = false;
    if (previous && outcome->kind == RAISE_VIEW_FAILS) {
        is_sure =
            has_own_axes(previous) && raises_everywhere(prober, &review->inference, ROLE_BATCH);
    } else if (previous && sketch->calls_inverse) {
        is_sure = !has_opaque_step(trace, INT_MAX) && inverse_took_the_windows(sketch, previous);
    } else if (previous) {
        unsigned numbers = WINDOW_ROLES | 1U << ROLE_SCALE | ~0U << ROLE_BATCH;
        is_sure = (has_own_axes(previous) || sketch->survey->tensor->shapes.count == 1) &&
                  has_stated_shape(sketch) && !has_opaque_step(trace, INT_MAX) &&
                  sketch->survey->subject.fragment.statements.count == 0 &&
                  !sketch_guesses(sketch, ~numbers) &&
                  raises_everywhere(prober, &review->inference, ROLE_NONE);
    }
    return is_sure;
}
