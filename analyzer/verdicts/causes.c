/*
 * Findings have one cause if they are
 *   - all left open by one work limit;
 *   - all over one budget;
 *   - of one rule at one place in the code, which a loop or several calls come to; or
 *   - about a tensor that is too large, and about the copies that are then made of it.
 * Rules that are decided stay apart, since each has its own help, fix and waiver.
 */
#include "analyzer/verdicts/causes.h"

#include "analyzer/memory/live.h"

/* Rounding and sums leave a comparison open too, which more work would not change. */
static bool ran_out_of_work(const Analysis *analysis, const Finding *finding) {
    bool compares = finding->rule == RULE_EXPECT_FAILED && analysis->spec->expect.has_same_as;
    return finding->when == WHEN_UNKNOWN && (!compares || analysis->long_loop.source);
}

static bool is_made_from(const Finding *later, const Finding *earlier) {
    for (const Step *step = later->at; step; step = step->previous) {
        if (span_equal(step->site.span, earlier->site.span)) {
            return true;
        }
    }
    return false;
}

static bool share_cause(const Analysis *analysis, const Finding *earlier, const Finding *later) {
    if (earlier->when == WHEN_UNKNOWN || later->when == WHEN_UNKNOWN) {
        return ran_out_of_work(analysis, earlier) && ran_out_of_work(analysis, later);
    }
    if (earlier->rule != later->rule) {
        return false;
    }
    bool is_about_size = later->rule == RULE_MEMORY_BLOWUP || later->rule == RULE_INDEX_OVERFLOW;
    return later->rule == RULE_OVER_BUDGET || span_equal(earlier->site.span, later->site.span) ||
           (is_about_size && is_made_from(later, earlier));
}

static bool holds_beyond(Prover *prover, const Finding *finding, const Finding *other) {
    return prover_find(prover, sym_and(finding->holds, sym_not(other->holds)), NULL) == ANSWER_YES;
}

static Wide live_bytes(const Finding *finding) {
    const Step *step = finding->at;
    return step ? sym_evaluate(step_live_bytes(finding->fixed, step), (Point){0}) : 0;
}

/* A budget is reported at the peak, which must come down. Else the first finding is the cause. */
static bool says_more(Prover *prover, const Finding *later, const Finding *shown) {
    if (later->severity != shown->severity) {
        return later->severity > shown->severity;
    }
    if (later->rule != RULE_OVER_BUDGET || later->when == WHEN_UNKNOWN ||
        holds_beyond(prover, shown, later)) {
        return false;
    }
    return holds_beyond(prover, later, shown) || live_bytes(later) > live_bytes(shown);
}

static const char *left_open_message(const Analysis *analysis, const Finding *report) {
    Arena *arena = analysis->arena;
    bool is_open[RULE_COUNT] = {false};
    is_open[report->rule] = true;
    size_t others = 0;
    for (size_t i = 0; i < report->likewise.count; i++) {
        others += !is_open[report->likewise.items[i]->rule];
        is_open[report->likewise.items[i]->rule] = true;
    }
    const char *more = str_format(arena, " and %zu more rule%s", others, str_plural(others));
    const char *cause = analysis->long_loop.source
                            ? "this loop has no summary, so it was followed for too few turns for"
                            : "the work limit ran out before";
    return str_format(arena, "%s `%s`%s %s shown or ruled out%s%s", cause,
                      rule_get(report->rule)->name, others ? more : "",
                      analysis->long_loop.source ? "to be" : "could be",
                      analysis->tried ? "; all sizes were tried up to " : "",
                      analysis->tried ? analysis->tried : "");
}

Findings findings_by_cause(const Analysis *analysis) {
    typedef struct {
        const Finding *shown;
        FindingList all;
    } Cause;
    Arena *arena = analysis->arena;
    Prover *prover = prover_with_limit(analysis->prover, analysis->options.work_limit);
    VEC(Cause) causes = {0};
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const Finding *finding = &analysis->findings.items[i];
        size_t k = 0;
        while (k < causes.count && !share_cause(analysis, causes.items[k].all.items[0], finding)) {
            k++;
        }
        if (k == causes.count) {
            VEC_PUSH(arena, causes, (Cause){.shown = finding});
        } else if (says_more(prover, finding, causes.items[k].shown)) {
            causes.items[k].shown = finding;
        }
        VEC_PUSH(arena, causes.items[k].all, finding);
    }
    Findings reports = {0};
    for (const Cause *cause = causes.items; reports.count < causes.count; cause++) {
        Finding report = *cause->shown;
        for (size_t i = 0; i < cause->all.count; i++) {
            if (cause->all.items[i] != cause->shown) {
                VEC_PUSH(arena, report.likewise, cause->all.items[i]);
            }
        }
        if (ran_out_of_work(analysis, &report)) {
            report.remark.message = left_open_message(analysis, &report);
        }
        VEC_PUSH(arena, reports, report);
    }
    return reports;
}
