/*
 * Carries the ends of a range forwards through the moves. With a constant, such as a mean for each
 * channel, there is a range for each of its elements, so that one channel's mean does not meet
 * another's scale. Where that pairing is lost, or integers wrap, the range is no longer known.
 */
#include "analyzer/numbers/ranges.h"

#include <math.h>

#include "analyzer/numbers/compute.h"
#include "analyzer/numbers/constants.h"
#include "analyzer/numbers/promote.h"

static const ValueRange UNKNOWN = {-INFINITY, INFINITY};

typedef struct {
    ValueRange *items;
    int64_t count;
    const Constant *along; /* that has an element for each item; NULL for a single one */
    bool is_merged;        /* it had several, and is now the range of them all */
} Ranges;

static ValueRange widened(ValueRange range, double value) {
    return isnan(value) ? UNKNOWN : (ValueRange){fmin(range.low, value), fmax(range.high, value)};
}

static void set_single(Ranges *ranges, ValueRange range, bool is_merged) {
    ranges->items[0] = range;
    *ranges = (Ranges){ranges->items, 1, NULL, is_merged};
}

static void merge(Ranges *ranges) {
    ValueRange all = ranges->items[0];
    for (int64_t i = 1; i < ranges->count; i++) {
        all = widened(widened(all, ranges->items[i].low), ranges->items[i].high);
    }
    set_single(ranges, all, ranges->is_merged || ranges->count > 1);
}

/* Integers do not wrap here, so that it shows where they would. */
static double changed(const ValueChange *change, double element, double operand) {
    if (dtype_is_inexact(change->to)) {
        return compute_change(change, element, operand);
    }
    operand = constant_round(operand, change->to);
    return change->reversed ? compute_operation(change->operation, operand, trunc(element))
                            : compute_operation(change->operation, trunc(element), operand);
}

static bool holds(DType dtype, ValueRange range) {
    Interval own = dtype_range(dtype);
    return (isinf(range.low) || trunc(range.low) >= (double)own.low) &&
           (isinf(range.high) || trunc(range.high) <= (double)own.high);
}

static ValueRange range_after(const ValueChange *change, ValueRange range, double operand) {
    ValueOperation operation = change->operation;
    bool is_whole = !dtype_is_inexact(change->to);
    bool has_zero = range.low <= 0 && range.high >= 0;
    if (change->to == DTYPE_BOOL) {
        return isfinite(range.low) && isfinite(range.high) ? (ValueRange){0, 1} : UNKNOWN;
    }
    if (dtype_kind(change->from) == NUMBER_COMPLEX || dtype_kind(change->to) == NUMBER_COMPLEX ||
        (is_whole && !holds(change->to, range)) ||
        (change->reversed && has_zero && operation >= VALUE_DIVIDE && operation < VALUE_BIT_AND)) {
        return UNKNOWN;
    }
    if (operation == VALUE_BIT_AND) {
        return operand >= 0 && range.high >= operand ? (ValueRange){0, operand} : UNKNOWN;
    }
    range.low = operation == VALUE_SQRT ? fmax(range.low, 0) : range.low;
    ValueRange after = {INFINITY, -INFINITY};
    after = widened(after, changed(change, range.low, operand));
    after = widened(after, changed(change, range.high, operand));
    after.low = operation == VALUE_ABS && has_zero ? 0 : after.low;
    return is_whole && !holds(change->to, after) ? UNKNOWN : after;
}

static bool line_up(const Constant *a, const Constant *b) {
    bool same = constant_count(a) == constant_count(b);
    for (int back = 1; same && back <= a->rank && back <= b->rank; back++) {
        same = a->sizes[a->rank - back] == b->sizes[b->rank - back];
    }
    return same;
}

static void follow_change(Arena *arena, Ranges *ranges, const ValueChange *change) {
    const Constant *constant = change->constant;
    int64_t count = constant ? constant_count(constant) : 1;
    if (count == 0 || (count > 1 && (ranges->is_merged ||
                                     (ranges->along && !line_up(ranges->along, constant))))) {
        set_single(ranges, UNKNOWN, false);
        return;
    }
    if (count > 1 && !ranges->along) {
        ValueRange all = ranges->items[0];
        *ranges = (Ranges){ARENA_ARRAY(arena, ValueRange, (size_t)count), count, constant, false};
        for (int64_t i = 0; i < count; i++) {
            ranges->items[i] = all;
        }
    }
    for (int64_t i = 0; i < ranges->count; i++) {
        double operand = constant ? constant->values[count > 1 ? i : 0] : change->number.real;
        ranges->items[i] = range_after(change, ranges->items[i], operand);
    }
}

static ValueRange range_of_reduction(const Move *move, ValueRange range) {
    Wide count = 1;
    for (int axis = 0; axis < move->from.rank; axis++) {
        Sym size = move->from.sizes[axis];
        count = move->reduce.axes >> axis & 1
                    ? wide_mul(count, sym_is_constant(size) ? sym_value(size) : 0)
                    : count;
    }
    if (move->reduce.kind == REDUCE_SUM && count > 0) {
        return (ValueRange){range.low * (double)count, range.high * (double)count};
    }
    /* A result of int64 may be the places of the extremes. */
    bool is_extreme = move->reduce.kind == REDUCE_MAX || move->reduce.kind == REDUCE_MIN;
    return move->reduce.kind == REDUCE_MEAN || (is_extreme && move->reduce.to != DTYPE_INT64)
               ? range
               : UNKNOWN;
}

/* Whether the move takes, or adds up, some of the elements that have ranges of their own. */
static bool parts_ranges(const Ranges *ranges, const Move *move) {
    if (move->kind == MOVE_REDUCE) {
        return ranges->along || ranges->is_merged;
    }
    if (move->kind != MOVE_SLICE && move->kind != MOVE_PICK) {
        return false;
    }
    int axis = ranges->along ? move->axis - (move->from.rank - ranges->along->rank) : -1;
    return ranges->is_merged || (axis >= 0 && ranges->along->sizes[axis] > 1);
}

static void follow_move(Arena *arena, Ranges *ranges, const Move *move) {
    static const MoveKinds KEEPING =
        MOVE_BIT(MOVE_PERMUTE) | MOVE_BIT(MOVE_RESHAPE) | MOVE_BIT(MOVE_SLICE) |
        MOVE_BIT(MOVE_WINDOW) | MOVE_BIT(MOVE_PAD) | MOVE_BIT(MOVE_ROLL) | MOVE_BIT(MOVE_PICK) |
        MOVE_BIT(MOVE_RESIZE) | MOVE_BIT(MOVE_REDUCE);
    if (move->kind == MOVE_VALUE) {
        follow_change(arena, ranges, &move->value);
        return;
    }
    if (!(MOVE_BIT(move->kind) & KEEPING) || parts_ranges(ranges, move)) {
        set_single(ranges, UNKNOWN, false);
        return;
    }
    merge(ranges);
    if (move->kind == MOVE_REDUCE) {
        ranges->items[0] = range_of_reduction(move, ranges->items[0]);
    } else if (move->kind == MOVE_PAD && move->pad.mode == PAD_CONSTANT &&
               !(sym_bounds(move->pad.before).high <= 0 && sym_bounds(move->pad.after).high <= 0)) {
        ranges->items[0] = widened(ranges->items[0], move->pad.fill.real);
    }
}

ValueRange value_range_of(Arena *arena, const Step *step) {
    Steps chain = {0};
    for (; step->previous; step = step->previous) {
        VEC_PUSH(arena, chain, step);
    }
    ValueRange first = UNKNOWN;
    if (step->effect == EFFECT_INPUT && !dtype_is_inexact(step->tensor.dtype)) {
        Interval own = dtype_range(step->tensor.dtype);
        first = (ValueRange){(double)own.low, (double)own.high};
    }
    Ranges ranges = {&first, 1, NULL, false};
    for (size_t i = chain.count; i-- > 0;) {
        for (size_t m = 0; m < chain.items[i]->moves.count; m++) {
            follow_move(arena, &ranges, chain.items[i]->moves.items[m]);
        }
    }
    merge(&ranges);
    return ranges.items[0];
}
