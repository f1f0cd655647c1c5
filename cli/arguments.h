/* A command line, parsed and held against the tables of commands and options. */
#ifndef MULLION_CLI_ARGUMENTS_H
#define MULLION_CLI_ARGUMENTS_H

#include "analyzer/base/source.h"
#include "cli/options.h"
#include "cli/text/words.h"

typedef struct {
    CommandId command;
    Strings operands;
    Strings values[OPTION_COUNT]; /* each use, in order; a list is split into its items */
} Arguments;

/* `words` starts at the command's name. */
bool arguments_parse(Arena *arena, char **words, Arguments *arguments, Error *error);

bool option_given(const Arguments *arguments, OptionId id);

/* The last value given, or else the default, or else NULL. */
const char *option_value(const Arguments *arguments, OptionId id);
int64_t option_integer(const Arguments *arguments, OptionId id);

/* The number of a word among the choices; the number of choices if it is none of them. */
size_t choice_number(Choices *choices, const char *word);
const char *choices_text(Arena *arena, Choices *choices, const char *separator);

/* Decimal, with `_` allowed between digits. */
bool parse_integer(const char *text, int64_t *value);

#endif
