/* `mullion init` and `mullion schema`: a spec to start from, and help for editing it. */
#include <string.h>
#include <sys/stat.h>

#include "cli/commands/commands.h"
#include "cli/config.h"
#include "cli/escape.h"
#include "cli/inputs.h"
#include "cli/schema.h"
#include "cli/writer.h"

#define DEFAULT_SPEC_PATH "layout.yaml"

static void write_spec(Run *run, const char *path, const char *spec, const char *advice) {
    struct stat status;
    Error error = {0};
    FileWrite write = {path, {spec, strlen(spec)}};
    if (str_equal(path, "-")) {
        console_print(&run->console, spec);
    } else if (config_is_named(path)) {
        run_fail(run, "%s is the name of the configuration; give the spec another", path);
    } else if (lstat(path, &status) == 0) {
        run_fail(run, "`%s` exists already; choose another name with -o FILE", path);
    } else if (!folder_make(run->arena, path_beside(run->arena, path, "."), &error) ||
               !files_replace(run->arena, &write, 1, &error)) {
        run_error(run, &error);
    } else {
        run_say(run, "Wrote %s. %s, then run: mullion check %s", path, advice,
                escape_shell(run->arena, path));
    }
}

void command_init(Run *run) {
    Strings operands = run->arguments.operands;
    const char *output = option_value(&run->arguments, OPTION_OUTPUT_SPEC);
    const char *target = operands.count ? operands.items[0] : DEFAULT_SPEC_PATH;
    if (str_equal(target, "-") || (has_spec_extension(target) && !str_ends_with(target, ".json"))) {
        write_spec(run, output ? output : target, starter_spec(), "Edit its sizes and steps");
    } else {
        run_fail(run, "`init` takes NAME.yaml, FILE.py or FILE.py::FUNCTION, not `%s`", target);
    }
}

void command_schema(Run *run) {
    Strings operands = run->arguments.operands;
    bool of_config = operands.count > 0 && str_equal(operands.items[0], "config");
    console_print_exactly(&run->console,
                          of_config ? schema_of_config(run->arena) : schema_of_spec(run->arena));
}
