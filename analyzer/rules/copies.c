/* The rules about copies that are hidden, needless or missing. */
#include "analyzer/rules/families.h"

#include "analyzer/rules/advice.h"
#include "analyzer/sym/print.h"

static const char *strides_text(const RuleRun *run, const Tensor *tensor) {
    return str_format(run->arena, "shape %s with strides %s",
                      sym_list_text(run->arena, tensor->shape.sizes, tensor->shape.rank),
                      sym_list_text(run->arena, tensor->strides, tensor->shape.rank));
}

/* A product's copies are its workspace, and its result is no copy. */
static Sym hidden_bytes(const Step *step) {
    if (step->workspace) {
        return step->workspace;
    }
    return step_makes_move(step, MOVE_BIT(MOVE_REDUCE)) ? sym_int(sym_pool(step->bytes), 0) : NULL;
}

static Sym copies(RuleRun *run, const Step *step) {
    Sym hidden = hidden_bytes(step);
    return hidden ? sym_gt_int(hidden, 0)
                  : sym_bool(path_pool(run->path), step->effect == EFFECT_COPY);
}

static Sym copy_is_large(RuleRun *run, const Step *step) {
    return sym_ge_int(step->workspace ? step->workspace : step->bytes, run->spec->thresholds.large);
}

static Remark describe_dense_copy(RuleRun *run, const Step *step) {
    const Step *view = step->previous;
    for (size_t i = 0; i < step->operands.count; i++) {
        const Step *other = step->operands.items[i];
        Wide elements = sym_value(shape_elements(path_pool(run->path), &other->tensor.shape));
        bool is_larger =
            elements > sym_value(shape_elements(path_pool(run->path), &view->tensor.shape));
        if (!sym_is_true(tensor_is_contiguous(&other->tensor)) &&
            (is_larger || sym_is_true(tensor_is_contiguous(&view->tensor)))) {
            view = other;
        }
    }
    return (Remark){str_format(run->arena, "`%s` makes dense copies of %s before it multiplies",
                               step->op, str_from_bytes(run->arena, sym_value(step->workspace))),
                    str_format(run->arena, "it is given %s", strides_text(run, &view->tensor)),
                    str_format(run->arena,
                               "multiply a slice at a time, or use a convolution in place of "
                               "windows; if the copy is meant, say so with %s",
                               advice_waiver(run, step, &HIDDEN_COPY_RULE))};
}

/* A `contiguous()` before the step takes its copy over, unless the step itself reorders. */
static const char *hidden_copy_help(RuleRun *run, const Step *step) {
    const char *waiver = advice_waiver(run, step, &HIDDEN_COPY_RULE);
    if (sym_is_true(tensor_is_contiguous(&step->previous->tensor)) ||
        step_makes_move(step, MOVE_BIT(MOVE_PERMUTE)) ||
        (step->numpy && str_equal(step->op, "flatten"))) {
        return str_format(run->arena, "if the copy is meant, say so with %s", waiver);
    }
    return str_format(run->arena,
                      "if the copy is meant, say so with %s before this step, or with %s",
                      step->numpy ? "`copy()`" : "`contiguous()`", waiver);
}

static Remark describe_hidden_copy(RuleRun *run, const Step *step) {
    if (step->workspace) {
        return describe_dense_copy(run, step);
    }
    return (Remark){str_format(run->arena, "`%s` copies %s", step->op,
                               str_from_bytes(run->arena, sym_value(step->bytes))),
                    str_format(run->arena, "no view of %s has this shape",
                               strides_text(run, &step->previous->tensor)),
                    hidden_copy_help(run, step)};
}

const Rule HIDDEN_COPY_RULE = {
    .name = "hidden-copy",
    .severity = SEVERITY_WARNING,
    .by_size = true,
    .needs_copy = true,
    .traits = TRAIT_MAY_HIDE_COPY,
    .holds = copies,
    .is_severe = copy_is_large,
    .describe = describe_hidden_copy,
    .summary = "A `reshape`, `flatten` or `rearrange` allocates, or a product copies a view.",
    .details =
        "These give a view when the strides allow one and a copy when they do not, and "
        "nothing in the code shows which. The answer can change with the size. `matmul`, `einsum` "
        "and `linear` reshape their operands too, and so make a view of windows dense.",
    .example = "input: {shape: [2000, 2000], dtype: int64}\n"
               "steps:\n  - unfold(0, 100, 1)\n  - unfold(1, 100, 1)\n  - reshape(-1, 100, 100)\n",
    .remedy = "Keep the axes apart and index the view, or make the copy plain with "
              "`contiguous()`.",
};

static Sym is_strided(RuleRun *run, const Step *step) {
    (void)run;
    return sym_not(tensor_is_contiguous(&step->tensor));
}

/* Windows that are always copied, as those of `F.unfold` are, come out contiguous. */
static bool may_be_strided(const Spec *spec, const Step *step) {
    (void)spec;
    return !(step->traits & TRAIT_WINDOW && step_makes_move(step, MOVE_BIT(MOVE_RESHAPE)) &&
             step->effect == EFFECT_COPY);
}

static Remark describe_non_contiguous(RuleRun *run, const Step *step) {
    return (Remark){"the result is not contiguous", strides_text(run, &step->tensor),
                    str_format(run->arena, "end with %s if the next operator needs it",
                               step->numpy ? "`copy()`" : "`contiguous()`")};
}

const Rule NON_CONTIGUOUS_RULE = {
    .name = "non-contiguous",
    .severity = SEVERITY_NOTE,
    .last_only = true,
    .holds = is_strided,
    .may_hold = may_be_strided,
    .describe = describe_non_contiguous,
    .summary = "The result is not contiguous.",
    .details = "That is no fault, but a later `view` may raise, and many operators start with a "
               "copy that the memory report does not show.",
    .example = "input: {shape: [1, 1600]}\nsteps:\n  - unfold(1, 400, 200)\n",
    .remedy = "End with `contiguous()`, or waive the rule if a view is what you want.",
};

/* These give the same elements from a view as from its copy. */
static const MoveKinds PLAIN_MOVES = MOVE_BIT(MOVE_PERMUTE) | MOVE_BIT(MOVE_RESHAPE) |
                                     MOVE_BIT(MOVE_SLICE) | MOVE_BIT(MOVE_WINDOW) |
                                     MOVE_BIT(MOVE_PAD) | MOVE_BIT(MOVE_ROLL);

/* The later step that copies this one's result again, if nothing between needs its strides. */
static const Step *second_copy(const Trace *trace, const Step *step) {
    for (const Step *later = step; later->readers.count == 1 && later != trace_result(trace);) {
        later = later->readers.items[0];
        if (later->operands.count > 0 || step_makes_move(later, ~PLAIN_MOVES) ||
            later->traits & TRAIT_SAVES) {
            return NULL;
        }
        if (later->effect == EFFECT_COPY) {
            return later;
        }
        if (later->traits & (TRAIT_REGROUPS | TRAIT_MAY_HIDE_COPY | TRAIT_CONTIGUOUS)) {
            return NULL;
        }
    }
    return NULL;
}

/* Whether the code could tell a view from the step's copy before `again` has copied that. */
static bool copy_is_noticed(const Graph *graph, const Step *step, const Step *again) {
    for (size_t i = 0; i < graph->layout_reads.count; i++) {
        if (graph->layout_reads.items[i]->owner == step) {
            return true;
        }
    }
    for (size_t i = 0; i < graph->writes.count; i++) {
        const Step *write = graph->writes.items[i];
        if (write->owner == step->previous->owner && write->id > step->id &&
            write->id < again->id) {
            return true;
        }
    }
    return false;
}

/* `np.ascontiguousarray` may cast as well, which is a move. */
bool copy_is_needless(const Trace *trace, const Step *step) {
    if (step->moves.count > 0) {
        return false;
    }
    if (step->effect != EFFECT_COPY) {
        return true;
    }
    const Step *again = second_copy(trace, step);
    return again && !copy_is_noticed(trace->graph, step, again);
}

static Sym is_redundant(RuleRun *run, const Step *step) {
    return sym_bool(path_pool(run->path), copy_is_needless(run->trace, step));
}

static Remark describe_redundant_copy(RuleRun *run, const Step *step) {
    if (step->effect != EFFECT_COPY) {
        return (Remark){str_format(run->arena, "`%s` does nothing", step->op),
                        "the tensor already has that layout", "leave it out"};
    }
    const Step *again = second_copy(run->trace, step);
    /* Other steps pass on the order of the strides that they are given. */
    bool sets_layout = again->traits & TRAIT_CONTIGUOUS;
    return (Remark){str_format(run->arena, "`%s` copies %s that step %d copies again", step->op,
                               str_from_bytes(run->arena, sym_value(step->bytes)), again->number),
                    NULL,
                    str_format(run->arena, "%s `%s`, which can read the view",
                               sets_layout ? "leave the copy to" : "move it after", again->op)};
}

const Rule REDUNDANT_COPY_RULE = {
    .name = "redundant-copy",
    .severity = SEVERITY_NOTE,
    .traits = TRAIT_CONTIGUOUS,
    .holds = is_redundant,
    .describe = describe_redundant_copy,
    .summary = "`contiguous` does nothing, or its copy is only copied again.",
    .details = "A copy that only feeds views and then another copy costs time and raises the peak "
               "for nothing.",
    .example = "input: {shape: [2, 3, 4, 5]}\nsteps:\n  - permute(0, 2, 3, 1)\n  - contiguous()\n"
               "  - transpose(1, 2)\n  - contiguous()\n",
    .remedy = "Leave the first `contiguous()` out, unless other sizes or other callers need it.",
};
