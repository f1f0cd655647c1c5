/* The Python files of one layout: those that it lists, and those that they import. */
#ifndef MULLION_INTERPRETER_FILES_PROJECT_H
#define MULLION_INTERPRETER_FILES_PROJECT_H

#include "analyzer/interpreter/files/module.h"

/* What an import can name: a file, a package with its `__init__.py`, or a bare folder. */
typedef struct {
    const char *file, *folder; /* either may be NULL */
    const Module *module;      /* once the file has been read */
    Error error;               /* if it could not be */
} ProjectPath;

/* What a search for a module found. */
typedef struct {
    const char *from, *name;
    const ProjectPath *found; /* or NULL */
    const ProjectPath *rival; /* another that Python could mean just as well, or NULL */
} ProjectSearch;

typedef struct Modules {
    Arena *arena;
    const Spec *spec;
    SourceLoader loader;
    VEC(const ProjectPath *) files; /* those that the spec lists */
    VEC(ProjectPath *) known;
    VEC(ProjectSearch) searches;
    PyNodes too_long; /* statements that ran for too long on import, and need not be tried again */
    size_t bytes;     /* of the files that have been read */
    const PyNode **recipes; /* the library's, each parsed on first use */
    int model_runs;
    int64_t long_work; /* what all runs together have spent beyond their free share */
} Modules;

Modules *modules_load(Arena *arena, const Spec *spec, SourceLoader loader, Error *error);

/* What `name`, such as "a.b" or "..a", means in the file at `from`. */
ProjectSearch project_find(Modules *modules, const char *from, const char *name);

/* The file or folder `name` in a package, or NULL. */
const ProjectPath *project_child(Modules *modules, const ProjectPath *package, const char *name);

/* Sets the path's module, or its error. A folder has neither. */
void project_read(Modules *modules, const ProjectPath *path, Span named_at);

/* The Python file that the span is in; NULL if it is in the spec. */
const Module *module_at(const Program *program, Span span);

/* "Block.forward"; NULL outside the functions of Python files. */
const char *function_at(const Program *program, Span span);

#endif
