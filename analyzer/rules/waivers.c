/* `allow` and `# mullion: allow`. */
#include <string.h>

#include "analyzer/rules/sighting.h"

typedef struct {
    Waiver waiver;
    RuleId rule;
    bool used;
} Permit;

typedef VEC(Permit) Permits;

static bool add_permits(Arena *arena, Permits *permits, Waivers waivers, Error *error) {
    size_t earlier = permits->count;
    for (size_t i = 0; i < waivers.count; i++) {
        Permit permit = {.waiver = waivers.items[i]};
        if (!rule_find(arena, permit.waiver.rule, &permit.rule, error)) {
            return false;
        }
        bool is_known = false;
        for (size_t j = 0; j < earlier && !is_known; j++) {
            is_known = span_equal(permits->items[j].waiver.rule.span, permit.waiver.rule.span) &&
                       permits->items[j].rule == permit.rule;
        }
        if (!is_known) {
            VEC_PUSH(arena, *permits, permit);
        }
    }
    return true;
}

static bool in_scope(Span scope, const Site *site) {
    while (site && !span_overlaps(scope, site->span)) {
        site = site->caller;
    }
    return site || !scope.source;
}

static bool is_waived(Permits permits, const Finding *finding) {
    bool waived = false;
    if (rule_raises(finding->rule)) {
        return false;
    }
    for (size_t i = 0; i < permits.count; i++) {
        Permit *permit = &permits.items[i];
        if (permit->rule == finding->rule && in_scope(permit->waiver.scope, &finding->site)) {
            permit->used = waived = true;
        }
    }
    return waived;
}

/* The first step in the scope, 0 for the whole layout, or -1 if a raise keeps it from running. */
static int step_in_scope(const Analysis *analysis, Span scope) {
    bool some_part_ends = false;
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Trace *trace = analysis->parts.items[i].trace;
        some_part_ends |= !trace->raised;
        if (scope.source && trace->raised && in_scope(scope, &trace->raised->site)) {
            return (int)trace->steps.count;
        }
        for (size_t j = 1; scope.source && j < trace->steps.count; j++) {
            if (in_scope(scope, &trace->steps.items[j]->site)) {
                return (int)j;
            }
        }
    }
    return some_part_ends ? 0 : -1;
}

/* The finding at the default sizes, which is the same for each waiver but for its place and words.
 */
static bool start_unused(const Analysis *analysis, Finding *finding) {
    Point point;
    if (prover_find(analysis->prover, analysis->at_defaults, &point) != ANSWER_YES) {
        return false;
    }
    Sym always = sym_bool(analysis->program->pool, true);
    const int64_t *sizes = analysis_sizes_at(analysis, point);
    *finding = (Finding){
        .rule = RULE_UNUSED_ALLOW,
        .severity = UNUSED_ALLOW_RULE.severity,
        .witness = sizes,
        .fixed = analysis_trace_at(analysis, sizes),
        .part = analysis_part_at(analysis, point),
        .holds = always,
        .holds_when_large = always,
        .exact = true,
    };
    return true;
}

/* `excuses` are the waivers of unused-allow itself. */
static void report_unused(Analysis *analysis, Permits excuses, const Permit *permit,
                          Finding finding) {
    Arena *arena = analysis->arena;
    int step = step_in_scope(analysis, permit->waiver.scope);
    const char *name = str_format(arena, "`%s`", rule_get(permit->rule)->name);
    bool raises = rule_raises(permit->rule);
    if (step < 0 && !raises) {
        return;
    }
    finding.step = step < 0 ? 0 : step;
    finding.site.span = permit->waiver.scope;
    finding.remark = (Remark){str_format(arena, "the waiver of %s waives nothing", name),
                              raises ? "PyTorch would raise, so this rule cannot be waived"
                                     : "the rule holds at no allowed size",
                              "delete the waiver"};
    Findings *list = is_waived(excuses, &finding) ? &analysis->waived : &analysis->findings;
    finding.site.span = permit->waiver.rule.span;
    for (size_t i = list->count; i-- > 0;) {
        Remark *remark = &list->items[i].remark;
        if (list->items[i].rule == finding.rule && list->items[i].step == finding.step) {
            if (!strstr(remark->message, name)) {
                remark->message =
                    str_format(arena, "%s, nor does that of %s", remark->message, name);
            }
            return;
        }
    }
    VEC_PUSH(arena, *list, finding);
}

/* With `--set`, a waiver may be there for the sizes that are not being looked at. */
static bool sees_all_sizes(const Analysis *analysis) {
    for (size_t i = 0; i < analysis->program->sizes.count; i++) {
        if (analysis->program->sizes.items[i].is_set) {
            return false;
        }
    }
    return sym_is_false(analysis->unexplored);
}

static void report_all_unused(Analysis *analysis, Permits permits) {
    Permits excuses = {0};
    for (size_t i = 0; i < permits.count; i++) {
        if (permits.items[i].rule == RULE_UNUSED_ALLOW) {
            VEC_PUSH(analysis->arena, excuses, permits.items[i]);
        }
    }
    Finding finding = {0};
    for (size_t i = 0; i < permits.count; i++) {
        const Permit *permit = &permits.items[i];
        if (!permit->used && permit->rule != RULE_UNUSED_ALLOW &&
            (finding.holds || start_unused(analysis, &finding))) {
            report_unused(analysis, excuses, permit, finding);
        }
    }
}

bool waivers_apply(Analysis *analysis, Error *error) {
    Arena *arena = analysis->arena;
    Permits permits = {0};
    bool usable = add_permits(arena, &permits, analysis->spec->waivers, error);
    for (size_t i = 0; i < analysis->parts.count && usable; i++) {
        usable = add_permits(arena, &permits, analysis->parts.items[i].trace->waivers, error);
    }
    if (!usable) {
        return false;
    }
    Findings all = analysis->findings;
    analysis->findings = (Findings){0};
    for (size_t i = 0; i < all.count; i++) {
        Findings *list =
            is_waived(permits, &all.items[i]) ? &analysis->waived : &analysis->findings;
        VEC_PUSH(arena, *list, all.items[i]);
    }
    if (sees_all_sizes(analysis)) {
        report_all_unused(analysis, permits);
    }
    return true;
}

const Rule UNUSED_ALLOW_RULE = {
    .name = "unused-allow",
    .severity = SEVERITY_WARNING,
    .summary = "A waiver waives nothing, at any allowed size.",
    .details = "A waiver that has outlived its finding would hide the next one. The rules that "
               "mean PyTorch would raise cannot be waived at all. With `--set` this rule is not "
               "checked, since the waiver may serve other sizes.",
    .example = "input: {shape: [12]}\nallow: [dropped-edge]\nsteps:\n  - unfold(0, 4, 4)\n",
    .remedy = "Delete the waiver.",
};
