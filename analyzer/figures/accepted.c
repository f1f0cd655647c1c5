/*
 * Most code takes every nth value of each size from some value on, but the parts say so in pieces:
 * `H % 2 == 0 and (H // 2) % 2 == 0 and H // 4 >= 1`. So that form is guessed from the least two
 * values and the greatest, and then proved.
 */
#include "analyzer/figures/accepted.h"

#include "analyzer/sym/print.h"
#include "analyzer/sym/reduce.h"

/* The highest value of the objective in any region, where `within` holds. */
static Maximum highest_in(Prover *prover, Regions regions, Sym within, Sym objective) {
    Maximum best = {0};
    for (size_t i = 0; i < regions.count; i++) {
        Sym where = sym_and(regions.items[i], within);
        where = best.found ? sym_and(where, sym_gt_int(objective, best.value)) : where;
        if (prover_find(prover, where, NULL) == ANSWER_YES) {
            Maximum highest = prover_maximize(prover, where, objective);
            best = highest.found ? highest : best;
        }
    }
    return best;
}

static bool is_allowed(Prover *prover, Sym condition) {
    return prover_find(prover, condition, NULL) != ANSWER_NO;
}

/* Bounds that the size's own range implies are left out. */
static Sym guess_for_size(Prover *prover, Regions inside, Sym size) {
    SymPool *pool = prover_pool(prover);
    Sym form = sym_bool(pool, true);
    Wide least = -highest_in(prover, inside, form, sym_neg(size)).value;
    Maximum next = highest_in(prover, inside, sym_gt_int(size, least), sym_neg(size));
    if (!next.found) {
        return is_allowed(prover, sym_ne_int(size, least)) ? sym_eq_int(size, least) : form;
    }
    Wide period = -next.value - least;
    Sym in_step = sym_eq_int(sym_mod(size, sym_int(pool, period)), wide_floor_mod(least, period));
    Wide greatest = highest_in(prover, inside, form, size).value;
    const Sym bounds[] = {in_step, sym_ge_int(size, least), sym_le_int(size, greatest)};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        if (is_allowed(prover, sym_and(form, sym_not(bounds[i])))) {
            form = sym_and(form, bounds[i]);
        }
    }
    return form;
}

static bool is_never(Prover *prover, Regions regions, Sym condition) {
    for (size_t i = 0; i < regions.count; i++) {
        if (is_allowed(prover, sym_and(regions.items[i], condition))) {
            return false;
        }
    }
    return true;
}

const char *accepted_sizes(const Analysis *analysis, int64_t work_limit) {
    const Program *program = analysis->program;
    Regions inside = {0};
    Regions outside = {0};
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        regions_add(part->trace->raised ? &outside : &inside, part->condition);
    }
    if (!sym_is_false(analysis->unexplored)) {
        return NULL;
    }
    if (inside.count == 0 || outside.count == 0) {
        return inside.count > 0 ? "True" : "False";
    }
    Prover *prover = prover_with_limit(analysis->prover, work_limit);
    Sym form = sym_bool(program->pool, true);
    Text text = {.arena = analysis->arena};
    for (size_t i = 0; i < program->sizes.count; i++) {
        Sym size = program->sizes.items[i].symbol;
        Sym own = sym_is_constant(size) ? NULL : guess_for_size(prover, inside, size);
        if (own && !sym_is_true(own)) {
            form = sym_and(form, own);
            text_add_format(&text, "%s%s", text.length > 0 ? " and " : "", sym_text(own));
        }
    }
    if (text.length > 0 && is_never(prover, outside, form) &&
        is_never(prover, inside, sym_not(form))) {
        return text_string(&text);
    }
    form = reduce_to_readable(prover_with_limit(prover, work_limit), inside, outside);
    return form ? sym_text(form) : NULL;
}
