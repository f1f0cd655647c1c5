/* Reads how the code uses its arguments and attributes, also in the functions that it calls. */
#include "analyzer/discover/survey.h"

#include <ctype.h>
#include <string.h>

#define TENSOR_ATTRIBUTES "shape ndim dtype device T"
#define TENSOR_METHODS                                                                             \
    "size dim numel stride to float half type type_as clone detach mean sum new_zeros new_ones "   \
    "new_empty new_full repeat cpu cuda astype is_contiguous"
#define TENSOR_FUNCTIONS "zeros_like ones_like empty_like interpolate conv1d conv2d"

enum {
    DEEPEST_CALL = 3,
    MOST_NESTING = 500,    /* the far end of a longer chain of calls gives no hints */
    LONGEST_NEED = 1000,   /* bytes, of a name with its attributes and keys */
    MOST_BRANCHES = 32,    /* in a chain of `elif` */
    LARGEST_LITERAL = 128, /* that may be a margin; 255 and 1000 are something else */
    MOST_CALLS_READ = 24,
    MOST_OF_A_KIND = 8
};

typedef struct {
    const char *name;
    Need *need; /* NULL once the variable has another value */
} LocalName;

typedef struct {
    Survey *survey;
    VEC(LocalName) variables;
    int depth, branches;
    int *calls_read;
    int nesting; /* of read_below */
} Reader;

static void bind(Reader *reader, const char *name, Need *need) {
    for (size_t i = 0; i < reader->variables.count; i++) {
        if (str_equal(reader->variables.items[i].name, name)) {
            reader->variables.items[i].need = need;
            return;
        }
    }
    if (need && reader->variables.count < MAX_NEEDS) {
        VEC_PUSH(reader->survey->arena, reader->variables, {name, need});
    }
}

static Need *variable(const Reader *reader, const char *name) {
    for (size_t i = 0; i < reader->variables.count; i++) {
        if (str_equal(reader->variables.items[i].name, name)) {
            return reader->variables.items[i].need;
        }
    }
    return NULL;
}

static const Callable *own_method(const Reader *reader, const PyNode *attribute) {
    const Subject *subject = &reader->survey->subject;
    bool is_own = is_self(attribute->left) && subject->fragment.statements.count == 0;
    return is_own ? outline_method(subject->outline, reader->survey->arena,
                                   subject->callable->owner, attribute->text)
                  : NULL;
}

static Need *need_of(Reader *reader, const PyNode *node);

static Need *need_of_key(Reader *reader, const PyNode *subscript) {
    const char *key = subscript->right->text;
    Need *dict =
        survey_name_is_taken(reader->survey, key) ? NULL : need_of(reader, subscript->left);
    Need *item = dict && !str_equal(dict->name, key)
                     ? survey_need(reader->survey, NEED_ATTRIBUTE, key)
                     : NULL;
    if (item) {
        names_add(reader->survey->arena, &dict->keys, key);
    }
    return item;
}

/* `self.config.size`, `args.size` and `options['size']` are all the parameter `size`. */
static Need *need_of(Reader *reader, const PyNode *node) {
    if (!node || node->span.end - node->span.start > LONGEST_NEED) {
        return NULL;
    }
    if (node->kind == PY_SUBSCRIPT && node->right->kind == PY_STRING) {
        return need_of_key(reader, node);
    }
    if (node->kind != PY_ATTRIBUTE) {
        return node->kind == PY_NAME ? variable(reader, node->text) : NULL;
    }
    const PyNode *root = node;
    for (; root->kind == PY_ATTRIBUTE; root = root->left) {
        if (str_lists(TENSOR_ATTRIBUTES, root->text) && !is_self(root->left)) {
            return NULL;
        }
    }
    Need *object = need_of(reader, root);
    if (object && !(object->usage & USED_AS_TENSOR)) {
        object->usage |= USED_AS_OBJECT;
    } else if (!is_self(root) || reader->survey->subject.constructs || own_method(reader, node)) {
        return NULL;
    }
    return survey_need(reader->survey, NEED_ATTRIBUTE, node->text);
}

static Need *mark(Reader *reader, const PyNode *node, unsigned usage) {
    Need *need = need_of(reader, node);
    if (need) {
        need->usage |= usage;
    }
    return need;
}

/* The tensor of `x.shape` or `x.size()`, or NULL. */
static const PyNode *tensor_of_shape(const PyNode *node) {
    if (node->kind == PY_ATTRIBUTE && str_equal(node->text, "shape")) {
        return node->left;
    }
    bool is_size = str_equal(called_name(node), "size") && node->items.count == 0;
    return is_size && node->left->kind == PY_ATTRIBUTE ? node->left->left : NULL;
}

static void note_rank(Need *tensor, size_t rank) {
    if (tensor && rank > tensor->least_rank && rank <= MAX_RANK) {
        tensor->least_rank = rank;
    }
}

static void note_shape(Survey *survey, Need *tensor, NameList axes) {
    if (axes.count == 0 || axes.count > MAX_RANK) {
        return;
    }
    if (tensor && tensor->shapes.count < MOST_OF_A_KIND) {
        VEC_PUSH(survey->arena, tensor->shapes, axes);
    } else if (!tensor && survey->later_shapes.count < MOST_OF_A_KIND) {
        VEC_PUSH(survey->arena, survey->later_shapes, axes);
    }
}

static NameList unnamed_axes(Arena *arena, Wide rank) {
    NameList axes = {0};
    while ((Wide)axes.count < rank && rank <= MAX_RANK) {
        VEC_PUSH(arena, axes, "");
    }
    return axes;
}

/* How many items a sequence has at least, if it is indexed by a literal; else 0. */
static size_t length_for_index(const PyNode *index) {
    bool is_negative = index->kind == PY_UNARY && index->op == OP_SUBTRACT;
    const PyNode *number = is_negative ? index->left : index;
    return number->kind == PY_INT && number->integer < MAX_RANK
               ? (size_t)number->integer + !is_negative
               : 0;
}

static void read_unpacking(Reader *reader, const PyNode *target, const PyNode *value) {
    Arena *arena = reader->survey->arena;
    NameList names = {0};
    bool has_star = false;
    for (size_t i = 0; i < target->items.count; i++) {
        const PyNode *item = target->items.items[i];
        has_star = has_star || item->kind == PY_STAR;
        VEC_PUSH(arena, names,
                 item->kind == PY_NAME || item->kind == PY_ATTRIBUTE ? item->text : "");
    }
    const PyNode *whole = tensor_of_shape(value);
    Need *function = value->kind == PY_CALL && !whole && !is_layout_call(value)
                         ? need_of(reader, value->left)
                         : NULL;
    if (function && names.count <= MOST_OF_A_KIND) {
        function->results = names.count;
    }
    const PyNode *part = value->kind == PY_SUBSCRIPT ? tensor_of_shape(value->left) : NULL;
    const PyNode *shaped = whole ? whole : part;
    Need *need = need_of(reader, shaped ? shaped : value);
    bool is_alias = need && (need->usage & USED_AS_TENSOR) && value->kind == PY_NAME &&
                    !str_equal(value->text, need->name); /* a variable that holds its shape */
    if ((whole || is_alias) && !has_star) {
        note_shape(reader->survey, need, names);
    } else if (whole || part) {
        const PyNode *from = part && value->right->kind == PY_SLICE ? value->right->left : NULL;
        note_rank(need, names.count + (from && from->kind == PY_INT ? (size_t)from->integer : 0));
    } else if (need && need->unpackings.count < MOST_OF_A_KIND && names.count <= MAX_RANK) {
        need->usage |= USED_AS_SEQUENCE;
        need->length = need->length ? need->length : names.count;
        VEC_PUSH(arena, need->unpackings, names);
    }
}

static bool read_node(void *context, const PyNode *node);

static void read_below(Reader *reader, const PyNode *node) {
    if (node && reader->nesting < MOST_NESTING) {
        reader->nesting++;
        py_walk(reader->survey->arena, node, read_node, reader);
        reader->nesting--;
    }
}

/* `x = x.float()` and `x = F.pad(x, ...)` keep the rank, so what follows still tells of it. */
static bool keeps_rank(const PyNode *value) {
    return str_lists("to float half contiguous clone detach pad roll type astype",
                     called_name(value));
}

static const PyNode *operand_of(const PyNode *call) {
    bool is_function = call->items.count > 0 && call->items.items[0] == chain_start(call);
    if (is_function || call->left->kind != PY_ATTRIBUTE) {
        return is_function ? call->items.items[0] : call;
    }
    return call->left->left;
}

static void read_assignment(Reader *reader, const PyNode *target, const PyNode *value) {
    if (target->kind == PY_TUPLE || target->kind == PY_LIST) {
        bool is_parallel = value->kind == PY_TUPLE && value->items.count == target->items.count;
        if (!is_parallel) {
            read_unpacking(reader, target, value);
        }
        for (size_t i = 0; i < target->items.count; i++) {
            if (is_parallel) {
                read_assignment(reader, target->items.items[i], value->items.items[i]);
            } else {
                read_assignment(reader, target->items.items[i], target);
            }
        }
    } else if (target->kind == PY_NAME) {
        const PyNode *shaped = tensor_of_shape(value);
        value = keeps_rank(value) ? operand_of(value) : value;
        bind(reader, target->text, need_of(reader, shaped ? shaped : value));
    } else if (target->kind == PY_ATTRIBUTE) {
        size_t known = reader->survey->needs.count;
        Need *need = need_of(reader, target);
        if (need && reader->survey->needs.count > known) {
            need->usage |= USED_AS_TARGET;
        }
    } else {
        read_below(reader, target);
        if (target->kind == PY_SUBSCRIPT && target->left->kind == PY_ATTRIBUTE &&
            is_self(target->left->left)) {
            reader->survey->written = target->left->text;
        }
    }
}

/* `x[..., a:b, c:d]` is likely to be of [B, C, H, W], and `x[a:b, c:d]` of [H, W]. */
static void note_cut(Survey *survey, Need *tensor, const PyNode *index) {
    static const char *const SIDES[][3] = {{"L"}, {"H", "W"}, {"D", "H", "W"}};
    PyNodes items = index->kind == PY_TUPLE ? index->items : (PyNodes){&index, 1, 1};
    size_t sides = 0, others = 0;
    for (size_t i = 0; i < items.count; i++) {
        sides += has_moving_bounds(items.items[i]);
    }
    if (!tensor || tensor->cut_axes.count > 0 || sides == 0 || sides > COUNT_OF(SIDES)) {
        return;
    }
    for (size_t i = 0, side = 0; i < items.count && i < MOST_OF_A_KIND; i++) {
        if (has_moving_bounds(items.items[i])) {
            VEC_PUSH(survey->arena, tensor->cut_axes, SIDES[sides - 1][side++]);
            continue;
        }
        if (items.items[i]->kind == PY_ELLIPSIS && i == 0) {
            VEC_PUSH(survey->arena, tensor->cut_axes, "B");
            others++;
        }
        VEC_PUSH(survey->arena, tensor->cut_axes, others++ || side ? "C" : "B");
    }
}

static void read_subscript(Reader *reader, const PyNode *node) {
    const PyNode *shaped = tensor_of_shape(node->left);
    const PyNode *index = node->right;
    if (!shaped) {
        note_cut(reader->survey, need_of(reader, node->left), index);
    }
    if (index->kind == PY_STRING) {
        need_of(reader, node);
    } else if (shaped) {
        note_rank(need_of(reader, shaped), length_for_index(index));
    } else if (index->kind == PY_TUPLE) {
        size_t rank = 0;
        for (size_t i = 0; i < index->items.count; i++) {
            rank += index->items.items[i]->kind != PY_NONE &&
                    index->items.items[i]->kind != PY_ELLIPSIS;
        }
        note_rank(mark(reader, node->left, USED_AS_TENSOR), rank);
    } else if (index->kind == PY_SLICE && index->left && index->left->kind != PY_INT) {
        mark(reader, node->left, USED_AS_TENSOR);
    } else {
        Need *need = mark(reader, node->left, USED_AS_SEQUENCE);
        size_t length = length_for_index(index);
        if (need && length > need->length && need->unpackings.count == 0) {
            need->length = length;
        }
    }
}

/* The left side of `b c (h p) -> ...`, where a group is one axis, named after its first part. */
static NameList pattern_axes(Arena *arena, const char *pattern) {
    NameList axes = {0};
    const char *at = pattern + strspn(pattern, " ");
    while (*at && *at != '-' && *at != '.') {
        const char *name = at + strspn(at, "( ");
        const char *word = str_copy(arena, name, strcspn(name, " ()-"));
        VEC_PUSH(arena, axes, isalpha((unsigned char)*word) ? word : "");
        at += *at == '(' ? strcspn(at, ")") : strcspn(at, " (-");
        at += strspn(at, ") ");
    }
    return *at == '-' ? axes : (NameList){0};
}

static void read_tensor_call(Reader *reader, const PyNode *call, Need *tensor) {
    Survey *survey = reader->survey;
    const char *name = called_name(call);
    const PyNode *first = call->items.count ? call->items.items[0] : call;
    tensor->usage |= USED_AS_TENSOR;
    if (!tensor->first_use && !str_lists(TENSOR_METHODS " contiguous", name)) {
        tensor->first_use = call;
    }
    if (str_equal(name, "permute") && first->kind != PY_STAR && listed_arguments(call).count > 1) {
        note_shape(survey, tensor, unnamed_axes(survey->arena, (Wide)listed_arguments(call).count));
    } else if (str_equal(name, "rearrange") && call->items.count > 1 &&
               call->items.items[1]->kind == PY_STRING) {
        note_shape(survey, tensor, pattern_axes(survey->arena, call->items.items[1]->text));
    } else if (str_lists("size unfold transpose flatten narrow", name)) {
        note_rank(tensor, length_for_index(first->kind == PY_KEYWORD ? first->left : first));
    }
}

static void read_function(Reader *outer, const Callable *callee, const PyNode *call) {
    Reader reader = {outer->survey, .depth = outer->depth + 1, .calls_read = outer->calls_read};
    if (reader.depth > DEEPEST_CALL || ++*reader.calls_read > MOST_CALLS_READ) {
        return;
    }
    const PyNodes parameters = callee->function->items;
    size_t skipped = callee->owner && !is_decorated(callee->function, "staticmethod");
    for (size_t i = 0; call && i < call->items.count; i++) {
        const PyNode *argument = call->items.items[i];
        if (argument->kind == PY_KEYWORD) {
            bind(&reader, argument->text, need_of(outer, argument->left));
        } else if (i + skipped < parameters.count) {
            bind(&reader, parameters.items[i + skipped]->text, need_of(outer, argument));
        }
    }
    read_below(&reader, callee->function->body);
}

static void read_call(Reader *reader, const PyNode *call) {
    Survey *survey = reader->survey;
    const char *name = called_name(call);
    const PyNode *receiver = call->left->kind == PY_ATTRIBUTE ? call->left->left : NULL;
    const PyNode *first = call->items.count ? call->items.items[0] : call;
    const PyNode *owner =
        survey->subject.fragment.statements.count ? NULL : survey->subject.callable->owner;
    const Callable *callee = outline_callee(survey->subject.outline, survey->arena, owner, call);
    bool is_step = is_layout_call(call) || str_lists(TENSOR_METHODS " " TENSOR_FUNCTIONS, name);
    const char *library = receiver && receiver->kind == PY_NAME ? receiver->text : "";
    survey->uses_numpy |= str_lists("np numpy", library) && !is_plain_call(call);
    survey->uses_torch |= str_lists("torch F", library) || str_starts_with(name, "new_");
    if (callee) {
        read_function(reader, callee, call);
    } else if (is_step && !(receiver && is_self(receiver))) {
        Need *tensor = need_of(reader, chain_start(call) == first ? first : receiver);
        if (tensor) {
            read_tensor_call(reader, call, tensor);
        }
    } else if (str_lists("getattr hasattr", name) && call->items.count > 1 &&
               call->items.items[1]->kind == PY_STRING && !survey->subject.constructs) {
        survey_need(survey, NEED_ATTRIBUTE, call->items.items[1]->text);
    } else if (str_equal(name, "len")) {
        mark(reader, first, USED_AS_SEQUENCE);
    } else if (!str_lists("append extend items get", name)) {
        bool takes_one =
            call->items.count == 1 && first->kind != PY_KEYWORD && first->kind != PY_STAR;
        mark(reader, call->left, takes_one ? USED_AS_FUNCTION : USED_AS_FUNCTION | USED_WITH_MORE);
    }
    bool takes_numbers = is_step || str_lists("range int min max", name);
    for (size_t i = 0; i < call->items.count; i++) {
        const PyNode *argument = call->items.items[i];
        bool is_star = argument->kind == PY_STAR;
        if (is_star || (takes_numbers && argument != chain_start(call))) {
            mark(reader, is_star || argument->kind == PY_KEYWORD ? argument->left : argument,
                 is_star ? USED_AS_SEQUENCE : USED_AS_NUMBER);
        }
        read_below(reader, argument);
    }
    if (!need_of(reader, receiver) && !(receiver && receiver->kind == PY_ATTRIBUTE && !is_step)) {
        read_below(reader, receiver ? receiver : call->left);
    }
}

/* `x.dim() == 4`, `len(x.shape) == 4`, `mode == 'same'`. */
static void read_comparison(Reader *reader, const PyNode *node) {
    const PyNode *left = node->left, *right = node->items.items[0]->left;
    bool is_length = str_equal(called_name(left), "len") && left->items.count == 1;
    const PyNode *tensor = is_length ? tensor_of_shape(left->items.items[0]) : NULL;
    const PyNode *rank = left->kind == PY_CALL ? left->left : left;
    if (rank->kind == PY_ATTRIBUTE && str_lists("dim ndim ndimension", rank->text)) {
        tensor = rank->left;
    }
    Need *need = need_of(reader, tensor ? tensor : left);
    if (need && tensor && right->kind == PY_INT &&
        (node->items.items[0]->op == OP_EQUAL || node->items.items[0]->op == OP_NOT_EQUAL)) {
        note_shape(reader->survey, need, unnamed_axes(reader->survey->arena, right->integer));
    } else if (need && !tensor) {
        need->usage |= right->kind == PY_INT ? USED_AS_NUMBER : USED_AS_CONDITION;
        PyNodes strings = nodes_of_kind(reader->survey->arena, right, PY_STRING);
        for (size_t i = 0; i < strings.count && need->words.count < MOST_OF_A_KIND; i++) {
            names_add(reader->survey->arena, &need->words, strings.items[i]->text);
        }
    }
}

/* The second branch starts from the variables that the first did. */
static void read_branches(Reader *reader, const PyNode *node) {
    Reader other = *reader;
    size_t bytes = reader->variables.count * sizeof(LocalName);
    other.variables.items = arena_copy(reader->survey->arena, reader->variables.items, bytes);
    other.variables.capacity = other.variables.count;
    mark(reader, node->test, USED_AS_CONDITION);
    read_below(reader, node->test);
    read_below(reader, node->body);
    other.branches++;
    if (other.branches < MOST_BRANCHES) {
        read_below(&other, node->otherwise);
    }
}

static bool read_node(void *context, const PyNode *node) {
    Reader *reader = context;
    switch (node->kind) {
    case PY_ASSIGN:
        read_below(reader, node->right);
        for (size_t i = 0; i < node->items.count; i++) {
            read_assignment(reader, node->items.items[i], node->right);
        }
        return false;
    case PY_CALL:
        read_call(reader, node);
        return false;
    case PY_ATTRIBUTE:
        if (str_lists(TENSOR_ATTRIBUTES, node->text) && !is_self(node->left)) {
            mark(reader, node->left, USED_AS_TENSOR);
            return true;
        }
        if (own_method(reader, node)) {
            read_function(reader, own_method(reader, node), NULL);
        }
        return !need_of(reader, node);
    case PY_SUBSCRIPT:
        read_subscript(reader, node);
        return true;
    case PY_INT:
        if (node->integer <= LARGEST_LITERAL && node->integer > reader->survey->largest_literal) {
            reader->survey->largest_literal = (int64_t)node->integer;
        }
        return false;
    case PY_BINARY:
        mark(reader, node->left, USED_AS_NUMBER);
        mark(reader, node->right, USED_AS_NUMBER);
        return true;
    case PY_COMPARE:
        read_comparison(reader, node);
        return true;
    case PY_IF:
        read_branches(reader, node);
        return false;
    case PY_FOR:
        mark(reader, node->right, USED_AS_SEQUENCE);
        return true;
    case PY_LOGICAL:
        for (size_t i = 0; i < node->items.count; i++) {
            mark(reader, node->items.items[i], USED_AS_CONDITION);
        }
        return true;
    default:
        mark(reader, node->kind == PY_UNARY && node->op == OP_NOT ? node->left : node->test,
             USED_AS_CONDITION);
        return node->kind != PY_RAISE;
    }
}

static void read_annotation(Survey *survey, Need *need) {
    const char *text =
        need->parameter->test ? span_text(survey->arena, need->parameter->test->span) : "";
    if (strstr(text, "Tensor") || strstr(text, "ndarray")) {
        need->usage |= USED_AS_TENSOR;
        survey->uses_numpy |= !strstr(text, "Tensor");
    } else if (strstr(text, "Callable") || strstr(text, "Module")) {
        need->usage |= USED_AS_FUNCTION;
    } else if (str_lists("int float", text)) {
        need->usage |= USED_AS_NUMBER;
    } else if (str_equal(text, "bool")) {
        need->usage |= USED_AS_CONDITION;
    } else if (strstr(text, "[int") && has_word(survey->arena, text, "tuple list sequence")) {
        need->usage |= USED_AS_SEQUENCE;
    }
}

void survey_read_callable(Survey *survey, const Callable *callable, NeedKind kind) {
    Reader reader = {survey, .calls_read = &(int){0}};
    const PyNodes parameters = callable->function->items;
    size_t skipped = callable->owner && !is_decorated(callable->function, "staticmethod");
    for (size_t i = skipped; i < parameters.count; i++) {
        const PyNode *parameter = parameters.items[i];
        bool is_rest = parameter->op == OP_STAR || parameter->op == OP_DOUBLE_STAR;
        Need *need = is_rest ? NULL : survey_need(survey, kind, parameter->text);
        if (need) {
            need->parameter = parameter;
            read_annotation(survey, need);
            bind(&reader, need->name, need);
        }
    }
    read_below(&reader, callable->function->body);
}

void survey_read_fragment(Survey *survey) {
    const Fragment *fragment = &survey->subject.fragment;
    Reader reader = {survey, .calls_read = &(int){0}};
    for (size_t i = 0; i < fragment->inputs.count; i++) {
        bind(&reader, fragment->inputs.items[i],
             survey_need(survey, NEED_ARGUMENT, fragment->inputs.items[i]));
    }
    for (size_t i = 0; i < fragment->statements.count; i++) {
        read_below(&reader, fragment->statements.items[i]);
    }
}
