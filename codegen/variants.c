/*
 * Most parts differ only in whether a step copies, which moves no element. Others write the same
 * size in two ways, such as `N` and, where that is known, 1. A trace serves for a part if the two
 * are equal at that part's sizes.
 */
#include "codegen/variants.h"

#include <string.h>

#include "analyzer/index/aliasing.h"
#include "analyzer/index/picks.h"
#include "analyzer/index/pieces.h"
#include "analyzer/stitch/stitching.h"
#include "analyzer/sym/reduce.h"
#include "codegen/samples.h"
#include "codegen/values.h"

enum {
    MAX_VARIANTS = 64
};

static bool same_size(Path *path, Sym a, Sym b) {
    return a == b || (a && b && path_proves(path, sym_eq(a, b)));
}

static bool same_sizes(Path *path, const Sym *a, const Sym *b, int count) {
    for (int i = 0; i < count; i++) {
        if (!same_size(path, a[i], b[i])) {
            return false;
        }
    }
    return true;
}

static bool same_shape(Path *path, const Shape *a, const Shape *b) {
    return a->rank == b->rank && same_sizes(path, a->sizes, b->sizes, a->rank);
}

static bool same_scalar(Scalar a, Scalar b) {
    uint64_t bits[2];
    memcpy(&bits[0], &a.real, sizeof bits[0]);
    memcpy(&bits[1], &b.real, sizeof bits[1]);
    return a.is_float == b.is_float && (a.is_float ? bits[0] == bits[1] : a.integer == b.integer);
}

static bool same_constant(const Constant *a, const Constant *b) {
    if (!a || !b || a->rank != b->rank) {
        return a == b;
    }
    size_t count = 1;
    for (int axis = 0; axis < a->rank; axis++) {
        if (a->sizes[axis] != b->sizes[axis]) {
            return false;
        }
        count *= (size_t)a->sizes[axis];
    }
    return count == 0 || memcmp((const char *)a->values, b->values, count * sizeof(double)) == 0;
}

static bool same_change(const ValueChange *a, const ValueChange *b) {
    return a->operation == b->operation && a->to == b->to && a->reversed == b->reversed &&
           a->numpy == b->numpy && same_scalar(a->number, b->number) &&
           same_constant(a->constant, b->constant);
}

static int id_of(const Step *step) {
    return step ? step->id : -1;
}

static bool same_filling(const Move *a, const Move *b) {
    Scalar fills[2];
    bool is_filled = filling_of(a, &fills[0]);
    return is_filled == filling_of(b, &fills[1]) && id_of(a->operand) == id_of(b->operand) &&
           (!is_filled || same_scalar(fills[0], fills[1]));
}

static bool same_turns(Path *path, const Turns *a, const Turns *b) {
    if (!a || !b || a->rank != b->rank) {
        return a == b;
    }
    bool same = a->position == b->position && same_size(path, a->first, b->first);
    for (int i = 0; same && i < a->rank; i++) {
        same = a->indices[i] == b->indices[i] && same_size(path, a->counts[i], b->counts[i]);
    }
    return same;
}

static bool same_join(Path *path, const Join *a, const Join *b) {
    bool same = a->count == b->count && a->stacks == b->stacks;
    for (size_t i = 0; same && i < a->count; i++) {
        const JoinPiece *one = &a->pieces[i];
        const JoinPiece *other = &b->pieces[i];
        same = one->step->id == other->step->id && same_size(path, one->start, other->start) &&
               same_turns(path, one->turns, other->turns);
    }
    return same;
}

static bool same_move(Path *path, const Move *a, const Move *b) {
    if (a->kind != b->kind || a->axis != b->axis || !same_shape(path, &a->to, &b->to)) {
        return false;
    }
    switch (a->kind) {
    case MOVE_PERMUTE:
        return memcmp(a->order, b->order, (size_t)a->to.rank * sizeof a->order[0]) == 0;
    case MOVE_SLICE:
        return same_size(path, a->slice.start, b->slice.start) &&
               same_size(path, a->slice.step, b->slice.step);
    case MOVE_WINDOW:
    case MOVE_FOLD:
        return a->window.starts == b->window.starts &&
               same_size(path, a->window.size, b->window.size) &&
               same_size(path, a->window.step, b->window.step) &&
               same_size(path, a->window.dilation, b->window.dilation);
    case MOVE_PAD:
        return a->pad.mode == b->pad.mode && same_scalar(a->pad.fill, b->pad.fill) &&
               same_size(path, a->pad.before, b->pad.before);
    case MOVE_ROLL:
        return same_size(path, a->shift, b->shift);
    case MOVE_PICK:
        return picks_are_alike(a, b);
    case MOVE_RESIZE:
        return a->resize.mode == b->resize.mode && a->resize.rounding == b->resize.rounding &&
               same_size(path, sym_mul(a->resize.numerator, b->resize.denominator),
                         sym_mul(b->resize.numerator, a->resize.denominator));
    case MOVE_REDUCE:
        return a->reduce.axes == b->reduce.axes && a->reduce.kind == b->reduce.kind &&
               a->reduce.to == b->reduce.to;
    case MOVE_VALUE:
        return same_change(&a->value, &b->value);
    case MOVE_MAKE:
    case MOVE_ASSIGN:
        return same_filling(a, b);
    case MOVE_JOIN:
        return same_join(path, &a->join, &b->join);
    case MOVE_CASES:
    case MOVE_INSTANCE:
        return a == b;
    default:
        return true;
    }
}

static bool same_layout(Path *path, const Step *a, const Step *b) {
    return a->owner->number == b->owner->number &&
           same_shape(path, &a->tensor.shape, &b->tensor.shape) &&
           same_sizes(path, a->tensor.strides, b->tensor.strides, a->tensor.shape.rank) &&
           same_size(path, a->tensor.offset, b->tensor.offset);
}

static bool same_step(Path *path, const Step *a, const Step *b) {
    if (a->moves.count != b->moves.count || !same_shape(path, &a->tensor.shape, &b->tensor.shape)) {
        return false;
    }
    for (size_t i = 0; i < a->moves.count; i++) {
        const Move *move = a->moves.items[i];
        if (!same_move(path, move, b->moves.items[i])) {
            return false;
        }
        if (move->kind == MOVE_STRIDED &&
            !(same_layout(path, a, b) && same_layout(path, a->owner, b->owner))) {
            return false;
        }
    }
    return a->id > 0 || (same_layout(path, a, b) && same_size(path, a->bytes, b->bytes));
}

static bool has_pieces(const Trace *trace) {
    const MoveKinds kinds = MOVE_BIT(MOVE_JOIN) | MOVE_BIT(MOVE_ASSIGN) | MOVE_BIT(MOVE_WRITE);
    bool has = false;
    for (size_t i = 0; i < trace->steps.count; i++) {
        has = has || step_makes_move(trace->steps.items[i], kinds);
    }
    return has;
}

/* Whether a step copies matters here, since that decides what a later write reaches. */
static bool same_pieces(Arena *arena, Path *path, const Trace *a, const Trace *b) {
    const bool *is_used = steps_in_result(arena, a->graph, trace_result(a));
    bool same = trace_result(a)->id == trace_result(b)->id;
    for (int id = 0; same && id <= trace_result(a)->id; id++) {
        const Step *one = a->graph->steps.items[id];
        const Step *other = b->graph->steps.items[id];
        same = !is_used[id] ||
               (id_of(one->previous) == id_of(other->previous) &&
                id_of(one->written) == id_of(other->written) &&
                (!one->written || one->owner->id == other->owner->id) &&
                one->tensor.dtype == other->tensor.dtype && same_step(path, one, other));
    }
    return same;
}

static bool agree_where(const Target *target, Sym condition, const Trace *a, const Trace *b) {
    Path *path = path_within(target->prover, condition);
    if (has_pieces(a) || has_pieces(b)) {
        return same_pieces(target->arena, path, a, b);
    }
    bool same = a->steps.count == b->steps.count;
    for (size_t i = 0; same && i < a->steps.count; i++) {
        same = same_step(path, a->steps.items[i], b->steps.items[i]);
    }
    return same;
}

static bool join(const Target *target, Variant *variant, const Part *part) {
    if (!agree_where(target, part->condition, variant->trace, part->trace)) {
        if (!agree_where(target, variant->condition, variant->trace, part->trace)) {
            return false;
        }
        variant->trace = part->trace;
    }
    variant->condition = sym_or(variant->condition, part->condition);
    return true;
}

static void add_part(Target *target, const Part *part) {
    for (size_t i = 0; i < target->variants.count; i++) {
        if (join(target, &target->variants.items[i], part)) {
            return;
        }
    }
    VEC_PUSH(target->arena, target->variants,
             (Variant){.condition = part->condition, .trace = part->trace});
}

static bool refuse(const Target *target, Error *error, const char *message) {
    error_set(error, target->arena, target->spec->steps.span, "%s", message);
    error->help = "narrow the ranges, add an `assume` line, or fix a parameter with --set";
    return false;
}

static void shorten_condition(const Target *target, Variant *variant) {
    Regions inside = {0};
    Regions outside = {0};
    for (size_t i = 0; i < target->variants.count; i++) {
        const Variant *other = &target->variants.items[i];
        regions_add(other == variant ? &inside : &outside, other->condition);
    }
    Prover *prover = prover_with_limit(target->prover, DEFAULT_WORK_LIMIT / 8);
    Sym shorter = outside.count == 0 ? sym_bool(target_pool(target), true)
                                     : reduce_to_readable(prover, inside, outside);
    variant->condition = shorter ? shorter : variant->condition;
}

/* Adds the variants with their conditions and traces. Fails unless they hold all allowed sizes. */
static bool find_variants(Target *target, Error *error) {
    const Analysis *analysis = target->analysis;
    Sym left_out = analysis->unexplored;
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        if (part->trace->raised) {
            left_out = sym_or(left_out, part->condition);
        } else {
            add_part(target, part);
        }
        if (target->variants.count > MAX_VARIANTS) {
            return refuse(target, error,
                          str_format(target->arena, "the sizes need more than %d different gathers",
                                     MAX_VARIANTS));
        }
    }
    if (target->variants.count == 0 || prover_find(target->prover, left_out, NULL) != ANSWER_NO) {
        return refuse(target, error, "the chain is not known to run at every allowed size");
    }
    for (size_t i = 0; i < target->variants.count; i++) {
        shorten_condition(target, &target->variants.items[i]);
    }
    return true;
}

static void declare_sizes(Target *target) {
    const Program *program = target->analysis->program;
    Names names = {.arena = target->arena, .prefix = target->prefix};
    for (size_t i = 0; i < program->sizes.count; i++) {
        const FreeSize *size = &program->sizes.items[i];
        if (!size->is_set) {
            VEC_PUSH(target->arena, target->fields,
                     (SizeField){size, names_claim(&names, size->name)});
        }
    }
    bool sized = target_has_sizes(target);
    const char *parameter = str_format(target->arena, "const %ssizes *sizes", target->prefix);
    target->sizes_parameter = sized ? str_format(target->arena, "%s, ", parameter) : "";
    target->sizes_argument = sized ? "sizes, " : "";
    target->sizes_only_parameter = sized ? parameter : "void";
    target->sizes_only_argument = sized ? "sizes" : "";
}

static bool refuse_as_no_gather(const Target *target, NotAGather why, Error *error) {
    return error_set(error, target->arena, why.step->site.span,
                     "the result is not a gather, so there is no code to generate: %s", why.reason);
}

static bool build_map(Target *target, Variant *variant, Error *error) {
    Sym elements = shape_elements(target_pool(target), &variant->result->tensor.shape);
    Sym not_empty = sym_and(variant->condition, sym_gt_int(elements, 0));
    if (prover_find(target->prover, not_empty, NULL) == ANSWER_NO) {
        return true;
    }
    NotAGather why = {0};
    variant->path = path_within(target->prover, not_empty);
    IndexOptions options = {.input = variant->input};
    variant->map = index_map_build(target->arena, variant->path, variant->result, options, &why);
    if (!variant->map) {
        return refuse_as_no_gather(target, why, error);
    }
    const Graph *graph = variant->trace->graph;
    const bool *is_used = steps_in_result(target->arena, graph, variant->result);
    for (int id = variant->result->id; id > 0; id--) {
        const Step *step = graph->steps.items[id];
        for (size_t i = 0; is_used[id] && i < step->moves.count; i++) {
            const Move *move = step->moves.items[i];
            const char *obstacle = move->kind == MOVE_VALUE ? value_obstacle(&move->value) : NULL;
            if (obstacle) {
                return error_set(error, target->arena, step->site.span,
                                 "no code is generated for this `%s`: %s", step->op, obstacle);
            }
        }
    }
    options.linear_coordinates = true;
    variant->places = index_map_build(target->arena, variant->path, variant->result, options, &why);
    variant->places = variant->places ? variant->places : variant->map;
    sample_typical(target, variant, not_empty, &variant->typical);
    return true;
}

/* Parts that share a variant may differ in which steps copy, and so in what a write reaches. */
static bool check_writes(const Target *target, Error *error) {
    for (size_t p = 0; p < target->analysis->parts.count; p++) {
        const Part *part = &target->analysis->parts.items[p];
        for (size_t i = 0; !part->trace->raised && i < part->trace->steps.count; i++) {
            const Step *step = part->trace->steps.items[i];
            if (!(step->traits & TRAIT_WRITES)) {
                continue;
            }
            Path *path = path_within(target->prover, part->condition);
            if (!path_proves(path,
                             sym_not(tensor_aliases_itself(target->arena, path, &step->tensor)))) {
                return refuse_as_no_gather(target, (NotAGather){step, WRITES_TWICE}, error);
            }
        }
    }
    return true;
}

static bool check_one_input(const Target *target, const Trace *trace, Error *error) {
    const Step *further = graph_further_input(trace->graph, trace_result(trace));
    return !further ||
           error_set(error, target->arena, further->site.span,
                     "the result reads `%s`, and generated code takes only the one input",
                     further->op);
}

static bool complete_variant(Target *target, size_t number, Error *error) {
    Variant *variant = &target->variants.items[number];
    if (variant->trace->graph->has_halves) {
        return error_set(error, target->arena, trace_result(variant->trace)->site.span,
                         "the tiles start at a `round` of floats, whose halves generated code "
                         "cannot follow at so many sizes; write the starts with `//`");
    }
    if (!check_one_input(target, variant->trace, error)) {
        return false;
    }
    variant->input = variant->trace->steps.items[0];
    variant->result = gathered_step(variant->trace);
    variant->suffix =
        target->variants.count > 1 ? str_format(target->arena, "_%zu", number + 1) : "";
    const Tensor *result = &variant->result->tensor;
    if (number > 0 && result->dtype != target->dst_dtype) {
        return error_set(error, target->arena, variant->result->site.span,
                         "the result is %s at some sizes and %s at others, and a C function has "
                         "one type",
                         dtype_name(target->dst_dtype), dtype_name(result->dtype));
    }
    target->src_dtype = variant->input->tensor.dtype;
    target->src_rank = variant->input->tensor.shape.rank;
    target->dst_dtype = result->dtype;
    target->dst_rank = (int)wide_max(target->dst_rank, result->shape.rank);
    Path *path = path_within(target->prover, variant->condition);
    variant->window_axes = window_axes_of(target->arena, path, target->spec, variant->trace, error);
    return variant->window_axes >= 0 && build_map(target, variant, error);
}

Target *target_of(Arena *arena, const Analysis *analysis, Error *error) {
    const Spec *spec = analysis->spec;
    int64_t work_limit = (int64_t)wide_max(analysis->options.work_limit, DEFAULT_WORK_LIMIT);
    Target *target = ARENA_NEW(arena, Target);
    *target = (Target){
        .arena = arena,
        .analysis = analysis,
        .spec = spec,
        .prover = prover_with_limit(analysis->prover, work_limit),
        .name = spec->name.text,
        .prefix = str_format(arena, "%s_", spec->name.text),
    };
    declare_sizes(target);
    if (!find_variants(target, error) || !check_writes(target, error)) {
        return NULL;
    }
    for (size_t i = 0; i < target->variants.count; i++) {
        if (!complete_variant(target, i, error)) {
            return NULL;
        }
    }
    return target;
}
