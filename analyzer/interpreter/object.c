/* Attributes, objects, and `self`, whose attributes are the spec's parameters. */
#include <string.h>

#include "analyzer/interpreter/eval.h"

static Value boxed(Eval *eval, Object object) {
    return (Value){.type = TYPE_OBJECT, .object = arena_copy(eval->arena, &object, sizeof object)};
}

Value object_new(Eval *eval, const Closure *of_class) {
    return boxed(eval, (Object){of_class, ARENA_NEW(eval->arena, Bindings), NULL});
}

Value object_as(Eval *eval, Value object, const Closure *of_class) {
    const Closure *own = object.object->of_class;
    return boxed(eval, (Object){own ? own : of_class, object.object->attributes, NULL});
}

static bool find_member(Eval *eval, const Closure *of_class, const char *name, Member *member) {
    return of_class && class_find(eval, of_class, (MemberQuery){.name = name}, member);
}

/* The `def` or lambda that the member is, also under a second name; else NULL. */
static const PyNode *function_of(Member member) {
    if (member.statement->kind == PY_FUNCTION) {
        return member.statement;
    }
    bool is_written = member.value.type == TYPE_FUNCTION && !member.value.closure->env->in_library;
    return is_written ? member.value.closure->node : NULL;
}

static Value bind_member(Eval *eval, Member member, Value object, const Closure *of_class) {
    const PyNode *function = function_of(member);
    if (!function || function_has_decorator(function, "staticmethod")) {
        return member.value;
    }
    if (function_has_decorator(function, "classmethod")) {
        object = (Value){.type = TYPE_CLASS, .closure = of_class};
    } else if (object.type != TYPE_OBJECT) {
        return member.value;
    } else if (function_has_decorator(function, "property")) {
        return call_with(eval, member.value, object);
    } else if (function_has_decorator(function, "cached_property")) {
        Value value = call_with(eval, member.value, object);
        eval_bind(eval, object.object->attributes, function->text, value);
        return value;
    }
    return value_method(eval->arena, object, function->text, member.value);
}

typedef struct {
    const char *name;
    bool found;
} AttributeSearch;

static bool search_for_attribute(void *context, const PyNode *node) {
    AttributeSearch *search = context;
    search->found |= statement_binds_attribute(node, search->name);
    return node->kind >= PY_MODULE;
}

/* A value in the class's body says nothing if `__init__`, which has not run, would replace it. */
static bool is_replaced(Eval *eval, const Closure *of_class, const PyNode *member,
                        const char *name) {
    AttributeSearch search = {name, false};
    Member constructor;
    if (member->kind != PY_FUNCTION && find_member(eval, of_class, "__init__", &constructor)) {
        eval_spend(eval,
                   (constructor.statement->span.end - constructor.statement->span.start) / 64);
        py_walk(eval->arena, constructor.statement, search_for_attribute, &search);
    }
    return search.found;
}

static bool find_on_object(Eval *eval, Value value, const char *name, Value *found) {
    const Object *object = value.object;
    const Value *own = bindings_find(object->attributes, name);
    if (own && !object->above) {
        *found = *own;
        return true;
    }
    bool is_the_specs = object->attributes == eval->self.object->attributes;
    if (is_the_specs && !object->above && name_parameter(eval, name, found)) {
        return true;
    }
    const Closure *start = object->of_class ? object->of_class : object->above;
    Member member;
    if (start && class_find(eval, start, (MemberQuery){name, object->above, false}, &member) &&
        !(is_the_specs && is_replaced(eval, start, member.statement, name))) {
        *found = bind_member(eval, member, object_as(eval, value, NULL), start);
        return true;
    }
    if (object->above && str_equal(name, "__init__")) {
        *found = value_symbol("mullion.ignore");
        return true;
    }
    return name_parameter(eval, name, found);
}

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

static bool find_on_slice(Value slice, const char *name, Value *found) {
    static const char *const PARTS[] = {"start", "stop", "step"};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        if (str_equal(name, PARTS[i])) {
            *found = slice.items->items[i];
            return true;
        }
    }
    return false;
}

bool attribute_find(Eval *eval, Value value, const char *name, Value *found) {
    Member member;
    switch (value.type) {
    case TYPE_TENSOR:
        if (str_lists("_strides _offset _contiguous", name)) {
            VEC_PUSH(eval->arena, eval->graph->layout_reads, value.handle->step);
        }
        return tensor_attribute(eval, value, name, found);
    case TYPE_OBJECT:
        return find_on_object(eval, value, name, found);
    case TYPE_UNKNOWN:
        return value.unknown->under_self && name_parameter(eval, name, found);
    case TYPE_SYMBOL:
        eval_spend(eval, strlen(value.text) / 16);
        *found = name_imported(eval, str_format(eval->arena, "%s.%s", value.text, name));
        return true;
    case TYPE_SLICE:
        return find_on_slice(value, name, found);
    case TYPE_FUNCTION:
    case TYPE_CLASS:
        if (value.type == TYPE_CLASS && find_member(eval, value.closure, name, &member)) {
            *found = bind_member(eval, member, value, value.closure);
            return true;
        }
        *found = value_string(value.closure->node->text);
        return str_equal(name, "__name__");
    default:
        return library_method(eval, value, name, found);
    }
}

static const char *suggest_member(Eval *eval, const Closure *of_class, const char *name) {
    Suggestion suggestion = {.typed = name};
    const PyNodes *statements = &of_class->node->body->items;
    for (size_t i = 0; i < statements->count; i++) {
        if (statements->items[i]->kind == PY_FUNCTION) {
            suggestion_offer(&suggestion, statements->items[i]->text);
        }
    }
    return suggestion_help(eval->arena, &suggestion);
}

Value attribute_of(Eval *eval, Value value, const char *name) {
    Value found;
    if (attribute_find(eval, value, name, &found)) {
        return found;
    }
    if (value.type == TYPE_OBJECT) {
        return missing_parameter(eval, value.object->above ? "super()" : "self", name);
    }
    if (value.type == TYPE_UNKNOWN && value.unknown->under_self) {
        return missing_parameter(eval, value.unknown->name, name);
    }
    if (value.type == TYPE_TENSOR) {
        tensor_refuse_step(eval, name, name);
    }
    if (value.type == TYPE_CLASS) {
        eval_refuse(eval, suggest_member(eval, value.closure, name), "`%s` has no `%s`",
                    value.closure->node->text, name);
    }
    eval_refuse(eval, NULL, "Mullion knows no attribute `%s` of %s", name,
                value_kind(eval_known(eval, value)));
}

bool object_has_method(Eval *eval, Value object, const char *name) {
    Member member;
    return object.type == TYPE_OBJECT && find_member(eval, object.object->of_class, name, &member);
}

void object_set(Eval *eval, Value object, const char *name, Value value) {
    const Closure *of_class = object.object->of_class;
    Member setter;
    if (object_has_method(eval, object, "__setattr__")) {
        eval_unsupported(eval, "`__setattr__`");
    }
    if (of_class && class_find(eval, of_class, (MemberQuery){name, NULL, true}, &setter)) {
        call_with(eval, value_method(eval->arena, object, name, setter.value), value);
    } else {
        eval_bind(eval, object.object->attributes, name, value);
    }
}

Sym object_truth(Eval *eval, Value object) {
    const char *name = object_has_method(eval, object, "__bool__") ? "__bool__" : "__len__";
    if (!object_has_method(eval, object, name)) {
        return sym_bool(eval->pool, true);
    }
    Value answer = call_value(eval, attribute_of(eval, object, name), (Arguments){0});
    return sym_ne_int(integer_of(eval, answer), 0);
}

Value object_call(Eval *eval, Value object, Arguments arguments) {
    Value method;
    if (!attribute_find(eval, object, "__call__", &method)) {
        method = attribute_of(eval, object, "forward");
    }
    eval_descend(eval);
    Value result = call_value(eval, method, arguments);
    eval->place.depth--;
    return result;
}

static Value seen_from(Eval *eval, Value object, const Closure *of_class) {
    Object above = *object.object;
    above.above = of_class;
    return boxed(eval, above);
}

Value object_super(Eval *eval, const Value *values, size_t count) {
    if (count == 2 && values[0].type == TYPE_CLASS && values[1].type == TYPE_OBJECT) {
        return seen_from(eval, values[1], values[0].closure);
    }
    for (const Env *env = eval->place.env; count == 0 && env->parent; env = env->parent) {
        const Value *self = env->variables.count > 0 ? &env->variables.items[0].value : NULL;
        if (env->parent->owner && self && self->type == TYPE_OBJECT) {
            return seen_from(eval, *self, env->parent->owner);
        }
    }
    eval_unsupported(eval, count ? "`super` with these arguments" : "`super()` outside a method");
}
