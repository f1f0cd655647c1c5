/* Objects, and `self`, whose attributes are the spec's parameters. */
#include <string.h>

#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

Value object_new(Eval *eval, const Closure *of_class) {
    return value_object(eval->arena, (Object){.of_class = of_class,
                                              .attributes = ARENA_NEW(eval->arena, Bindings)});
}

Value object_as(Eval *eval, Value object, const Closure *of_class) {
    Object same = *object.object;
    if (same.of_class && !same.above) {
        return object;
    }
    same.of_class = same.of_class ? same.of_class : of_class;
    same.above = NULL;
    return value_object(eval->arena, same);
}

static bool is_the_specs(const Eval *eval, const Object *object) {
    return object->attributes == eval->self.object->attributes;
}

static bool find_member(Eval *eval, Value object, const char *name, Value *member) {
    return object.type == TYPE_OBJECT && object.object->of_class &&
           class_find(eval, object.object->of_class, NULL, name, member);
}

bool object_has_method(Eval *eval, Value object, const char *name) {
    Value member;
    return find_member(eval, object, name, &member);
}

Value member_bind(Eval *eval, Value member, Value owner, const Closure *of_class,
                  const char *name) {
    /* As in `__getattr__ = dict.get`. */
    bool is_of_a_type = member.type == TYPE_SYMBOL && str_starts_with(member.text, "builtins.") &&
                        strchr(member.text + strlen("builtins."), '.');
    if ((member.type == TYPE_FUNCTION || is_of_a_type) && owner.type == TYPE_OBJECT) {
        return value_method(eval->arena, owner, name, member);
    }
    Value arguments[] = {owner.type == TYPE_OBJECT ? owner : value_none(), value_class(of_class)};
    object_try(eval, member, "__get__", arguments, 2, &member);
    return member;
}

bool object_try(Eval *eval, Value object, const char *name, const Value *values, size_t count,
                Value *result) {
    Value member;
    if (!find_member(eval, object, name, &member)) {
        return false;
    }
    eval_descend(eval);
    member = member_bind(eval, member, object, object.object->of_class, name);
    *result = call_with_all(eval, member, values, count);
    eval->place.depth--;
    return true;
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

/* A value in the class's body says nothing if an `__init__`, which has not run, would replace it.
 */
static bool is_replaced(Eval *eval, const Closure *of_class, Value member, const char *name) {
    AttributeSearch search = {name, false};
    if (member.type == TYPE_FUNCTION || object_has_method(eval, member, "__get__")) {
        return false;
    }
    for (size_t i = 0; i < of_class->body->lineage.count; i++) {
        const Closure *next = of_class->body->lineage.items[i];
        const Value *constructor = bindings_find(next->attributes, "__init__");
        if (constructor && constructor->type == TYPE_FUNCTION) {
            const PyNode *code = constructor->closure->node;
            eval_spend(eval, (code->span.end - code->span.start) / 64);
            py_walk(eval->arena, code, search_for_attribute, &search);
        }
    }
    return search.found;
}

/* What every object has, or has from the built-in type that it extends. */
static bool find_built_in(Eval *eval, Value value, const char *name, Value *found) {
    const Object *object = value.object;
    if (object->plain.type != TYPE_NONE && library_method(eval, object->plain, name, found)) {
        return true;
    }
    if (str_equal(name, "__class__") && object->of_class) {
        *found = value_class(object->of_class);
        return true;
    }
    return library_method(eval, object_as(eval, value, NULL), name, found);
}

typedef struct {
    Value object, name, found;
} Fallback;

static void ask_fallback(Eval *eval, void *context) {
    Fallback *fallback = context;
    object_try(eval, fallback->object, "__getattr__", &fallback->name, 1, &fallback->found);
}

/* False if the question raises AttributeError. */
static bool ask_for(Eval *eval, void (*ask)(Eval *, void *), Value object, const char *name,
                    Value *found) {
    Fallback fallback = {object, value_string(name), value_none()};
    const Raise *raised = exception_catch(eval, ask, &fallback);
    if (raised && !exception_is(eval, raised, "AttributeError")) {
        eval_stop(eval, raised);
    }
    *found = fallback.found;
    return !raised;
}

static bool find_by_fallback(Eval *eval, Value object, const char *name, Value *found) {
    return object_has_method(eval, object, "__getattr__") &&
           ask_for(eval, ask_fallback, object, name, found);
}

/* `super()` in a class method: the attributes are the class's own. */
static bool is_class_view(const Object *object) {
    return object->of_class && object->attributes == object->of_class->attributes;
}

static bool find_above(Eval *eval, Value value, const char *name, Value *found) {
    const Object *object = value.object;
    const Closure *start = object->of_class ? object->of_class : object->above;
    Value owner = is_class_view(object) ? value_class(start) : object_as(eval, value, start);
    if (owner.type == TYPE_OBJECT && str_equal(name, "__init__") && !is_the_specs(eval, object)) {
        class_before_init(eval, owner, object->above);
    }
    if (class_find(eval, start, object->above, name, found)) {
        *found = member_bind(eval, *found, owner, start, name);
        return true;
    }
    if (str_equal(name, "__new__") || str_equal(name, "__init_subclass__")) {
        const char *base = start->body->builtin ? start->body->builtin : "object";
        *found = value_symbol(str_format(eval->arena, "builtins.%s.%s", base, name));
        return true;
    }
    return owner.type == TYPE_OBJECT &&
           (find_built_in(eval, owner, name, found) || name_parameter(eval, name, found));
}

/* Without asking `__getattr__`. */
bool object_find_own(Eval *eval, Value value, const char *name, Value *found) {
    const Object *object = value.object;
    if (object->above) {
        return find_above(eval, value, name, found);
    }
    eval_spend(eval, object->attributes->count / 16);
    const Value *own = bindings_find(object->attributes, name);
    if (own) {
        *found = *own;
        return true;
    }
    if (is_the_specs(eval, object) && name_parameter(eval, name, found)) {
        return true;
    }
    if (find_member(eval, value, name, found) &&
        !(is_the_specs(eval, object) && is_replaced(eval, object->of_class, *found, name))) {
        *found = member_bind(eval, *found, value, object->of_class, name);
        return true;
    }
    return find_built_in(eval, value, name, found);
}

static void ask_descriptor(Eval *eval, void *context) {
    Fallback *asked = context;
    object_find_own(eval, asked->object, asked->name.text, &asked->found);
}

static bool may_fall_back(const Eval *eval, Value value) {
    return !value.object->above && !is_the_specs(eval, value.object);
}

bool object_test(Eval *eval, Value value, const char *name, Value *found) {
    bool may_raise = may_fall_back(eval, value) && find_member(eval, value, name, found) &&
                     found->type == TYPE_OBJECT;
    bool is_own = may_raise ? ask_for(eval, ask_descriptor, value, name, found)
                            : object_find_own(eval, value, name, found);
    return is_own || (may_fall_back(eval, value) && find_by_fallback(eval, value, name, found));
}

bool object_find(Eval *eval, Value value, const char *name, Value *found) {
    if (!bindings_find(value.object->attributes, name) &&
        object_has_method(eval, value, "__getattr__")) {
        return object_test(eval, value, name, found);
    }
    return object_find_own(eval, value, name, found);
}

bool object_is_complete(const Eval *eval, Value object) {
    return !is_the_specs(eval, object.object) && !object.object->of_class->body->has_unknown_base;
}

static bool sets_attributes(Value object) {
    return object.object->of_class && object.object->of_class->body->sets_attributes;
}

void object_store(Eval *eval, Value object, const char *name, Value value) {
    Value member;
    eval_commit(eval);
    if (!sets_attributes(object) || !find_member(eval, object, name, &member) ||
        !object_try(eval, member, "__set__", (Value[]){object, value}, 2, &member)) {
        eval_bind(eval, object.object->attributes, name, value);
    }
}

void object_set(Eval *eval, Value object, const char *name, Value value) {
    Value ignored;
    if (!sets_attributes(object) ||
        !object_try(eval, object, "__setattr__", (Value[]){value_string(name), value}, 2,
                    &ignored)) {
        object_store(eval, object, name, value);
    }
}

Sym object_truth(Eval *eval, Value object) {
    Value answer;
    if (object_try(eval, object, "__bool__", NULL, 0, &answer) ||
        object_try(eval, object, "__len__", NULL, 0, &answer)) {
        return sym_ne_int(integer_of(eval, answer), 0);
    }
    return object.object->plain.type == TYPE_NONE ? sym_bool(eval->pool, true)
                                                  : truth_of(eval, object.object->plain);
}

/* A base that is not known is taken for a kind of `nn.Module`. */
Value object_call(Eval *eval, Value object, CallArguments arguments) {
    Value method;
    if (find_member(eval, object, "__call__", &method)) {
        method = member_bind(eval, method, object, object.object->of_class, "__call__");
    } else if (object_is_complete(eval, object)) {
        eval_mismatch(eval, object, "something to call");
    } else {
        method = attribute_of(eval, object, "forward");
    }
    eval_descend(eval);
    Value result = call_value(eval, method, arguments);
    eval->place.depth--;
    return result;
}

static Value seen_from(Eval *eval, Value owner, const Closure *of_class) {
    if (owner.type == TYPE_CLASS) {
        return value_object(eval->arena, (Object){owner.closure, owner.closure->attributes,
                                                  of_class, value_none()});
    }
    Object above = *owner.object;
    above.above = of_class;
    return value_object(eval->arena, above);
}

static bool has_members(Value value) {
    return value.type == TYPE_OBJECT || value.type == TYPE_CLASS;
}

Value object_super(Eval *eval, const Value *values, size_t count) {
    if (count == 2 && values[0].type == TYPE_CLASS && has_members(values[1])) {
        return seen_from(eval, values[1], values[0].closure);
    }
    for (const Env *env = eval->place.env; count == 0 && env->parent; env = env->parent) {
        const Value *self = env->variables.count > 0 ? &env->variables.items[0].value : NULL;
        if (env->parent->owner && self && has_members(*self)) {
            return seen_from(eval, *self, env->parent->owner);
        }
    }
    eval_unsupported(eval, count ? "`super` with these arguments" : "`super()` outside a method");
}
