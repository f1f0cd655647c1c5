/* Nested `for` loops that a reviewer can read, for `gen --small` and for a choice among pieces. */
#ifndef MULLION_CODEGEN_PLAIN_LOOPS_H
#define MULLION_CODEGEN_PLAIN_LOOPS_H

#include "codegen/definitions.h"
#include "codegen/target.h"

/*
 * Writes `static void FUNCTION(SIZES, const SRC *src, DST *dst)`, in the C types of the map's
 * dtypes. With `in_ranges` it also takes `int64_t first, int64_t count`, where `count` is at least
 * 1. Gives how many variables it has.
 */
size_t plain_write_gather(const Target *target, const Variant *variant, const char *function,
                          bool in_ranges, Definitions *definitions, Writer *writer);

/* Writes `static void FUNCTION(SIZES, windows, image)`, which calls $accumulate. */
void plain_write_scatter(const Target *target, const Variant *variant, const char *function,
                         Definitions *definitions, Writer *writer);

#endif
