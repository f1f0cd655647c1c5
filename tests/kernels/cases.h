/* What write_cases.c prints and run_cases.c runs. */
#ifndef MULLION_TESTS_KERNELS_CASES_H
#define MULLION_TESTS_KERNELS_CASES_H

#include <stdint.h>

typedef struct {
    int64_t A, B;
} CaseSizes;

typedef struct {
    int64_t source_bytes, windows, window_bytes;
} CaseLengths;

typedef struct {
    int seed;
    int source_alignment, result_alignment;
    CaseSizes lowest, highest;
    CaseLengths (*lengths)(const CaseSizes *sizes);
    void (*reference)(const CaseSizes *sizes, const void *source, void *result);
    void (*kernel)(const CaseSizes *sizes, const void *source, void *result, int64_t first,
                   int64_t count);
} Case;

/* Ends with a case whose `kernel` is NULL. */
extern const Case CASES[];

#endif
