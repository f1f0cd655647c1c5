#include "codegen/checks/reference.h"

#include <string.h>

#include "analyzer/graph/resize.h"
#include "analyzer/index/pieces.h"
#include "analyzer/numbers/promote.h"
#include "analyzer/stitch/stitching.h"
#include "codegen/checks/stages.h"
#include "codegen/resizing.h"
#include "codegen/values.h"

/* An expression of more value steps than this is too long to read. */
enum {
    MOST_CHANGES_WRITTEN_OUT = 12
};

static DType dtype_after(const Step *step, size_t number, DType before) {
    const Move *move = step->moves.items[number];
    const Move *next = number + 1 < step->moves.count ? step->moves.items[number + 1] : NULL;
    switch (move->kind) {
    case MOVE_VALUE:
        return move->value.to;
    case MOVE_REDUCE:
        return move->reduce.to;
    case MOVE_TO_REAL:
        return before == DTYPE_COMPLEX64 ? DTYPE_FLOAT32 : DTYPE_FLOAT64;
    case MOVE_TO_COMPLEX:
        return before == DTYPE_FLOAT32 ? DTYPE_COMPLEX64 : DTYPE_COMPLEX128;
    case MOVE_JOIN:
    case MOVE_MAKE:
        return next && next->kind == MOVE_VALUE ? next->value.from : step->tensor.dtype;
    default:
        return before;
    }
}

/* Makes the step's result the last stage, unless it is that already. */
static void go_on_from(Reference *reference, const Step *step) {
    size_t stage = reference->stage_of[step->id];
    if (stage + 1 != reference->stages.count) {
        VEC_PUSH(reference->arena, reference->stages,
                 (Stage){.step = step, .same_as = stage, .dtype = step->tensor.dtype});
    }
}

static void add_stages(Reference *reference, const Step *step) {
    if (step->moves.count == 0) {
        reference->stage_of[step->id] =
            step->previous ? reference->stage_of[step->previous->id] : 0;
        return;
    }
    if (step->previous) {
        go_on_from(reference, step->previous);
    }
    DType dtype = step->previous ? step->previous->tensor.dtype : step->tensor.dtype;
    for (size_t i = 0; i < step->moves.count; i++) {
        dtype = dtype_after(step, i, dtype);
        VEC_PUSH(reference->arena, reference->stages,
                 (Stage){.step = step, .move = step->moves.items[i], .dtype = dtype});
    }
    reference->stage_of[step->id] = reference->stages.count - 1;
}

Reference *reference_new(const Target *target, Definitions *definitions, const Trace *trace,
                         const char *name) {
    Reference *reference = ARENA_NEW(target->arena, Reference);
    *reference = (Reference){.arena = target->arena,
                             .pool = target_pool(target),
                             .target = target,
                             .definitions = definitions,
                             .functions = ARENA_NEW(target->arena, Definitions),
                             .name = name};
    reference->functions->arena = target->arena;
    reference->stage_of = ARENA_ARRAY(target->arena, size_t, trace->graph->steps.count);
    VEC_PUSH(target->arena, reference->stages,
             (Stage){.step = trace->steps.items[0], .dtype = target->src_dtype});
    const Step *result = gathered_step(trace);
    const bool *is_used = steps_in_result(target->arena, trace->graph, result);
    for (int id = 1; id <= result->id; id++) {
        if (is_used[id]) {
            add_turn_indices(reference, trace->graph->steps.items[id]);
            add_stages(reference, trace->graph->steps.items[id]);
        }
    }
    go_on_from(reference, result);
    return reference;
}

static const Shape *shape_of(const Reference *reference, size_t stage) {
    const Stage *at = &reference->stages.items[stage];
    return at->move ? &at->move->to : &at->step->tensor.shape;
}

static const char *function_name(const Reference *reference, size_t stage) {
    stage = reference->stages.items[stage].move ? stage : reference->stages.items[stage].same_as;
    return stage ? str_format(reference->arena, "%s_move%zu", reference->name, stage) : "input";
}

static const char *text(const Reference *reference, Sym e) {
    return scope_text(reference->scope, e);
}

static bool adds_terms(const Move *move) {
    return move->kind == MOVE_REDUCE || move_interpolates(move);
}

static const char *moved_element(Reference *reference, size_t stage, Index out);

const char *stage_element(Reference *reference, size_t stage, const Index *index) {
    stage = reference->stages.items[stage].move ? stage : reference->stages.items[stage].same_as;
    if (stage > 0 && reference->inlines && !adds_terms(reference->stages.items[stage].move)) {
        return moved_element(reference, stage, *index);
    }
    Text list = {.arena = reference->arena};
    for (int axis = 0; axis < shape_of(reference, stage)->rank; axis++) {
        text_add_format(&list, "%s%s", axis ? ", " : "", text(reference, index->at[axis]));
    }
    return str_format(reference->arena, "%s(run, AT(%s))", function_name(reference, stage),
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

/* A copy is dense. */
const char *stored_element(Reference *reference, const Step *owner, Sym offset) {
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

/* What a MOVE_PICK or MOVE_RESIZE reads first: a number if it can be, and else named by its C. */
static Sym picked_position(Reference *reference, const Move *move, Sym position) {
    if (sym_is_constant(position)) {
        return sym_int(reference->pool, move_source(move, (int64_t)sym_value(position)));
    }
    Sym picked = sym_index(MAX_RANK, move->from.sizes[move->axis]);
    scope_bind(reference->scope, picked,
               pick_text(reference->definitions, move, text(reference, position),
                         scope_sizes(reference->scope)));
    return picked;
}

static const char *moved_element(Reference *reference, size_t stage, Index out) {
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

typedef VEC(Index) Indices;

static Indices terms_of(Reference *reference, const Move *move, Index index) {
    Indices terms = {0};
    if (move->kind == MOVE_RESIZE) {
        Sym *at = &index.at[move->axis];
        *at = picked_position(reference, move, *at);
        VEC_PUSH(reference->arena, terms, index);
        *at = sym_min(sym_add_int(*at, 1), sym_add_int(move->from.sizes[move->axis], -1));
        VEC_PUSH(reference->arena, terms, index);
        return terms;
    }
    for (Wide number = 0, rest = 0; rest == 0; number++) {
        rest = number;
        for (int axis = move->from.rank; axis-- > 0;) {
            if (move->reduce.axes >> axis & 1) {
                Wide size = wide_max(sym_value(move->from.sizes[axis]), 1);
                index.at[axis] = sym_int(reference->pool, rest % size);
                rest /= size;
            }
        }
        if (rest == 0) {
            VEC_PUSH(reference->arena, terms, index);
        }
    }
    return terms;
}

/* The first term is read last, as it is the one that an origin names. */
static void write_sum(Reference *reference, size_t stage, Index index, Writer *body) {
    Definitions *definitions = reference->definitions;
    const Stage *at = &reference->stages.items[stage];
    const Move *move = at->move;
    DType working =
        dtype_is_inexact(at->dtype) && dtype_size(at->dtype) == 2 ? DTYPE_FLOAT32 : at->dtype;
    Indices terms = terms_of(reference, move, index);
    const char **names = ARENA_ARRAY(reference->arena, const char *, terms.count);
    for (size_t i = terms.count; i-- > 0;) {
        const char *term = stage_element(reference, stage - 1, &terms.items[i]);
        term = value_cast(definitions, term, at[-1].dtype, at->dtype);
        names[i] = str_format(reference->arena, "term%zu", i);
        writer_add(body, i == 0 ? "run->read = -1;" : "");
        writer_line(body, "const %s %s = %s;", c_type(working), names[i],
                    value_cast(definitions, term, at->dtype, working));
    }
    const char *weight = NULL;
    if (move->kind == MOVE_RESIZE) {
        weight = weight_text(definitions, move, working, text(reference, index.at[move->axis]),
                             scope_sizes(reference->scope));
    }
    const char *sum = sum_of_terms(definitions, working, names, terms.count, weight);
    if (move->kind == MOVE_REDUCE && move->reduce.kind == REDUCE_MEAN) {
        ValueChange mean = {.operation = VALUE_DIVIDE,
                            .from = working,
                            .to = dtype_is_inexact(working) ? working : DTYPE_FLOAT64,
                            .number = {.integer = (int64_t)terms.count}};
        sum = value_changed(definitions, &mean, sum, NULL);
        working = mean.to;
    }
    writer_line(body, "return %s;", value_cast(definitions, sum, working, at->dtype));
}

static void define_stage(Reference *reference, size_t stage) {
    Arena *arena = reference->arena;
    const Stage *at = &reference->stages.items[stage];
    const Shape *shape = &at->move->to;
    start_scope(reference);
    Index index = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        Wide most = wide_min(sym_bounds(shape->sizes[axis]).high, INT64_MAX / 2);
        index.at[axis] = most <= 1 ? sym_int(reference->pool, 0)
                                   : sym_index(axis, sym_int(reference->pool, most));
        scope_bind(reference->scope, index.at[axis], str_format(arena, "i[%d]", axis));
    }
    Writer body = writer_new(arena, NULL);
    if (adds_terms(at->move)) {
        write_sum(reference, stage, index, &body);
    } else {
        writer_line(&body, "return %s;", moved_element(reference, stage, index));
    }
    Writer code = writer_new(arena, NULL);
    if (at->step->number == NOT_NUMBERED) {
        writer_comment(&code, "The tensor as writes have left it.");
    } else {
        writer_comment(&code, "Step %d, %s: to %s.", at->step->number, at->step->op,
                       sym_list_text(arena, shape->sizes, shape->rank));
    }
    const char *name = function_name(reference, stage);
    write_static_function(
        &code, str_format(arena, "%s %s(Run *run, const int64_t *i)", c_type(at->dtype), name),
        (const char *[]){"run", "i", NULL}, &body);
    VEC_PUSH(arena, reference->functions->items, (HelperDefinition){name, writer_string(&code)});
}

const char *reference_write(Reference *reference, Writer *writer) {
    reference->inlines = false;
    for (size_t stage = 1; stage < reference->stages.count; stage++) {
        if (reference->stages.items[stage].move) {
            define_stage(reference, stage);
        }
    }
    const char *last = function_name(reference, reference->stages.count - 1);
    definitions_write(reference->functions, last, writer);
    return last;
}

const char *reference_element(Reference *reference, const int64_t *index) {
    size_t last = reference->stages.count - 1;
    Index constants = {0};
    for (int axis = 0; axis < shape_of(reference, last)->rank; axis++) {
        constants.at[axis] = sym_int(reference->pool, index[axis]);
    }
    start_scope(reference);
    size_t changes = 0;
    for (size_t stage = 1; stage <= last; stage++) {
        const Move *move = reference->stages.items[stage].move;
        changes += move && move->kind == MOVE_VALUE;
    }
    reference->inlines = changes <= MOST_CHANGES_WRITTEN_OUT && reference->turns.count == 0;
    return stage_element(reference, last, &constants);
}

bool reference_repeats_edges(const Reference *reference) {
    for (size_t stage = 1; stage < reference->stages.count; stage++) {
        const Move *move = reference->stages.items[stage].move;
        if (move && move->kind == MOVE_PAD && move->pad.mode != PAD_CONSTANT) {
            return true;
        }
    }
    return false;
}

const char *reference_source(Reference *reference, const int64_t *index) {
    static const char START[] = "input(run, AT(";
    const char *whole = reference_element(reference, index);
    if (!str_starts_with(whole, START)) {
        return NULL;
    }
    const char *numbers = whole + strlen(START);
    return str_copy(reference->arena, numbers, strcspn(numbers, ")"));
}
