/* `isinstance`, `issubclass` and `type`. */
#include <string.h>

#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/objects/objects.h"

#define BIT(TYPE) (1U << TYPE_##TYPE)
#define SEQUENCES (BIT(TUPLE) | BIT(LIST) | BIT(RANGE) | BIT(STRING))
#define CALLABLES (BIT(FUNCTION) | BIT(METHOD) | BIT(CLASS))

/* Each type's own name comes before the wider ones that include it. */
static const struct {
    const char *name;
    unsigned types;
} TYPE_NAMES[] = {
    {"builtins.bool", BIT(BOOL)},
    {"builtins.int", BIT(INT) | BIT(BOOL)},
    {"builtins.float", BIT(FLOAT)},
    {"builtins.str", BIT(STRING)},
    {"builtins.tuple", BIT(TUPLE)},
    {"builtins.list", BIT(LIST)},
    {"builtins.dict", BIT(DICT)},
    {"builtins.set", BIT(SET)},
    {"builtins.range", BIT(RANGE)},
    {"builtins.slice", BIT(SLICE)},
    {"builtins.NoneType", BIT(NONE)},
    {"builtins.bytes", 0},
    {"builtins.complex", 0},
    {"builtins.type", BIT(CLASS)},
    {"builtins.object", ~0U},
    {"pathlib.Path", 0},
    {"PIL.Image.Image", 0},
    {"typing.Dict", BIT(DICT)},
    {"typing.Mapping", BIT(DICT)},
    {"collections.abc.Mapping", BIT(DICT)},
    {"typing.Callable", CALLABLES},
    {"collections.abc.Callable", CALLABLES},
    {"types.FunctionType", BIT(FUNCTION)},
    {"collections.abc.Hashable", ~(BIT(LIST) | BIT(SET) | BIT(DICT))},
    {"collections.abc.MutableSequence", BIT(LIST)},
    {"collections.abc.MutableMapping", BIT(DICT)},
    {"collections.abc.Collection", SEQUENCES | BIT(SET) | BIT(DICT) | BIT(TENSOR)},
    {"collections.abc.Container", SEQUENCES | BIT(SET) | BIT(DICT) | BIT(TENSOR)},
    {"collections.abc.Iterator", BIT(ITERATOR)},
    {"collections.abc.Sized", SEQUENCES | BIT(SET) | BIT(DICT) | BIT(TENSOR)},
    {"torch.dtype", BIT(DTYPE)},
    {"torch.SymInt", 0},
    {"typing.Tuple", BIT(TUPLE)},
    {"typing.List", BIT(LIST)},
    {"numbers.Integral", BIT(INT) | BIT(BOOL)},
    {"numbers.Real", BIT(INT) | BIT(BOOL) | BIT(FLOAT)},
    {"numbers.Number", BIT(INT) | BIT(BOOL) | BIT(FLOAT)},
    {"typing.Sequence", SEQUENCES},
    {"collections.abc.Sequence", SEQUENCES},
    {"typing.Iterable", SEQUENCES | BIT(SET) | BIT(DICT) | BIT(ITERATOR) | BIT(TENSOR)},
    {"collections.abc.Iterable", SEQUENCES | BIT(SET) | BIT(DICT) | BIT(ITERATOR) | BIT(TENSOR)},
};

static const char *tensor_type_name(bool numpy) {
    return numpy ? "numpy.ndarray" : "torch.Tensor";
}

static bool is_size(Value value) {
    return value.type == TYPE_TUPLE && value.origin == FROM_TORCH;
}

static bool for_any(Eval *eval, bool (*test)(Eval *, Value, Value), Value value, Value types) {
    bool any = false;
    eval_descend(eval);
    for (size_t i = 0; i < types.items->count && !any; i++) {
        any = test(eval, value, types.items->items[i]);
    }
    eval->place.depth--;
    return any;
}

static bool inherits_from(Eval *eval, const Closure *of_class, const Closure *base) {
    const Classes *lineage = &of_class->body->lineage;
    for (size_t i = 0; i < lineage->count; i++) {
        if (lineage->items[i] == base) {
            return true;
        }
    }
    if (of_class->body->has_unknown_base && base->env->in_library) {
        eval_refuse(eval, "list the file that defines its base under `python:`",
                    "Mullion cannot tell whether `%s` is a `%s`", of_class->body->name,
                    base->body->name);
    }
    return false;
}

/* The special method by which a class is one of `collections.abc`, or NULL. */
static const char *protocol_of(const char *type) {
    static const char *const PROTOCOLS[][2] = {
        {".Iterable", "__iter__"}, {".Iterator", "__next__"},  {".Callable", "__call__"},
        {".Sized", "__len__"},     {".Collection", "__len__"}, {".Container", "__contains__"}};
    for (size_t i = 0; i < COUNT_OF(PROTOCOLS); i++) {
        if (module_is_library(type) && str_ends_with(type, PROTOCOLS[i][0])) {
            return PROTOCOLS[i][1];
        }
    }
    return NULL;
}

static bool is_of_named_type(Eval *eval, Value value, const char *name);

static bool object_is_of_named_type(Eval *eval, Value object, const char *name) {
    if (protocol_of(name) && object_has_method(eval, object, protocol_of(name))) {
        return true;
    }
    if (!object_is_complete(eval, object)) {
        eval_unsupported(eval, "`isinstance` of an object whose class is not known in full");
    }
    return is_of_named_type(eval,
                            object.object->plain.type == TYPE_NONE ? (Value){.type = TYPE_MODULE}
                                                                   : object.object->plain,
                            name);
}

static bool is_of_named_type(Eval *eval, Value value, const char *name) {
    if (value.type == TYPE_OBJECT) {
        return object_is_of_named_type(eval, value, name);
    }
    if (str_equal(name, tensor_type_name(true)) || str_equal(name, tensor_type_name(false))) {
        return value.type == TYPE_TENSOR &&
               str_equal(name, tensor_type_name(value.handle->step->numpy));
    }
    if (str_lists("numpy.integer numpy.floating numpy.number numpy.generic", name)) {
        return scalar_is_numpy(value) &&
               !str_equal(name, value.type == TYPE_INT ? "numpy.floating" : "numpy.integer");
    }
    if (scalar_is_numpy(value) && str_lists("builtins.int builtins.float", name)) {
        return value.scalar_dtype == DTYPE_FLOAT64 && str_equal(name, "builtins.float");
    }
    if (str_lists("torch.dtype numpy.dtype", name)) {
        return value.type == TYPE_DTYPE && (value.origin == FROM_NUMPY) == (name[0] == 'n');
    }
    if (str_equal(name, "torch.Size")) {
        return is_size(value);
    }
    if (str_lists("torch.nn.Parameter torch.nn.parameter.Parameter", name)) {
        return value.is_parameter;
    }
    for (size_t i = 0; i < COUNT_OF(TYPE_NAMES); i++) {
        if (str_equal(name, TYPE_NAMES[i].name)) {
            return TYPE_NAMES[i].types >> value.type & 1;
        }
    }
    /* A class that Mullion does not have cannot have made a value that it does have. */
    bool is_foreign = !module_is_library(name) || str_starts_with(name, "torch.nn.");
    bool is_tensor_kind = str_starts_with(name, "torch.") || str_starts_with(name, "numpy.");
    if (!is_foreign &&
        !(is_tensor_kind && (value.type < TYPE_TUPLE || value.type == TYPE_MODULE))) {
        eval_unsupported(eval, "`isinstance` with this type");
    }
    return false;
}

static bool names_a_type(const char *name) {
    bool found = str_lists("torch.Tensor numpy.ndarray torch.Size", name);
    for (size_t i = 0; i < COUNT_OF(TYPE_NAMES); i++) {
        found |= str_starts_with(name, "builtins.") && str_equal(name, TYPE_NAMES[i].name);
    }
    return found;
}

bool is_instance(Eval *eval, Value value, Value types) {
    value.type = value.type == TYPE_SERIES ? (Type)value.series_type : value.type;
    if (types.type == TYPE_TUPLE) {
        return for_any(eval, is_instance, value, types);
    }
    if (value.type == TYPE_SYMBOL && str_equal(value.text, "torch.device")) {
        return types.type == TYPE_SYMBOL && str_equal(types.text, value.text);
    }
    if (value.type == TYPE_SYMBOL && types.type == TYPE_SYMBOL &&
        str_equal(types.text, "builtins.type") && names_a_type(value.text)) {
        return true;
    }
    if (value.type == TYPE_SYMBOL && library_knows(eval, value.text)) {
        value = (Value){.type = names_a_type(value.text) ? TYPE_MODULE : TYPE_FUNCTION};
    }
    if (value.type == TYPE_UNKNOWN || value.type == TYPE_SYMBOL) {
        eval_mismatch(eval, value, "a value");
    }
    if (types.type == TYPE_CLASS) {
        if (value.type == TYPE_OBJECT && !value.object->of_class) {
            eval_unsupported(eval, "`isinstance` of an object whose class is not known in full");
        }
        return value.type == TYPE_OBJECT &&
               inherits_from(eval, value.object->of_class, types.closure);
    }
    if (types.type == TYPE_SYMBOL && str_lists("enum.EnumMeta enum.EnumType", types.text)) {
        return value.type == TYPE_CLASS &&
               is_subclass(eval, value, library_value(eval, "enum.Enum"));
    }
    if (types.type == TYPE_DTYPE && types.origin == FROM_NUMPY) {
        return scalar_is_numpy(value) && value.scalar_dtype == types.dtype;
    }
    if (types.type != TYPE_SYMBOL && types.type != TYPE_NONE) {
        eval_mismatch(eval, types, "a type");
    }
    return is_of_named_type(eval, value,
                            types.type == TYPE_NONE ? "builtins.NoneType" : types.text);
}

bool is_subclass(Eval *eval, Value type, Value types) {
    if (types.type == TYPE_TUPLE) {
        return for_any(eval, is_subclass, type, types);
    }
    if (type.type == TYPE_CLASS) {
        Value object = object_new(eval, type.closure);
        if (!type.closure->body->builtin || types.type == TYPE_CLASS) {
            return is_instance(eval, object, types);
        }
    }
    if (type.type == TYPE_SYMBOL && types.type == TYPE_SYMBOL && str_equal(type.text, types.text)) {
        return true;
    }
    if (type.type == TYPE_SYMBOL && types.type == TYPE_SYMBOL && names_a_type(type.text) &&
        names_a_type(types.text)) {
        return str_equal(types.text, "builtins.object") ||
               (str_equal(type.text, "builtins.bool") && str_equal(types.text, "builtins.int")) ||
               (str_equal(type.text, "torch.Size") && str_equal(types.text, "builtins.tuple"));
    }
    if (type.type == TYPE_SYMBOL && types.type == TYPE_CLASS && names_a_type(type.text)) {
        return false;
    }
    eval_known(eval, type);
    eval_unsupported(eval, "`issubclass` with these types");
}

Value type_of(Eval *eval, Value value) {
    eval_known(eval, value);
    if (value.type == TYPE_TENSOR) {
        return value_symbol(value.is_parameter ? "torch.nn.Parameter"
                                               : tensor_type_name(value.handle->step->numpy));
    }
    if (value.type == TYPE_OBJECT && value.object->of_class) {
        return value_class(value.object->of_class);
    }
    if (scalar_is_numpy(value)) {
        return (Value){
            .type = TYPE_DTYPE, .origin = FROM_NUMPY, .dtype = (DType)value.scalar_dtype};
    }
    if (is_size(value)) {
        return value_symbol("torch.Size");
    }
    for (size_t i = 0; i < COUNT_OF(TYPE_NAMES); i++) {
        const char *name = TYPE_NAMES[i].name;
        if (TYPE_NAMES[i].types >> value.type & 1 && TYPE_NAMES[i].types != ~0U &&
            (str_starts_with(name, "builtins.") || str_equal(name, "torch.dtype"))) {
            return value_symbol(name);
        }
    }
    eval_unsupported(eval, "the type of this value");
}
