/*
 * The instruction sets that a gather is printed for, and how a generated file chooses among them.
 *
 * For each set, the file defines RUNS_NAME if that version is to be compiled, as a condition that
 * says whether it can run, and FOR_NAME as the attribute of its functions.
 */
#ifndef MULLION_CODEGEN_KERNEL_INSTRUCTIONS_H
#define MULLION_CODEGEN_KERNEL_INSTRUCTIONS_H

#include "codegen/plan/plan.h"
#include "codegen/writer.h"

/* A processor that has one has all that follow it. */
typedef enum {
    SET_AVX512_VBMI,
    SET_AVX512,
    SET_AVX2,
    SET_LOOKUPS, /* 16 bytes, with byte lookups: SSSE3 and NEON */
    SET_BASE,    /* 16 bytes: SSE2, NEON or plain C */
    SET_COUNT
} SetId;

typedef struct {
    const char *name;        /* ends the names of its functions */
    const char *macro;       /* ends RUNS_ and FOR_; NULL for the base, which always runs */
    const char *title;       /* for people */
    const char *features[5]; /* as x86 compilers name them */
    const char *flags;       /* a condition on the compiler's macros: that its flags give the set */
    VectorUnit unit;
} InstructionSet;

extern const InstructionSet INSTRUCTION_SETS[SET_COUNT];

/* The macros of each set that `code` mentions. With `f16c`, AVX2 and wider sets need F16C too. */
void instructions_write_macros(const char *code, bool f16c, Writer *writer);

#endif
