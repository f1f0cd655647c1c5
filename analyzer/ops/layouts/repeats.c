/* Steps that copy each element several times: repeat, tile and repeat_interleave. */
#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/strides.h"

typedef enum {
    REPEAT_WHOLE_AXIS,  /* a b a b */
    REPEAT_EACH_ELEMENT /* a a b b */
} Repetition;

static bool repeat_axis(Call *call, int axis, Sym times, Repetition repetition) {
    if (sym_is_int(times, 1)) {
        return true;
    }
    Shape result = call->tensor.shape;
    result.sizes[axis] = sym_mul(result.sizes[axis], times);
    int copies = axis + (repetition == REPEAT_EACH_ELEMENT);
    if (!call_insert_axis(call, copies)) {
        return false;
    }
    call_slice(call, copies, call_int(call, 0), call_int(call, 0), times);
    call_regroup(call, &result);
    return true;
}

/* The counts line up with the last axes, and any more of them add axes in front. */
static bool tile(Call *call, const Shape *counts) {
    bool done = true;
    while (done && call_rank(call) < counts->rank) {
        done = call_insert_axis(call, 0);
    }
    Tensor before = call->tensor;
    for (int i = 0; done && i < counts->rank; i++) {
        done = repeat_axis(call, call_rank(call) - counts->rank + i, counts->sizes[i],
                           REPEAT_WHOLE_AXIS);
    }
    return done && (call->numpy ? allocate_tiled(call, &before) : allocate_contiguous(call));
}

bool step_repeat(Call *call) {
    Shape counts;
    if (!arg_sizes(call, &call->args[0], &counts)) {
        return false;
    }
    if (counts.rank < call_rank(call)) {
        call_invalid(call, "`repeat` has %d count%s for %d axes", counts.rank,
                     str_plural(counts.rank), call_rank(call));
        return call_help(call, "give one for each axis, or use `tile`");
    }
    return tile(call, &counts);
}

bool step_tile(Call *call) {
    Shape counts;
    return arg_sizes(call, &call->args[0], &counts) && tile(call, &counts);
}

bool step_repeat_interleave(Call *call) {
    Sym times = NULL;
    int axis = 0;
    if (!arg_at_least(call, &call->args[0], 0, &times)) {
        return false;
    }
    if (arg_is_none(&call->args[1])) {
        call_regroup(call, &(Shape){1, {shape_elements(call->pool, &call->tensor.shape)}});
    } else if (!arg_axis(call, &call->args[1], &axis)) {
        return false;
    }
    return repeat_axis(call, axis, times, REPEAT_EACH_ELEMENT) && allocate_contiguous(call);
}
