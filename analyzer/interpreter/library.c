/* What a library's names mean: a step, a built-in function, a recipe or a constant. */
#include <math.h>
#include <string.h>

#include "analyzer/interpreter/real.h"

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
    {"staticmethod", "builtins.staticmethod"},
    {"classmethod", "builtins.classmethod"},
    {"property", "builtins.property"},
    {"Ellipsis", "builtins.Ellipsis"},
};

/* Decorators and context managers, by the last part of their names. */
static const char TRANSPARENT[] =
    "staticmethod classmethod property cached_property abstractmethod override final wraps "
    "cache lru_cache no_grad enable_grad inference_mode set_grad_enabled autocast custom_fwd "
    "record_function script script_if_tracing script_method export ignore unused wrap compile "
    "disable allow_in_graph jit njit deprecated beartype jaxtyped typechecked nullcontext "
    "register_notrace_function auto_docstring add_start_docstrings replace_return_docstrings "
    "add_start_docstrings_to_model_forward add_code_sample_docstrings";

static const char *last_part(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

bool library_is_transparent(const char *name) {
    return str_lists(TRANSPARENT, last_part(name));
}

bool library_is_constant(const char *full_name) {
    return str_lists("torch.Tensor numpy.ndarray torch.contiguous_format torch.preserve_format "
                     "torch.channels_last torch.channels_last_3d torch.Size",
                     full_name);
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

bool library_is_output(const char *full_name) {
    return str_lists("builtins.print warnings.warn torch._C._log_api_usage_once", full_name) ||
           str_starts_with(full_name, "logging.") || strstr(full_name, ".logging.") ||
           str_ends_with(full_name, "._log_api_usage_once");
}

static const Recipe *find_recipe(const char *full_name) {
    for (size_t i = 0; i < RECIPE_COUNT; i++) {
        if (str_lists(RECIPES[i].names, full_name)) {
            return &RECIPES[i];
        }
    }
    return NULL;
}

static Value recipe_function(Eval *eval, const Recipe *recipe, const char *full_name) {
    Modules *modules = eval->program->modules;
    Arena *arena = modules->arena;
    if (!modules->recipes) {
        modules->recipes = ARENA_ARRAY(arena, const PyNode *, RECIPE_COUNT);
    }
    const PyNode **node = &modules->recipes[recipe - RECIPES];
    if (!*node) {
        Excerpt code = {.text = recipe->code, .length = strlen(recipe->code)};
        const PyNode *parsed = py_parse_step(arena, code, &eval->error);
        if (!parsed) {
            eval_stop(eval, NULL);
        }
        PyNode *named = arena_copy(
            arena, parsed->body->kind == PY_BLOCK ? parsed->body->items.items[0] : parsed,
            sizeof *named);
        named->text = str_format(arena, "%s", last_part(full_name));
        *node = named;
    }
    Env *outer = eval->place.env;
    eval->place.env = ARENA_NEW(eval->arena, Env);
    eval->place.env->in_library = true;
    Value function = function_define(eval, *node);
    eval->place.env = outer;
    return function;
}

static const char *type_prefix(Value value) {
    static const char *const PREFIXES[TYPE_UNKNOWN + 1] = {
        [TYPE_INT] = "int",     [TYPE_FLOAT] = "float", [TYPE_STRING] = "str",
        [TYPE_TUPLE] = "tuple", [TYPE_LIST] = "list",   [TYPE_DICT] = "dict"};
    if (value.type == TYPE_TENSOR) {
        return value.handle->step->numpy ? "ndarray" : "Tensor";
    }
    return PREFIXES[value.type] ? PREFIXES[value.type] : "none";
}

bool library_method(Eval *eval, Value receiver, const char *name, Value *found) {
    const char *full_name = str_format(eval->arena, "%s.%s", type_prefix(receiver), name);
    const Recipe *recipe = find_recipe(full_name);
    const Recipe *getter =
        recipe ? NULL : find_recipe(str_format(eval->arena, "%s.get", full_name));
    if (getter) {
        *found = call_with(eval, recipe_function(eval, getter, full_name), receiver);
        return true;
    }
    /* A spec may ask a NumPy array for `x.stride(0)` too. */
    if (!recipe && receiver.type == TYPE_TENSOR && !eval->place.env->module) {
        recipe = find_recipe(str_format(eval->arena, "Tensor.%s", name));
    }
    if (recipe) {
        *found =
            value_method(eval->arena, receiver, name, recipe_function(eval, recipe, full_name));
    }
    return recipe != NULL;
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
    const char *builtin = str_format(eval->arena, "builtins.%s", name);
    if (builtin_exists(builtin) || find_recipe(builtin)) {
        *value = value_symbol(builtin);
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

Value library_value(Eval *eval, const char *full_name) {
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
    Value dtype = {.type = TYPE_DTYPE};
    dtype.origin = str_starts_with(full_name, "torch.")   ? FROM_TORCH
                   : str_starts_with(full_name, "numpy.") ? FROM_NUMPY
                                                          : FROM_PYTHON;
    bool is_dtype = dtype.origin != FROM_PYTHON && dtype_from_name(full_name, &dtype.dtype);
    return is_dtype ? dtype : value_symbol(full_name);
}

/* `nn.Linear(...)` in an `__init__` is harmless until something calls it. */
static bool makes_layer(const char *full_name) {
    const char *name = last_part(full_name);
    return str_starts_with(full_name, "torch.nn.") && name[0] >= 'A' && name[0] <= 'Z';
}

static bool has_tensor(Arguments arguments) {
    bool any = false;
    for (size_t i = 0; i < arguments.count; i++) {
        any |= arguments.items[i].value.type == TYPE_TENSOR;
    }
    return any;
}

Value library_call(Eval *eval, const char *full_name, Arguments arguments) {
    if (builtin_exists(full_name)) {
        return builtin_call(eval, full_name, arguments);
    }
    const Op *op = library_op(eval, full_name);
    if (op && has_tensor(arguments)) {
        return tensor_apply(eval, op, arguments);
    }
    const char *name = last_part(full_name);
    const Recipe *recipe = find_recipe(full_name);
    recipe = recipe ? recipe : find_recipe(str_format(eval->arena, "*.%s", name));
    if (recipe) {
        return call_value(eval, recipe_function(eval, recipe, full_name), arguments);
    }
    if (op) {
        return tensor_apply(eval, op, arguments);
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
