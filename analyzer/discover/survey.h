/* What a function seems to need from a spec, by the look of its code. */
#ifndef MULLION_DISCOVER_SURVEY_H
#define MULLION_DISCOVER_SURVEY_H

#include "analyzer/interpreter/module.h"

typedef struct {
    const char *name;       /* with its class */
    const PyNode *function; /* the `def` */
    const PyNode *owner;    /* the class, or NULL */
} Callable;

typedef VEC(Callable) Callables;
typedef VEC(const char *) Names;

/* An argument of the function, or an attribute of `self`. */
typedef struct {
    const char *name;
    const PyNode *given; /* the default that the code has for it, or NULL */
    bool is_argument;
    size_t length; /* if it is used as a tuple, of how many items; else 0 */
    bool is_tested, is_number, is_called;
    const char *option; /* a string that it is compared with, or NULL */
} Need;

typedef struct {
    const char *tensor; /* the argument that takes the input, or NULL */
    Names axes;         /* its axes, as the code names them; "" where it does not */
    const PyNode
        *reshape; /* of that tensor as it is passed, if the code does not unpack its shape */
    VEC(Need) needs;
    Names layers; /* attributes of `self` that it calls, and that may be opaque */
    bool numpy;
    bool returns_tuple;
} Survey;

Callables callables_of(Arena *arena, const Module *module);

/* The layout steps that it calls, or none if they are too few to make it layout code. */
Names layout_steps_of(Arena *arena, const PyNode *function);

Survey survey_callable(Arena *arena, const Module *module, Callable callable);

/* The last name before a call's brackets, or "" for any other node. */
const char *called_name(const PyNode *node);
bool names_include(const Names *names, const char *name);

#endif
