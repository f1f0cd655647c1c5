/* Built-in functions that ask about dtypes, and about the values of tensors that hold no data. */
#include <math.h>

#include "analyzer/interpreter/library/builtins.h"
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/objects/real.h"
#include "analyzer/interpreter/tensors/tensors.h"
#include "analyzer/numbers/constants.h"
#include "analyzer/numbers/promote.h"

/* `np.float32(number)`. The call on an array or a list is a recipe. */
static Value call_scalar(const BuiltinCall *call) {
    if (call->values[0].type != TYPE_DTYPE || call->values[0].origin != FROM_NUMPY) {
        eval_mismatch(call->eval, call->values[0], "something to call");
    }
    return scalar_new(call->eval, call->values[0].dtype, call->values[1]);
}

static Value call_dtype_of(const BuiltinCall *call) {
    Value number = call->values[0];
    DType dtype = number.type == TYPE_FLOAT ? DTYPE_FLOAT64 : DTYPE_INT64;
    if (scalar_is_numpy(number)) {
        dtype = (DType)number.scalar_dtype;
    }
    return (Value){.type = TYPE_DTYPE, .origin = FROM_NUMPY, .dtype = dtype};
}

static Value call_dtype_kind(const BuiltinCall *call) {
    if (call->values[0].type != TYPE_DTYPE) {
        eval_mismatch(call->eval, call->values[0], "a dtype");
    }
    return eval_bool(call->eval, dtype_kind(call->values[0].dtype) == (NumberKind)call->variant);
}

/* Of a float dtype, its binary digits and greatest exponent. Of another, its least and greatest
 * value. */
static Value call_limits(const BuiltinCall *call) {
    Value given = call->values[0];
    DType dtype = given.dtype;
    if ((given.type != TYPE_DTYPE &&
         !(given.type == TYPE_SYMBOL && library_type_dtype(given.text, &dtype))) ||
        dtype_is_inexact(dtype) != call->variant) {
        eval_mismatch(call->eval, given, call->variant ? "a float dtype" : "an integer dtype");
    }
    Interval limits = call->variant
                          ? (Interval){dtype_precision(dtype).digits, dtype_precision(dtype).range}
                          : dtype_range(dtype);
    Sym pair[] = {sym_int(call->eval->pool, limits.low), sym_int(call->eval->pool, limits.high)};
    return collection_of_integers(call->eval, pair, COUNT_OF(pair));
}

/* Whether nothing is known of a tensor's values already, so that setting them changes nothing. */
static Value call_holds_anything(const BuiltinCall *call) {
    if (call->values[0].type == TYPE_NONE) {
        eval_raise_as(call->eval, "AttributeError", "None has no values to set");
    }
    if (call->values[0].type != TYPE_TENSOR) {
        eval_mismatch(call->eval, call->values[0], "a tensor");
    }
    const Step *owner = call->values[0].handle->step->owner;
    bool is_any = !owner->previous && owner->moves.count > 0 &&
                  owner->moves.items[0]->kind == MOVE_MAKE &&
                  owner->moves.items[0]->making.kind == MADE_ANY;
    return eval_bool(call->eval, is_any && !graph_current(call->eval->graph, owner)->written);
}

static Value number_of(Eval *eval, double value, DType dtype) {
    if (dtype_is_inexact(dtype)) {
        return real_constant(eval, value);
    }
    if (fabs(value) > 0x1p53) {
        eval_too_large(eval);
    }
    return dtype == DTYPE_BOOL ? eval_bool(eval, value != 0) : eval_int(eval, (Wide)value);
}

/* The items of `torch.tensor([H, W])` stay formulas. */
static bool add_listed(Eval *eval, const Step *step, Value list) {
    const Move *move =
        !step->previous && !step->written && step->moves.count == 1 ? step->moves.items[0] : NULL;
    if (!move || move->kind != MOVE_MAKE || move->making.kind != MADE_LISTED ||
        step->tensor.dtype != DTYPE_INT64) {
        return false;
    }
    Wide count = 1;
    for (int axis = 0; axis < step->tensor.shape.rank; axis++) {
        count *= sym_value(step->tensor.shape.sizes[axis]);
    }
    for (Wide i = 0; i < count; i++) {
        Quantity item = move->making.items[i];
        if (item.numerator && (item.scale != 1 || !sym_is_int(item.denominator, 1))) {
            list.items->count = 0;
            return false;
        }
        collection_add(eval, list,
                       item.numerator ? value_int(item.numerator)
                                      : number_of(eval, item.scale, DTYPE_INT64));
    }
    return true;
}

/* The value of a tensor that has one element and no data, if it is known without splitting the
 * sizes. */
static bool tensor_number(Eval *eval, Value tensor, Value *number) {
    const Step *step = tensor.handle->step;
    bool is_one = !step->has_data && dtype_kind(step->tensor.dtype) != NUMBER_COMPLEX;
    for (int axis = 0; axis < step->tensor.shape.rank; axis++) {
        is_one &= sym_is_int(step->tensor.shape.sizes[axis], 1);
    }
    if (!is_one) {
        return false;
    }
    eval_commit(eval);
    eval_spend(eval, PROOF_WORK);
    step = graph_current(eval->graph, step);
    Value listed = value_collection(eval->arena, TYPE_LIST);
    if (add_listed(eval, step, listed)) {
        *number = listed.items->items[0];
        return true;
    }
    const Constant *constant = constant_of(eval->graph, eval->path, step, LIST_IF_FIXED);
    if (constant) {
        *number = number_of(eval, constant->values[0], constant->dtype);
    }
    return constant != NULL;
}

Value tensor_as_index(Eval *eval, Value value) {
    Value number;
    bool is_index = value.type == TYPE_TENSOR &&
                    !dtype_is_inexact(value.handle->step->tensor.dtype) &&
                    !(value.handle->step->numpy && value.handle->step->tensor.shape.rank > 0) &&
                    tensor_number(eval, value, &number);
    return is_index ? number : value;
}

Value array_element(Eval *eval, Value indexed) {
    const Step *step = indexed.type == TYPE_TENSOR ? indexed.handle->step : NULL;
    DType dtype = step ? step->tensor.dtype : DTYPE_BOOL;
    Value number;
    bool is_scalar = step && step->numpy && step->tensor.shape.rank == 0 && dtype != DTYPE_BOOL &&
                     dtype != DTYPE_FLOAT16 && tensor_number(eval, indexed, &number);
    return is_scalar ? scalar_new(eval, dtype, number) : indexed;
}

/* A flat list of its elements, or None if they are not known. */
static Value call_values_of(const BuiltinCall *call) {
    Eval *eval = call->eval;
    if (call->values[0].type != TYPE_TENSOR) {
        eval_mismatch(eval, call->values[0], "a tensor");
    }
    eval_commit(eval);
    const Step *step = graph_current(eval->graph, call->values[0].handle->step);
    Value list = value_collection(eval->arena, TYPE_LIST);
    if (add_listed(eval, step, list)) {
        return list;
    }
    Value integers = tensor_integers(eval, call->values[0]);
    if (integers.type != TYPE_NONE) {
        return integers;
    }
    eval_spend(eval, PROOF_WORK);
    const Constant *constant = constant_of(eval->graph, eval->path, step, LIST_FOR_EACH_SIZE);
    if (!constant || dtype_kind(constant->dtype) == NUMBER_COMPLEX) {
        return value_none();
    }
    for (int64_t i = 0; i < constant_count(constant); i++) {
        collection_add(eval, list, number_of(eval, constant->values[i], constant->dtype));
    }
    return list;
}

const Builtin TENSOR_BUILTINS[] = {
    {"mullion.scalar", 2, 2, call_scalar, 0},
    {"mullion.dtype_of", 1, 1, call_dtype_of, 0},
    {"mullion.is_float", 1, 1, call_dtype_kind, NUMBER_FLOAT},
    {"mullion.is_complex", 1, 1, call_dtype_kind, NUMBER_COMPLEX},
    {"mullion.precision", 1, 1, call_limits, true},
    {"mullion.range_of", 1, 1, call_limits, false},
    {"mullion.holds_anything", 1, 1, call_holds_anything, 0},
    {"mullion.values_of", 1, 1, call_values_of, 0},
    {0},
};
