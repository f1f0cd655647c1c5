#include "cli/layouts/inline_layout.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/spec/spec.h"

#define INLINE_PATH "<command line>"

/* Plain where YAML allows, since findings quote these lines. */
static void add_scalar(Text *text, const char *value) {
    size_t length = strlen(value);
    bool plain = isalnum((unsigned char)value[0]) && !strstr(value, ": ") &&
                 !strpbrk(value, "#\t\r\n") && value[length - 1] != ':';
    if (plain) {
        text_add(text, value);
        return;
    }
    text_add_char(text, '\'');
    for (; *value; value++) {
        text_add_bytes(text, strchr("\r\n", *value) ? " " : value, 1);
        text_add(text, *value == '\'' ? "'" : "");
    }
    text_add_char(text, '\'');
}

static void add_entry(Text *text, const char *key, const char *value) {
    if (value) {
        text_add_format(text, "%s ", key);
        add_scalar(text, value);
        text_add(text, "\n");
    }
}

static void add_list(Text *text, const char *key, const char *items) {
    if (items) {
        text_add_format(text, "%s [%s]\n", key, items);
    }
}

/* `1,3,224,224` needs brackets; `1x3x224x224`, `(1, 3)` and `torch.Size([1, 3])` do not. */
static void add_shape(Text *text, const char *shape) {
    if (shape[0] == '[') {
        text_add_format(text, "  shape: %s\n", shape);
    } else if ((shape[0] == '(' && str_ends_with(shape, ")")) || str_starts_with(shape, "torch.") ||
               (strchr(shape, 'x') && !strchr(shape, ','))) {
        add_entry(text, "  shape:", shape);
    } else {
        add_list(text, "  shape:", shape);
    }
}

/* NAME=LOW..HIGH, NAME=LOW..HIGH/MULTIPLE, NAME=A,B,C or NAME=VALUE. */
static bool add_param(Run *run, Text *text, const char *param) {
    const char *equals = strchr(param, '=');
    if (!equals || equals == param || !equals[1]) {
        return run_fail(run, "--param needs NAME=VALUES, such as H=32..4096, not `%s`", param);
    }
    const char *key = str_format(run->arena, "  %.*s:", (int)(equals - param), param);
    const char *values = equals + 1;
    const char *dots = strstr(values, "..");
    if (dots) {
        const char *high = dots + 2;
        int high_length = (int)strcspn(high, "/");
        text_add_format(text, "%s {min: %.*s, max: %.*s", key, (int)(dots - values), values,
                        high_length, high);
        if (high[high_length]) {
            text_add_format(text, ", multiple_of: %s", high + high_length + 1);
        }
        text_add(text, "}\n");
    } else if (strchr(values, ',') && !strchr(values, '(')) {
        add_list(text, key, values);
    } else {
        add_entry(text, key, values);
    }
    return true;
}

/* A list of steps, or a block if any of them is several statements. */
static void add_steps(Text *text, Strings steps) {
    bool is_block = false;
    for (size_t i = 0; i < steps.count; i++) {
        is_block = is_block || strpbrk(steps.items[i], ";\n");
    }
    text_add(text, is_block ? "steps: |\n" : steps.count ? "steps:\n" : "steps: []\n");
    for (size_t i = 0; i < steps.count; i++) {
        if (!is_block) {
            add_entry(text, "  -", steps.items[i]);
            continue;
        }
        Strings lines = split_words(text->arena, steps.items[i], "\r\n");
        for (size_t j = 0; j < lines.count; j++) {
            text_add_format(text, "  %s\n", lines.items[j]);
        }
    }
}

static void refuse_parts_without_shape(Run *run) {
    static const OptionId PARTS[] = {OPTION_STEP,  OPTION_DTYPE,  OPTION_AXES,
                                     OPTION_PARAM, OPTION_ASSUME, OPTION_NAME};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        if (option_given(&run->arguments, PARTS[i])) {
            run_fail(run, "--%s goes with --shape, as in --shape 1,3,224,224",
                     option_get(PARTS[i])->name);
            return;
        }
    }
}

const Source *inline_layout(Run *run) {
    const Arguments *arguments = &run->arguments;
    if (!option_given(arguments, OPTION_SHAPE)) {
        refuse_parts_without_shape(run);
        return NULL;
    }
    if (!option_given(arguments, OPTION_STEP) && arguments->command != COMMAND_REPORT) {
        run_fail(run, "--shape needs the steps too, as in -e 'x.unfold(2, 16, 16)'");
        return NULL;
    }
    Text text = {.arena = run->arena};
    const char *name = option_value(arguments, OPTION_NAME);
    add_entry(&text, "name:", name ? name : "layout");
    Strings params = arguments->values[OPTION_PARAM];
    text_add(&text, params.count ? "params:\n" : "");
    for (size_t i = 0; i < params.count; i++) {
        if (!add_param(run, &text, params.items[i])) {
            return NULL;
        }
    }
    Strings conditions = arguments->values[OPTION_ASSUME];
    text_add(&text, conditions.count ? "assume:\n" : "");
    for (size_t i = 0; i < conditions.count; i++) {
        add_entry(&text, "  -", conditions.items[i]);
    }
    text_add(&text, "input:\n");
    add_shape(&text, option_value(arguments, OPTION_SHAPE));
    add_list(&text, "  axes:", option_value(arguments, OPTION_AXES));
    add_entry(&text, "  dtype:", option_value(arguments, OPTION_DTYPE));
    add_steps(&text, arguments->values[OPTION_STEP]);

    Error error = {0};
    const Source *source = source_decode(run->arena, INLINE_PATH, text.data, text.length, &error);
    if (!source) {
        run_error(run, &error);
    }
    return source;
}

bool is_inline(const Source *source) {
    return str_equal(source->path, INLINE_PATH);
}

const char *inline_help(const char *help) {
    return help && strstr(help, "`params`") ? "declare it with --param, as in --param N=1..8"
                                            : help;
}
