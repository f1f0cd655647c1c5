/*
 * Finds a short condition that tells two sets of sizes apart, as logic minimisers do: take a point
 * that is not yet covered, list the comparisons true there, and leave out each one that is not
 * needed to stay clear of the other set.
 */
#include <stdlib.h>
#include <string.h>

#include "analyzer/sym/node.h"
#include "analyzer/sym/print.h"
#include "analyzer/sym/reduce.h"

enum {
    MAX_ALTERNATIVES = 5,
    MAX_LENGTH = 160,
    READABLE_WORK = 4000,      /* for one condition */
    ALL_READABLE_WORK = 300000 /* and for all of a pool's */
};

typedef struct {
    Arena *arena;
    Prover *prover;
    Regions inside, outside;
    VEC(Point) outside_points;
    int64_t questions;
    int64_t pool_work; /* at the start */
} Cover;

void regions_add(Regions *regions, Sym region) {
    if (!sym_is_false(region)) {
        VEC_PUSH(sym_arena(region), *regions, region);
    }
}

static void gather_true_comparisons(Arena *arena, Sym condition, Point point, Syms *found) {
    if (condition->kind != SYM_AND && condition->kind != SYM_OR) {
        VEC_PUSH(arena, *found, condition);
        return;
    }
    for (size_t i = 0; i < condition->operand_count; i++) {
        if (sym_evaluate(condition->operands[i], point)) {
            gather_true_comparisons(arena, condition->operands[i], point, found);
            if (condition->kind == SYM_OR) {
                return;
            }
        }
    }
}

/* The prover counts its searches. This adds the arithmetic, and the questions that it had cached.
 */
static int64_t work_done(const Cover *cover) {
    int64_t arithmetic = sym_pool_work(prover_pool(cover->prover)) - cover->pool_work;
    return prover_work_done(cover->prover) + cover->questions + arithmetic / TERMS_PER_STEP;
}

static bool has_work_left(const Cover *cover) {
    return work_done(cover) <= READABLE_WORK;
}

/* Looks for a point of the regions at which the condition holds. */
static Answer meets(Cover *cover, Regions regions, Sym condition, Point *found, Sym *region) {
    for (size_t i = 0; i < regions.count; i++) {
        *region = regions.items[i];
        Sym both = sym_and(*region, condition);
        cover->questions += !sym_is_false(both);
        if (!has_work_left(cover)) {
            return ANSWER_UNKNOWN;
        }
        Answer answer = prover_find(cover->prover, both, found);
        if (answer != ANSWER_NO) {
            return answer;
        }
    }
    return ANSWER_NO;
}

static bool stays_inside(Cover *cover, Sym condition) {
    condition->pool->work += (int64_t)(cover->outside_points.count * condition->weight / 8);
    for (size_t i = 0; i < cover->outside_points.count; i++) {
        if (sym_evaluate(condition, cover->outside_points.items[i])) {
            return false;
        }
    }
    Point point;
    Sym region;
    Answer answer = meets(cover, cover->outside, condition, &point, &region);
    if (answer == ANSWER_YES) {
        VEC_PUSH(cover->arena, cover->outside_points, point);
    }
    return answer == ANSWER_NO;
}

static bool covers_inside(Cover *cover, Sym condition) {
    Sym region;
    return meets(cover, cover->inside, sym_not(condition), NULL, &region) == ANSWER_NO;
}

static int heaviest_first(const void *left, const void *right) {
    Sym a = *(const Sym *)left;
    Sym b = *(const Sym *)right;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : (a->id < b->id) - (a->id > b->id);
}

/* Joins the operands, without those that the test can do without. */
static Sym thin_out(Cover *cover, SymKind kind, Syms operands, bool (*suffices)(Cover *, Sym)) {
    SymPool *pool = prover_pool(cover->prover);
    if (operands.count > 1) {
        qsort(operands.items, operands.count, sizeof(Sym), heaviest_first);
    }
    for (size_t i = 0; i < operands.count && has_work_left(cover); i++) {
        Sym operand = operands.items[i];
        operands.items[i] = sym_bool(pool, kind == SYM_AND);
        if (!suffices(cover, sym_junction(pool, kind, operands.items, operands.count))) {
            operands.items[i] = operand;
        }
    }
    return sym_junction(pool, kind, operands.items, operands.count);
}

/* T >= 400 and T != 400 is T >= 401. */
static Sym with_one_sided(Cover *cover, Sym alternative, Point point) {
    Syms comparisons = sym_conjuncts(cover->arena, alternative);
    for (size_t i = 0; i < comparisons.count && comparisons.count > 1; i++) {
        if (comparisons.items[i]->kind == SYM_NONZERO) {
            Sym difference = comparisons.items[i]->operands[0];
            comparisons.items[i] = sym_evaluate(difference, point) > 0 ? sym_gt_int(difference, 0)
                                                                       : sym_lt_int(difference, 0);
            Sym shorter = thin_out(cover, SYM_AND, comparisons, stays_inside);
            bool is_as_wide = shorter->weight < alternative->weight &&
                              prover_find(cover->prover, sym_and(alternative, sym_not(shorter)),
                                          NULL) == ANSWER_NO;
            return is_as_wide ? shorter : alternative;
        }
    }
    return alternative;
}

static Sym cover_inside(Cover *cover) {
    Syms alternatives = {0};
    Sym covered = sym_bool(prover_pool(cover->prover), false);
    Point point;
    Sym region;
    for (Answer answer;
         (answer = meets(cover, cover->inside, sym_not(covered), &point, &region)) != ANSWER_NO;) {
        if (answer == ANSWER_UNKNOWN || alternatives.count == MAX_ALTERNATIVES) {
            return NULL;
        }
        Syms comparisons = {0};
        gather_true_comparisons(cover->arena, region, point, &comparisons);
        Sym alternative =
            with_one_sided(cover, thin_out(cover, SYM_AND, comparisons, stays_inside), point);
        VEC_PUSH(cover->arena, alternatives, alternative);
        covered = sym_or(covered, alternative);
    }
    return alternatives.count > 1 ? thin_out(cover, SYM_OR, alternatives, covers_inside) : covered;
}

static Sym cover_of(Prover *prover, Regions inside, Regions outside) {
    SymPool *pool = prover_pool(prover);
    if (pool->readable_work > ALL_READABLE_WORK) {
        return NULL;
    }
    Cover cover = {.arena = pool->arena,
                   .prover = prover_with_limit(prover, READABLE_WORK),
                   .inside = inside,
                   .outside = outside,
                   .pool_work = sym_pool_work(pool)};
    Sym condition = cover_inside(&cover);
    pool->readable_work += work_done(&cover);
    return condition;
}

Sym reduce_to_readable(Prover *prover, Regions inside, Regions outside) {
    if (inside.count == 0 || outside.count == 0) {
        return sym_bool(prover_pool(prover), inside.count > 0);
    }
    Sym best = cover_of(prover, inside, outside);
    if (!best || best->kind == SYM_OR) {
        Sym opposite = cover_of(prover, outside, inside);
        best = opposite && (!best || opposite->weight < best->weight) ? sym_not(opposite) : best;
    }
    return best && best->weight <= MAX_LENGTH && strlen(sym_text(best)) <= MAX_LENGTH ? best : NULL;
}
