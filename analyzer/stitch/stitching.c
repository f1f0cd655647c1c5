#include "analyzer/stitch/stitching.h"

#include "analyzer/axes/meaning.h"
#include "analyzer/memory/batches.h"
#include "analyzer/stitch/holes.h"

static const Trace *with_stitching(Arena *arena, const Trace *trace, Stitching stitching) {
    Trace *copy = arena_copy(arena, trace, sizeof *trace);
    copy->stitching = arena_copy(arena, &stitching, sizeof stitching);
    return copy;
}

/* Where there is no canvas, `check` says why, and `gen` refuses. */
const Trace *stitching_added(const Analysis *analysis, Path *path, const Trace *trace) {
    const Spec *spec = analysis->spec;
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
    StitchRequest request = {analysis->arena, spec,   path_within(path_prover(path), sizes),
                             trace,           result, .error = &error};
    request.window_axes = window_axes_of(analysis->arena, request.path, spec, trace, &error);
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
    return with_stitching(analysis->arena, trace, stitching);
}

const Trace *stitching_added_at(const Analysis *analysis, const int64_t *sizes,
                                const Trace *trace) {
    if (!analysis->spec->stitch.present || !trace || trace->raised) {
        return trace;
    }
    Point point = analysis_point_at(analysis, sizes);
    const Part *part = analysis_part_at(analysis, point);
    if (!part || !part->trace->stitching) {
        return part ? trace : stitching_added(analysis, analysis_fixed_path(analysis), trace);
    }
    const Program *program = analysis->program;
    Stitching fixed = *part->trace->stitching;
    Sym *figures[] = {&fixed.whole_bytes, &fixed.banded_bytes, &fixed.held_bytes,
                      &fixed.tile_bytes};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        *figures[i] = sym_int(program->pool, sym_evaluate(*figures[i], point));
    }
    for (size_t i = 0; i < program->sizes.count; i++) {
        fixed.sizes = sym_and(fixed.sizes, sym_eq_int(program->sizes.items[i].symbol, sizes[i]));
    }
    return with_stitching(analysis->arena, trace, fixed);
}

Sym stitcher_bytes(const Trace *trace) {
    return trace->stitching ? trace->stitching->held_bytes
                            : sym_int(sym_pool(trace->steps.items[0]->bytes), 0);
}

Remark stitcher_over_budget(const RuleRun *run, Sym live, Remark remark) {
    const Stitching *stitching = run->trace->stitching;
    if (!stitching) {
        return remark;
    }
    Arena *arena = run->arena;
    Wide budget = run->spec->thresholds.budget;
    Wide held = sym_value(stitching->held_bytes);
    Wide banded = sym_value(stitching->banded_bytes);
    Wide others = sym_value(live) - held;
    remark.message =
        str_format(arena, "%s are live at once, %s over the budget of %s",
                   str_from_bytes(arena, sym_value(live)),
                   str_from_bytes(arena, sym_value(live) - budget), str_from_bytes(arena, budget));
    remark.label =
        str_format(arena, "%s of that is %s and its scratch", str_from_bytes(arena, held),
                   run->spec->stitch.bands ? "a band of the stitched image" : "the stitched image");
    if (others + banded <= budget) {
        remark.help = str_format(arena,
                                 "stitch in bands, which takes %s, and say so with `bands: true` "
                                 "under `stitch`",
                                 str_from_bytes(arena, banded));
    } else if (others <= budget) {
        remark.help = "narrow the sizes, stitch fewer `channels`, or raise `budget`";
    }
    return remark;
}

static Holes margin_holes(const RuleRun *run) {
    const Stitching *stitching = run->trace->stitching;
    if (!stitching) {
        return (Holes){0};
    }
    return holes_of(run->arena, stitching->path, &stitching->canvas->grid,
                    run->spec->stitch.margin);
}

Sym margin_leaves_holes(const RuleRun *run) {
    Holes holes = margin_holes(run);
    Sym any = sym_bool(path_pool(run->path), false);
    for (size_t i = 0; i < holes.count; i++) {
        if (!holes.items[i].shortcut) {
            return NULL;
        }
        any = sym_or(any, sym_and(run->trace->stitching->sizes, holes.items[i].shortcut));
    }
    return any;
}

static const char *overlap_help(Arena *arena, const Spec *spec, Wide overlap) {
    const char *wider = str_format(arena, "overlap the windows by at least %s",
                                   str_from_wide(arena, (Wide)2 * spec->stitch.margin));
    return overlap < 2 ? str_format(arena, "%s, or leave `margin` out", wider)
                       : str_format(arena, "%s, or use a `margin` of at most %s", wider,
                                    str_from_wide(arena, overlap / 2));
}

bool margin_describe_holes(const RuleRun *run, Remark *remark) {
    Arena *arena = run->arena;
    Holes holes = margin_holes(run);
    for (size_t i = 0; i < holes.count; i++) {
        const Hole *hole = &holes.items[i];
        Point at;
        if (!hole->condition ||
            path_find(run->path, sym_and(run->trace->stitching->sizes, hole->condition), &at) !=
                ANSWER_YES) {
            continue;
        }
        *remark = (Remark){
            str_format(arena,
                       "`margin` leaves holes in the stitched image, as at %s..%s of axis %s",
                       str_from_wide(arena, sym_evaluate(hole->begin, at)),
                       str_from_wide(arena, sym_evaluate(hole->end, at) - 1),
                       run->trace->stitching->canvas->grid.is_resized
                           ? str_from_wide(arena, hole->axis)
                           : meaning_input_name(arena, run->spec, hole->axis)),
            "a window that stops short of the border loses its margin there",
            "let the windows reach the border, or leave `margin` out"};
        if (hole->kind == HOLE_BETWEEN) {
            Wide overlap = wide_max(sym_evaluate(hole->overlap, at), 0);
            remark->label = str_format(arena, "the windows there overlap by %s, and each loses %s",
                                       str_from_wide(arena, overlap),
                                       str_from_wide(arena, run->spec->stitch.margin));
            remark->help = overlap_help(arena, run->spec, overlap);
        }
        return true;
    }
    return false;
}
