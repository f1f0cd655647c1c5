/* The static helpers and tables of one generated file. Only those that it uses are printed. */
#ifndef MULLION_CODEGEN_DEFINITIONS_H
#define MULLION_CODEGEN_DEFINITIONS_H

#include "analyzer/base/vec.h"
#include "codegen/writer.h"

typedef struct {
    const char *name; /* with the prefix */
    const char *code;
} HelperDefinition;

typedef struct {
    Arena *arena;
    const char *prefix;
    VEC(HelperDefinition) items; /* each may use those before it */
    bool on_device;              /* what is added from now on is for a CUDA device */
} Definitions;

/* Starts with the functions that sym_c_text calls, for a style whose helper_prefix is `prefix`. */
Definitions *definitions_new(Arena *arena, const char *prefix);

/* `$` in the code stands for the prefix. Gives the prefixed name. A second one is ignored. */
const char *definitions_add(Definitions *definitions, const char *name, const char *code);

/* The same, named STEM, STEM2... with `@` in the code for the name. Like code is shared. */
const char *definitions_add_numbered(Definitions *definitions, const char *stem, const char *code);

/* Writes the definitions that `code` needs, directly or through others. One that ends in a
 * line break gets an empty line after it. */
void definitions_write(const Definitions *definitions, const char *code, Writer *writer);

/* Whether the identifier is in the code, outside comments. */
bool code_mentions(const char *code, const char *identifier);

/* The code with `new` wherever it had `old`. */
const char *code_replace(Arena *arena, const char *code, const char *old, const char *new);

/* The code with a qualifier, such as "__device__", on each of its static inline functions. */
const char *code_for_device(Arena *arena, const char *code, const char *qualifier);

/* Writes a static function, telling the compiler of any of `maybe_unused` that it does not use. */
void write_static_function(Writer *writer, const char *head, const char *const *maybe_unused,
                           const Writer *body);

#endif
