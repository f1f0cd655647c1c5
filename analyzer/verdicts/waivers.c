/* `allow` and `# mullion: allow`. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/verdicts/occurrence.h"

enum {
    NO_STEP = -1
};

typedef struct {
    Waiver waiver;
    RuleId rule;
    bool used;
    bool is_repeat; /* an earlier one has the same rule and scope, and speaks for it */
    int step;       /* the first in its scope, or NO_STEP */
    size_t reach;   /* the furthest end of the scopes up to this one in the index, in its source */
} Permit;

typedef VEC(Permit) Permits;

/* Those of one rule, by the start of their scopes. One for the whole layout comes first. */
typedef VEC(Permit *) PermitIndex;

static bool add_permits(Arena *arena, Permits *permits, Waivers waivers, Error *error) {
    for (size_t i = 0; i < waivers.count; i++) {
        Permit permit = {.waiver = waivers.items[i], .step = NO_STEP};
        if (!rule_find(arena, permit.waiver.rule, &permit.rule, error)) {
            return false;
        }
        VEC_PUSH(arena, *permits, permit);
    }
    return true;
}

static bool starts_before(Span span, const Source *source, size_t offset) {
    return span.source == source ? span.start < offset : (uintptr_t)span.source < (uintptr_t)source;
}

static int compare_scopes(const void *left, const void *right) {
    const Permit *first = *(Permit *const *)left, *second = *(Permit *const *)right;
    Span a = first->waiver.scope, b = second->waiver.scope;
    if (span_equal(a, b)) {
        return (first > second) - (first < second);
    }
    bool start_alike = a.source == b.source && a.start == b.start;
    return (start_alike ? a.end < b.end : starts_before(a, b.source, b.start)) ? -1 : 1;
}

static void sort_index(PermitIndex *index) {
    if (index->count > 1) {
        qsort((void *)index->items, index->count, sizeof(Permit *), compare_scopes);
    }
    size_t kept = 0;
    for (size_t i = 0; i < index->count; i++) {
        Permit *permit = index->items[i];
        const Permit *last = kept > 0 ? index->items[kept - 1] : NULL;
        Span scope = permit->waiver.scope;
        bool is_inside =
            last && last->waiver.scope.source == scope.source && last->reach > scope.end;
        permit->reach = is_inside ? last->reach : scope.end;
        permit->is_repeat = last && span_equal(last->waiver.scope, scope);
        index->items[kept] = permit;
        kept += !permit->is_repeat;
    }
    index->count = kept;
}

static size_t count_starting_before(PermitIndex index, const Source *source, size_t offset) {
    size_t low = 0, high = index.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (starts_before(index.items[middle]->waiver.scope, source, offset)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Sets `found` to those whose scope holds the site or one of its callers. */
static void find_permits(Arena *arena, PermitIndex index, const Site *site, PermitIndex *found) {
    found->count = 0;
    for (; site && index.count > 0; site = site->caller) {
        Span span = site->span;
        for (size_t i = count_starting_before(index, span.source, span.end); i-- > 0;) {
            Permit *permit = index.items[i];
            if (permit->waiver.scope.source != span.source || permit->reach <= span.start) {
                break;
            }
            if (span_overlaps(permit->waiver.scope, span)) {
                VEC_PUSH(arena, *found, permit);
            }
        }
    }
}

typedef struct {
    Analysis *analysis;
    Permits permits; /* in the order in which they are written */
    PermitIndex by_rule[RULE_COUNT];
    PermitIndex found; /* room for find_permits */
    bool some_part_ends;
    VEC(size_t) reported[2]; /* by step: 1 + the place of its unused-allow, unwaived and waived */
} Waiving;

static bool is_waived(Waiving *waiving, const Finding *finding) {
    if (rule_raises(finding->rule)) {
        return false;
    }
    Arena *arena = waiving->analysis->arena;
    PermitIndex index = waiving->by_rule[finding->rule];
    find_permits(arena, index, &finding->site, &waiving->found);
    if (index.count > 0 && !index.items[0]->waiver.scope.source) {
        VEC_PUSH(arena, waiving->found, index.items[0]);
    }
    for (size_t i = 0; i < waiving->found.count; i++) {
        waiving->found.items[i]->used = true;
    }
    return waiving->found.count > 0;
}

static void note_step(Waiving *waiving, const Site *site, size_t step) {
    for (RuleId rule = 0; rule < RULE_COUNT; rule++) {
        find_permits(waiving->analysis->arena, waiving->by_rule[rule], site, &waiving->found);
        for (size_t i = 0; i < waiving->found.count; i++) {
            Permit *permit = waiving->found.items[i];
            permit->step = permit->step == NO_STEP ? (int)step : permit->step;
        }
    }
}

static void find_first_steps(Waiving *waiving) {
    for (size_t i = 0; i < waiving->analysis->parts.count; i++) {
        const Trace *trace = waiving->analysis->parts.items[i].trace;
        waiving->some_part_ends |= !trace->raised;
        if (trace->raised) {
            note_step(waiving, &trace->raised->site, trace->steps.count);
        }
        for (size_t k = 1; k < trace->steps.count; k++) {
            note_step(waiving, &trace->steps.items[k]->site, k);
        }
        for (size_t k = 0; k < trace->others.count; k++) {
            const Step *step = trace->others.items[k];
            note_step(waiving, &step->site, (size_t)step->number);
        }
    }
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

/* A step has one such finding, which names each rule once. */
static void add_unused(Waiving *waiving, bool waived, Finding finding, const char *name) {
    Analysis *analysis = waiving->analysis;
    Findings *list = waived ? &analysis->waived : &analysis->findings;
    while (waiving->reported[waived].count <= (size_t)finding.step) {
        VEC_PUSH(analysis->arena, waiving->reported[waived], 0);
    }
    size_t *place = &waiving->reported[waived].items[finding.step];
    if (*place == 0) {
        VEC_PUSH(analysis->arena, *list, finding);
        *place = list->count;
    }
    Remark *remark = &list->items[*place - 1].remark;
    if (!strstr(remark->message, name)) {
        remark->message =
            str_format(analysis->arena, "%s, nor does that of %s", remark->message, name);
    }
}

static void report_unused(Waiving *waiving, const Permit *permit, Finding finding) {
    Arena *arena = waiving->analysis->arena;
    bool raises = rule_raises(permit->rule);
    /* A raise may keep the steps in its scope from running. */
    if (permit->step == NO_STEP && !waiving->some_part_ends && !raises) {
        return;
    }
    const char *name = str_format(arena, "`%s`", rule_get(permit->rule)->name);
    finding.step = permit->step == NO_STEP ? 0 : permit->step;
    finding.site.span = permit->waiver.scope;
    finding.remark = (Remark){str_format(arena, "the waiver of %s waives nothing", name),
                              raises ? "PyTorch would raise, so this rule cannot be waived"
                                     : "the rule holds at no allowed size",
                              "delete the waiver"};
    if (!raises && permit->waiver.rule.span.source != waiving->analysis->spec->source) {
        finding.remark.help = "delete the waiver, unless a spec that is not in this run needs it";
    }
    bool waived = is_waived(waiving, &finding);
    finding.site.span = permit->waiver.rule.span;
    add_unused(waiving, waived, finding, name);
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

static bool is_in_python_file(const Analysis *analysis, const Permit *permit) {
    const Source *source = permit->waiver.rule.span.source;
    return source && source != analysis->spec->source;
}

/* A trial's edit may have moved the waiver, which the other layouts know by its place. */
static bool serves_other_layouts(const Analysis *analysis, const Permit *permit) {
    OtherLayouts others = analysis->options.others;
    return is_in_python_file(analysis, permit) && others.need_waiver &&
           (analysis->options.verdicts_only ||
            others.need_waiver(others.context, permit->waiver.rule.span));
}

static void list_needed(const Waiving *waiving) {
    Analysis *analysis = waiving->analysis;
    bool sees_all = sees_all_sizes(analysis);
    for (size_t i = 0; i < waiving->permits.count; i++) {
        const Permit *permit = &waiving->permits.items[i];
        if (is_in_python_file(analysis, permit) && !permit->is_repeat &&
            (permit->used || !sees_all)) {
            VEC_PUSH(analysis->arena, analysis->needed_waivers, permit->waiver.rule.span);
        }
    }
}

static void report_all_unused(Waiving *waiving) {
    Finding finding = {0};
    for (size_t i = 0; i < waiving->permits.count; i++) {
        const Permit *permit = &waiving->permits.items[i];
        if (permit->used || permit->is_repeat || permit->rule == RULE_UNUSED_ALLOW ||
            serves_other_layouts(waiving->analysis, permit)) {
            continue;
        }
        if (!finding.holds) {
            if (!start_unused(waiving->analysis, &finding)) {
                return;
            }
            find_first_steps(waiving);
        }
        report_unused(waiving, permit, finding);
    }
}

static bool collect_permits(Waiving *waiving, Error *error) {
    const Analysis *analysis = waiving->analysis;
    Arena *arena = analysis->arena;
    Permits *permits = &waiving->permits;
    bool usable = add_permits(arena, permits, analysis->spec->waivers, error);
    for (size_t i = 0; i < analysis->parts.count && usable; i++) {
        usable = add_permits(arena, permits, analysis->parts.items[i].trace->waivers, error);
    }
    for (size_t i = 0; i < permits->count; i++) {
        VEC_PUSH(arena, waiving->by_rule[permits->items[i].rule], &permits->items[i]);
    }
    for (RuleId rule = 0; rule < RULE_COUNT; rule++) {
        sort_index(&waiving->by_rule[rule]);
    }
    return usable;
}

bool waivers_apply(Analysis *analysis, Error *error) {
    Waiving waiving = {.analysis = analysis};
    if (!collect_permits(&waiving, error)) {
        return false;
    }
    Findings all = analysis->findings;
    analysis->findings = (Findings){0};
    for (size_t i = 0; i < all.count; i++) {
        Findings *list =
            is_waived(&waiving, &all.items[i]) ? &analysis->waived : &analysis->findings;
        VEC_PUSH(analysis->arena, *list, all.items[i]);
    }
    if (sees_all_sizes(analysis)) {
        report_all_unused(&waiving);
    }
    list_needed(&waiving);
    return true;
}
