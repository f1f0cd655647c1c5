/* What each fix does to the steps, and to the text of the file. */
#include <string.h>

#include "analyzer/fixes/edit_plan.h"
#include "analyzer/fixes/yaml_edits.h"
#include "tests/support/short_spec.h"

static const Fix *fix_of(const Analysis *analysis, RuleId rule) {
    const Finding *finding = finding_of(analysis, rule);
    if (!finding) {
        fail_msg("no %s, but `%s`, in:\n%s", rule_get(rule)->name, findings_text(analysis),
                 analysis->spec->source->text);
    }
    return fix_for(analysis, finding);
}

static const char *steps_text(Arena *arena, const Fix *fix) {
    Text text = {.arena = arena};
    for (size_t i = 0; fix && i < fix->steps.count; i++) {
        text_add_format(&text, "%s%s", i == 0 ? "" : "; ", fix->steps.items[i]);
    }
    return text_string(&text);
}

static const char *fixed_text(Arena *arena, const Fix *fix) {
    const Source *source = fix ? fix->edits.items[0].span.source : NULL;
    return source ? edited_text(arena, (Span){source, 0, source->length}, fix->edits) : "";
}

typedef struct {
    RuleId rule;
    bool unsafe;
    const char *head, *input, *steps;
    const char *fixed; /* empty if there must be no fix */
} StepsCase;

#define IMAGE "[2, 3, 32, 32]"
#define PATCHES "unfold(2, 8, 8); unfold(3, 8, 8); "
#define FREE "params: {T: {min: 20, max: 100000}, S: {min: 1, max: 100}, k: 8, s: [4, 12]}"

static const StepsCase STEPS[] = {
    {RULE_DROPPED_EDGE, true, "", "[10]", "unfold(0, 3, 3)", "F.pad(x, (0, 2)); unfold(0, 3, 3)"},
    {RULE_DROPPED_EDGE, true, "", "[2, 32, 30]", "unfold(1, 8, 8); unfold(2, 8, 8)",
     "F.pad(x, (0, 2)); unfold(1, 8, 8); unfold(2, 8, 8)"},
    {RULE_DROPPED_EDGE, true, "", "[10, 4]", "x.t().unfold(1, 3, 3)",
     "F.pad(x.t(), (0, 2)).unfold(1, 3, 3)"},
    {RULE_DROPPED_EDGE, true, "", "[1, 1, 9, 12]", "F.unfold(x, 4, padding=1, stride=4)",
     "F.pad(x, (0, 2, 0, 1)); F.unfold(x, 4, padding=1, stride=4)"},
    {RULE_DROPPED_EDGE, true, "", "[10]", "window(0, 3, 3)", "window(0, 3, 3, edge='pad')"},
    {RULE_DROPPED_EDGE, true, "", "[10]", "window(0, 3, 3, edge='drop')",
     "window(0, 3, 3, edge='pad')"},
    {RULE_DROPPED_EDGE, true, FREE, "[2, T]", "unfold(1, k, k // 2)",
     "F.pad(x, (0, (k - x.shape[1]) % (k // 2))); unfold(1, k, k // 2)"},
    {RULE_DROPPED_EDGE, true, FREE, "[S]", "unfold(0, k, 4)",
     "F.pad(x, (0, max(k - x.shape[0], (k - x.shape[0]) % 4))); unfold(0, k, 4)"},
    {RULE_DROPPED_EDGE, true, FREE, "[T, 2]", "t().unfold(dimension=1, size=k, step=4)",
     "t().window(dim=1, size=k, step=4, edge='pad')"},
    {RULE_DROPPED_EDGE, true, "", "[10]", "unfold(0, 3, 3); reshape(9)",
     "F.pad(x, (0, 2)); unfold(0, 3, 3); reshape(12)"},
    {RULE_DROPPED_EDGE, true, "", "[10]", "unfold(0, 3, 3); reshape_as(input[:9])", ""},
    {RULE_DROPPED_EDGE, true, "", "[2, 34, 16]",
     "unfold(1, 8, 8); unfold(2, 8, 8); reshape(2, 8, -1); view(2, 4, 2, 64)",
     "F.pad(x, (0, 0, 0, 6)); unfold(1, 8, 8); unfold(2, 8, 8); reshape(2, 10, -1); view(2, 5, 2, "
     "64)"},
    {RULE_DROPPED_EDGE, true, "", "[1, 1, 9, 13]", "F.unfold(x, 4, stride=4); view(16, 2, 3)",
     "F.pad(x, (0, 3, 0, 3)); F.unfold(x, 4, stride=4); view(16, 3, 4)"},
    {RULE_DROPPED_EDGE, true, FREE, "[2, T]", "unfold(1, k, k); reshape(2 * (T // k), k)",
     "F.pad(x, (0, (k - x.shape[1]) % k)); unfold(1, k, k); reshape(-1, k)"},
    {RULE_DROPPED_EDGE, true, "", "[2, 10]", "unfold(1, 3, 3); reshape(2 * x.size(1), 3)",
     "F.pad(x, (0, 2)); unfold(1, 3, 3); reshape(2 * x.size(1), 3)"},
    /* Padded, this would still run, with the windows scrambled. */
    {RULE_DROPPED_EDGE, true, "params: {n: 3}", "[2, 20]", "unfold(1, 6, 6); reshape(2, n, -1)",
     ""},
    {RULE_DROPPED_EDGE, true, "", "[30, 30]",
     "F.pad(x, (0, 0, 1, 1)); unfold(0, 8, 8); unfold(1, 8, 8)",
     "F.pad(x, (0, 2, 1, 1)); unfold(0, 8, 8); unfold(1, 8, 8)"},
    {RULE_DROPPED_EDGE, true, "", "[1, 30, 30]",
     "F.pad(x, (0, 0, 1, 1), 'reflect'); unfold(2, 8, 8)",
     "F.pad(x, (0, 0, 1, 1), 'reflect'); F.pad(x, (0, 2)); unfold(2, 8, 8)"},
    {RULE_DROPPED_EDGE, true, "", "[30]", "F.pad(x, (1, 0)); unfold(0, 8, 8)",
     "F.pad(x, (1, 0)); F.pad(x, (0, 1)); unfold(0, 8, 8)"},
    {RULE_WINDOW_TOO_LARGE, true, "", "[5, 2], library: numpy",
     "np.pad(x, ((0, 0), (1, 1))); sliding_window_view(x, 8, 0)",
     "np.pad(x, ((0, 3), (1, 1))); sliding_window_view(x, 8, 0)"},
    {RULE_SCRAMBLED_AXES, true, "", "[2, 5, 3]", "view(size=(2, 3, 5))",
     "transpose(1, 2); reshape(shape=(2, 3, 5))"},
    {RULE_DROPPED_EDGE, true, "expect: {shape: [3, 3]}", "[10]", "unfold(0, 3, 3)", ""},
    {RULE_WINDOW_TOO_LARGE, true, "", "[1, 40, 30]", "unfold(2, 45, 3)",
     "F.pad(x, (0, 15)); unfold(2, 45, 3)"},
    {RULE_WINDOW_TOO_LARGE, true, "", "[5, 6]", "unfold(0, 8, 8); unfold(1, 8, 8)",
     "F.pad(x, (0, 2, 0, 3)); unfold(0, 8, 8); unfold(1, 8, 8)"},
    {RULE_WINDOW_TOO_LARGE, true, "", "[5, 2], library: numpy", "sliding_window_view(x, 8, 0)",
     "np.pad(x, ((0, 3), (0, 0))); sliding_window_view(x, 8, 0)"},
    {RULE_WINDOW_TOO_LARGE, true, "", "[5]", "unfold(0, 8, 8); permute(0)", ""},
    {RULE_SCRAMBLED_AXES, true, "", IMAGE, "F.unfold(x, 8, stride=8); view(-1, 3, 8, 8)",
     "F.unfold(x, 8, stride=8); transpose(1, 2); reshape(-1, 3, 8, 8)"},
    {RULE_SCRAMBLED_AXES, true, "", "[2, 196, 768]", "reshape(2, 768, 14, 14)",
     "transpose(1, 2); reshape(2, 768, 14, 14)"},
    {RULE_SCRAMBLED_AXES, true, "", "[2, 8, 100, 64]", "reshape(2, 100, 512)",
     "transpose(1, 2); reshape(2, 100, 512)"},
    {RULE_SCRAMBLED_AXES, true, "", IMAGE, "reshape(-1, 3, 8, 8)", ""},
    {RULE_GAP, true, "", "[13]", "unfold(0, 3, 5)", "unfold(0, 3, 3)"},
    {RULE_GAP, true, FREE, "[T]", "unfold(0, k, s)", "unfold(0, k, min(s, k))"},
    {RULE_GAP, true, "", "[1, 1, 14, 14]", "F.unfold(x, (2, 4), stride=(4, 2))",
     "F.unfold(x, (2, 4), stride=2)"},
    {RULE_GAP, true, "", "[41]", "window(0, 3, 2, dilation=2)", "window(0, 3, 1, dilation=2)"},
    {RULE_TRANSPOSED_WINDOW, true, "", IMAGE, "unfold(-1, 8, 4); unfold(-3, 4, 4)",
     "unfold(2, 4, 4); unfold(3, 8, 4)"},
    {RULE_TRANSPOSED_WINDOW, true, "", IMAGE, "x.unfold(3, 8, 8).unfold(2, 8, 8)",
     "x.unfold(2, 8, 8).unfold(3, 8, 8)"},
    {RULE_TRANSPOSED_WINDOW, true, "", IMAGE, "window(3, 8); window(2, 8); flatten(4)",
     "window(3, 8); window(2, 8); transpose(4, 5); flatten(4)"},
    {RULE_TRANSPOSED_WINDOW, true, "", IMAGE, PATCHES "permute(0, 2, 3, 1, 5, 4)",
     PATCHES "permute(0, 2, 3, 1, 4, 5)"},
    {RULE_TRANSPOSED_WINDOW, true, "", "[8, 8]", "x.window(1, 4).window(0, 4).clone()",
     "x.window(1, 4).window(0, 4).transpose(2, 3).clone()"},
    {RULE_WINDOW_OF_WINDOW, true, "", IMAGE, "unfold(-2, 8, 8); unfold(-1, 8, 8)",
     "unfold(-2, 8, 8); unfold(3, 8, 8)"},
    {RULE_WINDOW_OF_WINDOW, true, "", IMAGE, "window(-1, 8); window(dim=-1, size=8)",
     "window(-1, 8); window(dim=2, size=8)"},
    {RULE_WINDOW_OF_WINDOW, true, "", "[64]", "unfold(0, 8, 8); unfold(1, 4, 4)", ""},
    {RULE_SCRAMBLED_AXES, true, "", IMAGE, PATCHES "reshape(2, -1, 192)",
     PATCHES "permute(0, 2, 3, 1, 4, 5); reshape(2, -1, 192)"},
    {RULE_SCRAMBLED_AXES, true, "", IMAGE, PATCHES "reshape(-1, x.size(1), 8, 8)",
     PATCHES "x.permute(0, 2, 3, 1, 4, 5).reshape(-1, x.size(1), 8, 8)"},
    {RULE_SCRAMBLED_AXES, true, "", IMAGE, PATCHES "reshape_as(input)",
     PATCHES "transpose(3, 4); reshape_as(input)"},
    {RULE_SCRAMBLED_AXES, true, "", "[3, 32, 32]",
     "x.unfold(1, 8, 8); x.unfold(2, 8, 8); x.reshape(-1, 3, 8, 8)",
     "x.unfold(1, 8, 8); x.unfold(2, 8, 8); x.permute(1, 2, 0, 3, 4); x.reshape(-1, 3, 8, 8)"},
    {RULE_SCRAMBLED_AXES, true, "", "[2, 56, 56, 5]", "view(2, 8, 7, 8, 7, 5); view(-1, 7, 7, 5)",
     "view(2, 8, 7, 8, 7, 5); transpose(2, 3); reshape(-1, 7, 7, 5)"},
    {RULE_SCRAMBLED_AXES, true, "", IMAGE, "F.unfold(x, 8, stride=8); view(2, 16, 192)",
     "F.unfold(x, 8, stride=8); transpose(1, 2); reshape(2, 16, 192)"},
    {RULE_SCRAMBLED_AXES, true, "", IMAGE, "torch.reshape(x + 1, (2, 32, 32, 3))",
     "torch.reshape((x + 1).permute(0, 2, 3, 1), (2, 32, 32, 3))"},
    {RULE_SCRAMBLED_AXES, true, "", "[6, 4]", "flatten(); reshape(shape=(4, 6))",
     "flatten(); reshape(shape=(6, 4))"},
    {RULE_SCRAMBLED_AXES, true, "", "[1, 36, 48, 384]", "view(1, 4, 9, 4, 9, -1)", ""},
    {RULE_VIEW_FAILS, false, "", "[4, 6]", "t(); view(size=(24,))", "t(); reshape(shape=(24,))"},
    {RULE_VIEW_FAILS, false, "", "[4, 6]", "t(); view(24); view(4, 6); t(); view_as(input)",
     "t(); reshape(24); view(4, 6); t(); reshape_as(input)"},
    {RULE_VIEW_FAILS, true, "", "[4, 6]", "t(); view(-1); zero_()", "t(); reshape(-1); zero_()"},
    {RULE_STORAGE_RETAINED, false, "", "[8, 8]", "x[0]; torch.save(x)",
     "x[0]; clone(); torch.save(x)"},
    {RULE_STORAGE_RETAINED, false, "", "[8, 8]", "torch.save(x[0], 'row.pt')",
     "torch.save(x[0].clone(), 'row.pt')"},
    {RULE_STORAGE_RETAINED, true, "", "[8, 8]", "x[0]; torch.save(x); add_(1)",
     "x[0]; clone(); torch.save(x); add_(1)"},
    {RULE_REDUNDANT_COPY, false, "", "[4, 6]", "contiguous; t()", "t()"},
    {RULE_REDUNDANT_COPY, false, "", "[4, 6]", "x.contiguous().t()", "x.t()"},
    {RULE_REDUNDANT_COPY, false, FREE, "[4, S]", "t(); contiguous()", ""},
    {RULE_REDUNDANT_COPY, true, "", "[2, 3, 4]",
     "transpose(0, 1); contiguous(); transpose(1, 2); contiguous(); zero_()",
     "transpose(0, 1); transpose(1, 2); contiguous(); zero_()"},
    {RULE_REDUNDANT_COPY, false, "", "[2, 3, 4]",
     "transpose(0, 1); contiguous(); transpose(1, 2); contiguous()",
     "transpose(0, 1); transpose(1, 2); contiguous()"},
    {RULE_REDUNDANT_COPY, false, "", "[4, 6], library: numpy", "np.ascontiguousarray(x[1:]).T",
     "x[1:].T"},
    {RULE_DROPPED_EDGE, true, FREE, "[1, 1, T, 30]", "F.unfold(x, 2 * k, padding=1, stride=4)",
     "F.pad(x, (0, (14 - x.shape[3]) % 4, 0, (14 - x.shape[2]) % 4)); F.unfold(x, 2 * k, "
     "padding=1, stride=4)"},

    {RULE_DROPPED_EDGE, true, "", "[40]", "unfold(0, 4, 4); unfold(0, 3, 3)",
     "unfold(0, 4, 4); F.pad(x, (0, 0, 0, 2)); unfold(0, 3, 3)"},
    {RULE_DROPPED_EDGE, true, "", "[10]", "unfold(*(0, 3, 3))",
     "F.pad(x, (0, 2)); unfold(*(0, 3, 3))"},
    {RULE_WINDOW_TOO_LARGE, true, FREE, "[S]", "unfold(0, k, 1)",
     "F.pad(x, (0, max(k - x.shape[0], 0))); unfold(0, k, 1)"},
    {RULE_WINDOW_TOO_LARGE, true, "", "[1, 1, 1, 1, 1]",
     "unfold(0, 2, 2); unfold(1, 2, 2); unfold(2, 2, 2); unfold(3, 2, 2); unfold(4, 2, 2)", ""},
    {RULE_GAP, true, "", "[1, 1, 14, 14]", "F.unfold(x, (2, 4), stride=5)",
     "F.unfold(x, (2, 4), stride=(2, 4))"},
    {RULE_GAP, true, "", "[61]", "window(0, 4, 6, 2)", "window(0, 4, 1, 2)"},
    {RULE_GAP, true, "", "[13]", "unfold(*(0, 3, 5))", ""},
    {RULE_TRANSPOSED_WINDOW, true, "", "[8, 8]", "unfold(*(1, 4, 4)); unfold(0, 4, 4)",
     "unfold(*(1, 4, 4)); unfold(0, 4, 4); transpose(2, 3)"},
    {RULE_TRANSPOSED_WINDOW, true, "", "[8, 8]",
     "unfold(0, 4, 4); unfold(1, 4, 4); permute(*[0, 1], 3, 2)",
     "unfold(0, 4, 4); unfold(1, 4, 4); permute(*[0, 1], 3, 2); transpose(2, 3)"},
    {RULE_TRANSPOSED_WINDOW, true, "", "[8, 8], library: numpy",
     "sliding_window_view(x, (3, 3), (1, 0))",
     "sliding_window_view(x, (3, 3), (1, 0)); swapaxes(2, 3)"},
    {RULE_TRANSPOSED_WINDOW, true, "", "[16, 16]",
     "view(2, 8, 2, 8); torch.einsum('hpwq->hwqp', x)",
     "view(2, 8, 2, 8); torch.einsum('hpwq->hwqp', x); transpose(2, 3)"},
    {RULE_WINDOW_OF_WINDOW, true, "", "[8, 8]", "unfold(0, 4, 4); sliding_window_view(x, 2, -1)",
     ""},
    {RULE_SCRAMBLED_AXES, true, "", "[6, 4]", "flatten(); view([4, 6])", "flatten(); view([6, 4])"},
    {RULE_SCRAMBLED_AXES, true, "", "[6, 4]", "flatten(); unflatten(0, (4, 6))",
     "flatten(); unflatten(0, (6, 4))"},
    {RULE_VIEW_FAILS, false, "", "[4, 6]", "t(); view(24); unfold(0, 99, 1)", ""},
    {RULE_NON_CONTIGUOUS, false, "", "[4, 6]", "t()", ""},
};

static void fixes_change_the_steps(void **state) {
    size_t wrong = 0;
    for (const StepsCase *c = STEPS; c < STEPS + COUNT_OF(STEPS); c++) {
        const Fix *fix =
            fix_of(layout_from(*state, short_spec(*state, c->head, c->input, c->steps)), c->rule);
        const char *steps = steps_text(*state, fix);
        if (!str_equal(steps, c->fixed) || (fix && (fix->unsafe != c->unsafe || !fix->writable))) {
            print_error("%s becomes `%s`, %s\n", c->steps, steps,
                        fix && fix->unsafe ? "unsafe" : "safe");
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

typedef struct {
    RuleId rule;
    const char *before, *after; /* the lines that follow the input's */
} TextCase;

#define INPUT "input: {shape: [4, 10]}\n"

static const TextCase TEXTS[] = {
    {RULE_DROPPED_EDGE, "steps:\n  - x * 2  # first\n\n  # windows\n  - unfold(1, 3, 3)  # last\n",
     "steps:\n  - x * 2  # first\n\n  - F.pad(x, (0, 2))\n  # windows\n  - unfold(1, 3, 3)  # "
     "last\n"},
    {RULE_DROPPED_EDGE, "steps:\r\n- unfold(1, 3, 3)",
     "steps:\r\n- F.pad(x, (0, 2))\r\n- unfold(1, 3, 3)"},
    {RULE_DROPPED_EDGE, "steps: ['unfold(1, 3, 3)']  # one\n",
     "steps: ['F.pad(x, (0, 2))', 'unfold(1, 3, 3)']  # one\n"},
    {RULE_DROPPED_EDGE, "steps: unfold(1, 3, 3)\n", "steps: F.pad(x, (0, 2)).unfold(1, 3, 3)\n"},
    {RULE_DROPPED_EDGE, "steps: [{unfold: [1, 3, 3]}]\n",
     "steps: [\"F.pad(x, (0, 2))\", {unfold: [1, 3, 3]}]\n"},
    {RULE_DROPPED_EDGE, "steps:\n  - allow:\n      - non-contiguous\n    unfold: [1, 3, 3]\n",
     "steps:\n  - F.pad(x, (0, 2))\n  - allow:\n      - non-contiguous\n    unfold: [1, 3, 3]\n"},
    {RULE_DROPPED_EDGE, "steps:\n  - 'window(1, 3, 3)'\n",
     "steps:\n  - 'window(1, 3, 3, edge=''pad'')'\n"},
    {RULE_DROPPED_EDGE, "steps:\n  - window: {dim: 1, size: 3, step: 3}  # kept\n",
     "steps:\n  - \"window(dim=1, size=3, step=3, edge='pad')\"  # kept\n"},
    {RULE_DROPPED_EDGE, "steps:\n  - window: [1, 3, 3]\n    allow: [non-contiguous]\n",
     "steps:\n  - step: \"window(1, 3, 3, edge='pad')\"\n    allow: [non-contiguous]\n"},
    {RULE_DROPPED_EDGE,
     "steps:\n  - window:\n      dim: 1  # a comment that a rewrite would lose\n      size: 3\n    "
     "  step: 3\n",
     "steps:\n  - F.pad(x, (0, 2))\n  - window:\n      dim: 1  # a comment that a rewrite would "
     "lose\n      size: 3\n      step: 3\n"},
    {RULE_DROPPED_EDGE,
     "steps: |\r\n  y = x * 2  # scaled\r\n  return (y\r\n    .unfold(1, 3, 3))\r\n",
     "steps: |\r\n  y = x * 2  # scaled\r\n  return (F.pad(y, (0, 2))\r\n    .unfold(1, 3, "
     "3))\r\n"},
    {RULE_DROPPED_EDGE, "steps: |\n  n = 2\n  x = x.unfold(1, 6, 3).reshape(4, n, -1)\n", ""},
    {RULE_GAP, "steps:\n  - unfold:\n      dimension: 1\n      size: 2  # small\n      step: 4\n",
     "steps:\n  - unfold:\n      dimension: 1\n      size: 2  # small\n      step: 2\n"},
    {RULE_VIEW_FAILS, "steps:\n  - t\n  - view: [40]\n", "steps:\n  - t\n  - reshape: [40]\n"},
    {RULE_VIEW_FAILS, "steps:\n  - x = x.t().view(40)\n---\n" INPUT,
     "steps:\n  - x = x.t().reshape(40)\n---\n" INPUT},
    {RULE_VIEW_FAILS, "steps:\r\n  - x.t().view(40)\r\n  # é\r\n  - x.view(4, 10).t().view(40)\r\n",
     "steps:\r\n  - x.t().reshape(40)\r\n  # é\r\n  - x.view(4, 10).t().reshape(40)\r\n"},
    {RULE_TRANSPOSED_WINDOW,
     "steps:\n  - window(1, 2)\n  - step: window(0, 2)\n    allow: [non-contiguous]\n\nbudget: 1 "
     "GiB\n",
     "steps:\n  - window(1, 2)\n  - step: window(0, 2)\n    allow: [non-contiguous]\n  - "
     "transpose(2, 3)\n\nbudget: 1 GiB\n"},
    {RULE_TRANSPOSED_WINDOW, "steps: [\"window(1, 2)\", \"window(0, 2)\"]",
     "steps: [\"window(1, 2)\", \"window(0, 2)\", \"transpose(2, 3)\"]"},
    {RULE_REDUNDANT_COPY, "steps:\n  - contiguous()\n  - t()\n", "steps:\n  - t()\n"},
    {RULE_REDUNDANT_COPY, "steps:\n  - contiguous()  # why\n  - t()\n",
     "steps:\n  # why\n  - t()\n"},
    {RULE_REDUNDANT_COPY, "steps: [contiguous, t]\n", "steps: [t]\n"},
    {RULE_REDUNDANT_COPY, "steps: [flatten, contiguous]\n", "steps: [flatten]\n"},
    {RULE_UNUSED_ALLOW, "allow: [gap, row-spill]\nsteps: [flatten]\n",
     "allow: [row-spill]\nsteps: [flatten]\n"},
    {RULE_DROPPED_EDGE, "steps:\n  - step: 'x[:2].unfold(1, 3, 3)'\n",
     "steps:\n  - step: 'F.pad(x[:2], (0, 2)).unfold(1, 3, 3)'\n"},
    {RULE_DROPPED_EDGE, "steps: [{window: [1, 3, 3]}]\n",
     "steps: [\"window(1, 3, 3, edge='pad')\"]\n"},
    {RULE_DROPPED_EDGE, "steps:\n  - &cut unfold(1, 3, 3)\n",
     "steps:\n  - F.pad(x, (0, 2))\n  - &cut unfold(1, 3, 3)\n"},
    {RULE_DROPPED_EDGE, "steps: \"y = x * 2\\nreturn y.window(1, 3, 3)\"\n",
     "steps: \"y = x * 2\\nreturn y.window(1, 3, 3, edge='pad')\"\n"},
    {RULE_TRANSPOSED_WINDOW, "steps:\r\n  - window(1, 2)\r\n  - window(0, 2)",
     "steps:\r\n  - window(1, 2)\r\n  - window(0, 2)\r\n  - transpose(2, 3)"},
    {RULE_REDUNDANT_COPY, "steps:\n  - contiguous()\n", "steps:\n  - x\n"},
    {RULE_UNUSED_ALLOW, "steps: |\n  # mullion: allow gap, non-contiguous\n  x = x.t()\n",
     "steps: |\n  # mullion: allow non-contiguous\n  x = x.t()\n"},
    {RULE_UNUSED_ALLOW, "steps: [{step: flatten, allow: gap\n  }]\n",
     "steps: [{step: flatten, allow: \n  }]\n"},
    {RULE_UNUSED_ALLOW, "allow: [gap]\nsteps: [flatten]\n", "steps: [flatten]\n"},
    {RULE_UNUSED_ALLOW, "allow: [gap, non-contiguous]  # a, b\nsteps: [t]\n",
     "allow: [non-contiguous]  # a, b\nsteps: [t]\n"},
    {RULE_UNUSED_ALLOW, "allow:\n  - non-contiguous\n  - gap\nsteps: [t]\n",
     "allow:\n  - non-contiguous\nsteps: [t]\n"},
    {RULE_UNUSED_ALLOW, "steps:\n  - step: flatten\n    allow: gap\n",
     "steps:\n  - step: flatten\n"},
    {RULE_UNUSED_ALLOW, "steps: [{step: flatten, allow: [gap]}]\n",
     "steps: [{step: flatten, allow: []}]\n"},
    {RULE_UNUSED_ALLOW, "steps: |\n  x = x.flatten()  # mullion: allow gap\n",
     "steps: |\n  x = x.flatten()\n"},
    {RULE_UNUSED_ALLOW, "steps: |\n  x = x.t()  # mullion: allow non-contiguous, gap\n",
     "steps: |\n  x = x.t()  # mullion: allow non-contiguous\n"},
    {RULE_UNUSED_ALLOW, "steps: |\n  x = x.flip(1)  # camera is mirrored # mullion: allow gap\n",
     "steps: |\n  x = x.flip(1)  # camera is mirrored\n"},
    {RULE_UNUSED_ALLOW, "steps: |\n  x = x.flip(1)  # mullion: allow gap (left, then right)\n",
     "steps: |\n  x = x.flip(1)  # (left, then right)\n"},
    {RULE_UNUSED_ALLOW, "steps: |\n  x = x.flip(1)  #mullion:allow gap  # noqa: E501\n",
     "steps: |\n  x = x.flip(1)  # noqa: E501\n"},
    {RULE_UNUSED_ALLOW, "steps: |\r\n  # mullion: allow gap\r\n  x = x.flip(len('#'))\r\n",
     "steps: |\r\n  x = x.flip(len('#'))\r\n"},
    {RULE_UNUSED_ALLOW, "steps: |\n  x = x.flip(len('#'))  # mullion: allow gap\n",
     "steps: |\n  x = x.flip(len('#'))\n"},
    {RULE_UNUSED_ALLOW, "steps: \"x = x.flip(1)  # mullion: allow gap\\nx = x * 2\"\n",
     "steps: \"x = x.flip(1)  # \\nx = x * 2\"\n"},
    {RULE_REDUNDANT_COPY, "steps: |\n  x = (x  # as given.\n    .contiguous()\n    .flip(1))\n",
     "steps: |\n  x = (x  # as given.\n    \n    .flip(1))\n"},
    {RULE_REDUNDANT_COPY, "steps: |\n  x = x.contiguous(  # why\n  ).flip(1)\n", ""},
    {RULE_DROPPED_EDGE, "steps: |\n  x = ((x + 1)  # shifted.\n    .unfold(1, 3, 3))\n",
     "steps: |\n  x = (F.pad((x + 1), (0, 2))  # shifted.\n    .unfold(1, 3, 3))\n"},
    {RULE_DROPPED_EDGE, "steps: |\n  y = x.unfold(1, 3, 3).reshape(4, 9)\n  x = x.flip(0)\n",
     "steps: |\n  y = F.pad(x, (0, 2)).unfold(1, 3, 3).reshape(4, 12)\n  x = x.flip(0)\n"},
    {RULE_DISCARDED_RESULT, "steps: |\n  ys = [x]\n  ys[0].flatten()\n  return ys[0]\n", ""},
    {RULE_DISCARDED_RESULT, "steps: |\n  x.flatten()\n  return x\n",
     "steps: |\n  x = x.flatten()\n  return x\n"},
    {RULE_DISCARDED_RESULT, "steps: |\n  x = x.t()\n  y = (x * 2).flatten()\n",
     "steps: |\n  x = x.t()\n  return (x * 2).flatten()\n"},
    {RULE_DISCARDED_RESULT, "steps: |\n  torch.flatten(x)\n  return x\n",
     "steps: |\n  x = torch.flatten(x)\n  return x\n"},
};

static void edits_keep_the_rest_of_the_file(void **state) {
    size_t wrong = 0;
    for (const TextCase *c = TEXTS; c < TEXTS + COUNT_OF(TEXTS); c++) {
        const Fix *fix =
            fix_of(layout_from(*state, str_format(*state, INPUT "%s", c->before)), c->rule);
        const char *text = fixed_text(*state, fix);
        if (!str_equal(fix ? text + strlen(INPUT) : text, c->after)) {
            print_error("%s\nbecomes\n%s\n", c->before, text);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void python_is_fixed_by_a_formula_that_is_only_shown(void **state) {
    const char *python = "def frames(wave, size, hop):\n    return wave.unfold(-1, size, hop)\n";
    const char *yaml = "python: audio.py\n" INPUT "steps: |\n  y = frames(x, 4, 4)\n  return y\n";
    const Analysis *analysis = try_layout(*state, yaml, python, (AnalysisOptions){0}, &(Error){0});
    const Fix *fix = fix_of(analysis, RULE_DROPPED_EDGE);
    assert_non_null(fix);
    assert_false(fix->writable);
    assert_string_equal(
        fixed_text(*state, fix),
        "import torch\ndef frames(wave, size, hop):\n    return torch.nn.functional.pad(wave, (0, "
        "(size - wave.shape[1]) % hop)).unfold(-1, size, hop)\n");
    assert_string_equal(steps_text(*state, fix), "y = frames(x, 4, 4); return y");
}

static void python_is_fixed_in_its_own_file_however_many_steps_raise(void **state) {
    const char *python =
        "def twice(x):\n    x = x.t().view(40)\n    return x.view(4, 10).t().view(40)\n";
    const char *yaml = "python: model.py\n" INPUT "steps: [twice(x)]\n";
    const Fix *fix = fix_of(try_layout(*state, yaml, python, (AnalysisOptions){0}, &(Error){0}),
                            RULE_VIEW_FAILS);
    assert_string_equal(
        fixed_text(*state, fix),
        "def twice(x):\n    x = x.t().reshape(40)\n    return x.view(4, 10).t().reshape(40)\n");
}

static void a_formula_does_not_run_the_users_code_twice(void **state) {
    const char *python = "def f(x):\n    return x.add_(1).unfold(1, 4, 4)\n";
    const char *yaml = "python: m.py\n" INPUT "steps: [f(x)]\n";
    const Analysis *analysis = try_layout(*state, yaml, python, (AnalysisOptions){0}, &(Error){0});
    assert_null(fix_of(analysis, RULE_DROPPED_EDGE));
}

static void a_trial_that_runs_out_of_memory_only_loses_the_fix(void **state) {
    Text python = {.arena = *state};
    for (int i = 0; i < 5000; i++) {
        text_add(&python, "def f(x): return x.t().view(-1)\n");
    }
    Arena *arena = arena_child(*state);
    const Analysis *analysis = try_layout(arena, "python: m.py\n" INPUT "steps: [f(x)]\n",
                                          text_string(&python), (AnalysisOptions){0}, &(Error){0});
    assert_non_null(fix_of(analysis, RULE_VIEW_FAILS));
    arena_set_limit(arena, arena_bytes_held(arena) + (1 << 20));
    assert_null(fix_of(analysis, RULE_VIEW_FAILS));
}

static void quoting_keeps_any_text(void **state) {
    assert_string_equal(yaml_escaped(*state, "a'\"\\\n", '"'), "a'\\\"\\\\\\n");
    assert_string_equal(yaml_escaped(*state, "a'\"", '\''), "a''\"");
}

static void a_size_that_is_set_still_gets_a_formula(void **state) {
    Setting setting = {"T", 21};
    AnalysisOptions options = {.settings = &setting, .setting_count = 1};
    const char *yaml = short_spec(*state, FREE, "[T]", "unfold(0, k, 4)");
    const Fix *fix =
        fix_of(try_layout(*state, yaml, NULL, options, &(Error){0}), RULE_DROPPED_EDGE);
    assert_contains(steps_text(*state, fix), "(k - x.shape[0]) % 4");
}

static void only_the_first_findings_get_fixes(void **state) {
    Text steps = {.arena = *state};
    for (int i = 0; i <= MAX_FIXED_FINDINGS; i++) {
        text_add(&steps, "contiguous(); ");
    }
    const Analysis *analysis =
        layout_from(*state, short_spec(*state, "", "[4]", text_string(&steps)));
    assert_non_null(fix_for(analysis, &analysis->findings.items[MAX_FIXED_FINDINGS - 1]));
    assert_null(fix_for(analysis, &analysis->findings.items[MAX_FIXED_FINDINGS]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(fixes_change_the_steps),
        ARENA_TEST(edits_keep_the_rest_of_the_file),
        ARENA_TEST(python_is_fixed_by_a_formula_that_is_only_shown),
        ARENA_TEST(python_is_fixed_in_its_own_file_however_many_steps_raise),
        ARENA_TEST(a_formula_does_not_run_the_users_code_twice),
        ARENA_TEST(a_trial_that_runs_out_of_memory_only_loses_the_fix),
        ARENA_TEST(quoting_keeps_any_text),
        ARENA_TEST(a_size_that_is_set_still_gets_a_formula),
        ARENA_TEST(only_the_first_findings_get_fixes),
    };
    return cmocka_run_group_tests_name("fixes", tests, NULL, NULL);
}
