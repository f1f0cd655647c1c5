#include "analyzer/rules/sighting.h"

#include "analyzer/rules/discarded.h"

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

static bool could_hold(RuleId id, const Trace *trace, const Step *step) {
    const Rule *rule = rule_get(id);
    if (rule->best_effort || !(rule->holds || rule_raises(id)) || !applies(rule, trace, step)) {
        return false;
    }
    return step->number == 0 ? id == RULE_OVER_BUDGET || id == RULE_SIZE_OVERFLOW || rule->last_only
                             : !(rule->needs_copy && step->traits & TRAIT_NEVER_COPIES);
}

void sightings_assume_worst(Arena *arena, const Trace *trace, Suspicions *suspicions) {
    for (size_t i = 0; i < trace->steps.count; i++) {
        const Step *step = trace->steps.items[i];
        for (RuleId id = 0; id < RULE_COUNT; id++) {
            if (could_hold(id, trace, step)) {
                note(arena, suspicions, trace, id, step->site,
                     (Sighting){SIZE_MAX, step->number, NULL});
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
