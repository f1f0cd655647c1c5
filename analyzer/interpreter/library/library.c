/* What a library's names mean: a step, a built-in function, a recipe or a constant. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/objects/real.h"
#include "analyzer/interpreter/syntax/syntax.h"
#include "analyzer/interpreter/tensors/tensors.h"

enum {
    LONGEST_NAME = 96
};

static const struct {
    const char *name, *meaning;
} USUAL_NAMES[] = {
    {"torch", "torch"},
    {"F", "torch.nn.functional"},
    {"nn", "torch.nn"},
    {"Tensor", "torch.Tensor"},
    {"np", "numpy"},
    {"numpy", "numpy"},
    {"math", "math"},
    {"einops", "einops"},
    {"Rearrange", "einops.layers.torch.Rearrange"},
    {"functools", "functools"},
    {"itertools", "itertools"},
    {"operator", "operator"},
    {"mullion", "mullion"},
    {"opaque", "mullion.opaque"},
    {"print", "builtins.print"},
    {"object", "builtins.object"},
    {"bytes", "builtins.bytes"},
    {"complex", "builtins.complex"},
    {"NotImplemented", "builtins.NotImplemented"},
    {"Ellipsis", "builtins.Ellipsis"},
};

/* Decorators and context managers, by the last part of their names. */
static const char TRANSPARENT[] =
    "once_differentiable interface abstractmethod override overload final unique no_grad "
    "enable_grad inference_mode "
    "set_grad_enabled autocast custom_fwd custom_bwd catch_warnings sdp_kernel sdpa_kernel "
    "record_function script script_if_tracing script_method export ignore unused wrap compile "
    "disable allow_in_graph jit njit deprecated beartype jaxtyped typechecked "
    "register_notrace_function auto_docstring add_start_docstrings replace_return_docstrings "
    "add_start_docstrings_to_model_forward add_code_sample_docstrings";

static const char *last_part(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

bool library_is_transparent(const char *name) {
    return str_lists(TRANSPARENT, last_part(name));
}

bool library_is_memory_format(const char *full_name) {
    return str_lists("torch.contiguous_format torch.preserve_format torch.channels_last "
                     "torch.channels_last_3d",
                     full_name);
}

bool library_is_constant(const char *full_name) {
    return str_lists("torch.Tensor numpy.ndarray torch.Size", full_name) ||
           library_is_memory_format(full_name);
}

bool library_type_dtype(const char *full_name, DType *dtype) {
    static const struct {
        const char *name;
        DType dtype;
    } TYPES[] = {{"builtins.float", DTYPE_FLOAT64},
                 {"builtins.int", DTYPE_INT64},
                 {"builtins.bool", DTYPE_BOOL}};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (str_equal(full_name, TYPES[i].name)) {
            *dtype = TYPES[i].dtype;
            return true;
        }
    }
    return false;
}

static bool is_under(const char *packages, const char *full_name) {
    char package[LONGEST_NAME] = {0};
    size_t length = strcspn(full_name, ".");
    return length < sizeof package && str_lists(packages, memcpy(package, full_name, length));
}

/* Clocks, paths, locks and similar. */
static bool is_about_the_machine(const char *full_name) {
    return is_under("os sys time timeit datetime pathlib re threading uuid platform psutil "
                    "traceback gc",
                    full_name) ||
           str_starts_with(full_name, "torch.cuda.");
}

bool library_is_setting(Value value) {
    return value.type == TYPE_SYMBOL &&
           (str_starts_with(value.text, "torch.backends.") || library_is_output(value.text));
}

bool library_is_output(const char *full_name) {
    return str_lists("builtins.print warnings.warn torch._C._log_api_usage_once", full_name) ||
           is_under("logging loguru", full_name) || strstr(full_name, ".logging.") ||
           str_ends_with(full_name, "._log_api_usage_once");
}

static const char *type_prefix(Value value) {
    static const char *const PREFIXES[TYPE_UNKNOWN + 1] = {
        [TYPE_BOOL] = "int",    [TYPE_INT] = "int",           [TYPE_FLOAT] = "float",
        [TYPE_STRING] = "str",  [TYPE_TUPLE] = "tuple",       [TYPE_LIST] = "list",
        [TYPE_SET] = "set",     [TYPE_DICT] = "dict",         [TYPE_SLICE] = "slice",
        [TYPE_RANGE] = "range", [TYPE_ITERATOR] = "iterator", [TYPE_DTYPE] = "dtype",
        [TYPE_CLASS] = "type",  [TYPE_OBJECT] = "object"};
    if (value.type == TYPE_TENSOR) {
        return value.handle->step->numpy ? "ndarray" : "Tensor";
    }
    value.type = value.type == TYPE_SERIES ? (Type)value.series_type : value.type;
    return PREFIXES[value.type] ? PREFIXES[value.type] : "none";
}

/* The library's own copy of the name "first.second", or NULL if it has no such function or class.
 */
static const char *find_named(const char *first, const char *second, const char *suffix) {
    char name[LONGEST_NAME];
    if (snprintf(name, sizeof name, "%s.%s%s", first, second, suffix) >= (int)sizeof name) {
        return NULL;
    }
    const Recipe *recipe = recipe_find(name);
    return recipe ? recipe->name : builtin_named(name);
}

bool library_method(Eval *eval, Value receiver, const char *name, Value *found) {
    const char *method = find_named(type_prefix(receiver), name, "");
    const char *getter = method ? NULL : find_named(type_prefix(receiver), name, ".get");
    if (getter) {
        *found = call_with(eval, value_symbol(getter), receiver);
        return true;
    }
    /* A spec may ask a NumPy array for `x.stride(0)` too. */
    if (!method && receiver.type == TYPE_TENSOR && !eval->place.env->module) {
        method = find_named("Tensor", name, "");
    }
    if (method) {
        *found = value_method(eval->arena, receiver, name, value_symbol(method));
    }
    return method != NULL;
}

const Op *library_op(const Eval *eval, const char *full_name) {
    if (!strchr(full_name, '.')) {
        return op_find_bare(full_name, eval->program->spec->input.numpy);
    }
    bool is_method =
        str_starts_with(full_name, "torch.Tensor.") || str_starts_with(full_name, "numpy.ndarray.");
    return op_find(is_method ? strchr(full_name, '.') + 1 : full_name);
}

bool library_usual(Eval *eval, const char *name, Value *value) {
    for (size_t i = 0; i < COUNT_OF(USUAL_NAMES); i++) {
        if (str_equal(name, USUAL_NAMES[i].name)) {
            *value = library_value(eval, USUAL_NAMES[i].meaning);
            return true;
        }
    }
    const char *builtin = find_named("builtins", name, "");
    if (builtin) {
        *value = library_value(eval, builtin);
        return true;
    }
    if (eval->place.env->in_library && str_lists("collections contextlib copy dataclasses enum "
                                                 "importlib inspect os packaging tqdm types",
                                                 name)) {
        *value = value_symbol(name);
        return true;
    }
    /* `to(float16)`, as the spec writes dtypes elsewhere. */
    *value = (Value){.type = TYPE_DTYPE};
    return !eval->place.env->module && strpbrk(name, "123468") &&
           dtype_from_name(name, &value->dtype);
}

void library_suggest(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT_OF(USUAL_NAMES); i++) {
        if (strlen(USUAL_NAMES[i].name) > 2) {
            suggestion_offer(suggestion, USUAL_NAMES[i].name);
        }
    }
    builtin_suggest(suggestion);
}

/* `dict.get(table, key)` is `table.get(key)`. */
static const char *without_builtins(const char *full_name) {
    bool is_method = str_starts_with(full_name, "builtins.") &&
                     strchr(full_name, '.') != strrchr(full_name, '.');
    return is_method ? strchr(full_name, '.') + 1 : full_name;
}

static const Recipe *find_recipe(const char *full_name) {
    const Recipe *recipe = recipe_find(without_builtins(full_name));
    bool is_foreign = !recipe && (!module_is_library(full_name) ||
                                  is_under("torch torchvision mullion", full_name));
    const char *anywhere = !is_foreign ? NULL : find_named("*", last_part(full_name), "");
    return anywhere ? recipe_find(anywhere) : recipe;
}

/* A layer that Mullion lacks is harmless until something calls it. */
static bool makes_layer(const char *full_name) {
    const char *name = last_part(full_name);
    return str_starts_with(full_name, "torch.nn.") && name[0] >= 'A' && name[0] <= 'Z';
}

/* `torch.nn.modules.conv.Conv2d` is `torch.nn.Conv2d`. */
static const char *public_name(Eval *eval, const char *full_name) {
    bool is_layer = str_starts_with(full_name, "torch.nn.modules.") && makes_layer(full_name);
    return is_layer ? str_format(eval->arena, "torch.nn.%s", last_part(full_name)) : full_name;
}

static Origin origin_of(const char *full_name) {
    if (str_starts_with(full_name, "torch.")) {
        return FROM_TORCH;
    }
    return str_starts_with(full_name, "numpy.") ? FROM_NUMPY : FROM_PYTHON;
}

Value library_value(Eval *eval, const char *full_name) {
    full_name = public_name(eval, full_name);
    static const struct {
        const char *names;
        double value;
    } NUMBERS[] = {{"math.pi numpy.pi torch.pi", M_PI},
                   {"math.inf numpy.inf torch.inf", INFINITY},
                   {"math.nan numpy.nan torch.nan", NAN}};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
        if (str_lists(NUMBERS[i].names, full_name)) {
            return real_constant(eval, NUMBERS[i].value);
        }
    }
    if (str_equal(full_name, "numpy.newaxis")) {
        return value_none();
    }
    if (str_equal(full_name, "builtins.Ellipsis")) {
        return (Value){.type = TYPE_ELLIPSIS};
    }
    const Recipe *recipe = find_recipe(full_name);
    if (recipe) {
        return recipe_is_function(recipe) ? value_symbol(full_name) : recipe_value(eval, recipe);
    }
    Value dtype = {.type = TYPE_DTYPE};
    dtype.origin = origin_of(full_name);
    bool is_dtype = dtype.origin != FROM_PYTHON && dtype_from_name(full_name, &dtype.dtype);
    if (is_dtype) {
        strict_check_name(eval, full_name);
        dtype.dtype = str_equal(full_name, "numpy.byte") ? DTYPE_INT8 : dtype.dtype;
    }
    return is_dtype ? dtype : value_symbol(full_name);
}

static bool has_tensor(CallArguments arguments) {
    bool any = false;
    for (size_t i = 0; i < arguments.count; i++) {
        any |= arguments.items[i].value.type == TYPE_TENSOR;
    }
    return any;
}

bool library_knows(const Eval *eval, const char *full_name) {
    return builtin_named(without_builtins(full_name)) || find_recipe(full_name) ||
           (strchr(full_name, '.') && library_op(eval, full_name)) ||
           library_is_output(full_name) || makes_layer(full_name) || library_is_constant(full_name);
}

bool arguments_are_plain(CallArguments arguments) {
    bool all = true;
    for (size_t i = 0; i < arguments.count; i++) {
        Value value = arguments.items[i].value;
        all &= value.type <= TYPE_TUPLE || value.type == TYPE_SYMBOL || value_is_harmless(value);
    }
    return all;
}

static bool is_array_like(Value value) {
    return value_is_number(value) || value_is_sequence(value) || value.type == TYPE_RANGE;
}

/* A bicubic resize whose factor depends on the sizes, which its recipe keeps from splitting them.
 */
static bool scales_by_sizes(CallArguments arguments) {
    bool is_bicubic = false;
    bool is_free = false;
    for (size_t i = 0; i < arguments.count; i++) {
        Value value = arguments.items[i].value;
        double ignored = 0;
        is_bicubic |= value.type == TYPE_STRING && str_equal(value.text, "bicubic");
        for (size_t k = 0; k < (value_is_sequence(value) ? value.items->count : 1); k++) {
            Value item = value_is_sequence(value) ? value.items->items[k] : value;
            is_free |= item.type == TYPE_FLOAT && !real_is_constant(item.real, &ignored);
        }
    }
    return is_bicubic && is_free;
}

static bool has_keyword(CallArguments arguments) {
    return arguments.count > 0 && arguments.items[arguments.count - 1].keyword;
}

/* Where a name is both, the function in C takes the positional form and the recipe the keywords. */
Value library_call(Eval *eval, const char *full_name, CallArguments arguments) {
    const char *plain_name = without_builtins(full_name);
    if (plain_name != full_name && arguments.count > 0 && !str_starts_with(plain_name, "object.")) {
        arguments.items[0].value = value_plain(arguments.items[0].value);
    }
    const Recipe *recipe = find_recipe(full_name);
    if (builtin_named(plain_name) && !(recipe && has_keyword(arguments))) {
        return builtin_call(eval, plain_name, arguments);
    }
    const Op *op = library_op(eval, full_name);
    if (op && has_tensor(arguments) && !(recipe && scales_by_sizes(arguments))) {
        return strict_call(eval, op, full_name, arguments);
    }
    const char *name = last_part(full_name);
    if (recipe) {
        return call_value(eval, recipe_value(eval, recipe), arguments);
    }
    if (library_is_output(full_name)) {
        return value_none();
    }
    if (op) {
        if (str_starts_with(full_name, "numpy.") && op_tensor_position(op) == 0 &&
            arguments.count > 0 && is_array_like(arguments.items[0].value) &&
            !strstr(name, "cat") && !strstr(name, "stack")) {
            arguments.items[0].value =
                call_with(eval, value_symbol("numpy.asarray"), arguments.items[0].value);
        }
        return strict_call(eval, op, full_name, arguments);
    }
    if (is_about_the_machine(full_name) && arguments_are_plain(arguments)) {
        Value made = lenient_harmless(eval, str_format(eval->arena, "what `%s` gives", full_name));
        ((Unknown *)made.unknown)->is_object = name[0] >= 'A' && name[0] <= 'Z';
        return made;
    }
    if (makes_layer(full_name)) {
        const char *message = str_format(eval->arena, "Mullion does not look inside `%s`", name);
        return value_unknown(eval->arena, (Unknown){.name = full_name, .message = message});
    }
    if (str_lists("torch numpy einops",
                  str_copy(eval->arena, full_name, strcspn(full_name, ".")))) {
        tensor_refuse_step(eval, full_name, name);
    }
    eval_refuse(eval,
                str_format(eval->arena,
                           "list the file that defines it under `python:`, or if it keeps the "
                           "shape, add `opaque: [%s]` to the spec",
                           name),
                "Mullion does not know what `%s` does", full_name + strspn(full_name, "."));
}
