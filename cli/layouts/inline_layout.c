#include "cli/layouts/inline_layout.h"

#include <ctype.h>
#include <string.h>

#include "cli/text/escape.h"
#include "cli/text/snippet.h"

#define INLINE_PATH "<command line>"

typedef struct {
    Text spec, typed;
    VEC(size_t) offsets; /* in `typed`, for each byte of `spec` */
    size_t at;           /* the offset that syntax, which was not typed, is given */
    const char *value;   /* of the option at hand */
    size_t value_at;     /* where that starts in `typed` */
} Transcript;

/* Quotes that a shell would take as they are, so that the value is shown in one piece. */
static const char *quote_for(Arena *arena, const char *value) {
    if (str_equal(escape_shell(arena, value), value)) {
        return "";
    }
    if (!strchr(value, '\'')) {
        return "'";
    }
    return strpbrk(value, "\"$`\\!") ? "" : "\"";
}

/* Gives where the value starts. */
static size_t add_option_line(Text *typed, OptionId id, const char *value) {
    const Option *option = option_get(id);
    const char *quote = quote_for(typed->arena, value);
    if (option->letter) {
        text_add_format(typed, "-%c %s", option->letter, quote);
    } else {
        text_add_format(typed, "--%s %s", option->name, quote);
    }
    size_t start = typed->length;
    text_add_format(typed, "%s%s\n", value, quote);
    return start;
}

static void begin_option(Transcript *transcript, OptionId id, const char *value) {
    transcript->value = value;
    transcript->at = transcript->value_at = add_option_line(&transcript->typed, id, value);
}

static void add_syntax(Transcript *transcript, const char *syntax) {
    for (; *syntax; syntax++) {
        text_add_char(&transcript->spec, *syntax);
        VEC_PUSH(transcript->spec.arena, transcript->offsets, transcript->at);
    }
}

/* `piece` points into the value of the option at hand. */
static void add_piece(Transcript *transcript, const char *piece, size_t length) {
    transcript->at = transcript->value_at + (size_t)(piece - transcript->value);
    for (size_t i = 0; i < length; i++, transcript->at++) {
        add_syntax(transcript, (const char[]){piece[i], '\0'});
    }
}

static void add_between(Transcript *transcript, const char *before, const char *piece,
                        const char *after) {
    add_syntax(transcript, before);
    add_piece(transcript, piece, strlen(piece));
    add_syntax(transcript, after);
}

/* Plain where YAML allows, since reports show the steps as they are written here. */
static void add_entry(Transcript *transcript, const char *key, const char *value) {
    if (isalnum((unsigned char)value[0]) && !strstr(value, ": ") && !strpbrk(value, "#\t\r\n") &&
        !str_ends_with(value, ":")) {
        add_between(transcript, key, value, "\n");
        return;
    }
    add_syntax(transcript, key);
    add_syntax(transcript, "'");
    for (; *value; value++) {
        if (strchr("\r\n", *value)) {
            add_syntax(transcript, " ");
        } else {
            add_piece(transcript, value, 1);
            add_syntax(transcript, *value == '\'' ? "'" : "");
        }
    }
    add_syntax(transcript, "'\n");
}

/* `1,3,224,224` needs brackets; `1x3x224x224`, `(1, 3)` and `torch.Size([1, 3])` do not. */
static void add_shape(Transcript *transcript, const char *shape) {
    begin_option(transcript, OPTION_SHAPE, shape);
    add_syntax(transcript, "input:\n  shape: ");
    if (shape[0] == '[') {
        add_between(transcript, "", shape, "\n");
    } else if ((shape[0] == '(' && str_ends_with(shape, ")")) || str_starts_with(shape, "torch.") ||
               (strchr(shape, 'x') && !strchr(shape, ','))) {
        add_entry(transcript, "", shape);
    } else {
        add_between(transcript, "[", shape, "]\n");
    }
}

static void add_input(Transcript *transcript, const Arguments *arguments) {
    const char *axes = option_value(arguments, OPTION_AXES);
    const char *dtype = option_value(arguments, OPTION_DTYPE);
    add_shape(transcript, option_value(arguments, OPTION_SHAPE));
    if (axes) {
        begin_option(transcript, OPTION_AXES, axes);
        add_between(transcript, "  axes: [", axes, "]\n");
    }
    if (dtype) {
        begin_option(transcript, OPTION_DTYPE, dtype);
        add_entry(transcript, "  dtype: ", dtype);
    }
}

static void add_range(Transcript *transcript, const char *low, const char *dots) {
    const char *high = dots + strlen("..");
    size_t high_length = strcspn(high, "/");
    add_syntax(transcript, ": {min: ");
    add_piece(transcript, low, (size_t)(dots - low));
    add_syntax(transcript, ", max: ");
    add_piece(transcript, high, high_length);
    if (high[high_length]) {
        add_between(transcript, ", multiple_of: ", high + high_length + 1, "");
    }
    add_syntax(transcript, "}\n");
}

/* NAME=LOW..HIGH, NAME=LOW..HIGH/MULTIPLE, NAME=A,B,C or NAME=VALUE. */
static bool add_param(Run *run, Transcript *transcript, const char *param) {
    const char *equals = strchr(param, '=');
    if (!equals || equals == param || !equals[1]) {
        return run_fail(run, "--param needs NAME=VALUES, such as H=32..4096, not `%s`", param);
    }
    begin_option(transcript, OPTION_PARAM, param);
    add_syntax(transcript, "  ");
    add_piece(transcript, param, (size_t)(equals - param));
    const char *values = equals + 1;
    const char *dots = strstr(values, "..");
    if (dots) {
        add_range(transcript, values, dots);
    } else if (strchr(values, ',') && !strchr(values, '(')) {
        add_between(transcript, ": [", values, "]\n");
    } else {
        add_entry(transcript, ": ", values);
    }
    return true;
}

static bool add_sizes(Run *run, Transcript *transcript) {
    Strings params = run->arguments.values[OPTION_PARAM];
    add_syntax(transcript, params.count ? "params:\n" : "");
    for (size_t i = 0; i < params.count; i++) {
        if (!add_param(run, transcript, params.items[i])) {
            return false;
        }
    }
    Strings conditions = run->arguments.values[OPTION_ASSUME];
    for (size_t i = 0; i < conditions.count; i++) {
        begin_option(transcript, OPTION_ASSUME, conditions.items[i]);
        add_entry(transcript, i == 0 ? "assume:\n  - " : "  - ", conditions.items[i]);
    }
    return true;
}

static void add_statements(Transcript *transcript, const char *code) {
    for (code += strspn(code, "\r\n"); *code; code += strspn(code, "\r\n")) {
        size_t length = strcspn(code, "\r\n");
        add_syntax(transcript, "  ");
        add_piece(transcript, code, length);
        add_syntax(transcript, "\n");
        code += length;
    }
}

/* A list of steps, or a block if any of them is several statements. */
static void add_steps(Transcript *transcript, Strings steps) {
    bool is_block = false;
    for (size_t i = 0; i < steps.count; i++) {
        is_block = is_block || strpbrk(steps.items[i], ";\n");
    }
    add_syntax(transcript, steps.count ? "" : "steps: []\n");
    for (size_t i = 0; i < steps.count; i++) {
        begin_option(transcript, OPTION_STEP, steps.items[i]);
        if (i == 0) {
            add_syntax(transcript, is_block ? "steps: |\n" : "steps:\n");
        }
        if (is_block) {
            add_statements(transcript, steps.items[i]);
        } else {
            add_entry(transcript, "  - ", steps.items[i]);
        }
    }
}

static void add_name(Transcript *transcript, const char *name) {
    if (name) {
        begin_option(transcript, OPTION_NAME, name);
        add_entry(transcript, "name: ", name);
    } else {
        add_syntax(transcript, "name: layout\n");
    }
}

static const Source *source_of(Run *run, Transcript *transcript) {
    Error error = {0};
    const Source *typed = source_decode(run->arena, INLINE_PATH, transcript->typed.data,
                                        transcript->typed.length, &error);
    if (!typed) {
        run_error(run, &error);
        return NULL;
    }
    VEC_PUSH(run->arena, transcript->offsets, transcript->at);
    Source spec =
        *source_new(run->arena, INLINE_PATH, transcript->spec.data, transcript->spec.length);
    spec.typed = typed;
    spec.typed_offsets = transcript->offsets.items;
    return arena_copy(run->arena, &spec, sizeof spec);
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
    Transcript transcript = {.spec = {.arena = run->arena}, .typed = {.arena = run->arena}};
    add_input(&transcript, arguments);
    add_name(&transcript, option_value(arguments, OPTION_NAME));
    if (!add_sizes(run, &transcript)) {
        return NULL;
    }
    add_steps(&transcript, arguments->values[OPTION_STEP]);
    return source_of(run, &transcript);
}

bool is_inline(const Source *source) {
    return source->typed != NULL;
}

const char *inline_help(const char *help) {
    return help && strstr(help, "`params`") ? "declare it with --param, as in --param N=1..8"
                                            : help;
}

Fix inline_fix(Arena *arena, const Spec *spec, Fix fix) {
    Text options = {.arena = arena};
    if (spec->steps.block) {
        add_option_line(&options, OPTION_STEP,
                        join_words(arena, fix.steps.items, fix.steps.count, "\n"));
    }
    for (size_t i = 0; !spec->steps.block && i < fix.steps.count; i++) {
        add_option_line(&options, OPTION_STEP, fix.steps.items[i]);
    }
    /* The steps are the last options. */
    Span old = span_as_typed(spec->steps.span);
    old.start = source_line(old.source, source_position(old.source, old.start).line).start;
    old.end = old.source->length;
    fix.writable = false;
    fix.edits = (TextEdits){0};
    VEC_PUSH(arena, fix.edits, (TextEdit){old, text_string(&options)});
    return fix;
}
