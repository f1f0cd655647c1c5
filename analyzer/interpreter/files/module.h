/* A Python file, indexed by the names that it defines. It is parsed once, and shared by all runs.
 */
#ifndef MULLION_INTERPRETER_FILES_MODULE_H
#define MULLION_INTERPRETER_FILES_MODULE_H

#include "analyzer/interpreter/trace.h"
#include "analyzer/python/tree.h"

typedef struct Definition {
    const char *name;
    const PyNode *node; /* a function, class, alias or assignment; anything else changes the name */
    bool conditional;   /* under an `if`, a `try` or a loop */
    bool deferred;      /* it gives the same whenever it runs, so it waits until the name is read */
} Definition;

struct Module {
    const Source *source;
    const PyNode *tree;
    VEC(Definition) definitions; /* by name, then by place */
    size_t most_definitions;     /* of any one name, which is what module_find may have to read */
    PyNodes active;  /* the statements that must run on import: all that are not deferred */
    PyNodes imports; /* the statements at the top level */
    PyNodes star_imports;
    bool reaches_out;     /* importing it may change another file of its project */
    bool replaces_itself; /* it sets `sys.modules[__name__]` */
    Waivers waivers;
};

/* Also sorts the statements at the top level into the deferred and the active (schedule.c). */
const Module *module_parse(Arena *arena, const Source *source, Error *error);

/* The same without that. */
Module *module_index(Arena *arena, const Source *source, Error *error);

/*
 * What `name` means once the file has run up to the offset `before`, or NULL. If that depends on
 * code that would have to run, `unsure` is set.
 */
const Definition *module_find(const Module *module, const char *name, size_t before, bool *unsure);

/* Whether the dotted name starts with a package that is never the project's own, such as torch. */
bool module_is_library(const char *name);

/* The `# mullion: allow` comments of a parsed block or file. */
bool waivers_in_comments(Arena *arena, const PyNode *tree, Waivers *waivers, Error *error);

/* Whether the statement, apart from any block inside it, gives `name` a value. */
bool statement_binds(const PyNode *statement, const char *name);
bool statement_is_main_guard(const PyNode *node);
bool statement_binds_attribute(const PyNode *statement, const char *name);

#endif
