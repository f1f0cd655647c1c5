#include "codegen/entry/stitch_plan.h"

#include <math.h>

#include "codegen/values.h"

static const Canvas *canvas_for(const Target *target, const Variant *variant, Error *error) {
    StitchRequest request = {target->arena,   target->spec,         variant->path, variant->trace,
                             variant->result, variant->window_axes, error};
    Sym is_empty = shape_is_empty(target_pool(target), &variant->result->tensor.shape);
    if (prover_find(target->prover, sym_and(variant->condition, is_empty), NULL) != ANSWER_NO) {
        stitch_refuse(&request, "the result can be empty", NULL);
        return NULL;
    }
    const Canvas *canvas = canvas_of(&request);
    for (size_t i = 0; canvas && i < canvas->requirements.count; i++) {
        const Requirement *requirement = &canvas->requirements.items[i];
        if (!path_proves(variant->path, requirement->condition)) {
            stitch_refuse(&request, requirement->reason, requirement->help);
            return NULL;
        }
    }
    return canvas;
}

const StitchPlan *stitch_plan(const Target *target, Error *error) {
    const StitchSpec *spec = &target->spec->stitch;
    Canvas *canvases = ARENA_ARRAY(target->arena, Canvas, target->variants.count);
    for (size_t i = 0; i < target->variants.count; i++) {
        const Canvas *canvas = canvas_for(target, &target->variants.items[i], error);
        if (!canvas) {
            return NULL;
        }
        canvases[i] = *canvas;
        if (canvas->rank != canvases[0].rank) {
            stitch_refuse(&(StitchRequest){target->arena, target->spec, .error = error},
                          "which axis holds the channels depends on the sizes", NULL);
            return NULL;
        }
    }
    StitchPlan *plan = ARENA_NEW(target->arena, StitchPlan);
    *plan = (StitchPlan){
        .rank = canvases[0].rank,
        .dtype = canvases[0].image_dtype,
        .tile_dtype = canvases[0].tile_dtype,
        .fill = canvases[0].image_dtype == DTYPE_FLOAT64
                    ? c_double(target->arena, spec->fill)
                    : c_float(target->arena, (float)spec->fill),
        .keeps_shape = !spec->channels && spec->scale.numerator == spec->scale.denominator,
        .variants = canvases,
    };
    for (size_t i = 0; i < target->variants.count; i++) {
        for (int a = 0; a < plan->rank; a++) {
            plan->keeps_shape &= !canvases[i].grid.is_resized && !canvases[i].axes[a].is_mixed;
        }
    }
    return plan;
}

const char *stitch_value(const Target *target, const StitchPlan *plan, Definitions *definitions,
                         const char *element) {
    const StitchSpec *spec = &target->spec->stitch;
    if (dtype_kind(plan->tile_dtype) == NUMBER_FLOAT) {
        return value_cast(definitions, element, plan->tile_dtype, plan->dtype);
    }
    return str_format(target->arena, "((float)(%s - (%d)) * %s)", element,
                      (int)spec->dequantize.zero_point,
                      c_float(target->arena, (float)spec->dequantize.scale));
}

bool stitch_clears(const Canvas *canvas) {
    bool clears = false;
    for (int a = 0; a < canvas->rank; a++) {
        const StitchAxis *axis = &canvas->axes[a];
        clears = clears || axis->trend != TREND_RISING || !sym_is_int(axis->step, 1);
    }
    return clears;
}

const char *stitch_tile_meaning(const Target *target, const StitchPlan *plan) {
    const Quantization *quantization = &target->spec->stitch.dequantize;
    if (dtype_kind(plan->tile_dtype) != NUMBER_FLOAT) {
        return str_format(target->arena, "q stands for (q %c %g) * %.9g",
                          quantization->zero_point < 0 ? '+' : '-', fabs(quantization->zero_point),
                          quantization->scale);
    }
    return dtype_size(plan->tile_dtype) == 2
               ? str_format(target->arena, "the bits of a %s", dtype_name(plan->tile_dtype))
               : "the model's output";
}

const char *stitch_description(const Target *target, const StitchPlan *plan) {
    static const char *const BLENDS[] = {[BLEND_AVERAGE] = "averaged",
                                         [BLEND_HANN] = "weighted by a Hann window",
                                         [BLEND_GAUSSIAN] = "weighted by a Gaussian window"};
    Sym image[MAX_RANK + 1];
    Shape tile = plan->variants[0].tile_shape;
    for (int a = 0; a < plan->rank; a++) {
        const StitchAxis *axis = &plan->variants[0].axes[a];
        image[axis->place] = axis->length;
    }
    return str_format(
        target->arena,
        "Stitching blends the model's outputs, each %s, into an image of %s. Overlaps "
        "are %s, padding is cropped, and what no window covers is %g.",
        sym_list_text(target->arena, tile.sizes, tile.rank),
        sym_list_text(target->arena, image, plan->rank), BLENDS[target->spec->stitch.blend],
        target->spec->stitch.fill);
}
