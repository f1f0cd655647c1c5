/* The stages of an analysis, in their order. */
#include <stdlib.h>

#include "analyzer/rules/families.h"
#include "analyzer/verdicts/occurrence.h"

static bool is_needed_somewhere(const Analysis *analysis, Span span) {
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Trace *trace = analysis->parts.items[i].trace;
        for (size_t k = 0; k < trace->graph->steps.count; k++) {
            const Step *step = trace->graph->steps.items[k];
            if (step->traits & TRAIT_CONTIGUOUS && span_equal(step->site.span, span) &&
                !copy_is_needless(trace, step)) {
                return true;
            }
        }
    }
    return false;
}

/* A finding is worded at one size. This takes back its advice where others need the copy. */
static void advise_on_redundant_copies(Analysis *analysis) {
    for (size_t i = 0; i < analysis->findings.count; i++) {
        Finding *finding = &analysis->findings.items[i];
        const char **help = &finding->remark.help;
        if (finding->rule != RULE_REDUNDANT_COPY || !*help) {
            continue;
        }
        if (is_needed_somewhere(analysis, finding->site.span)) {
            *help = finding->when == WHEN_SOMETIMES ? "keep it, since other allowed sizes need it"
                                                    : "keep it, since other calls need it";
        } else if (!finding->exact || analysis->options.setting_count > 0) {
            *help = "keep it, unless a check of all the allowed sizes finds that none needs it";
        } else if (finding->site.span.source != analysis->spec->source) {
            *help = str_format(analysis->arena, "if no other caller needs it, %s", *help);
        }
    }
}

/* Where branches give two places the same number, one finding speaks for both. */
static void add_finding(Analysis *analysis, Findings *findings, Finding finding) {
    for (size_t i = 0; i < findings->count; i++) {
        Finding *twin = &findings->items[i];
        if (twin->rule != finding.rule || twin->step != finding.step) {
            continue;
        }
        bool is_stronger = finding.when != WHEN_UNKNOWN && finding.severity > twin->severity;
        Finding merged = is_stronger || twin->when == WHEN_UNKNOWN ? finding : *twin;
        merged.holds = sym_or(twin->holds, finding.holds);
        merged.holds_when_large = sym_or(twin->holds_when_large, finding.holds_when_large);
        merged.exact = twin->exact && finding.exact;
        merged.condition = NULL;
        if (merged.when == WHEN_SOMETIMES &&
            prover_find(analysis->prover, sym_not(merged.holds), NULL) == ANSWER_NO) {
            merged.when = WHEN_ALWAYS;
        }
        *twin = merged;
        return;
    }
    VEC_PUSH(analysis->arena, *findings, finding);
}

static int compare_findings(const void *left, const void *right) {
    const Finding *a = left;
    const Finding *b = right;
    return a->step != b->step ? a->step - b->step : (int)a->rule - (int)b->rule;
}

static void put_in_order(Analysis *analysis, Findings *findings) {
    Findings all = *findings;
    *findings = (Findings){0};
    for (size_t i = 0; i < all.count; i++) {
        add_finding(analysis, findings, all.items[i]);
    }
    if (findings->count > 1) {
        qsort(findings->items, findings->count, sizeof(Finding), compare_findings);
    }
}

const Analysis *analyze(Arena *arena, const Spec *spec, AnalysisOptions options, Error *error) {
    Analysis *analysis = explore_and_judge(arena, spec, options, error);
    if (!analysis) {
        return NULL;
    }
    sweep_unknowns(analysis);
    advise_on_redundant_copies(analysis);
    analysis->prover = prover_with_limit(analysis->prover, analysis->options.work_limit);
    if (!waivers_apply(analysis, error)) {
        return NULL;
    }
    put_in_order(analysis, &analysis->findings);
    put_in_order(analysis, &analysis->waived);
    return analysis;
}
