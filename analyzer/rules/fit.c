#include "analyzer/rules/fit.h"

#include "analyzer/sym/print.h"
#include "analyzer/sym/reduce.h"

enum {
    NEARBY_EACH_WAY = 4,
    LISTED_WHOLE = 12,
    MAX_MISSES = 64
};

typedef struct {
    const Analysis *analysis;
    Prover *prover;
    Sym size;
    Sym unclean;  /* in all the sizes */
    Sym excluded; /* in this size alone; it grows as values turn out not to fit */
    Fit *fit;
} Fitting;

static void gather_obstacles(Fitting *fitting, Severity fail_on) {
    const Analysis *analysis = fitting->analysis;
    bool listed[RULE_COUNT] = {false};
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const Finding *finding = &analysis->findings.items[i];
        if (finding->severity < fail_on || finding->rule == RULE_UNUSED_ALLOW) {
            continue;
        }
        Sym holds = fail_on == SEVERITY_NOTE ? finding->holds : finding->holds_when_large;
        Sym unclean = finding->exact ? holds : sym_bool(analysis->program->pool, true);
        Projection values = reduce_to_size(fitting->prover, unclean, fitting->size);
        fitting->unclean = sym_or(fitting->unclean, unclean);
        fitting->excluded = sym_or(fitting->excluded, values.condition);
        fitting->fit->exact &= finding->exact && values.exact;
        if (!listed[finding->rule]) {
            listed[finding->rule] = true;
            VEC_PUSH(analysis->arena, fitting->fit->obstacles, finding->rule);
        }
    }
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

const Fit *fit_size(const Analysis *analysis, FitQuestion question) {
    const FreeSize *size = &analysis->program->sizes.items[question.size];
    Sym nowhere = sym_bool(analysis->program->pool, false);
    Fit *fit = ARENA_NEW(analysis->arena, Fit);
    fit->exact = true;
    Fitting fitting = {
        analysis,     prover_with_limit(analysis->prover, analysis->options.work_limit),
        size->symbol, nowhere,
        nowhere,      fit};
    gather_obstacles(&fitting, question.fail_on);
    int64_t first[LISTED_WHOLE + 1];
    size_t count = list_values(&fitting, size->low, true, first, COUNT_OF(first));
    fit->any = count > 0;
    if (!fit->any) {
        return fit;
    }
    fit->smallest = first[0];
    if (!next_value(&fitting, size->high, false, &fit->largest)) {
        fit->largest = first[count - 1];
    }
    if (count > LISTED_WHOLE) {
        int64_t usual = size->has_default ? size->default_value : fit->largest;
        list_nearby(&fitting, question.has_near ? question.near : usual);
    }
    for (size_t i = 0; i < count && count <= LISTED_WHOLE; i++) {
        VEC_PUSH(analysis->arena, fit->nearby, first[i]);
    }
    fit->nearby_is_all = count <= LISTED_WHOLE && fit->exact;
    if (fit->exact) {
        describe(&fitting, count > 1 ? (Wide)first[1] - first[0] : 1);
    }
    return fit;
}
