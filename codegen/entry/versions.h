/* What the loops of stitching and scatter_add share: a copy for AVX2, prefetching and transposing.
 */
#ifndef MULLION_CODEGEN_VERSIONS_H
#define MULLION_CODEGEN_VERSIONS_H

#include "codegen/kernel/kernel.h"
#include "codegen/target.h"

typedef struct {
    const char *name;                   /* with `$` for the prefix */
    const char *parameters, *arguments; /* after the sizes */
    const char *const *maybe_unused;
} VersionedFunction;

/* Writes `static void NAME(...)`. Unless the code is to be small, its body is compiled twice, and
 * may ask `has_avx2` which time this is. What it calls should be inline. */
void versions_write(const Target *target, VersionedFunction function, const Writer *body,
                    Writer *writer);

/* As write_static_function, for one that must become part of each version. */
void write_inline_function(const Target *target, const char *head, const char *const *maybe_unused,
                           const Writer *body, Writer *writer);

/* Has the prelude of the kernels define the macros that this code needs. */
void versions_announce(Kernels *kernels, const char *code);

/* Offers `$warm(base, offset, bytes)`, which prefetches so many bytes from that offset on. */
void versions_define_warm(Definitions *definitions);

/* Offers `NAME(to, to_stride, from, from_stride)` for 4 by 4 elements of 4 or 8 bytes. */
const char *versions_define_transpose(Definitions *definitions, DType dtype);

/* The same with `has_avx2` last, for 4 elements from each of 8 places. */
const char *versions_define_wide_transpose(Definitions *definitions, DType dtype);

#endif
