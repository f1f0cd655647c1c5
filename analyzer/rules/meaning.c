/* Layouts with the right shape and the wrong contents. analyzer/axes/ finds them; this words
 * them. */
#include "analyzer/axes/order.h"
#include "analyzer/axes/residual.h"
#include "analyzer/axes/scramble.h"
#include "analyzer/axes/spill.h"
#include "analyzer/rules/evidence.h"
#include "analyzer/sym/print.h"

static Sym or_never(const RuleRun *run, Sym condition) {
    return condition ? condition : run_never(run);
}

static const char *gives(RuleRun *run, const Step *step) {
    return str_format(run->arena, "gives %s", meaning_shape_text(run_meanings(run), step));
}

static Sym window_is_transposed(RuleRun *run, const Step *step) {
    return or_never(run, transposition_at(run_meanings(run), step).condition);
}

static Remark describe_transposed(RuleRun *run, const Step *step) {
    Arena *arena = run->arena;
    Transposition found = transposition_at(run_meanings(run), step);
    const char *first = meaning_input_name(arena, run->spec, found.first.line->origin);
    const char *second = meaning_input_name(arena, run->spec, found.second.line->origin);
    return (Remark){
        str_format(arena,
                   "each window is transposed: it has %s before %s, and the input has %s first",
                   first, second, second),
        gives(run, step),
        step_makes_move(step, MOVE_BIT(MOVE_WINDOW))
            ? str_format(arena, "each new inside goes last, so cut along %s before %s", second,
                         first)
            : str_format(arena, "put %s before %s", factor_text(arena, found.second),
                         factor_text(arena, found.first)),
    };
}

const Rule TRANSPOSED_WINDOW_RULE = {
    .name = "transposed-window",
    .severity = SEVERITY_WARNING,
    .best_effort = true,
    .moves = MOVE_BIT(MOVE_WINDOW) | MOVE_BIT(MOVE_PERMUTE) | MOVE_BIT(MOVE_STRIDED),
    .holds = window_is_transposed,
    .describe = describe_transposed,
    .summary = "The axes inside a window are in another order than the input has them.",
    .details =
        "`unfold` puts the inside of each new window last, so cutting columns before rows "
        "transposes every window. With square windows the shape is the same and nothing "
        "raises. The rule is quiet if a later step restores the order, if the whole image is "
        "turned, and for small blocks that a permute merges into features.",
    .example = "input: {shape: [1, 3, 32, 32], axes: [n, c, h, w]}\n"
               "steps:\n"
               "  - unfold(3, 8, 8)\n"
               "  - unfold(2, 8, 8)\n",
    .remedy = "Cut the axes in the input's order, or transpose the two insides afterwards.",
};

static Sym window_is_nested(RuleRun *run, const Step *step) {
    return sym_bool(path_pool(run->path), nested_window_at(run_meanings(run), step) != NULL);
}

static Remark describe_nested(RuleRun *run, const Step *step) {
    const Window *window = nested_window_at(run_meanings(run), step);
    return (Remark){
        str_format(run->arena, "this cuts windows from %s, the inside of the windows of step %d",
                   factor_text(run->arena, window->whole), window->whole.window->step->number),
        str_format(run->arena, "dimension %d of %s", window->axis,
                   axes_text(run->arena, window->before)),
        "each window step adds an axis at the end, which shifts negative dimensions; count from "
        "the front",
    };
}

const Rule WINDOW_OF_WINDOW_RULE = {
    .name = "window-of-window",
    .severity = SEVERITY_WARNING,
    .best_effort = true,
    .traits = TRAIT_WINDOW,
    .holds = window_is_nested,
    .describe = describe_nested,
    .summary = "A window is cut from an axis that is itself the inside of a window.",
    .details = "`unfold` adds an axis at the end, so after `unfold(-2, ...)` dimension -1 is no "
               "longer the image's width but the inside of the new window. The rule is quiet for "
               "patches of tiles: where two insides are both cut again, or the windows have been "
               "reshaped into a batch first.",
    .example = "input: {shape: [1, 3, 32, 32], axes: [n, c, h, w]}\n"
               "steps:\n"
               "  - unfold(-2, 8, 8)\n"
               "  - unfold(-1, 8, 8)\n",
    .remedy = "Count dimensions from the front, or use -2 both times.",
};

static Sym axes_are_scrambled(RuleRun *run, const Step *step) {
    return or_never(run, scramble_at(run_meanings(run), step).condition);
}

static const char *sizes_text(Arena *arena, Factors factors) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < factors.count; i++) {
        text_add_format(&text, "%s%s", i == 0 ? "" : " x ", sym_text(factors.items[i].size));
    }
    return text_string(&text);
}

static const char *new_sizes_text(const RuleRun *run, Axes axes) {
    Sym sizes[MAX_RANK];
    for (int i = 0; i < axes.rank; i++) {
        sizes[i] = factors_size(path_pool(run->path), axes.axis[i]);
    }
    return sym_list_text(run->arena, sizes, axes.rank);
}

static const char *scramble_message(const RuleRun *run, Scramble scramble) {
    Arena *arena = run->arena;
    const char *row = factors_text(arena, scramble.row);
    switch (scramble.kind) {
    case SCRAMBLE_SWAPPED:
    case SCRAMBLE_UNEVEN:
        return str_format(
            arena, "%s is %s, and is cut as %s: %s", factors_text(arena, scramble.group->factors),
            sizes_text(arena, scramble.group->factors), new_sizes_text(run, scramble.group->to),
            scramble.kind == SCRAMBLE_SWAPPED ? "the sizes are in the wrong order"
                                              : "rows end in the middle of an axis");
    case SCRAMBLE_MIXED:
        return str_format(arena, "the new axis %s mixes parts of different windows", row);
    case SCRAMBLE_IMPOSTOR:
        return str_format(arena, "the new axis of size %s is not %s, but %s",
                          sym_text(scramble.meant.size), factor_text(arena, scramble.meant), row);
    case SCRAMBLE_UNPERMUTED:
        break;
    }
    return "the windows are merged as they lie in the image, so each row mixes several of them";
}

static Remark describe_scramble(RuleRun *run, const Step *step) {
    const Meanings *meanings = run_meanings(run);
    Scramble scramble = scramble_at(meanings, step);
    return (Remark){
        scramble_message(run, scramble),
        str_format(run->arena, "reshapes %s", meaning_shape_text(meanings, step->previous)),
        str_format(run->arena,
                   "a reshape never reorders elements: give the sizes in the order that the axes "
                   "have, or %s first",
                   step->numpy ? "transpose" : "permute"),
    };
}

const Rule SCRAMBLED_AXES_RULE = {
    .name = "scrambled-axes",
    .severity = SEVERITY_WARNING,
    .best_effort = true,
    .traits = TRAIT_REGROUPS,
    .holds = axes_are_scrambled,
    .describe = describe_scramble,
    .summary =
        "A reshape mixes parts of different windows in one row, or cuts across axes unevenly.",
    .details = "`reshape` and `view` keep the elements in order and check only their number. With "
               "a `permute` left out, or two sizes swapped, the result has the shape that was "
               "asked for and the wrong contents. Only the first such step of a chain is reported. "
               "The rule is quiet for attention heads, stacked frames, pixel shuffles and the "
               "pad-and-reshape that skews a matrix.",
    .example = "input: {shape: [2, 3, 8, 8], axes: [n, c, h, w]}\n"
               "steps:\n"
               "  - unfold(2, 4, 4)\n"
               "  - unfold(3, 4, 4)\n"
               "  - reshape(2, -1, 48)\n",
    .remedy = "Permute so that the axes to be merged are neighbours, in the order wanted. "
              "`mullion report` shows what each axis means at each step.",
};

static Sym row_spills(RuleRun *run, const Step *step) {
    return or_never(run, spill_at(run_meanings(run), step).condition);
}

static Remark describe_spill(RuleRun *run, const Step *step) {
    Spill spill = spill_at(run_meanings(run), step);
    const char *axis = meaning_axis_text(run_meanings(run), step->owner, spill.axis);
    const Tensor *owner = &step->owner->tensor;
    return (Remark){
        str_format(run->arena, "windows run past the end of axis %s and wrap into the next row",
                   axis),
        str_format(run->arena, "reads up to position %s of an axis of %s", sym_text(spill.last),
                   sym_text(owner->shape.sizes[spill.axis])),
        str_format(run->arena,
                   "a row holds (length - size) // step + 1 windows, and the strides here are %s; "
                   "%s works both out",
                   sym_list_text(run->arena, owner->strides, owner->shape.rank),
                   step->numpy ? "`sliding_window_view`" : "`unfold`"),
    };
}

const Rule ROW_SPILL_RULE = {
    .name = "row-spill",
    .severity = SEVERITY_WARNING,
    .best_effort = true,
    .moves = MOVE_BIT(MOVE_STRIDED),
    .holds = row_spills,
    .describe = describe_spill,
    .summary = "An `as_strided` window wraps from the end of one row into the next.",
    .details = "`as_strided` is checked only against the storage. One window too many in a row, or "
               "a row stride from before padding, reads the start of the next row as if it were "
               "the end of this one. The rule is quiet where rows are run together on purpose: "
               "after a `flatten`, for whole rows, and for diagonals.",
    .example = "input: {shape: [6, 6], axes: [h, w]}\n"
               "steps:\n"
               "  - as_strided((3, 5, 3, 3), (6, 1, 6, 1))\n",
    .remedy = "Take `(length - size) // step + 1` windows and strides from `x.stride()`, or use "
              "`unfold`, which cannot spill.",
};

/* It is seen at sample sizes, and claims no others. */
static Sym residual_is_misaligned(RuleRun *run, const Step *step) {
    if (step->operands.count == 0 || !step->operands.items[0]->has_data) {
        return or_never(run, NULL);
    }
    Misalignment found = misalignment_at(run_meanings(run), step);
    Sym holds = sym_bool(path_pool(run->path), found.origin != NULL);
    for (size_t i = 0; found.sizes.count > 0 && i < run->program->sizes.count; i++) {
        Sym size = run->program->sizes.items[i].symbol;
        holds = sym_and(holds, sym_eq_int(size, sym_evaluate(size, found.sizes)));
    }
    return holds;
}

static Remark describe_misalignment(RuleRun *run, const Step *step) {
    Arena *arena = run->arena;
    Misalignment found = misalignment_at(run_meanings(run), step);
    const char *computed = str_from_wide(arena, found.computed.low);
    if (found.computed.high > found.computed.low) {
        computed = str_format(arena, "%s..%s", computed, str_from_wide(arena, found.computed.high));
    }
    return (Remark){
        "the branch that is added comes back in another place than it was taken from",
        str_format(arena, "position %lld of axis %s gets what was computed from %s",
                   (long long)found.skipped,
                   meaning_axis_text(run_meanings(run), found.origin, found.axis), computed),
        "undo each roll, pad and permute of the branch, last first, before the sum",
    };
}

const Rule MISALIGNED_RESIDUAL_RULE = {
    .name = "misaligned-residual",
    .severity = SEVERITY_WARNING,
    .best_effort = true,
    .moves = MOVE_BIT(MOVE_COMBINE),
    .holds = residual_is_misaligned,
    .describe = describe_misalignment,
    .summary = "A skip connection adds a branch whose positions were moved and not put back.",
    .details = "A block that shifts or cuts its input into windows has to undo that before it adds "
               "the input. If it does not, the shapes still match and the model still trains, "
               "badly. The branch must pass through a layer or `opaque`, so finite differences are "
               "not reported, and nor is a shift within the reach of a convolution.",
    .example = "input: {shape: [1, 14, 14, 8], axes: [n, h, w, c]}\n"
               "steps: |\n"
               "  shifted = x.roll((-7 // 2, -7 // 2), (1, 2))\n"
               "  x = x + opaque(shifted).roll((7 // 2, 7 // 2), (1, 2))\n",
    .remedy = "Undo the moves in the reverse order. `-7 // 2` is -4, so write `-(7 // 2)`.",
};
