#include "tests/support/ops_cases.h"

#include <string.h>

#include "analyzer/sym/print.h"

const char *step_spec(Arena *arena, const char *params, const char *input, const char *step) {
    return str_format(arena, "params: {%s}\ninput: {shape: %s}\nsteps:\n  - \"%s\"\n", params,
                      input, step);
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static const char *outcome_of(Arena *arena, const char *spec) {
    static const char *const EFFECTS[] = {"input", "view", "copy", "same"};
    Error error = {0};
    const Analysis *analysis = try_layout(arena, spec, "", (AnalysisOptions){0}, &error);
    if (!analysis) {
        return str_format(arena, "refused: %s | %s", error.message, or_empty(error.help));
    }
    const Raise *raised = analysis->parts.items[0].trace->raised;
    if (raised) {
        return str_format(arena, "%s: %s | %s | %s", rule_get((RuleId)raised->kind)->name,
                          raised->remark.message, or_empty(raised->remark.label),
                          or_empty(raised->remark.help));
    }
    const Step *step = result_of(analysis);
    const Tensor *tensor = &step->tensor;
    return str_format(arena, "%s %s %s strides %s offset %s", EFFECTS[step->effect],
                      dtype_name(tensor->dtype), shape_text(arena, &tensor->shape),
                      sym_list_text(arena, tensor->strides, tensor->shape.rank),
                      sym_text(tensor->offset));
}

void check_step_cases(Arena *arena, const char *params, const StepCase *cases, size_t count) {
    int wrong = 0;
    for (size_t i = 0; i < count; i++) {
        const char *outcome =
            outcome_of(arena, step_spec(arena, params, cases[i].input, cases[i].step));
        if (!strstr(outcome, cases[i].outcome)) {
            print_error("%s on %s\n  gives %s\n  not   %s\n", cases[i].step, cases[i].input,
                        outcome, cases[i].outcome);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}
