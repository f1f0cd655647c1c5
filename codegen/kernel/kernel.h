/*
 * The body of a gather: from an index map to static C functions.
 *
 * For each request, the generated file gets
 *
 *     static void FUNCTION(const SIZES *sizes, const SRC *restrict src, DST *restrict dst,
 *                          int64_t first, int64_t count);
 *
 * which writes windows `first` to `first + count - 1` to `dst[0]` onwards and checks nothing.
 * `sizes` is there only if the layout has free sizes, and `count` must be at least 1. SRC and DST
 * are the C types of the map's source_dtype and result_dtype.
 */
#ifndef MULLION_CODEGEN_KERNEL_KERNEL_H
#define MULLION_CODEGEN_KERNEL_KERNEL_H

#include "analyzer/index/map.h"
#include "analyzer/sym/print.h"
#include "codegen/definitions.h"
#include "codegen/plan/plan.h"

/* The gathers of one generated file, which share their helpers. */
typedef struct Kernels Kernels;

typedef struct {
    const char *prefix;     /* starts every name at file scope, such as "tiles_" */
    const char *sizes_type; /* "tiles_sizes", or NULL if every size is fixed */
    SymCStyle *style; /* prints a size as `sizes->N`; its helpers are the caller's to define */
    Definitions *definitions;
} KernelNames;

typedef struct {
    const IndexMap *map;
    Path *path;           /* what is known of the sizes; it is never split */
    const char *function; /* the name to define */
    int window_axes;      /* leading axes of the result that count windows; 0: it is one window */
    Sym source_length;    /* elements (or halves) of `src` that may be read */
    const char *const *axis_names; /* one per axis of the result, for loop variables; or NULL */
    int axis_count;
    Point typical;            /* the sizes to tune for; the code is right for all */
    const PlanLimits *limits; /* NULL: the usual ones */
} KernelRequest;

typedef struct {
    const char *code;        /* the function, after any others that it alone calls */
    const char *explanation; /* lines for `gen --explain` */
    int64_t stack_bytes;     /* in the arrays of the version that has most */
} Kernel;

Kernels *kernels_new(Arena *arena, KernelNames names);
Kernel kernels_add(Kernels *kernels, const KernelRequest *request);

/* The includes, types and helpers that the gathers added so far need. It goes before them. */
const char *kernels_prelude(const Kernels *kernels);

/* For loops from elsewhere in the file, which are left to the compiler to vectorise. */
void kernels_want_vectoriser(Kernels *kernels);

/* Lines for the top of the file, or "". GCC inlines no function that was defined before them. */
const char *kernels_pragmas(const Kernels *kernels);

#endif
