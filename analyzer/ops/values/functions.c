/* Steps that round, bound or take a function of each element, in place or not. */
#include <math.h>

#include "analyzer/numbers/promote.h"
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values/values.h"

static bool is_complex(DType dtype) {
    return dtype_kind(dtype) == NUMBER_COMPLEX;
}

static bool apply_function(Call *call, ValueOperation operation, DType dtype) {
    Tensor operand = call->tensor;
    call_change(call, (ValueChange){.operation = operation, .to = dtype});
    return call_store_result(call, (const Tensor *[]){&operand}, 1, true);
}

bool step_abs(Call *call) {
    DType dtype = call->tensor.dtype;
    if (is_complex(dtype) && (call->op->traits & TRAIT_WRITES)) {
        return call_invalid(call, "`%s` does not take complex numbers", call->op->label);
    }
    if (!is_complex(dtype) || call->numpy) {
        return apply_function(call, VALUE_ABS, is_complex(dtype) ? dtype_half_of(dtype) : dtype);
    }
    Tensor operand = call->tensor;
    call_change(call, (ValueChange){.operation = VALUE_ABS, .to = dtype_half_of(dtype)});
    return allocate_like(call, &operand);
}

/* sqrt, and NumPy's rint. */
bool step_float_function(Call *call) {
    return apply_function(call, (ValueOperation)call->op->variant,
                          call_float_dtype(call, call->tensor.dtype));
}

bool step_to_whole(Call *call) {
    DType dtype = call->tensor.dtype;
    if (is_complex(dtype)) {
        return call_invalid(call, "`%s` does not take complex numbers", call->op->label);
    }
    return apply_function(call, (ValueOperation)call->op->variant, dtype);
}

/* Both libraries scale by a power of ten, round and scale back; PyTorch in float32 at least. */
static bool round_to_decimals(Call *call, int64_t decimals) {
    Tensor operand = call->tensor;
    DType working = operand.dtype;
    if (!dtype_is_inexact(working)) {
        working = DTYPE_FLOAT64;
    } else if (!call->numpy && dtype_size(working) == 2) {
        working = DTYPE_FLOAT32;
    }
    Scalar power = {.is_float = true, .real = pow(10, fabs((double)decimals))};
    ValueOperation there = decimals > 0 ? VALUE_MULTIPLY : VALUE_DIVIDE;
    ValueOperation back = decimals > 0 ? VALUE_DIVIDE : VALUE_MULTIPLY;
    call_change(call, (ValueChange){.operation = there, .to = working, .number = power});
    call_change(call, (ValueChange){.operation = VALUE_ROUND, .to = working});
    call_change(call, (ValueChange){.operation = back, .to = working, .number = power});
    call_cast(call, operand.dtype);
    if (call->numpy && !(call->op->traits & TRAIT_WRITES)) {
        return call_decide(call, tensor_is_column_major(&operand)) ? allocate_column_major(call)
                                                                   : allocate_contiguous(call);
    }
    return call_store_result(call, (const Tensor *[]){&operand}, 1, true);
}

bool step_round(Call *call) {
    DType dtype = call->tensor.dtype;
    Sym written = NULL;
    int64_t decimals = 0;
    if (!arg_integer(call, &call->args[0], &written) ||
        !call_settle(call, written, "`decimals`", &decimals)) {
        return false;
    }
    if (is_complex(dtype) && !call->numpy) {
        return call_invalid(call, "`%s` does not take complex numbers", call->op->label);
    }
    if (decimals != 0 && (dtype == DTYPE_BOOL || (!call->numpy && !dtype_is_inexact(dtype)))) {
        return call_invalid(call, "`decimals` needs floats, not %s", dtype_name(dtype));
    }
    if (decimals < 0 || (decimals > 0 && dtype_is_inexact(dtype))) {
        return round_to_decimals(call, decimals);
    }
    return apply_function(call, VALUE_ROUND,
                          call->numpy && dtype == DTYPE_BOOL ? DTYPE_FLOAT16 : dtype);
}

static const ValueOperation BOUNDS[] = {VALUE_AT_LEAST, VALUE_AT_MOST};

/* np.clip leaves out an integer bound that no element can pass. */
static bool bounds_nothing(Call *call, const Arg *bound, ValueOperation operation) {
    DType dtype = call->tensor.dtype;
    if (!call->numpy || bound->kind != ARG_INT || dtype_is_inexact(dtype) || dtype == DTYPE_BOOL) {
        return arg_is_none(bound);
    }
    Interval range = dtype_range(dtype);
    return call_decide(call, operation == VALUE_AT_LEAST ? sym_le_int(bound->integer, range.low)
                                                         : sym_ge_int(bound->integer, range.high));
}

static int strength_of(const Arg *bound) {
    return bound && bound->kind == ARG_TENSOR ? 1 + (bound->tensor->tensor.shape.rank > 0) : 0;
}

/* The stronger bound goes first, since the weaker has a say only if it is of a higher kind. */
static bool choose_bounded_dtype(Call *call, const Arg *const *bounds, DType *dtype) {
    Tensor own = call->tensor;
    int first = strength_of(bounds[1]) > strength_of(bounds[0]);
    bool chosen = true;
    for (int turn = 0; chosen && turn < 2; turn++) {
        const Arg *bound = bounds[first ^ turn];
        chosen = !bound || call_arithmetic_dtype(call, VALUE_AT_LEAST, bound, dtype);
        call->tensor.dtype = *dtype;
        if (bound && strength_of(bound) == 2) {
            call->tensor.shape = bound->tensor->tensor.shape;
        }
    }
    call->tensor = own;
    return chosen && call_check_dtype_suits(call, VALUE_AT_LEAST, *dtype);
}

/* PyTorch takes two numbers or two tensors. A tensor with no axes passes for a number. */
static bool check_bounds(Call *call, const Arg *const *bounds, DType dtype) {
    for (int i = 0; i < 2 && !call->numpy; i++) {
        const Arg *other = bounds[1 - i];
        Scalar number;
        if (!bounds[i] || bounds[i]->kind == ARG_TENSOR || !call_knows_number(call, bounds[i])) {
            continue;
        }
        if (other && other->kind == ARG_TENSOR && other->tensor->tensor.shape.rank > 0) {
            return call_invalid(call, "the bounds of `%s` must be two numbers or two tensors",
                                call->op->label);
        }
        if (!arg_number(call, bounds[i], &number) || !call_check_number(call, number, dtype)) {
            return false;
        }
    }
    return true;
}

/* A bound that is left out is NULL. */
static bool apply_bounds(Call *call, const Arg *low, const Arg *high) {
    const Arg *bounds[] = {low, high};
    Tensor own = call->tensor;
    DType dtype = own.dtype;
    if (!choose_bounded_dtype(call, bounds, &dtype) || !check_bounds(call, bounds, dtype)) {
        return false;
    }
    const Tensor *operands[MAX_OPERANDS] = {&own};
    int count = 1;

    for (int i = 0; i < 2; i++) {
        if (!bounds[i]) {
            continue;
        }
        if (!call_combine(call, (ValueChange){.operation = BOUNDS[i], .to = dtype}, bounds[i])) {
            return false;
        }
        if (bounds[i]->kind == ARG_TENSOR) {
            operands[count++] = &bounds[i]->tensor->tensor;
        }
    }
    return call_store_result(call, operands, count, true);
}

bool step_clamp(Call *call) {
    bool has_low = !bounds_nothing(call, &call->args[0], VALUE_AT_LEAST);
    bool has_high = !bounds_nothing(call, &call->args[1], VALUE_AT_MOST);
    if (!has_low && !has_high && !call->numpy) {
        return call_invalid(call, "`%s` needs `min`, `max` or both", call->op->label);
    }
    return apply_bounds(call, has_low ? &call->args[0] : NULL, has_high ? &call->args[1] : NULL);
}

bool step_bound(Call *call) {
    const Arg *bound = &call->args[0];
    return call->op->variant == VALUE_AT_LEAST ? apply_bounds(call, bound, NULL)
                                               : apply_bounds(call, NULL, bound);
}

/* Unlike a clamp, it takes a tensor alone in PyTorch. */
bool step_extremum(Call *call) {
    if (!call->numpy && call->args[0].kind != ARG_TENSOR) {
        call_invalid(call, "`%s` takes a tensor, not a number", call->op->label);
        return call_help(call, "use `%s`",
                         call->op->variant == VALUE_AT_LEAST ? "clamp_min" : "clamp_max");
    }
    return step_arithmetic(call);
}

/* The variant is the upper bound, or 0 for none. */
bool step_relu(Call *call) {
    if (call->tensor.dtype == DTYPE_BOOL) {
        return call_invalid(call, "`%s` does not take bools", call->op->label);
    }
    Arg low = {.kind = ARG_INT, .integer = call_int(call, 0)};
    Arg high = {.kind = ARG_INT, .integer = call_int(call, call->op->variant)};
    bool has_high = call->op->variant > 0;
    bool in_place = false;
    if (call->op->signature[0] && !arg_flag(call, &call->args[0], &in_place)) {
        return false;
    }
    if (in_place) {
        call_act_as(call, has_high ? "clamp_" : "relu_", TRAIT_WRITES | TRAIT_NEVER_COPIES, 0);
    }
    return apply_bounds(call, &low, has_high ? &high : NULL);
}
