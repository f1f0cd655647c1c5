/* The moves that compute. Those that only rearrange are the index maps' (index/walk.c). */
#include <math.h>

#include "analyzer/elements/builder.h"
#include "analyzer/graph/instance.h"
#include "analyzer/numbers/promote.h"
#include "analyzer/numbers/simulation.h"

enum {
    MAX_WORK = 6000, /* moves followed */

    MAX_PASSES = 4,
    TABLE_WORK = 1 << 17
};

const Element *builder_give_up(Builder *builder) {
    builder->work_left = -1;
    return element_of_kind(builder->arena, ELEMENT_UNKNOWN, NULL);
}

Sym builder_sym(Builder *builder, Form form) {
    form = form_tidy(builder->nest, form);
    Sym sum = form.constant;
    for (size_t i = 0; i < form.count; i++) {
        const Variable *variable = form.terms[i].variable;
        Sym value = variable->is_remap
                        ? remap_formula(variable, builder_sym(builder, variable->position))
                        : variable_index(variable);
        if (!value) {
            builder_give_up(builder);
            return sum;
        }
        sum = sym_add(sum, sym_mul(form.terms[i].coefficient, value));
    }
    return sum;
}

static Sym is_within(Sym position, Sym length) {
    return sym_and(sym_ge_int(position, 0), sym_lt(position, length));
}

static Form known_within(Builder *builder, Form form, Sym length) {
    if (sym_is_int(length, 1)) {
        return form_int(builder->nest, 0);
    }
    Variable remap = {
        .is_remap = true, .kind = REMAP_FILL, .position = form, .length = length, .extent = length};
    return form_of(builder->nest, nest_add(builder->nest, remap));
}

Form builder_within(Builder *builder, Form form, Sym length, Sym *guard) {
    if (form_is_within(builder->nest, form, length)) {
        return form;
    }
    *guard = sym_and(*guard, is_within(builder_sym(builder, form), length));
    return known_within(builder, form, length);
}

void builder_use_context(Builder *builder, const Where *where) {
    Path *path = builder->reasoner->path;
    Sym region = sym_and(path_condition(path), where->context);
    if (path_condition(builder->nest->path) != region) {
        builder->nest->path = path_within(path_prover(path), region);
    }
}

Sym builder_bind(Builder *builder, Where *where, Branch *branch, Sym count) {
    Bound bound = {reasoner_index(builder->reasoner, count), count, NULL};
    VEC_PUSH(builder->arena, branch->bounds, bound);
    where->bounds = bounds_joined(builder->arena, where->bounds, (Bounds){&bound, 1, 1});
    where->context = sym_and(where->context, sym_lt(bound.index, count));
    builder_use_context(builder, where);
    return bound.index;
}

void builder_enter(Builder *builder, Where *where, Branch *branch, const Turns *turns) {
    const Substitution outer = where->turn;
    for (int i = 0; i < turns->rank; i++) {
        Sym index = builder_bind(builder, where, branch, substituted(turns->counts[i], &outer));
        substitution_add(&where->turn, turns->indices[i], index);
    }
    if (turns->position) {
        Sym number =
            builder_bind(builder, where, branch, substituted(turns_full_count(turns), &outer));
        Sym equals = substituted(turns_full_number(turns), &where->turn);
        branch->bounds.items[branch->bounds.count - 1].equals = equals;
        where->bounds.items[where->bounds.count - 1].equals = equals;
        Sym position = sym_sub(number, substituted(turns->first, &outer));
        substitution_add(&where->turn, turns->position, position);
        Sym taken = is_within(position, substituted(turns->length, &outer));
        branch->guard = sym_and(branch->guard, taken);
        where->context = sym_and(where->context, taken);
    }
}

Sym builder_move(Builder *builder, const Where *where, const Step *step, const Move *move,
                 Coordinates *at) {
    builder_use_context(builder, where);
    Link link = {move,
                 move->kind == MOVE_STRIDED ? step_substituted(builder->arena, step, &where->turn)
                                            : step,
                 step->tensor.dtype};
    Walk walk = {.nest = builder->nest, .half = form_int(builder->nest, 0)};
    for (int axis = 0; axis < move->to.rank; axis++) {
        walk.at[axis] = at->axes[axis];
    }
    bool has_halves = route_has_halves((Route){&link, 1, NULL});
    if (--builder->work_left < 0 || has_halves || !walk_back(&walk, (Route){&link, 1, NULL}) ||
        walk.only_offset) {
        return NULL;
    }
    for (int axis = 0; axis < link_source(&link)->rank; axis++) {
        at->axes[axis] = walk.at[axis];
    }
    Sym reads = sym_bool(builder->nest->pool, !walk.reads_nothing);
    for (size_t i = 0; i < walk.guards.count; i++) {
        const Variable *remap = walk.guards.items[i].remap;
        reads = sym_and(reads, is_within(builder_sym(builder, remap->position), remap->length));
    }
    return reads;
}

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
    Form window = known_within(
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
            at.axes[axis] = known_within(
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
    for (int i = turns->rank; i-- > 0;) {
        Sym count = substituted(turns->counts[i], &outer);
        Sym rest = i ? path_tightened(builder->nest->path, sym_floor_div(number, count))
                     : sym_int(builder->nest->pool, 0);
        substitution_add(&where->turn, turns->indices[i], sym_sub(number, sym_mul(rest, count)));
        number = rest;
    }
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

/* A row of weights that is not a product of others, as `0.5 - 0.5 * cos(t)` is not. */
static bool is_worth_listing(Builder *builder, const Step *step) {
    Sym count = shape_elements(builder->nest->pool, &step->tensor.shape);
    const Move *last = step->moves.count ? step->moves.items[step->moves.count - 1] : NULL;
    if (step->has_data || !sym_is_constant(count) || !last ||
        (last->kind != MOVE_VALUE && last->kind != MOVE_COMBINE)) {
        return false;
    }
    bool is_row = false;
    for (int axis = 0; axis < step->tensor.shape.rank; axis++) {
        is_row |= step->tensor.shape.sizes[axis] == count;
    }
    bool multiplies = last->function ? last->function == FUNCTION_POWER && last->quantity.scale == 2
                                     : last->value.operation == VALUE_MULTIPLY ||
                                           last->value.operation == VALUE_DIVIDE ||
                                           last->value.operation == VALUE_CAST;
    Steps behind = is_row && !multiplies ? steps_behind(builder->arena, step) : (Steps){0};
    for (size_t i = 0; i < behind.count; i++) {
        if (behind.items[i]->written || step_makes_move(behind.items[i], MOVE_BIT(MOVE_FOLD))) {
            return false;
        }
    }
    return behind.count > 0;
}

/* NULL if the step is better read as a formula. */
static const double *table_of(Builder *builder, const Step *step) {
    for (size_t i = 0; i < builder->tables.count; i++) {
        if (builder->tables.items[i]->step == step) {
            return builder->tables.items[i]->table;
        }
    }
    if (!is_worth_listing(builder, step)) {
        return NULL;
    }
    Arena *scratch = arena_child(builder->arena);
    Simulation simulation = {
        .arena = scratch, .path = builder->nest->path, .is_exact = true, .work_left = TABLE_WORK};
    Grid grid = {0};
    bool is_known = simulate(&simulation, step, &grid);
    double *table = ARENA_ARRAY(builder->arena, double, (size_t)grid.count);
    for (int64_t i = 0; is_known && i < grid.count; i++) {
        table[i] = grid.cells[i].value;
        is_known = !grid.cells[i].flags && isfinite(table[i]);
    }
    arena_free(scratch);
    Element listed = {.kind = ELEMENT_TABLE, .step = step, .table = is_known ? table : NULL};
    VEC_PUSH(builder->arena, builder->tables, element_new(builder->arena, listed));
    return listed.table;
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
    const double *table = table_of(builder, step);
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

static void enter_turns(Builder *builder, Where *where, Branch *all, const TurnCase *turn) {
    if (turn) {
        enter_turns(builder, where, all, turn->outer);
        builder_enter(builder, where, all, turn->turns);
        all->guard = sym_and(all->guard, substituted(turn->guard, &where->turn));
        where->context = sym_and(where->context, all->guard);
    }
}

static void add_digits(Builder *builder, Bounds *bounds, const Variable *loop) {
    if (loop->outer) {
        add_digits(builder, bounds, loop->outer);
        add_digits(builder, bounds, loop->inner);
    } else {
        VEC_PUSH(builder->arena, *bounds, (Bound){variable_index(loop), loop->extent, NULL});
    }
}

/* In a loop, an axis whose length depends on the turn gets an index that is not split into digits.
 */
static Coordinates any_position(Builder *builder, Where *where, Branch *all, const Shape *shape) {
    Coordinates at;
    for (int axis = 0; axis < shape->rank; axis++) {
        Sym size = path_simplify(builder->nest->path, shape->sizes[axis]);
        at.axes[axis] =
            sym_has_index(size)
                ? known_within(builder, form_constant(builder_bind(builder, where, all, size)),
                               size)
                : form_loop(builder->nest, size);
    }
    return at;
}

static Builder builder_for(Reasoner *reasoner, const Step *step) {
    Builder builder = {.reasoner = reasoner,
                       .arena = reasoner->arena,
                       .nest = nest_new(reasoner->arena, reasoner->path),
                       .work_left = MAX_WORK};
    builder.input_dtype = steps_behind(reasoner->arena, step).items[0]->tensor.dtype;
    return builder;
}

const Element *formula_at(Reasoner *reasoner, const Step *step, const int64_t *index) {
    Builder builder = builder_for(reasoner, step);
    Sym yes = sym_bool(reasoner->pool, true);
    Coordinates at;
    for (int axis = 0; axis < step->tensor.shape.rank; axis++) {
        at.axes[axis] = form_int(builder.nest, index[axis]);
    }
    const Element *element =
        build_tensor(&builder, (Where){.context = yes, .guards = yes}, step, at);
    return builder.work_left >= 0 && !nest_is_too_intricate(builder.nest, true) ? element : NULL;
}

/* A reshape may split an index into digits that earlier formulas lack, so it goes on until none
 * does. */
void formulas_of_steps(Reasoner *reasoner, const Step *const *steps, size_t count,
                       Formula *formulas) {
    Sym yes = sym_bool(reasoner->pool, true);
    Builder builder = builder_for(reasoner, steps[0]);
    Nest *nest = builder.nest;
    Where where = {.context = yes, .guards = yes};
    Branch all = {.guard = yes};
    enter_turns(&builder, &where, &all, steps[0]->turn);
    Shape shape = shape_substituted(&steps[0]->tensor.shape, &where.turn);
    nest->vacuous = shape_is_empty(nest->pool, &shape);
    Coordinates at = any_position(&builder, &where, &all, &shape);
    size_t splits = SIZE_MAX;
    int first_slot = reasoner->slots;
    for (int pass = 0; pass < MAX_PASSES && splits != nest->splits; pass++) {
        splits = nest->splits;
        builder.work_left = MAX_WORK;
        reasoner->slots = first_slot;
        for (size_t i = 0; i < count; i++) {
            formulas[i].element = build_tensor(&builder, where, steps[i], at);
        }
    }
    Formula shared = {.bounds = all.bounds};
    for (int axis = 0; axis < shape.rank; axis++) {
        shared.at[axis] = builder_sym(&builder, at.axes[axis]);
        if (at.axes[axis].count > 0 && !at.axes[axis].terms[0].variable->is_remap) {
            add_digits(&builder, &shared.bounds, at.axes[axis].terms[0].variable);
        }
    }
    shared.within = sym_and(all.guard, sym_not(nest->vacuous));
    bool is_whole =
        builder.work_left >= 0 && splits == nest->splits && !nest_is_too_intricate(nest, true);
    for (size_t i = 0; i < count; i++) {
        shared.element = is_whole ? formulas[i].element : NULL;
        formulas[i] = shared;
    }
}
