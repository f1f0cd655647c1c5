/* The tables of commands and options. Parsing, help, the man page and completions all read them. */
#ifndef MULLION_CLI_OPTIONS_H
#define MULLION_CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    COMMAND_SCAN,
    COMMAND_CHECK,
    COMMAND_REPORT,
    COMMAND_FIT,
    COMMAND_GEN,
    COMMAND_BENCH,
    COMMAND_EXPLAIN,
    COMMAND_STEPS,
    COMMAND_INIT,
    COMMAND_SCHEMA,
    COMMAND_COMPLETIONS,
    COMMAND_MAN,
    COMMAND_HELP,
    COMMAND_COUNT
} CommandId;

typedef enum {
    OPTION_CHECK_FORMAT,
    OPTION_REPORT_FORMAT,
    OPTION_FIT_FORMAT,
    OPTION_EXPLAIN_FORMAT,
    OPTION_OUTPUT_FILE,
    OPTION_OUTPUT_FOLDER,
    OPTION_OUTPUT_SPEC,
    OPTION_FAIL_ON,
    OPTION_REPORT_FAIL_ON,
    OPTION_FIX,
    OPTION_DIFF,
    OPTION_UNSAFE_FIXES,
    OPTION_BASELINE,
    OPTION_WRITE_BASELINE,
    OPTION_DETAIL,
    OPTION_AGAINST,
    OPTION_MAX_GROWTH,
    OPTION_FOR,
    OPTION_NEAR,
    OPTION_CHECK,
    OPTION_EXPLAIN,
    OPTION_PYTHON,
    OPTION_ONLY,
    OPTION_SMALL,
    OPTION_CUDA,
    OPTION_CC,
    OPTION_CFLAGS,
    OPTION_PLAIN,
    OPTION_SCATTER,
    OPTION_SET,
    OPTION_BUDGET,
    OPTION_SELECT,
    OPTION_IGNORE,
    OPTION_MATCH,
    OPTION_CONFIG,
    OPTION_WORK_LIMIT,
    OPTION_SHAPE,
    OPTION_STEP,
    OPTION_DTYPE,
    OPTION_AXES,
    OPTION_PARAM,
    OPTION_ASSUME,
    OPTION_NAME,
    OPTION_COLOR,
    OPTION_HELP,
    OPTION_COUNT
} OptionId;

/* The words that a value may be, by number, and NULL after the last. */
typedef const char *Choices(size_t i);

typedef enum {
    TAKES_NONE,
    TAKES_TEXT,
    TAKES_INTEGER,
    TAKES_FILE,
    TAKES_FOLDER,
    TAKES_CHOICE,
    TAKES_CHOICE_LIST /* with commas between */
} ArgumentKind;

typedef struct {
    ArgumentKind kind;
    const char *name; /* in the usage line */
    Choices *choices;
} ValueForm;

typedef struct {
    const char *name;
    char letter; /* or 0 */
    unsigned commands;
    ValueForm value;
    const char *default_value; /* or NULL */
    const char *help;
} Option;

typedef struct {
    const char *command_line, *purpose;
} HelpExample;

enum {
    MAX_EXAMPLES = 5
};

typedef struct {
    const char *name;
    ValueForm operand;
    bool needs_operand, takes_many;
    const char *summary, *details;
    HelpExample examples[MAX_EXAMPLES];
} Command;

const Command *command_get(CommandId id);
const Option *option_get(OptionId id);
bool command_takes(CommandId command, OptionId option);

Choices command_choices, rule_choices;

#endif
