/* `--help` and the man page, from the tables of commands, options and rules. */
#include <ctype.h>

#include "analyzer/base/version.h"
#include "analyzer/rules/rule.h"
#include "cli/commands/commands.h"
#include "cli/text/prose.h"

#define PURPOSE "check tensor window layouts at every size, and generate C for them"
#define INTRODUCTION                                                                               \
    "Mullion reads tensor code that cuts windows, tiles or patches, from Python or a YAML spec, "  \
    "and reports what can go wrong at any allowed size, without running it."
#define EXIT_STATUSES                                                                              \
    "0 if all is well; 1 for findings at or above --fail-on, or a check that fails; "              \
    "2 for a wrong call, an unusable spec or a failed write."

enum {
    COMMAND_HELP_COLUMN = 15,
    OPTION_HELP_COLUMN = 26
};

static const char *usage_line(Arena *arena, const Command *command) {
    const char *operand = "";
    if (command->operand.name) {
        operand = str_format(arena, command->needs_operand ? " %s%s" : " [%s]%s",
                             command->operand.name, command->takes_many ? "..." : "");
    }
    return str_format(arena, "mullion %s [OPTION...]%s", command->name, operand);
}

static const char *option_spelling(Arena *arena, const Option *option) {
    const char *letter = option->letter ? str_format(arena, "-%c, ", option->letter) : "";
    return str_format(arena, "%s--%s%s%s", letter, option->name, option->value.name ? " " : "",
                      option->value.name ? option->value.name : "");
}

static const char *option_description(Arena *arena, const Option *option) {
    Text text = {.arena = arena};
    text_add(&text, option->help);
    if (option->value.kind == TAKES_CHOICE) {
        text_add_format(&text, ": %s", choices_text(arena, option->value.choices, ", "));
    }
    if (option->default_value) {
        text_add_format(&text, " (default: %s)", option->default_value);
    }
    return text_string(&text);
}

static void add_example(Text *text, HelpExample example) {
    text_add_format(text, "  # %s\n  %s\n", example.purpose, example.command_line);
}

void print_command_help(Run *run, CommandId id) {
    const Command *command = command_get(id);
    Text text = {.arena = run->arena};
    text_add_format(&text, "%s.\n\nUsage: %s\n\n", command->summary,
                    usage_line(run->arena, command));
    add_wrapped(&text, command->details, 0, TERMINAL_COLUMNS);
    text_add(&text, "\nOptions:\n");
    for (OptionId option = 0; option < OPTION_COUNT; option++) {
        if (command_takes(id, option)) {
            text_add_format(&text, "  %s", option_spelling(run->arena, option_get(option)));
            add_wrapped(&text, option_description(run->arena, option_get(option)),
                        OPTION_HELP_COLUMN, TERMINAL_COLUMNS);
        }
    }
    text_add(&text, "\nExamples:\n");
    for (size_t i = 0; i < MAX_EXAMPLES && command->examples[i].purpose; i++) {
        add_example(&text, command->examples[i]);
    }
    console_print(&run->console, text_string(&text));
}

static void print_overall_help(Run *run) {
    Text text = {.arena = run->arena};
    add_wrapped(&text, INTRODUCTION, 0, TERMINAL_COLUMNS);
    text_add(&text, "\nUsage: mullion COMMAND [OPTION...]\n       mullion COMMAND --help\n"
                    "       mullion --version\n\nCommands:\n");
    for (CommandId id = 0; id < COMMAND_COUNT; id++) {
        text_add_format(&text, "  %s", command_get(id)->name);
        add_wrapped(&text, command_get(id)->summary, COMMAND_HELP_COLUMN, TERMINAL_COLUMNS);
    }
    text_add(&text, "\nExamples:\n");
    add_example(&text, command_get(COMMAND_SCAN)->examples[0]);
    add_example(&text, command_get(COMMAND_CHECK)->examples[1]);
    add_example(&text, command_get(COMMAND_INIT)->examples[0]);
    add_example(&text, command_get(COMMAND_CHECK)->examples[0]);
    add_example(&text, command_get(COMMAND_GEN)->examples[0]);
    text_add(&text, "\n");
    add_wrapped(&text, "Exit status: " EXIT_STATUSES, 0, TERMINAL_COLUMNS);
    console_print(&run->console, text_string(&text));
}

void command_help(Run *run) {
    Strings operands = run->arguments.operands;
    if (operands.count == 0) {
        print_overall_help(run);
    } else {
        print_command_help(run, (CommandId)choice_number(command_choices, operands.items[0]));
    }
}

/* A request, then one line of text that roff takes literally. */
static void add_roff(Text *text, const char *request, const char *line) {
    static const char *const GLYPHS[128] = {
        ['-'] = "\\-", ['\\'] = "\\e", ['\''] = "\\(aq", ['`'] = "\\(ga", ['^'] = "\\(ha"};
    text_add_format(text, "%s\\&", request);
    for (; *line; line++) {
        if (isascii(*line) && GLYPHS[(size_t)*line]) {
            text_add(text, GLYPHS[(size_t)*line]);
        } else {
            text_add_char(text, *line);
        }
    }
    text_add(text, "\n");
}

static void add_roff_item(Text *text, const char *term, const char *description) {
    add_roff(text, ".TP\n.B ", term);
    add_roff(text, "", description);
}

static void add_roff_command(Text *text, CommandId id) {
    const Command *command = command_get(id);
    add_roff(text, ".SS ", usage_line(text->arena, command));
    add_roff(text, "", str_format(text->arena, "%s. %s", command->summary, command->details));
    for (size_t i = 0; i < MAX_EXAMPLES && command->examples[i].purpose; i++) {
        add_roff_item(text, command->examples[i].command_line, command->examples[i].purpose);
    }
}

static void add_roff_option(Text *text, OptionId option) {
    Arena *arena = text->arena;
    Text commands = {.arena = arena};
    for (CommandId id = 0; id < COMMAND_COUNT; id++) {
        if (command_takes(id, option)) {
            text_add_format(&commands, "%s%s", commands.length ? ", " : "", command_get(id)->name);
        }
    }
    add_roff_item(text, option_spelling(arena, option_get(option)),
                  str_format(arena, "%s. For %s.", option_description(arena, option_get(option)),
                             text_string(&commands)));
}

void command_man(Run *run) {
    Text text = {.arena = run->arena};
    text_add(&text, ".TH MULLION 1 \"\" \"Mullion " MULLION_VERSION "\" \"User Commands\"\n.nh\n"
                    ".ad l\n.SH NAME\nmullion \\- " PURPOSE "\n");
    add_roff(&text, ".SH SYNOPSIS\n.B mullion\n", "COMMAND [OPTION...]");
    add_roff(&text, ".br\n.B mullion\n", "--version");
    add_roff(&text, ".SH DESCRIPTION\n", INTRODUCTION);
    text_add(&text, ".SH COMMANDS\n");
    for (CommandId id = 0; id < COMMAND_COUNT; id++) {
        add_roff_command(&text, id);
    }
    text_add(&text, ".SH OPTIONS\n");
    for (OptionId option = 0; option < OPTION_COUNT; option++) {
        add_roff_option(&text, option);
    }
    text_add(&text, ".SH RULES\n");
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        add_roff_item(&text, rule_get(id)->name, rule_get(id)->summary);
    }
    add_roff(&text, ".SH EXIT STATUS\n", EXIT_STATUSES);
    text_add(&text, ".SH ENVIRONMENT\n");
    add_roff_item(&text, "NO_COLOR", "Turns colour off, unless --color always is given.");
    add_roff_item(&text, "CC, TMPDIR", "The compiler and the scratch folder of bench.");
    text_add(&text, ".SH FILES\n");
    add_roff_item(&text, "mullion.yaml",
                  "Thresholds, severities and exclusions for the specs at and below its folder.");
    console_print_exactly(&run->console, text_string(&text));
}
