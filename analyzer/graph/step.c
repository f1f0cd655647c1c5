#include "analyzer/graph/step.h"

#include "analyzer/base/text.h"

bool sites_equal(const Site *a, const Site *b) {
    while (a && b && span_equal(a->span, b->span)) {
        a = a->caller;
        b = b->caller;
    }
    return !a && !b;
}

bool steps_are_alike(const Step *a, const Step *b) {
    return str_equal(a->op, b->op) && sites_equal(&a->site, &b->site);
}

bool step_makes_move(const Step *step, MoveKinds kinds) {
    for (size_t i = 0; i < step->moves.count; i++) {
        if (MOVE_BIT(step->moves.items[i]->kind) & kinds) {
            return true;
        }
    }
    return false;
}

bool any_step_since(const Step *first, const Step *last, MoveKinds kinds, unsigned traits) {
    for (const Step *step = last; step && step->id > first->id; step = step->previous) {
        if (step->traits & traits || step_makes_move(step, kinds)) {
            return true;
        }
    }
    return false;
}

bool move_rearranges(const Move *move) {
    return move->kind <= MOVE_STRIDED || move->kind == MOVE_PICK ||
           (move->kind == MOVE_RESIZE && move->resize.mode < RESIZE_LINEAR);
}
