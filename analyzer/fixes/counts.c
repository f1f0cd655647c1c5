/* The meanings tell which new axis holds the grid. Its size is raised, or else left to -1. */
#include "analyzer/fixes/counts.h"

#include "analyzer/axes/axes.h"

/* Whether it counts the windows, or is their axis put back together. */
static bool grows_with(Factor factor, const Window *window) {
    bool is_rejoined = factor.role != ROLE_INSIDE && factor.line == window->whole.line;
    return factor.outermost && (factor.role == ROLE_GRID ? factor.window == window : is_rejoined);
}

static Wide grown_size(const Repair *repair, const Meanings *meanings, Factors row, Wide size,
                       uint32_t axes) {
    for (size_t i = 0; i < meanings->windows.count; i++) {
        const Window *window = meanings->windows.items[i];
        if (window->step != repair->step || !(axes >> window->axis & 1)) {
            continue;
        }
        Wide count = sym_value(window->count);
        for (size_t k = 0; k < row.count; k++) {
            size = grows_with(row.items[k], window) ? size / count * (count + 1) : size;
        }
    }
    return size;
}

static bool is_wildcard(const PyNode *size) {
    return size->kind == PY_UNARY && size->op == OP_SUBTRACT;
}

/* In a list only `x` comes from the tensor. In a block any name may. */
static bool follows_tensor(const Repair *repair, const CallSite *call, const PyNode *size) {
    bool in_list = call->piece >= 0 && !repair->analysis->spec->steps.block;
    PyNodes nodes = nodes_of(repair->arena, size);
    for (size_t i = 0; i < nodes.count; i++) {
        if (nodes.items[i]->kind == PY_NAME && (!in_list || str_equal(nodes.items[i]->text, "x"))) {
            return true;
        }
    }
    return is_wildcard(size);
}

static bool make_room_in(Repair *repair, Proposal *proposal, const Meanings *meanings,
                         const Step *reshape, uint32_t axes) {
    const Shape *shape = &reshape->tensor.shape;
    const CallSite *call = call_of_step(repair, reshape);
    if (!call || call->code.source != repair->call->code.source) {
        return true;
    }
    PyNodes sizes = one_per_axis(call->arguments, shape->rank);
    bool has_wildcard = false;
    for (size_t i = 0; i < sizes.count; i++) {
        has_wildcard |= is_wildcard(sizes.items[i]);
    }
    for (size_t i = 0; i < sizes.count; i++) {
        const PyNode *size = sizes.items[i];
        Factors row = meanings->steps.items[reshape->id].axis[i];
        Wide old = sym_value(shape->sizes[i]), grown = grown_size(repair, meanings, row, old, axes);
        if (grown == old || follows_tensor(repair, call, size)) {
            continue;
        }
        if (size->kind == PY_INT && !needs_formula(repair)) {
            change_text(repair, proposal, call, range_of(size),
                        str_from_wide(repair->arena, grown));
        } else if (!has_wildcard) {
            change_text(repair, proposal, call, range_of(size), "-1");
            has_wildcard = true;
        } else {
            return false;
        }
    }
    return true;
}

bool make_room_for_window(Repair *repair, Proposal *proposal, uint32_t axes) {
    const Trace *trace = repair->finding->fixed;
    const Meanings *meanings = meanings_at_witness(repair);
    size_t changes = proposal->changes.count;
    for (size_t i = (size_t)repair->finding->step + 1; i < trace->steps.count; i++) {
        const Step *step = trace->steps.items[i];
        bool lists_sizes = str_equal(step->op, "reshape") || str_equal(step->op, "view");
        if (lists_sizes && !make_room_in(repair, proposal, meanings, step, axes)) {
            return false;
        }
    }
    if (proposal->changes.count > changes) {
        proposal->summary = str_format(repair->arena, "%s, and make room for it in later shapes",
                                       proposal->summary);
    }
    return true;
}
