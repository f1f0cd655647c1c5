#include "cli/layouts/python_files.h"

#include <sys/stat.h>

#include "analyzer/interpreter/files/module.h"
#include "cli/system/files.h"
#include "cli/text/table.h"

enum {
    MAX_KEPT_BYTES = 96 << 20
};

typedef struct PythonFile {
    Arena *arena;         /* NULL while it is not in memory */
    const Module *module; /* or NULL, and the error says why */
    Error error;
    size_t round; /* in which it was last used */
    struct PythonFile *older, *newer;
} PythonFile;

struct PythonFiles {
    Arena *arena, *parsed;
    Table by_path, kinds;
    PythonFile ring; /* of those in memory; `ring.newer` is the oldest */
    size_t round;    /* counts the calls of python_files_trim */
};

PythonFiles *python_files_new(Arena *arena) {
    PythonFiles *files = ARENA_NEW(arena, PythonFiles);
    *files = (PythonFiles){arena, arena_child(arena), .by_path.arena = arena, .kinds.arena = arena};
    files->ring.older = files->ring.newer = &files->ring;
    return files;
}

static void unlink_file(PythonFile *file) {
    file->older->newer = file->newer;
    file->newer->older = file->older;
}

static void link_as_newest(PythonFiles *files, PythonFile *file) {
    file->older = files->ring.older;
    file->newer = &files->ring;
    file->older->newer = file->newer->older = file;
    file->round = files->round;
}

/* Specs in different folders reach one file by different paths. */
static const char *shortest_path(Arena *arena, const char *path) {
    const char *tidy = path_tidy(arena, path);
    if (str_equal(tidy, path)) {
        return path;
    }
    const char *folder = path_resolve(arena, path_beside(arena, path, "."));
    const char *tidy_folder = path_resolve(arena, path_beside(arena, tidy, "."));
    return folder && tidy_folder && str_equal(folder, tidy_folder) ? tidy : path;
}

static const Module *load(void *context, Arena *arena, const char *path, Span named_at,
                          Error *error) {
    PythonFiles *files = context;
    path = shortest_path(arena, path);
    TableEntry *entry = table_use(&files->by_path, path);
    entry->value = entry->value ? entry->value : ARENA_NEW(files->arena, PythonFile);
    PythonFile *file = entry->value;
    if (file->arena) {
        unlink_file(file);
    } else {
        *file = (PythonFile){.arena = arena_child(files->parsed)};
        const Source *source = file_read_python(file->arena, path, (Span){0}, &file->error);
        file->module = source ? module_parse(file->arena, source, &file->error) : NULL;
    }
    link_as_newest(files, file);
    if (!file->module && !error->message) {
        *error = file->error;
        error->span = error->span.source ? error->span : named_at;
    }
    return file->module;
}

static PathKind kind_of(void *context, const char *path) {
    static const PathKind KINDS[] = {PATH_NOTHING, PATH_FILE, PATH_FOLDER};
    TableEntry *entry = table_use(&((PythonFiles *)context)->kinds, path);
    if (!entry->value) {
        struct stat status;
        size_t kind = stat(path, &status) != 0 ? 0 : 1 + S_ISDIR(status.st_mode);
        entry->value = (void *)&KINDS[kind];
    }
    return *(const PathKind *)entry->value;
}

SourceLoader python_files_loader(PythonFiles *files) {
    return (SourceLoader){load, kind_of, files};
}

/* What the last layout used is kept whatever its size, as the next one is likely to use it too. */
void python_files_trim(PythonFiles *files) {
    PythonFile *oldest = files->ring.newer;
    if (oldest == &files->ring || files->ring.older->round != files->round) {
        return;
    }
    while (oldest->round < files->round && arena_bytes_held(files->parsed) > MAX_KEPT_BYTES) {
        unlink_file(oldest);
        arena_free(oldest->arena);
        oldest->arena = NULL;
        oldest = oldest->newer;
    }
    files->round++;
}
