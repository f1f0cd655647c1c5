/* Raising and catching. Exceptions are classes of the library, and an object is made on demand. */
#include <string.h>

#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

enum {
    LONGEST_QUOTE = 200
};

/* What an exception of unknown type may be. */
static const char ANY_TYPE[] =
    "RuntimeError NotImplementedError ValueError TypeError IndexError KeyError AttributeError "
    "AssertionError ZeroDivisionError OverflowError OSError ImportError";

typedef struct {
    const PyNode *node;
    const char *text;
} Message;

static void evaluate_message(Eval *eval, void *context) {
    Message *message = context;
    eval_speculate(eval);
    message->text = string_from(eval, evaluate(eval, message->node)).text;
}

/* ": the text", if the message can be had. The code raises either way. */
static const char *message_suffix(Eval *eval, const PyNode *node) {
    Message message = {node, NULL};
    if (!node || !eval_attempt(eval, evaluate_message, &message) ||
        strlen(message.text) > LONGEST_QUOTE) {
        return "";
    }
    return str_format(eval->arena, ": %s", message.text);
}

void execute_assert(Eval *eval, const PyNode *node) {
    bool was_asserting = eval->place.asserting;
    eval->place.asserting = true;
    Sym holds = evaluate_condition(eval, node->test);
    eval->place.asserting = was_asserting;
    bool is_about_data = eval->has_asked_data;
    eval->has_asked_data = false;
    if (!is_about_data && !eval_decide(eval, holds)) {
        eval_raise_as(eval, "AssertionError", "the assertion fails%s",
                      message_suffix(eval, node->left));
    }
}

static Exception *find_exception(Eval *eval, const Raise *raised) {
    for (size_t i = eval->exceptions.count; i-- > 0;) {
        if (eval->exceptions.items[i].raised == raised) {
            return &eval->exceptions.items[i];
        }
    }
    return NULL;
}

static void raise_as_written(Eval *eval, void *context) {
    const PyNode *error = *(const PyNode **)context;
    bool is_call = error && error->kind == PY_CALL;
    const char *name = error ? py_dotted_name(eval->arena, is_call ? error->left : error) : NULL;
    const PyNode *message = is_call && error->items.count > 0 ? error->items.items[0] : NULL;
    const char *suffix = message_suffix(eval, message);
    if (eval->place.env->in_library && suffix[0]) {
        eval_raise(eval, "%s", suffix + strlen(": "));
    }
    eval_raise(eval, "the code raises %s%s", name ? name : "an exception", suffix);
}

/* The object, or failing that its class, or None. The code raises either way. */
static Value what_is_raised(Eval *eval, const PyNode *error) {
    Value value = error ? evaluate_or_defer(eval, error, NULL) : value_none();
    /* Arguments that are not understood might raise something else, which an `except` would see. */
    if (error && value.type == TYPE_UNKNOWN && error->kind == PY_CALL && !eval->place.trying) {
        try_evaluate(eval, error->left, &value);
    }
    return value;
}

static const Raise *raise_of(Eval *eval, Value exception, const PyNode *written) {
    for (size_t i = 0; exception.type == TYPE_OBJECT && i < eval->exceptions.count; i++) {
        const Exception *earlier = &eval->exceptions.items[i];
        eval_spend(eval, 1);
        if (earlier->object.type == TYPE_OBJECT &&
            earlier->object.object->attributes == exception.object->attributes) {
            return earlier->raised;
        }
    }
    const Raise *raised = exception_catch(eval, raise_as_written, (void *)&written);
    bool is_known = exception.type == TYPE_CLASS ||
                    (exception.type == TYPE_OBJECT && exception.object->of_class);
    VEC_PUSH(eval->arena, eval->exceptions,
             {raised, is_known ? NULL : ANY_TYPE, is_known ? exception : value_none()});
    return raised;
}

const Raise *exception_raise_of(Eval *eval, Value exception) {
    return raise_of(eval, exception, NULL);
}

void execute_raise(Eval *eval, const PyNode *node) {
    eval_commit(eval);
    if (!node->left && eval->place.handling) {
        eval_stop(eval, eval->place.handling);
    }
    eval_stop(eval, raise_of(eval, what_is_raised(eval, node->left), node->left));
}

static Value builtin_exception(Eval *eval, const char *type) {
    return library_value(eval, str_format(eval->arena, "builtins.%s", type));
}

/* The built-in exceptions that an operation may have raised, with spaces between. */
static const char *possible_types(const Raise *raised) {
    bool is_about_sizes = raised->kind != RAISE_INVALID_STEP && raised->kind != RAISE_SIZE_OVERFLOW;
    if (is_about_sizes && raised->previous && !raised->previous->numpy) {
        return "RuntimeError";
    }
    if (str_equal(raised->op, PYTHON_RAISE)) {
        return ANY_TYPE;
    }
    return "RuntimeError NotImplementedError ValueError TypeError IndexError AssertionError";
}

static Value class_of(Value raised) {
    return raised.type == TYPE_CLASS ? raised : value_class(raised.object->of_class);
}

bool exception_matches(Eval *eval, const Raise *raised, Value types) {
    const Exception *known = find_exception(eval, raised);
    if (known && !known->type) {
        return is_subclass(eval, class_of(known->object), types);
    }
    bool any = false;
    bool all = true;
    for (const char *at = known ? known->type : possible_types(raised); *at;) {
        size_t length = strcspn(at, " ");
        Value type = builtin_exception(eval, str_copy(eval->arena, at, length));
        bool matches = is_subclass(eval, type, types);
        any |= matches;
        all &= matches;
        at += length + (at[length] == ' ');
    }
    if (any != all) {
        eval_refuse(eval, "catch `Exception`, or rule these sizes out with `assume`",
                    "Mullion cannot tell whether this catches what is raised: %s",
                    raised->remark.message);
    }
    return all;
}

bool exception_is(Eval *eval, const Raise *raised, const char *type) {
    const Exception *known = find_exception(eval, raised);
    return known && known->type != ANY_TYPE &&
           exception_matches(eval, raised, builtin_exception(eval, type));
}

Value exception_object(Eval *eval, const Raise *raised) {
    Exception *known = find_exception(eval, raised);
    if (known && known->object.type == TYPE_OBJECT) {
        return known->object;
    }
    const char *type = known ? known->type : possible_types(raised);
    Value message = value_string(raised->remark.message);
    message.vague = true;
    Value made = known && !type ? known->object
                                : builtin_exception(eval, strchr(type, ' ') ? "Exception" : type);
    made = object_new(eval, made.closure);
    Value arguments = value_collection(eval->arena, TYPE_TUPLE);
    collection_add(eval, arguments, message);
    eval_bind(eval, made.object->attributes, "args", arguments);
    VEC_PUSH(eval->arena, eval->exceptions, {raised, type, made});
    return made;
}

const Raise *exception_catch(Eval *eval, void (*work)(Eval *eval, void *context), void *context) {
    if (eval_guard(eval, work, context)) {
        return NULL;
    }
    const Raise *raised = eval->raised;
    if (!raised) {
        eval_stop(eval, NULL);
    }
    eval->raised = NULL;
    return raised;
}
