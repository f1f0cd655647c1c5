/*
 * Reads a step's moves backwards from one element, as an index map does. Moves that only rearrange
 * are left to index/walk.c, and each that computes adds to the formula. For element p of
 * `F.pad(x, (1, 0)) * 2`:
 *
 *     mul    APPLY(*, the padded tensor at p, 2)
 *     pad    LAST(0 <= p - 1: x at p - 1, or else 0)
 *     x      READ(p - 1)
 *
 * A tensor that has been written to is read from its storage, and storage.c calls back for what
 * each write computes.
 */
#include <math.h>

#include "analyzer/elements/builder.h"
#include "analyzer/graph/instance.h"
#include "analyzer/numbers/promote.h"

static const Element *build_moved(Builder *builder, Where where, const Step *step, size_t count,
                                  Coordinates at);

static const Element *number_of(Builder *builder, Quantity quantity) {
    return element_new(builder->arena, (Element){.kind = ELEMENT_NUMBER, .number = quantity});
}

static const Element *leaf_at(Builder *builder, Element leaf, Sym position, Sym length) {
    leaf.at = arena_copy(builder->arena, (Sym[]){position, length}, 2 * sizeof(Sym));
    leaf.rank = 2;
    return element_new(builder->arena, leaf);
}

static Sym flat_position(Builder *builder, const Shape *shape, const Coordinates *at) {
    Sym flat = sym_int(builder->nest->pool, 0);
    for (int axis = 0; axis < shape->rank; axis++) {
        flat = sym_add(sym_mul(flat, shape->sizes[axis]), builder_sym(builder, at->axes[axis]));
    }
    return flat;
}

/* In exact arithmetic, a cast that keeps every value of the input changes no data. */
static const Element *cast(Builder *builder, const Element *value, DType from, DType to) {
    bool keeps_data = dtype_holds_all(to, builder->input_dtype);
    if (dtype_holds_all(to, from) || (dtype_is_inexact(to) && (keeps_data || !value->has_data))) {
        return value;
    }
    return element_apply(builder->arena, &(Element){.operation = VALUE_CAST, .dtype = to}, value,
                         NULL);
}

static const Element *build_listed(Builder *builder, const Where *where, const Move *move,
                                   Sym position) {
    Sym length = shape_elements(builder->nest->pool, &move->to);
    size_t count = (size_t)sym_value(length);
    double *table = ARENA_ARRAY(builder->arena, double, count);
    bool is_fixed = true;
    for (size_t i = 0; i < count; i++) {
        table[i] = move->making.items[i].scale;
        is_fixed &= !move->making.items[i].numerator;
    }
    if (is_fixed && count != 1) {
        return leaf_at(builder, (Element){.kind = ELEMENT_TABLE, .table = table}, position, length);
    }
    const Element *value = element_of_kind(builder->arena, ELEMENT_NOTHING, NULL);
    for (size_t i = 0; i < count && --builder->work_left >= 0; i++) {
        Branch item = {
            .guard = i ? sym_eq_int(position, (Wide)i) : sym_bool(builder->nest->pool, true),
            .value = number_of(builder, quantity_substituted(move->making.items[i], &where->turn))};
        value = element_branch(builder->arena, ELEMENT_LAST, item, value);
    }
    return value;
}

static const Element *build_made(Builder *builder, const Where *where, const Step *step,
                                 const Move *move, const Coordinates *at) {
    const Making *making = &move->making;
    Arena *arena = builder->arena;
    switch (making->kind) {
    case MADE_FILLED:
        return cast(builder, number_of(builder, making->first), DTYPE_FLOAT64, step->tensor.dtype);
    case MADE_LISTED:
        return cast(builder,
                    build_listed(builder, where, move, flat_position(builder, &move->to, at)),
                    DTYPE_FLOAT64, step->tensor.dtype);
    case MADE_TAPER:
        return leaf_at(builder, (Element){.kind = ELEMENT_TAPER, .making = making},
                       builder_sym(builder, at->axes[0]), move->to.sizes[0]);
    case MADE_RAMP: {
        Quantity along =
            quantity_product(making->step, quantity_of_integer(builder_sym(builder, at->axes[0])));
        const Element *value = element_arithmetic(
            arena, VALUE_ADD, number_of(builder, making->first), number_of(builder, along));
        if (making->rounds_down && !dtype_is_inexact(step->tensor.dtype)) {
            value = element_arithmetic(arena, VALUE_FLOOR, value, NULL);
        }
        return cast(builder, value, DTYPE_FLOAT64, step->tensor.dtype);
    }
    case MADE_UNSET:
        return element_of_kind(arena, ELEMENT_UNSET, step);
    default:
        return element_of_kind(arena, ELEMENT_UNKNOWN, step);
    }
}

static const Element *build_broadcast(Builder *builder, Where where, const Step *operand,
                                      const Shape *shape, const Coordinates *at) {
    Shape own = shape_substituted(&operand->tensor.shape, &where.turn);
    Coordinates read;
    builder_use_context(builder, &where);
    for (int axis = 0; axis < own.rank; axis++) {
        int outer = axis + shape->rank - own.rank;
        Sym size = own.sizes[axis];
        if (outer < 0 || sym_is_int(size, 1)) {
            read.axes[axis] = form_int(builder->nest, 0);
        } else if (nest_same(builder->nest, size, shape->sizes[outer])) {
            read.axes[axis] = at->axes[outer];
        } else {
            read.axes[axis] = form_remap(builder->nest, REMAP_CLAMP, at->axes[outer], size, false);
        }
    }
    return build_tensor(builder, where, operand, read);
}

const Element *build_operand(Builder *builder, Where where, const Move *move,
                             const Coordinates *at) {
    const Constant *listed =
        move->kind == MOVE_VALUE && move->operand ? move->value.constant : NULL;
    if (listed && move->operand->tensor.shape.rank == 0 &&
        (move->operand->traits & TRAIT_REDUCES) && isfinite(listed->values[0])) {
        return element_number(builder->arena, listed->values[0]);
    }
    const Element *value = move->operand
                               ? build_broadcast(builder, where, move->operand, &move->to, at)
                               : number_of(builder, move->quantity);
    if (move->kind != MOVE_ASSIGN) {
        return value;
    }
    return cast(builder, value, move->operand ? move->operand->tensor.dtype : DTYPE_FLOAT64,
                move->value.to);
}

static const Element *build_elementwise(Builder *builder, Where where, const Step *step,
                                        size_t count, const Move *move, Coordinates at) {
    if (move->kind == MOVE_ASSIGN && !move->mask) {
        return build_operand(builder, where, move, &at);
    }
    const Element *own = build_moved(builder, where, step, count - 1, at);
    if (move->kind == MOVE_ASSIGN) {
        Element select = {
            .kind = ELEMENT_SELECT, .left = build_operand(builder, where, move, &at), .right = own};
        select.base = build_broadcast(builder, where, move->mask, &move->to, &at);
        return element_new(builder->arena, select);
    }
    const ValueChange *change = &move->value;
    if (dtype_kind(change->from) == NUMBER_COMPLEX && change->operation == VALUE_ABS) {
        return element_of_kind(builder->arena, ELEMENT_UNKNOWN, step);
    }
    own = cast(builder, own, change->from, change->to);
    Element how = {.step = step, .operation = change->operation, .function = move->function};
    if (move->function ? move->function < FUNCTION_POWER
                       : !operation_has_operand(change->operation)) {
        bool only_casts = !move->function && change->operation == VALUE_CAST;
        return only_casts ? own : element_apply(builder->arena, &how, own, NULL);
    }
    const Element *other = build_operand(builder, where, move, &at);
    const Element *value = element_apply(builder->arena, &how, change->reversed ? other : own,
                                         change->reversed ? own : other);
    return change->to == DTYPE_BOOL ? cast(builder, value, DTYPE_INT64, DTYPE_BOOL) : value;
}

/* An element is the sum over the windows that hold it. */
static const Element *build_fold(Builder *builder, Where where, const Step *step, size_t count,
                                 const Move *move, Coordinates at) {
    Nest *nest = builder->nest;
    Branch branch = {.guard = sym_bool(nest->pool, true)};
    Sym windows = move->from.sizes[move->axis];
    Form window = builder_known_within(
        builder, form_constant(builder_bind(builder, &where, &branch, windows)), windows);
    Form inside = form_add_scaled(nest, at.axes[move->axis], window, sym_neg(move->window.step));
    if (sym_is_int(windows, 1)) {
        branch.bounds.count = 0;
    }
    Division place = form_divide(nest, inside, move->window.dilation);
    builder_within(builder, place.remainder, sym_int(nest->pool, 1), &branch.guard);
    at.axes[move->axis] = window;
    at.axes[move->from.rank - 1] =
        builder_within(builder, place.quotient, move->window.size, &branch.guard);
    branch.value = build_moved(builder, where, step, count - 1, at);
    return element_branch(builder->arena, ELEMENT_SUM, branch, element_number(builder->arena, 0));
}

static const Element *build_reduced(Builder *builder, Where where, const Step *step, size_t count,
                                    const Move *move, Coordinates at) {
    SymPool *pool = builder->nest->pool;
    Branch branch = {.guard = sym_bool(pool, true)};
    Sym terms = sym_int(pool, 1);
    for (int axis = 0; axis < move->from.rank; axis++) {
        Sym size = move->from.sizes[axis];
        if ((move->reduce.axes >> axis & 1) && !sym_is_int(size, 1)) {
            at.axes[axis] = builder_known_within(
                builder, form_constant(builder_bind(builder, &where, &branch, size)), size);
            terms = sym_mul(terms, size);
        }
    }
    branch.value = build_moved(builder, where, step, count - 1, at);
    Reduction kind = move->reduce.kind;
    if (kind == REDUCE_SUM || kind == REDUCE_MEAN) {
        const Element *sum =
            element_branch(builder->arena, ELEMENT_SUM, branch, element_number(builder->arena, 0));
        Quantity share = {1, sym_int(pool, 1), sym_max(terms, sym_int(pool, 1))};
        return kind == REDUCE_SUM ? sum
                                  : element_arithmetic(builder->arena, VALUE_MULTIPLY, sum,
                                                       number_of(builder, share));
    }
    Element extreme = {.kind = ELEMENT_EXTREME, .operation = VALUE_MULTIPLY};
    if (kind != REDUCE_PRODUCT) {
        extreme.operation = kind == REDUCE_MAX ? VALUE_AT_LEAST : VALUE_AT_MOST;
    }
    VEC_PUSH(builder->arena, extreme.branches, branch);
    /* `max(dim)` also gives the places of the largest. */
    bool gives_places =
        step->tensor.dtype != step->previous->tensor.dtype && kind != REDUCE_PRODUCT;
    return gives_places ? element_of_kind(builder->arena, ELEMENT_UNKNOWN, step)
                        : element_new(builder->arena, extreme);
}

/* Goes to the turn with that number. */
static void go_to_turn(Builder *builder, Where *where, const Turns *turns, Sym number) {
    const Substitution outer = where->turn;
    if (turns->position) {
        substitution_add(&where->turn, turns->position, number);
        number = sym_add(number, substituted(turns->first, &outer));
    }
    for (size_t i = 0; i < where->bounds.count; i++) {
        const Bound *bound = &where->bounds.items[i];
        number = bound->equals ? sym_substitute(number, &bound->index, &bound->equals, 1) : number;
    }
    turns_add_numbered(&where->turn, builder->nest->path, turns, number);
}

/* The same where the number is an axis of the result, whose digits are then the loops' indices. */
static void go_to_digits(Builder *builder, Where *where, const Turns *turns, Form number) {
    const Substitution outer = where->turn;
    for (int i = turns->rank; i-- > 1;) {
        Division parts = form_divide(builder->nest, number, substituted(turns->counts[i], &outer));
        substitution_add(&where->turn, turns->indices[i], builder_sym(builder, parts.remainder));
        number = parts.quotient;
    }
    substitution_add(&where->turn, turns->indices[0], builder_sym(builder, number));
}

/* The pieces that a loop has made. `along` is the place among them, and becomes that in one. */
static void find_turn(Builder *builder, Where *where, const JoinPiece *piece, Branch *branch,
                      Form *along, int axis) {
    if (piece->each) {
        Division parts = form_divide(builder->nest, *along, substituted(piece->each, &where->turn));
        bool has_loops = parts.quotient.count > 0 && !piece->turns->position &&
                         !sym_has_index(parts.quotient.constant);
        if (has_loops) {
            go_to_digits(builder, where, piece->turns, parts.quotient);
        } else {
            go_to_turn(builder, where, piece->turns, builder_sym(builder, parts.quotient));
        }
        *along = parts.remainder;
        return;
    }
    builder_enter(builder, where, branch, piece->turns);
    *along = builder_within(
        builder, form_shift(*along, sym_neg(substituted(piece->turn_start, &where->turn))),
        substituted(piece->step->tensor.shape.sizes[axis], &where->turn), &branch->guard);
}

static const Element *build_join(Builder *builder, Where outer, const Step *step, const Move *move,
                                 Coordinates at) {
    const Join *join = &move->join;
    Element joined = {.kind = ELEMENT_LAST, .is_disjoint = true};
    joined.base = element_of_kind(builder->arena, ELEMENT_NOTHING, NULL);
    for (size_t i = 0; i < join->count && builder->work_left >= 0; i++) {
        const JoinPiece *piece = &join->pieces[i];
        Where where = outer;
        builder_use_context(builder, &where);
        Sym start = substituted(piece->start, &where.turn);
        Sym end = i + 1 < join->count ? substituted(piece[1].start, &where.turn)
                                      : move->to.sizes[move->axis];
        Branch branch = {.guard = sym_bool(builder->nest->pool, true)};
        Form along = form_shift(at.axes[move->axis], sym_neg(start));
        if (join->count > 1) {
            along = builder_within(builder, along, sym_sub(end, start), &branch.guard);
        }
        if (sym_is_false(branch.guard) || start == end) {
            continue;
        }
        if (piece->turns) {
            find_turn(builder, &where, piece, &branch, &along, move->axis);
        }
        Coordinates inner;
        for (int axis = 0; axis < piece->step->tensor.shape.rank; axis++) {
            inner.axes[axis] = at.axes[axis + (join->stacks && axis >= move->axis)];
        }
        if (!join->stacks) {
            inner.axes[move->axis] = along;
        }
        branch.value = cast(builder, build_tensor(builder, where, piece->step, inner),
                            piece->step->tensor.dtype, step->tensor.dtype);
        VEC_PUSH(builder->arena, joined.branches, branch);
    }
    if (joined.branches.count == 1 && joined.branches.items[0].bounds.count == 0) {
        return joined.branches.items[0].value;
    }
    return element_new(builder->arena, joined);
}

static const Element *build_cases(Builder *builder, Where outer, const Move *move, Coordinates at) {
    Element chosen = {.kind = ELEMENT_LAST, .is_disjoint = true};
    chosen.base = element_of_kind(builder->arena, ELEMENT_NOTHING, NULL);
    bool are_alike = true;
    for (size_t i = 0; i < move->cases.count; i++) {
        Where where = outer;
        Branch branch = {.guard = substituted(move->cases.items[i].guard, &where.turn)};
        where.context = sym_and(where.context, branch.guard);
        branch.value = build_tensor(builder, where, move->cases.items[i].step, at);
        VEC_PUSH(builder->arena, chosen.branches, branch);
        are_alike = are_alike &&
                    elements_equal(builder->arena, branch.value, chosen.branches.items[0].value);
    }
    return are_alike && chosen.branches.count > 0 ? chosen.branches.items[0].value
                                                  : element_new(builder->arena, chosen);
}

static const Element *build_rearranged(Builder *builder, Where where, const Step *step,
                                       size_t count, const Move *move, Coordinates at) {
    Sym reads = builder_move(builder, &where, step, move, &at);
    if (!reads) {
        return builder_give_up(builder);
    }
    const Element *fill =
        element_number(builder->arena, move->kind == MOVE_PAD ? move->pad.fill.real : 0);
    if (sym_is_false(reads)) {
        return fill;
    }
    Branch inside = {.guard = reads, .value = build_moved(builder, where, step, count - 1, at)};
    return sym_is_true(reads) ? inside.value
                              : element_branch(builder->arena, ELEMENT_LAST, inside, fill);
}

/* The element after the step's first `count` moves. */
static const Element *build_moved(Builder *builder, Where where, const Step *step, size_t count,
                                  Coordinates at) {
    if (count == 0) {
        return build_tensor(builder, where, step->previous, at);
    }
    const Move *move = move_substituted(builder->arena, step->moves.items[count - 1], &where.turn);
    builder_use_context(builder, &where);
    switch (move->kind) {
    case MOVE_MAKE:
        return build_made(builder, &where, step, move, &at);
    case MOVE_VALUE:
    case MOVE_COMBINE:
    case MOVE_ASSIGN:
        return build_elementwise(builder, where, step, count, move, at);
    case MOVE_FOLD:
        /* A sum of truths is their `or`. */
        return cast(builder, build_fold(builder, where, step, count, move, at),
                    step->tensor.dtype == DTYPE_BOOL ? DTYPE_INT64 : step->tensor.dtype,
                    step->tensor.dtype);
    case MOVE_REDUCE:
        return build_reduced(builder, where, step, count, move, at);
    case MOVE_JOIN:
        return build_join(builder, where, step, move, at);
    case MOVE_CASES:
        return build_cases(builder, where, move, at);
    case MOVE_OPAQUE:
        return nest_proves(builder->nest, shapes_equal(builder->nest->pool, &move->from, &move->to))
                   ? build_moved(builder, where, step, count - 1, at)
                   : element_of_kind(builder->arena, ELEMENT_UNKNOWN, step);
    default:
        return move_rearranges(move) ? build_rearranged(builder, where, step, count, move, at)
                                     : element_of_kind(builder->arena, ELEMENT_UNKNOWN, step);
    }
}

const Element *build_computed(Builder *builder, Where where, const Step *step, Coordinates at) {
    const Shape *shape = &step->tensor.shape;
    if (step->effect == EFFECT_INPUT) {
        Sym *index = ARENA_ARRAY(builder->arena, Sym, (size_t)shape->rank);
        for (int axis = 0; axis < shape->rank; axis++) {
            index[axis] = builder_sym(builder, at.axes[axis]);
        }
        return element_new(
            builder->arena,
            (Element){.kind = ELEMENT_READ, .step = step->owner, .at = index, .rank = shape->rank});
    }
    const double *table = builder_table(builder, step);
    if (table) {
        return leaf_at(builder, (Element){.kind = ELEMENT_TABLE, .table = table},
                       flat_position(builder, shape, &at),
                       shape_elements(builder->nest->pool, shape));
    }
    return build_moved(builder, where, step, step->moves.count, at);
}

/* Whether a write's own elements are all apart, so that it holds just what it computed. */
static bool is_plain_view(const Step *step) {
    for (; step != step->owner; step = step->previous) {
        for (size_t i = 0; !(step->traits & TRAIT_WRITES) && i < step->moves.count; i++) {
            const Move *move = step->moves.items[i];
            if (move->kind == MOVE_WINDOW || move->kind == MOVE_STRIDED ||
                (move->kind == MOVE_SLICE && sym_is_int(move->slice.step, 0))) {
                return false;
            }
        }
    }
    return true;
}

static void apply_instance(Where *where, const Move *move) {
    const Substitution outer = where->turn;
    for (size_t i = 0; i < move->instance.from.count; i++) {
        substitution_add(&where->turn, move->instance.from.items[i],
                         substituted(move->instance.to.items[i], &outer));
    }
}

/* Takes the position back through one view. Gives the step that it is then in, or NULL. */
static const Step *leave_view(Builder *builder, Where *where, const Step *step, Coordinates *at) {
    for (size_t i = step->is_refresh || (step->traits & TRAIT_WRITES) ? 0 : step->moves.count;
         i-- > 0;) {
        const Move *move = step->moves.items[i];
        if (move->kind == MOVE_INSTANCE) {
            apply_instance(where, move);
        } else if (!builder_move(builder, where, step,
                                 move_substituted(builder->arena, move, &where->turn), at)) {
            return NULL;
        } else if (move->kind == MOVE_STRIDED) {
            return step->owner;
        }
    }
    return step->previous;
}

const Element *build_tensor(Builder *builder, Where where, const Step *step, Coordinates at) {
    const Step *version = step->written;
    if (--builder->work_left < 0 || builder->depth >= MAX_BUILDER_DEPTH) {
        return builder_give_up(builder);
    }
    while (step && step != step->owner &&
           (step != version || step->is_implicit || !is_plain_view(step))) {
        step = leave_view(builder, &where, step, &at);
    }
    if (!step) {
        return builder_give_up(builder);
    }
    builder->depth++;
    const Element *element = step == version ? build_computed(builder, where, step, at)
                                             : build_storage(builder, where, step, version, at);
    builder->depth--;
    return element;
}
