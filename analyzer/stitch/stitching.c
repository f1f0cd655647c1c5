#include "analyzer/stitch/stitching.h"

#include "analyzer/axes/meaning.h"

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

static const Trace *with_stitching(Arena *arena, const Trace *trace, Stitching stitching) {
    Trace *copy = arena_copy(arena, trace, sizeof *trace);
    copy->stitching = arena_copy(arena, &stitching, sizeof stitching);
    return copy;
}

/* Where there is no canvas, `check` says why, and `gen` refuses. */
const Trace *stitching_added(Arena *arena, const Spec *spec, Path *path, const Trace *trace) {
    if (!spec->stitch.present || !trace || trace->raised) {
        return trace;
    }
    const Step *result = gathered_step(trace);
    Sym is_empty = shape_is_empty(path_pool(path), &result->tensor.shape);
    if (path_proves(path, is_empty)) {
        return trace;
    }
    Sym sizes = sym_and(path_condition(path), sym_not(is_empty));
    Error error = {0};
    StitchRequest request = {arena, spec,   path_within(path_prover(path), sizes),
                             trace, result, .error = &error};
    request.window_axes = window_axes_of(arena, request.path, spec, trace, &error);
    const Canvas *canvas = request.window_axes < 0 ? NULL : canvas_of(&request);
    if (!canvas) {
        return trace;
    }
    Wide element = dtype_size(canvas->image_dtype);
    Stitching stitching = {
        .canvas = canvas,
        .path = request.path,
        .sizes = sizes,
        .whole_bytes = sym_mul_int(sym_add(canvas->image_len, canvas->scratch_len), element),
        .banded_bytes = sym_mul_int(sym_add(canvas->band_len, canvas->scratch_len), element),
        .tile_bytes = sym_mul_int(canvas->tile_len, dtype_size(canvas->tile_dtype)),
    };
    stitching.held_bytes = spec->stitch.bands ? stitching.banded_bytes : stitching.whole_bytes;
    return with_stitching(arena, trace, stitching);
}

const Trace *stitching_added_at(Arena *arena, const Trace *trace, const Stitching *of_part,
                                Point point, Sym just_there) {
    Stitching fixed = *of_part;
    Sym *figures[] = {&fixed.whole_bytes, &fixed.banded_bytes, &fixed.held_bytes,
                      &fixed.tile_bytes};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        *figures[i] = sym_int(sym_pool(just_there), sym_evaluate(*figures[i], point));
    }
    fixed.sizes = sym_and(fixed.sizes, just_there);
    return with_stitching(arena, trace, fixed);
}

Sym stitcher_bytes(const Trace *trace) {
    return trace->stitching ? trace->stitching->held_bytes
                            : sym_int(sym_pool(trace->steps.items[0]->bytes), 0);
}
