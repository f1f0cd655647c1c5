/* Python's arithmetic operators, on numbers, sequences and tensors. */
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/loops/loops.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/objects/real.h"
#include "analyzer/interpreter/syntax/syntax.h"
#include "analyzer/interpreter/tensors/tensors.h"

enum {
    MAX_EXPONENT = 128,
    MAX_SYMBOLIC_EXPONENT = 16,
    MAX_TERMS = 256
};

static const char *const NAMES[] = {[OP_ADD] = "add",
                                    [OP_SUBTRACT] = "sub",
                                    [OP_STAR] = "mul",
                                    [OP_DIVIDE] = "truediv",
                                    [OP_FLOOR_DIVIDE] = "floordiv",
                                    [OP_MODULO] = "mod",
                                    [OP_DOUBLE_STAR] = "pow",
                                    [OP_MATRIX_MULTIPLY] = "matmul",
                                    [OP_SHIFT_LEFT] = "lshift",
                                    [OP_SHIFT_RIGHT] = "rshift",
                                    [OP_BIT_AND] = "and",
                                    [OP_BIT_OR] = "or",
                                    [OP_BIT_XOR] = "xor"};

Sym truth_of(Eval *eval, Value value) {
    if (is_opaque_layer(eval, value)) {
        return sym_bool(eval->pool, true);
    }
    switch (value.type) {
    case TYPE_NONE:
        return sym_bool(eval->pool, false);
    case TYPE_BOOL:
        return value.sym;
    case TYPE_INT:
        return sym_ne_int(value.sym, 0);
    case TYPE_FLOAT:
        return real_compare(eval, OP_NOT_EQUAL, value, eval_int(eval, 0));
    case TYPE_STRING:
        return sym_bool(eval->pool, string_of(eval, value)[0] != '\0');
    case TYPE_TUPLE:
    case TYPE_LIST:
    case TYPE_SET:
    case TYPE_DICT:
        return sym_bool(eval->pool, value.items->count > 0);
    case TYPE_SERIES:
        return sym_gt_int(series_length(eval, value), 0);
    case TYPE_RANGE:
        return sym_gt_int(value.range->length, 0);
    case TYPE_OBJECT:
        return object_truth(eval, value);
    case TYPE_TENSOR:
        return tensor_truth(eval, value);
    case TYPE_SYMBOL:
        if (library_knows(eval, value.text)) {
            return sym_bool(eval->pool, true);
        }
        eval_mismatch(eval, value, "a condition");
    case TYPE_UNKNOWN:
        eval_mismatch(eval, value, "a condition");
    default:
        return sym_bool(eval->pool, true);
    }
}

Sym integer_of(Eval *eval, Value value) {
    value = tensor_as_index(eval, value);
    if (value.type == TYPE_OBJECT && !object_try(eval, value, "__index__", NULL, 0, &value)) {
        value = value_plain(value);
    }
    if (!value_is_whole(value)) {
        eval_mismatch(eval, value, "an integer");
    }
    return whole_number_of(value);
}

static Sym checked(Eval *eval, Sym result) {
    if (sym_pool_overflows(eval->pool) != eval->overflows || sym_term_count(result) > MAX_TERMS ||
        (sym_is_constant(result) && !wide_is_exact(sym_value(result)))) {
        eval_too_large(eval);
    }
    eval_spend(eval, sym_is_constant(result) ? 0 : 8 * sym_term_count(result));
    return result;
}

static Sym power(Eval *eval, Sym base, Wide exponent) {
    if (sym_is_constant(base) && wide_abs(sym_value(base)) <= 1 && exponent > 2) {
        exponent = 2 - exponent % 2;
    }
    if (exponent > (sym_is_constant(base) ? MAX_EXPONENT : MAX_SYMBOLIC_EXPONENT)) {
        eval_too_large(eval);
    }
    Sym result = sym_int(eval->pool, 1);
    while (exponent-- > 0) {
        result = checked(eval, sym_mul(result, base));
    }
    return result;
}

static Sym shift(Eval *eval, PyOperator op, Sym a, Sym b) {
    Wide places = eval_constant(eval, b, "this shift");
    if (places < 0) {
        eval_raise_as(eval, "ValueError", "a shift cannot be negative");
    }
    Sym scale = power(eval, sym_int(eval->pool, 2), places);
    return op == OP_SHIFT_LEFT ? sym_mul(a, scale) : path_floor_div(eval->path, a, scale);
}

static Sym bitwise(Eval *eval, PyOperator op, Sym a, Sym b) {
    Wide second = eval_constant(eval, b, "this operand");
    if (op == OP_BIT_AND && second >= 0 && (second & (second + 1)) == 0) {
        return path_mod(eval->path, a, sym_int(eval->pool, second + 1));
    }
    if (op == OP_BIT_AND && second < 0 && (~second & -second) == 0) {
        return sym_sub(a, path_mod(eval->path, a, sym_int(eval->pool, -second)));
    }
    Wide first = eval_constant(eval, a, "this operand");
    if (op == OP_BIT_AND) {
        return sym_int(eval->pool, first & second);
    }
    return sym_int(eval->pool, op == OP_BIT_OR ? first | second : first ^ second);
}

static Sym operate_on_integers(Eval *eval, PyOperator op, Sym a, Sym b) {
    switch (op) {
    case OP_ADD:
        return sym_add(a, b);
    case OP_SUBTRACT:
        return sym_sub(a, b);
    case OP_STAR:
        return sym_mul(a, b);
    case OP_FLOOR_DIVIDE:
    case OP_MODULO:
        if (!eval_decide(eval, sym_ne_int(b, 0))) {
            eval_raise_as(eval, "ZeroDivisionError", "division by zero");
        }
        eval_spend(eval, sym_has_size(a) || sym_has_size(b) ? PROOF_WORK : 0);
        return op == OP_MODULO ? path_mod(eval->path, a, b) : path_floor_div(eval->path, a, b);
    case OP_DOUBLE_STAR:
        return power(eval, a, eval_constant(eval, b, "this exponent"));
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return shift(eval, op, a, b);
    default:
        return bitwise(eval, op, a, b);
    }
}

static Value operate_on_numbers(Eval *eval, PyOperator op, Value left, Value right) {
    if (scalar_is_numpy(left) || scalar_is_numpy(right)) {
        return scalar_operate(eval, op, left, right);
    }
    if (left.type == TYPE_BOOL && right.type == TYPE_BOOL && op >= OP_BIT_AND) {
        Sym both = sym_and(left.sym, right.sym);
        Sym either = sym_or(left.sym, right.sym);
        if (op == OP_BIT_AND) {
            return value_bool(both);
        }
        return value_bool(op == OP_BIT_OR ? either : sym_and(either, sym_not(both)));
    }
    if (op < OP_MATRIX_MULTIPLY &&
        (left.type == TYPE_FLOAT || right.type == TYPE_FLOAT || op == OP_DIVIDE ||
         (op == OP_DOUBLE_STAR && !eval_decide(eval, sym_ge_int(integer_of(eval, right), 0))))) {
        return real_operate(eval, op, left, right);
    }
    Sym a = integer_of(eval, left);
    Value result =
        value_int(checked(eval, operate_on_integers(eval, op, a, integer_of(eval, right))));
    result.is_negated =
        (op == OP_STAR || op == OP_FLOOR_DIVIDE) && left.is_negated != right.is_negated;
    return result;
}

static Value repeat(Eval *eval, Value sequence, Value times) {
    Wide count = eval_constant(eval, integer_of(eval, times), "the number of repeats");
    bool is_string = sequence.type == TYPE_STRING;
    Value result = is_string ? value_string("") : value_collection(eval->arena, sequence.type);
    result.origin = sequence.origin;
    for (Wide i = 0; i < count; i++) {
        eval_spend(eval, 1);
        if (is_string) {
            result = string_join(eval, result, sequence);
        } else {
            collection_extend(eval, result, sequence);
        }
    }
    return result;
}

static const char *method_name(Eval *eval, const char *prefix, PyOperator op) {
    return str_format(eval->arena, "__%s%s__", prefix, NAMES[op]);
}

static bool can_be_joined(Value value) {
    return value.type == TYPE_STRING || value.type == TYPE_TUPLE || value.type == TYPE_LIST;
}

/* `int | None`, as isinstance takes it. */
static bool is_type_union(PyOperator op, Value left, Value right) {
    return op == OP_BIT_OR &&
           (left.type == TYPE_SYMBOL || left.type == TYPE_CLASS || left.type == TYPE_TUPLE) &&
           (right.type == TYPE_SYMBOL || right.type == TYPE_CLASS || right.type == TYPE_NONE);
}

static Value operate_on_others(Eval *eval, PyOperator op, Value left, Value right) {
    if (op == OP_MATRIX_MULTIPLY) {
        eval_unsupported(eval, "`@`");
    }
    Type type = (Type)(left.type == TYPE_SERIES ? left.series_type : left.type);
    if ((left.type == TYPE_SERIES || right.type == TYPE_SERIES) &&
        op == (type == TYPE_SET ? OP_BIT_OR : OP_ADD) &&
        type == (right.type == TYPE_SERIES ? right.series_type : right.type)) {
        Value joined = collection_or_series(eval, type, left);
        collection_extend(eval, joined, right);
        return value_refreshed(joined);
    }
    if (op == OP_ADD && can_be_joined(left) && can_be_joined(right)) {
        if (left.type != right.type) {
            eval_raise_as(eval, "TypeError", "%s cannot be joined to %s", value_kind(right),
                          value_kind(left));
        }
        if (left.type == TYPE_STRING) {
            return string_join(eval, left, right);
        }
        Value joined = collection_from(eval, left.type, left);
        collection_extend(eval, joined, right);
        joined.origin = left.origin | right.origin;
        return joined;
    }
    if (op == OP_STAR && (can_be_joined(left) || can_be_joined(right))) {
        return can_be_joined(left) ? repeat(eval, left, right) : repeat(eval, right, left);
    }
    Value method;
    if ((left.type == TYPE_SET || left.type == TYPE_DICT) &&
        library_method(eval, left, method_name(eval, "", op), &method)) {
        return call_with(eval, method, right);
    }
    if (is_type_union(op, left, right)) {
        Value types = value_collection(eval->arena, TYPE_TUPLE);
        collection_add(eval, types, left);
        collection_add(eval, types, right);
        return types;
    }
    eval_mismatch(eval, value_is_number(left) ? right : left,
                  str_format(eval->arena, "a number for `%s`", py_operator_text(op)));
}

static bool is_data(Value value) {
    return value.type == TYPE_TENSOR && value.handle->step->has_data;
}

/* With `opaque: [add]`, a residual sum is an opaque step after its longer branch. */
static Value join_opaquely(Eval *eval, Value tensor, Value other) {
    if (is_data(other)) {
        Sym alike = compare_values(eval, OP_EQUAL, attribute_of(eval, tensor, "shape"),
                                   attribute_of(eval, other, "shape"));
        if (!eval_decide(eval, alike) ||
            tensor.handle->step->tensor.dtype != other.handle->step->tensor.dtype) {
            eval_unsupported(eval, "combining tensors that differ in shape or dtype");
        }
        tensor = other.handle->step->id > tensor.handle->step->id ? other : tensor;
    }
    return call_with(eval, value_symbol("mullion.opaque"), tensor);
}

/* `prefix` is "", "r" for a tensor on the right, or "i" for in place. */
static Value operate_on_tensor(Eval *eval, PyOperator op, const char *prefix, Value tensor,
                               Value operand) {
    bool is_elementwise = op <= OP_DIVIDE && !str_equal(prefix, "i");
    if (is_elementwise && is_data(tensor) && (is_data(operand) || operand.type == TYPE_UNKNOWN) &&
        name_is_opaque(eval, NAMES[op])) {
        return join_opaquely(eval, tensor, operand);
    }
    return tensor_operator(eval, str_format(eval->arena, "__%s%s__", prefix, NAMES[op]), tensor,
                           operand);
}

static bool ask_object(Eval *eval, const char *prefix, PyOperator op, Value object, Value other,
                       Value *result) {
    return object.type == TYPE_OBJECT &&
           object_try(eval, object, method_name(eval, prefix, op), &other, 1, result) &&
           !value_is_not_implemented(*result);
}

Value operate(Eval *eval, PyOperator op, Value left, Value right) {
    if ((value_is_harmless(left) && (right.type <= TYPE_STRING || value_is_harmless(right))) ||
        (value_is_harmless(right) && left.type <= TYPE_STRING)) {
        return value_is_harmless(left) ? left : right;
    }
    Value result;
    if (ask_object(eval, "", op, left, right, &result) ||
        ask_object(eval, "r", op, right, left, &result)) {
        return result;
    }
    left = value_plain(left);
    if (left.type == TYPE_STRING && op == OP_MODULO) {
        return string_interpolate(eval, left, right);
    }
    right = value_plain(right);
    if (value_is_number(left) && value_is_number(right) && op != OP_MATRIX_MULTIPLY) {
        return operate_on_numbers(eval, op, left, right);
    }
    if (right.type == TYPE_TENSOR && left.type != TYPE_TENSOR) {
        return operate_on_tensor(eval, op, "r", right, left);
    }
    if (left.type == TYPE_TENSOR) {
        return operate_on_tensor(eval, op, "", left, right);
    }
    return operate_on_others(eval, op, eval_known(eval, left), eval_known(eval, right));
}

Value operate_in_place(Eval *eval, PyOperator op, Value left, Value right) {
    if (left.type == TYPE_TENSOR) {
        return operate_on_tensor(eval, op, "i", left, right);
    }
    Value result;
    if (ask_object(eval, "i", op, left, right, &result)) {
        return result;
    }
    Value changed = value_plain(left);
    if (changed.type == TYPE_SERIES && changed.series_type != TYPE_TUPLE &&
        op == (changed.series_type == TYPE_SET ? OP_BIT_OR : OP_ADD)) {
        eval_commit(eval);
        collection_extend(eval, changed, right);
        return left;
    }
    if (changed.type < TYPE_LIST || changed.type > TYPE_DICT) {
        return operate(eval, op, left, right);
    }
    eval_commit(eval);
    if (op == OP_ADD && changed.type == TYPE_LIST) {
        collection_extend(eval, changed, right);
        return left;
    }
    result = operate(eval, op, changed, right);
    if (result.type != changed.type) {
        return result;
    }
    *changed.items = *result.items;
    return left;
}

static const char *unary_method(PyOperator op) {
    if (op == OP_INVERT) {
        return "__invert__";
    }
    return op == OP_ADD ? "__pos__" : "__neg__";
}

Value operate_unary(Eval *eval, PyOperator op, Value operand) {
    const char *method = unary_method(op);
    if (object_try(eval, operand, method, NULL, 0, &operand)) {
        return operand;
    }
    operand = value_plain(operand);
    if (op == OP_INVERT && operand.type != TYPE_TENSOR) {
        return value_int(sym_add_int(sym_neg(integer_of(eval, operand)), -1));
    }
    if (!value_is_number(operand) && operand.type != TYPE_TENSOR) {
        eval_mismatch(eval, operand, "a number");
    }
    if (op == OP_ADD && operand.type != TYPE_BOOL) {
        return operand;
    }
    if (operand.type == TYPE_TENSOR) {
        return call_value(eval, attribute_of(eval, operand, method), (CallArguments){0});
    }
    Value sign = eval_int(eval, op == OP_ADD ? 1 : -1);
    sign.is_negated = op != OP_ADD;
    return operate(eval, OP_STAR, operand, sign);
}
