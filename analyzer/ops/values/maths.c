/* Elementwise functions and comparisons that are followed by the analysis, and not generated. */
#include "analyzer/numbers/promote.h"
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/layouts/layouts.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values/values.h"

static bool gives_bools(Function function) {
    return (function >= FUNCTION_NOT && function <= FUNCTION_IS_FINITE) ||
           (function >= FUNCTION_EQUAL && function <= FUNCTION_OR);
}

static bool apply(Call *call, Function function, bool reversed, const Arg *other, DType dtype) {
    Tensor own = call->tensor;
    Tensor number = {.dtype = dtype, .offset = call_int(call, 0)};
    Move *move = call_move_with(call, MOVE_COMBINE, other);
    if (!move) {
        return false;
    }
    move->function = function;
    move->value = (ValueChange){.from = own.dtype, .to = dtype, .reversed = reversed};
    call->tensor.dtype = dtype;
    const Tensor *operands[2];
    operands[reversed] = &own;
    operands[!reversed] = other && other->kind == ARG_TENSOR ? &other->tensor->tensor : &number;
    if (gives_bools(function)) {
        call_cast(call, DTYPE_BOOL);
    }
    return call_store_result(call, operands, other ? 2 : 1, true);
}

bool step_function(Call *call) {
    Function function = (Function)call->op->variant;
    DType dtype = call->tensor.dtype;
    return apply(call, function, false, NULL,
                 function < FUNCTION_SIGN ? call_float_dtype(call, dtype) : dtype);
}

/* `~x` of bools. Of integers it is `-x - 1`. */
bool step_invert(Call *call) {
    DType dtype = call->tensor.dtype;
    if (dtype_is_inexact(dtype)) {
        return call_invalid(call, "`~` needs integers or bools, not %s", dtype_name(dtype));
    }
    if (dtype == DTYPE_BOOL) {
        return apply(call, FUNCTION_NOT, false, NULL, dtype);
    }
    Tensor operand = call->tensor;
    call_change(call, (ValueChange){VALUE_SUBTRACT, .to = dtype, .reversed = true,
                                    .number = {false, -1, -1}});
    return call_store_result(call, (const Tensor *[]){&operand}, 1, true);
}

bool step_binary_function(Call *call) {
    Function function = (Function)(call->op->variant & ~OPERAND_FIRST);
    bool reversed = call->op->variant & OPERAND_FIRST;
    Arg other = call->args[0];
    DType dtype = call->tensor.dtype;
    if (other.kind == ARG_TENSOR) {
        reversed ^= call_take_main_operand(call, &other);
    }
    /* NumPy compares with any Python integer, though it adds only those that fit. */
    bool compares_number = gives_bools(function) && other.kind == ARG_INT;
    if (!compares_number && !call_arithmetic_dtype(call, VALUE_ADD, &other, &dtype)) {
        return false;
    }
    if (function == FUNCTION_POWER && !reversed && other.kind == ARG_INT &&
        !dtype_is_inexact(dtype) && call_decide(call, sym_lt_int(other.integer, 0))) {
        return call_invalid(call, "integers cannot be raised to a negative power");
    }
    return apply(call, function, reversed, &other, dtype);
}

/* `a | b`, of bools alone. */
bool step_either(Call *call) {
    const Arg *other = &call->args[0];
    bool are_bools = call->tensor.dtype == DTYPE_BOOL &&
                     (other->kind == ARG_BOOL ||
                      (other->kind == ARG_TENSOR && other->tensor->tensor.dtype == DTYPE_BOOL));
    return are_bools ? apply(call, FUNCTION_OR, false, other, DTYPE_BOOL)
                     : call_refuse(call, NULL, "`|` is supported between bools");
}

bool step_square(Call *call) {
    Arg two = {.kind = ARG_INT, .integer = call_int(call, 2)};
    DType dtype = call->tensor.dtype;
    if (dtype == DTYPE_BOOL) {
        dtype = call->numpy ? DTYPE_INT8 : DTYPE_INT64;
    }
    return apply(call, FUNCTION_POWER, false, &two, dtype);
}

/* Infinities are replaced too, which matters to nothing that is decided here. */
bool step_nan_to_num(Call *call) {
    Arg zero = {.kind = ARG_FLOAT};
    return apply(call, FUNCTION_NAN_TO, false, arg_is_none(&call->args[0]) ? &zero : &call->args[0],
                 call->tensor.dtype);
}

/* The elements where the mask is true become those of `value`. */
static bool assign_where(Call *call, const Step *mask, const Arg *value) {
    Shape shape;
    if (mask->tensor.dtype != DTYPE_BOOL && !call->numpy) {
        return call_invalid(call, "a mask must be of bools, not %s",
                            dtype_name(mask->tensor.dtype));
    }
    if (!call_broadcast_shape(call, &mask->tensor.shape, &shape) || !call_expand_to(call, &shape)) {
        return false;
    }
    Move *move = call_move_with(call, MOVE_ASSIGN, value);
    if (move) {
        move->mask = mask;
        move->value.to = call->tensor.dtype;
        VEC_PUSH(call->arena, call->operands, mask);
    }
    return move != NULL;
}

bool step_masked_fill(Call *call) {
    const Step *mask = NULL;
    return arg_tensor(call, &call->args[0], &mask) && call_check_one_value(call, &call->args[1]) &&
           assign_where(call, mask, &call->args[1]) && allocate_contiguous(call);
}

/* A step that PyTorch runs on the way to the call's own. NULL after a failure. */
static const Step *step_on_the_way(const Call *call, const Op *op, const Step *source,
                                   Arg argument) {
    Call inner = call_start(call->run, op, call->site);
    inner.numpy = call->numpy;
    inner.args[0] = argument;
    if (source) {
        call_start_from(&inner, source);
    }
    return op->function(&inner) ? call_step(&inner) : NULL;
}

static const Step *scalar_tensor(const Call *call, Arg number) {
    static const Op TENSOR = {.label = "tensor", .function = step_tensor};
    static const Op ARRAY = {.label = "array", .function = step_array};
    number.keyword = call->numpy ? "object" : "data";
    return step_on_the_way(call, call->numpy ? &ARRAY : &TENSOR, NULL, number);
}

static const Step *negated(const Call *call, const Step *mask) {
    static const Op NOT = {
        .label = "logical_not", .function = step_function, .variant = FUNCTION_NOT};
    return step_on_the_way(call, &NOT, mask, (Arg){0});
}

/* The call's tensor is the condition. The result starts as one branch, and takes the other. */
bool step_where(Call *call) {
    const Step *mask = call->source;
    Arg if_true = call->args[0];
    Arg if_false = call->args[1];
    if (if_false.kind != ARG_TENSOR && if_true.kind == ARG_TENSOR) {
        if (!call->numpy && mask->tensor.dtype != DTYPE_BOOL) {
            return assign_where(call, mask, &if_false);
        }
        mask = negated(call, mask);
        if (!mask) {
            return false;
        }
        if_true = call->args[1];
        if_false = call->args[0];
    }
    const Step *base =
        if_false.kind == ARG_TENSOR ? if_false.tensor : scalar_tensor(call, if_false);
    DType dtype = DTYPE_BOOL;
    if (!base) {
        return false;
    }
    call_start_from(call, base);
    if (!call_arithmetic_dtype(call, VALUE_ADD, &if_true, &dtype)) {
        return false;
    }
    call_cast(call, dtype);
    Tensor operands[] = {mask->tensor, base->tensor, base->tensor};
    if (if_true.kind == ARG_TENSOR) {
        operands[1] = if_true.tensor->tensor;
    }
    return assign_where(call, mask, &if_true) && allocate_elementwise(call, operands, 3);
}
