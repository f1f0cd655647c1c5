/* Decides whether a candidate holds always, sometimes or never, and finds the sizes that show it.
 */
#include <string.h>

#include "analyzer/sym/print.h"
#include "analyzer/sym/reduce.h"
#include "analyzer/verdicts/occurrence.h"
#include "analyzer/verdicts/trials.h"

/* Sizes of one part at which the rule is known to hold. */
typedef struct {
    const Part *part;
    Sym holds, holds_when_large;
} Case;

/* The chain at one witness. Findings often share a witness, and then share this. */
typedef struct {
    const int64_t *sizes;
    RuleRun run;
    RuleId rule; /* of the first that needed it */
} Replay;

typedef struct {
    VEC(Replay) done;
    Error error;
} Replays;

typedef struct {
    const Analysis *analysis;
    Replays *replays;
    const Candidate *candidate;
    const Rule *rule;
    VEC(Case) cases;
    Regions inside, outside; /* where it holds, and where its step is reached and it does not */
    bool is_open;            /* at some sizes it is not known whether it holds */
    bool may_be_large;
    Regions doubts; /* where fixed sizes may tell what no proof could */

} Decision;

static Answer exists(const Decision *decision, Sym condition) {
    return prover_find(decision->analysis->prover, condition, NULL);
}

static void weigh(Decision *decision, const Part *part, Occurrence occurrence) {
    Projection where = {sym_bool(sym_pool(part->condition), false), false};
    if (occurrence.condition) {
        where = reduce_to_sizes(decision->analysis->prover, part->condition, occurrence.condition);
    }
    Sym holds = sym_and(part->condition, where.condition);
    Sym when_large = holds;
    if (occurrence.condition && occurrence.when_large != occurrence.condition) {
        Projection large =
            reduce_to_sizes(decision->analysis->prover, part->condition, occurrence.when_large);
        when_large = large.exact ? sym_and(part->condition, large.condition) : holds;
    }
    Answer answer = exists(decision, holds);
    bool is_open = !where.exact || answer == ANSWER_UNKNOWN;
    decision->is_open |= is_open;
    decision->may_be_large |= is_open || (answer == ANSWER_YES && exists(decision, when_large));
    if (answer == ANSWER_YES) {
        VEC_PUSH(decision->analysis->arena, decision->cases, (Case){part, holds, when_large});
        regions_add(&decision->inside, holds);
    }
    Sym doubt = occurrence.doubt ? sym_and(part->condition, occurrence.doubt) : NULL;
    if (doubt && exists(decision, doubt) != ANSWER_NO) {
        regions_add(&decision->doubts, doubt);
    } else if (where.exact) {
        Sym fails = sym_and(part->condition, sym_not(where.condition));
        regions_add(&decision->outside, answer == ANSWER_NO ? part->condition : fails);
    }
}

static void weigh_parts(Decision *decision) {
    const Analysis *analysis = decision->analysis;
    const Occurrence *next = decision->candidate->occurrences.items;
    const Occurrence *end = next + decision->candidate->occurrences.count;
    int step = next->step;
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        if (next < end && next->part == i) {
            weigh(decision, part, *next++);
        } else if (occurrence_is_reached(part->trace, decision->candidate, step)) {
            regions_add(&decision->outside, part->condition);
        }
    }
    /* What is left is the occurrence in the unexplored sizes, if the rule could hold there. */
    decision->is_open |=
        next < end || (decision->cases.count && !sym_is_false(analysis->unexplored));
    decision->may_be_large |= decision->is_open;
}

static When when_it_holds(const Decision *decision) {
    bool is_unsure = false;
    for (size_t i = 0; i < decision->outside.count; i++) {
        Answer answer = exists(decision, decision->outside.items[i]);
        if (answer == ANSWER_YES) {
            return WHEN_SOMETIMES;
        }
        is_unsure |= answer == ANSWER_UNKNOWN;
    }
    /* A witness is in hand, so it is at least `sometimes`. */
    return is_unsure || decision->is_open ? WHEN_SOMETIMES : WHEN_ALWAYS;
}

static bool comes_before(const int64_t *a, const int64_t *b, size_t count) {
    size_t i = 0;
    while (i < count && a[i] == b[i]) {
        i++;
    }
    return i < count && a[i] < b[i];
}

/* A model takes long to run, so sizes that have shown the rule already beat the smallest. */
static const Case *reuse_witness(const Decision *decision, bool large, Sym wanted,
                                 const int64_t **witness) {
    for (size_t i = 0; !rule_raises(decision->candidate->rule) && i < decision->replays->done.count;
         i++) {
        const Replay *done = &decision->replays->done.items[i];
        Point point = analysis_point_at(decision->analysis, done->sizes);
        bool is_of_model = done->rule == decision->candidate->rule && done->run.trace &&
                           done->run.trace->graph->has_layers;
        for (size_t k = 0; is_of_model && k < decision->cases.count; k++) {
            const Case *known = &decision->cases.items[k];
            if (sym_evaluate(wanted, point) &&
                sym_evaluate(large ? known->holds_when_large : known->holds, point)) {
                *witness = done->sizes;
                return known;
            }
        }
    }
    return NULL;
}

/* The smallest sizes at which one of the cases holds beside `wanted`. */
static const Case *find_witness(const Decision *decision, bool large, Sym wanted,
                                const int64_t **witness) {
    const Case *reused = reuse_witness(decision, large, wanted, witness);
    if (reused) {
        return reused;
    }
    const Analysis *analysis = decision->analysis;
    size_t count = analysis->options.verdicts_only ? 0 : analysis->program->sizes.count;
    Sym *order = ARENA_ARRAY(analysis->arena, Sym, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = analysis->program->sizes.items[i].symbol;
    }
    const Case *best = NULL;
    for (size_t i = 0; i < decision->cases.count; i++) {
        const Case *candidate = &decision->cases.items[i];
        Sym condition = sym_and(wanted, large ? candidate->holds_when_large : candidate->holds);
        Point point;
        if (best && count &&
            exists(decision, sym_and(condition, sym_le_int(order[0], (*witness)[0]))) !=
                ANSWER_YES) {
            continue;
        }
        if (prover_find_smallest(analysis->prover, condition, order, count, &point) != ANSWER_YES) {
            continue;
        }
        const int64_t *sizes = analysis_sizes_at(analysis, point);
        if (!best || comes_before(sizes, *witness, count)) {
            best = candidate;
            *witness = sizes;
        }
    }
    return best;
}

/* Its trace is NULL if the chain cannot be run at these sizes. */
static RuleRun *run_at(const Decision *decision, const int64_t *sizes) {
    const Analysis *analysis = decision->analysis;
    Replays *replays = decision->replays;
    for (size_t i = 0; i < replays->done.count; i++) {
        if (memcmp(replays->done.items[i].sizes, sizes,
                   analysis->program->sizes.count * sizeof *sizes) == 0) {
            return &replays->done.items[i].run;
        }
    }
    Path *path = analysis_fixed_path(analysis);
    RuleRun run = rule_run_on(analysis, path, analysis_trace_at(analysis, sizes), &replays->error);
    VEC_PUSH(analysis->arena, replays->done, (Replay){sizes, run, decision->candidate->rule});
    return &replays->done.items[replays->done.count - 1].run;
}

/* Picks sizes that show the finding at its severity: the defaults if it always holds. */
static bool replay(const Decision *decision, Finding *finding) {
    const Analysis *analysis = decision->analysis;
    Sym anywhere = sym_bool(analysis->program->pool, true);
    bool large = decision->may_be_large;
    const Case *shown = NULL;
    if (finding->when == WHEN_ALWAYS) {
        shown = find_witness(decision, large, analysis->at_defaults, &finding->witness);
    }
    shown = shown ? shown : find_witness(decision, large, anywhere, &finding->witness);
    shown = shown ? shown : find_witness(decision, false, anywhere, &finding->witness);
    RuleRun *run = shown ? run_at(decision, finding->witness) : NULL;
    bool describes = !analysis->options.verdicts_only;
    if (!run || !run->trace ||
        occurrence_confirm(run, decision->candidate, describes, finding) != ANSWER_YES) {
        return false;
    }

    finding->part = shown->part;
    finding->fixed = run->trace;
    return true;
}

static Answer shows_at(void *context, const int64_t *sizes, int64_t *work) {
    const Decision *decision = context;
    const Analysis *analysis = decision->analysis;
    Error error = {0};
    Prover *prover = prover_with_limit(analysis->prover, DEFAULT_WORK_LIMIT / 16);
    RuleRun run = rule_run_on(analysis, path_within(prover, sym_bool(prover_pool(prover), true)),
                              analysis_trace_at(analysis, sizes), &error);
    if (!run.trace) {
        return ANSWER_UNKNOWN;
    }
    Answer answer = occurrence_confirm(&run, decision->candidate, false, &(Finding){0});
    *work += (int64_t)run.trace->graph->steps.count + prover_work_done(prover) / 8;
    return answer;
}

static void settle_doubts(Decision *decision) {
    const Analysis *analysis = decision->analysis;
    Trials trials = {.answer = decision->doubts.count ? ANSWER_UNKNOWN : ANSWER_NO};
    if (decision->doubts.count && !decision->cases.count && analysis_is_symbolic(analysis)) {
        trials = trials_run(analysis, decision->doubts, shows_at, decision);
    }
    const Part *part = trials.answer == ANSWER_YES
                           ? analysis_part_at(analysis, analysis_point_at(analysis, trials.sizes))
                           : NULL;
    if (trials.answer == ANSWER_YES) {
        Sym here = analysis_just_at(analysis, trials.sizes);
        VEC_PUSH(analysis->arena, decision->cases,
                 (Case){part ? part : analysis->parts.items, here, here});
    }

    decision->is_open |= trials.answer != ANSWER_NO;
    decision->may_be_large |= decision->is_open;
}

static void admit_unknown(const Decision *decision, Finding *finding) {
    const Analysis *analysis = decision->analysis;
    finding->when = WHEN_UNKNOWN;
    finding->witness = NULL;
    finding->exact = false;
    finding->remark = (Remark){
        .message = str_format(analysis->arena, "`%s` could be neither shown nor ruled out here",
                              decision->rule->name)};
}

/* False if the rule holds at no allowed size. */
static bool judge(const Analysis *analysis, Replays *replays, const Candidate *candidate,
                  Finding *finding) {
    Decision decision = {analysis, replays, candidate, .rule = rule_get(candidate->rule)};
    weigh_parts(&decision);
    settle_doubts(&decision);
    if (decision.cases.count == 0 && !decision.is_open) {
        return false;
    }
    Sym nowhere = sym_bool(analysis->program->pool, false);
    *finding =
        (Finding){.rule = candidate->rule,
                  .severity = decision.may_be_large ? decision.rule->severity : SEVERITY_NOTE,
                  .step = candidate->occurrences.items[0].step,
                  .remark = {.message = decision.rule->summary},
                  .site = candidate->site,
                  .when = when_it_holds(&decision),
                  .holds = nowhere,
                  .holds_when_large = nowhere,
                  .exact = !decision.is_open};
    for (size_t i = 0; i < decision.cases.count; i++) {
        finding->holds = sym_or(finding->holds, decision.cases.items[i].holds);
        finding->holds_when_large =
            sym_or(finding->holds_when_large, decision.cases.items[i].holds_when_large);
    }
    if (!replay(&decision, finding)) {
        admit_unknown(&decision, finding);
        return !decision.rule->best_effort;
    }
    if (finding->when == WHEN_SOMETIMES && finding->exact && !decision.rule->best_effort &&
        !analysis->options.verdicts_only) {
        Sym condition = reduce_to_readable(analysis->prover, decision.inside, decision.outside);
        finding->condition = condition ? sym_text(condition) : NULL;
    }
    return true;
}

void verdicts_reach(Analysis *analysis, Candidates candidates) {
    Replays replays = {0};
    for (size_t i = 0; i < candidates.count; i++) {
        Finding finding;
        if (judge(analysis, &replays, &candidates.items[i], &finding)) {
            VEC_PUSH(analysis->arena, analysis->findings, finding);
        }
    }
}
