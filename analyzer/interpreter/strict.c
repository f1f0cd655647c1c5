/*
 * A spec's own steps may be written loosely: sizes come in any form, and each step takes each
 * dtype. A Python file has to run, so what PyTorch or NumPy would reject raises here too. The lists
 * are held against both by tests/torch/programs.py.
 */
#include "analyzer/interpreter/strict.h"

#include <string.h>

#include "analyzer/interpreter/real.h"
#include "analyzer/interpreter/scalars.h"

typedef struct {
    Eval *eval;
    const char *full_name; /* "torch.flip", "Tensor.flip" */
    const char *name;      /* "flip" */
    Arguments arguments;
    const Step *tensor; /* the first among them, or NULL */
    bool is_method, is_torch, is_numpy;
} Call;

/* In a layer of the library too, if a file called it. */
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
        "Tensor.window ndarray.window torch.Tensor.window torch.nn.functional.im2col "
        "torch.nn.functional.col2im torch.left_shift torch.right_shift torch.Tensor.rsub "
        "Tensor.left_shift Tensor.right_shift Tensor.rsub Tensor.fill numpy.mul "
        "numpy.div numpy.neg numpy.rsub ndarray.around ndarray.permute_dims "
        "ndarray.mul ndarray.multiply ndarray.true_divide ndarray.neg "
        "ndarray.negative ndarray.rsub ndarray.floor_divide ndarray.left_shift ndarray.right_shift "
        "ndarray.bitwise_and ndarray.bitwise_left_shift ndarray.bitwise_right_shift";
    if (str_starts_with(full_name, "numpy.") && str_lists(REMOVED, full_name)) {
        return true;
    }
    bool is_in_place = str_starts_with(full_name, "ndarray.") && str_ends_with(full_name, "_") &&
                       !str_ends_with(full_name, "__");
    return eval->place.env->module && (is_in_place || str_lists(ONLY_IN_SPECS, full_name));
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

static Argument *positional(const Call *call, size_t position) {
    bool is_given = position < call->arguments.count && !call->arguments.items[position].keyword;
    return is_given ? &call->arguments.items[position] : NULL;
}

static Argument *named(const Call *call, const char *keyword) {
    for (size_t i = 0; i < call->arguments.count; i++) {
        Argument *argument = &call->arguments.items[i];
        if (argument->keyword && str_equal(argument->keyword, keyword)) {
            return argument;
        }
    }
    return NULL;
}

static Argument *given(const Call *call, size_t position, const char *keyword) {
    return positional(call, position) ? positional(call, position) : named(call, keyword);
}

static bool is_text(const Argument *argument, const char *words) {
    return argument && argument->value.type == TYPE_STRING &&
           str_lists(words, argument->value.text);
}

static _Noreturn void reject(const Call *call, const char *reason) {
    eval_raise_as(call->eval, "TypeError", "`%s` %s", call->full_name, reason);
}

/* What is wrong in a spec too, since it is no short way to write something else. */
static void check_everywhere(const Call *call) {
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
static void check_gradients(const Call *call) {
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
static void check_library(const Call *call) {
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

static void check_torch_arguments(const Call *call) {
    static const struct {
        const char *names;
        size_t position;
    } SEQUENCES[] = {
        {"torch.permute torch.reshape torch.flip torch.tile torch.broadcast_to "
         "torch.nn.functional.pad "
         "torch.as_strided Tensor.as_strided",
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
    if (str_equal(call->name, "pad") && is_text(given(call, 2, "mode"), "symmetric")) {
        eval_raise_as(call->eval, "NotImplementedError", "`F.pad` has no mode 'symmetric'");
    }
}

static void check_numpy_arguments(const Call *call) {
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

#define BIT(NAME) (1U << DTYPE_##NAME)
#define WIDE_UNSIGNED (BIT(UINT16) | BIT(UINT32) | BIT(UINT64))
#define INTEGERS (BIT(INT8) | BIT(INT16) | BIT(INT32) | BIT(INT64) | BIT(UINT8) | WIDE_UNSIGNED)
#define COMPLEX (BIT(COMPLEX64) | BIT(COMPLEX128))

/* The dtypes for which PyTorch has no kernel on the CPU. */
static unsigned missing_kernels(const Call *call) {
    static const struct {
        const char *names;
        unsigned dtypes;
    } MISSING[] = {
        {"pixel_shuffle pixel_unshuffle channel_shuffle add add_ __add__ __radd__ __iadd__ sub "
         "sub_ "
         "__sub__ __rsub__ __isub__ neg __neg__ floor_divide __floordiv__ __rshift__ __lshift__ "
         "clamp clamp_ clip clamp_min clamp_max relu relu6",
         WIDE_UNSIGNED},
        {"abs __abs__", WIDE_UNSIGNED | BIT(BOOL)},
        {"round floor ceil trunc", BIT(BOOL)},
        {"amax amin max min", WIDE_UNSIGNED | COMPLEX},
    };
    if (str_lists("torch.nn.functional.unfold torch.nn.functional.fold", call->full_name)) {
        return INTEGERS;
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
static bool is_promoted(const Call *call) {
    bool promoted = false;
    for (size_t i = 0; i < call->arguments.count; i++) {
        Value value = call->arguments.items[i].value;
        promoted |= value.type == TYPE_FLOAT ||
                    (value.type == TYPE_TENSOR &&
                     value.handle->step->tensor.dtype != call->tensor->tensor.dtype);
    }
    return promoted && !str_equal(call->name, "pad");
}

/* Whether a flip has a kernel depends on its strides. */
static void check_kernel(const Call *call) {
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

/* einops reduces with the library's own functions, and takes the mean of floats alone. */
static void respell_reduction(const Call *call) {
    Argument *reduction = given(call, 2, "reduction");
    DType dtype = call->tensor->tensor.dtype;
    if (is_text(reduction, "any all") && dtype == DTYPE_BOOL) {
        reduction->value = value_string(is_text(reduction, "any") ? "max" : "min");
    } else if (is_text(reduction, "any all")) {
        eval_unsupported(call->eval, str_format(call->eval->arena, "the reduction '%s' of %s",
                                                reduction->value.text, dtype_name(dtype)));
    } else if (is_in_file(call->eval) &&
               ((is_text(reduction, "mean") && dtype_kind(dtype) != NUMBER_FLOAT) ||
                (is_text(reduction, "max min") && !call->tensor->numpy &&
                 (WIDE_UNSIGNED | COMPLEX) >> dtype & 1))) {
        eval_raise_as(call->eval, "NotImplementedError", "einops has no '%s' for %s",
                      reduction->value.text, dtype_name(dtype));
    }
}

static void respell_legacy_type(Argument *argument) {
    static const char *const TYPES[][2] = {
        {"FloatTensor", "float32"},     {"DoubleTensor", "float64"}, {"HalfTensor", "float16"},
        {"BFloat16Tensor", "bfloat16"}, {"ByteTensor", "uint8"},     {"CharTensor", "int8"},
        {"ShortTensor", "int16"},       {"IntTensor", "int32"},      {"LongTensor", "int64"},
        {"BoolTensor", "bool"}};
    bool is_named =
        argument && (argument->value.type == TYPE_SYMBOL || argument->value.type == TYPE_STRING);
    const char *name = is_named && str_starts_with(argument->value.text, "torch.")
                           ? strrchr(argument->value.text, '.') + 1
                           : "";
    for (size_t i = 0; argument && i < COUNT_OF(TYPES); i++) {
        if (str_equal(name, TYPES[i][0])) {
            argument->value = (Value){.type = TYPE_DTYPE, .origin = FROM_TORCH};
            dtype_from_name(TYPES[i][1], &argument->value.dtype);
        }
    }
}

/* NumPy takes a float for some counts, as in `np.split(x, 8 / 2)`. */
static void respell_count(Eval *eval, Argument *count) {
    for (size_t i = 0; count && value_is_sequence(count->value) && i < count->value.items->count;
         i++) {
        if (count->value.items->items[i].type == TYPE_FLOAT) {
            eval_unsupported(eval, "a float among these counts");
        }
    }
    if (count && count->value.type == TYPE_FLOAT) {
        Value whole = value_int(real_round(eval, count->value, ROUND_TOWARD_ZERO));
        if (!eval_decide(eval, compare_values(eval, OP_EQUAL, whole, count->value))) {
            eval_unsupported(eval, "a count that is not a whole number");
        }
        count->value = whole;
    }
}

/* Other spellings of what the table has. */
static void respell(const Call *call) {
    Argument *split = named(call, "sections") ? named(call, "sections") : named(call, "indices");
    if (split && str_equal(call->name, "tensor_split")) {
        if (str_equal(split->keyword, "sections") == value_is_sequence(split->value)) {
            reject(call, "takes a number of `sections`, or a list of `indices`");
        }
        split->keyword = "indices_or_sections";
    } else if (str_equal(call->full_name, "Tensor.type")) {
        respell_legacy_type(given(call, 1, "dtype"));
    } else if (str_equal(call->full_name, "numpy.reshape") &&
               is_text(positional(call, 2), "C F A")) {
        positional(call, 2)->keyword = "order";
    } else if (str_equal(call->full_name, "einops.reduce") && call->tensor) {
        respell_reduction(call);
    } else if (call->is_numpy && str_lists("split array_split repeat rot90 roll", call->name)) {
        respell_count(call->eval, positional(call, 1));
    }
    bool promotes = str_starts_with(call->name, "__")
                        ? !str_ends_with(call->name, "item__")
                        : str_lists("add subtract multiply divide true_divide floor_divide maximum "
                                    "minimum clip power where",
                                    call->name);
    for (size_t i = 0; call->is_numpy && promotes && call->tensor && i < call->arguments.count;
         i++) {
        Value *value = &call->arguments.items[i].value;
        *value = scalar_is_numpy(*value)
                     ? scalar_as_array(call->eval, *value, call->tensor->tensor.dtype)
                     : *value;
    }
}

/* Takes `copy=` away from NumPy's `reshape`. True if the call must then not copy. */
static bool forbids_copy(Call *call) {
    Argument *copy = call->is_numpy && str_lists("array asarray asanyarray reshape", call->name)
                         ? named(call, "copy")
                         : NULL;
    if (!copy) {
        return false;
    }
    bool is_given = copy->value.type != TYPE_NONE;
    bool copies = is_given && eval_decide(call->eval, truth_of(call->eval, copy->value));
    if (is_given && !copies && call->tensor && !call->tensor->numpy) {
        eval_unsupported(call->eval, "`copy=False` on a PyTorch tensor");
    }
    if (str_equal(call->name, "reshape")) {
        if (copies) {
            eval_unsupported(call->eval, "`reshape` with `copy=True`");
        }
        *copy = call->arguments.items[--call->arguments.count];
    }
    return is_given && !copies;
}

static Value run_checked(Eval *eval, const Op *op, const char *full_name, Arguments arguments) {
    const char *dot = strrchr(full_name, '.');
    if (str_starts_with(full_name, "torch.Tensor.")) {
        full_name += strlen("torch.");
    }
    Call call = {.eval = eval,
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
    bool in_file = is_in_file(eval);
    if (call.tensor || !call.is_method) {
        check_everywhere(&call);
        check_gradients(&call);
    }
    if (in_file && (call.is_torch || call.is_numpy)) {
        check_library(&call);
        (call.is_torch ? check_torch_arguments : check_numpy_arguments)(&call);
    }
    if (in_file && call.is_torch && call.tensor && !is_promoted(&call)) {
        check_kernel(&call);
    }
    respell(&call);
    bool must_view = forbids_copy(&call);
    if (str_lists("Tensor.cpu Tensor.cuda", full_name) && named(&call, "memory_format")) {
        op = op_find("Tensor.to");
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

Value strict_call(Eval *eval, const Op *op, const char *full_name, Arguments arguments) {
    strict_check_name(eval, full_name);
    return run_checked(eval, op, full_name, arguments);
}

Value strict_call_method(Eval *eval, const char *name, Arguments arguments) {
    return run_checked(eval, NULL, method_name(eval, arguments.items[0].value, name), arguments);
}
