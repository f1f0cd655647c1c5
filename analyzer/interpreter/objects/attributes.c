/* Reading, setting and deleting the attributes of any value. */
#include <string.h>

#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"
#include "analyzer/interpreter/tensors/tensors.h"

static Value missing_parameter(Eval *eval, const char *owner, const char *name) {
    Arena *arena = eval->arena;
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < eval->place.visible_params; i++) {
        suggestion_offer(&suggestion, eval->program->spec->params.items[i].name.text);
    }
    eval_spend(eval, 8 + eval->place.visible_params + strlen(owner));
    const char *full_name = str_format(arena, "%s.%s", owner, name);
    const char *near =
        suggestion.best ? str_format(arena, ", which has `%s`", suggestion.best) : "";
    Unknown unknown = {.name = full_name,
                       .message = str_format(arena, "`%s` has no value", full_name),
                       .help = str_format(arena, "add `%s` under `params`%s", name, near),
                       .under_self = true};
    return value_unknown(arena, unknown);
}

static bool find_bound(Value value, const char *name, Value *found) {
    static const char *const PARTS[] = {"start", "stop", "step"};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        if (str_equal(name, PARTS[i]) && value.type == TYPE_SLICE) {
            *found = value.items->items[i];
            return true;
        }
        if (str_equal(name, PARTS[i])) {
            *found =
                value_int((Sym[]){value.range->start, value.range->stop, value.range->step}[i]);
            return true;
        }
    }
    return false;
}

static bool find_on_function(Eval *eval, Value function, const char *name, Value *found) {
    const Value *own = bindings_find(function.closure->attributes, name);
    *found = own ? *own : value_string(function.closure->node->text);
    return own || str_equal(name, "__name__") || library_method(eval, function, name, found);
}

static bool find_on_class(Eval *eval, Value value, const char *name, Value *found) {
    const ClassBody *body = value.closure->body;
    if (str_equal(name, "__name__")) {
        *found = value_string(body->name);
    } else if (str_equal(name, "__mro__") && !body->has_unknown_base) {
        *found = value_collection(eval->arena, TYPE_TUPLE);
        for (size_t i = 0; i < body->lineage.count; i++) {
            collection_add(eval, *found, value_class(body->lineage.items[i]));
        }
        collection_add(eval, *found, value_symbol("builtins.object"));
    } else if (class_find(eval, value.closure, NULL, name, found)) {
        *found = member_bind(eval, *found, value, value.closure, name);
    } else if (str_lists("__init__ __new__ __setattr__ __getattribute__", name) && !body->builtin) {
        *found = value_symbol(str_format(eval->arena, "builtins.object.%s", name));
    } else {
        return library_method(eval, value, name, found);
    }
    return true;
}

static bool find_on_symbol(Eval *eval, Value symbol, const char *name, Value *found) {
    eval_spend(eval, strlen(symbol.text) / 16);
    if (str_equal(name, "__file__")) {
        *found = (Value){.type = TYPE_STRING, .vague = true, .text = symbol.text};
        return true;
    }
    bool is_named = str_starts_with(symbol.text, "builtins.") && str_equal(name, "__name__");
    *found = is_named ? value_string(strchr(symbol.text, '.') + 1)
                      : library_value(eval, str_format(eval->arena, "%s.%s", symbol.text, name));
    return true;
}

static bool find_by_type(Eval *eval, Value value, const char *name, Value *found) {
    switch (value.type) {
    case TYPE_TENSOR:
        if (str_lists("_strides _offset _contiguous", name)) {
            VEC_PUSH(eval->arena, eval->graph->layout_reads, value.handle->step);
        }
        return tensor_attribute(eval, value, name, found);
    case TYPE_OBJECT:
        return object_find(eval, value, name, found);
    case TYPE_UNKNOWN:
        if (value.unknown->members && str_equal(name, "sort")) {
            *found = value_method(eval->arena, value, name, value_symbol("mullion.sort_members"));
            return true;
        }
        /* A project's own logger is often made by code that is not understood. */
        if (str_lists("debug info warn warning warning_once error critical exception", name)) {
            *found = value_symbol("logging.info");
            return true;
        }
        *found = value.unknown->is_object ? lenient_harmless(eval, value.unknown->name) : value;
        return value.unknown->is_harmless ||
               (value.unknown->under_self && name_parameter(eval, name, found));
    case TYPE_SYMBOL:
        return find_on_symbol(eval, value, name, found);
    case TYPE_MODULE:
        if (str_equal(name, "__dict__")) {
            *found = call_with(eval, library_value(eval, "mullion.Globals"), value);
            return true;
        }
        return namespace_attribute(eval, value.space, name, found);
    case TYPE_SLICE:
    case TYPE_RANGE:
        return find_bound(value, name, found) || library_method(eval, value, name, found);
    case TYPE_FUNCTION:
        return find_on_function(eval, value, name, found);
    case TYPE_CLASS:
        return find_on_class(eval, value, name, found);
    default:
        return library_method(eval, value, name, found);
    }
}

bool attribute_find(Eval *eval, Value value, const char *name, Value *found) {
    if (find_by_type(eval, value, name, found)) {
        return true;
    }
    const Closure *defined = value.type == TYPE_OBJECT ? value.object->of_class : NULL;
    defined = value.type == TYPE_FUNCTION || value.type == TYPE_CLASS ? value.closure : defined;
    if (defined && str_equal(name, "__doc__")) {
        const PyNode *body = defined->node->body;
        bool has_text = body->kind == PY_BLOCK && body->items.items[0]->kind == PY_STRING;
        *found = has_text ? evaluate(eval, body->items.items[0]) : value_none();
        return true;
    }
    *found = (Value){.type = TYPE_STRING, .vague = true, .text = name};
    return value.type >= TYPE_FUNCTION && value.type <= TYPE_MODULE &&
           str_lists("__doc__ __module__ __qualname__", name);
}

static const char *suggest_member(Eval *eval, const Bindings *members, const char *name) {
    Suggestion suggestion = {.typed = name};
    eval_spend(eval, members->count);
    for (size_t i = 0; i < members->count; i++) {
        suggestion_offer(&suggestion, members->items[i].name);
    }
    return suggestion_help(eval->arena, &suggestion);
}

static bool has_all_methods(Value object) {
    const char *builtin = object.object->of_class->body->builtin;
    return !builtin || str_lists("dict list tuple", builtin);
}

/* Of the library's classes, Mullion may lack a member that the real one has. */
static Value missing_on_object(Eval *eval, Value value, const char *name) {
    const Object *object = value.object;
    Value parameter;
    if (name_parameter(eval, name, &parameter)) {
        return parameter;
    }
    if (object_is_complete(eval, value) && !object->of_class->body->has_library_base &&
        has_all_methods(value) && !str_starts_with(name, "__") && !name_is_opaque(eval, name)) {
        eval_raise_as(eval, "AttributeError", "an object of `%s` has no attribute `%s`",
                      object->of_class->body->name, name);
    }
    if (eval->place.trying && object_is_complete(eval, value) && !name_is_opaque(eval, name)) {
        eval_refuse(eval, "test for it with `hasattr`", "Mullion knows no attribute `%s` of `%s`",
                    name, object->of_class->body->name);
    }
    return missing_parameter(eval, object->above ? "super()" : "self", name);
}

Value attribute_of(Eval *eval, Value value, const char *name) {
    Value found;
    if (attribute_find(eval, value, name, &found)) {
        return found;
    }
    if (value.type == TYPE_OBJECT) {
        return missing_on_object(eval, value, name);
    }
    if (value.type == TYPE_UNKNOWN && value.unknown->under_self) {
        return missing_parameter(eval, value.unknown->name, name);
    }
    if (value.type == TYPE_TENSOR) {
        tensor_refuse_step(eval, name, name);
    }
    if (value.type == TYPE_CLASS) {
        eval_refuse(eval, suggest_member(eval, value.closure->attributes, name), "`%s` has no `%s`",
                    value.closure->body->name, name);
    }
    if (value.type == TYPE_MODULE) {
        const ProjectPath *path = value.space->path;
        eval_refuse(eval, NULL, "%s has no `%s`", path->file ? path->file : path->folder, name);
    }
    if (value.type == TYPE_NONE && !str_starts_with(name, "__")) {
        eval_raise_as(eval, "AttributeError", "None has no attribute `%s`", name);
    }
    eval_refuse(eval, NULL, "Mullion knows no attribute `%s` of %s", name,
                value_kind(eval_known(eval, value)));
}

/* The names that code tests a number, a string or a collection for, and that Mullion has all of. */
static bool has_protocol(Value value, const char *name, bool *answer) {
    bool is_sized =
        value.type >= TYPE_STRING && value.type <= TYPE_RANGE && value.type != TYPE_SLICE;
    if (str_lists("__len__ __iter__ __getitem__", name)) {
        *answer = value.type == TYPE_TENSOR ||
                  (is_sized && !(value.type == TYPE_SET && str_equal(name, "__getitem__")));
        return value.type <= TYPE_RANGE || value.type == TYPE_TENSOR;
    }
    *answer = false;
    return value.type <= TYPE_RANGE && value.origin == FROM_PYTHON &&
           (str_lists("shape dtype ndim size to item weight bias", name) ||
            (value.type == TYPE_NONE && !str_starts_with(name, "__")));
}

static bool find_for_test(Eval *eval, Value value, const char *name, Value *found) {
    if (value.type == TYPE_OBJECT && !str_equal(name, "__doc__")) {
        return object_test(eval, value, name, found);
    }
    return attribute_find(eval, value, name, found);
}

bool attribute_test(Eval *eval, Value value, const char *name, Value *found) {
    bool answer = false;
    if (value_is_harmless(value)) {
        eval_known(eval, value);
    }
    if (has_protocol(value, name, &answer)) {
        *found = value_symbol(name);
        return answer;
    }
    if (value.type == TYPE_TENSOR && value.handle->step->numpy &&
        strict_lacks(eval, str_format(eval->arena, "ndarray.%s", name))) {
        return false;
    }
    if (value.type == TYPE_SYMBOL) {
        if (strict_lacks(eval, str_format(eval->arena, "%s.%s", value.text, name))) {
            return false;
        }
        *found = attribute_of(eval, value, name);
        if (found->type != TYPE_SYMBOL || library_knows(eval, found->text)) {
            return true;
        }
    } else if (find_for_test(eval, value, name, found)) {
        return true;
    } else if (value.type == TYPE_OBJECT || value.type == TYPE_UNKNOWN) {
        if (name_parameter(eval, name, found)) {
            return true;
        }
        if (value.type == TYPE_OBJECT && object_is_complete(eval, value) &&
            has_all_methods(value)) {
            return false;
        }
        /* An attribute that the spec does not give may still exist. */
        eval_known(eval, attribute_of(eval, value, name));
    } else if ((!str_starts_with(name, "__") ||
                str_lists("__copy__ __deepcopy__ __wrapped__", name)) &&
               (value.type == TYPE_MODULE || value.type == TYPE_FUNCTION ||
                (value.type == TYPE_CLASS && !value.closure->body->has_unknown_base))) {
        return false;
    }
    eval_unsupported(eval, "this test for an attribute");
}

void attribute_set(Eval *eval, Value owner, const char *name, Value value) {
    eval_commit(eval);
    if (owner.type == TYPE_OBJECT) {
        object_set(eval, owner, name, value);
    } else if (owner.type == TYPE_CLASS && str_equal(name, "__name__")) {
        owner.closure->body->name = string_of(eval, value);
    } else if (owner.type == TYPE_CLASS) {
        class_set(eval, owner.closure, name, value);
    } else if (owner.type == TYPE_FUNCTION) {
        eval_bind(eval, owner.closure->attributes, name, value);
    } else if (owner.type == TYPE_MODULE) {
        namespace_set(eval, owner.space, name, value);
    } else if (owner.type == TYPE_TENSOR && str_equal(name, "data") && value.type == TYPE_TENSOR) {
        tensor_set_data(owner, value);
    } else if (owner.type == TYPE_TENSOR &&
               (str_lists("requires_grad grad", name) || name[0] == '_')) {
        return;
    } else if (!value_is_harmless(owner) && !library_is_setting(owner)) {
        eval_known(eval, owner);
        eval_unsupported(eval, "this assignment");
    }
}

void attribute_delete(Eval *eval, Value owner, const char *name) {
    eval_commit(eval);
    Value ignored;
    if (object_try(eval, owner, "__delattr__", (Value[]){value_string(name)}, 1, &ignored)) {
        return;
    }
    if (owner.type != TYPE_OBJECT || !bindings_remove(owner.object->attributes, name)) {
        eval_unsupported(eval, "deleting this attribute");
    }
}
