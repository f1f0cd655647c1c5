/*
 * Each move says where its element is in the tensor before it. After `unfold(0, 3, 2)` and a roll
 * by 1 along the windows, of which there are 4, element (i, j) is found as
 *
 *     move2(i, j) = move1((i - 1) % 4, j)        move1(i, j) = input(2 * i + j)
 *
 * What a write reaches is found from strides, where the index map goes by moves.
 */
#include "codegen/checks/elements.h"

#include "analyzer/graph/resize.h"
#include "analyzer/index/pieces.h"
#include "codegen/resizing.h"
#include "codegen/values.h"

static const char *turn_name(const Reference *reference, size_t number) {
    return str_format(reference->arena, "%s_turn%zu", reference->name, number + 1);
}

static size_t turn_number(const Reference *reference, Sym index) {
    size_t number = 0;
    while (number < reference->turns.count && reference->turns.items[number] != index) {
        number++;
    }
    return number;
}

void add_turn_indices(Reference *reference, const Step *step) {
    TurnIndices indices = turn_indices(reference->arena, step->turn);
    for (size_t i = 0; i < indices.count; i++) {
        size_t number = turn_number(reference, indices.items[i]);
        if (number == reference->turns.count) {
            const char *name = turn_name(reference, number);
            VEC_PUSH(reference->arena, reference->turns, indices.items[i]);
            VEC_PUSH(reference->arena, reference->functions->items,
                     (HelperDefinition){
                         name, str_format(reference->arena, "static int64_t %s;\n", name)});
        }
    }
}

void start_scope(Reference *reference) {
    reference->scope = scope_new(reference->target, NULL);
    for (size_t i = 0; i < reference->turns.count; i++) {
        scope_bind(reference->scope, reference->turns.items[i], turn_name(reference, i));
    }
}

const Shape *stage_shape(const Reference *reference, size_t stage) {
    const Stage *at = &reference->stages.items[stage];
    return at->move ? &at->move->to : &at->step->tensor.shape;
}

const char *stage_function(const Reference *reference, size_t stage) {
    stage = reference->stages.items[stage].move ? stage : reference->stages.items[stage].same_as;
    return stage ? str_format(reference->arena, "%s_move%zu", reference->name, stage) : "input";
}

static const char *text(const Reference *reference, Sym e) {
    return scope_text(reference->scope, e);
}

bool move_adds_terms(const Move *move) {
    return move->kind == MOVE_REDUCE || move_interpolates(move);
}

const char *stage_element(Reference *reference, size_t stage, const Index *index) {
    stage = reference->stages.items[stage].move ? stage : reference->stages.items[stage].same_as;
    if (stage > 0 && reference->inlines && !move_adds_terms(reference->stages.items[stage].move)) {
        return moved_element(reference, stage, *index);
    }
    Text list = {.arena = reference->arena};
    for (int axis = 0; axis < stage_shape(reference, stage)->rank; axis++) {
        text_add_format(&list, "%s%s", axis ? ", " : "", text(reference, index->at[axis]));
    }
    return str_format(reference->arena, "%s(run, AT(%s))", stage_function(reference, stage),
                      list.length ? text_string(&list) : "0");
}

static const char *element_or_fill(Reference *reference, size_t stage, const Index *index,
                                   Sym inside, Scalar fill) {
    if (sym_is_true(inside)) {
        return stage_element(reference, stage, index);
    }
    DType dtype = reference->stages.items[stage].dtype;
    const char *filled = value_of_scalar(reference->definitions, fill, dtype);
    if (sym_is_false(inside)) {
        return filled;
    }
    return str_format(reference->arena, "(%s)(%s ? %s : %s)", c_type(dtype),
                      text(reference, inside), stage_element(reference, stage, index), filled);
}

static Sym within(Sym position, Sym length) {
    return sym_and(sym_ge_int(position, 0), sym_lt(position, length));
}

static Index reshaped(const Reference *reference, const Move *move, const Index *out) {
    Sym position = sym_int(reference->pool, 0);
    for (int axis = 0; axis < move->to.rank; axis++) {
        position = sym_add(sym_mul(position, move->to.sizes[axis]), out->at[axis]);
    }
    Index in = {0};
    for (int axis = move->from.rank; axis-- > 0;) {
        in.at[axis] = sym_mod(position, move->from.sizes[axis]);
        position = sym_floor_div(position, move->from.sizes[axis]);
    }
    return in;
}

static Sym window_start(const Move *move, Sym window) {
    const WindowShape *shape = &move->window;
    Sym reach = sym_mul(shape->dilation, sym_add_int(shape->size, -1));
    Sym last = sym_add_int(sym_sub(move->from.sizes[move->axis], reach), -1);
    Sym gaps = sym_add_int(move->to.sizes[move->axis], -1);
    if (shape->starts != STARTS_SPREAD) {
        Sym even = sym_mul(window, shape->step);
        return shape->starts == STARTS_SHIFTED ? sym_min(even, last) : even;
    }
    if (sym_is_int(gaps, 0)) {
        return gaps;
    }
    /* A half rounds up only from an odd number. */
    Sym whole = sym_floor_div(sym_mul(window, last), gaps);
    Sym twice_rest = sym_mul_int(sym_mod(sym_mul(window, last), gaps), 2);
    Sym odd = sym_mod(whole, sym_int(sym_pool(gaps), 2));
    return sym_select(sym_gt(sym_add(twice_rest, odd), gaps), sym_add_int(whole, 1), whole);
}

static Sym padded_position(PadMode mode, Sym position, Sym length) {
    Sym last = sym_add_int(length, -1);
    if (mode == PAD_CIRCULAR) {
        return sym_mod(position, length);
    }
    if (mode == PAD_REPLICATE) {
        return sym_max(sym_min(position, last), sym_int(sym_pool(last), 0));
    }
    Wide repeats = mode == PAD_SYMMETRIC;
    Sym before = sym_add_int(sym_neg(position), -repeats);
    Sym after = sym_add_int(sym_sub(sym_mul_int(last, 2), position), repeats);
    return sym_select(sym_lt_int(position, 0), before,
                      sym_select(sym_gt(position, last), after, position));
}

static const char *padded_element(Reference *reference, size_t stage, Index index) {
    const Move *move = reference->stages.items[stage].move;
    Sym length = move->from.sizes[move->axis];
    Sym *position = &index.at[move->axis];
    *position = sym_sub(*position, move->pad.before);
    if (move->pad.mode == PAD_CONSTANT) {
        Sym any = sym_gt_int(shape_elements(reference->pool, &move->from), 0);
        return element_or_fill(reference, stage - 1, &index,
                               sym_and(any, within(*position, length)), move->pad.fill);
    }
    *position = padded_position(move->pad.mode, *position, length);
    return stage_element(reference, stage - 1, &index);
}

/* The x in [0, modulus) with x * number = 1, for two numbers with no common factor. */
static Wide modular_inverse(Wide number, Wide modulus) {
    if (modulus == 1) {
        return 0;
    }
    Wide rest = number % modulus;
    return rest == 1 ? 1 : (1 + modulus * (rest - modular_inverse(modulus, rest))) / rest;
}

/* The windows do not overlap, so `window * step + inside * dilation` is the position at most once:
 * either of the two that cannot run through a whole period is fixed by a congruence. */
static const char *folded_element(Reference *reference, size_t stage, Index index) {
    const Move *move = reference->stages.items[stage].move;
    Sym position = index.at[move->axis];
    Sym counts[] = {move->window.size, move->from.sizes[move->axis]};
    Wide steps[] = {sym_value(move->window.dilation), sym_value(move->window.step)};
    Wide common = wide_gcd(steps[0], steps[1]);
    int a = sym_value(counts[0]) <= steps[1] / common ? 0 : 1;
    int b = 1 - a;
    Sym found[2];
    Sym scaled = sym_floor_div(position, sym_int(reference->pool, common));
    found[a] = sym_mod(sym_mul_int(scaled, modular_inverse(steps[a] / common, steps[b] / common)),
                       sym_int(reference->pool, steps[b] / common));
    Sym rest = sym_sub(position, sym_mul_int(found[a], steps[a]));
    found[b] = sym_floor_div(rest, sym_int(reference->pool, steps[b]));
    Sym inside = sym_and(sym_eq(sym_mul_int(found[b], steps[b]), rest),
                         sym_and(within(found[0], counts[0]), within(found[1], counts[1])));
    index.at[move->from.rank - 1] = found[0];
    index.at[move->axis] = found[1];
    return element_or_fill(reference, stage - 1, &index, inside, (Scalar){0});
}

/* The element at an offset into the storage that `owner` allocated, before any write to it. A copy
 * is dense. */
static const char *stored_element(Reference *reference, const Step *owner, Sym offset) {
    if (owner->id == 0) {
        return str_format(reference->arena, "stored(run, %s)", text(reference, offset));
    }
    size_t stage = reference->stage_of[owner->id];
    Index index = {0};
    for (int axis = 0; axis < owner->tensor.shape.rank; axis++) {
        index.at[axis] = sym_mod(sym_floor_div(offset, owner->tensor.strides[axis]),
                                 owner->tensor.shape.sizes[axis]);
    }
    return stage_element(reference, stage, &index);
}

static const char *strided_element(Reference *reference, size_t stage, const Index *index) {
    const Step *step = reference->stages.items[stage].step;
    Sym offset = step->tensor.offset;
    for (int axis = 0; axis < step->tensor.shape.rank; axis++) {
        offset = sym_add(offset, sym_mul(index->at[axis], step->tensor.strides[axis]));
    }
    DType stored = step->owner->tensor.dtype;
    Sym two = sym_int(reference->pool, 2);
    if (stored == step->tensor.dtype) {
        return stored_element(reference, step->owner, offset);
    }
    if (dtype_kind(stored) == NUMBER_COMPLEX) {
        return value_part(reference->definitions, stored,
                          stored_element(reference, step->owner, sym_floor_div(offset, two)),
                          text(reference, sym_mod(offset, two)));
    }
    offset = sym_mul(offset, two);
    const char *real = stored_element(reference, step->owner, offset);
    return value_complex(reference->definitions, step->tensor.dtype, real,
                         stored_element(reference, step->owner, sym_add_int(offset, 1)));
}

static const char *changed_element(Reference *reference, size_t stage, const Index *index) {
    const Move *move = reference->stages.items[stage].move;
    const Constant *constant = move->value.constant;
    const char *operand = NULL;
    if (constant) {
        Sym offset = sym_int(reference->pool, 0);
        for (int axis = 0; axis < constant->rank; axis++) {
            if (constant->sizes[axis] > 1) {
                offset = sym_add(sym_mul_int(offset, constant->sizes[axis]),
                                 index->at[move->to.rank - constant->rank + axis]);
            }
        }
        const char **table = &reference->stages.items[stage].table;
        *table = *table ? *table : value_operand(reference->definitions, &move->value).table;
        operand = str_format(reference->arena, "%s[%s]", *table, text(reference, offset));
    }
    return value_changed(reference->definitions, &move->value,
                         stage_element(reference, stage - 1, index), operand);
}

static const char *paired_element(Reference *reference, size_t stage, Index index) {
    const Stage *at = &reference->stages.items[stage];
    const char *parts[2];
    for (int part = 0; part < 2; part++) {
        index.at[at->move->to.rank] = sym_int(reference->pool, part);
        parts[part] = stage_element(reference, stage - 1, &index);
    }
    return value_complex(reference->definitions, at->dtype, parts[0], parts[1]);
}

Sym picked_position(Reference *reference, const Move *move, Sym position) {
    if (sym_is_constant(position)) {
        return sym_int(reference->pool, move_source(move, (int64_t)sym_value(position)));
    }
    Sym picked = sym_index(MAX_RANK, move->from.sizes[move->axis]);
    scope_bind(reference->scope, picked,
               pick_text(reference->definitions, move, text(reference, position),
                         scope_sizes(reference->scope)));
    return picked;
}

/* The element, after the variables of those indices that are in use have been set. */
static const char *in_turn(Reference *reference, const Substitution *turn, const char *element) {
    Text text = {.arena = reference->arena};
    for (size_t i = turn->from.count; i-- > 0;) {
        size_t number = turn_number(reference, turn->from.items[i]);
        if (number < reference->turns.count) {
            text_add_format(&text, "%s = %s, ", turn_name(reference, number),
                            scope_text(reference->scope, turn->to.items[i]));
        }
    }
    return text.length ? str_format(text.arena, "(%s%s)", text_string(&text), element) : element;
}

static Substitution turn_of_number(const Turns *turns, Sym number) {
    Substitution turn = {0};
    if (turns->position) {
        substitution_add(&turn, turns->position, number);
        number = sym_add(number, turns->first);
    }
    for (int i = turns->rank; i-- > 0;) {
        substitution_add(&turn, turns->indices[i], sym_mod(number, turns->counts[i]));
        number = sym_floor_div(number, turns->counts[i]);
    }
    return turn;
}

static const char *element_of(Reference *reference, const Step *step, const Index *index,
                              DType dtype) {
    const ValueChange cast = {.from = step->tensor.dtype, .to = dtype, .numpy = step->numpy};
    const char *element = stage_element(reference, reference->stage_of[step->id], index);
    return value_changed(reference->definitions, &cast, element, NULL);
}

/* Adds `condition ? element :` to a chain. Gives true if the condition always holds. */
static bool add_case(Reference *reference, Text *chain, Sym condition, const char *element) {
    if (!sym_is_true(condition)) {
        text_add_format(chain, "%s ? %s\n    : ", scope_text(reference->scope, condition), element);
    }
    return sym_is_true(condition);
}

static const char *ended(const Text *chain, DType dtype, const char *last) {
    if (chain->length == 0) {
        return last;
    }
    return str_format(chain->arena, "(%s)(%s%s)", c_type(dtype), text_string(chain), last);
}

static const char *joined_element(Reference *reference, const Stage *at, const Index *out) {
    const Move *move = at->move;
    Text chain = {.arena = reference->arena};
    for (size_t i = 0; i < move->join.count; i++) {
        const JoinPiece *piece = &move->join.pieces[i];
        const Shape *shape = &piece->step->tensor.shape;
        Sym end = i + 1 < move->join.count ? piece[1].start : move->to.sizes[move->axis];
        Sym is_inside = sym_lt(out->at[move->axis], end);
        if (sym_is_false(is_inside) || end == piece->start) {
            continue;
        }
        Index in = *out;
        in.at[move->axis] = sym_sub(out->at[move->axis], piece->start);
        Substitution turn = {0};
        if (piece->turns && piece->each) {
            turn = turn_of_number(piece->turns, sym_floor_div(in.at[move->axis], piece->each));
            in.at[move->axis] = sym_mod(in.at[move->axis], piece->each);
        }
        for (int axis = move->axis; move->join.stacks && axis < shape->rank; axis++) {
            in.at[axis] = out->at[axis + 1];
        }
        const char *element =
            in_turn(reference, &turn, element_of(reference, piece->step, &in, at->dtype));
        if (add_case(reference, &chain, is_inside, element)) {
            return ended(&chain, at->dtype, element);
        }
    }
    return ended(&chain, at->dtype,
                 value_of_scalar(reference->definitions, (Scalar){0}, at->dtype));
}

/* The view's index at an offset into its storage, and the condition that it has one there. */
static Sym find_in_view(const Tensor *view, Sym offset, Index *index) {
    SymPool *pool = sym_pool(offset);
    Sym rest = sym_sub(offset, view->offset);
    for (int axis = 0; axis < view->shape.rank; axis++) {
        Wide stride = wide_min(sym_value(view->strides[axis]), 0);
        rest = sym_add_int(rest, -stride * (sym_value(view->shape.sizes[axis]) - 1));
        index->at[axis] = NULL;
    }
    Sym found = sym_not(shape_is_empty(pool, &view->shape));
    for (int round = 0; round < view->shape.rank; round++) {
        int axis = -1;
        for (int other = 0; other < view->shape.rank; other++) {
            Wide stride = wide_abs(sym_value(view->strides[other]));
            if (!index->at[other] &&
                (axis < 0 || stride > wide_abs(sym_value(view->strides[axis])))) {
                axis = other;
            }
        }
        Sym size = view->shape.sizes[axis];
        Wide stride = sym_is_int(size, 1) ? 0 : sym_value(view->strides[axis]);
        Sym steps = sym_floor_div(rest, sym_int(pool, wide_abs(stride)));
        rest = sym_sub(rest, sym_mul_int(steps, wide_abs(stride)));
        found = sym_and(found, sym_and(sym_ge_int(steps, 0), sym_lt(steps, size)));
        index->at[axis] = stride < 0 ? sym_sub(sym_add_int(size, -1), steps) : steps;
    }
    return sym_and(found, sym_eq_int(rest, 0));
}

/* The last write that reaches an element counts. */
static const char *written_element(Reference *reference, const Stage *at, const Index *index) {
    const Tensor *tensor = &at->step->tensor;
    Sym offset = tensor->offset;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        offset = sym_add(offset, sym_mul(index->at[axis], tensor->strides[axis]));
    }
    Text chain = {.arena = reference->arena};
    for (const Step *write = at->step->written; write;
         write = write->previous ? write->previous->written : NULL) {
        Index in = {0};
        Sym reaches = find_in_view(&write->tensor, offset, &in);
        if (sym_is_false(reaches)) {
            continue;
        }
        const char *element = element_of(reference, write, &in, at->dtype);
        if (add_case(reference, &chain, reaches, element)) {
            return ended(&chain, at->dtype, element);
        }
    }
    return ended(&chain, at->dtype, stored_element(reference, at->step->owner, offset));
}

/* For a stage that makes, joins or assigns, or sees a write by way of another tensor. */
static const char *pieced_element(Reference *reference, size_t stage, const Index *index) {
    const Stage *at = &reference->stages.items[stage];
    const Move *move = at->move;
    if (at->step->is_refresh) {
        return written_element(reference, at, index);
    }
    if (move->kind == MOVE_JOIN) {
        return joined_element(reference, at, index);
    }
    if (move->kind == MOVE_INSTANCE) {
        return in_turn(reference, &move->instance, stage_element(reference, stage - 1, index));
    }
    if (move->kind == MOVE_CASES) {
        Text chain = {.arena = reference->arena};
        for (size_t i = 0;; i++) {
            const char *element =
                element_of(reference, move->cases.items[i].step, index, at->dtype);
            if (i + 1 == move->cases.count ||
                add_case(reference, &chain, move->cases.items[i].guard, element)) {
                return ended(&chain, at->dtype, element);
            }
        }
    }
    if (move->kind == MOVE_ASSIGN && move->operand) {
        const Shape *shape = &move->operand->tensor.shape;
        Index in = {0};
        for (int axis = 0; axis < shape->rank; axis++) {
            in.at[axis] = sym_is_int(shape->sizes[axis], 1)
                              ? sym_int(reference->pool, 0)
                              : index->at[move->to.rank - shape->rank + axis];
        }
        return element_of(reference, move->operand, &in, at->dtype);
    }
    /* There is code for the result, so any other tensor has been written over or cut away. */
    Scalar fill = {0};
    bool is_filled =
        (move->kind == MOVE_MAKE || move->kind == MOVE_ASSIGN) && filling_of(move, &fill);
    return value_of_scalar(reference->definitions, is_filled ? fill : (Scalar){0}, at->dtype);
}

const char *moved_element(Reference *reference, size_t stage, Index out) {
    const Move *move = reference->stages.items[stage].move;
    Index in = out;
    switch (move->kind) {
    case MOVE_PERMUTE:
        for (int axis = 0; axis < move->to.rank; axis++) {
            in.at[move->order[axis]] = out.at[axis];
        }
        break;
    case MOVE_RESHAPE:
        in = reshaped(reference, move, &out);
        break;
    case MOVE_SLICE:
        in.at[move->axis] =
            sym_add(move->slice.start, sym_mul(move->slice.step, out.at[move->axis]));
        break;
    case MOVE_WINDOW:
        in.at[move->axis] = sym_add(window_start(move, out.at[move->axis]),
                                    sym_mul(move->window.dilation, out.at[move->to.rank - 1]));
        break;
    case MOVE_ROLL:
        in.at[move->axis] =
            sym_mod(sym_sub(out.at[move->axis], move->shift), move->to.sizes[move->axis]);
        break;
    case MOVE_PICK:
    case MOVE_RESIZE:
        in.at[move->axis] = picked_position(reference, move, out.at[move->axis]);
        break;
    case MOVE_PAD:
        return padded_element(reference, stage, out);
    case MOVE_FOLD:
        return folded_element(reference, stage, out);
    case MOVE_STRIDED:
        return strided_element(reference, stage, &out);
    case MOVE_VALUE:
        return changed_element(reference, stage, &out);
    case MOVE_TO_COMPLEX:
        return paired_element(reference, stage, out);
    case MOVE_TO_REAL:
        return value_part(reference->definitions, reference->stages.items[stage - 1].dtype,
                          stage_element(reference, stage - 1, &out),
                          text(reference, out.at[move->from.rank]));
    default:
        return pieced_element(reference, stage, &out);
    }
    return stage_element(reference, stage - 1, &in);
}
