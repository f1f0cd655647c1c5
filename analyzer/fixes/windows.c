/*
 * Fixes for windows that do not fit their axis, or that leave gaps in it. Padding adds a window, so
 * it may also have to change a later shape. For an input of 10 elements:
 *
 *                          F.pad(x, (0, 2))
 *     unfold(0, 3, 3)  ->  unfold(0, 3, 3)
 *     reshape(9)           reshape(12)
 */
#include "analyzer/axes/axes.h"
#include "analyzer/fixes/proposal.h"
#include "analyzer/ops/layouts/layouts.h"
#include "analyzer/rules/advice.h"
#include "analyzer/sym/print.h"

#include <string.h>

/* The window moves of the finding's step, and the tensor that it takes. */
typedef struct {
    const Step *previous;
    Moves windows;
} Cuts;

static Cuts cuts_in(const Repair *repair, const Trace *trace) {
    Cuts cuts = {0};
    const Step *step = NULL;
    if (repair->step && (size_t)repair->step->id < trace->graph->steps.count) {
        step = trace->graph->steps.items[repair->step->id];
    } else if (repair->step || !trace->raised) {
        return cuts;
    }
    cuts.previous = step ? step->previous : trace->raised->previous;
    Moves moves = step ? step->moves : trace->raised->moves;
    for (size_t i = 0; i < moves.count; i++) {
        const Move *move = moves.items[i];
        if (move->kind == MOVE_WINDOW && cuts.previous &&
            move->axis < cuts.previous->tensor.shape.rank) {
            VEC_PUSH(repair->arena, cuts.windows, move);
        }
    }
    return cuts;
}

/* With the free sizes in them, so that a formula made from them holds at all sizes. */
static Cuts cuts_of(const Repair *repair) {
    return cuts_in(repair, repair->finding->part->trace);
}

static bool is_op(const Repair *repair, const char *op) {
    return str_equal(repair->op, op);
}

static const char *operand(Arena *arena, Sym e) {
    const char *text = sym_text(e);
    return strpbrk(text, " */%") ? str_format(arena, "(%s)", text) : text;
}

/* The size or the step as the user wrote it, so that it follows their parameters. */
static const char *written(const Repair *repair, size_t position, const char *keyword, Sym value) {
    const PyNode *argument = call_site_argument(repair->call, position, keyword);
    return argument && !is_op(repair, "F.unfold") && !is_op(repair, "sliding_window_view")
               ? call_site_operand(repair->arena, repair->call, argument)
               : operand(repair->arena, value);
}

static bool has_finding(const Repair *repair, RuleId rule) {
    Findings findings = repair->analysis->findings;
    for (size_t i = 0; i < findings.count; i++) {
        if (findings.items[i].rule == rule && findings.items[i].step == repair->finding->step) {
            return true;
        }
    }
    return false;
}

static Wide padding_to_fit(const Move *move, Sym data) {
    Wide length = sym_value(move->from.sizes[move->axis]), step = sym_value(move->window.step);
    Wide missing = sym_value(window_extent(move->window)) - length;
    Wide tail = wide_floor_mod(-missing, step), own_padding = (length - sym_value(data)) / 2;
    if (missing > 0) {
        return missing;
    }
    return tail > own_padding ? step - tail : 0;
}

static const char *padding_formula(const Repair *repair, const Move *move, Sym data,
                                   const char *tensor) {
    Arena *arena = repair->arena;
    Sym extent = sym_sub(window_extent(move->window), sym_sub(move->from.sizes[move->axis], data));
    const char *size =
        extent == move->window.size ? written(repair, 1, "size", extent) : sym_text(extent);
    const char *missing = str_format(arena, "%s - %s.shape[%d]", size, tensor, move->axis);
    const char *to_fit = sym_is_int(move->window.step, 1)
                             ? "0"
                             : str_format(arena, "(%s) %% %s", missing,
                                          written(repair, 2, "step", move->window.step));
    return has_finding(repair, RULE_WINDOW_TOO_LARGE)
               ? str_format(arena, "max(%s, %s)", missing, to_fit)
               : to_fit;
}

/* Padding a view of windows would copy every window, so the pad goes before the unfolds just
 * before. */
static const Step *first_unfold(const Repair *repair, int axis) {
    const Step *first = NULL;
    for (const Step *step = repair->previous;
         str_equal(step->op, "unfold") && step->moves.count == 1 &&
         step->moves.items[0]->axis != axis && axis < step->previous->tensor.shape.rank &&
         step->site.caller == repair->finding->site.caller;
         step = step->previous) {
        first = step;
    }
    return first;
}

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

/* Later reshapes may have the number of windows written into them. The meanings tell which new axis
 * holds it, and that size is raised, or else left to -1. `axes` has a bit for each axis that gains
 * a window. False if a size is out of date and cannot be changed. */
static bool make_room_for_window(Repair *repair, Proposal *proposal, uint32_t axes) {
    if (!repair->step) {
        return true;
    }
    const Graph *graph = repair->finding->fixed->graph;
    const Meanings *meanings = meanings_at_witness(repair);
    size_t changes = proposal->changes.count;
    for (size_t i = (size_t)repair->step->id + 1; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        bool lists_sizes = str_equal(step->op, "reshape") || str_equal(step->op, "view");
        if (lists_sizes && step->has_data && step->number != NOT_NUMBERED &&
            !make_room_in(repair, proposal, meanings, step, axes)) {
            return false;
        }
    }
    if (proposal->changes.count > changes) {
        proposal->summary = str_format(repair->arena, "%s, and make room for it in later shapes",
                                       proposal->summary);
    }
    return true;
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

/* The call and the amounts of a step that pads with zeros and lists its amounts; else NULL. */
static const CallSite *read_pad(const Repair *repair, const Step *step, PadAmounts *amounts) {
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

static const char PAD_TO_FIT[] = "pad the end with zeros until the last window fits";

/* Starts a proposal that adds a window to each axis with a tail. */
static Proposal *propose_window(Repair *repair, const char *summary) {
    Proposal *proposal = propose(repair, true, "%s", summary);
    Cuts cuts = cuts_in(repair, repair->finding->fixed);
    uint32_t axes = 0;
    for (size_t i = 0; i < cuts.windows.count; i++) {
        const Move *move = cuts.windows.items[i];
        bool has_tail = padding_to_fit(move, cuts.previous->tensor.shape.sizes[move->axis]) > 0;
        axes |= (uint32_t)has_tail << move->axis;
    }
    if (!make_room_for_window(repair, proposal, axes)) {
        withdraw_proposal(repair);
    }
    return proposal;
}

/* Sets the amount at the end of each axis that needs one. False if such an axis has one already. */
static bool pad_ends(const Repair *repair, const CallSite *call, PadAmounts *amounts) {
    Arena *arena = repair->arena;
    bool formula = needs_formula(repair);
    Cuts cuts = formula ? cuts_of(repair) : cuts_in(repair, repair->finding->fixed);
    bool were_free = true;
    for (size_t i = 0; i < cuts.windows.count; i++) {
        const Move *move = cuts.windows.items[i];
        Sym data = cuts.previous->tensor.shape.sizes[move->axis];
        const char *amount =
            formula ? padding_formula(repair, move, data, call_site_tensor(arena, call))
                    : str_from_wide(arena, padding_to_fit(move, data));
        if (!str_equal(amount, "0")) {
            were_free &= !amounts->before[move->axis] && !amounts->after[move->axis];
            amounts->after[move->axis] = amount;
        }
    }
    return were_free;
}

/* A formula names the tensor a second time, so that must be cheap and change nothing. */
static bool can_repeat_tensor(const Repair *repair, const CallSite *call) {
    PyNodes nodes = nodes_of(repair->arena, call->node);
    for (size_t i = 0; i < nodes.count; i++) {
        const PyNode *node = nodes.items[i];
        if (node->kind != PY_CALL || node->span.end > call->tensor.end) {
            continue;
        }
        const char *name = node->left->text;
        if (!name || str_ends_with(name, "_") ||
            !(op_find_bare(name, repair->previous->numpy) || str_lists("size len min max", name))) {
            return false;
        }
    }
    return true;
}

/* Each pad is a copy, so one that `padded` comes from takes the new amounts too. */
static void propose_padding(Repair *repair, const CallSite *call, const Step *padded) {
    Arena *arena = repair->arena;
    if (needs_formula(repair) && !can_repeat_tensor(repair, call)) {
        return;
    }
    Proposal *proposal = propose_window(repair, PAD_TO_FIT);
    PadAmounts amounts = {0};
    const CallSite *pad = padded->site.caller == repair->finding->site.caller
                              ? read_pad(repair, padded, &amounts)
                              : NULL;
    if (pad && pad_ends(repair, pad, &amounts)) {
        change_text(repair, proposal, pad, range_of(pad->arguments.items[0]),
                    pad_amounts_text(arena, &amounts, padded));
        return;
    }
    amounts = (PadAmounts){0};
    pad_ends(repair, call, &amounts);
    LibraryName function = library_name_at(arena, repair->analysis->program, repair->finding->site,
                                           pad_function(padded));
    proposal->import = function.import;
    add_step(repair, proposal, CHANGE_BEFORE, call, str_format(arena, "%s(", function.name),
             str_format(arena, ", %s)", pad_amounts_text(arena, &amounts, padded)));
}

static void propose_edge(Repair *repair, const char *edge, const char *summary) {
    Proposal *proposal = propose_window(repair, summary);
    const CallSite *call = repair->call;
    change_text(repair, proposal, call, call->name, "window");
    change_keyword(repair, proposal, "dimension", "dim");
    change_argument(repair, proposal, 4, "edge", edge);
}

static void propose_edges(Repair *repair) {
    propose_edge(repair, "'pad'", PAD_TO_FIT);
    if (repair->step) {
        propose_edge(repair, "'shift'", "add a last window that is flush with the end");
    }
}

void propose_fitting(Repair *repair) {
    Cuts cuts = cuts_in(repair, repair->finding->fixed);
    if (cuts.windows.count == 0 || !repair->finding->part) {
        return;
    }
    if (is_op(repair, "window")) {
        propose_edges(repair);
        propose_padding(repair, repair->call, repair->previous);
        return;
    }
    const Step *first =
        is_op(repair, "unfold") ? first_unfold(repair, cuts.windows.items[0]->axis) : NULL;
    const CallSite *earlier = first ? call_of_step(repair, first) : NULL;
    propose_padding(repair, earlier ? earlier : repair->call,
                    earlier ? first->previous : repair->previous);
    /* `window` is a step of specs, which the user's own Python cannot call. */
    if (is_op(repair, "unfold") && repair->call->piece >= 0) {
        propose_edges(repair);
    } else if (earlier) {
        propose_padding(repair, repair->call, repair->previous);
    }
}

static const char *step_without_gap(const Repair *repair, WindowShape window) {
    const char *size = written(repair, 1, "size", window.size);
    const char *step = written(repair, 2, "step", window.step);
    Sym too_long = sym_gt(window.step, window.size);
    if (sym_is_constant(too_long)) {
        return sym_is_true(too_long) ? size : step;
    }
    return str_format(repair->arena, "min(%s, %s)", step, size);
}

static void propose_step(Repair *repair, const char *step) {
    bool is_im2col = is_op(repair, "F.unfold");
    Proposal *proposal = propose(repair, true, "step by %s, which leaves no gap", step);
    change_argument(repair, proposal, is_im2col ? 3 : 2, is_im2col ? "stride" : "step", step);
}

/* Dilated windows reach every element only if the step and the dilation share no factor. */
static Wide step_between_taps(WindowShape window) {
    Wide step = wide_min(sym_value(window.step) - 1, sym_value(window.size));
    while (step > 1 && wide_gcd(step, sym_value(window.dilation)) != 1) {
        step--;
    }
    return wide_max(step, 1);
}

void propose_closing_gap(Repair *repair) {
    Cuts cuts = repair->finding->part ? cuts_of(repair) : (Cuts){0};
    if (cuts.windows.count == 0) {
        return;
    }
    WindowShape window = cuts.windows.items[0]->window;
    const char *first = step_without_gap(repair, window);
    const char *last = step_without_gap(repair, cuts.windows.items[cuts.windows.count - 1]->window);
    if (!sym_is_int(window.dilation, 1)) {
        Cuts fixed = cuts_in(repair, repair->finding->fixed);
        first = last =
            str_from_wide(repair->arena, step_between_taps(fixed.windows.items[0]->window));
    }
    propose_step(repair, str_equal(first, last)
                             ? first
                             : str_format(repair->arena, "(%s, %s)", first, last));
    propose_step(repair, "1");
}
