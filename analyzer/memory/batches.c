#include "analyzer/memory/batches.h"

#include "analyzer/index/map.h"
#include "analyzer/stitch/stitching.h"

static Wide product(const Shape *shape, int from, int to) {
    Wide elements = 1;
    for (int axis = from; axis < to; axis++) {
        elements = wide_mul(elements, sym_value(shape->sizes[axis]));
    }
    return elements;
}

static bool is_gather(Arena *arena, Path *path, const Step *input, const Step *result) {
    const Shape *shape = &result->tensor.shape;
    NotAGather why;
    return product(shape, 0, shape->rank) == 0 ||
           index_map_build(arena, path, result, (IndexOptions){.input = input}, &why);
}

Batches batches_of(const Spec *spec, Path *path, const Trace *trace) {
    if (trace->raised || trace->steps.count == 0) {
        return (Batches){0};
    }
    Arena *arena = trace->graph->arena;
    const Step *result = gathered_step(trace);
    Error error = {0};
    int window_axes = window_axes_of(arena, path, spec, trace, &error);
    if (window_axes < 0 || !is_gather(arena, path, trace->steps.items[0], result)) {
        return (Batches){0};
    }
    const Shape *shape = &result->tensor.shape;
    Wide input = sym_value(trace->steps.items[0]->bytes);
    Wide count = product(shape, 0, window_axes);
    Wide bytes =
        wide_mul(product(shape, window_axes, shape->rank), dtype_size(result->tensor.dtype));
    const Stitching *stitching = trace->stitching;
    Wide held = wide_add(input, sym_value(stitcher_bytes(trace)));
    Wide each = wide_add(bytes, stitching ? sym_value(stitching->tile_bytes) : 0);
    Wide room = spec->thresholds.budget - held;
    Wide largest = room < 0 ? 0 : wide_min(count, each == 0 ? count : room / each);
    Batches batches = {
        .is_gather = true,
        .window_axes = window_axes,
        .window_count = count,
        .window_bytes = bytes,
        .gather_peak_bytes = wide_add(held, wide_mul(count, bytes)),
        .single_peak_bytes = wide_add(held, count ? each : 0),
        .largest_batch = largest,
        .batch_peak_bytes = wide_add(held, wide_mul(largest, each)),
        .is_stitched = stitching != NULL,
    };
    if (stitching) {
        batches.output_bytes = sym_value(stitching->tile_bytes);
        batches.whole_bytes = sym_value(stitching->whole_bytes);
        batches.banded_bytes = sym_value(stitching->banded_bytes);
        batches.whole_peak_bytes = wide_add(wide_add(input, each), batches.whole_bytes);
        batches.banded_peak_bytes = wide_add(wide_add(input, each), batches.banded_bytes);
    }
    return batches;
}
