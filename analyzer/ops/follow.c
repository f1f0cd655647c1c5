/* Carries a constant's values through a step's moves, an element at a time. */
#include "analyzer/ops/args.h"
#include "analyzer/ops/compute.h"
#include "analyzer/ops/constants.h"

typedef struct {
    int64_t at[MAX_RANK];
} Index;

/* The numbers in a move, once they are fixed: in[axis] = start + step * out[axis], and so on. */
typedef struct {
    int64_t start, step;
} Line;

/* Steps to the next element in row-major order. */
static void advance(Index *index, const Constant *constant) {
    for (int axis = constant->rank - 1; axis >= 0 && ++index->at[axis] == constant->sizes[axis];
         axis--) {
        index->at[axis] = 0;
    }
}

/* `at` may be longer than the constant along its axes of size 1, which broadcast. */
static double element_at(const Constant *constant, const int64_t *at) {
    int64_t position = 0;
    for (int axis = 0; axis < constant->rank; axis++) {
        position = position * constant->sizes[axis] + (constant->sizes[axis] == 1 ? 0 : at[axis]);
    }
    return constant->values[position];
}

static double changed(const ValueChange *change, double element, const Index *index, int rank) {
    const Constant *constant = change->constant;
    return compute_change(change, element,
                          constant ? element_at(constant, index->at + rank - constant->rank)
                                   : change->number.real);
}

static double moved_element(const Move *move, Line line, const Constant *from, const Index *out) {
    if (move->kind == MOVE_VALUE) {
        return changed(&move->value, element_at(from, out->at), out, from->rank);
    }
    Index in = *out;
    if (move->kind == MOVE_PERMUTE) {
        for (int axis = 0; axis < from->rank; axis++) {
            in.at[move->order[axis]] = out->at[axis];
        }
        return element_at(from, in.at);
    }
    int64_t size = from->sizes[move->axis];
    int64_t *place = &in.at[move->axis];
    *place = move->kind == MOVE_PICK ? move->positions[*place] : line.start + line.step * *place;
    if (*place < 0 || *place >= size) {
        if (move->kind == MOVE_PAD && move->pad.mode == PAD_CONSTANT) {
            return move->pad.fill.real;
        }
        *place = pad_source(move->kind == MOVE_PAD ? move->pad.mode : PAD_CIRCULAR, *place, size);
    }
    return element_at(from, in.at);
}

static bool read_line(Call *call, const Move *move, Line *line) {
    const char *what = "a place in a constant";
    *line = (Line){0, 1};
    switch (move->kind) {
    case MOVE_SLICE:
        return call_settle(call, move->slice.start, what, &line->start) &&
               call_settle(call, move->slice.step, what, &line->step);
    case MOVE_PAD:
        return call_settle(call, sym_neg(move->pad.before), what, &line->start);
    case MOVE_ROLL:
        return call_settle(call, sym_mod(sym_neg(move->shift), move->to.sizes[move->axis]), what,
                           &line->start);
    case MOVE_PERMUTE:
    case MOVE_RESHAPE:
    case MOVE_VALUE:
    case MOVE_PICK:
        return true;
    default:
        call_refuse(call, NULL, "`%s` is not supported on a constant tensor", call->op->label);
        return call_help(call, "write out its result with `torch.tensor([...])`");
    }
}

static const Constant *follow_move(Call *call, const Move *move, const Constant *from) {
    DType dtype = move->kind == MOVE_VALUE ? move->value.to : from->dtype;
    bool keeps_values = move->kind == MOVE_RESHAPE;
    double *values = NULL;
    Line line;
    Constant *to = read_line(call, move, &line)
                       ? constant_new(call, dtype, &move->to, keeps_values ? NULL : &values)
                       : NULL;
    if (to && keeps_values) {
        to->values = from->values;
    }
    Index index = {0};
    int64_t count = values ? constant_count(to) : 0;
    for (int64_t i = 0; i < count; i++, advance(&index, to)) {
        values[i] = constant_round(moved_element(move, line, from, &index), dtype);
    }
    return to;
}

bool constant_follow_moves(Call *call) {
    call->constant = call->source->constant;
    for (size_t i = 0; call->constant && i < call->moves.count; i++) {
        call->constant = follow_move(call, call->moves.items[i], call->constant);
    }
    return call->constant != NULL;
}
