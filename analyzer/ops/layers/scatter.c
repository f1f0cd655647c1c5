/* Writes in place at positions that are not followed. */
#include "analyzer/ops/layers/layers.h"
#include "analyzer/ops/layouts/layouts.h"
#include "analyzer/ops/values/values.h"

/* A slice of the source for each position. */
static Sym slices_fit(const Call *call, int axis, const Shape *index, const Shape *source) {
    Shape wanted = call->tensor.shape;
    wanted.sizes[axis] = shape_elements(call->pool, index);
    return sym_and(sym_bool(call->pool, index->rank <= 1),
                   shapes_equal(call->pool, &wanted, source));
}

/* An element of the source for each position. */
static Sym elements_fit(const Call *call, int axis, const Shape *index, const Shape *source) {
    Sym fits = sym_bool(call->pool, index->rank == call_rank(call) && source->rank == index->rank);
    for (int i = 0; i < index->rank && !sym_is_false(fits); i++) {
        fits = sym_and(fits, sym_le(index->sizes[i], source->sizes[i]));
        fits = i == axis ? fits : sym_and(fits, sym_le(index->sizes[i], call_size(call, i)));
    }
    return fits;
}

bool step_scatter(Call *call) {
    const Tensor *index = NULL;
    const Tensor *source = NULL;
    bool in_slices = call->op->variant;
    bool has_source = in_slices || call->args[2].kind == ARG_TENSOR;
    int axis = 0;
    if (!arg_axis(call, &call->args[0], &axis) || !call_read(call, &call->args[1], false, &index) ||
        (has_source && !call_read(call, &call->args[2], false, &source)) ||
        !call_need_own_dtype(call, "source", source)) {
        return false;
    }
    const Shape *given = source ? &source->shape : &index->shape;
    Sym fits = (in_slices ? slices_fit : elements_fit)(call, axis, &index->shape, given);
    if (!arg_holds_positions(&call->args[1]) || !call_decide(call, fits)) {
        return call_invalid(call, "`%s` cannot put %s into %s by an index of %s in %s",
                            call->op->label, shape_text(call->arena, given),
                            shape_text(call->arena, &call->tensor.shape),
                            shape_text(call->arena, &index->shape), dtype_name(index->dtype));
    }
    LayerShape output = output_keeping(call, call_rank(call));
    output.kept[axis] = NEW_AXIS;
    call_layer(call, &output);
    return call_write_back(call, true);
}
