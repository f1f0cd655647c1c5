/* What the layers share. */
#include "analyzer/numbers/promote.h"
#include "analyzer/ops/layers/layers.h"
#include "analyzer/ops/strides.h"

LayerShape output_keeping(const Call *call, int rank) {
    LayerShape output = {0};
    for (int axis = 0; axis < rank; axis++) {
        output_add(&output, call_size(call, axis), axis);
    }
    return output;
}

void output_add(LayerShape *output, Sym size, int kept) {
    output->kept[output->shape.rank] = kept;
    output->shape.sizes[output->shape.rank++] = size;
}

void call_layer(Call *call, const LayerShape *output) {
    Move *move = call_move(call, MOVE_LAYER, 0, &output->shape);
    for (int axis = 0; axis < output->shape.rank; axis++) {
        move->order[axis] = output->kept[axis];
    }
}

void call_layer_in_place(Call *call) {
    LayerShape output = output_keeping(call, call_rank(call));
    call_layer(call, &output);
}

const Arg *call_arg(const Call *call, const char *name) {
    static const Arg NONE = {.kind = ARG_NONE};
    for (int i = 0; i < MAX_PARAMETERS && call->args[i].keyword; i++) {
        if (str_equal(call->args[i].keyword, name)) {
            return &call->args[i];
        }
    }
    return &NONE;
}

bool call_read(Call *call, const Arg *arg, bool is_optional, const Tensor **tensor) {
    const Step *step = NULL;
    *tensor = NULL;
    if (is_optional && arg_is_none(arg)) {
        return true;
    }
    if (!arg_tensor(call, arg, &step)) {
        return false;
    }
    VEC_PUSH(call->arena, call->operands, step);
    *tensor = &step->tensor;
    return true;
}

bool call_need_floats(Call *call) {
    if (dtype_is_inexact(call->tensor.dtype)) {
        return true;
    }
    call_invalid(call, "`%s` needs floats, not %s", call->op->label,
                 dtype_name(call->tensor.dtype));
    return call_help(call, "call `float()` first");
}

bool call_need_own_dtype(Call *call, const char *what, const Tensor *tensor) {
    if (!tensor || tensor->dtype == call->tensor.dtype) {
        return true;
    }
    call_invalid(call, "`%s` gets a tensor of %s, but its %s is %s", call->op->label,
                 dtype_name(call->tensor.dtype), what, dtype_name(tensor->dtype));
    return call_help(call, "convert one of the two, as with `to(torch.%s)`",
                     dtype_name(tensor->dtype));
}

bool call_need_shape(Call *call, const char *what, const Tensor *tensor, const Shape *shape) {
    if (!tensor || call_decide(call, shapes_equal(call->pool, &tensor->shape, shape))) {
        return true;
    }
    call_invalid(call, "the %s of `%s` is %s, where %s is needed", what, call->op->label,
                 shape_text(call->arena, &tensor->shape), shape_text(call->arena, shape));
    return call_label(call, "the tensor is %s",
                      shape_text(call->arena, &call->source->tensor.shape));
}

bool arg_for_each_axis(Call *call, const Arg *arg, int count, int lowest, Sym *values) {
    size_t given = arg_item_count(arg);
    if (given != 1 && given != (size_t)count) {
        return call_invalid(call, "`%s` of `%s` has %zu numbers for %d %s", arg->keyword,
                            call->op->label, given, count, count == 1 ? "axis" : "axes");
    }
    for (int i = 0; i < count; i++) {
        Arg item = arg_item(arg, given == 1 ? 0 : (size_t)i);
        if (!arg_at_least(call, &item, lowest, &values[i])) {
            return false;
        }
    }
    return true;
}

static void unsqueeze(Tensor *tensor, int axis) {
    Sym *sizes = tensor->shape.sizes;
    Sym stride = sym_mul(sizes[axis], tensor->strides[axis]);
    for (int later = tensor->shape.rank++; later > axis; later--) {
        sizes[later] = sizes[later - 1];
        tensor->strides[later] = tensor->strides[later - 1];
    }
    sizes[axis] = sym_int(sym_pool(stride), 1);
    tensor->strides[axis] = stride;
}

Tensor tensor_as_images(const Tensor *tensor, int count) {
    Tensor images = *tensor;
    if (tensor->shape.rank == count + 1) {
        unsqueeze(&images, 0);
    }
    if (count == 1) {
        unsqueeze(&images, 2);
    }
    return images;
}

bool allocate_images(Call *call, int count, Sym channels_last) {
    allocate_contiguous(call);
    if (!call_decide(call, channels_last)) {
        return true;
    }
    int channels = call_rank(call) - count - 1;
    Sym stride = call_size(call, channels);
    call->tensor.strides[channels] = call_int(call, 1);
    for (int axis = call_rank(call); axis-- > 0;) {
        if (axis != channels) {
            call->tensor.strides[axis] = stride;
            stride = sym_mul(stride, call_size(call, axis));
        }
    }
    return true;
}

static bool read_output(Call *call, const Arg *shape, const Arg *keeps, LayerShape *output) {
    *output = output_keeping(call, call_rank(call));
    if (!arg_is_none(shape) && !arg_sizes(call, shape, &output->shape)) {
        return false;
    }
    for (int axis = 0; axis < output->shape.rank; axis++) {
        Arg item = {.kind = ARG_NONE};
        if (keeps->kind == ARG_SEQUENCE && (size_t)axis < keeps->count) {
            item = arg_item(keeps, (size_t)axis);
        }
        bool stays = arg_is_none(keeps) && output->shape.rank == call_rank(call) &&
                     output->shape.sizes[axis] == call_size(call, axis);
        output->kept[axis] = stays ? axis : NEW_AXIS;
        if (!arg_is_none(&item) && !arg_axis(call, &item, &output->kept[axis])) {
            return false;
        }
    }
    return true;
}

/* What the recipes make their layers with. */
bool step_any_layer(Call *call) {
    const Arg *name = call_arg(call, "name");
    const Arg *reads = call_arg(call, "reads");
    if (name->kind != ARG_STRING) {
        return arg_refuse(call, name, "a string");
    }
    Op *named = arena_copy(call->arena, call->op, sizeof *named);
    named->label = name->string;
    call->op = named;
    for (size_t i = 0; i < arg_item_count(reads); i++) {
        Arg item = arg_item(reads, i);
        const Tensor *ignored = NULL;
        if (!call_read(call, &item, true, &ignored)) {
            return false;
        }
    }
    LayerShape output;
    bool keeps_layout = false;
    if (!read_output(call, call_arg(call, "shape"), call_arg(call, "keeps"), &output) ||
        !arg_dtype(call, call_arg(call, "dtype"), &call->tensor.dtype) ||
        !arg_flag(call, call_arg(call, "keeps_layout"), &keeps_layout)) {
        return false;
    }
    call_layer(call, &output);
    return keeps_layout && arg_is_none(call_arg(call, "shape"))
               ? allocate_like(call, &call->source->tensor)
               : allocate_contiguous(call);
}
