/* The rules about how much a step allocates. */
#include <math.h>

#include "analyzer/memory/live.h"
#include "analyzer/rules/advice.h"
#include "analyzer/stitch/stitching.h"

static const char *bytes_text(const RuleRun *run, Sym bytes) {
    return str_from_bytes(run->arena, sym_value(bytes));
}

static Sym if_allocates(const Step *step, Sym condition) {
    return step->effect == EFFECT_COPY ? condition : sym_bool(sym_pool(condition), false);
}

static Sym exceeds_budget(RuleRun *run, const Step *step) {
    Sym exceeds = sym_gt_int(step_live_bytes(run->trace, step), run->spec->thresholds.budget);
    return sym_and(sym_bool(path_pool(run->path), step_needs_memory(step)), exceeds);
}

static const char *always_live_text(const Spec *spec) {
    if (spec->overhead > 0) {
        return "before any step, the input and the overhead are";
    }
    return spec->tensors.count > 0 ? "the inputs alone are" : "the input alone is";
}

/* The remark of `over-budget`, reworded if the stitcher is what takes `live` over the budget. */
static Remark stitcher_over_budget(const RuleRun *run, Sym live, Remark remark) {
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

static Remark describe_over_budget(RuleRun *run, const Step *step) {
    Arena *arena = run->arena;
    Sym live = step_live_bytes(run->trace, step);
    int64_t budget = run->spec->thresholds.budget;
    const char *excess =
        str_format(arena, "%s over the budget of %s",
                   str_from_bytes(arena, sym_value(live) - budget), str_from_bytes(arena, budget));
    if (step->effect == EFFECT_INPUT) {
        return stitcher_over_budget(
            run, live,
            (Remark){str_format(arena, "%s %s, %s", always_live_text(run->spec),
                                bytes_text(run, live), excess),
                     NULL, "narrow the sizes, use a smaller dtype, or raise `budget`"});
    }
    Sym own = step->workspace ? sym_add(step->bytes, step->workspace) : step->bytes;
    return stitcher_over_budget(
        run, live,
        (Remark){str_format(arena, "%s are live at once, %s", bytes_text(run, live), excess),
                 str_format(arena, "allocates %s while %s are held", bytes_text(run, own),
                            bytes_text(run, sym_sub(live, own))),
                 advice_on_size(run, step, "budget")});
}

const Rule OVER_BUDGET_RULE = {
    .name = "over-budget",
    .severity = SEVERITY_ERROR,
    .needs_copy = true,
    .any_tensor = true,
    .holds = exceeds_budget,
    .describe = describe_over_budget,
    .summary = "More bytes are live at once than `budget` allows.",
    .details =
        "While a step allocates, the input, the storage that the step reads and the new "
        "tensor are all live, and so is all that Python still holds, weights included. Temporaries "
        "inside one PyTorch operator are not counted, but for the dense copies of a product.",
    .example = "input: {shape: [64, 3, 1024, 1024]}\nbudget: 1 GiB\n"
               "steps:\n  - permute(0, 2, 3, 1)\n  - contiguous()\n",
    .remedy = "Use a smaller batch (`mullion fit` finds the largest), or copy the windows a batch "
              "at a time.",
};

static Sym grows_past_limit(const RuleRun *run, Sym bytes, Sym from) {
    /* A limit such as 2.3 is the decimal that the user wrote, not the double nearest to it. */
    const Wide millionths = 1000000;
    Wide limit = (Wide)round(fmin(run->spec->thresholds.max_expansion, 0x1p63) * 1e6);
    Wide common = wide_gcd(limit, millionths);
    return sym_gt(sym_mul_int(bytes, millionths / common), sym_mul_int(from, limit / common));
}

/* Whether the tensor is, or is made from, windows that no step has copied yet. */
static bool copies_windows(const Step *step) {
    const MoveKinds cuts = MOVE_BIT(MOVE_WINDOW) | MOVE_BIT(MOVE_STRIDED);
    bool has_windows = step_makes_move(step, cuts);
    for (size_t i = 0; i <= step->operands.count && step->previous; i++) {
        const Step *read = i == 0 ? step->previous : step->operands.items[i - 1];
        has_windows |= any_step_since(read->owner, read, cuts, 0);
    }
    return has_windows && !step_makes_move(step, MOVE_BIT(MOVE_LAYER));
}

/* A model's features are meant to outgrow its input. There, only copies of windows are judged. */
static bool may_blow_up(const Graph *graph, const Step *step) {
    return step->effect == EFFECT_COPY && (!graph->has_layers || copies_windows(step));
}

static Sym blows_up(RuleRun *run, const Step *step) {
    const Graph *graph = run->trace->graph;
    if (!may_blow_up(graph, step)) {
        return run_never(run);
    }
    Sym grows = grows_past_limit(run, step->bytes, run->trace->steps.items[0]->bytes);
    return graph->has_layers
               ? sym_and(grows, grows_past_limit(run, step->bytes, step->previous->owner->bytes))
               : grows;
}

static Remark describe_blowup(RuleRun *run, const Step *step) {
    Sym input = run->trace->steps.items[0]->bytes;
    const char *share = "from an empty input";
    if (sym_value(input) > 0) {
        double times = (double)sym_value(step->bytes) / (double)sym_value(input);
        share = str_format(run->arena, "%.*f times the input's %s", times < 100 ? 2 : 0, times,
                           bytes_text(run, input));
    }
    return (Remark){
        str_format(run->arena, "`%s` allocates %s, %s", step->op, bytes_text(run, step->bytes),
                   share),
        str_format(run->arena, "`max_expansion` is %g", run->spec->thresholds.max_expansion),
        advice_on_size(run, step, "max_expansion")};
}

const Rule MEMORY_BLOWUP_RULE = {
    .name = "memory-blowup",
    .severity = SEVERITY_WARNING,
    .by_size = true,
    .needs_copy = true,
    .holds = blows_up,
    .describe = describe_blowup,
    .summary = "A step allocates more than `max_expansion` times the input's bytes.",
    .details = "Overlapping windows cost nothing as a view. Once copied, each axis grows by "
               "`windows * size / length`, and the axes multiply. A cast to a wider dtype "
               "multiplies that again. A model's features are meant to outgrow its input, so in "
               "code with layers only a copy of windows is reported, and only if it also outgrows "
               "the tensor that they are cut from.",
    .example = "input: {shape: [1, 3, 512, 512]}\nsteps:\n  - F.unfold(x, 7, padding=3)\n",
    .remedy = "Use a larger step, copy the windows a batch at a time, or raise `max_expansion` if "
              "the growth is meant.",
};

static Sym passes_int32(RuleRun *run, const Step *step) {
    Sym elements = shape_elements(path_pool(run->path), &step->tensor.shape);
    return if_allocates(step, sym_gt_int(elements, INT32_MAX));
}

static Remark describe_index_overflow(RuleRun *run, const Step *step) {
    Sym elements = shape_elements(path_pool(run->path), &step->tensor.shape);
    return (Remark){
        str_format(run->arena, "`%s` allocates %s elements, more than a 32-bit index can reach",
                   step->op, str_from_count(run->arena, sym_value(elements))),
        str_format(run->arena, "the limit is %s", str_from_count(run->arena, INT32_MAX)),
        "split the batch, so that each part stays under it"};
}

const Rule INDEX_OVERFLOW_RULE = {
    .name = "index-overflow",
    .severity = SEVERITY_WARNING,
    .needs_copy = true,
    .any_tensor = true,
    .holds = passes_int32,
    .describe = describe_index_overflow,
    .summary = "A step allocates more than 2^31 - 1 elements.",
    .details = "Many GPU kernels and exported runtimes index with 32 bits. Past that they raise, "
               "fall back to a slow path or read the wrong elements.",
    .example = "input: {shape: [1, 32, 2800, 2800], dtype: uint8}\nmax_expansion: 9\n"
               "steps:\n  - F.unfold(x, 3, padding=1)\n",
    .remedy = "Split the batch, so that each tensor stays under the limit.",
};
