/* A finding that rests on no guess is looked for again with other numbers for every guess, and is
 * dropped if it is not there too. */
#include "analyzer/discover/review.h"

#include <string.h>

#include "analyzer/figures/accepted.h"

enum {
    SEARCH_BUDGET = 60000,
    GROWTH = 4, /* of a free side past its guess; more would make findings about memory */
    MOST_TILES = 8
};

/* Whether it has a finding of that rule at that place of the Python file. */
static bool review_has(const Review *review, RuleId rule, Span span) {
    for (size_t i = 0; i < review->findings.count + review->waived.count; i++) {
        size_t count = review->findings.count;
        const Finding *finding =
            i < count ? &review->findings.items[i] : &review->waived.items[i - count];
        if (finding->rule == rule && span_equal(review_place(review, finding), span)) {
            return true;
        }
    }
    return false;
}

void review_reword(const Review *review, Finding *finding) {
    const Subject *subject = &review->inference.sketch.survey->subject;
    Arena *arena = review->judgement.analysis->arena;
    const char *label = finding->rule == RULE_EXPECT_FAILED ? NULL : finding->remark.label;
    if (finding->fixed && finding->fixed->steps.count > 0) {
        finding->remark.label =
            str_format(arena, "%s%sfor an input of shape %s", label ? label : "", label ? ", " : "",
                       shape_text(arena, &finding->fixed->steps.items[0]->tensor.shape));
    }
    if (finding->rule == RULE_EXPECT_FAILED) {
        finding->remark.message =
            str_format(arena, "`%s` does not undo `%s`: %s", subject->inverse->name,
                       subject->callable->name, finding->remark.message);
        finding->remark.help = "compare the order of the axes in the two functions";
    }
}

static Findings select_findings(const Review *review, Findings findings, const ScanOptions *options,
                                bool sizes_are_free) {
    Findings kept = {0};
    for (size_t i = 0; i < findings.count; i++) {
        if (!rests_on_no_guess(review, &findings.items[i], options, sizes_are_free)) {
            continue;
        }
        /* A round trip that fails says all that the rules about meaning could. */
        if (findings.items[i].rule == RULE_EXPECT_FAILED) {
            return (Findings){.items = findings.items + i, .count = 1, .capacity = 1};
        }
        VEC_PUSH(review->judgement.analysis->arena, kept, findings.items[i]);
    }
    return kept;
}

static bool take_judgement(Review *review, Prober *prober, const ScanOptions *options,
                           bool sizes_are_free) {
    review->judgement = judge(prober, &review->inference.sketch);
    const Analysis *analysis = review->judgement.analysis;
    review->may_lose_data |= !analysis;
    for (size_t i = 0; analysis && i < analysis->findings.count; i++) {
        RuleId rule = analysis->findings.items[i].rule;
        review->may_lose_data |= rule == RULE_UNCOVERED || rule == RULE_ZERO_DIVISOR;
    }
    if (analysis) {
        review->findings = select_findings(review, analysis->findings, options, sizes_are_free);
        review->waived = select_findings(review, analysis->waived, options, sizes_are_free);
    }
    return analysis != NULL;
}

/* A tiler is taken to be for inputs of at least one tile. */
static bool free_the_sides(Sketch *sketch) {
    bool is_tiler = sketch->survey->subject.is_tiler, any = false;
    for (size_t i = 0; i < sketch->survey->sizes.count; i++) {
        SizeGuess *size = &sketch->sizes[i];
        if (sketch->survey->sizes.items[i].role >= ROLE_DEPTH && sketch_shape_has(sketch, i) &&
            size->value > 1) {
            size->low = is_tiler ? (int64_t)wide_min(sketch_window(sketch), size->value) : 2;
            size->high = is_tiler ? (int64_t)wide_max(size->value, (Wide)MOST_TILES * size->low)
                                  : GROWTH * size->value;
            any = true;
        }
    }
    return any;
}

static void find_accepted(Review *review) {
    const Analysis *analysis = review->judgement.analysis;
    review->accepts = accepted_sizes(analysis, SCAN_WORK_LIMIT);
    review->raises_somewhere = !review->accepts || !str_equal(review->accepts, "True");
}

/* An inverse may leave padding to its caller. It crops if it gives the shape back at odd sizes. */
static bool inverse_crops(Prober *prober, Inference *inference) {
    Inference ragged = *inference;
    ragged.sketch.calls_inverse = false;
    ragged.sketch.expect = NULL;
    ragged.sketch.ending = NULL;
    for (size_t i = 0; i < ragged.sketch.survey->sizes.count; i++) {
        ragged.sketch.sizes[i].value += ragged.sketch.survey->sizes.items[i].role >= ROLE_DEPTH;
    }
    for (size_t i = ragged.sketch.survey->first_of_inverse; i < ragged.sketch.survey->needs.count;
         i++) {
        if (ragged.sketch.survey->needs.items[i]->kind != NEED_OF_CONSTRUCTOR) {
            ragged.sketch.chosen[i] = 0;
        }
    }
    PyNodes wanted = prober->wanted;
    prober->wanted = (PyNodes){0};
    bool takes_them = probe(prober, &ragged.sketch).ran;
    prober->wanted = wanted;
    if (!takes_them || infer_inverse(prober, &ragged) != ROUND_TRIP_HOLDS) {
        return false;
    }
    *inference = ragged;
    return true;
}

/* With one tile along the other sides, one image and one channel, if the code runs so. */
static Sketch with_one_side_free(Prober *prober, Sketch sketch, size_t side) {
    SizeGuess free = sketch.sizes[side];
    Sketch small = sketch;
    for (size_t i = 0; i < sketch.survey->sizes.count; i++) {
        SizeGuess *size = &small.sizes[i];
        *size = (SizeGuess){.value = size->high && i != side ? size->low : size->value};
        if (sketch.survey->sizes.items[i].role < ROLE_DEPTH && sketch_shape_has(&sketch, i)) {
            size->value = 1;
        }
        sketch.sizes[i].high = 0;
    }
    sketch = probe(prober, &small).ran ? small : sketch;
    sketch.sizes[side] = free;
    return sketch;
}

/* The axes of a tiler are nearly always independent, and far quicker to follow one at a time. */
static void review_each_side(Review *review, Prober *prober, const ScanOptions *options) {
    const Review whole = *review;
    NameList conditions = {0};
    bool is_readable = true;
    for (size_t i = 0; i < whole.inference.sketch.survey->sizes.count; i++) {
        Review one = whole;
        if (whole.inference.sketch.sizes[i].high == 0) {
            continue;
        }
        one.inference.sketch = with_one_side_free(prober, whole.inference.sketch, i);
        bool is_judged = take_judgement(&one, prober, options, true);
        review->may_lose_data |= one.may_lose_data;
        if (!is_judged) {
            review->raises_somewhere = true;
            is_readable = false;
            continue;
        }
        find_accepted(&one);
        if (one.findings.count + one.waived.count > 0) {
            *review = one;
            return;
        }
        review->judgement = one.judgement;
        review->raises_somewhere |= one.raises_somewhere;
        is_readable = is_readable && one.accepts;
        if (one.accepts && one.raises_somewhere) {
            const char *form = strstr(one.accepts, " or ") ? "(%s)" : "%s";
            VEC_PUSH(prober->arena, conditions, str_format(prober->arena, form, one.accepts));
        }
    }
    if (is_readable) {
        review->accepts =
            conditions.count ? names_joined(prober->arena, conditions, " and ") : "True";
    }
}

static void review_what_runs(Review *review, Prober *prober, const ScanOptions *options) {
    if (!review->inference.sketch.survey->subject.is_tiler ||
        review->inference.sketch.calls_inverse) {
        take_judgement(review, prober, options, false);
    }
    Review free = *review;
    Sketch *sketch = &free.inference.sketch;
    if (review->round_trip == ROUND_TRIP_HOLDS && !inverse_crops(prober, &free.inference)) {
        sketch->keeps_shape = str_equal(sketch->expect, "{round_trip: true}");
        sketch->expect = sketch->keeps_shape ? sketch->expect : NULL;
    }
    free.has_free_sizes = free_the_sides(sketch);
    if (free.has_free_sizes && sketch->survey->subject.is_tiler) {
        review_each_side(&free, prober, options);
    } else if (free.has_free_sizes && take_judgement(&free, prober, options, true)) {
        find_accepted(&free);
    } else {
        return;
    }
    if (review->findings.count + review->waived.count == 0) {
        *review = free;
    } else {
        review->accepts = free.accepts;
    }
}

static Review review_once(Arena *arena, const ScanOptions *options, Request request) {
    request.subject.settings = options->settings;
    request.subject.setting_count = options->setting_count;
    const Survey *survey = survey_of(arena, request.subject);
    Review review = {.inference = {sketch_of(survey), {.message = "it takes no tensor"}}};
    for (size_t i = 0; i < options->setting_count; i++) {
        for (size_t k = 0; k < survey->needs.count + survey->sizes.count; k++) {
            const char *name = k < survey->needs.count
                                   ? survey->needs.items[k]->name
                                   : survey->sizes.items[k - survey->needs.count].name;
            options->setting_used[i] |= str_equal(name, options->settings[i].name);
        }
    }
    if (!survey->tensor || request.shape >= survey->shapes.count) {
        return review;
    }
    AnalysisOptions analysis = {.seeks_faults_only = true,
                                .loader = options->loader,
                                .work_limit =
                                    options->work_limit ? options->work_limit : SCAN_WORK_LIMIT};
    const Callable *inverse = request.subject.inverse;
    Prober prober = {arena, analysis, options->thresholds,
                     inverse ? request.subject.callable->sites : request.wanted, SEARCH_BUDGET};
    review.has_other_shapes = request.shape + 1 < survey->shapes.count &&
                              survey->tensor->shapes.count > 1 &&
                              survey->shapes.items[request.shape + 1].is_stated;
    review.inference = infer(&prober, survey, request.shape, request.keeps_shape);
    if (inverse && review.inference.outcome.ran && survey->inverse_tensor) {
        prober.wanted = request.wanted;
        prober.budget = SEARCH_BUDGET;
        review.round_trip = infer_inverse(&prober, &review.inference);
    } else if (inverse) {
        return review;
    } else {
        infer_ending(&prober, &review.inference);
    }
    review.ran = review.inference.outcome.ran;
    if (review.ran) {
        review_what_runs(&review, &prober, options);
    } else if (review.inference.outcome.in_step &&
               take_judgement(&review, &prober, options, false) && review.findings.count > 0 &&
               !raise_rests_on_no_guess(&review, &prober)) {
        review.findings.count = 0;
    }
    return review;
}

static Findings confirmed_by(const Review *review, Findings findings, const Review *second) {
    Findings kept = {0};
    for (size_t i = 0; i < findings.count; i++) {
        if (review_has(second, findings.items[i].rule, review_place(review, &findings.items[i]))) {
            VEC_PUSH(review->judgement.analysis->arena, kept, findings.items[i]);
        }
    }
    return kept;
}

Review review(Arena *arena, const ScanOptions *options, Request request) {
    Review first = review_once(arena, options, request);
    if (first.findings.count > 0) {
        Arena *scratch = arena_child(arena);
        request.subject.variant = 1;
        Review second = review_once(scratch, options, request);
        first.findings = confirmed_by(&first, first.findings, &second);
        arena_free(scratch);
    }
    return first;
}
