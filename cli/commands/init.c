/* `mullion init`: a spec to start from. */
#include <string.h>
#include <sys/stat.h>

#include "analyzer/discover/starter.h"
#include "cli/commands/commands.h"
#include "cli/layouts/config_finder.h"
#include "cli/system/writer.h"
#include "cli/text/escape.h"

#include "cli/commands/starter.yaml.inc"

#define DEFAULT_SPEC_PATH "layout.yaml"
#define FUNCTION_SEPARATOR "::"

/* Makes the spec's folder, unless something stands in the way of writing it. */
static bool make_room(Run *run, const char *path) {
    struct stat status;
    Error error = {0};
    if (str_equal(path, "-")) {
        return true;
    }
    if (config_is_named(path)) {
        return run_fail(run, "%s is the name of the configuration; give the spec another", path);
    }
    if (lstat(path, &status) == 0) {
        return run_fail(run, "`%s` exists already; choose another name with -o FILE", path);
    }
    return folder_make(run->arena, path_beside(run->arena, path, "."), &error) ||
           run_error(run, &error);
}

static void write_spec(Run *run, const char *path, const char *spec, const char *advice) {
    Error error = {0};
    FileWrite write = {.path = path, .content = {spec, strlen(spec)}};
    if (str_equal(path, "-")) {
        run_say_lines(run, "", spec);
    } else if (files_replace(run->arena, &write, 1, &error)) {
        run_say(run, "Wrote %s. %s, then run: mullion check %s", path, advice,
                escape_shell(run->arena, path));
    } else {
        run_error(run, &error);
    }
}

static void list_functions(Run *run, const char *path) {
    Error error = {0};
    LayoutFunctions functions = {0};
    const Source *source = file_read_python(run->arena, path, (Span){0}, &error);
    if (!source || !starter_functions(run->arena, source, &functions, &error)) {
        run_error(run, &error);
        return;
    }
    if (functions.count == 0) {
        run_say(run, "No function in %s holds window or layout code.", path);
        return;
    }
    for (size_t i = 0; i < functions.count; i++) {
        const LayoutFunction *function = &functions.items[i];
        run_say(run, "%s:%zu: %s (%s)", path, source_position(source, function->span.start).line,
                function->name, function->steps);
    }
    const char *first =
        str_format(run->arena, "%s" FUNCTION_SEPARATOR "%s", path, functions.items[0].name);
    run_say(run, "To start a spec for one, run: mullion init %s", escape_shell(run->arena, first));
}

/* The way to `file` from the folder that `spec` is in. */
static const char *path_from_spec(Arena *arena, const char *spec, const char *file) {
    const char *from = path_resolve(arena, path_beside(arena, spec, "."));
    const char *to = path_resolve(arena, path_beside(arena, file, "."));
    if (!from || !to) {
        return file;
    }
    Strings up = split_words(arena, from, "/");
    Strings down = split_words(arena, to, "/");
    size_t shared = 0;
    while (shared < up.count && shared < down.count &&
           str_equal(up.items[shared], down.items[shared])) {
        shared++;
    }
    Text text = {.arena = arena};
    for (size_t i = shared; i < up.count; i++) {
        text_add(&text, "../");
    }
    for (size_t i = shared; i < down.count; i++) {
        text_add_format(&text, "%s/", down.items[i]);
    }
    const char *slash = strrchr(file, '/');
    text_add(&text, slash ? slash + 1 : file);
    return text_string(&text);
}

static void start_for_function(Run *run, const char *file, const char *function) {
    Arena *arena = run->arena;
    const char *path = option_value(&run->arguments, OPTION_OUTPUT_SPEC);
    path = path ? path : str_format(arena, "%s.yaml", spec_identifier(arena, function));
    Error error = {0};
    const Source *source = file_read_python(arena, file, (Span){0}, &error);
    if (source && make_room(run, path)) {
        const char *spec = starter_for_function(arena, source, path_from_spec(arena, path, file),
                                                function, &error);
        if (spec) {
            write_spec(run, path, spec, "Fill in what is marked TODO");
        }
    }
    if (error.message) {
        run_error(run, &error);
    }
}

void command_init(Run *run) {
    Strings operands = run->arguments.operands;
    const char *output = option_value(&run->arguments, OPTION_OUTPUT_SPEC);
    const char *target = operands.count ? operands.items[0] : DEFAULT_SPEC_PATH;
    const char *separator = strstr(target, FUNCTION_SEPARATOR);
    const char *path = output ? output : target;
    if (separator) {
        start_for_function(run, str_copy(run->arena, target, (size_t)(separator - target)),
                           separator + strlen(FUNCTION_SEPARATOR));
    } else if (str_ends_with(target, ".py")) {
        list_functions(run, target);
    } else if (!str_equal(target, "-") && !has_yaml_extension(target)) {
        run_fail(run, "`init` takes NAME.yaml, FILE.py or FILE.py::FUNCTION, not `%s`", target);
    } else if (make_room(run, path)) {
        write_spec(run, path, STARTER, "Edit its sizes and steps");
    }
}
