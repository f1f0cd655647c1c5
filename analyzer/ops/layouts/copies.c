/* Steps that keep each element in its place, and at most lay the tensor out anew. */
#include "analyzer/ops/layouts/layouts.h"

#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/strides.h"

static bool read_numpy_order(Call *call, const Arg *arg, MemoryFormat *format) {
    static const char *const ORDERS[] = {"K", "C", "F", "A", NULL};
    int order = 0;
    if (!arg_choice(call, arg, ORDERS, &order)) {
        return false;
    }
    if (ORDERS[order][0] == 'A') {
        order = call_decide(call, tensor_is_column_major(&call->tensor)) ? 2 : 1;
    }
    *format = (MemoryFormat[]){FORMAT_PRESERVE, FORMAT_CONTIGUOUS, FORMAT_COLUMN_MAJOR}[order];
    return true;
}

bool arg_memory_format(Call *call, const Arg *arg, MemoryFormat *format) {
    static const char *const NAMES[] = {"torch.preserve_format", "torch.contiguous_format",
                                        "torch.channels_last", "torch.channels_last_3d"};
    if (arg_is_none(arg)) {
        return true;
    }
    if (call->numpy) {
        return read_numpy_order(call, arg, format);
    }
    for (size_t i = 0; (arg->kind == ARG_SYMBOL || arg->kind == ARG_STRING) && i < COUNT_OF(NAMES);
         i++) {
        if (str_equal(arg->string, NAMES[i]) || str_equal(arg->string, NAMES[i] + sizeof "torch")) {
            *format = (MemoryFormat)i;
            return true;
        }
    }
    return arg_refuse(call, arg, "a format such as torch.channels_last");
}

int channels_last_rank(MemoryFormat format) {
    return format == FORMAT_CHANNELS_LAST ? 4 : 5;
}

Sym call_is_in_format(const Call *call, MemoryFormat format) {
    switch (format) {
    case FORMAT_PRESERVE:
        return sym_bool(call->pool, true);
    case FORMAT_CONTIGUOUS:
        return tensor_is_contiguous(&call->tensor);
    case FORMAT_COLUMN_MAJOR:
        return tensor_is_column_major(&call->tensor);
    default:
        return sym_and(sym_bool(call->pool, call_rank(call) == channels_last_rank(format)),
                       tensor_is_channels_last(&call->tensor));
    }
}

bool allocate_in_format(Call *call, MemoryFormat format) {
    Tensor like = call->tensor;
    switch (format) {
    case FORMAT_PRESERVE:
        return allocate_like(call, &like);
    case FORMAT_CONTIGUOUS:
        return allocate_contiguous(call);
    case FORMAT_COLUMN_MAJOR:
        return allocate_column_major(call);
    default:
        break;
    }
    if (call_rank(call) != channels_last_rank(format)) {
        call_invalid(call, "%s is for tensors with %d axes, but this one has %d",
                     format == FORMAT_CHANNELS_LAST ? "channels_last" : "channels_last_3d",
                     channels_last_rank(format), call_rank(call));
        return call_label(call, "the shape is %s", shape_text(call->arena, &like.shape));
    }
    return allocate_channels_last(call);
}

bool step_same(Call *call) {
    call->effect = EFFECT_SAME;
    return true;
}

bool step_contiguous(Call *call) {
    MemoryFormat format = FORMAT_CONTIGUOUS;
    if (!arg_memory_format(call, &call->args[0], &format)) {
        return false;
    }
    if (format == FORMAT_PRESERVE && !call_decide(call, tensor_is_contiguous(&call->tensor))) {
        return call_invalid(call, "`contiguous` cannot copy with torch.preserve_format");
    }
    return call_decide(call, call_is_in_format(call, format)) ? step_same(call)
                                                              : allocate_in_format(call, format);
}

bool step_clone(Call *call) {
    MemoryFormat format = FORMAT_PRESERVE;
    return arg_memory_format(call, &call->args[0], &format) && allocate_in_format(call, format);
}

bool step_to_numpy(Call *call) {
    call->numpy = true;
    return true;
}

bool step_from_numpy(Call *call) {
    for (int axis = 0; axis < call_rank(call); axis++) {
        Sym stride = call->tensor.strides[axis];
        if (call_decide(call, sym_lt_int(stride, 0))) {
            call_invalid(call,
                         "axis %d has the negative stride %s, which a PyTorch tensor cannot have",
                         axis, sym_text(stride));
            return call_help(call, "call `copy()` on the array first");
        }
    }
    call->numpy = false;
    return true;
}

/* A number of bytes, which may depend on the sizes, or a text such as "1.5 GiB". */
static bool read_workspace(Call *call, const Arg *arg) {
    if (arg_is_none(arg)) {
        return true;
    }
    if (arg->kind == ARG_INT) {
        return arg_at_least(call, arg, 0, &call->workspace);
    }
    int64_t bytes = 0;
    if (arg->kind == ARG_FLOAT && arg->real >= 0 && arg->real < 0x1p63) {
        bytes = (int64_t)arg->real;
    } else if (arg->kind != ARG_STRING || !parse_byte_count(arg->string, &bytes)) {
        return arg_refuse(call, arg, "a number of bytes, or a text such as \"1.5 GiB\"");
    }
    call->workspace = call_int(call, bytes);
    return true;
}

bool step_opaque(Call *call) {
    Shape shape = call->tensor.shape;
    if (!(arg_is_none(&call->args[0]) || arg_sizes(call, &call->args[0], &shape)) ||
        !arg_dtype(call, &call->args[1], &call->tensor.dtype) ||
        !read_workspace(call, &call->args[2])) {
        return false;
    }
    call_move(call, MOVE_OPAQUE, 0, &shape);
    return allocate_contiguous(call);
}
