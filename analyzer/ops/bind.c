/* Binds a call's arguments to the parameters in its operation's signature, as Python does. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/ops/args.h"

typedef struct {
    const char *name;
    const char *fallback; /* the default's text; NULL if it has none */
    int stars;
    bool keyword_only, bound;
} Parameter;

typedef struct {
    Parameter items[MAX_PARAMETERS];
    int count;
} Parameters;

typedef VEC(Arg) Args;

static Parameters parse_signature(Arena *arena, const char *signature) {
    Parameters parameters = {0};
    bool keyword_only = false;
    for (char *next = arena_copy(arena, signature, strlen(signature) + 1); *next;) {
        char *text = next;
        next += strcspn(next, ",");
        if (*next) {
            *next = '\0';
            next += strlen(", ");
        }
        int stars = (int)strspn(text, "*");
        char *equals = strchr(text, '=');
        if (equals) {
            *equals = '\0';
        }
        if (text[stars]) {
            parameters.items[parameters.count++] =
                (Parameter){text + stars, equals ? equals + 1 : NULL, stars, keyword_only, false};
        }
        keyword_only |= stars > 0;
    }
    return parameters;
}

static Arg default_value(Call *call, const char *text) {
    if (str_equal(text, "None")) {
        return (Arg){.kind = ARG_NONE};
    }
    if (str_equal(text, "True") || str_equal(text, "False")) {
        return (Arg){.kind = ARG_BOOL, .boolean = text[0] == 'T'};
    }
    if (text[0] == '\'') {
        return (Arg){.kind = ARG_STRING,
                     .string = str_copy(call->arena, text + 1, strlen(text) - 2)};
    }
    return (Arg){.kind = ARG_INT, .integer = call_int(call, strtol(text, NULL, 10))};
}

static bool help_with_signature(Call *call) {
    if (!call->op->signature[0]) {
        return call_help(call, "it takes no arguments besides the tensor");
    }
    return call_help(call, "its arguments are (%s)", call->op->signature);
}

static bool names_the_tensor(const Arg *arg) {
    static const char *const NAMES[] = {"input", "tensor", "obj", "x",    "a",
                                        "array", "ary",    "m",   "query"};
    for (size_t i = 0; arg->kind == ARG_TENSOR && i < COUNT_OF(NAMES); i++) {
        if (str_equal(arg->keyword, NAMES[i])) {
            return true;
        }
    }
    return false;
}

/* PyTorch also takes NumPy's words for two of its own. */
static bool keyword_names(const char *keyword, const char *name) {
    return str_equal(keyword, name) || (str_equal(keyword, "axis") && str_equal(name, "dim")) ||
           (str_equal(keyword, "keepdims") && str_equal(name, "keepdim"));
}

static bool refuse_keyword(Call *call, const Parameters *parameters, const Arg *arg) {
    Suggestion suggestion = {.typed = arg->keyword};
    for (int i = 0; i < parameters->count; i++) {
        suggestion_offer(&suggestion, parameters->items[i].name);
    }
    call_refuse(call, arg, "`%s` has no argument `%s`", call->op->label, arg->keyword);
    const char *help = suggestion_help(call->arena, &suggestion);
    return help ? call_help(call, "%s", help) : help_with_signature(call);
}

static bool bind_keyword(Call *call, Parameters *parameters, const Arg *arg, Args *others) {
    for (int i = 0; i < parameters->count; i++) {
        Parameter *parameter = &parameters->items[i];
        if (parameter->stars == 2) {
            VEC_PUSH(call->arena, *others, *arg);
            call->args[i] =
                (Arg){.kind = ARG_SEQUENCE, .items = others->items, .count = others->count};
            parameter->bound = true;
            return true;
        }
        if (keyword_names(arg->keyword, parameter->name)) {
            if (parameter->bound) {
                return call_refuse(call, arg, "`%s` gets `%s` twice", call->op->label,
                                   parameter->name);
            }
            call->args[i] = *arg;
            parameter->bound = true;
            return true;
        }
    }
    return refuse_keyword(call, parameters, arg);
}

static bool bind_positional(Call *call, Parameters *parameters, Args args) {
    for (size_t i = 0; i < args.count; i++) {
        if (i >= (size_t)parameters->count || parameters->items[i].keyword_only ||
            parameters->items[i].stars == 2) {
            call_refuse(call, &args.items[i], "too many arguments for `%s`", call->op->label);
            return help_with_signature(call);
        }
        parameters->items[i].bound = true;
        call->args[i] = args.items[i];
        if (parameters->items[i].stars == 1 && args.count > i + 1) {
            call->args[i] =
                (Arg){.kind = ARG_SEQUENCE, .items = args.items + i, .count = args.count - i};
            break;
        }
    }
    return true;
}

static bool bind_defaults(Call *call, const Parameters *parameters) {
    for (int i = 0; i < parameters->count; i++) {
        const Parameter *parameter = &parameters->items[i];
        if (!parameter->bound && parameter->fallback) {
            call->args[i] = default_value(call, parameter->fallback);
        } else if (!parameter->bound && parameter->stars == 2) {
            call->args[i] = (Arg){.kind = ARG_SEQUENCE};
        } else if (!parameter->bound) {
            call_refuse(call, NULL, "`%s` needs its argument `%s`", call->op->label,
                        parameter->name);
            return help_with_signature(call);
        }
        call->args[i].keyword = parameter->name;
    }
    return true;
}

static const Arg *find_tensor(const Op *op, const Arg *args, size_t count) {
    int position = op_tensor_position(op);
    for (size_t i = 0; position >= 0 && i < count; i++) {
        if (args[i].keyword ? names_the_tensor(&args[i]) : i == (size_t)position) {
            return &args[i];
        }
    }
    return NULL;
}

static bool bind_source(Call *call, const Arg *tensor) {
    if (call->op->form == FORM_CREATES) {
        return true;
    }
    if (tensor && call->op->form == FORM_TENSOR_SECOND && arg_item_count(tensor) > 0) {
        tensor = tensor->kind == ARG_SEQUENCE ? tensor->items : tensor;
    }
    if (!tensor || tensor->kind != ARG_TENSOR) {
        return call_refuse(call, tensor, "`%s` needs a tensor as its %s argument", call->op->label,
                           call->op->form == FORM_TENSOR_SECOND ? "second" : "first");
    }
    call_start_from(call, tensor->tensor);
    return true;
}

int op_tensor_position(const Op *op) {
    return op->form == FORM_CREATES ? -1 : op->form == FORM_TENSOR_SECOND;
}

bool call_bind_arguments(Call *call, const Arg *args, size_t count) {
    const Arg *tensor = find_tensor(call->op, args, count);
    Parameters parameters = parse_signature(call->arena, call->op->signature);
    Args positional = {0};
    Args others = {0};
    for (size_t i = 0; i < count; i++) {
        if ((&args[i] != tensor || call->op->form == FORM_TENSOR_SECOND) && !args[i].keyword) {
            VEC_PUSH(call->arena, positional, args[i]);
        }
    }
    if (!bind_source(call, tensor) || !bind_positional(call, &parameters, positional)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (&args[i] != tensor && args[i].keyword &&
            !bind_keyword(call, &parameters, &args[i], &others)) {
            return false;
        }
    }
    return bind_defaults(call, &parameters);
}
