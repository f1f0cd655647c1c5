/* `mullion init`: a spec to start from. */
#include <string.h>
#include <sys/stat.h>

#include "analyzer/discover/scan.h"
#include "cli/commands/commands.h"
#include "cli/layouts/config_finder.h"
#include "cli/layouts/python_files.h"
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

static const Outline *read_outline(Run *run, SourceLoader loader, const char *path) {
    Error error = {0};
    const Module *module = loader.load(loader.context, run->arena, path, (Span){0}, &error);
    if (!module) {
        run_error(run, &error);
        return NULL;
    }
    return module_outline(run->arena, module);
}

/* Each once: "view, permute". */
static const char *layout_steps(Arena *arena, const Callable *callable) {
    PyNodes calls = nodes_of_kind(arena, callable->function->body, PY_CALL);
    NameList steps = {0};
    for (size_t i = 0; i < calls.count; i++) {
        if (is_layout_call(calls.items[i])) {
            names_add(arena, &steps, called_name(calls.items[i]));
        }
    }
    bool is_listed = callable->sites.count > 0 ||
                     (steps.count > 1 && !str_equal(callable->function->text, "__init__"));
    return is_listed ? names_joined(arena, steps, ", ") : NULL;
}

static void list_functions(Run *run, const char *path) {
    const Outline *outline =
        read_outline(run, python_files_loader(python_files_new(run->arena)), path);
    const Callable *first = NULL;
    for (size_t i = 0; outline && i < outline->callables.count; i++) {
        const Callable *callable = outline->callables.items[i];
        const char *steps = layout_steps(run->arena, callable);
        if (steps) {
            size_t line = source_position(outline->module->source, callable->function->pivot).line;
            run_say(run, *steps ? "%s:%zu: %s (%s)" : "%s:%zu: %s", path, line, callable->name,
                    steps);
            first = first ? first : callable;
        }
    }
    if (first) {
        const char *target =
            str_format(run->arena, "%s" FUNCTION_SEPARATOR "%s", path, first->name);
        run_say(run, "To start a spec for one, run: mullion init %s",
                escape_shell(run->arena, target));
    } else if (outline) {
        run_say(run, "No function in %s holds window or layout code.", path);
    }
}

static void start_for_function(Run *run, const char *file, const char *function) {
    Arena *arena = run->arena;
    const char *path = option_value(&run->arguments, OPTION_OUTPUT_SPEC);
    path = path ? path : str_format(arena, "%s.yaml", spec_identifier(arena, function));
    ScanOptions options = {python_files_loader(python_files_new(arena)),
                           .thresholds = DEFAULT_THRESHOLDS};
    const Outline *outline = read_outline(run, options.loader, file);
    Error error = {0};
    const Callable *callable = outline ? callable_named(arena, outline, function, &error) : NULL;
    if (callable && make_room(run, path)) {
        StartingSpec spec =
            scan_spec_for(arena, outline, callable, &options, path_from(arena, path, file));
        if (!spec.text) {
            error_set(&error, arena, name_span(callable->function), "`%s` takes no tensor",
                      callable->name);
        } else {
            write_spec(run, path, spec.text, "Review what is marked TODO");
        }
        if (spec.obstacle) {
            run_remark(run, "No guess makes it run yet: %s", spec.obstacle);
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
