/* Identifiers made from a spec's names, safe from keywords, the C library and each other. */
#ifndef MULLION_CODEGEN_NAMES_H
#define MULLION_CODEGEN_NAMES_H

#include <stdbool.h>

#include "analyzer/base/vec.h"

/* The names in use in one function or struct. Start one as `Names names = {.arena = arena};`. */
typedef struct {
    Arena *arena;
    const char *prefix; /* of the names at file scope, which are kept clear of; may be NULL */
    VEC(const char *) taken;
} Names;

/*
 * An identifier near to `wanted`, which may be any text: "h/16" gives "h_16", "int" gives "int_",
 * and a second "h" gives "h2". Claim the names that the code itself uses first.
 */
const char *names_claim(Names *names, const char *wanted);

/* Why files and functions cannot be named after this layout, as "it is ...", or NULL. */
const char *layout_name_fault(const char *name, bool python);

#endif
