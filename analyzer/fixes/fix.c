/*
 * A finding's rule makes proposals. Each is planned as edits to the file (edit_plan.c), and the
 * edited file is analysed (trial.c). The first that removes the finding and does no harm is the
 * fix. It is safe only if the code is then proved to do what it did (safety.c).
 */
#include "analyzer/fixes/fix.h"

#include <string.h>

#include "analyzer/fixes/safety.h"
#include "analyzer/fixes/trial.h"

typedef void Proposer(Repair *repair);

static Proposer *const PROPOSERS[RULE_COUNT] = {
    [RULE_WINDOW_TOO_LARGE] = propose_fitting,
    [RULE_VIEW_FAILS] = propose_reshape,
    [RULE_DROPPED_EDGE] = propose_fitting,
    [RULE_GAP] = propose_closing_gap,
    [RULE_TRANSPOSED_WINDOW] = propose_window_order,
    [RULE_WINDOW_OF_WINDOW] = propose_other_dimension,
    [RULE_SCRAMBLED_AXES] = propose_unscrambling,
    [RULE_STORAGE_RETAINED] = propose_clone,
    [RULE_CAST_OVERFLOW] = propose_clamp,
    [RULE_EMPTY_SLICE] = propose_open_end,
    [RULE_DISCARDED_RESULT] = propose_keeping_result,
    [RULE_UNUSED_ALLOW] = propose_dropping_waiver,
    [RULE_REDUNDANT_COPY] = propose_dropping_copy,
};

static size_t count_in(Findings findings, RuleId rule) {
    size_t count = 0;
    for (size_t i = 0; i < findings.count; i++) {
        count += findings.items[i].rule == rule;
    }
    return count;
}

static size_t count_of(const Analysis *analysis, RuleId rule) {
    return count_in(analysis->findings, rule) + count_in(analysis->waived, rule);
}

/* One finding speaks for all the unused waivers of a step, and a fix takes out one of them. */
static size_t count_causes(const Analysis *analysis, RuleId rule) {
    if (rule != RULE_UNUSED_ALLOW) {
        return count_of(analysis, rule);
    }
    size_t count = analysis->spec->waivers.count;
    for (size_t i = 0; i < analysis->parts.count; i++) {
        count += analysis->parts.items[i].trace->waivers.count;
    }
    return count;
}

static const Finding *first_raise(const Analysis *analysis) {
    for (size_t i = 0; i < analysis->findings.count; i++) {
        if (rule_raises(analysis->findings.items[i].rule)) {
            return &analysis->findings.items[i];
        }
    }
    return NULL;
}

/* A fix may cost memory, but may not break what the spec expects, scramble what was in order, or
 * trade a copy for a hidden one.
 */
static bool does_harm(const Analysis *before, const Finding *finding, const Analysis *after) {
    /* Such a fix changes only sizes at which the chain raised, and so met no expectation. */
    bool only_unblocks = finding->rule == RULE_VIEW_FAILS ||
                         (rule_raises(finding->rule) && finding->when == WHEN_ALWAYS);
    for (RuleId rule = 0; !only_unblocks && rule < RULE_COUNT; rule++) {
        bool matters = rule == RULE_EXPECT_FAILED ||
                       (rule == RULE_SCRAMBLED_AXES && !rule_raises(finding->rule)) ||
                       finding->rule == RULE_REDUNDANT_COPY;
        if (matters && count_of(after, rule) > count_of(before, rule)) {
            return true;
        }
    }
    return finding->rule == RULE_UNUSED_ALLOW && after->waived.count < before->waived.count;
}

static int steps_added(const Proposal *proposal) {
    int added = 0;
    for (size_t i = 0; i < proposal->changes.count; i++) {
        added += proposal->changes.items[i].kind == CHANGE_BEFORE;
    }
    return added;
}

/* The finding is gone. If it raised, a later step may now raise in its turn, for the same reason.
 */
static bool makes_progress(const Repair *repair, const Proposal *proposal, const Analysis *after) {
    const Finding *finding = repair->finding, *raise = first_raise(after);
    if (raise) {
        return raise->rule == finding->rule && raise->step > finding->step + steps_added(proposal);
    }
    return count_causes(after, finding->rule) < count_causes(repair->analysis, finding->rule) &&
           !does_harm(repair->analysis, finding, after);
}

static Repair repair_of(Arena *arena, const Analysis *analysis, const Finding *finding) {
    Repair repair = {.arena = arena, .analysis = analysis, .finding = finding};
    const Trace *trace = finding->fixed;
    if (trace && rule_raises(finding->rule) && trace->raised) {
        repair.previous = trace->raised->previous;
        repair.op = trace->raised->op;
    } else if (finding->at) {
        repair.step = finding->at;
        repair.previous = repair.step->previous;
        repair.op = repair.step->op;
    }
    if (finding->rule == RULE_EMPTY_SLICE) {
        repair.call = subscript_site_at(arena, analysis->program, finding->site);
    } else if (repair.previous) {
        repair.call = call_site_at(arena, analysis->program, finding->site, repair.previous);
    }
    return repair;
}

/* The first trials of all of a layout's findings share one work limit. Those that follow a trial
 * get as much as it had. An `unknown` counts against the fix. */
static int64_t work_per_trial(const Analysis *analysis) {
    enum {
        FEWEST_SHARES = 8
    };
    size_t fixable = 0;
    for (size_t i = 0; i < analysis->findings.count && fixable < MAX_FIXED_FINDINGS; i++) {
        fixable += PROPOSERS[analysis->findings.items[i].rule] != NULL;
    }
    int64_t shares = (int64_t)wide_max(FEWEST_SHARES, (Wide)fixable * MAX_PROPOSALS);
    int64_t limit = analysis->options.work_limit;
    return analysis->options.verdicts_only ? limit : 1 + limit / shares;
}

/* The first proposal that makes progress, and its trial; NULL if there is none. */
static const Proposal *try_proposals(Arena *arena, const Analysis *analysis, const Finding *finding,
                                     Trial *trial) {
    Repair repair = repair_of(arena, analysis, finding);
    bool is_about_text =
        finding->rule == RULE_UNUSED_ALLOW || finding->rule == RULE_DISCARDED_RESULT;
    if (repair.call || is_about_text) {
        PROPOSERS[finding->rule](&repair);
    }
    for (size_t i = 0; i < repair.proposals.count && i < MAX_PROPOSALS; i++) {
        Arena *own = arena_child(arena);
        *trial = trial_of(own, analysis, repair.proposals.items[i], work_per_trial(analysis));
        if (trial->analysis &&
            makes_progress(&repair, repair.proposals.items[i], trial->analysis)) {
            return repair.proposals.items[i];
        }
        arena_free(own);
    }
    return NULL;
}

/* One edit that covers the lines in which the two differ. */
static TextEdit difference(Arena *arena, Span before, const Source *after) {
    const char *old = before.source->text;
    size_t first = 1, end = after->length;
    while (first < after->line_count && after->line_starts[first] <= before.end - before.start &&
           memcmp(old + before.start, after->text, after->line_starts[first]) == 0) {
        first++;
    }
    size_t start = after->line_starts[first - 1];
    before.start += start;
    while (end > start && before.end > before.start &&
           old[before.end - 1] == after->text[end - 1]) {
        before.end--;
        end--;
    }
    size_t rest_of_line = strcspn(after->text + end, "\r\n");
    before.end += rest_of_line;
    return (TextEdit){before, str_copy(arena, after->text + start, end + rest_of_line - start)};
}

/* Fixes the steps that raise once the first no longer does, and folds that into the trial. */
static bool fix_later_raises(Arena *arena, Trial *trial, bool *unsafe) {
    for (int round = 1; first_raise(trial->analysis); round++) {
        Trial next = {0};
        const Proposal *proposal =
            round < MAX_RAISES_FIXED
                ? try_proposals(arena, trial->analysis, first_raise(trial->analysis), &next)
                : NULL;
        if (!proposal || next.before.source != trial->after) {
            return false;
        }
        *unsafe |= proposal->unsafe;
        trial->analysis = next.analysis;
        trial->after = next.after;
        trial->edits.count = 0;
        VEC_PUSH(arena, trial->edits, difference(arena, trial->before, next.after));
    }
    return true;
}

static void copy_steps(Arena *arena, const Chain *chain, Fix *fix) {
    for (size_t i = 0; i < chain->items.count; i++) {
        Excerpt code = chain->items.items[i].code;
        VEC_PUSH(arena, fix->steps, str_copy(arena, code.text, code.length));
    }
    const char *line =
        chain->block ? str_copy(arena, chain->block_code.text, chain->block_code.length) : "";
    while (*line) {
        size_t length = strcspn(line, "\n");
        VEC_PUSH(arena, fix->steps, str_copy(arena, line, length));
        line += length + (line[length] == '\n');
    }
}

static Fix *copy_out(const Analysis *analysis, const Proposal *proposal, const Trial *trial) {
    Arena *arena = analysis->arena;
    Fix *fix = ARENA_NEW(arena, Fix);
    fix->summary = str_format(arena, "%s", proposal->summary);
    fix->writable = trial->before.source == analysis->spec->source;
    for (size_t i = 0; i < trial->edits.count; i++) {
        TextEdit edit = trial->edits.items[i];
        VEC_PUSH(arena, fix->edits,
                 (TextEdit){edit.span, str_format(arena, "%s", edit.replacement)});
    }
    copy_steps(arena, &trial->analysis->spec->steps, fix);
    return fix;
}

static bool is_within_limit(const Analysis *analysis, const Finding *finding) {
    size_t earlier = 0;
    for (size_t i = 0; i < analysis->findings.count && earlier < MAX_FIXED_FINDINGS; i++) {
        const Finding *other = &analysis->findings.items[i];
        if (other->rule == finding->rule && other->step == finding->step &&
            span_equal(other->site.span, finding->site.span)) {
            return true;
        }
        earlier += PROPOSERS[other->rule] != NULL;
    }
    return false;
}

static const Fix *find_fix(Arena *scratch, const Analysis *analysis, const Finding *finding) {
    Trial trial = {0};
    const Proposal *proposal = try_proposals(scratch, analysis, finding, &trial);
    bool unsafe = proposal && proposal->unsafe;
    if (!proposal || !fix_later_raises(scratch, &trial, &unsafe)) {
        return NULL;
    }
    bool changes_steps = proposal->changes.count > 0;
    unsafe = unsafe || (changes_steps && !fix_keeps_behaviour(analysis, trial.analysis));
    Fix *fix = copy_out(analysis, proposal, &trial);
    fix->unsafe = unsafe;
    return fix;
}

typedef struct {
    const Analysis *analysis;
    const Finding *finding;
    const Fix *found;
} FixSearch;

static void search_fix(void *context, Arena *scratch) {
    FixSearch *search = context;
    search->found = find_fix(scratch, search->analysis, search->finding);
}

const Fix *fix_for(const Analysis *analysis, const Finding *finding) {
    if (!PROPOSERS[finding->rule] || !is_within_limit(analysis, finding)) {
        return NULL;
    }
    FixSearch search = {analysis, finding, NULL};
    /* Trials may parse a long Python file again. Its fixes are only shown, so they can be missed.
     */
    if (finding->site.span.source && finding->site.span.source != analysis->spec->source) {
        arena_run_within(analysis->arena, SIZE_MAX, search_fix, &search);
    } else {
        Arena *scratch = arena_child(analysis->arena);
        search_fix(&search, scratch);
        arena_free(scratch);
    }
    return search.found;
}
