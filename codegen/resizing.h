/* Scalar C for the positions and weights of a MOVE_PICK or a MOVE_RESIZE. It is valid C++ too. */
#ifndef MULLION_CODEGEN_RESIZING_H
#define MULLION_CODEGEN_RESIZING_H

#include "codegen/definitions.h"
#include "codegen/target.h"

/* Gives C for a number that depends on the sizes alone. */
typedef struct {
    const char *(*text)(void *context, Sym size);
    void *context;
} SizePrinter;

SizePrinter scope_sizes(Scope *scope);

/* C for any remap's value. That of a REMAP_FILL is its position. */
const char *scope_remap_text(Scope *scope, Definitions *definitions, const IndexRemap *remap);

/* An int64_t: the position that the move reads first, given C for one in its result. */
const char *pick_text(Definitions *definitions, const Move *move, const char *position,
                      SizePrinter sizes);

/* For linear resizing: the weight, in that dtype, of the position after that one. */
const char *weight_text(Definitions *definitions, const Move *move, DType dtype,
                        const char *position, SizePrinter sizes);

/* The sum of the terms. With a `weight`, they are the two neighbours of linear resizing. */
const char *sum_of_terms(Definitions *definitions, DType dtype, const char *const *terms,
                         size_t count, const char *weight);

#endif
