/* Tensors that hold no data, such as a count or a list of starts, have values that follow from the
 * sizes. */
#include "analyzer/elements/claims.h"
#include "analyzer/interpreter/loops/loops.h"
#include "analyzer/interpreter/objects/real.h"
#include "analyzer/interpreter/tensors/tensors.h"
#include "analyzer/numbers/constants.h"
#include "analyzer/numbers/promote.h"
#include "analyzer/sym/reduce.h"

Value tensor_integers(Eval *eval, Value tensor) {
    const Step *step = graph_current(eval->graph, tensor.handle->step);
    const Tensor *layout = &step->tensor;
    if (step->has_data || layout->shape.rank != 1 || dtype_is_inexact(layout->dtype) ||
        layout->dtype == DTYPE_BOOL || !loop_is_worth_summary(eval, NULL) ||
        constant_of(eval->graph, eval->path, step, LIST_IF_FIXED) ||
        !eval_decide(eval, sym_gt_int(layout->shape.sizes[0], 0))) {
        return value_none();
    }
    const Turns *turns =
        turns_renewed(eval, (Turns){.rank = 1, .counts = {layout->shape.sizes[0]}});
    Sym item = integer_at(eval->arena, eval->path, step, turns->indices[0]);
    if (!item) {
        return value_none();
    }
    Value list = value_collection(eval->arena, TYPE_LIST);
    series_add(eval, list.items, (Family){turns, value_int(item), NULL});
    return value_refreshed(list);
}

/* The step's only move of that kind, past the reshapes that drop its axes. */
static const Move *last_move(const Step *step) {
    for (size_t i = step->moves.count; i-- > 0;) {
        const Move *move = step->moves.items[i];
        if (move->kind != MOVE_RESHAPE &&
            (move->kind != MOVE_VALUE || move->value.operation != VALUE_CAST)) {
            return move;
        }
    }
    return NULL;
}

static Sym has_element(Eval *eval, Value tensor) {
    const Step *step = graph_current(eval->graph, tensor.handle->step);
    Claim claim = claim_some_element(eval->arena, eval->path, step);
    Projection sizes =
        reduce_to_sizes(path_prover(eval->path), path_condition(eval->path), claim.sure);
    if (eval->loop || step->turn) {
        return NULL;
    }
    if (eval_decide(eval, sizes.condition)) {
        return sym_bool(eval->pool, true);
    }
    return path_find(eval->path, sym_or(claim.sure, claim.doubt), NULL) == ANSWER_NO
               ? sym_bool(eval->pool, false)
               : NULL;
}

/* `count.min() > 0` and `(count == 0).sum() == 0` each ask whether some element passes a test. */
static Sym truth_of_test(Eval *eval, const Step *step) {
    const Move *test = last_move(step);
    if (test && test->function == FUNCTION_NOT) {
        Sym inner = truth_of_test(eval, step->previous);
        return inner ? sym_not(inner) : NULL;
    }
    bool compares = test && test->function >= FUNCTION_EQUAL &&
                    test->function <= FUNCTION_AT_LEAST && !test->operand &&
                    !test->quantity.numerator;
    const Step *reduced = compares ? step->previous : step;
    const Move *reduction = last_move(reduced);
    if (!reduction || reduction->kind != MOVE_REDUCE) {
        return NULL;
    }
    Function function = compares ? test->function : FUNCTION_NOT_EQUAL;
    double limit = compares ? test->quantity.scale : 0;
    Value elements = value_tensor(eval->arena, reduced->previous);
    Reduction kind = reduction->reduce.kind;
    if (kind == REDUCE_SUM && reduced->previous->tensor.dtype == DTYPE_BOOL && limit == 0) {
        Sym some = has_element(eval, elements);
        bool if_some = function_value(function, 1, 0) != 0;
        return !some ? NULL
                     : sym_bool(eval->pool,
                                sym_is_true(some) ? if_some : function_value(function, 0, 0) != 0);
    }
    if (kind != REDUCE_MIN && kind != REDUCE_MAX) {
        return NULL;
    }
    /* The least is below the limit if some element is, and else at it if some element is. */
    double beyond = kind == REDUCE_MIN ? limit - 1 : limit + 1;
    PyOperator tests[] = {kind == REDUCE_MIN ? OP_LESS : OP_GREATER, OP_EQUAL};
    double stands_for[] = {beyond, limit, 2 * limit - beyond};
    size_t which = 0;
    for (; which < COUNT_OF(tests); which++) {
        Sym some = has_element(
            eval, tensor_compare(eval, tests[which], elements, real_constant(eval, limit)));
        if (!some || sym_is_true(some)) {
            return some ? sym_bool(eval->pool,
                                   function_value(function, stands_for[which], limit) != 0)
                        : NULL;
        }
    }
    return sym_bool(eval->pool, function_value(function, stands_for[which], limit) != 0);
}

Sym tensor_truth(Eval *eval, Value tensor) {
    eval_commit(eval);
    const Step *step = graph_current(eval->graph, tensor.handle->step);
    if (step->has_data && eval->place.asserting) {
        eval->has_asked_data = true;
        return sym_bool(eval->pool, true);
    }
    if (step->has_data) {
        eval_unsupported(eval, "a branch on a tensor's values");
    }
    if (!eval_decide(eval, sym_eq_int(shape_elements(eval->pool, &step->tensor.shape), 1))) {
        eval_raise_as(eval, step->numpy ? "ValueError" : "RuntimeError",
                      "a tensor of shape %s is neither true nor false",
                      shape_text(eval->arena, &step->tensor.shape));
    }
    const Constant *constant = constant_of(eval->graph, eval->path, step, LIST_IF_FIXED);
    Sym truth =
        constant ? sym_bool(eval->pool, constant->values[0] != 0) : truth_of_test(eval, step);
    truth = truth ? truth : has_element(eval, tensor);
    if (!truth) {
        eval_unsupported(eval, "this condition on a tensor's values");
    }
    return truth;
}
