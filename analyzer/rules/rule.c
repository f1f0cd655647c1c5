#include "analyzer/rules/rule.h"

#include "analyzer/base/suggest.h"

const Rule *rule_get(RuleId id) {
#define RULE_ADDRESS(NAME) &NAME##_RULE,
    static const Rule *const RULES[] = {FOR_EACH_RULE(RULE_ADDRESS)};
    return RULES[id];
}

bool rule_find(Arena *arena, Word name, RuleId *id, Error *error) {
    for (*id = 0; *id < RULE_COUNT; ++*id) {
        if (str_equal(rule_get(*id)->name, name.text)) {
            return true;
        }
    }
    Suggestion suggestion = {.typed = name.text};
    for (RuleId other = 0; other < RULE_COUNT; other++) {
        suggestion_offer(&suggestion, rule_get(other)->name);
    }
    error_set(error, arena, name.span, "unknown rule `%s`", name.text);
    error->help = suggestion_help(arena, &suggestion);
    return false;
}

bool rule_raises(RuleId id) {
    return id <= RULE_INVALID_STEP;
}

const char *severity_name(Severity severity) {
    static const char *const NAMES[] = {"note", "warning", "error"};
    return NAMES[severity];
}
