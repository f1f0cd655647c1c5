#include "analyzer/verdicts/trials.h"

enum {
    TRIALS_PER_DOUBT = 4,
    MAX_TRIAL_WORK = 4000, /* steps, which all stay in memory */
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
    for (int round = 0; round < TRIALS_PER_DOUBT && search->work < MAX_TRIAL_WORK; round++) {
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

Trials trials_run(const Analysis *analysis, Regions doubts, Trial *trial, void *context) {
    Search search = {analysis, trial, context, 0, NULL};
    Answer all = ANSWER_NO;
    for (size_t i = 0; i < doubts.count; i++) {
        Answer answer = try_doubt(&search, doubts.items[i]);
        if (answer == ANSWER_YES) {
            return (Trials){answer, search.shown};
        }
        all = answer == ANSWER_NO ? all : answer;
    }
    return (Trials){all, NULL};
}
