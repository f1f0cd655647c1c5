/* Rules about the uses that end a chain: writes, saves and reductions. */
#include "analyzer/axes/axes.h"
#include "analyzer/rules/advice.h"
#include "analyzer/rules/evidence.h"

static Sym holds_if_any_element(const RuleRun *run, const Step *step, bool holds) {
    SymPool *pool = path_pool(run->path);
    return holds ? sym_gt_int(shape_elements(pool, &step->tensor.shape), 0) : sym_bool(pool, false);
}

/* The copy that parts the tensor from the input, if it and all later ones are hidden; else NULL. */
static const Step *hidden_copy_behind(const Step *step) {
    const Step *copy = NULL;
    for (const Step *owner = step->owner; owner->previous; owner = owner->previous->owner) {
        if (!(owner->traits & TRAIT_MAY_HIDE_COPY)) {
            return NULL;
        }
        copy = owner;
    }
    return copy && copy->previous->owner->effect == EFFECT_INPUT ? copy : NULL;
}

/* A later step that does more than write again sees what was written. */
static bool is_read_later(const Step *step) {
    for (size_t i = 0; i < step->readers.count; i++) {
        const Step *reader = step->readers.items[i];
        bool writes_again = reader->previous == step && (reader->traits & TRAIT_WRITES);
        if (!writes_again || is_read_later(reader)) {
            return true;
        }
    }
    return false;
}

static Sym write_is_lost(RuleRun *run, const Step *step) {
    return holds_if_any_element(run, step, hidden_copy_behind(step) && !is_read_later(step));
}

static Remark describe_lost_write(RuleRun *run, const Step *step) {
    const Step *copy = hidden_copy_behind(step);
    return (Remark){
        str_format(run->arena,
                   "this writes to a copy that `%s` made at step %d, so the input does not change",
                   copy->op, copy->number),
        "writes to the copy",
        str_format(run->arena, "write before the `%s`; if the copy is meant, say so with %s",
                   copy->op, advice_copy(step)),
    };
}

const Rule LOST_WRITE_RULE = {
    .name = "lost-write",
    .severity = SEVERITY_WARNING,
    .traits = TRAIT_WRITES,
    .holds = write_is_lost,
    .describe = describe_lost_write,
    .summary = "An in-place write goes to a hidden copy, so the input does not change.",
    .details = "`reshape`, `flatten` and `rearrange` give a view where they can and a copy where "
               "they cannot. A write through them reaches the input at some sizes and layouts, and "
               "is silently lost at others. The rule is quiet if a later step reads the copy.",
    .example = "input: {shape: [4, 4]}\n"
               "steps:\n"
               "  - transpose(0, 1)\n"
               "  - flatten()\n"
               "  - zero_()\n",
    .remedy = "Write before the reshape, or use `view`, which raises instead of copying. If the "
              "copy is meant, make it with `clone`.",
};

static bool is_view_of_input(const Step *step) {
    bool viewed = false;
    for (const Step *earlier = step->previous; earlier; earlier = earlier->previous) {
        viewed |= earlier->effect == EFFECT_VIEW;
    }
    return viewed && step->owner->effect == EFFECT_INPUT;
}

static Sym write_is_aliased(RuleRun *run, const Step *step) {
    return holds_if_any_element(run, step, is_view_of_input(step));
}

static Remark describe_aliased_write(RuleRun *run, const Step *step) {
    return (Remark){
        str_format(run->arena, "`%s` writes through a view, so it changes the input", step->op),
        "shares the input's storage",
        str_format(run->arena, "call %s first if the input must not change%s", advice_copy(step),
                   step->numpy ? "" : ", or if it is a leaf that requires grad"),
    };
}

const Rule ALIASED_WRITE_RULE = {
    .name = "aliased-write",
    .severity = SEVERITY_NOTE,
    .traits = TRAIT_WRITES,
    .holds = write_is_aliased,
    .describe = describe_aliased_write,
    .summary = "An in-place write goes through a view of the input.",
    .details = "Windows from `unfold` share the input's storage, so writing to them changes the "
               "input. Autograd refuses that if the input is a leaf that requires grad.",
    .example = "input: {shape: [1, 1, 8, 8]}\n"
               "steps:\n"
               "  - unfold(2, 4, 4)\n"
               "  - unfold(3, 4, 4)\n"
               "  - add_(1)\n",
    .remedy = "If the input must not change, `clone` first or use the operation without its "
              "underscore.",
};

static Sym own_bytes(const RuleRun *run, const Step *step) {
    Sym elements = shape_elements(path_pool(run->path), &step->tensor.shape);
    return sym_mul_int(elements, dtype_size(step->tensor.dtype));
}

/* Of an array, only the elements are saved. */
static Sym storage_is_retained(RuleRun *run, const Step *step) {
    return sym_and(sym_bool(path_pool(run->path), !step->previous->numpy),
                   sym_lt(sym_mul_int(own_bytes(run, step), 2), step->owner->bytes));
}

static Remark describe_retained(RuleRun *run, const Step *step) {
    return (Remark){
        str_format(run->arena, "this saves all %s of the storage for a view of %s",
                   str_from_bytes(run->arena, sym_value(step->owner->bytes)),
                   str_from_bytes(run->arena, sym_value(own_bytes(run, step)))),
        "writes the whole storage",
        "call `clone()` before saving",
    };
}

const Rule STORAGE_RETAINED_RULE = {
    .name = "storage-retained",
    .severity = SEVERITY_WARNING,
    .traits = TRAIT_SAVES,
    .holds = storage_is_retained,
    .describe = describe_retained,
    .summary = "A view that is under half of its storage is saved, and the whole storage with it.",
    .details = "`torch.save` writes a tensor's storage, not its elements. One patch of an image "
               "makes a file as large as the image, and the rest of the image can be read from it.",
    .example = "input: {shape: [512, 512]}\n"
               "steps:\n"
               "  - x[:8, :8]\n"
               "  - torch.save(x)\n",
    .remedy =
        "`clone` before saving. `contiguous` is not enough, as a contiguous view stays a view.",
};

enum {
    MOST_POOLED_AXES = 3
};

/* The step makes a MOVE_REDUCE. */
static Reduction reduction_of(const Step *step) {
    size_t i = 0;
    while (step->moves.items[i]->kind != MOVE_REDUCE) {
        i++;
    }
    return step->moves.items[i]->reduce.kind;
}

static bool can_be_pooled(const Meanings *meanings, const Step *step, Factor factor) {
    if (factor.role != ROLE_INSIDE) {
        return false;
    }
    WindowShape shape = factor.window->shape;
    return shape.starts == STARTS_EVEN && sizes_equal(meanings, factor.size, shape.size) &&
           (sym_is_int(shape.dilation, 1) || reduction_of(step) == REDUCE_MAX) &&
           !any_step_since(factor.window->step, step,
                           MOVE_BIT(MOVE_VALUE) | MOVE_BIT(MOVE_OPAQUE) | MOVE_BIT(MOVE_LAYER), 0);
}

/* How many axes are pooled, if the step reduces whole windows and nothing else; otherwise 0. */
static int pooled_axes(RuleRun *run, const Step *step) {
    const Meanings *meanings = run_meanings(run);
    Factors before = axes_factors(run->arena, meanings->steps.items[step->previous->id]);
    Factors after = axes_factors(run->arena, meanings->steps.items[step->id]);
    size_t insides = 0;
    for (size_t i = 0; i < before.count; i++) {
        insides += can_be_pooled(meanings, step, before.items[i]);
    }
    bool pools = before.count - after.count == insides && !factors_have_role(after, ROLE_INSIDE);
    bool has_operator = reduction_of(step) != REDUCE_MIN && reduction_of(step) != REDUCE_PRODUCT;
    return pools && has_operator && insides <= MOST_POOLED_AXES ? (int)insides : 0;
}

static Sym only_pools(RuleRun *run, const Step *step) {
    return holds_if_any_element(run, step, !step->numpy && pooled_axes(run, step) > 0);
}

static Remark describe_pooling(RuleRun *run, const Step *step) {
    const char *extra = reduction_of(step) == REDUCE_SUM ? ", times the window's size" : "";
    const char *full_name =
        str_format(run->arena, FUNCTIONAL ".%s_pool%dd",
                   reduction_of(step) == REDUCE_MAX ? "max" : "avg", pooled_axes(run, step));
    return (Remark){
        "the windows are only reduced, which a pooling operator does without them",
        str_format(run->arena, "reduces %s", meaning_shape_text(run_meanings(run), step->previous)),
        str_format(run->arena, "use %s%s",
                   library_name_at(run->arena, run->program, step->site, full_name).name, extra),
    };
}

const Rule PREFER_NATIVE_OP_RULE = {
    .name = "prefer-native-op",
    .severity = SEVERITY_NOTE,
    .best_effort = true,
    .moves = MOVE_BIT(MOVE_REDUCE),
    .holds = only_pools,
    .describe = describe_pooling,
    .summary = "Windows are only reduced, which a pooling operator does without them.",
    .details = "A `sum`, `mean` or `amax` over just the insides of windows is pooling. The pooling "
               "operators read the input directly, and their gradients need no tensor of windows.",
    .example = "input: {shape: [1, 3, 8, 8]}\n"
               "steps:\n"
               "  - unfold(2, 2, 2)\n"
               "  - unfold(3, 2, 2)\n"
               "  - mean(dim=(-2, -1))\n",
    .remedy = "Use `F.avg_pool2d` or `F.max_pool2d`, or their 1-D and 3-D forms.",
};
