/* Steps that join tensors along an axis: cat and stack. */
#include "analyzer/ops/layouts/layouts.h"

#include "analyzer/graph/instance.h"
#include "analyzer/numbers/promote.h"
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values/values.h"

typedef struct {
    VEC(JoinPiece) pieces;
    Steps samples; /* for each piece, itself or what it is in its first turn */
    bool stacks;
    int axis; /* of the result */
    Shape shape;
    DType dtype;
} Joining;

bool arg_holds_tensors(const Arg *arg) {
    return arg->kind == ARG_SEQUENCE && arg->count > 0 &&
           (arg->items[0].kind == ARG_TENSOR || arg->items[0].kind == ARG_FAMILY);
}

/* `cat` passes over a tensor of shape [0], whatever the others' shapes. */
static bool is_passed_over(Call *call, const Step *step, int rank) {
    const Shape *shape = &step->tensor.shape;
    return !call->numpy && shape->rank == 1 && rank != 1 &&
           call_decide(call, sym_eq_int(shape->sizes[0], 0));
}

static bool promote_with(Call *call, DType *dtype, DType other) {
    return dtype_promote((Promotee){*dtype, STRENGTH_TENSOR}, (Promotee){other, STRENGTH_TENSOR},
                         call->numpy, dtype) ||
           call_invalid(call, "PyTorch has no common dtype for %s and %s", dtype_name(*dtype),
                        dtype_name(other));
}

static bool read_pieces(Call *call, const Arg *tensors, Joining *joining) {
    if (tensors->kind != ARG_SEQUENCE) {
        return tensors->kind == ARG_TENSOR && !call->numpy
                   ? call_invalid(call, "`%s` takes a list of tensors, not one", call->op->label)
                   : arg_refuse(call, tensors, "a list of tensors");
    }
    int rank = 0;
    for (size_t i = 0; i < tensors->count; i++) {
        Arg item = arg_item(tensors, i);
        if (item.kind != ARG_TENSOR && item.kind != ARG_FAMILY) {
            return arg_refuse(call, &item, "a list of tensors");
        }
        rank = item.tensor->tensor.shape.rank > rank ? item.tensor->tensor.shape.rank : rank;
        joining->dtype = i == 0 ? item.tensor->tensor.dtype : joining->dtype;
        if (!promote_with(call, &joining->dtype, item.tensor->tensor.dtype)) {
            return false;
        }
    }
    for (size_t i = 0; i < tensors->count; i++) {
        const Arg *item = &tensors->items[i];
        if (item->turns ? call_decide(call, sym_gt_int(turns_count(item->turns), 0))
                        : joining->stacks || !is_passed_over(call, item->tensor, rank)) {
            Substitution first = item->turns ? turns_first(item->turns) : (Substitution){0};
            VEC_PUSH(call->arena, joining->samples,
                     item->turns ? graph_instance(call->run->graph, item->tensor, &first)
                                 : item->tensor);
            VEC_PUSH(call->arena, joining->pieces,
                     (JoinPiece){.step = item->tensor, .turns = item->turns});
            VEC_PUSH(call->arena, call->operands, item->tensor);
        }
    }
    if (joining->pieces.count == 0) {
        call_invalid(call, "`%s` is given no tensors", call->op->label);
        return call_help(call, "if a loop makes them, it has no turns at these sizes");
    }
    return true;
}

/* The chain goes on through the first piece that holds data. */
static const Step *main_piece(const Joining *joining) {
    for (size_t i = 0; i < joining->pieces.count; i++) {
        if (joining->pieces.items[i].step->has_data) {
            return joining->samples.items[i];
        }
    }
    return joining->samples.items[0];
}

static Sym shapes_fit(const Call *call, const Joining *joining, const Shape *first,
                      const Shape *shape) {
    Sym fits = sym_bool(call->pool, shape->rank == first->rank);
    for (int axis = 0; axis < first->rank && !sym_is_false(fits); axis++) {
        if (joining->stacks || axis != joining->axis) {
            fits = sym_and(fits, sym_eq(shape->sizes[axis], first->sizes[axis]));
        }
    }
    return fits;
}

static bool check_fits(Call *call, const Joining *joining, const Shape *first, const Shape *shape,
                       Sym number) {
    if (call_decide(call, shapes_fit(call, joining, first, shape))) {
        return true;
    }
    call_raise(call, RAISE_SHAPE_MISMATCH, "piece %s has shape %s, but the first has %s",
               sym_text(number), shape_text(call->arena, shape), shape_text(call->arena, first));
    return joining->stacks ? call_label(call, "all must have the same shape")
                           : call_label(call, "they may differ only on axis %d", joining->axis);
}

static bool holds_in_all_turns(Call *call, const Turns *turns, Sym condition) {
    return path_proves(call->path, sym_or(sym_not(turns_in_range(turns)), condition));
}

/* In a batch of a longer list, each piece is held against the batch's first. */
static bool batch_fits(Call *call, Joining *joining, size_t number) {
    enum {
        LONGEST_BATCH = 16
    };
    const JoinPiece *piece = &joining->pieces.items[number];
    const Turns *turns = piece->turns;
    Substitution turn = turns_first(turns);
    turns_add_numbered(&turn, call->path, turns, turns->first);
    joining->samples.items[number] = graph_instance(call->run->graph, piece->step, &turn);
    for (int at = 0; at < LONGEST_BATCH; at++) {
        if (!call_decide(call, sym_gt_int(turns->length, at))) {
            return true;
        }
        turn = turns_first(turns);
        turns_add_numbered(&turn, call->path, turns, sym_add_int(turns->first, at));
        Shape shape = shape_substituted(&piece->step->tensor.shape, &turn);
        if (!check_fits(call, joining, &joining->samples.items[0]->tensor.shape, &shape,
                        call_int(call, at))) {
            return false;
        }
    }
    return call_refuse(call, NULL, "Mullion cannot tell whether these pieces fit together");
}

/* A piece that does not fit is most often the last along some axis. If those fit, all are proved
 * to. */
static bool family_fits(Call *call, Joining *joining, size_t number) {
    const JoinPiece *piece = &joining->pieces.items[number];
    const Turns *turns = piece->turns;
    const Shape *first = &joining->samples.items[0]->tensor.shape;
    Sym fits = shapes_fit(call, joining, first, &piece->step->tensor.shape);
    if (holds_in_all_turns(call, turns, fits)) {
        return true;
    }
    if (turns->position) {
        return batch_fits(call, joining, number);
    }
    for (int i = turns->rank; i >= 0; i--) {
        Substitution turn = turns_first(turns);
        if (i < turns->rank) {
            substitution_add(&turn, turns->indices[i], sym_add_int(turns->counts[i], -1));
        }
        Shape shape = shape_substituted(&piece->step->tensor.shape, &turn);
        if (!check_fits(call, joining, first, &shape, substituted(turns_number(turns), &turn))) {
            return false;
        }
    }
    return holds_in_all_turns(call, turns, fits) ||
           call_refuse(call, NULL, "Mullion cannot tell whether these pieces fit together");
}

/* The length of all its pieces, of which only the last may differ from the first. NULL if more do.
 */
static Sym family_length(Call *call, const Joining *joining, JoinPiece *piece) {
    const Turns *turns = piece->turns;
    Sym own = joining->stacks ? call_int(call, 1) : piece->step->tensor.shape.sizes[joining->axis];
    Sym count = turns_count(turns);
    piece->each = path_tightened(call->path, turns_at_first(turns, own));
    if (holds_in_all_turns(call, turns, sym_eq(own, piece->each))) {
        return sym_mul(count, piece->each);
    }
    if (turns->rank > 1 ||
        !holds_in_all_turns(
            call, turns,
            sym_or(sym_eq(own, piece->each), sym_eq(sym_add_int(turns->indices[0], 1), count)))) {
        return NULL;
    }
    if (call_decide(call, sym_eq_int(count, 1))) {
        piece->each = path_tightened(call->path, piece->each);
        return piece->each;
    }
    Sym each = piece->each = path_tightened(call->path, piece->each);
    Sym last = path_tightened(
        call->path, sym_substitute(own, turns->indices, (Sym[]){sym_add_int(count, -1)}, 1));
    if (!path_proves(call->path, sym_le(last, each))) {
        piece->turn_start = sym_mul(turns->indices[0], each);
        piece->each = NULL;
    }
    return sym_add(sym_mul(sym_add_int(count, -1), each), last);
}

static bool place_pieces(Call *call, Joining *joining) {
    Sym length = call_int(call, 0);
    for (size_t i = 0; i < joining->pieces.count; i++) {
        JoinPiece *piece = &joining->pieces.items[i];
        const Shape *shape = &piece->step->tensor.shape;
        if (piece->turns ? !family_fits(call, joining, i)
                         : !check_fits(call, joining, &joining->samples.items[0]->tensor.shape,
                                       shape, call_int(call, (Wide)i))) {
            return false;
        }
        Sym own = joining->stacks ? call_int(call, 1) : shape->sizes[joining->axis];
        if (piece->turns) {
            own = family_length(call, joining, piece);
        }
        if (!own) {
            return call_refuse(call, NULL, "Mullion cannot add up the lengths of these pieces");
        }
        piece->start = length;
        length = sym_add(length, own);
    }
    const Shape *first = &joining->samples.items[0]->tensor.shape;
    joining->shape.rank = first->rank + joining->stacks;
    for (int axis = 0; axis < first->rank; axis++) {
        joining->shape.sizes[axis + (joining->stacks && axis >= joining->axis)] =
            joining->pieces.items[0].turns ? path_tightened(call->path, first->sizes[axis])
                                           : first->sizes[axis];
    }
    joining->shape.sizes[joining->axis] = length;
    return true;
}

/* A piece as `cat` sees it: `stack` gives each a new axis first. */
static Tensor as_joined(const Call *call, const Joining *joining, const Step *piece) {
    Call scratch = *call;
    call_start_from(&scratch, piece);
    if (joining->stacks) {
        call_insert_axis(&scratch, joining->axis);
    }
    return scratch.tensor;
}

/* NumPy takes no notice of an axis of 1, and an empty piece forbids any but the row-major order. */
static Sym orders_as_first(const Call *call, const Tensor *first, const Tensor *any) {
    Sym alike = sym_bool(call->pool, true);
    Sym is_full = alike;
    for (int axis = 0; axis < any->shape.rank; axis++) {
        Sym size = any->shape.sizes[axis];
        alike =
            sym_and(alike, sym_or(sym_ne_int(first->shape.sizes[axis], 1), sym_le_int(size, 1)));
        is_full = sym_and(is_full, sym_gt_int(size, 0));
    }
    bool is_row_major = path_proves(call->path, tensor_is_contiguous(&call->tensor));
    return is_row_major ? alike : sym_and(alike, is_full);
}

/* The layout was worked out from the first turn of each loop, so the others must not change it. */
static bool check_later_turns(Call *call, const Joining *joining, const Tensor *firsts,
                              Sym channels_last) {
    for (size_t i = 0; i < joining->pieces.count; i++) {
        const JoinPiece *piece = &joining->pieces.items[i];
        if (!piece->turns) {
            continue;
        }
        Tensor any = as_joined(call, joining, piece->step);
        Sym agrees = call->numpy ? orders_as_first(call, &firsts[i], &any)
                                 : sym_or(sym_not(channels_last), tensor_looks_channels_last(&any));
        if (!holds_in_all_turns(call, piece->turns, agrees)) {
            return call_refuse(call, NULL, "Mullion cannot tell what strides these pieces give");
        }
    }
    return true;
}

static bool lay_out(Call *call, const Joining *joining) {
    Tensor *tensors = ARENA_ARRAY(call->arena, Tensor, joining->pieces.count);
    Sym channels_last = sym_bool(call->pool, !call->numpy);
    for (size_t i = 0; i < joining->pieces.count; i++) {
        tensors[i] = as_joined(call, joining, joining->samples.items[i]);
        channels_last = sym_and(channels_last, tensor_looks_channels_last(&tensors[i]));
    }
    bool allocated = call->numpy ? allocate_concatenated(call, tensors, (int)joining->pieces.count)
                                 : allocate_channels_last_if(call, channels_last);
    return allocated && check_later_turns(call, joining, tensors, channels_last);
}

static bool join(Call *call, const Arg *tensors, const Arg *dim, Joining *joining) {
    if (!read_pieces(call, tensors, joining)) {
        return false;
    }
    call_start_from(call, main_piece(joining));
    int rank = joining->pieces.items[0].step->tensor.shape.rank + joining->stacks;
    AxisList axes;
    if (rank == 0) {
        return call_invalid(call, "tensors with no axes cannot be joined by `%s`", call->op->label);
    }
    if (dim->kind != ARG_INT) {
        return arg_refuse(call, dim, "an integer");
    }
    if (!call_allow_rank(call, rank) || !arg_axes_of(call, dim, rank, &axes)) {
        return false;
    }
    joining->axis = axes.items[0];
    if (!place_pieces(call, joining)) {
        return false;
    }
    call_move(call, MOVE_JOIN, joining->axis, &joining->shape)->join =
        (Join){joining->pieces.items, joining->pieces.count, joining->stacks};
    call->tensor.dtype = joining->dtype;
    return true;
}

bool step_join(Call *call) {
    Joining joining = {.stacks = call->op->variant == JOIN_STACK};
    return join(call, &call->args[0], &call->args[1], &joining) && lay_out(call, &joining);
}

bool call_stack_arrays(Call *call, const Arg *arrays, const Arg *dtype) {
    Joining joining = {.stacks = true};
    Arg first_axis = {.kind = ARG_INT, .integer = call_int(call, 0)};
    if (!join(call, arrays, &first_axis, &joining) || !arg_dtype(call, dtype, &joining.dtype)) {
        return false;
    }
    call_cast(call, joining.dtype);
    return allocate_contiguous(call);
}
