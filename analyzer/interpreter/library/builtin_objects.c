/* Built-in functions that look at objects, classes, functions and modules. */
#include "analyzer/interpreter/library/builtins.h"
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

typedef struct {
    Value left, right;
    Sym equal;
} KeyComparison;

static void compare_harmlessly(Eval *eval, void *context) {
    KeyComparison *comparison = context;
    eval_speculate(eval);
    comparison->equal = compare_keys(eval, comparison->left, comparison->right);
}

/* Whether two keys are equal at all sizes, as far as can be seen without splitting them. */
static Value call_surely_equal(const BuiltinCall *call) {
    KeyComparison comparison = {call->values[0], call->values[1], NULL};
    return eval_bool(call->eval, eval_attempt(call->eval, compare_harmlessly, &comparison) &&
                                     sym_is_true(comparison.equal));
}

static Value call_isinstance(const BuiltinCall *call) {
    return eval_bool(call->eval, is_instance(call->eval, call->values[0], call->values[1]));
}

static Value call_issubclass(const BuiltinCall *call) {
    return eval_bool(call->eval, is_subclass(call->eval, call->values[0], call->values[1]));
}

static Value call_type(const BuiltinCall *call) {
    return type_of(call->eval, call->values[0]);
}

static Value call_callable(const BuiltinCall *call) {
    Eval *eval = call->eval;
    Value value = call->values[0];
    if (value.type == TYPE_OBJECT) {
        return eval_bool(eval, attribute_test(eval, value, "__call__", &value));
    }
    if (value.type == TYPE_SYMBOL && !library_knows(eval, value.text)) {
        eval_mismatch(eval, value, "a value");
    }
    if (value.type == TYPE_SYMBOL && library_is_memory_format(value.text)) {
        return eval_bool(eval, false);
    }
    return eval_bool(eval,
                     is_opaque_layer(eval, value) || value_is_callable(eval_known(eval, value)));
}

static Value call_getattr(const BuiltinCall *call) {
    const char *name = string_of(call->eval, call->values[1]);
    if (call->count == 2) {
        return attribute_of(call->eval, call->values[0], name);
    }
    Value found;
    return attribute_test(call->eval, call->values[0], name, &found) ? found : call->values[2];
}

static Value call_hasattr(const BuiltinCall *call) {
    const char *name = string_of(call->eval, call->values[1]);
    Value found;
    return eval_bool(call->eval, attribute_test(call->eval, call->values[0], name, &found));
}

static Value call_setattr(const BuiltinCall *call) {
    const char *name = string_of(call->eval, call->values[1]);
    if (call->count == 2) {
        attribute_delete(call->eval, call->values[0], name);
    } else if (call->variant && call->values[0].type == TYPE_OBJECT) {
        object_store(call->eval, call->values[0], name, call->values[2]);
    } else {
        attribute_set(call->eval, call->values[0], name, call->values[2]);
    }
    return value_none();
}

static const Bindings *own_attributes(Eval *eval, Value owner) {
    if (owner.type != TYPE_CLASS &&
        (owner.type != TYPE_OBJECT || owner.object->attributes == eval->self.object->attributes)) {
        eval_unsupported(eval, "listing the attributes of this value");
    }
    return owner.type == TYPE_CLASS ? owner.closure->attributes : owner.object->attributes;
}

/* A dict of the own attributes of an object or a class, or of those that are of a given class. */
static Value call_attributes(const BuiltinCall *call) {
    Eval *eval = call->eval;
    const Bindings *own = own_attributes(eval, call->values[0]);
    Value table = value_collection(eval->arena, TYPE_DICT);
    eval_spend(eval, own->count / 2);
    for (size_t i = 0; i < own->count; i++) {
        Value value = own->items[i].value;
        if (call->count == 1 || ((value.type == TYPE_OBJECT || value.type == TYPE_TENSOR) &&
                                 (value.type == TYPE_TENSOR || value.object->of_class) &&
                                 is_instance(eval, value, call->values[1]))) {
            VEC_PUSH(eval->arena, *table.items, value_string(own->items[i].name));
            VEC_PUSH(eval->arena, *table.items, value);
        }
    }
    return table;
}

static bool holds(Eval *eval, const Items *items, Value wanted) {
    bool found = false;
    eval_spend(eval, items->count / 64);
    for (size_t i = 0; i < items->count && !found; i++) {
        Value item = items->items[i];
        found =
            item.type == wanted.type &&
            (item.type == TYPE_OBJECT ? item.object->attributes == wanted.object->attributes
                                      : item.type == TYPE_TENSOR && item.handle == wanted.handle);
    }
    return found;
}

/* Whether a list has this very object or tensor. */
static Value call_holds(const BuiltinCall *call) {
    if (!value_is_sequence(call->values[0])) {
        eval_mismatch(call->eval, call->values[0], "a list");
    }
    return eval_bool(call->eval, holds(call->eval, call->values[0].items, call->values[1]));
}

static void add_child(Eval *eval, Value children, Value value, Value of_class) {
    if (value.type == TYPE_OBJECT && value.object->of_class && is_instance(eval, value, of_class) &&
        !holds(eval, children.items, value)) {
        collection_add(eval, children, value);
    }
}

/* The distinct objects of a class among an object's `_listed` and attributes. Each `eval()` and
 * `apply` asks this of every layer of a model, which would cost more than the model in a recipe. */
static Value call_children(const BuiltinCall *call) {
    Eval *eval = call->eval;
    const Bindings *own = own_attributes(eval, call->values[0]);
    const Value *layers = bindings_find(own, "_listed");
    Value children = value_collection(eval->arena, TYPE_LIST);
    for (size_t i = 0; layers && layers->type == TYPE_LIST && i < layers->items->count; i++) {
        add_child(eval, children, layers->items->items[i], call->values[1]);
    }
    eval_spend(eval, own->count / 8);
    for (size_t i = 0; i < own->count; i++) {
        add_child(eval, children, own->items[i].value, call->values[1]);
    }
    return children;
}

/* An object of the class, which extends the second value if there is one. */
static Value call_new(const BuiltinCall *call) {
    if (call->values[0].type != TYPE_CLASS) {
        eval_mismatch(call->eval, call->values[0], "a class");
    }
    Value object = object_new(call->eval, call->values[0].closure);
    ((Object *)object.object)->plain = call->count > 1 ? call->values[1] : value_none();
    return object;
}

static Value call_plain(const BuiltinCall *call) {
    Value value = value_plain(call->values[0]);
    return value_is_number(value) ? scalar_plain(value) : value;
}

/* Whether the value is of one of the types whose bits `variant` has. */
static Value call_has_type(const BuiltinCall *call) {
    return eval_bool(call->eval, (unsigned)call->variant >> call->values[0].type & 1);
}

static Value call_extends(const BuiltinCall *call) {
    Value type = call->values[0];
    return eval_bool(call->eval, type.type == TYPE_CLASS && type.closure->body->builtin);
}

static Value call_parameter(const BuiltinCall *call) {
    Value tensor = call->values[0];
    tensor.is_parameter = tensor.type == TYPE_TENSOR;
    return tensor;
}

static Value call_super(const BuiltinCall *call) {
    return object_super(call->eval, call->values, call->count);
}

/* An attribute that is found without `__getattr__`. */
static Value call_own_attribute(const BuiltinCall *call) {
    Value object = call->values[0];
    const char *name = string_of(call->eval, call->values[1]);
    Value found;
    if (object.type != TYPE_OBJECT) {
        return attribute_of(call->eval, object, name);
    }
    if (!object_find_own(call->eval, object, name, &found)) {
        eval_raise_as(call->eval, "AttributeError", "the object has no attribute `%s`", name);
    }
    return found;
}

/* For each: its name, its kind as `inspect` numbers them, and its default if it has one. */
static Value call_parameters(const BuiltinCall *call) {
    Eval *eval = call->eval;
    bool is_bound = call->values[0].type == TYPE_METHOD;
    Value function = is_bound ? call->values[0].method->function : call->values[0];
    if (function.type != TYPE_FUNCTION) {
        eval_unsupported(eval, "the signature of this value");
    }
    Value rows = value_collection(eval->arena, TYPE_LIST);
    const PyNodes *parameters = &function.closure->node->items;
    for (size_t i = is_bound; i < parameters->count; i++) {
        static const int KINDS[] = {
            [OP_NONE] = 1, [OP_STAR] = 2, [OP_KEYWORD_ONLY] = 3, [OP_DOUBLE_STAR] = 4};
        const PyNode *parameter = parameters->items[i];
        Value row = value_collection(eval->arena, TYPE_TUPLE);
        collection_add(eval, row, value_string(parameter->text));
        collection_add(eval, row,
                       eval_int(eval, parameter->positional_only ? 0 : KINDS[parameter->op]));
        if (parameter->left) {
            collection_add(eval, row, function_default(eval, function.closure, i));
        }
        collection_add(eval, rows, row);
    }
    return rows;
}

static Value call_globals(const BuiltinCall *call) {
    Namespace *space = call->eval->place.env->space;
    if (!space) {
        eval_unsupported(call->eval, "`globals` in a spec");
    }
    return attribute_of(call->eval, (Value){.type = TYPE_MODULE, .space = space}, "__dict__");
}

static Value call_locals(const BuiltinCall *call) {
    const Env *env = call->eval->place.env;
    if (!env->parent || env->owner || env->in_comprehension) {
        eval_unsupported(call->eval, "`locals` outside a function");
    }
    Value table = value_collection(call->eval->arena, TYPE_DICT);
    for (size_t i = 0; i < env->variables.count; i++) {
        Binding variable = env->variables.items[i];
        collection_set(call->eval, table, value_string(variable.name), &variable.value);
    }
    return table;
}

static Value call_import(const BuiltinCall *call) {
    return import_by_name(call->eval, string_of(call->eval, call->values[0]));
}

const Builtin OBJECT_BUILTINS[] = {
    {"builtins.globals", 0, 0, call_globals, 0},
    {"builtins.locals", 0, 0, call_locals, 0},
    {"object.__getattribute__", 2, 2, call_own_attribute, 0},
    {"object.__getattr__", 2, 2, call_own_attribute, 0},
    {"mullion.parameters", 1, 1, call_parameters, 0},
    {"mullion.import_module", 1, 1, call_import, 0},
    {"builtins.issubclass", 2, 2, call_issubclass, 0},
    {"builtins.callable", 1, 1, call_callable, 0},
    {"builtins.setattr", 3, 3, call_setattr, 0},
    {"builtins.delattr", 2, 2, call_setattr, 0},
    {"builtins.isinstance", 2, 2, call_isinstance, 0},
    {"builtins.type", 1, 1, call_type, 0},
    {"builtins.getattr", 2, 3, call_getattr, 0},
    {"builtins.hasattr", 2, 2, call_hasattr, 0},
    {"builtins.super", 0, 2, call_super, 0},
    {"object.__setattr__", 3, 3, call_setattr, 1},
    {"mullion.attributes", 1, 2, call_attributes, 0},
    {"mullion.children", 2, 2, call_children, 0},
    {"mullion.holds", 2, 2, call_holds, 0},
    {"mullion.new", 1, 2, call_new, 0},
    {"mullion.is_number", 1, 1, call_has_type, 1 << TYPE_BOOL | 1 << TYPE_INT | 1 << TYPE_FLOAT},
    {"mullion.plain", 1, 1, call_plain, 0},
    {"mullion.is_known", 1, 1, call_has_type, ~(1 << TYPE_UNKNOWN)},
    {"mullion.is_function", 1, 1, call_has_type, 1 << TYPE_FUNCTION},
    {"mullion.is_object", 1, 1, call_has_type, 1 << TYPE_OBJECT},
    {"mullion.is_tuple", 1, 1, call_has_type, 1 << TYPE_TUPLE},
    {"mullion.is_changeable", 1, 1, call_has_type,
     1 << TYPE_LIST | 1 << TYPE_SET | 1 << TYPE_DICT | 1 << TYPE_OBJECT | 1 << TYPE_TENSOR},
    {"mullion.extends", 1, 1, call_extends, 0},
    {"mullion.parameter", 1, 1, call_parameter, 0},
    {"mullion.surely_equal", 2, 2, call_surely_equal, 0},
    {0},
};
