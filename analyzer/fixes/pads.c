/* F.pad lists amounts from the last axis for as far as it needs. np.pad lists a pair for each. */
#include "analyzer/fixes/pads.h"

#include <string.h>

static const char *amounts_text(Arena *arena, const PadAmounts *amounts, const Step *padded) {
    int rank = padded->tensor.shape.rank, count = rank;
    while (!padded->numpy && count > 1 && !amounts->before[rank - count] &&
           !amounts->after[rank - count]) {
        count--;
    }
    Text text = {.arena = arena};
    for (int i = 0; i < count; i++) {
        int axis = padded->numpy ? i : rank - 1 - i;
        const char *before = amounts->before[axis], *after = amounts->after[axis];
        text_add_format(&text, padded->numpy ? "%s(%s, %s)" : "%s%s, %s", i == 0 ? "" : ", ",
                        before ? before : "0", after ? after : "0");
    }
    return str_format(arena, "(%s)", text_string(&text));
}

void add_pad(Repair *repair, Proposal *proposal, const CallSite *call, const Step *padded,
             const PadAmounts *amounts) {
    add_step(repair, proposal, CHANGE_BEFORE, call, padded->numpy ? "np.pad(" : "F.pad(",
             str_format(repair->arena, ", %s)", amounts_text(repair->arena, amounts, padded)));
}

/* The items of a tuple, if none is starred. */
static PyNodes items_of(const PyNode *node) {
    return node->kind == PY_TUPLE ? one_per_axis(node->items, (int)node->items.count)
                                  : (PyNodes){0};
}

static const char *amount_of(Arena *arena, const CallSite *call, const PyNode *node) {
    return node->kind == PY_INT && node->integer == 0 ? NULL
                                                      : call_site_text(arena, call, range_of(node));
}

const CallSite *read_pad(const Repair *repair, const Step *step, PadAmounts *amounts) {
    bool is_pad = str_equal(step->op, step->numpy ? "np.pad" : "F.pad");
    const CallSite *call = is_pad ? call_of_step(repair, step) : NULL;
    if (!call || call->arguments.count != 1 || call->code.source != repair->call->code.source ||
        strchr(call_site_text(repair->arena, call, range_of(call->node)), '#')) {
        return NULL;
    }
    PyNodes items = items_of(call->arguments.items[0]);
    size_t rank = (size_t)step->tensor.shape.rank,
           pairs = step->numpy ? items.count : items.count / 2;
    for (size_t i = 0; i < pairs; i++) {
        PyNodes pair =
            step->numpy ? items_of(items.items[i]) : (PyNodes){items.items + 2 * i, 2, 2};
        if (pair.count != 2 || (step->numpy && pairs != rank)) {
            return NULL;
        }
        size_t axis = step->numpy ? i : rank - 1 - i;
        amounts->before[axis] = amount_of(repair->arena, call, pair.items[0]);
        amounts->after[axis] = amount_of(repair->arena, call, pair.items[1]);
    }
    return pairs > 0 ? call : NULL;
}

void change_pad(Repair *repair, Proposal *proposal, const CallSite *call, const Step *pad,
                const PadAmounts *amounts) {
    change_text(repair, proposal, call, range_of(call->arguments.items[0]),
                amounts_text(repair->arena, amounts, pad));
}
