/* What the maps of a gather and of scatter_add share: each is a struct that a kernel is given. */
#ifndef MULLION_CODEGEN_CUDA_MAP_H
#define MULLION_CODEGEN_CUDA_MAP_H

#include "codegen/plain/formulas.h"

/* Formulas for the device, whose names keep clear of those in kernels.cu.in. */
Formulas *cuda_formulas(const Target *target, const Variant *variant);

/* Writes `template <typename Index> struct NAME`: what the host works out from the sizes, between
 * the `constants` and the `functions`. */
void cuda_write_map(const Formulas *formulas, const char *name, const char *constants,
                    const char *functions, Writer *writer);

/* Statements that return `START(NAME<Index>(sizes), ARGUMENTS)`, with an `Index` of 32 bits
 * wherever those hold all that was printed. */
const char *cuda_start_text(const Formulas *formulas, const char *start, const char *name,
                            const char *arguments);

/* "32-bit indices", and when. */
const char *cuda_index_text(const Formulas *formulas);

#endif
