/* The functions of a Python file, and the window code in them, by the look of it. */
#ifndef MULLION_DISCOVER_OUTLINE_H
#define MULLION_DISCOVER_OUTLINE_H

#include "analyzer/discover/roles.h"
#include "analyzer/interpreter/files/module.h"

typedef struct Callable {
    const char *name;       /* with its class */
    const PyNode *function; /* the `def` */
    const PyNode *owner;    /* the class, or NULL */
    PyNodes sites;          /* the calls that cut or join windows, and the slices that cut tiles */
    bool is_tiler;          /* a loop cuts them */
    VEC(const struct Callable *) callers; /* in this file */
    const struct Callable *undoes;        /* the function that its name says it is the inverse of */
} Callable;

typedef struct {
    const char *name;
    const PyNode *node;
    Callable *callable; /* or NULL */
} Entry;

typedef struct {
    const Module *module;
    VEC(Callable *) callables; /* in the file's order */
    VEC(Entry) entries;        /* by name: what the top level binds, and each `Class.method` */
} Outline;

const Outline *module_outline(Arena *arena, const Module *module);

/* The same with only the names of the callables, to which sites.c adds the rest. */
Outline *outline_names(Arena *arena, const Module *module);

/* NULL if the file's top level does not bind the name. */
const Entry *outline_find(const Outline *outline, const char *name);

/* A method of the class or of its bases in this file, or NULL. */
const Callable *outline_method(const Outline *outline, Arena *arena, const PyNode *owner,
                               const char *name);

/* The function of this file that a call in a method of `owner`, which may be NULL, names. */
const Callable *outline_callee(const Outline *outline, Arena *arena, const PyNode *owner,
                               const PyNode *call);

/* What `__init__` last assigns to `self.NAME`, or NULL. */
const PyNode *outline_attribute(const Outline *outline, Arena *arena, const PyNode *owner,
                                const char *name);

/* The last name before a call's brackets, or "" for any other node. */
const char *called_name(const PyNode *node);

/* The sizes or axes that a call such as `view` or `permute` is given, loose or in a tuple. */
PyNodes listed_arguments(const PyNode *call);

/* Whether it is `self` or `cls`. */
bool is_self(const PyNode *node);
bool is_decorated(const PyNode *function, const char *decorator);
Span name_span(const PyNode *function);

/* The nodes of one kind at and below `root`, in the order of the source. */
PyNodes nodes_of_kind(Arena *arena, const PyNode *root, PyKind kind);

/* Whether the call moves or regroups elements, so that it must never be taken for opaque. */
bool is_layout_call(const PyNode *call);

/* Whether it is a slice such as `top:top + size`. */
bool has_moving_bounds(const PyNode *index);

/* Whether the expression makes a layer that cuts windows, such as `nn.Unfold(3)`. */
bool makes_window_layer(Arena *arena, const PyNode *value);

#endif
