/* Attributes, classes, and `self`, whose attributes are the spec's parameters. */
#include <string.h>

#include "analyzer/trace/eval.h"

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

typedef struct {
    Value value;
    const PyNode *statement; /* that defines it */
} Member;

static const PyNode *last_binding(Eval *eval, const PyNode *body, const char *name) {
    eval_spend(eval, body->items.count / 8);
    for (size_t i = body->items.count; i-- > 0;) {
        const PyNode *statement = body->items.items[i];
        if (statement_binds(statement, name) &&
            !(statement->kind == PY_FUNCTION && function_has_decorator(statement, "setter"))) {
            return statement;
        }
    }
    return NULL;
}

static bool find_member(Eval *eval, const Closure *of_class, bool bases_only, const char *name,
                        Member *member);

static bool find_in_bases(Eval *eval, const Closure *of_class, const char *name, Member *member) {
    const PyNodes *bases = &of_class->node->items;
    for (size_t i = 0; i < bases->count; i++) {
        bool is_name = py_dotted_name(eval->arena, bases->items[i]) != NULL;
        Value base = is_name ? evaluate(eval, bases->items[i]) : value_none();
        if (base.type == TYPE_CLASS && base.closure != of_class &&
            find_member(eval, base.closure, false, name, member)) {
            return true;
        }
    }
    return false;
}

/* A class's body is not run: a member's statement is, when the member is first asked for. */
static bool find_member(Eval *eval, const Closure *of_class, bool bases_only, const char *name,
                        Member *member) {
    Place outer = closure_enter(eval, of_class);
    eval_descend(eval);
    member->statement = bases_only ? NULL : last_binding(eval, of_class->node->body, name);
    bool found = member->statement != NULL;
    if (found) {
        Bindings *members = &of_class->env->variables;
        if (!bindings_find(members, name)) {
            execute_body(eval, member->statement, &member->value);
        }
        const Value *value = bindings_find(members, name);
        member->value = value ? *value : value_none();
    } else {
        found = find_in_bases(eval, of_class, name, member);
    }
    eval->place = outer;
    return found;
}

static Value bind_member(Eval *eval, Member member, Value object, const Closure *of_class) {
    const PyNode *function = member.statement;
    if (function->kind != PY_FUNCTION || function_has_decorator(function, "staticmethod")) {
        return member.value;
    }
    if (function_has_decorator(function, "classmethod")) {
        object = (Value){.type = TYPE_CLASS, .closure = of_class};
    } else if (object.type != TYPE_OBJECT) {
        return member.value;
    } else if (function_has_decorator(function, "property") ||
               function_has_decorator(function, "cached_property")) {
        return call_with(eval, member.value, object);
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
    if (member->kind == PY_ASSIGN && find_member(eval, of_class, false, "__init__", &constructor)) {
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
    const Closure *start = object->above ? object->above : object->of_class;
    Member member;
    if (start && find_member(eval, start, object->above != NULL, name, &member) &&
        !(is_the_specs && is_replaced(eval, start, member.statement, name))) {
        *found = bind_member(eval, member, object_as(eval, value, NULL), object->of_class);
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
        if (value.type == TYPE_CLASS && find_member(eval, value.closure, false, name, &member)) {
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

/* A dataclass's annotated names are its `__init__`'s parameters. Defaults stay in the class. */
static void fill_fields(Eval *eval, const PyNode *body, Value object, Arguments arguments) {
    size_t used = 0;
    for (size_t i = 0, position = 0; i < body->items.count; i++) {
        const PyNode *field = body->items.items[i];
        if ((field->kind != PY_ASSIGN && field->kind != PY_PASS) || !field->test ||
            field->left->kind != PY_NAME) {
            continue;
        }
        eval_spend(eval, 1 + arguments.count);
        for (size_t k = 0; k < arguments.count; k++) {
            const char *keyword = arguments.items[k].keyword;
            if (keyword ? str_equal(keyword, field->left->text) : k == position) {
                eval_bind(eval, object.object->attributes, field->left->text,
                          arguments.items[k].value);
                used++;
            }
        }
        position++;
    }
    if (used != arguments.count || used != object.object->attributes->count) {
        eval_refuse(eval, NULL, "these arguments do not match the fields of the dataclass");
    }
}

Value object_construct(Eval *eval, const Closure *of_class, Arguments arguments) {
    Value object = object_new(eval, of_class);
    const PyNode *node = of_class->node;
    const char *initializer = "__init__";
    if (function_has_decorator(node, "dataclass") && node->items.count == 0) {
        fill_fields(eval, node->body, object, arguments);
        initializer = "__post_init__";
        arguments = (Arguments){0};
    }
    Member constructor;
    if (find_member(eval, of_class, false, initializer, &constructor)) {
        bool outer = eval->place.constructing;
        eval->place.constructing = true;
        call_value(eval, constructor.value, arguments_with(eval, arguments, 0, object));
        eval->place.constructing = outer;
    } else if (arguments.count > 0) {
        eval_unsupported(eval, "making an object of a class that has no `__init__`");
    }
    return object;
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

Value object_super(Eval *eval) {
    for (const Env *env = eval->place.env; env->parent; env = env->parent) {
        const Value *self = env->variables.count > 0 ? &env->variables.items[0].value : NULL;
        if (env->parent->owner && self && self->type == TYPE_OBJECT) {
            Object above = *self->object;
            above.above = env->parent->owner;
            return boxed(eval, above);
        }
    }
    eval_unsupported(eval, "`super()` outside a method");
}
