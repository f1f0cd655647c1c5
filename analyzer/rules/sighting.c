#include "analyzer/rules/sighting.h"

#include "analyzer/rules/discarded.h"
#include "analyzer/rules/stitching.h"

static bool same_site(const Site *a, const Site *b) {
    while (a && b && span_equal(a->span, b->span)) {
        a = a->caller;
        b = b->caller;
    }
    return !a && !b;
}

static int repeats_before(const Trace *trace, size_t number, const Site *site) {
    int repeats = 0;
    for (size_t i = 0; i < number; i++) {
        repeats += same_site(&trace->steps.items[i]->site, site);
    }
    return repeats;
}

static Suspicion *suspicion_at(Arena *arena, Suspicions *suspicions, Suspicion key) {
    for (size_t i = suspicions->count; i-- > 0;) {
        Suspicion *known = &suspicions->items[i];
        if (known->rule == key.rule && known->repeat == key.repeat &&
            same_site(&known->site, &key.site)) {
            return known;
        }
    }
    VEC_PUSH(arena, *suspicions, key);
    return &suspicions->items[suspicions->count - 1];
}

static void note(Arena *arena, Suspicions *suspicions, const Trace *trace, RuleId rule, Site site,
                 Sighting sighting) {
    Suspicion key = {rule, site, repeats_before(trace, (size_t)sighting.step, &site), {0}};
    Suspicion *suspicion = suspicion_at(arena, suspicions, key);
    size_t count = suspicion->sightings.count;
    if (count == 0 || suspicion->sightings.items[count - 1].part != sighting.part) {
        VEC_PUSH(arena, suspicion->sightings, sighting);
    }
}

static bool applies(const Rule *rule, const Trace *trace, const Step *step) {
    bool is_result = !trace->raised && (size_t)step->number + 1 == trace->steps.count;
    return (!rule->traits || rule->traits & step->traits) &&
           (!rule->moves || step_makes_move(step, rule->moves)) && (is_result || !rule->last_only);
}

RuleRun rule_run_on(const Analysis *analysis, Path *path, const Trace *trace, Error *error) {
    return (RuleRun){.arena = analysis->arena,
                     .program = analysis->program,
                     .spec = analysis->spec,
                     .path = path,
                     .trace = trace,
                     .error = error};
}

void sightings_gather(RuleRun *run, size_t part, Suspicions *suspicions) {
    const Trace *trace = run->trace;
    Sym certain = sym_bool(path_pool(run->path), true);
    for (size_t i = 0; i < trace->steps.count && !run->error->message; i++) {
        const Step *step = trace->steps.items[i];
        for (RuleId id = 0; id < RULE_COUNT; id++) {
            const Rule *rule = rule_get(id);
            if (!rule->holds || !applies(rule, trace, step)) {
                continue;
            }
            Sym condition = rule->holds(run, step);
            if (condition ? !sym_is_false(condition) : !rule->best_effort) {
                note(run->arena, suspicions, trace, id, step->site,
                     (Sighting){part, step->number, condition});
            }
        }
    }
    Sym holes = margin_leaves_holes(run);
    if (!holes || !sym_is_false(holes)) {
        note(run->arena, suspicions, trace, RULE_GAP, (Site){.span = run->spec->stitch.margin_span},
             (Sighting){part, (int)trace->steps.count - 1, holes});
    }
    if (trace->raised) {
        note(run->arena, suspicions, trace, (RuleId)trace->raised->kind, trace->raised->site,
             (Sighting){part, (int)trace->steps.count, certain});
    }
    for (size_t i = 0; i < trace->discarded.count; i++) {
        Site site = trace->discarded.items[i];
        note(run->arena, suspicions, trace, RULE_DISCARDED_RESULT, site,
             (Sighting){part, discarded_step_number(trace, &site), certain});
    }
}

static bool could_hold(const Spec *spec, RuleId id, const Trace *trace, const Step *step) {
    const Rule *rule = rule_get(id);
    if (rule->best_effort || !(rule->holds || rule_raises(id)) || !applies(rule, trace, step)) {
        return false;
    }
    bool never_copies = step->number > 0 && step->traits & TRAIT_NEVER_COPIES;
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
                applies(rule, trace, trace->steps.items[0])) {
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

void sightings_assume_worst(const Analysis *analysis, Suspicions *suspicions) {
    bool at_input[RULE_COUNT] = {false};
    find_rules_at_input(analysis, at_input);
    for (size_t part = 0; part < analysis->parts.count; part++) {
        const Trace *trace = analysis->parts.items[part].trace;
        const StitchSpec *stitch = &analysis->spec->stitch;
        if (stitch->margin > 0 && trace->steps.count > 0) {
            note(analysis->arena, suspicions, trace, RULE_GAP, (Site){.span = stitch->margin_span},
                 (Sighting){UNEXPLORED_PART, (int)trace->steps.count - 1, NULL});
        }
        for (size_t i = 0; i < trace->steps.count; i++) {
            const Step *step = trace->steps.items[i];
            for (RuleId id = 0; id < RULE_COUNT; id++) {
                /* Code that has made no step may still fail an `assert` at other sizes. */
                bool may_raise = id == RULE_INVALID_STEP && trace->steps.count == 1;
                if ((i > 0 || at_input[id] || may_raise) &&
                    could_hold(analysis->spec, id, trace, step)) {
                    note(analysis->arena, suspicions, trace, id, step->site,
                         (Sighting){UNEXPLORED_PART, step->number, NULL});
                }
            }
        }
    }
}

bool sighting_confirm(RuleRun *run, const Suspicion *suspicion, int step, Remark *remark) {
    const Trace *trace = run->trace;
    const Rule *rule = rule_get(suspicion->rule);
    if (rule_raises(suspicion->rule)) {
        if (remark && trace->raised) {
            *remark = trace->raised->remark;
        }
        return trace->raised && (RuleId)trace->raised->kind == suspicion->rule &&
               (size_t)step == trace->steps.count;
    }
    if ((size_t)step >= trace->steps.count) {
        return false;
    }
    if (span_equal(suspicion->site.span, run->spec->stitch.margin_span)) {
        return margin_describe_holes(run, remark ? remark : &(Remark){0});
    }
    const Step *at = trace->steps.items[step];
    if (rule->holds) {
        Sym condition = applies(rule, trace, at) ? rule->holds(run, at) : NULL;
        if (!condition || path_find(run->path, condition, NULL) != ANSWER_YES) {
            return false;
        }
    }
    if (remark) {
        *remark = rule->holds ? rule->describe(run, at) : discarded_remark(run, &suspicion->site);
    }
    return true;
}
