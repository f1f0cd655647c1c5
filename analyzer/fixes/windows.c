/* Fixes for windows that do not fit their axis, or that leave gaps in it. */
#include "analyzer/ops/windows.h"
#include "analyzer/fixes/counts.h"
#include "analyzer/fixes/pads.h"
#include "analyzer/sym/print.h"

#include <string.h>

/* The window moves of the finding's step, and the tensor that it takes. */
typedef struct {
    const Step *previous;
    Moves windows;
} Cuts;

static Cuts cuts_in(const Repair *repair, const Trace *trace) {
    size_t number = (size_t)repair->finding->step;
    Cuts cuts = {0};
    if (number > trace->steps.count || (number == trace->steps.count && !trace->raised)) {
        return cuts;
    }
    cuts.previous = trace->steps.items[number - 1];
    Moves moves =
        number < trace->steps.count ? trace->steps.items[number]->moves : trace->raised->moves;
    for (size_t i = 0; i < moves.count; i++) {
        const Move *move = moves.items[i];
        if (move->kind == MOVE_WINDOW && move->axis < cuts.previous->tensor.shape.rank) {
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
    return missing > 0 ? missing : tail > own_padding ? step - tail : 0;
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

/* Each pad is a copy, so one that `padded` comes from takes the new amounts too. */
static void propose_padding(Repair *repair, const CallSite *call, const Step *padded) {
    Proposal *proposal = propose_window(repair, PAD_TO_FIT);
    PadAmounts amounts = {0};
    const CallSite *pad = padded->site.caller == repair->finding->site.caller
                              ? read_pad(repair, padded, &amounts)
                              : NULL;
    if (pad && pad_ends(repair, pad, &amounts)) {
        change_pad(repair, proposal, pad, padded, &amounts);
        return;
    }
    amounts = (PadAmounts){0};
    pad_ends(repair, call, &amounts);
    add_pad(repair, proposal, call, padded, &amounts);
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
    return sym_is_true(too_long)    ? size
           : sym_is_false(too_long) ? step
                                    : str_format(repair->arena, "min(%s, %s)", step, size);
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
