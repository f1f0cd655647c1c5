#include "tests/support/short_spec.h"

#include <string.h>

const char *short_spec(Arena *arena, const char *head, const char *input, const char *steps) {
    Text text = {.arena = arena};
    text_add_format(&text, "%s\ninput: {shape: %s}\nsteps:\n", head, input);
    while (*steps) {
        size_t length = strcspn(steps, ";");
        text_add_format(&text, "  - \"%.*s\"\n", (int)length, steps);
        steps += length + strspn(steps + length, "; ");
    }
    return text_string(&text);
}

const char *findings_among(const Analysis *analysis, const RuleId *rules, size_t count) {
    Analysis narrowed = *analysis;
    narrowed.findings = (Findings){0};
    for (size_t i = 0; i < analysis->findings.count; i++) {
        for (size_t k = 0; k < count; k++) {
            if (analysis->findings.items[i].rule == rules[k]) {
                VEC_PUSH(analysis->arena, narrowed.findings, analysis->findings.items[i]);
            }
        }
    }
    return findings_text(&narrowed);
}
