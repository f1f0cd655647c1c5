/* F.unfold and F.fold, which take an image to a column per window and back. */
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/layouts/layouts.h"
#include "analyzer/ops/strides.h"

/* The windows along the height and the width. */
typedef struct {
    WindowShape windows[2];
    Sym padding[2];
} ColumnGrid;

static bool read_pair(Call *call, const Arg *arg, int lowest, Sym *height, Sym *width) {
    size_t count = arg_item_count(arg);
    if (count != 2 && arg->kind == ARG_SEQUENCE) {
        return call_invalid(call, "`%s` of `%s` must be one number or two, not %zu in a sequence",
                            arg->keyword, call->op->label, count);
    }
    Arg first = arg_item(arg, 0);
    Arg second = arg_item(arg, count - 1);
    return arg_at_least(call, &first, lowest, height) && arg_at_least(call, &second, lowest, width);
}

/* The arguments are kernel_size, dilation, padding and stride. */
static bool read_grid(Call *call, const Arg *args, ColumnGrid *grid) {
    *grid = (ColumnGrid){0};
    WindowShape *windows = grid->windows;
    return read_pair(call, &args[0], 1, &windows[0].size, &windows[1].size) &&
           read_pair(call, &args[1], 1, &windows[0].dilation, &windows[1].dilation) &&
           read_pair(call, &args[2], 0, &grid->padding[0], &grid->padding[1]) &&
           read_pair(call, &args[3], 1, &windows[0].step, &windows[1].step);
}

/* The tensor has `rank` axes that are not empty, perhaps after a batch axis. */
static bool check_batched(Call *call, int rank) {
    if (!call_need_rank(call, rank, rank + 1)) {
        return false;
    }
    for (int axis = call_rank(call) - rank; axis < call_rank(call); axis++) {
        if (call_decide(call, sym_eq_int(call_size(call, axis), 0))) {
            return call_invalid(call,
                                "only the batch axis may be empty in `%s`, but the shape is %s",
                                call->op->label, shape_text(call->arena, &call->tensor.shape));
        }
    }
    return true;
}

/* Exchanges the last two axes with the two before them. */
static void swap_last_pairs(Call *call) {
    int order[MAX_RANK] = {0};
    int first = call_rank(call) - 4;
    for (int axis = 0; axis < call_rank(call); axis++) {
        order[axis] = axis < first ? axis : first + (axis - first + 2) % 4;
    }
    call_permute(call, order);
}

static bool regroup_from(Call *call, int first, const Shape *tail) {
    Shape shape;
    if (!call_splice_shape(call, first, call_rank(call) - 1, tail, &shape)) {
        return false;
    }
    call_regroup(call, &shape);
    return true;
}

/* PyTorch makes the result as large as the source and then resizes it, which frees nothing. */
static bool allocate_resized(Call *call) {
    Sym excess = sym_sub(shape_elements(call->pool, &call->source->tensor.shape),
                         shape_elements(call->pool, &call->tensor.shape));
    call->spare = sym_mul_int(sym_max(excess, call_int(call, 0)), dtype_size(call->tensor.dtype));
    return allocate_contiguous(call);
}

bool step_im2col(Call *call) {
    ColumnGrid grid;
    if (!read_grid(call, call->args, &grid) || !check_batched(call, 3)) {
        return false;
    }
    int channels = call_rank(call) - 3;
    for (int i = 0; i < 2; i++) {
        call_pad(call, channels + 1 + i, grid.padding[i], grid.padding[i], PAD_CONSTANT,
                 (Scalar){0});
    }
    if (!call_cut_windows(call, channels + 1, grid.windows[0]) ||
        !call_cut_windows(call, channels + 2, grid.windows[1])) {
        return false;
    }
    swap_last_pairs(call);
    const Sym *sizes = call->tensor.shape.sizes + channels;
    Shape columns = {2, {sym_product(call->pool, sizes, 3), sym_mul(sizes[3], sizes[4])}};
    return regroup_from(call, channels, &columns) && allocate_resized(call);
}

static bool count_fold_windows(Call *call, const ColumnGrid *grid, const Sym *padded, Sym *counts) {
    for (int i = 0; i < 2; i++) {
        Sym extent = window_extent(grid->windows[i]);
        if (call_decide(call, sym_gt(extent, padded[i]))) {
            return call_raise(call, RAISE_SHAPE_MISMATCH,
                              "a window of %s does not fit in the output's %s of %s",
                              sym_text(extent), i == 0 ? "height" : "width", sym_text(padded[i]));
        }
        counts[i] = call_count_windows(call, padded[i], grid->windows[i]);
    }
    return true;
}

/* Takes [C * kh * kw, L] to [C, kh, kw, rows, columns]. */
static bool open_columns(Call *call, const ColumnGrid *grid, const Sym *padded) {
    int first = call_rank(call) - 2;
    Sym height = call_size(call, first);
    Sym window = sym_mul(grid->windows[0].size, grid->windows[1].size);
    if (!call_decide(call, sym_eq_int(path_mod(call->path, height, window), 0))) {
        return call_raise(
            call, RAISE_SHAPE_MISMATCH, "a column of %s elements is not made of windows of %s x %s",
            sym_text(height), sym_text(grid->windows[0].size), sym_text(grid->windows[1].size));
    }
    Shape open = {
        5,
        {path_floor_div(call->path, height, window), grid->windows[0].size, grid->windows[1].size}};
    Sym *counts = open.sizes + 3;
    if (!count_fold_windows(call, grid, padded, counts)) {
        return false;
    }
    if (!call_decide(call, sym_eq(call_size(call, first + 1), sym_mul(counts[0], counts[1])))) {
        call_raise(call, RAISE_SHAPE_MISMATCH,
                   "the output has room for %s x %s windows, but the tensor holds %s",
                   sym_text(counts[0]), sym_text(counts[1]), sym_text(call_size(call, first + 1)));
        return call_help(
            call,
            "give `F.fold` the image size, stride, padding and dilation that cut the windows");
    }
    return regroup_from(call, first, &open);
}

bool step_fold(Call *call) {
    ColumnGrid grid;
    Sym padded[2];
    if (!read_pair(call, &call->args[0], 0, &padded[0], &padded[1]) ||
        !read_grid(call, call->args + 1, &grid) || !check_batched(call, 2)) {
        return false;
    }
    int height = call_rank(call) - 1;
    for (int i = 0; i < 2; i++) {
        padded[i] = sym_add(padded[i], sym_mul_int(grid.padding[i], 2));
    }
    if (!open_columns(call, &grid, padded)) {
        return false;
    }
    swap_last_pairs(call);
    for (int i = 1; i >= 0; i--) {
        Shape to = call->tensor.shape;
        to.rank--;
        to.sizes[height + i] = padded[i];
        call_move(call, MOVE_FOLD, height + i, &to)->window = grid.windows[i];
    }
    for (int i = 0; i < 2; i++) {
        Sym crop = sym_neg(grid.padding[i]);
        call_pad(call, height + i, crop, crop, PAD_CONSTANT, (Scalar){0});
    }
    return allocate_resized(call);
}
