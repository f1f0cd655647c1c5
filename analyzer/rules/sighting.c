#include "analyzer/rules/sighting.h"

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
    unsigned moves = 0;
    for (size_t i = 0; rule->moves && i < step->moves.count; i++) {
        moves |= 1U << step->moves.items[i]->kind;
    }
    return (!rule->traits || rule->traits & step->traits) &&
           (!rule->moves || rule->moves & moves) && (is_result || !rule->last_only);
}

RuleRun rule_run_on(const Analysis *analysis, Path *path, const Trace *trace, Error *error) {
    return (RuleRun){.arena = analysis->arena,
                     .program = analysis->program,
                     .spec = analysis->spec,
                     .path = path,
                     .trace = trace,
                     .error = error};
}

static size_t depth_of(const Site *site) {
    return site ? 1 + depth_of(site->caller) : 0;
}

/* Negative if `a` is written before `b`, in the innermost function that both are called from. */
static int compare_sites(const Site *a, const Site *b) {
    size_t a_depth = depth_of(a);
    size_t b_depth = depth_of(b);
    if (a_depth != b_depth) {
        return a_depth > b_depth ? compare_sites(a->caller, b) : compare_sites(a, b->caller);
    }
    int outer = a->caller ? compare_sites(a->caller, b->caller) : 0;
    return outer ? outer : (a->span.start > b->span.start) - (a->span.start < b->span.start);
}

/* A discarded step is not in the chain, so it goes by the number of the step before it. */
static int number_before(const Trace *trace, const Site *site) {
    size_t number = 0;
    while (number + 1 < trace->steps.count &&
           compare_sites(&trace->steps.items[number + 1]->site, site) < 0) {
        number++;
    }
    return (int)number;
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
             (Sighting){part, number_before(trace, &site), certain});
    }
}

static bool could_hold(RuleId id, const Trace *trace, const Step *step) {
    const Rule *rule = rule_get(id);
    if (rule->best_effort || !(rule->holds || rule_raises(id)) || !applies(rule, trace, step)) {
        return false;
    }
    bool needs_copy = rule->by_size || id == RULE_INDEX_OVERFLOW || id == RULE_OVER_BUDGET;
    return step->number == 0 ? id == RULE_OVER_BUDGET || id == RULE_SIZE_OVERFLOW || rule->last_only
                             : !(needs_copy && step->traits & TRAIT_NEVER_COPIES);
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
        *remark = rule->describe(run, at);
    }
    return true;
}

static Remark describe_discarded(RuleRun *run, const Step *step) {
    (void)run;
    (void)step;
    return (Remark){"the result of this step is thrown away",
                    "it returns a new tensor and leaves its operand as it was",
                    "assign the result, as in `x = x.permute(...)`; a block gives what it returns, "
                    "or else `x`"};
}

const Rule DISCARDED_RESULT_RULE = {
    .name = "discarded-result",
    .severity = SEVERITY_WARNING,
    .describe = describe_discarded,
    .summary = "A step stands on a line of its own, so its result is thrown away.",
    .details = "`permute`, `reshape` and their like do not change the tensor that they are called "
               "on. The code that follows still sees the old order, often in a shape that fits.",
    .example =
        "input: {shape: [2, 8, 8]}\nsteps: |\n  x.permute(0, 2, 1)\n  x = x.reshape(2, 64)\n",
    .remedy = "Assign the result, or delete the line.",
};
