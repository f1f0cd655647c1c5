/* `mullion explain`, from the table of rules. */
#include "cli/commands/commands.h"
#include "cli/text/prose.h"
#include "cli/text/style.h"

static const char *grade(const Rule *rule) {
    return rule->by_size ? "by size" : severity_name(rule->severity);
}

static const char *traits_text(Arena *arena, RuleId id) {
    const Rule *rule = rule_get(id);
    Text text = {.arena = arena};
    if (rule->by_size) {
        text_add(&text, "A warning if the step can allocate `large` bytes or more, else a note.");
    } else {
        text_add_format(&text, "%s %s.", rule->severity == SEVERITY_ERROR ? "An" : "A",
                        grade(rule));
    }
    if (rule_raises(id)) {
        text_add(&text, " It means that PyTorch would raise, so it cannot be waived.");
    } else {
        text_add_format(&text, " Waive it with `allow: [%s]`.", rule->name);
    }
    if (rule->best_effort) {
        text_add(&text, " It stays quiet where working code could look the same, so its silence "
                        "is no proof.");
    }
    return text_string(&text);
}

static void add_heading(Text *text, bool colour, const char *heading) {
    text_add(text, "\n");
    add_styled(text, colour, STYLE_BOLD, heading);
    text_add(text, "\n");
}

static void add_rule_text(Text *text, bool colour, RuleId id) {
    const Rule *rule = rule_get(id);
    add_styled(text, colour, severity_style(rule->severity), rule->name);
    text_add_format(text, ": %s\n\n", rule->summary);
    add_wrapped(text, rule->details, 0, TERMINAL_COLUMNS);
    text_add(text, "\n");
    add_wrapped(text, traits_text(text->arena, id), 0, TERMINAL_COLUMNS);
    add_heading(text, colour, "Example:");
    add_indented(text, rule->example, 4);
    add_heading(text, colour, "Usual fixes:");
    add_wrapped(text, rule->remedy, 4, TERMINAL_COLUMNS);
}

static void add_list_text(Text *text) {
    const size_t summary_column = 29;
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        text_add_format(text, "%-19s %s", rule_get(id)->name, grade(rule_get(id)));
        add_wrapped(text, rule_get(id)->summary, summary_column, MARKDOWN_COLUMNS);
    }
    text_add(text, "\n`mullion explain RULE` gives an example and the usual fixes.\n");
}

static void add_rule_markdown(Text *text, RuleId id) {
    const Rule *rule = rule_get(id);
    text_add_format(text, "## %s\n\n", rule->name);
    add_wrapped(text, rule->details, 0, MARKDOWN_COLUMNS);
    text_add(text, "\n```yaml\n");
    add_indented(text, rule->example, 0);
    text_add(text, "```\n\n");
    add_wrapped(text, rule->remedy, 0, MARKDOWN_COLUMNS);
    text_add(text, "\n");
    add_wrapped(text, traits_text(text->arena, id), 0, MARKDOWN_COLUMNS);
}

static void add_page_markdown(Text *text) {
    text_add(text, "# Rules\n\n");
    add_wrapped(text,
                "There is at most one finding for each rule and step. Step 0 is the input. With "
                "free parameters a finding is `always`, `sometimes` (with sizes that show it) or "
                "`unknown` (neither shown nor ruled out), and all count at the rule's severity. "
                "What is not reported cannot happen at any allowed size, unless the rule says "
                "otherwise below. `mullion explain RULE` prints the same text.",
                0, MARKDOWN_COLUMNS);
    text_add(text, "\n| Rule | Severity | Meaning |\n|---|---|---|\n");
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        const Rule *rule = rule_get(id);
        text_add_format(text, "| [`%s`](#%s) | %s | %s |\n", rule->name, rule->name, grade(rule),
                        rule->summary);
    }
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        text_add(text, "\n");
        add_rule_markdown(text, id);
    }
}

void command_explain(Run *run) {
    Strings operands = run->arguments.operands;
    bool markdown = str_equal(option_value(&run->arguments, OPTION_EXPLAIN_FORMAT), "markdown");
    Text text = {.arena = run->arena};
    if (operands.count == 0) {
        (markdown ? add_page_markdown : add_list_text)(&text);
    } else if (markdown) {
        add_rule_markdown(&text, (RuleId)choice_number(rule_choices, operands.items[0]));
    } else {
        add_rule_text(&text, run->console.out_colour,
                      (RuleId)choice_number(rule_choices, operands.items[0]));
    }
    console_print(&run->console, text_string(&text));
}
