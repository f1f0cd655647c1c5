/* Cuts a question into parts that share no variable, and solves each part once. */
#include "analyzer/sym/prover.h"

#include "analyzer/sym/algebra/cases.h"
#include "analyzer/sym/node.h"
#include "analyzer/sym/solver/listing.h"

enum {
    CACHE_BUCKETS = 1024,
    RECENT_POINTS = 8,
    HEAVIEST_TRIED = 2000,    /* the weight of a condition at which those points are still tried */
    QUESTIONS_PER_LIMIT = 12, /* no one question may use more than this share of the work */
    MAXIMA_PER_LIMIT = 4,     /* but for a maximum, of which few are asked */
    EXTRAS_PER_LIMIT = 6,     /* of what is left of it */
    ONE_SIZE = 2,             /* the weight of an objective such as -H */
    SHORT_ALLOWANCE = 600,    /* what a search gets before algebra is tried */
    LAST_ALLOWANCE = 40,      /* what a question still gets once the work limit is reached */
    OVERTIME = 100000         /* and what all such questions get together */
};

typedef struct Known {
    Sym condition, objective;
    SearchOutcome outcome;
    int64_t allowance;
    const struct Known *next;
} Known;

/* The last points that were found. Along a model, one question is much like the one before. */
struct Recent {
    Point points[RECENT_POINTS];
    size_t count;
};

struct Prover {
    SymPool *pool;
    Arena *scratch;
    Sym allowed;
    int64_t work_limit, work_done;
    const Known **cache;
    struct Recent *recent;
    Prover *shrinker; /* makes witnesses small, on a limit of its own; NULL until it is needed */
};

Prover *prover_new(SymPool *pool, Sym allowed, int64_t work_limit) {
    Prover *prover = ARENA_NEW(pool->arena, Prover);
    *prover = (Prover){.pool = pool,
                       .scratch = arena_child(pool->arena),
                       .allowed = allowed,
                       .work_limit = work_limit,
                       .recent = ARENA_NEW(pool->arena, struct Recent),
                       .cache = ARENA_ARRAY(pool->arena, const Known *, CACHE_BUCKETS)};
    return prover;
}

SymPool *prover_pool(const Prover *prover) {
    return prover->pool;
}

Sym prover_allowed(const Prover *prover) {
    return prover->allowed;
}

void prover_allow_only(Prover *prover, Sym allowed) {
    prover->allowed = allowed;
    prover->shrinker = NULL;
}

bool prover_spend(Prover *prover, int64_t work) {
    prover->work_done += work;
    return prover->work_done <= prover->work_limit;
}

int64_t prover_work_done(const Prover *prover) {
    return prover->work_done;
}

bool prover_spend_since(Prover *prover, int64_t pool_work) {
    return prover_spend(prover, (prover->pool->work - pool_work) / TERMS_PER_STEP);
}

Prover *prover_with_limit(const Prover *prover, int64_t work_limit) {
    Prover *fresh = arena_copy(prover->pool->arena, prover, sizeof *prover);
    fresh->work_limit = work_limit;
    fresh->work_done = 0;
    fresh->shrinker = NULL;
    return fresh;
}

Prover *prover_for_extras(const Prover *prover) {
    return prover_with_limit(prover, (prover->work_limit - prover->work_done) / EXTRAS_PER_LIMIT);
}

typedef struct {
    Sym condition;
    Sym objective; /* or NULL */
    int share;     /* it may use the work limit divided by this */
    bool wants_point;
} Question;

/* The smallest size is often the lowest of its range, where sampling may find it. */
static SearchOutcome sample_at_best(Prover *prover, Sym condition, Sym objective) {
    Wide best = objective->bounds.high;
    Sym there = sym_and(condition, sym_ge_int(objective, best));
    SearchOutcome outcome = decide_by_cases(prover->scratch, there, SHORT_ALLOWANCE);
    outcome.complete = outcome.found;
    outcome.value = best;
    return outcome;
}

/* A short search; then listing, or algebra and samples; and only then the long search. */
static SearchOutcome search_with_help(Prover *prover, Sym condition, Sym objective,
                                      int64_t allowance) {
    Arena *scratch = prover->scratch;
    if (allowance / 4 < SHORT_ALLOWANCE) {
        return search_for(scratch, condition, objective, allowance);
    }
    /* Only listing can help with a peak, and seldom, so that search is not stopped to start anew.
     */
    bool is_peak = objective && objective->weight != ONE_SIZE;
    SearchOutcome outcome =
        search_for(scratch, condition, objective, is_peak ? allowance : SHORT_ALLOWANCE);
    if (outcome.complete) {
        return outcome;
    }
    int64_t work = outcome.work;
    SearchOutcome listed = list_points(scratch, condition, objective, allowance / 8);
    if (listed.complete || is_peak) {
        outcome = listed.complete ? listed : outcome;
        outcome.work = work + listed.work;
        return outcome;
    }
    outcome = objective ? sample_at_best(prover, condition, objective)
                        : decide_by_cases(scratch, condition, allowance);
    if (!outcome.complete) {
        outcome = search_for(scratch, condition, objective, allowance);
    }
    outcome.work += work;
    return outcome;
}

static Point point_from(Prover *prover, const SearchOutcome *const *outcomes, size_t count) {
    SymPool *pool = prover->pool;
    size_t length = pool->sizes.count ? pool->sizes.items[pool->sizes.count - 1]->number + 1 : 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < outcomes[i]->assignments.count; j++) {
            size_t number = outcomes[i]->assignments.items[j].variable->number;
            length = number >= length ? number + 1 : length;
        }
    }
    int64_t *values = ARENA_ARRAY(pool->arena, int64_t, length);
    for (size_t i = 0; i < pool->sizes.count; i++) {
        Sym size = pool->sizes.items[i];
        values[size->number] = (int64_t)size->bounds.low * size->multiple_of;
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < outcomes[i]->assignments.count; j++) {
            Assignment assignment = outcomes[i]->assignments.items[j];
            values[assignment.variable->number] = assignment.value;
        }
    }
    return (Point){values, length};
}

static bool holds_at_recent_point(const Prover *prover, Sym condition) {
    const struct Recent *recent = prover->recent;
    bool is_tried = !sym_has_index(condition) && condition->weight <= HEAVIEST_TRIED;
    for (size_t i = 0; is_tried && i < recent->count && i < RECENT_POINTS; i++) {
        if (sym_evaluate(condition, recent->points[i])) {
            return true;
        }
    }
    return false;
}

static const SearchOutcome *solve(Prover *prover, Sym condition, Sym objective, Question question) {
    Arena *arena = prover->pool->arena;
    const Known **bucket =
        &prover->cache[(condition->hash + (objective ? objective->hash : 0)) % CACHE_BUCKETS];
    Wide left =
        wide_min(prover->work_limit - prover->work_done, prover->work_limit / question.share);
    int64_t allowance = (int64_t)wide_max(left, LAST_ALLOWANCE);
    for (const Known *known = *bucket; known; known = known->next) {
        if (known->condition == condition && known->objective == objective &&
            (known->outcome.complete || known->allowance >= allowance)) {
            return &known->outcome;
        }
    }
    if (!question.wants_point && !objective && holds_at_recent_point(prover, condition)) {
        static const SearchOutcome SEEN = {.found = true, .complete = true};
        return &SEEN;
    }
    if (prover->work_done - OVERTIME > prover->work_limit) {
        static const SearchOutcome NOT_SEARCHED = {.complete = false};
        return &NOT_SEARCHED;
    }
    Known *known = ARENA_NEW(arena, Known);
    *known = (Known){condition, objective, .allowance = allowance, .next = *bucket};
    known->outcome = search_with_help(prover, condition, objective, allowance);
    prover->work_done += known->outcome.work;
    *bucket = known;
    if (known->outcome.found && !sym_has_index(condition)) {
        const SearchOutcome *found = &known->outcome;
        prover->recent->points[prover->recent->count++ % RECENT_POINTS] =
            point_from(prover, &found, 1);
    }
    return &known->outcome;
}

/* Takes the conjuncts that are linked to these variables out of `left`, and joins them. */
static Sym take_linked(Prover *prover, Syms *left, uint64_t variables) {
    Syms taken = {0};
    for (size_t before = SIZE_MAX; before != taken.count;) {
        before = taken.count;
        size_t kept = 0;
        prover->pool->work += (int64_t)left->count / 8;
        for (size_t i = 0; i < left->count; i++) {
            Sym conjunct = left->items[i];
            if (conjunct->variables & variables) {
                variables |= conjunct->variables;
                VEC_PUSH(prover->scratch, taken, conjunct);
            } else {
                left->items[kept++] = conjunct;
            }
        }
        left->count = kept;
    }
    return sym_junction(prover->pool, SYM_AND, taken.items, taken.count);
}

static Maximum ask(Prover *prover, Question question) {
    Sym objective = question.objective;
    size_t overflows = prover->pool->overflows;
    int64_t pool_work = prover->pool->work;
    Sym whole = sym_and(prover->allowed, question.condition);
    if (sym_is_false(whole)) {
        return (Maximum){.exact = prover->pool->overflows == overflows};
    }
    ArenaMark mark = arena_mark(prover->scratch);
    Syms left = sym_conjuncts(prover->scratch, whole);
    Sym linked = objective ? take_linked(prover, &left, objective->variables) : NULL;
    VEC(const SearchOutcome *) outcomes = {0};
    Maximum result = {.found = true, .exact = true};
    while ((left.count || linked) && (result.found || !result.exact)) {
        bool is_main = left.count == 0;
        Sym part = is_main ? linked : take_linked(prover, &left, left.items[0]->variables);
        const SearchOutcome *outcome = solve(prover, part, is_main ? objective : NULL, question);
        VEC_PUSH(prover->scratch, outcomes, outcome);
        result.found &= outcome->found;
        result.exact = outcome->complete && (result.exact || !outcome->found);
        result.value = outcome->value;
        linked = is_main ? NULL : linked;
    }
    if (result.found && question.wants_point) {
        result.point = point_from(prover, outcomes.items, outcomes.count);
    }
    arena_rewind(prover->scratch, mark);
    prover_spend_since(prover, pool_work);
    return result;
}

Answer prover_find(Prover *prover, Sym condition, Point *found) {
    Sym looser = sym_without_spreads(condition);
    if (looser && prover->work_done < prover->work_limit &&
        prover_find(prover_with_limit(prover, DEFAULT_WORK_LIMIT / 8), looser, NULL) == ANSWER_NO) {
        return ANSWER_NO;
    }
    Maximum result = ask(prover, (Question){condition, NULL, QUESTIONS_PER_LIMIT, found != NULL});
    if (result.found && found) {
        *found = result.point;
    }
    if (result.found) {
        return ANSWER_YES;
    }
    return result.exact ? ANSWER_NO : ANSWER_UNKNOWN;
}

Maximum prover_maximize(Prover *prover, Sym condition, Sym objective) {
    return ask(prover, (Question){condition, objective, MAXIMA_PER_LIMIT, true});
}

/* Any point would do as a witness, so the work of finding a small one must cost no verdict. */
static Maximum shrink(Prover *prover, Sym condition, Sym size) {
    if (!prover->shrinker) {
        prover->shrinker = prover_with_limit(prover, prover->work_limit);
    }
    return ask(prover->shrinker, (Question){condition, sym_neg(size), QUESTIONS_PER_LIMIT, true});
}

Answer prover_find_smallest(Prover *prover, Sym condition, const Sym *order, size_t count,
                            Point *found) {
    Answer answer = prover_find(prover, condition, found);
    for (size_t i = 0; i < count && answer == ANSWER_YES; i++) {
        Wide value = sym_evaluate(order[i], *found);
        if (value > order[i]->bounds.low) {
            Maximum lowest = shrink(prover, condition, order[i]);
            if (lowest.found && -lowest.value < value) {
                value = -lowest.value;
                *found = lowest.point;
            }
        }
        condition = sym_and(condition, sym_eq_int(order[i], value));
    }
    return answer;
}
