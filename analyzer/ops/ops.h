/* The table of tensor operations, and the one way to run them. */
#ifndef MULLION_OPS_OPS_H
#define MULLION_OPS_OPS_H

#include "analyzer/base/suggest.h"
#include "analyzer/graph/graph.h"
#include "analyzer/spec/spec.h"

typedef enum {
    ARG_NONE,
    ARG_BOOL,
    ARG_INT,
    ARG_FLOAT,
    ARG_STRING,
    ARG_SEQUENCE,
    ARG_SLICE, /* three items */
    ARG_ELLIPSIS,
    ARG_TENSOR,

    ARG_DTYPE,
    ARG_SYMBOL, /* a library's constant by its full name, such as "torch.channels_last" */
    ARG_FAMILY  /* in a sequence: a tensor for each of `turns` */
} ArgKind;

typedef struct Arg {
    const char *keyword; /* NULL if positional */
    Span span;
    ArgKind kind;
    DType dtype;
    Sym integer;
    double real;
    Quantity fraction;  /* ARG_FLOAT: in place of `real` if it has a numerator */
    const char *string; /* ARG_STRING and ARG_SYMBOL */
    const Step *tensor;
    const Turns *turns;
    const struct Arg *items;
    size_t count;
    bool is_list; /* ARG_SEQUENCE: a list, not a tuple */
    bool boolean;
    bool is_negated; /* ARG_INT: it was written as `-n` */
} Arg;

/* One run of a chain on one path. After a failure, either `raised` or the error is set. */
typedef struct {
    Arena *arena;
    Path *path;
    Graph *graph;
    const Raise *raised;      /* PyTorch would raise at these sizes */
    Error *error;             /* the spec is unusable: an unknown keyword, an unsupported form */
    bool has_too_many_pieces; /* that is the error, which a summary of the pieces would not meet */
} OpRun;

typedef struct Op Op;

/*
 * Finds an operation by its full name, or gives NULL:
 * - methods are "Tensor.unfold" and "ndarray.transpose", and so are attributes ("Tensor.T") and
 *   operators ("Tensor.__getitem__", "Tensor.__mul__", "Tensor.__rsub__", "Tensor.__iadd__");
 * - functions are "torch.roll", "torch.nn.functional.pad", "numpy.pad", "einops.rearrange",
 *   "torch.tensor", "mullion.window" and "mullion.opaque".
 */
const Op *op_find(const char *full_name);

/* Finds what an item of `steps` means by a name with no receiver: `unfold`, `im2col`, `pad`. */
const Op *op_find_bare(const char *name, bool numpy);

/* Offers each operation's name, without its module, for "did you mean". */
void op_suggest(Suggestion *suggestion, bool numpy);

/* Where the tensor goes among the positional arguments: 0, 1 for einsum, -1 for torch.tensor. */
int op_tensor_position(const Op *op);

/* `args` has a method's receiver first. The result is a tensor, or a sequence of them. */
bool op_call(OpRun *run, const Op *op, const Arg *args, size_t count, Site site, Arg *result);

/* Whether it is written without a call, as `x.T` is. */
bool op_is_attribute(const Op *op);

/*
 * An input's step, or NULL after a failure. The layout suits the rank, and `strides` is NULL unless
 * it is LAYOUT_STRIDED.
 */
const Step *op_input(OpRun *run, const InputSpec *input, const Shape *shape, const Sym *strides);

#endif
