/*
 * Each piece is followed back, through slices and permutes alone, to the last tensor that all come
 * from. On each of its axes a piece then reads `common + slope * q + start`, where q is the place
 * along the joined axis and `common` is in the other axes. If `common` is the same for all, there
 * are two patterns:
 *
 * - A grid. The pieces are equally long, and their starts are a sum over the digits of their
 * number. `cat([x[0::2, 0::2], x[1::2, 0::2], x[0::2, 1::2], x[1::2, 1::2]], -1)` has two digits of
 * 2, which each add 1 to one axis, so it is a reshape and a permute. Starts with no such rule, as
 * of five crops, come from a list, or if they depend on the sizes, from a sum of steps.
 * - A border. They differ on one axis, where they continue one another past its ends as a roll or
 *   a mirror does: `cat([x[-3:], x[:-3]])` is `(position - 3) % length`.
 */
#include "analyzer/index/patterns.h"

enum {
    PIECE_SLOT = 20480, /* above those of any nest */
    FEW_PIECES = 12
};

typedef struct {
    Sym slopes[MAX_RANK], starts[MAX_RANK], common[MAX_RANK];
} Cut;

typedef struct {
    Walk *walk;
    Nest *nest;
    const Move *join;
    const Pieces *pieces;
    const Shape *shape;    /* of the tensor that all come from */
    Sym indices[MAX_RANK]; /* stand for the axes of the join's result */
    Cut *cuts;
    Form along[MAX_RANK]; /* what the joined axis adds to each of the tensor's */
} SlicePattern;

Sym pieces_length(const Pieces *pieces) {
    Sym length = pieces->items[0].length;
    for (size_t i = 1; i < pieces->count; i++) {
        length = sym_add(length, pieces->items[i].length);
    }
    return length;
}

/* Ids fall along `previous`. */
static const Step *common_source(const Pieces *pieces) {
    const Step *common = pieces->items[0].step;
    for (size_t i = 1; i < pieces->count; i++) {
        const Step *other = pieces->items[i].step;
        while (common && other && common != other) {
            const Step **later = common->id > other->id ? &common : &other;
            *later = (*later)->previous;
        }
        common = other ? common : NULL;
    }
    return common;
}

/* Only a reshape that adds or drops axes of size 1 keeps the indices linear. */
static bool back_reshape(const Move *move, const Sym *out, Sym *in) {
    int to = 0;
    for (int axis = 0; axis <= move->from.rank; axis++) {
        if (axis < move->from.rank && sym_is_int(move->from.sizes[axis], 1)) {
            in[axis] = sym_int(sym_pool(move->from.sizes[axis]), 0);
            continue;
        }
        while (to < move->to.rank && sym_is_int(move->to.sizes[to], 1)) {
            to++;
        }
        if (axis == move->from.rank || to == move->to.rank) {
            return axis == move->from.rank && to == move->to.rank;
        }
        if (move->to.sizes[to] != move->from.sizes[axis]) {
            return false;
        }
        in[axis] = out[to++];
    }
    return false;
}

static bool back_move(Path *path, const Move *move, Sym *at) {
    Sym out[MAX_RANK];
    for (int axis = 0; axis < move->to.rank; axis++) {
        out[axis] = at[axis];
    }
    for (int axis = 0; move->kind == MOVE_PERMUTE && axis < move->to.rank; axis++) {
        at[move->order[axis]] = out[axis];
    }
    if (move->kind == MOVE_SLICE) {
        at[move->axis] = sym_add(path_simplify(path, move->slice.start),
                                 sym_mul(path_simplify(path, move->slice.step), out[move->axis]));
    }
    return move->kind == MOVE_PERMUTE || move->kind == MOVE_SLICE ||
           (move->kind == MOVE_RESHAPE && back_reshape(move, out, at));
}

static bool find_cut(const SlicePattern *pattern, const Piece *piece, const Step *source,
                     Cut *cut) {
    const Move *join = pattern->join;
    Sym zero = sym_int(pattern->nest->pool, 0);
    Sym at[MAX_RANK] = {NULL};
    if (piece->turns || piece->step->turn) {
        return false;
    }
    for (int axis = 0; axis < piece->step->tensor.shape.rank; axis++) {
        int joined = axis + (join->join.stacks && axis >= join->axis);
        bool is_single = sym_is_int(piece->step->tensor.shape.sizes[axis], 1);
        at[axis] = is_single ? zero : pattern->indices[joined];
    }
    for (const Step *step = piece->step; step != source; step = step->previous) {
        for (size_t i = step->moves.count; i-- > 0;) {
            if (!back_move(pattern->nest->path, step->moves.items[i], at)) {
                return false;
            }
        }
    }
    for (int axis = 0; axis < pattern->shape->rank; axis++) {
        sym_linear_in(at[axis], pattern->indices[join->axis], &cut->slopes[axis], &at[axis]);
        cut->starts[axis] = at[axis];
        for (int k = 0; k < join->to.rank; k++) {
            cut->starts[axis] = sym_substitute(cut->starts[axis], &pattern->indices[k], &zero, 1);
        }
        cut->common[axis] = sym_sub(at[axis], cut->starts[axis]);
        if (cut->common[axis] != pattern->cuts[0].common[axis]) {
            return false;
        }
    }
    return true;
}

static bool are_same(const SlicePattern *pattern, Sym a, Sym b) {
    return a == b || nest_proves(pattern->nest, sym_eq(a, b));
}

/* Whether piece `a` lies as far from `b` as piece `c` does from the first. */
static bool lie_alike(const SlicePattern *pattern, size_t a, size_t b, size_t c) {
    const Cut *cuts = pattern->cuts;
    for (int axis = 0; axis < pattern->shape->rank; axis++) {
        if (!are_same(pattern, sym_sub(cuts[a].starts[axis], cuts[b].starts[axis]),
                      sym_sub(cuts[c].starts[axis], cuts[0].starts[axis]))) {
            return false;
        }
    }
    return true;
}

/* The base of the digit that counts pieces `apart` at a time, or 0 if they are not on a grid. */
static size_t digit_base(const SlicePattern *pattern, size_t apart) {
    size_t count = pattern->pieces->count;
    size_t base = 2;
    while (base * apart < count && lie_alike(pattern, base * apart, (base - 1) * apart, apart)) {
        base++;
    }
    for (size_t i = apart; count % (base * apart) == 0 && i < count; i += apart) {
        if (i / apart % base != 0 && !lie_alike(pattern, i, i - apart, apart)) {
            return 0;
        }
    }
    return count % (base * apart) == 0 ? base : 0;
}

static bool is_grid(const SlicePattern *pattern) {
    size_t apart = 1;
    while (apart > 0 && apart < pattern->pieces->count) {
        apart *= digit_base(pattern, apart);
    }
    return apart > 0;
}

static void add_digits(SlicePattern *pattern, Form number) {
    Nest *nest = pattern->nest;
    for (size_t apart = 1; apart < pattern->pieces->count;) {
        size_t base = digit_base(pattern, apart);
        Division parts = {.remainder = number};
        if (apart * base < pattern->pieces->count) {
            parts = form_divide(nest, number, sym_int(nest->pool, (Wide)base));
        }
        for (int axis = 0; axis < pattern->shape->rank; axis++) {
            Sym step = sym_sub(pattern->cuts[apart].starts[axis], pattern->cuts[0].starts[axis]);
            pattern->along[axis] =
                form_add_scaled(nest, pattern->along[axis], parts.remainder, step);
        }
        number = parts.quotient;
        apart *= base;
    }
}

/* Takes the place of each axis's first start, where the starts differ. */
static void add_lists(SlicePattern *pattern, Form number) {
    Nest *nest = pattern->nest;
    size_t count = pattern->pieces->count;
    for (int axis = 0; axis < pattern->shape->rank; axis++) {
        int64_t *starts = ARENA_ARRAY(nest->arena, int64_t, count);
        int64_t highest = 0;
        bool varies = false;
        for (size_t i = 0; i < count; i++) {
            starts[i] = (int64_t)sym_value(pattern->cuts[i].starts[axis]);
            highest = starts[i] > highest ? starts[i] : highest;
            varies = varies || starts[i] != starts[0];
        }
        if (varies) {
            Move *pick = ARENA_NEW(nest->arena, Move);
            *pick = (Move){.kind = MOVE_PICK,
                           .from = {1, {sym_int(nest->pool, highest + 1)}},
                           .to = {1, {sym_int(nest->pool, (Wide)count)}},
                           .positions = starts};
            Form start = form_remap_by(nest, pick, number, pick->from.sizes[0]);
            start = form_shift(start, sym_int(nest->pool, -starts[0]));
            pattern->along[axis] = form_add(nest, pattern->along[axis], start);
        }
    }
}

/* `(number + count - i) // count` is 1 from piece i on, and 0 before it. */
static void add_steps(SlicePattern *pattern, Form number) {
    Nest *nest = pattern->nest;
    size_t count = pattern->pieces->count;
    for (size_t i = 1; i < count; i++) {
        Form shifted = form_shift(number, sym_int(nest->pool, (Wide)(count - i)));
        Form is_reached = form_divide(nest, shifted, sym_int(nest->pool, (Wide)count)).quotient;
        for (int axis = 0; axis < pattern->shape->rank; axis++) {
            Sym step = sym_sub(pattern->cuts[i].starts[axis], pattern->cuts[i - 1].starts[axis]);
            pattern->along[axis] = form_add_scaled(nest, pattern->along[axis], is_reached, step);
        }
    }
}

static bool follow_grid(SlicePattern *pattern) {
    Nest *nest = pattern->nest;
    const Pieces *pieces = pattern->pieces;
    const Cut *first = &pattern->cuts[0];
    bool can_list = true;
    for (size_t i = 0; i < pieces->count; i++) {
        bool is_alike = are_same(pattern, pieces->items[i].length, pieces->items[0].length);
        for (int axis = 0; is_alike && axis < pattern->shape->rank; axis++) {
            is_alike = are_same(pattern, pattern->cuts[i].slopes[axis], first->slopes[axis]);
            can_list = can_list && sym_is_constant(pattern->cuts[i].starts[axis]);
        }
        if (!is_alike) {
            return false;
        }
    }
    bool is_even = is_grid(pattern);
    if (!is_even && !can_list && pieces->count > FEW_PIECES) {
        return false;
    }
    Division parts =
        form_divide(nest, pattern->walk->at[pattern->join->axis], pieces->items[0].length);
    for (int axis = 0; axis < pattern->shape->rank; axis++) {
        pattern->along[axis] = form_add_scaled(nest, form_constant(first->starts[axis]),
                                               parts.remainder, first->slopes[axis]);
    }
    if (is_even) {
        add_digits(pattern, parts.quotient);
    } else {
        (can_list ? add_lists : add_steps)(pattern, parts.quotient);
    }
    return true;
}

/* Whether a piece that starts at that position reads what the remap gives inside or past an end. */
static bool continues(const SlicePattern *pattern, RemapKind kind, int axis, size_t piece,
                      Sym position) {
    Sym length = pattern->shape->sizes[axis];
    Wide gap = kind == REMAP_SYMMETRIC;
    Sym places[] = {position, sym_add(position, length), sym_sub(position, length)};
    if (kind != REMAP_WRAP) {
        places[1] = sym_add_int(sym_neg(position), -gap);
        places[2] = sym_sub(sym_add_int(sym_mul_int(length, 2), gap - 2), position);
    }
    const Cut *cut = &pattern->cuts[piece];
    bool is_single = sym_is_int(pattern->pieces->items[piece].length, 1);
    Sym agrees = sym_eq_int(pattern->pieces->items[piece].length, 0);
    for (size_t side = 0; side < COUNT_OF(places); side++) {
        if (is_single || sym_is_int(cut->slopes[axis], side == 0 || kind == REMAP_WRAP ? 1 : -1)) {
            agrees = sym_or(agrees, sym_eq(cut->starts[axis], places[side]));
        }
    }
    return nest_proves(pattern->nest, agrees);
}

/* Tries the piece as the one that lies inside. */
static bool follow_border_from(SlicePattern *pattern, RemapKind kind, int axis, size_t inside) {
    Sym shift = pattern->cuts[inside].starts[axis];
    for (size_t i = 0; i < inside; i++) {
        shift = sym_sub(shift, pattern->pieces->items[i].length);
    }
    Sym position = shift;
    for (size_t i = 0; i < pattern->pieces->count; i++) {
        if (!continues(pattern, kind, axis, i, position)) {
            return false;
        }
        position = sym_add(position, pattern->pieces->items[i].length);
    }
    Nest *nest = pattern->nest;
    Form place = form_shift(pattern->walk->at[pattern->join->axis], shift);
    Sym length = path_simplify(nest->path, pattern->shape->sizes[axis]);
    pattern->along[axis] = kind == REMAP_WRAP ? form_wrap(nest, place, length)
                                              : form_remap(nest, kind, place, length, false);
    return true;
}

static bool follow_border(SlicePattern *pattern) {
    static const RemapKind KINDS[] = {REMAP_WRAP, REMAP_SYMMETRIC, REMAP_REFLECT};
    size_t count = pattern->pieces->count;
    int moving = -1;
    for (int axis = 0; axis < pattern->shape->rank; axis++) {
        bool stays = true;
        for (size_t i = 0; i < count && count <= FEW_PIECES; i++) {
            stays = stays && sym_is_int(pattern->cuts[i].slopes[axis], 0) &&
                    are_same(pattern, pattern->cuts[i].starts[axis], pattern->cuts[0].starts[axis]);
        }
        if (!stays && (moving >= 0 || !sym_is_int(pattern->cuts[0].common[axis], 0))) {
            return false;
        }
        moving = stays ? moving : axis;
        pattern->along[axis] = form_constant(pattern->cuts[0].starts[axis]);
    }
    for (size_t i = 0; moving >= 0 && i < COUNT_OF(KINDS) * count; i++) {
        if (follow_border_from(pattern, KINDS[i / count], moving, i % count)) {
            return true;
        }
    }
    return false;
}

const Step *walk_through_pattern(Walk *walk, const Move *join, const Pieces *pieces) {
    Nest *nest = walk->nest;
    const Step *source = common_source(pieces);
    if (!source) {
        return NULL;
    }
    SlicePattern pattern = {.walk = walk,
                            .nest = nest,
                            .join = join,
                            .pieces = pieces,
                            .shape = &source->tensor.shape,
                            .cuts = ARENA_ARRAY(nest->arena, Cut, pieces->count)};
    for (int axis = 0; axis < join->to.rank; axis++) {
        pattern.indices[axis] = sym_index(PIECE_SLOT + axis, join->to.sizes[axis]);
    }
    for (size_t i = 0; i < pieces->count; i++) {
        if (!find_cut(&pattern, &pieces->items[i], source, &pattern.cuts[i])) {
            return NULL;
        }
    }
    if (!follow_grid(&pattern) && !follow_border(&pattern)) {
        return NULL;
    }
    const Walk joined = *walk;
    for (int axis = 0; axis < pattern.shape->rank; axis++) {
        walk->at[axis] = pattern.along[axis];
        for (int k = 0; k < join->to.rank; k++) {
            Sym step = NULL;
            Sym rest = NULL;
            sym_linear_in(pattern.cuts[0].common[axis], pattern.indices[k], &step, &rest);
            walk->at[axis] = form_add_scaled(nest, walk->at[axis], joined.at[k], step);
        }
    }
    return source;
}
