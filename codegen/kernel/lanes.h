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

enum {
    COLLECTED_LANES = 8
};

typedef struct {
    Arena *arena;
    Kernels *kernels;
    Vectors *vectors;
    Writer body; /* of the loop */
    int count;   /* of lanes */
    int names_used;
} LanePrinter;

typedef struct {
    const char *name;
    DType dtype;
    bool is_raw; /* not yet rounded to a 16-bit float, or wrapped to a narrow integer */
} Lanes;

/* Whether lanes can take all that the map and its terms compute; and the set has such vectors. */
bool lanes_can_compute(const IndexMap *map);
bool lanes_suit(const InstructionSet *set, const IndexMap *map);

LanePrinter lanes_start(Kernels *kernels, const InstructionSet *set);

/* `address` and `element` are C. */
Lanes lanes_load(LanePrinter *printer, const char *address, DType dtype);
Lanes lanes_repeat(LanePrinter *printer, const char *element, DType dtype);
void lanes_store(LanePrinter *printer, const char *address, Lanes value);

/* Of records of 4 bytes, the field with that number, which is C for an int. */
Lanes lanes_load_field(LanePrinter *printer, const char *address, DType dtype, const char *field);

/* Defines an AVX2 helper and gives its name: NAME(from, at, step) has the 4 bytes at
 * `from[at[k * step]]` in each of its COLLECTED_LANES. */
const char *lanes_collect(Kernels *kernels, DType element, DType offset);

/* Stores a change's `table`, from `row` on, at each of the bytes, which lie `step` apart. */
void lanes_store_looked_up(LanePrinter *printer, const char *address, const IndexChange *lookup,
                           const char *row, const char *bytes, int step);

/* `operand` holds elements of the change's constant, if it has one, as its table does. */
Lanes lanes_change(LanePrinter *printer, const ValueChange *change, Lanes element, Lanes operand);

/* As sum_of_terms; `weight` has no name for a plain sum. */
Lanes lanes_sum(LanePrinter *printer, const Lanes *terms, size_t count, Lanes weight);

/* `chosen` where the mask's integers are -1, and `otherwise` where they are 0. */
Lanes lanes_select(LanePrinter *printer, Lanes mask, Lanes chosen, Lanes otherwise);

/*
 * Prints the body in a loop in which `index` goes by whole vectors from `from` up to `to`; the last
 * may overlap the one before. It then opens a loop by single elements, for a run that is shorter
 * than a vector, which leaves two blocks to close.
 */
void lanes_print_loop(const LanePrinter *printer, const char *index, const char *from,
                      const char *to, Writer *out);

#endif
