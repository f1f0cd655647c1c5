/* Calls: their arguments, the `x` that an item of `steps` may leave out, and opaque names. */
#include <string.h>

#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"
#include "analyzer/interpreter/tensors/tensors.h"

/* Most calls have few arguments, which then stay on the stack: the arena keeps all that it is
 * given. */
typedef struct {
    Argument items[6];
} Room;

static CallArguments arguments_in(Eval *eval, Room *room, size_t count) {
    bool fits = room && count <= COUNT_OF(room->items);
    return (CallArguments){fits ? room->items : ARENA_ARRAY(eval->arena, Argument, count), count,
                           count};
}

static CallArguments insert_argument(Eval *eval, Room *room, CallArguments arguments,
                                     size_t position, Value value) {
    CallArguments longer = arguments_in(eval, room, arguments.count + 1);
    eval_spend(eval, arguments.count);
    for (size_t i = 0; i < arguments.count; i++) {
        longer.items[i + (i >= position)] = arguments.items[i];
    }
    longer.items[position] = (Argument){value, NULL, eval->place.at};
    return longer;
}

CallArguments arguments_with(Eval *eval, CallArguments arguments, size_t position, Value value) {
    return insert_argument(eval, NULL, arguments, position, value);
}

static Value evaluate_or_unknown(Eval *eval, const PyNode *node) {
    return evaluate_or_defer(eval, node, NULL);
}

static void add_unpacked(Eval *eval, CallArguments *arguments, const PyNode *node, Span span) {
    bool named = node->kind == PY_DOUBLE_STAR;
    Value unpacked = evaluate(eval, node->left);
    const Items *items =
        (named ? collection_mapping(eval, unpacked) : collection_from(eval, TYPE_TUPLE, unpacked))
            .items;
    for (size_t i = 0; i < items->count; i++) {
        const char *keyword = named ? string_of(eval, items->items[i++]) : NULL;
        VEC_PUSH(eval->arena, *arguments, {items->items[i], keyword, span});
    }
}

/* The positional arguments come first. */
static CallArguments evaluate_arguments(Eval *eval, Room *room, const PyNode *call,
                                        Value (*value_of)(Eval *, const PyNode *)) {
    Room room_for_named;
    CallArguments positional = {room->items, 0, COUNT_OF(room->items)};
    CallArguments named = {room_for_named.items, 0, COUNT_OF(room_for_named.items)};
    for (size_t i = 0; i < call->items.count; i++) {
        const PyNode *node = call->items.items[i];
        Span span = eval->place.env->in_library ? eval->place.at : node->span;
        if (node->kind == PY_STAR || node->kind == PY_DOUBLE_STAR) {
            add_unpacked(eval, node->kind == PY_STAR ? &positional : &named, node, span);
        } else if (node->kind == PY_KEYWORD) {
            VEC_PUSH(eval->arena, named, {value_of(eval, node->left), node->text, span});
        } else {
            VEC_PUSH(eval->arena, positional, {value_of(eval, node), NULL, span});
        }
    }
    for (size_t i = 0; i < named.count; i++) {
        VEC_PUSH(eval->arena, positional, named.items[i]);
    }
    eval_spend(eval, 2 * positional.count);
    return positional;
}

/* What `print` shows does not matter, but computing it may raise or change something. */
static void evaluate_shown(Eval *eval, const PyNode *node) {
    if (node->kind == PY_FORMAT) {
        for (size_t i = 0; i < node->items.count; i++) {
            evaluate_shown(eval, node->items.items[i]);
        }
    } else if (node->kind != PY_STRING) {
        bool is_wrapped = node->kind == PY_KEYWORD || node->kind == PY_FIELD ||
                          node->kind == PY_STAR || node->kind == PY_DOUBLE_STAR;
        evaluate_or_defer(eval, is_wrapped ? node->left : node, NULL);
    }
}

static const Argument *first_tensor(CallArguments arguments) {
    for (size_t i = 0; i < arguments.count; i++) {
        Value value = arguments.items[i].value;
        if (value.type == TYPE_TENSOR && value.handle->step->has_data) {
            return &arguments.items[i];
        }
    }
    return NULL;
}

static CallArguments supply_x(Eval *eval, Value callee, const PyNode *call,
                              CallArguments arguments) {
    const Op *op = callee.type == TYPE_SYMBOL ? library_op(eval, callee.text) : NULL;
    bool takes_another = call->left->text && str_ends_with(call->left->text, "_as");
    if (first_tensor(arguments) && !(takes_another && arguments.count == 1)) {
        return arguments;
    }
    int position = -1;
    if (op) {
        position = op_tensor_position(op);
    } else if (callee.type == TYPE_FUNCTION || callee.type == TYPE_METHOD) {
        position = arguments.count > 0 && arguments.items[0].value.type == TYPE_OBJECT;
    }
    if (position < 0 || (size_t)position > arguments.count) {
        return arguments;
    }
    return arguments_with(eval, arguments, (size_t)position, name_lookup(eval, "x"));
}

bool name_is_opaque(Eval *eval, const char *dotted) {
    const Words *names = &eval->program->spec->opaque;
    eval_spend(eval, names->count / 4);
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i].text;
        if (str_ends_with(dotted, name) &&
            (str_equal(dotted, name) || dotted[strlen(dotted) - strlen(name) - 1] == '.')) {
            return true;
        }
    }
    return false;
}

bool is_opaque_layer(Eval *eval, Value value) {
    return value.type == TYPE_UNKNOWN && value.unknown->under_self &&
           name_is_opaque(eval, value.unknown->name);
}

/* The name under which a call is listed as opaque, or NULL. */
static const char *opaque_name(Eval *eval, const PyNode *callee) {
    if (eval->program->spec->opaque.count == 0 || eval->place.env->in_library) {
        return NULL;
    }
    while (callee->kind == PY_SUBSCRIPT) {
        callee = callee->left;
    }
    const char *name = py_dotted_name(eval->arena, callee);
    name = !name && callee->kind == PY_ATTRIBUTE ? callee->text : name;
    return name && name_is_opaque(eval, name) ? name : NULL;
}

static Value call_opaque(Eval *eval, const char *name, CallArguments arguments) {
    /* It may be called for what it does, as `validate(x)` is, and then no result is discarded. */
    eval->changes++;
    const Argument *tensor = first_tensor(arguments);
    if (tensor) {
        return call_with(eval, value_symbol("mullion.opaque"), tensor->value);
    }
    Unknown result = {
        .name = name,
        .message = str_format(eval->arena, "`%s` is opaque, so what it returns is not known", name),
        .help = "an opaque call needs a tensor among its arguments to give one back"};
    return value_unknown(eval->arena, result);
}

typedef struct {
    Eval *eval;
    bool found;
} DataSearch;

static bool holds_data(Eval *eval, Value value) {
    eval_descend(eval);
    bool holds = value.type == TYPE_TENSOR && value.handle->step->has_data;
    for (size_t i = 0; value_is_sequence(value) && i < value.items->count && !holds; i++) {
        eval_spend(eval, 1);
        holds = holds_data(eval, value.items->items[i]);
    }
    eval->place.depth--;
    return holds || value.type == TYPE_DICT;
}

static bool search_data(void *context, const PyNode *node) {
    DataSearch *search = context;
    eval_spend(search->eval, 1);
    const Value *value = node->kind == PY_NAME ? name_variable(search->eval, node->text) : NULL;
    search->found |= value && holds_data(search->eval, *value);
    return node->kind != PY_ATTRIBUTE || node->left->kind != PY_NAME ||
           !str_lists("shape size ndim dim dtype device", node->text);
}

/* An argument that is made from sizes alone, such as a mask, is part of the opaque computation:
 * it runs as far as it is understood, and needs no value. */
static Value evaluate_opaque_argument(Eval *eval, const PyNode *node) {
    DataSearch search = {eval, false};
    py_walk(eval->arena, node, search_data, &search);
    if (search.found) {
        return evaluate(eval, node);
    }
    const Step *latest = eval->latest;
    Value value;
    if (evaluate_guarded(eval, node, &value)) {
        return value;
    }
    if (eval->raised || eval->latest != latest) {
        eval_stop(eval, eval->raised);
    }
    eval->error = (Error){0};
    return value_none();
}

/* The receiver of `x.softmax(-1)` counts as an argument, and so does an `x` that is left out. */
static Value evaluate_opaque_call(Eval *eval, const PyNode *node, const char *name) {
    const PyNode *callee = node->left;
    const PyNode *root = callee;
    while (root->kind == PY_ATTRIBUTE) {
        root = root->left;
    }
    bool has_receiver =
        root != callee && (root->kind != PY_NAME || name_variable(eval, root->text));
    Value receiver = has_receiver ? evaluate(eval, callee->left) : value_none();
    CallArguments arguments = arguments_with(
        eval, evaluate_arguments(eval, &(Room){0}, node, evaluate_opaque_argument), 0, receiver);
    if (node == eval->headless && !first_tensor(arguments)) {
        arguments = arguments_with(eval, arguments, 0, name_lookup(eval, "x"));
    }
    return call_opaque(eval, name, arguments);
}

/* A step's name wins over a parameter's (`pad`) and, at an item's head, over Python's (`sum`). */
static Value evaluate_callee_name(Eval *eval, const char *name, bool at_head) {
    Value found = value_none();
    bool is_own = name_find(eval, name, &found);
    if (is_own &&
        (found.type >= TYPE_SYMBOL || eval->place.env->module || eval->place.env->in_library)) {
        return found;
    }
    if (!is_own && !at_head && library_usual(eval, name, &found)) {
        return found;
    }
    if (library_op(eval, name)) {
        return value_symbol(name);
    }
    if (is_own || library_usual(eval, name, &found)) {
        return found;
    }
    if (at_head && eval->program->modules->files.count == 0) {
        tensor_refuse_step(eval, name, name);
    }
    name_refuse(eval, name, true);
}

Value evaluate_step_name(Eval *eval, const PyNode *name) {
    eval_locate(eval, name->span);
    return name_is_opaque(eval, name->text) ? value_symbol("mullion.opaque")
                                            : evaluate_callee_name(eval, name->text, true);
}

Value evaluate_call(Eval *eval, const PyNode *node) {
    const char *opaque = opaque_name(eval, node->left);
    if (opaque) {
        return evaluate_opaque_call(eval, node, opaque);
    }
    size_t held = eval->held.count;
    Value callee;
    if (node->left->kind == PY_NAME) {
        eval_locate(eval, node->left->span);
        callee = evaluate_callee_name(eval, node->left->text, node == eval->headless);
    } else {
        callee = evaluate(eval, node->left);
    }
    Span span = node->span;
    if (callee.type == TYPE_METHOD && callee.method->receiver.type == TYPE_TENSOR) {
        span.start = node->left->pivot;
    }
    eval_locate(eval, span);
    if (callee.type == TYPE_SYMBOL && library_is_output(callee.text)) {
        for (size_t i = 0; i < node->items.count; i++) {
            evaluate_shown(eval, node->items.items[i]);
        }
        return str_starts_with(callee.text, "builtins.") ? value_none() : callee;
    }
    bool lenient =
        eval->place.constructing && !eval->place.env->in_library && callee.type != TYPE_SYMBOL;
    Room room;
    CallArguments arguments =
        evaluate_arguments(eval, &room, node, lenient ? evaluate_or_unknown : evaluate);
    if (node == eval->headless) {
        arguments = supply_x(eval, callee, node, arguments);
    }
    /* A function that is written in Python takes its arguments over, and so can free them. */
    Value function = callee.type == TYPE_METHOD ? callee.method->function : callee;
    if (function.type == TYPE_FUNCTION && !function.closure->env->in_library) {
        eval->held.count = held;
    }
    return call_value(eval, callee, arguments);
}

static Value call_method(Eval *eval, const Method *method, CallArguments arguments) {
    Room room;
    arguments = insert_argument(eval, &room, arguments, 0, method->receiver);
    if (method->function.type != TYPE_NONE) {
        return call_value(eval, method->function, arguments);
    }
    return strict_call_method(eval, method->name, arguments);
}

static Value call_unknown(Eval *eval, Value callee, CallArguments arguments) {
    const Unknown *unknown = callee.unknown;
    if (name_is_opaque(eval, unknown->name)) {
        return call_opaque(eval, unknown->name, arguments);
    }
    if (unknown->is_harmless && arguments_are_plain(arguments)) {
        return callee;
    }
    if (unknown->cause.source) {
        eval_known(eval, callee);
    }
    const char *dot = strrchr(unknown->name, '.');
    const char *name = dot ? dot + 1 : unknown->name;
    eval_refuse(eval,
                str_format(eval->arena,
                           "if it keeps the shape, add `opaque: [%s]` to the spec; if it is a "
                           "layout layer, give it as a parameter, such as `%s: nn.Unfold(3)`",
                           name, name),
                "Mullion does not know what `%s` does", unknown->name);
}

Value call_value(Eval *eval, Value callee, CallArguments arguments) {
    switch (callee.type) {
    case TYPE_FUNCTION:
        return function_call(eval, callee.closure, arguments);
    case TYPE_METHOD:
        return call_method(eval, callee.method, arguments);
    case TYPE_SYMBOL:
        return library_call(eval, callee.text, arguments);
    case TYPE_CLASS:
        return class_construct(eval, callee.closure, arguments);
    case TYPE_OBJECT:
        if (callee.object->of_class && name_is_opaque(eval, callee.object->of_class->body->name)) {
            return call_opaque(eval, callee.object->of_class->body->name, arguments);
        }
        return object_call(eval, callee, arguments);
    case TYPE_DTYPE:
        return call_value(eval, attribute_of(eval, callee, "__call__"), arguments);
    case TYPE_UNKNOWN:
        return call_unknown(eval, callee, arguments);
    default:
        eval_mismatch(eval, callee, "something to call");
    }
}

Value call_with_all(Eval *eval, Value callee, const Value *values, size_t count) {
    Room room;
    CallArguments arguments = arguments_in(eval, &room, count);
    for (size_t i = 0; i < count; i++) {
        arguments.items[i] = (Argument){values[i], NULL, eval->place.at};
    }
    return call_value(eval, callee, arguments);
}

Value call_with(Eval *eval, Value callee, Value argument) {
    return call_with_all(eval, callee, &argument, 1);
}
