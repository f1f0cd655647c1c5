#include "analyzer/verdicts/occurrence.h"

#include "analyzer/graph/instance.h"
#include "analyzer/rules/families.h"

/* Steps beside the chain share their place's number, and so are all the first. So are the blocks
 * of a model, which run the same lines. */
static int repeats_before(const Trace *trace, size_t number, const Site *site) {
    if (trace->graph->has_layers) {
        return 0;
    }
    int repeats = 0;
    for (size_t i = 0; i < number && number <= trace->steps.count - !trace->raised; i++) {
        repeats += sites_equal(&trace->steps.items[i]->site, site);
    }
    return repeats;
}

static Candidate *candidate_at(Arena *arena, Candidates *candidates, Candidate key) {
    for (size_t i = candidates->count; i-- > 0;) {
        Candidate *known = &candidates->items[i];
        if (known->rule == key.rule && known->repeat == key.repeat &&
            sites_equal(&known->site, &key.site)) {
            return known;
        }
    }
    VEC_PUSH(arena, *candidates, key);
    return &candidates->items[candidates->count - 1];
}

static void note(Arena *arena, Candidates *candidates, const Trace *trace, RuleId rule, Site site,
                 Occurrence occurrence) {
    Candidate key = {rule, site, repeats_before(trace, (size_t)occurrence.step, &site), {0}};
    Candidate *candidate = candidate_at(arena, candidates, key);
    size_t count = candidate->occurrences.count;
    Occurrence *last = count ? &candidate->occurrences.items[count - 1] : NULL;
    if (!last || last->part != occurrence.part) {
        VEC_PUSH(arena, candidate->occurrences, occurrence);
        return;
    }
    if (occurrence.doubt) {
        last->doubt = last->doubt ? sym_or(last->doubt, occurrence.doubt) : occurrence.doubt;
    }
    if (last->condition && occurrence.condition) {
        last->condition = sym_or(last->condition, occurrence.condition);
        last->when_large = sym_or(last->when_large, occurrence.when_large);
    } else {
        last->condition = NULL;
    }
}

static bool applies(const Spec *spec, const Rule *rule, const Trace *trace, const Step *step) {
    if (rule->last_only) {
        return step == trace_result(trace);
    }
    /* In a list of steps, constants are only arguments. */
    bool counts = step->has_data || (rule->any_tensor && spec->steps.block);
    return counts && !step->is_implicit && (!rule->traits || rule->traits & step->traits) &&
           (!rule->moves || step_makes_move(step, rule->moves));
}

static Sym is_large(RuleRun *run, const Rule *rule, const Step *step) {
    if (rule->is_severe) {
        return rule->is_severe(run, step);
    }
    return rule->by_size ? sym_ge_int(step->bytes, run->spec->thresholds.large)
                         : sym_bool(sym_pool(step->bytes), true);
}

RuleRun rule_run_on(const Analysis *analysis, Path *path, const Trace *trace, Error *error) {
    return (RuleRun){.arena = analysis->arena,
                     .program = analysis->program,
                     .spec = analysis->spec,
                     .path = path,
                     .trace = trace,
                     .error = error,
                     .is_fixed =
                         !analysis_is_symbolic(analysis) || (trace && trace_is_fixed(trace))};
}

/* A step of a loop is asked about in each of its turns, which the rule may split into cases. */
static Sym ask(RuleRun *run, const Rule *rule, const Step *step) {
    run->doubt = NULL;
    if (!step->turn || rule->best_effort) {
        return rule->holds(run, step);
    }
    TurnIndices indices = turn_indices(run->arena, step->turn);
    Explorer *explorer =
        explorer_of_indices(run->path, indices.items, indices.count, turn_condition(step->turn));
    Sym holds = sym_bool(path_pool(run->path), false);
    RuleRun inner = *run;
    while (holds && (inner.path = explorer_next(explorer))) {
        Sym condition = rule->holds(&inner, step);
        holds =
            condition ? sym_or(holds, sym_and(path_own_condition(inner.path), condition)) : NULL;
    }
    return sym_is_false(explorer_unexplored(explorer)) ? holds : NULL;
}

void occurrences_gather(RuleRun *run, size_t part, Candidates *candidates) {
    const Trace *trace = run->trace;
    Sym certain = sym_bool(path_pool(run->path), true);
    for (size_t i = 0; i < trace->graph->steps.count && !run->error->message; i++) {
        const Step *step = trace->graph->steps.items[i];
        for (RuleId id = 0; id < RULE_COUNT; id++) {
            const Rule *rule = rule_get(id);
            if (!rule->holds || !applies(run->spec, rule, trace, step)) {
                continue;
            }
            Sym condition = ask(run, rule, step);
            if (run->doubt || (condition ? !sym_is_false(condition) : !rule->best_effort)) {
                Sym large = condition ? sym_and(condition, is_large(run, rule, step)) : NULL;
                note(run->arena, candidates, trace, id, step->site,
                     (Occurrence){part, step->number, condition, large, run->doubt});
            }
        }
    }
    Sym holes = margin_leaves_holes(run);
    if (!holes || !sym_is_false(holes)) {
        note(run->arena, candidates, trace, RULE_GAP, (Site){.span = run->spec->stitch.margin_span},
             (Occurrence){part, (int)trace->steps.count - 1, holes, holes, NULL});
    }
    if (trace->raised) {
        note(run->arena, candidates, trace, (RuleId)trace->raised->kind, trace->raised->site,
             (Occurrence){part, (int)trace->steps.count, certain, certain, NULL});
    }
    for (size_t i = 0; i < trace->possible_raises.count; i++) {
        const Raise *raised = trace->possible_raises.items[i];
        note(run->arena, candidates, trace, (RuleId)raised->kind, raised->site,
             (Occurrence){part, (int)trace->steps.count, sym_not(certain), sym_not(certain),
                          certain});
    }
    for (size_t i = 0; i < trace->discarded.count; i++) {
        Site site = trace->discarded.items[i];
        note(run->arena, candidates, trace, RULE_DISCARDED_RESULT, site,
             (Occurrence){part, discarded_step_number(trace, &site), certain, certain, NULL});
    }
}

static bool could_hold(const Spec *spec, RuleId id, const Trace *trace, const Step *step) {
    const Rule *rule = rule_get(id);
    if (rule->best_effort || !(rule->holds || rule_raises(id)) ||
        !applies(spec, rule, trace, step)) {
        return false;
    }
    bool never_copies = step->id > 0 && step->traits & TRAIT_NEVER_COPIES;
    return !(rule->needs_copy && never_copies) && (!rule->may_hold || rule->may_hold(spec, step));
}

/* The input takes few questions to make, so it is explored alone, and its rules are not guessed. */
static void find_rules_at_input(const Analysis *analysis, bool *may_hold) {
    Prover *prover = prover_with_limit(analysis->prover, DEFAULT_WORK_LIMIT / 8);
    Explorer *explorer = explorer_new(prover, sym_bool(prover_pool(prover), true));
    Error error = {0};
    for (Path *path; !error.message && (path = explorer_next(explorer));) {
        const Trace *trace = trace_run(analysis->program, &(Chain){0}, path, NULL, &error);
        if (trace && trace->raised) {
            may_hold[trace->raised->kind] = true;
        }
        RuleRun run = rule_run_on(analysis, path, trace, &error);
        for (RuleId id = 0; trace && !trace->raised && id < RULE_COUNT; id++) {
            const Rule *rule = rule_get(id);
            if (rule->holds && id != RULE_EXPECT_FAILED &&
                applies(analysis->spec, rule, trace, trace->steps.items[0])) {
                Sym condition = rule->holds(&run, trace->steps.items[0]);
                may_hold[id] |= !condition || path_find(path, condition, NULL) != ANSWER_NO;
            }
        }
    }
    bool is_complete = !error.message && sym_is_false(explorer_unexplored(explorer));
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        may_hold[id] |= !is_complete && (id == RULE_OVER_BUDGET || id == RULE_SIZE_OVERFLOW ||
                                         rule_get(id)->last_only);
    }
    may_hold[RULE_OVER_BUDGET] |= analysis->spec->stitch.present;
    may_hold[RULE_EXPECT_FAILED] = true;
}

void occurrences_assume_worst(const Analysis *analysis, Candidates *candidates) {
    bool at_input[RULE_COUNT] = {false};
    find_rules_at_input(analysis, at_input);
    for (size_t part = 0; part < analysis->parts.count; part++) {
        const Trace *trace = analysis->parts.items[part].trace;
        const StitchSpec *stitch = &analysis->spec->stitch;
        if (stitch->margin > 0 && trace->steps.count > 0) {
            note(analysis->arena, candidates, trace, RULE_GAP, (Site){.span = stitch->margin_span},
                 (Occurrence){UNEXPLORED_PART, (int)trace->steps.count - 1, NULL, NULL, NULL});
        }
        for (size_t i = 0; i < trace->graph->steps.count; i++) {
            const Step *step = trace->graph->steps.items[i];
            for (RuleId id = 0; id < RULE_COUNT; id++) {
                /* Code that has made no step may still fail an `assert` at other sizes. */
                bool may_raise = id == RULE_INVALID_STEP && trace->steps.count == 1;
                if ((i > 0 || at_input[id] || may_raise) &&
                    could_hold(analysis->spec, id, trace, step)) {
                    note(analysis->arena, candidates, trace, id, step->site,
                         (Occurrence){UNEXPLORED_PART, step->number, NULL, NULL, NULL});
                }
            }
        }
    }
}

bool occurrence_is_reached(const Trace *trace, const Candidate *candidate, int step) {
    if (!trace->raised || trace->steps.count >= (size_t)step) {
        return true;
    }
    for (size_t i = 0; i < trace->others.count; i++) {
        if (sites_equal(&trace->others.items[i]->site, &candidate->site)) {
            return true;
        }
    }
    return false;
}

static bool is_suspected(const RuleRun *run, const Candidate *candidate, const Step *step) {
    const Rule *rule = rule_get(candidate->rule);
    /* The result is the result, whichever step makes it. */
    return applies(run->spec, rule, run->trace, step) &&
           (rule->last_only ||
            (sites_equal(&step->site, &candidate->site) &&
             repeats_before(run->trace, (size_t)step->number, &step->site) == candidate->repeat));
}

/* A step of a loop becomes what it is in the first turn in which the condition holds. */
static Answer find_turn(RuleRun *run, Sym condition, const Step **step) {
    TurnIndices indices = turn_indices(run->arena, (*step)->turn);
    Point point;
    Answer answer =
        prover_find_smallest(path_prover(run->path), sym_and(path_condition(run->path), condition),
                             indices.items, indices.count, &point);
    if (answer == ANSWER_YES && indices.count > 0) {
        *step = step_in_turn(run->arena, *step, point);
    }
    return answer;
}

/* The first step that shows it at its full severity, or else the first that shows it. */
static Answer find_step_to_show(RuleRun *run, const Candidate *candidate, const Step **shown) {
    const Graph *graph = run->trace->graph;
    const Rule *rule = rule_get(candidate->rule);
    Answer shows = ANSWER_NO;
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        Sym large = is_large(run, rule, step);
        if ((shows == ANSWER_YES && sym_is_false(large)) || !is_suspected(run, candidate, step)) {
            continue;
        }
        Sym condition = ask(run, rule, step);
        if (condition && find_turn(run, sym_and(condition, large), &step) == ANSWER_YES) {
            *shown = step;
            return ANSWER_YES;
        }
        Answer answer = condition ? find_turn(run, condition, &step) : ANSWER_UNKNOWN;
        if (shows != ANSWER_YES && (answer != ANSWER_NO || run->doubt)) {
            shows = answer == ANSWER_YES ? answer : ANSWER_UNKNOWN;
            *shown = step;
        }
    }
    return shows;
}

Answer occurrence_confirm(RuleRun *run, const Candidate *candidate, bool describes,
                          Finding *finding) {
    const Trace *trace = run->trace;
    const Rule *rule = rule_get(candidate->rule);
    if (rule_raises(candidate->rule)) {
        /* Of the raises in a loop, another may come first, in an earlier turn. */
        if (!trace->raised || (!trace->graph->has_counted_loop &&
                               ((RuleId)trace->raised->kind != candidate->rule ||
                                !sites_equal(&trace->raised->site, &candidate->site)))) {
            return ANSWER_NO;
        }
        finding->rule = (RuleId)trace->raised->kind;
        finding->site = trace->raised->site;
        finding->step = (int)trace->steps.count;
        finding->remark = describes ? trace->raised->remark : finding->remark;
        if (describes && trace->raised->turn) {
            finding->remark.message = str_format(run->arena, "%s, in the turn where %s",
                                                 finding->remark.message, trace->raised->turn);
        }
        return ANSWER_YES;
    }
    if (span_equal(candidate->site.span, run->spec->stitch.margin_span)) {
        finding->step = (int)trace->steps.count - 1;
        return margin_describe_holes(run, &finding->remark) ? ANSWER_YES : ANSWER_UNKNOWN;
    }
    if (!rule->holds) {
        finding->step = discarded_step_number(trace, &candidate->site);
        finding->remark = describes ? discarded_remark(run, &candidate->site) : finding->remark;
        return trace->steps.count > 0 ? ANSWER_YES : ANSWER_NO;
    }
    const Step *shown = NULL;
    Answer shows = find_step_to_show(run, candidate, &shown);
    if (shows == ANSWER_YES) {
        const Step *cause = rule->points_at ? rule->points_at(run, shown) : shown;
        finding->at = shown;
        finding->step = cause->number >= 0 ? cause->number : shown->number;
        finding->site = cause->site;
        finding->remark = describes ? rule->describe(run, shown) : finding->remark;
    }
    return shows;
}
