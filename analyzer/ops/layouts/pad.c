/* F.pad and np.pad. Both always allocate. */
#include "analyzer/numbers/promote.h"
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/strides.h"

/* np.pad's reflections triple the axis each round, so this many reach past any 63-bit size. */
enum {
    MAX_REFLECTION_ROUNDS = 40
};

typedef struct {
    int first; /* the axes from this one on are padded */
    Sym before[MAX_RANK], after[MAX_RANK];
    PadMode mode;
    Scalar fill;
} Padding;

static Sym cropped(Call *call, Sym amount) {
    return path_max(call->path, sym_neg(amount), call_int(call, 0));
}

static Sym length_after_crop(Call *call, const Padding *padding, int axis) {
    return sym_sub(call_size(call, axis), sym_add(cropped(call, padding->before[axis]),
                                                  cropped(call, padding->after[axis])));
}

static bool check_crop(Call *call, const Padding *padding, int axis, Sym left, int least) {
    return call_decide(call, sym_ge_int(left, least)) ||
           call_invalid(call, "padding of (%s, %s) crops away %s of axis %d, whose size is %s",
                        sym_text(padding->before[axis]), sym_text(padding->after[axis]),
                        least > 0 ? "all" : "more than all", axis, sym_text(call_size(call, axis)));
}

static void apply_padding(Call *call, const Padding *padding) {
    for (int axis = padding->first; axis < call_rank(call); axis++) {
        call_pad(call, axis, padding->before[axis], padding->after[axis], padding->mode,
                 padding->fill);
    }
}

/* If nothing is cropped from a freshly laid out tensor, amounts that may be 0 need no split. */
static bool stays_row_major(Call *call, const Padding *padding) {
    Tensor fresh = call->source->tensor;
    tensor_set_contiguous_strides(call->path, &fresh);
    Sym stays = sym_bool(call->pool, true);
    for (int axis = 0; axis < call_rank(call); axis++) {
        stays = sym_and(stays, sym_eq(fresh.strides[axis], call->source->tensor.strides[axis]));
        if (axis >= padding->first) {
            stays = sym_and(stays, sym_and(sym_ge_int(padding->before[axis], 0),
                                           sym_ge_int(padding->after[axis], 0)));
        }
    }
    return path_proves(call->path, stays);
}

/* Padding that only crops is a clone of the narrowed tensor. */
static bool pad_constant(Call *call, const Padding *padding) {
    Sym grows = sym_bool(call->pool, false);
    for (int axis = padding->first; axis < call_rank(call); axis++) {
        if (!check_crop(call, padding, axis, length_after_crop(call, padding, axis), 0)) {
            return false;
        }
        grows = sym_or(grows, sym_or(sym_gt_int(padding->before[axis], 0),
                                     sym_gt_int(padding->after[axis], 0)));
    }
    const Tensor *source = &call->source->tensor;
    Sym channels_last = tensor_looks_channels_last(source);
    apply_padding(call, padding);
    if (!dtype_holds_number(source->dtype, padding->fill.real) && call_decide(call, grows)) {
        return call_invalid(call, "the value %g does not fit in %s", padding->fill.real,
                            dtype_name(source->dtype));
    }
    if (!sym_is_true(grows) && stays_row_major(call, padding)) {
        return allocate_channels_last_if(call, sym_and(grows, channels_last));
    }
    if (call_decide(call, grows)) {
        return allocate_channels_last_if(call, channels_last);
    }
    Tensor narrowed = call->tensor;
    return allocate_like(call, &narrowed);
}

static bool check_amounts(Call *call, const Padding *padding, int axis, Sym most,
                          const char *mode) {
    Sym before = padding->before[axis];
    Sym after = padding->after[axis];
    if (call_decide(call, sym_and(sym_le(before, most), sym_le(after, most)))) {
        return true;
    }
    call_invalid(call, "%s padding of (%s, %s) is too long for axis %d, whose size is %s", mode,
                 sym_text(before), sym_text(after), axis, sym_text(call_size(call, axis)));
    return call_label(call, "each side can take at most %s", sym_text(most));
}

/* The modes other than constant pad the last 1, 2 or 3 axes of [N, C, ...] or [C, ...]. */
static bool check_padded_axes(Call *call, const Padding *padding, const char *mode) {
    int padded = call_rank(call) - padding->first;
    if (padded >= 1 && padded <= 3 && padding->first >= 1 && padding->first <= 2) {
        return true;
    }
    call_invalid(call, "%s padding cannot pad the last %d of %d axes", mode, padded,
                 call_rank(call));
    return call_help(call, "it pads the last 1, 2 or 3 axes, and needs 1 or 2 axes before them");
}

static bool pad_from_edges(Call *call, const Padding *padding, const char *mode) {
    for (int axis = padding->first - 1; axis < call_rank(call); axis++) {
        if (call_decide(call, sym_eq_int(call_size(call, axis), 0))) {
            return call_invalid(
                call, "only the batch axis may be empty in %s padding, but the shape is %s", mode,
                shape_text(call->arena, &call->tensor.shape));
        }
    }
    /* PyTorch asks only that one of the padded axes keeps an element. */
    Sym any_left = sym_bool(call->pool, false);
    for (int axis = padding->first; axis < call_rank(call); axis++) {
        Sym size = call_size(call, axis);
        Sym left = sym_add(size, sym_add(padding->before[axis], padding->after[axis]));
        bool is_last_chance = axis + 1 == call_rank(call) && !call_decide(call, any_left);
        if ((padding->mode == PAD_REFLECT &&
             !check_amounts(call, padding, axis, sym_add_int(size, -1), mode)) ||
            !check_crop(call, padding, axis, left, is_last_chance)) {
            return false;
        }
        any_left = sym_or(any_left, sym_gt_int(left, 0));
    }
    Sym channels_last = tensor_looks_channels_last(&call->tensor);
    apply_padding(call, padding);
    return allocate_channels_last_if(call, channels_last);
}

/* Negative amounts crop first, and what is left wraps around or is mirrored. */
static bool pad_what_is_left(Call *call, const Padding *padding, const char *mode) {
    for (int axis = padding->first; axis < call_rank(call); axis++) {
        Sym left = length_after_crop(call, padding, axis);
        if (!check_crop(call, padding, axis, left, 0) ||
            !check_amounts(call, padding, axis, left, mode)) {
            return false;
        }
        Sym front = cropped(call, padding->before[axis]);
        call_slice(call, axis, front, call_int(call, 1), left);
        call_pad(call, axis, sym_add(padding->before[axis], front),
                 sym_add(padding->after[axis], cropped(call, padding->after[axis])), padding->mode,
                 padding->fill);
    }
    return allocate_contiguous(call);
}

static bool read_torch_padding(Call *call, const Arg *arg, Padding *padding) {
    Integers amounts;
    if (!arg_integers(call, arg, &amounts)) {
        return false;
    }
    if (amounts.count % 2 != 0 || amounts.count > 2 * call_rank(call)) {
        call_invalid(call, "`pad` has %d number%s for a tensor with %d axes", amounts.count,
                     str_plural(amounts.count), call_rank(call));
        return call_help(
            call, "give a pair, before and after, for each padded axis, starting with the last");
    }
    padding->first = call_rank(call) - amounts.count / 2;
    for (int i = 0; i < amounts.count; i += 2) {
        padding->before[call_rank(call) - 1 - i / 2] = amounts.items[i];
        padding->after[call_rank(call) - 1 - i / 2] = amounts.items[i + 1];
    }
    return true;
}

bool step_pad(Call *call) {
    static const char *const MODES[] = {"constant",  "reflect",  "symmetric",
                                        "replicate", "circular", NULL};
    const Arg *value = &call->args[2];
    Padding padding = {0};
    int mode = 0;
    if (!read_torch_padding(call, &call->args[0], &padding) ||
        !arg_choice(call, &call->args[1], MODES, &mode) ||
        !(arg_is_none(value) || arg_number(call, value, &padding.fill))) {
        return false;
    }
    padding.mode = (PadMode)mode;
    /* The value is a double by the time PyTorch sees it. */
    padding.fill.is_float |= wide_abs(padding.fill.integer) > (Wide)1 << 53;
    if (mode == PAD_CONSTANT) {
        return pad_constant(call, &padding);
    }
    if (padding.fill.real != 0) {
        return call_invalid(call, "%s padding takes no `value`", MODES[mode]);
    }
    if (mode != PAD_SYMMETRIC && !check_padded_axes(call, &padding, MODES[mode])) {
        return false;
    }
    return mode == PAD_REFLECT || mode == PAD_REPLICATE
               ? pad_from_edges(call, &padding, MODES[mode])
               : pad_what_is_left(call, &padding, MODES[mode]);
}

/* NumPy broadcasts a number, a pair or a list of either to a pair for each axis. */
static bool pick_pair(Call *call, const Arg *arg, int axis, Arg *before, Arg *after) {
    Arg pair = *arg;
    if (arg->kind == ARG_SEQUENCE && arg->count > 0 && arg->items[0].kind == ARG_SEQUENCE) {
        if (arg->count != 1 && arg->count != (size_t)call_rank(call)) {
            return call_invalid(call, "`%s` has %zu pairs for %d axes", arg->keyword, arg->count,
                                call_rank(call));
        }
        pair = arg_item(arg, arg->count == 1 ? 0 : (size_t)axis);
    }
    size_t count = arg_item_count(&pair);
    if (count != 1 && count != 2) {
        return call_invalid(call, "`%s` needs one number or two for an axis, not %zu", arg->keyword,
                            count);
    }
    *before = arg_item(&pair, 0);
    *after = arg_item(&pair, count - 1);
    return true;
}

/* Padding longer than the axis goes on reflecting or wrapping, in rounds that triple the axis. */
static void pad_periodically(Call *call, int axis, Sym before, Sym after, PadMode mode) {
    Sym zero = call_int(call, 0);
    for (int round = 0; round < MAX_REFLECTION_ROUNDS; round++) {
        Sym most = sym_add_int(call_size(call, axis), mode == PAD_REFLECT ? -1 : 0);
        if (call_decide(call, sym_and(sym_le(before, most), sym_le(after, most)))) {
            break;
        }
        call_pad(call, axis, most, most, mode, (Scalar){0});
        before = sym_sub(before, most);
        after = sym_sub(after, most);
    }
    Sym wanted = sym_add(call_size(call, axis), sym_add(before, after));
    call_pad(call, axis, path_max(call->path, before, zero), path_max(call->path, after, zero),
             mode, (Scalar){0});
    call_slice(call, axis, cropped(call, before), call_int(call, 1), wanted);
}

static bool pad_with_constants(Call *call, int axis, Sym before, Sym after) {
    Arg values[2];
    Scalar front;
    Scalar back;
    if (!pick_pair(call, &call->args[2], axis, &values[0], &values[1]) ||
        !arg_number(call, &values[0], &front) || !arg_number(call, &values[1], &back)) {
        return false;
    }
    Sym zero = call_int(call, 0);
    bool alike = front.real == back.real && front.integer == back.integer;
    call_pad(call, axis, before, alike ? after : zero, PAD_CONSTANT, front);
    call_pad(call, axis, zero, alike ? zero : after, PAD_CONSTANT, back);
    return true;
}

static bool pad_numpy_axis(Call *call, int axis, PadMode mode) {
    Arg amounts[2];
    Sym before = NULL;
    Sym after = NULL;
    if (!pick_pair(call, &call->args[0], axis, &amounts[0], &amounts[1]) ||
        !arg_at_least(call, &amounts[0], 0, &before) ||
        !arg_at_least(call, &amounts[1], 0, &after)) {
        return false;
    }
    if (mode == PAD_CONSTANT) {
        return pad_with_constants(call, axis, before, after);
    }
    Sym size = call_size(call, axis);
    Sym grows = sym_gt_int(sym_add(before, after), 0);
    if (call_decide(call, sym_eq_int(size, 0))) {
        return !call_decide(call, grows) ||
               call_invalid(call, "axis %d is empty, so only a constant can pad it", axis);
    }
    if (mode == PAD_REPLICATE || (mode == PAD_REFLECT && call_decide(call, sym_eq_int(size, 1)))) {
        call_pad(call, axis, before, after, PAD_REPLICATE, (Scalar){0});
    } else {
        pad_periodically(call, axis, before, after, mode);
    }
    return true;
}

bool step_numpy_pad(Call *call) {
    static const char *const MODES[] = {"constant",    "reflect", "symmetric", "edge",
                                        "wrap",        "maximum", "mean",      "median",
                                        "linear_ramp", "minimum", "empty",     NULL};
    int mode = 0;
    if (!arg_choice(call, &call->args[1], MODES, &mode)) {
        return false;
    }
    if (mode > PAD_CIRCULAR) {
        call_refuse(call, &call->args[1], "padding with mode '%s' is not supported", MODES[mode]);
        return call_help(call, "stand in for it with `opaque(x, shape=...)`");
    }
    for (int axis = 0; axis < call_rank(call); axis++) {
        if (!pad_numpy_axis(call, axis, (PadMode)mode)) {
            return false;
        }
    }
    const Tensor *source = &call->source->tensor;
    bool is_fortran = call_decide(
        call, sym_and(tensor_is_column_major(source), sym_not(tensor_is_contiguous(source))));
    return is_fortran ? allocate_column_major(call) : allocate_contiguous(call);
}
