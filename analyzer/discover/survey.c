#include "analyzer/discover/survey.h"

#include <string.h>

enum {
    USUAL_RANK = 4,
    MAX_FINDS = 64 /* of each kind: a starting spec is meant to be read */
};

/* Code is layout code if it cuts windows, or both reorders and regroups axes. */
enum {
    REORDERS = 1,
    REGROUPS = 2,
    CUTS = REORDERS | REGROUPS
};

static const struct {
    const char *name;
    unsigned role;
} LAYOUT_STEPS[] = {
    {"unfold", CUTS},        {"fold", CUTS},          {"as_strided", CUTS},
    {"rearrange", CUTS},     {"pixel_shuffle", CUTS}, {"pixel_unshuffle", CUTS},
    {"roll", CUTS},          {"pad", CUTS},           {"sliding_window_view", CUTS},
    {"permute", REORDERS},   {"transpose", REORDERS}, {"movedim", REORDERS},
    {"moveaxis", REORDERS},  {"swapaxes", REORDERS},  {"einsum", REORDERS},
    {"view", REGROUPS},      {"reshape", REGROUPS},   {"flatten", REGROUPS},
    {"unflatten", REGROUPS},
};

bool names_include(const Names *names, const char *name) {
    for (size_t i = 0; i < names->count; i++) {
        if (str_equal(names->items[i], name)) {
            return true;
        }
    }
    return false;
}

static bool add_name(Arena *arena, Names *names, const char *name) {
    bool is_new = names->count < MAX_FINDS && !names_include(names, name);
    if (is_new) {
        VEC_PUSH(arena, *names, name);
    }
    return is_new;
}

typedef struct {
    Arena *arena;
    Callables found;
} Listing;

static bool list_callables(void *context, const PyNode *node) {
    Listing *listing = context;
    if (node->kind == PY_FUNCTION) {
        VEC_PUSH(listing->arena, listing->found, {node->text, node, NULL});
    }
    for (size_t i = 0; node->kind == PY_CLASS && i < node->body->items.count; i++) {
        const PyNode *method = node->body->items.items[i];
        if (method->kind == PY_FUNCTION) {
            const char *name = str_format(listing->arena, "%s.%s", node->text, method->text);
            VEC_PUSH(listing->arena, listing->found, {name, method, node});
        }
    }
    return node->kind >= PY_MODULE && node->kind != PY_FUNCTION && node->kind != PY_CLASS;
}

Callables callables_of(Arena *arena, const Module *module) {
    Listing listing = {.arena = arena};
    py_walk(arena, module->tree, list_callables, &listing);
    return listing.found;
}

const char *called_name(const PyNode *node) {
    bool is_named =
        node->kind == PY_CALL && (node->left->kind == PY_NAME || node->left->kind == PY_ATTRIBUTE);
    return is_named ? node->left->text : "";
}

typedef struct {
    size_t first_at[COUNT_OF(LAYOUT_STEPS)]; /* 0 if it is not called */
    unsigned roles;
} StepSearch;

static bool search_steps(void *context, const PyNode *node) {
    StepSearch *search = context;
    for (size_t i = 0; node->kind == PY_CALL && i < COUNT_OF(LAYOUT_STEPS); i++) {
        bool earlier = search->first_at[i] == 0 || node->pivot < search->first_at[i];
        if (earlier && str_equal(called_name(node), LAYOUT_STEPS[i].name)) {
            search->first_at[i] = node->pivot;
            search->roles |= LAYOUT_STEPS[i].role;
        }
    }
    return true;
}

Names layout_steps_of(Arena *arena, const PyNode *function) {
    StepSearch search = {0};
    py_walk(arena, function->body, search_steps, &search);
    Names steps = {0};
    for (size_t after = 0; search.roles == CUTS;) {
        const size_t *next = NULL;
        for (const size_t *at = search.first_at; at < search.first_at + COUNT_OF(LAYOUT_STEPS);
             at++) {
            next = *at > after && (!next || *at < *next) ? at : next;
        }
        if (!next) {
            break;
        }
        VEC_PUSH(arena, steps, LAYOUT_STEPS[next - search.first_at].name);
        after = *next;
    }
    return steps;
}

typedef struct {
    Arena *arena;
    const Module *module;
    Callable callable;
    Survey survey;
    PyNodes functions;       /* the one asked for, then the methods that it reaches */
    Names assigned;          /* attributes of `self` that the code itself sets */
    bool in_first;           /* the one asked for is being read */
    bool reassigned;         /* its tensor has been given another value */
    size_t rank, least_rank; /* of that tensor; 0 while the code has not shown it */
    PyNodes passed_on;       /* attributes of `self` that a layer is given, and need no value */
} Surveyor;

static bool is_name(const PyNode *node, const char *name) {
    return name && node->kind == PY_NAME && str_equal(node->text, name);
}

static bool is_under_self(const PyNode *node) {
    const PyNode *root = node;
    while (root->kind == PY_ATTRIBUTE) {
        root = root->left;
    }
    return root != node && is_name(root, "self");
}

static const PyNode *method_named(const PyNode *owner, const char *name) {
    for (size_t i = 0; owner && i < owner->body->items.count; i++) {
        if (statement_binds(owner->body->items.items[i], name)) {
            return owner->body->items.items[i];
        }
    }
    return NULL;
}

static Need *find_need(Surveyor *surveyor, const char *name) {
    for (size_t i = 0; i < surveyor->survey.needs.count; i++) {
        if (str_equal(surveyor->survey.needs.items[i].name, name)) {
            return &surveyor->survey.needs.items[i];
        }
    }
    return NULL;
}

static Need *add_need(Surveyor *surveyor, const char *name) {
    Need *need = find_need(surveyor, name);
    if (need || surveyor->survey.needs.count == MAX_FINDS) {
        return need;
    }
    VEC_PUSH(surveyor->arena, surveyor->survey.needs, {.name = name});
    return find_need(surveyor, name);
}

static bool includes_node(const PyNodes *nodes, const PyNode *node) {
    bool found = false;
    for (size_t i = 0; i < nodes->count; i++) {
        found |= nodes->items[i] == node;
    }
    return found;
}

static void follow_method(Surveyor *surveyor, const PyNode *method) {
    if (method->kind == PY_FUNCTION && surveyor->functions.count < MAX_FINDS &&
        !includes_node(&surveyor->functions, method)) {
        VEC_PUSH(surveyor->arena, surveyor->functions, method);
    }
}

/* The need that an expression reads, or NULL. */
static Need *need_of(Surveyor *surveyor, const PyNode *node) {
    if (node->kind == PY_NAME) {
        Need *need = surveyor->in_first ? find_need(surveyor, node->text) : NULL;
        return need && need->is_argument ? need : NULL;
    }
    if (!is_under_self(node) || names_include(&surveyor->assigned, node->text)) {
        return NULL;
    }
    const PyNode *member = method_named(surveyor->callable.owner, node->text);
    if (member && is_name(node->left, "self")) {
        follow_method(surveyor, member);
        return NULL;
    }
    return add_need(surveyor, node->text);
}

static void note_length(Surveyor *surveyor, const PyNode *node, size_t length) {
    Need *need = need_of(surveyor, node);
    if (need && length > need->length && length <= MAX_RANK) {
        need->length = length;
    }
}

static bool is_input(const Surveyor *surveyor, const PyNode *node) {
    return surveyor->in_first && !surveyor->reassigned && is_name(node, surveyor->survey.tensor);
}

static bool is_input_shape(const Surveyor *surveyor, const PyNode *node) {
    bool is_size = str_equal(called_name(node), "size") && node->items.count == 0;
    node = is_size ? node->left : node;
    return node->kind == PY_ATTRIBUTE && is_input(surveyor, node->left) &&
           (is_size || str_equal(node->text, "shape"));
}

static void note_unpacking(Surveyor *surveyor, const PyNode *targets, const PyNode *value) {
    Names *axes = &surveyor->survey.axes;
    note_length(surveyor, value, targets->items.count);
    if (!is_input_shape(surveyor, value) || axes->count > 0 || targets->items.count > MAX_RANK) {
        return;
    }
    for (size_t i = 0; i < targets->items.count; i++) {
        const PyNode *target = targets->items.items[i];
        VEC_PUSH(surveyor->arena, *axes, target->kind == PY_NAME ? target->text : "");
    }
}

static void note_index(Surveyor *surveyor, const PyNode *node) {
    const PyNode *index = node->right;
    bool from_end = index->kind == PY_UNARY && index->op == OP_SUBTRACT;
    index = from_end ? index->left : index;
    if (index->kind != PY_INT || index->integer >= MAX_RANK) {
        note_length(surveyor, node->left, 2);
        return;
    }
    size_t length = (size_t)index->integer + !from_end;
    note_length(surveyor, node->left, length > 2 ? length : 2);
    if (is_input_shape(surveyor, node->left) && length > surveyor->least_rank) {
        surveyor->least_rank = length;
    }
}

static bool is_numpy(const Surveyor *surveyor, const PyNode *node) {
    bool unsure = false;
    const Definition *found = module_find(surveyor->module, node->text, SIZE_MAX, &unsure);
    return found && found->node->kind == PY_ALIAS &&
           str_starts_with(found->node->left->text, "numpy");
}

static bool is_layout_step(const char *name) {
    for (size_t i = 0; i < COUNT_OF(LAYOUT_STEPS); i++) {
        if (str_equal(name, LAYOUT_STEPS[i].name)) {
            return true;
        }
    }
    return false;
}

/* `self.unfold(x)` needs a layer, and `self.count.view(-1)` a value for `count`. */
static void note_step_of_self(Surveyor *surveyor, const PyNode *callee) {
    bool is_layer = is_name(callee->left, "self");
    Need *need = need_of(surveyor, is_layer ? callee : callee->left);
    if (need) {
        need->is_called = is_layer;
    }
    VEC_PUSH(surveyor->arena, surveyor->passed_on, callee);
}

static void note_call(Surveyor *surveyor, const PyNode *call) {
    const PyNode *callee = call->left;
    const PyNode *root = callee->kind == PY_ATTRIBUTE ? callee->left : callee;
    surveyor->survey.numpy |= root->kind == PY_NAME && call->items.count > 0 &&
                              is_name(call->items.items[0], surveyor->survey.tensor) &&
                              is_numpy(surveyor, root);
    if (callee->kind == PY_ATTRIBUTE && is_input(surveyor, root) && call->items.count > 1 &&
        str_equal(callee->text, "permute") && call->items.count <= MAX_RANK) {
        surveyor->rank = call->items.count;
    }
    if (callee->kind == PY_ATTRIBUTE && is_input(surveyor, root) && !surveyor->survey.reshape &&
        surveyor->survey.axes.count == 0 &&
        (str_equal(callee->text, "view") || str_equal(callee->text, "reshape"))) {
        surveyor->survey.reshape = call;
    }
    if (is_name(callee, "getattr") && call->items.count == 3 &&
        is_name(call->items.items[0], "self") && call->items.items[1]->kind == PY_STRING) {
        Need *need = add_need(surveyor, call->items.items[1]->text);
        if (need) {
            need->given = call->items.items[2];
        }
    }
    if (!is_under_self(callee) || method_named(surveyor->callable.owner, callee->text)) {
        return;
    }
    /* `opaque` goes by the last name, so that of a step would switch off every such step. */
    if (op_find_bare(callee->text, surveyor->survey.numpy) || is_layout_step(callee->text)) {
        note_step_of_self(surveyor, callee);
    } else {
        add_name(surveyor->arena, &surveyor->survey.layers, callee->text);
        for (size_t i = 0; i < call->items.count && surveyor->passed_on.count < MAX_FINDS; i++) {
            const PyNode *argument = call->items.items[i];
            VEC_PUSH(surveyor->arena, surveyor->passed_on,
                     argument->kind == PY_KEYWORD ? argument->left : argument);
        }
    }
}

/* `len(x.shape)`, `x.ndim` or `x.dim()`. */
static bool is_input_rank(const Surveyor *surveyor, const PyNode *node) {
    if (str_equal(called_name(node), "len") && node->items.count == 1) {
        return is_input_shape(surveyor, node->items.items[0]);
    }
    node = node->kind == PY_CALL ? node->left : node;
    return node->kind == PY_ATTRIBUTE && is_input(surveyor, node->left) &&
           str_ends_with(node->text, "dim");
}

static void note_operands(Surveyor *surveyor, const PyNode *node) {
    const PyNode *right = node->kind == PY_COMPARE ? node->items.items[0]->left : node->right;
    if (node->kind == PY_COMPARE && right->kind == PY_INT && right->integer <= MAX_RANK &&
        is_input_rank(surveyor, node->left)) {
        surveyor->rank = (size_t)right->integer;
    }
    Need *need = need_of(surveyor, node->left);
    if (need && right->kind == PY_STRING && !need->option) {
        need->option = right->text;
    } else if (need) {
        need->is_number = true;
    }
}

static bool note_node(void *context, const PyNode *node) {
    Surveyor *surveyor = context;
    Need *tested = node->test && node->kind != PY_SLICE ? need_of(surveyor, node->test) : NULL;
    if (tested) {
        tested->is_tested = true;
    }
    switch (node->kind) {
    case PY_ASSIGN:
        if (node->items.items[0]->kind == PY_TUPLE) {
            note_unpacking(surveyor, node->items.items[0], node->right);
        } else if (is_under_self(node->items.items[0])) {
            add_name(surveyor->arena, &surveyor->assigned, node->items.items[0]->text);
        }
        return true;
    case PY_RETURN:
        surveyor->survey.returns_tuple |=
            surveyor->in_first && node->left && node->left->kind == PY_TUPLE;
        return true;
    case PY_SUBSCRIPT:
        note_index(surveyor, node);
        return true;
    case PY_STAR:
        note_length(surveyor, node->left, 2);
        return true;
    case PY_BINARY:
    case PY_COMPARE:
        note_operands(surveyor, node);
        return true;
    case PY_CALL:
        note_call(surveyor, node);
        return true;
    case PY_ATTRIBUTE:
        if (!includes_node(&surveyor->passed_on, node)) {
            need_of(surveyor, node);
        }
        return !is_under_self(node);
    default:
        return node->kind != PY_RAISE;
    }
}

static bool is_annotated(Arena *arena, const PyNode *parameter, const char *part) {
    return parameter->test && strstr(span_text(arena, parameter->test->span), part);
}

static bool is_array(Arena *arena, const PyNode *parameter) {
    return is_annotated(arena, parameter, "ndarray") || is_annotated(arena, parameter, "NDArray");
}

static bool is_plain_argument(const PyNode *parameter) {
    return !str_equal(parameter->text, "self") && !str_equal(parameter->text, "cls") &&
           parameter->op != OP_STAR && parameter->op != OP_DOUBLE_STAR;
}

/* The tensor is the first argument that is not annotated as something else. */
static size_t tensor_position(Arena *arena, const PyNodes *parameters) {
    size_t first = parameters->count;
    for (size_t i = 0; i < parameters->count; i++) {
        const PyNode *parameter = parameters->items[i];
        if (!is_plain_argument(parameter)) {
            continue;
        }
        if (!parameter->test || is_array(arena, parameter) ||
            is_annotated(arena, parameter, "Tensor")) {
            return i;
        }
        first = i < first ? i : first;
    }
    return first;
}

static void note_arguments(Surveyor *surveyor) {
    Arena *arena = surveyor->arena;
    const PyNodes *parameters = &surveyor->callable.function->items;
    size_t tensor = tensor_position(arena, parameters);
    for (size_t i = 0; i < parameters->count; i++) {
        const PyNode *parameter = parameters->items[i];
        Need *need = i != tensor && is_plain_argument(parameter)
                         ? add_need(surveyor, parameter->text)
                         : NULL;
        if (need) {
            bool is_pair =
                is_annotated(arena, parameter, "uple[") || is_annotated(arena, parameter, "ist[");
            *need = (Need){.name = need->name,
                           .given = parameter->left,
                           .is_argument = true,
                           .length = is_pair ? 2 : 0};
        } else if (i == tensor) {
            surveyor->survey.tensor = parameter->text;
            surveyor->survey.numpy = is_array(arena, parameter);
        }
    }
}

/* An attribute most often has the value of `__init__`'s argument of the same name. */
static void take_defaults(Surveyor *surveyor) {
    const PyNode *constructor = method_named(surveyor->callable.owner, "__init__");
    for (size_t i = 0; constructor && i < constructor->items.count; i++) {
        const PyNode *parameter = constructor->items.items[i];
        Need *need = parameter->kind == PY_PARAMETER ? find_need(surveyor, parameter->text) : NULL;
        if (need && !need->is_argument) {
            need->given = parameter->left;
        }
    }
}

/* From a docstring's line such as `windows: (B, size, size, C)`; else 0. */
static size_t documented_rank(const PyNode *function, const char *tensor) {
    const PyNode *first = function->body->items.items[0];
    const char *at = tensor && first->kind == PY_STRING ? first->text : "";
    for (; *at; at += strcspn(at, "\n")) {
        at += strspn(at, " \t\n");
        if (str_starts_with(at, tensor) && at[strlen(tensor)] == ':') {
            break;
        }
    }
    at += strcspn(at, "([\n");
    size_t commas = 0;
    for (; *at && !strchr(")]\n", *at); at++) {
        commas += *at == ',';
    }
    return commas > 0 && commas < MAX_RANK ? commas + 1 : 0;
}

Survey survey_callable(Arena *arena, const Module *module, Callable callable) {
    Surveyor surveyor = {.arena = arena, .module = module, .callable = callable};
    note_arguments(&surveyor);
    VEC_PUSH(arena, surveyor.functions, callable.function);
    for (size_t i = 0; i < surveyor.functions.count; i++) {
        const PyNodes *statements = &surveyor.functions.items[i]->body->items;
        surveyor.in_first = i == 0;
        for (size_t k = 0; k < statements->count; k++) {
            py_walk(arena, statements->items[k], note_node, &surveyor);
            surveyor.reassigned |= surveyor.survey.tensor &&
                                   statement_binds(statements->items[k], surveyor.survey.tensor);
        }
    }
    take_defaults(&surveyor);
    Names *axes = &surveyor.survey.axes;
    size_t rank =
        surveyor.rank ? surveyor.rank : documented_rank(callable.function, surveyor.survey.tensor);
    rank = rank ? rank : (size_t)wide_max(surveyor.least_rank, USUAL_RANK);
    for (size_t missing = axes->count == 0 ? rank : 0; missing > 0; missing--) {
        VEC_PUSH(arena, *axes, "");
    }
    return surveyor.survey;
}
