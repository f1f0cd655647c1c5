/* `mullion completions`: for bash, zsh and fish, from the tables of commands and options. */
#include "cli/commands/commands.h"
#include "cli/text/escape.h"

static const char *bash_action(Arena *arena, ValueForm form) {
    if (form.choices) {
        return str_format(arena, "words='%s'", choices_text(arena, form.choices, " "));
    }
    if (form.kind == TAKES_FILE) {
        return "paths=-f";
    }
    return form.kind == TAKES_FOLDER ? "paths=-d" : ":";
}

static void add_bash_command(Text *text, CommandId id) {
    Arena *arena = text->arena;
    Text names = {.arena = arena};
    text_add_format(text, "    %s)\n        case $previous in\n", command_get(id)->name);
    for (OptionId i = 0; i < OPTION_COUNT; i++) {
        const Option *option = option_get(i);
        if (!command_takes(id, i)) {
            continue;
        }
        text_add_format(&names, "%s--%s", names.length ? " " : "", option->name);
        if (option->value.kind != TAKES_NONE) {
            text_add_format(text, "        %s--%s) %s ;;\n",
                            option->letter ? str_format(arena, "-%c | ", option->letter) : "",
                            option->name, bash_action(arena, option->value));
        }
    }
    text_add_format(text,
                    "        *) if [[ $current == -* ]]; then words='%s'; else %s; fi ;;\n"
                    "        esac\n        ;;\n",
                    text_string(&names), bash_action(arena, command_get(id)->operand));
}

static void add_bash(Text *text) {
    text_add(text,
             "# Completion for mullion in bash.\n"
             "_mullion() {\n"
             "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
             "    local command=${COMP_WORDS[1]} words='' paths='' line\n"
             "    ((COMP_CWORD == 1)) && command=''\n"
             "    [[ $current == = ]] && current=''\n"
             "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
             "    case $command in\n");
    text_add_format(text, "    '') words='%s --help --version' ;;\n",
                    choices_text(text->arena, command_choices, " "));
    for (CommandId id = 0; id < COMMAND_COUNT; id++) {
        add_bash_command(text, id);
    }
    text_add(text, "    esac\n"
                   "    [[ $paths ]] && compopt -o filenames 2>/dev/null\n"
                   "    COMPREPLY=()\n"
                   "    while IFS= read -r line; do\n"
                   "        COMPREPLY+=(\"$line\")\n"
                   "    done < <(compgen ${paths:+\"$paths\"} -W \"$words\" -- \"$current\")\n"
                   "}\n"
                   "complete -F _mullion mullion\n");
}

static const char *zsh_action(Arena *arena, ValueForm form) {
    if (form.choices) {
        return str_format(arena, form.kind == TAKES_CHOICE ? "(%s)" : "_values -s , rule %s",
                          choices_text(arena, form.choices, " "));
    }
    if (form.kind == TAKES_FILE) {
        return "_files";
    }
    return form.kind == TAKES_FOLDER ? "_files -/" : " ";
}

static void add_zsh_word(Text *text, const char *word) {
    text_add_format(text, " \\\n            %s", escape_shell(text->arena, word));
}

static void add_zsh_option(Text *text, const Option *option) {
    Arena *arena = text->arena;
    bool takes_value = option->value.kind != TAKES_NONE;
    const char *rest = str_format(arena, "[%s]", option->help);
    if (takes_value) {
        rest = str_format(arena, "%s:%s:%s", rest, option->value.name,
                          zsh_action(arena, option->value));
    }
    add_zsh_word(text, str_format(arena, "*--%s%s%s", option->name, takes_value ? "=" : "", rest));
    if (option->letter) {
        add_zsh_word(text,
                     str_format(arena, "*-%c%s%s", option->letter, takes_value ? "+" : "", rest));
    }
}

static void add_zsh_command(Text *text, CommandId id) {
    const Command *command = command_get(id);
    text_add_format(text, "    %s)\n        _arguments", command->name);
    for (OptionId i = 0; i < OPTION_COUNT; i++) {
        if (command_takes(id, i)) {
            add_zsh_option(text, option_get(i));
        }
    }
    if (command->operand.name) {
        add_zsh_word(text,
                     str_format(text->arena, "%s:%s:%s", command->takes_many ? "*" : "",
                                command->operand.name, zsh_action(text->arena, command->operand)));
    }
    text_add(text, "\n        ;;\n");
}

static void add_zsh(Text *text) {
    text_add(text, "#compdef mullion\n_mullion() {\n    if ((CURRENT == 2)); then\n"
                   "        local -a subcommands\n        subcommands=(");
    for (CommandId id = 0; id < COMMAND_COUNT; id++) {
        add_zsh_word(text, str_format(text->arena, "%s:%s", command_get(id)->name,
                                      command_get(id)->summary));
    }
    text_add(text, ")\n        _describe command subcommands\n        return\n    fi\n"
                   "    shift words\n    ((CURRENT--))\n    case $words[1] in\n");
    for (CommandId id = 0; id < COMMAND_COUNT; id++) {
        add_zsh_command(text, id);
    }
    text_add(text, "    esac\n}\n"
                   "if [[ $funcstack[1] == _mullion ]]; then\n    _mullion \"$@\"\nelse\n"
                   "    compdef _mullion mullion\nfi\n");
}

static void add_fish_values(Text *text, ValueForm form) {
    if (form.choices) {
        text_add_format(text, " -f -a '%s'", choices_text(text->arena, form.choices, " "));
    } else if (form.kind == TAKES_FOLDER) {
        text_add(text, " -f -a '(__fish_complete_directories)'");
    } else {
        text_add(text, form.kind == TAKES_FILE ? " -F" : " -f");
    }
}

static void add_fish_command(Text *text, CommandId id) {
    Arena *arena = text->arena;
    const Command *command = command_get(id);
    const char *start =
        str_format(arena, "complete -c mullion -n '__mullion_in %s'", command->name);
    text_add_format(text, "\ncomplete -c mullion -n __fish_use_subcommand -f -a %s -d %s\n%s",
                    command->name, escape_shell(arena, command->summary), start);
    add_fish_values(text, command->operand);
    text_add(text, "\n");
    for (OptionId i = 0; i < OPTION_COUNT; i++) {
        const Option *option = option_get(i);
        if (!command_takes(id, i)) {
            continue;
        }
        text_add_format(text, "%s -l %s", start, option->name);
        if (option->letter) {
            text_add_format(text, " -s %c", option->letter);
        }
        if (option->value.kind != TAKES_NONE) {
            text_add(text, " -r");
            add_fish_values(text, option->value);
        }
        text_add_format(text, " -d %s\n", escape_shell(arena, option->help));
    }
}

static void add_fish(Text *text) {
    text_add(text, "# Completion for mullion in fish.\nfunction __mullion_in\n"
                   "    set -l words (commandline -opc)\n    test \"$words[2]\" = $argv[1]\nend\n");
    for (CommandId id = 0; id < COMMAND_COUNT; id++) {
        add_fish_command(text, id);
    }
}

void command_completions(Run *run) {
    const char *shell = run->arguments.operands.items[0];
    Text text = {.arena = run->arena};
    if (str_equal(shell, "bash")) {
        add_bash(&text);
    } else if (str_equal(shell, "zsh")) {
        add_zsh(&text);
    } else {
        add_fish(&text);
    }
    console_print_exactly(&run->console, text_string(&text));
}
