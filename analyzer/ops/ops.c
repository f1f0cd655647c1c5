/* Runs an operation: binds its arguments, calls its function and makes steps of what that left. */
#include "analyzer/ops/ops.h"

#include "analyzer/ops/args.h"
#include "analyzer/ops/strides.h"

enum {
    NUMPY_HOMES = HOME_NDARRAY | HOME_NUMPY | HOME_STRIDE_TRICKS
};

bool op_is_numpy(const Op *op) {
    return !(op->homes & ~(unsigned)NUMPY_HOMES);
}

bool op_is_attribute(const Op *op) {
    return op->form == FORM_ATTRIBUTE;
}

/* Whatever else was found, a number too large to represent makes the step a size-overflow. */
static bool check_overflows(Call *call, size_t overflows_before) {
    if (sym_pool_overflows(call->pool) == overflows_before || call->run->error->message) {
        return true;
    }
    return call_raise(call, RAISE_SIZE_OVERFLOW, "the sizes of `%s` do not fit in 63 bits",
                      call->op->label);
}

/* Mullion's own steps and einops serve both libraries. */
static bool has_numpy_meaning(const Call *call) {
    unsigned shared = HOME_MULLION | HOME_EINOPS | HOME_NDARRAY | HOME_NUMPY;
    return op_is_numpy(call->op) ||
           ((call->op->homes & shared) && call->source && call->source->numpy);
}

static bool run_call(Call *call, const Arg *args, size_t count, Arg *result) {
    if (!call_bind_arguments(call, args, count)) {
        return false;
    }
    call->numpy = has_numpy_meaning(call);
    if (!call->op->function(call)) {
        return false;
    }
    *result = (Arg){.kind = call->has_pieces ? ARG_SEQUENCE : ARG_TENSOR, .span = call->site.span};
    if (call->has_pieces) {
        result->items = call->pieces.items;
        result->count = call->pieces.count;
        return true;
    }
    result->tensor = call_step(call);
    return result->tensor != NULL;
}

bool op_call(OpRun *run, const Op *op, const Arg *args, size_t count, Site site, Arg *result) {
    Call call = call_start(run, op, site);
    size_t overflows = sym_pool_overflows(call.pool);
    bool done = run_call(&call, args, count, result);
    return check_overflows(&call, overflows) && done;
}

static bool check_not_negative(Call *call, const Sym *values, const char *what) {
    for (int axis = 0; axis < call_rank(call); axis++) {
        if (call_decide(call, sym_lt_int(values[axis], 0))) {
            return call_invalid(call, "axis %d of the input has a negative %s, %s", axis, what,
                                sym_text(values[axis]));
        }
    }
    return true;
}

static bool lay_out_input(Call *call, InputLayout layout, const Sym *strides) {
    int rank = call_rank(call);
    switch (layout) {
    case LAYOUT_CONTIGUOUS:
        return allocate_contiguous(call);
    case LAYOUT_COLUMN_MAJOR:
        return allocate_column_major(call);
    case LAYOUT_CHANNELS_LAST:
        return allocate_channels_last(call);
    case LAYOUT_STRIDED:
        break;
    }
    for (int axis = 0; axis < rank; axis++) {
        call->tensor.strides[axis] = strides[axis];
    }
    return check_not_negative(call, strides, "stride");
}

const Step *op_input(OpRun *run, const InputSpec *input, const Shape *shape, const Sym *strides) {
    const Op op = {.label = input->name.text ? input->name.text : "input"};
    Call call = call_start(run, &op, (Site){.span = input->span});
    size_t overflows = sym_pool_overflows(call.pool);
    call.numpy = input->numpy;
    call.tensor = (Tensor){.dtype = input->dtype, .shape = *shape, .offset = call_int(&call, 0)};
    const Step *step = NULL;
    if (check_not_negative(&call, shape->sizes, "size") &&
        lay_out_input(&call, input->layout, strides)) {
        call.effect = EFFECT_INPUT;
        step = call_step(&call);
    }
    return check_overflows(&call, overflows) ? step : NULL;
}
