/* overlapping-write and summed-overlap: one element reached through more than one index. */
#include "analyzer/index/aliasing.h"
#include "analyzer/index/windows.h"
#include "analyzer/rules/advice.h"
#include "analyzer/sym/print.h"

static Sym writes_to_aliases(RuleRun *run, const Step *step) {
    return tensor_aliases_itself(run->arena, run->path, &step->tensor);
}

static Remark describe_aliases(RuleRun *run, const Step *step) {
    Remark remark = {
        .message =
            str_format(run->arena, "`%s` writes in place where indices share an element", step->op),
        .help = str_format(run->arena,
                           "write to a copy, made with %s, or write before the windows are cut",
                           advice_copy(step)),
    };
    int rank = step->tensor.shape.rank;
    Sym first[MAX_RANK];
    Sym second[MAX_RANK];
    if (tensor_find_aliases(run->arena, run->path, &step->tensor, first, second)) {
        remark.label = str_format(run->arena, "x%s and x%s are the same element",
                                  sym_list_text(run->arena, first, rank),
                                  sym_list_text(run->arena, second, rank));
    }
    return remark;
}

/* NULL if that cannot be told. */
static Sym fold_overlaps(RuleRun *run, const Move *move) {
    if (move->kind != MOVE_FOLD) {
        return run_never(run);
    }
    Windows windows = windows_settled(run->path, move);
    WindowOverlap overlap;
    if (!windows_overlap(&windows, &overlap)) {
        return NULL;
    }
    Sym has_elements = sym_not(shape_is_empty(path_pool(run->path), &move->from));
    return sym_and(has_elements, sym_and(overlap.enough_windows, overlap.long_enough));
}

static Sym sums_overlap(RuleRun *run, const Step *step) {
    Sym sums = run_never(run);
    for (size_t i = 0; sums && i < step->moves.count; i++) {
        Sym overlaps = fold_overlaps(run, step->moves.items[i]);
        sums = overlaps ? sym_or(sums, overlaps) : NULL;
    }
    return sums;
}

static Remark describe_sums(RuleRun *run, const Step *step) {
    Wide most_terms = 1;
    for (size_t i = 0; i < step->moves.count; i++) {
        if (step->moves.items[i]->kind == MOVE_FOLD) {
            Windows windows = windows_of(run->path, step->moves.items[i]);
            Lattice lattice = lattice_of(sym_value(windows.step), sym_value(windows.dilation));
            most_terms *= wide_min(wide_ceil_div(sym_value(windows.count), lattice.dilation),
                                   wide_ceil_div(sym_value(windows.size), lattice.step));
        }
    }
    return (Remark){
        "the fold adds up overlapping windows, so the result is scaled unevenly",
        str_format(run->arena, "up to %s windows fall on one element",
                   str_from_wide(run->arena, most_terms)),
        "for an average, divide by the fold of a tensor of ones",
    };
}

const Rule OVERLAPPING_WRITE_RULE = {
    .name = "overlapping-write",
    .severity = SEVERITY_ERROR,
    .traits = TRAIT_WRITES,
    .any_tensor = true,
    .holds = writes_to_aliases,
    .describe = describe_aliases,
    .summary = "A step writes in place where two indices share an element.",
    .details = "Overlapping windows and expanded axes are views in which one element has several "
               "indices. A write in place reaches it once for each, so `add_(1)` adds 1, 2 or 4 "
               "by position, and the outcome can change with the device and the number of "
               "threads. PyTorch notices only a stride of 0, and only in some operators.",
    .example = "input:\n"
               "  shape: [1, 1, 8, 8]\n"
               "steps:\n"
               "  - unfold(2, 4, 2)\n"
               "  - unfold(3, 4, 2)\n"
               "  - add_(1)\n",
    .remedy = "Write to a `clone()` of the windows, use the operator without the underscore, or "
              "change the tensor before the windows are cut.",
};

const Rule SUMMED_OVERLAP_RULE = {
    .name = "summed-overlap",
    .moves = MOVE_BIT(MOVE_FOLD),
    .severity = SEVERITY_NOTE,
    .holds = sums_overlap,
    .describe = describe_sums,
    .summary = "`fold` adds up overlapping windows, so the result is scaled unevenly.",
    .details = "`F.fold` is the adjoint of `F.unfold`, not its inverse. An element that lies in "
               "four windows comes back four times as large, and one in a corner unchanged, "
               "which shows as a grid of seams.",
    .example = "input:\n"
               "  shape: [1, 3, 16, 16]\n"
               "steps:\n"
               "  - F.unfold(x, 4, stride=2)\n"
               "  - F.fold(x, (16, 16), 4, stride=2)\n",
    .remedy = "Divide by the fold of a tensor of ones, or let a `stitch:` key generate the "
              "blending. If the sum is what you want, as in a gradient, waive the rule.",
};
