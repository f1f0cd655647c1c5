/* Steps that change the dtype, or only the memory format. */
#include <math.h>
#include <string.h>

#include "analyzer/numbers/compute.h"
#include "analyzer/numbers/promote.h"
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values/values.h"

void call_set_change(Call *call, Move *move, ValueChange change) {
    change.from = call->tensor.dtype;
    change.numpy = call->numpy;
    /* NumPy makes a Python number an element of the dtype first. */
    if (call->numpy && change.to == DTYPE_FLOAT16) {
        change.number = (Scalar){.is_float = true,
                                 .real = constant_round_in(change.number.real, change.to, true)};
    }
    move->value = change;
    call->tensor.dtype = change.to;
}

void call_change(Call *call, ValueChange change) {
    Shape shape = call->tensor.shape;
    Move *move = call_move(call, MOVE_VALUE, 0, &shape);
    move->quantity.scale = change.number.real;
    call_set_change(call, move, change);
}

void call_cast(Call *call, DType dtype) {
    if (dtype != call->tensor.dtype) {
        call_change(call, (ValueChange){.operation = VALUE_CAST, .to = dtype});
    }
}

/* PyTorch's `to` copies nothing if the tensor merely looks like the format that is asked for. */
static Sym passes_for(const Call *call, MemoryFormat format) {
    if (call->numpy || format == FORMAT_PRESERVE) {
        return call_is_in_format(call, format);
    }
    Sym channels_last = tensor_looks_channels_last(&call->tensor);
    if (format == FORMAT_CONTIGUOUS) {
        return sym_not(channels_last);
    }
    return sym_and(channels_last,
                   sym_bool(call->pool, call_rank(call) == channels_last_rank(format)));
}

bool call_convert(Call *call, DType dtype, MemoryFormat format, bool always_copy) {
    if (dtype != call->tensor.dtype) {
        call_cast(call, dtype);
    } else if (!always_copy && call_decide(call, passes_for(call, format))) {
        return step_same(call);
    }
    return allocate_in_format(call, format);
}

static bool names_a_device(const Arg *arg) {
    static const char *const DEVICES[] = {"cpu", "cuda", "mps", "xpu", "device"};
    for (size_t i = 0;
         (arg->kind == ARG_STRING || arg->kind == ARG_SYMBOL) && i < COUNT_OF(DEVICES); i++) {
        if (strstr(arg->string, DEVICES[i]) && !str_ends_with(arg->string, "Tensor")) {
            return true;
        }
    }
    return arg->kind == ARG_INT;
}

bool step_to(Call *call) {
    DType dtype = call->tensor.dtype;
    for (size_t i = 0; i < arg_item_count(&call->args[0]); i++) {
        Arg target = arg_item(&call->args[0], i);
        if (target.kind == ARG_TENSOR) {
            dtype = target.tensor->tensor.dtype;
        } else if (!names_a_device(&target) && !arg_dtype(call, &target, &dtype)) {
            return false;
        }
    }
    MemoryFormat format = FORMAT_PRESERVE;
    bool always_copy = false;
    return arg_dtype(call, &call->args[1], &dtype) &&
           arg_flag(call, &call->args[4], &always_copy) &&
           arg_memory_format(call, &call->args[5], &format) &&
           call_convert(call, dtype, format, always_copy);
}

bool step_cast(Call *call) {
    MemoryFormat format = FORMAT_PRESERVE;
    return arg_memory_format(call, &call->args[0], &format) &&
           call_convert(call, (DType)call->op->variant, format, false);
}

bool call_convert_array(Call *call, const Arg *args) {
    DType dtype = call->tensor.dtype;
    MemoryFormat format = FORMAT_PRESERVE;
    bool always_copy = false;
    return arg_dtype(call, &args[0], &dtype) && arg_memory_format(call, &args[1], &format) &&
           (arg_is_none(&args[2]) || arg_flag(call, &args[2], &always_copy)) &&
           call_convert(call, dtype, format, always_copy);
}

bool step_astype(Call *call) {
    return call_convert_array(call, call->args);
}

/* An array with no axes gets one. */
bool step_ascontiguousarray(Call *call) {
    DType dtype = call->tensor.dtype;
    bool has_axes = call_rank(call) > 0;
    return arg_dtype(call, &call->args[0], &dtype) &&
           call_convert(call, dtype, (MemoryFormat)call->op->variant, false) &&
           (has_axes || call_insert_axis(call, 0));
}

/* PyTorch lets a negative integer wrap around in an unsigned dtype. NumPy cuts a float's fraction
 * off first, and lets floats overflow. */
bool call_check_number(Call *call, Scalar number, DType dtype) {
    bool fits = call->numpy
                    ? dtype_is_inexact(dtype) || dtype_holds_number(dtype, trunc(number.real))
                    : dtype_holds_number(dtype, number.real) ||
                          (!number.is_float && dtype_kind(dtype) == NUMBER_UNSIGNED &&
                           dtype_holds_number(dtype, -number.real));
    return fits ||
           call_invalid(call, "the value %g does not fit in %s", number.real, dtype_name(dtype));
}

/* NumPy takes the narrowest float that holds the integers. */
DType call_float_dtype(const Call *call, DType dtype) {
    if (dtype_is_inexact(dtype)) {
        return dtype;
    }
    if (!call->numpy || dtype_size(dtype) == 2) {
        return DTYPE_FLOAT32;
    }
    return dtype_size(dtype) == 1 ? DTYPE_FLOAT16 : DTYPE_FLOAT64;
}
