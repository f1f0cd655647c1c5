#include "cli/options.h"

#include "analyzer/rules/rule.h"
#include "analyzer/spec/gen_keys.h"
#include "analyzer/sym/prover.h"

#define ON(NAME) (1U << COMMAND_##NAME)
#define ON_JUDGES (ON(CHECK) | ON(REPORT) | ON(FIT))
#define ON_LAYOUTS (ON_JUDGES | ON(GEN) | ON(BENCH))
#define ON_ALL ((1U << COMMAND_COUNT) - 1)

#define DEFINE_CHOICES(function, ...)                                                              \
    static const char *function(size_t i) {                                                        \
        static const char *const WORDS[] = {__VA_ARGS__};                                          \
        return i < COUNT_OF(WORDS) ? WORDS[i] : NULL;                                              \
    }

DEFINE_CHOICES(level_choices, "error", "warning", "note", "never")
DEFINE_CHOICES(colour_choices, "auto", "always", "never")
DEFINE_CHOICES(check_format_choices, "text", "concise", "json", "github", "sarif", "gitlab",
               "junit")
DEFINE_CHOICES(report_format_choices, "text", "json", "markdown", "csv", "html")
DEFINE_CHOICES(fit_format_choices, "text", "json")
DEFINE_CHOICES(explain_format_choices, "text", "markdown")
DEFINE_CHOICES(schema_choices, "spec", "config")
DEFINE_CHOICES(shell_choices, "bash", "zsh", "fish")

static const char *function_choices(size_t i) {
    return GEN_FUNCTIONS[i];
}

#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro)

/* clang-format off */
#define FLAG {TAKES_NONE, NULL, NULL}
#define TAKES(KIND, name) {TAKES_##KIND, name, NULL}
#define ONE_OF(name, choices) {TAKES_CHOICE, name, choices}
#define RULES {TAKES_CHOICE_LIST, "RULES", rule_choices}

static const Option OPTIONS[OPTION_COUNT] = {
    [OPTION_CHECK_FORMAT] = {"format", 0, ON(SCAN) | ON(CHECK), ONE_OF("FORMAT", check_format_choices),
        "text", "How to print the findings"},
    [OPTION_REPORT_FORMAT] = {"format", 0, ON(REPORT), ONE_OF("FORMAT", report_format_choices),
        "text", "How to print the report"},
    [OPTION_FIT_FORMAT] = {"format", 0, ON(FIT), ONE_OF("FORMAT", fit_format_choices), "text",
        "How to print the answer"},
    [OPTION_EXPLAIN_FORMAT] = {"format", 0, ON(EXPLAIN), ONE_OF("FORMAT", explain_format_choices),
        "text", "How to print the rules"},
    [OPTION_OUTPUT_FILE] = {"output", 'o', ON(SCAN) | ON(CHECK) | ON(REPORT), TAKES(FILE, "FILE"), NULL,
        "Write to this file instead of standard output"},
    [OPTION_OUTPUT_FOLDER] = {"output", 'o', ON(GEN), TAKES(FOLDER, "DIR"), NULL,
        "The folder for the generated files, made if it is missing"},
    [OPTION_OUTPUT_SPEC] = {"output", 'o', ON(INIT), TAKES(FILE, "FILE"), NULL,
        "The spec to write, or - for standard output"},
    [OPTION_FAIL_ON] = {"fail-on", 0, ON(SCAN) | ON(CHECK) | ON(FIT), ONE_OF("LEVEL", level_choices),
        "warning", "The lowest severity that counts as a failure"},
    [OPTION_REPORT_FAIL_ON] = {"fail-on", 0, ON(REPORT), ONE_OF("LEVEL", level_choices), "never",
        "The lowest severity that counts as a failure"},
    [OPTION_FIX] = {"fix", 0, ON(CHECK), FLAG, NULL,
        "Write the checked fixes into the specs, then show what is left"},
    [OPTION_DIFF] = {"diff", 0, ON(CHECK), FLAG, NULL,
        "Show the fixes as a unified diff, and write nothing"},
    [OPTION_UNSAFE_FIXES] = {"unsafe-fixes", 0, ON(CHECK), FLAG, NULL,
        "Also take fixes that change the values or the shape of the result"},
    [OPTION_BASELINE] = {"baseline", 0, ON(SCAN), TAKES(FILE, "FILE"), NULL,
        "Leave out the findings that this file lists"},
    [OPTION_WRITE_BASELINE] = {"write-baseline", 0, ON(SCAN), TAKES(FILE, "FILE"), NULL,
        "List today's findings in this file, instead of showing them"},
    [OPTION_DETAIL] = {"detail", 0, ON(REPORT), FLAG, NULL,
        "List every step of a long program, instead of its lines"},
    [OPTION_AGAINST] = {"against", 0, ON(REPORT), TAKES(FILE, "OLD.json"), NULL,
        "Show how each peak has changed since this JSON report"},
    [OPTION_MAX_GROWTH] = {"max-growth", 0, ON(REPORT), TAKES(TEXT, "SHARE"), NULL,
        "With --against, fail if a peak grew by more than this, such as 10%"},
    [OPTION_FOR] = {"for", 0, ON(FIT), TAKES(TEXT, "PARAM"), NULL,
        "The free parameter to find values for; needed if there are several"},
    [OPTION_NEAR] = {"near", 0, ON(FIT), TAKES(INTEGER, "N"), NULL,
        "List the values around this one instead of around the default"},
    [OPTION_CHECK] = {"check", 0, ON(GEN), FLAG, NULL,
        "Write nothing, and fail if a generated file is missing or out of date"},
    [OPTION_EXPLAIN] = {"explain", 0, ON(GEN) | ON(BENCH), FLAG, NULL,
        "Print the loop plan, the kernel chosen and why"},
    [OPTION_PYTHON] = {"python", 0, ON(GEN), FLAG, NULL,
        "Also write a Python module over the kernel, and its pytest file"},
    [OPTION_ONLY] = {"only", 0, ON(GEN), {TAKES_CHOICE_LIST, "FUNCTIONS", function_choices}, NULL,
        "Write just these functions, such as gather,origin"},
    [OPTION_SMALL] = {"small", 0, ON(GEN) | ON(BENCH), FLAG, NULL,
        "Write plain portable loops, with no intrinsics and little stack"},
    [OPTION_CUDA] = {"cuda", 0, ON(GEN) | ON(BENCH), FLAG, NULL,
        "Generate for a CUDA GPU as well; bench times that code instead"},
    [OPTION_CC] = {"cc", 0, ON(BENCH), TAKES(TEXT, "COMPILER"), NULL,
        "The C compiler, if it is not the one in CC, or else cc"},
    [OPTION_CFLAGS] = {"cflags", 0, ON(BENCH), TAKES(TEXT, "FLAGS"), "-O2 -march=native",
        "The flags for the compiler; add -fopenmp for threads"},
    [OPTION_PLAIN] = {"plain", 0, ON(BENCH), FLAG, NULL,
        "Print a line of KEY=VALUE pairs for each layout, for scripts"},
    [OPTION_SCATTER] = {"scatter", 0, ON(BENCH), FLAG, NULL,
        "Time scatter_add too"},
    [OPTION_SET] = {"set", 0, ON(SCAN) | ON_LAYOUTS, TAKES(TEXT, "NAME=VALUE"), NULL,
        "Fix a free parameter to one of its allowed values; repeatable"},
    [OPTION_BUDGET] = {"budget", 0, ON(SCAN) | ON_JUDGES, TAKES(TEXT, "BYTES"), NULL,
        "Use this memory budget, such as 6GiB, whatever the specs say"},
    [OPTION_SELECT] = {"select", 0, ON(SCAN) | ON_JUDGES, RULES, NULL,
        "Count only these rules, and those that mean PyTorch would raise"},
    [OPTION_IGNORE] = {"ignore", 0, ON(SCAN) | ON_JUDGES, RULES, NULL,
        "Leave these rules out"},
    [OPTION_MATCH] = {"match", 0, ON(SCAN) | ON_LAYOUTS, TAKES(TEXT, "PATTERN"), NULL,
        "Take only the layouts whose name this PCRE2 pattern is found in"},
    [OPTION_CONFIG] = {"config", 0, ON(SCAN) | ON_LAYOUTS, TAKES(FILE, "FILE"), NULL,
        "Use this file instead of the nearest mullion.yaml"},
    [OPTION_WORK_LIMIT] = {"work-limit", 0, ON(SCAN) | ON_LAYOUTS, TAKES(INTEGER, "STEPS"),
        QUOTE_VALUE(DEFAULT_WORK_LIMIT), "The work that the prover may do before it says unknown"},
    [OPTION_SHAPE] = {"shape", 0, ON_LAYOUTS, TAKES(TEXT, "SIZES"), NULL,
        "Take the layout from the command line, with an input of this shape"},
    [OPTION_STEP] = {"step", 'e', ON_LAYOUTS, TAKES(TEXT, "CODE"), NULL,
        "With --shape, a step or a chain of them, as Python on x; repeatable"},
    [OPTION_DTYPE] = {"dtype", 0, ON_LAYOUTS, TAKES(TEXT, "DTYPE"), NULL,
        "With --shape, the element type, if it is not float32"},
    [OPTION_AXES] = {"axes", 0, ON_LAYOUTS, TAKES(TEXT, "NAMES"), NULL,
        "With --shape, a name for each axis, such as n,c,h,w"},
    [OPTION_PARAM] = {"param", 0, ON_LAYOUTS, TAKES(TEXT, "NAME=VALUES"), NULL,
        "With --shape, a parameter: H=32..4096, H=32..4096/32, N=1,2,4 or k=16; repeatable"},
    [OPTION_ASSUME] = {"assume", 0, ON_LAYOUTS, TAKES(TEXT, "CONDITION"), NULL,
        "With --shape, a condition that narrows the allowed sizes; repeatable"},
    [OPTION_NAME] = {"name", 0, ON_LAYOUTS, TAKES(TEXT, "NAME"), NULL,
        "With --shape, the name of the layout"},
    [OPTION_COLOR] = {"color", 0, ON(SCAN) | ON_LAYOUTS | ON(EXPLAIN), ONE_OF("WHEN", colour_choices), "auto",
        "When to use colour"},
    [OPTION_HELP] = {"help", 'h', ON_ALL, FLAG, NULL,
        "Show the options and examples"},
};

static const Command COMMANDS[COMMAND_COUNT] = {
    [COMMAND_SCAN] = {"scan", TAKES(FILE, "PATH"), true, true,
        "Find and check the window code in Python files, with no spec",
        "A PATH is a Python file or a folder. Shapes and arguments are inferred, and only what does "
        "not rest on a guess is reported. Each function that is skipped is listed with the reason.",
        {{"mullion scan .", "Check a project"},
         {"mullion scan . --write-baseline mullion.baseline", "Accept today's findings"},
         {"mullion scan . --baseline mullion.baseline", "Fail only on new ones"}}},
    [COMMAND_CHECK] = {"check", TAKES(FILE, "PATH"), true, true,
        "Find the faults in layouts, at every allowed size",
        "A PATH is a spec, a folder to search for specs, or - for standard input. A finding holds "
        "always, sometimes (with sizes that show it), or is unknown if it could be neither shown "
        "nor ruled out. A spec that cannot be used does not stop the others from being checked.",
        {{"mullion check specs/", "Check every spec in a folder"},
         {"mullion check --shape 1,3,1080,1920 -e 'x.unfold(2, 256, 256)'", "Check without a file"},
         {"mullion check tiles.yaml --set H=1080", "Check at one height"},
         {"mullion check tiles.yaml --diff --unsafe-fixes", "See the fixes"},
         {"mullion check . --format github", "Annotate a pull request"}}},
    [COMMAND_REPORT] = {"report", TAKES(FILE, "PATH"), true, true,
        "Show each step's shape, strides and memory",
        "The figures are for each free parameter's default, or for the values that make the peak "
        "highest. The report also gives the worst peak over all allowed sizes, and how much of the "
        "input the result covers.",
        {{"mullion report tiles.yaml", "Show the table of steps"},
         {"mullion report --shape 8,3,224,224 -e 'F.unfold(x, 7, stride=2)'", "Do without a file"},
         {"mullion report specs/ --format html -o report.html", "Make a page with pictures"},
         {"mullion report specs/ --against old.json --max-growth 10%", "Fail if a peak grew"}}},
    [COMMAND_FIT] = {"fit", TAKES(FILE, "SPEC"), true, true,
        "Find the values of a parameter that are clean and in budget",
        "A value fits if no finding fails it, at any allowed value of the other free parameters. "
        "The exit status is 1 if no value fits.",
        {{"mullion fit tiles.yaml --for N --budget 6GiB --select over-budget",
          "Find the largest batch in 6 GiB"},
         {"mullion fit tiles.yaml --for H --near 1080 --select dropped-edge",
          "Find the heights near 1080 that lose no rows"}}},
    [COMMAND_GEN] = {"gen", TAKES(FILE, "SPEC"), true, true,
        "Generate a C kernel, its header and its tests",
        "Writes NAME.h, NAME.c and NAME_test.c for each layout. If PyTorch could raise or an "
        "expectation could fail at an allowed size, it writes nothing. It rewrites only the files "
        "that change, and never a file that Mullion did not generate.",
        {{"mullion gen tiles.yaml -o generated", "Write the C files"},
         {"mullion gen tiles.yaml -o generated --check", "Fail if they are out of date"},
         {"mullion gen tiles.yaml -o generated --python", "Add a Python module"},
         {"mullion gen tiles.yaml -o firmware --small --only gather", "Write one plain function"},
         {"mullion gen tiles.yaml --explain", "See the loop plan"}}},
    [COMMAND_BENCH] = {"bench", TAKES(FILE, "SPEC"), true, true,
        "Compile a layout's kernel, check it and time it",
        "Prints the time and the rate on this machine, and the ratios to a memcpy of the output and "
        "to a plain pass, which reads the input once and writes the output once. "
        "The compiler and its flags are split at spaces and run without a shell.",
        {{"mullion bench tiles.yaml", "Time it with cc"},
         {"mullion bench tiles.yaml --cc clang --cflags '-O2 -mavx2'", "Choose the compiler"}}},
    [COMMAND_EXPLAIN] = {"explain", ONE_OF("RULE", rule_choices), false, false,
        "Say what a rule means, with an example and the usual fixes",
        "Without a RULE, lists them all.",
        {{"mullion explain dropped-edge", "Read about one rule"},
         {"mullion explain", "List the rules"}}},
    [COMMAND_STEPS] = {"steps", TAKES(TEXT, "NAME"), false, false,
        "List the tensor operations, with their arguments",
        "`x.` is a tensor's method and `a.` a NumPy array's. A function takes the tensor first, "
        "and `*shape` takes sizes loose or in one sequence.",
        {{"mullion steps unfold", "Read about one"},
         {"mullion steps", "List them all"}}},
    [COMMAND_INIT] = {"init", TAKES(FILE, "TARGET"), false, false,
        "Write a spec to start from",
        "With no TARGET, writes a commented spec to layout.yaml, and with NAME.yaml, to that file. "
        "With FILE.py, lists the functions that hold window or layout code. With "
        "FILE.py::FUNCTION, writes a spec for one of them. It never replaces a file.",
        {{"mullion init tiles.yaml", "Start a spec"},
         {"mullion init swin.py", "List the functions worth checking"},
         {"mullion init swin.py::window_partition", "Start a spec for one"}}},
    [COMMAND_SCHEMA] = {"schema", ONE_OF("KIND", schema_choices), false, false,
        "Print a JSON Schema, for completion in editors",
        "KIND is spec, the default, or config for mullion.yaml.",
        {{"mullion schema > mullion.schema.json", "Save the schema of specs"}}},
    [COMMAND_COMPLETIONS] = {"completions", ONE_OF("SHELL", shell_choices),
        true, false,
        "Print the completion script for a shell",
        "SHELL is bash, zsh or fish.",
        {{"source <(mullion completions bash)", "Complete in this bash"},
         {"mullion completions fish | source", "Complete in this fish"}}},
    [COMMAND_MAN] = {"man", FLAG, false, false,
        "Print the manual page",
        "The page is in roff.",
        {{"mullion man | man -l -", "Read it"}}},
    [COMMAND_HELP] = {"help", ONE_OF("COMMAND", command_choices), false, false,
        "Show the options and examples of a command",
        "Without a COMMAND, lists them all.",
        {{"mullion help gen", "Read about gen"}}},
};
/* clang-format on */

const Command *command_get(CommandId id) {
    return &COMMANDS[id];
}

const Option *option_get(OptionId id) {
    return &OPTIONS[id];
}

bool command_takes(CommandId command, OptionId option) {
    return OPTIONS[option].commands & 1U << command;
}

const char *command_choices(size_t i) {
    return i < COMMAND_COUNT ? COMMANDS[i].name : NULL;
}

const char *rule_choices(size_t i) {
    return i < RULE_COUNT ? rule_get((RuleId)i)->name : NULL;
}
