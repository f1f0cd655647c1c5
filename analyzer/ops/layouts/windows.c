/* Steps that cut windows along an axis: unfold, window and sliding_window_view. */
#include "analyzer/ops/layouts/layouts.h"

#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/strides.h"

Sym window_extent(WindowShape window) {
    return sym_add_int(sym_mul(sym_add_int(window.size, -1), window.dilation), 1);
}

Sym call_count_windows(Call *call, Sym length, WindowShape window) {
    return sym_add_int(
        path_floor_div(call->path, sym_sub(length, window_extent(window)), window.step), 1);
}

static bool check_window_fits(Call *call, int axis, WindowShape window) {
    Sym length = call_size(call, axis);
    Sym extent = window_extent(window);
    if (call_decide(call, sym_le(extent, length))) {
        return true;
    }
    const char *shape = shape_text(call->arena, &call->tensor.shape);
    if (!call_window(call, axis, window, call_int(call, 0))) {
        return false;
    }
    const char *dilated = extent == window.size
                              ? ""
                              : str_format(call->arena, " (%s elements, %s apart)",
                                           sym_text(window.size), sym_text(window.dilation));
    call_raise(call, RAISE_WINDOW_TOO_LARGE,
               "a window of %s%s does not fit in axis %d, whose size is %s", sym_text(extent),
               dilated, axis, sym_text(length));
    call_label(call, "the shape is %s", shape);
    return call_help(call, "check the axis, or pad it by %s", sym_text(sym_sub(extent, length)));
}

bool call_cut_windows(Call *call, int axis, WindowShape window) {
    return check_window_fits(call, axis, window) &&
           call_window(call, axis, window, call_count_windows(call, call_size(call, axis), window));
}

bool step_unfold(Call *call) {
    WindowShape window = {.dilation = call_int(call, 1)};
    int axis = 0;
    if (!arg_axis_or_scalar(call, &call->args[0], &axis) ||
        !arg_at_least(call, &call->args[1], 0, &window.size) ||
        !arg_at_least(call, &call->args[2], 1, &window.step)) {
        return false;
    }
    if (call_rank(call) > 0) {
        return call_cut_windows(call, axis, window);
    }
    /* A tensor with no axes gives one window, and no axis that counts windows. */
    if (!call_insert_axis(call, 0) || !call_cut_windows(call, 0, window)) {
        return false;
    }
    call_select(call, 0, call_int(call, 0));
    return true;
}

/* Enough windows to reach the end, when the last start is `last`. */
static Sym count_to_cover(Call *call, Sym last, Sym step) {
    return sym_add_int(call_divide_up(call, last, step), 1);
}

static bool cut_padded_windows(Call *call, int axis, WindowShape window) {
    Sym last = sym_sub(call_size(call, axis), window_extent(window));
    Sym count = count_to_cover(call, path_max(call->path, last, call_int(call, 0)), window.step);
    Sym padding = sym_sub(sym_mul(sym_add_int(count, -1), window.step), last);
    call_pad(call, axis, call_int(call, 0), padding, PAD_CONSTANT, (Scalar){0});
    return call_window(call, axis, window, count);
}

static bool cut_covering_windows(Call *call, int axis, WindowShape window) {
    Sym last = sym_sub(call_size(call, axis), window_extent(window));
    return check_window_fits(call, axis, window) &&
           call_window(call, axis, window, count_to_cover(call, last, window.step));
}

bool step_window(Call *call) {
    enum {
        EDGE_DROP,
        EDGE_PAD,
        EDGE_SHIFT,
        EDGE_SPREAD
    };
    static const char *const EDGES[] = {"drop", "pad", "shift", "spread", NULL};
    WindowShape window = {0};
    int axis = 0;
    int edge = 0;
    if (!arg_axis(call, &call->args[0], &axis) ||
        !arg_at_least(call, &call->args[1], 1, &window.size) ||
        !arg_at_least(call, &call->args[2], 1, &window.step) ||
        !arg_at_least(call, &call->args[3], 1, &window.dilation) ||
        !arg_choice(call, &call->args[4], EDGES, &edge)) {
        return false;
    }
    if (edge == EDGE_DROP) {
        return call_cut_windows(call, axis, window);
    }
    if (edge == EDGE_PAD) {
        return cut_padded_windows(call, axis, window) && allocate_contiguous(call);
    }
    window.starts = edge == EDGE_SHIFT ? STARTS_SHIFTED : STARTS_SPREAD;
    return cut_covering_windows(call, axis, window) && allocate_contiguous(call);
}

/* An axis may be named twice, which gives windows over the windows' starts. */
bool step_sliding_window_view(Call *call) {
    const Arg *axes = &call->args[1];
    int rank = call_rank(call);
    Shape sizes;
    if (!arg_sizes(call, &call->args[0], &sizes) || !arg_writeable(call, &call->args[3])) {
        return false;
    }
    size_t axis_count = arg_is_none(axes) ? (size_t)rank : arg_item_count(axes);
    if (axis_count != (size_t)sizes.rank) {
        call_invalid(call, "the window has %d size%s for %zu %s", sizes.rank,
                     str_plural((size_t)sizes.rank), axis_count, axis_count == 1 ? "axis" : "axes");
        return call_help(call, "name one axis for each size with `axis=`");
    }
    int chosen[MAX_RANK];
    for (int i = 0; i < sizes.rank; i++) {
        chosen[i] = i;
        Arg item = arg_item(axes, (size_t)i);
        if (!arg_is_none(axes) && !arg_axis(call, &item, &chosen[i])) {
            return false;
        }
    }
    Sym one = call_int(call, 1);
    bool done = true;
    for (int i = 0; done && i < sizes.rank; i++) {
        done =
            call_cut_windows(call, chosen[i], (WindowShape){sizes.sizes[i], one, one, STARTS_EVEN});
    }
    return done;
}
