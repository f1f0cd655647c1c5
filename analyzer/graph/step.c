#include "analyzer/graph/step.h"

bool step_makes_move(const Step *step, MoveKinds kinds) {
    for (size_t i = 0; i < step->moves.count; i++) {
        if (MOVE_BIT(step->moves.items[i]->kind) & kinds) {
            return true;
        }
    }
    return false;
}

bool any_step_since(const Step *first, const Step *last, MoveKinds kinds, unsigned traits) {
    for (const Step *step = last; step->number > first->number; step = step->previous) {
        if (step->traits & traits || step_makes_move(step, kinds)) {
            return true;
        }
    }
    return false;
}
