/*
 * einsum. With one operand it only permutes and sums. With more, PyTorch gives each operand all the
 * axes, those of the result and then the summed ones, and multiplies from the left:
 *
 *     'nchw,nchwij->nhwij'   axes n h w i j c
 *     in both: n h w         in the right one alone: i j         summed: c
 *
 * is a product of [(n h w), 1, c] and [(n h w), c, (i j)]. Its result lies in that order.
 */
#include <ctype.h>
#include <string.h>

#include "analyzer/numbers/promote.h"
#include "analyzer/ops/layers/layers.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values/values.h"

/* An axis is a letter, or a number below MAX_RANK for one of `...`, counted from the last. */
typedef struct {
    int count;
    char labels[2 * MAX_RANK];
} Subscripts;

typedef struct {
    size_t count;
    const Step **operands;
    Subscripts *of;
    Subscripts all; /* those of the result, and then the summed ones */
    int rank;       /* of the result */
} Equation;

static int place_of(const Subscripts *subscripts, int label) {
    const char *found = memchr(subscripts->labels, label, (size_t)subscripts->count);
    return found ? (int)(found - subscripts->labels) : -1;
}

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
            for (int i = hidden; i-- > 0;) {
                read->labels[read->count++] = (char)i;
            }
            has_ellipsis = true;
            text += 2;
        } else if (*text != ' ') {
            return call_invalid(call, "'%s' is not an equation for these operands",
                                call->args[0].string);
        }
    }
    return true;
}

static bool read_operands(Call *call, Equation *equation) {
    const Arg *given = &call->args[1];
    equation->count = arg_item_count(given);
    equation->operands = ARENA_ARRAY(call->arena, const Step *, equation->count);
    equation->of = ARENA_ARRAY(call->arena, Subscripts, equation->count);
    for (size_t i = 0; i < equation->count; i++) {
        Arg item = arg_item(given, i);
        if (!arg_tensor(call, &item, &equation->operands[i])) {
            return false;
        }
    }
    return equation->count > 0 || arg_refuse(call, given, "a tensor");
}

/* Also gives the most axes that a `...` stands for. */
static bool read_left_side(Call *call, const char *end, Equation *equation, int *most_hidden) {
    const char *text = call->args[0].string;
    for (size_t i = 0; i < equation->count; i++) {
        const char *comma = memchr(text, ',', (size_t)(end - text));
        bool is_last = i + 1 == equation->count;
        if (!comma != is_last) {
            return call_invalid(call, "'%s' is not an equation for %zu operand%s",
                                call->args[0].string, equation->count, str_plural(equation->count));
        }
        Subscripts *own = &equation->of[i];
        int rank = equation->operands[i]->tensor.shape.rank;
        if (!read_subscripts(call, text, comma ? comma : end, 0, own)) {
            return false;
        }
        int hidden = rank - own->count;
        if (!read_subscripts(call, text, comma ? comma : end, hidden, own)) {
            return false;
        }
        if (own->count != rank) {
            return call_invalid(call, "'%s' names %d axes, but the tensor has %d",
                                call->args[0].string, own->count, rank);
        }
        *most_hidden = hidden > *most_hidden ? hidden : *most_hidden;
        text = comma ? comma + 1 : end;
    }
    return true;
}

static int times_named(const Equation *equation, int label) {
    int times = 0;
    for (size_t i = 0; i < equation->count; i++) {
        for (int axis = 0; axis < equation->of[i].count; axis++) {
            times += equation->of[i].labels[axis] == label;
        }
    }
    return times;
}

/* Adds the axes of `...`, then the letters in alphabetical order. */
static bool add_other_labels(Call *call, Equation *equation, bool only_single) {
    Subscripts *all = &equation->all;
    for (int i = 0; i <= 'z'; i++) {
        int label = i < MAX_RANK ? MAX_RANK - 1 - i : i;
        int times = times_named(equation, label);
        if (times > 0 && place_of(all, label) < 0 && (!only_single || times == 1 || i < MAX_RANK)) {
            if (!call_allow_rank(call, all->count + 1)) {
                return false;
            }
            all->labels[all->count++] = (char)label;
        }
    }
    return true;
}

static bool read_equation(Call *call, Equation *equation) {
    if (call->args[0].kind != ARG_STRING) {
        return arg_refuse(call, &call->args[0], "a string");
    }
    const char *text = call->args[0].string;
    const char *end = text + strlen(text);
    const char *arrow = strstr(text, "->");
    Subscripts *all = &equation->all;
    int hidden = 0;
    if (!read_operands(call, equation) ||
        !read_left_side(call, arrow ? arrow : end, equation, &hidden) ||
        !(arrow ? read_subscripts(call, arrow + 2, end, hidden, all)
                : add_other_labels(call, equation, true))) {
        return false;
    }
    for (int axis = 0; axis < all->count; axis++) {
        char label = all->labels[axis];
        if (place_of(all, label) != axis || times_named(equation, label) == 0) {
            return call_invalid(call, "`%c` after `->` must name an axis of an operand, once",
                                label);
        }
    }
    equation->rank = all->count;
    return call_allow_rank(call, all->count) && add_other_labels(call, equation, false);
}

static bool rearrange_one(Call *call, const Equation *equation) {
    if (equation->all.count < call_rank(call)) {
        call_refuse(call, &call->args[0], "an `einsum` that takes a diagonal is not supported");
        return call_help(call, "write it with `diagonal`");
    }
    int order[MAX_RANK] = {0};
    uint32_t summed = 0;
    for (int axis = 0; axis < equation->all.count; axis++) {
        order[axis] = place_of(&equation->of[0], equation->all.labels[axis]);
        summed |= (uint32_t)(axis >= equation->rank) << axis;
    }
    call_permute(call, order);
    if (summed && !call_reduce_axes(call, summed, REDUCE_SUM, NULL)) {
        return false;
    }
    call_drop_axes(call, summed);
    return true;
}

/* The operand with every axis. A label that it has twice is a diagonal. */
static bool align(Call *call, const Equation *equation, size_t i, Shape *sizes, Tensor *aligned) {
    const Tensor *operand = &equation->operands[i]->tensor;
    const Subscripts *own = &equation->of[i];
    *aligned = (Tensor){
        .dtype = operand->dtype, .shape.rank = equation->all.count, .offset = operand->offset};
    for (int axis = 0; axis < aligned->shape.rank; axis++) {
        aligned->shape.sizes[axis] = call_int(call, 1);
        aligned->strides[axis] = call_int(call, place_of(own, equation->all.labels[axis]) < 0);
    }
    for (int k = 0; k < own->count; k++) {
        int axis = place_of(&equation->all, own->labels[k]);
        Sym size = operand->shape.sizes[k];
        bool is_repeated = place_of(own, own->labels[k]) != k;
        bool is_unit = call_decide(call, sym_eq_int(size, 1));
        Sym known = is_repeated ? aligned->shape.sizes[axis] : sizes->sizes[axis];
        if ((is_repeated || !(is_unit || sym_is_int(known, 1))) &&
            call_decide(call, sym_ne(size, known))) {
            return call_invalid(call, "`%s` is %s in one place of '%s', and %s in another",
                                isalpha(own->labels[k]) ? str_copy(call->arena, &own->labels[k], 1)
                                                        : "...",
                                sym_text(known), call->args[0].string, sym_text(size));
        }
        aligned->strides[axis] = sym_add(aligned->strides[axis], operand->strides[k]);
        if (!is_unit) {
            aligned->shape.sizes[axis] = sizes->sizes[axis] = size;
        }
    }
    return true;
}

static bool has_axis(const Tensor *tensor, int axis) {
    return !sym_is_int(tensor->shape.sizes[axis], 1);
}

static void merged_add(Merged *merged, int axis) {
    merged->axes[merged->count++] = axis;
}

static Sym pack_axes(Tensor *tensor, Merged merged, Sym stride) {
    for (int i = merged.count; i-- > 0;) {
        tensor->strides[merged.axes[i]] = stride;
        stride = sym_mul(stride, tensor->shape.sizes[merged.axes[i]]);
    }
    return stride;
}

/* Leaves the product in `left`. */
static bool multiply_pair(Call *call, Tensor *left, const Tensor *right, uint32_t summed) {
    Merged batch = {0}, rows = {0}, columns = {0}, inner = {0};
    Tensor product = *left;
    for (int axis = 0; axis < product.shape.rank; axis++) {
        if (summed >> axis & 1) {
            merged_add(&inner, axis);
            product.shape.sizes[axis] = call_int(call, 1);
        } else if (has_axis(left, axis)) {
            merged_add(has_axis(right, axis) ? &batch : &rows, axis);
        } else {
            merged_add(&columns, axis);
            product.shape.sizes[axis] = right->shape.sizes[axis];
        }
    }
    if (!summed) {
        Call scratch = *call;
        scratch.tensor = product;
        allocate_elementwise(&scratch, (Tensor[]){*left, *right}, 2);
        *left = scratch.tensor;
        return dtype_promote((Promotee){left->dtype, STRENGTH_TENSOR},
                             (Promotee){right->dtype, STRENGTH_TENSOR}, false, &left->dtype) ||
               call_need_own_dtype(call, "other operand", right);
    }
    call->tensor.dtype = left->dtype;
    if (!call_need_own_dtype(call, "other operand", right)) {
        return false;
    }
    Sym copied = sym_add(dense_copy_bytes(call, left, batch, rows, inner),
                         dense_copy_bytes(call, right, batch, inner, columns));
    bool swaps =
        rows.count > 0 && columns.count > 0 && columns.axes[columns.count - 1] < rows.axes[0];
    Sym stride = pack_axes(&product, swaps ? rows : columns, call_int(call, 1));
    pack_axes(&product, batch, pack_axes(&product, swaps ? columns : rows, stride));
    *left = product;
    call->workspace = path_max(call->path, call->workspace, copied);
    return true;
}

/* An axis that one operand alone has is summed before the product, into a new tensor. */
static bool multiply_next(Call *call, const Equation *equation, Tensor *tensors, size_t next) {
    Tensor *pair[] = {&tensors[0], &tensors[next]};
    uint32_t summed = 0;
    for (int axis = equation->rank; axis < equation->all.count; axis++) {
        bool is_needed_later = false;
        for (size_t i = next + 1; i < equation->count; i++) {
            is_needed_later |= has_axis(&tensors[i], axis);
        }
        bool is_shared = has_axis(pair[0], axis) && has_axis(pair[1], axis);
        summed |= (uint32_t)(is_shared && !is_needed_later) << axis;
        Tensor *alone = pair[has_axis(pair[1], axis)];
        if (!is_shared && !is_needed_later && has_axis(alone, axis)) {
            alone->shape.sizes[axis] = call_int(call, 1);
            tensor_set_contiguous_strides(call->path, alone);
        }
    }
    return multiply_pair(call, pair[0], pair[1], summed);
}

/* NumPy loops over all the axes at once, copies nothing, and follows the operands' strides. */
static bool allocate_as_numpy(Call *call, const Tensor *tensors, size_t count) {
    for (size_t i = 0; i < count; i++) {
        dtype_promote((Promotee){call->tensor.dtype, STRENGTH_TENSOR},
                      (Promotee){tensors[i].dtype, STRENGTH_TENSOR}, true, &call->tensor.dtype);
    }
    return allocate_summed(call, tensors, (int)count);
}

static bool multiply_all(Call *call, const Equation *equation, size_t main) {
    Tensor *tensors = ARENA_ARRAY(call->arena, Tensor, equation->count);
    Shape sizes = {.rank = equation->all.count};
    for (int axis = 0; axis < sizes.rank; axis++) {
        sizes.sizes[axis] = call_int(call, 1);
    }
    for (size_t i = 0; i < equation->count; i++) {
        if (!align(call, equation, i, &sizes, &tensors[i])) {
            return false;
        }
        if (i != main) {
            VEC_PUSH(call->arena, call->operands, equation->operands[i]);
        }
    }
    call->workspace = call_int(call, 0);
    for (size_t i = 1; i < equation->count && !call->numpy; i++) {
        if (!multiply_next(call, equation, tensors, i)) {
            return false;
        }
    }
    LayerShape output = {0};
    for (int axis = 0; axis < equation->rank; axis++) {
        int own = place_of(&equation->of[main], equation->all.labels[axis]);
        bool is_kept = own >= 0 && call_size(call, own) == sizes.sizes[axis];
        output_add(&output, sizes.sizes[axis], is_kept ? own : NEW_AXIS);
    }
    call_layer(call, &output);
    if (call->numpy) {
        return allocate_as_numpy(call, tensors, equation->count);
    }
    call->tensor.dtype = tensors[0].dtype;
    allocate_contiguous(call);
    for (int axis = 0; axis < equation->rank; axis++) {
        if (has_axis(&tensors[0], axis)) {
            call->tensor.strides[axis] = tensors[0].strides[axis];
        }
    }
    return true;
}

bool step_einsum(Call *call) {
    Equation equation = {0};
    if (!read_equation(call, &equation)) {
        return false;
    }
    size_t main = 0;
    while (main + 1 < equation.count && !equation.operands[main]->has_data) {
        main++;
    }
    call_start_from(call, equation.operands[main]);
    call->numpy = call->source->numpy;
    if (equation.count == 1) {
        return rearrange_one(call, &equation);
    }
    return multiply_all(call, &equation, main);
}
