#include "cli/layouts/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/layouts/config.h"
#include "cli/layouts/inline_layout.h"
#include "cli/system/files.h"
#include "cli/text/escape.h"
#include "cli/text/table.h"

typedef struct {
    Run *run;
    Inputs inputs;
    Table seen;
} Search;

static bool is_first_visit(Search *search, const struct stat *status) {
    char key[48];
    snprintf(key, sizeof key, "%jx:%jx", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
    return table_use(&search->seen, key)->uses == 1;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Hidden entries and other projects' packages are left out. */
static Strings list_folder(Run *run, Arena *arena, const char *folder) {
    Strings names = {0};
    DIR *directory = opendir(folder);
    if (!directory) {
        const char *reason = strerror(errno);
        Error error = {0};
        error_set(&error, arena, file_span(arena, folder), "cannot read the folder: %s", reason);
        run_error(run, &error);
        return names;
    }
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const char *name = entry->d_name;
        if (name[0] != '.' && !str_equal(name, "node_modules") &&
            !str_equal(name, "site-packages")) {
            VEC_PUSH(arena, names, str_format(arena, "%s", name));
        }
    }
    closedir(directory);
    if (names.count) {
        qsort((void *)names.items, names.count, sizeof *names.items, compare_names);
    }
    return names;
}

/* Gives `status` that of a link's target. */
static bool is_spec_file(Arena *arena, const char *path, struct stat *status) {
    if (!has_spec_extension(path) || config_is_named(path)) {
        return false;
    }
    bool is_bad_link =
        S_ISLNK(status->st_mode) && (is_disguised(arena, path) || stat(path, status) != 0);
    return !is_bad_link && S_ISREG(status->st_mode);
}

/* Links to folders are not followed, so the longest path that the system takes bounds the depth. */
static void search_folder(Search *search, const char *folder) {
    Arena *arena = search->run->arena;
    Arena *scratch = arena_child(arena);
    Strings names = list_folder(search->run, scratch, folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(scratch, folder, names.items[i]);
        struct stat status;
        bool unreadable = lstat(path, &status) != 0;
        if (!unreadable && S_ISDIR(status.st_mode)) {
            search_folder(search, path);
        } else if (unreadable
                       ? has_spec_extension(path)
                       : is_spec_file(scratch, path, &status) && is_first_visit(search, &status)) {
            VEC_PUSH(arena, search->inputs,
                     (Input){.path = str_format(arena, "%s", path), .found = true});
        }
    }
    arena_free(scratch);
}

static void refuse_python(Run *run, const char *path) {
    Error error = {0};
    error_set(&error, run->arena, file_span(run->arena, path),
              "this is Python, and needs a spec that gives its sizes");
    error.help = str_format(run->arena, "to start one, run: mullion init %s",
                            escape_shell(run->arena, path));
    run_error(run, &error);
}

static void add_operand(Search *search, const char *path) {
    Arena *arena = search->run->arena;
    struct stat status;
    if (str_equal(path, "-")) {
        if (table_use(&search->seen, path)->uses == 1) {
            VEC_PUSH(arena, search->inputs, (Input){0});
        }
    } else if (stat(path, &status) != 0) {
        VEC_PUSH(arena, search->inputs, (Input){.path = path});
    } else if (S_ISDIR(status.st_mode)) {
        search_folder(search, path);
    } else if (str_ends_with(path, ".py")) {
        refuse_python(search->run, path);
    } else if (!config_is_named(path) && is_first_visit(search, &status)) {
        VEC_PUSH(arena, search->inputs, (Input){.path = path});
    }
}

Inputs inputs_collect(Run *run) {
    Search search = {.run = run, .seen = {.arena = run->arena}};
    const Source *source = inline_layout(run);
    if (source) {
        VEC_PUSH(run->arena, search.inputs, (Input){.source = source});
    }
    for (size_t i = 0; i < run->arguments.operands.count; i++) {
        add_operand(&search, run->arguments.operands.items[i]);
    }
    return search.inputs;
}
