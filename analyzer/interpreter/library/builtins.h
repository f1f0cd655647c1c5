/* The library functions that cannot be written in Python. The others are in library/. */
#ifndef MULLION_INTERPRETER_LIBRARY_BUILTINS_H
#define MULLION_INTERPRETER_LIBRARY_BUILTINS_H

#include "analyzer/interpreter/eval.h"

typedef struct {
    Eval *eval;
    const Value *values;
    size_t count;
    int variant;
} BuiltinCall;

/* Its arguments are positional. A recipe of the same name may take the calls with keywords. */
typedef struct {
    const char *name;
    size_t fewest, most;
    Value (*run)(const BuiltinCall *call);
    int variant; /* for a function that serves several rows */
} Builtin;

/* Each ends with a row that has no name. */
extern const Builtin ITEM_BUILTINS[], OBJECT_BUILTINS[], TENSOR_BUILTINS[];

#endif
