#include "cli/layouts/config_finder.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli/run.h"
#include "cli/system/files.h"
#include "cli/text/table.h"

static const char *const NAMES[] = {CONFIG_FILE_NAME, "mullion.yml"};

typedef struct {
    const char *folder; /* as path_resolve_folder gives it */
    const Config *config;
    bool broken;
    const char *left_out; /* the first spec that `include` has left out */
} Found;

struct ConfigFinder {
    Arena *arena;
    const char *forced;
    Table by_folder; /* the Found that counts in each folder that has been asked about */
    VEC(Found *) found;
};

ConfigFinder *config_finder_new(Arena *arena, const char *forced) {
    ConfigFinder finder = {.arena = arena, .forced = forced, .by_folder.arena = arena};
    return arena_copy(arena, &finder, sizeof finder);
}

bool config_is_named(const char *path) {
    return str_equal(path_name(path), NAMES[0]) || str_equal(path_name(path), NAMES[1]);
}

bool config_is_misnamed(const char *path) {
    static const char *const NEAR[] = {"mullion.yaml", "mullion.yml", "mullion.json"};
    const char *name = path_name(path) + (path_name(path)[0] == '.');
    for (size_t i = 0; i < COUNT_OF(NEAR); i++) {
        if (strcasecmp(name, NEAR[i]) == 0) {
            return !config_is_named(path);
        }
    }
    return false;
}

/* From the working folder, if it is below that. */
static const char *config_in(Arena *arena, const char *folder, const char *name) {
    const char *path = str_format(arena, "%s%s", folder, name);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return NULL;
    }
    const char *here = path_resolve_folder(arena, ".");
    return path + (str_starts_with(path, here) ? strlen(here) : 0);
}

static Found *load(ConfigFinder *finder, const char *folder, const char *path, Error *error) {
    Arena *arena = finder->arena;
    const Source *source = error->message ? NULL : file_read_source(arena, path, error);
    const Config *config = source ? config_read(arena, source, error) : NULL;
    Found found = {str_format(arena, "%s", folder), config, .broken = !config};
    VEC_PUSH(arena, finder->found, arena_copy(arena, &found, sizeof found));
    return finder->found.items[finder->found.count - 1];
}

static Found *find_upward(ConfigFinder *finder, Arena *scratch, const char *folder, Error *error) {
    const TableEntry *known = table_find(&finder->by_folder, folder);
    if (known || !*folder) {
        return known ? known->value : NULL;
    }
    const char *path = config_in(scratch, folder, NAMES[0]);
    const char *other = config_in(scratch, folder, NAMES[1]);
    if (path && other) {
        error_set(error, finder->arena, file_span(finder->arena, other),
                  "this folder has two configurations");
        error->help = "move what this one says into " CONFIG_FILE_NAME;
    }
    const char *above = path_beside(scratch, str_copy(scratch, folder, strlen(folder) - 1), "");
    path = path ? path : other;
    Found *found =
        path ? load(finder, folder, path, error) : find_upward(finder, scratch, above, error);
    table_use(&finder->by_folder, folder)->value = found;
    return found;
}

static Found *find_for(ConfigFinder *finder, Arena *scratch, const char *path, Error *error) {
    if (finder->forced && finder->found.count > 0) {
        return finder->found.items[0];
    }
    const char *from = finder->forced ? finder->forced : path;
    const char *folder = path_resolve_folder(scratch, path_beside(scratch, from, "."));
    return finder->forced ? load(finder, folder, finder->forced, error)
                          : find_upward(finder, scratch, folder, error);
}

static bool find(ConfigFinder *finder, const char *path, const char *end, FileConfig *result,
                 Error *error) {
    Arena *scratch = arena_child(finder->arena);
    Found none = {.folder = ""};
    Found *found = find_for(finder, scratch, path ? path : ".", error);
    found = found ? found : &none;
    const char *subject = path ? str_format(scratch, "%s%s", path, end) : NULL;
    found->broken = found->broken ||
                    !config_for_path(found->config, found->folder, scratch, subject, result, error);
    arena_free(scratch);
    return !found->broken;
}

bool config_find(ConfigFinder *finder, const char *path, FileConfig *result, Error *error) {
    return find(finder, path, "", result, error);
}

bool config_find_for_folder(ConfigFinder *finder, const char *path, FileConfig *result,
                            Error *error) {
    return find(finder, path, "/", result, error);
}

void config_note_left_out(ConfigFinder *finder, const char *path) {
    Arena *scratch = arena_child(finder->arena);
    Found *found = find_for(finder, scratch, path, &(Error){0});
    found->left_out = found->left_out ? found->left_out : path;
    arena_free(scratch);
}

static bool was_searched(Run *run, const char *folder) {
    for (size_t i = 0; i < run->arguments.operands.count; i++) {
        const char *searched = path_resolve_folder(run->arena, run->arguments.operands.items[i]);
        if (*searched && str_starts_with(folder, searched)) {
            return true;
        }
    }
    return false;
}

void config_check_includes(const ConfigFinder *finder, Run *run) {
    for (size_t i = 0; i < finder->found.count; i++) {
        const Found *found = finder->found.items[i];
        const Word *unused =
            found->left_out && !found->broken ? config_unused_include(found->config) : NULL;
        if (unused && was_searched(run, found->folder)) {
            Error error = {0};
            error_set(&error, run->arena, unused->span,
                      "`%s` matches no file, and `include` leaves out the spec %s", unused->text,
                      found->left_out);
            error.help = "correct the pattern, or remove it";
            run_error(run, &error);
        }
    }
}
