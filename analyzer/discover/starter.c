/* Writes a starting spec from a survey of a function. */
#include "analyzer/discover/starter.h"

#include <string.h>

#include "analyzer/discover/window_input.h"

#define SIZE_GUESS "8"
#define BATCH_GUESS "{min: 1, max: 4}"
#define GRID_GUESS "[7, 14, 16]"
#define CHANNELS_GUESS "3"

bool starter_functions(Arena *arena, const Source *source, LayoutFunctions *functions,
                       Error *error) {
    const Module *module = module_parse(arena, source, error);
    if (!module) {
        return false;
    }
    Callables callables = callables_of(arena, module);
    for (size_t i = 0; i < callables.count; i++) {
        const PyNode *function = callables.items[i].function;
        Names steps = layout_steps_of(arena, function);
        Text text = {.arena = arena};
        for (size_t k = 0; k < steps.count; k++) {
            text_add_format(&text, "%s%s", k > 0 ? ", " : "", steps.items[k]);
        }
        if (steps.count > 0 && !str_equal(function->text, "__init__")) {
            Span name = {source, function->pivot, function->pivot + strlen(function->text)};
            VEC_PUSH(arena, *functions, {callables.items[i].name, name, text_string(&text)});
        }
    }
    return true;
}

static bool is_plain(const char *text, const char *others) {
    for (const char *at = text; *at; at++) {
        bool is_letter = (*at | 0x20) >= 'a' && (*at | 0x20) <= 'z';
        if (!is_letter && !(*at >= '0' && *at <= '9') && !strchr(others, *at)) {
            return false;
        }
    }
    return text[0] != '\0';
}

static void add_path(Text *text, const char *path) {
    if (is_plain(path, "_./")) {
        text_add(text, path);
        return;
    }
    text_add_char(text, '"');
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        bool escaped = *at < ' ' || *at == '"' || *at == '\\' || *at == 0x7F;
        text_add_format(text, escaped ? "\\x%02X" : "%c", *at);
    }
    text_add_char(text, '"');
}

/* A default as a parameter's value, if it is a plain literal; else NULL. */
static const char *literal_text(Arena *arena, const PyNode *node) {
    if (!node) {
        return NULL;
    }
    if (node->kind == PY_STRING) {
        return is_plain(node->text, "_-") ? str_format(arena, "\"'%s'\"", node->text) : NULL;
    }
    const char *text = span_text(arena, node->span);
    bool is_constant = node->kind >= PY_TRUE && node->kind <= PY_NONE;
    return is_constant || strspn(text, "0123456789.-(), ") == strlen(text) ? text : NULL;
}

static const char *repeated(Arena *arena, const char *item, size_t count) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        text_add_format(&text, "%s%s", i > 0 ? ", " : "(", item);
    }
    text_add_char(&text, ')');
    return text_string(&text);
}

static bool is_image_side(const char *name) {
    static const char *const SIDES[] = {"H", "W", "D", "h", "w", "height", "width"};
    for (size_t i = 0; i < COUNT_OF(SIDES); i++) {
        if (str_equal(name, SIDES[i])) {
            return true;
        }
    }
    return false;
}

/* From one window up, if the code has a default for a window's size. It has every size between,
 * since a `multiple_of` that nobody stated would hide what happens at the others. */
static const char *guess_range(Arena *arena, const Survey *survey) {
    static const char *const WINDOW_WORDS[] = {"patch", "window", "kernel", "tile", "fft", "frame"};
    Wide unit = 0;
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *need = &survey->needs.items[i];
        const PyNode *size =
            need->given && need->given->items.count > 0 ? need->given->items.items[0] : need->given;
        for (size_t k = 0; size && size->kind == PY_INT && k < COUNT_OF(WINDOW_WORDS); k++) {
            unit = strstr(need->name, WINDOW_WORDS[k]) ? wide_max(unit, size->integer) : unit;
        }
    }
    int side = unit > 1 && unit <= UINT16_MAX ? (int)unit : 8;
    return str_format(arena, "{min: %d, max: %d}", side, 32 * side);
}

static const char *guess_value(Arena *arena, const Survey *survey, const Need *need) {
    const char *given = literal_text(arena, need->given);
    if (need->length > 0 && (!given || given[0] != '(')) {
        bool is_size = given && need->given->kind == PY_INT;
        return repeated(arena, is_size ? given : SIZE_GUESS, need->length);
    }
    if (given) {
        return given;
    }
    if (need->is_called) {
        return "None";
    }
    if (need->option && is_plain(need->option, "_-")) {
        return str_format(arena, "\"'%s'\"", need->option);
    }
    if (need->is_tested && !need->is_number) {
        return "False";
    }
    return is_image_side(need->name) ? guess_range(arena, survey) : SIZE_GUESS;
}

typedef struct {
    Text text;
    Survey survey;
    Names taken; /* the parameters so far */
} Starter;

static void add_parameter(Starter *starter, const char *name, const char *value, const char *note) {
    Arena *arena = starter->text.arena;
    text_add_format(&starter->text, "  %-44s # TODO: %s\n",
                    str_format(arena, "%s: %s", name, value), note);
    VEC_PUSH(arena, starter->taken, name);
}

static bool has_default(const Need *need) {
    return need->is_argument && need->given;
}

static const char *parameter_name(Arena *arena, const char *name) {
    static const char *const RESERVED[] = {"x", "input", "min", "max", "ceil_div"};
    for (size_t i = 0; i < COUNT_OF(RESERVED); i++) {
        if (str_equal(name, RESERVED[i])) {
            return str_format(arena, "%s_", name);
        }
    }
    return name;
}

static void add_needs(Starter *starter) {
    Arena *arena = starter->text.arena;
    for (size_t i = 0; i < starter->survey.needs.count; i++) {
        const Need *need = &starter->survey.needs.items[i];
        if (names_include(&starter->survey.layers, need->name) || !is_plain(need->name, "_") ||
            (has_default(need) && !literal_text(arena, need->given))) {
            continue;
        }
        const char *note = has_default(need)   ? "an argument; this is its default"
                           : need->is_argument ? "an argument"
                                               : str_format(arena, "self.%s", need->name);
        if (need->is_called) {
            note = str_format(arena, "%s, a layer such as nn.Unfold(3)", note);
        }
        const char *value = has_default(need) ? literal_text(arena, need->given)
                                              : guess_value(arena, &starter->survey, need);
        add_parameter(starter, parameter_name(arena, need->name), value, note);
    }
}

/* Adds a parameter for each axis, and returns the shape. */
static const char *add_axes(Starter *starter) {
    static const char *const USUAL[] = {"N", "C", "H", "W"};
    Arena *arena = starter->text.arena;
    const Names *axes = &starter->survey.axes;
    size_t rank = axes->count;
    bool is_usual = rank == COUNT_OF(USUAL) && axes->items[0][0] == '\0';
    Text shape = {.arena = arena};
    for (size_t i = 0; i < rank; i++) {
        const char *name = parameter_name(arena, axes->items[i]);
        if (name[0] == '\0' || name[0] == '_' || !is_plain(name, "_")) {
            name = is_usual ? USUAL[i] : str_format(arena, "size%zu", i);
        }
        if (!names_include(&starter->taken, name)) {
            bool is_channels = (name[0] | 0x20) == 'c' || strstr(name, "channels");
            add_parameter(starter, name,
                          i == 0 && rank > 2 ? BATCH_GUESS
                          : is_channels      ? CHANNELS_GUESS
                                             : guess_range(arena, &starter->survey),
                          str_format(arena, "axis %zu of the input", i));
        }
        text_add_format(&shape, "%s%s", i > 0 ? ", " : "", name);
    }
    return text_string(&shape);
}

/* The size, or if it is "", a parameter that stands in for it. */
static const char *size_or_guess(Starter *starter, const char *size, const char *name,
                                 const char *guess) {
    if (!*size && !names_include(&starter->taken, name)) {
        add_parameter(starter, name, guess, "a size of the input");
    }
    return *size ? size : name;
}

/* As add_axes, for windows that are to be put back. */
static const char *add_window_axes(Starter *starter, WindowInput input) {
    Text shape = {.arena = starter->text.arena};
    const char *images = size_or_guess(starter, input.images, "N", BATCH_GUESS);
    text_add_format(&shape, "%s%s%s", images, input.is_tokens ? ", " : " * ", input.windows);
    for (size_t i = 0; i < input.window.count; i++) {
        text_add_format(&shape, "%s%s", input.is_tokens && i > 0 ? " * " : ", ",
                        size_or_guess(starter, input.window.items[i], "C", CHANNELS_GUESS));
    }
    if (strstr(text_string(&shape), GRID_SIDE)) {
        size_or_guess(starter, "", GRID_SIDE, GRID_GUESS);
    }
    return text_string(&shape);
}

static void add_call(Starter *starter, Callable callable) {
    Text *text = &starter->text;
    const PyNodes *parameters = &callable.function->items;
    text_add_format(text, "steps: |\n  x = %s(", callable.name);
    const char *separator = "";
    bool by_name = false;
    for (size_t i = 0; i < parameters->count; i++) {
        const char *name = parameters->items[i]->text;
        const char *value = parameter_name(text->arena, name);
        value = str_equal(name, starter->survey.tensor)                            ? "x"
                : str_equal(name, "self") || names_include(&starter->taken, value) ? value
                                                                                   : NULL;
        by_name |= parameters->items[i]->op != OP_NONE || (!value && !str_equal(name, "cls"));
        if (value) {
            text_add_format(text, "%s%s%s%s", separator, by_name ? name : "", by_name ? "=" : "",
                            value);
            separator = ", ";
        }
    }
    text_add(text, starter->survey.returns_tuple ? ")[0]\n" : ")\n");
}

static void add_layers(Starter *starter) {
    const Names *layers = &starter->survey.layers;
    if (layers->count == 0) {
        return;
    }
    text_add(&starter->text,
             "# TODO: each of these is taken to keep its tensor's shape.\nopaque: [");
    for (size_t i = 0; i < layers->count; i++) {
        text_add_format(&starter->text, "%s%s", i > 0 ? ", " : "", layers->items[i]);
    }
    text_add(&starter->text, "]\n");
}

static const char *write_starter(Arena *arena, Survey survey, const char *path, Callable callable) {
    Starter starter = {.text = {.arena = arena}, .survey = survey};
    Text *text = &starter.text;
    text_add_format(text,
                    "# A starting point for %s. Each TODO marks a guess:\n"
                    "# put in your own sizes, as a number or as a range to check at every size.\n"
                    "# Add `multiple_of` to a range only if the callers make sure of it.\n"
                    "name: %s\npython: ",
                    callable.name,
                    spec_identifier(arena, callable.name + strspn(callable.name, "_")));
    add_path(text, path);
    text_add(text, "\nparams:\n");
    add_needs(&starter);
    WindowInput input =
        survey.reshape ? window_input_of(arena, callable.function, survey.reshape, &starter.taken)
                       : (WindowInput){0};
    const char *shape = input.windows ? add_window_axes(&starter, input) : add_axes(&starter);
    text_add_format(text, "input:\n  %-44s # TODO: a placeholder for the shape of `%s`\n%s",
                    str_format(arena, "shape: [%s]", shape), survey.tensor,
                    survey.numpy ? "  library: numpy\n" : "");
    add_layers(&starter);
    add_call(&starter, callable);
    text_add(text, "# To prove that a second function undoes this one, call it above and add:\n"
                   "# expect: {round_trip: true}\n");
    return text_string(text);
}

/* A method may go without its class if no other class has one of that name. */
static const Callable *find_callable(Arena *arena, const Callables *callables, const char *name,
                                     Span file, Error *error) {
    const Callable *exact = NULL;
    const Callable *method = NULL;
    const Callable *member = NULL; /* of the class, if `name` is one */
    size_t methods = 0;
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < callables->count; i++) {
        const Callable *callable = &callables->items[i];
        exact = str_equal(callable->name, name) ? callable : exact;
        if (str_equal(callable->function->text, name)) {
            method = callable;
            methods++;
        }
        if (callable->owner && str_equal(callable->owner->text, name) &&
            (!member || layout_steps_of(arena, member->function).count == 0)) {
            member = callable;
        }
        suggestion_offer(&suggestion, callable->name);
    }
    if (exact || methods == 1) {
        return exact ? exact : method;
    }
    if (member) {
        error_set(error, arena, file, "`%s` is a class", name);
        error->help = str_format(arena, "name a method, as in `%s`", member->name);
        return NULL;
    }
    error_set(error, arena, file,
              methods ? "several classes have a method `%s`" : "there is no function `%s`", name);
    error->help = method ? str_format(arena, "name the class too, as in `%s`", method->name)
                         : suggestion_help(arena, &suggestion);
    return NULL;
}

const char *starter_for_function(Arena *arena, const Source *source, const char *path,
                                 const char *name, Error *error) {
    const Module *module = module_parse(arena, source, error);
    if (!module) {
        return NULL;
    }
    Callables callables = callables_of(arena, module);
    const Callable *callable = find_callable(arena, &callables, name, (Span){source, 0, 0}, error);
    if (!callable) {
        return NULL;
    }
    Survey survey = survey_callable(arena, module, *callable);
    if (!survey.tensor) {
        size_t at = callable->function->pivot;
        error_set(error, arena, (Span){source, at, at + 1}, "`%s` takes no tensor", callable->name);
        return NULL;
    }
    return write_starter(arena, survey, path, *callable);
}
