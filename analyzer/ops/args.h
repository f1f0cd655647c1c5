/*
 * A call's arguments: bound to the operation's signature, then read as the types that it wants.
 * A reader returns false after a raise or an error.
 */
#ifndef MULLION_OPS_ARGS_H
#define MULLION_OPS_ARGS_H

#include "analyzer/ops/call.h"

typedef struct {
    int count;
    Sym items[2 * MAX_RANK];
} Integers;

typedef struct {
    int count;
    int items[MAX_RANK];
    uint32_t mask;
} AxisList;

/* Sets the call's source and arguments. */
bool call_bind_arguments(Call *call, const Arg *args, size_t count);

static inline bool arg_is_none(const Arg *arg) {
    return arg->kind == ARG_NONE;
}

/* A sequence's items, or a lone value as the only item. Each has the parameter's name. */
size_t arg_item_count(const Arg *arg);
Arg arg_item(const Arg *arg, size_t i);

/* Refuses the argument: "`size` of `unfold` must be WANTED, not a string". */
bool arg_refuse(Call *call, const Arg *arg, const char *wanted);

bool arg_integer(Call *call, const Arg *arg, Sym *value);
bool arg_at_least(Call *call, const Arg *arg, int lowest, Sym *value);
bool arg_integers(Call *call, const Arg *arg, Integers *values);
bool arg_flag(Call *call, const Arg *arg, bool *flag);
bool arg_number(Call *call, const Arg *arg, Scalar *number);

/* As arg_number, and it never splits the sizes. */
bool arg_quantity(Call *call, const Arg *arg, Quantity *number);
bool arg_tensor(Call *call, const Arg *arg, const Step **tensor);

/* NumPy's `writeable`, which can only take the right to write away. */
bool arg_writeable(Call *call, const Arg *arg);

/* Sizes as they are written, so possibly negative. */
bool arg_shape(Call *call, const Arg *arg, Shape *shape);

/* Sizes that are all at least 0. */
bool arg_sizes(Call *call, const Arg *arg, Shape *shape);

/* Leaves `dtype` as it is for None. */
bool arg_dtype(Call *call, const Arg *arg, DType *dtype);

/* The string's place among `choices`, which end with NULL. */
bool arg_choice(Call *call, const Arg *arg, const char *const *choices, int *choice);

/* An axis of the tensor, which may count from the end. */
bool arg_axis(Call *call, const Arg *arg, int *axis);

/* As arg_axis, for the operations in which a tensor with no axes passes for one with one. */
bool arg_axis_or_scalar(Call *call, const Arg *arg, int *axis);

/* Distinct axes of `rank`. */
bool arg_axes_of(Call *call, const Arg *arg, int rank, AxisList *axes);

/* Distinct axes of the tensor; for None, all of them. Of a tensor with no axes, there are none. */
bool arg_axes(Call *call, const Arg *arg, AxisList *axes);

/* Whether it is axis 0 or -1 of a tensor with none, which NumPy allows in `squeeze` and `sum`. */
bool arg_names_no_axis(const Call *call, const Arg *arg);

/* The value of an integer on which the chain's structure depends. It splits the sizes. */
bool call_settle(Call *call, Sym value, const char *what, int64_t *settled);

#endif
