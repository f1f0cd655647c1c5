#include "analyzer/interpreter/value.h"

Value value_none(void) {
    return (Value){.type = TYPE_NONE};
}

Value value_bool(Sym condition) {
    return (Value){.type = TYPE_BOOL, .sym = condition};
}

Value value_int(Sym integer) {
    return (Value){.type = TYPE_INT, .sym = integer};
}

Value value_string(const char *text) {
    return (Value){.type = TYPE_STRING, .text = text};
}

Value value_symbol(const char *full_name) {
    return (Value){.type = TYPE_SYMBOL, .text = full_name};
}

Value value_class(const Closure *of_class) {
    return (Value){.type = TYPE_CLASS, .closure = of_class};
}

Value value_plain(Value value) {
    bool extends = value.type == TYPE_OBJECT && value.object->plain.type != TYPE_NONE;
    return value_refreshed(extends ? value.object->plain : value);
}

bool value_has_items(Value value) {
    return (value.type >= TYPE_TUPLE && value.type <= TYPE_SLICE) || value.type == TYPE_SERIES;
}

Value value_refreshed(Value value) {
    if (value.type == TYPE_SERIES) {
        value.type = (Type)value.series_type;
    }
    if (value_has_items(value) && value.items->has_family) {
        value.series_type = (uint8_t)value.type;
        value.type = TYPE_SERIES;
    }
    return value;
}

Value value_tensor(Arena *arena, const Step *step) {
    Handle *handle = ARENA_NEW(arena, Handle);
    *handle = (Handle){.step = step, .next_alias = handle};
    return (Value){.type = TYPE_TENSOR, .handle = handle};
}

Value value_method(Arena *arena, Value receiver, const char *name, Value function) {
    Method method = {receiver, name, function};
    return (Value){.type = TYPE_METHOD, .method = arena_copy(arena, &method, sizeof method)};
}

Value value_object(Arena *arena, Object object) {
    return (Value){.type = TYPE_OBJECT, .object = arena_copy(arena, &object, sizeof object)};
}

Value value_unknown(Arena *arena, Unknown unknown) {
    return (Value){.type = TYPE_UNKNOWN, .unknown = arena_copy(arena, &unknown, sizeof unknown)};
}

Value value_collection(Arena *arena, Type type) {
    return (Value){.type = type, .items = ARENA_NEW(arena, Items)};
}

bool value_is_whole(Value value) {
    return value.type == TYPE_INT || value.type == TYPE_BOOL;
}

bool value_is_number(Value value) {
    return value_is_whole(value) || value.type == TYPE_FLOAT;
}

bool value_is_sequence(Value value) {
    return value.type == TYPE_TUPLE || value.type == TYPE_LIST;
}

bool value_is_callable(Value value) {
    return value.type >= TYPE_SYMBOL && value.type <= TYPE_OBJECT;
}

bool value_is_harmless(Value value) {
    return value.type == TYPE_UNKNOWN && value.unknown->is_harmless;
}

bool value_is_not_implemented(Value value) {
    return value.type == TYPE_SYMBOL && str_equal(value.text, "builtins.NotImplemented");
}

const char *value_kind(Value value) {
    static const char *const KINDS[] = {
        [TYPE_NONE] = "None",
        [TYPE_BOOL] = "a bool",
        [TYPE_INT] = "an int",
        [TYPE_FLOAT] = "a float",
        [TYPE_STRING] = "a string",
        [TYPE_TUPLE] = "a tuple",
        [TYPE_LIST] = "a list",
        [TYPE_RANGE] = "a range",
        [TYPE_SET] = "a set",
        [TYPE_ITERATOR] = "an iterator",
        [TYPE_DICT] = "a dict",
        [TYPE_SLICE] = "a slice",
        [TYPE_ELLIPSIS] = "an ellipsis",
        [TYPE_TENSOR] = "a tensor",
        [TYPE_DTYPE] = "a dtype",
        [TYPE_SYMBOL] = "a name from a library",
        [TYPE_FUNCTION] = "a function",
        [TYPE_METHOD] = "a method",
        [TYPE_CLASS] = "a class",
        [TYPE_OBJECT] = "an object",
        [TYPE_SERIES] = "a list whose length depends on the sizes",
        [TYPE_FAMILY] = "the items that a loop has made",
        [TYPE_MODULE] = "a module",
        [TYPE_UNKNOWN] = "an unknown value",
    };
    return KINDS[value.type];
}

Value *bindings_find(const Bindings *bindings, const char *name) {
    for (size_t i = 0; i < bindings->count; i++) {
        const char *bound = bindings->items[i].name;
        if (bound[0] == name[0] && str_equal(bound, name)) {
            return &bindings->items[i].value;
        }
    }
    return NULL;
}

void holding_changed(Holding *holding) {
    for (; holding && holding->bytes; holding = holding->parent) {
        holding->bytes = NULL;
    }
}

bool bindings_remove(Bindings *bindings, const char *name) {
    holding_changed(bindings->holding);
    size_t kept = 0;
    for (size_t i = 0; i < bindings->count; i++) {
        if (!str_equal(bindings->items[i].name, name)) {
            bindings->items[kept++] = bindings->items[i];
        }
    }
    bool removed = kept < bindings->count;
    bindings->count = kept;
    return removed;
}
