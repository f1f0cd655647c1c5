/* What `mullion init` says about a Python file. It goes by the look of the code, and runs none. */
#ifndef MULLION_DISCOVER_STARTER_H
#define MULLION_DISCOVER_STARTER_H

#include "analyzer/base/source.h"
#include "analyzer/base/vec.h"

typedef struct {
    const char *name;  /* "window_partition" or "Block.forward" */
    Span span;         /* of the name */
    const char *steps; /* the layout steps in it, each once: "view, permute" */
} LayoutFunction;

typedef VEC(LayoutFunction) LayoutFunctions;

/* The functions and methods that hold window or layout code, in the file's order. */
bool starter_functions(Arena *arena, const Source *source, LayoutFunctions *functions,
                       Error *error);

/*
 * A spec for one function, whose guesses are marked TODO. `path` leads from the spec's folder to
 * the file. Gives NULL and sets the error if the file is not Python or has no such function.
 */
const char *starter_for_function(Arena *arena, const Source *source, const char *path,
                                 const char *name, Error *error);

#endif
