#include "analyzer/rules/trials.h"

enum {
    TRIALS_PER_DOUBT = 4,
    MAX_TRIAL_WORK = 20000, /* steps, which all stay in memory */
    WORK_PER_TRIAL = 8
};

typedef struct {
    const Analysis *analysis;
    Trial *trial;
    void *context;
    int64_t work;
    const int64_t *shown;
} Search;

static Answer try_at(Search *search, const int64_t *sizes) {
    search->work += WORK_PER_TRIAL;
    Answer answer = search->trial(search->context, sizes, &search->work);
    search->shown = answer == ANSWER_YES ? sizes : search->shown;
    return answer;
}

/* The smallest sizes of a doubt, and then some further and further on, as a fault may need room. */
static Answer try_doubt(Search *search, Sym doubt) {
    const Analysis *analysis = search->analysis;
    const Program *program = analysis->program;
    Prover *prover = prover_for_extras(analysis->prover);
    Sym *order = ARENA_ARRAY(analysis->arena, Sym, program->sizes.count);
    for (size_t i = 0; i < program->sizes.count; i++) {
        order[i] = program->sizes.items[i].symbol;
    }
    bool is_whole = true;
    for (int round = 0; round < TRIALS_PER_DOUBT && search->work < MAX_TRIAL_WORK / 2; round++) {
        Point point;
        Answer found = prover_find_smallest(prover, doubt, order, program->sizes.count, &point);
        if (found != ANSWER_YES) {
            return found == ANSWER_NO && is_whole ? ANSWER_NO : ANSWER_UNKNOWN;
        }
        const int64_t *sizes = analysis_sizes_at(analysis, point);
        Answer answer = try_at(search, sizes);
        if (answer == ANSWER_YES) {
            return answer;
        }
        is_whole &= answer == ANSWER_NO && round == 0;
        Sym further = sym_bool(program->pool, false);
        for (size_t i = 0; i < program->sizes.count; i++) {
            further = sym_or(further, round ? sym_gt_int(order[i], (Wide)sizes[i] * 2)
                                            : sym_ne_int(order[i], sizes[i]));
        }
        doubt = sym_and(doubt, further);
    }
    return ANSWER_UNKNOWN;
}

static Wide last_number(const FreeSize *size, Wide shell) {
    return sym_is_constant(size->symbol) ? 0 : wide_min(shell, free_size_count(size) - 1);
}

static int64_t value_numbered(const FreeSize *size, Wide number) {
    return sym_is_constant(size->symbol) ? (int64_t)sym_value(size->symbol)
                                         : free_size_value(size, number);
}

/* All sizes in which the furthest is at its value number `shell`. */
static Answer try_shell(Search *search, Sym doubt, Wide shell) {
    const Analysis *analysis = search->analysis;
    const FreeSize *free_sizes = analysis->program->sizes.items;
    size_t count = analysis->program->sizes.count;
    Wide *numbers = ARENA_ARRAY(analysis->arena, Wide, count);
    for (size_t carried = 0; carried < count;) {
        int64_t *sizes = ARENA_ARRAY(analysis->arena, int64_t, count);
        bool is_in_shell = false;
        for (size_t i = 0; i < count; i++) {
            sizes[i] = value_numbered(&free_sizes[i], numbers[i]);
            is_in_shell |= numbers[i] == shell;
        }
        if (++search->work > MAX_TRIAL_WORK) {
            return ANSWER_UNKNOWN;
        }
        bool is_wanted =
            is_in_shell && analysis_allows(analysis, sizes) &&
            (sym_has_index(doubt) || sym_evaluate(doubt, analysis_point_at(analysis, sizes)));
        Answer answer = is_wanted ? try_at(search, sizes) : ANSWER_NO;
        if (answer != ANSWER_NO) {
            return answer;
        }
        for (carried = 0; carried < count; carried++) {
            size_t i = count - 1 - carried;
            numbers[i] = numbers[i] < last_number(&free_sizes[i], shell) ? numbers[i] + 1 : 0;
            if (numbers[i]) {
                break;
            }
        }
    }
    return ANSWER_NO;
}

static Trials try_in_order(Search *search, Sym doubt) {
    const Program *program = search->analysis->program;
    const int64_t *reached = NULL;
    for (Wide shell = 0;; shell++) {
        Answer answer = try_shell(search, doubt, shell);
        if (answer != ANSWER_NO) {
            return (Trials){answer, answer == ANSWER_YES ? search->shown : reached};
        }
        int64_t *limits = ARENA_ARRAY(search->analysis->arena, int64_t, program->sizes.count);
        bool is_last = true;
        for (size_t i = 0; i < program->sizes.count; i++) {
            const FreeSize *size = &program->sizes.items[i];
            limits[i] = value_numbered(size, last_number(size, shell));
            is_last &= last_number(size, shell + 1) <= shell;
        }
        if (is_last) {
            return (Trials){ANSWER_NO, NULL};
        }
        reached = limits;
    }
}

Trials trials_run(const Analysis *analysis, Regions doubts, Trial *trial, void *context) {
    Search search = {analysis, trial, context, 0, NULL};
    Sym open = sym_bool(analysis->program->pool, false);
    for (size_t i = 0; i < doubts.count; i++) {
        Answer answer = try_doubt(&search, doubts.items[i]);
        if (answer == ANSWER_YES) {
            return (Trials){answer, search.shown};
        }
        open = answer == ANSWER_NO ? open : sym_or(open, doubts.items[i]);
    }
    return sym_is_false(open) ? (Trials){ANSWER_NO, NULL} : try_in_order(&search, open);
}
