#include "analyzer/graph/move.h"

int64_t pad_source(PadMode mode, int64_t place, int64_t size) {
    bool is_before = place < 0;
    switch (mode) {
    case PAD_REFLECT:
        return is_before ? -place : 2 * size - 2 - place;
    case PAD_SYMMETRIC:
        return is_before ? -place - 1 : 2 * size - 1 - place;
    case PAD_CIRCULAR:
        return (place % size + size) % size;
    default:
        return is_before ? 0 : size - 1;
    }
}

bool move_rearranges(const Move *move) {
    return move->kind <= MOVE_STRIDED || move->kind == MOVE_PICK ||
           (move->kind == MOVE_RESIZE && move->resize.mode < RESIZE_LINEAR);
}

Move move_reversed(const Move *move) {
    Move reversed = *move;
    reversed.from = move->to;
    reversed.to = move->from;
    for (int axis = 0; move->kind == MOVE_PERMUTE && axis < move->to.rank; axis++) {
        reversed.order[move->order[axis]] = axis;
    }
    return reversed;
}
