/* Steps that cut an axis into several views. Each piece is a step of its own. */
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/layouts/layouts.h"

enum {
    MAX_PIECES = 4096
};

static bool count_pieces(Call *call, Sym count, int64_t *settled) {
    call->has_pieces = true;
    if (!call_settle(call, count, "the number of pieces", settled)) {
        return false;
    }
    call->run->has_too_many_pieces = *settled > MAX_PIECES;
    return *settled <= MAX_PIECES ||
           call_refuse(call, NULL, "`%s` makes %s pieces, and the limit is %d", call->op->label,
                       str_from_wide(call->arena, *settled), MAX_PIECES);
}

static bool emit_slice(Call *call, int axis, Sym start, Sym length) {
    call_slice(call, axis, start, call_int(call, 1), length);
    return call_emit_piece(call);
}

/* The last piece has what is left. */
static bool split_evenly(Call *call, int axis, Sym length, Sym count) {
    int64_t pieces = 0;
    bool done = count_pieces(call, count, &pieces);
    for (int64_t i = 0; done && i < pieces; i++) {
        Sym start = sym_mul_int(length, i);
        done = emit_slice(call, axis, start,
                          i + 1 < pieces ? length : sym_sub(call_size(call, axis), start));
    }
    return done;
}

static bool split_by_lengths(Call *call, int axis, const Arg *lengths) {
    Sym start = call_int(call, 0);
    int64_t pieces = 0;
    if (!count_pieces(call, call_int(call, (Wide)lengths->count), &pieces)) {
        return false;
    }
    for (size_t i = 0; i < lengths->count; i++) {
        Arg item = arg_item(lengths, i);
        Sym length = NULL;
        if (!arg_at_least(call, &item, 0, &length) || !emit_slice(call, axis, start, length)) {
            return false;
        }
        start = sym_add(start, length);
    }
    return call_decide(call, sym_eq(start, call_size(call, axis))) ||
           call_raise(call, RAISE_SHAPE_MISMATCH,
                      "the pieces add up to %s, but axis %d has size %s", sym_text(start), axis,
                      sym_text(call_size(call, axis)));
}

bool step_split(Call *call) {
    int axis = 0;
    if (!arg_axis(call, &call->args[1], &axis)) {
        return false;
    }
    if (call->args[0].kind == ARG_SEQUENCE) {
        return split_by_lengths(call, axis, &call->args[0]);
    }
    Sym size = call_size(call, axis);
    bool is_empty = call_decide(call, sym_eq_int(size, 0));
    Sym length = NULL;
    return arg_at_least(call, &call->args[0], is_empty ? 0 : 1, &length) &&
           split_evenly(call, axis, length,
                        is_empty ? call_int(call, 1) : call_divide_up(call, size, length));
}

/* There can be fewer pieces than were asked for: 5 elements in 4 chunks are 2, 2 and 1. */
bool step_chunk(Call *call) {
    int axis = 0;
    Sym chunks = NULL;
    if (!arg_axis(call, &call->args[1], &axis) || !arg_at_least(call, &call->args[0], 1, &chunks)) {
        return false;
    }
    Sym size = call_size(call, axis);
    Sym length = call_divide_up(call, size, chunks);
    Sym has_all =
        sym_or(sym_eq_int(size, 0), sym_lt(sym_mul(length, sym_add_int(chunks, -1)), size));
    return split_evenly(call, axis, length,
                        call_decide(call, has_all) ? chunks : call_divide_up(call, size, length));
}

bool step_unbind(Call *call) {
    int axis = 0;
    int64_t pieces = 0;
    bool done =
        arg_axis(call, &call->args[0], &axis) && count_pieces(call, call_size(call, axis), &pieces);
    for (int64_t i = 0; done && i < pieces; i++) {
        call_select(call, axis, call_int(call, i));
        done = call_emit_piece(call);
    }
    return done;
}

static bool split_at_indices(Call *call, int axis, const Arg *indices) {
    Sym start = NULL;
    int64_t pieces = 0;
    bool done = count_pieces(call, call_int(call, (Wide)indices->count + 1), &pieces);
    for (size_t i = 0; done && i <= indices->count; i++) {
        Sym stop = NULL;
        if (i < indices->count) {
            Arg item = arg_item(indices, i);
            done = arg_integer(call, &item, &stop);
        }
        if (done) {
            call_slice_axis(call, axis, start, stop, call_int(call, 1));
            done = call_emit_piece(call);
        }
        start = stop;
    }
    return done;
}

/* The first pieces are one longer, if the axis does not divide evenly and that is allowed. */
static bool split_into_sections(Call *call, bool must_be_even) {
    int axis = 0;
    if (!arg_axis(call, &call->args[1], &axis)) {
        return false;
    }
    if (call->args[0].kind == ARG_SEQUENCE) {
        return split_at_indices(call, axis, &call->args[0]);
    }
    Sym sections = NULL;
    int64_t pieces = 0;
    if (!arg_at_least(call, &call->args[0], 1, &sections) ||
        !count_pieces(call, sections, &pieces)) {
        return false;
    }
    Sym size = call_size(call, axis);
    Sym spare = path_mod(call->path, size, call_int(call, pieces));
    if (must_be_even && !call_decide(call, sym_eq_int(spare, 0))) {
        return call_raise(call, RAISE_SHAPE_MISMATCH,
                          "axis %d has size %s, which is not a multiple of %s", axis,
                          sym_text(size), sym_text(sections));
    }
    Sym length = path_floor_div(call->path, size, call_int(call, pieces));
    Sym start = call_int(call, 0);
    bool done = true;
    for (int64_t i = 1; done && i <= pieces; i++) {
        Sym stop = sym_add(sym_mul_int(length, i), path_min(call->path, spare, call_int(call, i)));
        done = emit_slice(call, axis, start, sym_sub(stop, start));
        start = stop;
    }
    return done;
}

bool step_tensor_split(Call *call) {
    return split_into_sections(call, false);
}

bool step_numpy_split(Call *call) {
    return split_into_sections(call, true);
}
