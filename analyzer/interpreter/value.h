/* Python's values, with integers and truths that may depend on the free sizes. */
#ifndef MULLION_INTERPRETER_VALUE_H
#define MULLION_INTERPRETER_VALUE_H

#include "analyzer/graph/step.h"
#include "analyzer/python/tree.h"

/* The types from TYPE_TUPLE to TYPE_SLICE have items. */
typedef enum {
    TYPE_NONE,
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_STRING,
    TYPE_TUPLE,
    TYPE_LIST,
    TYPE_RANGE,
    TYPE_SET,
    TYPE_ITERATOR, /* the items that are left */
    TYPE_DICT,     /* each key, then its value */
    TYPE_SLICE,
    TYPE_ELLIPSIS,
    TYPE_TENSOR,
    TYPE_DTYPE,
    TYPE_SYMBOL, /* something in a library, by its full name */
    TYPE_FUNCTION,
    TYPE_METHOD,
    TYPE_CLASS,
    TYPE_OBJECT,
    TYPE_UNKNOWN
} Type;

typedef struct Value Value;
typedef VEC(Value) Items;
typedef struct Real Real;
typedef struct Env Env;

/* A tensor. A step that returns its own argument makes a second handle on one Python object. */
typedef struct Handle {
    const Step *step;
    struct Handle *next_alias; /* a ring */
} Handle;

typedef struct Default Default;

/* A function or a class, with the variables that it can see. */
typedef struct {
    const PyNode *node;
    Env *env;
    Default *defaults;               /* of a function: one for each parameter */
    struct ClassBody *body;          /* of a class */
    const struct Definition *within; /* the statement of its file that made it, or NULL */
} Closure;

typedef VEC(const Closure *) Classes;

/* What is known of a class so far. */
typedef struct ClassBody {
    Env **scopes;    /* for each statement, once it has run */
    Classes lineage; /* the class and its bases, in the order in which Python searches them */
    bool has_unknown_base;
} ClassBody;

/* A value that may be passed around, and is an error to use. */
typedef struct {
    const char *name;
    const char *message, *help;
    bool under_self;     /* `self.a`, whose own attributes may be parameters */
    const Raise *raised; /* only as the last item of an iterator */
} Unknown;

/* Whose a dtype is, if that is known. A tuple that is PyTorch's is a `torch.Size`. */
typedef enum {
    FROM_PYTHON,
    FROM_TORCH,
    FROM_NUMPY
} Origin;

struct Value {
    Type type;
    uint8_t origin; /* an Origin */
    bool vague;     /* a string that is good for a message, and may differ from Python's */
    union {
        Sym sym; /* TYPE_BOOL and TYPE_INT */
        const Real *real;
        const char *text; /* TYPE_STRING and TYPE_SYMBOL */
        Items *items;
        Handle *handle;
        DType dtype;
        const Closure *closure; /* TYPE_FUNCTION and TYPE_CLASS */
        const struct Method *method;
        const struct Object *object;
        const Unknown *unknown;
    };
};

struct Default {
    bool computed;
    Value value;
};

typedef struct Method {
    Value receiver;
    const char *name;
    Value function; /* None for a method of a built-in type */
} Method;

typedef struct {
    const char *name;
    Value value;
} Binding;

typedef VEC(Binding) Bindings;

typedef struct Object {
    const Closure *of_class; /* NULL for the spec's `self`, until a method is given it */
    Bindings *attributes;
    const Closure *above; /* for `super()`: members are looked for after this class */
} Object;

Value value_none(void);
Value value_bool(Sym condition);
Value value_int(Sym integer);
Value value_string(const char *text);
Value value_symbol(const char *full_name);
Value value_tensor(Arena *arena, const Step *step);
Value value_method(Arena *arena, Value receiver, const char *name, Value function);
Value value_unknown(Arena *arena, Unknown unknown);

/* An empty tuple, list or the like. */
Value value_collection(Arena *arena, Type type);

bool value_is_whole(Value value); /* an int or a bool */
bool value_is_number(Value value);
bool value_is_sequence(Value value); /* a tuple, list or range */
bool value_is_callable(Value value);

/* "an int", "a tuple" */
const char *value_kind(Value value);

Value *bindings_find(const Bindings *bindings, const char *name);

#endif
