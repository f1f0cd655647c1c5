/* The rows of the table of operations. */
#ifndef MULLION_OPS_TABLE_H
#define MULLION_OPS_TABLE_H

#include "analyzer/ops/ops.h"

/* Where an operation's names live. The order is the one in which a bare name is looked up. */
typedef enum {
    HOME_TENSOR = 1 << 0,
    HOME_MULLION = 1 << 1,
    HOME_FUNCTIONAL = 1 << 2,
    HOME_TORCH = 1 << 3,
    HOME_EINOPS = 1 << 4,
    HOME_NDARRAY = 1 << 5,
    HOME_NUMPY = 1 << 6,
    HOME_STRIDE_TRICKS = 1 << 7
} Home;

typedef enum {
    FORM_CALL,          /* the tensor is the receiver or the first argument */
    FORM_ATTRIBUTE,     /* x.T */
    FORM_TENSOR_SECOND, /* einsum(equation, x, y), where the tensor is among the arguments too */
    FORM_CREATES        /* it takes no tensor, or a list of them */
} OpForm;

enum {
    MAX_NAMES = 6
};

typedef struct Call Call;

/* Turns the call's tensor into the result. False after a raise or an error. */
typedef bool OpFunction(Call *call);

struct Op {
    const char *label; /* in reports */
    const char *names[MAX_NAMES];
    /*
     * The parameters besides the tensor, as Python declares them. They are bound from this text,
     * defaults included. `*shape` takes loose items or one sequence.
     */
    const char *signature;
    OpFunction *function;
    const char *summary;
    unsigned homes, traits;
    int variant; /* for a function that serves several rows */
    OpForm form;
};

/* NULL past the last row. */
const Op *op_at(size_t row);

/* Whether the row has NumPy's meaning alone. */
bool op_is_numpy(const Op *op);

#endif
