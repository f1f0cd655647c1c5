/* Finds all that the running code can still reach, as a garbage collector would. */
#ifndef MULLION_INTERPRETER_LIFETIMES_REACH_H
#define MULLION_INTERPRETER_LIFETIMES_REACH_H

#include "analyzer/interpreter/eval.h"

/* What is told of each thing that can change, once. Any of them may be NULL. */
typedef struct {
    void (*bindings)(void *context, Bindings *bindings);
    void (*items)(void *context, Items *items, Type type);
    void (*iterator)(void *context, Iterator *iterator);
    /* `name` is the variable or attribute by way of which it was first reached, or NULL. */
    void (*tensor)(void *context, Handle *handle, const char *name);
    /* With this, objects are not searched: it is told each time that one is met. */
    void (*object)(void *context, const Object *object);
    void (*value)(void *context, Value value); /* each one that is met, numbers too */
    void *context;
} ReachVisitor;

/* Starts from the frames and temporaries in `eval->held`, the parameters and the files. */
void reach_all(Eval *eval, const ReachVisitor *visitor);

/* Starts from one value, which goes by that name. */
void reach_from(Eval *eval, const ReachVisitor *visitor, Value value, const char *name);

/* From inside a visitor: searches this value too. */
void reach_also(Eval *eval, Value value);

#endif
