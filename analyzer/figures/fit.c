#include "analyzer/figures/fit.h"

#include "analyzer/sym/print.h"
#include "analyzer/sym/reduce.h"

enum {
    NEARBY_EACH_WAY = 4,
    LISTED_WHOLE = 12,
    MAX_MISSES = 64
};

typedef struct {
    const Finding *finding;
    Sym unclean;
} Obstacle;

typedef struct {
    const Analysis *analysis;
    FitQuestion question;
    Prover *prover;
    Sym size;
    VEC(Obstacle) obstacles;
    Sym unclean;  /* in all the sizes */
    Sym excluded; /* in this size alone; it grows as values turn out not to fit */
    Fit *fit;
} Fitting;

static Fitting start_fitting(const Analysis *analysis, FitQuestion question) {
    Sym nowhere = sym_bool(analysis->program->pool, false);
    Fit *fit = ARENA_NEW(analysis->arena, Fit);
    fit->exact = true;
    return (Fitting){.analysis = analysis,
                     .question = question,
                     .prover = prover_with_limit(analysis->prover, analysis->options.work_limit),
                     .size = analysis->program->sizes.items[question.size].symbol,
                     .unclean = nowhere,
                     .excluded = nowhere,
                     .fit = fit};
}

static void add_obstacle(Fitting *fitting, const Finding *finding, Sym holds) {
    Arena *arena = fitting->analysis->arena;
    Fit *fit = fitting->fit;
    Sym unclean = finding->exact ? holds : sym_bool(sym_pool(holds), true);
    Projection values = reduce_to_size(fitting->prover, unclean, fitting->size);
    VEC_PUSH(arena, fitting->obstacles, (Obstacle){finding, unclean});
    fitting->unclean = sym_or(fitting->unclean, unclean);
    fitting->excluded = sym_or(fitting->excluded, values.condition);
    fit->exact &= finding->exact && values.exact;
    for (size_t i = 0; i < fit->obstacles.count; i++) {
        if (fit->obstacles.items[i] == finding->rule) {
            return;
        }
    }
    VEC_PUSH(arena, fit->obstacles, finding->rule);
}

/* The value nearest to `from` that fits, going up or down. Each is proved before it is given. */
static bool next_value(Fitting *fitting, Wide from, bool upward, int64_t *value) {
    Sym size = fitting->size;
    Sym beyond = upward ? sym_ge_int(size, from) : sym_le_int(size, from);
    for (int misses = 0; misses < MAX_MISSES; misses++) {
        Maximum nearest =
            prover_maximize(fitting->prover, sym_and(beyond, sym_not(fitting->excluded)),
                            upward ? sym_neg(size) : size);
        fitting->fit->exact &= nearest.exact;
        if (!nearest.found) {
            return false;
        }
        *value = (int64_t)sym_evaluate(size, nearest.point);
        Sym here = sym_eq_int(size, *value);
        if (prover_find(fitting->prover, sym_and(here, fitting->unclean), NULL) == ANSWER_NO) {
            return true;
        }
        fitting->excluded = sym_or(fitting->excluded, here);
    }
    fitting->fit->exact = false;
    return false;
}

static size_t list_values(Fitting *fitting, Wide from, bool upward, int64_t *values, size_t most) {
    size_t count = 0;
    while (count < most && next_value(fitting, from, upward, &values[count])) {
        from = (Wide)values[count++] + (upward ? 1 : -1);
    }
    return count;
}

static bool is_exact_description(const Fitting *fitting, Sym form) {
    Prover *prover = fitting->prover;
    SymPool *pool = prover_pool(prover);
    Projection allowed = reduce_to_size(prover, sym_bool(pool, true), fitting->size);
    Sym fits = sym_and(allowed.condition, sym_not(fitting->excluded));
    Prover *unconstrained =
        prover_new(pool, sym_bool(pool, true), fitting->analysis->options.work_limit);
    return allowed.exact &&
           prover_find(unconstrained, sym_select(form, sym_not(fits), fits), NULL) == ANSWER_NO;
}

static void describe(Fitting *fitting, Wide first_gap) {
    Fit *fit = fitting->fit;
    Sym size = fitting->size;
    Sym form = sym_and(sym_ge_int(size, fit->smallest), sym_le_int(size, fit->largest));
    Sym period = sym_int(sym_pool(size), first_gap);
    form = sym_and(form, sym_eq_int(sym_mod(sym_add_int(size, -(Wide)fit->smallest), period), 0));
    if (wide_fits_int64(first_gap) && is_exact_description(fitting, form)) {
        fit->period = (int64_t)first_gap;
    }
    Regions inside = {0};
    Regions outside = {0};
    regions_add(&inside, sym_not(fitting->excluded));
    regions_add(&outside, fitting->excluded);
    Sym condition = reduce_to_readable(fitting->prover, inside, outside);
    fit->condition = condition ? sym_text(condition) : NULL;
}

static void list_nearby(Fitting *fitting, int64_t near) {
    Arena *arena = fitting->analysis->arena;
    int64_t values[NEARBY_EACH_WAY];
    for (size_t i = list_values(fitting, near, false, values, NEARBY_EACH_WAY); i-- > 0;) {
        VEC_PUSH(arena, fitting->fit->nearby, values[i]);
    }
    size_t count = list_values(fitting, (Wide)near + 1, true, values, NEARBY_EACH_WAY);
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(arena, fitting->fit->nearby, values[i]);
    }
}

/* Where every 192nd height fits, the limit is what stops the next of those, not the next height. */
static void find_limits(Fitting *fitting) {
    Fit *fit = fitting->fit;
    Sym size = fitting->size;
    Sym beyond = sym_ge_int(size, (Wide)fit->largest + wide_max(fit->period, 1));
    Maximum next = prover_maximize(fitting->prover, beyond, sym_neg(size));
    if (!next.found) {
        return;
    }
    fit->next = (int64_t)sym_evaluate(size, next.point);
    bool listed[RULE_COUNT] = {false};
    for (size_t i = 0; i < fitting->obstacles.count; i++) {
        Obstacle obstacle = fitting->obstacles.items[i];
        Sym there = sym_and(sym_eq_int(size, fit->next), obstacle.unclean);
        if (!listed[obstacle.finding->rule] &&
            prover_find(fitting->prover, there, NULL) == ANSWER_YES) {
            listed[obstacle.finding->rule] = true;
            VEC_PUSH(fitting->analysis->arena, fit->limits, obstacle.finding);
        }
    }
}

static const Fit *find_values(Fitting *fitting) {
    const Analysis *analysis = fitting->analysis;
    FitQuestion question = fitting->question;
    const FreeSize *size = &analysis->program->sizes.items[question.size];
    Fit *fit = fitting->fit;
    int64_t first[LISTED_WHOLE + 1];
    size_t count = list_values(fitting, size->low, true, first, COUNT_OF(first));
    fit->any = count > 0;
    if (!fit->any) {
        return fit;
    }
    fit->smallest = first[0];
    if (!next_value(fitting, size->high, false, &fit->largest)) {
        fit->largest = first[count - 1];
    }
    if (count > LISTED_WHOLE) {
        int64_t usual = size->has_default ? size->default_value : fit->largest;
        list_nearby(fitting, question.has_near ? question.near : usual);
    }
    for (size_t i = 0; i < count && count <= LISTED_WHOLE; i++) {
        VEC_PUSH(analysis->arena, fit->nearby, first[i]);
    }
    fit->nearby_is_all = count <= LISTED_WHOLE && fit->exact;
    if (fit->exact) {
        describe(fitting, count > 1 ? (Wide)first[1] - first[0] : 1);
    }
    find_limits(fitting);
    return fit;
}

const Fit *fit_size(const Analysis *analysis, FitQuestion question) {
    Fitting fitting = start_fitting(analysis, question);
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const Finding *finding = &analysis->findings.items[i];
        if (finding->severity >= question.fail_on && finding->rule != RULE_UNUSED_ALLOW) {
            bool any_size = question.fail_on == SEVERITY_NOTE;
            add_obstacle(&fitting, finding, any_size ? finding->holds : finding->holds_when_large);
        }
    }
    return find_values(&fitting);
}

static void add_budget_obstacles(Fitting *fitting, Findings findings) {
    for (size_t i = 0; i < findings.count; i++) {
        if (findings.items[i].rule == RULE_OVER_BUDGET) {
            add_obstacle(fitting, &findings.items[i], findings.items[i].holds);
        }
    }
}

const Fit *fit_size_in_budget(const Analysis *analysis, FitQuestion question) {
    Fitting fitting = start_fitting(analysis, question);
    add_budget_obstacles(&fitting, analysis->findings);
    add_budget_obstacles(&fitting, analysis->waived);
    /* A run that raises early is in any budget, and says nothing about memory. */
    Sym runs = sym_bool(analysis->program->pool, false);
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        runs = part->trace->raised ? runs : sym_or(runs, part->condition);
    }
    Projection running = reduce_to_size(fitting.prover, runs, fitting.size);
    fitting.excluded = sym_or(fitting.excluded, sym_not(running.condition));
    fitting.fit->exact &= running.exact;
    return find_values(&fitting);
}
