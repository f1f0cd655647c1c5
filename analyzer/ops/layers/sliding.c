/* Layers that slide a window: convolutions, poolings and the short-time Fourier transform. */
#include "analyzer/numbers/promote.h"
#include "analyzer/ops/layers/layers.h"
#include "analyzer/ops/layouts/layouts.h"
#include "analyzer/ops/strides.h"

enum {
    MOST_AXES = 3,
    SMALL_VOLUME = 20480 /* up to which PyTorch keeps one volume away from oneDNN */
};

/* The windows along the last `count` axes. */
typedef struct {
    int count;
    Sym sizes[MOST_AXES], steps[MOST_AXES], dilations[MOST_AXES];
    Sym before[MOST_AXES], after[MOST_AXES];
    bool rounds_up;
} Sliding;

static WindowShape window_along(const Sliding *sliding, int i) {
    return (WindowShape){sliding->sizes[i], sliding->steps[i], sliding->dilations[i], STARTS_EVEN};
}

static int channel_axis(const Call *call) {
    return call->source->tensor.shape.rank - call->op->variant - 1;
}

/* The axes from `first` on may not be empty. */
static bool check_images(Call *call, int first) {
    if (!call_need_rank(call, call->op->variant + 1, call->op->variant + 2)) {
        return false;
    }
    for (int axis = channel_axis(call) + first; axis < call_rank(call); axis++) {
        if (call_decide(call, sym_eq_int(call_size(call, axis), 0))) {
            return call_invalid(call,
                                "only the batch axis may be empty in `%s`, but the shape is %s",
                                call->op->label, shape_text(call->arena, &call->tensor.shape));
        }
    }
    return true;
}

/* With `ceil_mode` a last window may hang over the end, unless it would start in the padding. */
static Sym count_rounded_up(Call *call, Sym length, Sym padding, WindowShape window) {
    Sym last = sym_sub(sym_add(length, sym_mul_int(padding, 2)), window_extent(window));
    Sym starts = call_divide_up(call, last, window.step);
    Sym is_outside = sym_ge(sym_mul(starts, window.step), sym_add(length, padding));
    return path_select(call->path, is_outside, starts, sym_add_int(starts, 1));
}

static bool cut_windows(Call *call, const Sliding *sliding) {
    int first = call_rank(call) - sliding->count;
    Sym counts[MOST_AXES] = {0};
    for (int i = 0; i < sliding->count; i++) {
        WindowShape window = window_along(sliding, i);
        Sym length = call_size(call, first + i);
        Sym after = sliding->after[i];
        Sym count = sliding->rounds_up ? count_rounded_up(call, length, after, window) : NULL;
        if (count && call_decide(call, sym_gt_int(count, 0))) {
            Sym end = sym_add(sym_mul(sym_add_int(count, -1), window.step), window_extent(window));
            after = path_max(call->path, after, sym_sub(end, sym_add(length, after)));
            counts[i] = count;
        }
        call_pad(call, first + i, sliding->before[i], after, PAD_CONSTANT, (Scalar){0});
    }
    for (int i = 0; i < sliding->count; i++) {
        WindowShape window = window_along(sliding, i);
        if (counts[i] ? !call_window(call, first + i, window, counts[i])
                      : !call_cut_windows(call, first + i, window)) {
            return call_label(call, "the shape is %s",
                              shape_text(call->arena, &call->source->tensor.shape));
        }
    }
    return true;
}

static bool read_padding(Call *call, bool takes_words, Sliding *sliding) {
    static const char *const WORDS[] = {"valid", "same", NULL};
    const Arg *padding = call_arg(call, "padding");
    int is_same = 0;
    bool is_word = takes_words && padding->kind == ARG_STRING;
    if (is_word ? !arg_choice(call, padding, WORDS, &is_same)
                : !arg_for_each_axis(call, padding, sliding->count, 0, sliding->before)) {
        return false;
    }
    for (int i = 0; i < sliding->count; i++) {
        if (is_same && call_decide(call, sym_ne_int(sliding->steps[i], 1))) {
            return call_invalid(call, "`padding='same'` needs a stride of 1");
        }
        sliding->after[i] = sliding->before[i];
        if (is_word) {
            Sym total =
                sym_mul_int(sym_add_int(window_extent(window_along(sliding, i)), -1), is_same);
            sliding->before[i] = sym_floor_div(total, call_int(call, 2));
            sliding->after[i] = sym_sub(total, sliding->before[i]);
        }
    }
    return true;
}

typedef struct {
    Sliding sliding;
    const Tensor *weight;
    Sym groups, channels; /* of the result */
    Sym extra[MOST_AXES]; /* `output_padding` */
} Convolution;

static bool check_channels(Call *call, bool is_transposed, Convolution *convolution) {
    const Sym *sizes = convolution->weight->shape.sizes;
    Sym groups = convolution->groups;
    if (call_decide(call,
                    sym_or(sym_lt(sizes[0], groups), sym_ne_int(sym_mod(sizes[0], groups), 0)))) {
        return call_invalid(call, "the %s filters of `%s` do not make %s groups",
                            sym_text(sizes[0]), call->op->label, sym_text(groups));
    }
    Sym taken = is_transposed ? sizes[0] : sym_mul(sizes[1], groups);
    Sym given = call_size(call, channel_axis(call));
    convolution->channels = is_transposed ? sym_mul(sizes[1], groups) : sizes[0];
    if (call_decide(call, sym_eq(taken, given))) {
        return true;
    }
    call_invalid(call, "`%s` takes %s channels, but the tensor has %s", call->op->label,
                 sym_text(taken), sym_text(given));
    return call_label(call, "the shape is %s, with the channels on axis %d",
                      shape_text(call->arena, &call->tensor.shape), channel_axis(call));
}

/* oneDNN alone keeps a volume's channels last, and lets a transposed convolution give nothing. */
static Sym takes_onednn(const Call *call, const Convolution *convolution) {
    Tensor source = tensor_as_images(&call->source->tensor, call->op->variant);
    Shape weight = tensor_as_images(convolution->weight, call->op->variant).shape;
    const Tensor *images = &source;
    const Sym *kernel = weight.sizes + weight.rank - 2;
    Sym is_wide = sym_and(sym_gt_int(kernel[0], 3), sym_gt_int(kernel[1], 3));
    Sym is_large =
        sym_or(sym_gt_int(images->shape.sizes[0], 1),
               sym_gt_int(sym_product(call->pool, images->shape.sizes, 4), SMALL_VOLUME));
    Sym suits = sym_bool(call->pool, images->dtype == DTYPE_FLOAT32);
    for (int i = 0; i < MOST_AXES && convolution->extra[i]; i++) {
        suits = sym_and(suits, sym_lt(convolution->extra[i], convolution->sliding.steps[i]));
    }
    return sym_and(suits, sym_or(sym_gt_int(convolution->groups, 1), sym_or(is_wide, is_large)));
}

/* PyTorch's own kernels for volumes, and for transposes of less, convert the bias. */
static bool check_bias_dtype(Call *call, bool is_transposed, const Convolution *convolution,
                             const Tensor *bias) {
    bool may_convert = bias && bias->dtype != call->tensor.dtype &&
                       is_transposed != (call->op->variant == MOST_AXES);
    return (may_convert && !call_decide(call, takes_onednn(call, convolution))) ||
           call_need_own_dtype(call, "bias", bias);
}

static bool read_convolution(Call *call, bool is_transposed, Convolution *convolution) {
    Sliding *sliding = &convolution->sliding;
    int count = sliding->count = call->op->variant;
    const Tensor *bias = NULL;
    if (!check_images(call, 0) || !call_read(call, &call->args[0], false, &convolution->weight) ||
        !call_read(call, &call->args[1], true, &bias)) {
        return false;
    }
    const Shape *filters = &convolution->weight->shape;
    if (filters->rank != count + 2 || call_decide(call, shape_is_empty(call->pool, filters))) {
        return call_invalid(call, "the weight of `%s` needs %d axes that are not empty, and is %s",
                            call->op->label, count + 2, shape_text(call->arena, filters));
    }
    for (int i = 0; i < count; i++) {
        sliding->sizes[i] = filters->sizes[2 + i];
    }
    return arg_for_each_axis(call, call_arg(call, "stride"), count, 1, sliding->steps) &&
           arg_for_each_axis(call, call_arg(call, "dilation"), count, 1, sliding->dilations) &&
           read_padding(call, !is_transposed, sliding) &&
           (!is_transposed || arg_for_each_axis(call, call_arg(call, "output_padding"), count, 0,
                                                convolution->extra)) &&
           arg_at_least(call, call_arg(call, "groups"), 1, &convolution->groups) &&
           check_channels(call, is_transposed, convolution) &&
           call_need_shape(call, "bias", bias, &(Shape){1, {convolution->channels}}) &&
           call_need_own_dtype(call, "weight", convolution->weight) &&
           check_bias_dtype(call, is_transposed, convolution, bias);
}

static bool allocate_convolved(Call *call, const Convolution *convolution) {
    int count = call->op->variant;
    Tensor images = tensor_as_images(&call->source->tensor, count);
    Tensor weight = tensor_as_images(convolution->weight, count);
    Sym channels_last = tensor_looks_channels_last(&images);
    if (count == 1) {
        /* A signal is made contiguous first. */
        channels_last = sym_and(channels_last, tensor_is_contiguous(&images));
    }
    channels_last = sym_or(channels_last, tensor_looks_channels_last(&weight));
    if (count == MOST_AXES) {
        channels_last = sym_and(channels_last, takes_onednn(call, convolution));
    }
    return allocate_images(call, count, channels_last);
}

bool step_convolution(Call *call) {
    Convolution convolution = {0};
    int rank = call_rank(call);
    if (!read_convolution(call, false, &convolution) || !cut_windows(call, &convolution.sliding)) {
        return false;
    }
    LayerShape output = output_keeping(call, rank);
    output.shape.sizes[channel_axis(call)] = convolution.channels;
    output.kept[channel_axis(call)] = NEW_AXIS;
    call_layer(call, &output);
    return allocate_convolved(call, &convolution);
}

static bool spread_axis(Call *call, const Convolution *convolution, int i, Sym *size) {
    Sym extra = convolution->extra[i];
    const Sliding *sliding = &convolution->sliding;
    WindowShape window = window_along(sliding, i);
    if (call_decide(call, sym_and(sym_ge(extra, window.step), sym_ge(extra, window.dilation)))) {
        return call_invalid(call, "`output_padding` must be less than the stride or the dilation");
    }
    Sym length = *size;
    Sym end = sym_add(sym_mul(sym_add_int(length, -1), window.step), window_extent(window));
    *size = sym_add(sym_sub(end, sym_mul_int(sliding->before[i], 2)), extra);
    Sym may_be_empty = sym_and(sym_eq_int(*size, 0), takes_onednn(call, convolution));
    return call_decide(call, sym_or(sym_gt_int(*size, 0), may_be_empty)) ||
           call_invalid(call, "`%s` turns an axis of %s into one of %s", call->op->label,
                        sym_text(length), sym_text(*size));
}

bool step_transposed_convolution(Call *call) {
    Convolution convolution = {0};
    if (!read_convolution(call, true, &convolution)) {
        return false;
    }
    LayerShape output = output_keeping(call, call_rank(call));
    int channels = channel_axis(call);
    output.shape.sizes[channels] = convolution.channels;
    output.kept[channels] = NEW_AXIS;
    for (int i = 0; i < call->op->variant; i++) {
        if (!spread_axis(call, &convolution, i, &output.shape.sizes[channels + 1 + i])) {
            return false;
        }
    }
    call_layer(call, &output);
    return allocate_convolved(call, &convolution);
}

static bool read_pooling(Call *call, Sliding *sliding) {
    int count = sliding->count = call->op->variant;
    const Arg *kernel = call_arg(call, "kernel_size");
    const Arg *stride = call_arg(call, "stride");
    const Arg *dilation = call_arg(call, "dilation");
    const Arg one = {.kind = ARG_INT, .integer = call_int(call, 1)};
    bool has_stride = !arg_is_none(stride) && arg_item_count(stride) > 0;
    if (!check_images(call, 0) || !arg_for_each_axis(call, kernel, count, 1, sliding->sizes) ||
        !arg_for_each_axis(call, has_stride ? stride : kernel, count, 1, sliding->steps) ||
        !arg_for_each_axis(call, arg_is_none(dilation) ? &one : dilation, count, 1,
                           sliding->dilations) ||
        !read_padding(call, false, sliding) ||
        !arg_flag(call, call_arg(call, "ceil_mode"), &sliding->rounds_up)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        if (call_decide(call, sym_gt(sym_mul_int(sliding->before[i], 2), sliding->sizes[i]))) {
            return call_invalid(call, "a padding of %s is more than half of the kernel, %s",
                                sym_text(sliding->before[i]), sym_text(sliding->sizes[i]));
        }
    }
    return true;
}

/* Only `max_pool3d` keeps the channels last in a volume, or without a batch axis. */
static Sym pools_channels_last(const Call *call, bool volumes_too) {
    int count = call->op->variant;
    if (count == MOST_AXES ? !volumes_too : channel_axis(call) != 1) {
        return sym_bool(call->pool, false);
    }
    Tensor images = tensor_as_images(&call->source->tensor, count);
    if (channel_axis(call) == 0) {
        return sym_and(tensor_is_channels_last(&images), sym_not(tensor_is_contiguous(&images)));
    }
    return tensor_looks_channels_last(&images);
}

/* With `return_indices` there are two results, alike but for the dtype. */
static bool add_indices(Call *call) {
    const Arg *wanted = call_arg(call, "return_indices");
    if (arg_is_none(wanted)) {
        return true;
    }
    if (!arg_flag(call, wanted, &call->has_pieces)) {
        return false;
    }
    Call values = *call;
    if (!call->has_pieces || !call_emit_piece(call)) {
        return !call->has_pieces;
    }
    values.pieces = call->pieces;
    *call = values;
    call->tensor.dtype = DTYPE_INT64;
    return call_emit_piece(call);
}

static bool pool(Call *call, const Sliding *sliding, Sym channels_last) {
    int rank = call_rank(call);
    if (!cut_windows(call, sliding)) {
        return false;
    }
    LayerShape output = output_keeping(call, rank);
    call_layer(call, &output);
    return allocate_images(call, sliding->count, channels_last) && add_indices(call);
}

bool step_max_pool(Call *call) {
    Sliding sliding = {0};
    bool has_indices = false;
    if (!read_pooling(call, &sliding) ||
        !arg_flag(call, call_arg(call, "return_indices"), &has_indices)) {
        return false;
    }
    if (sliding.count == MOST_AXES && channel_axis(call) == 0 &&
        call_decide(call, tensor_looks_channels_last(&call->tensor))) {
        call_invalid(call, "`%s` refuses one volume that lies like channels-last images",
                     call->op->label);
        return call_help(call, "add a batch axis, or call `contiguous()` first");
    }
    Sym has_own_kernel = sym_bool(call->pool, sliding.count == 1 && !has_indices);
    return pool(call, &sliding, sym_and(sym_not(has_own_kernel), pools_channels_last(call, true)));
}

bool step_average_pool(Call *call) {
    Sliding sliding = {0};
    if (!read_pooling(call, &sliding) ||
        (call->tensor.dtype != DTYPE_INT64 && !call_need_floats(call))) {
        return false;
    }
    for (int i = 0; sliding.count == MOST_AXES && i < MOST_AXES; i++) {
        Sym length = call_size(call, channel_axis(call) + 1 + i);
        if (call_decide(call, sym_lt(length, sliding.sizes[i]))) {
            return call_raise(call, RAISE_WINDOW_TOO_LARGE,
                              "`%s` needs its window of %s to fit in an axis of %s without padding",
                              call->op->label, sym_text(sliding.sizes[i]), sym_text(length));
        }
    }
    return pool(call, &sliding, pools_channels_last(call, false));
}

bool step_adaptive_pool(Call *call) {
    int count = call->op->variant;
    const Arg *sizes = &call->args[0];
    bool is_mean =
        count > 1 && arg_is_none(call_arg(call, "return_indices")) && channel_axis(call) > 1;
    for (size_t i = 0; i < arg_item_count(sizes); i++) {
        Arg size = arg_item(sizes, i);
        is_mean = is_mean && size.kind == ARG_INT && call_decide(call, sym_eq_int(size.integer, 1));
    }
    /* A plain mean takes any number of axes in front. */
    if (!(is_mean || check_images(call, 1)) || !call_need_floats(call)) {
        return false;
    }
    if (sizes->kind == ARG_SEQUENCE && sizes->count != (size_t)count) {
        return call_invalid(call, "`output_size` of `%s` has %zu numbers, not %d", call->op->label,
                            sizes->count, count);
    }
    LayerShape output = output_keeping(call, call_rank(call));
    for (int i = 0; i < count; i++) {
        Arg size = arg_item(sizes, (size_t)i);
        if (!arg_is_none(&size) &&
            !arg_at_least(call, &size, 0, &output.shape.sizes[channel_axis(call) + 1 + i])) {
            return false;
        }
    }
    call_layer(call, &output);
    return allocate_images(call, count, pools_channels_last(call, false)) && add_indices(call);
}

static bool centre_frames(Call *call, Sym size) {
    static const char *const NAMES[] = {"constant", "reflect", "replicate", "circular", NULL};
    static const PadMode MODES[] = {PAD_CONSTANT, PAD_REFLECT, PAD_REPLICATE, PAD_CIRCULAR};
    int mode = 0;
    if (!arg_choice(call, call_arg(call, "pad_mode"), NAMES, &mode)) {
        return false;
    }
    int axis = call_rank(call) - 1;
    Sym length = call_size(call, axis);
    Sym padding = sym_floor_div(size, call_int(call, 2));
    Sym needed = call_int(call, MODES[mode] == PAD_REPLICATE);
    if (MODES[mode] == PAD_REFLECT || MODES[mode] == PAD_CIRCULAR) {
        needed = sym_add_int(padding, MODES[mode] == PAD_REFLECT);
    }
    if (call_decide(call, sym_lt(length, needed))) {
        call_invalid(call, "`%s` pads by %s in the mode '%s', which needs %s samples, not %s",
                     call->op->label, sym_text(padding), NAMES[mode], sym_text(needed),
                     sym_text(length));
        return call_help(call, "pad a short signal first, or pass `pad_mode='constant'`");
    }
    call_pad(call, axis, padding, padding, MODES[mode], (Scalar){0});
    return true;
}

static bool read_frames(Call *call, WindowShape *frame, const Tensor **taper) {
    const Arg *hop = call_arg(call, "hop_length");
    const Arg *used = call_arg(call, "win_length");
    if (!arg_at_least(call, &call->args[0], 1, &frame->size) ||
        !call_read(call, call_arg(call, "window"), true, taper)) {
        return false;
    }
    Arg quarter = {.keyword = hop->keyword,
                   .kind = ARG_INT,
                   .integer = sym_floor_div(frame->size, call_int(call, 4))};
    Shape tapered = {1, {frame->size}};
    if (!arg_at_least(call, arg_is_none(hop) ? &quarter : hop, 1, &frame->step) ||
        !(arg_is_none(used) || arg_at_least(call, used, 1, &tapered.sizes[0]))) {
        return false;
    }
    if (call_decide(call, sym_gt(tapered.sizes[0], frame->size))) {
        return call_invalid(call, "`win_length` is %s, more than `n_fft`, %s",
                            sym_text(tapered.sizes[0]), sym_text(frame->size));
    }
    return call_need_shape(call, "window", *taper, &tapered);
}

bool step_stft(Call *call) {
    WindowShape frame = {.dilation = call_int(call, 1)};
    const Tensor *taper = NULL;
    bool is_centred = false;
    if (!call_need_rank(call, 1, 2) || !call_need_floats(call) ||
        !read_frames(call, &frame, &taper) ||
        !arg_flag(call, call_arg(call, "center"), &is_centred)) {
        return false;
    }
    DType dtype = call->tensor.dtype;
    if (taper) {
        dtype_promote((Promotee){dtype, STRENGTH_TENSOR}, (Promotee){taper->dtype, STRENGTH_TENSOR},
                      false, &dtype);
    }
    bool is_real = dtype_kind(dtype) != NUMBER_COMPLEX;
    bool is_one_sided = is_real;
    bool gives_complex = true;
    const Arg *one_sided = call_arg(call, "onesided");
    const Arg *as_complex = call_arg(call, "return_complex");
    if (!(arg_is_none(one_sided) || arg_flag(call, one_sided, &is_one_sided)) ||
        !(arg_is_none(as_complex) || arg_flag(call, as_complex, &gives_complex))) {
        return false;
    }
    if (is_real ? arg_is_none(as_complex) : is_one_sided) {
        return call_invalid(call, is_real ? "`stft` of a real signal needs `return_complex`"
                                          : "`stft` of a complex signal cannot be one-sided");
    }
    int axis = call_rank(call) - 1;
    if ((is_centred && !centre_frames(call, frame.size)) || !call_cut_windows(call, axis, frame)) {
        return false;
    }
    /* The transform keeps the order that the frames and the signals have in memory. */
    const Sym *strides = call->tensor.strides;
    Sym is_tied =
        sym_and(sym_eq(strides[0], strides[1]), sym_lt(call_size(call, 0), call_size(call, 1)));
    bool has_frames_first = axis == 1 && !is_centred &&
                            call_decide(call, sym_or(sym_lt(strides[0], strides[1]), is_tied));
    LayerShape output = output_keeping(call, axis + 1);
    Sym half = sym_add_int(sym_floor_div(frame.size, call_int(call, 2)), 1);
    output_add(&output, is_one_sided ? half : frame.size, NEW_AXIS);
    dtype = is_real ? dtype_complex_of(dtype) : dtype;
    if (!gives_complex) {
        output_add(&output, call_int(call, 2), NEW_AXIS);
    }
    call_layer(call, &output);
    call->tensor.dtype = gives_complex ? dtype : dtype_half_of(dtype);
    allocate_contiguous(call);
    if (has_frames_first) {
        call->tensor.strides[0] = call->tensor.strides[1];
        call->tensor.strides[1] = sym_mul(call->tensor.strides[0], call_size(call, 0));
    }
    call_swap_axes(call, axis, axis + 1);
    return true;
}
