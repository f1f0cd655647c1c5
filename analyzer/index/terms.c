#include "analyzer/index/terms.h"

#include <math.h>

#include "analyzer/graph/resize.h"
#include "analyzer/index/picks.h"
#include "analyzer/index/pieces.h"
#include "analyzer/numbers/promote.h"
#include "analyzer/numbers/ranges.h"

enum {
    EXACT_PLACES = 1 << 22 /* up to which a float holds a place and its half */
};

static bool combines(const Move *move) {
    return move->kind == MOVE_REDUCE || move_interpolates(move);
}

/* 0 if the number depends on the sizes. */
static Wide term_count(const Nest *nest, const Move *move) {
    Wide count = move->kind == MOVE_REDUCE ? 1 : 2;
    for (int axis = 0; move->kind == MOVE_REDUCE && axis < move->from.rank; axis++) {
        if (move->reduce.axes >> axis & 1) {
            Sym size = path_simplify(nest->path, move->from.sizes[axis]);
            count = wide_mul(count, sym_is_constant(size) ? sym_value(size) : 0);
        }
    }
    return count;
}

static const char *obstacle(const Nest *nest, const Link *link, Wide terms_so_far) {
    const Move *move = link->move;
    bool reduces = move->kind == MOVE_REDUCE;
    if (reduces && move->reduce.kind != REDUCE_SUM && move->reduce.kind != REDUCE_MEAN) {
        return "it combines many elements into one, and is no sum or mean";
    }
    if (dtype_kind(link->dtype) == NUMBER_COMPLEX ||
        (reduces && dtype_kind(move->reduce.from) == NUMBER_COMPLEX)) {
        return "it combines complex elements";
    }
    if (term_count(nest, move) == 0) {
        return "it combines the elements of an axis that is empty or has no fixed size";
    }
    if (wide_mul(terms_so_far, term_count(nest, move)) > MAX_TERMS) {
        return str_format(nest->arena, "it combines more than %d elements into one", MAX_TERMS);
    }
    return NULL;
}

void walk_meet_change(Walk *walk, ValueChange change) {
    Nest *nest = walk->nest;
    if (change.operation != VALUE_CAST || change.from != change.to) {
        const ValueChange *kept = arena_copy(nest->arena, &change, sizeof change);
        VEC_PUSH(nest->arena, walk->changes, (WalkChange){kept, form_int(nest, 0)});
    }
}

WalkTree *tree_add_term(WalkTree *tree) {
    WalkTree term = {.walk = {.nest = tree->walk.nest, .options = tree->walk.options}};
    for (int axis = 0; axis < MAX_RANK; axis++) {
        term.walk.at[axis] = tree->walk.at[axis];
    }
    term.walk.half = tree->walk.half;
    term.walk.turn = tree->walk.turn;
    VEC_PUSH(tree->walk.nest->arena, tree->terms, term);
    return &tree->terms.items[tree->terms.count - 1];
}

/* The libraries add 16-bit floats up in float32, and divide the sum for a mean. */
static void fork_at_sum(WalkTree *tree, const Link *link) {
    const Move *move = link->move;
    Nest *nest = tree->walk.nest;
    DType to = move->reduce.to;
    int64_t count = (int64_t)term_count(nest, move);
    bool is_mean = move->reduce.kind == REDUCE_MEAN;
    tree->dtype = dtype_is_inexact(to) && dtype_size(to) == 2 ? DTYPE_FLOAT32 : to;
    /* A mean that is asked for in integers is NumPy's, which cuts the quotient's fraction off. */
    DType divided = is_mean && !dtype_is_inexact(to) ? DTYPE_FLOAT64 : tree->dtype;
    walk_meet_change(&tree->walk, (ValueChange){.from = divided, .to = to});
    if (is_mean) {
        walk_meet_change(&tree->walk,
                         (ValueChange){.operation = VALUE_DIVIDE,
                                       .from = tree->dtype,
                                       .to = divided,
                                       .number = {.integer = count, .real = (double)count}});
    }
    for (int64_t number = 0; number < count; number++) {
        Walk *term = &tree_add_term(tree)->walk;
        walk_meet_change(term, (ValueChange){.from = to, .to = tree->dtype});
        walk_meet_change(term, (ValueChange){.from = move->reduce.from, .to = to});
        Wide rest = number;
        for (int axis = move->from.rank; axis-- > 0;) {
            if (move->reduce.axes >> axis & 1) {
                Wide size = sym_value(path_simplify(nest->path, move->from.sizes[axis]));
                term->at[axis] = form_int(nest, rest % size);
                rest /= size;
            }
        }
    }
}

static void fork_at_resize(WalkTree *tree, const Link *link) {
    const Move *move = link->move;
    Nest *nest = tree->walk.nest;
    tree->dtype = link->dtype;
    tree->resize = move;
    tree->position = tree->walk.at[move->axis];
    Form lower = form_pick(nest, move, tree->position);
    Sym length = path_simplify(nest->path, move->from.sizes[move->axis]);
    tree_add_term(tree)->walk.at[move->axis] = lower;
    tree_add_term(tree)->walk.at[move->axis] =
        form_remap(nest, REMAP_CLAMP, form_shift(lower, sym_int(nest->pool, 1)), length, false);
}

/*
 * With an odd whole scale, as from 1920 to 640, each place is an element of the source, and its
 * neighbour has no weight. That leaves the element as it is, if none is negative or not finite.
 */
static bool hits_elements(const Nest *nest, const Link *link, const Step *input) {
    const Move *move = link->move;
    if (move->kind != MOVE_RESIZE || move->resize.mode != RESIZE_LINEAR ||
        !sym_is_int(move->resize.denominator, 1) || !sym_is_constant(move->resize.numerator) ||
        sym_value(move->resize.numerator) % 2 == 0 ||
        sym_bounds(move->from.sizes[move->axis]).high > EXACT_PLACES ||
        dtype_is_inexact(input->tensor.dtype)) {
        return false;
    }
    ValueRange range = value_range_of(nest->arena, link->step->previous);
    return range.low >= 0 && !signbit(range.low) && isfinite(range.high);
}

static bool fork_at(Forking *forking, WalkTree *tree, const Link *link, Route before) {
    Wide terms = forking->terms;
    forking->why = (NotAGather){link->step, obstacle(tree->walk.nest, link, terms)};
    if (forking->why.reason) {
        return false;
    }
    (link->move->kind == MOVE_REDUCE ? fork_at_sum : fork_at_resize)(tree, link);
    forking->terms *= (Wide)tree->terms.count;
    for (size_t i = 0; i < tree->terms.count; i++) {
        if (!tree_walk_back(forking, &tree->terms.items[i], before)) {
            return false;
        }
    }
    forking->terms = terms;
    return true;
}

bool tree_walk_back(Forking *forking, WalkTree *tree, Route route) {
    size_t start = route.count;
    for (; start > 0; start--) {
        const Link *link = &route.links[start - 1];
        forking->resizes |= link->move->kind == MOVE_RESIZE;
        if (combines(link->move) || (forking->input && link_has_pieces(link))) {
            break;
        }
    }
    if (!walk_back(&tree->walk, route_part(route, start, route.count))) {
        forking->why = tree->walk.failure;
        return false;
    }
    if (start == 0 || tree->walk.reads_nothing) {
        return true;
    }
    const Link *link = &route.links[start - 1];
    if (forking->input && link_has_pieces(link)) {
        return follow_pieces(forking, tree, link, route_part(route, 0, start - 1));
    }
    if (hits_elements(tree->walk.nest, link, forking->input ? forking->input : route.input)) {
        Nest *nest = tree->walk.nest;
        Sym scale = link->move->resize.numerator;
        Form *at = &tree->walk.at[link->move->axis];
        *at = form_add_scaled(nest, form_int(nest, sym_value(scale) / 2), *at, scale);
        return tree_walk_back(forking, tree, route_part(route, 0, start - 1));
    }
    return fork_at(forking, tree, link, route_part(route, 0, start - 1));
}
