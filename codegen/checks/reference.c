#include "codegen/checks/reference.h"

#include <string.h>

#include "analyzer/graph/resize.h"
#include "analyzer/index/pieces.h"
#include "analyzer/numbers/promote.h"
#include "analyzer/stitch/stitching.h"
#include "codegen/checks/elements.h"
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
        weight = weight_text(definitions, move, working,
                             scope_text(reference->scope, index.at[move->axis]),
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
    if (move_adds_terms(at->move)) {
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
    const char *name = stage_function(reference, stage);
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
    const char *last = stage_function(reference, reference->stages.count - 1);
    definitions_write(reference->functions, last, writer);
    return last;
}

const char *reference_element(Reference *reference, const int64_t *index) {
    size_t last = reference->stages.count - 1;
    Index constants = {0};
    for (int axis = 0; axis < stage_shape(reference, last)->rank; axis++) {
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
