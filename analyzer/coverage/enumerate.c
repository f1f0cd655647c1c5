/* Tallies a form whose terms depend on one another, by running its loops in plain integers. */
#include "analyzer/coverage/tally.h"
#include "analyzer/graph/resize.h"

typedef struct {
    size_t variable;
    int64_t coefficient;
} PlainTerm;

typedef struct {
    VEC(PlainTerm) terms;
    int64_t constant;
} PlainForm;

typedef struct {
    size_t variable;
    RemapKind kind;
    PlainForm position;
    int64_t length;
    const Move *pick;
} PlainRemap;

typedef struct {
    size_t variable;
    int64_t extent;
} PlainLoop;

typedef struct {
    VEC(PlainLoop) loops;
    VEC(PlainRemap) remaps;
    PlainForm result;
    int64_t *values; /* by variable */
    Wide indices;    /* how many the loops run through */
    bool overflows;
} Machine;

static PlainForm plain_form(Nest *nest, Machine *machine, Form form) {
    FormRange range = form_range(nest, form);
    machine->overflows |= sym_value(range.low) < -LINE_REACH || sym_value(range.high) > LINE_REACH;
    PlainForm plain = {.constant = (int64_t)sym_value(form.constant)};
    for (size_t i = 0; i < form.count; i++) {
        FormTerm term = form.terms[i];
        VEC_PUSH(nest->arena, plain.terms,
                 (PlainTerm){term.variable->number, (int64_t)sym_value(term.coefficient)});
    }
    return plain;
}

static Machine machine_for(Nest *nest, Form form) {
    Machine machine = {.values = ARENA_ARRAY(nest->arena, int64_t, nest->variables.count)};
    machine.result = plain_form(nest, &machine, form);
    machine.indices = 1;
    const bool *used = nest_used_by_terms(nest, form);
    for (size_t n = 0; n < nest->variables.count; n++) {
        const Variable *variable = nest->variables.items[n];
        if (used[n] && variable->is_remap) {
            PlainForm position = plain_form(nest, &machine, form_tidy(nest, variable->position));
            VEC_PUSH(nest->arena, machine.remaps,
                     (PlainRemap){n, variable->kind, position, (int64_t)sym_value(variable->length),
                                  variable->pick});
        } else if (used[n]) {
            VEC_PUSH(nest->arena, machine.loops,
                     (PlainLoop){n, (int64_t)sym_value(variable->extent)});
            machine.indices = wide_mul(machine.indices, sym_value(variable->extent));
        }
    }
    return machine;
}

static int64_t evaluate(const PlainForm *form, const int64_t *values) {
    int64_t sum = form->constant;
    for (size_t i = 0; i < form->terms.count; i++) {
        sum += form->terms.items[i].coefficient * values[form->terms.items[i].variable];
    }
    return sum;
}

/* The padding that brings a position into [0, length) as the remap does. */
static const PadMode LIKE_PADDING[] = {
    [REMAP_REFLECT] = PAD_REFLECT, [REMAP_SYMMETRIC] = PAD_SYMMETRIC, [REMAP_CLAMP] = PAD_REPLICATE,
    [REMAP_WRAP] = PAD_CIRCULAR,   [REMAP_REMAINDER] = PAD_CIRCULAR,
};

/* False if the element is a fill. */
static bool run_remaps(const Machine *machine) {
    for (size_t i = 0; i < machine->remaps.count; i++) {
        const PlainRemap *remap = &machine->remaps.items[i];
        int64_t value = evaluate(&remap->position, machine->values);
        if (remap->kind == REMAP_QUOTIENT) {
            value /= remap->length;
        } else if (remap->kind == REMAP_PICK) {
            value = move_source(remap->pick, value);
        } else if (value < 0 || value >= remap->length) {
            if (remap->kind == REMAP_FILL) {
                return false;
            }
            value = pad_source(LIKE_PADDING[remap->kind], value, remap->length);
        }
        machine->values[remap->variable] = value;
    }
    return true;
}

static void next_index(const Machine *machine) {
    for (size_t i = machine->loops.count; i-- > 0;) {
        PlainLoop loop = machine->loops.items[i];
        if (++machine->values[loop.variable] < loop.extent) {
            return;
        }
        machine->values[loop.variable] = 0;
    }
}

CountLine tally_by_enumeration(Counting *counting, Nest *nest, Form form) {
    CountLine line = {.is_edges = false};
    Machine machine = machine_for(nest, form);
    Wide work = wide_mul(machine.indices, 1 + (Wide)machine.remaps.count / 2);
    if (!counting_spend(counting, machine.overflows ? INT64_MAX : work)) {
        return line;
    }
    /* Where values must repeat, counting them first makes fewer trains. */
    FormRange range = form_range(nest, form);
    int64_t lowest = (int64_t)sym_value(range.low);
    Wide width = sym_value(range.high) - lowest + 1;
    size_t bins = width <= machine.indices ? (size_t)width : 0;
    int32_t *counts = ARENA_ARRAY(counting->arena, int32_t, bins);
    for (Wide i = 0; i < machine.indices; i++, next_index(&machine)) {
        if (!run_remaps(&machine)) {
            continue;
        }
        int64_t value = evaluate(&machine.result, machine.values);
        if (bins > 0) {
            counts[value - lowest]++;
        } else {
            line_add_point(counting, &line, value, 1);
        }
    }
    line.is_edges = bins > 0;
    for (size_t i = 0; bins > 0 && i <= bins; i++) {
        Train edge = {lowest + (int64_t)i, 1, 1,
                      (i < bins ? counts[i] : 0) - (i ? counts[i - 1] : 0)};
        line_add_train(counting, &line, edge);
    }
    return line;
}
