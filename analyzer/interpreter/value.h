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
    TYPE_SET,
    TYPE_DICT, /* each key, then its value */
    TYPE_SLICE,
    TYPE_RANGE,
    TYPE_ITERATOR,
    TYPE_ELLIPSIS,
    TYPE_TENSOR,
    TYPE_DTYPE,
    TYPE_SYMBOL, /* something in a library, by its full name */
    TYPE_FUNCTION,
    TYPE_METHOD,
    TYPE_CLASS,
    TYPE_OBJECT,
    TYPE_SERIES, /* a tuple, list or set with a family among its items: see loops/loops.h */
    TYPE_FAMILY,
    TYPE_MODULE, /* a file or a folder of the user's project */
    TYPE_UNKNOWN
} Type;

typedef struct Value Value;

typedef struct {
    Value *items;
    size_t count, capacity;
    bool has_family;
    bool is_frozen; /* a copy of what some turn of a loop made, so that a change would be lost */
} Items;

typedef struct Real Real;
typedef struct Env Env;

/* The bytes under an object, as last summed (holdings.c). */
typedef struct Holding {
    struct Holding *parent;
    VEC(struct Holding *) children;
    Items loose_ends; /* its children's too */
    Sym bytes;        /* NULL once it is out of date */
    size_t round;     /* of the last search that met it */
} Holding;

/* Whatever changes an object's attributes, or a handle's storage, says so. It takes NULL. */
void holding_changed(Holding *holding);

/* A tensor. A step that returns its own argument makes a second handle on one Python object. */
typedef struct Handle {
    const Step *step;
    struct Handle *kept;       /* a stand-in for storages of a loop that it keeps alive, or NULL */
    struct Handle *next_alias; /* a ring */
    Holding *holding;          /* the one that has summed it, or NULL */
} Handle;

typedef struct {
    Sym start, stop, step, length;
} Range;

typedef struct Default Default;
typedef struct Bindings Bindings;

/* A function or a class, with the variables that it can see. */
typedef struct {
    const PyNode *node; /* NULL for a base class that is not known */
    Env *env;
    Bindings *attributes;   /* of a class, its members */
    Default *defaults;      /* of a function: one for each parameter */
    struct ClassBody *body; /* of a class */
} Closure;

typedef VEC(const Closure *) Classes;

typedef struct ClassBody {
    const char *name;
    Classes lineage;     /* the class and its bases, in the order in which Python searches them */
    const char *builtin; /* the built-in type that it extends, such as "dict", or NULL */
    bool has_unknown_base, has_library_base;
    bool has_metaclass;
    bool sets_attributes; /* it has a `__setattr__`, or a member with a `__set__` */
} ClassBody;

/* A value that may be passed around, and is an error to use. */
typedef struct {
    const char *name;
    const char *message, *help;
    Span cause;       /* the code that was not understood, if there is any */
    bool under_self;  /* `self.a`, whose own attributes may be parameters */
    bool is_harmless; /* a time, a path or the like: no tensor, and working on it changes nothing */
    bool is_object;   /* such a value that a class has made, and so is not None */
    Items *members;   /* of a list that was made from a set, in an order that is not known */
    bool is_sorted;   /* since then, so that it is that list now */
    Handle *kept;     /* as in Handle */
} Unknown;

/* Whose a dtype or a number is, if that is known. A tuple that is PyTorch's is a `torch.Size`. */
typedef enum {
    FROM_PYTHON,
    FROM_TORCH,
    FROM_NUMPY
} Origin;

struct Value {
    Type type;
    uint8_t origin;       /* an Origin */
    bool vague;           /* a string that is good for a message, and may differ from Python's */
    uint8_t scalar_dtype; /* of a number that is NumPy's */
    uint8_t series_type;  /* the Type that a series has in Python */
    bool is_negated;      /* an int that was written as `-n`, perhaps times another */
    bool is_parameter;    /* a tensor that is an `nn.Parameter` */
    union {
        Sym sym; /* TYPE_BOOL and TYPE_INT */
        const Real *real;
        const char *text; /* TYPE_STRING and TYPE_SYMBOL */
        Items *items;
        const Range *range;
        struct Iterator *iterator;
        Handle *handle;
        DType dtype;
        const Closure *closure; /* TYPE_FUNCTION and TYPE_CLASS */
        const struct Method *method;
        const struct Object *object;
        struct Namespace *space;
        const Unknown *unknown;
        const struct Family *family;
    };
};

struct Default {
    bool computed;
    Value value;
};

/* How far a compound statement had come when its generator yielded. */
typedef struct {
    size_t stage;        /* from 1: a block's statement, a branch, a part of a `try` */
    size_t turns;        /* of a loop */
    Value held;          /* a loop's iterator, or the manager of a `with` */
    const Raise *raised; /* what a `try` is handling */
    bool owes_cleanup;   /* a `finally` or an `__exit__` is still to run */
} Progress;

/* A generator function's call, or a comprehension. */
typedef struct {
    const PyNode *body;
    Env *env;
    bool is_function, running;
    VEC(Progress) suspended; /* innermost first; empty before the start */
    Value passed;            /* what is being yielded, sent in, or returned */
    const Raise *thrown;     /* to be raised where it is resumed, or NULL */
    Value sink;              /* a collection that takes all the items as they come, or None */
} Generator;

typedef enum {
    ITERATE_SEQUENCE,  /* source: a tuple, list, range or dict */
    ITERATE_REVERSED,  /* source: a tuple, list or range */
    ITERATE_ENUMERATE, /* source: an iterator */
    ITERATE_ZIP,       /* source: a tuple of iterators */
    ITERATE_PRODUCT,   /* source: a tuple of tuples and ranges */
    ITERATE_GENERATOR,
    ITERATE_OBJECT /* source: an object with `__next__` */
} IteratorKind;

typedef struct Iterator {
    IteratorKind kind;
    Value source; /* None once it has finished */
    size_t taken;
    Sym start;         /* of `enumerate` */
    size_t length;     /* of a dict, or of a list that is reversed, at the start */
    bool gives_values; /* of a dict, and not its keys */
    bool strict;       /* of `zip` */
    bool finished;
    bool is_lost;       /* a summary has taken items from it, and how many is not followed */
    size_t speculation; /* the number of the one that made it, or 0 */
    Generator *generator;
} Iterator;

typedef struct Method {
    Value receiver;
    const char *name;
    Value function; /* None for a method of a built-in type */
} Method;

typedef struct {
    const char *name;
    Value value;
} Binding;

struct Bindings {
    Binding *items;
    size_t count, capacity;
    bool is_frozen;   /* as in Items */
    Holding *holding; /* of an object's attributes; or NULL */
};

typedef struct Object {
    const Closure *of_class; /* NULL for the spec's `self`, until a method is given it */
    Bindings *attributes;
    const Closure *above; /* for `super()`: members are looked for after this class */
    Value plain;          /* the built-in value that it extends, or None */
} Object;

Value value_none(void);
Value value_bool(Sym condition);
Value value_int(Sym integer);
Value value_string(const char *text);
Value value_symbol(const char *full_name);
Value value_class(const Closure *of_class);
Value value_tensor(Arena *arena, const Step *step);
Value value_method(Arena *arena, Value receiver, const char *name, Value function);
Value value_object(Arena *arena, Object object);
Value value_unknown(Arena *arena, Unknown unknown);

/* An empty tuple, list or the like. */
Value value_collection(Arena *arena, Type type);

/* A named tuple as a tuple, an `IntEnum` as an int, and so on. Any other value as it is. */
Value value_plain(Value value);

/* A list that a loop has made a series since the value was copied, as what it is now. */
Value value_refreshed(Value value);

bool value_has_items(Value value);
bool value_is_whole(Value value); /* an int or a bool */
bool value_is_number(Value value);
bool value_is_sequence(Value value); /* a tuple or a list */
bool value_is_callable(Value value);
bool value_is_harmless(Value value);
bool value_is_not_implemented(Value value);

/* "an int", "a tuple" */
const char *value_kind(Value value);

Value *bindings_find(const Bindings *bindings, const char *name);
bool bindings_remove(Bindings *bindings, const char *name);

#endif
