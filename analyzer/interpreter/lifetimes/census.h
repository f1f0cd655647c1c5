/* What is live at one step, by the names that hold it and by module. */
#ifndef MULLION_INTERPRETER_LIFETIMES_CENSUS_H
#define MULLION_INTERPRETER_LIFETIMES_CENSUS_H

#include "analyzer/interpreter/eval.h"

/* An `nn.Module` of the run. The figures are its own, without those of its children. */
typedef struct ModuleUse {
    const Object *object;
    const char *name;         /* its attribute or number; of a root, its class */
    struct ModuleUse *parent; /* or NULL */
    Wide weights, activations;
    Wide highest; /* the most that is live while it runs */
} ModuleUse;

typedef struct {
    const Step *owner;
    const char *variable;   /* that holds it; NULL if only a temporary does */
    const PyNode *function; /* whose variable that is; NULL in the spec and at a file's top level */
    bool is_direct;         /* the variable is the tensor, and not a container */
    int holders;            /* variables, temporaries and calls in progress */
    ModuleUse *module;      /* whose weight it is, or else in which it was made; or NULL */
    bool is_weight;
} LiveStorage;

typedef struct Census {
    int step_id;
    VEC(LiveStorage) live;    /* without the inputs */
    VEC(ModuleUse *) modules; /* a parent before its children */
    ModuleUse *running;       /* the innermost at that step, or NULL */
    struct Canvass *canvass;
} Census;

/* A census is told of each step of one run, and then adds up. trace_census does all that. */
Census *census_new(Arena *arena, int step_id);
void census_note(Eval *eval, const Step *step);
void census_finish(Census *census);

#endif
