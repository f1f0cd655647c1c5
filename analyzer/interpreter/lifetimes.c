/*
 * How many bytes are live while a step runs. As in CPython, a storage lives until the last
 * reference to any view of it is dropped, and not just until its last use.
 *
 * Values are copied freely and evaluation unwinds by longjmp, so references are not counted. They
 * are searched for instead, from the frames and from a stack of the temporaries that CPython would
 * have on its own stack.
 */
#include "analyzer/interpreter/reach.h"

void hold_value(Eval *eval, Value value) {
    if (value.type >= TYPE_TUPLE) {
        VEC_PUSH(eval->arena, eval->held, (Held){.value = value});
    }
}

void hold_frame(Eval *eval, Env *frame) {
    VEC_PUSH(eval->arena, eval->held, (Held){.frame = frame});
}

typedef struct {
    Eval *eval;
    Wide fixed_bytes;
    Sym free_bytes;
} Count;

static void count_bytes(Count *count, Sym bytes) {
    if (sym_is_constant(bytes)) {
        count->fixed_bytes = wide_add(count->fixed_bytes, sym_value(bytes));
    } else {
        count->free_bytes = sym_add(count->free_bytes, bytes);
    }
}

static void count_storage(Count *count, const Step *step) {
    if (step->owner->effect != EFFECT_INPUT && reach_is_new(count->eval, step->owner)) {
        count_bytes(count, step->owner->bytes);
        if (step->owner->spare) {
            count_bytes(count, step->owner->spare);
        }
    }
}

static void count_tensor(void *context, Handle *handle, const char *name) {
    (void)name;
    count_storage(context, handle->step);
}

/* In a list of steps each operation is a statement of its own, and constants are not counted. */
static void count_operands(Count *count, const Step *step) {
    Steps counted = {0};
    for (size_t i = 0; step->has_data && i < step->operands.count + 2; i++) {
        const Step *read = i == 0 ? step : i == 1 ? step->previous : step->operands.items[i - 2];
        bool is_new = read && read->has_data && read->owner->effect != EFFECT_INPUT;
        for (size_t k = 0; is_new && k < counted.count; k++) {
            is_new = counted.items[k] != read->owner;
        }
        if (is_new) {
            VEC_PUSH(count->eval->arena, counted, read->owner);
            count_bytes(count, read->owner->bytes);
        }
    }
}

void note_live_bytes(Eval *eval, const Step *step) {
    Count count = {eval, 0, eval->always_live};
    bool is_listed = !eval->program->spec->steps.block && !eval->place.caller;
    if (is_listed) {
        count_operands(&count, step);
    } else if (step->effect == EFFECT_COPY || step->workspace || eval->sizes ||
               eval->program->sizes.count == 0) {
        reach_all(eval, &(Visitor){.tensor = count_tensor, .context = &count});
        count_storage(&count, step);
        for (size_t i = 0; i <= step->operands.count && step->previous; i++) {
            count_storage(&count, i == 0 ? step->previous : step->operands.items[i - 1]);
        }
    } else {
        return;
    }
    if (step->workspace) {
        count_bytes(&count, step->workspace);
    }
    eval->graph->steps.items[step->id]->live = sym_add_int(count.free_bytes, count.fixed_bytes);
}
