/* Steps that keep a part of the tensor: indexing, narrow, select, diagonal. */
#include "analyzer/ops/layouts/layouts.h"

#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"

/* A bound counted from the start, and clamped to [lowest, lowest + size]. */
static Sym clamp_bound(Call *call, Sym bound, Sym size, int lowest) {
    if (call_decide(call, sym_lt_int(bound, 0))) {
        return path_max(call->path, sym_add(size, bound), call_int(call, lowest));
    }
    return path_min(call->path, bound, sym_add_int(size, lowest));
}

static Sym count_steps(Call *call, Sym distance, Sym step) {
    return call_divide_up(call, path_max(call->path, distance, call_int(call, 0)), step);
}

void call_slice_axis(Call *call, int axis, Sym start, Sym stop, Sym step) {
    Sym size = call_size(call, axis);
    if (call_decide(call, sym_gt_int(step, 0))) {
        start = start ? clamp_bound(call, start, size, 0) : call_int(call, 0);
        stop = stop ? clamp_bound(call, stop, size, 0) : size;
        call_slice(call, axis, start, step, count_steps(call, sym_sub(stop, start), step));
        return;
    }
    start = start ? clamp_bound(call, start, size, -1) : sym_add_int(size, -1);
    stop = stop ? clamp_bound(call, stop, size, -1) : call_int(call, -1);
    call_slice(call, axis, start, step, count_steps(call, sym_sub(start, stop), sym_neg(step)));
}

static bool select_index(Call *call, int axis, const Arg *arg) {
    Sym size = call_size(call, axis);
    Sym index = NULL;
    if (!arg_integer(call, arg, &index)) {
        return false;
    }
    if (!call_decide(call, sym_and(sym_ge(index, sym_neg(size)), sym_lt(index, size)))) {
        return call_invalid(call, "index %s is out of range for an axis of size %s",
                            sym_text(index), sym_text(size));
    }
    call_select(call, axis, call_decide(call, sym_lt_int(index, 0)) ? sym_add(size, index) : index);
    return true;
}

/* Python clamps a slice's bounds, so one that is too large for 64 bits is no error. */
static bool read_bound(Call *call, const Arg *slice, size_t i, Sym *bound) {
    Arg part = slice->items[i];
    part.keyword = (const char *[]){"start", "stop", "step"}[i];
    *bound = part.kind == ARG_INT ? part.integer : NULL;
    return *bound || arg_is_none(&part) || arg_integer(call, &part, bound);
}

static bool slice_by(Call *call, int axis, const Arg *slice) {
    Sym start = NULL;
    Sym stop = NULL;
    Sym step = NULL;
    if (!read_bound(call, slice, 0, &start) || !read_bound(call, slice, 1, &stop) ||
        !read_bound(call, slice, 2, &step)) {
        return false;
    }
    step = step ? step : call_int(call, 1);
    if (call_decide(call, sym_eq_int(step, 0))) {
        return call_invalid(call, "the step of a slice cannot be 0");
    }
    if (!call->numpy && call_decide(call, sym_lt_int(step, 0))) {
        call_invalid(call, "PyTorch has no slices with a negative step, such as %s",
                     sym_text(step));
        return call_help(call, "reverse the axis with `flip(%d)`, which copies", axis);
    }
    size_t moves = call->moves.count;
    call_slice_axis(call, axis, start, stop, step);
    if (stop && slice->items[1].is_negated && call->moves.count > moves &&
        sym_bounds(step).low > 0) {
        Move *move = arena_copy(call->arena, call->moves.items[moves], sizeof *move);
        Sym is_zero =
            sym_and(sym_eq_int(stop, 0), sym_lt(move->slice.start, move->from.sizes[axis]));
        move->slice.ends_at_minus_zero = sym_is_false(is_zero) ? NULL : is_zero;
        call->moves.items[moves] = move;
    }
    return true;
}

/* How many axes the items of an index use up, leaving the rest to `...`. */
static bool count_indexed_axes(Call *call, const Arg *index, size_t *used) {
    size_t ellipses = 0;
    *used = 0;
    for (size_t i = 0; i < arg_item_count(index); i++) {
        Arg item = arg_item(index, i);
        if (item.kind == ARG_INT || item.kind == ARG_FLOAT || item.kind == ARG_SLICE ||
            arg_holds_positions(&item)) {
            ++*used;
        } else if (item.kind != ARG_ELLIPSIS && item.kind != ARG_NONE) {
            call_refuse(call, &item,
                        "only integers, slices, `None`, `...` and lists or tensors of integers are "
                        "supported in an index");
            return call_help(call, "write a regular pattern as a slice, `unfold` or `as_strided`");
        }
        ellipses += item.kind == ARG_ELLIPSIS;
    }
    if (ellipses > 1) {
        return call->numpy
                   ? call_invalid(call, "an index can have only one `...`")
                   : call_refuse(call, index, "an index with more than one `...` is not supported");
    }
    if (*used > (size_t)call_rank(call)) {
        call_invalid(call, "the index names %zu %s, but the tensor has %d", *used,
                     *used == 1 ? "axis" : "axes", call_rank(call));
        return call_label(call, "the shape is %s", shape_text(call->arena, &call->tensor.shape));
    }
    return true;
}

/* The lists' axes go first if anything parts the lists, or in NumPy a list from an integer. */
static bool lists_go_first(const Call *call, const Arg *index) {
    int runs = 0;
    bool in_run = false;
    for (size_t i = 0; i < arg_item_count(index); i++) {
        Arg item = arg_item(index, i);
        bool picks = item.kind == ARG_INT ? call->numpy || in_run : arg_holds_positions(&item);
        runs += picks && !in_run;
        in_run = picks;
    }
    return runs > 1;
}

bool step_index(Call *call) {
    const Arg *index = &call->args[0];
    /* A list of integers picks elements, where a tuple of them names axes. */
    Arg alone = {.kind = ARG_SEQUENCE, .span = index->span, .items = index, .count = 1};
    index = index->is_list && arg_holds_positions(index) ? &alone : index;
    size_t used = 0;
    bool done = count_indexed_axes(call, index, &used);
    int skipped = call_rank(call) - (int)used;
    int axis = 0;
    Picks picks = {0};
    for (size_t i = 0; done && i < arg_item_count(index); i++) {
        Arg item = arg_item(index, i);
        if (item.kind == ARG_ELLIPSIS) {
            axis += skipped;
        } else if (item.kind == ARG_NONE) {
            done = call_insert_axis(call, axis++);
        } else if (item.kind == ARG_SLICE) {
            done = slice_by(call, axis++, &item);
        } else if (arg_holds_positions(&item)) {
            VEC_PUSH(call->arena, picks, (Pick){axis++, item});
        } else {
            done = select_index(call, axis, &item);
        }
    }
    return done && (picks.count == 0 || call_pick(call, picks, lists_go_first(call, index)));
}

bool step_narrow(Call *call) {
    int axis = 0;
    Sym start = NULL;
    Sym length = NULL;
    if (!arg_axis(call, &call->args[0], &axis) || !arg_integer(call, &call->args[1], &start) ||
        !arg_at_least(call, &call->args[2], 0, &length)) {
        return false;
    }
    Sym size = call_size(call, axis);
    Sym first = call_decide(call, sym_lt_int(start, 0)) ? sym_add(size, start) : start;
    if (!call_decide(call, sym_and(sym_ge_int(first, 0), sym_le(sym_add(first, length), size)))) {
        return call_invalid(call,
                            "a length of %s from %s does not fit in axis %d, whose size is %s",
                            sym_text(length), sym_text(start), axis, sym_text(size));
    }
    call_slice(call, axis, first, call_int(call, 1), length);
    return true;
}

bool step_select(Call *call) {
    int axis = 0;
    return arg_axis(call, &call->args[0], &axis) && select_index(call, axis, &call->args[1]);
}

/* Takes every (columns + 1)th element of the last two axes, counted as one. */
static void take_diagonal(Call *call, Sym offset) {
    Tensor old = call->tensor;
    int axis = old.shape.rank - 2;
    Sym zero = call_int(call, 0);
    Sym row = path_max(call->path, sym_neg(offset), zero);
    Sym column = path_max(call->path, offset, zero);
    Sym rows = old.shape.sizes[axis];
    Sym columns = old.shape.sizes[axis + 1];
    Sym length = path_max(call->path,
                          path_min(call->path, sym_sub(rows, row), sym_sub(columns, column)), zero);
    Shape flat = old.shape;
    flat.rank--;
    flat.sizes[axis] = sym_mul(rows, columns);
    call_move(call, MOVE_RESHAPE, 0, &flat);
    call_slice(call, axis, sym_add(sym_mul(row, columns), column), sym_add_int(columns, 1), length);
    Sym skipped = sym_add(sym_mul(row, old.strides[axis]), sym_mul(column, old.strides[axis + 1]));
    call->tensor.offset =
        sym_add(old.offset, path_select(call->path, sym_eq_int(length, 0), zero, skipped));
    call->tensor.strides[axis] = sym_add(old.strides[axis], old.strides[axis + 1]);
}

bool step_diagonal(Call *call) {
    Sym offset = NULL;
    int first = 0;
    int second = 0;
    if (!arg_integer(call, &call->args[0], &offset) || !arg_axis(call, &call->args[1], &first) ||
        !arg_axis(call, &call->args[2], &second)) {
        return false;
    }
    if (first == second) {
        return call_invalid(call, "a diagonal needs two axes, but both are axis %d", first);
    }
    int order[MAX_RANK] = {0};
    int count = 0;
    for (int axis = 0; axis < call_rank(call); axis++) {
        if (axis != first && axis != second) {
            order[count++] = axis;
        }
    }
    order[count] = first;
    order[count + 1] = second;
    call_permute(call, order);
    take_diagonal(call, offset);
    call->read_only |= call->numpy;
    return true;
}
