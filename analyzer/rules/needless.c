/* discarded-result and unused-allow: what is written and has no effect. */
#include "analyzer/rules/families.h"

static size_t depth_of(const Site *site) {
    return site ? 1 + depth_of(site->caller) : 0;
}

/* Negative if `a` is written before `b`, in the innermost function that both are called from. */
static int compare_sites(const Site *a, const Site *b) {
    size_t a_depth = depth_of(a);
    size_t b_depth = depth_of(b);
    if (a_depth != b_depth) {
        return a_depth > b_depth ? compare_sites(a->caller, b) : compare_sites(a, b->caller);
    }
    int outer = a->caller ? compare_sites(a->caller, b->caller) : 0;
    return outer ? outer : (a->span.start > b->span.start) - (a->span.start < b->span.start);
}

int discarded_step_number(const Trace *trace, const Site *site) {
    size_t number = 0;
    while (number + 1 < trace->steps.count &&
           compare_sites(&trace->steps.items[number + 1]->site, site) < 0) {
        number++;
    }
    return (int)number;
}

const PyNode *closing_assignment(const Spec *spec, const Site *site) {
    PyNodes statements = spec->steps.block ? spec->steps.block->body->items : (PyNodes){0};
    const PyNode *last = statements.count > 0 ? statements.items[statements.count - 1] : NULL;
    bool assigns_name = last && last->kind == PY_ASSIGN && last->items.count == 1 &&
                        last->items.items[0]->kind == PY_NAME;
    return assigns_name && span_overlaps(last->span, site->span) ? last : NULL;
}

Remark discarded_remark(const RuleRun *run, const Site *site) {
    const PyNode *closing = closing_assignment(run->spec, site);
    const char *message = "the result of this step is thrown away";
    if (closing) {
        const char *name = closing->items.items[0]->text;
        return (Remark){message, str_format(run->arena, "the block gives `x`, not `%s`", name),
                        str_format(run->arena, "end the block with `return %s`", name)};
    }
    return (Remark){message, "it returns a new tensor and leaves its operand as it was",
                    site->span.source == run->spec->source
                        ? "assign the result; a block gives what it returns, or else `x`"
                        : "assign the result, or return it"};
}

const Rule DISCARDED_RESULT_RULE = {
    .name = "discarded-result",
    .severity = SEVERITY_WARNING,
    .summary = "A step stands on a line of its own, so its result is thrown away.",
    .details = "`permute`, `reshape` and their like do not change the tensor that they are called "
               "on. The code that follows still sees the old order, often in a shape that fits. "
               "A block that ends with `y = ...` loses its result too, since it gives `x`.",
    .example =
        "input: {shape: [2, 8, 8]}\nsteps: |\n  x.permute(0, 2, 1)\n  x = x.reshape(2, 64)\n",
    .remedy = "Assign or return the result, or delete the line.",
};

const Rule UNUSED_ALLOW_RULE = {
    .name = "unused-allow",
    .severity = SEVERITY_WARNING,
    .summary = "A waiver waives nothing, at any allowed size.",
    .details = "A waiver that has outlived its finding would hide the next one. The rules that "
               "mean PyTorch would raise cannot be waived at all. With `--set` this rule is not "
               "checked, since the waiver may serve other sizes. A waiver in a Python file is "
               "unused only if no layout of the run uses it.",
    .example = "input: {shape: [12]}\nallow: [dropped-edge]\nsteps:\n  - unfold(0, 4, 4)\n",
    .remedy = "Delete the waiver.",
};
