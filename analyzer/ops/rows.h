/* How the tables of operations write their rows. */
#ifndef MULLION_OPS_ROWS_H
#define MULLION_OPS_ROWS_H

#include "analyzer/ops/table.h"

/* Homes and traits that go together. */
enum {
    PYTORCH = HOME_TENSOR | HOME_TORCH,
    NN = HOME_FUNCTIONAL | HOME_TORCH,
    NUMPY = HOME_NDARRAY | HOME_NUMPY,
    METHODS = HOME_TENSOR | HOME_NDARRAY,
    VIEW = TRAIT_NEVER_COPIES,
    RESHAPES = TRAIT_REGROUPS | TRAIT_MAY_HIDE_COPY,
    WRITES = TRAIT_WRITES | TRAIT_NEVER_COPIES
};

/* A row's fields up to its summary; `variant` and `form` follow by name where they are needed. */
#define ROW(label_, names_, homes_, signature_, function_, traits_, ...)                           \
    {                                                                                              \
        .label = label_, .names = {NAMES names_}, .homes = homes_, .signature = signature_,        \
        .function = (function_), .traits = traits_, .summary = __VA_ARGS__                         \
    }
#define NAMES(...) __VA_ARGS__

#endif
