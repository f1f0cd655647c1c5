/* The rules about copies that are hidden, needless or missing. */
#include "analyzer/rules/rule.h"
#include "analyzer/sym/print.h"

static const char *strides_text(const RuleRun *run, const Tensor *tensor) {
    return str_format(run->arena, "shape %s with strides %s",
                      sym_list_text(run->arena, tensor->shape.sizes, tensor->shape.rank),
                      sym_list_text(run->arena, tensor->strides, tensor->shape.rank));
}

static Sym copies(RuleRun *run, const Step *step) {
    return sym_bool(path_pool(run->path), step->effect == EFFECT_COPY);
}

static Remark describe_hidden_copy(RuleRun *run, const Step *step) {
    return (Remark){str_format(run->arena, "`%s` copies %s", step->op,
                               str_from_bytes(run->arena, sym_value(step->bytes))),
                    str_format(run->arena, "no view of %s has this shape",
                               strides_text(run, &step->previous->tensor)),
                    "if the copy is meant, say so with `contiguous()` before this step, or with "
                    "`allow: [hidden-copy]`"};
}

const Rule HIDDEN_COPY_RULE = {
    .name = "hidden-copy",
    .severity = SEVERITY_WARNING,
    .by_size = true,
    .needs_copy = true,
    .traits = TRAIT_MAY_HIDE_COPY,
    .holds = copies,
    .describe = describe_hidden_copy,
    .summary = "A `reshape`, `reshape_as`, `flatten` or `rearrange` allocates.",
    .details = "These give a view when the strides allow one and a copy when they do not, and "
               "nothing in the code shows which. The answer can change with the size.",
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
                    "end with `contiguous()` if the next operator needs it"};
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

static Sym is_redundant(RuleRun *run, const Step *step) {
    return sym_bool(path_pool(run->path),
                    step->effect != EFFECT_COPY || second_copy(run->trace, step));
}

static Remark describe_redundant_copy(RuleRun *run, const Step *step) {
    if (step->effect != EFFECT_COPY) {
        return (Remark){str_format(run->arena, "`%s` does nothing", step->op),
                        "the tensor already has that layout",
                        "leave it out, unless other sizes need it"};
    }
    const Step *again = second_copy(run->trace, step);
    return (Remark){str_format(run->arena, "`%s` copies %s that step %d copies again", step->op,
                               str_from_bytes(run->arena, sym_value(step->bytes)), again->number),
                    NULL,
                    str_format(run->arena, "leave it out: `%s` can read the view", again->op)};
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
    .remedy = "Leave the first `contiguous()` out.",
};
