/*
 * How many bytes are live while a step runs. As in CPython, a storage lives until the last
 * reference to any view of it is dropped, and not just until its last use.
 *
 * Values are copied freely and evaluation unwinds by longjmp, so references are not counted. They
 * are searched for instead, from the frames and from a stack of the temporaries that CPython would
 * have on its own stack. With a capital for each storage, and besides the input:
 *
 *     a = x.clone()         A
 *     row = a[0]            A
 *     a = a * 2             A, B
 *     return (a + 1) * 3    A by way of `row`, B, the temporary C, and D
 */
#include "analyzer/interpreter/lifetimes/lifetimes.h"
#include "analyzer/interpreter/lifetimes/census.h"

/* In a list of steps each operation is a statement of its own, and constants are not counted. */
static Sym operands_bytes(Eval *eval, const Step *step) {
    Sym bytes = sym_int(eval->pool, 0);
    Steps counted = {0};
    for (size_t i = 0; step->has_data && i < step_used_count(step); i++) {
        const Step *read = step_used(step, i);
        bool is_new = read && read->has_data && read->owner->effect != EFFECT_INPUT;
        for (size_t k = 0; is_new && k < counted.count; k++) {
            is_new = counted.items[k] != read->owner;
        }
        if (is_new) {
            VEC_PUSH(eval->arena, counted, read->owner);
            bytes = sym_add(bytes, read->owner->bytes);
        }
    }
    return bytes;
}

static bool makes_weights(const Step *step) {
    const Move *move = step->moves.count > 0 ? step->moves.items[0] : NULL;
    return move && move->kind == MOVE_MAKE && move->making.kind == MADE_ANY;
}

void note_live_bytes(Eval *eval, const Step *step) {
    eval->is_model |= eval->graph->has_layers || makes_weights(step);
    bool is_listed = !eval->program->spec->steps.block && !eval->place.caller;
    bool is_fixed = eval->sizes || eval->program->sizes.count == 0;
    if (is_listed || is_fixed || step->effect == EFFECT_COPY || step->workspace) {
        Sym live = is_listed ? operands_bytes(eval, step) : holdings_bytes(eval, step);
        live = step->workspace ? sym_add(live, step->workspace) : live;
        eval->graph->steps.items[step->id]->live = sym_add(live, eval->always_live);
    }
    if (eval->program->census) {
        census_note(eval, step);
    }
}
