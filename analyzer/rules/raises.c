/* The rules that mean PyTorch would raise. The steps themselves decide them and word them. */
#include "analyzer/rules/rule.h"

const Rule WINDOW_TOO_LARGE_RULE = {
    .name = "window-too-large",
    .severity = SEVERITY_ERROR,
    .traits = TRAIT_WINDOW,
    .summary = "A window is longer than its axis.",
    .details = "PyTorch raises when not even one window fits. With free sizes this is usually the "
               "shortest clip or the smallest image, which nobody tried.",
    .example = "params:\n  T: {min: 160, max: 480000}\ninput: {shape: [1, T]}\n"
               "steps:\n  - unfold(1, 400, 160)\n",
    .remedy = "Pad the axis to at least one window, or rule "
              "short inputs out with `assume`.",
};

/* A step that only reorders, pads or cuts windows is given no shape that could fail to fit. */
static bool takes_a_shape(const Spec *spec, const Step *step) {
    (void)spec;
    MoveKinds shapeless = MOVE_BIT(MOVE_PERMUTE) | MOVE_BIT(MOVE_PAD) | MOVE_BIT(MOVE_ROLL);
    if (step->traits & (TRAIT_WINDOW | TRAIT_CONTIGUOUS)) {
        return false;
    }
    return step->traits & (TRAIT_REGROUPS | TRAIT_MAY_HIDE_COPY) ||
           step_makes_move(step, ~shapeless) || step->moves.count == 0;
}

const Rule SHAPE_MISMATCH_RULE = {
    .name = "shape-mismatch",
    .severity = SEVERITY_ERROR,
    .may_hold = takes_a_shape,
    .summary = "The sizes asked for do not fit the tensor.",
    .details = "A `reshape`, `view`, `unflatten`, `expand`, `rearrange` or `fold` asks for a shape "
               "that does not hold the tensor's elements, most often because an axis is not a "
               "multiple of the window.",
    .example = "input: {shape: [1, 80, 105, 256]}\nsteps:\n  - view(1, 8, 10, 10, 10, 256)\n",
    .remedy = "Pad or crop the axis to a multiple of the window, or state `multiple_of` for the "
              "size.",
};

static bool cannot_copy(const Spec *spec, const Step *step) {
    (void)spec;
    return !(step->traits & TRAIT_MAY_HIDE_COPY);
}

const Rule VIEW_FAILS_RULE = {
    .name = "view-fails",
    .severity = SEVERITY_ERROR,
    .traits = TRAIT_REGROUPS,
    .may_hold = cannot_copy,
    .summary = "`view` has no strides that would do.",
    .details = "`view` never copies, so axes that it merges must already follow one another in "
               "memory. The tensor need not be contiguous, and an axis of size 1 can hide the "
               "fault until the batch grows.",
    .example = "input: {shape: [8, 8]}\n"
               "steps:\n  - unfold(0, 3, 1)\n  - unfold(1, 3, 1)\n  - view(36, 9)\n",
    .remedy = "Use `reshape`, which copies when it must, or call `contiguous()` first.",
};

const Rule OUT_OF_BOUNDS_RULE = {
    .name = "out-of-bounds",
    .moves = MOVE_BIT(MOVE_STRIDED),
    .severity = SEVERITY_ERROR,
    .summary = "`as_strided` reaches past the storage.",
    .details = "The last element that the sizes, strides and offset name lies beyond the storage. "
               "The offset counts from the start of the storage, not of the view.",
    .example = "input: {shape: [6, 6]}\nsteps:\n  - as_strided((5, 4, 3, 3), (6, 1, 6, 1))\n",
    .remedy = "Count the windows as `(length - size) // step + 1`, take strides from "
              "`x.stride(i)`, or use `unfold`.",
};

const Rule SIZE_OVERFLOW_RULE = {
    .name = "size-overflow",
    .severity = SEVERITY_ERROR,
    .summary = "A size, stride or byte count does not fit in 63 bits.",
    .details = "PyTorch keeps these in signed 64-bit integers and raises when one would wrap.",
    .example = "input: {shape: [1, 1]}\nsteps:\n  - expand(2**31, 2**31)\n  - contiguous()\n",
    .remedy = "Narrow the ranges of the sizes, or work on a part of the tensor at a time.",
};

const Rule INVALID_STEP_RULE = {
    .name = "invalid-step",
    .severity = SEVERITY_ERROR,
    .summary = "PyTorch would raise for another reason, or the code's own check does.",
    .details = "A dimension is out of range, a permutation repeats an axis, reflected padding is "
               "wider than its axis, or an `assert` or `raise` in the Python code is reached.",
    .example = "input: {shape: [2, 3, 4]}\nsteps:\n  - permute(0, 1, 1)\n",
    .remedy = "Correct the arguments, or rule out the sizes that reach it with `assume`.",
};
