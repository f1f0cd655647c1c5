/* Steps that reorder, add or drop whole axes. All are views. */
#include <ctype.h>
#include <string.h>

#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"

bool step_alias(Call *call) {
    (void)call;
    return true;
}

bool step_reverse_axes(Call *call) {
    int order[MAX_RANK] = {0};
    for (int axis = 0; axis < call_rank(call); axis++) {
        order[axis] = call_rank(call) - 1 - axis;
    }
    call_permute(call, order);
    return true;
}

bool step_permute(Call *call) {
    const Arg *dims = &call->args[0];
    if (call->numpy && arg_is_none(dims)) {
        return step_reverse_axes(call);
    }
    AxisList order;
    if (arg_item_count(dims) != (size_t)call_rank(call)) {
        call_invalid(call, "`%s` lists %zu %s, but the tensor has %d", call->op->label,
                     arg_item_count(dims), arg_item_count(dims) == 1 ? "axis" : "axes",
                     call_rank(call));
        return call_label(call, "the shape is %s", shape_text(call->arena, &call->tensor.shape));
    }
    if (!arg_axes_of(call, dims, call_rank(call), &order)) {
        return false;
    }
    call_permute(call, order.items);
    return true;
}

bool step_transpose(Call *call) {
    int a = 0;
    int b = 0;
    if (!arg_axis_or_scalar(call, &call->args[0], &a) ||
        !arg_axis_or_scalar(call, &call->args[1], &b)) {
        return false;
    }
    call_swap_axes(call, a, b);
    return true;
}

bool step_t(Call *call) {
    return call_need_rank(call, 0, 2) && step_reverse_axes(call);
}

bool step_matrix_transpose(Call *call) {
    if (call_rank(call) == 0 && !call->numpy) {
        return true;
    }
    if (!call_need_rank(call, 2, MAX_RANK)) {
        return false;
    }
    call_swap_axes(call, call_rank(call) - 2, call_rank(call) - 1);
    return true;
}

bool step_movedim(Call *call) {
    AxisList from;
    AxisList to;
    if (!arg_axes(call, &call->args[0], &from) || !arg_axes(call, &call->args[1], &to)) {
        return false;
    }
    if (from.count != to.count) {
        return call_invalid(call, "`source` names %d axes, but `destination` names %d", from.count,
                            to.count);
    }
    int order[MAX_RANK] = {0};
    for (int i = 0; i < from.count; i++) {
        order[to.items[i]] = from.items[i];
    }
    for (int axis = 0, next = 0; axis < call_rank(call); axis++) {
        if (!(to.mask >> axis & 1)) {
            while (from.mask >> next & 1) {
                next++;
            }
            order[axis] = next++;
        }
    }
    call_permute(call, order);
    return true;
}

bool step_squeeze(Call *call) {
    AxisList axes = {0};
    if (!arg_names_no_axis(call, &call->args[0]) && !arg_axes(call, &call->args[0], &axes)) {
        return false;
    }
    uint32_t dropped = 0;
    for (int i = 0; i < axes.count; i++) {
        int axis = axes.items[i];
        if (call_decide(call, sym_eq_int(call_size(call, axis), 1))) {
            dropped |= 1U << axis;
        } else if (call->numpy && !arg_is_none(&call->args[0])) {
            return call_invalid(call, "cannot squeeze axis %d, whose size is %s", axis,
                                sym_text(call_size(call, axis)));
        }
    }
    call_drop_axes(call, dropped);
    return true;
}

bool step_unsqueeze(Call *call) {
    const Arg *dim = &call->args[0];
    if (dim->kind == ARG_SEQUENCE && (!call->numpy || dim->count > MAX_RANK)) {
        return arg_refuse(call, dim, "an integer");
    }
    int rank = call_rank(call) + (int)arg_item_count(dim);
    AxisList axes;
    bool done = call_allow_rank(call, rank) && arg_axes_of(call, dim, rank, &axes);
    for (int axis = 0; done && axis < rank; axis++) {
        done = !(axes.mask >> axis & 1) || call_insert_axis(call, axis);
    }
    return done;
}

bool step_at_least(Call *call) {
    while (call_rank(call) < call->op->variant) {
        call_insert_axis(call, call_rank(call) == 2 ? 2 : 0);
    }
    return true;
}

/* An axis of an einsum equation is a letter, or a number below MAX_RANK for one of `...`. */
typedef struct {
    int count;
    char labels[2 * MAX_RANK];
} Subscripts;

static bool read_subscripts(Call *call, const char *text, const char *end, int hidden,
                            Subscripts *read) {
    bool has_ellipsis = false;
    for (read->count = 0; text < end; text++) {
        if (!call_allow_rank(call, read->count)) {
            return false;
        }
        if (isalpha((unsigned char)*text)) {
            read->labels[read->count++] = *text;
        } else if (!has_ellipsis && strncmp(text, "...", 3) == 0) {
            for (int i = 0; i < hidden; i++) {
                read->labels[read->count++] = (char)i;
            }
            has_ellipsis = true;
            text += 2;
        } else if (*text != ' ') {
            return call_invalid(call, "'%s' is not an equation for one operand",
                                call->args[0].string);
        }
    }
    return true;
}

/* With no `->`, the result has the axes of `...` and then the letters in alphabetical order. */
static Subscripts implied_result(const Subscripts *operand) {
    Subscripts result = {0};
    for (int label = 0; label <= 'z'; label++) {
        if (memchr(operand->labels, label, (size_t)operand->count)) {
            result.labels[result.count++] = (char)label;
        }
    }
    return result;
}

static bool permute_by_subscripts(Call *call, const Subscripts *operand, const Subscripts *result) {
    int order[MAX_RANK] = {0};
    for (int axis = 0; axis < result->count; axis++) {
        char label = result->labels[axis];
        const char *found = memchr(operand->labels, label, (size_t)operand->count);
        if (!found || memchr(result->labels, label, (size_t)axis)) {
            return call_invalid(call, "`%c` after `->` must name an axis of the operand, once",
                                label);
        }
        order[axis] = (int)(found - operand->labels);
    }
    if (result->count < operand->count) {
        call_refuse(call, &call->args[0],
                    "an `einsum` that sums or takes a diagonal is not supported");
        return call_help(call, "write it with `sum` or `diagonal`");
    }
    call_permute(call, order);
    return true;
}

bool step_einsum(Call *call) {
    if (call->args[0].kind != ARG_STRING) {
        return arg_refuse(call, &call->args[0], "a string");
    }
    if (!arg_is_none(&call->args[1])) {
        call_refuse(call, &call->args[1], "`einsum` is supported with one operand only");
        return call_help(call, "stand in for the computation with `opaque(x, shape=...)`");
    }
    const char *text = call->args[0].string;
    const char *end = text + strlen(text);
    const char *arrow = strstr(text, "->");
    Subscripts operand;
    if (!read_subscripts(call, text, arrow ? arrow : end, 0, &operand)) {
        return false;
    }
    int hidden = call_rank(call) - operand.count;
    if (!read_subscripts(call, text, arrow ? arrow : end, hidden, &operand)) {
        return false;
    }
    if (operand.count != call_rank(call)) {
        return call_invalid(call, "'%s' names %d axes, but the tensor has %d", text, operand.count,
                            call_rank(call));
    }
    Subscripts result = implied_result(&operand);
    return (!arrow || read_subscripts(call, arrow + 2, end, hidden, &result)) &&
           permute_by_subscripts(call, &operand, &result);
}
