#include "analyzer/figures/formulas.h"

#include "analyzer/sym/print.h"
#include "analyzer/sym/reduce.h"

enum {
    MAX_CANDIDATES = 6,
    FORMULA_WORK = 20000
};

typedef struct {
    const Analysis *analysis;
    Prover *prover;
    Point *samples; /* one in each part */
} FormulaSearch;

/* The condition under which two steps have the same figures, or NULL if they never do. */
static Sym agreement(const Step *a, const Step *b) {
    const Tensor *s = &a->tensor;
    const Tensor *t = &b->tensor;
    if (s->shape.rank != t->shape.rank) {
        return NULL;
    }
    Sym agree = sym_eq(a->bytes, b->bytes);
    for (int axis = 0; axis < s->shape.rank; axis++) {
        Sym size = s->shape.sizes[axis];
        if (size != t->shape.sizes[axis]) {
            agree = sym_and(agree, sym_eq(size, t->shape.sizes[axis]));
        }
        if (s->strides[axis] != t->strides[axis]) {
            agree = sym_and(
                agree, sym_or(sym_le_int(size, 1), sym_eq(s->strides[axis], t->strides[axis])));
        }
    }
    return agree;
}

static const Step *step_of(const FormulaSearch *survey, size_t part, int number) {
    const Trace *trace = survey->analysis->parts.items[part].trace;
    return (size_t)number < trace->steps.count && !trace->steps.items[number]->turn
               ? trace->steps.items[number]
               : NULL;
}

static bool holds_in(const FormulaSearch *survey, const Step *formulas, size_t part) {
    const Step *own = step_of(survey, part, formulas->number);
    Sym agree = own ? agreement(formulas, own) : NULL;
    if (!agree || sym_is_constant(agree) || !sym_evaluate(agree, survey->samples[part])) {
        return agree && sym_is_true(agree);
    }
    Sym differs = sym_and(survey->analysis->parts.items[part].condition, sym_not(agree));
    return prover_find(survey->prover, differs, NULL) == ANSWER_NO;
}

typedef struct {
    const Step *step;
    Regions inside, outside;
} Reach;

static Reach reach_of(const FormulaSearch *survey, const Step *formulas) {
    Reach reach = {.step = formulas};
    regions_add(&reach.outside, survey->analysis->unexplored);
    for (size_t i = 0; i < survey->analysis->parts.count; i++) {
        const Part *part = &survey->analysis->parts.items[i];
        if (step_of(survey, i, formulas->number) || !part->trace->raised) {
            regions_add(holds_in(survey, formulas, i) ? &reach.inside : &reach.outside,
                        part->condition);
        }
    }
    return reach;
}

/* The part shown may be a special case, such as N == 1, of formulas that another part has. */
static Reach widest_reach(const FormulaSearch *survey, size_t shown, int number) {
    Reach best = reach_of(survey, step_of(survey, shown, number));
    int candidates = 0;
    for (size_t i = survey->analysis->parts.count;
         i-- > 0 && best.outside.count && candidates < MAX_CANDIDATES;) {
        const Step *other = step_of(survey, i, number);
        if (other && !holds_in(survey, best.step, i) && holds_in(survey, other, shown)) {
            Reach reach = reach_of(survey, other);
            best = reach.inside.count > best.inside.count ? reach : best;
            candidates++;
        }
    }
    return best;
}

static StepFormulas in_words(Arena *arena, const Step *step, Sym where) {
    size_t rank = (size_t)step->tensor.shape.rank;
    StepFormulas formulas = {sym_text(where), ARENA_ARRAY(arena, const char *, rank),
                             ARENA_ARRAY(arena, const char *, rank), sym_text(step->bytes)};
    for (size_t axis = 0; axis < rank; axis++) {
        formulas.shape[axis] = sym_text(step->tensor.shape.sizes[axis]);
        formulas.strides[axis] = sym_text(step->tensor.strides[axis]);
    }
    return formulas;
}

const StepFormulas *formulas_of(const Analysis *analysis, const int64_t *sizes,
                                const Trace *shown) {
    Arena *arena = analysis->arena;
    FormulaSearch survey = {analysis, prover_with_limit(analysis->prover, FORMULA_WORK),
                            ARENA_ARRAY(arena, Point, analysis->parts.count)};
    for (size_t i = 0; i < analysis->parts.count; i++) {
        prover_find(survey.prover, analysis->parts.items[i].condition, &survey.samples[i]);
    }
    Point point = analysis_point_at(analysis, sizes);
    const Part *part = analysis_part_at(analysis, point);
    bool is_explored = part && !sym_evaluate(analysis->unexplored, point);
    StepFormulas *formulas = ARENA_ARRAY(arena, StepFormulas, shown->steps.count);
    for (size_t i = 0; i < shown->steps.count; i++) {
        /* Steps of a loop have formulas only in its turn. */
        bool is_in_loop =
            is_explored && part->trace->graph->has_summary && i > 0 &&
            (part->trace->steps.count != shown->steps.count || part->trace->steps.items[i]->turn);
        if (!is_explored || is_in_loop || i >= part->trace->steps.count) {
            formulas[i] = in_words(arena, shown->steps.items[i], analysis_just_at(analysis, sizes));
            continue;
        }
        Reach reach = widest_reach(&survey, (size_t)(part - analysis->parts.items), (int)i);
        Sym where = reduce_to_readable(survey.prover, reach.inside, reach.outside);
        formulas[i] = in_words(arena, reach.step, where ? where : part->condition);
    }
    return formulas;
}
