/* Classes: running their bodies, the order of their bases, and making their objects. */
#include <string.h>

#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

static bool comes_later_in_any(const Classes *lists, size_t count, const Closure *wanted) {
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 1; k < lists[i].count; k++) {
            if (lists[i].items[k] == wanted) {
                return true;
            }
        }
    }
    return false;
}

/* Python's C3 merge: takes the first head that must not wait for another class. NULL at the end. */
static const Closure *take_head(Eval *eval, Classes *lists, size_t count) {
    const Closure *head = NULL;
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        left += lists[i].count;
    }
    for (size_t i = 0; i < count && !head; i++) {
        eval_spend(eval, 1 + left / 16);
        if (lists[i].count > 0 && !comes_later_in_any(lists, count, lists[i].items[0])) {
            head = lists[i].items[0];
        }
    }
    if (!head && left > 0) {
        eval_refuse(eval, NULL, "the bases of this class have no consistent order");
    }
    for (size_t i = 0; i < count; i++) {
        if (lists[i].count > 0 && lists[i].items[0] == head) {
            lists[i].items++;
            lists[i].count--;
        }
    }
    return head;
}

static Closure *class_new(Eval *eval, const PyNode *node, const char *name) {
    Closure *of_class = ARENA_NEW(eval->arena, Closure);
    *of_class = (Closure){.node = node, .env = eval->place.env};
    of_class->attributes = ARENA_NEW(eval->arena, Bindings);
    of_class->body = ARENA_NEW(eval->arena, ClassBody);
    of_class->body->name = name;
    return of_class;
}

/* NULL for one that has no bearing on the class's members, or is a built-in type. */
static const Closure *base_class(Eval *eval, ClassBody *body, const PyNode *written) {
    const char *text = span_text(eval->arena, written->span);
    Value base = evaluate_or_defer(eval, written, text);
    if (base.type == TYPE_CLASS) {
        return base.closure;
    }
    const char *name = base.type == TYPE_SYMBOL ? base.text : "";
    if (str_lists("builtins.dict builtins.list builtins.tuple builtins.set builtins.str "
                  "builtins.int builtins.float",
                  name)) {
        body->builtin = strchr(name, '.') + 1;
        return NULL;
    }
    if (str_lists("builtins.object abc.ABC typing.Generic typing.Protocol", name)) {
        return NULL;
    }
    Closure *unknown = class_new(eval, NULL, text);
    unknown->body->has_unknown_base = true;
    VEC_PUSH(eval->arena, unknown->body->lineage, unknown);
    if (str_starts_with(name, "torch.nn.")) {
        unknown->body->has_library_base = true;
        VEC_PUSH(eval->arena, unknown->body->lineage,
                 library_value(eval, "torch.nn.Module").closure);
    }
    return unknown;
}

static void inherit(Eval *eval, const Closure *of_class) {
    ClassBody *body = of_class->body;
    const PyNodes *written = &of_class->node->items;
    Classes *lists = ARENA_ARRAY(eval->arena, Classes, written->count + 1);
    Classes bases = {0};
    for (size_t i = 0; i < written->count; i++) {
        const PyNode *node = written->items[i];
        if (node->kind == PY_KEYWORD && str_equal(node->text, "metaclass")) {
            body->has_metaclass = !node->left->text || !str_equal(node->left->text, "ABCMeta");
        }
        const Closure *base = node->kind == PY_KEYWORD ? NULL : base_class(eval, body, node);
        if (base) {
            lists[bases.count] = base->body->lineage;
            VEC_PUSH(eval->arena, bases, base);
            body->builtin = body->builtin ? body->builtin : base->body->builtin;
            body->has_unknown_base |= base->body->has_unknown_base;
            body->has_library_base |= base->body->has_library_base;
            body->has_metaclass |= base->body->has_metaclass;
            body->sets_attributes |= base->body->sets_attributes;
        }
    }
    lists[bases.count] = bases;
    for (const Closure *next = of_class; next; next = take_head(eval, lists, bases.count + 1)) {
        VEC_PUSH(eval->arena, body->lineage, next);
    }
}

/* Each annotation is kept as its text, which is enough to tell a field from a `ClassVar`. */
static void note_annotations(Eval *eval, const Closure *of_class) {
    Value annotations = value_collection(eval->arena, TYPE_DICT);
    const PyNodes *statements = &of_class->node->body->items;
    for (size_t i = 0; i < statements->count; i++) {
        const PyNode *node = statements->items[i];
        if ((node->kind == PY_ASSIGN || node->kind == PY_PASS) && node->test &&
            node->left->kind == PY_NAME) {
            Value text = value_string(span_text(eval->arena, node->test->span));
            collection_set(eval, annotations, value_string(node->left->text), &text);
        }
    }
    if (annotations.items->count > 0) {
        eval_bind(eval, of_class->attributes, "__annotations__", annotations);
    }
}

static void note_member(Eval *eval, const Closure *of_class, const char *name, Value value) {
    of_class->body->sets_attributes |=
        str_equal(name, "__setattr__") || object_has_method(eval, value, "__set__");
}

void class_set(Eval *eval, const Closure *of_class, const char *name, Value value) {
    note_member(eval, of_class, name, value);
    eval_bind(eval, of_class->attributes, name, value);
}

static void run_body(Eval *eval, Closure *of_class) {
    Env *outer = eval->place.env;
    Env *scope = env_inside(eval, outer);
    scope->owner = of_class;
    scope->code = of_class->node;
    scope->lenient = !scope->in_library;
    of_class->attributes = &scope->variables;
    eval->place.env = scope;
    Value ignored;
    execute_body(eval, of_class->node->body, &ignored);
    eval->place.env = outer;
    for (size_t i = 0; i < scope->variables.count; i++) {
        Binding member = scope->variables.items[i];
        note_member(eval, of_class, member.name, member.value);
        Value owner_and_name[] = {value_class(of_class), value_string(member.name)};
        object_try(eval, member.value, "__set_name__", owner_and_name, 2, &ignored);
    }
    if (!scope->in_library) {
        note_annotations(eval, of_class);
    }
}

static void tell_bases(Eval *eval, const Closure *of_class) {
    Value hook;
    if (!class_find(eval, of_class, of_class, "__init_subclass__", &hook) ||
        hook.type == TYPE_UNKNOWN) {
        return;
    }
    CallArguments arguments = {0};
    for (size_t i = 0; i < of_class->node->items.count; i++) {
        const PyNode *node = of_class->node->items.items[i];
        if (node->kind == PY_KEYWORD && !str_equal(node->text, "metaclass")) {
            VEC_PUSH(eval->arena, arguments, {evaluate(eval, node->left), node->text, node->span});
        }
    }
    hook = hook.type == TYPE_OBJECT ? attribute_of(eval, hook, "__func__") : hook;
    call_value(eval, hook, arguments_with(eval, arguments, 0, value_class(of_class)));
}

Value class_define(Eval *eval, const PyNode *node) {
    Closure *of_class = class_new(eval, node, node->text);
    of_class->body->has_library_base = eval->place.env->in_library;
    inherit(eval, of_class);
    run_body(eval, of_class);
    tell_bases(eval, of_class);
    return value_class(of_class);
}

/* What a base that is not known may have replaced, or what a metaclass may have changed. */
static Value doubtful_member(Eval *eval, const Closure *doubt, const char *name) {
    Unknown unknown = {.name = name};
    if (doubt->node) {
        unknown.message = str_format(eval->arena,
                                     "`%s.%s` depends on a metaclass, which Mullion "
                                     "does not follow",
                                     doubt->body->name, name);
    } else {
        unknown.message = str_format(eval->arena,
                                     "the base class `%s` is not known, and may have "
                                     "its own `%s`",
                                     doubt->body->name, name);
        unknown.help = "list the file that defines it under `python:`";
    }
    return value_unknown(eval->arena, unknown);
}

bool class_find(Eval *eval, const Closure *of_class, const Closure *after, const char *name,
                Value *member) {
    const Classes *lineage = &of_class->body->lineage;
    const Closure *unknown = NULL;
    bool has_begun = !after;
    for (size_t i = 0; i < lineage->count; i++) {
        const Closure *next = lineage->items[i];
        eval_spend(eval, next->attributes->count / 32);
        const Value *found = has_begun ? bindings_find(next->attributes, name) : NULL;
        if (found && unknown && !next->env->in_library) {
            *member = doubtful_member(eval, unknown, name);
        } else if (found && of_class->body->has_metaclass && found->type < TYPE_FUNCTION) {
            *member = doubtful_member(eval, of_class, name);
        } else if (found) {
            *member = *found;
        }
        if (found) {
            return true;
        }
        unknown = has_begun && !next->node ? next : unknown;
        has_begun |= next == after;
    }
    return !has_begun && class_find(eval, after, after, name, member);
}

Value class_members(Eval *eval, Value type) {
    Value members;
    if (!attribute_find(eval, type, "_members", &members) || members.type != TYPE_LIST) {
        eval_mismatch(eval, type, "a sequence");
    }
    return members;
}

static void doubt_values(Eval *eval, Value object, const Bindings *values, const Closure *unknown) {
    for (size_t i = 0; i < values->count; i++) {
        Binding given = values->items[i];
        if (given.value.type < TYPE_SYMBOL && !str_starts_with(given.name, "__")) {
            if (!name_parameter(eval, given.name, &given.value)) {
                given.value = doubtful_member(eval, unknown, given.name);
            }
            eval_bind(eval, object.object->attributes, given.name, given.value);
        }
    }
}

void class_before_init(Eval *eval, Value object, const Closure *after) {
    const Classes *lineage = &object.object->of_class->body->lineage;
    const Closure *next = NULL;
    bool has_begun = !after;
    for (size_t i = 0; i < lineage->count && !next; i++) {
        const Closure *base = lineage->items[i];
        next =
            has_begun && (!base->node || bindings_find(base->attributes, "__init__")) ? base : NULL;
        has_begun |= base == after;
    }
    for (size_t i = 0; next && !next->node && i <= lineage->count; i++) {
        const Closure *owner = i < lineage->count ? lineage->items[i] : NULL;
        if (!owner || !owner->env->in_library) {
            doubt_values(eval, object, owner ? owner->attributes : object.object->attributes, next);
        }
    }
}

static Value allocate(Eval *eval, const Closure *of_class, CallArguments arguments) {
    Value maker;
    if (class_find(eval, of_class, NULL, "__new__", &maker)) {
        maker = member_bind(eval, maker, value_class(of_class), of_class, "__new__");
    } else if (of_class->body->builtin) {
        maker =
            value_symbol(str_format(eval->arena, "builtins.%s.__new__", of_class->body->builtin));
    } else {
        return object_new(eval, of_class);
    }
    return call_value(eval, maker, arguments_with(eval, arguments, 0, value_class(of_class)));
}

static Value construct(Eval *eval, const Closure *of_class, CallArguments arguments) {
    Value member;
    if (of_class->body->has_metaclass) {
        eval_unsupported(eval, "making an object of a class that has a metaclass");
    }
    if (!of_class->env->in_library &&
        (class_find(eval, of_class, NULL, "__getattribute__", &member) ||
         class_find(eval, of_class, NULL, "__del__", &member))) {
        eval_unsupported(eval, "a class with `__getattribute__` or `__del__`");
    }
    Value object = allocate(eval, of_class, arguments);
    if (object.type != TYPE_OBJECT || !is_instance(eval, object, value_class(of_class))) {
        return object;
    }
    class_before_init(eval, object, NULL);
    if (class_find(eval, of_class, NULL, "__init__", &member)) {
        bool outer = eval->place.constructing;
        eval->place.constructing = true;
        call_value(eval, member, arguments_with(eval, arguments, 0, object));
        eval->place.constructing = outer;
    } else if (of_class->body->builtin &&
               library_method(eval, value_plain(object), "__init__", &member)) {
        call_value(eval, member, arguments);
    } else if (arguments.count > 0 && !of_class->body->builtin &&
               !class_find(eval, of_class, NULL, "__new__", &member)) {
        eval_unsupported(eval, "making an object of a class that has no `__init__`");
    }
    return object;
}

Value class_construct(Eval *eval, const Closure *of_class, CallArguments arguments) {
    eval_descend(eval);
    Value object = construct(eval, of_class, arguments);
    eval->place.depth--;
    return object;
}
