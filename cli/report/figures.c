#include "cli/report/figures.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/axes/meaning.h"
#include "analyzer/figures/accepted.h"
#include "analyzer/stitch/stitching.h"
#include "cli/report/program.h"
#include "cli/text/prose.h"

enum {
    MOST_STEPS_LISTED = 30,
    LONGEST_STEP_TEXT = 64,
    LONGEST_DESCRIPTION = 2000
};

static Standing standing_of(const Analysis *analysis, const Overview *overview,
                            const Digest *digest) {
    bool undecided = !overview->worst.exact;
    bool over = digest->worst_bytes > digest->budget;
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const Finding *finding = &analysis->findings.items[i];
        if (rule_raises(finding->rule) && finding->when != WHEN_UNKNOWN) {
            return STANDING_RAISES;
        }
        bool about_budget = finding->rule == RULE_OVER_BUDGET;
        over = over || (about_budget && finding->when != WHEN_UNKNOWN);
        undecided = undecided || about_budget || rule_raises(finding->rule);
    }
    if (overview->trace->raised) {
        return STANDING_RAISES;
    }
    if (over) {
        return STANDING_OVER_BUDGET;
    }
    return undecided ? STANDING_UNDECIDED : STANDING_FITS;
}

static int compare_order(const void *left, const void *right) {
    return ((const StepOverview *)left)->step->id - ((const StepOverview *)right)->step->id;
}

static void list_steps(Figures *figures, bool in_detail) {
    const Overview *overview = figures->overview;
    size_t chain = overview->steps.count;
    for (size_t i = 0; i < chain + overview->others.count; i++) {
        StepOverview shown =
            i < chain ? overview->steps.items[i] : overview->others.items[i - chain];
        VEC_PUSH(figures->arena, figures->steps, shown);
        figures->is_program |= i >= chain || shown.step->site.caller;
    }
    if (overview->others.count > 0) {
        qsort(figures->steps.items, figures->steps.count, sizeof(StepOverview), compare_order);
    }
    figures->is_brief =
        figures->is_program && !in_detail && figures->steps.count > MOST_STEPS_LISTED;
    figures->findings = figures->is_brief ? figures->layout->reported : figures->analysis->findings;
}

Figures figures_of(const Layout *layout, const Overview *overview, Baseline *against,
                   bool in_detail) {
    const Analysis *analysis = layout->analysis;
    const Spec *spec = analysis->spec;
    bool expands = !overview->trace->raised && overview->input_bytes > 0;
    Digest digest = {
        .name = spec->name.text,
        .file = spec->source->path,
        .expansion = expands ? (double)overview->result_bytes / (double)overview->input_bytes : -1,
        .peak_bytes = overview->peak_bytes,
        .worst_bytes = wide_max(overview->peak_bytes, overview->worst.peak_bytes),
        .budget = spec->thresholds.budget,
        .compared = against != NULL};
    digest.standing = standing_of(analysis, overview, &digest);
    for (size_t i = 0; i < analysis->findings.count; i++) {
        digest.findings[analysis->findings.items[i].severity]++;
    }
    if (against) {
        digest.change = baseline_compare(against, analysis, overview);
    }
    Figures figures = {analysis->arena,
                       layout,
                       analysis,
                       overview,
                       analysis_batches(analysis, overview->trace),
                       digest,
                       .peak = overview_peak(analysis, overview)};
    list_steps(&figures, in_detail);
    return figures;
}

const char *standing_text(Standing standing) {
    static const char *const TEXTS[] = {[STANDING_FITS] = "within budget",
                                        [STANDING_UNDECIDED] = "undecided",
                                        [STANDING_OVER_BUDGET] = "over budget",
                                        [STANDING_RAISES] = "raises"};
    return TEXTS[standing];
}

const char *share_text(Arena *arena, Wide part, Wide whole) {
    if (whole == 0) {
        return "-";
    }
    double percent = 100 * (double)part / (double)whole;
    /* Rounding must not hide that there is some, or which side of the whole it is on. */
    if (part > 0 && percent < 0.1) {
        return "<0.1%";
    }
    if (part != whole && percent >= 99.5 && percent <= 100.5) {
        return part < whole ? ">99%" : ">100%";
    }
    return str_format(arena, part > 0 && percent < 9.95 ? "%.1f%%" : "%.0f%%", percent);
}

const char *expansion_text(Arena *arena, const Digest *digest) {
    double ratio = digest->expansion;
    if (ratio < 0) {
        return "-";
    }
    return str_format(arena, ratio < 999.5 ? "%.3gx" : "%.0fx", ratio);
}

const char *sizes_text(const Figures *figures, const int64_t *sizes) {
    const Program *program = figures->analysis->program;
    Text text = {.arena = figures->arena};
    for (size_t i = 0; sizes && i < program->sizes.count; i++) {
        text_add_format(&text, "%s%s=%" PRId64, i ? ", " : "", program->sizes.items[i].name,
                        sizes[i]);
    }
    return text.length ? text.data : NULL;
}

const char *description_text(const Figures *figures) {
    const char *text = figures->analysis->spec->description;
    return text ? on_one_line(figures->arena, text, strlen(text), LONGEST_DESCRIPTION) : NULL;
}

/* The call that a step written as a YAML mapping stands for, or NULL. */
static const Excerpt *call_of_mapping(const Chain *chain, Span span) {
    if (!span.source || !memchr(span.source->text + span.start, ':', span.end - span.start)) {
        return NULL;
    }
    for (size_t i = 0; i < chain->items.count; i++) {
        const Excerpt *code = &chain->items.items[i].code;
        if (span_equal(span, excerpt_span(code, 0, code->length))) {
            return code;
        }
    }
    return NULL;
}

const char *step_text(const Figures *figures, const Step *step) {
    Span span = step->site.span;
    const Excerpt *call = call_of_mapping(&figures->analysis->spec->steps, span);
    if (call) {
        return on_one_line(figures->arena, call->text, call->length, LONGEST_STEP_TEXT);
    }
    if (step->effect == EFFECT_INPUT) {
        return str_format(figures->arena, "%s: %s", step->op, dtype_name(step->tensor.dtype));
    }
    return span.source ? on_one_line(figures->arena, span.source->text + span.start,
                                     span.end - span.start, LONGEST_STEP_TEXT)
                       : step->op;
}

const char *axis_name(const Figures *figures, int axis) {
    return meaning_input_name(figures->arena, figures->analysis->spec, axis);
}

const char *list_text(Arena *arena, const char *const *items, int count) {
    return str_format(arena, "[%s]", join_words(arena, items, (size_t)count, ", "));
}

Phrase next_phrase(Arena *arena, const char **message) {
    const char *start = *message;
    size_t length = 1 + strcspn(start + 1, "`");
    bool is_code = start[0] == '`' && start[length] == '`';
    /* Two runs of code with nothing between them would join their backticks in Markdown. */
    is_code = is_code && start[length + 1] != '`';
    *message += length + is_code;
    return (Phrase){str_copy(arena, start + is_code, length - is_code), is_code};
}

static const char *peak_text(const Figures *figures, Wide peak) {
    Arena *arena = figures->arena;
    Wide budget = figures->digest.budget;
    return str_format(arena, "%s, %s of the %s budget", str_from_bytes(arena, peak),
                      share_text(arena, peak, budget), str_from_bytes(arena, budget));
}

static const char *worst_text(const Figures *figures) {
    WorstPeak worst = figures->overview->worst;
    const char *sizes = sizes_text(figures, worst.sizes ? worst.sizes : figures->overview->sizes);
    return str_format(figures->arena, "%s%s, at %s%s", worst.exact ? "" : "at least ",
                      peak_text(figures, figures->digest.worst_bytes), sizes,
                      worst.exact ? "" : " (the work limit ran out)");
}

/* Where no trailing axes make a window, as after `F.unfold`, batches are runs of elements. */
static const char *batch_unit(const Figures *figures) {
    const Batches *shown = &figures->batches;
    bool is_single =
        shown->is_gather &&
        shown->window_axes == gathered_step(figures->overview->trace)->tensor.shape.rank;
    return is_single ? "element" : "window";
}

static const char *batch_text(const Figures *figures, const Batches *batches) {
    Arena *arena = figures->arena;
    const char *unit = batch_unit(figures);
    const char *each = str_from_bytes(arena, batches->window_bytes);
    if (batches->is_stitched) {
        each = str_format(arena, "%s in and %s out", each,
                          str_from_bytes(arena, batches->output_bytes));
    }
    if (batches->largest_batch == 0) {
        return str_format(arena, "none: one %s of %s does not fit beside the input%s", unit, each,
                          batches->is_stitched ? " and the stitcher" : "");
    }
    const char *count = str_from_count(arena, batches->window_count);
    if (batches->largest_batch == batches->window_count) {
        return str_format(arena, "all %s %ss, of %s each", count, unit, each);
    }
    return str_format(arena, "%s of the %s %ss, of %s each; peak %s",
                      str_from_count(arena, batches->largest_batch), count, unit, each,
                      str_from_bytes(arena, batches->batch_peak_bytes));
}

static const char *stitcher_text(Arena *arena, Wide bytes, Wide peak) {
    return str_format(arena, "%s; peak %s in batches of one", str_from_bytes(arena, bytes),
                      str_from_bytes(arena, peak));
}

/* Where only other sizes than those shown are over the budget, batches matter there. */
static Batches batches_at_worst(const Figures *figures) {
    const Digest *digest = &figures->digest;
    bool matters = digest->worst_bytes > wide_max(digest->budget, digest->peak_bytes) &&
                   figures->batches.window_count > 1;
    const Trace *trace =
        matters ? analysis_trace_at(figures->analysis, figures->overview->worst.sizes) : NULL;
    return trace ? analysis_batches(figures->analysis, trace) : (Batches){0};
}

static const char *times_text(Arena *arena, int64_t times) {
    if (times == 1 || times == 2) {
        return times == 1 ? "once" : "twice";
    }
    return str_format(arena, "%s times", str_from_count(arena, times));
}

static const char *coverage_text(const Figures *figures) {
    Arena *arena = figures->arena;
    Coverage coverage = figures->overview->coverage;
    if (!coverage.known) {
        return "not known for this chain";
    }
    if (coverage.max_reads == 0) {
        return "no element is read";
    }
    const char *times = times_text(arena, coverage.max_reads);
    if (coverage.unread == 0) {
        return coverage.max_reads == 1
                   ? "every element is read exactly once"
                   : str_format(arena, "every element is read, at most %s", times);
    }
    const Shape *shape = &figures->overview->steps.items[0].step->tensor.shape;
    Wide elements = sym_value(shape_elements(figures->analysis->program->pool, shape));
    return str_format(arena, "%s element%s (%s) never read; the rest at most %s",
                      str_from_count(arena, coverage.unread), str_plural(coverage.unread),
                      share_text(arena, coverage.unread, elements), times);
}

Facts facts_of(const Figures *figures) {
    Arena *arena = figures->arena;
    const Digest *digest = &figures->digest;
    bool completes = !figures->overview->trace->raised;
    Facts facts = {0};
    const char *accepted =
        analysis_is_symbolic(figures->analysis)
            ? accepted_sizes(figures->analysis, figures->analysis->options.work_limit)
            : NULL;
    if (accepted && !str_lists("True False", accepted)) {
        VEC_PUSH(arena, facts, (Fact){"accepts", str_format(arena, "`%s`", accepted)});
    }
    if (completes) {
        VEC_PUSH(arena, facts,
                 (Fact){"expansion",
                        str_format(arena, "%s, from %s to %s", expansion_text(arena, digest),
                                   str_from_bytes(arena, figures->overview->input_bytes),
                                   str_from_bytes(arena, figures->overview->result_bytes))});
    }
    VEC_PUSH(arena, facts, (Fact){"peak", peak_text(figures, digest->peak_bytes)});
    add_peak_facts(figures, &facts);
    if (analysis_is_symbolic(figures->analysis)) {
        VEC_PUSH(arena, facts, (Fact){"worst peak", worst_text(figures)});
    }
    if (digest->compared) {
        VEC_PUSH(arena, facts, (Fact){"change", peak_change_text(arena, digest->change)});
    }
    if (figures->batches.is_gather && figures->batches.window_count > 1) {
        VEC_PUSH(arena, facts, (Fact){"largest batch", batch_text(figures, &figures->batches)});
    }
    Batches worst = batches_at_worst(figures);
    if (worst.is_gather) {
        VEC_PUSH(arena, facts, (Fact){"at the worst", batch_text(figures, &worst)});
    }
    const Batches *shown = &figures->batches;
    if (shown->is_stitched) {
        VEC_PUSH(
            arena, facts,
            (Fact){"stitcher", stitcher_text(arena, shown->whole_bytes, shown->whole_peak_bytes)});
        VEC_PUSH(arena, facts,
                 (Fact){"in bands",
                        stitcher_text(arena, shown->banded_bytes, shown->banded_peak_bytes)});
    }
    if (completes && !figures->overview->trace->graph->has_layers) {
        VEC_PUSH(arena, facts, (Fact){"coverage", coverage_text(figures)});
    }
    return facts;
}

/* The windows are what a model, a fold or a reduction is given, and not what it makes of them. */
static const Step *last_gather(const Trace *trace) {
    for (size_t i = 1; i < trace->steps.count; i++) {
        Moves moves = trace->steps.items[i]->moves;
        for (size_t move = 0; move < moves.count; move++) {
            MoveKind kind = moves.items[move]->kind;
            if (kind == MOVE_OPAQUE || kind == MOVE_LAYER || kind == MOVE_FOLD ||
                kind == MOVE_REDUCE || kind == MOVE_MAKE || kind == MOVE_JOIN ||
                !trace->steps.items[i]->previous) {
                return trace->steps.items[i - 1];
            }
        }
    }
    return gathered_step(trace);
}

const AxisProfile *profiles_of(const Figures *figures, size_t max_buckets) {
    const Analysis *analysis = figures->analysis;
    const Trace *trace = figures->overview->trace;
    if (trace->raised) {
        return NULL;
    }
    Prover *prover = prover_with_limit(analysis->prover, DEFAULT_WORK_LIMIT);
    Path *path = path_within(prover, sym_bool(analysis->program->pool, true));
    return axis_profiles_of(figures->arena, path, last_gather(trace), max_buckets);
}

static void add_clause(Text *text, const char *format, int64_t count) {
    if (count > 0) {
        text_add(text, text->length ? "; " : "");
        text_add_format(text, format, str_from_count(text->arena, count));
    }
}

const char *profile_text(Arena *arena, const AxisProfile *profile) {
    Text text = {.arena = arena};
    if (profile->windowed) {
        text_add_format(&text, "%s window%s of %" PRId64 ", step %" PRId64,
                        str_from_count(arena, profile->window_count),
                        str_plural(profile->window_count), profile->window_size,
                        profile->window_step);
    }
    if (profile->windowed && profile->window_dilation > 1) {
        text_add_format(&text, ", dilation %" PRId64, profile->window_dilation);
    }
    if (profile->pad_before == profile->pad_after) {
        add_clause(&text, "padded by %s at each end", profile->pad_before);
    } else {
        add_clause(&text, "padded by %s before", profile->pad_before);
        add_clause(&text, "padded by %s after", profile->pad_after);
    }
    if (profile->known && profile->unread == profile->length) {
        add_clause(&text, "all %s unread", profile->length);
    } else if (profile->known) {
        add_clause(&text, "first %s unread", profile->dropped_before);
        add_clause(&text, "%s unread in gaps",
                   profile->unread - profile->dropped_before - profile->dropped_after);
        add_clause(&text, "last %s unread", profile->dropped_after);
    }
    return text.length
               ? text.data
               : str_format(arena, "all read, at most %s", times_text(arena, profile->most));
}
