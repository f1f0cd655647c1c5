/* Evaluates expressions. Calls are in call.c. */
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/objects/real.h"
#include "analyzer/interpreter/syntax/syntax.h"
#include "analyzer/interpreter/tensors/tensors.h"

/* An operation's own text: `[:, 1:]` or `* 2` if a longer expression comes before it. */
static Span own_span(const PyNode *node) {
    Span span = node->span;
    span.start = node->left->kind == PY_NAME ? span.start : node->pivot;
    return span;
}

static void add_element(Eval *eval, Value collection, const PyNode *element) {
    if (element->kind == PY_STAR || element->kind == PY_DOUBLE_STAR) {
        Value unpacked = evaluate(eval, element->left);
        eval_locate(eval, element->span);
        collection_extend(eval, collection,
                          element->kind == PY_STAR ? unpacked : collection_mapping(eval, unpacked));
    } else if (element->kind == PY_PAIR) {
        Value key = evaluate(eval, element->left);
        Value item = evaluate(eval, element->right);
        collection_set(eval, collection, key, &item);
    } else {
        collection_add(eval, collection, evaluate(eval, element));
    }
}

static Value evaluate_display(Eval *eval, const PyNode *node) {
    static const Type TYPES[] = {TYPE_TUPLE, TYPE_LIST, TYPE_SET, TYPE_DICT};
    Value collection = value_collection(eval->arena, TYPES[node->kind - PY_TUPLE]);
    for (size_t i = 0; i < node->items.count; i++) {
        add_element(eval, collection, node->items.items[i]);
    }
    return collection;
}

/* An entry of a dict comprehension. */
static Value evaluate_pair(Eval *eval, const PyNode *node) {
    Value pair = value_collection(eval->arena, TYPE_TUPLE);
    collection_add(eval, pair, evaluate(eval, node->left));
    collection_add(eval, pair, evaluate(eval, node->right));
    return pair;
}

static Value evaluate_walrus(Eval *eval, const PyNode *node) {
    eval_commit(eval);
    Value value = evaluate(eval, node->right);
    Env *env = eval->place.env;
    while (env->in_comprehension) {
        env = env->parent;
    }
    Env *inner = eval->place.env;
    eval->place.env = env;
    name_assign(eval, node->left->text, value);
    eval->place.env = inner;
    return value;
}

static Value evaluate_format(Eval *eval, const PyNode *node) {
    Value text = value_string("");
    text.vague = node->inexact;
    for (size_t i = 0; i < node->items.count; i++) {
        const PyNode *piece = node->items.items[i];
        bool is_field = piece->kind == PY_FIELD;
        Value part = evaluate(eval, is_field ? piece->left : piece);
        part = string_field(eval, part, is_field && piece->text ? piece->text : "");
        text = string_join(eval, text, part);
    }
    return text;
}

static Value evaluate_slice(Eval *eval, const PyNode *node) {
    const PyNode *parts[] = {node->left, node->right, node->test};
    Value slice = value_collection(eval->arena, TYPE_SLICE);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        collection_add(eval, slice,
                       parts[i] ? tensor_as_index(eval, evaluate(eval, parts[i])) : value_none());
    }
    return slice;
}

static Value evaluate_subscript(Eval *eval, const PyNode *node) {
    Value base = evaluate(eval, node->left);
    Value index = evaluate(eval, node->right);
    if (base.type == TYPE_TENSOR) {
        eval_locate(eval, own_span(node));
        return array_element(eval, tensor_operator(eval, "__getitem__", base, index));
    }
    /* `self.blocks[0]` goes by the name of `self.blocks`, and `List[int]` by that of `List`. */
    if ((base.type == TYPE_UNKNOWN && !base.unknown->members) || base.type == TYPE_SYMBOL) {
        return base;
    }
    return collection_get(eval, base, index);
}

static bool is_under_self(const Eval *eval, const PyNode *node) {
    while (node->kind == PY_ATTRIBUTE) {
        node = node->left;
    }
    const Value *root = node->kind == PY_NAME ? name_variable(eval, node->text) : NULL;
    return root && root->type == TYPE_OBJECT;
}

static Value evaluate_attribute(Eval *eval, const PyNode *node) {
    Value base = evaluate(eval, node->left);
    if (base.type == TYPE_TENSOR) {
        eval_locate(eval, (Span){node->span.source, node->pivot, node->span.end});
        strict_check_attribute(eval, base, node->text);
    }
    /* `self.grid.size` is the parameter `size`, even if `grid` is a parameter too. */
    Value parameter;
    if (base.type <= TYPE_LIST && is_under_self(eval, node) &&
        name_parameter(eval, node->text, &parameter)) {
        return parameter;
    }
    return attribute_of(eval, base, node->text);
}

static Value evaluate_binary(Eval *eval, const PyNode *node) {
    Value left = evaluate(eval, node->left);
    Value right = evaluate(eval, node->right);
    if (left.type == TYPE_TENSOR) {
        eval_locate(eval, own_span(node));
    }
    return operate(eval, node->op, left, right);
}

typedef struct {
    const PyNode *node;
    bool as_condition;
    Value value;
} Speculation;

static Value evaluate_operand(Eval *eval, const PyNode *node, bool as_condition) {
    return as_condition ? value_bool(evaluate_condition(eval, node)) : evaluate(eval, node);
}

static void run_speculation(Eval *eval, void *context) {
    Speculation *speculation = context;
    eval_speculate(eval);
    speculation->value = evaluate_operand(eval, speculation->node, speculation->as_condition);
}

/* Evaluates what Python evaluates only at some sizes, if that can neither fail nor be noticed. */
static bool speculate(Eval *eval, const PyNode *node, bool as_condition, Value *value) {
    Speculation speculation = {node, as_condition, value_none()};
    bool harmless = eval_attempt(eval, run_speculation, &speculation);
    *value = speculation.value;
    return harmless;
}

/* `a and b` is one condition where it can be, and else a branch on `a`. */
static Value evaluate_logical(Eval *eval, const PyNode *node, bool as_condition) {
    bool is_and = node->op == OP_AND;
    Value result = evaluate_operand(eval, node->items.items[0], as_condition);
    for (size_t i = 1; i < node->items.count; i++) {
        const PyNode *operand = node->items.items[i];
        Sym truth = truth_of(eval, result);
        Value next;
        if (result.type == TYPE_BOOL && sym_has_size(truth) &&
            speculate(eval, operand, as_condition, &next) && next.type == TYPE_BOOL) {
            result.sym = is_and ? sym_and(truth, next.sym) : sym_or(truth, next.sym);
        } else if (eval_decide(eval, truth) == is_and) {
            result = evaluate_operand(eval, operand, as_condition);
        } else {
            return result.type == TYPE_BOOL ? eval_bool(eval, !is_and) : result;
        }
    }
    return result;
}

static bool compares_elements(PyOperator op, Value left, Value right) {
    bool are_numeric = (left.type == TYPE_TENSOR || value_is_number(left)) &&
                       (right.type == TYPE_TENSOR || value_is_number(right));
    return op <= OP_GREATER_EQUAL && are_numeric &&
           (left.type == TYPE_TENSOR || right.type == TYPE_TENSOR);
}

static Value evaluate_comparison(Eval *eval, const PyNode *node) {
    Value left = evaluate(eval, node->left);
    Sym all = sym_bool(eval->pool, true);
    for (size_t i = 0; i < node->items.count; i++) {
        const PyNode *link = node->items.items[i];
        Value right;
        if (!sym_has_size(all) || !speculate(eval, link->left, false, &right)) {
            if (!eval_decide(eval, all)) {
                return eval_bool(eval, false);
            }
            all = sym_bool(eval->pool, true);
            right = evaluate(eval, link->left);
        }
        if (node->items.count == 1) {
            return compares_elements(link->op, left, right)
                       ? tensor_compare(eval, link->op, left, right)
                       : compare_to_value(eval, link->op, left, right);
        }
        all = sym_and(all, compare_values(eval, link->op, left, right));
        left = right;
    }
    return value_bool(all);
}

Sym evaluate_condition(Eval *eval, const PyNode *node) {
    size_t held = eval->held.count;
    Span outer = eval->place.at;
    eval_descend(eval);
    eval_locate(eval, node->span);
    Sym condition = truth_of(eval, node->kind == PY_LOGICAL ? evaluate_logical(eval, node, true)
                                                            : evaluate(eval, node));
    eval->place.at = outer;
    eval->place.depth--;
    eval->held.count = held;
    return condition;
}

static Value evaluate_node(Eval *eval, const PyNode *node) {
    switch (node->kind) {
    case PY_NAME:
        return name_lookup(eval, node->text);
    case PY_INT:
        if (!wide_is_exact(node->integer)) {
            eval_too_large(eval);
        }
        return eval_int(eval, node->integer);
    case PY_FLOAT:
        return real_constant(eval, node->real);
    case PY_STRING:
        return (Value){.type = TYPE_STRING, .vague = node->inexact, .text = node->text};
    case PY_FORMAT:
        return evaluate_format(eval, node);
    case PY_TRUE:
    case PY_FALSE:
        return eval_bool(eval, node->kind == PY_TRUE);
    case PY_NONE:
        return value_none();
    case PY_ELLIPSIS:
        return (Value){.type = TYPE_ELLIPSIS};
    case PY_TUPLE:
    case PY_LIST:
    case PY_SET:
    case PY_DICT:
        return evaluate_display(eval, node);
    case PY_PAIR:
        return evaluate_pair(eval, node);
    case PY_ATTRIBUTE:
        return evaluate_attribute(eval, node);
    case PY_CALL:
        return evaluate_call(eval, node);
    case PY_SUBSCRIPT:
        return evaluate_subscript(eval, node);
    case PY_SLICE:
        return evaluate_slice(eval, node);
    case PY_UNARY:
        return node->op == OP_NOT ? value_bool(sym_not(evaluate_condition(eval, node->left)))
                                  : operate_unary(eval, node->op, evaluate(eval, node->left));
    case PY_BINARY:
        return evaluate_binary(eval, node);
    case PY_LOGICAL:
        return evaluate_logical(eval, node, false);
    case PY_COMPARE:
        return evaluate_comparison(eval, node);
    case PY_CONDITIONAL:
        return evaluate(eval, eval_decide(eval, evaluate_condition(eval, node->test))
                                  ? node->left
                                  : node->right);
    case PY_WALRUS:
        return evaluate_walrus(eval, node);
    case PY_LAMBDA:
        return function_define(eval, node);
    case PY_YIELD:
        eval_unsupported(eval, "`yield` inside an expression");
    case PY_COMPREHENSION:
        return evaluate_comprehension(eval, node);
    default:
        eval_unsupported(eval, node->kind == PY_OTHER ? node->text : "this expression here");
    }
}

Value evaluate(Eval *eval, const PyNode *node) {
    size_t held = eval->held.count;
    Span outer = eval->place.at;
    eval_locate(eval, node->span);
    eval_descend(eval);
    Value value = value_refreshed(lenient_checked(eval, evaluate_node(eval, node)));
    eval->place.depth--;
    eval->place.at = outer;
    eval->held.count = held;
    hold_value(eval, value);
    return value;
}

typedef struct {
    const PyNode *node;
    Value *value;
} Computation;

static void compute(Eval *eval, void *context) {
    const Computation *computation = context;
    *computation->value = evaluate(eval, computation->node);
}

bool evaluate_guarded(Eval *eval, const PyNode *node, Value *value) {
    return eval_guard(eval, compute, &(Computation){node, value});
}

bool try_evaluate(Eval *eval, const PyNode *node, Value *value) {
    return eval_attempt(eval, compute, &(Computation){node, value});
}
