#include "cli/layouts/config_finder.h"

#include <string.h>
#include <sys/stat.h>

#include "cli/system/files.h"

static const char *const NAMES[] = {CONFIG_FILE_NAME, "mullion.yml"};

typedef struct {
    const char *folder; /* absolute, and ended by a slash */
    const Config *config;
    bool broken;
} Found;

struct ConfigFinder {
    Arena *arena;
    const char *forced;
    VEC(Found) found;
};

ConfigFinder *config_finder_new(Arena *arena, const char *forced) {
    return arena_copy(arena, &(ConfigFinder){.arena = arena, .forced = forced},
                      sizeof(ConfigFinder));
}

bool config_is_named(const char *path) {
    return str_equal(path_name(path), NAMES[0]) || str_equal(path_name(path), NAMES[1]);
}

static const char *with_slash(Arena *arena, const char *folder) {
    return !folder ? "" : str_ends_with(folder, "/") ? folder : str_format(arena, "%s/", folder);
}

/* Empty if the folder does not exist. */
static const char *folder_of(Arena *arena, const char *path) {
    return with_slash(arena, path_resolve(arena, path_beside(arena, path, ".")));
}

static const char *without_prefix(const char *path, const char *folder) {
    return path + (str_starts_with(path, folder) ? strlen(folder) : 0);
}

static const char *config_in(Arena *arena, const char *folder) {
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *path = str_format(arena, "%s%s", folder, NAMES[i]);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
            return without_prefix(path, folder_of(arena, "."));
        }
    }
    return NULL;
}

static Found load(ConfigFinder *finder, const char *folder, const char *path, Error *error) {
    for (size_t i = finder->found.count; i-- > 0;) {
        if (str_equal(finder->found.items[i].folder, folder)) {
            return finder->found.items[i];
        }
    }
    Arena *arena = finder->arena;
    const Source *source = file_read_source(arena, path, error);
    const Config *config = source ? config_read(arena, source, error) : NULL;
    Found found = {str_format(arena, "%s", folder), config, !config};
    VEC_PUSH(arena, finder->found, found);
    return found;
}

static Found find_upward(ConfigFinder *finder, Arena *scratch, const char *start, Error *error) {
    if (finder->forced) {
        return load(finder, folder_of(scratch, finder->forced), finder->forced, error);
    }
    for (size_t length = strlen(start); length > 0; length--) {
        if (start[length - 1] == '/') {
            const char *folder = str_copy(scratch, start, length);
            const char *path = config_in(scratch, folder);
            if (path) {
                return load(finder, folder, path, error);
            }
        }
    }
    return (Found){.folder = ""};
}

static bool find(ConfigFinder *finder, const char *spec_path, const char *end, FileConfig *result,
                 Error *error) {
    Arena *scratch = arena_child(finder->arena);
    const char *folder = folder_of(scratch, spec_path ? spec_path : ".");
    Found found = find_upward(finder, scratch, folder, error);
    const char *path = spec_path
                           ? str_format(scratch, "%s%s%s", without_prefix(folder, found.folder),
                                        path_name(spec_path), end)
                           : NULL;
    bool usable =
        !found.broken && config_for_path(found.config, finder->arena, path, result, error);
    arena_free(scratch);
    return usable;
}

bool config_find(ConfigFinder *finder, const char *spec_path, FileConfig *result, Error *error) {
    return find(finder, spec_path, "", result, error);
}

bool config_find_for_folder(ConfigFinder *finder, const char *path, FileConfig *result,
                            Error *error) {
    return find(finder, path, "/", result, error);
}
