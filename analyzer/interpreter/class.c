/*
 * Classes and their members. A class's body is not run as a whole: each statement of it runs when a
 * name that it binds is first asked for, so that the rest may be anything.
 */
#include "analyzer/interpreter/eval.h"

Value class_define(Eval *eval, Closure *closure) {
    eval_spend(eval, closure->node->body->items.count / 4);
    closure->body = ARENA_NEW(eval->arena, ClassBody);
    closure->body->scopes = ARENA_ARRAY(eval->arena, Env *, closure->node->body->items.count);
    return (Value){.type = TYPE_CLASS, .closure = closure};
}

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

static Classes known_bases(Eval *eval, const Closure *of_class) {
    Classes bases = {0};
    const PyNodes *written = &of_class->node->items;
    for (size_t i = 0; i < written->count; i++) {
        Value base = value_none();
        if (py_dotted_name(eval->arena, written->items[i]) &&
            !try_evaluate(eval, written->items[i], &base)) {
            eval_commit(eval);
        }
        if (base.type == TYPE_CLASS && base.closure != of_class) {
            VEC_PUSH(eval->arena, bases, base.closure);
        } else {
            of_class->body->has_unknown_base = true;
        }
    }
    return bases;
}

static Classes class_lineage(Eval *eval, const Closure *of_class) {
    if (of_class->body->lineage.count > 0) {
        return of_class->body->lineage;
    }
    Place outer = closure_enter(eval, of_class);
    eval_descend(eval);
    Classes bases = known_bases(eval, of_class);
    Classes *lists = ARENA_ARRAY(eval->arena, Classes, bases.count + 1);
    for (size_t i = 0; i < bases.count; i++) {
        lists[i] = class_lineage(eval, bases.items[i]);
    }
    lists[bases.count] = bases;
    Classes lineage = {0};
    for (const Closure *next = of_class; next; next = take_head(eval, lists, bases.count + 1)) {
        VEC_PUSH(eval->arena, lineage, next);
    }
    eval->place = outer;
    of_class->body->lineage = lineage;
    return lineage;
}

/* The variables that the statement at `index` leaves. */
static const Bindings *run_statement(Eval *eval, const Closure *of_class, size_t index) {
    if (!of_class->body->scopes[index]) {
        Place outer = closure_enter(eval, of_class);
        Env *scope = env_inside(eval, of_class->env);
        scope->owner = of_class;
        scope->statement = index;
        eval->place.env = scope;
        Value ignored;
        execute_body(eval, of_class->node->body->items.items[index], &ignored);
        eval->place = outer;
        of_class->body->scopes[index] = scope;
    }
    return &of_class->body->scopes[index]->variables;
}

/* Among the statements before `end` of the class itself. A setter is found only if it is wanted. */
static bool find_own(Eval *eval, const Closure *of_class, size_t end, MemberQuery query,
                     Member *member) {
    eval_spend(eval, 1 + end / 8);
    for (size_t i = end; i-- > 0;) {
        const PyNode *statement = of_class->node->body->items.items[i];
        bool is_function = statement->kind == PY_FUNCTION;
        if (!code_binds(eval, statement, query.name) ||
            (is_function && function_has_decorator(statement, "setter")) != query.setter) {
            continue;
        }
        const Value *value = bindings_find(run_statement(eval, of_class, i), query.name);
        if (value) {
            *member = (Member){*value, statement};
            return true;
        }
    }
    return false;
}

bool class_find(Eval *eval, const Closure *of_class, MemberQuery query, Member *member) {
    Classes lineage = class_lineage(eval, of_class);
    bool has_begun = !query.after;
    for (size_t i = 0; i < lineage.count; i++) {
        const Closure *next = lineage.items[i];
        if (has_begun && find_own(eval, next, next->node->body->items.count, query, member)) {
            return true;
        }
        has_begun |= next == query.after;
    }
    return !has_begun && class_find(eval, query.after, query, member);
}

bool class_variable(Eval *eval, const Env *scope, const char *name, Value *value) {
    Member member;
    if (!find_own(eval, scope->owner, scope->statement, (MemberQuery){.name = name}, &member)) {
        return false;
    }
    *value = member.value;
    return true;
}

/* An annotated name in the body of a dataclass, or NULL. */
static const char *field_name(const PyNode *statement) {
    bool is_field = (statement->kind == PY_ASSIGN || statement->kind == PY_PASS) &&
                    statement->test && statement->left->kind == PY_NAME;
    return is_field ? statement->left->text : NULL;
}

/* Each is bound to None: only the names and their order matter. */
static Bindings fields_of(Eval *eval, Classes lineage) {
    Bindings fields = {0};
    for (size_t i = lineage.count; i-- > 0;) {
        const PyNode *node = lineage.items[i]->node;
        eval_spend(eval, 1 + node->body->items.count);
        for (size_t k = 0; function_has_decorator(node, "dataclass") && k < node->body->items.count;
             k++) {
            const char *name = field_name(node->body->items.items[k]);
            if (name) {
                eval_bind(eval, &fields, name, value_none());
            }
        }
    }
    return fields;
}

/* The fields are the parameters of a dataclass's `__init__`. Defaults stay in the class. */
static void fill_fields(Eval *eval, const Closure *dataclass, Value object, Arguments arguments) {
    Bindings fields = fields_of(eval, class_lineage(eval, dataclass));
    Bindings *attributes = object.object->attributes;
    for (size_t i = 0; i < arguments.count; i++) {
        const char *name = arguments.items[i].keyword;
        if (!name && i < fields.count && !dataclass->body->has_unknown_base) {
            name = fields.items[i].name;
        }
        if (!name || !bindings_find(&fields, name) || bindings_find(attributes, name)) {
            eval_refuse(eval, NULL, "these arguments do not match the fields of the dataclass");
        }
        eval_bind(eval, attributes, name, arguments.items[i].value);
    }
}

/* The dataclass whose generated `__init__` makes objects of this class, or NULL. */
static const Closure *constructing_dataclass(Eval *eval, const Closure *of_class) {
    Classes lineage = class_lineage(eval, of_class);
    for (size_t i = 0; i < lineage.count; i++) {
        const Closure *next = lineage.items[i];
        MemberQuery query = {.name = "__init__"};
        Member member;
        if (find_own(eval, next, next->node->body->items.count, query, &member)) {
            return NULL;
        }
        if (function_has_decorator(next->node, "dataclass")) {
            return next;
        }
    }
    return NULL;
}

Value class_construct(Eval *eval, const Closure *of_class, Arguments arguments) {
    Value object = object_new(eval, of_class);
    const Closure *dataclass = constructing_dataclass(eval, of_class);
    if (dataclass) {
        fill_fields(eval, dataclass, object, arguments);
        arguments = (Arguments){0};
    }
    MemberQuery query = {.name = dataclass ? "__post_init__" : "__init__"};
    Member constructor;
    if (class_find(eval, of_class, query, &constructor)) {
        bool outer = eval->place.constructing;
        eval->place.constructing = true;
        call_value(eval, constructor.value, arguments_with(eval, arguments, 0, object));
        eval->place.constructing = outer;
    } else if (arguments.count > 0) {
        eval_unsupported(eval, "making an object of a class that has no `__init__`");
    }
    return object;
}
