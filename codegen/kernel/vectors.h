/* All that microkernels know of instruction sets: a vector type, its loads and stores, and
 * shuffles. */
#ifndef MULLION_CODEGEN_KERNEL_VECTORS_H
#define MULLION_CODEGEN_KERNEL_VECTORS_H

#include "codegen/definitions.h"
#include "codegen/plan/network.h"

/* Starts with the loads and stores. */
Definitions *vectors_new(Arena *arena, const char *prefix);

/* Gives the name of the function. */
const char *vectors_define_shuffle(Definitions *vectors, ShuffleKind kind, int unit_bytes);

/* Chooses a vector of up to `widest` bytes by the compiler's flags, and defines what `code` needs.
 */
void vectors_write(const Definitions *vectors, int widest, const char *code, Writer *writer);

#endif
