/*
 * Value steps on vectors, for AVX2 and AVX-512. They give the bytes of codegen/values.c.
 *
 * Each element has a lane of 32 bits: a float if its dtype is one, and otherwise an int32_t. Each
 * call prints a statement or two, and gives the name of their result.
 */
#ifndef MULLION_CODEGEN_KERNEL_LANES_H
#define MULLION_CODEGEN_KERNEL_LANES_H

#include "codegen/kernel/instructions.h"
#include "codegen/kernel/kernel.h"
#include "codegen/kernel/vectors.h"

typedef struct {
    Arena *arena;
    Kernels *kernels;
    Vectors *vectors;
    Writer *out;
    int count; /* of lanes */
    int names_used;
} LanePrinter;

typedef struct {
    const char *name;
    DType dtype;
    bool is_raw; /* not yet rounded to a 16-bit float, or wrapped to a narrow integer */
} Lanes;

/* Whether the set has such vectors, and lanes can take all that the map and its terms compute. */
bool lanes_suit(Arena *arena, const InstructionSet *set, const IndexMap *map);

LanePrinter lanes_start(Kernels *kernels, const InstructionSet *set, Writer *out);

/* `address` and `element` are C. */
Lanes lanes_load(LanePrinter *printer, const char *address, DType dtype);
Lanes lanes_repeat(LanePrinter *printer, const char *element, DType dtype);
void lanes_store(LanePrinter *printer, const char *address, Lanes value);

/* Of records of 4 bytes, the field with that number, which is C for an int. */
Lanes lanes_load_field(LanePrinter *printer, const char *address, DType dtype, const char *field);

/* `operand` holds elements of the change's constant, if it has one, as its table does. */
Lanes lanes_change(LanePrinter *printer, const ValueChange *change, Lanes element, Lanes operand);

/* As sum_of_terms; `weight` has no name for a plain sum. */
Lanes lanes_sum(LanePrinter *printer, const Lanes *terms, size_t count, Lanes weight);

/* `chosen` where the mask's integers are -1, and `otherwise` where they are 0. */
Lanes lanes_select(LanePrinter *printer, Lanes mask, Lanes chosen, Lanes otherwise);

/*
 * Opens a loop in which `index` goes by whole vectors from `from` up to `to`. Its last step may
 * overlap the one before. lanes_open_rest closes it, and opens one by single elements for a run
 * that is shorter than a vector; two blocks are then left to close.
 */
void lanes_open_loop(LanePrinter *printer, const char *index, const char *from, const char *to);
void lanes_open_rest(LanePrinter *printer, const char *index, const char *from, const char *to);

#endif
