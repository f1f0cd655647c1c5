/* What a piece of code needs from a spec, and the values that are worth trying for each need. */
#ifndef MULLION_DISCOVER_SURVEY_H
#define MULLION_DISCOVER_SURVEY_H

#include "analyzer/discover/fragment.h"

#define ANY_COMPUTATION "lambda y, *more, **named: opaque(y)"

enum {
    MAX_NEEDS = 96,
    MAX_SIZES = 48
};

/* The code that a spec is inferred for. */
typedef struct {
    const Outline *outline;
    const Callable *callable;
    const Callable *inverse; /* is called on the result; or NULL */
    Fragment fragment;       /* if it has statements, they run in place of the function */
    bool is_tiler;           /* it, or what it calls, cuts tiles in a loop */
    bool constructs;         /* `__init__` runs; else each attribute is a parameter */
    int variant;             /* 0 or 1: the two differ in every number that they guess */
    const Setting *settings;
    size_t setting_count;
} Subject;

typedef enum {
    USED_AS_TENSOR = 1 << 0,
    USED_AS_NUMBER = 1 << 1,
    USED_AS_SEQUENCE = 1 << 2,
    USED_AS_FUNCTION = 1 << 3,
    USED_AS_CONDITION = 1 << 4,
    USED_AS_OBJECT = 1 << 5, /* its attributes are needs too */
    USED_WITH_MORE = 1 << 6, /* as a function of more than one tensor */
    USED_AS_TARGET = 1 << 7  /* the code sets it before it reads it */
} Usage;

typedef struct {
    const char *text; /* Python; "" leaves an argument to its default */
    int64_t number;   /* the largest integer in it, if it is a literal */
    bool is_stated;   /* by the code or the user, and so no guess */
} Choice;

typedef enum {
    NEED_ARGUMENT, /* or an input of a fragment */
    NEED_ATTRIBUTE,
    NEED_OF_CONSTRUCTOR,
    NEED_OF_INVERSE
} NeedKind;

typedef struct {
    NeedKind kind;
    const char *name;
    const char *spec_name;   /* the same, unless that is taken */
    const PyNode *parameter; /* of an argument */
    NameRole role;
    unsigned usage;
    size_t length;            /* as a sequence, at least */
    VEC(NameList) unpackings; /* the names that its items are given */
    NameList words;           /* the strings that it is compared with */
    NameList keys;            /* as a dict; each is a need too */
    size_t results;           /* as a function: how many names its result is unpacked into, or 0 */
    /* As a tensor: */
    VEC(NameList) shapes; /* that the code states, with "" for an axis that it does not name */
    NameList cut_axes;    /* as its first slice with moving bounds suggests */
    size_t least_rank;
    const PyNode *first_use; /* the first method that is called on it, apart from `size` */
    VEC(Choice) choices;     /* the likeliest first; at least one */
} Need;

/* A parameter that is a size of the input. */
typedef struct {
    const char *name;
    NameRole role;
} InputSize;

typedef struct {
    NameList axes;  /* in terms of the parameters */
    bool is_stated; /* the code shows the rank */
} InputShape;

typedef struct {
    Subject subject;
    Arena *arena;
    VEC(Need *) needs;
    Need *tensor;               /* that takes the input; NULL if there is none */
    Need *inverse_tensor;       /* that takes the result */
    VEC(NameList) later_shapes; /* that are unpacked from other tensors */
    const char *written;        /* the last attribute that gets a tensor, or NULL */
    int64_t largest_literal;
    bool uses_numpy, uses_torch;
    PyNodes returned;        /* the items of the tuple that it returns */
    size_t first_of_inverse; /* the first need that only the inverse has */
    VEC(InputSize) sizes;
    VEC(InputShape) shapes; /* the likeliest first */
} Survey;

const Survey *survey_of(Arena *arena, Subject subject);

/* The parts of survey_of. */
void survey_read_fragment(Survey *survey);
void survey_read_callable(Survey *survey, const Callable *callable, NeedKind kind);
void survey_guess_shapes(Survey *survey);
void survey_guess_values(Survey *survey);

/* Gives NULL once there are too many. */
Need *survey_need(Survey *survey, NeedKind kind, const char *name);

/* The name of a size of the input, which is added if it is new. With a NULL name, any of that role.
 */
const char *survey_size(Survey *survey, const char *name, NameRole role);

/* Whether a parameter of this name would hide something, or is not allowed. */
bool survey_name_is_taken(const Survey *survey, const char *name);

#endif
