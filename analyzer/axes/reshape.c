/*
 * Follows the axes through a reshape. Old and new axes fall into groups with as many elements. In a
 * group, the old factors are joined where they put a line back together, and are then dealt out to
 * the new axes from the fastest up, cutting a factor where an axis ends inside it.
 */
#include "analyzer/axes/axes.h"
#include "analyzer/index/route.h"

typedef struct {
    Meanings *meanings;
    const Step *step;
    uint32_t inferred;
    const Shape *to;
    Axes before, after;
} Reshape;

static bool continues(const Meanings *meanings, Factor outer, Factor inner) {
    return outer.line == inner.line && !inner.outermost &&
           sizes_equal(meanings, outer.stride, sym_mul(inner.stride, inner.size));
}

static Factor joined(Factor outer, Factor inner) {
    Factor both = outer;
    both.size = sym_mul(outer.size, inner.size);
    both.stride = inner.stride;
    if (outer.window != inner.window || outer.role != inner.role) {
        bool undoes_cut = outer.window && outer.window == inner.window;
        both.role = undoes_cut ? outer.window->whole.role : ROLE_NONE;
        both.window = undoes_cut ? outer.window->whole.window : NULL;
    }
    return both;
}

static bool is_whole_again(const Meanings *meanings, Factor factor) {
    return factor.line->kind == LINE_RECUT && factor_is_whole(factor) &&
           sizes_equal(meanings, factor.size, factor.line->extent);
}

static Factors join_factors(const Meanings *meanings, Factors factors) {
    Arena *arena = meanings->arena;
    Factors result = {0}, pending = {0}; /* `pending` is a stack, with the slowest on top */
    for (size_t i = factors.count; i-- > 0;) {
        VEC_PUSH(arena, pending, factors.items[i]);
    }
    while (pending.count > 0) {
        Factor factor = pending.items[--pending.count];
        if (result.count > 0 && continues(meanings, result.items[result.count - 1], factor)) {
            factor = joined(result.items[--result.count], factor);
        }
        if (!is_whole_again(meanings, factor)) {
            VEC_PUSH(arena, result, factor);
            continue;
        }
        factor.line->restored = true;
        for (size_t i = factor.line->parts.count; i-- > 0;) {
            VEC_PUSH(arena, pending, factor.line->parts.items[i]);
        }
    }
    return result;
}

static Factors copy_factors(Arena *arena, Factors factors, size_t first, size_t end) {
    Factors copy = {0};
    for (size_t i = first; i < end; i++) {
        VEC_PUSH(arena, copy, factors.items[i]);
    }
    return copy;
}

/* Moves `size` elements' worth of factors from the end of `rest` to `axis`, if they divide so. */
static bool deal_axis(const Meanings *meanings, Regrouping *group, Factors *rest, Sym size,
                      Factors *axis) {
    Arena *arena = meanings->arena;
    for (size_t next = rest->count; next-- > 0;) {
        Factor factor = rest->items[next];
        if (sizes_equal(meanings, factor.size, size)) {
            *axis = copy_factors(arena, *rest, next, rest->count);
            rest->count = next;
            return true;
        }
        Sym outer_size = sizes_quotient(meanings, factor.size, size);
        if (outer_size) {
            *axis = copy_factors(arena, *rest, next, rest->count);
            factor_split(factor, outer_size, size, &rest->items[next], &axis->items[0]);
            rest->count = next + 1;
            VEC_PUSH(arena, group->split, factor);
            return true;
        }
        Sym missing = sizes_quotient(meanings, size, factor.size);
        if (!missing) {
            group->uneven = sym_and(sym_ne_int(sym_mod(size, factor.size), 0),
                                    sym_ne_int(sym_mod(factor.size, size), 0));
            return false;
        }
        size = missing;
    }
    return false;
}

/* Gives the axes up to `last` a piece each of what is left, taken as one line. */
static void deal_recut(const Meanings *meanings, Regrouping *group, Factors rest, const Sym *sizes,
                       int last) {
    SymPool *pool = path_pool(meanings->path);
    Factor left =
        factor_of_parts(meanings->arena, LINE_RECUT, rest, sym_product(pool, sizes, last + 1));
    group->recut = left.line;
    for (int i = last; i > 0; i--) {
        if (!sym_is_int(sizes[i], 1)) {
            Factor piece;
            factor_split(left, sym_product(pool, sizes, i), sizes[i], &left, &piece);
            group->to.axis[i] = factors_of_one(meanings->arena, piece);
        }
    }
    group->to.axis[0] = factors_of_one(meanings->arena, left);
}

static void deal(const Meanings *meanings, Regrouping *group, const Sym *sizes) {
    Factors rest = copy_factors(meanings->arena, group->factors, 0, group->factors.count);
    for (int i = group->to.rank - 1; i > 0; i--) {
        if (!sym_is_int(sizes[i], 1) &&
            !deal_axis(meanings, group, &rest, sizes[i], &group->to.axis[i])) {
            deal_recut(meanings, group, rest, sizes, i);
            return;
        }
    }
    group->to.axis[0] = rest;
}

static size_t count_insides(Factors factors) {
    size_t count = 0;
    for (size_t i = 0; i < factors.count; i++) {
        count += factors.items[i].role == ROLE_INSIDE;
    }
    return count;
}

/* Whether one axis, of which a window's inside is a part, is cut with no regard to that window. */
static bool cuts_features(const Regrouping *group) {
    if (group->from.rank != 1 || group->factors.count < 2) {
        return false;
    }
    bool cuts = factors_have_role(group->split, ROLE_INSIDE);
    for (int i = 0; i < group->to.rank; i++) {
        size_t insides = count_insides(group->to.axis[i]);
        cuts |=
            group->to.axis[i].count > 1 && insides > 0 && insides < count_insides(group->factors);
    }
    return cuts;
}

/* A token that is cut into heads or groups is a vector of features now, and no longer a window. */
static void forget_insides(Axes axes) {
    for (int i = 0; i < axes.rank; i++) {
        for (size_t k = 0; k < axes.axis[i].count; k++) {
            Factor *factor = &axes.axis[i].items[k];
            if (factor->role == ROLE_INSIDE) {
                factor->role = ROLE_NONE;
                factor->window = NULL;
            }
        }
    }
}

static void regroup(const Reshape *reshape, AxisGroup axes) {
    Meanings *meanings = reshape->meanings;
    Regrouping group = {
        .step = reshape->step,
        .inferred = reshape->inferred,
        .from = {axes.from_end - axes.from_start, reshape->before.axis + axes.from_start},
        .to = {axes.to_end - axes.to_start, reshape->after.axis + axes.to_start},
        .result = reshape->after,
    };
    if (group.from.rank == 0 || group.to.rank == 0) {
        return;
    }
    if (group.from.rank == 1 && group.to.rank == 1) {
        group.to.axis[0] = group.from.axis[0];
        return;
    }
    group.factors = join_factors(meanings, axes_factors(meanings->arena, group.from));
    deal(meanings, &group, reshape->to->sizes + axes.to_start);
    if (cuts_features(&group)) {
        forget_insides(group.to);
    }
    VEC_PUSH(meanings->arena, meanings->regroupings, group);
}

static void simplify_shape(Path *path, Shape *shape) {
    for (int i = 0; i < shape->rank; i++) {
        shape->sizes[i] = path_simplify(path, shape->sizes[i]);
    }
}

Axes follow_reshape(Meanings *meanings, const Step *step, const Move *move, Axes before) {
    Move simple = *move;
    simplify_shape(meanings->path, &simple.from);
    simplify_shape(meanings->path, &simple.to);
    Reshape reshape = {meanings,   step,   move->inferred,
                       &simple.to, before, axes_new(meanings->arena, move->to.rank)};
    if (!sym_is_true(shape_is_empty(path_pool(meanings->path), &simple.to))) {
        AxisGroups groups = reshape_groups(meanings->path, &simple);
        for (int i = 0; i < groups.count; i++) {
            regroup(&reshape, groups.items[i]);
        }
    }
    for (int i = 0; i < move->to.rank; i++) {
        Sym size = simple.to.sizes[i];
        if (reshape.after.axis[i].count == 0 && !sym_is_int(size, 1)) {
            Factor unknown = factor_unknown(meanings->arena, size);
            reshape.after.axis[i] = factors_of_one(meanings->arena, unknown);
        }
    }
    if (step->traits & (TRAIT_REGROUPS | TRAIT_MAY_HIDE_COPY)) {
        recognise_tiles(meanings, step, before, reshape.after);
    }
    return reshape.after;
}
