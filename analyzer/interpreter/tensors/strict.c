/*
 * A spec's own steps may be written loosely: sizes come in any form, and each step takes each
 * dtype. A Python file has to run, so what PyTorch or NumPy would reject raises here too. The lists
 * are held against both by tests/torch/programs.py.
 */
#include "analyzer/interpreter/tensors/tensors.h"

#include <string.h>

#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/tensors/strict_call.h"

static bool is_in_file(const Eval *eval) {
    for (size_t i = 0; i < eval->spaces.count; i++) {
        const Module *module = eval->spaces.items[i]->env->module;
        if (module && module->source == eval->place.at.source) {
            return true;
        }
    }
    return false;
}

bool strict_lacks(const Eval *eval, const char *full_name) {
    static const char REMOVED[] = "numpy.float numpy.int numpy.cfloat numpy.bfloat16";
    static const char ONLY_IN_SPECS[] =
        "Tensor.window Tensor.left_shift Tensor.right_shift Tensor.rsub Tensor.fill Tensor.power "
        "Tensor.mod torch.nn.functional.im2col torch.nn.functional.col2im torch.left_shift "
        "torch.right_shift torch.expand torch.power torch.mod numpy.mul numpy.div numpy.neg "
        "numpy.rsub numpy.eq numpy.ne numpy.lt numpy.le numpy.gt numpy.ge";
    static const char OF_ARRAYS[] =
        "T all any argmax argmin argpartition argsort astype base byteswap choose clip compress "
        "conj "
        "conjugate copy ctypes cumprod cumsum data device diagonal dot dtype dump dumps fill flags "
        "flat flatten getfield imag item itemsize mT max mean min nbytes ndim nonzero partition "
        "prod "
        "put ravel real repeat reshape resize round searchsorted setfield setflags shape size sort "
        "squeeze std strides sum swapaxes take to_device tobytes tofile tolist trace transpose var "
        "view";
    if (str_starts_with(full_name, "numpy.") && str_lists(REMOVED, full_name)) {
        return true;
    }
    if (str_starts_with(full_name, "torch.Tensor.") ||
        str_starts_with(full_name, "numpy.ndarray.")) {
        full_name = strchr(full_name, '.') + 1;
    }
    const char *member = str_starts_with(full_name, "ndarray.") ? strchr(full_name, '.') + 1 : NULL;
    return eval->place.env->module && (member ? member[0] != '_' && !str_lists(OF_ARRAYS, member)
                                              : str_lists(ONLY_IN_SPECS, full_name));
}

void strict_check_name(Eval *eval, const char *full_name) {
    if (strict_lacks(eval, full_name)) {
        eval_raise_as(eval, "AttributeError", "%s has no `%s`",
                      strstr(full_name, "numpy") || strstr(full_name, "ndarray") ? "NumPy"
                                                                                 : "PyTorch",
                      full_name);
    }
}

static const char *method_name(Eval *eval, Value tensor, const char *name) {
    return str_format(eval->arena, "%s.%s", tensor.handle->step->numpy ? "ndarray" : "Tensor",
                      name);
}

void strict_check_attribute(Eval *eval, Value tensor, const char *name) {
    if (eval->place.env->module && !str_equal(name, "shape")) {
        strict_check_name(eval, method_name(eval, tensor, name));
    }
}

/* What is wrong in a spec too, since it is no short way to write something else. */
static void check_everywhere(const StrictCall *call) {
    bool takes_data = str_lists("tensor as_tensor __getitem__ unfold fold", call->name);
    for (size_t i = 0; call->is_torch && !takes_data && i < call->arguments.count; i++) {
        if (call->arguments.items[i].value.type == TYPE_RANGE) {
            reject(call, "takes a tuple or a list, not a range");
        }
    }
    const Argument *index =
        str_equal(call->full_name, "ndarray.__getitem__") ? positional(call, 1) : NULL;
    for (size_t i = 0; index && index->value.type == TYPE_LIST && i < index->value.items->count;
         i++) {
        if (index->value.items->items[i].type == TYPE_SLICE) {
            eval_raise_as(call->eval, "IndexError", "NumPy takes slices in a tuple, not in a list");
        }
    }
    if (str_equal(call->full_name, "Tensor.numpy") &&
        call->tensor->tensor.dtype == DTYPE_BFLOAT16) {
        eval_raise_as(call->eval, "TypeError", "NumPy has no bfloat16");
    }
}

static bool wants_gradient(const Eval *eval, const Step *step) {
    for (size_t i = 0; i < eval->leaves.count; i++) {
        if (eval->leaves.items[i] == step) {
            return true;
        }
    }
    return false;
}

/* Whether a step from such a tensor needs a gradient too depends on a mode that is not followed. */
static void check_gradients(const StrictCall *call) {
    Eval *eval = call->eval;
    if (str_equal(call->full_name, "Tensor.requires_grad_")) {
        const Argument *flag = given(call, 1, "requires_grad");
        if (flag && !eval_decide(eval, truth_of(eval, flag->value))) {
            eval->leaves.count = 0;
            return;
        }
        if (dtype_kind(call->tensor->tensor.dtype) < NUMBER_FLOAT) {
            eval_raise_as(eval, "RuntimeError",
                          "only a float or complex tensor can require gradients");
        }
        VEC_PUSH(eval->arena, eval->leaves, call->tensor);
    }
    if (!str_equal(call->full_name, "Tensor.numpy") || named(call, "force")) {
        return;
    }
    bool is_itself = true;
    for (const Step *step = call->tensor; step && !str_lists("detach data", step->op);
         step = step->previous) {
        if (wants_gradient(eval, step) && is_itself) {
            eval_raise_as(eval, "RuntimeError",
                          "`numpy()` needs `detach()` first, since the tensor requires gradients");
        }
        if (wants_gradient(eval, step)) {
            eval_refuse(eval, "call `detach()` first",
                        "Mullion cannot tell whether this tensor requires gradients");
        }
        is_itself &= step->effect == EFFECT_SAME;
    }
}

static bool has_tensor_of(Value value, bool numpy) {
    const Value *items = value_is_sequence(value) ? value.items->items : &value;
    for (size_t i = 0; i < (value_is_sequence(value) ? value.items->count : 1); i++) {
        if (items[i].type == TYPE_TENSOR && items[i].handle->step->numpy == numpy) {
            return true;
        }
    }
    return false;
}

/* NumPy hands a tensor back to PyTorch's method of the same name, unless it converts it first. */
static void check_library(const StrictCall *call) {
    bool converts =
        call->is_torch
            ? str_lists("tensor as_tensor asarray from_numpy save", call->name) ||
                  call->name[0] == '_'
            : str_ends_with(call->name, "item__") || str_equal(call->name, "_assign") ||
                  str_lists(
                      "array asarray asanyarray ascontiguousarray asfortranarray copy pad "
                      "roll tile concatenate stack expand_dims broadcast_to sliding_window_view "
                      "as_strided zeros_like ones_like empty_like full_like",
                      call->name);
    for (size_t i = 0; i < call->arguments.count; i++) {
        Value value = call->arguments.items[i].value;
        if (call->is_torch && !converts && has_tensor_of(value, true)) {
            reject(call, "takes a tensor, not a NumPy array");
        }
        if (call->is_numpy && !converts && has_tensor_of(value, false)) {
            eval_refuse(call->eval, "call `numpy()` on it first",
                        "Mullion does not follow `%s` on a PyTorch tensor", call->full_name);
        }
        if (value.type == TYPE_DTYPE &&
            value.origin == (call->is_torch ? FROM_NUMPY : FROM_TORCH)) {
            reject(call, "does not take the other library's dtypes");
        }
    }
    if (str_equal(call->name, "from_numpy") && call->tensor && !call->tensor->numpy) {
        reject(call, "takes a NumPy array, not a tensor");
    }
}

static bool is_integer(const Argument *argument) {
    return argument && argument->value.type == TYPE_INT;
}

static void check_torch_arguments(const StrictCall *call) {
    static const struct {
        const char *names;
        size_t position;
    } SEQUENCES[] = {
        {"torch.permute torch.reshape torch.flip torch.tile torch.broadcast_to "
         "torch.nn.functional.pad "
         "torch.nn.functional.layer_norm torch.as_strided Tensor.as_strided",
         1},
        {"torch.as_strided Tensor.as_strided torch.unflatten Tensor.unflatten torch.rot90 "
         "Tensor.rot90",
         2},
    };
    for (size_t i = 0; i < COUNT_OF(SEQUENCES); i++) {
        if (str_lists(SEQUENCES[i].names, call->full_name) &&
            is_integer(positional(call, SEQUENCES[i].position))) {
            reject(call, "takes these numbers in a tuple or a list");
        }
    }
    if (str_equal(call->full_name, "torch.squeeze") && positional(call, 2)) {
        reject(call, "takes these numbers in a tuple or a list");
    }
    if (str_lists("sum mean amax amin max min", call->name) &&
        is_integer(given(call, 2, "keepdim"))) {
        reject(call, "takes its axes in a tuple, and True or False for `keepdim`");
    }
    if (str_lists("cat concat concatenate stack", call->name) && positional(call, 0) &&
        positional(call, 0)->value.type == TYPE_ITERATOR) {
        reject(call, "takes a tuple or a list, not an iterator");
    }
    for (size_t i = 0; i < call->arguments.count; i++) {
        const Argument *argument = &call->arguments.items[i];
        bool is_typed = argument->keyword ? str_lists("dtype memory_format", argument->keyword)
                                          : str_lists("to type", call->name);
        DType dtype;
        if (is_typed && argument->value.type == TYPE_STRING &&
            (argument->keyword || dtype_from_name(argument->value.text, &dtype))) {
            reject(call, str_format(call->eval->arena, "takes `torch.%s`, not a string",
                                    argument->value.text));
        }
        if (str_equal(call->name, "type") && argument->value.type == TYPE_SYMBOL &&
            str_starts_with(argument->value.text, "builtins.")) {
            reject(call, "takes one of PyTorch's dtypes");
        }
    }
    const Argument *first = positional(call, 1);
    bool is_none = first && first->value.type == TYPE_NONE;
    if (str_equal(call->full_name, "Tensor.softmax") && is_none) {
        reject(call, "takes an integer for its axis");
    }
    if (str_starts_with(call->name, "adaptive_avg_pool") && !str_ends_with(call->name, "1d") &&
        first && (is_none || scalar_is_numpy(first->value))) {
        reject(call, "takes an int or a tuple for its size");
    }
    if (str_equal(call->name, "pad") && is_text(given(call, 2, "mode"), "symmetric")) {
        eval_raise_as(call->eval, "NotImplementedError", "`F.pad` has no mode 'symmetric'");
    }
}

static void check_numpy_arguments(const StrictCall *call) {
    const Argument *axes = given(call, 1, "axis");
    if (str_lists("sum mean max min amax amin", call->name) && axes &&
        (axes->value.type == TYPE_LIST || axes->value.type == TYPE_RANGE)) {
        reject(call, "takes its axes in a tuple");
    }
    if (str_lists("numpy.reshape numpy.transpose", call->full_name) &&
        is_integer(positional(call, 2))) {
        reject(call, "takes these numbers in a tuple or a list");
    }
}

/* The dtypes for which PyTorch has no kernel on the CPU. */
static unsigned missing_kernels(const StrictCall *call) {
    static const struct {
        const char *names;
        unsigned dtypes;
    } MISSING[] = {
        {"pixel_shuffle pixel_unshuffle channel_shuffle add add_ __add__ __radd__ __iadd__ sub "
         "sub_ "
         "__sub__ __rsub__ __isub__ neg __neg__ floor_divide __floordiv__ __rshift__ __lshift__ "
         "clamp clamp_ clip clamp_min clamp_max relu relu6 masked_fill masked_fill_ pow __pow__ "
         "maximum minimum",
         WIDE_UNSIGNED},
        {"abs __abs__", WIDE_UNSIGNED | BIT(BOOL)},
        {"matmul __matmul__ bmm mm linear conv1d conv2d conv3d", WIDE_UNSIGNED | BIT(BOOL)},
        {"max_pool2d max_pool3d", WIDE_UNSIGNED | BIT(BOOL) | COMPLEX},
        {"avg_pool2d adaptive_avg_pool2d softmax gelu layer_norm", COMPLEX},
        {"round floor ceil trunc", BIT(BOOL)},
        {"amax amin max min __lt__ __le__ __gt__ __ge__", WIDE_UNSIGNED | COMPLEX},
    };
    if (str_lists("torch.nn.functional.unfold torch.nn.functional.fold", call->full_name)) {
        return INTEGERS;
    }
    if (str_equal(call->name, "interpolate")) {
        bool takes_bytes = !is_text(given(call, 3, "mode"), "linear trilinear");
        return (INTEGERS | BIT(BOOL) | COMPLEX) & ~(takes_bytes ? BIT(UINT8) : 0);
    }
    if (str_equal(call->name, "pad")) {
        return is_text(given(call, 2, "mode"), "reflect replicate") ? WIDE_UNSIGNED | BIT(BOOL) : 0;
    }
    for (size_t i = 0; i < COUNT_OF(MISSING); i++) {
        if (str_lists(MISSING[i].names, call->name)) {
            return MISSING[i].dtypes;
        }
    }
    return 0;
}

/* Whether another operand makes it run in another dtype than the tensor's. */
static bool is_promoted(const StrictCall *call) {
    bool promoted = false;
    for (size_t i = 0; i < call->arguments.count; i++) {
        Value value = call->arguments.items[i].value;
        promoted |= value.type == TYPE_FLOAT ||
                    (value.type == TYPE_TENSOR &&
                     value.handle->step->tensor.dtype != call->tensor->tensor.dtype);
    }
    return promoted && !str_lists("pad interpolate masked_fill masked_fill_", call->name);
}

/* Whether a flip has a kernel depends on its strides. */
static void check_kernel(const StrictCall *call) {
    DType dtype = call->tensor->tensor.dtype;
    bool is_partial = str_lists("flip rot90", call->name) || named(call, "rounding_mode");
    if (is_partial && WIDE_UNSIGNED >> dtype & 1) {
        eval_refuse(call->eval, "convert it first",
                    "PyTorch has only some of the kernels for `%s` on %s", call->name,
                    dtype_name(dtype));
    }
    if (missing_kernels(call) >> dtype & 1) {
        eval_raise_as(call->eval, "NotImplementedError", "PyTorch has no `%s` for %s on the CPU",
                      call->name, dtype_name(dtype));
    }
}

static Value run_checked(Eval *eval, const Op *op, const char *full_name, CallArguments arguments) {
    const char *dot = strrchr(full_name, '.');
    if (str_starts_with(full_name, "torch.Tensor.")) {
        full_name += strlen("torch.");
    }
    StrictCall call = {.eval = eval,
                       .full_name = full_name,
                       .name = dot ? dot + 1 : full_name,
                       .arguments = arguments};
    call.is_method =
        str_starts_with(full_name, "Tensor.") || str_starts_with(full_name, "ndarray.");
    call.is_torch = str_starts_with(full_name, "torch.") || str_starts_with(full_name, "Tensor.");
    call.is_numpy = str_starts_with(full_name, "numpy.") || str_starts_with(full_name, "ndarray.");
    for (size_t i = arguments.count; i-- > 0;) {
        Value value = arguments.items[i].value;
        call.tensor = value.type == TYPE_TENSOR ? value.handle->step : call.tensor;
    }
    call.in_file = is_in_file(eval);
    if (call.tensor || !call.is_method) {
        check_everywhere(&call);
        check_gradients(&call);
    }
    if (call.in_file && (call.is_torch || call.is_numpy)) {
        check_library(&call);
        (call.is_torch ? check_torch_arguments : check_numpy_arguments)(&call);
    }
    if (call.in_file && call.is_torch && call.tensor && !is_promoted(&call)) {
        check_kernel(&call);
    }
    respell(&call);
    Value pieces = split_at_series(&call);
    if (pieces.type != TYPE_NONE) {
        return pieces;
    }
    bool must_view = forbids_copy(&call);
    if (str_lists("Tensor.cpu Tensor.cuda", full_name) && named(&call, "memory_format")) {
        op = op_find("Tensor.to");
    }
    const Argument *copy = named(&call, "copy");
    if (str_equal(full_name, "numpy.nan_to_num") && copy &&
        !eval_decide(eval, truth_of(eval, copy->value))) {
        op = op_find("ndarray.nan_to_num_");
    }
    const Step *latest = eval->latest;
    Value result = op ? tensor_apply(eval, op, call.arguments)
                      : tensor_call_method(eval, call.name, call.arguments);
    if (must_view && result.handle->step->effect == EFFECT_COPY) {
        eval->latest = latest;
        eval->graph->steps.count--;
        eval_raise_as(eval, "ValueError", "`%s` has to copy here, and `copy=False` forbids that",
                      full_name);
    }
    return result;
}

Value strict_call(Eval *eval, const Op *op, const char *full_name, CallArguments arguments) {
    strict_check_name(eval, full_name);
    return run_checked(eval, op, full_name, arguments);
}

Value strict_call_method(Eval *eval, const char *name, CallArguments arguments) {
    return run_checked(eval, NULL, method_name(eval, arguments.items[0].value, name), arguments);
}
