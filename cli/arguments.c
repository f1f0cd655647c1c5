#include "cli/arguments.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/base/suggest.h"

typedef struct {
    Arena *arena;
    char **next;
    Arguments *arguments;
    Error *error;
} ArgumentParser;

bool parse_integer(const char *text, int64_t *value) {
    const char *digits = text + (*text == '-');
    Wide magnitude = 0;
    for (const char *at = digits; at == digits || *at; at++) {
        if (*at == '_' && at > digits && isdigit((unsigned char)at[1])) {
            continue;
        }
        if (!isdigit((unsigned char)*at)) {
            return false;
        }
        magnitude = 10 * magnitude + (*at - '0');
        if (!wide_fits_int64(magnitude)) {
            return false;
        }
    }
    *value = (int64_t)(digits == text ? magnitude : -magnitude);
    return true;
}

size_t choice_number(Choices *choices, const char *word) {
    size_t i = 0;
    while (choices(i) && !str_equal(choices(i), word)) {
        i++;
    }
    return i;
}

const char *choices_text(Arena *arena, Choices *choices, const char *separator) {
    Text text = {.arena = arena};
    for (size_t i = 0; choices(i); i++) {
        text_add_format(&text, "%s%s", i ? separator : "", choices(i));
    }
    return text_string(&text);
}

static bool check_choice(ArgumentParser *parser, Choices *choices, const char *what,
                         const char *word) {
    if (choices(choice_number(choices, word))) {
        return true;
    }
    Suggestion suggestion = {.typed = word};
    for (size_t i = 0; choices(i); i++) {
        suggestion_offer(&suggestion, choices(i));
    }
    error_set(parser->error, parser->arena, (Span){0}, "unknown %s `%s`", what, word);
    parser->error->help = suggestion.best ? suggestion_help(parser->arena, &suggestion)
                                          : str_format(parser->arena, "choose from %s",
                                                       choices_text(parser->arena, choices, ", "));
    return false;
}

static bool take_list(ArgumentParser *parser, OptionId id, const char *value) {
    const Option *option = option_get(id);
    Strings items = split_words(parser->arena, value, ", ");
    const char *what = option->value.choices == rule_choices ? "rule" : "function";
    if (items.count == 0) {
        return check_choice(parser, option->value.choices, what, value);
    }
    for (size_t i = 0; i < items.count; i++) {
        if (!check_choice(parser, option->value.choices, what, items.items[i])) {
            return false;
        }
        VEC_PUSH(parser->arena, parser->arguments->values[id], items.items[i]);
    }
    return true;
}

static bool take_value(ArgumentParser *parser, OptionId id, const char *value) {
    const Option *option = option_get(id);
    int64_t number = 0;
    if (!value || !*value) {
        return error_set(parser->error, parser->arena, (Span){0}, "--%s needs a value: --%s %s",
                         option->name, option->name, option->value.name);
    }
    if (option->value.kind == TAKES_CHOICE_LIST) {
        return take_list(parser, id, value);
    }
    if (option->value.kind == TAKES_INTEGER && !parse_integer(value, &number)) {
        return error_set(parser->error, parser->arena, (Span){0}, "--%s needs an integer, not `%s`",
                         option->name, value);
    }
    VEC_PUSH(parser->arena, parser->arguments->values[id], value);
    return !option->value.choices ||
           check_choice(parser, option->value.choices,
                        str_format(parser->arena, "--%s", option->name), value);
}

static bool refuse_option(ArgumentParser *parser, const char *name) {
    CommandId command = parser->arguments->command;
    Suggestion suggestion = {.typed = name};
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        if (command_takes(command, id)) {
            suggestion_offer(&suggestion, str_format(parser->arena, "--%s", option_get(id)->name));
        }
    }
    error_set(parser->error, parser->arena, (Span){0}, "`%s` has no option `%s`",
              command_get(command)->name, name);
    parser->error->help = suggestion_help(parser->arena, &suggestion);
    return false;
}

static bool option_is_spelt(const Option *option, const char *name) {
    return name[1] == '-' ? str_equal(name + 2, option->name) : name[1] == option->letter;
}

/* Takes `--name value`, `--name=value`, `-n value` and `-nvalue`. */
static bool take_option(ArgumentParser *parser, const char *word) {
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word, "=") : 2;
    const char *name = str_copy(parser->arena, word, length);
    const char *attached = word[length] ? word + length + is_long : NULL;
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const Option *option = option_get(id);
        if (!command_takes(parser->arguments->command, id) || !option_is_spelt(option, name)) {
            continue;
        }
        if (option->value.kind != TAKES_NONE) {
            return take_value(parser, id, attached || !*parser->next ? attached : *parser->next++);
        }
        VEC_PUSH(parser->arena, parser->arguments->values[id], "");
        return !attached ||
               error_set(parser->error, parser->arena, (Span){0}, "%s takes no value", name);
    }
    return refuse_option(parser, name);
}

static bool check_operands(ArgumentParser *parser) {
    const Arguments *arguments = parser->arguments;
    const Command *command = command_get(arguments->command);
    Strings operands = arguments->operands;
    size_t most = command->takes_many ? SIZE_MAX : command->operand.kind != TAKES_NONE;
    if (operands.count > most) {
        return error_set(parser->error, parser->arena, (Span){0},
                         "`%s` is one argument too many for `%s`", operands.items[most],
                         command->name);
    }
    if (operands.count == 0) {
        bool inline_layout =
            option_given(arguments, OPTION_SHAPE) || option_given(arguments, OPTION_STEP);
        return !command->needs_operand || inline_layout ||
               error_set(parser->error, parser->arena, (Span){0}, "`%s` needs a %s, as in `%s`",
                         command->name, command->operand.name, command->examples[0].command_line);
    }
    return !command->operand.choices ||
           check_choice(parser, command->operand.choices,
                        lower_case(parser->arena, command->operand.name), operands.items[0]);
}

bool arguments_parse(Arena *arena, char **words, Arguments *arguments, Error *error) {
    ArgumentParser parser = {arena, words + 1, arguments, error};
    *arguments = (Arguments){.command = COMMAND_HELP};
    if (!check_choice(&parser, command_choices, "command", words[0])) {
        return false;
    }
    arguments->command = (CommandId)choice_number(command_choices, words[0]);
    bool options_ended = false;
    while (*parser.next) {
        const char *word = *parser.next++;
        if (options_ended || word[0] != '-' || !word[1]) {
            VEC_PUSH(arena, arguments->operands, word);
        } else if (str_equal(word, "--")) {
            options_ended = true;
        } else if (!take_option(&parser, word)) {
            return false;
        }
    }
    return option_given(arguments, OPTION_HELP) || check_operands(&parser);
}

bool option_given(const Arguments *arguments, OptionId id) {
    return arguments->values[id].count > 0;
}

const char *option_value(const Arguments *arguments, OptionId id) {
    Strings values = arguments->values[id];
    return values.count ? values.items[values.count - 1] : option_get(id)->default_value;
}

int64_t option_integer(const Arguments *arguments, OptionId id) {
    int64_t number = 0;
    const char *value = option_value(arguments, id);
    return value && parse_integer(value, &number) ? number : 0;
}
