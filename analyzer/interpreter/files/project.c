/*
 * Finds the file that an import names. Python looks under the folder that the program starts from,
 * which a spec does not say. It is taken to be the folder above a listed file's package, or the
 * spec's own; failing those, a folder further up.
 */
#include "analyzer/interpreter/files/project.h"

#include <string.h>

#include "analyzer/base/paths.h"

enum {
    MAX_LEVELS_UP = 12
};

static const char *tidy_join(Modules *modules, const char *folder, const char *name) {
    return path_tidy(modules->arena, path_join(modules->arena, folder, name));
}

static const char *folder_of(Modules *modules, const char *file) {
    return path_tidy(modules->arena, path_beside(modules->arena, file, "."));
}

static PathKind kind_of(Modules *modules, const char *path) {
    if (modules->loader.kind_of) {
        return modules->loader.kind_of(modules->loader.context, path);
    }
    for (size_t i = 0; i < modules->files.count; i++) {
        const char *listed = modules->files.items[i]->file;
        if (str_starts_with(listed, path) && strchr("/", listed[strlen(path)])) {
            return listed[strlen(path)] ? PATH_FOLDER : PATH_FILE;
        }
    }
    return PATH_NOTHING;
}

static bool is_package(Modules *modules, const char *folder) {
    return kind_of(modules, tidy_join(modules, folder, "__init__.py")) == PATH_FILE;
}

static const ProjectPath *intern(Modules *modules, const char *file, const char *folder) {
    for (size_t i = 0; i < modules->known.count; i++) {
        const ProjectPath *known = modules->known.items[i];
        if (file ? known->file && str_equal(known->file, file)
                 : !known->file && str_equal(known->folder, folder)) {
            return known;
        }
    }
    ProjectPath *path = ARENA_NEW(modules->arena, ProjectPath);
    *path = (ProjectPath){.file = file, .folder = folder};
    VEC_PUSH(modules->arena, modules->known, path);
    return path;
}

static const ProjectPath *folder_as_module(Modules *modules, const char *folder) {
    bool has_file = is_package(modules, folder);
    return intern(modules, has_file ? tidy_join(modules, folder, "__init__.py") : NULL, folder);
}

/* In Python's order: a package, a file, a bare folder. */
static const ProjectPath *find_in(Modules *modules, const char *folder, const char *name) {
    const char *path = tidy_join(modules, folder, name);
    const char *file = str_format(modules->arena, "%s.py", path);
    if (!is_package(modules, path) && kind_of(modules, file) == PATH_FILE) {
        return intern(modules, file, NULL);
    }
    return kind_of(modules, path) == PATH_FOLDER ? folder_as_module(modules, path) : NULL;
}

static const ProjectPath *find_under(Modules *modules, const char *root, const char *dotted) {
    const ProjectPath *found = NULL;
    for (const char *at = dotted; *at; at += *at == '.') {
        size_t length = strcspn(at, ".");
        found = root ? find_in(modules, root, str_copy(modules->arena, at, length)) : NULL;
        root = found ? found->folder : NULL;
        at += length;
    }
    return found;
}

static const char *root_of(Modules *modules, const char *file) {
    const char *folder = folder_of(modules, file);
    for (int i = 0; i < MAX_LEVELS_UP && is_package(modules, folder); i++) {
        folder = tidy_join(modules, folder, "..");
    }
    return folder;
}

static bool is_listed(const Modules *modules, const ProjectPath *path) {
    bool listed = false;
    for (size_t i = 0; i < modules->files.count; i++) {
        listed |= modules->files.items[i] == path;
    }
    return listed;
}

/* A file wins over a bare folder, and a listed file over another. Otherwise two are rivals. */
static void offer(const Modules *modules, ProjectSearch *search, const ProjectPath *path) {
    const ProjectPath *held = search->found;
    if (!path || path == held || (held && !path->file)) {
        return;
    }
    if (!held || !held->file || (is_listed(modules, path) && !is_listed(modules, held))) {
        search->found = path;
        search->rival = NULL;
    } else if (is_listed(modules, path) == is_listed(modules, held)) {
        search->rival = path;
    }
}

static bool has_file(const ProjectSearch *search) {
    return search->found && search->found->file;
}

static bool is_within(const char *folder, const char *outer) {
    if (str_equal(outer, ".")) {
        return folder[0] != '/' && !str_starts_with(folder, "..");
    }
    return str_starts_with(folder, outer) && strchr("/", folder[strlen(outer)]) &&
           !str_ends_with(folder, "..");
}

/* Outside the spec's folder, a lone file of the right name is more likely a stranger's. */
static void search_upward(Modules *modules, ProjectSearch *search, const char *spec_folder) {
    const char *folder = folder_of(modules, search->from);
    for (int i = 0; i < MAX_LEVELS_UP && !has_file(search); i++) {
        bool may_be_root = !is_package(modules, folder) ||
                           (i == 0 && is_listed(modules, intern(modules, search->from, NULL)));
        const ProjectPath *found = may_be_root ? find_under(modules, folder, search->name) : NULL;
        bool is_top = kind_of(modules, tidy_join(modules, folder, ".git")) != PATH_NOTHING;
        bool is_own = i == 0 || is_top || is_within(folder, spec_folder);
        if (found && (is_own || strchr(search->name, '.') || (found->folder && found->file))) {
            offer(modules, search, found);
        }
        if (is_top || str_equal(folder, "/")) {
            return;
        }
        folder = tidy_join(modules, folder, "..");
    }
}

static void search_absolute(Modules *modules, ProjectSearch *search) {
    const char *spec_folder = folder_of(modules, modules->spec->source->path);
    bool from_spec = str_equal(search->from, modules->spec->source->path);
    const char *entry = search->from;
    if (!from_spec && !is_listed(modules, intern(modules, search->from, NULL))) {
        entry = modules->files.count ? modules->files.items[0]->file : entry;
    }
    offer(modules, search, find_under(modules, root_of(modules, entry), search->name));
    offer(modules, search, find_under(modules, spec_folder, search->name));
    bool settled = has_file(search) && !from_spec;
    for (size_t i = 0; i < modules->files.count && !settled; i++) {
        const char *listed = modules->files.items[i]->file;
        offer(modules, search, find_under(modules, root_of(modules, listed), search->name));
        const ProjectPath *beside = find_under(modules, folder_of(modules, listed), search->name);
        offer(modules, search, is_listed(modules, beside) ? beside : NULL);
    }
    search_upward(modules, search, spec_folder);
}

static const ProjectPath *find_relative(Modules *modules, const char *from, const char *name) {
    const char *folder = folder_of(modules, from);
    for (name++; *name == '.'; name++) {
        folder = tidy_join(modules, folder, "..");
    }
    return *name ? find_under(modules, folder, name) : folder_as_module(modules, folder);
}

static const ProjectSearch *earlier_search(const Modules *modules, const char *from,
                                           const char *name) {
    for (size_t i = 0; i < modules->searches.count; i++) {
        const ProjectSearch *search = &modules->searches.items[i];
        if (search->from == from && str_equal(search->name, name)) {
            return search;
        }
    }
    return NULL;
}

ProjectSearch project_find(Modules *modules, const char *from, const char *name) {
    ProjectSearch search = {.from = from, .name = name};
    if (module_is_library(name)) {
        return search;
    }
    const ProjectSearch *earlier = earlier_search(modules, from, name);
    if (earlier) {
        return *earlier;
    }
    if (name[0] == '.') {
        search.found = find_relative(modules, from, name);
    } else {
        search_absolute(modules, &search);
    }
    VEC_PUSH(modules->arena, modules->searches, search);
    return search;
}

const ProjectPath *project_child(Modules *modules, const ProjectPath *package, const char *name) {
    if (!package->folder || strpbrk(name, "./") || !name[0]) {
        return NULL;
    }
    const ProjectSearch *earlier = earlier_search(modules, package->folder, name);
    if (earlier) {
        return earlier->found;
    }
    const ProjectPath *found = find_in(modules, package->folder, name);
    VEC_PUSH(modules->arena, modules->searches, {package->folder, name, found, NULL});
    return found;
}

/* The error points at the file's name, so that no line of a file that is not Python gets shown. */
static Error unreadable(Arena *arena, const char *path, Span named_at, Error cause) {
    if (!cause.span.source || cause.span.source == named_at.source) {
        return (Error){named_at, cause.message ? cause.message : "there are no files to read",
                       NULL};
    }
    Position at = source_position(cause.span.source, cause.span.start);
    return (Error){named_at,
                   str_format(arena, "cannot read %s as Python: line %zu, column %zu: %s", path,
                              at.line, at.column, cause.message),
                   cause.help};
}

static void read_file(Modules *modules, ProjectPath *path, const char *written, Word shown) {
    Arena *arena = modules->arena;
    SourceLoader loader = modules->loader;
    Error cause = {0};
    const Module *module =
        loader.load ? loader.load(loader.context, arena, written, shown.span, &cause) : NULL;
    if (!module) {
        path->error = unreadable(arena, shown.text, shown.span, cause);
    } else if ((modules->bytes += module->source->length) > PY_MAX_BYTES) {
        error_set(&path->error, arena, shown.span, "a layout's Python files may add up to %d MiB",
                  PY_MAX_BYTES >> 20);
    } else {
        path->module = module;
    }
}

void project_read(Modules *modules, const ProjectPath *path, Span named_at) {
    if (path->file && !path->module && !path->error.message) {
        read_file(modules, (ProjectPath *)path, path->file, (Word){path->file, named_at});
    }
}

Modules *modules_load(Arena *arena, const Spec *spec, SourceLoader loader, Error *error) {
    Modules *modules = ARENA_NEW(arena, Modules);
    *modules = (Modules){.arena = arena, .spec = spec, .loader = loader};
    for (size_t i = 0; i < spec->python.count; i++) {
        const char *written = path_beside(arena, spec->source->path, spec->python.items[i].text);
        ProjectPath read = {0};
        read_file(modules, &read, written, spec->python.items[i]);
        if (!read.module) {
            *error = error->message ? *error : read.error;
            return NULL;
        }
        const char *file = path_tidy(arena, read.module->source->path);
        bool opens_package = str_equal(path_name(file), "__init__.py");
        const ProjectPath *path =
            intern(modules, file, opens_package ? folder_of(modules, file) : NULL);
        ((ProjectPath *)path)->module = read.module;
        if (!is_listed(modules, path)) {
            VEC_PUSH(arena, modules->files, path);
        }
    }
    return modules;
}

const Module *module_at(const Program *program, Span span) {
    for (size_t i = 0; i < program->modules->known.count; i++) {
        const Module *module = program->modules->known.items[i]->module;
        if (module && module->source == span.source) {
            return module;
        }
    }
    return NULL;
}

const char *function_at(const Program *program, Span span) {
    const Module *module = span.source ? module_at(program, span) : NULL;
    PyNodes around = module ? nodes_around(program->arena, module->tree, span) : (PyNodes){0};
    const char *name = NULL;
    for (size_t i = 0; i < around.count; i++) {
        const PyNode *node = around.items[i];
        if (node->kind == PY_FUNCTION || node->kind == PY_CLASS) {
            name = name ? str_format(program->arena, "%s.%s", name, node->text) : node->text;
        }
    }
    return name;
}
