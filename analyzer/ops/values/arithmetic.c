/* Arithmetic on each element, with a number or another tensor. */
#include "analyzer/ops/values/values.h"

#include <math.h>

#include "analyzer/numbers/constants.h"
#include "analyzer/numbers/promote.h"
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/layouts/layouts.h"
#include "analyzer/ops/strides.h"

static Promotee promotee_of(const Call *call, const Tensor *tensor) {
    bool is_weak = tensor->shape.rank == 0 && !call->numpy;
    return (Promotee){tensor->dtype, is_weak ? STRENGTH_NO_AXES : STRENGTH_TENSOR};
}

static bool read_promotee(Call *call, const Arg *arg, Promotee *promotee) {
    if (arg->kind == ARG_TENSOR) {
        *promotee = promotee_of(call, &arg->tensor->tensor);
        return true;
    }
    DType dtype = arg->kind == ARG_INT ? DTYPE_INT64 : DTYPE_BOOL;
    if (arg->kind == ARG_FLOAT) {
        dtype = dtype_default_float(call->numpy);
    }
    *promotee = (Promotee){dtype, STRENGTH_NUMBER};
    return dtype != DTYPE_BOOL || arg->kind == ARG_BOOL ||
           arg_refuse(call, arg, "a number or a tensor");
}

/* NumPy refuses a Python integer that the array's dtype cannot hold, where PyTorch wraps it. */
static bool check_integer_fits(Call *call, Sym number, DType dtype) {
    Interval range = dtype_range(dtype);
    return call_decide(call,
                       sym_and(sym_ge_int(number, range.low), sym_le_int(number, range.high))) ||
           call_invalid(call, "%s does not fit in %s", sym_text(number), dtype_name(dtype));
}

bool call_arithmetic_dtype(Call *call, ValueOperation operation, const Arg *other, DType *dtype) {
    Promotee own = promotee_of(call, &call->tensor);
    Promotee theirs;
    if (!read_promotee(call, other, &theirs)) {
        return false;
    }
    if (!dtype_promote(own, theirs, call->numpy, dtype)) {
        call_invalid(call, "PyTorch has no common dtype for %s and %s", dtype_name(own.dtype),
                     dtype_name(theirs.dtype));
        return call_help(call, "convert first, with `float()` or `long()`");
    }
    Promotee stronger = own.strength > theirs.strength ? own : theirs;
    if (!call->numpy && own.strength != theirs.strength && stronger.dtype == DTYPE_FLOAT16 &&
        *dtype == DTYPE_COMPLEX64) {
        return call_refuse(call, NULL, "the result would be complex32, which is not supported");
    }
    bool has_bool =
        call->numpy ? *dtype == DTYPE_BOOL : own.dtype == DTYPE_BOOL || theirs.dtype == DTYPE_BOOL;
    if (operation == VALUE_SUBTRACT && has_bool) {
        call_invalid(call, "bools cannot be subtracted");
        return call_help(call, "convert first, with %s",
                         call->numpy ? "`astype(int)`" : "`int()` or `float()`");
    }
    if (operation == VALUE_DIVIDE && !dtype_is_inexact(*dtype)) {
        *dtype = dtype_default_float(call->numpy);
    }
    bool keeps_bools = operation < VALUE_FLOOR_DIVIDE || operation >= VALUE_BIT_AND;
    if (call->numpy && *dtype == DTYPE_BOOL && !keeps_bools) {
        *dtype = DTYPE_INT8;
    }
    bool must_fit = call->numpy && other->kind == ARG_INT && !dtype_is_inexact(*dtype);
    return !must_fit || check_integer_fits(call, other->integer, *dtype);
}

bool call_broadcast_shape(Call *call, const Shape *other, Shape *shape) {
    const Shape *own = &call->tensor.shape;
    *shape = own->rank >= other->rank ? *own : *other;
    for (int back = 1; back <= own->rank && back <= other->rank; back++) {
        Sym a = own->sizes[own->rank - back];
        Sym b = other->sizes[other->rank - back];
        bool keeps_own = call_decide(call, sym_or(sym_eq_int(b, 1), sym_eq(a, b)));
        if (!keeps_own && !call_decide(call, sym_eq_int(a, 1))) {
            call_invalid(call, "the shapes %s and %s do not broadcast",
                         shape_text(call->arena, own), shape_text(call->arena, other));
            call_label(call, "on axis %d, %s meets %s", -back, sym_text(a), sym_text(b));
            return call_help(
                call,
                "shapes line up from the last axis: add axes of size 1, as in `reshape(-1, 1, 1)`");
        }
        shape->sizes[shape->rank - back] = keeps_own ? a : b;
    }
    return true;
}

static bool is_in_place(const Call *call) {
    return call->op->traits & TRAIT_WRITES;
}

/* PyTorch first copies an operand of another dtype, and the copy's strides are the ones that count.
 */
static Tensor as_operand(const Call *call, const Tensor *tensor, DType dtype) {
    Call scratch = *call;
    scratch.tensor = *tensor;
    if (tensor->dtype != dtype && !call->numpy && !is_in_place(call)) {
        allocate_like(&scratch, tensor);
    }
    return scratch.tensor;
}

bool call_store_result(Call *call, const Tensor *const *operands, int count, bool is_followed) {
    if (is_in_place(call)) {
        return call_write_back(call, is_followed);
    }
    Tensor converted[MAX_OPERANDS];
    for (int i = 0; i < count; i++) {
        converted[i] = as_operand(call, operands[i], call->tensor.dtype);
    }
    return allocate_elementwise(call, converted, count);
}

/* Whether generated code might make the tensor, and so might need its operands listed. */
static bool may_be_generated(const Step *step, MoveKinds also_ruled_out) {
    MoveKinds ruled_out =
        MOVE_BIT(MOVE_OPAQUE) | MOVE_BIT(MOVE_LAYER) | MOVE_BIT(MOVE_COMBINE) | also_ruled_out;
    bool may = step->has_data;
    for (; may && step; step = step->previous) {
        may = !step_makes_move(step, ruled_out);
    }
    return may;
}

/* Whether a model's output was written into it, as into a tiler's canvas. */
static bool holds_opaque_output(const Call *call, const Step *step) {
    if (!step->written) {
        return false;
    }
    Arena *scratch = arena_child(call->arena);
    Steps behind = steps_behind(scratch, step->written);
    bool holds = false;
    for (size_t i = 0; !holds && i < behind.count; i++) {
        holds = step_makes_move(behind.items[i], MOVE_BIT(MOVE_OPAQUE));
    }
    arena_free(scratch);
    return holds;
}

static const Constant *listed_operand(const Call *call, const Step *operand) {
    if (!call->source->has_data) {
        /* Formulas of elements cannot tell the divisor of `weights / weights.max()`. */
        bool is_reduced =
            operand->tensor.shape.rank == 0 && !operand->turn && (operand->traits & TRAIT_REDUCES);
        return is_reduced ? constant_of(call->run->graph, call->path, operand, LIST_IF_FIXED)
                          : NULL;
    }
    if (call->run->graph->has_layers) {
        return NULL;
    }
    Listing listing = LIST_IF_SHORT;
    if (may_be_generated(call->source, 0) && !holds_opaque_output(call, call->source)) {
        bool is_chain = !call->source->turn &&
                        may_be_generated(call->source, MOVE_BIT(MOVE_JOIN) | MOVE_BIT(MOVE_WRITE));
        listing = is_chain ? LIST_FOR_EACH_SIZE : LIST_IF_FIXED;
    }
    return constant_of(call->run->graph, call->path, operand, listing);
}

bool call_knows_number(const Call *call, const Arg *number) {
    int64_t settled = 0;
    if (number->kind != ARG_INT || sym_is_constant(number->integer)) {
        return !number->fraction.numerator;
    }
    return !sym_has_index(number->integer) && may_be_generated(call->source, 0) &&
           path_constant(call->path, number->integer, &settled);
}

Move *call_move_with(Call *call, MoveKind kind, const Arg *other) {
    const Step *operand = other && other->kind == ARG_TENSOR ? other->tensor : NULL;
    Shape shape = call->tensor.shape;
    Quantity number = {0};
    if (operand) {
        if (!call_broadcast_shape(call, &operand->tensor.shape, &shape) ||
            !call_expand_to(call, &shape)) {
            return NULL;
        }
        VEC_PUSH(call->arena, call->operands, operand);
    } else if (other && !arg_quantity(call, other, &number)) {
        return NULL;
    }
    Move *move = call_move(call, kind, 0, &shape);
    move->operand = operand;
    move->quantity = number;
    return move;
}

bool call_combine(Call *call, ValueChange change, const Arg *other) {
    bool is_listed = true;
    if (other->kind == ARG_TENSOR) {
        change.constant = listed_operand(call, other->tensor);
        is_listed = change.constant != NULL;
    } else if (!call_knows_number(call, other)) {
        is_listed = false;
    } else if (!arg_number(call, other, &change.number)) {
        return false;
    } else if (call->numpy && change.operation == VALUE_DIVIDE && change.reversed) {
        /* As a constant, since only PyTorch turns `2 / x` into `x.reciprocal() * 2`. */
        Cell number = {.value = constant_round_in(change.number.real, change.to, true)};
        change.constant =
            constant_new(call->arena, change.to, &(Grid){.count = 1, .cells = &number});
    }
    Move *move = call_move_with(call, is_listed ? MOVE_VALUE : MOVE_COMBINE, other);
    if (move) {
        call_set_change(call, move, change);
    }
    return move != NULL;
}

bool call_take_main_operand(Call *call, Arg *other) {
    const Step *own = call->source;
    bool is_main = other->tensor->has_data && (!own->has_data || other->tensor->id > own->id);
    if (!is_main || is_in_place(call) || call->moves.count > 0) {
        return false;
    }
    call_start_from(call, other->tensor);
    other->tensor = own;
    return true;
}

static bool divisor_has_zero(const ValueChange *change) {
    bool has_zero = !change->constant && constant_round(change->number.real, change->to) == 0;
    for (int64_t i = change->constant ? constant_count(change->constant) : 0; i-- > 0;) {
        has_zero |= constant_round(change->constant->values[i], change->to) == 0;
    }
    return has_zero;
}

bool call_check_dtype_suits(Call *call, ValueOperation operation, DType dtype) {
    bool takes_bits = operation >= VALUE_SHIFT_LEFT && operation <= VALUE_BIT_AND;
    if (takes_bits && dtype_is_inexact(dtype)) {
        call_invalid(call, "`%s` needs integers, not %s", call->op->label, dtype_name(dtype));
        return call_help(call, "convert first, with %s",
                         call->numpy ? "`astype(int)`" : "`int()` or `long()`");
    }
    bool needs_order =
        operation >= VALUE_FLOOR_DIVIDE && (!call->numpy || operation < VALUE_AT_LEAST);
    return !(needs_order && dtype_kind(dtype) == NUMBER_COMPLEX) ||
           call_invalid(call, "`%s` does not take complex numbers", call->op->label);
}

/* NumPy gives 0 where PyTorch raises. */
static bool check_integer_divisor(Call *call) {
    const Move *move = call->moves.items[call->moves.count - 1];
    const ValueChange *change = &move->value;
    bool divides =
        change->operation == VALUE_FLOOR_DIVIDE || change->operation == VALUE_TRUNCATED_DIVIDE;
    if (call->numpy || !divides || move->kind != MOVE_VALUE || change->reversed ||
        dtype_is_inexact(change->to) || !divisor_has_zero(change) ||
        call_decide(call, shape_is_empty(call->pool, &call->tensor.shape))) {
        return true;
    }
    return call_invalid(call, "the divisor is 0 in %s", dtype_name(change->to));
}

static bool apply_arithmetic(Call *call, ValueOperation operation, bool reversed, Arg other,
                             bool is_followed) {
    if (other.kind == ARG_TENSOR) {
        reversed ^= call_take_main_operand(call, &other);
    }
    ValueChange change = {.operation = operation, .reversed = reversed};
    Tensor own = call->tensor;
    if (!call_arithmetic_dtype(call, operation, &other, &change.to) ||
        !call_check_dtype_suits(call, operation, change.to) ||
        !call_combine(call, change, &other) || !check_integer_divisor(call)) {
        return false;
    }
    Tensor number = {.dtype = change.to, .offset = call_int(call, 0)};
    if (operation == VALUE_DIVIDE && reversed && other.kind != ARG_TENSOR && !call->numpy) {
        /* The reciprocal is a tensor of its own. */
        call_store_result(call, (const Tensor *[]){&own}, 1, true);
        own = call->tensor;
        reversed = false;
    }
    const Tensor *operands[2];
    operands[reversed] = &own;
    operands[!reversed] = other.kind == ARG_TENSOR ? &other.tensor->tensor : &number;
    return call_store_result(call, operands, 2, is_followed);
}

bool step_arithmetic(Call *call) {
    int variant = call->op->variant;
    return apply_arithmetic(call, (ValueOperation)(variant & ~OPERAND_FIRST),
                            variant & OPERAND_FIRST, call->args[0], true);
}

/* PyTorch may fuse the product into the sum, so only one that is exact can be taken first. */
static bool scale_number(Call *call, const Arg *alpha, Arg *other) {
    Scalar factor;
    Scalar number;
    if (other->kind == ARG_TENSOR || other->kind == ARG_BOOL || !arg_number(call, alpha, &factor) ||
        !arg_number(call, other, &number)) {
        return false;
    }
    int digits =
        dtype_precision(dtype_is_inexact(call->tensor.dtype) ? call->tensor.dtype : DTYPE_FLOAT32)
            .digits;
    double parts[] = {factor.real, number.real, factor.real * number.real};
    bool is_exact = fma(parts[0], parts[1], -parts[2]) == 0 && fabs(parts[2]) < 0x1p15;
    for (size_t i = 0; i < COUNT_OF(parts) && number.real != 1; i++) {
        int exponent = 0;
        double mantissa = ldexp(frexp(parts[i], &exponent), digits);
        is_exact &= mantissa == floor(mantissa);
    }
    if (is_exact) {
        other->kind = factor.is_float || number.is_float ? ARG_FLOAT : ARG_INT;
        other->real = parts[2];
        other->integer = call_int(call, (Wide)parts[2]);
    }
    return is_exact;
}

bool step_add_scaled(Call *call) {
    const Arg *alpha = &call->args[1];
    if (alpha->kind != ARG_INT && alpha->kind != ARG_FLOAT) {
        return arg_refuse(call, alpha, "a number");
    }
    Arg other = call->args[0];
    bool is_whole = !dtype_is_inexact(call->tensor.dtype) && other.kind != ARG_FLOAT;
    if (alpha->kind == ARG_FLOAT && is_whole && other.kind != ARG_TENSOR &&
        !(call->op->traits & TRAIT_WRITES)) {
        return call_invalid(call, "with integers, `alpha` cannot be a float");
    }
    if (alpha->kind == ARG_FLOAT && !call_check_holds(call, dtype_default_float(call->numpy))) {
        return false;
    }
    bool is_followed =
        (alpha->kind == ARG_INT ? sym_is_int(alpha->integer, 1) : alpha->real == 1) ||
        (call->tensor.dtype != DTYPE_BOOL && scale_number(call, alpha, &other));
    if (!is_followed && !(call->op->traits & TRAIT_WRITES)) {
        call_refuse(call, alpha, "Mullion does not follow how `alpha` rounds here");
        return call_help(call, "multiply first, as in `x + alpha * other`");
    }
    return apply_arithmetic(call, (ValueOperation)call->op->variant, false, other, is_followed);
}

bool step_divide(Call *call) {
    static const char *const MODES[] = {"floor", "trunc", NULL};
    static const ValueOperation OPERATIONS[] = {VALUE_FLOOR_DIVIDE, VALUE_TRUNCATED_DIVIDE,
                                                VALUE_DIVIDE};
    int mode = 2;
    return (arg_is_none(&call->args[1]) || arg_choice(call, &call->args[1], MODES, &mode)) &&
           apply_arithmetic(call, OPERATIONS[mode], false, call->args[0], true);
}

bool step_negate(Call *call) {
    Tensor operand = call->tensor;
    if (operand.dtype == DTYPE_BOOL) {
        return call_invalid(call, "bools cannot be negated");
    }
    call_change(
        call,
        (ValueChange){.operation = VALUE_MULTIPLY, .to = operand.dtype, .number = {false, -1, -1}});
    return call_store_result(call, (const Tensor *[]){&operand}, 1, true);
}

bool step_outer(Call *call) {
    const Step *other = NULL;
    if (call->numpy && call_rank(call) != 1) {
        return call_refuse(call, NULL, "`outer` is supported with a vector; call `ravel()` first");
    }
    if (!arg_tensor(call, &call->args[0], &other) || !call_need_rank(call, 1, 1)) {
        return false;
    }
    if (other->tensor.shape.rank != 1) {
        return call->numpy ? call_refuse(call, NULL,
                                         "`outer` is supported with a vector; call `ravel()` first")
                           : call_invalid(call, "`outer` takes two vectors");
    }
    return call_insert_axis(call, 1) &&
           apply_arithmetic(call, VALUE_MULTIPLY, false, call->args[0], true);
}
