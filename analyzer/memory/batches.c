#include "analyzer/memory/batches.h"

#include "analyzer/axes/meaning.h"
#include "analyzer/index/map.h"
#include "analyzer/stitch/stitching.h"

const Step *gathered_step(const Trace *trace) {
    const Step *step = trace_result(trace);
    while (step->traits & (TRAIT_SAVES | TRAIT_REDUCES)) {
        step = step->previous;
    }
    return step;
}

int window_axes_of(Arena *arena, Path *path, const Spec *spec, const Trace *trace, Error *error) {
    const Step *result = gathered_step(trace);
    int rank = result->tensor.shape.rank;
    if (!spec->window_rank) {
        return rank - meaning_window_rank(meanings_of(arena, path, spec, trace), result);
    }
    Sym stated = trace_integer(trace, spec->window_rank, path, error);
    if (!stated) {
        return -1;
    }
    if (!sym_is_constant(stated) || sym_value(stated) < 0 || sym_value(stated) > rank) {
        error_set(error, arena, py_span(spec->window_rank),
                  "`window_rank` must be a fixed number from 0 to the result's rank, %d", rank);
        return -1;
    }
    return rank - (int)sym_value(stated);
}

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

Batches batches_of(const Analysis *analysis, const Trace *trace) {
    if (trace->raised || trace->steps.count == 0) {
        return (Batches){0};
    }
    Arena *arena = analysis->arena;
    Path *path = analysis_fixed_path(analysis);
    const Step *result = gathered_step(trace);
    Error error = {0};
    int window_axes = window_axes_of(arena, path, analysis->spec, trace, &error);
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
    Wide room = analysis->spec->thresholds.budget - held;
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
