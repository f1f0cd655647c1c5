/* The Python files of a spec, indexed by the names that they define. Nothing in them is run. */
#ifndef MULLION_INTERPRETER_MODULE_H
#define MULLION_INTERPRETER_MODULE_H

#include "analyzer/interpreter/trace.h"
#include "analyzer/python/tree.h"

typedef struct Definition {
    const char *name;
    const PyNode *node; /* a function, class, alias or assignment; anything else changes the name */
    bool conditional;   /* under an `if`, a `try` or a loop */
} Definition;

struct Module {
    const Source *source;
    const PyNode *tree;
    VEC(Definition) definitions; /* by name, then by place */
    size_t most_definitions;     /* of any one name, which is what module_find may have to read */
    Waivers waivers;
};

typedef struct Modules {
    Arena *arena;
    VEC(Module) files;
    const PyNode **recipes; /* library.c's, each parsed on first use */
    int64_t long_work;      /* what all runs together have spent beyond their free share */
} Modules;

Modules *modules_load(Arena *arena, const Spec *spec, SourceLoader loader, Error *error);
const Module *module_parse(Arena *arena, const Source *source, Error *error);

/*
 * What `name` means once the file has run up to the offset `before`, or NULL. If that depends on
 * code that would have to run, `unsure` is set.
 */
const Definition *module_find(const Module *module, const char *name, size_t before, bool *unsure);

/* The `# mullion: allow` comments of a parsed block or file. */
bool waivers_in_comments(Arena *arena, const PyNode *tree, Waivers *waivers, Error *error);

/* Whether the statement, apart from any block inside it, gives `name` a value. */
bool statement_binds(const PyNode *statement, const char *name);
bool statement_binds_attribute(const PyNode *statement, const char *name);

#endif
