#include "cli/layouts/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/layouts/config_finder.h"
#include "cli/layouts/inline_layout.h"
#include "cli/system/files.h"
#include "cli/system/git.h"
#include "cli/text/escape.h"
#include "cli/text/table.h"

typedef struct {
    Run *run;
    bool for_python;
    Table ignored; /* by git, in a search for Python */
    Inputs inputs;
    Table named;   /* by identity, with the path as its note */
    Strings links; /* that were not followed */
} Search;

static const char *identity_of(Arena *arena, const struct stat *status) {
    return str_format(arena, "%jx:%jx", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

/* Hidden entries that are not named for Mullion, and other projects' packages, are left out. */
static Strings list_folder(Arena *arena, DIR *directory) {
    Strings names = {0};
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const char *name = entry->d_name;
        bool is_hidden = name[0] == '.' && strncasecmp(name, ".mullion", strlen(".mullion")) != 0;
        if (!is_hidden && !str_equal(name, "node_modules") && !str_equal(name, "site-packages")) {
            VEC_PUSH(arena, names, str_format(arena, "%s", name));
        }
    }
    sort_words(names);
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

static bool is_python_file(const char *path, struct stat *status) {
    return str_ends_with(path, ".py") && stat(path, status) == 0 && S_ISREG(status->st_mode);
}

static bool holds(Arena *arena, const char *folder, const char *name) {
    return access(path_join(arena, folder, name), F_OK) == 0;
}

static void search_folder(Search *search, const char *folder, bool found);

static void search_entry(Search *search, Arena *scratch, const char *path) {
    Arena *arena = search->run->arena;
    Input input = {.found = true};
    struct stat status;
    if (table_find(&search->ignored, path)) {
        return;
    }
    if (lstat(path, &status) != 0) {
        /* What cannot be looked at may be a folder of specs. */
        input.folder_fault = has_spec_extension(path) ? 0 : errno;
        if (errno == ENOENT) {
            return;
        }
    } else if (S_ISDIR(status.st_mode)) {
        bool is_environment = search->for_python && (holds(scratch, path, "pyvenv.cfg") ||
                                                     holds(scratch, path, "conda-meta"));
        if (!is_environment) {
            search_folder(search, path, true);
        }
        return;
    } else if (search->for_python ? is_python_file(path, &status)
                                  : is_spec_file(scratch, path, &status)) {
        input.identity = identity_of(arena, &status);
    } else {
        if (S_ISLNK(status.st_mode) && !search->for_python) {
            VEC_PUSH(arena, search->links, str_format(arena, "%s", path));
        }
        return;
    }
    input.path = str_format(arena, "%s", path);
    VEC_PUSH(arena, search->inputs, input);
}

/* Links to folders are not followed, so the longest path that the system takes bounds the depth. */
static void search_folder(Search *search, const char *folder, bool found) {
    Arena *arena = search->run->arena;
    DIR *directory = opendir(folder);
    if (!directory) {
        Input input = {.found = found, .folder_fault = errno};
        input.path = str_format(arena, "%s", folder);
        VEC_PUSH(arena, search->inputs, input);
        return;
    }
    Arena *scratch = arena_child(arena);
    Strings names = list_folder(scratch, directory);
    closedir(directory);
    if (search->for_python && (!found || holds(scratch, folder, ".git"))) {
        git_add_ignored(&search->ignored, folder);
    }
    for (size_t i = 0; i < names.count; i++) {
        search_entry(search, scratch, path_join(scratch, folder, names.items[i]));
    }
    arena_free(scratch);
}

static void refuse_python(Run *run, const char *path) {
    Error error = {0};
    error_set(&error, run->arena, file_span(run->arena, path),
              "this is Python, and needs a spec that gives its sizes");
    const char *quoted = escape_shell(run->arena, path);
    error.help =
        str_format(run->arena, "run: mullion scan %s; or to start a spec, run: mullion init %s",
                   quoted, quoted);
    run_error(run, &error);
}

static void add_operand(Search *search, const char *path) {
    Arena *arena = search->run->arena;
    struct stat status;
    if (str_equal(path, "-") && !search->for_python) {
        VEC_PUSH(arena, search->inputs, (Input){.identity = STDIN_PATH});
    } else if (stat(path, &status) != 0) {
        VEC_PUSH(arena, search->inputs, (Input){.path = path});
    } else if (S_ISDIR(status.st_mode)) {
        search_folder(search, path, false);
    } else if (str_ends_with(path, ".py") && !search->for_python) {
        refuse_python(search->run, path);
    } else if (search->for_python || !config_is_named(path)) {
        Input input = {.path = path, .identity = identity_of(arena, &status)};
        TableEntry *entry = table_use(&search->named, input.identity);
        entry->note = entry->note ? entry->note : path;
        VEC_PUSH(arena, search->inputs, input);
    }
}

/* A file that is named is never skipped, even if a folder has led to it first. */
static void prefer_named(Search *search) {
    for (size_t i = 0; i < search->inputs.count; i++) {
        Input *input = &search->inputs.items[i];
        const char *named =
            input->identity ? table_use(&search->named, input->identity)->note : NULL;
        if (named) {
            input->path = named;
            input->found = false;
        }
    }
}

/* A link could lead anywhere, so only the files right inside its folder are looked at. */
static const char *unread_spec_behind(Arena *arena, const char *link, const Table *collected) {
    DIR *directory = opendir(link);
    if (!directory) {
        return NULL;
    }
    Strings names = list_folder(arena, directory);
    closedir(directory);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, link, names.items[i]);
        struct stat status;
        if (has_spec_extension(path) && lstat(path, &status) == 0 &&
            is_spec_file(arena, path, &status) &&
            !table_find(collected, identity_of(arena, &status)) && starts_like_spec(path)) {
            return path;
        }
    }
    return NULL;
}

static void add_links_to_specs(Search *search) {
    Arena *arena = search->run->arena;
    Table collected = {.arena = arena};
    for (size_t i = 0; search->links.count > 0 && i < search->inputs.count; i++) {
        const char *identity = search->inputs.items[i].identity;
        table_use(&collected, identity ? identity : "");
    }
    for (size_t i = 0; i < search->links.count; i++) {
        Arena *scratch = arena_child(arena);
        const char *spec = unread_spec_behind(scratch, search->links.items[i], &collected);
        if (spec) {
            VEC_PUSH(arena, search->inputs,
                     (Input){.path = search->links.items[i],
                             .found = true,
                             .linked_spec = str_format(arena, "%s", spec)});
        }
        arena_free(scratch);
    }
}

Inputs inputs_collect(Run *run, bool for_python) {
    Search search = {run, for_python, {.arena = run->arena}, .named = {.arena = run->arena}};
    const Source *source = inline_layout(run);
    if (source) {
        VEC_PUSH(run->arena, search.inputs, (Input){.source = source});
    }
    for (size_t i = 0; i < run->arguments.operands.count; i++) {
        add_operand(&search, run->arguments.operands.items[i]);
    }
    prefer_named(&search);
    add_links_to_specs(&search);
    return search.inputs;
}
