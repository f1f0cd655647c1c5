#include "analyzer/graph/step.h"

#include <stdlib.h>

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

Sym storage_bytes(const Step *owner) {
    return owner->spare ? sym_add(owner->bytes, owner->spare) : owner->bytes;
}

const Step *step_used(const Step *step, size_t i) {
    if (i >= 2) {
        return step->operands.items[i - 2];
    }
    return i == 0 ? step : step->previous;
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

static void add_unseen(Arena *arena, Steps *found, bool *seen, const Step *step) {
    if (step && !seen[step->id]) {
        seen[step->id] = true;
        VEC_PUSH(arena, *found, step);
    }
}

static int compare_ids(const void *left, const void *right) {
    return (*(const Step *const *)left)->id - (*(const Step *const *)right)->id;
}

Steps steps_behind(Arena *arena, const Step *step) {
    bool *seen = ARENA_ARRAY(arena, bool, (size_t)step->id + 1);
    Steps found = {0};
    add_unseen(arena, &found, seen, step);
    for (size_t i = 0; i < found.count; i++) {
        const Step *next = found.items[i];
        add_unseen(arena, &found, seen, next->previous);
        add_unseen(arena, &found, seen, next->written);
        for (size_t k = 0; k < next->operands.count; k++) {
            add_unseen(arena, &found, seen, next->operands.items[k]);
        }
    }
    qsort(found.items, found.count, sizeof(const Step *), compare_ids);
    return found;
}

const bool *steps_before_layers(Arena *arena, Steps behind) {
    bool *is_raw = ARENA_ARRAY(arena, bool, (size_t)behind.items[behind.count - 1]->id + 1);
    for (size_t i = 0; i < behind.count; i++) {
        const Step *step = behind.items[i];
        bool reads_input = step->effect == EFFECT_INPUT ||
                           (step->previous && is_raw[step->previous->id]) ||
                           (step->written && is_raw[step->written->id]);
        for (size_t k = 0; k < step->operands.count; k++) {
            reads_input |= is_raw[step->operands.items[k]->id];
        }
        is_raw[step->id] = reads_input && !step_makes_move(step, MOVE_BIT(MOVE_LAYER));
    }
    return is_raw;
}
