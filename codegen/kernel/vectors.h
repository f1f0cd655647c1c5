/*
 * The helpers that depend on the width of a vector: its type, loads, stores, shuffles and copies.
 *
 * A file has them once for each width that it uses. In their text and in a kernel's, `$$` starts
 * the name of such a helper: it stands for the layout's prefix and "avx512_", "avx2_" or "base_".
 * Code for one instruction set may call the helpers of any narrower one.
 */
#ifndef MULLION_CODEGEN_KERNEL_VECTORS_H
#define MULLION_CODEGEN_KERNEL_VECTORS_H

#include "codegen/definitions.h"
#include "codegen/plan/network.h"

enum {
    VECTOR_WIDTH_COUNT = 3
};

typedef struct {
    int width;          /* its place among the widths, from the widest */
    const char *prefix; /* what `$$` stands for */
    Definitions definitions;
} Vectors;

/* One for each width. */
Vectors *vectors_new(Arena *arena, const char *prefix);
Vectors *vectors_of_width(Vectors *all, int bytes);

/* A writer in which `$$` stands for these helpers. */
Writer vectors_writer(const Vectors *vectors);

/* Adds a helper, which is printed if it is used, and gives its full name. `@` is that name. */
const char *vectors_define(Vectors *vectors, const char *name, const char *code);
const char *vectors_define_shuffle(Vectors *vectors, ShuffleKind kind, int unit_bytes);

/* The helpers of every width that `code` needs. */
const char *vectors_text(const Vectors *all, const char *code);

#endif
